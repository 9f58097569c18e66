"""Scores memories against a query by combining vector similarity and BM25. No database access."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from memories.embeddings.bert import FloatArray
from memories.search import date_terms
from memories.search.postings import Postings
from memories.search.query import SearchQuery
from memories.search.vectors import PRIOR_SAMPLE_COUNT, CorpusVectors

BM25_K1, BM25_B = 1.2, 0.6
# A Chinese word also matches by each of its characters, which are less informative than the word.
CJK_CHARACTER_WEIGHT = 0.5
# The prior for the standard deviation of cosines between unrelated texts.
PRIOR_COSINE_STANDARD_DEVIATION = 0.1
# The weight of BM25 relative to vector similarity, both in standard deviations.
KEYWORD_WEIGHT = 0.7
# Added to the standard deviation of BM25, so that one incidental shared word is not an outlier.
KEYWORD_DAMPING = 0.7
# Embeddings do not distinguish order numbers, so an exact match gains this, or enough to rank first.
IDENTIFIER_BONUS = 0.5
# The memories just before and after a match often contain the answer.
MAX_NEIGHBOR_DISTANCE, MAX_NEIGHBOR_GAP_SECONDS = 2, 1800
# The neighbor boost is proportional to the timeline's coherence, so unrelated facts get no boost.
NEIGHBOR_BOOST_PER_COHERENCE, MAX_NEIGHBOR_BOOST_FACTOR = 2.5, 0.5
RERANKER_WEIGHT = 0.7
# Scores above this are compressed monotonically, so that they approach 1.
SOFT_CAP_THRESHOLD = 0.75
# The relevance thresholds with and without vectors. They rise with the corpus size, as does the highest score
# of an unrelated memory.
HYBRID_RELEVANCE_THRESHOLD, KEYWORD_RELEVANCE_THRESHOLD = 0.40, 0.30
THRESHOLD_INCREASE_PER_DOUBLING, MAX_THRESHOLD_INCREASE = 0.014, 0.1


class CorpusDocument(NamedTuple):
    """The fields of one memory that scoring uses."""

    id: int
    kind: str
    occurred_at: datetime
    text_bytes: int
    lexemes: list[str]
    vector: FloatArray | None
    has_examples: bool = False
    always_include: bool = False
    example_vectors: FloatArray | None = None


class Corpus:
    """An immutable set of memories indexed for scoring. Rows are in chronological order.

    `is_timeline` enables date terms and the neighbor boost, for the memories of one user. With
    `candidate_query`, `documents` are the candidates for that query, and only its lexemes are indexed.
    """

    def __init__(
        self,
        documents: Sequence[CorpusDocument],
        *,
        is_timeline: bool,
        candidate_query: SearchQuery | None = None,
    ) -> None:
        """Build the inverted index and vector matrix of `documents`, with rows in chronological order.

        `is_timeline` means that they belong to one user, and adds date terms. Pass `candidate_query` if they are
        only the candidates for that query, to index only its lexemes.
        """
        # A partial corpus is valid only for `candidate_query`.
        self.is_partial = candidate_query is not None
        documents = sorted(documents, key=lambda document: (document.occurred_at, document.id))
        self.ids = np.array([document.id for document in documents], dtype=np.int64)
        self.kinds = np.array([document.kind for document in documents], dtype=str)
        self.timestamps = np.array([document.occurred_at.timestamp() for document in documents])
        self.text_bytes = np.array([document.text_bytes for document in documents], dtype=np.int64)
        self.postings = _build_postings(
            documents, with_date_terms=is_timeline, candidate_query=candidate_query
        )
        self.distinct_lexeme_counts = np.array([len(set(document.lexemes)) for document in documents])
        self.vectors = CorpusVectors([document.vector for document in documents], is_timeline=is_timeline)
        self.vector_count = len(documents) + sum(
            len(document.example_vectors) for document in documents if document.example_vectors is not None
        )

    def __len__(self) -> int:
        return len(self.ids)

    def get_comparable_vectors(self, query: SearchQuery) -> tuple[CorpusVectors, FloatArray] | None:
        """Return the corpus vectors and the vector of `query`, or None if they cannot be compared."""
        vector = query.vector if len(self.vectors) else None
        return (self.vectors, vector) if self.vectors.can_compare_with(vector) else None


def score_corpus(corpus: Corpus, query: SearchQuery) -> FloatArray:
    """Return each memory's score for `query`, from 0 (no match) to 1.

    The score is the cosine, adjusted for keywords, neighbors and identifiers. A memory without a comparable
    vector is scored by keywords.
    """
    if not len(corpus):
        return np.zeros(0, dtype=np.float32)
    bm25, reference_score = _compute_bm25(corpus, query)
    scores = np.sqrt(bm25 / reference_score)
    if comparable := corpus.get_comparable_vectors(query):
        vectors, vector = comparable
        scores[vectors.has_vector] = _blend_vector_and_keyword_scores(
            vectors, vector, query.baseline, bm25[vectors.has_vector]
        )
        scores += _compute_neighbor_boost(corpus, np.maximum(scores - scores.mean(), 0))
    boost_identifier_matches(corpus, query, scores)
    capped_scores = 1 - (1 - SOFT_CAP_THRESHOLD) ** 2 / (
        np.maximum(scores, SOFT_CAP_THRESHOLD) + 1 - 2 * SOFT_CAP_THRESHOLD
    )
    return np.where(scores > SOFT_CAP_THRESHOLD, capped_scores, np.maximum(scores, 0)).astype(np.float32)


def score_keywords(corpus: Corpus, query: SearchQuery) -> FloatArray:
    """Return each memory's keyword score: the square root of its BM25 relative to a full match of `query`."""
    bm25, reference_score = _compute_bm25(corpus, query)
    return np.sqrt(bm25 / reference_score)


