"""Loads memories for scoring, and caches the resulting corpora in this process.

Every call queries a checksum of the current set of memories, and the cache is keyed by that checksum. No
invalidation is needed: a purge, rejection, edit or expiry in any process changes the key.
"""

import threading
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from cachetools import TTLCache
from django.db.models import QuerySet

from memories.db.planner import override_planner_settings
from memories.db.prepared import select_instances
from memories.embeddings import registry as embedding_registry
from memories.models import Bot, Memory
from memories.search import candidates, hnsw
from memories.search.cards import CardCorpus
from memories.search.entries import decode_vector, unpack_example_vectors
from memories.search.query import SearchQuery
from memories.search.ranking import Corpus, CorpusDocument
from memories.search.sql import MemorySubquery, quote_sql_literal

# Sets of up to this size are scored in full. From larger sets, only candidates are loaded.
MAX_TIMELINE_CORPUS_SIZE, MAX_UNORDERED_CORPUS_SIZE = 20_000, hnsw.LARGE_CORPUS_THRESHOLD


class CorpusChecksum(NamedTuple):
    memory_count: int
    row_checksum_sum: Decimal | int


_corpus_cache: TTLCache[tuple, Any] = TTLCache(
    maxsize=60_000, ttl=900, getsizeof=lambda corpus: corpus.vector_count + 5
)
_cache_lock = threading.Lock()
EMPTY_CORPUS, EMPTY_CARD_CORPUS = Corpus([], is_timeline=False), CardCorpus([], None)

# A subquery instead of a join, for which the planner may start parallel workers that cost more than the
# search.
_ENTRY_STAMP_SQL = "(SELECT stamp FROM memories_searchentry WHERE memory_id = id)"


def load_queryset_corpus(
    memories: QuerySet[Memory], query: SearchQuery, *, is_timeline: bool, cards_of: Bot | None = None
) -> Corpus:
    """Return the corpus of the QuerySet `memories`. See `load_corpus` for the other parameters."""
    if memories.query.is_empty():
        return EMPTY_CORPUS
    return load_corpus(
        MemorySubquery.from_queryset(memories), query, is_timeline=is_timeline, cards_of=cards_of
    )


def compute_corpus_checksum(subquery: MemorySubquery, *, is_timeline: bool) -> CorpusChecksum:
    """Return the count and checksum of the memories of `subquery`, which identify a cached corpus.

    `is_timeline` means that they belong to one user: `occurred_at` is then included, and that size limit
    applies. At most one row over the limit is read.
    """
    row_checksums = subquery.select(
        f"{_build_row_checksum_sql(_ENTRY_STAMP_SQL, is_timeline)} AS checksum",
        f"LIMIT {_get_max_corpus_size(is_timeline) + 1}",
    )
    return CorpusChecksum(*row_checksums.select("count(*), sum(checksum)", "").fetch_rows()[0])


def load_corpus(
    subquery: MemorySubquery, query: SearchQuery, *, is_timeline: bool, cards_of: Bot | None = None
) -> Corpus:
    """Return the memories of `subquery`: all of them or, above the size limit, the candidates for `query`.

    Pass `is_timeline` if they belong to one user, so that dates and chronological order affect scores. Pass
    `cards_of` if they are all experience cards of that bot.
    """
    checksum = compute_corpus_checksum(subquery, is_timeline=is_timeline)
    if not checksum.memory_count:
        return EMPTY_CORPUS
    if checksum.memory_count > _get_max_corpus_size(is_timeline):
        return Corpus(_load_candidates(subquery, query, cards_of), is_timeline=False, candidate_query=query)

    def build_corpus() -> tuple[CorpusChecksum, Corpus]:
        loaded_checksum, documents = _load_documents(subquery, is_timeline=is_timeline)
        return loaded_checksum, Corpus(documents, is_timeline=is_timeline)

    return _get_cached_corpus(("general", is_timeline), checksum, build_corpus)


def load_card_corpus(
    bot: Bot, subquery: MemorySubquery, checksum: CorpusChecksum, query: SearchQuery
) -> CardCorpus:
    """Return the cards of `subquery`, whose checksum is `checksum`, with their example queries.

    Above the size limit, return only the candidates for `query`.
    """
    if not checksum.memory_count:
        return EMPTY_CARD_CORPUS
    background = embedding_registry.get_background()
    if checksum.memory_count > MAX_UNORDERED_CORPUS_SIZE:
        return CardCorpus(
            load_card_documents(bot, subquery, checksum, query), background, candidate_query=query
        )

    def build_corpus() -> tuple[CorpusChecksum, CardCorpus]:
        loaded_checksum, documents = _load_documents(subquery, with_examples=True, with_example_vectors=True)
        return loaded_checksum, CardCorpus(documents, background)

    return _get_cached_corpus(("cards", background and background.digest), checksum, build_corpus)


