"""The search query: its text, its lexemes and its vector."""

from functools import cached_property

from memories.embeddings.bert import FloatArray
from memories.embeddings.registry import PendingEmbedding
from memories.search import date_terms
from memories.text import lexemes


class SearchQuery:
    """A query whose vector may still be pending. A `local_only` query is never sent to a remote model.

    `baseline` is the embedder's cosine for unrelated texts.
    """

    def __init__(
        self,
        text: str,
        vector: PendingEmbedding | FloatArray | None,
        baseline: float = 0,
        *,
        local_only: bool = False,
    ) -> None:
        """Store the query `text` and its embedding `vector`, which may still be in progress.

        `baseline` is the embedder's cosine for unrelated texts. `local_only` forbids sending `text` to a
        remote model.
        """
        self.text, self._vector, self.baseline, self.local_only = text, vector, baseline, local_only

    @cached_property
    def vector(self) -> FloatArray | None:
        """Return the unit vector, blocking until it is computed, or None if it is unavailable."""
        if not isinstance(self._vector, PendingEmbedding):
            return self._vector
        vectors = self._vector.get_vectors()
        return None if vectors is None else vectors[0]

    @cached_property
    def lexemes(self) -> frozenset[str]:
        """Return the query's keyword tokens: stemmed words, CJK characters and bigrams, and identifiers."""
        return frozenset(lexemes.extract_lexemes(self.text))

    @cached_property
    def identifiers(self) -> list[str]:
        """Return the query's tokens that are order or model numbers."""
        return [lexeme for lexeme in self.lexemes if lexemes.is_identifier(lexeme)]

    @cached_property
    def date_terms(self) -> frozenset[str]:
        """Return a term such as "month:3" or "year:2025" for each month and year that the query names."""
        return date_terms.extract_date_terms(self.text)