def boost_identifier_matches(corpus: Corpus, query: SearchQuery, scores: FloatArray) -> None:
    """Increase `scores` in place, so that a memory that contains an identifier of `query` ranks first."""
    for identifier in query.identifiers:
        if len(rows := corpus.postings.get_postings(identifier)[0]):
            deficit = scores.max() - scores[rows].max()
            scores[rows] += max(IDENTIFIER_BONUS / len(query.identifiers), deficit + 0.01)


def compute_inverse_document_frequency(lexeme: str, match_count: int, corpus_size: int) -> float:
    """Return BM25's inverse document frequency of `lexeme`, reduced for a single Chinese character."""
    idf = math.log(1 + (corpus_size + PRIOR_SAMPLE_COUNT - match_count + 0.5) / (match_count + 0.5))
    return idf * CJK_CHARACTER_WEIGHT if len(lexeme) == 1 and not lexeme.isascii() else idf


def blend_reranker_scores(
    candidates: Sequence[tuple[Corpus, int, float]], reranker_scores: FloatArray
) -> FloatArray:
    """Return a sort key, higher first, for each (corpus, row, search score) in `candidates`.

    The key is a weighted sum of the z-scores of the search score and of the matching item of
    `reranker_scores`. The latter is first increased by a fraction of the score of the memory's chronological
    neighbors.
    """
    corpora, rows, scores = zip(*candidates, strict=True)
    z_scores = _compute_z_scores(reranker_scores)
    for corpus in set(corpora):
        is_in_corpus = [candidate_corpus is corpus for candidate_corpus in corpora]
        candidate_rows = np.array(rows)[is_in_corpus]
        corpus_scores = np.zeros(len(corpus), dtype=np.float32)
        corpus_scores[candidate_rows] = np.maximum(z_scores[is_in_corpus], 0)
        z_scores[is_in_corpus] += _compute_neighbor_boost(corpus, corpus_scores)[candidate_rows]
    return RERANKER_WEIGHT * z_scores + (1 - RERANKER_WEIGHT) * _compute_z_scores(np.array(scores))


def has_query_identifier(corpus: Corpus, row: int, query: SearchQuery) -> bool:
    """Return whether the memory at `row` contains an identifier of `query`."""
    return any(row in corpus.postings.get_postings(identifier)[0] for identifier in query.identifiers)


def compute_similarity(corpus: Corpus, query: SearchQuery) -> FloatArray:
    """Return each memory's similarity to `query`, from 0 to 1.

    It is the cosine if both have a vector, and otherwise the Dice coefficient of their lexemes.
    """
    shared_counts = np.zeros(len(corpus), dtype=np.float32)
    for lexeme in query.lexemes:
        shared_counts[corpus.postings.get_postings(lexeme)[0]] += 1
    scores = 2 * shared_counts / np.maximum(corpus.distinct_lexeme_counts + len(query.lexemes), 1)
    if comparable := corpus.get_comparable_vectors(query):
        vectors, vector = comparable
        scores[vectors.has_vector] = rescale_cosines(vectors.matrix @ vector, query.baseline)
    return np.clip(scores, 0, 1).astype(np.float32)


def compute_relevance_threshold(corpus: Corpus, query: SearchQuery) -> float:
    """Return the minimum `score_corpus` score at which a memory is relevant to `query`.

    It is `HYBRID_RELEVANCE_THRESHOLD` if vectors can be compared, or else `KEYWORD_RELEVANCE_THRESHOLD`, plus
    an increase for the size of `corpus`.
    """
    return compute_keyword_threshold(corpus) + (
        HYBRID_RELEVANCE_THRESHOLD - KEYWORD_RELEVANCE_THRESHOLD
        if corpus.get_comparable_vectors(query)
        else 0
    )


