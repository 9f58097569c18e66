"""Operator actions on memories: approve, reject, edit, retype, expire, keep both and merge."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from memories.changes import card_sources, topics, validation
from memories.changes.card_screening import find_personal_fields, require_no_personal_data
from memories.changes.examples import merge_matching_details
from memories.changes.repeats import inherit_card_links, reset_card_lines
from memories.changes.writer import (
    CONTENT_COLUMNS,
    begin_change,
    build_remove_flags_expression,
    finish_change,
    lock_memories,
    update_memories,
)
from memories.exceptions import DomainError
from memories.models import FACT_KINDS, Action, Change, Evidence, Flag, Kind, Memory, MemoryQuerySet, Status
from memories.search import indexer

EDITABLE_FIELDS = {"text", "details", "tags", "kind", "issue_type", "confidence", "expires_at"}


@transaction.atomic
def approve_memories(targets: QuerySet[Memory], change: Change) -> int:
    """Activate `targets`, clear their flags, supersede the memories they conflict with, and return the count.

    If several `targets` share a conflict group, only the newest stays active. Raise PersonalDataError if
    any is a card that holds personal data.
    """
    begin_change(change, Action.APPROVE)
    now = timezone.now()
    write_result = update_memories(
        targets, change, status=Status.ACTIVE, flags=[], reviewed_at=now, decided_at=now, merged_into_id=None
    )
    require_no_personal_data(write_result.withheld_cards)
    topics.enforce_one_active_per_group(write_result.conflict_group_ids, change, prefer_just_activated=True)
    return finish_change(change, write_result.row_count)


@transaction.atomic
def reject_memories(targets: QuerySet[Memory], change: Change) -> int:
    """Reject `targets`, restore the memories that they had superseded, and return the count."""
    begin_change(change, Action.REJECT)
    write_result = update_memories(targets, change, status=Status.REJECTED, reviewed_at=None)
    topics.restore_predecessors(write_result.active_conflict_group_ids, change)
    topics.clear_resolved_conflicts(write_result.conflict_group_ids, change)
    return finish_change(change, write_result.row_count)


@transaction.atomic
def edit_memories(
    targets: QuerySet[Memory], change: Change, *, and_approve: bool = False, **fields: Any
) -> int:
    """Set `fields` (any of `EDITABLE_FIELDS`; `details` is merged by key) on `targets` and return the count.

    The owner never changes, and the status only if `and_approve` is set. Raise PersonalDataError if an active
    card would hold personal data, and DomainError for other invalid content.
    """
    begin_change(change, Action.EDIT)
    memories = list(lock_memories(targets, change))
    reworded_ids, restated_ids = [], set()
    personal_fields: dict[int, Sequence[str]] = {}
    for memory in memories:
        values = _get_changed_values(memory, change, fields)
        if values.keys() & {"text", "details"}:
            restated_ids.add(memory.pk)
        if values.keys() & CONTENT_COLUMNS:
            reworded_ids.append(memory.pk)
            values |= {"edited": True, "decided_at": (now := timezone.now())}
            # Only an approval may serve a review card that its link to a fact withholds.
            if memory.status == Status.ACTIVE and memory.kind != Kind.REVIEW:
                values["reviewed_at"] = now
        if values:
            write_result = update_memories(Memory.objects.filter(pk=memory.pk), change, **values)
            personal_fields.update(write_result.withheld_cards)
    reworded_memories = list(Memory.objects.filter(pk__in=reworded_ids))
    restated_memories = [memory for memory in reworded_memories if memory.pk in restated_ids]
    # Editing an active card approves all of it, including the fields that were left unchanged.
    active_ids = {memory.pk for memory in memories if memory.status == Status.ACTIVE}
    approved_memories = [memory for memory in restated_memories if memory.pk in active_ids]
    require_no_personal_data(personal_fields | find_personal_fields(change.bot, approved_memories))
    indexer.index_memories(reworded_memories)
    reset_card_lines([memory for memory in restated_memories if memory.kind == Kind.REVIEW])
    if and_approve:
        return approve_memories(Memory.objects.filter(pk__in=[memory.pk for memory in memories]), change)
    return finish_change(change, len(memories))


def _get_changed_values(memory: Memory, change: Change, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Validate and normalize `fields`, and return the column values that differ from those of `memory`.

    Raise TypeError for a field outside `EDITABLE_FIELDS`, and DomainError for an invalid value.
    """
    if unknown_fields := fields.keys() - EDITABLE_FIELDS:
        raise TypeError(f"Fields not in EDITABLE_FIELDS: {', '.join(sorted(unknown_fields))}")
    kind = fields.get("kind", memory.kind)
    if kind != memory.kind and not (kind in FACT_KINDS and memory.kind in FACT_KINDS):
        raise DomainError(
            _("kind cannot change from %(old)s to %(new)s; both must be one of %(kinds)s.")
            % {"old": memory.kind, "new": kind, "kinds": ", ".join(FACT_KINDS)}
        )
    edited_memory = Memory(
        bot=change.bot,
        **{"kind": kind, "text": memory.text, "tags": memory.tags, "issue_type": memory.issue_type}
        | dict(fields)
        | {"details": memory.details | fields.get("details", {})},
    )
    has_example_list = isinstance(edited_memory.details.get("example_queries"), list)
    validation.normalize_memory(edited_memory)
    if has_example_list and "example_queries" in memory.details:
        edited_memory.details.setdefault("example_queries", [])  # an empty list is not regenerated
    columns = [*fields, "text_key"]
    return {
        name: getattr(edited_memory, name)
        for name in columns
        if getattr(edited_memory, name) != getattr(memory, name)
    }


