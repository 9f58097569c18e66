"""Deletes memories permanently, leaving tombstones that contain no text."""

from collections import defaultdict
from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from memories import signals
from memories.changes import card_lines, redaction, topics, traces
from memories.changes.purge_plan import PurgePlan, plan_purge
from memories.changes.writer import (
    begin_change,
    build_add_flag_expression,
    build_remove_flags_expression,
    finish_change,
    lock_memories,
    update_memories,
)
from memories.models import (
    PENDING_OR_ACTIVE_STATUSES,
    Action,
    Change,
    EndUser,
    Evidence,
    Flag,
    Memory,
    Revision,
    Status,
    Tombstone,
)


def purge_memories(targets: QuerySet[Memory], change: Change, *, blank_quotes: bool = True) -> int:
    """Permanently delete `targets` and what derives from them, and return the number of `targets` deleted.

    Transcripts are redacted unless `blank_quotes` is false. Raise StaleVersionError if `targets` is empty.
    """
    return len(purge_with_report(targets, change, blank_quotes=blank_quotes).target_ids)


def lock_owners(targets: QuerySet[Memory], change: Change) -> None:
    """Lock the users of `targets`, so that no turn or reflection adds a copy until the transaction ends."""
    owners = EndUser.objects.filter(bot=change.bot, pk__in=set(targets.values_list("user", flat=True)))
    list(owners.order_by("pk").select_for_update(no_key=True).values_list("pk"))


@transaction.atomic
def purge_with_report(targets: QuerySet[Memory], change: Change, *, blank_quotes: bool = True) -> PurgePlan:
    """Delete `targets` and everything that `plan_purge` finds derived from them, and return that plan.

    Memories that a target superseded become pending, as do cards that may still disclose one.
    Transcripts are left unredacted if `blank_quotes` is false. Raise StaleVersionError if `targets` is empty.
    """
    begin_change(change, Action.PURGE)
    lock_owners(targets, change)
    target_ids = list(lock_memories(targets, change).values_list("pk", flat=True))
    plan = plan_purge(change.bot, Memory.objects.filter(pk__in=target_ids), blank_quotes=blank_quotes)
    purged_ids = plan.deleted_ids
    memories_to_purge = Memory.objects.filter(pk__in=purged_ids)
    group_statuses = [
        (group_id, status)
        for group_id, status in lock_memories(memories_to_purge, change).values_list("topic", "status")
        if group_id
    ]

    signals.pre_purge.send(Memory, bot=change.bot, memories=memories_to_purge, blank_quotes=blank_quotes)
    _create_tombstones(memories_to_purge, change)
    traces.apply_trace_removal(plan.traces)
    redaction.delete_merged_evidence(memories_to_purge)
    if blank_quotes:
        redaction.apply_transcript_redaction(plan.transcripts)
    Change.objects.filter(pk__in=plan.reason_change_ids).update(reason="")
    card_lines.remove_card_lines(plan.kept_card_removals, change)
    unverified_ids = [removal.card.pk for removal in plan.kept_card_removals if removal.needs_review]
    return_cards_to_review([*unverified_ids, *plan.shared_cards.withheld_ids], change)
    remaining_memories = Memory.objects.exclude(pk__in=purged_ids)
    update_memories(
        remaining_memories.filter(similar_to__in=purged_ids),
        change,
        similar_to_id=None,
        flags=build_remove_flags_expression(Flag.DUPLICATE),
    )
    memories_to_purge.only("pk").delete()
    active_group_ids = [group_id for group_id, status in group_statuses if status == Status.ACTIVE]
    _set_pending_after_purge(topics.find_predecessors(active_group_ids, change), change)
    topics.clear_resolved_conflicts([group_id for group_id, _ in group_statuses], change)
    finish_change(change, len(target_ids))
    return plan


def return_cards_to_review(card_ids: Collection[int], change: Change) -> None:
    """Set the pending or active cards among `card_ids` to pending, flagged as linked to a removed memory."""
    cards = Memory.objects.filter(pk__in=card_ids, status__in=PENDING_OR_ACTIVE_STATUSES)
    _set_pending_after_purge(cards, change)


def _set_pending_after_purge(targets: QuerySet[Memory], change: Change) -> None:
    """Set `targets` to pending and unreviewed, with the `after_purge` flag."""
    update_memories(
        targets,
        change,
        status=Status.PENDING,
        flags=build_add_flag_expression(Flag.AFTER_PURGE),
        reviewed_at=None,
    )


def _create_tombstones(memories_to_purge: QuerySet[Memory], change: Change) -> None:
    """Create a `Tombstone` for each of `memories_to_purge`, so that it is not extracted again.

    It holds no text, only the hashes of the current and former texts and the offsets of the evidence quotes.
    """
    former_keys, sources = defaultdict(set), defaultdict(list)
    text_revisions = Revision.objects.filter(memory__in=memories_to_purge, before__has_key="text_key")
    for memory_id, text_key in text_revisions.values_list("memory", "before__text_key"):
        former_keys[memory_id].add(text_key)
    evidence = Evidence.objects.filter(memory__in=memories_to_purge, conversation__isnull=False)
    for memory_id, *source in evidence.values_list("memory", "conversation", "position", "start", "end"):
        sources[memory_id].append(source)
    Tombstone.objects.bulk_create(
        Tombstone(
            change=change,
            bot=change.bot,
            user_id=user_id,
            memory_id=pk,
            kind=kind,
            text_keys=[text_key, *former_keys[pk]],
            sources=sources[pk],
            forgotten_at=forgotten_at,
        )
        for pk, user_id, kind, text_key, forgotten_at in memories_to_purge.values_list(
            "pk", "user", "kind", "text_key", "forgotten_at"
        )
    )
