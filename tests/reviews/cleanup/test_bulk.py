"""Previewing, applying, cancelling and undo_action bulk actions."""

import pytest
from django.db import OperationalError, connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from hindsight_admin.logs import RedactingFormatter
from memories import changes
from memories.exceptions import ConflictError, DomainError
from memories.models import CardFactLink, Evidence, Memory, Status
from reviews.cleanup import bulk_apply, bulk_preview, scanner
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import post_and_reflect
from tests.support.cleanup import make_conflicting_facts, make_facts, preview_and_apply, preview_bulk_action
from tests.support.factories import (
    get_servable_texts,
    make_card,
    make_change,
    make_fact,
    reload_row,
    to_queryset,
)
from tests.support.jobs import run_queued_jobs


@pytest.fixture
def small_batches(monkeypatch):
    """Run every bulk action as a job, in batches of two memories."""
    monkeypatch.setattr(bulk_preview, "BULK_BATCH_SIZE", 2)
    monkeypatch.setattr(bulk_preview, "SLOW_VERB_BATCH_SIZE", 2)
    monkeypatch.setattr(bulk_apply, "MAX_SYNCHRONOUS_MEMORIES", 0)


def test_only_previewed_memories_are_changed_and_stale_ones_are_reported(bot, user):
    edited, purged, unchanged = make_facts(user, 3)
    action = preview_bulk_action(bot, "reject")
    assert len(get_servable_texts(bot, user)) == 3
    changes.edit_memories(to_queryset(edited), make_change(bot), text="Owns a canoe")
    changes.purge_memories(to_queryset(purged), make_change(bot))
    make_fact(user, "Arrived after the preview")

    bulk_apply.apply_bulk_action(action, actor="mei", reason="Spring clean")

    assert get_servable_texts(bot, user) == {"Owns a canoe", "Arrived after the preview"}
    assert (action.applied, bulk_apply.get_skipped_ids(action, 10)) == (1, [edited.pk, purged.pk])
    last_change = unchanged.revisions.latest("pk").change
    assert (last_change.action, last_change.actor, last_change.reason, last_change.count) == (
        "reject",
        "mei",
        "Spring clean",
        1,
    )
    with pytest.raises(ConflictError):
        bulk_apply.apply_bulk_action(action, actor="mei")


def test_approving_both_sides_of_a_conflict_serves_only_the_newer(bot, user, small_batches):
    make_fact(user, "Wears size M", status="pending", topic=9000)
    make_facts(user, 5, status="pending")
    make_fact(user, "Wears size L", status="pending", topic=9000, flags=["conflict"])
    assert preview_and_apply(bot, "approve").skipped == 0
    assert {text for text in get_servable_texts(bot, user) if "size" in text} == {"Wears size L"}


def test_approval_excludes_rejected_and_superseded_unless_only_they_are_selected(bot, user):
    make_conflicting_facts(user, "Lives in Suzhou", "Lives in Xiamen", 9000)
    make_fact(user, "Keeps bees", status="rejected")
    preview_and_apply(bot, "approve")
    assert get_servable_texts(bot, user) == {"Lives in Xiamen"}
    preview_and_apply(bot, "approve", bot.memories.filter(status="rejected"))
    assert get_servable_texts(bot, user) == {"Lives in Xiamen", "Keeps bees"}


def test_rejection_does_not_reactivate_a_selected_memory_of_the_same_conflict_group(bot, user, small_batches):
    make_fact(user, "Lives in Xiamen", topic=9000)
    make_facts(user, 5)
    make_fact(user, "Lives in Suzhou", status="superseded", topic=9000)
    assert preview_and_apply(bot, "reject").skipped == 0
    assert get_servable_texts(bot, user) == set()


