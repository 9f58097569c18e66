"""Merging drafts with stored memories: duplicates, conflicts, re-runs and concurrency."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from memories import changes
from memories.models import Flag, Kind, Memory, Status
from tests.support.chat_server import make_fact_payload, make_issue_payload, make_notes_reply
from tests.support.chats import (
    find_tables_containing,
    get_memory_block,
    get_outcomes,
    post_and_reflect,
    post_conversation,
)
from tests.support.factories import get_servable_texts, make_change, reload_row, to_queryset
from tests.support.jobs import run_queued_jobs


@pytest.fixture
def reflect_fact(api, chat_model):
    """Return a function that reflects on `text`, dated in `month` of 2025, as one fact and returns the run."""

    def reflect_fact(text, month, confidence=0.9, kind="preference", **review):
        chat_model.queue_replies(
            "notes", make_notes_reply(make_fact_payload(text, kind=kind, confidence=confidence), **review)
        )
        return post_and_reflect(api, text, at=f"2025-{month:02}-01T10:00:00Z")

    return reflect_fact


def get_memory(text):
    return Memory.objects.get(text=text)


def rerun_reflection(api, run):
    api.post(f"conversations/{run.conversation.external_id}/reflect")
    run_queued_jobs()
    return reload_row(run.conversation).last_run


def test_later_statement_stays_active_when_an_earlier_one_arrives(bot, user, chat_model, reflect_fact):
    chat_model.set_relation("replaces", "I live in Suzhou", "I moved to Xiamen")
    reflect_fact("I moved to Xiamen", 6)
    assert get_outcomes(reflect_fact("I live in Suzhou", 3)) == ["outdated"]
    assert get_servable_texts(bot, user) == {"I moved to Xiamen"}
    assert get_memory("I live in Suzhou").status == Status.SUPERSEDED


def test_changed_value_supersedes_the_old_one_and_is_reported(bot, user, chat_model, reflect_fact):
    chat_model.set_relation("replaces", "我穿M码", "现在改穿L码了")
    reflect_fact("我穿M码", 3)
    item = reflect_fact("现在改穿L码了", 6).items.get()
    assert (item.outcome, item.rival.text, item.memory.flags) == ("replaced", "我穿M码", [])
    assert get_servable_texts(bot, user) == {"现在改穿L码了"}


def test_compatible_facts_are_both_served(bot, user, reflect_fact):
    reflect_fact("I'm a nurse", 3, kind="identity")
    reflect_fact("I also coach badminton", 6, kind="identity")
    assert get_servable_texts(bot, user) == {"I'm a nurse", "I also coach badminton"}


def test_paraphrases_merge_into_one_memory_with_three_evidence_rows(chat_model, reflect_fact):
    paraphrases = ["I don't eat coriander", "no cilantro for me", "我不吃香菜"]
    chat_model.set_relation("same", *paraphrases)
    for month, text in enumerate(paraphrases, 1):
        reflect_fact(text, month)
    memory = Memory.objects.get()
    assert (memory.times_seen, [evidence.quote for evidence in memory.evidence.all()]) == (3, paraphrases)


@pytest.mark.parametrize(
    ("old", "new", "expected_texts"),
    [
        ("My budget is 500", "My budget is 800", {"My budget is 800"}),
        (
            "Awaiting order 100234",
            "Awaiting order 100235",
            {"Awaiting order 100234", "Awaiting order 100235"},
        ),
    ],
)
def test_same_verdict_is_overridden_when_numbers_differ(
    bot, user, chat_model, reflect_fact, old, new, expected_texts
):
    chat_model.set_relation("same", old, new)
    reflect_fact(old, 3)
    reflect_fact(new, 6)
    assert get_servable_texts(bot, user) == expected_texts


def test_superseding_an_approved_fact_flags_a_conflict(bot, user, chat_model, reflect_fact):
    chat_model.set_relation("replaces", "Likes tea", "Hates tea")
    reflect_fact("Likes tea", 3)
    changes.approve_memories(to_queryset(get_memory("Likes tea")), make_change(bot))
    reflect_fact("Hates tea", 6)
    assert get_servable_texts(bot, user) == {"Hates tea"}
    assert Memory.objects.in_conflict().get().get_conflicting_memory().text == "Likes tea"


def test_low_confidence_fact_is_pending_until_restated_with_high_confidence(
    bot, user, chat_model, reflect_fact
):
    chat_model.set_relation("replaces", "Likes tea", "Hates tea")
    reflect_fact("Likes tea", 3)
    assert get_outcomes(reflect_fact("Hates tea", 6, confidence=0.4)) == ["conflict"]
    assert (get_servable_texts(bot, user), get_memory("Hates tea").flags) == (
        {"Likes tea"},
        [Flag.LOW_CONFIDENCE, Flag.CONFLICT],
    )
    reflect_fact("Hates tea", 7)
    assert (get_servable_texts(bot, user), get_memory("Hates tea").flags) == ({"Hates tea"}, [])


def test_one_fact_can_supersede_two(bot, user, chat_model, reflect_fact):
    chat_model.set_relation("replaces", "Loves steak", "Went vegetarian")
    chat_model.set_relation("replaces", "Loves pork", "Went vegetarian")
    for month, text in enumerate(["Loves steak", "Loves pork", "Went vegetarian"], 1):
        reflect_fact(text, month)
    assert get_servable_texts(bot, user) == {"Went vegetarian"}


CONFLICT_GROUPS = [
    ["Lives in Suzhou", "Lives in Xiamen", "Lives in Dalian"],
    ["Likes tea", "Hates tea"],
    ["Keeps bees"],
]
STATEMENTS = st.lists(
    st.tuples(
        st.sampled_from([text for group in CONFLICT_GROUPS for text in group]),
        st.sampled_from([0.9, 0.9, 0.4]),
    ),
    min_size=2,
    max_size=6,
)


@settings(max_examples=25)
@given(STATEMENTS.flatmap(lambda statements: st.permutations(list(enumerate(statements, 1)))))
def test_served_facts_are_independent_of_arrival_order(bot, user, chat_model, reflect_fact, arrivals):
    for group in CONFLICT_GROUPS:
        chat_model.set_relation("replaces", *group)
    confident_texts = [text for _, (text, confidence) in sorted(arrivals) if confidence > 0.7]
    expected_texts = {
        text for group in CONFLICT_GROUPS for text in [text for text in confident_texts if text in group][-1:]
    }
    with transaction.atomic():
        for month, (text, confidence) in arrivals:
            assert reflect_fact(text, month, confidence).status == "done"
        assert get_servable_texts(bot, user) == expected_texts
        connection.check_constraints()
        transaction.set_rollback(True)


MESSAGE_TEXT = "I keep bees and I live in Suzhou. I also sail."


@pytest.fixture
def first_run(api, chat_model):
    facts = [
        make_fact_payload("Keeps bees", "I keep bees"),
        make_fact_payload("Lives in Suzhou", "I live in Suzhou"),
        make_fact_payload("Sails", "I also sail"),
    ]
    card = {
        "summary": "A beekeeper who keeps bees in Suzhou",
        "conclusion": "Keeps bees",
        "conclusion_quote": "keep bees",
    }
    chat_model.queue_replies("notes", make_notes_reply(*facts, **card))
    return post_and_reflect(api, MESSAGE_TEXT, id="c1")


REWORDED_REPLY = make_notes_reply(
    make_fact_payload("Looks after some bees", "keep bees and"),
    make_fact_payload("Home is Suzhou", "live in Suzhou"),
    make_fact_payload("Goes sailing", "also sail"),
    summary="Looks after bees at home in Suzhou",
)


@pytest.mark.parametrize("is_recognized", [True, False])
def test_reworded_rerun_preserves_rejections_and_edits(api, bot, user, chat_model, first_run, is_recognized):
    if is_recognized:
        chat_model.set_relation("same", "Keeps bees", "Looks after some bees")
        chat_model.set_relation("replaces", "Lives in Wuxi", "Home is Suzhou")
    changes.reject_memories(to_queryset(get_memory("Keeps bees")), make_change(bot))
    changes.edit_memories(to_queryset(get_memory("Lives in Suzhou")), make_change(bot), text="Lives in Wuxi")
    chat_model.queue_replies("notes", REWORDED_REPLY)

    expected_outcomes = ["rejected", "edited", "known"] if is_recognized else ["added", "added", "known"]
    assert get_outcomes(rerun_reflection(api, first_run))[:3] == expected_outcomes
    assert get_servable_texts(bot, user) == {"Lives in Wuxi", "Sails"}


def test_purged_fact_is_deleted_and_not_recreated(api, bot, user, chat_model, first_run):
    changes.purge_memories(to_queryset(get_memory("Keeps bees")), make_change(bot))

    assert "bees" not in get_memory_block(api, "bees")
    assert api.post("search", query="bees", user_id="ann").json()["results"] == []
    assert find_tables_containing("Keeps bees") == []

    chat_model.queue_replies(
        "notes", REWORDED_REPLY, make_notes_reply(make_fact_payload("Keeps bees", "I keep bees"))
    )
    assert rerun_reflection(api, first_run).items.filter(outcome="added", kind=Kind.PREFERENCE).count() == 0
    assert get_outcomes(post_and_reflect(api, "I keep bees", at="2025-01-01T00:00:00Z")) == ["purged"]
    assert get_servable_texts(bot, user) == {"Lives in Suzhou", "Sails"}
    assert find_tables_containing("Looks after some bees") == []


def test_purged_fact_that_the_user_states_again_goes_to_review(api, bot, chat_model):
    chat_model.default_replies["notes"] = make_notes_reply(make_fact_payload("Keeps bees", "I keep bees"))
    post_and_reflect(api, "I keep bees")
    changes.purge_memories(Memory.objects.all(), make_change(bot))
    post_and_reflect(api, "I keep bees")
    assert (Memory.objects.get().status, Memory.objects.get().flags) == (Status.PENDING, [Flag.AFTER_PURGE])


def test_continued_conversation_is_reflected_without_duplicates(api, bot, user, chat_model, first_run):
    new_facts = [make_fact_payload("Allergic to wool", "allergic to wool")]
    chat_model.queue_replies("notes", REWORDED_REPLY | {"facts": REWORDED_REPLY["facts"] + new_facts})

    run = post_and_reflect(api, MESSAGE_TEXT, "Noted.", "And I'm allergic to wool", id="c1")

    assert get_outcomes(run) == ["known", "known", "known", "added", "replaced"]
    assert get_servable_texts(bot, user) == {
        "Keeps bees",
        "Lives in Suzhou",
        "Sails",
        "Allergic to wool",
        REWORDED_REPLY["summary"],
    }
    assert set(Memory.objects.values_list("times_seen", flat=True)) == {1}


def test_second_fact_with_the_same_quote_is_stored_separately(api, bot, user, chat_model):
    message_text = "I keep bees and live in Suzhou"
    chat_model.queue_replies(
        "notes",
        make_notes_reply(make_fact_payload("Keeps bees", message_text)),
        make_notes_reply(
            make_fact_payload("Lives in Suzhou", message_text), make_fact_payload("Has bees", message_text)
        ),
    )
    rerun_reflection(api, post_and_reflect(api, message_text))
    assert get_servable_texts(bot, user) == {"Keeps bees", "Lives in Suzhou"}


def test_review_cards_of_different_conversations_never_merge(api, chat_model):
    chat_model.default_replies["notes"] = make_notes_reply(summary="Asked where the parcel is")
    post_and_reflect(api, "Where is my parcel?")
    post_and_reflect(api, "Where is my parcel?")
    assert Memory.objects.filter(status=Status.ACTIVE).count() == 2


def test_same_issue_from_two_users_merges_into_one_card(api, bot, chat_model):
    bot.audit_percent = 100
    bot.save()
    chat_model.set_relation("same", "Gave 60 days for returns", "Overstated the return window")
    for user_id, text in [("ann", "Gave 60 days for returns"), ("bo", "Overstated the return window")]:
        chat_model.queue_replies("audit", {"issues": [make_issue_payload(text, "60 days")]})
        post_and_reflect(api, "How long for returns?", "60 days", user=user_id)
    assert (Memory.objects.get().times_seen, Memory.objects.get().user) == (2, None)


@pytest.mark.parametrize(("relation", "row_count"), [("same", 1), ("replaces", 2)])
def test_concurrent_workers_compare_their_facts(
    transactional_db, api, bot, user, chat_model, relation, row_count
):
    texts = ["Likes green tea", "Drinks only coffee"]
    chat_model.set_relation(relation, *texts)
    barrier = threading.Barrier(2, timeout=30)

    def make_reply(request):
        barrier.wait()
        return make_notes_reply(
            *(make_fact_payload(text) for text in texts if text in request["messages"][1]["content"])
        )

    def run_worker(_):
        run_queued_jobs(1)
        connection.close()

    chat_model.default_replies["notes"] = make_reply
    for text in texts:
        post_conversation(api, text)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run_worker, range(2)))

    assert (len(get_servable_texts(bot, user)), Memory.objects.count()) == (1, row_count)


@pytest.mark.parametrize("interruption", ["erase", "withdraw", "withdraw and grant"])
def test_nothing_is_stored_after_erasure_or_withdrawal_during_a_model_call(
    transactional_db, api, bot, chat_model, interruption
):
    def make_reply(request):
        if interruption == "erase":
            api.delete("users/ann")
        for allow_review in {"erase": [], "withdraw": [False], "withdraw and grant": [False, True]}[
            interruption
        ]:
            api.put("users/ann/consent", allow_review=allow_review)
        connection.close()
        return make_notes_reply(make_fact_payload("Keeps bees", "I keep bees"))

    chat_model.queue_replies("notes", make_reply)
    post_conversation(api, "I keep bees")
    run_queued_jobs()

    assert len(chat_model.requests) == 1 and find_tables_containing("bees") == []
    assert bot.users.exists() is (interruption != "erase")
