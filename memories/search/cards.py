"""Scores experience cards against a query, for serving. No database access.

A card's score is the logistic function of the margin by which its similarity exceeds its threshold, so a card is
served from 0.5 up, whatever the embedder, the number of cards and the bot's sensitivity.
"""

import math
from collections.abc import Sequence

import numpy as np

from memories.embeddings.background import BackgroundWhitener, get_background_lexeme_counts
from memories.embeddings.bert import FloatArray
from memories.models import Bot
from memories.search import ranking
from memories.search.query import SearchQuery
from memories.search.ranking import Corpus, CorpusDocument
from memories.search.vectors import PRIOR_SAMPLE_COUNT

CARD_RELEVANCE_THRESHOLD = 0.5
LOGISTIC_SCALE = 0.2

# BM25 adds at most KEYWORD_WEIGHT, and half of that at a saturation point that rises with the query length.
KEYWORD_WEIGHT, KEYWORD_SATURATION, SATURATION_PER_LEXEME = 0.5, 1.5, 0.1
# Penalties for a query that is similar to the background messages, or to all cards on average.
BACKGROUND_WEIGHT, MEAN_COSINE_WEIGHT, MAX_MEAN_COSINE_PENALTY = 0.3, 0.7, 0.1
MEAN_COSINE_PADDING = 10
# The highest similarity of an unrelated card rises with the card count, so the thresholds are interpolated
# over these counts.
LOG2_CARD_COUNTS = (2, 3.5, 4.75, 5.3)
THRESHOLDS_WITH_EXAMPLES = (0.14, 0.165, 0.248, 0.262)
# A card's text is abstract, so it scores lower against a customer's question than example queries do.
THRESHOLDS_WITHOUT_EXAMPLES = (0.04, 0.075, 0.146, 0.18)
# If any card reaches its threshold, the query is on topic, and cards with examples get this bonus.
ON_TOPIC_BONUS = 0.1
# An outlying example contributes little to the card's summed vector. For an on-topic query, its cosine minus
# this discount is used if that is higher.
NEAREST_EXAMPLE_DISCOUNT = 0.1
SENSITIVITY_BONUS: dict[str, float] = {
    Bot.CardSensitivity.LOW: -0.1,
    Bot.CardSensitivity.NORMAL: 0,
    Bot.CardSensitivity.HIGH: 0.1,
}


class CardCorpus(Corpus):
    """Experience cards with their example queries. Vectors are whitened by `background`, or absent without it."""

    def __init__(
        self,
        documents: Sequence[CorpusDocument],
        background: BackgroundWhitener | None,
        *,
        candidate_query: SearchQuery | None = None,
    ) -> None:
        """Index `documents` and their example query vectors, after whitening the vectors with `background`."""
        self.background = background
        documents = _whiten_documents(documents, background)
        super().__init__(documents, is_timeline=False, candidate_query=candidate_query)
        self.has_examples = np.isin(self.ids, [card.id for card in documents if card.has_examples])
        self.always_include = np.isin(self.ids, [card.id for card in documents if card.always_include])
        rows = {pk: row for row, pk in enumerate(self.ids.tolist())}
        examples = {
            rows[card.id]: card.example_vectors for card in documents if card.example_vectors is not None
        }
        # The row of the card that each example vector belongs to.
        self._example_rows = np.array([row for row, vectors in examples.items() for _ in vectors], dtype=int)
        self._example_vectors = np.concatenate(list(examples.values())) if examples else None

    def compute_nearest_example_cosines(self, whitened_vector: FloatArray) -> FloatArray:
        """Return each card's highest cosine of an example query with `whitened_vector`; -1 if it has none."""
        cosines = np.full(len(self), -1, dtype=np.float32)
        if self._example_vectors is not None:
            np.maximum.at(cosines, self._example_rows, self._example_vectors @ whitened_vector)
        return cosines


def combine_vectors(vectors: FloatArray) -> FloatArray:
    """Return a card's serving vector: the normalised sum of the `vectors` of its text and example queries."""
    total = vectors.sum(axis=0)
    return total / max(float(np.linalg.norm(total)), 1e-9)


