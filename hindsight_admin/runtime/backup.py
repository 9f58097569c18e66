"""Backs up and restores the database as one PostgreSQL dump, which excludes the secret key."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management.base import CommandError
from django.db import connection, transaction
from psycopg.conninfo import make_conninfo

from hindsight_admin.runtime import database, embedded_postgres

DUMP_MAGIC_BYTES = b"PGDMP"
MIN_SERVER_VERSION_FOR_BUNDLED_TOOLS = 170000  # they write a setting that earlier servers do not know


def create_backup(path: Path) -> None:
    """Dump a consistent snapshot to `path`, which appears atomically. Raise CommandError if it exists."""
    if path.exists():
        raise CommandError(f"{path} already exists; a backup never overwrites a file.")
    with tempfile.TemporaryDirectory(dir=path.parent) as directory:
        temporary_path = Path(directory) / path.name
        temporary_path.touch(mode=0o600)
        _run_postgres_tool("pg_dump", "--format=custom", "--compress=1", f"--file={temporary_path}")
        temporary_path.rename(path)


def check_backup_restorable(path: Path) -> None:
    """Raise CommandError if `path` is not a backup, or if the database already has application tables.

    Tables left by an interrupted restore of the same backup are accepted.
    """
    with path.open("rb") as file:
        if file.read(len(DUMP_MAGIC_BYTES)) != DUMP_MAGIC_BYTES:
            raise CommandError(f"{path} was not made by the backup command.")
    if _has_application_tables() and _get_unfinished_fingerprint() != _compute_fingerprint(path):
        raise CommandError(
            "This database is in use, and restore overwrites nothing. "
            "Point HINDSIGHT_DATA_DIR at a new directory, or DATABASE_URL at an empty database."
        )


def read_bot_slugs(path: Path) -> dict[str, str]:
    """Return the slug of each bot in the backup at `path` by its `hash_key`, which identifies it in any database."""
    script = _run_postgres_tool(
        "pg_restore", "--data-only", "--table=memories_bot", "--file=-", "--", str(path), connect=False
    )
    copy = re.search(r"^COPY \S+ \((.*)\) FROM stdin;\n((?:.*\n)*?)\\\.$", script, re.MULTILINE)
    if copy is None:
        raise CommandError(f"{path} was not made by the backup command.")
    rows = [
        dict(zip(copy[1].split(", "), line.split("\t"), strict=True)) for line in copy[2].split("\n")[:-1]
    ]
    return {row["hash_key"]: row["slug"] for row in rows}


@contextmanager
def restore_backup(path: Path) -> Iterator[None]:
    """Load and migrate the dump at `path`, which has passed `check_backup_restorable`.

    No other command opens the database until the `with` block has completed. An interrupted restore is resumed.
    """
    marker_table = database.RESTORE_MARKER_TABLE
    if not _has_application_tables():
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"DROP TABLE IF EXISTS {marker_table}")
            cursor.execute(f"CREATE TABLE {marker_table} (fingerprint text)")
            cursor.execute(f"INSERT INTO {marker_table} VALUES (%s)", [_compute_fingerprint(path)])
        options = ["--single-transaction", "--no-owner", "--no-privileges", "--no-comments"]
        try:
            _run_postgres_tool("pg_restore", *options, "--", str(path))
        except CommandError:
            _execute_statement(f"DROP TABLE {marker_table}")
            raise
    database.apply_migrations()  # the backup may be an earlier release's
    _execute_statement("ANALYZE")
    yield
    _execute_statement(f"DROP TABLE {marker_table}")


def _execute_statement(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)


def _has_application_tables() -> bool:
    """Return whether the database has any table other than `RESTORE_MARKER_TABLE`."""
    return bool(set(connection.introspection.table_names()) - {database.RESTORE_MARKER_TABLE})


def _compute_fingerprint(path: Path) -> str:
    """Return a hash of the start of the dump at `path`, which includes its creation time."""
    with path.open("rb") as file:
        return hashlib.sha256(file.read(2**20)).hexdigest()


def _get_unfinished_fingerprint() -> str | None:
    """Return the fingerprint of the dump whose restore was interrupted, or None."""
    if database.RESTORE_MARKER_TABLE not in connection.introspection.table_names():
        return None
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT fingerprint FROM {database.RESTORE_MARKER_TABLE}")
        return cursor.fetchone()[0]


def _run_postgres_tool(name: str, *arguments: str, connect: bool = True) -> str:
    """Run the client program `name`, on the configured database if `connect`, and return its standard output.

    Raise CommandError if it fails.
    """
    with connection.cursor() as cursor:
        server = cursor.connection.pgconn
    # The bundled tools have no TLS.
    use_bundled_tool = not server.ssl_in_use and server.server_version >= MIN_SERVER_VERSION_FOR_BUNDLED_TOOLS
    tool = embedded_postgres.get_program_path(name) if use_bundled_tool else shutil.which(name)
    if tool is None:
        raise CommandError(f"This server needs its own version's {name}; install it on the PATH.")
    connection_params = {
        key: value for key, value in connection.get_connection_params().items() if isinstance(value, str)
    }
    # In the environment, because other users can read a command line.
    password_environment = (
        {"PGPASSWORD": connection_params.pop("password")} if "password" in connection_params else {}
    )
    connection_options = (
        ["--no-password", f"--dbname={make_conninfo(**connection_params)}"] if connect else []
    )
    command = [tool, *connection_options, *arguments]
    result = subprocess.run(
        command,
        env=os.environ | password_environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        raise CommandError(result.stderr.strip().partition("\n")[0])
    return result.stdout
