"""The drill-down page, which lists the rows counted in a metric's total."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from memories.models import Evidence, Memory
from reviews.analytics.aggregation import Metric
from reviews.analytics.filters import parse_dimension_filters, parse_time_span
from reviews.analytics.metrics import METRICS_BY_NAME
from reviews.analytics.periods import ALL_TIME
from reviews.common.access import BotRequest, require_viewer
from reviews.common.pagination import CursorPage, paginate_queryset
from reviews.curation.queries import annotate_for_display

# The relations that rows.html reads, by model name.
SELECT_RELATED_BY_MODEL = {
    "evidence": ["memory", "conversation__user"],
    "conversation": ["user"],
    "run": ["user"],
    "runitem": ["run__user"],
}


@require_viewer
def list_metric_rows(request: BotRequest, metric_name: str) -> HttpResponse:
    """Render the drill-down page of the metric named `metric_name`. Raise Http404 if there is no such metric."""
    if metric_name not in METRICS_BY_NAME:
        raise Http404
    return _render_metric_rows(request, METRICS_BY_NAME[metric_name])


def _render_metric_rows(request: BotRequest, metric: Metric) -> HttpResponse:
    """Render the total and one page of the rows of `metric` that match the query parameters."""
    bot = request.bot
    span, filters = parse_time_span(metric, request.GET), parse_dimension_filters(metric, request.GET)
    rows = metric.select_rows(bot, span, **filters)
    total = rows.aggregate(total=metric.aggregate_expression)["total"] or 0
    rows = metric.get_drill_down_rows(bot, rows) if metric.get_drill_down_rows else rows
    context = {
        "metric": metric,
        "total": total,
        "start": span and span.start > ALL_TIME.start and timezone.localtime(span.start),
        "end": span and span.end < ALL_TIME.end and timezone.localtime(span.end),
        "filter_labels": [
            format_value(value) or "–"
            for name, values in filters.items()
            if (format_value := metric.dimensions[name].format_value)
            for value in values
        ],
        "model_name": rows.model._meta.model_name,
        "page": _paginate_metric_rows(request, metric, rows),
    }
    return render(request, "analytics/rows.html", context)


def _paginate_metric_rows(request: BotRequest, metric: Metric, rows: QuerySet[Any]) -> CursorPage[Any]:
    """Return the requested page of `rows`, newest first, with their display relations loaded."""
    if rows.model is Evidence:
        # Select the page's ids first, so that the display relations are not joined to every matching row.
        return paginate_queryset(
            request,
            _select_display_relations(Evidence.objects.filter(memory__bot=request.bot)),
            matching=rows,
        )
    return paginate_queryset(
        request,
        _select_display_relations(rows),
        order=("-day", "-id") if metric.has_date_column else ("-id",),
    )


def _select_display_relations(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Return `rows` with the relations and annotations that `rows.html` reads for their model."""
    if rows.model is Memory:
        return annotate_for_display(rows)
    related = SELECT_RELATED_BY_MODEL.get(rows.model._meta.model_name or "")
    return rows.select_related(*related) if related else rows
