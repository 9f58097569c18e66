"""Decides whether a draft repeats a purged or forgotten memory. No model ever sees the text of either."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max, Q

from memories.embeddings import registry as embedding_registry
from memories.models import FACT_KINDS, Bot, Evidence, Kind, Memory, Run, RunItem, Status, Tombstone, Trigger
from memories.reflection.drafts import MemoryDraft, get_kind_group
from memories.search.similarity import find_similar_memories
from memories.text.terms import compute_coverage, extract_terms

# A draft is held for review at these similarities to a forgotten fact. The threshold is lower for a statement
# from before the request, which the request may have covered.
MIN_EARLIER_SIMILARITY = 0.3
MIN_LATER_SIMILARITY = 0.4
MIN_FORGOTTEN_TERM_COVERAGE = 0.5

Location = tuple[int | None, int, int]  # message position, start offset and end offset


def filter_resembling_forgotten(bot: Bot, user_id: int, drafts: Sequence[MemoryDraft]) -> list[MemoryDraft]:
    """Return the `drafts` that may paraphrase a forgotten fact of `user_id`, by similarity or shared words.

    The threshold is `MIN_LATER_SIMILARITY` for a draft stated after the fact was forgotten, and otherwise
    `MIN_EARLIER_SIMILARITY`, or 0 without an embedder. Exceeding `MIN_FORGOTTEN_TERM_COVERAGE` also counts.
    """
    forgotten_facts = bot.memories.filter(user=user_id, kind__in=FACT_KINDS, status=Status.FORGOTTEN)
    fact_by_id = forgotten_facts.in_bulk()
    if not fact_by_id:
        return []
    terms_by_id = {pk: extract_terms(fact.text) for pk, fact in fact_by_id.items()}
    min_earlier_similarity = MIN_EARLIER_SIMILARITY if embedding_registry.get_embedder() else 0
    matches_by_draft = find_similar_memories(
        forgotten_facts, [draft.text for draft in drafts], len(fact_by_id)
    )
    resembling_drafts = []
    for draft, matches in zip(drafts, matches_by_draft, strict=True):
        score_by_id, draft_terms = dict(matches), extract_terms(draft.text)
        for pk, fact in fact_by_id.items():
            is_earlier = draft.statement_time <= (fact.forgotten_at or fact.decided_at)
            if (
                score_by_id.get(pk, 0) >= (min_earlier_similarity if is_earlier else MIN_LATER_SIMILARITY)
                or compute_coverage(terms_by_id[pk], draft_terms) > MIN_FORGOTTEN_TERM_COVERAGE
            ):
                resembling_drafts.append(draft)
                break
    return resembling_drafts


@dataclass(frozen=True)
class Removal:
    """A purged or forgotten memory, described without its text."""

    memory_id: int
    kind: str
    text_keys: Collection[int]
    locations: Sequence[Location]  # of its evidence in the run's conversation
    removed_at: datetime
    is_requested_by_user: bool
    memory: Memory | None = None  # None once it is purged

    @property
    def reason(self) -> RunItem.Reason:
        """Return why a draft that repeats this memory is refused: FORGOTTEN if the user asked, else PURGED."""
        return RunItem.Reason.FORGOTTEN if self.is_requested_by_user else RunItem.Reason.PURGED


class RemovalMatcher:
    """The purges and requests to forget that can affect one run's drafts. Construct it under the merge locks."""

    def __init__(
        self,
        run: Run,
        drafts: Sequence[MemoryDraft],
        text_key_by_handle: Mapping[int, int],
        forgotten_text_keys: Mapping[Memory, Collection[int]],
        evidence_by_memory_id: Mapping[int, Sequence[Evidence]],
    ) -> None:
        """Collect the forgotten memories, and load the tombstones and forget requests, that may forbid `drafts`."""
        self.run, self.text_key_by_handle = run, text_key_by_handle
        self.removals = [
            Removal(
                memory.pk,
                memory.kind,
                text_keys,
                [(row.position, row.start, row.end) for row in evidence_by_memory_id.get(memory.pk, [])],
                memory.forgotten_at or memory.decided_at,
                is_requested_by_user=True,
                memory=memory,
            )
            for memory, text_keys in forgotten_text_keys.items()
        ]
        self.removals += map(self._make_removal, self._load_tombstones(drafts))
        # Neither kind of request has a text that a draft could be compared with.
        request_times = [
            self._load_unmatched_request_time(),
            *(
                removal.removed_at
                for removal in self.removals
                if removal.is_requested_by_user and not removal.memory
            ),
        ]
        self.last_textless_request_at = max(filter(None, request_times), default=None)

    def _load_tombstones(self, drafts: Sequence[MemoryDraft]) -> Iterable[Tombstone]:
        """Return the tombstones of the user's memories and the bot's cards that may apply to `drafts`.

        These match a draft's text hash or `repeated_ids`, have a source in the run's conversation, or result
        from a forget request.
        """
        run = self.run
        is_relevant = (
            Q(text_keys__overlap=list(self.text_key_by_handle.values()))
            | Q(sources__contains=[[run.conversation_id]])
            | Q(memory_id__in=[pk for draft in drafts for pk in draft.repeated_ids])
            | Q(forgotten_at__isnull=False)
        )
        tombstones = run.bot.tombstones.filter(is_relevant, Q(user=run.user_id) | Q(user=None))
        return tombstones.select_related("change")

    def _make_removal(self, tombstone: Tombstone) -> Removal:
        """Convert a purged memory's `tombstone`, keeping only the quote offsets in the run's conversation."""
        return Removal(
            tombstone.memory_id,
            tombstone.kind,
            tombstone.text_keys,
            [
                (position, start, end)
                for conversation_id, position, start, end in tombstone.sources
                if conversation_id == self.run.conversation_id
            ],
            tombstone.forgotten_at or tombstone.change.created_at,
            is_requested_by_user=tombstone.forgotten_at is not None,
        )

    def _load_unmatched_request_time(self) -> datetime | None:
        """Return the time of the last request to forget, in another conversation, that found no memory."""
        if self.run.user_id is None:
            return None
        items = RunItem.objects.filter(run__user=self.run.user_id, proposal__isnull=True).exclude(
            run__conversation=self.run.conversation_id
        )
        return items.aggregate(last_time=Max("unmatched_forget_at"))["last_time"]

    def find_removal(self, draft: MemoryDraft) -> Removal | None:
        """Return the purged or forgotten memory that prevents storing `draft`, as a `Removal`, or None.

        It is the result of `find_removal_by_wording` (an equal normalized text, or a repeat that the model
        reported), or else a memory whose quote in this conversation overlaps the draft's or cannot be
        compared with it.
        """
        return self.find_removal_by_wording(draft) or next(
            (removal for removal in self.removals if self._has_same_source(removal, draft)), None
        )

    def find_removal_by_wording(self, draft: MemoryDraft) -> Removal | None:
        """Return a purged or forgotten memory that `draft` repeats, or None if there is none.

        Their texts are equal apart from case, spacing and punctuation, or the memory is in
        `draft.repeated_ids`. A new statement by the user after the removal does not count.
        """
        for removal in self.removals:
            if self._has_same_wording(removal, draft) and not self._is_stated_after(removal, draft):
                return removal
        return None

    def may_repeat_removal(self, draft: MemoryDraft) -> bool:
        """Return whether `draft`, for which `find_removal` returned None, needs review as a possible repeat.

        It does if it resembles or restates a purged or forgotten memory, or is a fact stated before a forget
        request whose text is no longer stored.
        """
        last_request_at = self.last_textless_request_at
        return (
            draft.may_repeat_removed
            or any(self._has_same_wording(removal, draft) for removal in self.removals)
            or (
                draft.kind in FACT_KINDS and bool(last_request_at and draft.statement_time <= last_request_at)
            )
        )

    @property
    def has_removed_source(self) -> bool:
        """Return whether a purged or forgotten memory has evidence in this conversation."""
        return any(removal.locations for removal in self.removals)

    @property
    def has_purged_fact(self) -> bool:
        """Return whether a fact from this conversation was purged; a new summary could repeat it."""
        return any(
            removal.kind in FACT_KINDS and removal.locations and not removal.memory
            for removal in self.removals
        )

    def _has_same_wording(self, removal: Removal, draft: MemoryDraft) -> bool:
        """Return whether `draft` has any text that the removed memory had, or has it in `repeated_ids`.

        Texts are compared by hash, ignoring case, spacing and punctuation. All fact kinds count as one kind.
        """
        return removal.memory_id in draft.repeated_ids or (
            get_kind_group(removal.kind) == get_kind_group(draft.kind)
            and self.text_key_by_handle[draft.handle] in removal.text_keys
        )

    def _has_same_source(self, removal: Removal, draft: MemoryDraft) -> bool:
        """Return whether the quotes of `draft` and the removed memory overlap in the run's conversation.

        If either has no quote offsets, the same conversation and kind suffice.
        """
        if self.run.conversation_id is None or get_kind_group(removal.kind) != get_kind_group(draft.kind):
            return False
        # If either side has no quote location, only the conversation and the kind can be compared.
        return any(
            (removal.kind == draft.kind and (position is None or not draft.is_verified))
            or draft.has_source_at(position, start, end)
            for position, start, end in removal.locations
        )

    def _is_stated_after(self, removal: Removal, draft: MemoryDraft) -> bool:
        """Return whether `draft` is a new statement by the user, rather than a re-run, repost or late job.

        It must be dated after `removal`, come from other text, and not be an experience card. It also needs a
        verified quote, unless it is an external reflection on a conversation and the memory was forgotten.
        """
        is_new_external_statement = (
            removal.is_requested_by_user
            and self.run.trigger == Trigger.EXTERNAL
            and self.run.conversation_id is not None
        )
        return (
            draft.kind != Kind.EXPERIENCE
            and (draft.is_verified or is_new_external_statement)
            and draft.statement_time > removal.removed_at
            and not self._has_same_source(removal, draft)
        )
