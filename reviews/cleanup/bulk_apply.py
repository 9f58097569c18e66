"""Applies, cancels and undoes bulk actions. Each batch commits with its progress, so a job can resume."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import changes
from memories.changes.purge import lock_owners
from memories.changes.writer import lock_memories
from memories.exceptions import ConflictError, DomainError, PersonalDataError, StaleVersionError
from memories.jobs import TaskName, defer_job, handle_job_failure
from memories.models import Action, Change, Memory
from reviews.cleanup import bulk_preview
from reviews.conversations import reruns
from reviews.models import BulkAction, BulkBatch, BulkVerb

# Maps a stored `BulkAction.verb` to the function that applies it.
CHANGE_FUNCTIONS: dict[str, Callable[..., int]] = {
    BulkVerb.APPROVE: changes.approve_memories,
    BulkVerb.REJECT: changes.reject_memories,
    BulkVerb.EXPIRE: changes.expire_memories,
    BulkVerb.RETYPE: changes.retype_memories,
}
PREVIEW_LIFETIME = timedelta(days=1)
MAX_SYNCHRONOUS_MEMORIES = 500  # a larger action runs in the worker
RECOVERY_JOB_DELAY_SECONDS = 30


def apply_bulk_action(
    action: BulkAction, *, actor: str, reason: str = "", count: int | None = None, wait: bool = False
) -> BulkAction:
    """Start the previewed `action` and return it, refreshed.

    It runs in this process if `wait` is set or it has at most `MAX_SYNCHRONOUS_MEMORIES` memories.
    Raise DomainError if it is empty, or is a purge and `count` is not `action.total`.
    Raise ConflictError if it was already started or its preview has expired.
    """
    if action.verb == BulkVerb.PURGE and count != action.total:
        raise DomainError(
            _("To purge, confirm the number of memories: count must be %(count)s.") % {"count": action.total}
        )
    if not action.total:
        raise DomainError(_("This bulk action affects 0 memories."))
    with transaction.atomic():
        if not _get_action_queryset(action).filter(state=BulkAction.State.PREVIEWED).select_for_update():
            raise ConflictError(
                _("This preview has already been applied or has expired. Create a new preview.")
            )
        if action.verb == BulkVerb.RERUN:
            # The batches queue the preview runs; their proposals are applied from the re-run's page.
            reruns.create_rerun(
                action.bot, actor, action.summary["conversations"], batch=action.options["batch"]
            )
        else:
            undone_change = action.undoes.change if action.undoes else None
            action.change = Change.objects.create(
                bot=action.bot, action=Action(action.verb), actor=actor, reason=reason, undoes=undone_change
            )
        action.state, action.actor, action.created_at = BulkAction.State.RUNNING, actor, timezone.now()
        action.save()
        is_synchronous = wait or action.total <= MAX_SYNCHRONOUS_MEMORIES
        # Queued for a synchronous action too, so that the worker resumes it if this process crashes.
        defer_job(
            TaskName.BULK_ACTION,
            {"action_id": action.pk},
            lock=f"bulk:{action.pk}",
            priority=60,
            schedule_in={"seconds": RECOVERY_JOB_DELAY_SECONDS} if is_synchronous else None,
        )
    if is_synchronous:
        run_bulk_action(action.pk)
    action.refresh_from_db()
    return action


def undo_bulk_action(original: BulkAction, *, actor: str, wait: bool = False) -> BulkAction:
    """Start and return a bulk action that undoes `original`, including its side effects.

    Raise DomainError for a purge or if no affected memory remains, and ConflictError if `original` cannot be
    undone in its current state. `wait` is passed to `apply_bulk_action`.
    """
    with transaction.atomic():
        original = _get_action_queryset(original).select_for_update().get()
        if original.verb == BulkVerb.PURGE:
            raise DomainError(_("A purge cannot be undone."))
        # An undo from the History page creates a change but no bulk action.
        history_undos = original.bot.changes.filter(undoes=original.change).exclude(
            pk__in=original.bot.bulk_actions.exclude(change=None).values("change")
        )
        if not original.can_undo or history_undos.exists():
            raise ConflictError(
                _("This bulk action changed no memory, is still running, or has already been undone.")
            )
        # `undoes` is unique, so detach an earlier undo that was cancelled or failed.
        BulkAction.objects.filter(undoes=original).update(undoes=None)
        changed_memories = Memory.objects.filter(revisions__change=original.change)
        action = BulkAction(bot=original.bot, verb=BulkVerb.UNDO, undoes=original, actor=actor)
        bulk_preview.save_action_with_batches(
            action, bulk_preview.get_grouped_target_rows(changed_memories, original.verb)
        )
        if not action.total:
            raise DomainError(_("This bulk action affects 0 memories."))
    return apply_bulk_action(action, actor=actor, wait=wait)


def cancel_bulk_action(action: BulkAction) -> None:
    """Stop `action` after its current batch. Applied batches stay applied and can be undone."""
    _finish_bulk_action(action.pk, BulkAction.State.CANCELLED)
    if action.verb == BulkVerb.RERUN and (
        rerun := action.bot.reruns.filter(batch=action.options["batch"]).first()
    ):
        reruns.cancel_rerun(rerun)


def run_bulk_action(action_id: int) -> None:
    """Apply the remaining batches. Re-raise a retryable database error; any other marks the action failed."""
    mark_failed = partial(_finish_bulk_action, action_id, BulkAction.State.FAILED)
    with handle_job_failure(f"Bulk action {action_id}", mark_failed):
        while apply_next_batch(action_id):
            pass


def delete_expired_previews() -> None:
    """Delete the bulk actions that were previewed more than `PREVIEW_LIFETIME` ago and never applied."""
    BulkAction.objects.filter(
        state=BulkAction.State.PREVIEWED, created_at__lt=timezone.now() - PREVIEW_LIFETIME
    ).delete()


def get_skipped_ids(action: BulkAction, limit: int) -> list[int]:
    """Return the first `limit` ids of the memories that `action` skipped.

    They changed after the preview, became ineligible, or were refused for containing personal data.
    """
    id_lists = action.batches.exclude(skipped=[]).order_by("pk").values_list("skipped", flat=True)
    return [pk for ids in id_lists[:limit] for pk in ids][:limit]


def _get_action_queryset(action: BulkAction) -> QuerySet[BulkAction]:
    """Return a queryset of the one row of `action`."""
    return BulkAction.objects.filter(pk=action.pk)


@transaction.atomic
def _finish_bulk_action(action_id: int, state: str) -> None:
    """If the action is running, set its final `state` and delete its unapplied batches."""
    if BulkAction.objects.filter(pk=action_id, state=BulkAction.State.RUNNING).update(
        state=state, finished_at=timezone.now()
    ):
        BulkBatch.objects.filter(action=action_id, rows__isnull=False).delete()


@transaction.atomic
def apply_next_batch(action_id: int) -> bool:
    """Apply one batch and record its counts. Return False if the action is not running or has no batch left."""
    running_actions = BulkAction.objects.filter(
        pk=action_id, state=BulkAction.State.RUNNING
    ).select_for_update(of=("self",))
    action = running_actions.select_related("bot", "change", "undoes__change").first()
    if action is None:
        return False
    batch = action.batches.filter(rows__isnull=False).order_by("pk").first()
    if batch is None:
        _finish_bulk_action(action_id, BulkAction.State.DONE)
        return False
    rows = batch.rows or []
    applied_ids = _apply_permitted_rows(action, rows)
    batch.rows, batch.skipped = None, [row[0] for row in rows if row[0] not in applied_ids]
    batch.save()
    action.applied += len(applied_ids)
    action.skipped += len(batch.skipped)
    action.save(update_fields=["applied", "skipped", "summary"])
    return True


def _apply_permitted_rows(action: BulkAction, rows: list[list[int]]) -> set[int]:
    """Apply `action` to `rows` and return the ids changed, without the rows refused for personal data.

    The number of refused rows is added to `action.summary["skipped_personal_data"]`.
    """
    apply_rows = _undo_batch if action.verb == BulkVerb.UNDO else _apply_verb_to_batch
    while rows:
        try:
            with transaction.atomic():
                return apply_rows(action, rows)
        except PersonalDataError as error:
            refused_ids = set(error.card_ids)
            permitted_rows = [row for row in rows if refused_ids.isdisjoint(row[::2])]
            if len(permitted_rows) == len(rows):
                raise
            refused_count = action.summary.get("skipped_personal_data", 0) + len(rows) - len(permitted_rows)
            action.summary["skipped_personal_data"], rows = refused_count, permitted_rows
    return set()


def _apply_verb_to_batch(action: BulkAction, rows: list[list[int]]) -> set[int]:
    """Apply `action.verb` to the memories in `rows`, and return the ids of those it was applied to.

    A row is [id, previewed version], followed for a merge by the target's id and version. It is skipped if a
    memory has changed since the preview or is no longer eligible.
    """
    change = action.change or Change(bot=action.bot)
    previewed_versions = {row[0]: row[1] for row in rows} | {row[2]: row[3] for row in rows if len(row) > 2}
    if action.verb == BulkVerb.PURGE:  # users are locked before their memories
        lock_owners(Memory.objects.filter(pk__in=previewed_versions), change)
    unchanged = bulk_preview.filter_eligible_memories(
        action.bot, Memory.objects.with_versions(previewed_versions), action.verb
    )
    unchanged_ids = set(lock_memories(unchanged, change).values_list("pk", flat=True))
    rows = [row for row in rows if unchanged_ids.issuperset(row[::2])]
    ids = [row[0] for row in rows]
    if not ids:
        return set()
    targets = Memory.objects.filter(pk__in=ids)
    match action.verb:
        case BulkVerb.MERGE:
            changes.merge_memories(targets, change, target_ids={row[0]: row[2] for row in rows})
        case BulkVerb.RERUN:
            conversations = action.bot.conversations.filter(pk__in=targets.values("conversation"))
            reruns.request_previews(conversations, batch=action.options["batch"], actor=action.actor)
        case BulkVerb.PURGE:
            plan = changes.purge_with_report(targets, change, **action.options)
            for name, counts in [("removed", plan.counts), ("remaining", plan.remaining_counts)]:
                action.summary[name] = Counter(action.summary.get(name)) + Counter(counts)
        case verb:
            CHANGE_FUNCTIONS[verb](targets, change, **action.options)
    return set(ids)


def _undo_batch(action: BulkAction, rows: list[list[int]]) -> set[int]:
    """Undo the change of `action.undoes` on the memories in `rows`, and return the ids restored."""
    assert action.change and action.undoes and action.undoes.change
    memories = Memory.objects.filter(pk__in=[row[0] for row in rows]).reviewable().unforgotten()
    if not (ids := list(memories.values_list("pk", flat=True))):
        return set()
    restored_count = 0
    with suppress(StaleVersionError):
        restored_count = changes.undo_change(action.undoes.change, action.change, memory_ids=ids)
    if restored_count == len(ids):
        return set(ids)
    return set(action.change.revisions.filter(memory__in=ids).values_list("memory", flat=True))
