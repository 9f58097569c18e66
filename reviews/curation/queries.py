"""Read-only queries for memory rows, evidence, the review queue, conflicts and tags."""

import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

from django.db.models import (
    BigIntegerField,
    BooleanField,
    Case,
    Count,
    ExpressionWrapper,
    F,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    When,
    prefetch_related_objects,
)
from django.utils.functional import Promise
from django.utils.translation import gettext as _

from memories.models import (
    PENDING_OR_ACTIVE_STATUSES,
    Bot,
    EndUser,
    Evidence,
    Flag,
    Kind,
    Memory,
    MemoryQuerySet,
    Message,
    ServingTotal,
    Status,
)
from memories.models.links import build_withdrawn_fact_condition, build_withholding_link_filter
from memories.models.memories import HAS_OPEN_ITEMS, RISK_SCORE
from reviews.curation.flags import FLAG_DESCRIPTIONS

MAX_QUOTES_SHOWN = 20
CONTEXT_MESSAGE_COUNT = 4

RISK_ORDERING = ("-risk", "id")
QUEUE_SCOPE_CONDITIONS = {"": Q(), "cards": Q(kind=Kind.EXPERIENCE), "personal": ~Q(kind=Kind.EXPERIENCE)}

# Tags are counted over this many of the latest cards, which bounds the cost of the page.
MAX_COUNTED_CARDS = 5000
MAX_TAGS_SHOWN = 30
TIMELINE_ORDERING = ("-occurred_at", "-id")

MOST_SEEN_ORDERING = ("-times_seen", "-id")
CARD_ORDERINGS = {"": MOST_SEEN_ORDERING, "newest": ("-id",)}


