"""Resolves the facts that each line of a review card draft relies on, after the run's facts are merged."""

from collections.abc import Mapping

from memories import changes
from memories.changes.repeats import reset_card_lines
from memories.models import FACT_KINDS, Memory, RunItem
from memories.models.choices import CardLine
from memories.reflection.drafts import TEXTLESS_REASONS, MemoryDraft
from memories.reflection.matcher import MemoryMatcher


def drop_unstorable_lines(card: MemoryDraft, item_by_handle: Mapping[int, RunItem]) -> RunItem.Reason | None:
    """Remove the lines of the review `card` that rely on a fact refused as a blocked topic.

    Return the reason to refuse the whole card, or None. It is refused if the run repeated a purged or
    forgotten fact, or if its summary may rely on a blocked one. `item_by_handle` has the outcome of each
    draft merged so far, by the draft's temporary id.
    """
    reason_by_handle = {
        handle: RunItem.Reason(item.reason)
        for handle, item in item_by_handle.items()
        if item.kind in FACT_KINDS and item.reason in TEXTLESS_REASONS
    }
    for reason in reason_by_handle.values():
        if reason != RunItem.Reason.BLOCKED_TOPIC or card.relies_on is None:
            return reason
    for line, handles in (card.relies_on or {}).items():
        if reason_by_handle.keys().isdisjoint(handles):
            continue
        if line == CardLine.SUMMARY:
            return RunItem.Reason.BLOCKED_TOPIC
        if line == CardLine.TAGS:
            card.tags = []
        card.details.pop(line, None)
    return None


def link_lines(
    card: Memory, draft: MemoryDraft, item_by_handle: Mapping[int, RunItem], matcher: MemoryMatcher
) -> None:
    """Record which stored facts each line of the review `card`, just stored from `draft`, relies on.

    `item_by_handle` has the outcome of each merged draft, by its temporary id. Any line is assumed to rely on
    any linked fact if a line refers to an unmerged draft, or if the conversation asks to forget a fact.
    """
    memory_id_by_handle = {
        handle: item.memory_id for handle, item in item_by_handle.items() if item.kind in FACT_KINDS
    }
    forget_targets = [matcher.resolve_handle(request.target_id) for request in matcher.forget_requests]
    stated_ids = {*filter(None, memory_id_by_handle.values()), *(fact.pk for fact in forget_targets if fact)}
    handles = {handle for line_handles in (draft.relies_on or {}).values() for handle in line_handles}
    has_unmerged_handle = any(handle < 0 and handle not in item_by_handle for handle in handles)
    relies_on = None
    if draft.relies_on is not None and not has_unmerged_handle:
        relies_on = {
            line: [pk for handle in line_handles if (pk := memory_id_by_handle.get(handle, handle))]
            for line, line_handles in draft.relies_on.items()
        }
    changes.link_card_lines(card, relies_on, stated_ids)
    if matcher.forget_requests:
        reset_card_lines([card])
