"""Tests the conversation pages, bulk run actions and re-runs."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.models import Conversation, Message, Run
from memories.retention import drop_transcripts
from reviews.conversations import batches, filters, reruns
from reviews.models import OneTimeLink, OperatorRole, Rerun
from tests.support.chat_server import RawResponse, make_fact_payload, make_notes_reply
from tests.support.chats import get_memory_block, post_and_reflect, post_conversation
from tests.support.dashboard import get_htmx_events, get_toast
from tests.support.factories import get_servable_texts, make_fact, reload_row
from tests.support.jobs import run_queued_jobs
from tests.support.operators import make_operator

BEES_FACT, SAILS_FACT = make_fact_payload("Keeps bees", "I keep bees"), make_fact_payload("Sails", "I sail")
USER_MESSAGE = "I keep bees. I sail."


@pytest.fixture
def small_job_batches(monkeypatch):
    """Lower the batch limits so that three conversations are deferred to two jobs."""
    monkeypatch.setattr(batches, "MAX_SYNCHRONOUS_IDS", 1)
    monkeypatch.setattr(batches, "JOB_BATCH_SIZE", 2)


def get_listed_ids(dashboard, **query):
    return [
        conversation.external_id
        for conversation in dashboard.get("conversations:list", **query).context["page"]
    ]


def post_bulk_request(dashboard, name, query="", **data):
    return dashboard.client.post(f"{dashboard.build_url(name)}?{query}", data, headers={"HX-Request": "true"})


def get_last_run_statuses():
    return [
        conversation.last_run and conversation.last_run.status
        for conversation in Conversation.objects.order_by("pk")
    ]


@pytest.mark.parametrize("max_id_matches", [0, 10])
def test_list_filters_by_id_user_feedback_and_local_date(viewer, api, bot, user, monkeypatch, max_id_matches):
    monkeypatch.setattr(filters, "MAX_ID_LOOKUP_MATCHES", max_id_matches)
    type(bot).objects.update(time_zone="Asia/Shanghai")
    post_conversation(api, "hello", "hi", id="100%_a", at="2025-03-01T17:00:00Z")
    post_conversation(api, "hello", "hi", id="100b", user="bob", at="2025-03-01T15:00:00Z")
    api.post("feedback", conversation_id="100b", feedback="bad")

    assert get_listed_ids(viewer) == get_listed_ids(viewer, q="100") == ["100%_a", "100b"]
    assert (
        get_listed_ids(viewer, q="100%")
        == get_listed_ids(viewer, user=user.pk)
        == get_listed_ids(viewer, since="2025-03-02")
        == ["100%_a"]
    )
    assert (
        get_listed_ids(viewer, q="bo")
        == get_listed_ids(viewer, feedback="bad")
        == get_listed_ids(viewer, until="2025-03-01")
        == ["100b"]
    )


def test_invalid_filter_returns_400_and_selects_nothing(curator, api):
    post_conversation(api, USER_MESSAGE)
    assert curator.get("conversations:list", since="soon").status_code == 400
    assert post_bulk_request(curator, "conversations:cancel-set", "state=faild").status_code == 400
    assert get_last_run_statuses() == ["waiting"]


def test_detail_page_shows_served_extracted_and_refused_memories(viewer, api, user, chat_model):
    make_fact(user, "Prefers email")
    get_memory_block(api, "c1", conversation_id="c1")
    chat_model.queue_replies(
        "notes", make_notes_reply(BEES_FACT, make_fact_payload("Owns a <b>yacht</b>", "I own a yacht"))
    )
    run = post_and_reflect(api, USER_MESSAGE, id="c1")

    page = viewer.get_text("conversations:detail", run.conversation_id)
    assert "Prefers email" in page and "<mark>I keep bees</mark>" in page
    assert "Its quote is not in the conversation." in page and "<b>yacht" not in page
    details = viewer.get_text("conversations:run", run.pk)
    assert run.prompt_version in details and "scripted" in details and "&quot;quote&quot;" in details
    assert "<b>yacht" not in details


def test_long_transcript_is_paginated_and_long_message_truncated(viewer, api):
    conversation = post_conversation(
        api, "word " * 19_000 + "the end", *(f"message {number}" for number in range(300))
    )
    page = viewer.get_text("conversations:detail", conversation.pk)
    assert "message 198" in page and "message 199" not in page and "the end" not in page
    assert "the end" in viewer.get_text("conversations:message", Message.objects.get(position=0).pk)


def test_failed_run_can_be_retried(curator, api, bot, user, chat_model):
    chat_model.queue_replies("notes", RawResponse({}, 401), make_notes_reply(BEES_FACT))
    failed_run = post_and_reflect(api, USER_MESSAGE)
    curator.post("conversations:retry", failed_run.pk)
    run_queued_jobs()
    assert get_servable_texts(bot, user) == {"Keeps bees"}
    assert curator.post("conversations:retry", Run.objects.latest("pk").pk).status_code == 409


def test_cancelling_a_failed_run_unschedules_its_automatic_retry(curator, api, chat_model):
    chat_model.default_replies["notes"] = RawResponse({}, 503)
    failed_run = post_and_reflect(api, USER_MESSAGE)
    assert reload_row(failed_run.conversation).due_at
    curator.post("conversations:cancel", failed_run.pk)
    assert (reload_row(failed_run).reason, reload_row(failed_run.conversation).due_at) == ("cancelled", None)
    assert curator.post("conversations:cancel", failed_run.pk).status_code == 409


def test_bulk_cancel_and_retry_affect_only_filtered_conversations(
    curator, api, chat_model, small_job_batches
):
    chat_model.queue_replies("notes", *[RawResponse({}, 401)] * 4)
    for name in ("a1", "a2", "a3", "b1"):
        post_and_reflect(api, USER_MESSAGE, id=name)
    post_conversation(api, USER_MESSAGE, id="a4", ended=False)

    post_bulk_request(curator, "conversations:cancel-set", "state=failed&q=b")
    post_bulk_request(curator, "conversations:reflect-set", "state=failed")
    assert get_last_run_statuses() == ["failed", "failed", "failed", "skipped", None]
    run_queued_jobs()
    assert get_last_run_statuses() == ["done", "done", "done", "skipped", None]


def test_bulk_reflection_processes_a_deferred_import(curator, api, chat_model):
    post_conversation(api, USER_MESSAGE, ended=False)
    Conversation.objects.update(on_hold=True)
    post_bulk_request(curator, "conversations:reflect-set", "state=held")
    run_queued_jobs()
    assert get_last_run_statuses() == ["done"] and get_listed_ids(curator, state="held") == []


@pytest.fixture
def conversations(api, chat_model, settings):
    """Reflect one fact from each of three conversations, and make a re-run propose another instead."""
    settings.OTHER_CHAT_MODELS = ["better"]
    chat_model.default_replies["notes"] = make_notes_reply(BEES_FACT)
    conversations = [
        post_and_reflect(api, USER_MESSAGE, user=name).conversation for name in ("ann", "bob", "cy")
    ]
    chat_model.default_replies["notes"] = make_notes_reply(SAILS_FACT)
    chat_model.requests.clear()
    return conversations


def get_servable_texts_per_user(conversations):
    return [get_servable_texts(conversation.bot, conversation.user) for conversation in conversations]


def test_large_rerun_is_queued_by_jobs_and_changes_nothing_until_applied(
    curator, chat_model, conversations, small_job_batches
):
    post_bulk_request(curator, "conversations:rerun-set", model="better", guidance="Mind hobbies.")
    rerun = Rerun.objects.get()
    assert not rerun.runs.exists() and "0 of 3 finished" in curator.get_text("reruns:detail", rerun.pk)
    run_queued_jobs()
    # A retried job must not queue duplicate runs.
    reruns.queue_previews([conversation.pk for conversation in conversations], last=True, rerun_id=rerun.pk)

    assert "rerun-finished" in get_htmx_events(progress := curator.get("reruns:progress", rerun.pk))
    assert "3 of 3 finished" in progress.text
    assert progress.context["progress"].differences == {"added": 3, "changed": 0, "unsupported": 3}
    assert {request["model"] for request in chat_model.requests} == {"better"}
    assert "Mind hobbies." in chat_model.get_prompts()[0]
    assert (
        get_servable_texts_per_user(conversations) == [{"Keeps bees"}] * 3
        and reload_row(rerun.bot).guidance == ""
    )

    curator.post("reruns:apply", rerun.pk, item=rerun.items.filter(outcome="unsupported").first().pk)
    assert get_servable_texts_per_user(conversations) == [set(), {"Keeps bees"}, {"Keeps bees"}]
    dialog_context = curator.get("reruns:apply-all", rerun.pk, show="added").context
    curator.post("reruns:apply-all", rerun.pk, show="added", up_to=dialog_context["up_to"])
    assert reload_row(rerun).applying
    run_queued_jobs()
    assert get_servable_texts_per_user(conversations) == [
        {"Sails"},
        {"Keeps bees", "Sails"},
        {"Keeps bees", "Sails"},
    ]
    assert not reload_row(rerun).applying


def test_apply_all_excludes_proposals_created_after_the_confirmation_dialog(curator, conversations):
    post_bulk_request(curator, "conversations:rerun-set", model="scripted")
    run_queued_jobs(limit=1)
    rerun = Rerun.objects.get()
    up_to = curator.get("reruns:apply-all", rerun.pk).context["up_to"]
    run_queued_jobs()
    curator.post("reruns:apply-all", rerun.pk, up_to=up_to)
    assert get_servable_texts_per_user(conversations) == [{"Sails"}, {"Keeps bees"}, {"Keeps bees"}]


def test_cancelled_rerun_calls_no_model(curator, chat_model, conversations, small_job_batches):
    post_bulk_request(curator, "conversations:rerun-set", model="scripted")
    run_queued_jobs(limit=1)
    curator.post("reruns:cancel", Rerun.objects.get().pk)
    run_queued_jobs()
    assert chat_model.requests == [] and not reruns.get_rerun_progress(Rerun.objects.get()).busy


def test_rerun_retry_queues_only_failed_runs(curator, chat_model, conversations):
    chat_model.queue_replies("notes", RawResponse({}, 401))
    post_bulk_request(curator, "conversations:rerun-set", model="better")
    run_queued_jobs()
    rerun = Rerun.objects.get()
    assert "Check OPENAI_API_KEY" in curator.get_text("reruns:detail", rerun.pk)
    curator.post("reruns:retry", rerun.pk)
    run_queued_jobs()
    assert reruns.get_rerun_progress(rerun).runs == {"done": 3}
    assert [request["model"] for request in chat_model.requests if "conclusion_quote" in str(request)] == [
        "better"
    ] * 4


def test_rerun_reports_deleted_transcripts(curator, conversations):
    drop_transcripts(Conversation.objects.all())
    assert "no longer stored: 3" in curator.get_text("conversations:rerun-set")
    assert (
        "has a stored transcript"
        in get_toast(curator.post("conversations:rerun", conversations[0].pk))["text"]
    )


def test_query_counts_do_not_grow_with_rows(admin, api, bot, user, chat_model):
    def add_rows(number):
        hobbies = [f"hobby{number}{letter}" for letter in "abc"[: number + 1]]
        chat_model.default_replies["notes"] = make_notes_reply(
            *(make_fact_payload(f"Enjoys {hobby}", f"I enjoy {hobby}") for hobby in hobbies)
        )
        message = ". ".join(f"I enjoy {hobby}" for hobby in hobbies)
        post_and_reflect(api, message, user=f"user{number}")
        run = post_and_reflect(api, message, id="long")
        get_memory_block(api, conversation_id="long")
        chat_model.default_replies["notes"] = make_notes_reply()
        rerun = reruns.start_rerun(bot, bot.conversations.all(), "ann")
        run_queued_jobs()
        make_operator(bot, OperatorRole.VIEWER, f"viewer{number}")
        admin.post("settings:new-key", scope="bot")
        admin.post("settings:invite", role=1)
        pages = [
            ("conversations:detail", run.conversation_id),
            ("conversations:run", run.pk),
            ("reruns:detail", rerun.pk),
        ]
        return pages + [
            (name,)
            for name in "overview conversations:list reruns:list settings:keys settings:operators".split()
        ]

    def count_queries(pages):
        counts = {}
        for page in pages:
            with CaptureQueriesContext(connection) as captured_queries:
                admin.get_text(*page)
            counts[page[0]] = len(captured_queries)
        return counts

    baseline_counts = count_queries(add_rows(0))
    add_rows(1)
    assert count_queries(add_rows(2)) == baseline_counts and OneTimeLink.objects.count() == 3