@transaction.atomic
def retype_memories(targets: MemoryQuerySet, change: Change, issue_type: str) -> int:
    """Set `issue_type` on the experience cards among `targets`, and return their count."""
    validation.check_issue_type(issue_type)
    begin_change(change, Action.RETYPE)
    return finish_change(change, update_memories(targets.cards(), change, issue_type=issue_type).row_count)


@transaction.atomic
def expire_memories(targets: QuerySet[Memory], change: Change, expires_at: datetime | None = None) -> int:
    """Expire `targets` at `expires_at`, or now, and return the count. This also completes a follow-up."""
    begin_change(change, Action.EXPIRE)
    return finish_change(
        change, update_memories(targets, change, expires_at=expires_at or timezone.now()).row_count
    )


@transaction.atomic
def keep_both_memories(newer: QuerySet[Memory], older: QuerySet[Memory], change: Change) -> int:
    """Approve two conflicting or duplicate memories, after unlinking `newer` from `older`; return the count.

    Each QuerySet selects one memory. Raise StaleVersionError if either is empty.
    """
    begin_change(change, Action.KEEP_BOTH)
    first, second = lock_memories(newer, change).first(), lock_memories(older, change).first()
    if not (first and second):
        return finish_change(change, 0)
    update_memories(Memory.objects.filter(pk=first.pk), change, topic=None, similar_to_id=None)
    return approve_memories(Memory.objects.filter(pk__in=[first.pk, second.pk]), change)


