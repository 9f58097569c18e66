"""Starts, cancels and applies re-runs: preview reflections on a set of conversations."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Count, F, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import scheduling
from memories.dify.refetch import has_dify_source
from memories.exceptions import ConsentError, DomainError
from memories.jobs import TaskName
from memories.models import Bot, Consent, Conversation, Outcome, Run, RunItem, RunStatus, Trigger
from memories.reflection import previews
from reviews.conversations.batches import get_ids_oldest_first, run_or_defer_in_batches
from reviews.models import Rerun

OUTCOMES_BY_DIFFERENCE = {
    "added": (Outcome.ADDED, Outcome.OUTDATED),
    "changed": (
        Outcome.REPLACED,
        Outcome.REWORDED,
        Outcome.CONFLICT,
        Outcome.MERGED,
        Outcome.CLOSED,
        Outcome.FORGOTTEN,
    ),
    "unsupported": (Outcome.UNSUPPORTED,),
}


def filter_rerunnable_conversations(
    bot: Bot, conversations: QuerySet[Conversation]
) -> QuerySet[Conversation]:
    """Return the `conversations` whose transcript is stored or can be fetched again from Dify."""
    return (
        conversations.filter(user__consent=Consent.GRANTED)
        if has_dify_source(bot)
        else conversations.filter(transcript_dropped_at=None)
    )


def create_rerun(bot: Bot, actor: str, conversation_count: int, *, batch: UUID | str) -> Rerun:
    """Create and return a re-run of `conversation_count` conversations, without queueing any run.

    `batch` is the id that links runs to it; the caller passes the same id to `request_previews`.
    """
    return bot.reruns.create(batch=batch, actor=actor, total=conversation_count, queueing=False)


def request_previews(
    conversations: QuerySet[Conversation],
    *,
    batch: UUID | str,
    actor: str,
    model: str = "",
    guidance: str | None = None,
    urgent: bool = False,
) -> None:
    """Queue a preview run, which changes no memory, for each of `conversations` that has no run in `batch`.

    `batch` identifies the re-run. `model` and `guidance` override the default model and the bot's guidance,
    and `urgent` raises the jobs' priority. Idempotent, so a retried job queues no duplicate.
    """
    scheduling.request_reflections(
        conversations.exclude(runs__batch=batch),
        Trigger.MANUAL,
        urgent=urgent,
        preview=True,
        actor=actor,
        batch=batch,
        model=model,
        guidance=guidance,
    )


@transaction.atomic
def start_rerun(
    bot: Bot,
    conversations: QuerySet[Conversation],
    actor: str,
    *,
    model: str = "",
    guidance: str | None = None,
) -> Rerun:
    """Create a re-run of the rerunnable `conversations` and queue its preview runs.

    An empty `model` selects HINDSIGHT_MODEL, and `guidance=None` the bot's own guidance.
    Raise DomainError if `model` is unavailable or no conversation has a transcript.
    """
    previews.check_model_available(model)
    ids = get_ids_oldest_first(filter_rerunnable_conversations(bot, conversations))
    if not ids:
        raise DomainError(_("None of the selected conversations has a stored transcript."))
    rerun = Rerun.objects.create(bot=bot, actor=actor, model=model, guidance=guidance, total=len(ids))
    run_or_defer_in_batches(
        TaskName.QUEUE_PREVIEWS, queue_previews, f"rerun:{rerun.pk}", ids, rerun_id=rerun.pk
    )
    rerun.refresh_from_db()
    return rerun


def queue_previews(ids: list[int], last: bool, rerun_id: int) -> None:
    """Queue a preview run (a reflection that changes no memory) for each of the conversations `ids`.

    None is queued if the re-run is cancelled. `last` marks the final batch, and clears `Rerun.queueing`.
    """
    rerun_queryset = Rerun.objects.filter(pk=rerun_id)
    if rerun := rerun_queryset.filter(cancelled=False).first():
        request_previews(
            Conversation.objects.filter(pk__in=ids),
            batch=rerun.batch,
            actor=rerun.actor,
            model=rerun.model,
            guidance=rerun.guidance,
            urgent=rerun.total == 1,
        )
        if rerun_queryset.filter(cancelled=True).exists():  # cancelled while these runs were being queued
            scheduling.cancel_runs(rerun.runs)
    if last:
        rerun_queryset.update(queueing=False)


def cancel_rerun(rerun: Rerun) -> None:
    """Cancel the unfinished runs of `rerun`. Proposals of finished runs can still be applied."""
    Rerun.objects.filter(pk=rerun.pk).update(cancelled=True, queueing=False)
    scheduling.cancel_runs(rerun.runs)


def retry_failed_previews(bot: Bot, runs: QuerySet[Run]) -> int:
    """Queue the failed preview runs among `runs` again, and return their count."""
    ids = list(runs.filter(status=RunStatus.FAILED, preview=True).values_list("pk", flat=True))
    run_or_defer_in_batches(TaskName.REQUEUE_PREVIEWS, requeue_previews, f"reflect-set:{bot.pk}", ids)
    return len(ids)


def requeue_previews(ids: list[int], last: bool) -> None:
    """Reset and enqueue each run in `ids` that is still failed. `last` is unused."""
    for pk in ids:
        with transaction.atomic():
            if run := Run.objects.filter(pk=pk, status=RunStatus.FAILED).select_for_update().first():
                run.detail, run.finished_at, run.created_at = "", None, timezone.now()
                scheduling.enqueue_run(run, urgent=False)


def get_unapplied_proposals(rerun: Rerun, difference: str = "") -> QuerySet[RunItem]:
    """Return the memory changes that `rerun` proposed and that have not been applied.

    `difference`, a key of OUTCOMES_BY_DIFFERENCE, restricts them to one type of change.
    """
    items = rerun.items.filter(proposal__isnull=False)
    return items.filter(outcome__in=OUTCOMES_BY_DIFFERENCE[difference]) if difference else items


def start_applying_proposals(rerun: Rerun, items: QuerySet[RunItem], actor: str) -> int:
    """Apply the memory changes proposed in `items`, and return their count.

    More than `MAX_SYNCHRONOUS_IDS` are applied in background jobs, after this function returns.
    """
    ids = list(items.order_by("run", "pk").values_list("pk", flat=True))
    Rerun.objects.filter(pk=rerun.pk).update(applying=True)
    run_or_defer_in_batches(
        TaskName.APPLY_PROPOSALS, apply_proposals, f"apply:{rerun.pk}", ids, rerun_id=rerun.pk, actor=actor
    )
    return len(ids)


def apply_proposals(ids: list[int], last: bool, rerun_id: int, actor: str) -> None:
    """Apply the memory changes proposed by the RunItems `ids`, as one Change per run.

    Runs whose user does not consent are skipped. `last` marks the final batch, and clears `Rerun.applying`.
    """
    runs = Run.objects.filter(pk__in=RunItem.objects.filter(pk__in=ids).values("run"))
    try:
        for run in runs.select_related("bot", "conversation").defer("trace").order_by("pk"):
            with suppress(ConsentError):  # consent was withdrawn after the preview
                previews.apply_run_proposals(run, actor, ids)
    finally:
        if last:
            Rerun.objects.filter(pk=rerun_id).update(applying=False)


@dataclass(frozen=True)
class RerunProgress:
    """Counts for one re-run. `differences` and `unapplied` have the keys of OUTCOMES_BY_DIFFERENCE."""

    total: int
    runs: Counter[str]  # by status
    differences: dict[str, int]
    unapplied: dict[str, int]
    tokens: int
    busy: bool

    @property
    def finished(self) -> int:
        """Return the number of runs that have finished, with any outcome."""
        return sum(count for status, count in self.runs.items() if status not in Run.UNFINISHED)

    def get_unapplied_counts(self, difference: str) -> dict[str, int]:
        """Return the number of unapplied proposals by type of change, only for `difference` unless it is ""."""
        return {name: count for name, count in self.unapplied.items() if difference in ("", name)}


def get_rerun_progress(rerun: Rerun) -> RerunProgress:
    """Count the reflection runs of `rerun` by status, their tokens, and the memory changes that they proposed.

    The changes are grouped as `added`, `changed` or `unsupported`.
    """
    status_rows = rerun.runs.values_list("status").annotate(
        Count("pk"), tokens=Sum(F("prompt_tokens") + F("completion_tokens"))
    )
    run_counts = Counter({status: count for status, count, _tokens in status_rows})
    outcome_rows = rerun.items.order_by().values_list("outcome").annotate(Count("pk"), Count("proposal"))
    return RerunProgress(
        total=rerun.total if rerun.queueing else run_counts.total(),
        runs=run_counts,
        differences={
            name: sum(item_count for outcome, item_count, _count in outcome_rows if outcome in outcomes)
            for name, outcomes in OUTCOMES_BY_DIFFERENCE.items()
        },
        unapplied={
            name: sum(unapplied for outcome, _count, unapplied in outcome_rows if outcome in outcomes)
            for name, outcomes in OUTCOMES_BY_DIFFERENCE.items()
        },
        tokens=sum(tokens for _status, _count, tokens in status_rows),
        busy=rerun.queueing or rerun.applying or any(run_counts[status] for status in Run.UNFINISHED),
    )
