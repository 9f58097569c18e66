"""Builds the weekly digest. It is computed on every read and never stored, so it cannot retain purged text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from memories.models import Bot, Memory, Status
from memories.text.normalization import collapse_whitespace
from reviews.analytics.forms import WeekForm
from reviews.analytics.measures import LinkedCount
from reviews.analytics.metrics import CARDS_METRIC, CONVERSATIONS_METRIC, REVIEW_CARDS_METRIC
from reviews.analytics.periods import Period
from reviews.common.forms import validate_form

MAX_SECTION_CARDS = 50
_MARKDOWN_SYNTAX_PATTERN = re.compile(r"[\\`*_\[\]<>#|~&!]|:(?=//)")


class ActionUrgency(models.TextChoices):
    HIGH = "high", pgettext_lazy("urgency", "Urgent")
    NORMAL = "normal", pgettext_lazy("urgency", "Normal")
    LOW = "low", pgettext_lazy("urgency", "Low")


class DigestEntry(NamedTuple):
    card: Memory
    text: str
    note: str = ""
    urgency: ActionUrgency | None = None


@dataclass(frozen=True)
class DigestSection:
    """One list in the digest. `cards` counts all matching cards, including those omitted from `entries`."""

    key: str
    title: str
    entries: list[DigestEntry]
    cards: LinkedCount

    @property
    def omitted_card_count(self) -> int:
        """Return the number of matching cards that have no entry in this section."""
        return self.cards.value - len({entry.card.pk for entry in self.entries})


@dataclass(frozen=True)
class WeeklyDigest:
    bot: Bot
    week: Period
    conversations: LinkedCount
    sections: list[DigestSection]

    @property
    def title(self) -> str:
        return _("Weekly digest of %(bot)s, %(first)s to %(last)s") % {
            "bot": collapse_whitespace(self.bot.name),
            "first": self.week.first.isoformat(),
            "last": self.week.last.isoformat(),
        }

    def render_markdown(self) -> str:
        """Return the digest as Markdown, with markup and URLs in the cards' text escaped."""

        def escape_markdown(text: str) -> str:
            return _MARKDOWN_SYNTAX_PATTERN.sub(lambda match: f"\\{match[0]}", text)

        return "\n".join(
            [
                f"# {escape_markdown(self.title)}",
                "",
                *self.render_lines(escape_markdown, heading_prefix="## "),
                "",
            ]
        )

    def render_lines(self, escape: Callable[[str], str] = str, heading_prefix: str = "") -> Iterator[str]:
        """Yield the digest's lines without its title.

        `escape` is applied to each entry's text and note, and `heading_prefix` precedes each section title.
        """
        yield f"{_('Conversations')}: {self.conversations}"
        for section in self.sections:
            yield from ("", f"{heading_prefix}{section.title}", "")
            for entry in section.entries:
                urgency = f"({entry.urgency.label}) " if entry.urgency else ""
                content = " — ".join(
                    escape(collapse_whitespace(part)) for part in (entry.text, entry.note) if part
                )
                yield f"- {urgency}{content}"
            if not section.entries:
                yield _("None this week.")
            elif section.omitted_card_count:
                yield "- " + _("Cards not shown: %(count)s") % {"count": f"{section.omitted_card_count:,}"}

    def as_json(self) -> dict[str, Any]:
        """Return the conversation count, each section's card count and entries, and the digest as Markdown."""
        sections = {
            section.key: {
                "cards": section.cards.value,
                "entries": [
                    {"memory_id": card.pk, "text": text, "note": note, "urgency": urgency}
                    for card, text, note, urgency in section.entries
                ],
            }
            for section in self.sections
        }
        return {"conversations": self.conversations.value, **sections, "markdown": self.render_markdown()}


def get_week_containing(bot: Bot, day: date) -> Period:
    """Return the Monday-to-Sunday period that contains `day`, in the bot's time zone."""
    return Period.from_last_day(day + timedelta(days=6 - day.weekday()), 7, bot.zone)


