"""The command-line entry point. Connects to or starts the database, then runs a Django command."""

import io
import os
import sys
from contextlib import ExitStack

import django
from django.core.management import execute_from_command_line
from django.db import connection

from hindsight_admin.exceptions import StartupError
from hindsight_admin.runtime import data_directory, database
from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres

COMMANDS_WITHOUT_DATABASE = {
    "check",
    "help",
    "version",
    "--version",
    "makemessages",
    "compilemessages",
    "spectacular",
}
MIGRATION_COMMANDS = {"migrate", "makemigrations", "showmigrations", "sqlmigrate", "restore"}

# The embedded server that this process uses; None if DATABASE_URL is set.
embedded_postgres: EmbeddedPostgres | None = None


def main() -> None:
    """Run the management command in `sys.argv`, first opening and migrating the database if it needs one."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hindsight_admin.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal's encoding may lack a user's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    try:
        with ExitStack() as stack:
            if command not in COMMANDS_WITHOUT_DATABASE and not {"-h", "--help"} & set(sys.argv):
                _open_database(stack, migrate=command not in MIGRATION_COMMANDS)
            execute_from_command_line(sys.argv)
    except StartupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _open_database(stack: ExitStack, *, migrate: bool) -> None:
    """Set up Django on DATABASE_URL, or on the embedded server if that variable is unset.

    If `migrate` is set, refuse an interrupted restore and apply migrations. `stack` closes the connection
    pool and releases the embedded server on exit.
    """
    global embedded_postgres
    url = os.environ.get("DATABASE_URL")
    if not url:
        embedded_postgres = stack.enter_context(EmbeddedPostgres(data_directory.ensure_data_directory()))
        os.environ["DATABASE_URL"] = embedded_postgres.url
    elif not url.startswith(("postgres://", "postgresql://")):
        raise StartupError("DATABASE_URL must look like postgresql://user:password@host:5432/database.")
    django.setup()
    stack.callback(connection.close_pool)  # type: ignore[attr-defined]
    database.check_database_server()
    if migrate:
        database.check_restore_finished()
        database.apply_migrations()
    connection.close()
