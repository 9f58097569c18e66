"""The `backup` command."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from hindsight_admin.runtime.backup import create_backup


class Command(BaseCommand):
    help = "Write the whole database to a new file. The service may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        """Write a database backup to `file`. Raise CommandError if it exists or cannot be written."""
        try:
            create_backup(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file} ({error.strerror}).") from None
        self.stdout.write(
            f"Wrote {file} ({file.stat().st_size / 2**20:,.1f} MB). Keep the secret key separately."
        )
