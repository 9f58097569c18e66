"""Defines every analytics metric. Metric and dimension names appear in drill-down URLs."""

from typing import Any

from django import forms
from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Sum, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from memories.models import (
    BLOCKING_FLAGS,
    PENDING_OR_ACTIVE_STATUSES,
    Bot,
    Consent,
    Conversation,
    DropReason,
    Evidence,
    Feedback,
    Flag,
    IssueType,
    Kind,
    Memory,
    Message,
    Origin,
    Run,
    RunStatus,
    Serving,
    Status,
)
from memories.models.memories import as_boolean
from reviews.analytics.aggregation import Dimension, Metric, make_bucket_expression
from reviews.cleanup.blocked_topics.status import get_dropped_items
from reviews.cleanup.visibility import get_visible_memories
from reviews.common.fields import make_id_form_field

# Sample size for confidence and approval. A larger one is slower without being usefully more precise.
MAX_ANALYZED_MEMORIES = 25_000
CONFIDENCE_BANDS = range(10)


class ReviewDecision(models.TextChoices):
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    NONE = "none", _("Not reviewed")


def format_confidence_band(band: int) -> str:
    """Return the percentage range of `band` (0 to 9), such as `70–79%`. The last band includes 100%."""
    return f"{band * 10}–{band * 10 + (10 if band == CONFIDENCE_BANDS[-1] else 9)}%"


def _make_choice_dimension(expression: Any, choices: Any) -> Dimension:
    """Return a metric dimension that groups and filters by `expression`, a value of the enum `choices`."""
    return Dimension(expression, forms.ChoiceField(choices=choices), lambda value: choices(value).label)


def _make_text_dimension(expression: Any) -> Dimension:
    """Return a metric dimension that groups and filters by the string `expression`."""
    return Dimension(expression, forms.CharField(required=False, strip=False), str)


def _make_boolean_dimension(expression: Any, true_label: Any, false_label: Any) -> Dimension:
    """Return a metric dimension for the boolean `expression`, displayed as `true_label` or `false_label`."""
    return Dimension(
        expression, forms.BooleanField(required=False), lambda value: true_label if value else false_label
    )


def _make_id_dimension(column: str) -> Dimension:
    """Return a metric dimension that groups and filters by the id in `column`."""
    return Dimension(F(column), make_id_form_field())


def _get_current_cards(bot: Bot) -> QuerySet[Memory]:
    """Return the bot's pending and active experience cards."""
    return bot.memories.cards().filter(status__in=PENDING_OR_ACTIVE_STATUSES)


def _get_occurrences(bot: Bot) -> QuerySet[Evidence]:
    """Return the evidence of the bot's pending and active experience cards, one row per occurrence.

    A merge supersedes the source card and copies its evidence, so no occurrence is counted twice.
    """
    return Evidence.objects.filter(
        memory__bot=bot, memory__kind=Kind.EXPERIENCE, memory__status__in=PENDING_OR_ACTIVE_STATUSES
    )


def _make_audit_sample_condition(bot: Bot, conversation_column: str) -> Exists:
    """Return the condition that the conversation in `conversation_column` was audited in the random sample.

    Audits triggered by a dislike are biased towards mistakes, so rates must exclude them.
    """
    audits = bot.runs.filter(sampled=True, audited=True, preview=False, status=RunStatus.DONE)
    return Exists(audits.filter(conversation=OuterRef(conversation_column)))


def _get_sampled_occurrences(bot: Bot) -> QuerySet[Evidence]:
    """Return one Evidence row per mistake of a pending or active card found in a randomly audited conversation."""
    # Coalesce prevents a semi-join, which may scan all evidence of the sampled conversations, not just the cards'.
    is_sampled = Coalesce(
        _make_audit_sample_condition(bot, "conversation"), False, output_field=models.BooleanField()
    )
    return _get_occurrences(bot).filter(is_sampled, conversation__bot=bot)


def _get_conversation_servings(bot: Bot) -> QuerySet[Serving]:
    """Return the serving log rows of `bot` whose conversation is stored.

    The alias `disliked` is true if that conversation has a disliked message.
    """
    conversations = bot.conversations.filter(digest=OuterRef("conversation_digest"))
    disliked_messages = Message.objects.filter(
        feedback=Feedback.BAD, conversation__bot=bot, conversation__digest=OuterRef("conversation_digest")
    )
    return Serving.objects.filter(Exists(conversations), memory__bot=bot).alias(
        disliked=Exists(disliked_messages)
    )


