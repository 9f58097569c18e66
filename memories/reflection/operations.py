"""Applies the operations that store no new fact: closing a memory, and forgetting one at its user's request."""

from django.db.models import Q

from memories import changes
from memories.changes import conflicts
from memories.changes.conflicts import get_statement_time
from memories.models import Change, Evidence, Memory, Origin, Outcome, RunItem, Status
from memories.reflection.drafts import MemoryDraft
from memories.reflection.matcher import MemoryMatcher
from memories.reflection.removals import filter_resembling_forgotten


def close_target(draft: MemoryDraft, matcher: MemoryMatcher, change: Change) -> RunItem:
    """Expire the memory `draft.target_id` at the time of the draft's quote. Return the unsaved run item.

    If that memory is superseded, its active successor is expired instead. A memory stated after `draft` is
    unchanged. If the memory is approved or edited, or `draft` has a blocking flag, the closure is only
    proposed, as a conflict for an operator.
    """
    target = matcher.resolve_handle(draft.target_id)
    if target and target.status == Status.SUPERSEDED:
        successor = target.get_conflicting_memory()
        target = successor if successor and successor.status == Status.ACTIVE else target
    item = RunItem(run=matcher.run, kind=draft.kind, outcome=Outcome.KNOWN, memory=target)
    if target is None or target.status == Status.FORGOTTEN:
        return item
    target.refresh_from_db()
    item.text, item.quote = target.text, draft.source.quote
    if target.status not in (Status.ACTIVE, Status.PENDING) or target.is_expired:
        return item
    if _is_closure_overruled(draft, target, matcher):
        return item
    if get_statement_time(target) > draft.statement_time:
        item.outcome = Outcome.OUTDATED
    elif target.reviewed or target.edited or draft.is_blocked:
        item.outcome, item.rival = Outcome.CONFLICT, target
        item.memory = _propose_closure(draft, target, matcher, change)
    else:
        item.outcome = Outcome.CLOSED
        conflicts.close_memory(target, change, draft.make_evidence(matcher.run, target))
        target.refresh_from_db()
    return item


def _propose_closure(draft: MemoryDraft, target: Memory, matcher: MemoryMatcher, change: Change) -> Memory:
    """Return the pending memory by which an operator can approve closing `target`, creating it if needed.

    It has the quote of `draft` as its text, is already expired, and conflicts with `target`. Approving it
    supersedes `target`, after which neither is served.
    """
    run = matcher.run
    closures = Memory.objects.filter(
        ~Q(topic=None), bot=run.bot, topic=target.topic, status=Status.PENDING, expires_at__isnull=False
    )
    if closure := next((memory for memory in closures if memory.is_expired), None):
        return closure
    closure = Memory(
        user_id=run.user_id,
        kind=target.kind,
        text=draft.source.quote,
        status=Status.PENDING,
        confidence=draft.confidence,
        occurred_at=draft.occurred_at,
        expires_at=draft.occurred_at,
        origin=Origin.REFLECTION,
        run=run,
        conversation_id=run.conversation_id,
    )
    changes.create_memories([closure], change, [draft.make_evidence(run, closure)])
    # The quote may restate `target`, so the closure is purged and forgotten with it.
    changes.link_derived_fact(closure, [target])
    conflicts.raise_conflict(closure, target, change)
    return closure


def forget_target(draft: MemoryDraft, matcher: MemoryMatcher, change: Change) -> RunItem:
    """Forget the memory `draft.target_id` and its conflict group, even if approved; return the run item.

    A memory stated after the request is not forgotten. It needs review if it repeats what the request
    covered, as it would if the conversations had arrived in order. `change` is the FORGET history entry.
    """
    run, target = matcher.run, matcher.resolve_handle(draft.target_id)
    item = RunItem(run=run, kind=draft.kind, outcome=Outcome.KNOWN, memory=target)
    if target is None:
        item.unmatched_forget_at = draft.occurred_at
        return item
    target.refresh_from_db()
    if target.status == Status.FORGOTTEN or _is_restored_since(draft, target):
        return item
    is_wording = Q(pk=target.pk) | Q(topic=target.topic) if target.topic else Q(pk=target.pk)
    wordings = list(run.bot.memories.unforgotten().filter(is_wording, user=run.user_id))
    earlier_wordings = [memory for memory in wordings if get_statement_time(memory) <= draft.occurred_at]
    if earlier_wordings:
        # The request may repeat the fact, so it is evidence that is redacted with the other quotes.
        draft.make_evidence(run, target if target in earlier_wordings else earlier_wordings[0]).save()
        changes.forget_memories(changes.to_queryset(earlier_wordings), change, requested_at=draft.occurred_at)
    later_wordings = [memory for memory in wordings if memory not in earlier_wordings]
    conflicts.hold_restatements(_filter_restatements(draft, later_wordings, matcher), change)
    if target in earlier_wordings:
        item.outcome = Outcome.FORGOTTEN
    elif earlier_wordings:
        item.outcome, item.memory = Outcome.FORGOTTEN, earlier_wordings[0]
    else:
        item.outcome, item.unmatched_forget_at = Outcome.OUTDATED, draft.occurred_at
    return item


def _filter_restatements(
    request: MemoryDraft, later_wordings: list[Memory], matcher: MemoryMatcher
) -> list[Memory]:
    """Return the `later_wordings` that have evidence from before `request`, or resemble a forgotten fact.

    `later_wordings` are the memories in the target's conflict group that were stated after the forget
    `request`.
    """
    if not later_wordings:
        return []
    earlier_evidence = Evidence.objects.filter(
        memory__in=later_wordings, occurred_at__lte=request.occurred_at
    )
    restated_ids = set(earlier_evidence.values_list("memory", flat=True))
    drafts = [MemoryDraft.from_memory(memory) for memory in later_wordings]
    restated_ids |= {
        draft.handle for draft in filter_resembling_forgotten(matcher.run.bot, matcher.run.user_id, drafts)
    }
    return [memory for memory in later_wordings if memory.pk in restated_ids]


def _is_restored_since(request: MemoryDraft, target: Memory) -> bool:
    """Return whether an operator restored the forgotten `target` after `request`, which a re-run must not undo."""
    restorations = target.revisions.filter(before__status=Status.FORGOTTEN)
    return restorations.filter(change__created_at__gt=request.occurred_at).exists()


def _is_closure_overruled(request: MemoryDraft, target: Memory, matcher: MemoryMatcher) -> bool:
    """Return whether an operator kept `target` open after an earlier run processed this close `request`.

    That run either expired `target` or proposed to, and a re-run must not repeat it.
    """
    requested_ids = {
        pk
        for pk, evidence_rows in matcher.evidence_by_memory_id.items()
        if any(row.position == request.source.position for row in evidence_rows)
    }
    if target.pk in requested_ids and target.revisions.filter(after__has_key="expires_at").exists():
        return True
    return any(
        memory.pk != target.pk and memory.text == request.source.quote and memory.is_expired
        for pk in requested_ids
        if (memory := matcher.memories.get(pk))
    )
