"""Buffers the serving log and writes it in the background, so that recall never waits for the write."""

import atexit
import json
import logging
import threading
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from memories.changes.repeats import link_late_servings
from memories.models import Bot, Consent, EndUser, Memory, Serving, ServingTotal

logger = logging.getLogger(__name__)

SERVING_LOG_RETENTION = timedelta(days=90)
# While the database is unavailable, this many recalls are buffered and later ones are discarded.
MAX_BUFFERED_RECALLS = 50_000

# The joins exclude memories that were purged, and users who were erased or withdrew consent, after the
# recall.
_UPSERT_SERVINGS_SQL = """
WITH served AS (
    SELECT memory.id AS memory_id, recall.*
    FROM json_to_recordset(%(recalls)s)
        AS recall(memory_ids bigint[], user_id bigint, digest bigint, occasion bigint, served_at timestamptz)
    CROSS JOIN unnest(recall.memory_ids) AS memory_id
    JOIN memories_memory memory ON memory.id = memory_id
), logged AS (
    INSERT INTO memories_serving AS old
        (memory_id, user_id, conversation_digest, occasion, times, first_served_at, last_served_at)
    SELECT memory_id, user_id, digest, occasion, count(*), min(served_at), max(served_at)
    FROM served LEFT JOIN memories_enduser end_user ON end_user.id = user_id
    WHERE user_id IS NULL OR end_user.consent = %(granted)s
    GROUP BY 1, 2, 3, 4 ORDER BY 1, 4
    ON CONFLICT (memory_id, occasion) DO UPDATE SET
        times = old.times + excluded.times,
        last_served_at = greatest(old.last_served_at, excluded.last_served_at)
)
INSERT INTO memories_usage AS old (memory_id, times_served, last_served_at)
SELECT memory_id, count(*), max(served_at) FROM served GROUP BY 1 ORDER BY 1
ON CONFLICT (memory_id) DO UPDATE SET
    times_served = old.times_served + excluded.times_served,
    last_served_at = greatest(old.last_served_at, excluded.last_served_at)
"""


class _BufferedRecall(NamedTuple):
    memory_ids: list[int]
    user_id: int | None
    digest: int | None
    occasion: int
    served_at: str


_buffer: list[_BufferedRecall] = []
_buffer_lock = threading.Lock()


def record_servings(
    bot: Bot, memories: Iterable[Memory], *, user: EndUser | None = None, conversation_id: str | None = None
) -> None:
    """Buffer a log record that `memories` were served. `conversation_id` is the caller's external id.

    `user` is recorded only with consent. The buffer is flushed after `SERVING_LOG_DELAY_SECONDS`, or
    immediately if that is 0.
    """
    if not (memory_ids := [memory.pk for memory in memories]):
        return
    now = timezone.now()
    user_id = user.pk if user and user.allow_review else None
    digest = bot.compute_digest("conversation", conversation_id) if conversation_id else None
    occasion = bot.compute_digest("serving", f"{user_id}:{digest or now.date()}")
    _append_to_buffer([_BufferedRecall(memory_ids, user_id, digest, occasion, now.isoformat())])
    if not settings.SERVING_LOG_DELAY_SECONDS:
        flush_serving_log()


def flush_serving_log() -> None:
    """Write this process's buffered recalls. On a database error, return them to the buffer."""
    with _buffer_lock:
        recalls = _buffer.copy()
        _buffer.clear()
    if not recalls:
        return
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            # Shorter than deadlock_timeout, so that a lock conflict aborts this write and never a purge.
            cursor.execute("SET LOCAL lock_timeout = '500ms'")
            rows = json.dumps([recall._asdict() for recall in recalls])
            cursor.execute(_UPSERT_SERVINGS_SQL, {"recalls": rows, "granted": Consent.GRANTED.value})
            if settings.SERVING_LOG_DELAY_SECONDS and (
                user_ids := {recall.user_id for recall in recalls} - {None}
            ):
                link_late_servings(user_ids, min(recall.served_at for recall in recalls))
            cursor.execute("SET LOCAL lock_timeout TO DEFAULT")
    except DatabaseError as error:
        logger.warning("The serving log write failed (%s) and will be retried.", type(error).__name__)
        _append_to_buffer(recalls)


def prune_serving_log() -> None:
    """Delete servings that are past retention or whose user has no consent, and rows of deleted memories."""
    Serving.objects.filter(first_served_at__lt=timezone.now() - SERVING_LOG_RETENTION).delete()
    consenting = EndUser.objects.filter(pk=OuterRef("user_id"), consent=Consent.GRANTED)
    Serving.objects.filter(~Exists(consenting), user__isnull=False).delete()
    for model in (Serving, ServingTotal):
        model.objects.filter(~Exists(Memory.objects.filter(pk=OuterRef("memory_id")))).delete()


def _append_to_buffer(recalls: list[_BufferedRecall]) -> None:
    """Buffer `recalls`, up to `MAX_BUFFERED_RECALLS`. Start the flush timer if the buffer was empty."""
    with _buffer_lock:
        if not _buffer and settings.SERVING_LOG_DELAY_SECONDS:
            timer = threading.Timer(settings.SERVING_LOG_DELAY_SECONDS, _flush_and_close_connection)
            timer.daemon = True
            timer.start()
        _buffer.extend(recalls[: MAX_BUFFERED_RECALLS - len(_buffer)])


@atexit.register
def _flush_and_close_connection() -> None:
    """Write the buffered recalls, if any, and then close this thread's database connection."""
    if _buffer:
        try:
            flush_serving_log()
        finally:
            connection.close()
