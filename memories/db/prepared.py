"""Prepared statements for hot paths, where building an ORM query takes longer than executing it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Model


def open_prepared_cursor(*, binary: bool = False) -> CursorWrapper:
    """Return a cursor with server-side binding, on which psycopg prepares repeated statements.

    Planning a statement can take ten times as long as executing it. `binary` selects the binary result
    format.
    """
    database = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    cursor: Any = psycopg.Cursor(database.connection)
    cursor.format = psycopg.pq.Format(binary)
    return database.make_debug_cursor(cursor) if database.queries_logged else database.make_cursor(cursor)


def select_instances[ModelT: Model](model: type[ModelT], where: str, *params: Any) -> list[ModelT]:
    """Return the `model` instances that match the SQL condition `where`, bound to `params`.

    `where` may end with ORDER BY and locking clauses.
    """
    statement = f"SELECT {get_column_list_sql(model)} FROM {model._meta.db_table} WHERE {where}"
    return [build_instance(model, row) for row in fetch_rows(statement, *params)]


def fetch_rows(statement: str, *params: Any) -> list[tuple[Any, ...]]:
    """Execute `statement` with `params` on a prepared cursor, and return all its rows."""
    with open_prepared_cursor() as cursor:
        cursor.execute(statement, params)
        return cursor.fetchall()


@cache
def get_column_list_sql(model: type[Model]) -> str:
    """Return the SELECT list of all columns of `model`, qualified with the table name."""
    return ", ".join(f'{model._meta.db_table}."{field.column}"' for field in model._meta.concrete_fields)


def build_instance[ModelT: Model](model: type[ModelT], row: Sequence[Any]) -> ModelT:
    """Return a `model` instance from a `row` of the columns of `get_column_list_sql(model)`."""
    values = list(row)
    for index, convert in _get_field_converters(model):
        values[index] = convert(values[index], None, connection)
    return model.from_db(DEFAULT_DB_ALIAS, (), values)


@cache
def _get_field_converters(model: type[Model]) -> list[tuple[int, Callable[..., Any]]]:
    """Return a (column index, converter) pair for each database converter of the fields of `model`."""
    fields = enumerate(model._meta.concrete_fields)
    return [(index, convert) for index, field in fields for convert in field.get_db_converters(connection)]
