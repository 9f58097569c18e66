"""The rule for which memories may appear in findings, bulk actions, list exports and analytics."""

from memories.models import Bot, CardFactLink, MemoryQuerySet, Status
from memories.models.links import build_withholding_link_filter


def exclude_hidden_memories(bot: Bot, memories: MemoryQuerySet) -> MemoryQuerySet:
    """Return `memories` without those of withdrawn users, forgotten ones, and review cards that rely on one."""
    forgotten_links = CardFactLink.objects.filter(
        build_withholding_link_filter(), fact__bot=bot, fact__status=Status.FORGOTTEN
    )
    return memories.reviewable().unforgotten().exclude(pk__in=forgotten_links.values("card"))


def get_visible_memories(bot: Bot) -> MemoryQuerySet:
    """Return the memories of `bot` except withdrawn users', forgotten ones and review cards that rely on one."""
    return exclude_hidden_memories(bot, bot.memories.all())