def load_card_documents(
    bot: Bot, subquery: MemorySubquery, checksum: CorpusChecksum, query: SearchQuery
) -> list[CorpusDocument]:
    """Return the documents that `load_card_corpus` would score, bypassing the cache."""
    if checksum.memory_count > MAX_UNORDERED_CORPUS_SIZE:
        return _load_candidates(subquery, query, bot, with_examples=True)
    return _load_documents(subquery, with_examples=True, with_example_vectors=True)[1]


def _get_cached_corpus[CorpusT: Corpus](
    variant: tuple, checksum: CorpusChecksum, build_corpus: Callable[[], tuple[CorpusChecksum, CorpusT]]
) -> CorpusT:
    """Return the corpus cached for `variant` and `checksum`, calling `build_corpus` on a cache miss."""
    model = embedding_registry.get_embedding_model_name()
    with _cache_lock:
        corpus = _corpus_cache.get((model, variant, checksum))
    if corpus is None:
        # Keyed by the checksum of what was loaded, which may be newer than `checksum`.
        loaded_checksum, corpus = build_corpus()
        if len(corpus) <= MAX_TIMELINE_CORPUS_SIZE:
            with _cache_lock:
                _corpus_cache[model, variant, loaded_checksum] = corpus
    return corpus


def _load_candidates(
    subquery: MemorySubquery, query: SearchQuery, cards_of: Bot | None, *, with_examples: bool = False
) -> list[CorpusDocument]:
    """Return the documents of the candidates for `query` in `subquery`, without duplicates."""
    with override_planner_settings(*candidates.CANDIDATE_PLANNER_SETTINGS):
        documents = {
            document.id: document
            for candidate_subquery in candidates.build_candidate_subqueries(
                subquery, query, embedding_registry.get_embedding_model_name(), cards_of
            )
            for document in _load_documents(candidate_subquery, with_examples=with_examples)[1]
        }
    return list(documents.values())


def fetch_memories_by_id(ids: list[int]) -> dict[int, Memory]:
    """Return the memories with `ids`, of any bot and status, by id. Missing ones are omitted."""
    return {memory.pk: memory for memory in select_instances(Memory, "id = ANY(%s)", ids)} if ids else {}


def _get_max_corpus_size(is_timeline: bool) -> int:
    """Return the most memories that are loaded in full. `is_timeline` means that they belong to one user."""
    return MAX_TIMELINE_CORPUS_SIZE if is_timeline else MAX_UNORDERED_CORPUS_SIZE


def _build_row_checksum_sql(stamp_sql: str, is_timeline: bool) -> str:
    """Return the SQL expression for one memory's checksum.

    `stamp_sql` selects `SearchEntry.stamp`, which changes at every write. `is_timeline` adds `occurred_at`.
    """
    return f"coalesce({stamp_sql}, id)" + (
        " + date_part('epoch', occurred_at)::bigint" if is_timeline else ""
    )


def _load_documents(
    subquery: MemorySubquery,
    *,
    is_timeline: bool = False,
    with_examples: bool = False,
    with_example_vectors: bool = False,
) -> tuple[CorpusChecksum, list[CorpusDocument]]:
    """Return the checksum and the search documents of all memories of `subquery`.

    `is_timeline` includes `occurred_at` in the checksum. `with_examples` adds the lexemes of example queries,
    and selects the vector that combines a card's text with them. `with_example_vectors` also loads the vector
    of each example query. Vectors from other embedding models are ignored.
    """
    lexemes_sql = "lexemes || example_lexemes" if with_examples else "lexemes"
    vector_sql = candidates.SERVING_VECTOR_SQL if with_examples else "vector"
    model_sql = quote_sql_literal(embedding_registry.get_embedding_model_name())
    rows = subquery.select(
        f"{_build_row_checksum_sql('stamp', is_timeline)}, id, kind, occurred_at, octet_length(text), "
        f"array_to_string({lexemes_sql}, ' '), halfvec_send(CASE WHEN model = {model_sql} "
        f"THEN {vector_sql} END), example_lexemes IS NOT NULL, always_include IS TRUE, "
        f"{'example_vectors' if with_example_vectors else 'NULL'}",
        "LEFT JOIN memories_searchentry ON memory_id = id",
    ).fetch_rows()
    documents = []
    for (
        _,
        pk,
        kind,
        occurred_at,
        text_bytes,
        lexeme_text,
        packed_vector,
        has_examples,
        always_include,
        packed_examples,
    ) in rows:
        vector = decode_vector(packed_vector)
        example_vectors = unpack_example_vectors(packed_examples, vector)
        documents.append(
            CorpusDocument(
                pk,
                kind,
                occurred_at,
                text_bytes,
                (lexeme_text or "").split(),
                vector,
                has_examples,
                always_include,
                example_vectors,
            )
        )
    return CorpusChecksum(len(rows), sum(row[0] for row in rows)), documents
