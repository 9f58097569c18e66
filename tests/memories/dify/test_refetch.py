"""Refetching an expired transcript from Dify."""

from datetime import timedelta

import pytest
from django.db.models import F

from memories import changes, consent, scheduling
from memories.dify.api_reader import DifyApiReader
from memories.dify.database_reader import DifyDatabaseReader
from memories.models import Conversation, DifySource, Memory, Trigger
from memories.privacy.erasure import erase_user
from memories.retention import apply_retention
from reviews.conversations import reruns
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing
from tests.support.dify.pulls import get_stored_messages, pull_and_reflect, push_turn
from tests.support.factories import make_change
from tests.support.jobs import run_queued_jobs


@pytest.fixture
def expired_conversation(source, dify, api, chat_model, bot):
    conversation = dify.add_conversation()
    chat_model.queue_replies(
        "notes",
        make_notes_reply(
            make_fact_payload("Keeps bees", "I keep bees"),
            make_fact_payload("Lives in Leeds", "I live in Leeds"),
        ),
    )
    push_turn(
        api, dify.add_turn(conversation, "I keep bees. My password is Fake-Pw-000", "You said: I keep bees")
    )
    conversation["last_turn"] = dify.add_turn(conversation, "I live in Leeds", "Lovely city.")
    push_turn(api, conversation["last_turn"], ended=True)
    run_queued_jobs()
    conversation["original_texts"] = get_stored_messages(conversation)
    Conversation.objects.update(reflected_at=F("reflected_at") - timedelta(days=31))
    assert apply_retention(bot) == 1
    chat_model.requests.clear()
    return conversation


def run_preview():
    scheduling.request_reflections(Conversation.objects.all(), Trigger.MANUAL, preview=True)
    run_queued_jobs()
    return Conversation.objects.get().runs.latest("pk")


def test_refetched_transcript_is_masked_and_retained_for_another_period(
    expired_conversation, chat_model, bot
):
    assert run_preview().status == "done"
    assert "I live in Leeds" in chat_model.get_prompts("notes")[0]
    assert apply_retention(bot) == 0
    assert get_stored_messages(expired_conversation) == expired_conversation["original_texts"]
    assert find_tables_containing("Fake-Pw-000") == []


def test_late_dislike_is_audited_on_the_refetched_transcript(expired_conversation, source, dify, chat_model):
    dify.add_rating(expired_conversation["last_turn"], "dislike")
    pull_and_reflect(source)
    assert "(the user disliked this reply): Lovely city." in chat_model.get_prompts("audit")[0]


def test_purged_text_is_not_restored(expired_conversation, chat_model, bot):
    changes.purge_memories(Memory.objects.filter(text="Keeps bees"), make_change(bot))
    assert run_preview().status == "done"
    assert "Leeds" in chat_model.get_prompts("notes")[0]
    assert "bees" not in str(chat_model.get_prompts())
    assert find_tables_containing("bees") == []


@pytest.mark.parametrize("source", ["database"], indirect=True)
def test_message_with_purged_text_is_not_restored_if_it_differs_in_dify(expired_conversation, dify, bot):
    changes.purge_memories(Memory.objects.filter(text="Keeps bees"), make_change(bot))
    dify.execute_sql("UPDATE messages SET query = 'Well, you see, ' || query WHERE query LIKE 'I keep%%'")
    assert run_preview().status == "done"
    assert get_stored_messages(expired_conversation)[::2] == ["", "I live in Leeds"]


def withdraw_and_restore_consent(bot):
    for allow_review in (False, True):
        consent.set_consent(bot, "ann", allow_review=allow_review, actor="ann")


SETUP_BY_ERROR_MESSAGE = {
    "has no Dify source": lambda **_: DifySource.objects.all().delete(),
    "or was deleted": lambda dify, **_: dify.execute_sql("UPDATE conversations SET is_deleted = true"),
    "not found in Dify": lambda dify, **_: dify.execute_sql("UPDATE end_users SET session_id = 'bob'"),
    "do not match the stored conversation": lambda dify, **_: dify.execute_sql(
        "UPDATE messages SET query = '?', workflow_run_id = NULL"
    ),
    "refused the password or key": lambda **_: DifySource.objects.update(secret="wrong"),
    "or has withdrawn it": lambda bot, **_: consent.set_consent(bot, "ann", allow_review=False, actor="ann"),
    "deleted when the user withdrew": lambda bot, **_: withdraw_and_restore_consent(bot),
    "excluded by allow_review=false": lambda api, conversation, **_: push_turn(
        api, conversation["last_turn"], allow_review=False
    ),
}


@pytest.mark.parametrize("expected_message", SETUP_BY_ERROR_MESSAGE)
def test_run_reports_why_the_refetch_failed(
    expired_conversation, chat_model, dify, bot, api, expected_message
):
    SETUP_BY_ERROR_MESSAGE[expected_message](dify=dify, bot=bot, api=api, conversation=expired_conversation)
    run = run_preview()
    assert run.status == "skipped"
    assert expected_message in run.explanation
    assert (set(get_stored_messages(expired_conversation)), chat_model.requests) == ({""}, [])


def test_erasure_during_the_fetch_prevents_restoration(expired_conversation, bot, chat_model, monkeypatch):
    def add_erasure(fetch_conversations):
        def fetch_and_erase(reader, ids):
            conversations = fetch_conversations(reader, ids)
            erase_user(bot, "ann", actor="ann")
            return conversations

        return fetch_and_erase

    for reader_class in (DifyApiReader, DifyDatabaseReader):
        monkeypatch.setattr(
            reader_class, "fetch_conversations", add_erasure(reader_class.fetch_conversations)
        )
    reruns.start_rerun(bot, Conversation.objects.all(), "mei")
    run_queued_jobs()
    assert (find_tables_containing("Leeds"), chat_model.requests) == ([], [])
