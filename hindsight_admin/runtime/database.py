"""Checks the PostgreSQL server's prerequisites, and applies migrations."""

import sys
import time

import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from hindsight_admin.exceptions import StartupError

MIGRATION_LOCK_ID = 0x68696E64
LOCK_POLL_SECONDS = 0.1
# Exists from before a backup is loaded until later removals have been replayed on it.
RESTORE_MARKER_TABLE = "hindsight_unfinished_restore"


def check_database_server() -> None:
    """Enable pgvector. Raise StartupError if the server is unreachable, not UTF-8 or without the extension."""
    try:
        # Not through the pool, which would retry for half a minute and hide the cause.
        server = psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise StartupError(f"Cannot connect to the PostgreSQL server in DATABASE_URL ({cause}).") from None
    with server:
        if server.info.parameter_status("server_encoding") != "UTF8":
            raise StartupError("The database in DATABASE_URL is not UTF-8; create it with ENCODING 'UTF8'.")
        _enable_pgvector(server)


def _enable_pgvector(server: psycopg.Connection) -> None:
    """Create the `vector` extension if it is missing. Raise StartupError if that is not possible."""
    if server.execute("SELECT FROM pg_extension WHERE extname = 'vector'").rowcount:
        return
    if not server.execute("SELECT FROM pg_available_extensions WHERE name = 'vector'").rowcount:
        raise StartupError(
            "The PostgreSQL server in DATABASE_URL has no pgvector; install that extension there, "
            "or unset DATABASE_URL to use the embedded database."
        )
    _acquire_migration_lock(server)
    try:
        server.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.errors.InsufficientPrivilege:
        raise StartupError(
            "The user in DATABASE_URL may not enable pgvector; "
            "have a superuser run CREATE EXTENSION vector in that database."
        ) from None


def _acquire_migration_lock(server: psycopg.Connection) -> None:
    """Take the migration lock on the autocommit connection `server`, which holds it until it is closed.

    Polls, because a statement blocked on the lock would in turn block a migration's CREATE INDEX CONCURRENTLY.
    """
    while not server.execute("SELECT WHERE pg_try_advisory_lock(%s)", [MIGRATION_LOCK_ID]).rowcount:
        time.sleep(LOCK_POLL_SECONDS)


def check_restore_finished() -> None:
    """Raise StartupError if a restore was interrupted, because the database may hold erased users."""
    if RESTORE_MARKER_TABLE in connection.introspection.table_names():
        raise StartupError(
            "A restore into this database has not finished; run the same restore command again."
        )


def apply_migrations() -> None:
    """Apply the unapplied migrations, under an advisory lock."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        print("Setting up the database…", file=sys.stderr)
        # Held by a connection of its own, so commands that start together migrate one after the other.
        with psycopg.connect(**connection.get_connection_params(), autocommit=True) as lock_connection:
            _acquire_migration_lock(lock_connection)
            call_command("migrate", verbosity=0, skip_checks=True)
