"""The `import_bot` command."""

import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.exceptions import DomainError
from memories.management.arguments import COMMAND_LINE_ACTOR
from memories.models import ApiKey
from reviews.exports.archive.reader import restore_archive


class Command(BaseCommand):
    help = "Restore an archive as a new bot, and print its new keys as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--slug", default="", help="slug of the new bot (default: the archived slug)")

    def handle(self, *, file: Path, slug: str, **options: Any) -> None:
        """Restore the archive `file` as a new bot, and print its slug and newly issued keys as JSON."""
        try:
            with file.open("rb") as archive:
                bot = restore_archive(archive, file.name, COMMAND_LINE_ACTOR, slug)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        except DomainError as error:
            raise CommandError(str(error)) from None
        keys = {f"{scope}_key": ApiKey.objects.issue_key(bot, scope)[1] for scope in ApiKey.Scope.values}
        self.stdout.write(json.dumps({"bot": bot.slug, **keys}))
