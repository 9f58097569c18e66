"""Aligns a reposted transcript with the stored one by message digest, which works after the text expires."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence


def align_messages(
    stored: Sequence[int], posted: Sequence[int], *, is_dated_later: bool = False
) -> list[int | None]:
    """Return, for each digest in `posted`, the index in `stored` of the message it repeats, or None if new.

    `is_dated_later` means that the post is dated after every stored message, which distinguishes a short
    exchange that occurred again from a late retry.
    """
    if not stored or not posted:
        return [None] * len(posted)
    # Encode each digest as one character, so that subsequence search is substring search.
    character_by_digest = {digest: chr(index) for index, digest in enumerate({*stored, *posted})}
    stored_string, posted_string = (
        "".join(character_by_digest[digest] for digest in digests) for digests in (stored, posted)
    )

    prefix_length = bisect_left(
        range(1, len(posted_string) + 1), True, key=lambda length: posted_string[:length] not in stored_string
    )
    overlap_length = next(
        length for length in range(prefix_length, -1, -1) if stored_string.endswith(posted_string[:length])
    )
    if overlap_length and overlap_length == prefix_length:
        return _make_contiguous_alignment(
            len(stored_string) - overlap_length, overlap_length, len(posted_string)
        )
    if stored_string[:2] in posted_string or (stored_string.startswith(posted_string) and not is_dated_later):
        # A full transcript, with a regenerated message or with earlier messages that were never stored.
        return _align_by_content(stored_string, posted_string)
    if prefix_length >= 2 and not is_dated_later:
        return _make_contiguous_alignment(
            stored_string.rfind(posted_string[:prefix_length]), prefix_length, len(posted_string)
        )
    return _make_contiguous_alignment(len(stored_string) - overlap_length, overlap_length, len(posted_string))


def _make_contiguous_alignment(start: int, length: int, posted_count: int) -> list[int | None]:
    """Return `posted_count` items: `length` consecutive indexes from `start`, then None for the rest."""
    return [start + index if index < length else None for index in range(posted_count)]


def _align_by_content(stored_string: str, posted_string: str) -> list[int | None]:
    """Return, for each character of `posted_string`, its index in `stored_string`, or None.

    Each character encodes one message. Its nth occurrence in one string matches its nth in the other.
    """
    positions_by_character: dict[str, list[int]] = {}
    for position, character in enumerate(stored_string):
        positions_by_character.setdefault(character, []).append(position)
    match_counts: Counter[str] = Counter()
    positions: list[int | None] = []
    for character in posted_string:
        candidates = positions_by_character.get(character, [])
        positions.append(
            candidates[match_counts[character]] if match_counts[character] < len(candidates) else None
        )
        match_counts[character] += 1
    return positions
