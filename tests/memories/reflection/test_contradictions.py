"""Contradictions without a verdict, unreliable dates, near-equal texts, and statements that follow a rejection."""

import json
from datetime import UTC, datetime

import pytest

from memories import changes, tasks
from memories.capture.ingest import ingest_conversations
from memories.capture.inputs import ConversationInput, MessageInput
from memories.imports.memory_import import store_imported_memories
from memories.imports.records import ImportedMemory
from memories.models import Flag, Import, Kind, Memory, Role, Status
from memories.text.normalization import is_equal_text
from tests.support.chat_server import RawResponse, make_fact_payload, make_notes_reply
from tests.support.chats import get_memory_block, get_outcomes, post_and_reflect
from tests.support.factories import get_servable_texts, make_change, make_fact, to_queryset
from tests.support.jobs import run_queued_jobs


def post_preference(api, text, month=None, **body):
    dated = {"occurred_at": f"2025-{month:02}-01T00:00:00Z", "conversation_id": f"c{month}"} if month else {}
    output = json.dumps({"preferences": [text]})
    response = api.post("reflections", user_id="ann", allow_review=True, output=output, **dated | body)
    assert response.status_code == 200


def reflect_fact(api, chat_model, text, at=None):
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload(text)))
    return post_and_reflect(api, text, at=at)


def import_fact(bot, text, occurred_at=None):
    record = ImportedMemory(
        location="1", user_id="ann", kind=Kind.PREFERENCE, text=text, occurred_at=occurred_at
    )
    job = Import.objects.create(bot=bot)
    return list(store_imported_memories(job, [record], make_change(bot), grant_consent=True))


def run_comparison_job():
    tasks.queue_fact_comparisons()
    run_queued_jobs()


@pytest.mark.parametrize("failure", [RawResponse("down", 500), {"verdicts": []}])
@pytest.mark.parametrize("months", [(1, 6), (6, 1)])
@pytest.mark.parametrize(("old", "new"), [("Lives in Berlin", "Lives in Paris"), ("住在苏州", "搬到了厦门")])
def test_facts_without_a_verdict_are_ordered_in_the_block_and_compared_later(
    api, bot, user, chat_model, failure, months, old, new
):
    chat_model.set_relation("replaces", old, new)
    chat_model.queue_replies("compare", failure)
    for month in months:
        post_preference(api, old if month == 1 else new, month)
    block = get_memory_block(api, new)
    assert f"- (2025-01-01) {old}\n- (2025-06-01) {new}\n" in block
    assert "the later one holds" in block or "以靠后的为准" in block

    run_comparison_job()
    assert get_servable_texts(bot, user) == {new} and "2025" not in get_memory_block(api)


def test_comparison_job_waits_for_the_model_and_merges_duplicates(api, bot, user, chat_model):
    chat_model.set_relation("same", "Does not eat coriander", "No cilantro")
    working_reply, chat_model.default_replies["compare"] = (
        chat_model.default_replies["compare"],
        RawResponse("", 500),
    )
    for month, text in enumerate(["Does not eat coriander", "No cilantro", "Keeps bees"], 1):
        post_preference(api, text, month)
    run_comparison_job()
    assert Memory.objects.filter(needs_comparison=True).count() == 2
    chat_model.default_replies["compare"] = working_reply
    run_comparison_job()
    assert get_servable_texts(bot, user) == {"Does not eat coriander", "Keeps bees"}
    assert not Memory.objects.filter(needs_comparison=True).exists()


def test_fact_that_never_gets_a_verdict_goes_to_an_operator(api, chat_model):
    chat_model.default_replies["compare"] = {"verdicts": []}
    post_preference(api, "Lives in Berlin", 1)
    post_preference(api, "Lives in Paris", 2)
    run_comparison_job()
    run_comparison_job()
    assert len(chat_model.requests) == 2 and "the later one holds" in get_memory_block(api)
    assert Memory.objects.conflicting_or_duplicate().get().similar_to.text == "Lives in Berlin"


def test_comparison_job_sends_nothing_after_withdrawal(api, chat_model):
    chat_model.queue_replies("compare", {"verdicts": []})
    post_preference(api, "Lives in Berlin", 1)
    post_preference(api, "Lives in Paris", 2)
    api.put("users/ann/consent", allow_review=False)
    run_comparison_job()
    assert len(chat_model.requests) == 1


@pytest.mark.parametrize("relation", ["different", "replaces"])
@pytest.mark.parametrize(
    ("message", "rejected_text", "other_text"),
    [
        ("I live in York, though I work in Leeds", "Lives in Leeds", "Lives in York"),
        ("我家住苏州市，在杭州市上班", "家住杭州市", "家住苏州市"),
    ],
)
def test_other_fact_from_a_rejected_sentence_is_offered(
    api, bot, chat_model, relation, message, rejected_text, other_text
):
    chat_model.set_relation(relation, rejected_text, other_text)
    chat_model.queue_replies(
        "notes", *(make_notes_reply(make_fact_payload(text, message)) for text in (rejected_text, other_text))
    )
    post_and_reflect(api, message, id="c1")
    changes.reject_memories(Memory.objects.all(), make_change(bot))
    api.post("conversations/c1/reflect")
    run_queued_jobs()
    assert Memory.objects.pending_review().get().text == other_text


