"""Returns database connections to the pool."""

from django.db import connection


def release_connection() -> None:
    """Return this thread's connection to the pool before a long wait, unless it is in a transaction.

    The next query acquires a connection again.
    """
    if not connection.in_atomic_block:
        connection.close()
