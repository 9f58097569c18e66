"""Selects the prompt language for a text, and detects a text in another language than a reference."""

import re
import unicodedata
from collections import Counter
from functools import cache
from typing import Any

HAN_RANGES = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
KANA_RANGES = "\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d"
HANGUL_RANGES = "\uac00-\ud7a3"
_HAN_PATTERN = re.compile(f"[{HAN_RANGES}]")
_KANA_PATTERN = re.compile(f"[{KANA_RANGES}]")
_LATIN_WORD_PATTERN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z][a-z']+(?![A-Za-z0-9])")
_OTHER_LETTER_PATTERN = re.compile(rf"[^\W\d_\x00-\u036f\u1e00-\u1eff\u3000-\u30ff\uff00-\uffef{HAN_RANGES}]")
MIN_JAPANESE_KANA_SHARE = 0.15  # Chinese text borrows the occasional kana, such as の
# Differences in log probability. A reference must be identified with more certainty than a short fact can be.
MIN_REFERENCE_MARGIN, MIN_TEXT_MARGIN = 15.0, 5.0
MAX_CLASSIFIED_CHARACTERS = 2000


def detect_script(text: str) -> str | None:
    """Return the main script of `text`: "han", "japanese", "latin", or a Unicode name such as "hangul"; or None.

    A Latin word counts as one character, because text in other scripts often contains English product names.
    """
    if text.isascii():
        return "latin" if _LATIN_WORD_PATTERN.search(text) else None
    han_count, kana_count = len(_HAN_PATTERN.findall(text)), len(_KANA_PATTERN.findall(text))
    is_japanese = kana_count > MIN_JAPANESE_KANA_SHARE * (han_count + kana_count)
    counts = Counter({"japanese" if is_japanese else "han": han_count + kana_count})
    counts.update(
        unicodedata.name(letter, "?").split()[0].lower() for letter in _OTHER_LETTER_PATTERN.findall(text)
    )
    counts["latin"] += len(_LATIN_WORD_PATTERN.findall(text))
    script, count = counts.most_common(1)[0]
    return script if count else None


def detect_language(text: str) -> str | None:
    """Return the language of the prompts and labels for `text`: "zh" for Chinese, "en" for any other, or None."""
    script = detect_script(text)
    return script and ("zh" if script == "han" else "en")


def is_other_language(text: str, reference: str) -> bool:
    """Return whether `text` is clearly in a different language from `reference`.

    Within the Latin script, only English is distinguished from the rest, since a model drifts into the language
    of its prompt and a short text does not separate related languages.
    """
    script, reference_script = detect_script(text), detect_script(reference)
    if script is None or reference_script is None:
        return False
    if (script, reference_script) == ("han", "japanese"):
        # A short Japanese phrase may have no kana, but it has no simplified Chinese characters.
        characters = "".join(_HAN_PATTERN.findall(text))
        return not _KANA_PATTERN.search(text) and (
            len(characters) > 8 or b"?" in characters.encode("cp932", "replace")
        )
    if script != reference_script or script != "latin":
        return script != reference_script
    reference_scores = _score_languages(reference[:MAX_CLASSIFIED_CHARACTERS])
    scores = _score_languages(text[:MAX_CLASSIFIED_CHARACTERS])
    expected = next(iter(reference_scores))
    actual = next(iter(scores)) if expected == "en" else "en"
    text_margin = MIN_REFERENCE_MARGIN if expected == "en" else MIN_TEXT_MARGIN
    return (
        reference_scores[expected] - reference_scores[actual] >= MIN_REFERENCE_MARGIN
        and scores[actual] - scores[expected] >= text_margin
    )


def _score_languages(text: str) -> dict[str, float]:
    """Return the log probability of `text` by language code, highest first."""
    return dict(_load_identifier().rank(text))


@cache
def _load_identifier() -> Any:
    """Return the py3langid language classifier."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # loading the model takes half a second

    return LanguageIdentifier.from_model_file(MODEL_FILE)
