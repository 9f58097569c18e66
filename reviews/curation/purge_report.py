"""Describes a purge plan for the confirmation dialog and for the result message."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.functional import Promise
from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _

from memories.changes import PurgePlan
from memories.models import CardLine, Conversation, Memory

MAX_ITEMS_SHOWN = 50  # for each list in the dialog; the counts and the API cover every item

COUNT_LABELS: dict[str, str | Promise] = {
    "memories": _("Memories"),
    "copies": _("Duplicates and other wordings"),
    "review_cards": _("Review cards"),
    "review_card_lines": _("Lines of review cards"),
    "experience_cards": _("Experience cards"),
    "messages": _("Redacted messages"),
    "quotes": _("Redacted quotes of other memories"),
    "runs": _("Reflection traces"),
    "reasons": _("Reasons in the history"),
    "recall_checks": _("Recall checks"),
    "recall_guards": _("Texts of “must not” checks, which keep working"),
    "released_cards": _("Copies in releases"),
    "replay_answers": _("Replay answers"),
    "replay_questions": _("Redacted replay questions"),
    "related_memories": _("Other memories that may restate it"),
    "held_review_cards": _("Review cards held for review"),
    "held_experience_cards": _("Experience cards held for review"),
    "unredacted_messages": _("Messages that may contain it"),
    "unredacted_quotes": _("Quotes of other memories that contain it"),
}


def list_removed_counts(counts: Mapping[str, int]) -> list[tuple[str | Promise, int]]:
    """Return a (label, count) pair for each item of `counts`, a plan's `counts` or `remaining_counts`."""
    return [(label, counts[name]) for name, label in COUNT_LABELS.items() if counts.get(name)]


def format_purge_result(plan: PurgePlan) -> str:
    """Return a message that lists what the applied `plan` removed and what remains."""
    removed, remaining = (
        pgettext("between list items", ", ").join(
            pgettext("label and count", "%(label)s (%(count)s)") % {"label": label, "count": count}
            for label, count in list_removed_counts(counts)
        )
        for counts in (plan.counts, plan.remaining_counts)
    )
    if remaining:
        message = gettext("Purged for good. Removed: %(removed)s. Remaining: %(remaining)s.")
        return message % {"removed": removed, "remaining": remaining}
    return gettext("Purged for good. Removed: %(removed)s.") % {"removed": removed}


def _load_shown_memories(memory_ids: list[int]) -> list[Memory]:
    """Return the memories of the first MAX_ITEMS_SHOWN `memory_ids`."""
    return list(Memory.objects.filter(pk__in=memory_ids[:MAX_ITEMS_SHOWN]).order_by("pk"))


@dataclass(frozen=True)
class PurgeReport:
    """The template context for `plan`. Each list of items has at most MAX_ITEMS_SHOWN entries."""

    plan: PurgePlan

    @property
    def removed_counts(self) -> list[tuple[str | Promise, int]]:
        """Return a (label, count) pair for each type of data that the purge removes."""
        return list_removed_counts(self.plan.counts)

    @property
    def remaining_counts(self) -> list[tuple[str | Promise, int]]:
        """Return a (label, count) pair for each type of related data that the purge leaves."""
        return list_removed_counts(self.plan.remaining_counts)

    @property
    def copies(self) -> list[Memory]:
        """Return up to `MAX_ITEMS_SHOWN` other memories that are deleted because they repeat the purged one."""
        return _load_shown_memories([*self.plan.copy_ids, *self.plan.shared_cards.deleted_ids])

    @property
    def card_lines(self) -> list[tuple[str | Promise, str]]:
        """Return the label and text of each removed line of a review card."""
        removals = self.plan.card_removals
        lines = [
            (CardLine(name).label, " · ".join(line.splitlines()))
            for removal in removals
            for name, line in removal.removed_lines.items()
        ]
        return list(lines[:MAX_ITEMS_SHOWN])

    @property
    def message_excerpts(self) -> list[tuple[str, str]]:
        """Return the speaker of each redacted message, and the text from its first to its last redacted span."""
        return [
            (
                message.get_role_display(),
                message.content[spans[0][0] : max(end for _start, end in spans)]
                if spans
                else message.feedback_comment,
            )
            for message, spans, *_redacted_texts in self.plan.message_redactions[:MAX_ITEMS_SHOWN]
        ]

    @property
    def related_memories(self) -> list[Memory]:
        """Return up to `MAX_ITEMS_SHOWN` memories that may restate the purged one but are not deleted."""
        return _load_shown_memories([*self.plan.shared_cards.withheld_ids, *self.plan.related_memory_ids])

    @property
    def remaining_conversations(self) -> list[Conversation]:
        """Return up to `MAX_ITEMS_SHOWN` conversations that may still contain the memory after the purge."""
        return list(dict.fromkeys(message.conversation for message in self.plan.remaining_messages))[
            :MAX_ITEMS_SHOWN
        ]
