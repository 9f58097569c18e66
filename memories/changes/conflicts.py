"""Writes that reflection makes to stored memories: it confirms, supersedes and rewords, but never deletes."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memories.changes import validation
from memories.changes.policy import build_auto_activation_filter, get_initial_status
from memories.changes.repeats import link_cards_to_facts
from memories.changes.topics import supersede_memories
from memories.changes.writer import (
    begin_change,
    build_add_flag_expression,
    build_remove_flags_expression,
    finish_change,
    lock_memories,
    to_queryset,
    update_memories,
)
from memories.models import PENDING_OR_ACTIVE_STATUSES, Action, Change, Evidence, Flag, Kind, Memory, Status
from memories.search import indexer

UNDATED_STATEMENT_TIME = datetime.min.replace(tzinfo=UTC)


def get_statement_time(memory: Memory) -> datetime:
    """Return the time by which `memory` is ordered against the memories that it contradicts.

    An undated import precedes every statement, and a time in the future counts as the time of arrival. A closed
    follow-up has the time of its closing, so that an earlier statement cannot reopen it.
    """
    if memory.kind == Kind.FOLLOW_UP and memory.expires_at and memory.is_expired:
        return max(memory.expires_at, min(memory.occurred_at, timezone.now()))
    if not memory.is_dated:
        return UNDATED_STATEMENT_TIME
    return memory.created_at if memory.occurred_at > timezone.now() else memory.occurred_at


def _is_later(first: Memory, second: Memory) -> bool:
    """Return whether `first` was stated after `second`, by `get_statement_time`."""
    return get_statement_time(first) > get_statement_time(second)


def confirm_memory(
    memory: Memory,
    change: Change,
    evidence: Evidence,
    *,
    is_new_occurrence: bool,
    occurred_at: datetime,
    **column_values: Any,
) -> None:
    """Record a repeated statement of `memory`: save `evidence`, and set `occurred_at` and `column_values`.

    `times_seen` is incremented if `is_new_occurrence`. A revision and a new version are created only if there
    are `column_values`, so that a repetition alone does not make an operator's open page stale.
    """
    memory_row = Memory.objects.filter(pk=memory.pk, bot=change.bot)
    memory_row.update(times_seen=F("times_seen") + int(is_new_occurrence), occurred_at=occurred_at)
    evidence.save()
    if column_values:
        begin_change(change, Action.REFLECT)
        update_memories(memory_row, change, **column_values)
    link_cards_to_facts([memory])


def close_memory(memory: Memory, change: Change, evidence: Evidence) -> None:
    """Expire `memory` at the time of `evidence`, the statement that it no longer applies, and save `evidence`."""
    begin_change(change, Action.REFLECT)
    closed_at = evidence.occurred_at
    update_memories(to_queryset([memory]), change, expires_at=closed_at, occurred_at=closed_at, is_dated=True)
    evidence.save()
    link_cards_to_facts([memory])


def raise_conflict(pending_memory: Memory, other: Memory, change: Change) -> None:
    """Add `pending_memory` to the conflict group of `other`, and give it the `conflict` flag.

    Neither memory's status changes.
    """
    begin_change(change, Action.REFLECT)
    _join_conflict_group(pending_memory, [other], change, can_activate=False)
    _flag_conflict([pending_memory], change)


def replace_memories(memory: Memory, replaced_memories: Sequence[Memory], change: Change) -> None:
    """Supersede `replaced_memories` and their conflict groups by `memory`, as an operator has decided."""
    members = _lock_conflict_groups(replaced_memories, change)
    group_id = _allocate_conflict_group_id()
    supersede_memories(to_queryset(members.values()).filter(status__in=PENDING_OR_ACTIVE_STATUSES), change)
    update_memories(to_queryset([memory, *members.values()]), change, topic=group_id)


def hold_restatements(memories: Sequence[Memory], change: Change) -> None:
    """Add the `after_purge` flag to the unreviewed `memories`, and set the active ones to pending.

    The flag means that they may repeat a purged or forgotten memory. Those that already have it are skipped.
    """
    targets = to_queryset(memories).filter(
        reviewed_at=None, status__in=[*PENDING_OR_ACTIVE_STATUSES, Status.SUPERSEDED]
    )
    if targets := to_queryset(targets.exclude(flags__contains=[Flag.AFTER_PURGE])):
        begin_change(change, Action.REFLECT)
        update_memories(targets, change, flags=build_add_flag_expression(Flag.AFTER_PURGE))
        update_memories(targets.filter(status=Status.ACTIVE), change, status=Status.PENDING)


def flag_duplicate(memory: Memory, original: Memory, change: Change) -> None:
    """Flag `memory` as a possible duplicate of `original`.

    If `original` is rejected, an unapproved `memory` also becomes pending.
    """
    begin_change(change, Action.REFLECT)
    target = to_queryset([memory])
    update_memories(
        target, change, flags=build_add_flag_expression(Flag.DUPLICATE), similar_to_id=original.pk
    )
    if original.status == Status.REJECTED and not memory.reviewed:
        update_memories(target, change, flags=build_add_flag_expression(Flag.RULED_ON), status=Status.PENDING)


def advance_occurred_at(memory: Memory, occurred_at: datetime) -> None:
    """Set the `occurred_at` of `memory` and mark it as dated, without creating a revision."""
    to_queryset([memory]).update(occurred_at=occurred_at, is_dated=True)


def mark_compared(targets: QuerySet[Memory]) -> None:
    """Clear `needs_comparison` on `targets`. It is not content, so no revision is created."""
    targets.update(needs_comparison=False)


def _lock_conflict_groups(memories: Sequence[Memory], change: Change) -> dict[int, Memory]:
    """Lock and return, by id, `memories` and the other members of their conflict groups."""
    group_ids = to_queryset(memories).exclude(topic=None).values_list("topic", flat=True)
    is_member = Q(pk__in=[memory.pk for memory in memories]) | Q(topic__in=list(group_ids))
    return lock_memories(Memory.objects.filter(is_member), change).in_bulk()


def resolve_conflict(
    memory: Memory, conflicting_memories: Sequence[Memory], change: Change, *, is_rule_based: bool = False
) -> Memory | None:
    """Activate, supersede or set to pending the newly stated `memory`, given its `conflicting_memories`.

    They and their conflict groups are joined into one group, in which the latest statement is active; but a
    memory that needs approval never supersedes an active one. `is_rule_based` means that no model confirmed
    the contradiction, so the active memory gets the `conflict` flag. Return the other memory that was active
    before the call, or None.
    """
    begin_change(change, Action.REFLECT)
    group_members = _lock_conflict_groups([memory, *conflicting_memories], change)
    if memory.pk not in group_members or group_members[memory.pk].status in (
        Status.REJECTED,
        Status.FORGOTTEN,
    ):
        return None
    memory = group_members.pop(memory.pk)
    can_activate = (
        memory.status == Status.ACTIVE
        or to_queryset([memory]).filter(build_auto_activation_filter(change.bot)).exists()
    )
    others = _join_conflict_group(memory, list(group_members.values()), change, can_activate=can_activate)
    active_memories = [other for other in others if other.status == Status.ACTIVE]
    pending_memories = [other for other in others if other.status == Status.PENDING]
    active_memory = max(active_memories, key=get_statement_time, default=None)

    if active_memory and _is_later(active_memory, memory):
        _supersede_incoming(memory, active_memory, change, is_rule_based=is_rule_based)
    elif can_activate:
        _supersede_existing(memory, active_memories, pending_memories, change, is_rule_based=is_rule_based)
    else:
        _set_incoming_pending(memory, active_memories, pending_memories, change)
    return active_memory


def _supersede_incoming(
    memory: Memory, active_memory: Memory, change: Change, *, is_rule_based: bool
) -> None:
    """Supersede `memory`, which is older than `active_memory`.

    Flag an unreviewed `active_memory` as a conflict if `is_rule_based` or if `memory` was reviewed.
    """
    if memory.status != Status.SUPERSEDED:
        supersede_memories(to_queryset([memory]), change)
    if (is_rule_based or memory.reviewed) and not active_memory.reviewed:
        _flag_conflict([active_memory], change)


def _supersede_existing(
    memory: Memory,
    active_memories: list[Memory],
    pending_memories: list[Memory],
    change: Change,
    *,
    is_rule_based: bool,
) -> None:
    """Activate `memory`, superseding `active_memories` and the `pending_memories` that are not newer.

    Flag the newer pending memories as conflicts. Flag `memory` if it replaces an active memory and either
    `is_rule_based` is set or an operator endorsed the replaced one.
    """
    older_pending = [other for other in pending_memories if not _is_later(other, memory)]
    supersede_memories(to_queryset(active_memories + older_pending), change)
    if memory.status != Status.ACTIVE:
        update_memories(
            to_queryset([memory]),
            change,
            status=Status.ACTIVE,
            flags=build_remove_flags_expression(Flag.CONFLICT),
        )
    if active_memories and (is_rule_based or any(map(_is_operator_endorsed, active_memories))):
        _flag_conflict([memory], change)
    _flag_conflict([other for other in pending_memories if other not in older_pending], change)


def _set_incoming_pending(
    memory: Memory, active_memories: list[Memory], pending_memories: list[Memory], change: Change
) -> None:
    """Set `memory` to pending, and flag it as a conflict if its group has active or pending members."""
    if memory.kind == Kind.REVIEW:  # a conversation has one review card, so older drafts need no review
        supersede_memories(
            to_queryset([other for other in pending_memories if not _is_later(other, memory)]),
            change,
        )
        pending_memories = []
    if memory.status != Status.PENDING:
        update_memories(to_queryset([memory]), change, status=Status.PENDING)
    if active_memories or pending_memories:
        _flag_conflict([memory], change)


def _join_conflict_group(
    memory: Memory, others: list[Memory], change: Change, *, can_activate: bool
) -> list[Memory]:
    """Put `memory` and `others` in one conflict group, and return the unmerged `others` that joined it.

    Two active memories may both be true, so they join one group only if `memory` supersedes all of them, which
    requires `can_activate`. Otherwise only one active memory and its group join.
    """
    active_memories = [other for other in others if other.status == Status.ACTIVE]
    if len(active_memories) > 1 and not (
        can_activate and all(not _is_later(other, memory) for other in active_memories)
    ):
        retained = max(
            active_memories,
            key=lambda other: (other.topic == memory.topic is not None, get_statement_time(other)),
        )
        excluded_group_ids = {other.topic or other.pk for other in active_memories if other != retained}
        others = [other for other in others if (other.topic or other.pk) not in excluded_group_ids]
    if others:
        group_id = (
            min((member.topic for member in [memory, *others] if member.topic), default=None)
            or _allocate_conflict_group_id()
        )
        update_memories(
            to_queryset([member for member in [memory, *others] if member.topic != group_id]),
            change,
            topic=group_id,
        )
    return [other for other in others if other.merged_into_id is None]


def _allocate_conflict_group_id() -> int:
    """Return a value from the memory id sequence, which equals no existing group id or memory id."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT nextval(pg_get_serial_sequence('memories_memory', 'id'))")
        return cursor.fetchone()[0]


