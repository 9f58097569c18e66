"""Masks passwords, keys, card numbers and ID numbers before text is stored or sent anywhere.

These detectors read only formats and labels. Reflection reports the secrets that they miss.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from memories.text.secrets.labels import find_labeled_spans, find_reply_span
from memories.text.secrets.numbers import find_number_spans
from memories.text.secrets.spans import MASK, SecretMask, Span, mask_spans, merge_spans
from memories.text.secrets.tokens import find_token_spans

__all__ = ["MASK", "find_conversation_secrets", "mask_conversation_secrets", "mask_secrets"]

MAX_QUESTION_CHARACTERS = 120
MAX_REPEATED_VALUES = 50
# A shorter value, such as a CVV, is more likely to recur as a price than as the secret.
MIN_REPEATED_CHARACTERS = 4
MAX_SECRET_CHARACTERS = 300

# Full-width letters and digits, and typographic spaces and hyphens. Each maps to one character, so offsets hold.
_ASCII_EQUIVALENTS = {
    **{code + 0xFEE0: code for code in range(128) if chr(code).isalnum()},
    **dict.fromkeys([0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000], ord(" ")),
    **dict.fromkeys([*range(0x2010, 0x2014), 0xFF0D], ord("-")),
}
_NON_ASCII_VARIANT_PATTERN = re.compile(f"[{''.join(map(chr, _ASCII_EQUIVALENTS))}]")


def mask_secrets(text: str) -> str:
    """Return `text` with each detected secret replaced by `MASK`."""
    return mask_conversation_secrets([text])[0]


def mask_conversation_secrets(messages: Iterable[str]) -> list[str]:
    """Return the consecutive `messages` of one conversation with their secrets replaced by `MASK`."""
    texts = list(messages)
    return list(map(mask_spans, texts, find_conversation_secrets(texts)[0], strict=True))


def find_conversation_secrets(texts: Sequence[str], question: str = "") -> tuple[list[list[Span]], list[str]]:
    """Return the ranges of the secrets in each of `texts`, and the values to mask wherever they are repeated.

    `texts` are consecutive messages, and `question` is the one before them, which may ask for a secret.
    """
    spans_by_text = []
    values: dict[str, None] = {}
    for text in texts:
        spans = _find_spans(text, question[-MAX_QUESTION_CHARACTERS:])
        for start, end in spans:
            if MIN_REPEATED_CHARACTERS <= len(value := text[start:end].strip()) <= MAX_SECRET_CHARACTERS:
                values[value] = None
        spans_by_text.append(spans)
        question = text
    if not values:
        return spans_by_text, []
    secret_mask = SecretMask(islice(values, MAX_REPEATED_VALUES))
    for text, spans in zip(texts, spans_by_text, strict=True):
        spans += secret_mask.find_spans(text)
    return spans_by_text, secret_mask.values


def _find_spans(text: str, question: str) -> list[Span]:
    """Return the ranges of the secrets that the detectors find in `text`, which follows `question`."""
    if not text.isascii() and _NON_ASCII_VARIANT_PATTERN.search(text):
        text = text.translate(_ASCII_EQUIVALENTS)
    spans = [*find_token_spans(text), *find_number_spans(text), *find_labeled_spans(text)]
    if question and not spans and (reply_span := find_reply_span(text, question)):
        return [reply_span]
    return merge_spans(spans) if spans else spans
