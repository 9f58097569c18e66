"""Loads the corpora that may be served to one user. This is on the hot path of every recall."""

import threading

from cachetools import TTLCache

from memories.models import Bot, EndUser, Kind, Memory
from memories.search import sql
from memories.search.cards import CardCorpus
from memories.search.corpus import (
    EMPTY_CARD_CORPUS,
    EMPTY_CORPUS,
    CorpusChecksum,
    compute_corpus_checksum,
    load_card_corpus,
    load_corpus,
    load_queryset_corpus,
)
from memories.search.filters import NO_FILTERS, SearchFilters
from memories.search.hnsw import LARGE_CORPUS_THRESHOLD
from memories.search.query import SearchQuery
from memories.search.ranking import Corpus

# A card set too large to cache is queried anew for each search, so a stale checksum is harmless: it only
# shows that the set is large.
_large_card_set_checksums: TTLCache[int, CorpusChecksum] = TTLCache(maxsize=1000, ttl=60)
_cache_lock = threading.Lock()


def load_servable_user_corpus(
    bot: Bot, user: EndUser | None, query: SearchQuery, filters: SearchFilters = NO_FILTERS
) -> Corpus:
    """Return the servable memories of `user` that match `filters`; empty without a consenting user."""
    if not (user and user.allow_review):
        return EMPTY_CORPUS
    if filters:
        return load_queryset_corpus(
            filters.apply(sql.get_servable_user_memories(bot, user)), query, is_timeline=True
        )
    return load_corpus(sql.get_servable_user_subquery(bot, user), query, is_timeline=True)


def load_servable_card_corpus(
    bot: Bot, query: SearchQuery, filters: SearchFilters = NO_FILTERS
) -> CardCorpus:
    """Return the servable experience cards of `bot` that match `filters`."""
    if filters.kinds and Kind.EXPERIENCE not in filters.kinds:
        return EMPTY_CARD_CORPUS
    if filters:
        cards = filters.apply(Memory.objects.servable(bot))
        if cards.query.is_empty():
            return EMPTY_CARD_CORPUS
        subquery = sql.MemorySubquery.from_queryset(cards)
        return load_card_corpus(bot, subquery, compute_corpus_checksum(subquery, is_timeline=False), query)
    subquery = sql.get_servable_cards_subquery(bot)
    with _cache_lock:
        checksum = _large_card_set_checksums.get(bot.pk)
    if checksum is None:
        checksum = compute_corpus_checksum(subquery, is_timeline=False)
        if checksum.memory_count > LARGE_CORPUS_THRESHOLD:
            with _cache_lock:
                _large_card_set_checksums[bot.pk] = checksum
    return load_card_corpus(bot, subquery, checksum, query)
