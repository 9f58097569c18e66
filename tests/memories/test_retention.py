"""Retention of the excerpts of pending memories, and of transcripts whose run failed."""

from datetime import timedelta

import pytest
from django.db.models import F

from memories import changes, retention
from memories.models import Conversation, Memory
from tests.support.chat_server import RawResponse, make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, post_and_reflect
from tests.support.factories import make_change, reload_row
from tests.support.jobs import run_queued_jobs
from tests.support.transcripts import get_stored_texts

TEXTS = [f"Message about topic {number}" for number in range(6)] + ["I might keep bees on the railway land"]


def advance_days(days):
    """Move the retention timestamps of every conversation `days` into the past."""
    columns = ("received_at", "reflected_at", "expiry_announced_at")
    Conversation.objects.update(**{column: F(column) - timedelta(days=days) for column in columns})


def learn_pending_fact(api, chat_model):
    fact = make_fact_payload("Keeps bees", "keep bees", confidence=0.4)
    chat_model.queue_replies("notes", make_notes_reply(fact))
    post_and_reflect(api, *TEXTS, id="c1")
    return Memory.objects.get(status="pending")


@pytest.mark.parametrize("transcript_days", [0, 30])
def test_excerpt_is_kept_until_its_memory_is_reviewed(api, bot, curator, chat_model, transcript_days):
    bot.transcript_days = transcript_days
    bot.save()
    memory = learn_pending_fact(api, chat_model)
    advance_days(31)
    for _sweep in range(2):
        retention.apply_retention(bot)
    assert get_stored_texts("c1") == ["", "", *TEXTS[2:]]
    assert "railway" in curator.get("memories:detail", memory.pk).text
    assert "railway" in curator.get("conversations:detail", memory.conversation_id).text

    changes.approve_memories(Memory.objects.all(), make_change(bot))
    retention.apply_retention(bot)

    assert find_tables_containing("railway") == [] and not Conversation.objects.get().has_excerpts


def test_withdrawal_drops_a_kept_excerpt(api, bot, chat_model):
    learn_pending_fact(api, chat_model)
    advance_days(31)
    retention.apply_retention(bot)
    api.put("users/ann/consent", allow_review=False)
    assert find_tables_containing("railway") == []


def fail_run(api, chat_model, *, was_reflected):
    """Return a conversation whose last run failed, after a successful one if `was_reflected`."""
    if was_reflected:
        post_and_reflect(api, "I keep bees", "Noted", id="c1")
    chat_model.default_replies["notes"] = RawResponse({"error": {"message": "Invalid request"}}, 400)
    post_and_reflect(api, "I keep bees", "Noted", id="c1")
    api.post("conversations/c1/reflect")
    run_queued_jobs()
    return Conversation.objects.get(last_run__status="failed")


@pytest.mark.parametrize("was_reflected", [False, True])
def test_transcript_of_a_failed_run_is_announced_before_it_is_dropped(api, bot, chat_model, was_reflected):
    conversation = fail_run(api, chat_model, was_reflected=was_reflected)
    assert not retention.get_expiring_failed_conversations(bot).exists()
    advance_days(200)

    assert retention.apply_retention(bot) == 0
    assert list(retention.get_expiring_failed_conversations(bot)) == [conversation]
    assert list(retention.get_expiring_conversations(bot)) == [conversation]
    advance_days(retention.EXPIRY_WARNING_DAYS - 1)
    assert retention.apply_retention(bot) == 0
    advance_days(1)
    assert retention.apply_retention(bot) == 1
    assert not retention.get_expiring_conversations(bot).exists()


def test_successful_retry_cancels_the_announcement(api, bot, chat_model):
    conversation = fail_run(api, chat_model, was_reflected=False)
    advance_days(200)
    retention.apply_retention(bot)
    chat_model.default_replies["notes"] = make_notes_reply()
    api.post("conversations/c1/reflect")
    assert retention.apply_retention(bot) == 0
    run_queued_jobs()
    assert (retention.apply_retention(bot), reload_row(conversation).expiry_announced_at) == (0, None)
