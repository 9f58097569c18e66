"""Mapping of archived ids to unused ids in this installation."""

from collections.abc import Callable
from typing import Any

from django.db import connection, transaction
from django.db.models import Model
from django.http import QueryDict

from memories.models import Conversation, Import, Memory, Run

ArchiveRow = dict[str, Any]
MAX_ARCHIVED_ID = 2**48
MODELS_BY_ID_FILTER = {"run": Run, "imported_by": Import, "conversation": Conversation}


class IdRemapper:
    """Adds a constant per-model offset to archived ids."""

    def __init__(self) -> None:
        self.ranges: dict[type[Model], tuple[int, int]] = {}  # model -> (id offset, last archived id)

    @transaction.atomic
    def reserve_id_range(self, model: type[Model], last_id: int) -> None:
        """Advance the id sequence of `model` by `last_id` and record the offset of the reserved range.

        The offset is 0 if the sequence is unused. Raise `ValueError` if `last_id` is out of range.
        """
        if not 0 <= last_id < MAX_ARCHIVED_ID:
            raise ValueError(f"last_id must be in range(0, {MAX_ARCHIVED_ID}), got {last_id}")
        table_name, offset = model._meta.db_table, 0
        if last_id:
            with connection.cursor() as cursor:
                # The lock blocks inserts, so no id is allocated between nextval and setval.
                cursor.execute(f'LOCK TABLE "{table_name}" IN SHARE ROW EXCLUSIVE MODE')
                cursor.execute(
                    "SELECT setval(ids, nextval(ids) - 1 + %s) FROM pg_get_serial_sequence(%s, 'id') AS ids",
                    [last_id, table_name],
                )
                offset = cursor.fetchone()[0] - last_id
        self.ranges[model] = offset, last_id

    def remap_id(self, model: type[Model], archived_id: int | None) -> int | None:
        """Return the new id for `archived_id`, or None for None. Raise `ValueError` outside the reserved range."""
        if archived_id is None:
            return None
        offset, last_id = self.ranges[model]
        if not 0 < archived_id <= last_id:  # an id outside the range could reference another bot's row
            raise ValueError(f"{model.__name__} id must be from 1 to {last_id}, got {archived_id}")
        return archived_id + offset


# Remaps, in place, the ids that a row stores outside foreign key columns.
RowRemapFunction = Callable[[ArchiveRow, IdRemapper], None]


def remap_memory_ids(row: ArchiveRow, remapper: IdRemapper) -> None:
    """Remap `topic`, the conflict group id, which is a memory id."""
    row["topic"] = remapper.remap_id(Memory, row["topic"])


def remap_revision_ids(row: ArchiveRow, remapper: IdRemapper) -> None:
    """Remap the memory ids in the `before` and `after` values of `row`."""
    for values in (row["before"] or {}, row["after"]):
        for name in values.keys() & {"topic", "similar_to_id", "merged_into_id"}:
            values[name] = remapper.remap_id(Memory, values[name])


def remap_tombstone_ids(row: ArchiveRow, remapper: IdRemapper) -> None:
    """Remap `memory_id` and the conversation ids in `sources`."""
    row["memory_id"] = remapper.remap_id(Memory, row["memory_id"])
    row["sources"] = [
        [remapper.remap_id(Conversation, conversation_id), *source_span]
        for conversation_id, *source_span in row["sources"]
    ]


def remap_saved_filter_ids(row: ArchiveRow, remapper: IdRemapper) -> None:
    """Remap the run, import and conversation ids in the `query` string of `row`."""
    query = QueryDict(row["query"], mutable=True)
    for name in query.keys() & MODELS_BY_ID_FILTER.keys():
        query.setlist(name, _remap_filter_values(name, query.getlist(name), remapper))
    row["query"] = query.urlencode()


def remap_saved_cleanup_ids(row: ArchiveRow, remapper: IdRemapper) -> None:
    """Remap the run, import and conversation ids in the `filter` of `row`."""
    for name in row["filter"].keys() & MODELS_BY_ID_FILTER.keys():
        row["filter"][name] = _remap_filter_values(name, row["filter"][name], remapper)


def _remap_filter_values(name: str, values: list[Any], remapper: IdRemapper) -> list[str]:
    """Add the id offset for filter `name` to each numeric item of `values`.

    There is no range check: the values are operator input and need not match a row.
    """
    offset, _last_id = remapper.ranges[MODELS_BY_ID_FILTER[name]]
    return [str(int(value) + offset) if str(value).isdecimal() else value for value in values]
