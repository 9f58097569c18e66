"""Collects the overview page's warnings, each with a link to the page that resolves it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Sum
from django.urls import reverse
from django.utils.translation import gettext as _

from memories import scheduling
from memories.embeddings import registry as embedding_registry
from memories.models import Bot, DropReason, Pull, Run
from memories.retention import (
    EXPIRY_WARNING_DAYS,
    UNREFLECTED_RETENTION_DAYS,
    get_expiring_failed_conversations,
)
from reviews.cleanup import rules
from reviews.cleanup.blocked_topics.status import DROPPED_ITEM_DAYS, get_topic_scan_status
from reviews.common.counts import BoundedCount, count_up_to_limit
from reviews.conversations.filters import QUERIES_BY_CONVERSATION_STATUS, ConversationStatus
from reviews.curation.card_problems import CARDS_BY_PROBLEM, PROBLEM_DESCRIPTIONS, CardProblem
from reviews.models import ScanRule

RECENT_DAYS = 7
TONES_BY_SEVERITY = ["bad", "warn", "info"]
MAX_COUNTED_MEMORIES = 999  # the same limit as the sidebar's badges


@dataclass(frozen=True)
class OverviewWarning:
    tone: str
    icon: str
    title: str
    text: str
    url: str  # blank if the operator's role cannot open the page
    count: BoundedCount | None = None


def collect_overview_warnings(
    bot: Bot, *, is_admin: bool, has_worker: bool, embedder: embedding_registry.EmbedderStatus
) -> list[OverviewWarning]:
    """Return the warnings for `bot` in descending severity. Links to admin pages are blank unless `is_admin`."""
    warnings = [
        *_get_service_warnings(bot, is_admin=is_admin, has_worker=has_worker, embedder=embedder),
        *_get_dify_warnings(bot, is_admin=is_admin),
        *_get_card_warnings(bot),
        *(
            warning
            for warning in (
                *_get_memory_warnings(bot),
                *_get_blocked_topic_warnings(bot),
                *_get_transcript_warnings(bot),
                *_get_conversation_warnings(bot),
                _get_consent_warning(bot),
            )
            if warning.count
        ),
    ]
    return sorted(warnings, key=lambda warning: TONES_BY_SEVERITY.index(warning.tone))


def _get_service_warnings(
    bot: Bot, *, is_admin: bool, has_worker: bool, embedder: embedding_registry.EmbedderStatus
) -> Iterator[OverviewWarning]:
    """Yield warnings for a missing worker or chat model, an exhausted token budget and a failed embedder."""
    models_url, settings_url = (
        reverse(f"settings:{name}", args=[bot.slug]) if is_admin else "" for name in ("models", "general")
    )
    if not has_worker:
        text = _("Nothing is reflected on, and no transcript expires, until one is started.")
        yield OverviewWarning("bad", "cog-6-tooth", _("No worker is running"), text, models_url)
    reason = scheduling.get_wait_reason(bot)
    if reason == Run.Reason.NO_MODEL:
        text = _("New conversations wait until HINDSIGHT_MODEL is set.")
        yield OverviewWarning("warn", "cpu-chip", _("No chat model"), text, models_url)
    elif reason == Run.Reason.BUDGET:
        text = _("Reflection resumes tomorrow, or when the budget is raised. Nothing is lost.")
        yield OverviewWarning(
            "warn",
            "banknotes",
            _("Today's token budget is spent"),
            text,
            settings_url and f"{settings_url}#reflection",
        )
    if embedder.state == "failed":
        yield OverviewWarning(
            "warn", "magnifying-glass", _("Keyword search only"), embedder.error, models_url
        )


def _get_dify_warnings(bot: Bot, *, is_admin: bool) -> Iterator[OverviewWarning]:
    """Yield a warning if the latest finished pull from Dify failed. It has a link only if `is_admin`."""
    latest_pull = Pull.objects.filter(source__bot=bot).exclude(finished_at=None).last()
    if latest_pull and latest_pull.problem:
        url = reverse("connect:pull", args=[bot.slug]) if is_admin else ""
        yield OverviewWarning(
            "bad", "link-slash", _("The last pull from Dify failed"), latest_pull.get_problem_display(), url
        )


def _get_memory_warnings(bot: Bot) -> Iterator[OverviewWarning]:
    """Yield the warnings for pending memories and for conflicts and duplicates, even if their count is zero."""
    yield OverviewWarning(
        "warn",
        "inbox",
        _("Memories wait for review"),
        _("The bot does not use them until they are approved."),
        reverse("queue:review", args=[bot.slug]),
        count_up_to_limit(bot.memories.pending_review(), MAX_COUNTED_MEMORIES),
    )
    yield OverviewWarning(
        "warn",
        "arrows-right-left",
        _("Conflicts and duplicates"),
        _("Choose which to keep, or merge them."),
        reverse("conflicts:list", args=[bot.slug]),
        count_up_to_limit(bot.memories.conflicting_or_duplicate(), MAX_COUNTED_MEMORIES),
    )


def _get_blocked_topic_warnings(bot: Bot) -> Iterator[OverviewWarning]:
    """Yield two warnings if `bot` has blocked topics, which are subjects that it must not store.

    One counts the stored memories that may be about such a topic, and the other the extracted memories that
    reflection recently discarded for one.
    """
    if (status := get_topic_scan_status(bot)) is None:
        return
    yield OverviewWarning(
        "bad",
        "eye-slash",
        _("Memories that may be about blocked topics"),
        _("Purge them, or dismiss those that are harmless."),
        reverse("cleanup:findings", args=[bot.slug, ScanRule.BLOCKED_TOPIC]),
        count_up_to_limit(rules.get_memories_with_finding(bot, ScanRule.BLOCKED_TOPIC), MAX_COUNTED_MEMORIES),
    )
    yield OverviewWarning(
        "info",
        "eye-slash",
        _("Items dropped for a blocked topic"),
        _("Reflection found them in the last %(days)s days, and stored none.") % {"days": DROPPED_ITEM_DAYS},
        reverse(
            "analytics:rows",
            args=[bot.slug, "blocked-items"],
            query={"start": status.dropped_since.isoformat()},
        ),
        status.dropped_count,
    )


def _get_transcript_warnings(bot: Bot) -> Iterator[OverviewWarning]:
    """Yield two warnings that count conversations whose transcript needs an operator, even if a count is zero.

    One counts transcripts that retention will soon delete although their reflection failed. The other counts
    conversations in which version 0.1.0 may have stored turns sent with `allow_review=false`.
    """
    yield OverviewWarning(
        "bad",
        "archive-box-x-mark",
        _("Transcripts whose reflection failed will be dropped"),
        _("Retention drops them within %(days)s days. Retry their reflections before then.")
        % {"days": EXPIRY_WARNING_DAYS},
        reverse("conversations:list", args=[bot.slug], query={"state": ConversationStatus.EXPIRING.value}),
        count_up_to_limit(get_expiring_failed_conversations(bot)),
    )
    yield OverviewWarning(
        "warn",
        "hand-raised",
        _("Conversations that may hold excluded turns"),
        _(
            "Version 0.1.0 may have stored turns that were sent with allow_review=false. "
            "Open each conversation to remove or keep what it said."
        ),
        reverse("conversations:list", args=[bot.slug], query={"state": ConversationStatus.SUSPECTED.value}),
        count_up_to_limit(bot.conversations.with_suspected_excluded_turns()),
    )


def _get_card_warnings(bot: Bot) -> Iterator[OverviewWarning]:
    """Yield up to two warnings about active experience cards, omitting one whose count is zero.

    One counts the cards that were not served in a conversation where their mistake recurred, and the other
    the cards that were never served.
    """
    for problem, tone in ((CardProblem.MISSED, "warn"), (CardProblem.NEVER_SERVED, "info")):
        if count := count_up_to_limit(CARDS_BY_PROBLEM[problem](bot), MAX_COUNTED_MEMORIES):
            url = reverse("cards:list", args=[bot.slug], query={"problem": problem.value})
            yield OverviewWarning(
                tone, "light-bulb", str(problem.label), str(PROBLEM_DESCRIPTIONS[problem]), url, count
            )


def _get_conversation_warnings(bot: Bot) -> Iterator[OverviewWarning]:
    """Yield four warnings that count unreflected conversations, even if a count is zero.

    They count those whose run failed, whose transcript expires soon, that wait for a model or token budget,
    and that were imported and wait for an operator to start reflection.
    """
    expiring_text = _(
        "A transcript that is never reflected on is kept %(days)s days. These have under %(left)s left."
    )
    display_by_status = {
        ConversationStatus.FAILED: (
            "bad",
            "exclamation-circle",
            _("Reflections failed"),
            _("See why, then retry or cancel them."),
        ),
        ConversationStatus.EXPIRING: (
            "bad",
            "archive-box-x-mark",
            _("Transcripts are about to be dropped unread"),
            expiring_text % {"days": UNREFLECTED_RETENTION_DAYS, "left": EXPIRY_WARNING_DAYS},
        ),
        ConversationStatus.WAITING: (
            "warn",
            "clock",
            _("Reflections wait for a model or budget"),
            _("They start by themselves once there is one."),
        ),
        ConversationStatus.HELD: (
            "info",
            "pause-circle",
            _("Imported conversations are on hold"),
            _("They wait until you agree to spend tokens on them."),
        ),
    }
    for state, (tone, icon, title, text) in display_by_status.items():
        url = reverse("conversations:list", args=[bot.slug], query={"state": state.value})
        yield OverviewWarning(
            tone, icon, title, text, url, count_up_to_limit(QUERIES_BY_CONVERSATION_STATUS[state](bot))
        )


def _get_consent_warning(bot: Bot) -> OverviewWarning:
    """Return the warning for turns dropped without consent in the last `RECENT_DAYS`. Its count may be zero."""
    recent_drops = bot.dropped_turns.filter(day__gt=bot.get_local_date() - timedelta(days=RECENT_DAYS))
    counts_by_reason = dict(recent_drops.values_list("reason").annotate(Sum("count")).order_by("reason"))
    reasons = " · ".join(
        f"{DropReason(reason).label} ({count:,})" for reason, count in counts_by_reason.items()
    )
    text = _("Last 7 days: %(reasons)s. Send allow_review=true once a user has agreed.") % {
        "reasons": reasons
    }
    url = reverse("users:list", args=[bot.slug])
    return OverviewWarning(
        "info",
        "hand-raised",
        _("Turns dropped for lack of consent"),
        text,
        url,
        BoundedCount(sum(counts_by_reason.values())),
    )
