"""Builds a user's profile in the format that external reflections use."""

from typing import Any

from memories.models import FACT_KINDS, Bot, EndUser, Kind, Memory
from memories.reflection.external import IDENTITY_SEPARATOR


def build_user_profile(bot: Bot, user: EndUser | None) -> dict[str, Any]:
    """Return the texts of `user`'s servable facts by kind, oldest first. Every list is empty for None."""
    facts = Memory.objects.servable(bot, user).filter(user=user, kind__in=FACT_KINDS)
    texts_by_kind: dict[str, list[str]] = {kind: [] for kind in FACT_KINDS}
    for kind, text in facts.order_by("occurred_at", "pk").values_list("kind", "text"):
        texts_by_kind[kind].append(text)
    return {
        "user_profile": {
            "identity": IDENTITY_SEPARATOR.join(texts_by_kind[Kind.IDENTITY]),
            "preferences": texts_by_kind[Kind.PREFERENCE],
            "requirements": texts_by_kind[Kind.REQUIREMENT],
        },
        "follow_ups": texts_by_kind[Kind.FOLLOW_UP],
        "ai_mistakes": texts_by_kind[Kind.CORRECTION],
        "action_items": [],
    }
