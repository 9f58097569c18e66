"""Helpers for experience cards that hold personal data."""

from contextlib import contextmanager
from unittest import mock

from memories.changes import card_screening
from tests.support.chat_server import make_issue_payload, make_notes_reply
from tests.support.chats import post_conversation
from tests.support.jobs import run_queued_jobs

BOT_REPLY = "Refunds take ninety days"


@contextmanager
def approving_without_checks():
    """Let a card become active whatever it holds, as it could in 0.1.2."""
    with mock.patch.object(card_screening, "_find_wording_fields", return_value=[]):
        yield


def learn_card(
    api, bot, chat_model, user_text, description, *, user="u-7001", comment="", identifiers=None, **fields
):
    """Return the card that an audit writes for a conversation in which `user` says `user_text`.

    The model reports `identifiers` as the user's, unless that is None.
    """
    if identifiers is not None:
        chat_model.queue_replies("notes", make_notes_reply(identifiers=identifiers))
    bot.audit_percent = 100
    bot.save()
    chat_model.queue_replies("audit", {"issues": [make_issue_payload(description, BOT_REPLY, **fields)]})
    conversation = post_conversation(api, user_text, BOT_REPLY, user=user, ended=not comment)
    if comment:
        api.post("feedback", conversation_id=conversation.external_id, feedback="bad", comment=comment)
        api.post(f"conversations/{conversation.external_id}/reflect")
    run_queued_jobs()
    return bot.memories.cards().get(conversation=conversation)