def _get_disliked_conversations(bot: Bot) -> QuerySet[Conversation]:
    return bot.conversations.filter(
        Exists(Message.objects.filter(conversation=OuterRef("pk"), feedback=Feedback.BAD))
    )


def _get_recent_reflected_memories(bot: Bot) -> QuerySet[Memory]:
    """Return the visible memories created by reflection among the bot's latest `MAX_ANALYZED_MEMORIES`."""
    memory_ids = bot.memories.order_by("-pk").values_list("pk", flat=True)
    cutoff_id = next(iter(memory_ids[MAX_ANALYZED_MEMORIES : MAX_ANALYZED_MEMORIES + 1]), 0)
    return get_visible_memories(bot).filter(pk__gt=cutoff_id, origin__in=[Origin.REFLECTION, Origin.EXTERNAL])


def _get_servable_review_cards(bot: Bot) -> QuerySet[Memory]:
    """Return the review cards that recall may serve. A digest is shared, so it must contain no others."""
    return bot.memories.servable_to_owners([Kind.REVIEW])


_CARD_DIMENSIONS = {
    "type": _make_choice_dimension(F("memory__issue_type"), IssueType),
    "card": _make_id_dimension("memory"),
}
_DECISION_EXPRESSION = Case(
    When(status=Status.REJECTED, then=Value(ReviewDecision.REJECTED.value)),
    When(reviewed_at__isnull=False, then=Value(ReviewDecision.APPROVED.value)),
    default=Value(ReviewDecision.NONE.value),
)

