"""The `reflect` command."""

from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from memories import scheduling
from memories.management.arguments import get_bot_by_slug
from memories.models import Bot, Run


class Command(BaseCommand):
    help = "Queue a reflection on every conversation with new messages, as the nightly batch does."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bot", help="slug of the bot (default: all bots)")

    def handle(self, *, bot: str | None, **options: Any) -> None:
        """Queue the batch reflections of `bot`, or of every bot if it is omitted, and print their number."""
        for selected_bot in [get_bot_by_slug(bot)] if bot else Bot.objects.all():
            run_count = scheduling.request_batch_reflections(selected_bot)
            wait_reason = scheduling.get_wait_reason(selected_bot) if run_count else ""
            state = f"waiting. {Run.Reason(wait_reason).label}" if wait_reason else "queued."
            self.stdout.write(f"{selected_bot.slug}: {run_count} {state}")
