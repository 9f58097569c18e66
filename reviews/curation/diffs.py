"""Word-level text diffs. Chinese has no spaces, so each Han character counts as a word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from memories.text.language import HAN_RANGES

_WORD_PATTERN = re.compile(rf"\d+(?:[.,]\d+)*|[^\W\d{HAN_RANGES}]+|.", re.DOTALL)
# Below this ratio of matching words, the whole text is shown as replaced.
MIN_DIFF_SIMILARITY = 0.3


def compute_word_diff(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yield aligned (old segment, new segment) pairs in order. The two are equal where nothing changed."""
    old_words, new_words = _WORD_PATTERN.findall(old), _WORD_PATTERN.findall(new)
    matcher = SequenceMatcher(str.isspace, old_words, new_words)
    if matcher.ratio() < MIN_DIFF_SIMILARITY:
        yield old, new
        return
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield "".join(old_words[old_start:old_end]), "".join(new_words[new_start:new_end])


def render_diff_html(old: str, new: str, *, removals: bool = True, additions: bool = True) -> SafeString:
    """Render an escaped inline diff. `removals=False` omits <del> parts, `additions=False` <ins> parts."""
    parts = []
    for old_segment, new_segment in compute_word_diff(old, new):
        if old_segment == new_segment:
            parts.append(escape(new_segment))
            continue
        if old_segment and removals:
            parts.append(format_html("<del>{}</del>", old_segment))
        if new_segment and additions:
            parts.append(format_html("<ins>{}</ins>", new_segment))
    return mark_safe("".join(parts))
