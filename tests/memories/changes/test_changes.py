"""The `memories.changes` API: history, conflict groups, undo, merge and purge."""

from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from memories import changes
from memories.bots import create_bot
from memories.exceptions import ConsentError, DomainError, StaleVersionError
from memories.models import Consent, EndUser, Evidence, Flag, Kind, Memory, Revision, Status, Tombstone
from tests.support.factories import (
    get_servable_texts,
    make_card,
    make_change,
    make_fact,
    reload_row,
    to_queryset,
)


@pytest.fixture
def conflict_group(user):
    """Return three conflicting facts, oldest first: superseded, active, and pending with low confidence."""
    now = timezone.now()
    return [
        make_fact(
            user, f"Lives in {city}", topic=1, status=status, flags=flags, occurred_at=now - timedelta(days)
        )
        for city, status, flags, days in [
            ("Suzhou", Status.SUPERSEDED, [], 9),
            ("Xiamen", Status.ACTIVE, [], 5),
            ("Dalian", Status.PENDING, [Flag.LOW_CONFIDENCE, Flag.CONFLICT], 1),
        ]
    ]


def test_change_records_actor_reason_and_revision(bot, user):
    fact = make_fact(user, "Keeps bees")
    changes.reject_memories(to_queryset(fact), change := make_change(bot, "ann", "a joke"))

    revision = fact.revisions.get(change=change)
    assert (revision.before["status"], revision.after["status"]) == ("active", "rejected")
    assert (reload_row(change).actor, reload_row(change).reason, reload_row(change).count) == (
        "ann",
        "a joke",
        1,
    )
    assert reload_row(fact).version == 2


def test_stale_version_raises_and_changes_nothing(bot, user):
    fact = make_fact(user, "Prefers email", status=Status.PENDING)
    changes.edit_memories(to_queryset(fact), make_change(bot), text="Prefers calls")

    with pytest.raises(StaleVersionError):
        changes.approve_memories(Memory.objects.with_versions({fact.pk: fact.version}), make_change(bot))

    assert get_servable_texts(bot, user) == set()
    assert bot.changes.count() == 2


def test_change_cannot_modify_another_bots_memory(bot, user):
    fact, other_bot = make_fact(user, "Keeps bees"), create_bot("other").bot
    for action in (changes.reject_memories, changes.purge_memories, changes.expire_memories):
        with pytest.raises(StaleVersionError):
            action(to_queryset(fact), make_change(other_bot))
    with pytest.raises(StaleVersionError):
        changes.undo_change(bot.changes.get(), make_change(other_bot))
    assert get_servable_texts(bot, user) == {"Keeps bees"}


def test_creating_a_fact_requires_consent(bot):
    with pytest.raises(ConsentError):
        make_fact(EndUser.objects.create(bot=bot, external_id="bo", consent=Consent.WITHDRAWN), "Keeps bees")


def test_approval_supersedes_a_newer_conflicting_memory(bot, user, conflict_group):
    changes.approve_memories(to_queryset(conflict_group[0]), make_change(bot))
    assert get_servable_texts(bot, user) == {"Lives in Suzhou"}


def test_approving_a_whole_conflict_group_activates_the_newest(bot, user, conflict_group):
    changes.approve_memories(Memory.objects.all(), make_change(bot))
    assert get_servable_texts(bot, user) == {"Lives in Dalian"}


def test_rejection_restores_the_predecessor(bot, user, conflict_group):
    changes.reject_memories(to_queryset(conflict_group[1]), make_change(bot))
    assert get_servable_texts(bot, user) == {"Lives in Suzhou"}


def test_purge_sets_the_predecessor_to_pending(bot, user, conflict_group):
    changes.purge_memories(to_queryset(conflict_group[1]), make_change(bot))
    assert get_servable_texts(bot, user) == set()
    assert (reload_row(conflict_group[0]).status, reload_row(conflict_group[0]).flags) == (
        Status.PENDING,
        [Flag.AFTER_PURGE],
    )


def test_keep_both_activates_both_memories(bot, user, conflict_group):
    changes.keep_both_memories(
        to_queryset(conflict_group[2]), to_queryset(conflict_group[1]), make_change(bot)
    )
    assert get_servable_texts(bot, user) == {"Lives in Xiamen", "Lives in Dalian"}


def test_constraint_rejects_two_active_memories_in_a_conflict_group(conflict_group):
    with pytest.raises(IntegrityError), transaction.atomic():
        Memory.objects.update(status=Status.ACTIVE)
        connection.check_constraints()


def get_memory_rows():
    """Return the column values of every memory, ignoring `version`."""
    return [{**row, "version": 0} for row in Memory.objects.order_by("pk").values()]


@pytest.mark.parametrize(
    "action", [changes.approve_memories, changes.reject_memories, changes.expire_memories]
)
@pytest.mark.parametrize("indexes", [[0], [1], [2], [0, 1, 2]])
def test_undo_restores_every_column_side_effects_included(bot, conflict_group, action, indexes):
    before = get_memory_rows()
    action(
        Memory.objects.filter(pk__in=[conflict_group[index].pk for index in indexes]),
        change := make_change(bot),
    )
    assert get_memory_rows() != before
    changes.undo_change(change, make_change(bot))
    assert get_memory_rows() == before


