"""Read-only queries for the user list, profile and timeline."""

from dataclasses import dataclass

from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
    Window,
)
from django.db.models.functions import Now, RowNumber
from django.db.models.lookups import GreaterThan
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from memories.models import FACT_KINDS, Bot, Conversation, EndUser, Feedback, Kind, Memory, Message, Status
from memories.search.service import filter_by_keywords
from reviews.common.counts import make_count_subquery
from reviews.curation.queries import annotate_for_display

MAX_ID_LOOKUP_MATCHES = 1000
MAX_FACTS_PER_GROUP = 10
RETIRED_GROUP, OVERDUE_GROUP, FORGOTTEN_GROUP = "retired", "overdue", "forgotten"
GROUP_TITLES: dict[str, Promise | str] = {
    Kind.IDENTITY: _("Identity"),
    Kind.PREFERENCE: _("Preferences"),
    Kind.REQUIREMENT: _("Requirements"),
    OVERDUE_GROUP: _("Overdue follow-ups"),
    Kind.FOLLOW_UP: _("Follow-ups"),
    Kind.CORRECTION: _("Corrections"),
    FORGOTTEN_GROUP: _("Forgotten at the user's request"),
    RETIRED_GROUP: _("No longer used"),
}


def search_users(bot: Bot, text: str, consent: str) -> QuerySet[EndUser]:
    """Return the users whose external id contains `text`, ignoring case, or who match it by keyword search.

    The search covers their active identity facts, and `consent`, unless blank, filters the result. Each user
    is annotated with `identity`, `active_count`, `awaiting_review_count` and `conversation_count`.
    """
    users = bot.users.filter(consent=consent) if consent else bot.users.all()
    identities = Memory.objects.filter(bot=bot, kind=Kind.IDENTITY, status=Status.ACTIVE)
    if text:
        matching_identities = filter_by_keywords(identities, text)
        user_ids = list(matching_identities.values_list("user", flat=True)[:MAX_ID_LOOKUP_MATCHES])
        # With many matches, a correlated subquery is faster, because it stops once the page is full.
        has_matching_identity = (
            Q(pk__in=user_ids)
            if len(user_ids) < MAX_ID_LOOKUP_MATCHES
            else Q(GreaterThan(make_count_subquery(matching_identities.filter(user=OuterRef("pk"))), 0))
        )
        users = users.filter(Q(external_id__icontains=text) | has_matching_identity)
    user_memories = Memory.objects.filter(user=OuterRef("pk"))
    identity = user_memories.filter(kind=Kind.IDENTITY, status=Status.ACTIVE).order_by("-occurred_at")
    return users.annotate(
        identity=Subquery(identity.values("text")[:1]),
        active_count=make_count_subquery(user_memories.filter(status=Status.ACTIVE).unexpired()),
        awaiting_review_count=make_count_subquery(user_memories.awaiting_review()),
        conversation_count=make_count_subquery(Conversation.objects.filter(user=OuterRef("pk"))),
    )


@dataclass
class FactGroup:
    """One section of a profile. `total` also counts the facts that are not in `memories`."""

    name: str
    title: Promise | str
    memories: list[Memory]
    total: int


def build_fact_groups(user: EndUser) -> list[FactGroup]:
    """Group the facts of `user` by kind, keeping the latest MAX_FACTS_PER_GROUP of each group.

    Rejected, superseded and expired facts of all kinds form RETIRED_GROUP, open follow-ups past their due date
    OVERDUE_GROUP, and forgotten memories, review cards included, FORGOTTEN_GROUP.
    """
    is_retired = Q(status__in=[Status.REJECTED, Status.SUPERSEDED]) | Q(expires_at__lte=Now())
    group = Case(
        When(status=Status.FORGOTTEN, then=Value(FORGOTTEN_GROUP)),
        When(is_retired, then=Value(RETIRED_GROUP)),
        When(
            kind=Kind.FOLLOW_UP,
            due_on__lt=timezone.localdate(timezone=user.bot.zone),
            then=Value(OVERDUE_GROUP),
        ),
        default=F("kind"),
    )
    ranked_rows = list(
        user.memories.filter(Q(kind__in=FACT_KINDS) | Q(status=Status.FORGOTTEN))
        .annotate(group=group)
        .annotate(
            rank=Window(RowNumber(), partition_by="group", order_by=["-occurred_at", "-id"]),
            total=Window(Count("pk"), partition_by="group"),
        )
        .filter(rank__lte=MAX_FACTS_PER_GROUP)
        .order_by("rank")
        .values_list("pk", "group", "total", "rank")
    )
    facts = annotate_for_display(user.memories.all()).in_bulk([pk for pk, *_rest in ranked_rows])
    groups: dict[str, FactGroup] = {}
    for pk, name, total, _rank in ranked_rows:
        if pk in facts:
            groups.setdefault(name, FactGroup(name, GROUP_TITLES[name], [], total)).memories.append(facts[pk])
    return [groups[name] for name in GROUP_TITLES if name in groups]


def get_conversations_with_review_cards(user: EndUser) -> QuerySet[Conversation]:
    """Return the conversations of `user` with `is_disliked` and their unsuperseded `review_cards`."""
    cards = annotate_for_display(Memory.objects.filter(kind=Kind.REVIEW).exclude(status=Status.SUPERSEDED))
    dislikes = Message.objects.filter(conversation=OuterRef("pk"), feedback=Feedback.BAD)
    return (
        user.conversations.select_related("last_run")
        .annotate(is_disliked=Exists(dislikes))
        .prefetch_related(Prefetch("memories", cards.order_by("id"), to_attr="review_cards"))
    )
