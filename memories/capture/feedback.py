"""Stores likes and dislikes of replies, which may arrive long after the reply."""

from django.db import transaction
from django.utils.translation import gettext as _

from memories import consent
from memories.capture.masking import ConversationMasker
from memories.exceptions import DomainError
from memories.models import Conversation, Feedback, Role, Run, Trigger
from memories.scheduling import request_reflection


class ReplyNotFoundError(DomainError):
    code = "not_found"
    status = 404


@transaction.atomic
def record_feedback(
    conversation: Conversation, turn_id: str | None, feedback: str, comment: str = ""
) -> Run | None:
    """Rate the reply of turn `turn_id`, or the latest reply if it is None. Raise ReplyNotFoundError if absent.

    Return the run that audits a dislike, or None for other feedback. Raise ConsentError without consent.
    """
    consent.lock_consenting_users(conversation.bot, [conversation.user_id])
    # Lock the conversation before its messages, as `drop_transcripts` does, so that `comment` cannot be
    # stored on a transcript that is dropped concurrently.
    list(Conversation.objects.filter(pk=conversation.pk).select_for_update(no_key=True).values("pk"))
    replies = conversation.messages.filter(role=Role.ASSISTANT)
    if turn_id:
        replies = replies.filter(turn_key=conversation.bot.compute_digest("turn", turn_id))
    reply = replies.last()
    if reply is None:
        raise ReplyNotFoundError(_("The conversation has no assistant message, or none for this turn_id."))
    if save_message_rating(conversation, reply.position, feedback, mask_comment(conversation, comment)):
        return request_reflection(conversation, Trigger.DISLIKE)
    return conversation.last_run if feedback == Feedback.BAD else None


def mask_comment(conversation: Conversation, comment: str) -> str:
    """Return `comment` with secrets masked, including those already known from `conversation` or its user."""
    return comment and ConversationMasker(conversation.bot, conversation.user, conversation).mask_text(
        comment
    )


def save_message_rating(conversation: Conversation, position: int, feedback: str, comment: str) -> bool:
    """Store `feedback` and `comment` on the message at `position`. Return True for a new or changed dislike.

    A blank `comment` keeps the stored one.
    """
    message = conversation.messages.get(position=position)
    # A comment is part of the transcript, so it is not stored once the message text has been dropped.
    comment = (comment or message.feedback_comment) if message.content and feedback != Feedback.NONE else ""
    if (message.feedback, message.feedback_comment) == (feedback, comment):
        return False
    message.feedback, message.feedback_comment = feedback, comment
    message.awaits_audit = feedback == Feedback.BAD
    message.save(update_fields=["feedback", "feedback_comment", "awaits_audit"])
    return message.awaits_audit