def _is_operator_endorsed(memory: Memory) -> bool:
    """Return whether `memory` was approved or edited, or has an unresolved conflict."""
    # The successor inherits an unresolved conflict; otherwise the approved side would never be reviewed.
    return memory.reviewed or memory.edited or Flag.CONFLICT in memory.flags


def _flag_conflict(memories: list[Memory], change: Change) -> None:
    """Add the `conflict` flag, under `change`, to those of `memories` that lack it."""
    update_memories(
        to_queryset(memories).exclude(flags__contains=[Flag.CONFLICT]),
        change,
        flags=build_add_flag_expression(Flag.CONFLICT),
    )


def reword_memories(targets: QuerySet[Memory], change: Change, replacement: Memory) -> int:
    """Replace the content of `targets` with that of `replacement`, a re-run's result, and return the count.

    Unlike an edit, this clears the approval, so an active memory that needs one becomes pending.
    `example_queries` and `always_include` are preserved.
    """
    begin_change(change, Action.REFLECT)
    validation.normalize_memory(replacement)
    values = {name: getattr(replacement, name) for name in ("text", "text_key", "issue_type", "confidence")}
    memories = list(lock_memories(targets, change))
    for memory in memories:
        flags = [
            *replacement.flags,
            *(flag for flag in memory.flags if flag in (Flag.CONFLICT, Flag.DUPLICATE)),
        ]
        is_blocked = (
            memory.status == Status.ACTIVE
            and get_initial_status(change.bot, memory.kind, flags) == Status.PENDING
        )
        status = Status.PENDING if is_blocked else memory.status
        preserved_keys = memory.details.keys() & {"example_queries", "always_include"}
        details = replacement.details | {name: memory.details[name] for name in preserved_keys}
        update_memories(
            to_queryset([memory]),
            change,
            flags=flags,
            status=status,
            reviewed_at=None,
            details=details,
            **values,
        )
    indexer.index_memories(list(to_queryset(memories)))
    return finish_change(change, len(memories))
