"""Schedules and advances the blocked-topic scan: a resumable pass over all memories, then their changes."""

import logging
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from procrastinate.exceptions import AlreadyEnqueued

from memories.db.planner import override_planner_settings
from memories.jobs import TaskName, count_live_workers, defer_job
from memories.llm.client import ChatModelError
from memories.llm.concurrency import concurrency_limiter
from memories.models import Bot, Consent, ConsentEvent, Revision, Run
from reviews.cleanup.blocked_topics import verdicts
from reviews.cleanup.blocked_topics.keys import get_topics_by_key
from reviews.cleanup.revisions import get_latest_revision_id
from reviews.cleanup.visibility import get_visible_memories
from reviews.models import TopicScan

logger = logging.getLogger(__name__)

PASS_WINDOW_SIZE = 1000  # memories that one step reads
MAX_INCREMENTAL_MEMORIES = 5000  # more changed memories than this start a new pass
OUTAGE_RETRY_DELAY = timedelta(minutes=5)
FAILURE_RETRY_DELAY = timedelta(hours=1)  # longer, because an unusable reply costs tokens
POLL_INTERVAL_SECONDS = 0.5


def start_topic_scan(bot: Bot) -> None:
    """Start checking all memories of `bot` against its blocked topics in the background, or resume doing so.

    Memories with an up-to-date verdict (stored classification) are not sent to the model again. Without
    blocked topics, nothing is started.
    """
    if not bot.blocked_topic_list:
        return
    scan = get_current_scan(bot)
    if scan is None or scan.finished_at:
        _start_pass(bot)
    else:
        _update_scan(scan, pause_reason="", retry_at=None)
    queue_topic_scan(bot)


def queue_topic_scan(bot: Bot) -> None:
    """Queue a job that checks one batch of memories against the bot's blocked topics, unless one is queued."""
    lock = f"{TaskName.SCAN_BLOCKED_TOPICS}:{bot.pk}"
    with suppress(AlreadyEnqueued), transaction.atomic():
        defer_job(TaskName.SCAN_BLOCKED_TOPICS, {"bot_id": bot.pk}, lock=lock, queueing_lock=lock)


def scan_topics_synchronously(bot: Bot) -> None:
    """Block until every memory of `bot` is classified against its blocked topics, or the scan is paused.

    If a worker is running, it makes the model calls, so that two processes do not pay for the same batch.
    """
    if not bot.blocked_topic_list:
        return
    if scan := get_current_scan(bot):
        _update_scan(scan, pause_reason="", retry_at=None)
    while count_live_workers():
        bot.refresh_from_db()
        scan = get_current_scan(bot)
        if not bot.blocked_topic_list or (scan and (scan.pause_reason or find_backlog_ids(scan) == [])):
            return
        queue_topic_scan(bot)
        time.sleep(POLL_INTERVAL_SECONDS)
    while scan_next_batch(bot):
        pass


def get_current_scan(bot: Bot) -> TopicScan | None:
    """Return the blocked-topic scan of `bot`, or None if it has none with the current configuration.

    The configuration is the bot's list of topics, and whether a chat model is available to classify.
    """
    scan = TopicScan.objects.filter(
        bot=bot, topic_keys=sorted(get_topics_by_key(bot)), uses_model=bool(settings.CHAT_MODEL)
    ).first()
    if scan:
        scan.bot = bot
    return scan


def find_backlog_ids(scan: TopicScan) -> list[int] | None:
    """Return the ids of the memories that need classifying again after `scan` has covered all memories.

    They were revised since then, or their user has granted consent. Return None if the full pass is
    unfinished, or more than `MAX_INCREMENTAL_MEMORIES` memories changed.
    """
    if scan.finished_at is None:
        return None
    revised_ids = Revision.objects.filter(pk__gt=scan.screened_revision).values("memory")
    consent_events = ConsentEvent.objects.filter(pk__gt=scan.screened_consent_event, consent=Consent.GRANTED)
    changed_ids: set[int] = set()
    with override_planner_settings("enable_mergejoin = off"):
        for memories in (
            scan.bot.memories.filter(pk__in=revised_ids),
            scan.bot.memories.filter(user__in=consent_events.values("user")),
        ):
            changed_ids.update(memories.values_list("pk", flat=True)[: MAX_INCREMENTAL_MEMORIES + 1])
    if len(changed_ids) > MAX_INCREMENTAL_MEMORIES:
        return None
    unclassified = verdicts.get_unclassified_memories(scan.bot, by_model=scan.uses_model)
    return list(unclassified.filter(pk__in=changed_ids).order_by("pk").values_list("pk", flat=True))


