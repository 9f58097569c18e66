"""Conversation filters shared by the list page, its bulk actions, exports and the admin API."""

from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

from django import forms
from django.db.models import Q, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from memories.models import Bot, Conversation, Feedback, Message, RunStatus
from memories.retention import get_expiring_conversations
from reviews.common.fields import make_id_form_field
from reviews.common.forms import validate_form

MAX_ID_LOOKUP_MATCHES = 1_000


class ConversationStatus(TextChoices):
    DONE = "done", _("Reflected on")
    WORKING = "working", _("Queued or running")
    WAITING = "waiting", _("Waiting for a model or budget")
    FAILED = "failed", _("Reflection failed")
    SKIPPED = "skipped", _("Skipped or cancelled")
    UNREFLECTED = "unreflected", _("Not reflected on yet")
    HELD = "held", _("Imported and on hold")
    EXPIRING = "expiring", _("About to be dropped unread")
    SUSPECTED = "suspected", _("May hold excluded turns")


def _make_last_run_query(*statuses: RunStatus) -> Callable[[Bot], QuerySet[Conversation]]:
    """Return a function that selects a bot's conversations whose last run has one of `statuses`."""
    # The redundant `last_run__bot` lets PostgreSQL start from the small partial index on runs.
    return lambda bot: bot.conversations.filter(last_run__bot=bot, last_run__status__in=statuses)


QUERIES_BY_CONVERSATION_STATUS: dict[str, Callable[[Bot], QuerySet[Conversation]]] = {
    ConversationStatus.DONE: _make_last_run_query(RunStatus.DONE),
    ConversationStatus.WORKING: _make_last_run_query(RunStatus.QUEUED, RunStatus.RUNNING),
    ConversationStatus.WAITING: _make_last_run_query(RunStatus.WAITING),
    ConversationStatus.FAILED: _make_last_run_query(RunStatus.FAILED),
    ConversationStatus.SKIPPED: _make_last_run_query(RunStatus.SKIPPED),
    ConversationStatus.UNREFLECTED: lambda bot: bot.conversations.unreflected(),
    ConversationStatus.HELD: lambda bot: bot.conversations.unreflected().filter(on_hold=True),
    ConversationStatus.EXPIRING: get_expiring_conversations,
    ConversationStatus.SUSPECTED: lambda bot: bot.conversations.with_suspected_excluded_turns(),
}


def _make_hidden_id_field() -> forms.IntegerField:
    return make_id_form_field(required=False, widget=forms.HiddenInput)


def _make_date_field(label: Any) -> forms.DateField:
    return forms.DateField(required=False, label=label, widget=forms.DateInput({"type": "date"}))


class ConversationFilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=255)  # a prefix of a conversation id or user id
    state = forms.ChoiceField(required=False, choices=[("", _("Any state")), *ConversationStatus.choices])
    feedback = forms.ChoiceField(
        required=False,
        choices=[
            ("", _("Any feedback")),
            *((feedback.value, feedback.label) for feedback in (Feedback.BAD, Feedback.GOOD)),
        ],
    )
    since = _make_date_field(_("From"))
    until = _make_date_field(_("To"))
    model = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)  # of the latest run
    user = _make_hidden_id_field()
    imported_by = _make_hidden_id_field()
    conversation = _make_hidden_id_field()

    def get_conversations(self, bot: Bot) -> QuerySet[Conversation]:
        """Return the matching conversations of `bot`, interpreting dates in its time zone.

        Raise DomainError for an invalid value, because ignoring it would select every conversation.
        """
        filters = validate_form(self)

        def to_timestamp(day: date | None, time_of_day: time) -> datetime | None:
            return datetime.combine(day, time_of_day, bot.zone) if day else None

        conditions = {
            "last_message_at__gte": to_timestamp(filters["since"], time.min),
            "last_message_at__lte": to_timestamp(filters["until"], time.max),
            "last_run__model": filters["model"],
            "user": filters["user"],
            "imported_by": filters["imported_by"],
            "pk": filters["conversation"],
        }
        conversations = (
            QUERIES_BY_CONVERSATION_STATUS[filters["state"]](bot)
            if filters["state"]
            else bot.conversations.all()
        )
        conversations = conversations.filter(**{name: value for name, value in conditions.items() if value})
        if filters["feedback"]:
            conversations = conversations.filter(
                pk__in=Message.objects.filter(feedback=filters["feedback"]).values("conversation")
            )
        return (
            conversations.filter(_make_id_prefix_condition(bot, filters["q"]))
            if filters["q"]
            else conversations
        )


def _make_id_prefix_condition(bot: Bot, prefix: str) -> Q:
    """Return a condition for conversations whose external id, or whose user's, starts with `prefix`.

    Up to MAX_ID_LOOKUP_MATCHES matches are resolved to ids by index. With more, filtering the ordered list
    fills a page faster.
    """
    id_matches, user_id_matches = Q(external_id__startswith=prefix), Q(user__external_id__startswith=prefix)
    by_id = bot.conversations.filter(id_matches).values_list("pk", flat=True)
    by_user = Conversation.objects.filter(user_id_matches, user__bot=bot).values_list("pk", flat=True)
    ids = list(by_id.union(by_user, all=True)[: MAX_ID_LOOKUP_MATCHES + 1])
    return Q(pk__in=ids) if len(ids) <= MAX_ID_LOOKUP_MATCHES else id_matches | user_id_matches
