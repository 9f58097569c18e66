"""Near-duplicate detection within one user's facts or one bot's cards. Merging is left to an operator."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from django.db.models import BinaryField, Exists, F, Func, OuterRef, Q, QuerySet

from memories.models import Action, Kind, Memory, Revision, Status
from memories.models.memories import as_boolean
from memories.search.entries import decode_vector
from memories.text.statements import has_same_values

MIN_COSINE_SIMILARITY = 0.88
MIN_LEXICAL_SIMILARITY = 0.8
HASHED_DIMENSIONS = 512
# A larger set is split into partitions of similar vectors, in several rounds, so the cost is about linear.
MAX_PARTITION_SIZE = 1500
PARTITION_ROUND_COUNT = 6
MAX_CANDIDATES_PER_MEMORY = 3  # in each partition


class ComparedMemory(NamedTuple):
    """The columns of a memory and of its search entry that duplicate detection reads."""

    pk: int
    user_id: int | None
    topic: int | None
    text: str
    approach: str | None
    similar_to: int | None
    is_marked_distinct: bool  # an operator chose "keep both" for it
    model: str | None
    lexemes: list[str] | None
    vector: bytes | None


class DuplicatePair(NamedTuple):
    duplicate_id: int
    merge_target_id: int
    percent: int | None  # similarity; None if only `Memory.similar_to` links the two


def find_duplicate_pairs(memories: QuerySet[Memory]) -> Iterator[DuplicatePair]:
    """Yield each near-duplicate in `memories`, except review cards, with the same owner's memory to merge it into.

    Candidates reach `MIN_COSINE_SIMILARITY` (without embeddings, `MIN_LEXICAL_SIMILARITY`) or are linked by
    `similar_to`, and must pass `_can_merge`.
    """
    keep_both_revisions = Revision.objects.filter(memory=OuterRef("pk"), change__action=Action.KEEP_BOTH)
    preference_order = (
        as_boolean(Q(status=Status.ACTIVE)).desc(),
        as_boolean(Q(reviewed_at=None)),
        "-times_seen",
        "pk",
    )
    rows = (
        memories.exclude(kind=Kind.REVIEW)
        .order_by("user_id", *preference_order)
        .values_list(
            "pk",
            "user",
            "topic",
            "text",
            "details__correct_approach",
            "similar_to",
            Exists(keep_both_revisions),
            "entry__model",
            "entry__lexemes",
            Func(F("entry__vector"), function="halfvec_send", output_field=BinaryField()),
        )
    )
    for _owner, entries in groupby((ComparedMemory(*row) for row in rows), key=lambda entry: entry.user_id):
        yield from _pair_duplicates(list(entries))


def _pair_duplicates(entries: Sequence[ComparedMemory]) -> Iterator[DuplicatePair]:
    """Pair each duplicate with an earlier entry that is not itself merged. `entries` is in preference order."""
    if len(entries) < 2:
        return
    candidates = _find_duplicate_candidates(entries)
    target_indexes: dict[int, int] = {}
    for index in sorted(candidates):
        for candidate_index, score in sorted(candidates[index].items(), key=lambda pair: -pair[1]):
            target_index = target_indexes.get(candidate_index, candidate_index)
            if _can_merge(entries[index], entries[target_index]):
                target_indexes[index] = target_index
                percent = min(100, round(score * 100)) or None
                yield DuplicatePair(entries[index].pk, entries[target_index].pk, percent)
                break


def _find_duplicate_candidates(entries: Sequence[ComparedMemory]) -> dict[int, dict[int, float]]:
    """Map indexes into `entries` to {index of an earlier entry: cosine similarity}, for possible duplicates.

    A pair reaches the threshold of `_get_vectors_and_threshold`, or else has score 0 and a `similar_to` link.
    """
    vectors, threshold = _get_vectors_and_threshold(entries)
    candidates: dict[int, dict[int, float]] = {}
    for indexes in _partition_vectors(vectors):
        partition = vectors[indexes].astype(np.float32)
        scores = np.tril(partition @ partition.T, -1)
        for row in np.flatnonzero(scores.max(axis=1) >= threshold):
            columns = np.flatnonzero(scores[row] >= threshold)
            top_columns = columns[
                np.argsort(-scores[row, columns], kind="stable")[:MAX_CANDIDATES_PER_MEMORY]
            ]
            candidates.setdefault(int(indexes[row]), {}).update(
                zip(indexes[top_columns].tolist(), scores[row, top_columns].tolist(), strict=True)
            )
    index_by_id = {entry.pk: index for index, entry in enumerate(entries)}
    for index, entry in enumerate(entries):
        if entry.similar_to in index_by_id:  # flagged as a duplicate on creation
            earlier_index, later_index = sorted((index, index_by_id[entry.similar_to]))
            candidates.setdefault(later_index, {}).setdefault(earlier_index, 0)
    return candidates


def _get_vectors_and_threshold(entries: Sequence[ComparedMemory]) -> tuple[np.ndarray, float]:
    """Return one vector per entry, and the minimum cosine similarity of a duplicate.

    The vectors are the embeddings if one model embedded every entry, and otherwise hashed lexemes.
    """
    if all(entry.vector and entry.model == entries[0].model for entry in entries):
        return np.array([decode_vector(entry.vector) for entry in entries], np.float16), MIN_COSINE_SIMILARITY
    vectors = np.zeros((len(entries), HASHED_DIMENSIONS), np.float16)
    for row, entry in enumerate(entries):
        dimensions = list({zlib.crc32(lexeme.encode()) % HASHED_DIMENSIONS for lexeme in entry.lexemes or ()})
        vectors[row, dimensions] = max(len(dimensions), 1) ** -0.5
    return vectors, MIN_LEXICAL_SIMILARITY


def _partition_vectors(vectors: np.ndarray) -> Iterator[np.ndarray]:
    """Yield sorted arrays of at most `MAX_PARTITION_SIZE` row indexes to compare pairwise. Deterministic."""
    if len(vectors) <= MAX_PARTITION_SIZE:
        yield np.arange(len(vectors))
        return
    random = np.random.default_rng(0)
    for _round in range(PARTITION_ROUND_COUNT):
        yield from _bisect_by_random_projection(vectors, np.arange(len(vectors)), random)


def _bisect_by_random_projection(
    vectors: np.ndarray, rows: np.ndarray, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Halve `rows` recursively along the line through two random members, which rarely separates neighbours."""
    if len(rows) <= MAX_PARTITION_SIZE:
        yield np.sort(rows)
        return
    first, second = vectors[random.choice(rows, 2, replace=False)].astype(np.float32)
    sorted_rows = rows[np.argsort(vectors[rows].astype(np.float32) @ (first - second), kind="stable")]
    for half in np.array_split(sorted_rows, 2):
        yield from _bisect_by_random_projection(vectors, half, random)


def _can_merge(first: ComparedMemory, second: ComparedMemory) -> bool:
    """Return whether two similar memories may be merged as duplicates.

    They may not if an operator chose "keep both" for each, if they are recorded as conflicting, or if they
    differ in a quantity, identifier, date or negation.
    """
    if (first.is_marked_distinct and second.is_marked_distinct) or (
        first.topic is not None and first.topic == second.topic
    ):
        return False
    return has_same_values(f"{first.text}\n{first.approach or ''}", f"{second.text}\n{second.approach or ''}")