@pytest.mark.parametrize("is_external", [False, True])
def test_rejected_value_stated_again_raises_a_new_conflict(api, bot, user, chat_model, is_external):
    def state_budget(amount, month):
        if is_external:
            post_preference(api, f"Budget is ${amount}", month)
        else:
            reflect_fact(api, chat_model, f"Budget is ${amount}", f"2025-{month:02}-01T00:00:00Z")

    chat_model.set_relation("replaces", "Budget is $500", "Budget is $800")
    state_budget(500, 1)
    state_budget(800, 3)
    changes.reject_memories(to_queryset(Memory.objects.get(text="Budget is $800")), make_change(bot))
    state_budget(800, 2)
    assert not Memory.objects.awaiting_review().exists()
    state_budget(800, 4)
    conflict = Memory.objects.in_conflict().get()
    assert (conflict.text, conflict.get_conflicting_memory().text) == ("Budget is $800", "Budget is $500")
    assert get_servable_texts(bot, user) == {"Budget is $500"}


@pytest.mark.parametrize("source", ["chat", "external", "import", "stored"])
def test_future_date_does_not_beat_a_present_statement(api, bot, user, chat_model, source):
    chat_model.set_relation("replaces", "Budget is $500", "Budget is $800")
    future = datetime(2072, 1, 1, tzinfo=UTC)
    if source == "chat":
        reflect_fact(api, chat_model, "Budget is $500", future.isoformat())
    elif source == "external":
        post_preference(api, "Budget is $500", occurred_at=future.isoformat())
    elif source == "import":
        import_fact(bot, "Budget is $500", future)
    else:
        make_fact(user, "Budget is $500", occurred_at=future)
    assert get_outcomes(reflect_fact(api, chat_model, "Budget is $800")) == ["replaced"]
    assert get_servable_texts(bot, user) == {"Budget is $800"}


@pytest.mark.parametrize("is_imported_first", [False, True])
def test_undated_import_does_not_beat_a_dated_statement(api, bot, user, is_imported_first):
    if is_imported_first:
        import_fact(bot, "Budget is $500")
    post_preference(api, "Budget is $800", 1)
    import_fact(bot, "Budget is $500")
    assert get_servable_texts(bot, user) == {"Budget is $800"}
    post_preference(api, "Budget is $500", 2)
    assert get_servable_texts(bot, user) == {"Budget is $500"}


@pytest.mark.parametrize("is_imported_first", [False, True])
def test_undated_imported_conversation_does_not_beat_a_dated_statement(
    api, bot, user, chat_model, is_imported_first
):
    def import_and_reflect(text):
        chat_model.queue_replies("notes", make_notes_reply(make_fact_payload(text)))
        conversation = ConversationInput("ann", "imported", [MessageInput(Role.USER, text)], True)
        ingest_conversations(bot, [conversation], imported_by=Import.objects.create(bot=bot))
        api.post("conversations/imported/reflect")
        run_queued_jobs()

    chat_model.set_relation("replaces", "Lives in Berlin", "Lives in Paris")
    if is_imported_first:
        import_and_reflect("Lives in Berlin")
    reflect_fact(api, chat_model, "Lives in Paris", "2025-01-01T00:00:00Z")
    if not is_imported_first:
        import_and_reflect("Lives in Berlin")
    assert get_servable_texts(bot, user) == {"Lives in Paris"}
    assert Memory.objects.get(text="Lives in Berlin").status == Status.SUPERSEDED


def test_imported_near_duplicate_of_a_rejected_memory_is_blocked(bot, user):
    text = "Always wants parcels left with the neighbour across the road at the {} house"
    changes.reject_memories(to_queryset(make_fact(user, text.format("red"))), make_change(bot))
    assert import_fact(bot, text.format("big red")) == ["memories"]
    assert Flag.RULED_ON in Memory.objects.get(status=Status.PENDING).flags


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Email is ann.lee@x.com", "Email is annlee@x.com"),
        ("Email is ann-lee@x.com", "Email is ann.lee@x.com"),
        ("Blood type A-", "Blood type A"),
        ("血型是A-。", "血型是A。"),
        ("Got grade A*", "Got grade A"),
        ("Goes by Jo Ann", "Goes by Joann"),
        ("Surname is O'Neil", "Surname is ONeil"),
    ],
)
def test_punctuation_inside_a_value_makes_a_different_fact(api, first, second):
    post_preference(api, first, 1)
    post_preference(api, second, 2)
    assert set(Memory.objects.values_list("text", flat=True)) == {first, second}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Likes  TEA.", "likes tea"),
        ("穿Ｌ码。", "穿 L 码"),
        ("Doesn’t eat “spicy” food!", "doesn't eat spicy food"),
        ("喜欢猫，也喜欢狗", "喜欢猫、也喜欢狗。"),
        ("Likes tea, coffee", "Likes tea,coffee"),
    ],
)
def test_sentence_punctuation_does_not_make_a_different_text(first, second):
    assert is_equal_text(first, second)
