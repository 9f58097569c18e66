"""Explains why each memory is included in a memory block or excluded from it, for the dashboard."""

from dataclasses import dataclass

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy as _

from memories.embeddings import registry as embedding_registry
from memories.models import Bot, EndUser, Kind, Memory, Status
from memories.recall.block import BlockItem, MemoryBlock, build_memory_block, select_cards
from memories.recall.layout import BlockLayer
from memories.search import entries, sql
from memories.search.cards import CardCorpus, combine_vectors
from memories.search.corpus import compute_corpus_checksum, fetch_memories_by_id, load_card_documents
from memories.search.query import SearchQuery
from memories.search.ranking import CorpusDocument
from memories.search.service import ScoredCorpus, build_search_query
from memories.text.lexemes import extract_lexemes

# The maximum number of a user's excluded memories that are listed.
MAX_EXPLAINED_USER_MEMORIES = 200


class ServingReason(models.TextChoices):
    PROFILE = "profile", _("The profile is always served")
    CORRECTION = "correction", _("Corrections are always served")
    RELEVANT = "relevant", _("Relevant to the question")
    ALWAYS_INCLUDED = "always_included", _("Served for every question")
    RECENT = "recent", _("Among the most recent")
    WEAK_HINT = "weak_hint", _("Served as a weak hint")

    OVER_BUDGET = "over_budget", _("Did not fit in the token budget")
    OUTRANKED = "outranked", _("Three others ranked higher")
    BELOW_FLOOR = "below_floor", _("Not relevant enough to the question")
    NO_CONSENT = "no_consent", _("The user has not consented")
    PENDING = "pending", _("Pending review")
    REJECTED = "rejected", _("Rejected by an operator")
    SUPERSEDED = "superseded", _("Replaced by a newer memory")
    FORGOTTEN = "forgotten", _("The user asked for it to be forgotten")
    EXPIRED = "expired", _("Past its expiry date")
    REPEATS_WITHDRAWN = "repeats_withdrawn", _("Relies on a fact that was edited or is no longer served")


_REASON_BY_LAYER = {
    BlockLayer.PROFILE: ServingReason.PROFILE,
    BlockLayer.CORRECTIONS: ServingReason.CORRECTION,
    BlockLayer.HINTS: ServingReason.WEAK_HINT,
}


@dataclass(frozen=True)
class ServingDecision:
    memory: Memory
    reason: ServingReason
    # None if the memory is not servable, and so was not scored.
    score: float | None


@dataclass(frozen=True)
class BlockExplanation:
    block: MemoryBlock
    served: list[ServingDecision]
    excluded: list[ServingDecision]


def explain_memory_block(
    bot: Bot, user: EndUser | None, text: str, *, max_tokens: int | None = None
) -> BlockExplanation:
    """Return the block for the query `text`, with a reason for each served and excluded memory.

    The excluded memories are the latest ones of `user` and the nearest cards. Nothing is written to the
    serving log.
    """
    block = build_memory_block(bot, user, text, max_tokens=max_tokens)
    served = [
        ServingDecision(item.memory, _get_inclusion_reason(item, block), item.score) for item in block.items
    ]
    unserved = Memory.objects.filter(bot=bot).exclude(pk__in=[memory.pk for memory in block.memories])
    user_memories = (
        list(unserved.filter(user=user).order_by("-occurred_at", "-id")[:MAX_EXPLAINED_USER_MEMORIES])
        if user
        else []
    )
    nearest_cards = unserved.filter(pk__in=block.nearest_card_ids)
    excluded = [
        ServingDecision(memory, _get_exclusion_reason(memory, user, block), block.scores.get(memory.pk))
        for memory in (*user_memories, *nearest_cards)
    ]
    excluded.sort(key=lambda decision: -1 if decision.score is None else decision.score, reverse=True)
    return BlockExplanation(block, served, excluded)


@dataclass(frozen=True)
class CardCheck:
    """The result of `check_card_would_be_served`. A card is relevant if `score` reaches `relevance_threshold`."""

    is_served: bool
    reason: ServingReason
    score: float
    relevance_threshold: float
    # The example query that is nearest to the question.
    matched_example: str | None
    served_cards: list[Memory]


