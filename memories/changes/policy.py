"""The policy for which memories become active without an operator's approval."""

from django.db.models import Q

from memories.models import BLOCKING_FLAGS, Bot, Kind, Status


def get_initial_status(bot: Bot, kind: str, flags: list[str]) -> Status:
    """Return PENDING if `flags` has a blocking flag or `bot` requires approval of `kind`, else ACTIVE."""
    needs_approval = any(flag in BLOCKING_FLAGS for flag in flags) or (
        kind == Kind.EXPERIENCE and bot.cards_need_approval
    )
    return Status.PENDING if needs_approval else Status.ACTIVE


def build_auto_activation_filter(bot: Bot) -> Q:
    """Return a filter for the memories that may become active without further approval.

    They have no blocking flag and, if `bot.cards_need_approval`, are not unapproved experience cards.
    """
    unblocked = ~Q(flags__overlap=BLOCKING_FLAGS)
    return (
        unblocked & (~Q(kind=Kind.EXPERIENCE) | Q(reviewed_at__isnull=False))
        if bot.cards_need_approval
        else unblocked
    )
