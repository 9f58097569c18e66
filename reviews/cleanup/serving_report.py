"""Reports the users and conversations to which a memory was served, from the serving log."""

from typing import Any

from django.db.models import Count, Max, Min, OuterRef, Q, QuerySet, Subquery

from memories.models import Memory, Serving
from reviews.cleanup.scanner import make_later_dislike_condition

SERVING_COLUMNS = ("user_id", "conversation_id", "times", "first_served_at", "last_served_at", "disliked")


def get_memory_servings(memory: Memory) -> QuerySet[Serving]:
    """Return the log rows that record to which users and conversations `memory` was served.

    Each is annotated with `disliked` (a later reply was disliked), and with `conversation_pk` and
    `conversation_name`, which are None if the conversation is not stored.
    """
    conversation = memory.bot.conversations.filter(digest=OuterRef("conversation_digest"))
    return memory.servings.select_related("user").annotate(
        conversation_pk=Subquery(conversation.values("pk")[:1]),
        conversation_name=Subquery(conversation.values("external_id")[:1]),
        disliked=make_later_dislike_condition(memory.bot),
    )


def summarize_servings(memory: Memory) -> dict[str, object]:
    """Return the user, conversation, anonymous and dislike counts and the time range of `memory`'s servings."""
    return memory.servings.aggregate(
        users=Count("user", distinct=True),
        conversations=Count("conversation_digest"),
        anonymous=Count("pk", filter=Q(user=None)),
        first_served_at=Min("first_served_at"),
        last_served_at=Max("last_served_at"),
    ) | {"disliked": memory.servings.filter(make_later_dislike_condition(memory.bot)).count()}


def serialize_serving(serving: Any) -> dict[str, Any]:
    """Return `SERVING_COLUMNS` for a row of `get_memory_servings`, with external user and conversation ids."""
    external_ids = (serving.user and serving.user.external_id, serving.conversation_name)
    values = (*external_ids, serving.times, serving.first_served_at, serving.last_served_at, serving.disliked)
    return dict(zip(SERVING_COLUMNS, values, strict=True))
