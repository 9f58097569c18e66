"""Queues or cancels reflections for sets of conversations. Large sets are processed by background jobs."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Avg, F, Q, QuerySet

from memories import scheduling
from memories.jobs import TaskName, defer_jobs
from memories.models import Bot, Conversation, Run, RunStatus, Trigger
from memories.models.conversations import UNREFLECTED

MAX_SYNCHRONOUS_IDS = 10
JOB_BATCH_SIZE = 500
# Higher than the reflections that these jobs queue, and lower than those of live conversations.
BATCH_JOB_PRIORITY = 5
ESTIMATE_SAMPLE_SIZE = 200
RETRYABLE_STATUSES = (RunStatus.FAILED, RunStatus.WAITING)


def run_or_defer_in_batches(
    task_name: str, function: Callable[..., None], lock: str, ids: list[int], **arguments: Any
) -> None:
    """Call `function` now for up to MAX_SYNCHRONOUS_IDS `ids`, or else defer a `task_name` job per batch.

    Each call receives `ids`, `last` (true for the final batch) and `arguments`. The jobs share `lock`, so
    they run in order.
    """
    if len(ids) <= MAX_SYNCHRONOUS_IDS:
        function(ids=ids, last=True, **arguments)
        return
    offsets = range(0, len(ids), JOB_BATCH_SIZE)
    job_arguments = [
        {"ids": ids[offset : offset + JOB_BATCH_SIZE], "last": offset == offsets[-1], **arguments}
        for offset in offsets
    ]
    defer_jobs(task_name, job_arguments, lock=lock, priority=BATCH_JOB_PRIORITY)


def get_ids_oldest_first(conversations: QuerySet[Conversation]) -> list[int]:
    """Return the ids of `conversations` by ascending `last_message_at`."""
    return list(conversations.order_by("last_message_at").values_list("pk", flat=True))


def estimate_tokens_per_run(bot: Bot) -> int | None:
    """Return the mean token usage of the successful runs among the last `ESTIMATE_SAMPLE_SIZE` reflection runs.

    Runs that used no tokens are ignored. Return None if none remains.
    """
    recent_runs = bot.runs.filter(finished_at__isnull=False).order_by("-finished_at")[:ESTIMATE_SAMPLE_SIZE]
    billed_runs = Run.objects.filter(
        pk__in=recent_runs.values("pk"), status=RunStatus.DONE, prompt_tokens__gt=0
    )
    average = billed_runs.aggregate(tokens=Avg(F("prompt_tokens") + F("completion_tokens")))["tokens"]
    return round(average) if average else None


def filter_needing_reflection(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Return the `conversations` that have unreflected messages or whose last run can be retried.

    Those whose last run is queued or running are excluded.
    """
    in_progress = Q(last_run__status__in=[RunStatus.QUEUED, RunStatus.RUNNING])
    return conversations.filter(Q(last_run__status__in=RETRYABLE_STATUSES) | UNREFLECTED).exclude(in_progress)


def start_bulk_reflection(bot: Bot, conversations: QuerySet[Conversation], actor: str) -> int:
    """Queue a run for each of `conversations` that needs reflection, and return their count."""
    ids = get_ids_oldest_first(filter_needing_reflection(conversations))
    run_or_defer_in_batches(
        TaskName.QUEUE_REFLECTIONS, queue_reflections, f"reflect-set:{bot.pk}", ids, actor=actor
    )
    return len(ids)


def queue_reflections(ids: list[int], last: bool, actor: str) -> None:
    """Queue a run for each conversation in `ids` that still needs reflection. `last` is unused."""
    scheduling.request_reflections(
        filter_needing_reflection(Conversation.objects.filter(pk__in=ids)), Trigger.BATCH, actor=actor
    )


def filter_cancellable_conversations(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Return the `conversations` whose last run is unfinished or failed."""
    return conversations.filter(last_run__status__in=[*Run.UNFINISHED, RunStatus.FAILED])


@transaction.atomic
def cancel_latest_runs(conversations: QuerySet[Conversation]) -> int:
    """Cancel the last run of each of `conversations`, and return the number cancelled.

    A failed run becomes skipped, and its automatic retry is unscheduled unless newer messages arrived.
    """
    failed = conversations.filter(last_run__status=RunStatus.FAILED)
    failed.exclude(due_at=None).filter(received_at__lte=F("last_run__created_at")).update(due_at=None)
    runs = Run.objects.filter(pk__in=filter_cancellable_conversations(conversations).values("last_run"))
    skipped_count = runs.filter(status=RunStatus.FAILED).update(
        status=RunStatus.SKIPPED, reason=Run.Reason.CANCELLED
    )
    return skipped_count + scheduling.cancel_runs(runs)
