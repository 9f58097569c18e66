"""Argument handling shared by the management commands."""

from django.core.management.base import CommandError

from memories.models import Bot

COMMAND_LINE_ACTOR = "command line"


def get_bot_by_slug(slug: str) -> Bot:
    """Return the bot with `slug`. Raise `CommandError` if it does not exist."""
    try:
        return Bot.objects.get(slug=slug)
    except Bot.DoesNotExist:
        raise CommandError(f"No bot has slug {slug!r}. Create it with create_bot.") from None
