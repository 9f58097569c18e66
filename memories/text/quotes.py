"""Finds the character span of a quote in a text."""

import re
import unicodedata

SPEAKER_LABEL_PATTERN = re.compile(
    r"^\s*(?:\[\d+\]\s*)?(?:(?:user|bot|tool)(?: \(the user disliked[^)]*\))?\s*[:：])?", re.IGNORECASE
)
ELLIPSIS_PATTERN = re.compile(r"\.{3}|…")


def normalize_with_offsets(text: str) -> tuple[str, list[int]]:
    """Return the alphanumeric characters of `text`, normalized, and the offset of each in `text`.

    Other characters are dropped because models alter whitespace and punctuation when they quote.
    """
    pairs = [
        (normalized, offset)
        for offset, character in enumerate(text)
        for normalized in unicodedata.normalize("NFKC", character).casefold()
        if normalized.isalnum()
    ]
    return "".join(normalized for normalized, _ in pairs), [offset for _, offset in pairs]


def find_quote_span(quote: str, text: str) -> slice | None:
    """Return the span of the first occurrence of `quote` in `text`, or None.

    Case, whitespace and punctuation are ignored. The span never starts or ends inside an ASCII word or
    number.
    """
    return _find_normalized_span(normalize_with_offsets(quote)[0], text, *normalize_with_offsets(text))


def _find_normalized_span(
    normalized_quote: str, text: str, normalized_text: str, offsets: list[int]
) -> slice | None:
    """Return the first span of `text` that matches `normalized_quote` on word boundaries, or None.

    `normalized_text` and `offsets` are the result of `normalize_with_offsets(text)`.
    """
    index = normalized_text.find(normalized_quote) if normalized_quote else -1
    while index >= 0:
        start, end = offsets[index], offsets[index + len(normalized_quote) - 1] + 1
        if not (_is_inside_word(text, start) or _is_inside_word(text, end)):
            return slice(start, end)
        index = normalized_text.find(normalized_quote, index + 1)
    return None


def find_fragments_span(
    fragments: list[str], text: str, normalized_text: str, offsets: list[int]
) -> slice | None:
    """Return a span of `text` that covers all the normalized `fragments`, or None if one is missing.

    A contiguous match is preferred. `normalized_text` and `offsets` are the result of
    `normalize_with_offsets(text)`.
    """
    if contiguous_span := _find_normalized_span("".join(fragments), text, normalized_text, offsets):
        return contiguous_span
    spans = [
        span
        for fragment in fragments
        if (span := _find_normalized_span(fragment, text, normalized_text, offsets))
    ]
    if not fragments or len(spans) < len(fragments):
        return None
    return slice(min(span.start for span in spans), max(span.stop for span in spans))


def _is_inside_word(text: str, offset: int) -> bool:
    """Return whether `offset` lies between two ASCII letters or two ASCII digits of `text`."""
    pair = text[max(0, offset - 1) : offset + 1]
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())
