"""Builds the memory block: the memories that the bot receives for its next reply to one user."""

from dataclasses import dataclass, field

import numpy as np
from django.utils import timezone

from memories.changes.conflicts import get_statement_time
from memories.models import PROFILE_KINDS, Bot, EndUser, Flag, Kind, Memory
from memories.recall import context
from memories.recall.layout import BlockLayer, BlockLine, lay_out_block
from memories.search.cards import CardCorpus
from memories.search.corpus import EMPTY_CORPUS, fetch_memories_by_id, load_queryset_corpus
from memories.search.query import SearchQuery
from memories.search.servable import load_servable_card_corpus, load_servable_user_corpus
from memories.search.service import ScoredCorpus, build_search_query
from memories.text.language import detect_language

MAX_HISTORY_MEMORIES = MAX_BLOCK_CARDS = 3
MAX_EXPLAINED_CARDS = 8
# A query with a card score this high is not treated as a fragment, regardless of its length.
COMPLETE_QUERY_SCORE = 0.8
# This many of the latest identity facts lead the profile, regardless of the query.
MAX_LEADING_IDENTITIES = 3
# A user corpus of up to this size is fetched in full while the query is being embedded.
MAX_PREFETCHED_MEMORIES = 60
MAX_BYTES_PER_TOKEN, EXTRA_CANDIDATE_COUNT = 6, 10

LAYER_BY_KIND = {
    Kind.IDENTITY: BlockLayer.PROFILE,
    Kind.PREFERENCE: BlockLayer.PROFILE,
    Kind.REQUIREMENT: BlockLayer.PROFILE,
    Kind.FOLLOW_UP: BlockLayer.HISTORY,
    Kind.REVIEW: BlockLayer.HISTORY,
    Kind.CORRECTION: BlockLayer.CORRECTIONS,
    Kind.EXPERIENCE: BlockLayer.EXPERIENCE,
}
_FIELD_LABELS = {
    "en": {"when": "When: ", "mistake": "Past mistake: ", "do": "Do: ", "open": "Unresolved: ", "and": " | "},
    "zh": {"when": "场景：", "mistake": "曾经的错误：", "do": "正确做法：", "open": "未解决：", "and": "｜"},
}
_OVERDUE_FORMATS = {"en": "{text} (overdue: was due {date})", "zh": "{text}（已逾期，原定 {date}）"}


@dataclass(frozen=True)
class BlockItem:
    memory: Memory
    layer: BlockLayer
    score: float


@dataclass(frozen=True)
class MemoryBlock:
    text: str
    token_count: int
    max_tokens: int
    items: list[BlockItem]
    # For `explain_memory_block`: all scores by memory id, and the memories selected before the token limit.
    scores: dict[int, float] = field(repr=False)
    candidate_ids: frozenset[int] = field(repr=False)
    nearest_card_ids: list[int] = field(repr=False)
    user_relevance_threshold: float
    card_relevance_threshold: float

    @property
    def memories(self) -> list[Memory]:
        """Return the memories that the block contains, in the order of `items`."""
        return [item.memory for item in self.items]


