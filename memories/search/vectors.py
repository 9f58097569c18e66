"""The vector matrix of a corpus, and its cosines with a query vector."""

from collections.abc import Sequence
from typing import TypeGuard

import numpy as np

from memories.embeddings.bert import FloatArray

# Statistics of a small corpus are unreliable, so they are smoothed with this many unrelated pseudo-samples.
PRIOR_SAMPLE_COUNT = 3


class CorpusVectors:
    """The unit vectors of a corpus, all from one embedding model."""

    def __init__(self, vectors: Sequence[FloatArray | None], *, is_timeline: bool) -> None:
        """Stack the `vectors` that are not None, and precompute their centroid and centred norms.

        If `is_timeline`, set `coherence` to the mean centred cosine of consecutive rows.
        """
        # A mask over the corpus rows. `matrix` has only the rows that have a vector.
        self.has_vector = np.array([vector is not None for vector in vectors], dtype=bool)
        self.matrix = np.array([vector for vector in vectors if vector is not None], dtype=np.float32)
        # For a timeline, the mean cosine between consecutive centred vectors.
        self.coherence = 0.0
        if len(self.matrix):
            self._centroid = self.matrix.sum(axis=0) / (len(self.matrix) + PRIOR_SAMPLE_COUNT)
            centred = self.matrix - self._centroid
            self._centroid_projections = self.matrix @ self._centroid
            self._centred_norms = np.linalg.norm(centred, axis=1)
            if is_timeline and len(centred) > 1:
                directions = centred / self._centred_norms[:, None]
                self.coherence = float((directions[1:] * directions[:-1]).sum(axis=1).mean())

    def __len__(self) -> int:
        return len(self.matrix)

    def can_compare_with(self, vector: FloatArray | None) -> TypeGuard[FloatArray]:
        """Return whether `vector` is not None and has the dimensions of the corpus vectors."""
        return vector is not None and self.matrix.shape[1:] == vector.shape

    def compute_cosines(self, vector: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return each row's cosine with `vector`, and its centred cosine up to a common factor.

        Centring subtracts the centroid from both sides, because the component that all rows share does not
        discriminate between them.
        """
        cosines = self.matrix @ vector
        centred = cosines - self._centroid_projections - (vector - self._centroid) @ self._centroid
        return cosines, centred / self._centred_norms
