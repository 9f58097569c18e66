"""Stable keys for blocked topics, so that a verdict survives reordering or shortening the list."""

from memories.models import Bot
from reviews.models import TopicVerdict


def get_topics_by_key(bot: Bot) -> dict[int, str]:
    """Return the blocked topics of `bot` in order, each under a digest of its case-folded text."""
    return {bot.compute_digest("blocked_topic", topic.casefold()): topic for topic in bot.blocked_topic_list}


def get_reportable_keys(bot: Bot) -> list[int]:
    """Return the `TopicVerdict.matched_key` values for which a memory is reported as about a blocked topic.

    They are the keys of the bot's current topics and `UNCLASSIFIED_KEY`, or none if it has no topics.
    """
    keys = list(get_topics_by_key(bot))
    return [*keys, TopicVerdict.UNCLASSIFIED_KEY] if keys else []
