"""Computes the vectors that were not computed when their memories were stored.

Rows are updated one at a time, so that no row lock is held while waiting for another.
"""

import time
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import QuerySet

from memories.embeddings import registry as embedding_registry
from memories.embeddings.bert import FloatArray
from memories.embeddings.embedders import Embedder, EmbeddingError, EmbeddingInputError
from memories.models import SearchEntry
from memories.search.entries import group_vectors, list_texts_to_embed, update_entry_if_unchanged

BACKFILL_BATCH_SIZE = 100


def backfill_vectors(time_limit_seconds: float) -> bool:
    """Embed the memories that have no vector from the configured model.

    Return True if `time_limit_seconds` elapsed first. An embedder failure is reported, not raised.
    """
    deadline = time.monotonic() + time_limit_seconds
    embedder = embedding_registry.get_embedder()
    if embedder is None:
        return False
    pending_entries = embedding_registry.get_entries_to_embed(embedder)
    needs_preparation = embedding_registry.get_last_embedder_error(embedder) or not (
        embedder.is_local or embedding_registry.get_background()
    )
    if not (pending_entries.exists() or needs_preparation) or not embedding_registry.prepare_embedder():
        return False
    # Experience cards first, because they are served to every user.
    for queryset in (pending_entries.exclude(card_of=None), pending_entries):
        try:
            while _backfill_batch(embedder, queryset):
                if time.monotonic() > deadline:
                    return True
        except EmbeddingError as error:
            embedding_registry.report_embedder_failure(embedder, error)
            return False
    return False


def backfill_vectors_after_migration(plan: Sequence[Any] = (), **signal_arguments: Any) -> None:
    """After an upgrade, embed the memories that have no vector, if the local model is installed.

    Never downloads. Without the model, or with a remote one, the periodic job embeds them.
    """
    if not plan:
        return
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):  # the schema is not fully migrated
        return
    if embedder := embedding_registry.get_installed_local_embedder():
        while _backfill_batch(embedder, SearchEntry.objects.filter(model="")):
            pass


def _backfill_batch(embedder: Embedder, queryset: QuerySet[SearchEntry]) -> int:
    """Embed up to `BACKFILL_BATCH_SIZE` entries of `queryset`, and return their number."""
    entries = list(queryset.select_related("memory").only("stamp", "memory")[:BACKFILL_BATCH_SIZE])
    if entries:
        memories = [entry.memory for entry in entries]
        vectors = group_vectors(
            memories, _embed_skipping_rejected(embedder, list_texts_to_embed(memories)), embedder.name
        )
        for entry, entry_vectors in zip(entries, vectors, strict=True):
            update_entry_if_unchanged(entry, entry_vectors)
    return len(entries)


def _embed_skipping_rejected(embedder: Embedder, texts: list[str]) -> list[FloatArray | None]:
    """Return one vector for each of `texts`, with None for a text that the endpoint rejects.

    Rejected texts are isolated by bisection, and remain searchable by keyword. Raise `EmbeddingError` if the
    endpoint fails regardless of the input.
    """
    try:
        return list(embedder.embed(texts))
    except EmbeddingInputError:
        if len(texts) > 1:
            midpoint = len(texts) // 2
            return _embed_skipping_rejected(embedder, texts[:midpoint]) + _embed_skipping_rejected(
                embedder, texts[midpoint:]
            )
        # Raises if the endpoint also rejects a valid text.
        embedder.embed(embedding_registry.CALIBRATION_TEXTS[:1])
        return [None]