def build_memory_block(
    bot: Bot,
    user: EndUser | None,
    text: str,
    *,
    max_tokens: int | None = None,
    conversation_id: str | None = None,
    previous_query: str = "",
) -> MemoryBlock:
    """Return the memory block for the query `text`, of at most `max_tokens` (default: the bot's setting).

    Without a consenting `user`, it contains only experience cards. A fragmentary query is completed with
    `previous_query`, or else with the stored messages of `conversation_id`. Nothing is written to the serving
    log.
    """
    max_tokens = bot.block_tokens if max_tokens is None else max_tokens
    query = build_search_query(text, local_only=not (user and user.allow_review))
    hint_corpus = EMPTY_CORPUS
    if bot.serve_weak_hints:
        hint_corpus = load_queryset_corpus(Memory.objects.weak_hints(bot, user), query, is_timeline=False)
    user_corpus = load_servable_user_corpus(bot, user, query)
    prefetched = (
        fetch_memories_by_id(user_corpus.ids.tolist()) if len(user_corpus) <= MAX_PREFETCHED_MEMORIES else {}
    )
    cards = _score_cards_in_context(bot, user, query, conversation_id, previous_query)
    user_memories, hints = (
        ScoredCorpus.from_query(user_corpus, query),
        ScoredCorpus.from_query(hint_corpus, query),
    )
    selections = {
        BlockLayer.PROFILE: (user_memories, _select_profile_rows(user_memories)),
        BlockLayer.HISTORY: (user_memories, _select_history_rows(user_memories)),
        BlockLayer.CORRECTIONS: (user_memories, _rank_layer_rows(user_memories, BlockLayer.CORRECTIONS)),
        BlockLayer.EXPERIENCE: (cards, select_cards(cards)),
        BlockLayer.HINTS: (hints, hints.rank_rows()),
    }
    ids_by_layer = {
        layer: _select_ids_for_budget(*selection, max_tokens) for layer, selection in selections.items()
    }
    memory_ids = [pk for ids in ids_by_layer.values() for pk in ids]
    memories = {pk: prefetched[pk] for pk in memory_ids if pk in prefetched}
    memories |= fetch_memories_by_id([pk for pk in memory_ids if pk not in prefetched])
    language = bot.language or _detect_block_language(text, list(memories.values()))
    candidate_lines = {
        layer: _make_lines(layer, [memories[pk] for pk in ids if pk in memories], bot, language)
        for layer, ids in ids_by_layer.items()
    }
    layout = lay_out_block(candidate_lines, language=language, max_tokens=max_tokens)
    scores = {
        pk: score
        for scored in (user_memories, cards, hints)
        for pk, score in zip(scored.corpus.ids.tolist(), scored.scores.tolist(), strict=True)
    }
    items = [
        BlockItem(memories[line.memory_id], layer, scores[line.memory_id])
        for layer, lines in layout.lines.items()
        for line in lines
    ]
    candidate_ids = frozenset(
        pk for scored, rows in selections.values() for pk in scored.corpus.ids[rows].tolist()
    )
    nearest_card_ids = cards.corpus.ids[cards.rank_rows()[:MAX_EXPLAINED_CARDS]].tolist()
    return MemoryBlock(
        layout.text,
        layout.token_count,
        max_tokens,
        items,
        scores,
        candidate_ids,
        nearest_card_ids,
        user_memories.relevance_threshold,
        cards.relevance_threshold,
    )


def select_cards(cards: ScoredCorpus) -> np.ndarray:
    """Return the corpus indexes of the cards to serve, each group by descending score.

    Cards with `always_include` come first, then up to `MAX_BLOCK_CARDS` that reach the relevance threshold.
    """
    assert isinstance(cards.corpus, CardCorpus)
    rows = cards.rank_rows()
    is_always_included = cards.corpus.always_include[rows]
    return np.concatenate(
        [rows[is_always_included], _filter_relevant_rows(cards, rows[~is_always_included])[:MAX_BLOCK_CARDS]]
    )


def _score_cards_in_context(
    bot: Bot, user: EndUser | None, query: SearchQuery, conversation_id: str | None, previous_query: str
) -> ScoredCorpus:
    """Return the servable experience cards with their scores for `query`.

    If `query` is short and no card reaches `COMPLETE_QUERY_SCORE`, each card gets the higher of its scores
    with and without the preceding text: `previous_query`, or else the user's messages in `conversation_id`.
    """
    cards = ScoredCorpus.from_cards(load_servable_card_corpus(bot, query), query, bot)
    if not len(cards.corpus) or cards.scores.max() >= COMPLETE_QUERY_SCORE:
        return cards
    previous_text = context.get_previous_text(query.text, user, conversation_id, previous_query)
    if not previous_text:
        return cards
    completed_query = build_search_query(f"{previous_text} {query.text}", local_only=query.local_only)
    # The candidates from a large card set depend on the query, so the corpus is loaded again.
    corpus = load_servable_card_corpus(bot, completed_query)
    scores = np.maximum(
        *(ScoredCorpus.from_cards(corpus, variant, bot).scores for variant in (query, completed_query))
    )
    return cards._replace(corpus=corpus, scores=scores)


def _rank_layer_rows(scored: ScoredCorpus, layer: BlockLayer) -> np.ndarray:
    """Return the corpus indexes of the memories whose kind belongs to `layer`, by descending score."""
    rows = scored.rank_rows()
    return rows[
        np.isin(
            scored.corpus.kinds[rows], [kind.value for kind in LAYER_BY_KIND if LAYER_BY_KIND[kind] == layer]
        )
    ]


def _filter_relevant_rows(scored: ScoredCorpus, rows: np.ndarray) -> np.ndarray:
    """Return those of the corpus indexes `rows` whose score reaches `scored.relevance_threshold`."""
    return rows[scored.scores[rows] >= scored.relevance_threshold]


def _get_latest_rows(scored: ScoredCorpus, kind: Kind) -> np.ndarray:
    """Return the corpus indexes of the memories of `kind`, latest first."""
    return np.flatnonzero(scored.corpus.kinds == kind.value)[::-1]


def _concatenate_unique(*rows: np.ndarray) -> np.ndarray:
    """Concatenate the index arrays `rows`, keeping only the first occurrence of each index."""
    return np.array(list(dict.fromkeys(np.concatenate(rows).tolist())), dtype=np.int64)


