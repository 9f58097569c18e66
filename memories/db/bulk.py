"""Multi-row inserts and updates that bypass the ORM."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

from memories.db.prepared import fetch_rows, open_prepared_cursor

# For a join with a LIMIT. The disabled plans scan a table up to the first match, which may be at its end.
NESTED_LOOP_PLANNER_SETTINGS = (
    "enable_mergejoin = off",
    "enable_hashjoin = off",
    "enable_bitmapscan = off",
    "enable_seqscan = off",
    "max_parallel_workers_per_gather = 0",
)


def update_columns(rows: Sequence[Model], columns: Sequence[str]) -> None:
    """Write `columns` of the non-empty `rows`, like `bulk_update`. Field values are not adapted.

    Use it only for columns of types that psycopg handles natively.
    """
    assignments = ", ".join(f'"{column}" = %s' for column in columns)
    statement = f"UPDATE {rows[0]._meta.db_table} SET {assignments} WHERE id = %s"
    with open_prepared_cursor() as cursor:
        cursor.executemany(statement, list(map(attrgetter(*columns, "pk"), rows)))


def copy_rows(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert `rows` of values for `columns` with COPY, which is much faster than `bulk_create`.

    Iterating over `rows` must not run a query.
    """
    statement = f"COPY {model._meta.db_table} ({_join_quoted_columns(columns)}) FROM STDIN"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)


def insert_instances(rows: Sequence[Model]) -> None:
    """Insert the unsaved `rows` of one model with COPY, and set their primary keys.

    A related object must have been saved before it was assigned to a row.
    """
    if not rows:
        return
    model, database = type(rows[0]), connections[DEFAULT_DB_ALIAS]
    fields: Sequence[Any] = model._meta.concrete_fields
    ids = fetch_rows(
        "SELECT nextval(name) FROM pg_get_serial_sequence(%s, 'id') AS name, generate_series(1, %s::integer)",
        model._meta.db_table,
        len(rows),
    )
    for row, (pk,) in zip(rows, ids, strict=True):
        row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS
    values = (
        [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields] for row in rows
    )
    copy_rows(model, [field.column for field in fields], values)


def increment_counters(model: type[Model], key: dict[str, Any], **increments: int) -> None:
    """Add `increments` to the columns of the `model` row with the unique `key`, in one upsert."""
    table, values = model._meta.db_table, key | increments
    with open_prepared_cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({_join_quoted_columns(values)}) "
            f"VALUES ({', '.join('%s' for _ in values)}) "
            f"ON CONFLICT ({_join_quoted_columns(key)}) DO UPDATE SET "
            + ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in increments),
            list(values.values()),
        )


def _join_quoted_columns(columns: Iterable[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, columns))