def check_card_would_be_served(card: Memory, question: str) -> CardCheck:
    """Return whether `card` would be served for `question` if it were active with its in-memory field values.

    `card` may be unsaved. It is ranked with the other servable cards of its bot. Nothing is written to the
    serving log.
    """
    bot, query = card.bot, build_search_query(question)
    vectors = embedding_registry.submit_embedding(
        entries.list_texts_to_embed([card]), timeout_multiplier=10
    ).get_vectors()
    document = _make_document(card, vectors)
    subquery = sql.get_servable_cards_subquery(bot)
    servable_cards = load_card_documents(
        bot, subquery, compute_corpus_checksum(subquery, is_timeline=False), query
    )
    documents = [
        document,
        *(servable_card for servable_card in servable_cards if servable_card.id != document.id),
    ]
    cards = ScoredCorpus.from_cards(CardCorpus(documents, embedding_registry.get_background()), query, bot)
    served_ids = cards.corpus.ids[select_cards(cards)].tolist()
    score = float(cards.scores[cards.corpus.ids == document.id][0])
    if card.is_expired:
        reason = ServingReason.EXPIRED
        served_ids = [pk for pk in served_ids if pk != document.id]
    elif document.id in served_ids:
        reason = ServingReason.ALWAYS_INCLUDED if card.always_include else ServingReason.RELEVANT
    else:
        reason = ServingReason.BELOW_FLOOR if score < cards.relevance_threshold else ServingReason.OUTRANKED
    memories = fetch_memories_by_id(served_ids) | {document.id: card}
    served_cards = [memories[pk] for pk in served_ids if pk in memories]
    matched_example = _find_nearest_example(card, query, vectors)
    return CardCheck(
        document.id in served_ids, reason, score, cards.relevance_threshold, matched_example, served_cards
    )


def _make_document(card: Memory, vectors: np.ndarray | None) -> CorpusDocument:
    """Return `card` as it would be loaded for serving, given the vectors of its text and example queries."""
    text_lexemes, example_lexemes = entries.extract_entry_lexemes(card)
    return CorpusDocument(
        card.pk or 0,
        card.kind,
        card.occurred_at,
        len(card.text.encode()),
        text_lexemes + (example_lexemes or []),
        None if vectors is None else combine_vectors(vectors),
        has_examples=bool(card.example_queries),
        always_include=card.always_include,
        example_vectors=None if vectors is None else vectors[1:],
    )


def _find_nearest_example(card: Memory, query: SearchQuery, vectors: np.ndarray | None) -> str | None:
    """Return the example query of `card` that is most similar to `query`, or None if none is similar.

    `vectors` embed the card's text and then its example queries. Without them, shared lexemes are counted.
    """
    if vectors is not None and query.vector is not None:
        similarities = vectors[1:] @ query.vector
    else:
        similarities = np.array(
            [len(query.lexemes & set(extract_lexemes(text))) for text in card.example_queries]
        )
    return card.example_queries[similarities.argmax()] if (similarities > 0).any() else None


def _get_inclusion_reason(item: BlockItem, block: MemoryBlock) -> ServingReason:
    """Return why `item` was served in `block`: ALWAYS_INCLUDED, PROFILE, CORRECTION, RELEVANT or RECENT.

    RECENT is for a history item whose score is below the relevance threshold.
    """
    if item.memory.always_include:
        return ServingReason.ALWAYS_INCLUDED
    if item.layer == BlockLayer.HISTORY and item.score < block.user_relevance_threshold:
        return ServingReason.RECENT
    return _REASON_BY_LAYER.get(item.layer, ServingReason.RELEVANT)


def _get_exclusion_reason(memory: Memory, user: EndUser | None, block: MemoryBlock) -> ServingReason:
    """Return why `memory` was not served in the `block` built for `user`.

    It is OVER_BUDGET (token limit), BELOW_FLOOR (a card's low score), OUTRANKED, its non-active status,
    EXPIRED, NO_CONSENT or REPEATS_WITHDRAWN (it may repeat a removed fact).
    """
    if memory.pk in block.candidate_ids:
        return ServingReason.OVER_BUDGET
    if memory.kind == Kind.EXPERIENCE:
        return (
            ServingReason.BELOW_FLOOR
            if block.scores[memory.pk] < block.card_relevance_threshold
            else ServingReason.OUTRANKED
        )
    if memory.status != Status.ACTIVE:
        return ServingReason(memory.status)
    if memory.is_expired:
        return ServingReason.EXPIRED
    if not (user and user.allow_review):
        return ServingReason.NO_CONSENT
    return ServingReason.OUTRANKED if memory.pk in block.scores else ServingReason.REPEATS_WITHDRAWN
