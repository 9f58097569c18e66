"""The release checklist: the conditions that block a release, with their counts."""

from dataclasses import dataclass, field

from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from memories.models import Bot, Consent, Conversation, Flag, RunStatus, Status
from reviews.cleanup import findings, rules
from reviews.cleanup.blocked_topics.status import get_topic_scan_status
from reviews.models import ScanRule
from reviews.releases import checks


@dataclass
class ChecklistItem:
    """One condition, which blocks a release if `count` is not 0. The field names are JSON keys."""

    name: str
    count: int
    fix: str  # URL path of the page on which an operator resolves it

    @property
    def label(self) -> str:
        return get_blocker_label(self.name)


@dataclass
class ReleaseChecklist:
    """The checklist items, `scan_needed` first, and the results of the bot's recall checks."""

    items: list[ChecklistItem]
    results: list[checks.RecallCheckResult] = field(default_factory=list)

    @property
    def blockers(self) -> list[ChecklistItem]:
        """Return the items that prevent a release: those with a non-zero count."""
        return [item for item in self.items if item.count]

    @property
    def passed_items(self) -> list[ChecklistItem]:
        """Return the items to display as passed: those with a count of 0.

        `scan_needed` and `topic_scan_needed` are omitted, as are the items that depend on an outdated scan.
        """
        blocker_names = {item.name for item in self.blockers}
        excluded_names = {"scan_needed", "topic_scan_needed"}
        excluded_names.update(rules.SEVERE_RULES if "scan_needed" in blocker_names else ())
        excluded_names.update([ScanRule.BLOCKED_TOPIC] if "topic_scan_needed" in blocker_names else ())
        return [item for item in self.items if not item.count and item.name not in excluded_names]

    @property
    def is_ready(self) -> bool:
        """Return whether every checklist item has a problem count of 0, so that nothing blocks a release."""
        return not self.blockers


def get_blocker_label(name: str) -> str:
    """Return the translated label of the checklist item `name`."""
    labels = {
        "scan_needed": _("Scan out of date"),
        "topic_scan_needed": _("Memories not checked for blocked topics"),
        "waiting_cards": _("Pending experience cards"),
        "failed_runs": _("Failed reflections"),
        "failed_checks": _("Failing recall checks"),
    }
    return labels.get(name) or str(ScanRule(name).label)


def get_failed_conversations(bot: Bot) -> QuerySet[Conversation]:
    """Return the conversations whose latest run failed, except those of withdrawn users."""
    failed_runs = bot.runs.filter(status=RunStatus.FAILED, conversation__last_run=F("pk"))
    conversations = bot.conversations.filter(pk__in=failed_runs.values("conversation"))
    return conversations.exclude(user__consent=Consent.WITHDRAWN)


def build_checklist(bot: Bot) -> ReleaseChecklist:
    """Return the release checklist of `bot`, with the number of problems for each item. Stores nothing.

    It runs the recall checks, and evaluates the cleanup rules on the memories changed since the last scan.
    """

    def build_url(name: str, *arguments: str, **query: str) -> str:
        return reverse(name, args=[bot.slug, *arguments], query=query)

    open_findings, results = findings.load_findings(bot), checks.run_recall_checks(bot)
    pending_cards = bot.memories.cards().filter(status=Status.PENDING).unexpired()
    topic_status = get_topic_scan_status(bot)
    items = [
        ChecklistItem("scan_needed", int(not open_findings.is_current), build_url("cleanup:home")),
        ChecklistItem(
            "topic_scan_needed",
            int(bool(topic_status and topic_status.blocks_release)),
            build_url("cleanup:home"),
        ),
        *(
            ChecklistItem(
                rule.value, open_findings.get_memories(rule).count(), build_url("cleanup:findings", rule)
            )
            for rule in rules.SEVERE_RULES
        ),
        ChecklistItem(
            "conflict",
            bot.memories.conflicting_or_duplicate().filter(flags__contains=[Flag.CONFLICT]).count(),
            build_url("conflicts:list", flag="conflict"),
        ),
        ChecklistItem(
            "waiting_cards",
            pending_cards.count(),
            build_url("memories:list", kind="experience", status="pending"),
        ),
        ChecklistItem(
            "failed_runs",
            get_failed_conversations(bot).count(),
            build_url("conversations:list", state="failed"),
        ),
        ChecklistItem(
            "failed_checks", sum(not result.passed for result in results), build_url("releases:checks")
        ),
    ]
    return ReleaseChecklist(items, results)
