"""Aggregates and lists rows from one definition, so that a total always matches its drill-down page."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Func, QuerySet, Value
from django.urls import reverse
from django.utils.functional import Promise

from memories.models import Bot
from reviews.analytics.measures import LinkedCount
from reviews.analytics.periods import TimeSpan


def make_bucket_expression(column: str, edges: Sequence[Any], edge_field: models.Field) -> Func:
    """Return an expression for the number of ascending `edges` that are at or below the value of `column`."""
    bounds = Value(list(edges), ArrayField(edge_field))
    return Func(column, bounds, function="width_bucket", output_field=models.IntegerField())


@dataclass(frozen=True)
class Dimension:
    """An expression by which a metric's rows can be grouped or filtered."""

    expression: Any
    form_field: forms.Field  # validates one query parameter value
    format_value: Callable[[Any], Any] | None = None  # labels a value on the drill-down page


@dataclass(frozen=True)
class Metric:
    """A set of a bot's rows, with the aggregate to compute over it. `name` appears in drill-down URLs."""

    name: str
    title: str | Promise
    get_queryset: Callable[[Bot], QuerySet[Any]]
    timestamp_column: str = ""  # compared with a time span; blank if the metric has no time axis
    dimensions: Mapping[str, Dimension] = field(default_factory=dict)
    aggregate_expression: Any = field(default_factory=lambda: models.Count("*"))
    has_date_column: bool = False  # `timestamp_column` is a date in the bot's time zone
    # Maps the aggregated rows to the rows that the drill-down page lists, where the two differ.
    get_drill_down_rows: Callable[[Bot, QuerySet[Any]], QuerySet[Any]] | None = None

    def select_rows(self, bot: Bot, span: TimeSpan | None = None, **filters: Any) -> QuerySet[Any]:
        """Return the unordered rows of `bot` in `span`. `filters` maps dimension names to a value or a list."""
        rows = self.get_queryset(bot).order_by()
        if span:
            start, end = self._convert_bounds(bot, span)
            rows = rows.filter(
                **{f"{self.timestamp_column}__gte": start, f"{self.timestamp_column}__lt": end}
            )
        for name, values in filters.items():
            rows = rows.alias(**{f"filter_{name}": self.dimensions[name].expression})
            rows = rows.filter(**{f"filter_{name}__in": _ensure_list(values)})
        return rows

    def count_rows(
        self, bot: Bot, edges: Sequence[datetime] = (), *group_by: str, **filters: Any
    ) -> MetricCounts:
        """Aggregate the rows that match `filters`, in one query.

        The result has one amount for each interval between consecutive `edges` and each combination of the
        `group_by` dimensions. Without `edges`, all rows fall into one bucket.
        """
        group_expressions: dict[str, Any] = {
            f"group_{name}": self.dimensions[name].expression for name in group_by
        }
        bucket: Any = Value(0)
        if edges:
            edge_field = models.DateField() if self.has_date_column else models.DateTimeField()
            bucket = make_bucket_expression(
                self.timestamp_column, self._convert_bounds(bot, edges), edge_field
            )
        rows = self.select_rows(bot, TimeSpan(edges[0], edges[-1]) if edges else None, **filters)
        aggregates = rows.values(bucket=bucket, **group_expressions).annotate(
            amount=self.aggregate_expression
        )
        return MetricCounts(
            self.build_drill_down_url(bot),
            edges,
            group_by,
            filters,
            aggregates.values_list("bucket", "amount", *group_expressions),
        )

    def build_drill_down_url(self, bot: Bot, span: TimeSpan | None = None, **filters: Any) -> str:
        """Return the URL of the page that lists the rows in `span` that match `filters`."""
        return _build_drill_down_url(reverse("analytics:rows", args=[bot.slug, self.name]), span, filters)

    def _convert_bounds(self, bot: Bot, timestamps: Sequence[datetime]) -> Sequence[date]:
        """Return `timestamps` as dates in the bot's time zone if the column holds dates, otherwise unchanged."""
        return (
            [timestamp.astimezone(bot.zone).date() for timestamp in timestamps]
            if self.has_date_column
            else timestamps
        )


class MetricCounts:
    """The result of `Metric.count_rows`, from which totals are read without further queries."""

    def __init__(
        self,
        url: str,
        edges: Sequence[datetime],
        group_by: Sequence[str],
        filters: dict[str, Any],
        aggregate_rows: Any,
    ) -> None:
        """Index `aggregate_rows`, each (bucket number, amount, *`group_by` values), by bucket.

        `edges` are the bucket boundaries. `url` and `filters` are the basis of the drill-down URLs.
        """
        self._url, self._filters = url, filters
        self._bucket_by_edge = {edge: bucket_number for bucket_number, edge in enumerate(edges, 1)}
        self._groups_by_bucket: dict[int, list[tuple[int, dict[str, Any]]]] = defaultdict(list)
        for bucket, amount, *values in aggregate_rows:
            self._groups_by_bucket[bucket].append((amount or 0, dict(zip(group_by, values, strict=True))))

    def get_total(self, span: TimeSpan | None = None, **filters: Any) -> LinkedCount:
        """Return the sum of the amounts in `span` that match `filters`, with its drill-down URL.

        Both ends of `span` must be among the edges passed to `count_rows`; omit it only if there were none.
        `filters` may name only the `group_by` dimensions.
        """
        buckets = range(self._bucket_by_edge[span.start], self._bucket_by_edge[span.end]) if span else [0]
        groups = [group for bucket in buckets for group in self._groups_by_bucket.get(bucket, ())]
        for name, values in filters.items():
            allowed_values = set(_ensure_list(values))
            groups = [group for group in groups if group[1][name] in allowed_values]
        return LinkedCount(
            sum(amount for amount, _ in groups),
            _build_drill_down_url(self._url, span, self._filters | filters),
        )

    def get_dimension_values(self, dimension_name: str) -> list[Any]:
        """Return the distinct values of a `group_by` dimension, in descending order of total amount."""
        totals: dict[Any, int] = defaultdict(int)
        for groups in self._groups_by_bucket.values():
            for amount, values in groups:
                totals[values[dimension_name]] += amount
        return sorted(totals, key=lambda value: (-totals[value], value))


def _build_drill_down_url(path: str, span: TimeSpan | None, filters: dict[str, Any]) -> str:
    """Return `path` with `span` and `filters` encoded as its query string."""
    span_params = {"start": span.start.isoformat(), "end": span.end.isoformat()} if span else {}
    return f"{path}?{urlencode(span_params | filters, doseq=True)}".removesuffix("?")


def _ensure_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
