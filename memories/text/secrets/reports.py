"""Validates the secrets that a model reports, because masking a common word or a sentence cannot be undone."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from memories.text.lexemes import STOP_WORDS
from memories.text.secrets.labels import has_label, strip_label
from memories.text.secrets.spans import MASK, SecretMask, is_distinctive

MAX_REPORTS = 30
MAX_REPORT_CHARACTERS = 4000
MIN_SECRET_BYTES = 3  # in UTF-8: a CVV, or a pet's name of two Chinese characters
# A word or short number that occurs more often is part of the conversation's vocabulary.
MAX_AMBIGUOUS_OCCURRENCES = 8
# Limits on a passphrase that reads as prose. A list of random words, such as a recovery phrase, has none.
MAX_PROSE_WORDS = 8
MAX_PROSE_HAN_CHARACTERS = 16
MIN_PROSE_HAN_CHARACTERS = 5
MIN_PROSE_STOP_WORD_RATIO = 0.25

_ENCLOSING_CHARACTERS = " \t\r\n\"'`“”‘’「」『』【】.,。，"
_HAN_PATTERN = re.compile(r"[぀-ヿ一-鿿]")
# A capitalized word and three in lower case, which finds sentences in languages without `STOP_WORDS`.
_SENTENCE_PATTERN = re.compile(r"[A-Z][^\W\dA-Z]*,?(?: [^\W\dA-Z]+[,.]?){3}")
_CLAUSE_BREAK_PATTERN = re.compile(r"[.!?,;]\s|[。！？，；]")
_CLAUSE_START_PATTERN = re.compile(r"(?:^|[.!?,;。！？，；\n])\s*$")


def select_reported_secrets(reports: Iterable[str], texts: Sequence[str]) -> list[str]:
    """Return the secrets that a model listed in `reports` and that occur in `texts`, a conversation.

    Common words and sentences are omitted. A report such as "my password is x1" is reduced to the value.
    """
    values = (
        strip_label(report.strip(_ENCLOSING_CHARACTERS)).strip(_ENCLOSING_CHARACTERS)
        for report in islice(dict.fromkeys(reports), MAX_REPORTS)
        if len(report) <= MAX_REPORT_CHARACTERS
    )
    # A detector may have masked one part of a value, and left the others.
    parts = (part.strip() for value in values for part in value.split(MASK))
    return [part for part in dict.fromkeys(parts) if _is_plausible_secret(part, texts)]


def _is_plausible_secret(value: str, texts: Sequence[str]) -> bool:
    """Return whether `value` occurs in `texts`, and is neither a common word nor a sentence."""
    if len(value) < 2 or len(value.encode()) < MIN_SECRET_BYTES or not any(map(str.isalnum, value)):
        return False
    words = value.lower().split()
    if STOP_WORDS.issuperset(words):
        return False
    secret_mask = SecretMask([value])
    occurrences = [
        (index, start) for index, text in enumerate(texts) for start, _end in secret_mask.find_spans(text)
    ]
    if not occurrences or (len(occurrences) > MAX_AMBIGUOUS_OCCURRENCES and not is_distinctive(value)):
        return False
    if not _is_prose(value):
        return True
    han_count = len(_HAN_PATTERN.findall(value))
    if (
        len(words) > MAX_PROSE_WORDS
        or han_count > MAX_PROSE_HAN_CHARACTERS
        or _CLAUSE_BREAK_PATTERN.search(value)
    ):
        return False
    # Prose is a secret only as the object of a clause, or as the reply to a message that names a secret.
    return any(
        not _CLAUSE_START_PATTERN.search(texts[index], max(0, start - 10), start)
        or (index > 0 and texts[index].strip(_ENCLOSING_CHARACTERS) == value and has_label(texts[index - 1]))
        for index, start in occurrences
    )


def _is_prose(value: str) -> bool:
    """Return whether `value` reads as part of a sentence, unlike a token or a list of random words."""
    words = value.lower().split()
    return (
        len(_HAN_PATTERN.findall(value)) >= MIN_PROSE_HAN_CHARACTERS
        or sum(word in STOP_WORDS for word in words) >= MIN_PROSE_STOP_WORD_RATIO * len(words)
        or bool(_SENTENCE_PATTERN.match(value))
    )
