"""Unrelated chat messages, as the reference that a match with an experience card must exceed.

An embedder gives any two short chat messages a high cosine, more so in Chinese than in English. The principal
components of these messages carry little information about a query's subject, so they are scaled down before
cards are compared.
"""

from collections import Counter
from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np

from memories.embeddings.bert import FloatArray
from memories.text import lexemes

BACKGROUND_MESSAGES = [
    line
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]
# A principal component with this fraction of the total variance is scaled by sqrt(1/2).
WHITENING_SHRINKAGE = 0.025
NEAREST_MESSAGE_COUNT = 3


class BackgroundWhitener:
    """The whitening transform fitted to one embedder's `vectors` of `BACKGROUND_MESSAGES`."""

    def __init__(self, vectors: FloatArray) -> None:
        """Fit the whitening transform to `vectors`, the embeddings of `BACKGROUND_MESSAGES`."""
        self.digest = sha256(vectors.tobytes()).digest()
        self._mean = vectors.mean(axis=0)
        _, singular_values, self._directions = np.linalg.svd(vectors - self._mean, full_matrices=False)
        variance_shares = singular_values**2 / max((singular_values**2).sum(), 1e-9)
        self._damping = 1 - np.sqrt(WHITENING_SHRINKAGE / (variance_shares + WHITENING_SHRINKAGE))
        self._whitened_messages = self.whiten_vectors(vectors)

    def has_dimensions_of(self, vector: FloatArray) -> bool:
        return vector.shape == self._mean.shape

    def whiten_vectors(self, vectors: FloatArray) -> FloatArray:
        """Return one vector, or each row of a matrix, centred, whitened and scaled to unit length."""
        centred = vectors - self._mean
        whitened = centred - (centred @ self._directions.T * self._damping) @ self._directions
        return whitened / np.maximum(np.linalg.norm(whitened, axis=-1, keepdims=True), 1e-9)

    def compute_similarity(self, whitened_vector: FloatArray) -> float:
        """Return how similar `whitened_vector` is to the generic chat messages in `BACKGROUND_MESSAGES`.

        The result is its mean cosine with the nearest `NEAREST_MESSAGE_COUNT` of them.
        """
        return float(np.sort(self._whitened_messages @ whitened_vector)[-NEAREST_MESSAGE_COUNT:].mean())


@cache
def get_background_lexeme_counts() -> Counter[str]:
    """Return, for each lexeme, the number of `BACKGROUND_MESSAGES` that contain it."""
    return Counter(
        lexeme for message in BACKGROUND_MESSAGES for lexeme in set(lexemes.extract_lexemes(message))
    )
