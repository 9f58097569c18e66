"""Bot creation."""

from typing import Any, NamedTuple

from django.db import transaction

from memories.models import ApiKey, Bot


class BotWithKeys(NamedTuple):
    bot: Bot
    bot_key: str
    admin_key: str


@transaction.atomic
def create_bot(slug: str, name: str = "", **settings: Any) -> BotWithKeys:
    """Create a bot with one bot key and one admin key, and return it with both secrets.

    `settings` are `Bot` field values. Raise ValidationError if `slug` is taken or a value is invalid.
    """
    bot = Bot(slug=slug, name=name or slug, **settings)
    bot.full_clean()
    bot.save()
    _, bot_key = ApiKey.objects.issue_key(bot, ApiKey.Scope.BOT)
    _, admin_key = ApiKey.objects.issue_key(bot, ApiKey.Scope.ADMIN)
    return BotWithKeys(bot, bot_key, admin_key)
