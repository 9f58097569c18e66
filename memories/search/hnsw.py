"""Creates and drops the HNSW indexes of large experience card sets."""

import hashlib

from django.db import connection
from django.db.models import Count, Func, IntegerField

from memories.models import SearchEntry
from memories.search.candidates import SERVING_VECTOR_SQL

LARGE_CORPUS_THRESHOLD = 2000
MAX_INDEXED_DIMENSIONS = 4000  # pgvector's limit
HNSW_INDEX_PREFIX = "entry_hnsw_"
_VECTOR_DIMENSIONS = Func("vector", function="vector_dims", output_field=IntegerField())


def sync_hnsw_indexes(model: str | None) -> None:
    """Create an HNSW index for each bot with many cards embedded by `model`, and drop all others.

    Each bot has its own index, because in a shared one another bot's cards could fill the nearest neighbors.
    Invalid indexes are rebuilt. Must run outside a transaction.
    """
    cards = SearchEntry.objects.filter(model=model, card_of__isnull=False, vector__isnull=False)
    large_card_sets = (
        cards.values_list("card_of", _VECTOR_DIMENSIONS)
        .annotate(count=Count("*"))
        .filter(count__gt=LARGE_CORPUS_THRESHOLD)
    )
    missing_indexes = {
        _make_index_name(bot_id, model, dimensions): (bot_id, dimensions)
        for bot_id, dimensions, _ in large_card_sets
        if dimensions <= MAX_INDEXED_DIMENSIONS
    }
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT indexrelid::regclass::text, indisvalid FROM pg_index "
            "WHERE starts_with(indexrelid::regclass::text, %s)",
            [HNSW_INDEX_PREFIX],
        )
        for name, is_valid in cursor.fetchall():
            if not (is_valid and missing_indexes.pop(name, None)):
                cursor.execute(f"DROP INDEX CONCURRENTLY {connection.ops.quote_name(name)}")
        for name, (bot_id, dimensions) in missing_indexes.items():
            cursor.execute(
                f"CREATE INDEX CONCURRENTLY {name} ON memories_searchentry "
                f"USING hnsw (({SERVING_VECTOR_SQL}::halfvec(%s)) halfvec_ip_ops) "
                "WHERE card_of = %s AND model = %s",
                [dimensions, bot_id, model],
            )


def _make_index_name(bot_id: int, model: str | None, dimensions: int) -> str:
    """Return an index name that hashes the arguments and the indexed expression, so a change renames it."""
    definition = f"{bot_id}:{model}:{dimensions}:{SERVING_VECTOR_SQL}"
    return HNSW_INDEX_PREFIX + hashlib.sha256(definition.encode()).hexdigest()[:16]
