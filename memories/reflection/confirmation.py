"""Rules for a draft that restates a stored memory: whether it counts, and which columns it revises."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from memories.changes.conflicts import get_statement_time
from memories.models import Flag, Kind, Memory, Status
from memories.reflection.drafts import MemoryDraft
from memories.reflection.matcher import MemoryMatcher


def is_new_occurrence(
    draft: MemoryDraft, memory: Memory, matcher: MemoryMatcher, served_ids: Collection[int]
) -> bool:
    """Return whether `draft` is a new statement of `memory`, rather than one that is already recorded.

    A message that was reflected on before or reposted is not new. Nor is a draft without a verified quote if
    `memory` is in `served_ids`, since it may only repeat the memory block.
    """
    evidence_rows = matcher.evidence_by_memory_id[memory.pk]
    if draft.kind == Kind.REVIEW:
        return not evidence_rows
    if draft.is_verified:
        return all(evidence.position != draft.source.position for evidence in evidence_rows)
    if memory.pk in served_ids:
        return False
    if draft.dated:
        return all(evidence.occurred_at != draft.occurred_at for evidence in evidence_rows)
    return not evidence_rows or _is_return_to_superseded_value(memory, matcher)


def _is_return_to_superseded_value(memory: Memory, matcher: MemoryMatcher) -> bool:
    """Return whether restating the superseded `memory` should reactivate it.

    True if this run did not restate its successor, and either the run has no conversation or the successor is
    unreviewed and has evidence in that conversation.
    """
    conflicting_memory = memory.get_conflicting_memory() if memory.status == Status.SUPERSEDED else None
    if conflicting_memory is None or conflicting_memory.pk in matcher.restated_ids:
        return False
    # Reposting an old conversation must not override a later conversation or an operator's decision.
    return matcher.run.conversation_id is None or (
        bool(matcher.evidence_by_memory_id[conflicting_memory.pk]) and not conflicting_memory.reviewed
    )


def get_confirmed_occurred_at(memory: Memory, draft: MemoryDraft) -> datetime:
    """Return the `occurred_at` that `memory` has after `draft` restates it, normally the later of the two.

    An undated import changes nothing, nor does a draft with a blocking flag unless `memory` has low
    confidence. A draft without such a flag gives a low-confidence `memory` its own time.
    """
    if draft.is_undated_import:
        return memory.occurred_at
    if Flag.LOW_CONFIDENCE in memory.flags and not draft.is_blocked:
        return draft.occurred_at  # its earlier, uncertain mentions do not count
    if draft.is_blocked and Flag.LOW_CONFIDENCE not in memory.flags:
        return memory.occurred_at  # a blocked draft does not advance a high-confidence memory's timestamp
    return max(get_statement_time(memory), draft.occurred_at)


def get_revised_values(memory: Memory, draft: MemoryDraft) -> dict[str, Any]:
    """Return the field values of `memory` that change when `draft` confirms it.

    A draft with no blocking flag clears `LOW_CONFIDENCE` and marks the memory as dated. One with a verified
    quote clears `UNVERIFIED`. One that meets both conditions and is later than `memory` also updates
    `expires_at` and `due_on`.
    """
    revised_values: dict[str, Any] = {}
    cleared_flags = {Flag.UNVERIFIED} if draft.is_verified else set()
    if Flag.LOW_CONFIDENCE in memory.flags and not draft.is_blocked:
        cleared_flags.add(Flag.LOW_CONFIDENCE)
        revised_values["confidence"] = draft.confidence
    if cleared_flags.intersection(memory.flags):
        revised_values["flags"] = [flag for flag in memory.flags if flag not in cleared_flags]
    if not (memory.is_dated or draft.is_blocked or draft.is_undated_import):
        revised_values["is_dated"] = True
    revisable_after = (memory.is_expired and memory.expires_at) or get_statement_time(memory)
    if draft.is_verified and not draft.is_blocked and draft.statement_time > revisable_after:
        if memory.expires_at and memory.expires_at != draft.expires_at:
            revised_values["expires_at"] = draft.expires_at
        if (draft.due_on or memory.is_expired) and memory.due_on != draft.due_on:
            revised_values["due_on"] = draft.due_on
    return revised_values
