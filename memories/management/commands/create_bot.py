"""The `create_bot` command."""

import json
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.bots import create_bot
from memories.models import Bot


class Command(BaseCommand):
    help = "Create a bot and print its keys as JSON. The keys cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="letters, digits, hyphens and underscores")
        parser.add_argument("--name", default="", help="shown in the dashboard (default: the slug)")
        parser.add_argument(
            "--language", choices=Bot.Language.values, default="", help="language of the memory block"
        )
        parser.add_argument("--time-zone", default="UTC", help="IANA time zone, such as Asia/Shanghai")

    def handle(self, *, slug: str, name: str, language: str, time_zone: str, **options: Any) -> None:
        """Create the bot `slug`, and print its slug, bot key and admin key as JSON."""
        try:
            created = create_bot(slug, name, language=language, time_zone=time_zone)
        except ValidationError as error:
            raise CommandError(f"Cannot create {slug!r}: {' '.join(error.messages)}") from None
        self.stdout.write(
            json.dumps({"bot": slug, "bot_key": created.bot_key, "admin_key": created.admin_key})
        )
