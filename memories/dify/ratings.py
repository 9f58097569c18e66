"""Copies Dify's ratings to the stored replies."""

from collections.abc import Iterable

from django.db import transaction

from memories import consent
from memories.capture.feedback import mask_comment, save_message_rating
from memories.dify.matcher import TurnMatch
from memories.dify.types import DifyRating
from memories.exceptions import ConsentError
from memories.models import Bot, Conversation, Feedback, PulledRating, Role, Trigger
from memories.scheduling import request_reflection
from memories.text.normalization import strip_invalid_characters

MAX_COMMENT_CHARACTERS = 2000


def sync_ratings(
    conversation: Conversation, matches: Iterable[TurnMatch], digest_by_position: dict[int, int]
) -> int:
    """Store the Dify ratings in `matches` that changed since they were last pulled, and return their count.

    `digest_by_position` has the hash of each previously pulled rating, by reply position. A rating sent
    through the API is kept until the user rates that reply in Dify.
    """
    return sum(
        _apply_rating(conversation, match.stored_turn.answer.position, match.turn.rating, digest_by_position)
        for match in matches
        if match.stored_turn and match.stored_turn.answer
    )


@transaction.atomic
def apply_rating_by_timestamp(bot: Bot, rating: DifyRating) -> int | None:
    """Apply `rating`, whose conversation cannot be fetched, if exactly one stored reply precedes it.

    Return the number of changed ratings, which is 0 for an unknown conversation or a user without consent, or
    None if the reply cannot be identified.
    """
    conversation = bot.conversations.filter(external_id=rating.conversation_id).first()
    if conversation is None:
        return 0
    try:
        consent.lock_consenting_users(bot, [conversation.user_id])
    except ConsentError:
        return 0
    replies = conversation.messages.filter(role=Role.ASSISTANT)
    earlier_replies = replies.filter(created_at__lte=rating.created_at.replace(microsecond=999_999))
    positions = list(earlier_replies.values_list("position", flat=True)[:2])
    if len(positions) != 1:
        return None
    digest_by_position = PulledRating.objects.filter(conversation=conversation).values_list(
        "position", "digest"
    )
    return int(_apply_rating(conversation, positions[0], rating, dict(digest_by_position)))


def _apply_rating(
    conversation: Conversation, position: int, rating: DifyRating | None, digest_by_position: dict[int, int]
) -> bool:
    """Store `rating` on the reply at `position`, or clear it if None. Return whether it changed.

    `digest_by_position` has the ratings pulled before. A new dislike requests a reflection.
    """
    feedback, comment = (rating.feedback, rating.comment) if rating else (Feedback.NONE, "")
    digest = conversation.bot.compute_digest("rating", f"{feedback}:{strip_invalid_characters(comment)}")
    if digest_by_position.get(position) == (digest if rating else None):
        return False
    if rating:
        PulledRating.objects.update_or_create(
            conversation=conversation,
            position=position,
            defaults={"message_id": rating.message_id, "digest": digest, "rated_at": rating.created_at},
        )
    else:
        PulledRating.objects.filter(conversation=conversation, position=position).delete()
    if save_message_rating(
        conversation,
        position,
        feedback,
        mask_comment(conversation, strip_invalid_characters(comment))[:MAX_COMMENT_CHARACTERS],
    ):
        request_reflection(conversation, Trigger.DISLIKE)
    return True
