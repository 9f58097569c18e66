"""The `export_bot` command."""

import os
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.management.arguments import get_bot_by_slug
from reviews.exports.archive.writer import stream_archive


class Command(BaseCommand):
    help = "Write a whole bot to an archive, which import_bot restores."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the ZIP file to write; it must not exist")
        parser.add_argument("--bot", required=True)

    def handle(self, *, file: Path, bot: str, **options: Any) -> None:
        """Write the archive of `bot` to the new `file`, readable only by its owner. Delete it on failure."""
        chunks = stream_archive(get_bot_by_slug(bot))
        try:
            # Mode 0600, because the archive contains user text.
            descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                with os.fdopen(descriptor, "wb") as archive:
                    archive.writelines(chunks)
            except BaseException:
                file.unlink()  # a partial archive could be mistaken for a valid backup
                raise
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {file}.")
