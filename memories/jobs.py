"""Task names, functions that defer jobs without importing the tasks, and job failure handling."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone
from procrastinate import RetryStrategy
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateWorker
from procrastinate.exceptions import AlreadyEnqueued

logger = logging.getLogger(__name__)

# Raised on a deadlock, a lost connection or a database restart.
RETRYABLE_DATABASE_ERRORS = (OperationalError, InterfaceError)
DATABASE_RETRY = RetryStrategy(max_attempts=20, linear_wait=1, retry_exceptions=RETRYABLE_DATABASE_ERRORS)


class TaskName:
    """The stored names of the tasks that application code defers."""

    APPLY_PROPOSALS = "apply_proposals"
    BULK_ACTION = "bulk_action"
    COMPARE_FACTS = "compare_facts"
    FILL_VECTORS = "fill_vectors"
    GENERATE_EXAMPLE_QUERIES = "generate_example_queries"
    IMPORT_UPLOAD = "import_upload"
    PULL = "pull"
    QUEUE_PREVIEWS = "queue_previews"
    QUEUE_REFLECTIONS = "queue_reflections"
    REFLECT = "reflect"
    RELEASE_IMPORT = "release_import"
    REPLAY = "replay"
    REQUEUE_PREVIEWS = "requeue_previews"
    SCAN = "scan"
    SCAN_BLOCKED_TOPICS = "scan_blocked_topics"


def defer_job(task_name: str, arguments: Mapping[str, Any], **options: Any) -> None:
    """Queue one job in the current transaction. `options` override the task's `lock`, `priority` and so on."""
    app.configure_task(task_name, allow_unknown=False, **options).defer(**arguments)


def defer_jobs(task_name: str, argument_sets: Iterable[dict[str, Any]], **options: Any) -> None:
    """Queue one job for each item of `argument_sets`, in order and in one statement."""
    app.configure_task(task_name, allow_unknown=False, **options).batch_defer(*argument_sets)


@contextmanager
def handle_job_failure(job_label: str, mark_failed: Callable[[], object]) -> Iterator[None]:
    """Suppress an exception raised in the block, log "`job_label` failed" and call `mark_failed`.

    `RETRYABLE_DATABASE_ERRORS` propagate instead, so that a task with `retry=DATABASE_RETRY` is retried.
    """
    try:
        yield
    except RETRYABLE_DATABASE_ERRORS:
        raise
    except Exception:
        logger.exception("%s failed", job_label)
        mark_failed()


def queue_vector_backfill() -> None:
    """Queue the vector backfill job after the current transaction commits, unless it is already queued."""
    # Deferring inside the transaction would hold the queueing lock and block every other writer.
    transaction.on_commit(_defer_backfill_job)


def _defer_backfill_job() -> None:
    with suppress(AlreadyEnqueued), transaction.atomic():
        defer_job(TaskName.FILL_VECTORS, {})


def count_live_workers() -> int:
    """Return the number of workers with a heartbeat in the last `WORKER_SILENCE_SECONDS`."""
    heartbeat_cutoff = timezone.now() - timedelta(seconds=settings.WORKER_SILENCE_SECONDS)
    return ProcrastinateWorker.objects.filter(last_heartbeat__gte=heartbeat_cutoff).count()
