"""Writes search entries, and encodes vectors in binary, because the ORM would transfer them as text."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from django.db.backends.utils import CursorWrapper
from pgvector import HalfVector
from pgvector.psycopg.halfvec import HalfVectorBinaryDumper

from memories.db.prepared import open_prepared_cursor
from memories.embeddings.bert import FloatArray
from memories.models import Kind, Memory, SearchEntry
from memories.models.search import new_stamp
from memories.search.cards import combine_vectors
from memories.text import lexemes


class EntryVectors(NamedTuple):
    """The embedding columns of a search entry."""

    model: str = ""
    vector: FloatArray | None = None
    serving_vector: FloatArray | None = None
    example_vectors: bytes | None = None


class EntryLexemes(NamedTuple):
    """The keyword columns of a search entry."""

    lexemes: list[str]
    example_lexemes: list[str] | None


_ENTRY_COLUMNS = ("stamp", "card_of", "always_include", *EntryLexemes._fields, *EntryVectors._fields)
_UPSERT_ENTRY_SQL = (
    f"INSERT INTO memories_searchentry (memory_id, {', '.join(_ENTRY_COLUMNS)}) "
    f"VALUES (%s{', %s' * len(_ENTRY_COLUMNS)}) "
    f"ON CONFLICT (memory_id) DO UPDATE SET "
    f"{', '.join(f'{name} = excluded.{name}' for name in _ENTRY_COLUMNS)}"
)


def list_texts_to_embed(memories: Iterable[Memory]) -> list[str]:
    """Return the texts to embed for `memories`: each one's own text, followed by its example queries."""
    return [text for memory in memories for text in (memory.search_text, *memory.example_queries)]


def group_vectors(
    memories: Iterable[Memory], vectors: Iterable[FloatArray | None], model: str
) -> Iterator[EntryVectors]:
    """Yield the embedding columns of each of `memories`.

    `vectors` are the embeddings by `model` of `list_texts_to_embed(memories)`, with None for a rejected text.
    """
    remaining = iter(vectors)
    for memory in memories:
        text_vector, *example_vectors = islice(remaining, 1 + len(memory.example_queries))
        accepted_vectors = [vector for vector in example_vectors if vector is not None]
        if text_vector is None or not accepted_vectors:
            yield EntryVectors(model, text_vector)
        else:
            serving_vector = combine_vectors(np.array([text_vector, *accepted_vectors]))
            yield EntryVectors(
                model, text_vector, serving_vector, np.array(accepted_vectors, dtype="<f2").tobytes()
            )


def extract_entry_lexemes(memory: Memory) -> EntryLexemes:
    """Return the lexemes of the search text of `memory`, and of its example queries (None without any)."""
    example_lexemes = [
        lexeme for example in memory.example_queries for lexeme in lexemes.extract_lexemes(example)
    ]
    return EntryLexemes(
        lexemes.extract_lexemes(memory.search_text), example_lexemes if memory.example_queries else None
    )


def save_search_entries(entries: Iterable[tuple[Memory, EntryLexemes, EntryVectors]]) -> None:
    """Insert or replace the search entry of each memory in `entries`, with a new stamp."""
    rows = [
        (
            memory.pk,
            new_stamp(),
            memory.bot_id if memory.kind == Kind.EXPERIENCE else None,
            memory.always_include,
            *entry_lexemes,
            *map(_encode_column_value, vectors),
        )
        for memory, entry_lexemes, vectors in entries
    ]
    with _open_vector_cursor() as cursor:
        cursor.executemany(_UPSERT_ENTRY_SQL, rows)


def update_entry_if_unchanged(entry: SearchEntry, vectors: EntryVectors) -> None:
    """Write `vectors` to `entry`, unless it was reindexed, which changes its `stamp`, after it was read."""
    assignments = "".join(f", {name} = %s" for name in vectors._fields)
    with _open_vector_cursor() as cursor:
        cursor.execute(
            f"UPDATE memories_searchentry SET stamp = %s{assignments} WHERE memory_id = %s AND stamp = %s",
            [new_stamp(), *map(_encode_column_value, vectors), entry.pk, entry.stamp],
        )


def decode_vector(packed: bytes | None) -> FloatArray | None:
    """Decode `halfvec_send` output: a 4-byte header, then big-endian float16. 100 times faster than text."""
    return np.frombuffer(packed, ">f2", offset=4) if packed else None


def unpack_example_vectors(packed: bytes | None, vector: FloatArray | None) -> FloatArray | None:
    """Return the rows of `SearchEntry.example_vectors`, which have the dimensions of the card's `vector`."""
    return np.frombuffer(packed, "<f2").reshape(-1, len(vector)) if packed and vector is not None else None


def _encode_column_value(value: Any) -> Any:
    """Return `value` as a query parameter: a NumPy array becomes a `HalfVector`, and others are unchanged."""
    return HalfVector(value) if isinstance(value, np.ndarray) else value


def _open_vector_cursor() -> CursorWrapper:
    """Return a prepared cursor that sends `HalfVector` parameters in binary format."""
    cursor = open_prepared_cursor()
    cursor.adapters.register_dumper(HalfVector, HalfVectorBinaryDumper)
    return cursor
