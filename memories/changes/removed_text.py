"""Locates the text of a memory that is being removed inside other text of the same user."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from memories.text.language import HAN_RANGES
from memories.text.lexemes import extract_lexemes, normalize_for_search
from memories.text.quotes import find_quote_span, normalize_with_offsets
from memories.text.terms import extract_terms

type Span = tuple[int, int]

REDACTION_CHARACTER = "█"
MAX_CACHED_TEXTS = 8192  # more than the wordings and quotes of one batch of a bulk purge
MIN_LITERAL_BYTES = 6  # in UTF-8; a shorter text would match unrelated text by chance
MIN_RESTATEMENT_COVERAGE = 0.5  # the fraction of a wording's terms that a restatement contains

_HAN_PATTERN = re.compile(f"[{HAN_RANGES}]")
_UNSPACED_SCRIPT_PATTERN = re.compile(f"[{HAN_RANGES}\u3040-\u30ff\uac00-\ud7af]")
_SENTENCE_PATTERN = re.compile(r"(?:[^.!?。！？\n]|\.(?=\w))+")
_CLAUSE_PATTERN = re.compile(r"[^,;，；\s](?:[^,;，；]|,(?=\d))*")


@lru_cache(maxsize=MAX_CACHED_TEXTS)
def _extract_all_terms(text: str) -> frozenset[str]:
    """Return the content words of `text`, and the characters and bigrams of its unspaced scripts."""
    terms = extract_terms(normalize_for_search(text))
    if text.isascii():
        return terms
    return terms | {
        lexeme
        for lexeme in extract_lexemes(text)
        if _UNSPACED_SCRIPT_PATTERN.match(lexeme) and terms.issuperset(_HAN_PATTERN.findall(lexeme))
    }


def _extract_specific_terms(text: str) -> frozenset[str]:
    """Return the terms of `text` without the single characters that one of its bigrams contains."""
    terms = _extract_all_terms(text)
    bigrams = (term for term in terms if len(term) == 2 and _UNSPACED_SCRIPT_PATTERN.match(term))
    return terms - {character for bigram in bigrams for character in bigram}


@lru_cache(maxsize=MAX_CACHED_TEXTS)
def _normalize_text(text: str) -> str:
    """Return only the alphanumeric characters of `text`, normalized as for quote search."""
    return normalize_with_offsets(text)[0]


def clear_text_caches() -> None:
    """Drop the cached terms, so that removed text does not stay in the memory of the process."""
    _extract_all_terms.cache_clear()
    _normalize_text.cache_clear()


def redact_spans(text: str, spans: Iterable[Span], offset: int = 0) -> str:
    """Return `text` with `spans` replaced by `REDACTION_CHARACTER`. `text` starts at `offset` of the spans."""
    for span_start, span_end in spans:
        start, end = max(span_start - offset, 0), min(span_end - offset, len(text))
        if start < end:
            text = text[:start] + REDACTION_CHARACTER * (end - start) + text[end:]
    return text


def find_literal_spans(literals: Iterable[str], text: str) -> Iterator[Span]:
    """Yield each occurrence in `text` of `literals`, ignoring case, whitespace and punctuation."""
    for literal in literals:
        normalized = _normalize_text(literal)
        if len(normalized.encode()) >= MIN_LITERAL_BYTES and normalized in _normalize_text(text):
            offset = 0
            while span := find_quote_span(literal, text[offset:]):
                yield offset + span.start, offset + span.stop
                offset += span.stop


@dataclass
class RemovedText:
    """The current and former `wordings` of one fact, and the `quotes` that it was learned from."""

    wordings: Sequence[str] = field(default_factory=list)
    quotes: Sequence[str] = field(default_factory=list)

    @cached_property
    def _wording_terms(self) -> frozenset[str]:
        """Return the content words and bigrams of the fact's current and former texts."""
        return frozenset().union(*map(_extract_specific_terms, self.wordings))

    @cached_property
    def _quote_terms(self) -> frozenset[str]:
        """Return the content words and bigrams of the fact's evidence quotes."""
        return frozenset().union(*map(_extract_specific_terms, self.quotes))

    @cached_property
    def _term_sets(self) -> list[frozenset[str]]:
        """Return the terms of each wording, and the terms that the wordings share with the quotes."""
        term_sets = [*map(_extract_specific_terms, self.wordings), self._wording_terms & self._quote_terms]
        return [terms for terms in term_sets if terms]

    @cached_property
    def literals(self) -> list[str]:
        """Return the fact's current and former texts, and its quotes that share a content word with them."""
        stating_quotes = (quote for quote in self.quotes if self._wording_terms & _extract_all_terms(quote))
        return [*self.wordings, *stating_quotes]

    def is_copied_in(self, text: str) -> bool:
        """Return whether `text` has one of the fact's `literals`, ignoring case, spacing and punctuation."""
        return any(find_literal_spans(self.literals, text))

    def has_term_in(self, text: str) -> bool:
        """Return whether `text` contains the fact literally, or any content word of its texts or quotes."""
        terms = _extract_all_terms(text)
        return bool(terms & self._wording_terms or terms & self._quote_terms) or self.is_copied_in(text)

    def has_wording_term_in(self, text: str) -> bool:
        """Return whether `text` contains any content word of the fact's current or former texts."""
        return not self._wording_terms.isdisjoint(_extract_all_terms(text))

    def compute_coverage(self, text: str) -> float:
        """Return the highest fraction of the terms of one wording that `text` contains."""
        text_terms = _extract_all_terms(text)
        return max((len(terms & text_terms) / len(terms) for terms in self._term_sets), default=0)

    def is_restated_in(self, text: str) -> bool:
        """Return whether `text` copies the removed fact, or has `MIN_RESTATEMENT_COVERAGE` of a wording's terms."""
        return self.compute_coverage(text) >= MIN_RESTATEMENT_COVERAGE or self.is_copied_in(text)

    def find_echo_spans(self, text: str, *, is_direct_reply: bool) -> Iterator[Span]:
        """Yield the spans of the clauses of a bot's or tool's `text` that have a content word of the fact.

        Their sentence must reach `MIN_RESTATEMENT_COVERAGE` of the fact's words, unless `is_direct_reply`,
        meaning that `text` answers a message that the fact quotes.
        """
        for sentence in _SENTENCE_PATTERN.finditer(text):
            if is_direct_reply or self.compute_coverage(sentence[0]) >= MIN_RESTATEMENT_COVERAGE:
                yield from self._find_clause_spans(sentence)

    def find_repetition_spans(self, text: str) -> Iterator[Span]:
        """Yield the clauses of a user's `text` whose sentence has more than half of the terms of a wording."""
        for sentence in _SENTENCE_PATTERN.finditer(text):
            if self.compute_coverage(sentence[0]) > MIN_RESTATEMENT_COVERAGE:
                yield from self._find_clause_spans(sentence)

    def _find_clause_spans(self, sentence: re.Match[str]) -> Iterator[Span]:
        """Yield the spans of the clauses of `sentence` that contain a term of the removed fact."""
        for clause in _CLAUSE_PATTERN.finditer(sentence.string, *sentence.span()):
            if self.has_term_in(clause[0]):
                yield clause.span()
