"""Executes one reflection run and records its final status."""

from collections.abc import Sequence
from functools import partial

from django.db.models import F, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone, translation

from memories import scheduling
from memories.changes.card_sources import record_user_identifiers
from memories.dify.refetch import refetch_transcript
from memories.exceptions import ConsentError, DomainError
from memories.jobs import handle_job_failure
from memories.llm.client import ChatClient, ChatModelError
from memories.llm.concurrency import concurrency_limiter
from memories.models import Conversation, Message, Run, RunItem, RunStatus, Trigger
from memories.reflection import comparison, merge, previews, prompts
from memories.reflection.drafts import MemoryDraft
from memories.reflection.plan import ReflectionPlan
from memories.retention import drop_transcripts

RUN_USAGE_FIELDS = [
    "model",
    "prompt_version",
    "audited",
    "sampled",
    "steps_total",
    "prompt_tokens",
    "completion_tokens",
    "trace",
]


class RunAbandonedError(Exception):
    """The run was cancelled, finished by another worker, or lost its transcript during a model call."""


def execute_run(
    run_id: int, client: ChatClient | None = None, comparator: comparison.Comparator | None = None
) -> None:
    """Reflect on the conversation of run `run_id` and store the results, or the reason for failure.

    `client` and `comparator` replace the configured chat model, for scripted responses. Without `client`, the
    run is set to WAITING if no model or token budget is available. Database connection errors and deadlocks
    propagate, so that the job is retried.
    """
    # A run that is already RUNNING belongs to a worker that crashed, and is restarted.
    executable_run = Run.objects.filter(pk=run_id, status__in=[RunStatus.QUEUED, RunStatus.RUNNING])
    run = executable_run.select_related("bot", "conversation").first()
    if run is None or run.conversation is None:
        return
    if client is None and (reason := scheduling.get_wait_reason(run.bot)):
        executable_run.update(status=RunStatus.WAITING, reason=reason)
        return
    if not executable_run.update(status=RunStatus.RUNNING, started_at=timezone.now(), steps_done=0):
        return
    run.conversation.bot = run.bot
    client = client or ChatClient(run.bot, run.model)
    with handle_job_failure(f"Run {run.pk}", partial(_fail_run, run, client, Run.Reason.CRASHED)):
        try:
            _refetch_expired_transcript(run, run.conversation)
            plan = ReflectionPlan(run, run.conversation)
            _execute_plan(plan, client, comparator or comparison.make_model_comparator(client))
        except RunAbandonedError:
            pass
        except ConsentError:
            _finish_run(run, RunStatus.SKIPPED, Run.Reason.NO_CONSENT)
        except ChatModelError as error:
            _fail_run(run, client, error.reason, error.detail)
            if error.reason == Run.Reason.UNAVAILABLE:
                concurrency_limiter.back_off()
                scheduling.schedule_retry(run)


def _refetch_expired_transcript(run: Run, conversation: Conversation) -> None:
    """Restore expired messages from Dify for a re-run or a dislike, the only runs that read old messages.

    A failure is recorded in `run.detail`, in the bot's language, and not raised.
    """
    needs_old_messages = run.preview or run.trigger in (Trigger.MANUAL, Trigger.DISLIKE)
    if not needs_old_messages or not conversation.messages.filter(content="").exists():
        return
    try:
        with translation.override("zh-hans" if run.bot.language == "zh" else "en"):
            refetch_transcript(conversation)
        conversation.refresh_from_db(fields=["transcript_dropped_at"])
    except DomainError as error:
        run.detail = str(error)


