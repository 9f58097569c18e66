"""Queries for the statistics on a bot's overview page."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from memories.llm.budget import count_tokens_used_today
from memories.models import Bot, Status
from reviews.bots.attention import RECENT_DAYS
from reviews.common.counts import BoundedCount, count_up_to_limit


@dataclass(frozen=True)
class OverviewStats:
    active_memory_count: BoundedCount
    recent_conversation_count: BoundedCount
    recent_user_count: BoundedCount
    last_message_at: datetime | None
    tokens_used_today: int


def compute_overview_stats(bot: Bot) -> OverviewStats:
    """Return the Overview page's counts of active memories, conversations, users and today's tokens.

    Conversations and users are counted over the last `RECENT_DAYS`. The time of the last message is included.
    """
    cutoff = timezone.now() - timedelta(days=RECENT_DAYS)
    message_times = bot.conversations.order_by("-last_message_at").values_list("last_message_at", flat=True)
    return OverviewStats(
        active_memory_count=count_up_to_limit(bot.memories.reviewable().filter(status=Status.ACTIVE)),
        recent_conversation_count=count_up_to_limit(bot.conversations.filter(last_message_at__gte=cutoff)),
        recent_user_count=count_up_to_limit(bot.users.filter(last_seen_at__gte=cutoff)),
        last_message_at=message_times.first(),
        tokens_used_today=count_tokens_used_today(bot),
    )
