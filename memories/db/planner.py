"""Temporary overrides of PostgreSQL planner settings."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def override_planner_settings(*settings: str) -> Iterator[None]:
    """Run the block in a transaction with the planner `settings`, each given as "name = value"."""
    is_nested = connection.in_atomic_block
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("; ".join(f"SET LOCAL {setting}" for setting in settings))
        yield
        # A savepoint rollback would also reset the settings, but it clears psycopg's prepared statements.
        if is_nested:
            cursor.execute("; ".join(f"SET LOCAL {setting.split()[0]} TO DEFAULT" for setting in settings))
