"""Matches drafts to stored memories: equivalents, conflicts, duplicates and operators' decisions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import Q

from memories.changes.conflicts import get_statement_time
from memories.models import FACT_KINDS, Evidence, Kind, Memory, Revision, Run, RunItem, Status, Trigger
from memories.reflection.comparison import DUPLICATE_THRESHOLD
from memories.reflection.drafts import MemoryDraft, get_kind_group
from memories.reflection.removals import RemovalMatcher
from memories.text import statements
from memories.text.normalization import is_equal_text, make_comparison_key
from memories.text.terms import compute_jaccard_index, extract_terms

RULE_SUPERSEDABLE_KINDS = (Kind.IDENTITY, Kind.PREFERENCE, Kind.REQUIREMENT)
MIN_REWORDING_JACCARD_INDEX = 0.4  # the minimum term overlap at which a text may reword another


def is_rejected_or_edited(memory: Memory) -> bool:
    return memory.status == Status.REJECTED or memory.edited


class MemoryMatcher:
    """The stored memories, evidence and decisions that can affect one run's drafts.

    Construct it while holding the merge locks. It locks its memories until the transaction ends, so an
    operator's decision is committed entirely before or after the merge.
    """

    def __init__(self, run: Run, drafts: Sequence[MemoryDraft]) -> None:
        """Lock and load the memories that `drafts` may match, and pair each rewording with its memory.

        Call it inside a transaction.
        """
        self.run = run
        self.text_key_by_handle = {
            draft.handle: run.bot.compute_digest("text", make_comparison_key(draft.text)) for draft in drafts
        }
        self.evidence_by_memory_id = self._load_conversation_evidence()
        scope_filter = Q(user=run.user_id) | Q(kind=Kind.EXPERIENCE)
        self.memories = self._lock_memories(scope_filter, drafts)
        # Read decisions after locking: one may have been committed during the wait for the locks.
        self.former_wordings = self._load_former_wordings(scope_filter)
        self.removals = RemovalMatcher(
            run, drafts, self.text_key_by_handle, self._get_forgotten_text_keys(), self.evidence_by_memory_id
        )

        self.forget_requests = [draft for draft in drafts if draft.operation == "forget"]
        drafts = [draft for draft in drafts if draft.operation == "add"]
        self.memory_by_handle: dict[int, Memory] = {}  # the result of each draft merged so far
        self.restated_ids = {memory.pk for draft in drafts if (memory := self.find_equivalent_memory(draft))}
        self.reworded_memory_by_handle = self._pair_by_source_location(
            draft for draft in drafts if not self.find_equivalent_memory(draft)
        )

    def _load_conversation_evidence(self) -> dict[int, list[Evidence]]:
        """Return the evidence rows of the run's conversation, by memory id.

        For a run without a conversation, return the user's evidence rows that have none either.
        """
        run = self.run
        evidence_filter = Q(conversation=run.conversation_id, memory__bot=run.bot)
        if run.conversation_id is None:
            user_items = RunItem.objects.filter(
                run__user=run.user_id, memory__text_key__in=self.text_key_by_handle.values()
            )
            card_ids = list(user_items.filter(kind=Kind.EXPERIENCE).values_list("memory", flat=True))
            evidence_filter &= Q(memory__user=run.user_id) | Q(memory__in=card_ids)
        evidence_by_memory_id = defaultdict(list)
        for evidence in Evidence.objects.filter(evidence_filter):
            evidence_by_memory_id[evidence.memory_id].append(evidence)
        return evidence_by_memory_id

    def _lock_memories(self, scope_filter: Q, drafts: Sequence[MemoryDraft]) -> dict[int, Memory]:
        """Lock and return, by id, the user's facts and the memories that `drafts` refer to or have the text of.

        Memories with evidence in the conversation are included. `scope_filter` limits the referenced ids.
        """
        referenced_ids = set(self.evidence_by_memory_id)
        for draft in drafts:
            referenced_ids |= {*draft.candidates, *draft.replaces, draft.same_as or 0, draft.target_id or 0}
        fact_filter = Q(user=self.run.user_id, kind__in=FACT_KINDS)
        # Repeat the condition in both branches, or the query planner scans all of the bot's cards.
        equal_text_filter = Q(text_key__in=self.text_key_by_handle.values())
        equal_text_filter = (equal_text_filter & Q(user=self.run.user_id)) | (
            equal_text_filter & Q(kind=Kind.EXPERIENCE, bot=self.run.bot)
        )
        memories = self.run.bot.memories.filter(
            fact_filter | (scope_filter & Q(pk__in=referenced_ids)) | equal_text_filter
        )
        return memories.order_by("pk").select_for_update(no_key=True).in_bulk()

    def _load_former_wordings(self, scope_filter: Q) -> list[Revision]:
        """Return the revisions whose previous text equals a draft's text, newest first.

        Only edited memories that match `scope_filter`, and the user's forgotten memories, are searched.
        """
        memories = self.run.bot.memories.filter(
            (scope_filter & Q(edited=True)) | Q(user=self.run.user_id, status=Status.FORGOTTEN)
        )
        revisions = Revision.objects.filter(
            memory__in=memories, before__text_key__in=self.text_key_by_handle.values()
        )
        return list(revisions.select_related("memory").order_by("-pk"))

    def _get_forgotten_text_keys(self) -> dict[Memory, set[int]]:
        """Map each loaded forgotten memory to the hashes of its text and of former texts that a draft has."""
        text_keys = {
            memory: {memory.text_key}
            for memory in self.memories.values()
            if memory.status == Status.FORGOTTEN
        }
        for revision in self.former_wordings:
            if revision.before and revision.memory in text_keys:
                text_keys[revision.memory].add(revision.before["text_key"])
        return text_keys

    def register_memory(self, draft: MemoryDraft, memory: Memory) -> None:
        """Record that `draft` resulted in `memory`, so that later drafts are matched against it."""
        self.memories[memory.pk] = self.memory_by_handle[draft.handle] = memory
        self.restated_ids.add(memory.pk)

    def _get_same_group_memories(self, draft: MemoryDraft) -> list[Memory]:
        """Return the loaded, unforgotten memories of the kind of `draft`. All fact kinds count as one."""
        return [
            memory
            for memory in self.memories.values()
            if get_kind_group(memory.kind) == get_kind_group(draft.kind) and memory.status != Status.FORGOTTEN
        ]

    def resolve_handle(self, handle: int | None) -> Memory | None:
        """Return the memory for `handle`, a draft's temporary id or a memory id, or None if there is none.

        For a merged duplicate, return the memory that it was merged into.
        """
        memory = self.memory_by_handle.get(handle or 0) or self.memories.get(handle or 0)
        while memory and memory.merged_into_id:
            memory = self.memories.get(memory.merged_into_id) or memory.merged_into
        return memory

    def find_equivalent_memory(self, draft: MemoryDraft) -> Memory | None:
        """Return the stored memory that states the same as `draft`, or None.

        A memory with equal text is preferred, an active one first. Otherwise it is `draft.same_as`, the
        model's verdict, unless `draft` repeats a purged or forgotten memory. A forgotten memory is never
        returned.
        """
        key = self.text_key_by_handle[draft.handle]
        equal_memories = [
            memory
            for memory in self._get_same_group_memories(draft)
            if memory.text_key == key
            and is_equal_text(memory.text, draft.text)
            and self._is_equal(draft, memory)
        ]
        if equal_memories:
            memory = self.resolve_handle(max(equal_memories, key=_get_match_priority).pk)
        else:
            memory = None if self.removals.find_removal(draft) else self.resolve_handle(draft.same_as)
        return memory if memory and memory.status != Status.FORGOTTEN else None

    def is_stated_after_rejection(self, draft: MemoryDraft, memory: Memory) -> bool:
        """Return whether the fact `draft` comes from a new user message that restates the rejected `memory`.

        The result is False for a re-run, a repost, and a conversation received before the rejection.
        """
        conversation = self.run.conversation
        if draft.kind not in FACT_KINDS or conversation is None:
            return False
        evidence_rows = self.evidence_by_memory_id.get(memory.pk, [])
        is_new_message = all(
            draft.is_verified and evidence.position not in (None, draft.source.position)
            for evidence in evidence_rows
        )
        return (
            is_new_message
            and draft.statement_time > get_statement_time(memory)
            and (self.run.trigger == Trigger.EXTERNAL or conversation.received_at > memory.decided_at)
        )

    def _is_equal(self, draft: MemoryDraft, memory: Memory) -> bool:
        """Return whether `draft` and `memory`, whose texts are equal, also have equal card details.

        A review card's `conclusion` is compared, and otherwise `correct_approach`. Review cards of different
        conversations are never equal. An empty value in `draft`, or a rejected or edited `memory`, counts as
        equal.
        """
        if draft.kind == Kind.REVIEW:
            if memory.conversation_id != self.run.conversation_id:
                return False
            detail_key = "conclusion"
        else:
            detail_key = "correct_approach"  # the same issue with different approaches is two cards
        draft_value, stored_value = draft.details.get(detail_key), memory.details.get(detail_key, "")
        return not draft_value or is_rejected_or_edited(memory) or is_equal_text(draft_value, stored_value)

    def find_memories_with_same_source(self, draft: MemoryDraft) -> list[Memory]:
        """Return the memories that other runs extracted from the same text of the conversation as `draft`.

        Their quote overlaps that of `draft` or, for a review card, lies in the messages that `draft`
        summarizes.
        """
        if self.run.conversation_id is None:
            return []
        return [
            self.resolve_handle(memory.pk) or memory
            for memory in self._get_same_group_memories(draft)
            if memory.run_id != self.run.pk
            and any(
                draft.has_source_at(evidence.position, evidence.start, evidence.end)
                for evidence in self.evidence_by_memory_id.get(memory.pk, [])
            )
        ]

    def _pair_by_source_location(self, drafts: Iterable[MemoryDraft]) -> dict[int, Memory]:
        """Return, by draft handle, the stored memory with the same source that each of `drafts` rewords.

        One sentence may contain several facts, so each memory is paired with only the most similar draft, and
        added to `restated_ids`.
        """
        pairs = [
            (compute_jaccard_index(extract_terms(draft.text), extract_terms(memory.text)), draft, memory)
            for draft in drafts
            if draft.kind != Kind.REVIEW
            for memory in self.find_memories_with_same_source(draft)
        ]
        memory_by_handle: dict[int, Memory] = {}
        for similarity, draft, memory in sorted(pairs, key=lambda pair: -pair[0]):
            is_judged_different = not similarity and draft.judged and memory.pk in draft.candidates
            if not (
                is_judged_different or draft.handle in memory_by_handle or memory.pk in self.restated_ids
            ):
                memory_by_handle[draft.handle] = memory
                self.restated_ids.add(memory.pk)
        return memory_by_handle

    def find_blocking_decision(self, draft: MemoryDraft) -> tuple[RunItem.Reason, Memory | None] | None:
        """Return the refusal reason and memory if storing `draft` would undo a removal, rejection or edit.

        Call it only for a draft with no equivalent memory. The memory is None for a purge. Return None if no
        decision is known to apply; `find_related_decision` then covers the uncertain cases.
        """
        if removal := self.removals.find_removal(draft):
            return removal.reason, removal.memory
        for revision in self.former_wordings:
            memory, former_values = revision.memory, revision.before or {}
            # A verified statement made after the edit may restore the old text; a repost or a late job may not.
            if (
                former_values["text_key"] == self.text_key_by_handle[draft.handle]
                and is_equal_text(former_values.get("text", draft.text), draft.text)
                and memory.status != Status.FORGOTTEN
                and not (draft.is_verified and draft.statement_time > memory.decided_at)
            ):
                return RunItem.Reason.EDITED, memory
        # One sentence may state several facts, so a shared quote refuses a fact only if it reverts an edit.
        candidates = [
            memory
            for memory in self.find_memories_with_same_source(draft)
            if draft.kind not in FACT_KINDS or (memory.edited and memory.pk in draft.replaces)
        ]
        candidates += [
            memory
            for memory in self.find_possibly_reworded_memories(draft)
            if self._is_similar(draft, memory)
        ]
        if decided_memory := next(filter(is_rejected_or_edited, candidates), None):
            is_rejected = decided_memory.status == Status.REJECTED
            return RunItem.Reason.REJECTED if is_rejected else RunItem.Reason.EDITED, decided_memory
        return None

    def find_related_decision(self, draft: MemoryDraft) -> Memory | None:
        """Return a rejected or edited memory that `draft` may repeat, so that it needs review, or None.

        It comes from the same conversation, with an overlapping or unverified quote, or it is a rejected
        memory in `draft.repeated_ids`.
        """
        merged_sources = [self.resolve_handle(pk) for pk in draft.repeated_ids]
        candidates = [
            *self.find_possibly_reworded_memories(draft),
            *filter(is_rejected_or_edited, self.find_memories_with_same_source(draft)),
            *(memory for memory in merged_sources if memory and memory.status == Status.REJECTED),
        ]
        return next(iter(candidates), None)

    def find_possibly_reworded_memories(self, draft: MemoryDraft) -> list[Memory]:
        """Return this conversation's rejected or edited memories of the same kind that `draft` may reword.

        Only those whose quote offsets cannot be compared are returned: they or `draft` have no verified
        quote.
        """
        return [
            memory
            for memory in self._get_same_group_memories(draft)
            if self.run.conversation_id
            and is_rejected_or_edited(memory)
            and memory.kind == draft.kind
            and memory.pk not in self.restated_ids
            and (memory.edited or not statements.is_value_change(memory.text, draft.text))
            and any(
                evidence.position is None or not draft.is_verified
                for evidence in self.evidence_by_memory_id.get(memory.pk, [])
            )
        ]

    def _is_similar(self, draft: MemoryDraft, memory: Memory) -> bool:
        """Return whether `draft` and `memory` have similar texts, with no differing quantity or identifier.

        Similar means a search similarity of `DUPLICATE_THRESHOLD`, or a word overlap of
        `MIN_REWORDING_JACCARD_INDEX`.
        """
        pair = memory.text, draft.text
        if statements.is_value_change(*pair) or statements.has_different_identifiers(*pair):
            return False
        return (
            draft.candidates.get(memory.pk, 0) >= DUPLICATE_THRESHOLD
            or compute_jaccard_index(*map(extract_terms, pair)) >= MIN_REWORDING_JACCARD_INDEX
        )

    def find_conflicting_memories(self, draft: MemoryDraft) -> tuple[list[Memory], bool]:
        """Return the memories that `draft` contradicts, and whether rules rather than the model found them.

        The rules apply to `RULE_SUPERSEDABLE_KINDS` if the model named none. They find a changed quantity or
        negation, or the identity that an unverified identity `draft` replaces.
        """
        if replaced_memories := self.find_replaced_memories(draft):
            return replaced_memories, False
        if draft.kind not in RULE_SUPERSEDABLE_KINDS:
            return [], False
        facts = [
            memory
            for memory in self.memories.values()
            if memory.kind in RULE_SUPERSEDABLE_KINDS
            and memory.merged_into_id is None
            and memory.status != Status.FORGOTTEN
            and memory.pk not in draft.compared_versions  # the rules apply only where no model has judged
        ]
        conflicting_memories = [
            memory for memory in facts if statements.is_value_change(memory.text, draft.text)
        ]
        if draft.kind == Kind.IDENTITY and not (conflicting_memories or draft.judged or draft.is_verified):
            conflicting_memories = self._find_replaced_identity(draft, facts)
        return conflicting_memories, True

    def find_replaced_memories(self, draft: MemoryDraft) -> list[Memory]:
        """Return the stored memories that the model said `draft` replaces, except forgotten ones."""
        memories = map(self.resolve_handle, draft.replaces)
        return [memory for memory in memories if memory and memory.status != Status.FORGOTTEN]

    def _find_replaced_identity(self, draft: MemoryDraft, facts: list[Memory]) -> list[Memory]:
        """Return at most one identity in `facts` that `draft` replaces, since a profile has one identity.

        Identities that this run restates are excluded. Prefer active, then not rejected, then the most
        similar.
        """
        draft_terms = extract_terms(draft.text)

        def get_sort_key(memory: Memory) -> tuple[bool, bool, float]:
            similarity = compute_jaccard_index(draft_terms, extract_terms(memory.text))
            return memory.status == Status.ACTIVE, memory.status != Status.REJECTED, similarity

        identities = [
            memory for memory in facts if memory.kind == Kind.IDENTITY and memory.pk not in self.restated_ids
        ]
        return sorted(identities, key=get_sort_key)[-1:]

    def has_uncompared_facts(self, draft: MemoryDraft) -> bool:
        """Return whether there is a stored fact that no model has compared with `draft`.

        It is a candidate of `draft` or, during an import, a memory from an earlier record.
        """
        return bool(draft.uncompared_ids) or (self.run.pk is None and bool(self.memory_by_handle))

    def find_likely_duplicate(self, draft: MemoryDraft) -> Memory | None:
        """Return the most similar candidate at `DUPLICATE_THRESHOLD` or above that is not superseded.

        Return None if there is none, or if the model compared `draft`.
        """
        if draft.judged:
            return None
        ranked_ids = sorted(draft.candidates, key=lambda pk: -draft.candidates[pk])
        similar_memories = (
            self.memories.get(pk) for pk in ranked_ids if draft.candidates[pk] >= DUPLICATE_THRESHOLD
        )
        return next(
            (memory for memory in similar_memories if memory and memory.status != Status.SUPERSEDED), None
        )


def _get_match_priority(memory: Memory) -> tuple[bool, bool, datetime]:
    """Return a sort key by which active memories are highest, then pending ones, then the latest."""
    return memory.status == Status.ACTIVE, memory.status == Status.PENDING, get_statement_time(memory)
