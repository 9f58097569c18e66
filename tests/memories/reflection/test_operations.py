"""The model's operations on a stored profile: confirm, update, close and forget, in any arrival order."""

from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from memories import changes
from memories.models import Action, Flag, Kind, Memory, Status
from memories.reflection import previews
from memories.reflection.prompt_profile import MAX_PROMPT_FACTS
from reviews.conversations import reruns
from tests.support.chat_server import find_entry_number, make_operation_payload, make_operations_reply
from tests.support.chats import find_tables_containing, get_memory_block, get_outcomes, post_and_reflect
from tests.support.factories import get_servable_texts, make_change, make_fact, reload_row, to_queryset
from tests.support.jobs import run_queued_jobs

ADDRESS, FORGET_REQUEST = "Lives at 12 Elm Street", "Please forget my address"
FOLLOW_UP, RESOLUTION = "Waiting for a replacement kettle", "The replacement came"


@pytest.fixture
def reflect_operation(api, chat_model):
    """Return a function that reflects on `message`, dated in `month` of 2025, as one operation."""

    def reflect_operation(op, message, month, target=None, text=None, review=None, **fields):
        text = "" if op in ("close", "forget") else text or message
        operation = make_operation_payload(op, message, text, target, **fields)
        chat_model.queue_replies("notes", make_operations_reply(operation, **review or {}))
        run = post_and_reflect(api, message, at=month and f"2025-{month:02}-01T10:00:00Z")
        assert run.status == "done"
        return run

    return reflect_operation


def get_memory(text):
    return Memory.objects.get(text=text)


def approve_memory(bot, text):
    changes.approve_memories(to_queryset(get_memory(text)), make_change(bot))


def rerun_as_preview(bot, run):
    rerun = reruns.start_rerun(bot, bot.conversations.filter(pk=run.conversation_id), "ann")
    run_queued_jobs()
    return rerun.runs.get()


def test_returning_user_takes_one_call_for_each_chat(bot, user, chat_model, reflect_operation):
    reflect_operation("add", "Has two bakeries in San Antonio", 1)
    reflect_operation("add", "Keeps bees", 2)
    assert get_outcomes(reflect_operation("confirm", "I still keep bees", 3, "bees")) == ["merged"]
    merged_text = "Has three bakeries in San Antonio"
    run = reflect_operation("update", "I have three bakeries now", 4, "bakeries", merged_text)
    assert (get_outcomes(run), len(chat_model.requests)) == (["replaced"], 4)
    assert get_servable_texts(bot, user) == {merged_text, "Keeps bees"}
    assert not Memory.objects.filter(needs_comparison=True).exists()


def test_fact_stored_during_the_call_is_compared(transactional_db, api, bot, user, chat_model):
    chat_model.set_relation("replaces", "Lives in Suzhou", "Moved to Xiamen")

    def store_fact_and_reply(request):
        make_fact(
            user, "Lives in Suzhou", status=Status.ACTIVE, occurred_at=timezone.now() - timedelta(days=1)
        )
        connection.close()
        return make_operations_reply(make_operation_payload("add", "Moved to Xiamen", "Moved to Xiamen"))(
            request
        )

    chat_model.queue_replies("notes", store_fact_and_reply)
    post_and_reflect(api, "Moved to Xiamen")
    assert (get_servable_texts(bot, user), len(chat_model.get_prompts("compare"))) == ({"Moved to Xiamen"}, 1)


def test_rejected_fact_is_compared_only_with_a_draft_that_resembles_it(
    local_model, bot, user, chat_model, reflect_operation
):
    chat_model.set_relation("same", "Does not eat coriander", "不吃香菜")
    reflect_operation("add", "Does not eat coriander", 1)
    changes.reject_memories(Memory.objects.all(), make_change(bot))
    reflect_operation("add", "Drives a van", 2)
    assert chat_model.get_prompts("compare") == [] and "coriander" not in chat_model.get_prompts()[-1]
    reflect_operation("add", "不吃香菜", 3)
    assert get_servable_texts(bot, user) == {"Drives a van"}


def test_relevant_fact_past_the_bound_is_shown(bot, user, chat_model, reflect_operation):
    make_fact(user, "Address is 12 Elm Street")
    for number in range(MAX_PROMPT_FACTS + 5):
        make_fact(user, f"Owns stamp {number}")
    assert get_outcomes(reflect_operation("forget", FORGET_REQUEST, None, "Elm")) == ["forgotten"]
    assert chat_model.get_prompts("notes")[0].count("Owns stamp") == MAX_PROMPT_FACTS - 1


