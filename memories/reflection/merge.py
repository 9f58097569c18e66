"""Merges one run's drafts into the stored memories and reports the outcome of each."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from django.db import connection, transaction
from django.utils import timezone

from memories import changes, consent
from memories.changes.conflicts import get_statement_time
from memories.changes.policy import get_initial_status
from memories.models import (
    FACT_KINDS,
    Action,
    Change,
    Flag,
    Import,
    Kind,
    Memory,
    Origin,
    Outcome,
    Run,
    RunItem,
    Status,
    Trigger,
)
from memories.reflection import card_lines, comparison, confirmation, operations
from memories.reflection.drafts import TEXTLESS_REASONS, MemoryDraft
from memories.reflection.matcher import MemoryMatcher, is_rejected_or_edited

MAX_COMPARISON_ROUNDS = 3
CARDS_ADVISORY_LOCK_ID = 0x63617264
REFLECTION_ACTOR = "reflection"  # `Change.actor` of a merge


@contextmanager
def compare_and_lock_drafts(
    run: Run, drafts: Sequence[MemoryDraft], comparator: comparison.Comparator | None
) -> Iterator[None]:
    """Compare `drafts` with the stored memories, then yield in a transaction that holds the merge locks.

    `comparator` is never called while a lock is held. If another worker stores a new candidate meanwhile, the
    locks are released and the comparison is repeated, up to `MAX_COMPARISON_ROUNDS` rounds. Rules decide for
    the drafts that are still stale then, and for all if `comparator` is None. Raise `ConsentError` if the
    run's user does not consent.
    """
    _prepare_drafts(run, drafts)
    comparison.select_candidates(run.bot, run.user_id, drafts, run.conversation_id)
    for remaining_rounds in reversed(range(MAX_COMPARISON_ROUNDS)):
        if comparator:
            comparison.compare_drafts(run.bot, drafts, comparator)
        with transaction.atomic():
            _acquire_merge_locks(run, drafts)
            stale_drafts = comparison.select_candidates(run.bot, run.user_id, drafts, run.conversation_id)
            if comparator and stale_drafts and remaining_rounds:
                continue
            yield
            return


def _prepare_drafts(run: Run, drafts: Sequence[MemoryDraft]) -> None:
    """Give each of `drafts` a temporary negative id (`handle`) if it has none, and correct its timestamp.

    A future `occurred_at` becomes the time of receipt. Drafts from an imported conversation that had no
    timestamps get `is_undated_import`.
    """
    now, conversation = timezone.now(), run.conversation
    lowest_handle = min((draft.handle for draft in drafts), default=0)
    for number, draft in enumerate(drafts, 1):
        draft.handle = draft.handle or lowest_handle - number
        if conversation and conversation.imported_by_id and draft.is_verified:
            draft.is_undated_import = conversation.started_at == conversation.received_at
        if draft.occurred_at > now:
            draft.occurred_at = conversation.received_at if conversation else now


def _acquire_merge_locks(run: Run, drafts: Sequence[MemoryDraft]) -> None:
    """Lock the run's user and, if `drafts` has an experience card, take the bot's advisory lock for cards.

    Raise `ConsentError` if the user does not consent.
    """
    consent.lock_consenting_users(run.bot, [run.user_id])
    if any(draft.kind == Kind.EXPERIENCE for draft in drafts):
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_advisory_xact_lock(%s, %s::integer)", [CARDS_ADVISORY_LOCK_ID, run.bot_id]
            )


def merge_drafts(
    run: Run, drafts: Sequence[MemoryDraft], served_ids: Collection[int] = (), change: Change | None = None
) -> list[RunItem]:
    """Store, refuse or apply each of `drafts` to a stored memory; return an unsaved `RunItem` each, in order.

    Call it inside `compare_and_lock_drafts`. `served_ids` are the memories served in the run's conversation,
    which an unverified draft cannot confirm. `change` defaults to a new history entry for `run`.
    """
    change = change or Change(bot=run.bot, action=Action.REFLECT, actor=REFLECTION_ACTOR, run=run)
    merger = _DraftMerger(
        run, MemoryMatcher(run, [draft for draft in drafts if not draft.refused]), change, served_ids
    )
    # Requests to forget are applied last, so that they reach what this run stores too.
    forget_requests = merger.matcher.forget_requests
    item_by_handle = {
        draft.handle: merger.merge_draft(draft) for draft in drafts if draft not in forget_requests
    }
    forget_change = Change(bot=run.bot, actor=change.actor, run=run)
    for draft in forget_requests:
        item_by_handle[draft.handle] = operations.forget_target(draft, merger.matcher, forget_change)
    items = [item_by_handle[draft.handle] for draft in drafts]
    if forget_requests:
        _clear_forgotten_text(items)
    return items


def _clear_forgotten_text(items: Sequence[RunItem]) -> None:
    """Clear the text and quote of the unsaved `items` that are review cards or refer to a forgotten memory."""
    memory_ids = {pk for item in items for pk in (item.memory_id, item.rival_id) if pk}
    forgotten_ids = set(
        Memory.objects.filter(pk__in=memory_ids, status=Status.FORGOTTEN).values_list("pk", flat=True)
    )
    for item in items:
        if item.kind == Kind.REVIEW or not item.memory_id or forgotten_ids & {item.memory_id, item.rival_id}:
            item.text = item.quote = ""


def has_removed_text(items: Sequence[RunItem]) -> bool:
    """Return whether the model's reply for `items` may repeat purged, forgotten or blocked text.

    True if an item is a forget request, or was refused and had its text and quote cleared.
    """
    return any(
        (
            item.outcome == Outcome.REFUSED
            and not (item.text or item.quote)
            and item.reason != RunItem.Reason.EMPTY
        )
        or item.outcome == Outcome.FORGOTTEN
        or item.unmatched_forget_at
        for item in items
    )


def store_draft(
    draft: MemoryDraft,
    matcher: MemoryMatcher,
    change: Change,
    *,
    has_conflicts: bool,
    imported_by: Import | None = None,
    rejected_memory: Memory | None = None,
) -> Memory:
    """Insert `draft` as a memory with its initial status, register it with `matcher` and return it.

    The memory is flagged if it is a likely duplicate, unless `has_conflicts`; the caller resolves conflicts.
    It stays pending if it restates `rejected_memory`, or may repeat a rejected, edited or removed one. It is
    attributed to `matcher.run` and gets an `Evidence` row, unless it comes from the import `imported_by`.
    """
    run = matcher.run
    memory = draft.to_memory(run.bot)
    memory.user_id = None if draft.kind == Kind.EXPERIENCE else run.user_id
    if imported_by:
        memory.origin, memory.imported_by = Origin.IMPORT, imported_by
    else:
        memory.origin = Origin.EXTERNAL if run.trigger == Trigger.EXTERNAL else Origin.REFLECTION
        memory.run, memory.conversation_id = run, run.conversation_id
        memory.imported_by_id = run.conversation.imported_by_id if run.conversation else None
    decided_memory = rejected_memory or matcher.find_related_decision(draft)
    likely_duplicate = None if has_conflicts else matcher.find_likely_duplicate(draft)
    if likely_duplicate and likely_duplicate.status == Status.REJECTED:
        decided_memory = decided_memory or likely_duplicate
    if (duplicate := decided_memory or likely_duplicate) and not (rejected_memory and has_conflicts):
        memory.similar_to, memory.flags = duplicate, [*memory.flags, Flag.DUPLICATE]
    if decided_memory:
        memory.flags.append(Flag.RULED_ON)
    if matcher.removals.may_repeat_removal(draft) and Flag.AFTER_PURGE not in memory.flags:
        memory.flags.append(Flag.AFTER_PURGE)
    memory.status = get_initial_status(run.bot, memory.kind, memory.flags)
    memory.needs_comparison = (
        draft.kind in FACT_KINDS
        and not draft.judged
        and matcher.has_uncompared_facts(draft)
        and not decided_memory
    )
    evidence_rows = [] if imported_by else [draft.make_evidence(run, memory)]
    changes.create_memories([memory], change, evidence_rows)
    matcher.register_memory(draft, memory)
    matcher.evidence_by_memory_id[memory.pk] += evidence_rows
    return memory


class _DraftMerger:
    """Merges the drafts of one run in order; each draft is matched against the results of the earlier ones."""

    def __init__(self, run: Run, matcher: MemoryMatcher, change: Change, served_ids: Collection[int]) -> None:
        self.run, self.matcher, self.change, self.served_ids = run, matcher, change, served_ids
        self.item_by_handle: dict[int, RunItem] = {}

    def merge_draft(self, draft: MemoryDraft) -> RunItem:
        """Refuse `draft`, apply it to a stored memory, or store it as a new one. Return the unsaved run item."""
        if draft.refused:
            item = self._refuse_draft(draft, draft.refused)
        elif draft.operation == "close":
            item = operations.close_target(draft, self.matcher, self.change)
        else:
            item = self._merge_statement(draft)
        self.item_by_handle[draft.handle] = item
        if item.memory:  # a later operation may refer to a refused draft
            self.matcher.memory_by_handle.setdefault(draft.handle, item.memory)
        return item

    def _merge_statement(self, draft: MemoryDraft) -> RunItem:
        """Refuse `draft`, match it to a stored memory, or store it as a new one; return the unsaved run item.

        `draft` is a fact or a card, not a close or forget operation.
        """
        matcher = self.matcher
        if (removal := matcher.removals.find_removal_by_wording(draft)) and removal.memory:
            self._record_forgotten_occurrence(draft, removal.memory)
            return self._refuse_draft(draft, removal.reason, removal.memory)
        if memory := matcher.find_equivalent_memory(draft):
            if memory.status != Status.REJECTED:
                return self._confirm_memory(draft, memory)
            if memory.pk in self.served_ids or not matcher.is_stated_after_rejection(draft, memory):
                return self._refuse_draft(draft, RunItem.Reason.REJECTED, memory)
            return self._create_fact(draft, rejected_memory=memory)
        if decision := matcher.find_blocking_decision(draft):
            return self._refuse_draft(draft, *decision)
        memory = matcher.reworded_memory_by_handle.get(draft.handle)
        if memory and not is_rejected_or_edited(memory):
            matcher.register_memory(draft, memory)
            return self._make_run_item(draft, Outcome.REWORDED if self.run.preview else Outcome.KNOWN, memory)
        return self._create_review_card(draft) if draft.kind == Kind.REVIEW else self._create_fact(draft)

    def _record_forgotten_occurrence(self, draft: MemoryDraft, memory: Memory) -> None:
        """Save the quote of `draft` as evidence of the forgotten `memory`, so that its purge redacts it."""
        if draft.is_verified and confirmation.is_new_occurrence(draft, memory, self.matcher, ()):
            evidence = draft.make_evidence(self.run, memory)
            changes.confirm_memory(
                memory, self.change, evidence, is_new_occurrence=False, occurred_at=memory.occurred_at
            )

    def _create_fact(self, draft: MemoryDraft, rejected_memory: Memory | None = None) -> RunItem:
        """Store the fact or experience card `draft`, resolve its conflicts, and return the unsaved run item.

        `rejected_memory` is the rejected memory that `draft` restates, if any.
        """
        conflicting_memories, is_rule_based = self.matcher.find_conflicting_memories(draft)
        if rejected_memory and rejected_memory.topic:  # it contradicts whatever the operator kept instead
            conflicting_memories = [*conflicting_memories, rejected_memory]
        item = self._create_memory(
            draft, conflicting_memories, is_rule_based=is_rule_based, rejected_memory=rejected_memory
        )
        if draft.is_merged_wording and item.memory:
            changes.link_derived_fact(item.memory, self.matcher.find_replaced_memories(draft))
        return item

    def _create_review_card(self, draft: MemoryDraft) -> RunItem:
        """Store `draft` as a review card that supersedes the earlier cards on the same messages.

        Nothing is stored if an operator reviewed an earlier card that is at least as recent, or if the card may
        repeat a fact that was refused as purged, forgotten or blocked.
        """
        earlier_cards = self.matcher.find_memories_with_same_source(draft)
        for card in earlier_cards:
            if card.reviewed and card.occurred_at >= draft.occurred_at:
                return self._make_run_item(draft, Outcome.KNOWN, card)
        if reason := card_lines.drop_unstorable_lines(draft, self.item_by_handle):
            return self._refuse_draft(draft, reason)
        if self.matcher.removals.has_purged_fact:
            draft.add_flag(Flag.AFTER_PURGE)
        item = self._create_memory(draft, earlier_cards, is_rule_based=False)
        assert item.memory
        card_lines.link_lines(item.memory, draft, self.item_by_handle, self.matcher)
        return item

    def _create_memory(
        self,
        draft: MemoryDraft,
        conflicting_memories: list[Memory],
        *,
        is_rule_based: bool,
        rejected_memory: Memory | None = None,
    ) -> RunItem:
        """Store `draft`, resolve its conflict with any `conflicting_memories`, and return the run item.

        Its outcome is ADDED or, against an active memory, REPLACED, CONFLICT or OUTDATED. `is_rule_based`
        means that no model confirmed the conflict. `rejected_memory` is a rejected memory that `draft`
        restates.
        """
        memory = store_draft(
            draft,
            self.matcher,
            self.change,
            has_conflicts=bool(conflicting_memories),
            rejected_memory=rejected_memory,
        )
        if not conflicting_memories:
            return self._make_run_item(draft, Outcome.ADDED, memory)
        return self._resolve_conflict(
            draft, memory, conflicting_memories, Outcome.ADDED, is_rule_based=is_rule_based
        )

    def _confirm_memory(self, draft: MemoryDraft, memory: Memory) -> RunItem:
        """Record `draft` as further evidence for the equivalent `memory`, and return a MERGED run item.

        If `draft` is already recorded, write nothing and return a KNOWN item. If the memory's confidence,
        timestamp or conflicting memories changed, its conflict is resolved again, which may change the
        outcome.
        """
        self.matcher.register_memory(draft, memory)
        if not confirmation.is_new_occurrence(draft, memory, self.matcher, self.served_ids):
            return self._make_run_item(draft, Outcome.KNOWN, memory)
        revised_values = confirmation.get_revised_values(memory, draft)
        evidence_rows = self.matcher.evidence_by_memory_id[memory.pk]
        is_confidence_raised = "confidence" in revised_values
        occurred_at = confirmation.get_confirmed_occurred_at(memory, draft)
        evidence = draft.make_evidence(self.run, memory)
        # A conversation counts once towards `times_seen`.
        is_new_conversation = not evidence_rows or self.run.conversation_id is None
        changes.confirm_memory(
            memory,
            self.change,
            evidence,
            is_new_occurrence=is_new_conversation,
            occurred_at=occurred_at,
            **revised_values,
        )
        evidence_rows.append(evidence)
        conflicting_memories = self.matcher.find_conflicting_memories(draft)[0] if draft.replaces else []
        if (
            is_confidence_raised
            or conflicting_memories
            or (memory.topic and occurred_at > get_statement_time(memory))
        ):
            is_rule_based = not (draft.judged or draft.is_verified)
            return self._resolve_conflict(
                draft, memory, conflicting_memories, Outcome.MERGED, is_rule_based=is_rule_based
            )
        memory.refresh_from_db()
        return self._make_run_item(draft, Outcome.MERGED, memory)

    def _resolve_conflict(
        self,
        draft: MemoryDraft,
        memory: Memory,
        conflicting_memories: list[Memory],
        default_outcome: Outcome,
        *,
        is_rule_based: bool,
    ) -> RunItem:
        """Activate, supersede or set to pending `memory`, given `conflicting_memories`; return the run item.

        Its outcome is REPLACED if `memory` is now active, CONFLICT if pending and OUTDATED if superseded, or
        `default_outcome` if no other memory was active.
        """
        active_memory = changes.resolve_conflict(
            memory, conflicting_memories, self.change, is_rule_based=is_rule_based
        )
        memory.refresh_from_db()
        outcome_by_status: dict[str, Outcome] = {
            Status.ACTIVE: Outcome.REPLACED,
            Status.PENDING: Outcome.CONFLICT,
            Status.SUPERSEDED: Outcome.OUTDATED,
        }
        item = self._make_run_item(
            draft,
            outcome_by_status.get(memory.status, default_outcome) if active_memory else default_outcome,
            memory,
        )
        item.rival = active_memory
        return item

    def _refuse_draft(
        self, draft: MemoryDraft, reason: RunItem.Reason, memory: Memory | None = None
    ) -> RunItem:
        """Return a REFUSED run item for `draft`. `memory` is the one whose status or edit caused the refusal."""
        item = self._make_run_item(draft, Outcome.REFUSED, memory)
        item.reason = reason
        # A draft that failed verification may quote words that a removal has since redacted.
        if reason in TEXTLESS_REASONS or (draft.refused and self.matcher.removals.has_removed_source):
            item.text = item.quote = ""
        return item

    def _make_run_item(self, draft: MemoryDraft, outcome: Outcome, memory: Memory | None) -> RunItem:
        """Return an unsaved `RunItem`, the record of what the run did with `draft` and `memory`."""
        return RunItem(
            run=self.run,
            kind=draft.kind,
            outcome=outcome,
            text=draft.text,
            quote=draft.source.quote,
            memory=memory,
        )
