"""Sets up Django on the embedded database of a data directory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.db import connection

from hindsight_admin.runtime import data_directory, database
from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres


@contextmanager
def open_data_directory(directory: Path, **server_settings: str) -> Iterator[None]:
    """Start the embedded database in `directory`, set up Django in this process and apply the migrations.

    Any existing DATABASE_URL is overridden. `server_settings` are PostgreSQL settings.
    """
    os.environ |= {"HINDSIGHT_DATA_DIR": str(directory), "DJANGO_SETTINGS_MODULE": "hindsight_admin.settings"}
    with EmbeddedPostgres(data_directory.ensure_data_directory(), **server_settings) as server:
        os.environ["DATABASE_URL"] = server.url
        django.setup()
        database.check_database_server()
        database.apply_migrations()
        try:
            yield
        finally:
            connection.close_pool()  # type: ignore[attr-defined]