def parse_week_query(bot: Bot, query: Any) -> Period:
    """Return the week that contains the `week` parameter, or today. Raise DomainError if it is invalid."""
    return get_week_containing(bot, validate_form(WeekForm(query))["week"] or bot.get_local_date())


def get_default_digest_week(bot: Bot) -> Period:
    """Return the current week, or the previous one if only that has conversations, as on a Monday morning."""
    week = get_week_containing(bot, bot.get_local_date())
    has_current_conversations, has_previous_conversations = (
        CONVERSATIONS_METRIC.select_rows(bot, period.span).exists() for period in (week, week.previous)
    )
    return week.previous if has_previous_conversations and not has_current_conversations else week


def build_weekly_digest(bot: Bot, week: Period, max_cards: int = MAX_SECTION_CARDS) -> WeeklyDigest:
    """Return the digest of `week`: open actions and conclusions of review cards, and new experience cards.

    Each of the three sections shows at most `max_cards` cards.
    """
    span = week.span
    review_counts = REVIEW_CARDS_METRIC.count_rows(bot, span, "concluded", "actions")
    # Cards with a blocking flag are excluded, because they may contain personal data.
    card_counts = CARDS_METRIC.count_rows(bot, span, held=False)
    concluded_cards = _order_newest_first(REVIEW_CARDS_METRIC.select_rows(bot, span, concluded=True))[
        :max_cards
    ]
    conclusions = [DigestEntry(card, card.details["conclusion"]) for card in concluded_cards]
    lessons = [
        DigestEntry(card, card.text, _format_lesson_note(card))
        for card in CARDS_METRIC.select_rows(bot, span, held=False).order_by("-times_seen", "-id")[:max_cards]
    ]
    actions = _build_open_action_entries(
        _order_newest_first(REVIEW_CARDS_METRIC.select_rows(bot, span, actions=True)), max_cards
    )
    sections = [
        DigestSection("actions", _("Open actions"), actions, review_counts.get_total(span, actions=True)),
        DigestSection("lessons", _("New lessons"), lessons, card_counts.get_total(span)),
        DigestSection(
            "conclusions", _("Conclusions"), conclusions, review_counts.get_total(span, concluded=True)
        ),
    ]
    return WeeklyDigest(bot, week, CONVERSATIONS_METRIC.count_rows(bot, span).get_total(span), sections)


def _order_newest_first(cards: QuerySet[Memory]) -> QuerySet[Memory]:
    """Return `cards` by descending `occurred_at` and id, joined to their users."""
    return cards.select_related("user").order_by("-occurred_at", "-id")


def _format_lesson_note(card: Memory) -> str:
    """Return the card's correct approach, followed by a label if the card is pending."""
    pending_label = f"({_('Pending review')})" if card.status == Status.PENDING else ""
    return f"{card.details.get('correct_approach', '')} {pending_label}".strip()


def _build_open_action_entries(cards: QuerySet[Memory], max_cards: int) -> list[DigestEntry]:
    """Return one entry per action of the `max_cards` most urgent review cards, in descending urgency."""
    urgency_rank = models.Case(
        *(
            models.When(details__actions__contains=[{"urgency": urgency.value}], then=rank)
            for urgency, rank in ((ActionUrgency.HIGH, 0), (ActionUrgency.NORMAL, 1), (ActionUrgency.LOW, 2))
        ),
        default=1,
    )
    entries = [
        DigestEntry(
            card,
            action["todo"],
            action.get("owner") or "",
            ActionUrgency(action.get("urgency") or ActionUrgency.NORMAL),
        )
        for card in cards.order_by(urgency_rank, "-occurred_at", "-id")[:max_cards]
        for action in card.details["actions"]
    ]
    return sorted(entries, key=lambda entry: list(ActionUrgency).index(entry.urgency or ActionUrgency.NORMAL))