@transaction.atomic
def merge_memories(duplicates: QuerySet[Memory], change: Change, *, target_ids: Mapping[int, int]) -> int:
    """Merge each of `duplicates` into the memory with id `target_ids[duplicate.pk]`, and return the merged count.

    The duplicate is superseded, and the target gains its evidence, `times_seen` and example queries. Raise
    DomainError if their owners differ, one is a review card, or an id is both a key and a value of `target_ids`.
    """
    begin_change(change, Action.MERGE)
    if not target_ids.keys().isdisjoint(target_ids.values()):
        raise DomainError(_("A memory cannot be both a source and a target of one merge."))
    merge_targets = lock_memories(
        Memory.objects.filter(pk__in=set(target_ids.values()), merged_into=None), change
    ).in_bulk()
    merged_memories = [
        memory
        for memory in lock_memories(duplicates.filter(pk__in=list(target_ids), merged_into=None), change)
        if target_ids[memory.pk] in merge_targets
    ]
    added_occurrence_counts: Counter[int] = Counter()
    for memory in merged_memories:
        merge_target = merge_targets[target_ids[memory.pk]]
        if memory.user_id != merge_target.user_id or Kind.REVIEW in (memory.kind, merge_target.kind):
            raise DomainError(_("Only facts about the same user, or two experience cards, can be merged."))
        added_occurrence_counts[merge_target.pk] += memory.times_seen
    update_memories(
        Memory.objects.filter(pk__in=[memory.pk for memory in merged_memories]),
        change,
        status=Status.SUPERSEDED,
        flags=build_remove_flags_expression(Flag.DUPLICATE, Flag.CONFLICT),
        merged_into_id=_build_case_by_id({memory.pk: target_ids[memory.pk] for memory in merged_memories}),
    )
    is_similar_to_merged = Q(similar_to__in=[memory.pk for memory in merged_memories])
    update_memories(
        Memory.objects.filter(pk__in=list(added_occurrence_counts)),
        change,
        times_seen=F("times_seen") + _build_case_by_id(added_occurrence_counts),
        flags=Case(
            When(is_similar_to_merged, then=build_remove_flags_expression(Flag.DUPLICATE)), default=F("flags")
        ),
    )
    inherit_card_links({memory.pk: target_ids[memory.pk] for memory in merged_memories})
    _merge_card_details(merged_memories, merge_targets, target_ids, change)
    _transfer_conflict_groups(
        merged_memories, {pk: merge_targets[pk] for pk in added_occurrence_counts}, target_ids, change
    )
    evidence_copies = list(Evidence.objects.filter(memory__in=merged_memories))
    for evidence in evidence_copies:
        evidence.pk, evidence.memory_id, evidence.copied_by = None, target_ids[evidence.memory_id], change
    Evidence.objects.bulk_create(evidence_copies)
    return finish_change(change, len(merged_memories))


def _merge_card_details(
    duplicates: list[Memory],
    merge_targets: Mapping[int, Memory],
    target_ids: Mapping[int, int],
    change: Change,
) -> None:
    """Add the sources, example queries and `always_include` of `duplicates` to their `merge_targets`.

    Raise PersonalDataError if that would add personal data to an active card.
    """
    duplicate_cards = [duplicate for duplicate in duplicates if duplicate.kind == Kind.EXPERIENCE]
    # An operator may have reworded the target from the duplicate, before the two shared any source.
    edited_cards = [card for card in merge_targets.values() if card.edited and card.status == Status.ACTIVE]
    known_fields = find_personal_fields(change.bot, edited_cards)
    card_sources.inherit_sources(duplicate_cards, target_ids)
    personal_fields: dict[int, Sequence[str]] = {
        pk: fields
        for pk, fields in find_personal_fields(change.bot, edited_cards).items()
        if fields != known_fields.get(pk)
    }
    duplicates_by_target = defaultdict(list)
    for duplicate in duplicates:
        duplicates_by_target[merge_targets[target_ids[duplicate.pk]]].append(duplicate)
    updated_cards = []
    for target, sources in duplicates_by_target.items():
        if (details := merge_matching_details(target, sources)) != target.details:
            target.details = details
            write_result = update_memories(Memory.objects.filter(pk=target.pk), change, details=details)
            personal_fields.update(write_result.withheld_cards)
            updated_cards.append(target)
    require_no_personal_data(personal_fields)
    if updated_cards:
        indexer.index_memories(updated_cards)


def _transfer_conflict_groups(
    duplicates: list[Memory],
    merge_targets: Mapping[int, Memory],
    target_ids: Mapping[int, int],
    change: Change,
) -> None:
    """Move each merge target, with its conflict group, into the conflict group of its duplicate."""
    group_ids = []
    for memory in duplicates:
        merge_target = merge_targets[target_ids[memory.pk]]
        if memory.topic is not None and memory.topic != merge_target.topic:
            in_target_group = (
                Q(pk=merge_target.pk) if merge_target.topic is None else Q(topic=merge_target.topic)
            )
            update_memories(Memory.objects.filter(in_target_group), change, topic=memory.topic)
            merge_target.topic = memory.topic
            group_ids.append(memory.topic)
    topics.enforce_one_active_per_group(group_ids, change, prefer_just_activated=False)


def _build_case_by_id(values: Mapping[int, int]) -> Case:
    """Return an SQL expression for `values[pk]`, which is 0 for any other row."""
    return Case(*(When(pk=pk, then=Value(value)) for pk, value in values.items()), default=Value(0))
