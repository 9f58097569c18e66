"""Creates reflection runs, and queues their jobs in the same transaction."""

import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memories.db.connections import release_connection
from memories.jobs import TaskName, defer_job
from memories.llm.budget import is_budget_exhausted
from memories.llm.concurrency import acquire_wait_slot
from memories.models import Bot, Conversation, Run, RunStatus, Trigger

PRIORITY_BY_TRIGGER: dict[str, int] = {
    Trigger.DISLIKE: 100,
    Trigger.MANUAL: 50,
    Trigger.ENDED: 10,
    Trigger.IDLE: 10,
}
RETRY_DELAYS_MINUTES = (1, 5, 30, 180)  # after the chat model was unreachable
WAIT_TIMEOUT_SECONDS = 45  # below the 60 s timeout of most proxies
NIGHTLY_BATCH_HOUR = 3  # in the bot's time zone


@transaction.atomic
def request_reflection(
    conversation: Conversation, trigger: Trigger, *, urgent: bool = True, **options: Any
) -> Run:
    """Queue a run for `conversation` and return it, reusing its last run if that has not started.

    A reused run takes `trigger` if that has a higher priority. `options` are `Run` fields for a new run, such
    as `actor` or `preview`; a preview never reuses a run. `urgent=False` gives a new run the lowest priority.
    """
    conversation_row = Conversation.objects.filter(pk=conversation.pk)
    last_run_id = conversation_row.select_for_update(no_key=True).values_list("last_run", flat=True).get()
    unstarted_runs = Run.objects.filter(pk=last_run_id, status__in=[RunStatus.WAITING, RunStatus.QUEUED])
    run = None if options.get("preview") else unstarted_runs.select_for_update().first()
    if run is None:
        run = Run(
            bot=conversation.bot,
            user_id=conversation.user_id,
            conversation=conversation,
            trigger=trigger,
            **options,
        )
        enqueue_run(run, urgent=urgent)
    elif (
        PRIORITY_BY_TRIGGER.get(trigger, 0) > PRIORITY_BY_TRIGGER.get(run.trigger, 0)
        or run.status == RunStatus.WAITING
    ):
        run.trigger = max(run.trigger, trigger, key=lambda name: PRIORITY_BY_TRIGGER.get(name, 0))
        enqueue_run(run)  # the higher-priority job runs first, and the earlier job becomes a no-op
    if not run.preview:
        conversation.last_run, conversation.due_at, conversation.on_hold = run, None, False
        conversation_row.update(last_run=run, due_at=None, on_hold=False)
    return run


def enqueue_run(run: Run, *, urgent: bool = True) -> None:
    """Save `run` as queued and defer its job, or save it as waiting if `get_wait_reason` gives a reason.

    The job has the priority of `run.trigger` if `urgent`, and 0 otherwise. A job with manual priority or higher
    bypasses the concurrency limit.
    """
    run.reason = get_wait_reason(run.bot)
    run.status = RunStatus.WAITING if run.reason else RunStatus.QUEUED
    run.save()
    if run.status == RunStatus.QUEUED:
        # A large re-run must not delay the reflection of live conversations.
        priority = PRIORITY_BY_TRIGGER.get(run.trigger, 0) if urgent else 0
        defer_job(
            TaskName.REFLECT,
            {"run_id": run.pk, "urgent": priority >= PRIORITY_BY_TRIGGER[Trigger.MANUAL]},
            lock=f"conversation:{run.conversation_id}",
            priority=priority,
        )


def get_wait_reason(bot: Bot) -> str:
    """Return the `Run.Reason` why `bot` cannot use the chat model (no model or no budget), or ""."""
    if not settings.CHAT_MODEL:
        return Run.Reason.NO_MODEL
    return Run.Reason.BUDGET if is_budget_exhausted(bot) else ""


def cancel_runs(runs: QuerySet[Run]) -> int:
    """Mark the unfinished `runs` as cancelled and return their number.

    A run with a model request in progress discards the response.
    """
    unfinished = runs.filter(status__in=Run.UNFINISHED)
    return unfinished.update(
        status=RunStatus.SKIPPED, reason=Run.Reason.CANCELLED, finished_at=timezone.now()
    )


def schedule_retry(run: Run) -> None:
    """Set `due_at` on the conversation of the failed `run`, so that `request_idle_reflections` retries it.

    The number of "unavailable" failures in the last day selects the delay from `RETRY_DELAYS_MINUTES`. After
    the last delay there is no further retry.
    """
    conversation = Conversation.objects.filter(last_run=run, due_at=None)
    recent_runs = Run.objects.filter(
        conversation=run.conversation_id, created_at__gte=timezone.now() - timedelta(days=1)
    )
    failure_count = recent_runs.filter(reason=Run.Reason.UNAVAILABLE).count()
    if 0 < failure_count <= len(RETRY_DELAYS_MINUTES):
        conversation.update(
            due_at=timezone.now() + timedelta(minutes=RETRY_DELAYS_MINUTES[failure_count - 1])
        )


def request_reflections(conversations: QuerySet[Conversation], trigger: Trigger, **options: Any) -> int:
    """Call `request_reflection` for each of `conversations`, oldest first, and return their number."""
    requested_count = 0
    for conversation in conversations.select_related("bot").order_by("last_message_at").iterator():
        try:
            request_reflection(conversation, trigger, **options)
        except Conversation.DoesNotExist:
            continue  # deleted by a concurrent erasure
        requested_count += 1
    return requested_count


def request_idle_reflections(bot: Bot) -> int:
    """Queue runs for the conversations of `bot` whose `due_at` has passed, and return their number."""
    return request_reflections(bot.conversations.filter(due_at__lte=timezone.now()), Trigger.IDLE)


def request_batch_reflections(bot: Bot) -> int:
    """Queue runs for conversations with messages that no run was requested for, and return their number.

    Imported conversations whose reflection is deferred are skipped.
    """
    needs_run = Q(last_run=None) | Q(
        last_run__created_at__lt=F("received_at"), last_run__finished_at__isnull=False
    )
    return request_reflections(
        bot.conversations.unreflected().filter(needs_run, on_hold=False), Trigger.BATCH
    )


def resume_waiting_runs(bot: Bot) -> int:
    """Queue the waiting runs of `bot` if a chat model and token budget are available; return their number."""
    if get_wait_reason(bot):
        return 0
    waiting_runs = bot.runs.filter(status=RunStatus.WAITING)
    run_ids = list(waiting_runs.order_by("pk").values_list("pk", flat=True))
    for run_id in run_ids:
        with transaction.atomic():
            if run := waiting_runs.filter(pk=run_id).select_for_update().first():
                enqueue_run(run)
    return len(run_ids)


def wait_for_run(run: Run) -> Run:
    """Poll while `run` is queued or running, for at most `WAIT_TIMEOUT_SECONDS`, and return its last state.

    Return `run` immediately if no wait slot is free.
    """
    deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
    with acquire_wait_slot() as has_slot:
        while (
            has_slot and run.status in (RunStatus.QUEUED, RunStatus.RUNNING) and time.monotonic() < deadline
        ):
            release_connection()
            time.sleep(0.1)
            run = Run.objects.get(pk=run.pk)
    return run
