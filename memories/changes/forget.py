"""Takes memories out of service at their user's request, and later restores or purges them."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories import signals
from memories.changes import card_lines, redaction, topics, traces
from memories.changes.copies import find_copy_ids
from memories.changes.purge import lock_owners, purge_memories, return_cards_to_review
from memories.changes.purge_plan import plan_removal
from memories.changes.writer import begin_change, finish_change, lock_memories, update_memories
from memories.exceptions import StaleVersionError
from memories.models import Action, Bot, Change, Memory, Revision, RunItem, Status
from memories.models.memories import FORGOTTEN_RETENTION

RETENTION_ACTOR = "retention"  # `Change.actor` of the purge of forgotten memories
PURGE_BATCH_SIZE = 100


@transaction.atomic
def forget_memories(
    targets: QuerySet[Memory], change: Change, *, requested_at: datetime | None = None
) -> int:
    """Set the personal memories among `targets`, and their copies, to forgotten; return the target count.

    Cards derived from them are withheld, and no predecessor is restored. Transcripts and traces are
    redacted at once and permanently, because prompts are built from them. `requested_at` is the conversation
    time of a request made in a chat; the caller then selects the earlier wordings, and the only copies added
    are merged duplicates. Raise StaleVersionError if every target is already forgotten.
    """
    begin_change(change, Action.FORGET)
    lock_owners(targets, change)
    unforgotten = targets.filter(user__isnull=False).exclude(status=Status.FORGOTTEN)
    target_ids = list(lock_memories(unforgotten, change).values_list("pk", flat=True))
    copy_ids = find_copy_ids(target_ids, merged_only=requested_at is not None)
    plan = plan_removal(change.bot, target_ids, copy_ids)
    memories = Memory.objects.filter(pk__in=[*target_ids, *copy_ids]).unforgotten()

    signals.pre_forget.send(Memory, bot=change.bot, memories=memories)
    card_lines.link_removed_lines(plan.card_removals)
    return_cards_to_review([*plan.shared_cards.deleted_ids, *plan.shared_cards.withheld_ids], change)
    redaction.apply_transcript_redaction(plan.transcripts)
    traces.apply_trace_removal(plan.traces)
    RunItem.objects.filter(memory__in=memories).update(text="", quote="", proposal=None)
    write_result = update_memories(
        memories, change, status=Status.FORGOTTEN, forgotten_at=requested_at or timezone.now()
    )
    topics.clear_resolved_conflicts(write_result.conflict_group_ids, change)
    return finish_change(change, len(target_ids))


@transaction.atomic
def restore_memories(targets: QuerySet[Memory], change: Change) -> int:
    """Return the forgotten `targets`, and the copies forgotten with them, to their previous statuses.

    A newer active memory in the same conflict group stays active. Return the target count, and raise
    StaleVersionError if no target is forgotten.
    """
    begin_change(change, Action.RESTORE)
    forgotten = targets.filter(status=Status.FORGOTTEN)
    target_ids = list(lock_memories(forgotten, change).values_list("pk", flat=True))
    memories = Memory.objects.filter(
        pk__in=[*target_ids, *find_copy_ids(target_ids)], status=Status.FORGOTTEN
    )
    revisions = Revision.objects.filter(memory__in=memories, after__status=Status.FORGOTTEN)
    latest_revisions = {revision.memory_id: revision for revision in revisions.order_by("pk")}
    change_ids = {revision.change_id for pk, revision in latest_revisions.items() if pk in target_ids}
    # A memory that one change both created and set to forgotten has no previous status.
    status_by_id = dict.fromkeys(target_ids, Status.PENDING.value) | {
        pk: revision.before["status"]
        for pk, revision in latest_revisions.items()
        if revision.change_id in change_ids and revision.before
    }
    ids_by_status = defaultdict(list)
    for pk, status in status_by_id.items():
        ids_by_status[status].append(pk)
    group_ids: list[int] = []
    for status, memory_ids in ids_by_status.items():
        restored = Memory.objects.filter(pk__in=memory_ids)
        group_ids += update_memories(restored, change, status=status, forgotten_at=None).conflict_group_ids
    topics.enforce_one_active_per_group(group_ids, change, prefer_just_activated=False)
    return finish_change(change, len(target_ids))


def purge_forgotten_memories(bot: Bot) -> int:
    """Purge the memories of `bot` that were forgotten over `FORGOTTEN_RETENTION` ago, and return the count.

    Each batch of `PURGE_BATCH_SIZE` memories has its own transaction and history entry.
    """
    due = bot.memories.filter(status=Status.FORGOTTEN, decided_at__lte=timezone.now() - FORGOTTEN_RETENTION)
    purged_count = 0
    while batch_ids := list(due.order_by("decided_at").values_list("pk", flat=True)[:PURGE_BATCH_SIZE]):
        with suppress(StaleVersionError):  # the batch was restored or purged concurrently
            purged_count += purge_memories(
                due.filter(pk__in=batch_ids), Change(bot=bot, actor=RETENTION_ACTOR)
            )
    return purged_count
