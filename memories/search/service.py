"""The search functions used by the memory block, the API, Ask and the dashboard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from memories.embeddings import registry as embedding_registry
from memories.embeddings import reranker as embeddings_reranker
from memories.embeddings.bert import FloatArray
from memories.models import Bot, EndUser, Memory
from memories.search import ranking
from memories.search.cards import CARD_RELEVANCE_THRESHOLD, CardCorpus, score_cards
from memories.search.corpus import fetch_memories_by_id, load_queryset_corpus
from memories.search.filters import NO_FILTERS, SearchFilters
from memories.search.query import SearchQuery
from memories.search.ranking import Corpus
from memories.search.servable import load_servable_card_corpus, load_servable_user_corpus
from memories.text import lexemes
from memories.text.secrets import mask_secrets

# Longer queries, such as pasted documents, are truncated.
MAX_QUERY_CHARACTERS = 2000
# The number of top candidates that a thorough search reranks.
MAX_RERANKED_CANDIDATES = 20


class SearchHit(NamedTuple):
    memory: Memory
    score: float
    # Whether `score` reaches the relevance threshold.
    is_relevant: bool


class ScoredCorpus(NamedTuple):
    """A corpus with the score of each row for one query."""

    corpus: Corpus
    scores: FloatArray
    relevance_threshold: float

    @classmethod
    def from_query(cls, corpus: Corpus, query: SearchQuery) -> ScoredCorpus:
        """Score `corpus` for `query`, and compute its relevance threshold."""
        return cls(
            corpus, ranking.score_corpus(corpus, query), ranking.compute_relevance_threshold(corpus, query)
        )

    @classmethod
    def from_cards(cls, corpus: CardCorpus, query: SearchQuery, bot: Bot) -> ScoredCorpus:
        """Score the experience cards in `corpus` for `query`, at the `card_sensitivity` of `bot`."""
        return cls(corpus, score_cards(corpus, query, bot.card_sensitivity), CARD_RELEVANCE_THRESHOLD)

    def rank_rows(self) -> np.ndarray:
        """Return the row indexes by descending score, with ties ordered latest first."""
        return np.argsort(self.scores, kind="stable")[::-1]


def build_search_query(text: str, *, local_only: bool = False) -> SearchQuery:
    """Build a query from `text`, with secrets masked. Its vector is computed while the database is read."""
    text = mask_secrets(text.strip()[:MAX_QUERY_CHARACTERS])
    vector = embedding_registry.submit_embedding([text], local_only=local_only) if text else None
    return SearchQuery(text, vector, embedding_registry.get_baseline_cosine(), local_only=local_only)


def search_servable_memories(
    bot: Bot,
    text: str,
    *,
    user: EndUser | None = None,
    filters: SearchFilters = NO_FILTERS,
    limit: int = 10,
    min_score: float = 0,
    thorough: bool = False,
    local_only: bool = False,
    apply_always_include: bool = False,
) -> list[SearchHit]:
    """Return the top `limit` hits for `text` among the servable cards and memories of `user`.

    `thorough` reranks the top candidates. `text` is not sent to a remote model if `local_only` is set or
    `user` has not consented. `apply_always_include` gives the score 1 to cards with `always_include`.
    """
    query = build_search_query(text, local_only=local_only or bool(user and not user.allow_review))
    user_corpus, card_corpus = (
        load_servable_user_corpus(bot, user, query, filters),
        load_servable_card_corpus(bot, query, filters),
    )
    scored_cards = ScoredCorpus.from_cards(card_corpus, query, bot)
    if apply_always_include:
        scored_cards.scores[card_corpus.always_include] = 1
    return _rank_hits(
        [ScoredCorpus.from_query(user_corpus, query), scored_cards], query, limit, min_score, thorough
    )


def search_queryset(
    memories: QuerySet[Memory], text: str, *, limit: int = 10, thorough: bool = False
) -> list[SearchHit]:
    """Return the top `limit` hits for `text` among `memories` of one bot, of any status. For operators.

    `thorough` reranks the top candidates.
    """
    query = build_search_query(text)
    return _rank_hits(
        [ScoredCorpus.from_query(load_queryset_corpus(memories, query, is_timeline=False), query)],
        query,
        limit,
        0,
        thorough,
    )


def filter_by_keywords[QuerySetT: QuerySet[Memory]](memories: QuerySetT, text: str) -> QuerySetT:
    """Filter `memories` to those that contain every lexeme of `text`, preserving the order.

    If `text` has no lexemes, match it as a case-insensitive substring.
    """
    text = text.strip()[:MAX_QUERY_CHARACTERS]
    query_lexemes = set(lexemes.extract_lexemes(text))
    # A bigram implies its characters. Including them would make the planner underestimate the row count.
    implied_lexemes = {
        character
        for lexeme in query_lexemes
        if len(lexeme) == 2 and not lexeme.isascii()
        for character in lexeme
    }
    if required_lexemes := sorted(query_lexemes - implied_lexemes):
        return memories.filter(entry__lexemes__contains=required_lexemes)
    # Punctuation, emoji and stop words are not indexed.
    return memories.filter(text__icontains=text) if text else memories


class _SearchCandidate(NamedTuple):
    score: float
    memory_id: int
    scored: ScoredCorpus
    row: int


def _rank_hits(
    scored_corpora: Sequence[ScoredCorpus], query: SearchQuery, limit: int, min_score: float, thorough: bool
) -> list[SearchHit]:
    """Return the top `limit` hits of `scored_corpora` that reach `min_score`, reranked if `thorough`.

    A score of 0 counts as a hit only if vectors were compared. Memories deleted since scoring are skipped.
    """
    candidate_count = max(limit, MAX_RERANKED_CANDIDATES) if thorough else limit
    candidates = [
        _SearchCandidate(float(scored.scores[row]), int(scored.corpus.ids[row]), scored, row)
        for scored in scored_corpora
        for row in scored.rank_rows()[:candidate_count].tolist()
        if scored.scores[row] >= min_score
        and (scored.scores[row] or scored.corpus.get_comparable_vectors(query))
    ]
    candidates = sorted(candidates, key=lambda candidate: candidate.score, reverse=True)[:candidate_count]
    memories = fetch_memories_by_id([candidate.memory_id for candidate in candidates])
    candidates = [candidate for candidate in candidates if candidate.memory_id in memories]
    if thorough:
        candidates[:MAX_RERANKED_CANDIDATES] = _rerank_candidates(
            candidates[:MAX_RERANKED_CANDIDATES], memories, query
        )
    return [
        SearchHit(
            memories[candidate.memory_id],
            candidate.score,
            candidate.score >= candidate.scored.relevance_threshold,
        )
        for candidate in candidates[:limit]
    ]


def _rerank_candidates(
    candidates: list[_SearchCandidate], memories: dict[int, Memory], query: SearchQuery
) -> list[_SearchCandidate]:
    """Return `candidates` reordered by the reranker, or unchanged if it is unavailable.

    A candidate keeps its index if the reranker cannot score it or it contains an identifier of `query`. Each
    index keeps its original score, so that scores remain in descending order.
    """
    reranker = embeddings_reranker.get_reranker()
    if reranker is None or not reranker.can_score(query.text) or (query.local_only and not reranker.is_local):
        return candidates
    texts = [memories[candidate.memory_id].search_text[:MAX_QUERY_CHARACTERS] for candidate in candidates]
    indexes = [
        index
        for index, candidate in enumerate(candidates)
        if reranker.can_score(texts[index])
        and not ranking.has_query_identifier(candidate.scored.corpus, candidate.row, query)
    ]
    reranker_scores = (
        reranker.score_texts(query.text, [texts[index] for index in indexes]) if len(indexes) > 1 else None
    )
    if reranker_scores is None:
        return candidates
    rerankable = [candidates[index] for index in indexes]
    sort_keys = ranking.blend_reranker_scores(
        [(candidate.scored.corpus, candidate.row, candidate.score) for candidate in rerankable],
        reranker_scores,
    )
    reranked = candidates.copy()
    for index, source_index in zip(indexes, np.argsort(-sort_keys, kind="stable"), strict=True):
        reranked[index] = rerankable[source_index]._replace(score=candidates[index].score)
    return reranked
