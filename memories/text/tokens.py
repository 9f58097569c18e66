"""Counts tokens without network access."""

import toktok


def count_tokens(*texts: str) -> list[int]:
    """Return the number of o200k tokens in each of `texts`."""
    return toktok.batch_count(texts, "o200k_base", threads=1)
