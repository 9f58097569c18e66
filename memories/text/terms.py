"""Extracts the content terms of a text, and measures the overlap between two sets of terms."""

import re
import unicodedata

from memories.text.language import HAN_RANGES, HANGUL_RANGES

_STOP_WORDS = frozenset(
    "a an the and or but if so of to in on at by for from with about as into than then that this these those "
    "i me my we our you your he his him she her it its they them their user users customer customers bot "
    "assistant s m t d ll ve re is am are was were be been being has have had do does did will would can could "
    "should may might must not no don doesn very really just also now currently who which what when there "
    "want wants wanted need needs needed like likes prefer prefers preferred ask asks asked say says said".split()
) - {"m", "s"}  # "m" and "s" are also clothing sizes
_CHINESE_STOP_WORD_PATTERN = re.compile(
    "用户|客户|顾客|客服|助手|机器人|喜欢|偏好|需要|希望|现在|[的了是在有和与也都就很我你您他她它们个这那吗呢吧啊要想不]"
)
_HIRAGANA_RANGE, _KATAKANA_RANGE = "\u3041-\u3096", "\u30a1-\u30fc"
_UNSPACED_RANGES = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_TERM_PATTERN = re.compile(
    rf"[{HAN_RANGES}]|\d+(?:\.\d+)?|[{_KATAKANA_RANGE}]+"
    rf"|[^\W\d_{HAN_RANGES}{HANGUL_RANGES}{_HIRAGANA_RANGE}{_KATAKANA_RANGE}{_UNSPACED_RANGES}]+"
)
# A Korean word is reduced to its first syllables, without particles. Unspaced scripts give character trigrams.
_NGRAM_PATTERN = re.compile(
    rf"(?=((?<![{HANGUL_RANGES}])[{HANGUL_RANGES}]{{1,2}}|[{_HIRAGANA_RANGE}{_UNSPACED_RANGES}]{{3}}))"
)
_MAX_STEM_CHARACTERS = 5


def extract_terms(text: str) -> frozenset[str]:
    """Return the Han characters, numbers and word stems of `text`, without stop words.

    Stems are truncated so that "allergic" and "allergy" give the same term.
    """
    text = re.sub(r"['’]\w{1,2}\b|(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text).casefold())
    words = _TERM_PATTERN.findall(_CHINESE_STOP_WORD_PATTERN.sub(" ", text))
    words += [] if text.isascii() else _NGRAM_PATTERN.findall(text)
    return frozenset(_stem_word(word) for word in words if word not in _STOP_WORDS)


def _stem_word(word: str) -> str:
    """Strip -ing, -ed, -es, -e or -s from `word`, and truncate it. Return a number unchanged."""
    return (
        word if word[0].isdigit() else re.sub(r"(?<=...)(?:ing|e[sd]?|s)$", "", word)[:_MAX_STEM_CHARACTERS]
    )


def compute_coverage(terms: frozenset[str], reference_terms: frozenset[str]) -> float:
    """Return the fraction of `terms` that are in `reference_terms`, or 0 if `terms` is empty."""
    return len(terms & reference_terms) / len(terms) if terms else 0.0


def compute_jaccard_index(first: frozenset[str], second: frozenset[str]) -> float:
    """Return the size of the sets' intersection divided by that of their union, or 0 if both are empty."""
    return len(first & second) / len(first | second) if first or second else 0.0
