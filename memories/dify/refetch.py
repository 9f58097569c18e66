"""Restores an expired transcript from Dify, so that its conversation can be reflected on again."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import consent
from memories.capture.masking import ConversationMasker
from memories.changes.redaction import redact_refetched_texts
from memories.dify.ingest import get_consent_restore_times
from memories.dify.matcher import StoredTurn, TurnMatch, match_turns
from memories.dify.readers import open_dify_reader
from memories.dify.types import DifyConversation
from memories.exceptions import DomainError
from memories.models import Bot, Conversation, DifySource, ExcludedConversation, Message, Role


def has_dify_source(bot: Bot) -> bool:
    return DifySource.objects.filter(bot=bot).exists()


def refetch_transcript(conversation: Conversation) -> None:
    """Restore the text of the expired messages of `conversation` for another retention period.

    Raise `DomainError`, with the reason, if Dify cannot supply them or consent does not allow it.
    """
    source = DifySource.objects.filter(bot=conversation.bot).first()
    if source is None:
        raise DomainError(_("Cannot refetch the transcript: the bot has no Dify source."))
    with transaction.atomic():
        _lock_restorable_messages(conversation)  # check consent before any request to Dify
    with open_dify_reader(source) as reader:
        if not reader.can_read_conversation(conversation.external_id):
            raise DomainError(
                _("Cannot refetch the transcript through the Service API: the user may be a WebApp visitor.")
            )
        dify_conversations = reader.fetch_conversations([conversation.external_id])
    if not dify_conversations or dify_conversations[0].user_id != conversation.user.external_id:
        raise DomainError(
            _("Cannot refetch the transcript: the conversation was not found in Dify, or was deleted.")
        )
    if dify_conversations[0].allow_review is False:
        raise _make_excluded_error()
    _restore_messages(conversation, dify_conversations[0])


def _make_excluded_error() -> DomainError:
    return DomainError(
        _("Cannot refetch the transcript: the conversation is excluded by allow_review=false.")
    )


def _lock_restorable_messages(conversation: Conversation) -> list[Message]:
    """Lock `conversation` and its user, and return the messages whose text expired.

    Messages dropped by a consent withdrawal are omitted. Raise `DomainError` if that leaves none or the
    conversation is excluded, and `ConsentError` if the user does not consent.
    """
    bot, user_id = conversation.bot, conversation.user_id
    consent.lock_consenting_users(bot, [user_id])
    if ExcludedConversation.objects.filter(bot=bot, digest=conversation.digest).exists():
        raise _make_excluded_error()
    list(bot.conversations.filter(pk=conversation.pk).select_for_update(no_key=True))
    messages = conversation.messages.filter(content="").exclude(role=Role.TOOL)  # Dify has no tool results
    if restored_at := get_consent_restore_times([user_id]).get(user_id):
        messages = messages.filter(created_at__gte=restored_at)
        if not messages:
            raise DomainError(
                _("Cannot refetch the transcript: it was deleted when the user withdrew consent.")
            )
    return list(messages)


@transaction.atomic
def _restore_messages(conversation: Conversation, dify_conversation: DifyConversation) -> None:
    """Copy the texts of `dify_conversation` to the expired messages, with purged spans redacted.

    Restart the retention period. Raise `DomainError` if no message can be restored.
    """
    message_by_position = {message.position: message for message in _lock_restorable_messages(conversation)}
    matches = match_turns(conversation, dify_conversation.turns, list(conversation.messages.all()))
    text_by_position, exact_positions = _get_texts_by_position(conversation, list(matches.values()))
    redacted_texts = redact_refetched_texts(conversation, text_by_position)
    # If Dify's text differs from the original, the removed spans cannot be located in it.
    unredactable_positions = redacted_texts.keys() - exact_positions
    restored_messages = [
        message
        for position, message in message_by_position.items()
        if position in text_by_position and position not in unredactable_positions
    ]
    if not restored_messages:
        raise DomainError(
            _("Cannot refetch the transcript: Dify's messages do not match the stored conversation.")
        )
    for message in restored_messages:
        message.content = redacted_texts.get(message.position, text_by_position[message.position])
    Message.objects.bulk_update(restored_messages, ["content"], batch_size=200)
    # Retention counts from one of these timestamps. Reset it, or the text and the preview would expire at once.
    conversation_row, now = Conversation.objects.filter(pk=conversation.pk), timezone.now()
    conversation_row.update(transcript_dropped_at=None, has_excerpts=False)
    if not conversation_row.unreflected().update(received_at=now):
        conversation_row.update(reflected_at=now)


def _get_texts_by_position(
    conversation: Conversation, matches: Sequence[TurnMatch]
) -> tuple[dict[int, str], set[int]]:
    """Return the masked Dify text of each stored message by position, and the positions of exact matches.

    A match is exact if Dify's text has the digest of the stored message.
    """
    bot = conversation.bot
    texts = [pair for match in matches for pair in [(Role.USER, match.query), (Role.ASSISTANT, match.answer)]]
    masked_messages = ConversationMasker(bot, conversation.user, conversation).mask_messages(texts)
    stored_turns = [match.stored_turn or StoredTurn() for match in matches]
    messages = [message for turn in stored_turns for message in (turn.question, turn.answer)]
    text_by_position, exact_positions = {}, set()
    for message, (text, digest) in zip(messages, masked_messages, strict=True):
        if message and text.strip():
            text_by_position[message.position] = text
            if digest == message.digest:
                exact_positions.add(message.position)
    return text_by_position, exact_positions
