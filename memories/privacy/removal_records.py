"""The removals of one bot in another installation. They hold ids and keyed hashes, and no memory or message text."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple


class ErasureRecord(NamedTuple):
    digest: int
    actor: str
    counts: dict[str, int]
    created_at: datetime


class WithdrawalRecord(NamedTuple):
    """The latest withdrawal of consent by external id `user_id`."""

    user_id: str
    actor: str
    created_at: datetime
    is_regranted: bool


class ExclusionRecord(NamedTuple):
    digest: int
    reason: str


class RefusalRecord(NamedTuple):
    conversation_digest: int
    question_digest: int | None
    answer_digest: int | None
    turn_key: int | None


class MemoryRecord(NamedTuple):
    """A purged or forgotten memory, with the fields of its `Tombstone`. `user_id` is an external id."""

    memory_id: int
    kind: str
    user_id: str | None
    text_keys: list[int]
    sources: list[list[Any]]
    is_purged: bool
    removed_at: datetime
    forgotten_at: datetime | None


@dataclass(frozen=True)
class BotRemovals:
    erasures: list[ErasureRecord]
    withdrawals: list[WithdrawalRecord]
    exclusions: list[ExclusionRecord]
    refusals: list[RefusalRecord]
    memories: list[MemoryRecord]
    conversation_digests: dict[int, int]  # by id, for the conversations in the `sources` of `memories`
