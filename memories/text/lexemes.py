"""Extracts the lexemes for keyword search, because PostgreSQL cannot segment Chinese."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

import opencc
import Stemmer

# Han, kana and Hangul: scripts that have no word delimiters, or attach particles to words.
_CJK_RANGES = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_WORD_REGEX = rf"[^\W_{_CJK_RANGES}]+"
_TOKEN_RUN_PATTERN = re.compile(rf"(?P<unspaced>[{_CJK_RANGES}]+)|{_WORD_REGEX}(?:[-_./]{_WORD_REGEX})*")
_WORD_PATTERN = re.compile(_WORD_REGEX)
_CLITIC_PATTERN = re.compile(r"(?<=[a-z])['’](?:s|m|d|re|ve|ll)\b")
_IDENTIFIER_PATTERN = re.compile(r"\d{5,}|(?=.*\d)(?=.*[a-z])(?!\d+[a-z]+$)[a-z\d]{3,}")
# Longer than any word or order number, and well below the maximum size of a GIN index key.
MAX_LEXEME_LENGTH = 64

# Negations are deliberately not stop words.
_STOP_WORDS_TEXT = """
    a about am an and any are as at be been being but by can could did do does for from had has have he her
    hers him his how i if in into is it its me my of on or our she should so some than that the their them
    then there these they this those to us was we were what when where which who whom why will with would
    you your 的 了 吗 呢 吧 啊 呀 是 我 你 您 他 她 它 们 这 那 在 和 也 就 都
"""
STOP_WORDS = frozenset(_STOP_WORDS_TEXT.split())

_stemmers = threading.local()


def normalize_for_search(text: str) -> str:
    """Return `text` in NFKC form, case-folded, with Traditional Chinese converted to Simplified."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return text if text.isascii() else _get_simplified_converter().convert(text)


def extract_lexemes(text: str) -> list[str]:
    """Return the lexemes of `text` in order, including duplicates.

    Lexemes are CJK characters and their bigrams, stemmed English words, and whole identifiers.
    """
    lexemes: list[str] = []
    for match in _TOKEN_RUN_PATTERN.finditer(_CLITIC_PATTERN.sub("", normalize_for_search(text))):
        if characters := match["unspaced"]:
            lexemes += (character for character in characters if character not in STOP_WORDS)
            lexemes += map("".join, pairwise(characters))
            continue
        words = _WORD_PATTERN.findall(match[0])
        lexemes += (_stem_word(word[:MAX_LEXEME_LENGTH]) for word in words if word not in STOP_WORDS)
        if len(words) > 1 and not (joined := "".join(words)).isalpha():
            # The joined form lets "WH-1000XM5" match "wh1000xm5".
            lexemes.append(joined[:MAX_LEXEME_LENGTH])
    return lexemes


def is_identifier(lexeme: str) -> bool:
    """Return whether `lexeme` is an order or model number, rather than a word, year or quantity ("500ml")."""
    return _IDENTIFIER_PATTERN.fullmatch(lexeme) is not None


@lru_cache(maxsize=20_000)
def _stem_word(word: str) -> str:
    """Return the English stem of an alphabetic `word`, using one stemmer per thread."""
    if not word.isalpha():
        return word
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(word))


@cache
def _get_simplified_converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
