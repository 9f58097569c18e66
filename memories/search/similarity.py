"""Finds candidate duplicates and contradictions of a new memory. The score alone never classifies them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from memories.embeddings import registry as embedding_registry
from memories.models import Bot, Memory
from memories.search import ranking
from memories.search.corpus import load_queryset_corpus
from memories.search.query import SearchQuery


class SimilarityMatch(NamedTuple):
    memory_id: int
    score: float


def find_similar_memories(
    candidates: QuerySet[Memory], texts: Sequence[str], limit: int, cards_of: Bot | None = None
) -> list[list[SimilarityMatch]]:
    """Return, for each of `texts`, up to `limit` of the most similar `candidates`, best first.

    The score is the cosine if both sides have a vector, and otherwise the Dice coefficient of their lexemes.
    Pass `cards_of` if the candidates are all experience cards of that bot.
    """
    if not texts:
        return []
    vectors = embedding_registry.submit_embedding(texts, timeout_multiplier=10).get_vectors()
    matches = []
    corpus = None
    for index, text in enumerate(texts):
        query = SearchQuery(
            text, None if vectors is None else vectors[index], embedding_registry.get_baseline_cosine()
        )
        if corpus is None or corpus.is_partial:
            corpus = load_queryset_corpus(candidates, query, is_timeline=False, cards_of=cards_of)
        scores = ranking.compute_similarity(corpus, query)
        top_rows = np.argsort(scores, kind="stable")[::-1][:limit]
        matches.append(
            [SimilarityMatch(int(corpus.ids[row]), float(scores[row])) for row in top_rows if scores[row] > 0]
        )
    return matches
