"""Consent rules and transcript retention."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories import retention
from memories.models import Conversation, EndUser, Memory, Message, Run
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, get_memory_block, post_and_reflect, post_conversation
from tests.support.factories import make_card, make_fact, reload_row
from tests.support.jobs import run_queued_jobs


def post_turn(api, conversation_id="c1", text="I keep bees", **extra_fields):
    """Post a turn as user "ann", and return the drop reason, or None if it was stored."""
    body = api.post(
        "turns", user_id="ann", conversation_id=conversation_id, query=text, answer="Noted", **extra_fields
    ).json()
    assert body["stored"] is (body["reason"] is None)
    return body["reason"]


@pytest.mark.parametrize(
    "consent_fields", [{}, {"allow_review": ""}, {"allow_review": None}, {"allow_review": False}]
)
def test_turn_without_consent_is_dropped_and_counted(api, bot, consent_fields):
    assert post_turn(api, **consent_fields) == post_turn(api, **consent_fields) == "no_consent"
    assert find_tables_containing("bees") == [] and not EndUser.objects.exists()
    assert list(bot.dropped_turns.values_list("reason", "count")) == [("no_consent", 2)]


def test_granted_consent_applies_to_later_turns(api):
    assert post_turn(api, allow_review=True) is post_turn(api, "c2") is None
    assert [event.consent for event in EndUser.objects.get().consent_events.all()] == ["granted"]


def test_allow_review_false_excludes_only_that_conversation(api):
    post_turn(api, allow_review=True)
    assert (
        post_turn(api, text="Private", allow_review=False)
        == post_turn(api, text="Private too")
        == "no_consent"
    )
    assert find_tables_containing("bees") == find_tables_containing("Private") == []
    assert post_turn(api, "c2") is None


def test_withdrawal_drops_transcripts_and_hides_memories_until_consent_is_restored(api, bot, user):
    make_fact(user, "Allergic to wool")
    make_card(bot, "Wool jumpers shrink in a dryer")
    post_conversation(api, "I keep bees")

    api.put("users/ann/consent", allow_review=False)

    assert find_tables_containing("keep bees") == []
    assert "Allergic" not in get_memory_block(api, "wool jumpers dryer") and "shrink" in get_memory_block(
        api, "wool jumpers dryer"
    )
    assert Run.objects.get().reason == "no_consent"
    assert post_turn(api, allow_review=True) == "withdrawn"
    api.put("users/ann/consent", allow_review=True)
    assert "Allergic" in get_memory_block(api)
    assert [event.consent for event in user.consent_events.order_by("pk")] == ["withdrawn", "granted"]


def test_after_erasure_only_the_consent_endpoint_enables_new_data(api):
    post_turn(api, allow_review=True)
    api.delete("users/ann")
    assert post_turn(api, "c2", allow_review=True) == "erased"
    assert not EndUser.objects.exists()

    api.put("users/ann/consent", allow_review=True)

    assert post_turn(api, "c1") == post_turn(api, "c3", created_at="2025-03-01T00:00:00Z") == "erased"
    assert post_turn(api, "c4") is None


def backdate_conversation(conversation, days):
    """Set `received_at` of `conversation`, and `reflected_at` if it has one, to `days` days ago."""
    timestamp = timezone.now() - timedelta(days=days)
    reflected_at = timestamp if reload_row(conversation).reflected_at else None
    Conversation.objects.filter(pk=conversation.pk).update(received_at=timestamp, reflected_at=reflected_at)


def test_retention_drops_transcript_and_trace_but_keeps_memories_and_quotes(api, bot, chat_model):
    chat_model.queue_replies(
        "notes",
        make_notes_reply(make_fact_payload("Keeps bees", "I keep bees"), make_fact_payload("Owns a yacht")),
    )
    run = post_and_reflect(api, "I keep bees, on the old railway land", "Noted", id="c1")
    backdate_conversation(run.conversation, 29)
    assert retention.apply_retention(bot) == 0
    backdate_conversation(run.conversation, 31)
    assert retention.apply_retention(bot) == 1

    assert find_tables_containing("railway") == find_tables_containing("yacht") == []
    assert Memory.objects.get().evidence.get().quote == "I keep bees"
    post_conversation(api, "I keep bees, on the old railway land", "Noted", id="c1")
    assert find_tables_containing("railway") == []  # the repost is detected by digest


def test_rerun_without_transcript_is_skipped_with_reason(api, bot, chat_model):
    bot.transcript_days = 0
    bot.save()
    post_and_reflect(api, "I keep bees", id="c1")
    assert not Message.objects.exclude(content="").exists()

    api.post("conversations/c1/reflect")
    run_queued_jobs()

    reflection = api.get("conversations/c1").json()["reflection"]
    assert (reflection["status"], reflection["reason"]) == ("skipped", "no_transcript")


def test_unreflected_transcript_expires_after_the_warning_period(api, bot):
    conversation = post_conversation(api, "I keep bees")
    backdate_conversation(conversation, 80)
    assert (list(retention.get_expiring_conversations(bot)), retention.apply_retention(bot)) == (
        [conversation],
        0,
    )
    backdate_conversation(conversation, 91)
    assert retention.apply_retention(bot) == 1
    assert reload_row(conversation).last_run.reason == "no_transcript"
