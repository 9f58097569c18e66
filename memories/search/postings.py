"""The inverted index of a corpus."""

from collections.abc import Mapping
from itertools import accumulate, chain

import numpy as np

from memories.embeddings.bert import FloatArray


class Postings:
    """Maps each term to the rows that contain it and its weight in each.

    All terms share two arrays, because two arrays per term would use more memory than the vectors.
    """

    def __init__(self, weights_by_term: Mapping[str, Mapping[int, float]]) -> None:
        """Pack `weights_by_term`, which maps each term to {row: weight}, into flat arrays."""
        self._term_indexes = {term: term_index for term_index, term in enumerate(weights_by_term)}
        posting_lists = weights_by_term.values()
        self._offsets = np.fromiter(accumulate(map(len, posting_lists), initial=0), dtype=np.int32)
        self._rows = np.fromiter(chain.from_iterable(posting_lists), dtype=np.int32)
        self._weights = np.fromiter(
            chain.from_iterable(weights.values() for weights in posting_lists), dtype=np.float32
        )

    def get_postings(self, term: str) -> tuple[np.ndarray, FloatArray]:
        """Return the rows that contain `term` and its weight in each. Both are empty for an unknown term."""
        term_index = self._term_indexes.get(term)
        span = (
            slice(0)
            if term_index is None
            else slice(self._offsets[term_index], self._offsets[term_index + 1])
        )
        return self._rows[span], self._weights[span]
