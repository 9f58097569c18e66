"""Opens and closes incidents: run failures, an exhausted token budget, an overdue backlog and expiring transcripts."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memories.llm.budget import is_budget_exhausted
from memories.models import Bot, Memory, Run, RunStatus, Trigger
from memories.retention import EXPIRY_WARNING_DAYS, get_expiring_failed_conversations
from reviews.analytics.metrics import BACKLOG_METRIC
from reviews.analytics.periods import ALL_TIME, TimeSpan
from reviews.common.counts import count_up_to_limit
from reviews.models import AlertRules, Incident

CONSECUTIVE_FAILURE_THRESHOLD = 3


def get_alert_rules(bot: Bot) -> AlertRules:
    """Return the bot's alert rules, or an unsaved instance with the defaults."""
    return AlertRules.objects.filter(bot=bot).first() or AlertRules(bot=bot)


def _get_latest_model_runs(bot: Bot) -> QuerySet[Run]:
    """Return the finished runs that needed the chat model, newest first.

    Previews, external runs and small talk are excluded; the last two succeed even when the model is down.
    """
    finished_runs = bot.runs.filter(
        Q(status=RunStatus.FAILED) | Q(status=RunStatus.DONE, reason=""), preview=False
    )
    return (
        finished_runs.exclude(trigger=Trigger.EXTERNAL)
        .filter(finished_at__isnull=False)
        .order_by("-finished_at")
    )


def _has_consecutive_failures(bot: Bot) -> bool:
    """Return True if the latest `CONSECUTIVE_FAILURE_THRESHOLD` runs that needed the chat model all failed."""
    latest_statuses = _get_latest_model_runs(bot).values_list("status", flat=True)[
        :CONSECUTIVE_FAILURE_THRESHOLD
    ]
    return list(latest_statuses) == [RunStatus.FAILED] * CONSECUTIVE_FAILURE_THRESHOLD


def _get_overdue_memories(bot: Bot) -> QuerySet[Memory]:
    """Return the memories that have awaited review for longer than the bot's `backlog_days`."""
    return BACKLOG_METRIC.select_rows(
        bot, TimeSpan(ALL_TIME.start, timezone.now() - timedelta(days=get_alert_rules(bot).backlog_days))
    )


_INCIDENT_CONDITIONS: dict[str, Callable[[Bot], bool]] = {
    Incident.Kind.FAILURES: _has_consecutive_failures,
    Incident.Kind.BUDGET: is_budget_exhausted,
    Incident.Kind.BACKLOG: lambda bot: _get_overdue_memories(bot).exists(),
    Incident.Kind.TRANSCRIPT: lambda bot: get_expiring_failed_conversations(bot).exists(),
}


def update_incidents(bot: Bot) -> list[Incident]:
    """Return an open Incident for each true alert condition of `bot`, creating and closing rows as needed.

    The conditions are consecutive failed runs, an exhausted token budget, overdue reviews, and an expiring
    transcript whose reflection failed.
    """
    active_kinds = [kind for kind, is_active in _INCIDENT_CONDITIONS.items() if is_active(bot)]
    open_incidents = bot.incidents.filter(closed_at=None)
    open_incidents.exclude(kind__in=active_kinds).update(closed_at=timezone.now())
    return [open_incidents.get_or_create(bot=bot, kind=kind)[0] for kind in active_kinds]


def describe_incident(incident: Incident) -> str:
    """Return the alert body for `incident`. It has only fixed text and numbers, never a user's text."""
    bot = incident.bot
    if incident.kind == Incident.Kind.FAILURES:
        failed_run = _get_latest_model_runs(bot).filter(status=RunStatus.FAILED).first()
        reason = failed_run.get_reason_display() if failed_run else ""
        return " ".join([reason, _("Nothing new is learned until this is put right.")]).strip()
    if incident.kind == Incident.Kind.BUDGET:
        return str(Run.Reason.BUDGET.label)
    if incident.kind == Incident.Kind.TRANSCRIPT:
        return _(
            "Transcripts that retention drops within %(days)d days although their reflection failed: "
            "%(count)s. Retry them before then."
        ) % {"days": EXPIRY_WARNING_DAYS, "count": count_up_to_limit(get_expiring_failed_conversations(bot))}
    params = {
        "days": get_alert_rules(bot).backlog_days,
        "count": count_up_to_limit(_get_overdue_memories(bot)),
    }
    return _("Memories that have waited for review for over %(days)d days: %(count)s.") % params
