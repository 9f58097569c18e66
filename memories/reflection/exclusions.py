"""Keeps blocked topics, and what a user asks to forget, out of the other results of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memories.models import Kind, RunItem
from memories.reflection.drafts import MemoryDraft, QuoteSource
from memories.text.terms import compute_coverage, extract_terms

MIN_REPEATED_COVERAGE = 0.6  # the fraction of an excluded text's terms at which another text repeats it
REVIEW_CARD_LINES = ("conclusion", "actions", "unresolved", "key_facts")


@dataclass(frozen=True)
class Exclusion:
    """A statement that no result of the run may repeat. `reference` is its memory id or draft handle."""

    reason: RunItem.Reason
    reference: int
    text: str
    source: QuoteSource | None = None

    def is_repeated_in(self, text: str) -> bool:
        """Return whether `text` has at least `MIN_REPEATED_COVERAGE` of the excluded statement's terms."""
        return compute_coverage(extract_terms(self.text), extract_terms(text)) >= MIN_REPEATED_COVERAGE

    def shares_terms_with(self, text: str) -> bool:
        """Return whether `text` has a word, a number or two Han characters of the statement or its quote."""
        terms = extract_terms(f"{self.text} {self.source.quote if self.source else ''}")
        return sum(map(len, terms & extract_terms(text))) >= 2


def refuse_without_text(draft: MemoryDraft, reason: RunItem.Reason) -> None:
    """Refuse `draft` for `reason`, and remove its text and quote."""
    draft.refused, draft.text, draft.details, draft.tags = reason, "", {}, []
    draft.source = draft.source.model_copy(update={"quote": ""})


def apply_exclusions(drafts: Sequence[MemoryDraft], exclusions: Sequence[Exclusion]) -> None:
    """Remove the blocked or forgotten statements in `exclusions` from `drafts`, in place.

    A draft that repeats one is refused, or loses the affected lines, example queries or part of its quote.
    """
    for exclusion in exclusions:
        for draft in drafts:
            if draft.handle == exclusion.reference:
                continue
            if draft.kind == Kind.REVIEW and draft.operation == "add":
                _apply_to_review_card(draft, exclusion)
            elif draft.kind == Kind.EXPERIENCE:
                _apply_to_experience_card(draft, exclusion)
            elif (draft.refused or draft.kind == Kind.CORRECTION) and exclusion.is_repeated_in(draft.text):
                refuse_without_text(draft, exclusion.reason)
            _trim_quote(draft, exclusion)


def _apply_to_review_card(card: MemoryDraft, exclusion: Exclusion) -> None:
    """Drop the lines of `card` that rely on or repeat `exclusion`.

    Refuse the card if its summary does, or if it is unknown what its lines rely on.
    """
    relies_on = card.relies_on
    if (
        relies_on is None
        or exclusion.reference in relies_on.get("summary", [])
        or exclusion.is_repeated_in(card.text)
    ):
        refuse_without_text(card, exclusion.reason)
        return
    for name in REVIEW_CARD_LINES:
        if exclusion.reference in relies_on.get(name, []) or exclusion.is_repeated_in(
            _get_line_text(card, name)
        ):
            card.details.pop(name, None)
            relies_on[name] = []
    # A tag has no recorded reliance, and may name the topic in other words.
    card.tags = []
    if key_facts := [
        text for text in card.details.pop("key_facts", []) if not exclusion.shares_terms_with(text)
    ]:
        card.details["key_facts"] = key_facts


def _get_line_text(card: MemoryDraft, name: str) -> str:
    """Return the detail `name` of the review `card` as one string."""
    value: Any = card.details.get(name) or ""
    if name == "actions":
        return " ".join(action["todo"] for action in value)
    return value if isinstance(value, str) else " ".join(value)


def _apply_to_experience_card(card: MemoryDraft, exclusion: Exclusion) -> None:
    """Refuse `card` if its text repeats `exclusion`, and otherwise drop the example queries that do."""
    texts = [card.text, *(value for value in card.details.values() if isinstance(value, str))]
    if exclusion.is_repeated_in(" ".join(texts)):
        refuse_without_text(card, exclusion.reason)
    elif queries := card.details.get("example_queries"):
        card.details["example_queries"] = [query for query in queries if not exclusion.is_repeated_in(query)]


def _trim_quote(draft: MemoryDraft, exclusion: Exclusion) -> None:
    """Remove the excluded statement from the quote of `draft`, in place.

    If their spans overlap, keep the longer of the parts before and after the excluded span. Blank the quote
    if it still repeats the statement.
    """
    source, excluded = draft.source, exclusion.source
    if excluded and source.has_overlap(excluded.position, excluded.start, excluded.end):
        prefix = source.quote[: max(0, excluded.start - source.start)]
        suffix = source.quote[excluded.end - source.start :]
        quote, start = (prefix, source.start) if len(prefix) >= len(suffix) else (suffix, excluded.end)
        span = {"start": start, "end": start + len(quote)} if quote else {}
        source = source.model_copy(update={"quote": quote, **span})
    if exclusion.is_repeated_in(source.quote):
        source = source.model_copy(update={"quote": ""})
    draft.source = source
