"""Selects candidates with database indexes when a set of memories is too large to score in full."""

from collections.abc import Iterator

from memories.embeddings.bert import FloatArray
from memories.models import Bot
from memories.search.query import SearchQuery
from memories.search.sql import MemorySubquery, quote_sql_literal

MAX_VECTOR_CANDIDATES, MAX_CANDIDATES_PER_KEYWORD, MAX_KEYWORDS = 60, 20, 5
# Without an HNSW index, vector search covers only this many of the latest memories. Keyword search covers
# all.
MAX_UNINDEXED_SCAN_ROWS = 20_000
SERVING_VECTOR_SQL = "coalesce(serving_vector, vector)"
# Settings for the candidate queries. Status is not in the HNSW index's predicate, so the scan must iterate
# until enough rows pass the filter. The planner underestimates a sequential scan under a LIMIT when the
# matches are at the end of the table.
CANDIDATE_PLANNER_SETTINGS = (
    "hnsw.iterative_scan = relaxed_order",
    "hnsw.ef_search = 100",
    "enable_seqscan = off",
    "max_parallel_workers_per_gather = 0",
)


def build_candidate_subqueries(
    subquery: MemorySubquery, query: SearchQuery, model: str | None, cards_of: Bot | None
) -> Iterator[MemorySubquery]:
    """Yield the subqueries that select candidates for `query` from the memories of `subquery`.

    The vector subquery, for embedding `model`, is last, so that the others run while the query is being
    embedded. Pass `cards_of` if all the memories are experience cards of that bot, which have dedicated
    indexes.
    """
    if cards_of:
        always_included_sql = (
            f"SELECT memory_id FROM memories_searchentry WHERE card_of = {cards_of.pk:d} AND always_include"
        )
        yield subquery.select("*", f"WHERE id = ANY(ARRAY({always_included_sql}))")
    if query.lexemes:
        yield _build_keyword_subquery(subquery, query, cards_of)
    if model and query.vector is not None:
        yield _build_vector_subquery(subquery, query.vector, model, cards_of)


def _build_keyword_subquery(
    subquery: MemorySubquery, query: SearchQuery, cards_of: Bot | None
) -> MemorySubquery:
    """Return a subquery for memories that contain all lexemes of `query`, or one of its rarest."""
    condition, params = (
        (f"card_of = {cards_of.pk:d}", ())
        if cards_of
        else (f"memory_id IN (SELECT id FROM ({subquery.sql}) AS memory)", subquery.params)
    )
    match_sql = (
        f"(SELECT memory_id FROM memories_searchentry WHERE {condition} AND lexemes @> %s::text[] "
        f"LIMIT {MAX_CANDIDATES_PER_KEYWORD})"
    )
    # Identifiers and long lexemes are the most likely to be rare, so that all their matches fit in the limit.
    sorted_lexemes = sorted(
        query.lexemes, key=lambda lexeme: (lexeme not in query.identifiers, -len(lexeme), lexeme)
    )
    lexeme_groups = [sorted_lexemes, *([lexeme] for lexeme in sorted_lexemes[:MAX_KEYWORDS])]
    return subquery.select(
        "*",
        f"WHERE id = ANY(ARRAY({' UNION ALL '.join([match_sql] * len(lexeme_groups))}))",
        *(value for lexeme_group in lexeme_groups for value in (*params, lexeme_group)),
    )


def _build_vector_subquery(
    subquery: MemorySubquery, vector: FloatArray, model: str, cards_of: Bot | None
) -> MemorySubquery:
    """Return a subquery for the `MAX_VECTOR_CANDIDATES` memories nearest to `vector` under `model`."""
    if not cards_of:
        subquery = subquery.select("*", f"ORDER BY id DESC LIMIT {MAX_UNINDEXED_SCAN_ROWS}")
    index_condition = f"AND card_of = {cards_of.pk:d}" if cards_of else ""
    return subquery.select(
        "memory.*",
        f"JOIN memories_searchentry ON memory_id = id WHERE model = {quote_sql_literal(model)} {index_condition} "
        f"ORDER BY {SERVING_VECTOR_SQL}::halfvec({len(vector)}) <#> %s::halfvec "
        f"LIMIT {MAX_VECTOR_CANDIDATES}",
        str(vector.astype(float).round(5).tolist()),
    )
