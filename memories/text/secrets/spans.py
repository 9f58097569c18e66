"""Replaces character ranges with the mask, and finds the ranges of known secret values."""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

MASK = "[masked]"
MIN_DISTINCTIVE_CHARACTERS = 8

type Span = tuple[int, int]  # the range text[start:end]


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Return `spans` in ascending order, with overlapping and adjacent ones joined."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def mask_spans(text: str, spans: Collection[Span]) -> str:
    """Return `text` with each of `spans`, which may overlap, replaced by `MASK`."""
    if not spans:
        return text
    parts, offset = [], 0
    for start, end in merge_spans(spans):
        parts.append(text[offset:start])
        offset = end
    return MASK.join([*parts, text[offset:]])


def shift_span(span: Span, masked_spans: Iterable[Span]) -> Span:
    """Return the range that `span` has after `mask_spans`. It covers every mask that it overlaps."""
    new_start, new_end = start, end = span
    for masked_start, masked_end in merge_spans(masked_spans):
        growth = len(MASK) - (masked_end - masked_start)
        if masked_end <= start:
            new_start += growth
        elif masked_start < start:
            new_start -= start - masked_start
        if masked_start < end:
            new_end += growth + max(masked_end - end, 0)
    return new_start, new_end


def is_distinctive(value: str) -> bool:
    """Return whether `value` is too long to occur by chance, unlike a word, a price or a year.

    It needs `MIN_DISTINCTIVE_CHARACTERS`, or 6 if it is not ASCII; but twice that constant if it is all
    digits, all letters or has a space.
    """
    if value.isdigit() or value.isalpha() or " " in value:
        return len(value) >= 2 * MIN_DISTINCTIVE_CHARACTERS
    return len(value) >= MIN_DISTINCTIVE_CHARACTERS or (len(value) >= 6 and not value.isascii())


class SecretMask:
    """Masks every occurrence of the secret `values`, in any case. False if there are none."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        """Compile a case-insensitive pattern for `values` and their JSON-escaped forms, longest first."""
        self.values = sorted(set(values), key=lambda value: (-len(value), value))
        # A trace or a tool result contains JSON, in which a value may be escaped.
        regexes = dict.fromkeys(
            _build_value_regex(variant)
            for value in self.values
            for variant in (value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1])
        )
        # The first alternative skips existing masks.
        regex = f"{re.escape(MASK)}|({'|'.join(regexes)})"
        self._pattern = re.compile(regex, re.IGNORECASE) if regexes else None

    def __bool__(self) -> bool:
        """Return whether there is any value to mask."""
        return bool(self.values)

    def find_spans(self, text: str) -> list[Span]:
        """Return the ranges of `values` in `text`."""
        return [match.span() for match in self._pattern.finditer(text) if match[1]] if self._pattern else []

    def mask_text(self, text: str) -> str:
        """Return `text` with `values` masked."""
        return mask_spans(text, self.find_spans(text))

    def mask_json(self, value: Any) -> Any:
        """Return a copy of `value` with every nested string masked. Dictionary keys are unchanged."""
        if isinstance(value, dict):
            return {key: self.mask_json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.mask_json(item) for item in value]
        return self.mask_text(value) if isinstance(value, str) and self.find_spans(value) else value


def _build_value_regex(value: str) -> str:
    """Return a regex for `value`, with any whitespace, that does not match inside a longer word or number."""
    regex = r"\s+".join(map(re.escape, value.split()))
    # A long value with digits is also matched next to letters, as in "pwd482913".
    neighbor_regex = r"\d" if len(value) >= 6 and re.search(r"\d", value) else "[a-z0-9]"
    if value[0].isascii() and value[0].isalnum():
        regex = rf"(?:(?<!{neighbor_regex})|(?<=\\[nrt])|(?<=\\u....)){regex}"
    if value[-1].isascii() and value[-1].isalnum():
        regex += f"(?!{neighbor_regex})"
    return regex