def test_update_of_an_approved_fact_raises_a_conflict(bot, reflect_operation):
    reflect_operation("add", "Lives in Suzhou", 1)
    approve_memory(bot, "Lives in Suzhou")
    reflect_operation("replace", "Lives in Xiamen", 2, "Suzhou")
    assert Memory.objects.in_conflict().get().get_conflicting_memory().text == "Lives in Suzhou"


def test_closed_follow_up_is_not_served_until_the_change_is_undone(bot, user, reflect_operation):
    reflect_operation("add", FOLLOW_UP, 1, kind="follow_up")
    run = reflect_operation("close", RESOLUTION, 2, "kettle")
    assert (get_outcomes(run), get_servable_texts(bot, user)) == (["closed"], set())
    changes.undo_change(run.changes.get(), make_change(bot))
    assert get_servable_texts(bot, user) == {FOLLOW_UP}


@pytest.mark.parametrize(
    ("decide", "expected_texts"), [(changes.approve_memories, set()), (changes.reject_memories, {FOLLOW_UP})]
)
def test_closing_an_approved_follow_up_waits_for_an_operator(
    api, bot, user, curator, chat_model, reflect_operation, decide, expected_texts
):
    reflect_operation("add", FOLLOW_UP, 1, kind="follow_up")
    approve_memory(bot, FOLLOW_UP)
    run = reflect_operation("close", RESOLUTION, 2, "kettle")
    assert (get_outcomes(run), get_servable_texts(bot, user)) == (["conflict"], {FOLLOW_UP})
    assert RESOLUTION in curator.get_text("conflicts:list")

    decide(to_queryset(Memory.objects.in_conflict().get()), make_change(bot))
    chat_model.queue_replies(
        "notes", make_operations_reply(make_operation_payload("close", RESOLUTION, "", "kettle"))
    )
    api.post(f"conversations/{run.conversation.external_id}/reflect")
    run_queued_jobs()
    assert get_servable_texts(bot, user) == expected_texts and not Memory.objects.in_conflict().exists()


@pytest.mark.parametrize("relation", ["same", "replaces"])
@pytest.mark.parametrize("closer", ["user", "operator"])
def test_late_older_chat_does_not_reopen_a_follow_up(
    bot, user, chat_model, reflect_operation, relation, closer
):
    chat_model.set_relation(relation, FOLLOW_UP, "Expects another appliance")
    reflect_operation("add", FOLLOW_UP, 1, kind="follow_up")
    if closer == "user":
        reflect_operation("close", RESOLUTION, 3, "kettle")
    else:
        changes.expire_memories(Memory.objects.all(), make_change(bot))
    reflect_operation("add", "Expects another appliance", 2, kind="follow_up")
    assert get_servable_texts(bot, user) == set()


def test_forget_overrides_an_approval_and_takes_earlier_wordings(
    api, bot, user, chat_model, reflect_operation
):
    reflect_operation("add", "Lives at 9 Oak Road", 1)
    reflect_operation("replace", ADDRESS, 2, "Oak", review={"summary": "Now lives at 12 Elm Street"})
    reflect_operation("add", "Keeps bees", 3)
    approve_memory(bot, ADDRESS)

    run = reflect_operation(
        "forget", FORGET_REQUEST, 4, "Elm", review={"summary": "Asked to forget the address"}
    )

    assert get_servable_texts(bot, user) == {"Keeps bees"}
    assert {get_memory(text).status for text in (ADDRESS, "Lives at 9 Oak Road")} == {Status.FORGOTTEN}
    assert (run.trace, bot.changes.filter(action=Action.FORGET).get().run) == ([], run)
    assert api.post("search", query="Elm Street address", user_id="ann").json()["results"] == []
    chat_model.requests.clear()
    api.post("reflections", user_id="ann", output={"preferences": ["Likes tea", ADDRESS]})
    reflect_operation("add", "Drives a van", 5)
    assert chat_model.get_prompts("compare")
    assert not any("Elm" in prompt or "Oak" in prompt for prompt in chat_model.get_prompts())


@pytest.mark.parametrize(
    ("text", "month", "expected_status"),
    [
        (ADDRESS, 2, None),
        ("Home address is 12 Elm St", 2, Status.PENDING),
        (ADDRESS, 4, Status.PENDING),
        ("Home address is 12 Elm St", 4, Status.PENDING),
        ("住在榆树街12号", 4, Status.PENDING),
        ("Keeps bees", 2, Status.ACTIVE),
    ],
)
def test_statement_that_arrives_after_a_forget_request(
    local_model, chat_model, reflect_operation, text, month, expected_status
):
    reflect_operation("add", ADDRESS, 1)
    reflect_operation("forget", FORGET_REQUEST, 3, "Elm")
    reflect_operation("add", text, month)
    assert Memory.objects.unforgotten().values_list("status", flat=True).first() == expected_status
    assert chat_model.get_prompts("compare") == []


