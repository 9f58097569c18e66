"""Records each bot's token usage and checks it against the daily budget."""

from django.db.models import F, Sum

from memories.db.bulk import increment_counters
from memories.models import Bot, TokenUse


def record_token_usage(bot: Bot, model: str, prompt_tokens: int, completion_tokens: int) -> None:
    """Add the token counts to the usage of `model` on the current date in the time zone of `bot`."""
    key = {"bot_id": bot.pk, "day": bot.get_local_date(), "model": model}
    increment_counters(TokenUse, key, prompt_tokens=prompt_tokens, completion_tokens=completion_tokens)


def count_tokens_used_today(bot: Bot) -> int:
    """Return the prompt and completion tokens that `bot` used, over all models, on its current local date."""
    usage_rows = bot.token_use.filter(day=bot.get_local_date())
    return usage_rows.aggregate(total=Sum(F("prompt_tokens") + F("completion_tokens"), default=0))["total"]


def is_budget_exhausted(bot: Bot) -> bool:
    """Return whether today's token usage has reached `bot.daily_token_budget`. False without a budget."""
    return bot.daily_token_budget is not None and count_tokens_used_today(bot) >= bot.daily_token_budget
