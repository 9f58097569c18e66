"""Views of the analytics reports and the weekly digest."""

from datetime import timedelta
from typing import Any

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from memories.models import IssueType
from reviews.analytics import effect, issues, scenarios
from reviews.analytics.digest import build_weekly_digest, get_default_digest_week, parse_week_query
from reviews.analytics.figures import Figure, index_figures_by_key
from reviews.analytics.health import build_health_report
from reviews.analytics.periods import PERIOD_PRESETS, Period, parse_period_query
from reviews.common.access import BotRequest, require_viewer
from reviews.common.downloads import make_csv_response, make_download_response
from reviews.common.pagination import paginate_queryset
from reviews.curation import queries as curation_queries
from reviews.curation.queries import annotate_for_display

MAX_SCENARIOS_SHOWN = 50


def render_figures_or_csv(
    request: BotRequest, template: str, figures: dict[str, Figure], **context: Any
) -> HttpResponseBase:
    """Render `template` with `figures`, or return the figure named by `?csv=KEY` as a CSV download.

    Raise Http404 if KEY is not in `figures`.
    """
    if key := request.GET.get("csv"):
        if key not in figures:
            raise Http404
        headings, *rows = figures[key].as_table()
        return make_csv_response(f"{request.bot.slug}-{key}", headings, rows)
    return render(request, template, {"figures": figures, **context})


def _build_period_context(request: BotRequest, period: Period) -> dict[str, Any]:
    """Return the context of the period selector. A preset is selected only if `period` ends today."""
    selected_preset = period.days if period.last == request.bot.get_local_date() else None
    return {"period": period, "presets": PERIOD_PRESETS, "selected_preset": selected_preset}


def _build_scenario_context(clusters: list[scenarios.Scenario]) -> dict[str, Any]:
    """Return the template context that lists the first `MAX_SCENARIOS_SHOWN` of `clusters` of similar cards.

    `card_limit` is `MAX_CLUSTERED_CARDS` if that many cards were clustered, and otherwise False.
    """
    return {
        "scenarios": clusters[:MAX_SCENARIOS_SHOWN],
        "omitted_scenario_count": len(clusters[MAX_SCENARIOS_SHOWN:]),
        "card_limit": sum(len(cluster.members) for cluster in clusters) >= scenarios.MAX_CLUSTERED_CARDS
        and scenarios.MAX_CLUSTERED_CARDS,
    }


@require_viewer
def list_issue_types(request: BotRequest) -> HttpResponseBase:
    """Render the totals and time series of every issue type."""
    period = parse_period_query(request.bot, request.GET)
    figures, card_counts = (
        issues.build_issue_figures(request.bot, period),
        issues.count_cards_by_issue_type(request.bot),
    )
    rows = figures["comparison"].rows
    type_summaries = [
        (series, row, card_counts[series.key])
        for series, row in zip(issues.ISSUE_TYPE_SERIES, rows, strict=False)
    ]
    context = _build_period_context(request, period)
    return render_figures_or_csv(
        request, "analytics/issues.html", figures, type_summaries=type_summaries, **context
    )


@require_viewer
def show_issue_type(request: BotRequest, issue_type: str) -> HttpResponseBase:
    """Render the figures and recurring scenarios of `issue_type`. Raise Http404 if it is unknown."""
    if issue_type not in IssueType.values:
        raise Http404
    period = parse_period_query(request.bot, request.GET)
    figures = issues.build_issue_figures(request.bot, period, issue_type)
    context = _build_period_context(request, period) | _build_scenario_context(
        scenarios.find_recurring_scenarios(request.bot, period, [issue_type])
    )
    return render_figures_or_csv(
        request, "analytics/issue_type.html", figures, issue_type=IssueType(issue_type), **context
    )


@require_viewer
def list_knowledge_gaps(request: BotRequest) -> HttpResponseBase:
    """Render the clusters of mistakes that indicate a missing or wrong document, or download them with `?csv`."""
    period = parse_period_query(request.bot, request.GET)
    gaps = scenarios.find_recurring_scenarios(request.bot, period, scenarios.KNOWLEDGE_GAP_ISSUE_TYPES)
    if "csv" in request.GET:
        headings, *rows = scenarios.build_knowledge_gap_table(gaps)
        return make_csv_response(f"{request.bot.slug}-knowledge-gaps", headings, rows)
    return render(
        request,
        "analytics/gaps.html",
        _build_period_context(request, period) | _build_scenario_context(gaps),
    )


@require_viewer
def list_card_effects(request: BotRequest) -> HttpResponseBase:
    """Render one page of the active experience cards, with their recurrence and dislike rates."""
    page = paginate_queryset(
        request,
        curation_queries.get_active_cards(request.bot),
        order=curation_queries.MOST_SEEN_ORDERING,
        size=25,
    )
    effects = effect.compute_card_effects(request.bot, page.rows)
    figures = index_figures_by_key(effect.build_effect_table(request.bot, effects))
    baseline_dislike_rate = effects[0].baseline_dislike_rate if effects else None
    return render_figures_or_csv(
        request, "analytics/cards.html", figures, page=page, baseline_dislike_rate=baseline_dislike_rate
    )


@require_viewer
def show_card_effect(request: BotRequest, pk: int) -> HttpResponseBase:
    """Render the mistake rate before and after experience card `pk` was activated, with its other charts.

    Render an empty state if the card has never been active.
    """
    period = parse_period_query(request.bot, request.GET)
    card = get_object_or_404(annotate_for_display(request.bot.memories.cards()), pk=pk)
    card_effect = next(iter(effect.compute_card_effects(request.bot, [card])), None)
    figures = effect.build_card_figures(request.bot, period, card_effect) if card_effect else {}
    context = _build_period_context(request, period)
    return render_figures_or_csv(
        request, "analytics/card.html", figures, memory=card, effect=card_effect, **context
    )


@require_viewer
def show_health_report(request: BotRequest) -> HttpResponseBase:
    """Render the charts of confidence, approval, review backlog, consent, run outcomes and token usage."""
    period = parse_period_query(request.bot, request.GET)
    report = build_health_report(request.bot, period)
    context = _build_period_context(request, period) | {"health": report}
    return render_figures_or_csv(request, "analytics/health.html", report.figures, **context)


@require_viewer
def show_weekly_digest(request: BotRequest) -> HttpResponseBase:
    """Render the digest of the week given by `?week=`, or download it with `?markdown`."""
    week = (
        parse_week_query(request.bot, request.GET)
        if request.GET.get("week")
        else get_default_digest_week(request.bot)
    )
    digest = build_weekly_digest(request.bot, week)
    if "markdown" in request.GET:
        filename = f"{request.bot.slug}-digest-{week.first}.md"
        return make_download_response(filename, "text/markdown; charset=utf-8", [digest.render_markdown()])
    next_week_start = week.last + timedelta(days=1)
    context = {
        "digest": digest,
        "previous_week_start": week.previous.first,
        "next_week_start": next_week_start <= request.bot.get_local_date() and next_week_start,
    }
    return render(request, "analytics/digest.html", context)