def scan_next_batch(bot: Bot) -> bool:
    """Classify one batch of memories against the bot's blocked topics. Return False if none is left or on a pause.

    An exhausted token budget or a chat model error pauses the scan instead of raising.
    """
    if not bot.blocked_topic_list:
        return False
    scan = get_current_scan(bot) or _start_pass(bot)
    if scan.retry_at and scan.retry_at > timezone.now():
        return False
    try:
        has_progressed = _scan_backlog_batch(scan) if scan.finished_at else _scan_pass_batch(scan)
    except verdicts.BudgetExceededError:
        _update_scan(scan, pause_reason=TopicScan.PauseReason.BUDGET, retry_at=None)
        return False
    except ChatModelError as error:
        logger.warning("The blocked-topic scan of bot %s is paused: %s", bot.pk, error)
        if is_outage := error.reason == Run.Reason.UNAVAILABLE:
            concurrency_limiter.back_off()
        retry_at = timezone.now() + (OUTAGE_RETRY_DELAY if is_outage else FAILURE_RETRY_DELAY)
        _update_scan(scan, pause_reason=TopicScan.PauseReason.MODEL, retry_at=retry_at)
        return False
    if scan.pause_reason:
        _update_scan(scan, pause_reason="", retry_at=None)
    return has_progressed


def continue_topic_scan(bot: Bot, last_revision_id: int) -> None:
    """Queue a blocked-topic scan job if `bot` has memories left to classify.

    Also advance the scan's checkpoints past the revisions and consent events that need no more work. Every
    revision up to `last_revision_id` must be committed.
    """
    if not bot.blocked_topic_list:
        return
    scan, last_consent_event_id = get_current_scan(bot), _get_latest_consent_event_id()
    backlog_ids = find_backlog_ids(scan) if scan else None
    if scan and backlog_ids is not None:
        revisions = Revision.objects.filter(
            memory__in=backlog_ids, pk__range=(scan.screened_revision + 1, last_revision_id)
        )
        if not revisions.exists():
            _update_scan(scan, screened_revision=max(scan.screened_revision, last_revision_id))
        if not backlog_ids:
            _update_scan(scan, screened_consent_event=last_consent_event_id)
    if backlog_ids != []:
        queue_topic_scan(bot)


def _start_pass(bot: Bot) -> TopicScan:
    """Restart the blocked-topic scan of `bot` from the first memory with the current topics, and return it."""
    values = {
        "topic_keys": sorted(get_topics_by_key(bot)),
        "uses_model": bool(settings.CHAT_MODEL),
        "screened_revision": get_latest_revision_id(),
        "screened_consent_event": _get_latest_consent_event_id(),
        "total": get_visible_memories(bot).count(),
        "cursor": 0,
        "done": 0,
        "pause_reason": "",
        "retry_at": None,
        "finished_at": None,
    }
    scan = TopicScan.objects.update_or_create(bot=bot, defaults=values)[0]
    scan.bot = bot
    return scan


def _scan_pass_batch(scan: TopicScan) -> bool:
    """Classify the next batch of memories after `scan.cursor`, and advance the cursor. Always return True.

    If no memory is left, mark `scan` as finished.
    """
    remaining = get_visible_memories(scan.bot).filter(pk__gt=scan.cursor).order_by("pk")
    window_ids = list(remaining.values_list("pk", flat=True)[:PASS_WINDOW_SIZE])
    if not window_ids:
        _update_scan(scan, finished_at=timezone.now())
        return True
    cursor = window_ids[-1]
    if scan.uses_model:
        unclassified = verdicts.get_unclassified_memories(scan.bot, by_model=True).filter(pk__in=window_ids)
        ids = list(unclassified.order_by("pk").values_list("pk", flat=True)[: verdicts.MAX_MEMORIES_PER_CALL])
        verdicts.store_model_verdicts(scan.bot, ids)
        cursor = ids[-1] if len(ids) == verdicts.MAX_MEMORIES_PER_CALL else cursor
    else:
        # Recomputed in every pass: it costs no tokens, and a vector may have been missing the last time.
        verdicts.store_similarity_verdicts(scan.bot, window_ids)
    done = scan.done + window_ids.index(cursor) + 1
    _update_scan(scan, cursor=cursor, done=done, total=max(scan.total, done))
    return True


def _scan_backlog_batch(scan: TopicScan) -> bool:
    """Classify a batch of the memories changed since `scan` finished. Return False if there are none.

    If too many have changed, restart the scan from the first memory instead.
    """
    backlog_ids = find_backlog_ids(scan)
    if backlog_ids is None:
        _start_pass(scan.bot)
    elif scan.uses_model:
        verdicts.store_model_verdicts(scan.bot, backlog_ids[: verdicts.MAX_MEMORIES_PER_CALL])
    else:
        verdicts.store_similarity_verdicts(scan.bot, backlog_ids[:PASS_WINDOW_SIZE])
    return backlog_ids != []


def _update_scan(scan: TopicScan, **values: Any) -> None:
    """Write `values` to the row of `scan`, unless a concurrent call has restarted or advanced the scan."""
    unchanged = TopicScan.objects.filter(
        pk=scan.pk, topic_keys=scan.topic_keys, uses_model=scan.uses_model, cursor=scan.cursor
    )
    if unchanged.update(**values):
        vars(scan).update(values)


def _get_latest_consent_event_id() -> int:
    return ConsentEvent.objects.aggregate(latest=Max("pk", default=0))["latest"]