def test_late_forget_request_sends_a_later_restatement_to_review(reflect_operation):
    reflect_operation("add", ADDRESS, 1)
    reflect_operation("confirm", "I still live at 12 Elm Street", 3, "Elm")
    assert get_outcomes(reflect_operation("forget", FORGET_REQUEST, 2, "Elm")) == ["outdated"]
    assert (get_memory(ADDRESS).status, get_memory(ADDRESS).flags) == (Status.PENDING, [Flag.AFTER_PURGE])


def test_older_chat_is_held_when_the_forget_request_was_reflected_first(bot, user, reflect_operation):
    reflect_operation("forget", FORGET_REQUEST, 2)
    reflect_operation("add", ADDRESS, 1)
    reflect_operation("add", "Keeps bees", 3)
    assert get_servable_texts(bot, user) == {"Keeps bees"}


def test_late_chat_with_a_forgotten_fact_is_redacted_by_the_purge(bot, user, reflect_operation):
    reflect_operation("add", ADDRESS, 1)
    reflect_operation("forget", FORGET_REQUEST, 3, "Elm")
    run = reflect_operation("add", ADDRESS, 2, review={"summary": "Said she lives at 12 Elm Street"})
    assert get_outcomes(run) == ["forgotten", "forgotten"]
    changes.purge_memories(Memory.objects.all(), make_change(bot))
    assert find_tables_containing("Elm") == []
    reflect_operation("add", "Home is next to the old mill", 2)
    reflect_operation("add", ADDRESS, 4)
    assert (get_servable_texts(bot, user), get_memory(ADDRESS).status) == (set(), Status.PENDING)


@pytest.mark.parametrize("remove", [changes.forget_memories, changes.purge_memories, changes.reject_memories])
def test_merged_wording_is_not_served_if_its_source_is_removed_during_the_call(
    transactional_db, api, bot, user, chat_model, reflect_operation, remove
):
    reflect_operation("add", "Has two bakeries in San Antonio", 1)

    def remove_fact_and_reply(request):
        remove(Memory.objects.all(), make_change(bot))
        connection.close()
        text = "Has three bakeries in San Antonio"
        return make_operations_reply(make_operation_payload("update", "three bakeries", text, "bakeries"))(
            request
        )

    chat_model.queue_replies("notes", remove_fact_and_reply)
    post_and_reflect(api, "I have three bakeries now")
    assert get_servable_texts(bot, user) == set()
    if remove is not changes.reject_memories:
        assert chat_model.get_prompts("compare") == []
        assert find_tables_containing("three bakeries in San Antonio") == []


@pytest.mark.parametrize(
    ("op", "message", "outcome"),
    [("close", RESOLUTION, "closed"), ("forget", "Forget the kettle", "forgotten")],
)
def test_preview_proposes_an_operation_and_applies_it(
    api, bot, user, chat_model, reflect_operation, op, message, outcome
):
    reflect_operation("add", FOLLOW_UP, 1, kind="follow_up")
    run = post_and_reflect(api, message)
    chat_model.queue_replies(
        "notes", make_operations_reply(make_operation_payload(op, message, "", "kettle"))
    )
    preview = rerun_as_preview(bot, run)
    assert [(item.outcome, item.text) for item in preview.items.all()] == [(outcome, FOLLOW_UP)]
    assert get_servable_texts(bot, user) == {FOLLOW_UP}
    assert previews.apply_run_proposals(preview, "ann") == 1
    assert get_servable_texts(bot, user) == set()


def test_preview_forgets_a_stored_fact_of_its_own_conversation(api, bot, user, chat_model):
    addition = make_operation_payload("add", ADDRESS, ADDRESS)
    chat_model.queue_replies(
        "notes",
        make_operations_reply(addition),
        make_operations_reply(addition, make_operation_payload("forget", FORGET_REQUEST, "", "Elm")),
    )
    run = post_and_reflect(api, ADDRESS, "Noted.", FORGET_REQUEST)
    assert previews.apply_run_proposals(rerun_as_preview(bot, run), "ann") == 1
    assert get_memory(ADDRESS).status == Status.FORGOTTEN


