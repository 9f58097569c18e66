"""Removes invalid characters from text and builds comparison keys."""

import re
import unicodedata

_INVALID_CHARACTER_PATTERN = re.compile("[\x00\ud800-\udfff]")
# Punctuation adjacent to a digit may be part of the number, so it is kept: 1.5 is not 15, -5 is not 5.
_PUNCTUATION_PATTERN = re.compile(
    r"""[!?;'"“”‘’`*()\[\]「」『』《》【】。、…—]|[.,:](?!\d)|(?<!\d)[,:]|-(?!\d)"""
)
_WHITESPACE_PATTERN = re.compile(r"(?<!\d)\s+|\s+(?!\d)")
# Quotation marks and brackets, and sentence punctuation that is not inside a word, number or address.
_SENTENCE_PUNCTUATION_PATTERN = re.compile(
    r"""["“”‘`()\[\]「」『』《》【】。、…—]|[!?;,.:'](?![a-z\d])|(?<![a-z\d])[!?;,:']|(?<=[a-z]),|(?<= )-(?= )"""
)
_INSIGNIFICANT_SPACE_PATTERN = re.compile(r"(?<![a-z\d]) | (?![a-z\d])|(?<=\d) (?=[a-z])")


def strip_invalid_characters(text: str) -> str:
    """Remove NULs and lone surrogates, which JSON allows and PostgreSQL cannot store."""
    return _INVALID_CHARACTER_PATTERN.sub("", text)


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def make_comparison_key(text: str) -> str:
    """Return `text` with case, character width, whitespace and punctuation normalized away.

    Stored digests depend on the output, so it must not change. Different texts can have equal keys; use
    `is_equal_text` where both texts are available.
    """
    return _WHITESPACE_PATTERN.sub(
        "", _PUNCTUATION_PATTERN.sub(" ", unicodedata.normalize("NFKC", text).casefold())
    )


def is_equal_text(first: str, second: str) -> bool:
    """Return whether two texts differ only in case, character width, spacing and sentence punctuation.

    Punctuation within a value counts: `ann.lee@x.com` is not `annlee@x.com`, and `A-` is not `A`.
    """
    return make_comparison_key(first) == make_comparison_key(second) and (
        _make_strict_key(first) == _make_strict_key(second)
    )


def _make_strict_key(text: str) -> str:
    """Return `text` with case, character width, spacing and sentence punctuation normalized away."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return _INSIGNIFICANT_SPACE_PATTERN.sub(
        "", collapse_whitespace(_SENTENCE_PUNCTUATION_PATTERN.sub(" ", text))
    )