def test_interrupted_job_resumes_and_changes_each_memory_once(bot, user, small_batches, monkeypatch):
    make_facts(user, 6)
    action, reject, calls = preview_bulk_action(bot, "reject"), changes.reject_memories, []

    def fail_in_second_batch(*arguments):
        calls.append(reject(*arguments))
        if len(calls) == 2:
            raise OperationalError

    monkeypatch.setitem(bulk_apply.CHANGE_FUNCTIONS, "reject", fail_in_second_batch)
    assert bulk_apply.apply_bulk_action(action, actor="mei").state == "running"
    with pytest.raises(OperationalError):
        bulk_apply.run_bulk_action(action.pk)
    assert (reload_row(action).applied, len(get_servable_texts(bot, user))) == (2, 4)

    run_queued_jobs()

    action = reload_row(action)
    assert (action.state, action.applied, action.change.count) == ("done", 6, 6)
    assert set(bot.memories.values_list("status", "version")) == {("rejected", 2)}


def test_cancelled_action_stops_and_its_applied_batches_can_be_undone(bot, user, small_batches):
    make_facts(user, 6)
    action = bulk_apply.apply_bulk_action(preview_bulk_action(bot, "expire"), actor="mei")
    bulk_apply.apply_next_batch(action.pk)
    bulk_apply.cancel_bulk_action(action)
    run_queued_jobs()
    assert (reload_row(action).state, len(get_servable_texts(bot, user))) == ("cancelled", 4)

    bulk_apply.undo_bulk_action(action, actor="mei")
    run_queued_jobs()
    assert len(get_servable_texts(bot, user)) == 6
    with pytest.raises(ConflictError):
        bulk_apply.undo_bulk_action(action, actor="mei")


def test_an_internal_error_fails_the_action_without_logging_a_memory(bot, user, monkeypatch, caplog):
    make_fact(user, "Keeps bees")

    def raise_with_memory_text(targets, change):
        raise ValueError(targets.get().text)

    monkeypatch.setitem(bulk_apply.CHANGE_FUNCTIONS, "reject", raise_with_memory_text)
    assert preview_and_apply(bot, "reject").state == "failed"
    logged = RedactingFormatter().format(caplog.records[-1])
    assert "ValueError" in logged and "bees" not in logged


def test_undo_skips_a_memory_with_a_later_decision(bot, user):
    first, _second = make_facts(user, 2, status="pending")
    action = preview_and_apply(bot, "approve")
    changes.reject_memories(to_queryset(first), make_change(bot))
    undo_action = bulk_apply.undo_bulk_action(action, actor="mei")
    assert bulk_apply.get_skipped_ids(undo_action, 10) == [first.pk]
    assert list(bot.memories.order_by("pk").values_list("status", flat=True)) == ["rejected", "pending"]


def test_a_purge_needs_its_count_and_cannot_be_undone(bot, user, small_batches):
    make_facts(user, 3)
    action = preview_bulk_action(bot, "purge")
    for count in (None, 2):
        with pytest.raises(DomainError, match="3"):
            bulk_apply.apply_bulk_action(action, actor="mei", count=count)
    bulk_apply.apply_bulk_action(action, actor="mei", count=3, wait=True)
    assert (bot.memories.count(), bot.tombstones.count()) == (0, 3)
    with pytest.raises(DomainError, match="cannot be undone"):
        bulk_apply.undo_bulk_action(action, actor="mei")


def test_merge_applies_only_to_scanned_duplicates_with_an_unchanged_target(bot, user):
    merge_target = make_card(bot, "Promised free shipping abroad")
    make_card(bot, "Promised free shipping abroad!")
    bees, _duplicate = make_fact(user, "Keeps bees"), make_fact(user, "keeps bees")
    scanner.scan_bot_synchronously(bot)
    action = preview_bulk_action(bot, "merge")
    changes.reject_memories(to_queryset(bees), make_change(bot))

    bulk_apply.apply_bulk_action(action, actor="mei")

    assert (action.total, action.applied, reload_row(merge_target).times_seen) == (2, 1, 2)
    assert get_servable_texts(bot, user) == {merge_target.text, "keeps bees"}