def test_late_request_does_not_undo_a_restoration(bot, user, reflect_operation):
    reflect_operation("add", ADDRESS, 1)
    changes.forget_memories(Memory.objects.all(), make_change(bot))
    changes.restore_memories(Memory.objects.all(), make_change(bot))
    reflect_operation("forget", FORGET_REQUEST, 2, "Elm")
    assert get_servable_texts(bot, user) == {ADDRESS}


@pytest.mark.parametrize(("relied_text", "is_served"), [("Budget", False), ("bees", True)])
def test_review_card_is_withheld_only_if_its_conclusion_relies_on_the_changed_fact(
    api, chat_model, reflect_operation, relied_text, is_served
):
    chat_model.queue_replies(
        "notes",
        make_operations_reply(
            make_operation_payload("add", "My budget is 500", "Budget is 500"),
            make_operation_payload("add", "I keep bees", "Keeps bees"),
            relies_on={"summary": ["Budget", "bees"], "conclusion": [relied_text]},
            summary="Keeps bees and has a budget of 500",
            conclusion="Chose the blue hive",
            conclusion_quote="the blue hive",
        ),
    )
    post_and_reflect(
        api, "My budget is 500. I keep bees. I will take the blue hive.", at="2025-01-01T00:00:00Z"
    )
    reflect_operation("replace", "Budget is 800", 2, "Budget")
    assert ("blue hive" in get_memory_block(api, "hive")) is is_served


def test_follow_up_past_its_date_is_overdue(api, viewer, user, reflect_operation):
    reflect_operation("add", FOLLOW_UP, 1, kind="follow_up", until="2025-01-10")
    assert f"{FOLLOW_UP} (overdue: was due 2025-01-10)" in get_memory_block(api)
    assert "Overdue follow-ups" in viewer.get_text("users:profile", user.pk)
    due_on = timezone.localdate() + timedelta(days=5)
    reflect_operation("confirm", FOLLOW_UP, None, "kettle", until=str(due_on))
    assert reload_row(Memory.objects.get(kind=Kind.FOLLOW_UP)).due_on == due_on
    assert "overdue" not in get_memory_block(api)


CITIES = ["Lives in Suzhou", "Lives in Xiamen", "Lives in Dalian"]
EVENTS = st.sampled_from([*CITIES, FORGET_REQUEST, FOLLOW_UP, RESOLUTION])


def make_operation_for(message, request):
    """Return the operation that a correct model makes of `message`, given the profile in `request`."""
    if message in (FOLLOW_UP, RESOLUTION):
        number = find_entry_number(request, FOLLOW_UP)
        if message == RESOLUTION:
            return [make_operation_payload("close", message, "", number)] if number else []
        return [
            make_operation_payload("confirm" if number else "add", message, message, number, kind="follow_up")
        ]
    number = find_entry_number(request, "Lives in")
    if message == FORGET_REQUEST:
        return [make_operation_payload("forget", message, "", number)]
    op = "confirm" if find_entry_number(request, message) else "replace" if number else "add"
    return [make_operation_payload(op, message, message, number)]


@pytest.fixture
def get_texts_served_after(api, bot, user, chat_model):
    """Return a function that reflects on (month, message) arrivals, and rolls back after reading the result."""
    chat_model.set_relation("replaces", *CITIES)

    def get_texts_served_after(arrivals):
        with transaction.atomic():
            for month, message in arrivals:
                chat_model.default_replies["notes"] = lambda request, message=message: {
                    "facts": make_operation_for(message, request)
                }
                assert post_and_reflect(api, message, at=f"2025-{month:02}-01T10:00:00Z").status == "done"
            texts = get_servable_texts(bot, user)
            connection.check_constraints()
            transaction.set_rollback(True)
        return texts

    return get_texts_served_after


@settings(max_examples=30)
@given(st.lists(EVENTS, min_size=2, max_size=5), st.randoms(use_true_random=False))
def test_served_facts_are_independent_of_the_arrival_order_of_operations(
    get_texts_served_after, messages, random
):
    first_events = [(1, CITIES[0]), (2, FOLLOW_UP)]
    events = list(enumerate(messages, 3))
    served_texts = get_texts_served_after(first_events + random.sample(events, len(events)))

    history = [CITIES[0], FOLLOW_UP, *messages]
    expected_cities = (
        set() if FORGET_REQUEST in history else {[text for text in history if text in CITIES][-1]}
    )
    assert served_texts & set(CITIES) == expected_cities
    is_open = [text for text in history if text in (FOLLOW_UP, RESOLUTION)][-1] == FOLLOW_UP
    assert (FOLLOW_UP in served_texts) is is_open
