"""Defines `Figure`, the table of measures from which a chart, a CSV file and a JSON object are rendered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from memories.models import Bot
from reviews.analytics.measures import LinkedCount, Rate, Trend
from reviews.analytics.periods import Period, TimeSpan, format_short_date, format_time_span

FigureCell = LinkedCount | Rate | Trend
ChartType = Literal["columns", "points", "bars", ""]


class FigureSeries(NamedTuple):
    """One column of a figure."""

    key: str
    label: Any
    colour: str = "1"  # suffix of a `series-*` class in charts.css


class FigureRow(NamedTuple):
    """One row of a figure, with one cell per series. `span` is set if the figure has a time axis."""

    key: str
    label: Any
    cells: Sequence[FigureCell]
    url: str = ""
    tick: str = ""  # short label for the x axis
    span: TimeSpan | None = None


class TimelineMarker(NamedTuple):
    """A labelled event on a time axis, such as a release."""

    timestamp: datetime
    label: str
    url: str


@dataclass(frozen=True)
class Figure:
    key: str
    title: Any
    note: Any
    chart: ChartType  # blank for a table without a chart
    heading: Any  # header of the column of row labels
    series: Sequence[FigureSeries]
    rows: Sequence[FigureRow]
    markers: Sequence[TimelineMarker] = ()

    @property
    def is_empty(self) -> bool:
        """Return True if every count and every rate's denominator is zero."""
        cells = (cell for row in self.rows for cell in row.cells if not isinstance(cell, Trend))
        return not any((cell.denominator if isinstance(cell, Rate) else cell).value for cell in cells)

    def as_json(self) -> dict[str, Any]:
        """Return the title, the note, each row's values by series key, and the release markers."""
        return {
            "title": str(self.title),
            "note": str(self.note),
            "rows": [
                {
                    "key": row.key,
                    "label": str(row.label),
                    "values": {
                        series.key: serialize_cell(cell)
                        for series, cell in zip(self.series, row.cells, strict=True)
                    },
                }
                for row in self.rows
            ],
            "releases": [{"name": marker.label, "at": marker.timestamp} for marker in self.markers],
        }

    def as_table(self) -> Iterator[list[Any]]:
        """Yield the CSV header and then the rows.

        A rate occupies five columns: value, numerator, denominator and both confidence interval bounds.
        """
        header = [str(self.heading)]
        for index, series in enumerate(self.series):
            header.append(str(series.label))
            if self.rows and isinstance(self.rows[0].cells[index], Rate):
                suffixes = [_("count"), _("out of"), _("interval, low"), _("interval, high")]
                header += [f"{series.label} ({suffix})" for suffix in suffixes]
        yield header
        for row in self.rows:
            yield [
                row.key if row.span else str(row.label),
                *(value for cell in row.cells for value in _expand_cell_to_columns(cell)),
            ]


def serialize_cell(cell: FigureCell) -> Any:
    """Return the JSON value of `cell`: a scalar, or for a rate its value, counts and confidence interval."""
    if not isinstance(cell, Rate):
        return cell.value
    low, high = cell.interval or (None, None)
    rate, low, high = (None if value is None else round(value, 4) for value in (cell.value, low, high))
    return {
        "rate": rate,
        "count": cell.numerator.value,
        "of": cell.denominator.value,
        "low": low,
        "high": high,
    }


def _expand_cell_to_columns(cell: FigureCell) -> list[Any]:
    """Return one CSV value, or for a rate its value, numerator, denominator and confidence interval bounds."""
    if isinstance(cell, Rate):
        return list(serialize_cell(cell).values())
    return [str(cell.label) if isinstance(cell, Trend) else cell.value]


class TimelineFigureBuilder:
    """Builds time series figures over `period`, with a marker for each release of the bot in it."""

    def __init__(self, bot: Bot, period: Period) -> None:
        """Load the releases of `bot` in `period` as markers for the time axis."""
        self.period = period
        releases = bot.releases.filter(created_at__gte=period.span.start, created_at__lt=period.span.end)
        self.markers = [
            TimelineMarker(created_at, name, reverse("releases:detail", args=[bot.slug, pk]))
            for pk, name, created_at in releases.order_by("created_at").values_list(
                "pk", "name", "created_at"
            )
        ]

    def build_figure(
        self,
        key: str,
        title: Any,
        note: Any,
        series: Sequence[FigureSeries],
        get_cell: Callable[[TimeSpan, Any], FigureCell],
    ) -> Figure:
        """Return a figure with one row per step of the period, filled by `get_cell(step, series_key)`.

        Counts are drawn as columns, and rates as points.
        """
        rows = [
            FigureRow(
                step.start.date().isoformat(),
                format_time_span(step),
                [get_cell(step, column.key) for column in series],
                tick=format_short_date(step.start.date()),
                span=step,
            )
            for step in self.period.steps
        ]
        chart: ChartType = "points" if series and isinstance(rows[0].cells[0], Rate) else "columns"
        heading = _("Day") if self.period.step_days == 1 else _("Week")
        return Figure(key, title, note, chart, heading, series, rows, self.markers)


def index_figures_by_key(*figures: Figure) -> dict[str, Figure]:
    return {figure.key: figure for figure in figures}