def test_a_rerun_previews_each_conversation_once_and_changes_nothing(
    api, bot, user, chat_model, small_batches
):
    fact_payloads = [
        make_fact_payload(f"Keeps {animal}", f"I keep {animal}") for animal in ("bees", "goats", "hens")
    ]
    chat_model.queue_replies("notes", make_notes_reply(*fact_payloads), make_notes_reply())
    post_and_reflect(api, "I keep bees. I keep goats. I keep hens.")
    before = get_servable_texts(bot, user)
    action = preview_and_apply(bot, "rerun")
    run_queued_jobs()
    assert bot.runs.get(batch=action.options["batch"], preview=True).status == "done"
    assert get_servable_texts(bot, user) == before >= {"Keeps bees", "Keeps goats", "Keeps hens"}


memory_spec_strategy = st.fixed_dictionaries(
    {
        "owner": st.integers(0, 2),
        "text": st.sampled_from(["Keeps bees", "keeps bees!", "Wears size M", "Wears size L"]),
        "status": st.sampled_from([*Status.values, "active"]),
        "topic": st.sampled_from([None, 0, 1]),
        "flags": st.sampled_from([[], ["conflict"], ["low_confidence"], ["unverified"]]),
        "is_selected": st.sampled_from([True, True, False]),
    }
)


def create_memories_from_specs(bot, owners, specs):
    """Create a memory for spec spec, with one active memory per conflict group, and return the selected ids."""
    memories, active_topics = [], set()
    for spec in specs:
        owner = owners[spec["owner"]]
        topic = None if spec["topic"] is None else 10**9 + 10 * spec["owner"] + spec["topic"]
        status = "pending" if spec["status"] == "active" and topic in active_topics else spec["status"]
        if status == "active" and topic:
            active_topics.add(topic)
        fields = {"text": spec["text"], "flags": spec["flags"], "status": status, "topic": topic}
        memories.append(
            Memory(user=owner, kind="preference" if owner else "experience", issue_type="ambiguity", **fields)
        )
    review_card = Memory(user=owners[1], kind="review", text="The user keeps bees")
    changes.create_memories(
        [*memories, review_card],
        make_change(bot),
        [Evidence(memory=memory, occurred_at=memory.occurred_at) for memory in memories],
    )
    return [memory.pk for memory, spec in zip(memories, specs, strict=True) if spec["is_selected"]]


@settings(max_examples=80)
@given(
    st.lists(memory_spec_strategy, min_size=3, max_size=10),
    st.sampled_from(["approve", "reject", "expire", "retype", "merge"]),
)
def test_any_bulk_action_followed_by_its_undo_restores_what_is_served(bot, user, small_batches, specs, verb):
    with transaction.atomic():
        owners = [None, user, bot.users.create(external_id="bo", consent="granted")]
        selected_ids = create_memories_from_specs(bot, owners, specs)

        def snapshot_state():
            connection.check_constraints()  # includes: one active memory per conflict group
            with connection.cursor() as cursor:
                cursor.execute("SET CONSTRAINTS ALL DEFERRED")
            columns = (
                "pk",
                "status",
                "flags",
                "issue_type",
                "times_seen",
                "topic",
                "expires_at",
                "reviewed_at",
            )
            return (
                [set(Memory.objects.servable(bot, owner)) for owner in owners],
                sorted(bot.memories.values_list(*columns)),
                Evidence.objects.count() + CardFactLink.objects.count(),
            )

        before = snapshot_state()
        if verb == "merge":
            scanner.scan_bot_synchronously(bot)
        action = preview_bulk_action(
            bot, verb, bot.memories.filter(pk__in=selected_ids), issue_type="fact_error"
        )
        if action.total:
            bulk_apply.apply_bulk_action(action, actor="mei", wait=True)
            assert (action.state, action.skipped) == ("done", 0) and snapshot_state() != before
            assert bulk_apply.undo_bulk_action(action, actor="mei", wait=True).skipped == 0
        assert snapshot_state() == before
        transaction.set_rollback(True)


def test_an_action_undone_from_the_history_is_not_undone_twice(bot, user):
    make_facts(user, 2)
    action = preview_and_apply(bot, "reject")
    changes.undo_change(action.change, make_change(bot))
    with pytest.raises(ConflictError):
        bulk_apply.undo_bulk_action(action, actor="mei")
