"""The `pull_dify` command."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.dify import pull as dify_pull
from memories.management.arguments import COMMAND_LINE_ACTOR, get_bot_by_slug
from memories.models import DifySource


class Command(BaseCommand):
    help = "Pull a bot's new conversations and feedback from its linked Dify source, now."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bot", required=True)

    def handle(self, *, bot: str, **options: Any) -> None:
        """Pull from the Dify source of `bot` in this process and print the counts, or raise CommandError."""
        source = DifySource.objects.filter(bot=get_bot_by_slug(bot)).first()
        if source is None:
            raise CommandError(f"{bot} has no Dify source; link one under Connect, Pull.")
        # Runs in this process because no worker may be running. A concurrent worker stores no duplicates.
        pull = dify_pull.request_pull(source, COMMAND_LINE_ACTOR)
        dify_pull.run_pull(pull.pk)
        pull.refresh_from_db()
        if pull.problem:
            raise CommandError(pull.get_problem_display())
        self.stdout.write(
            f"Conversations read: {pull.conversations}. New turns: {pull.turns}. Ratings: {pull.ratings}. "
            f"Turns without consent: {pull.without_consent}. Unusable turns: {pull.unusable}. "
            f"Ratings not placed: {pull.unplaced}."
        )