def compute_keyword_threshold(corpus: Corpus) -> float:
    """Return the minimum `score_keywords` score at which a memory is relevant.

    It is `KEYWORD_RELEVANCE_THRESHOLD` plus a capped increase for each doubling of the size of `corpus`.
    """
    return KEYWORD_RELEVANCE_THRESHOLD + min(
        THRESHOLD_INCREASE_PER_DOUBLING * math.log2(max(len(corpus), 1)), MAX_THRESHOLD_INCREASE
    )


def rescale_cosines(cosines: FloatArray, baseline: float) -> FloatArray:
    """Map `cosines` linearly from [`baseline`, 1] to [0, 1], the scale of the local model."""
    return (cosines - baseline) / (1 - baseline)


def _compute_neighbor_boost(corpus: Corpus, scores: FloatArray) -> FloatArray:
    """Return, for each memory, a fraction of the highest of `scores` among its chronological neighbors."""
    neighbor_scores = np.zeros_like(scores)
    if corpus.vectors.coherence <= 0:
        return neighbor_scores
    for distance in range(1, MAX_NEIGHBOR_DISTANCE + 1):
        is_within_gap = (
            corpus.timestamps[distance:] - corpus.timestamps[:-distance] <= MAX_NEIGHBOR_GAP_SECONDS
        )
        neighbor_scores[distance:] = np.maximum(
            neighbor_scores[distance:], scores[:-distance] * is_within_gap
        )
        neighbor_scores[:-distance] = np.maximum(
            neighbor_scores[:-distance], scores[distance:] * is_within_gap
        )
    return neighbor_scores * min(
        NEIGHBOR_BOOST_PER_COHERENCE * corpus.vectors.coherence, MAX_NEIGHBOR_BOOST_FACTOR
    )


def _compute_z_scores(values: FloatArray) -> FloatArray:
    return (values - values.mean()) / (values.std() + 1e-6)


def _compute_bm25(corpus: Corpus, query: SearchQuery) -> tuple[FloatArray, float]:
    """Return each memory's BM25, and the BM25 of an average-length memory with every term of `query`."""
    scores = np.zeros(len(corpus), dtype=np.float32)
    reference_score = 0.0
    for term in query.lexemes | query.date_terms:
        rows, weights = corpus.postings.get_postings(term)
        idf = compute_inverse_document_frequency(term, len(rows), len(corpus))
        reference_score += idf
        if len(rows):
            scores[rows] += idf * weights
    return scores, reference_score or 1.0


def _blend_vector_and_keyword_scores(
    vectors: CorpusVectors, vector: FloatArray, baseline: float, bm25: FloatArray
) -> FloatArray:
    """Return each memory's combined score: its cosine with `vector`, plus its standardized `bm25` score.

    `bm25` is scaled to the spread of the cosines. `baseline`, the embedder's cosine for unrelated texts, is
    rescaled to 0 first.
    """
    row_count = len(bm25)
    cosines, centred = vectors.compute_cosines(vector)
    cosines = rescale_cosines(cosines, baseline)
    vector_scores = cosines.mean() + cosines.std() * _compute_z_scores(centred)
    standard_deviation = math.sqrt(
        (cosines.var() * row_count + PRIOR_COSINE_STANDARD_DEVIATION**2 * PRIOR_SAMPLE_COUNT)
        / (row_count + PRIOR_SAMPLE_COUNT)
    )
    padded = np.concatenate([bm25, np.zeros(PRIOR_SAMPLE_COUNT, dtype=np.float32)])
    return vector_scores + standard_deviation * KEYWORD_WEIGHT * (bm25 - padded.mean()) / (
        padded.std() + KEYWORD_DAMPING
    )


def _build_postings(
    documents: Sequence[CorpusDocument], *, with_date_terms: bool, candidate_query: SearchQuery | None
) -> Postings:
    """Return the inverted index of `documents`, with BM25 term-frequency weights.

    `with_date_terms` adds each document's month and year. `candidate_query` restricts the index to its
    lexemes.
    """
    average_length = max(sum(len(document.lexemes) for document in documents), 1) / max(len(documents), 1)
    weights: dict[str, dict[int, float]] = defaultdict(dict)
    for row, document in enumerate(documents):
        saturation = BM25_K1 * (1 - BM25_B + BM25_B * len(document.lexemes) / average_length)
        lexemes = (
            filter(candidate_query.lexemes.__contains__, document.lexemes)
            if candidate_query
            else document.lexemes
        )
        for lexeme, frequency in Counter(lexemes).items():
            weights[lexeme][row] = frequency * (BM25_K1 + 1) / (frequency + saturation)
        for date_term in date_terms.make_date_terms(document.occurred_at) if with_date_terms else ():
            weights[date_term][row] = 1.0
    return Postings(weights)
