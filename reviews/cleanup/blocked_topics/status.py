"""Read-only state of a bot's blocked topics: scan progress, and the items that reflection dropped."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from memories.models import Bot, Consent, Origin, RunItem
from reviews.cleanup.blocked_topics import scan as topic_scan
from reviews.common.counts import BoundedCount, count_up_to_limit
from reviews.models import TopicScan

DROPPED_ITEM_DAYS = 30


@dataclass(frozen=True)
class TopicScanStatus:
    """The progress of the scan for a bot's current blocked topics."""

    bot: Bot
    scan: TopicScan | None  # None until a pass starts for the current topics

    @cached_property
    def backlog_ids(self) -> list[int] | None:
        """Return the ids of the changed memories to classify again, or None if all memories must be scanned."""
        return topic_scan.find_backlog_ids(self.scan) if self.scan else None

    @property
    def uses_model(self) -> bool:
        """Return whether memories are classified by the chat model rather than by similarity."""
        return bool(settings.CHAT_MODEL)

    @property
    def is_pass_finished(self) -> bool:
        """Return whether a full scan has finished and at most `MAX_INCREMENTAL_MEMORIES` changed since."""
        return self.backlog_ids is not None

    @property
    def is_running(self) -> bool:
        """Return whether a scan of all memories is in progress and not paused."""
        return bool(self.scan and self.scan.finished_at is None and not self.scan.pause_reason)

    @property
    def blocks_release(self) -> bool:
        """Return whether a memory may exist that neither the scan nor reflection has checked for the topics."""
        if self.backlog_ids is None:
            return True
        backlog = self.bot.memories.filter(pk__in=self.backlog_ids)
        return backlog.exclude(origin=Origin.REFLECTION, edited=False).exists()

    @property
    def dropped_days(self) -> int:
        """Return the number of days that `dropped_count` covers."""
        return DROPPED_ITEM_DAYS

    @cached_property
    def dropped_since(self) -> datetime:
        """Return the start of the period that `dropped_count` covers."""
        return timezone.now() - timedelta(days=DROPPED_ITEM_DAYS)

    @cached_property
    def dropped_count(self) -> BoundedCount:
        """Count the extracted memories discarded for a blocked topic in the last `DROPPED_ITEM_DAYS`."""
        return count_up_to_limit(get_dropped_items(self.bot).filter(run__finished_at__gte=self.dropped_since))


def get_topic_scan_status(bot: Bot) -> TopicScanStatus | None:
    """Return the status of the scan of `bot`, or None, without a query, if it has no blocked topics."""
    if not bot.blocked_topic_list:
        return None
    return TopicScanStatus(bot, topic_scan.get_current_scan(bot))


def get_dropped_items(bot: Bot) -> QuerySet[RunItem]:
    """Return the RunItems of `bot` that record an extracted memory discarded for a blocked topic.

    Items of preview runs, and of users who withdrew consent, are excluded.
    """
    items = RunItem.objects.filter(reason=RunItem.Reason.BLOCKED_TOPIC, run__bot=bot, run__preview=False)
    return items.exclude(run__user__consent=Consent.WITHDRAWN)
