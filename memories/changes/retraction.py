"""Removes one conversation's contribution to the memories, and leaves what other sources support."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet

from memories.changes import topics
from memories.changes.purge import purge_memories
from memories.changes.writer import begin_change, lock_memories, update_memories
from memories.models import (
    Action,
    Change,
    Conversation,
    Evidence,
    FactDerivation,
    Kind,
    Memory,
    Origin,
    RunItem,
    Status,
    Tombstone,
)


@transaction.atomic
def retract_conversation(
    conversation: Conversation, change: Change, positions: Collection[int] | None = None
) -> None:
    """Purge the memories that only `conversation` supports, and delete its evidence for the others.

    With `positions`, only those messages are retracted, with the review cards that may summarize them. An
    approved experience card is the operator's, and only loses the evidence. A value that a retracted statement
    had replaced is served again. The user must be locked.
    """
    evidence = Evidence.objects.filter(conversation=conversation)
    if positions is not None:
        evidence = evidence.filter(Q(position__in=positions) | Q(memory__kind=Kind.REVIEW))
    memory_ids = set(evidence.values_list("memory", flat=True))
    if positions is None:
        memory_ids.update(conversation.memories.values_list("pk", flat=True))
    memories = list(lock_memories(Memory.objects.filter(pk__in=memory_ids), change))
    if purged_ids := _find_unsupported_ids(memories, evidence):
        _purge_and_restore_predecessors(purged_ids, change)
    kept_memories = list(Memory.objects.filter(pk__in=memory_ids))
    evidence.delete()
    for memory in kept_memories:
        _remove_occurrence(memory, conversation)
    _resolve_groups_again(Memory.objects.filter(pk__in=memory_ids), change)


def _find_unsupported_ids(memories: Collection[Memory], retracted_evidence: QuerySet[Evidence]) -> set[int]:
    """Return the ids of the `memories` that have no source but `retracted_evidence`, and of their updates.

    An update that carries a wording forward contains its text, so it cannot be kept.
    """
    other_evidence = Evidence.objects.filter(memory__in=memories).exclude(pk__in=retracted_evidence)
    unsupported_ids = {
        memory.pk
        for memory in memories
        if memory.origin in (Origin.REFLECTION, Origin.EXTERNAL)
        and not (memory.kind == Kind.EXPERIENCE and memory.reviewed)
    } - set(other_evidence.values_list("memory", flat=True))
    # A duplicate that an operator wrote or imported supports its merge target without evidence.
    duplicates = Memory.objects.filter(merged_into__in=unsupported_ids).exclude(pk__in=unsupported_ids)
    unsupported_ids -= set(duplicates.values_list("merged_into", flat=True))
    new_ids = set(unsupported_ids)
    while new_ids:
        updates = FactDerivation.objects.filter(source__in=new_ids)
        new_ids = set(updates.values_list("fact", flat=True)) - unsupported_ids
        unsupported_ids |= new_ids
    return unsupported_ids


def _purge_and_restore_predecessors(memory_ids: Collection[int], change: Change) -> None:
    """Purge `memory_ids` without judging them false: the user may state them again, and earlier values return."""
    begin_change(change, Action.PURGE)
    memories = Memory.objects.filter(pk__in=memory_ids)
    rows = list(memories.values_list("pk", "topic", "status"))
    # A purge follows these relations to memories that have sources of their own, so remove them first.
    FactDerivation.objects.filter(fact__in=memory_ids).exclude(source__in=memory_ids).delete()
    undecided_ids = [pk for pk, _topic, status in rows if status not in (Status.REJECTED, Status.FORGOTTEN)]
    memories.filter(pk__in=undecided_ids).update(text_key=F("pk"))
    update_memories(memories.exclude(topic=None), change, topic=None)

    purge_memories(memories, change)
    decided_ids = set(memory_ids) - set(undecided_ids)
    Tombstone.objects.filter(change=change).exclude(memory_id__in=decided_ids).update(text_keys=[])
    topics.restore_predecessors(
        [topic for _pk, topic, status in rows if topic and status == Status.ACTIVE], change
    )
    topics.clear_resolved_conflicts([topic for _pk, topic, _status in rows if topic], change)


def _remove_occurrence(memory: Memory, conversation: Conversation) -> None:
    """Recompute the count, time and first source of `memory`, whose evidence in `conversation` was deleted."""
    latest_at = memory.evidence.aggregate(latest_at=Max("occurred_at"))["latest_at"]
    memory.occurred_at = min(memory.occurred_at, latest_at or memory.created_at)
    if not memory.evidence.filter(conversation=conversation).exists():
        memory.times_seen = max(1, memory.times_seen - 1)
        if memory.kind != Kind.EXPERIENCE:  # an erasure finds a card by these links
            RunItem.objects.filter(memory=memory, run__conversation=conversation).delete()
            if memory.conversation_id == conversation.pk:
                memory.conversation_id = memory.evidence.values_list("conversation", flat=True).first()
                memory.run_id = None
    memory.save(update_fields=["occurred_at", "times_seen", "conversation", "run"])


def _resolve_groups_again(memories: QuerySet[Memory], change: Change) -> None:
    """Supersede those of `memories` that were active only because a retracted statement was the latest."""
    later_values = Memory.objects.filter(
        topic=OuterRef("topic"),
        status=Status.SUPERSEDED,
        merged_into=None,
        is_dated=True,
        occurred_at__gt=OuterRef("occurred_at"),
    )
    outdated = memories.filter(Exists(later_values), status=Status.ACTIVE).exclude(kind=Kind.EXPERIENCE)
    # An operator's approval after the later value was stored is a decision between the two.
    outdated = outdated.exclude(Exists(later_values.filter(created_at__lt=OuterRef("reviewed_at"))))
    if topic_by_id := dict(outdated.values_list("pk", "topic")):
        begin_change(change, Action.REVERT)
        topics.supersede_memories(Memory.objects.filter(pk__in=topic_by_id), change)
        topics.restore_predecessors(list(filter(None, topic_by_id.values())), change)