def score_cards(corpus: CardCorpus, query: SearchQuery, sensitivity: str) -> FloatArray:
    """Return each card's relevance to `query`, from 0 to 1, where 0.5 is the card's threshold.

    `sensitivity` is a key of `SENSITIVITY_BONUS`, which shifts every threshold. A card with no vector and no
    keyword of `query` scores 0.
    """
    if not len(corpus):
        return np.zeros(0, dtype=np.float32)
    keyword_scores = ranking.score_keywords(corpus, query)
    margins = np.where(
        keyword_scores > 0, keyword_scores - ranking.compute_keyword_threshold(corpus), -np.inf
    )
    on_topic_bonuses = np.zeros(len(corpus))
    if corpus.background and (comparable := corpus.get_comparable_vectors(query)):
        vectors, whitened = comparable[0], corpus.background.whiten_vectors(comparable[1])
        cosines = np.zeros(len(corpus))
        cosines[vectors.has_vector] = vectors.matrix @ whitened
        similarities = (
            cosines
            + _compute_keyword_bonuses(corpus, query)
            - BACKGROUND_WEIGHT * corpus.background.compute_similarity(whitened)
            - np.clip(
                MEAN_COSINE_WEIGHT * cosines.sum() / (len(vectors) + MEAN_COSINE_PADDING),
                0,
                MAX_MEAN_COSINE_PENALTY,
            )
        )
        margins = np.where(vectors.has_vector, similarities - _get_thresholds(corpus), margins)
        example_gains = corpus.compute_nearest_example_cosines(whitened) - NEAREST_EXAMPLE_DISCOUNT - cosines
        on_topic_bonuses = (ON_TOPIC_BONUS + np.maximum(example_gains, 0)) * (
            vectors.has_vector & corpus.has_examples
        )
    margins += SENSITIVITY_BONUS[sensitivity]
    if margins.max() >= 0:
        margins += on_topic_bonuses
    ranking.boost_identifier_matches(corpus, query, margins)
    return (1 / (1 + np.exp(-margins / LOGISTIC_SCALE))).astype(np.float32)


def _get_thresholds(corpus: CardCorpus) -> np.ndarray:
    """Return each card's similarity threshold, by the corpus size and whether the card has examples."""
    with_examples, without_examples = (
        np.interp(math.log2(len(corpus)), LOG2_CARD_COUNTS, thresholds)
        for thresholds in (THRESHOLDS_WITH_EXAMPLES, THRESHOLDS_WITHOUT_EXAMPLES)
    )
    return np.where(corpus.has_examples, with_examples, without_examples)


def _compute_keyword_bonuses(corpus: CardCorpus, query: SearchQuery) -> FloatArray:
    """Return the amount to add to each card's cosine for its keyword matches with `query`.

    It increases with BM25 and stays below `KEYWORD_WEIGHT`. Lexemes that are frequent in the generic
    `BACKGROUND_MESSAGES` count less.
    """
    scores = np.zeros(len(corpus), dtype=np.float32)
    for lexeme in query.lexemes:
        rows, weights = corpus.postings.get_postings(lexeme)
        if len(rows):
            idf = ranking.compute_inverse_document_frequency(lexeme, len(rows), len(corpus))
            scores[rows] += idf / (1 + get_background_lexeme_counts()[lexeme]) * weights
    scores /= math.log(2 * (len(corpus) + PRIOR_SAMPLE_COUNT + 1))  # the maximum IDF
    return (
        KEYWORD_WEIGHT * scores / (scores + KEYWORD_SATURATION + SATURATION_PER_LEXEME * len(query.lexemes))
    )


def _whiten_documents(
    documents: Sequence[CorpusDocument], background: BackgroundWhitener | None
) -> list[CorpusDocument]:
    """Return `documents` with whitened vectors, or with none where `background` cannot whiten them."""
    whitened = {card.id: card._replace(vector=None, example_vectors=None) for card in documents}
    stacks = {
        card.id: np.vstack([card.vector, *([] if card.example_vectors is None else card.example_vectors)])
        for card in documents
        if background and card.vector is not None and background.has_dimensions_of(card.vector)
    }
    if background and stacks:
        vectors = background.whiten_vectors(np.concatenate(list(stacks.values()), dtype=np.float32))
        boundaries = np.cumsum([len(stack) for stack in stacks.values()])[:-1]
        for pk, stack in zip(stacks, np.split(vectors, boundaries), strict=True):
            whitened[pk] = whitened[pk]._replace(vector=stack[0], example_vectors=stack[1:])
    return list(whitened.values())