def test_undo_is_stale_until_later_changes_are_undone(bot, user):
    fact = make_fact(user, "Prefers email", status=Status.PENDING)
    changes.approve_memories(to_queryset(fact), approval := make_change(bot))
    changes.edit_memories(to_queryset(fact), edit := make_change(bot), text="Prefers calls")

    with pytest.raises(StaleVersionError):
        changes.undo_change(approval, make_change(bot))
    changes.undo_change(edit, make_change(bot))
    changes.undo_change(approval, make_change(bot))

    assert (reload_row(fact).text, reload_row(fact).status, reload_row(fact).edited) == (
        "Prefers email",
        Status.PENDING,
        False,
    )


def test_revert_overrides_later_revisions(bot, user):
    fact = make_fact(user, "Size S")
    changes.edit_memories(to_queryset(fact), first_edit := make_change(bot), text="Size M")
    changes.edit_memories(to_queryset(fact), make_change(bot), text="Size L")
    changes.reject_memories(to_queryset(fact), make_change(bot))

    changes.revert_memory(to_queryset(fact), make_change(bot), to_before=first_edit.revisions.get())

    assert get_servable_texts(bot, user) == {"Size S"}


def test_edit_merges_details_by_key(bot):
    card = make_card(
        bot, "Said 60 days", details={"correct_approach": "Say 30", "applicable_scenario": "Returns"}
    )
    changes.edit_memories(to_queryset(card), make_change(bot), details={"correct_approach": "Say 14"})
    assert reload_row(card).details == {"correct_approach": "Say 14", "applicable_scenario": "Returns"}


@pytest.mark.parametrize("fields", [{"text": " \x00"}, {"text": "x" * 10_001}, {"kind": Kind.EXPERIENCE}])
def test_invalid_edit_raises_domain_error(bot, user, fields):
    fact = make_fact(user, "Keeps bees")
    with pytest.raises(DomainError):
        changes.edit_memories(to_queryset(fact), make_change(bot), **fields)


def test_merge_copies_evidence_and_counts_and_can_be_undone(bot):
    merge_target = make_card(bot, "Said 60 days")
    duplicate = make_card(
        bot, "Said sixty days", times_seen=2, similar_to=merge_target, flags=[Flag.DUPLICATE]
    )
    Evidence.objects.create(memory=duplicate, quote="sixty days", occurred_at=timezone.now())
    before = get_memory_rows()

    changes.merge_memories(
        to_queryset(duplicate), change := make_change(bot), target_ids={duplicate.pk: merge_target.pk}
    )
    assert (get_servable_texts(bot), reload_row(merge_target).times_seen, merge_target.evidence.count()) == (
        {"Said 60 days"},
        3,
        1,
    )

    changes.undo_change(change, make_change(bot))
    assert (get_memory_rows(), merge_target.evidence.count()) == (before, 0)


def test_merge_rejects_facts_of_different_users(bot, user):
    other_user = EndUser.objects.create(bot=bot, external_id="bo", consent=Consent.GRANTED)
    fact, other_fact = make_fact(user, "Keeps bees"), make_fact(other_user, "Keeps bees")
    with pytest.raises(DomainError):
        changes.merge_memories(to_queryset(fact), make_change(bot), target_ids={fact.pk: other_fact.pk})


def test_purge_leaves_only_a_tombstone_and_cannot_be_undone(bot, user):
    fact, duplicate = make_fact(user, "Keeps bees"), make_fact(user, "Is a beekeeper")
    changes.merge_memories(to_queryset(duplicate), make_change(bot), target_ids={duplicate.pk: fact.pk})
    changes.edit_memories(to_queryset(fact), make_change(bot), text="Keeps wasps")

    changes.purge_memories(to_queryset(fact), change := make_change(bot, "ann", "asked to"))

    assert not Memory.objects.exists() and not Revision.objects.exists()
    assert len(Tombstone.objects.get(memory_id=fact.pk, change=change).text_keys) == 2
    with pytest.raises(DomainError, match="cannot be undone"):
        changes.undo_change(change, make_change(bot))


def test_review_card_is_withheld_while_a_repeated_fact_is_rejected_or_edited(bot, user):
    card = make_fact(user, "Asked for snacks, being allergic to peanuts", Kind.REVIEW, status=Status.ACTIVE)
    fact = make_fact(user, "Allergic to peanuts")

    changes.reject_memories(to_queryset(fact), rejection := make_change(bot))
    assert get_servable_texts(bot, user) == set()
    changes.undo_change(rejection, make_change(bot))
    assert card.text in get_servable_texts(bot, user)
    changes.edit_memories(to_queryset(fact), make_change(bot), text="Allergic to walnuts")
    assert get_servable_texts(bot, user) == {"Allergic to walnuts"}
    changes.approve_memories(to_queryset(card), make_change(bot))
    assert card.text in get_servable_texts(bot, user)