def _select_profile_rows(user_memories: ScoredCorpus) -> np.ndarray:
    """Return the corpus indexes of the memories for the block's profile section.

    The latest `MAX_LEADING_IDENTITIES` identity facts come first, then the rest by descending score.
    """
    return _concatenate_unique(
        _get_latest_rows(user_memories, Kind.IDENTITY)[:MAX_LEADING_IDENTITIES],
        _rank_layer_rows(user_memories, BlockLayer.PROFILE),
    )


def _select_history_rows(user_memories: ScoredCorpus) -> np.ndarray:
    """Return up to `MAX_HISTORY_MEMORIES` corpus indexes for the block's history section.

    Memories that reach the relevance threshold come first, then the latest follow-ups, then review cards.
    """
    relevant = _filter_relevant_rows(user_memories, _rank_layer_rows(user_memories, BlockLayer.HISTORY))
    return _concatenate_unique(
        relevant,
        _get_latest_rows(user_memories, Kind.FOLLOW_UP),
        _get_latest_rows(user_memories, Kind.REVIEW),
    )[:MAX_HISTORY_MEMORIES]


def _select_ids_for_budget(scored: ScoredCorpus, rows: np.ndarray, max_tokens: int) -> list[int]:
    """Return the memory ids of enough leading `rows` to fill `max_tokens`.

    `EXTRA_CANDIDATE_COUNT` more are included, to replace memories that are too long to fit.
    """
    min_token_totals = np.cumsum(scored.corpus.text_bytes[rows] / MAX_BYTES_PER_TOKEN + 2)
    return scored.corpus.ids[
        rows[: np.searchsorted(min_token_totals, max_tokens) + EXTRA_CANDIDATE_COUNT]
    ].tolist()


def _detect_block_language(query: str, memories: list[Memory]) -> str:
    """Return the most common language of `memories`, or else the language of `query`, or else "en"."""
    languages = [language for memory in memories if (language := detect_language(memory.text))]
    return max(("en", "zh"), key=languages.count) if languages else detect_language(query) or "en"


def _make_lines(layer: BlockLayer, memories: list[Memory], bot: Bot, language: str) -> list[BlockLine]:
    """Return a memory block line for each of `memories`, in the same order.

    In the profile layer, if any fact is uncompared or flagged as a duplicate, the facts may contradict each
    other. Each line then has a chronological index, and a date if the facts were stated on different days.
    """
    if layer != BlockLayer.PROFILE or not any(
        memory.needs_comparison or Flag.DUPLICATE in memory.flags for memory in memories
    ):
        return [BlockLine(memory.pk, format_memory(memory, bot, language)) for memory in memories]
    time_by_id = {memory.pk: get_statement_time(memory) for memory in memories}
    index_by_id = {
        pk: index for index, pk in enumerate(sorted(time_by_id, key=lambda pk: (time_by_id[pk], pk)))
    }
    date_by_id = {
        memory.pk: time_by_id[memory.pk].astimezone(bot.zone).date() for memory in memories if memory.is_dated
    }
    if len(set(date_by_id.values())) < 2:
        date_by_id = {}
    return [
        BlockLine(
            memory.pk,
            f"({date_by_id[memory.pk]}) {memory.text}"
            if memory.pk in date_by_id
            else format_memory(memory, bot, language),
            index_by_id[memory.pk],
        )
        for memory in memories
    ]


def format_memory(memory: Memory, bot: Bot, language: str) -> str:
    """Return the text of `memory` for the block, with labels in `language` and dates in the bot's time zone."""
    labels, details = _FIELD_LABELS[language], memory.details
    parts = [("", memory.text)]
    if memory.kind == Kind.EXPERIENCE:
        approach = details.get("correct_approach")
        parts = [
            (labels["when"], details.get("applicable_scenario")),
            (labels["mistake"] if approach else "", memory.text),
            (labels["do"], approach),
        ]
    elif memory.kind == Kind.REVIEW:
        parts = [("", details.get("conclusion") or memory.text), (labels["open"], details.get("unresolved"))]
    text = labels["and"].join(label + value for label, value in parts if value)
    if memory.due_on and memory.due_on < timezone.localdate(timezone=bot.zone):
        text = _OVERDUE_FORMATS[language].format(text=text, date=memory.due_on)
    is_temporary_fact = memory.kind in PROFILE_KINDS and memory.expires_at is not None
    if memory.is_dated and (is_temporary_fact or LAYER_BY_KIND[Kind(memory.kind)] == BlockLayer.HISTORY):
        return f"({memory.occurred_at.astimezone(bot.zone).date()}) {text}"
    return text
