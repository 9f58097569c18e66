"""Builds the health report: approval rates, review backlog, consent, run outcomes and token usage."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from memories.models import Bot, Consent, DropReason, Run, RunStatus
from reviews.analytics.aggregation import MetricCounts
from reviews.analytics.figures import (
    Figure,
    FigureRow,
    FigureSeries,
    TimelineFigureBuilder,
    index_figures_by_key,
)
from reviews.analytics.measures import LinkedCount, Proportion
from reviews.analytics.metrics import (
    BACKLOG_METRIC,
    BLOCKED_ITEMS_METRIC,
    CONFIDENCE_BANDS,
    DROPPED_TURNS_METRIC,
    MAX_ANALYZED_MEMORIES,
    REFLECTED_MEMORIES_METRIC,
    RUNS_METRIC,
    TOKENS_METRIC,
    USERS_METRIC,
    ReviewDecision,
    format_confidence_band,
)
from reviews.analytics.periods import ALL_TIME, Period, TimeSpan

REVIEWED_DECISIONS = [ReviewDecision.APPROVED.value, ReviewDecision.REJECTED.value]
# A confidence band qualifies for automatic serving if operators approve at least this proportion of it.
MIN_BAND_APPROVAL_RATE = 0.8
MIN_DECISIONS_PER_BAND, MIN_TOTAL_DECISIONS = 5, 30
BACKLOG_AGE_EDGES_DAYS = (30, 7, 3, 1)


@dataclass(frozen=True)
class HealthReport:
    totals: dict[str, LinkedCount | Proportion]
    suggested_threshold: float | None
    figures: dict[str, Figure]


def build_health_report(bot: Bot, period: Period) -> HealthReport:
    """Return totals and charts of the confidence, approval, review backlog, consent, runs and tokens of `bot`.

    `period` applies only to runs, tokens, dropped turns and memories discarded for a blocked topic.
    """
    timeline, now = TimelineFigureBuilder(bot, period), timezone.now()
    age_edges = [
        ALL_TIME.start,
        *(now - timedelta(days=days) for days in BACKLOG_AGE_EDGES_DAYS),
        ALL_TIME.end,
    ]
    memory_counts = REFLECTED_MEMORIES_METRIC.count_rows(
        bot, (), "band", "decision", "personal", "model", "prompt"
    )
    backlog_counts = BACKLOG_METRIC.count_rows(bot, age_edges, "conflict")
    user_counts = USERS_METRIC.count_rows(bot, (), "consent")
    run_counts = RUNS_METRIC.count_rows(bot, period.edges, "status", "reason")
    token_counts = TOKENS_METRIC.count_rows(bot, period.edges, "model")
    approval_by_band = [
        _compute_approval_rate(memory_counts, band=band, personal=True) for band in CONFIDENCE_BANDS
    ]
    totals: dict[str, LinkedCount | Proportion] = {
        "backlog": backlog_counts.get_total(ALL_TIME),
        "conflicts": backlog_counts.get_total(ALL_TIME, conflict=True),
        "consent": Proportion(user_counts.get_total(consent=Consent.GRANTED), user_counts.get_total()),
        "failed": Proportion(
            run_counts.get_total(period.span, status=RunStatus.FAILED), run_counts.get_total(period.span)
        ),
        "tokens": token_counts.get_total(period.span),
    }
    figures = index_figures_by_key(
        _build_confidence_figure(memory_counts),
        _build_band_approval_figure(approval_by_band),
        _build_dimension_approval_figure(memory_counts, "model", _("Approval by model"), _("Model")),
        _build_dimension_approval_figure(
            memory_counts, "prompt", _("Approval by prompt version"), _("Prompt version")
        ),
        _build_backlog_figure(backlog_counts, age_edges),
        _build_consent_figure(user_counts),
        _build_dropped_turns_figure(timeline, DROPPED_TURNS_METRIC.count_rows(bot, period.edges, "reason")),
        _build_blocked_items_figure(timeline, BLOCKED_ITEMS_METRIC.count_rows(bot, period.edges)),
        _build_run_status_figure(timeline, run_counts),
        _build_run_reason_figure(period, run_counts),
        _build_token_usage_figure(timeline, token_counts),
    )
    return HealthReport(totals, suggest_serve_threshold(approval_by_band), figures)


def suggest_serve_threshold(approval_by_band: list[Proportion]) -> float | None:
    """Return the lowest confidence above which operators approve at least `MIN_BAND_APPROVAL_RATE` of memories.

    `approval_by_band` has the approval rate of each 10% confidence band, and every band above the result must
    reach that rate. Bands with fewer than `MIN_DECISIONS_PER_BAND` decisions are ignored. Return None if
    there are fewer than `MIN_TOTAL_DECISIONS` in total.
    """
    if sum(approval_rate.denominator.value for approval_rate in approval_by_band) < MIN_TOTAL_DECISIONS:
        return None
    threshold = None
    for band in reversed(CONFIDENCE_BANDS):
        approval_rate = approval_by_band[band]
        if approval_rate.denominator.value >= MIN_DECISIONS_PER_BAND:
            if (approval_rate.value or 0) < MIN_BAND_APPROVAL_RATE:
                return threshold or (band + 1) / 10
            threshold = band / 10
    return threshold


def _compute_approval_rate(memory_counts: MetricCounts, **filters: Any) -> Proportion:
    """Return the approved proportion of the reviewed memories that match `filters`."""
    return Proportion(
        memory_counts.get_total(decision=ReviewDecision.APPROVED, **filters),
        memory_counts.get_total(decision=REVIEWED_DECISIONS, **filters),
    )


def _build_band_row(band: int, cells: list[Any]) -> FigureRow:
    """Return the figure row for confidence band `band` (0 to 9)."""
    return FigureRow(str(band / 10), format_confidence_band(band), cells, tick=f"{band * 10}%")


def _build_confidence_figure(memory_counts: MetricCounts) -> Figure:
    """Return the histogram of memory confidence, split by review decision."""
    series = [
        FigureSeries(decision.value, decision.label, colour)
        for decision, colour in zip(ReviewDecision, ("good", "bad", "5"), strict=True)
    ]
    rows = [
        _build_band_row(band, [memory_counts.get_total(band=band, decision=column.key) for column in series])
        for band in CONFIDENCE_BANDS
    ]
    note = _("What reflection learned, among the latest %(count)s memories.") % {
        "count": f"{MAX_ANALYZED_MEMORIES:,}"
    }
    return Figure("confidence", _("Confidence"), note, "columns", _("Confidence"), series, rows)


def _build_band_approval_figure(approval_by_band: list[Proportion]) -> Figure:
    """Return the figure of the approval rate in each confidence band."""
    return Figure(
        "approval_by_band",
        _("Approval by confidence"),
        _("Of the memories about users that an operator ruled on, with intervals (95%)."),
        "points",
        _("Confidence"),
        [FigureSeries("approved", _("Approved"))],
        [_build_band_row(band, [approval_by_band[band]]) for band in CONFIDENCE_BANDS],
    )


def _build_dimension_approval_figure(
    memory_counts: MetricCounts, dimension_name: str, title: str, heading: str
) -> Figure:
    """Return a bar chart of the approval rate for each value of `dimension_name` that has a reviewed memory.

    `heading` labels the column of those values.
    """
    rows = [
        FigureRow(
            name,
            name or _("External reflection"),
            [_compute_approval_rate(memory_counts, **{dimension_name: name})],
        )
        for name in memory_counts.get_dimension_values(dimension_name)
        if memory_counts.get_total(decision=REVIEWED_DECISIONS, **{dimension_name: name}).value
    ]
    note = _("Of all that an operator ruled on, with intervals (95%).")
    return Figure(
        f"approval_by_{dimension_name}",
        title,
        note,
        "bars",
        heading,
        [FigureSeries("approved", _("Approved"))],
        rows,
    )


def _build_backlog_figure(backlog_counts: MetricCounts, age_edges: list[datetime]) -> Figure:
    """Return a bar chart of the memories awaiting review, grouped by age, newest first.

    `age_edges` are the ascending timestamps that bound the age groups.
    """
    labels = [_("Over 30 days"), _("7–30 days"), _("3–7 days"), _("1–3 days"), _("Under a day")]
    rows = [
        FigureRow(
            f"{days}d",
            label,
            [backlog_counts.get_total(TimeSpan(*span), conflict=conflict) for conflict in (False, True)],
        )
        for days, label, span in zip([*BACKLOG_AGE_EDGES_DAYS, 0], labels, pairwise(age_edges), strict=True)
    ]
    series = [FigureSeries("other", _("No conflict")), FigureSeries("conflicts", _("Conflicts"), "3")]
    note = _("What waits for review now, by how long it has waited.")
    return Figure("backlog", _("Backlog by age"), note, "bars", _("Age"), series, rows[::-1])


def _build_consent_figure(user_counts: MetricCounts) -> Figure:
    """Return a bar chart of the number of users in each consent state."""
    states = (Consent.GRANTED, Consent.UNDECIDED, Consent.WITHDRAWN)
    rows = [FigureRow(state.value, state.label, [user_counts.get_total(consent=state)]) for state in states]
    note = _("Every user on record, as things stand now.")
    return Figure(
        "consent", _("Consent"), note, "bars", _("Consent"), [FigureSeries("users", _("Users"), "2")], rows
    )


def _build_dropped_turns_figure(timeline: TimelineFigureBuilder, dropped_counts: MetricCounts) -> Figure:
    """Return a chart over time of the turns that were not stored for lack of consent, by reason."""
    return timeline.build_figure(
        "dropped",
        _("Turns not stored"),
        _("Turns that arrived without consent. They are counted, and their text is not kept."),
        [
            FigureSeries(reason.value, reason.label, colour)
            for reason, colour in zip(DropReason, "534", strict=True)
        ],
        lambda step, key: dropped_counts.get_total(step, reason=key),
    )


def _build_blocked_items_figure(timeline: TimelineFigureBuilder, item_counts: MetricCounts) -> Figure:
    """Return a chart over time of the extracted memories that were discarded for a blocked topic."""
    return timeline.build_figure(
        "blocked_items",
        _("Items dropped for a blocked topic"),
        _("Reflection found them and stored none."),
        [FigureSeries("items", _("Blocked topics"), "5")],
        lambda step, _key: item_counts.get_total(step),
    )


def _build_run_status_figure(timeline: TimelineFigureBuilder, run_counts: MetricCounts) -> Figure:
    """Return a chart over time of the reflection runs that succeeded, were skipped or failed."""
    colours = {RunStatus.DONE: "good", RunStatus.SKIPPED: "5", RunStatus.FAILED: "bad"}
    return timeline.build_figure(
        "runs",
        _("Reflections"),
        _("By the day they ended. Previews are left out."),
        [FigureSeries(status.value, status.label, colour) for status, colour in colours.items()],
        lambda step, key: run_counts.get_total(step, status=key),
    )


def _build_run_reason_figure(period: Period, run_counts: MetricCounts) -> Figure:
    """Return a bar chart of the reflection runs in `period` by why they stored nothing (`Run.reason`)."""
    rows = [
        FigureRow(reason, Run.Reason(reason).label, [run_counts.get_total(period.span, reason=reason)])
        for reason in filter(None, run_counts.get_dimension_values("reason"))
    ]
    title, note = (
        _("Why nothing was kept"),
        _("Reflections that failed, were skipped or found only small talk."),
    )
    return Figure(
        "reasons", title, note, "bars", _("Reason"), [FigureSeries("runs", _("Reflections"), "5")], rows
    )


def _build_token_usage_figure(timeline: TimelineFigureBuilder, token_counts: MetricCounts) -> Figure:
    """Return a chart over time of the tokens sent and received, with one series for each model."""
    return timeline.build_figure(
        "tokens",
        _("Tokens"),
        _("Sent and received, for reflection, questions and replays."),
        [
            FigureSeries(name, name, str(index % 5 + 1))
            for index, name in enumerate(token_counts.get_dimension_values("model"))
        ],
        lambda step, key: token_counts.get_total(step, model=key),
    )
