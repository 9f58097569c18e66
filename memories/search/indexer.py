"""Updates the search entries of memories that are created or edited."""

from collections.abc import Sequence
from dataclasses import dataclass

from memories.embeddings import registry as embedding_registry
from memories.embeddings.registry import PendingEmbedding
from memories.jobs import queue_vector_backfill
from memories.models import Memory
from memories.search import entries
from memories.search.entries import EntryVectors

# The maximum number of memories embedded inside the caller's transaction. The backfill job embeds the rest.
MAX_INLINE_EMBEDDINGS = 2000


@dataclass(frozen=True)
class PendingIndexing:
    """The search entries of `memories`, while `embedding` computes the vectors of the leading `inline_memories`."""

    memories: Sequence[Memory]
    inline_memories: Sequence[Memory]
    embedding: PendingEmbedding

    def save_entries(self) -> None:
        """Wait for the vectors and save the entries. The memories must have been saved.

        Queue the backfill job if the embedder is available and a memory has no vector.
        """
        lexemes = [entries.extract_entry_lexemes(memory) for memory in self.memories]
        rows = self.embedding.get_vectors()
        model = embedding_registry.get_embedding_model_name() or ""
        vectors = [] if rows is None else list(entries.group_vectors(self.inline_memories, rows, model))
        padding = [EntryVectors()] * (len(self.memories) - len(vectors))
        entries.save_search_entries(zip(self.memories, lexemes, vectors + padding, strict=True))
        embedder = embedding_registry.get_embedder()
        if embedder and embedder.is_available and padding:
            queue_vector_backfill()


def index_memories(memories: Sequence[Memory], *, embed_now: bool = True) -> None:
    """Write the search entries of the saved `memories`, inside the caller's transaction.

    Without `embed_now`, or with a remote embedder, the backfill job computes the vectors.
    """
    start_indexing(memories, embed_now=embed_now).save_entries()


def start_indexing(memories: Sequence[Memory], *, embed_now: bool = True) -> PendingIndexing:
    """Start embedding `memories`, which may be unsaved, if `embed_now` is set and the embedder is local.

    Call `save_entries` on the result after saving them.
    """
    inline_memories = memories[:MAX_INLINE_EMBEDDINGS] if embed_now else []
    texts = entries.list_texts_to_embed(inline_memories)
    return PendingIndexing(
        memories, inline_memories, embedding_registry.submit_embedding(texts, local_only=True)
    )
