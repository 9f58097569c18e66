"""Finds active cards that recall fails to serve."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models import Bot, Consent, Evidence, LastCall, Memory, Serving
from reviews.curation.queries import MOST_SEEN_ORDERING, get_active_cards, has_served_memories

# Only the most often seen cards are checked, which bounds the cost of the overview.
MAX_CHECKED_CARDS = 500
MAX_CHECKED_USERS = 100
RECURRENCE_WINDOW = timedelta(days=30)  # within the retention of the serving log
MIN_UNSERVED_DURATION = timedelta(days=14)
MAX_CLOCK_SKEW = timedelta(minutes=10)


class CardProblem(TextChoices):
    MISSED = "missed", _("Cards not served when their mistake recurred")
    NEVER_SERVED = "never_served", _("Cards that are never served")


PROBLEM_DESCRIPTIONS = {
    CardProblem.MISSED: _(
        "The bot repeated the mistake without the card. Open one and test the customer's question."
    ),
    CardProblem.NEVER_SERVED: _(
        "Active for 14 days or more, and in no memory block. Open one and test a question."
    ),
}


def _get_checked_cards(bot: Bot) -> QuerySet[Memory]:
    """Return the unexpired cards among the MAX_CHECKED_CARDS most often seen active cards of `bot`."""
    card_ids = get_active_cards(bot).order_by(*MOST_SEEN_ORDERING).values("pk")[:MAX_CHECKED_CARDS]
    return Memory.objects.filter(pk__in=card_ids).unexpired()


def get_missed_cards(bot: Bot) -> QuerySet[Memory]:
    """Return the active experience cards whose mistake recurred in a conversation where they were not served.

    Only recent conversations that began after the card's last edit count. Those for which the serving log is
    inconclusive are ignored: imported ones, those of users without consent, and those during which the card
    was served to a recall that named no conversation.
    """
    servings = Serving.objects.filter(memory=OuterRef("memory"))
    unattributed = servings.filter(
        conversation_digest=None,
        # Such a row covers one day at most.
        first_served_at__gte=OuterRef("conversation__started_at") - timedelta(days=2),
        first_served_at__lte=OuterRef("conversation__received_at") + MAX_CLOCK_SKEW,
        last_served_at__gte=OuterRef("conversation__started_at") - MAX_CLOCK_SKEW,
    )
    recurrences = Evidence.objects.filter(
        ~Exists(servings.filter(conversation_digest=OuterRef("conversation__digest"))),
        ~Exists(unattributed),
        memory=OuterRef("pk"),
        copied_by=None,
        occurred_at__gte=timezone.now() - RECURRENCE_WINDOW,
        conversation__started_at__gt=OuterRef("decided_at"),
        conversation__imported_by=None,
        conversation__user__consent=Consent.GRANTED,
    )
    recall_calls = bot.last_calls.filter(
        call__in=[LastCall.Call.RECALL, LastCall.Call.KNOWLEDGE], worked=True
    )
    if recall_calls.exists() or has_served_memories(bot):
        return _get_checked_cards(bot).filter(Exists(recurrences))
    return Memory.objects.none()


def get_never_served_cards(bot: Bot) -> QuerySet[Memory]:
    """Return the experience cards that have been active for MIN_UNSERVED_DURATION and were never served.

    The result is empty unless `bot` served memories both before and during that period.
    """
    cutoff = timezone.now() - MIN_UNSERVED_DURATION
    cards = _get_checked_cards(bot)
    unserved = cards.filter(usage=None, decided_at__lt=cutoff)
    user_ids = bot.users.order_by("-last_seen_at").values("pk")[:MAX_CHECKED_USERS]
    logs = (Serving.objects.filter(memory__in=cards), Serving.objects.filter(user__in=user_ids))
    periods = (Q(first_served_at__lt=cutoff), Q(last_served_at__gte=cutoff))
    if unserved.exists() and all(any(log.filter(period).exists() for log in logs) for period in periods):
        return unserved
    return Memory.objects.none()


CARDS_BY_PROBLEM: dict[str, Callable[[Bot], QuerySet[Memory]]] = {
    CardProblem.MISSED: get_missed_cards,
    CardProblem.NEVER_SERVED: get_never_served_cards,
}