def annotate_for_display(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Join the user, and annotate `times_served`, the latest `quote` and `is_withheld`.

    `is_withheld` is true for a review card that is not served because it relies on a withdrawn fact.
    """
    quotes = Evidence.objects.filter(memory=OuterRef("pk")).exclude(quote="").order_by("-occurred_at", "-id")
    return memories.select_related("user").annotate(
        times_served=Subquery(ServingTotal.objects.filter(memory=OuterRef("pk")).values("times_served")),
        quote=Subquery(quotes.values("quote")[:1]),
        is_withheld=Case(When(kind=Kind.REVIEW, then=build_withdrawn_fact_condition()), default=False),
    )


def get_memories_in_order(memories: QuerySet[Memory], ids: Sequence[int]) -> list[Memory]:
    """Return the `memories` with these `ids` in the same order, omitting ids that match nothing."""
    memories_by_id = memories.in_bulk(ids)
    return [memories_by_id[pk] for pk in ids if pk in memories_by_id]


def get_withholding_facts(card: Memory) -> list[Memory]:
    """Return up to MAX_QUOTES_SHOWN of the facts because of which the review `card` is withheld."""
    links = card.repeats.filter(build_withholding_link_filter()).select_related("fact").order_by("fact")
    return [link.fact for link in links[:MAX_QUOTES_SHOWN]]


def has_memory_or_tombstone(bot: Bot, memory_id: int) -> bool:
    """Return whether `bot` has the memory `memory_id`, or a tombstone from purging it."""
    return bot.memories.filter(pk=memory_id).exists() or bot.tombstones.filter(memory_id=memory_id).exists()


@dataclass
class MemorySources:
    evidence: list[Evidence]  # newest first
    # The messages around `primary_evidence`. Empty once the transcript is deleted.
    excerpt: list[Message] = field(default_factory=list)

    @property
    def primary_evidence(self) -> Evidence | None:
        """The newest evidence with a message position, or else the newest evidence, or None."""
        positioned = (evidence for evidence in self.evidence if evidence.position is not None)
        return next(positioned, self.evidence[0] if self.evidence else None)


def get_memory_sources(memories: Sequence[Memory]) -> dict[int, MemorySources]:
    """Map the id of each of `memories` to its latest evidence and transcript excerpt, in two queries."""
    latest = Evidence.objects.select_related("conversation__user").order_by("-occurred_at", "-id")
    prefetch_related_objects(
        memories, Prefetch("evidence", latest[:MAX_QUOTES_SHOWN], to_attr="latest_evidence")
    )
    sources_by_id = {memory.pk: MemorySources(vars(memory)["latest_evidence"]) for memory in memories}
    _add_excerpts(list(sources_by_id.values()))
    return sources_by_id


def _add_excerpts(all_sources: list[MemorySources]) -> None:
    """Set `excerpt` on each of `all_sources` to the messages around its primary evidence, in one query."""
    windows = [
        (sources, evidence.conversation_id, *_get_excerpt_range(evidence))
        for sources in all_sources
        if (evidence := sources.primary_evidence) and evidence.conversation_id
    ]
    conditions = (Q(conversation=pk, position__range=(first, last)) for _, pk, first, last in windows)
    messages = list(
        Message.objects.filter(reduce(operator.or_, conditions, Q(pk__in=[]))).exclude(content="")
    )
    for sources, pk, first, last in windows:
        sources.excerpt = [
            message
            for message in messages
            if message.conversation_id == pk and first <= message.position <= last
        ]


def _get_excerpt_range(evidence: Evidence) -> tuple[int, int]:
    """Return the first and last message position of the transcript excerpt to show for `evidence`.

    The excerpt has CONTEXT_MESSAGE_COUNT messages on each side of the quoted one, or starts at position 0 if
    `evidence` has no position.
    """
    middle = CONTEXT_MESSAGE_COUNT if evidence.position is None else evidence.position
    return middle - CONTEXT_MESSAGE_COUNT, middle + CONTEXT_MESSAGE_COUNT


def annotate_risk(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Annotate `memories` with `risk`, the score by which the review queue is ordered."""
    return memories.annotate(risk=RISK_SCORE)


class PendingReason(NamedTuple):
    tone: str
    title: str | Promise
    text: str | Promise


def get_pending_reasons(memory: Memory) -> list[PendingReason]:
    """Return the reasons why `memory` is pending, most severe first."""
    reasons = [
        PendingReason(description.tone, Flag(flag).label, description.text)
        for flag, description in FLAG_DESCRIPTIONS.items()
        if flag in memory.flags
    ]
    if memory.kind == Kind.EXPERIENCE:
        reasons.append(
            PendingReason("info", _("Reaches every user"), _("Once approved, it can shape any reply."))
        )
    return reasons or [
        PendingReason("neutral", _("Pending review"), _("It is not served until it is approved."))
    ]


class TagCount(NamedTuple):
    tag: str
    card_count: int
    open_count: int


class TagSummary(NamedTuple):
    most_common: list[TagCount]
    is_partial: bool


def summarize_tags(bot: Bot, user: EndUser | None = None, containing: str = "") -> TagSummary:
    """Count the most common tags that contain `containing` on the servable review cards of `bot`, or of `user`.

    Only the latest MAX_COUNTED_CARDS cards are examined, so that the cost does not grow with the store.
    """
    all_cards = (user or bot).memories.filter(kind=Kind.REVIEW).order_by(*TIMELINE_ORDERING)
    cards = get_review_cards(bot).filter(pk__in=all_cards.values("pk")[:MAX_COUNTED_CARDS])
    # The presence of a key is sufficient, because empty details are never stored.
    is_open = ExpressionWrapper(HAS_OPEN_ITEMS, output_field=BooleanField())
    rows = list(cards.order_by(*TIMELINE_ORDERING).values_list("tags", is_open))
    card_counts = Counter(tag for tags, _ in rows for tag in tags if containing.casefold() in tag.casefold())
    open_counts = Counter(tag for tags, has_open in rows if has_open for tag in tags)
    most_common = [
        TagCount(tag, count, open_counts[tag]) for tag, count in card_counts.most_common(MAX_TAGS_SHOWN)
    ]
    return TagSummary(most_common, all_cards[MAX_COUNTED_CARDS:].exists())


def has_served_memories(bot: Bot) -> bool:
    return ServingTotal.objects.filter(memory__bot=bot).exists()


def annotate_counterpart_id(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Annotate `counterpart_id`: the conflicting memory of a conflict, or the original of a duplicate."""
    conflicting = Memory.objects.conflicting_with(OuterRef("topic"), OuterRef("pk"))
    return memories.annotate(
        counterpart_id=Case(
            When(flags__contains=[Flag.CONFLICT], then=Subquery(conflicting.values("pk")[:1])),
            When(flags__contains=[Flag.DUPLICATE], then=F("similar_to")),
            output_field=BigIntegerField(),
        )
    )


def get_counterparts(memories: Sequence[Memory]) -> dict[int, Memory]:
    """Map the ids of `memories`, annotated by `annotate_counterpart_id`, to their counterparts, if any."""
    counterpart_ids = {memory.pk: vars(memory)["counterpart_id"] for memory in memories}
    counterparts = annotate_for_display(Memory.objects.all()).in_bulk(set(counterpart_ids.values()) - {None})
    return {
        pk: counterparts[counterpart_id]
        for pk, counterpart_id in counterpart_ids.items()
        if counterpart_id in counterparts
    }


def get_merge_candidates(bot: Bot, memory: Memory) -> QuerySet[Memory]:
    """Return the other pending or active facts of the same user or, for an experience card, other cards."""
    candidates = bot.memories.filter(user=memory.user_id) if memory.user_id else bot.memories.cards()
    return (
        candidates.filter(status__in=PENDING_OR_ACTIVE_STATUSES)
        .exclude(kind=Kind.REVIEW)
        .exclude(pk=memory.pk)
    )


def get_review_cards(bot: Bot) -> MemoryQuerySet:
    """Return the review cards of `bot` that the timeline lists and Ask may read, joined to their users."""
    return bot.memories.servable_to_owners([Kind.REVIEW]).select_related("user")


def count_cards_by_issue_type(bot: Bot) -> dict[str, Any]:
    """Map each issue type to the `total` of its pending and active cards, and its `pending_count`."""
    cards = bot.memories.cards().filter(status__in=PENDING_OR_ACTIVE_STATUSES)
    rows = cards.values("issue_type").annotate(
        total=Count("pk"), pending_count=Count("pk", filter=Q(status=Status.PENDING))
    )
    return {row["issue_type"]: row for row in rows}


def get_active_cards(bot: Bot) -> QuerySet[Memory]:
    return bot.memories.cards().filter(status=Status.ACTIVE)