CARDS_METRIC = Metric(
    "cards",
    _("Experience cards"),
    _get_current_cards,
    "created_at",
    {
        "type": _make_choice_dimension(F("issue_type"), IssueType),
        "card": _make_id_dimension("pk"),
        "held": _make_boolean_dimension(
            as_boolean(Q(flags__overlap=BLOCKING_FLAGS)),
            _("Blocked by a flag"),
            _("Not blocked by a flag"),
        ),
    },
)
OCCURRENCES_METRIC = Metric(
    "occurrences", _("Occurrences"), _get_occurrences, "occurred_at", _CARD_DIMENSIONS
)
CARD_CONVERSATIONS_METRIC = Metric(
    "conversations-of-cards",
    _("Conversations where it occurred"),
    lambda bot: _get_occurrences(bot).exclude(conversation=None),
    "occurred_at",
    _CARD_DIMENSIONS,
    aggregate_expression=models.Count("conversation", distinct=True),
    get_drill_down_rows=lambda bot, occurrences: bot.conversations.filter(
        pk__in=occurrences.values("conversation")
    ),
)
CONVERSATIONS_METRIC = Metric(
    "conversations", _("Conversations"), lambda bot: bot.conversations.all(), "last_message_at"
)
DISLIKED_CONVERSATIONS_METRIC = Metric(
    "disliked", _("Conversations with a dislike"), _get_disliked_conversations, "last_message_at"
)
AUDITED_CONVERSATIONS_METRIC = Metric(
    "audited",
    _("Conversations in the audit sample"),
    lambda bot: bot.conversations.filter(_make_audit_sample_condition(bot, "pk")),
    "last_message_at",
)
# Uses the conversation's timestamp, so that a rate's numerator and denominator fall into the same bucket.
SAMPLED_OCCURRENCES_METRIC = Metric(
    "sampled-occurrences",
    _("Occurrences in the audit sample"),
    _get_sampled_occurrences,
    "conversation__last_message_at",
    _CARD_DIMENSIONS,
)
# Excludes the card's source conversation, which always precedes approval and would inflate the earlier rate.
RECURRENCES_METRIC = Metric(
    "recurrences",
    _("Recurrences in the audit sample"),
    lambda bot: _get_sampled_occurrences(bot).exclude(conversation=F("memory__conversation")),
    "conversation__last_message_at",
    _CARD_DIMENSIONS,
)
SERVED_CONVERSATIONS_METRIC = Metric(
    "served",
    _("Conversations where the card was served"),
    _get_conversation_servings,
    "first_served_at",
    {
        "card": _make_id_dimension("memory"),
        "disliked": _make_boolean_dimension(F("disliked"), _("Disliked"), _("Not disliked")),
    },
    aggregate_expression=models.Count("conversation_digest", distinct=True),
    get_drill_down_rows=lambda bot, servings: bot.conversations.filter(
        digest__in=servings.values("conversation_digest")
    ),
)
REFLECTED_MEMORIES_METRIC = Metric(
    "learned",
    _("Memories from reflection"),
    _get_recent_reflected_memories,
    dimensions={
        "band": Dimension(
            make_bucket_expression(
                "confidence", [band / 10 for band in CONFIDENCE_BANDS[1:]], models.FloatField()
            ),
            forms.IntegerField(min_value=CONFIDENCE_BANDS[0], max_value=CONFIDENCE_BANDS[-1]),
            format_confidence_band,
        ),
        "decision": _make_choice_dimension(_DECISION_EXPRESSION, ReviewDecision),
        "personal": _make_boolean_dimension(
            as_boolean(~Q(kind=Kind.EXPERIENCE)), _("About a user"), _("Experience cards")
        ),
        "model": _make_text_dimension(Coalesce("run__model", Value(""))),
        "prompt": _make_text_dimension(Coalesce("run__prompt_version", Value(""))),
    },
)
BACKLOG_METRIC = Metric(
    "backlog",
    _("Pending review"),
    lambda bot: bot.memories.awaiting_review().reviewable(),
    "decided_at",
    {
        "conflict": _make_boolean_dimension(
            as_boolean(Q(flags__contains=[Flag.CONFLICT])), _("Conflicts"), _("No conflict")
        )
    },
)
USERS_METRIC = Metric(
    "users",
    _("Users"),
    lambda bot: bot.users.all(),
    dimensions={"consent": _make_choice_dimension(F("consent"), Consent)},
)
DROPPED_TURNS_METRIC = Metric(
    "dropped",
    _("Turns not stored"),
    lambda bot: bot.dropped_turns.all(),
    "day",
    {"reason": _make_choice_dimension(F("reason"), DropReason)},
    aggregate_expression=Sum("count"),
    has_date_column=True,
)
RUNS_METRIC = Metric(
    "runs",
    _("Reflections"),
    lambda bot: bot.runs.filter(preview=False),
    "finished_at",
    {
        "status": _make_choice_dimension(F("status"), RunStatus),
        "reason": _make_choice_dimension(F("reason"), Run.Reason),
    },
)
BLOCKED_ITEMS_METRIC = Metric(
    "blocked-items", _("Items dropped for a blocked topic"), get_dropped_items, "run__finished_at"
)
TOKENS_METRIC = Metric(
    "tokens",
    _("Tokens"),
    lambda bot: bot.token_use.all(),
    "day",
    {"model": _make_text_dimension(F("model"))},
    aggregate_expression=Sum(F("prompt_tokens") + F("completion_tokens")),
    has_date_column=True,
)
REVIEW_CARDS_METRIC = Metric(
    "reviews",
    _("Review cards"),
    _get_servable_review_cards,
    "occurred_at",
    {
        "concluded": _make_boolean_dimension(
            as_boolean(Q(details__has_key="conclusion")), _("Conclusions"), _("No conclusion")
        ),
        "actions": _make_boolean_dimension(
            as_boolean(Q(details__has_key="actions")), _("Open actions"), _("No open action")
        ),
    },
)

METRICS_BY_NAME = {
    metric.name: metric
    for metric in (
        CARDS_METRIC,
        OCCURRENCES_METRIC,
        SAMPLED_OCCURRENCES_METRIC,
        RECURRENCES_METRIC,
        REVIEW_CARDS_METRIC,
        REFLECTED_MEMORIES_METRIC,
        BACKLOG_METRIC,
        CONVERSATIONS_METRIC,
        CARD_CONVERSATIONS_METRIC,
        DISLIKED_CONVERSATIONS_METRIC,
        AUDITED_CONVERSATIONS_METRIC,
        SERVED_CONVERSATIONS_METRIC,
        USERS_METRIC,
        DROPPED_TURNS_METRIC,
        RUNS_METRIC,
        BLOCKED_ITEMS_METRIC,
        TOKENS_METRIC,
    )
}