def _execute_plan(plan: ReflectionPlan, client: ChatClient, comparator: comparison.Comparator) -> None:
    """Extract the drafts of `plan`, then merge them and finish the run in one transaction.

    Raise `RunAbandonedError` if the run is no longer RUNNING or its conversation was deleted.
    """
    run = plan.run

    def record_progress(step_count: int = 1) -> None:
        """Add `step_count` to the stored `steps_done`. Raise `RunAbandonedError` unless the run is RUNNING."""
        if not _filter_running_run(run).update(
            steps_done=F("steps_done") + step_count, steps_total=run.steps_total
        ):
            raise RunAbandonedError

    record_progress(0)
    drafts = plan.extract_drafts(client, record_progress)
    with merge.compare_and_lock_drafts(run, drafts, comparator):
        conversation_row = Conversation.objects.filter(pk=plan.conversation.pk)
        if (
            not conversation_row.select_for_update(no_key=True)
            or not _filter_running_run(run).select_for_update()
        ):
            raise RunAbandonedError
        if plan.skip_reason != Run.Reason.NO_TRANSCRIPT:
            record_user_identifiers(plan.conversation, plan.user_identifiers)
        _store_run_results(plan, drafts, _copy_usage_to_run(run, client))
        if not run.preview and plan.skip_reason != Run.Reason.NO_TRANSCRIPT:
            _mark_conversation_reflected(plan)


def _store_run_results(plan: ReflectionPlan, drafts: Sequence[MemoryDraft], run: Run) -> None:
    """Merge `drafts`, or build proposals if `run` is a preview, then save the run items and finish `run`."""
    items = (
        previews.build_proposals(run, drafts)
        if run.preview
        else merge.merge_drafts(run, drafts, plan.served_text_by_id)
    )
    RunItem.objects.bulk_create(items)
    if merge.has_removed_text(items):
        run.trace = []  # the model's response contains the removed text
    if plan.skip_reason:
        _finish_run(run, RunStatus.SKIPPED, plan.skip_reason, run.detail)
    else:
        _finish_run(
            run, RunStatus.DONE, "" if plan.parts else Run.Reason.FILLER, run.detail if plan.parts else ""
        )


def _mark_conversation_reflected(plan: ReflectionPlan) -> None:
    """Record the planned messages as reflected and audited. Drop the transcript if `transcript_days` is 0."""
    conversation_row = Conversation.objects.filter(pk=plan.conversation.pk)
    conversation_row.update(
        reflected_count=Greatest("reflected_count", plan.message_count), reflected_at=timezone.now()
    )
    Message.objects.filter(pk__in=plan.disliked_message_ids).update(awaits_audit=False)
    if plan.run.bot.transcript_days == 0:
        fully_reflected = conversation_row.filter(message_count=plan.message_count).exclude(
            runs__status__in=Run.UNFINISHED
        )
        drop_transcripts(fully_reflected)


def _copy_usage_to_run(run: Run, client: ChatClient) -> Run:
    """Copy the model name, trace and token counts from `client` to `run`, unsaved, and return `run`."""
    if client.trace or run.steps_total:
        run.model, run.prompt_version, run.trace = client.name, prompts.PROMPT_VERSION, client.trace
        run.prompt_tokens, run.completion_tokens = client.prompt_tokens, client.completion_tokens
    return run


def _filter_running_run(run: Run) -> QuerySet[Run]:
    """Return a queryset that contains `run` only while its stored status is RUNNING."""
    return Run.objects.filter(pk=run.pk, status=RunStatus.RUNNING)


def _fail_run(run: Run, client: ChatClient, reason: str, detail: str = "") -> None:
    """Finish `run` as FAILED with `reason` and `detail`, recording the usage of `client` so far."""
    _finish_run(_copy_usage_to_run(run, client), RunStatus.FAILED, reason, detail)


def _finish_run(run: Run, status: RunStatus, reason: str, detail: str = "") -> None:
    """Store the final `status`, `reason`, `detail` and usage fields of `run`, unless it is no longer RUNNING."""
    # update() rather than save(), which would insert a run again after an erasure deleted it.
    usage = {name: getattr(run, name) for name in RUN_USAGE_FIELDS}
    _filter_running_run(run).update(
        status=status, reason=reason, detail=detail, finished_at=timezone.now(), **usage
    )
