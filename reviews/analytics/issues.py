"""Builds the figures that count the bot's mistakes by issue type and compare them with the previous period."""

from django.urls import reverse
from django.utils.translation import gettext as _

from memories.models import Bot, IssueType
from reviews.analytics.figures import (
    Figure,
    FigureRow,
    FigureSeries,
    TimelineFigureBuilder,
    index_figures_by_key,
)
from reviews.analytics.measures import LinkedCount, Rate, compare_rates
from reviews.analytics.metrics import (
    AUDITED_CONVERSATIONS_METRIC,
    CARDS_METRIC,
    OCCURRENCES_METRIC,
    SAMPLED_OCCURRENCES_METRIC,
)
from reviews.analytics.periods import Period, TimeSpan

ISSUE_TYPE_SERIES = [
    FigureSeries(issue_type.value, issue_type.label, str(number))
    for number, issue_type in enumerate(IssueType, 1)
]


def count_cards_by_issue_type(bot: Bot) -> dict[str, LinkedCount]:
    """Return the number of pending and active experience cards of each issue type, regardless of age."""
    card_counts = CARDS_METRIC.count_rows(bot, (), "type")
    return {issue_type: card_counts.get_total(type=issue_type) for issue_type in IssueType.values}


def build_issue_figures(bot: Bot, period: Period, issue_type: str = "") -> dict[str, Figure]:
    """Return the figures on the bot's mistakes of `issue_type` in `period`, or of all types if it is blank.

    The keys are `occurrences` (mistakes found), `rate` (mistakes per audited conversation), `cards` (new
    experience cards) and `comparison` (a table against the previous period).
    """
    type_filter = {"type": issue_type} if issue_type else {}
    series = [column for column in ISSUE_TYPE_SERIES if issue_type in ("", column.key)]
    edges, timeline = period.edges_with_previous, TimelineFigureBuilder(bot, period)
    card_counts, occurrence_counts, sampled_counts = (
        metric.count_rows(bot, edges, "type", **type_filter)
        for metric in (CARDS_METRIC, OCCURRENCES_METRIC, SAMPLED_OCCURRENCES_METRIC)
    )
    audited_counts = AUDITED_CONVERSATIONS_METRIC.count_rows(bot, edges)

    def compute_rate(span: TimeSpan, **filters: str) -> Rate:
        return Rate(sampled_counts.get_total(span, **filters), audited_counts.get_total(span))

    def build_comparison_row(key: str, label: str, url: str = "", **filters: str) -> FigureRow:
        """Return a row of card counts, occurrences and rates for this period and the previous, with the trend."""
        spans = period.span, period.previous.span
        totals = [
            counts.get_total(span, **filters) for counts in (card_counts, occurrence_counts) for span in spans
        ]
        current_rate, previous_rate = (compute_rate(span, **filters) for span in spans)
        trend = compare_rates(previous_rate, current_rate)
        return FigureRow(key, label, [*totals, current_rate, previous_rate, trend], url)

    rows = [
        build_comparison_row(
            column.key,
            column.label,
            "" if type_filter else build_issue_type_url(bot, period, column.key),
            type=column.key,
        )
        for column in series
    ]
    return index_figures_by_key(
        timeline.build_figure(
            "occurrences",
            _("Occurrences"),
            _("Every time a mistake was found. This rises and falls with how much was audited."),
            series,
            lambda step, key: occurrence_counts.get_total(step, type=key),
        ),
        timeline.build_figure(
            "rate",
            _("Occurrences per audited conversation"),
            _(
                "The random sample only, with intervals (95%). A hollow point rests on under ten conversations."
            ),
            [FigureSeries("rate", _("Rate"), series[0].colour)],
            lambda step, _key: compute_rate(step),
        ),
        timeline.build_figure(
            "cards",
            _("New cards"),
            _("Experience cards that are pending or active, by the day they were made."),
            series,
            lambda step, key: card_counts.get_total(step, type=key),
        ),
        Figure(
            "comparison",
            _("Against the previous period"),
            _("The previous period is %(period)s. Only the rate can show a trend.")
            % {"period": period.previous},
            "",
            _("Issue type"),
            [
                FigureSeries("cards", _("New cards")),
                FigureSeries("previous_cards", _("Previous new cards")),
                FigureSeries("occurrences", _("Occurrences")),
                FigureSeries("previous_occurrences", _("Previous occurrences")),
                FigureSeries("rate", _("Rate")),
                FigureSeries("previous_rate", _("Previous rate")),
                FigureSeries("trend", _("Trend")),
            ],
            rows if type_filter else [*rows, build_comparison_row("all", _("All types"))],
        ),
    )


def build_issue_type_url(bot: Bot, period: Period, issue_type: str) -> str:
    return f"{reverse('analytics:type', args=[bot.slug, issue_type])}?{period.query_string}"
