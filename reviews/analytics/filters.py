"""Parses the query parameters of a drill-down URL into arguments for `Metric.select_rows`."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import QueryDict

from memories.exceptions import DomainError
from reviews.analytics.aggregation import Metric
from reviews.analytics.forms import TimeSpanForm
from reviews.analytics.periods import ALL_TIME, TimeSpan
from reviews.common.forms import validate_form


def parse_time_span(metric: Metric, query: QueryDict) -> TimeSpan | None:
    """Return the span between the `start` and `end` parameters, clamped to `ALL_TIME`.

    Return None if both are absent or `metric` has no timestamp column. Raise DomainError if one is invalid.
    """
    bounds = validate_form(TimeSpanForm(query))
    if not (metric.timestamp_column and any(bounds.values())):
        return None
    start, end = (
        min(max(bounds[name] or getattr(ALL_TIME, name), ALL_TIME.start), ALL_TIME.end)
        for name in TimeSpan._fields
    )
    return TimeSpan(start, end)


def parse_dimension_filters(metric: Metric, query: QueryDict) -> dict[str, list[Any]]:
    """Return the values in `query` for each dimension of `metric`. Raise DomainError if one is invalid."""
    filters = {}
    for name, dimension in metric.dimensions.items():
        if name in query:
            try:
                filters[name] = [dimension.form_field.clean(value) for value in query.getlist(name)]
            except ValidationError as error:
                raise DomainError(f"{name}: {' '.join(error.messages)}") from None
    return filters
