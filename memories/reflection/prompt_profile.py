"""Selects the stored facts that a reflection prompt shows, so that the model can operate on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from django.db.models import Exists, Max, OuterRef, QuerySet

from memories.models import FACT_KINDS, PENDING_OR_ACTIVE_STATUSES, Evidence, Flag, Memory, Run, Trigger
from memories.reflection.drafts import MemoryDraft
from memories.search.similarity import find_similar_memories
from memories.text.tokens import count_tokens

MAX_PROMPT_FACTS = 30
MAX_PROMPT_FACT_TOKENS = 700
MAX_RELEVANCE_QUERIES = 40
MAX_MATCHES_PER_QUERY = 5


@dataclass(frozen=True)
class ProfileEntry:
    id: int  # a memory id, or the negative handle of a draft from an earlier part of the run
    kind: str
    text: str
    occurred_at: datetime
    due_on: date | None = None
    expires_at: datetime | None = None
    version: int = 0


@dataclass(frozen=True)
class PromptProfile:
    """The facts that one prompt shows, and the highest id among all of the user's facts at that time."""

    entries: list[ProfileEntry]
    last_fact_id: int = 0

    def get_entry(self, number: int | None) -> ProfileEntry | None:
        """Return the entry at the 1-based `number`, or None if it is out of range."""
        return self.entries[number - 1] if number and 0 < number <= len(self.entries) else None

    def mark_compared(self, draft: MemoryDraft) -> None:
        """Mark `draft` as already compared with `entries`, which the prompt that produced it listed."""
        draft.judged, draft.last_fact_id = True, self.last_fact_id
        draft.compared_versions = {entry.id: entry.version for entry in self.entries}
        draft.candidates = {entry.id: 0.0 for entry in self.entries if entry.id > 0}

    def with_drafts(self, drafts: Sequence[MemoryDraft]) -> PromptProfile:
        """Return a copy of the profile with the unrefused fact `drafts` applied, for the next prompt.

        New facts are appended, and replaced, closed or forgotten ones removed. Each draft must have a
        `handle`.
        """
        accepted_drafts = [draft for draft in drafts if draft.kind in FACT_KINDS and not draft.refused]
        removed_ids = {pk for draft in accepted_drafts for pk in (draft.target_id, *draft.replaces)}
        entries = [entry for entry in self.entries if entry.id not in removed_ids] + [
            ProfileEntry(
                draft.handle, draft.kind, draft.text, draft.occurred_at, draft.due_on, draft.expires_at
            )
            for draft in accepted_drafts
            if draft.operation == "add" and draft.same_as is None
        ]
        return replace(self, entries=entries[-2 * MAX_PROMPT_FACTS :])


def load_prompt_profile(run: Run, user_texts: Sequence[str] = ()) -> PromptProfile:
    """Return the current facts of the user of `run`, oldest first, within the fact and token limits.

    Past a limit, the facts most similar to `user_texts` are preferred, and then the latest. A re-run omits the
    facts whose only source is its conversation, so that the model extracts them again.
    """
    all_facts = Memory.objects.filter(bot=run.bot_id, user=run.user_id, kind__in=FACT_KINDS)
    # Read first: a fact inserted between the queries then counts as a change to the profile.
    last_fact_id = all_facts.aggregate(last_id=Max("pk"))["last_id"] or 0
    facts = all_facts.filter(status__in=PENDING_OR_ACTIVE_STATUSES).unexpired()
    facts = facts.exclude(flags__contains=[Flag.AFTER_PURGE])  # these may repeat a removed fact
    if run.preview or run.trigger == Trigger.MANUAL:
        evidence = Evidence.objects.filter(memory=OuterRef("pk"))
        facts = facts.filter(
            ~Exists(evidence.filter(conversation=run.conversation_id))
            | Exists(evidence.exclude(conversation=run.conversation_id))
        )
    latest_facts = list(facts.order_by("-occurred_at", "-pk")[: MAX_PROMPT_FACTS + 1])
    shown_facts = _fit_within_limits(latest_facts)
    if len(shown_facts) < len(latest_facts):
        shown_facts = _fit_within_limits([*_find_relevant_facts(facts, user_texts), *latest_facts])
    entries = [
        ProfileEntry(
            fact.pk, fact.kind, fact.text, fact.occurred_at, fact.due_on, fact.expires_at, fact.version
        )
        for fact in sorted(shown_facts, key=lambda fact: (fact.occurred_at, fact.pk))
    ]
    return PromptProfile(entries, last_fact_id)


def _find_relevant_facts(facts: QuerySet[Memory], user_texts: Sequence[str]) -> list[Memory]:
    """Return the `facts` most similar to `user_texts`: each text's best match, then its second, and so on."""
    queries = list(filter(None, user_texts))[-MAX_RELEVANCE_QUERIES:]
    ranked_matches = sorted(
        (rank, -match.score, match.memory_id)
        for matches in find_similar_memories(facts, queries, MAX_MATCHES_PER_QUERY)
        for rank, match in enumerate(matches)
    )
    fact_ids = list(dict.fromkeys(pk for _rank, _score, pk in ranked_matches))[:MAX_PROMPT_FACTS]
    fact_by_id = facts.in_bulk(fact_ids)
    return [fact_by_id[pk] for pk in fact_ids if pk in fact_by_id]


def _fit_within_limits(facts: Sequence[Memory]) -> list[Memory]:
    """Return the distinct leading `facts` that fit `MAX_PROMPT_FACTS` and `MAX_PROMPT_FACT_TOKENS`."""
    distinct_facts = list(dict.fromkeys(facts))
    token_counts = count_tokens(*(fact.text for fact in distinct_facts))
    selected_facts: list[Memory] = []
    remaining_tokens = MAX_PROMPT_FACT_TOKENS
    for fact, token_count in zip(distinct_facts, token_counts, strict=True):
        if token_count <= remaining_tokens and len(selected_facts) < MAX_PROMPT_FACTS:
            selected_facts.append(fact)
            remaining_tokens -= token_count
    return selected_facts
