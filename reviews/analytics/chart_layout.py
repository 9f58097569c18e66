"""Computes chart coordinates as percentages, so that the SVG fits any width without scaling its text."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from reviews.analytics.figures import Figure, FigureRow
from reviews.analytics.measures import LinkedCount, Proportion, Rate, Trend

MAX_GRID_STEPS, MAX_TICKS = 4, 6
COLUMN_WIDTH_RATIO = 0.56  # of the slot's width
MAX_COLUMN_WIDTH_PERCENT = 5  # of the plot's width
MIN_LABEL_SPACING_PERCENT = 14

ChartElement = dict[str, Any]


@dataclass
class ChartLayout:
    """The SVG elements of one chart, as `plot.html` and `bars.html` render them."""

    grid: list[ChartElement] = field(default_factory=list)
    slots: list[ChartElement] = field(default_factory=list)  # one per figure row, with its marks
    lines: list[ChartElement] = field(default_factory=list)
    markers: list[ChartElement] = field(default_factory=list)


def compute_chart_layout(figure: Figure) -> ChartLayout:
    """Return the layout for the chart type of `figure`, which must have at least one row."""
    return _lay_out_bar_chart(figure) if figure.chart == "bars" else _lay_out_vertical_chart(figure)


def _format_percent(value: float) -> str:
    """Format `value`, already on a scale of 0 to 100, with two decimal places and a percent sign."""
    return f"{value:.2f}%"


def _get_numeric_cells(row: FigureRow) -> list[LinkedCount | Rate]:
    return [cell for cell in row.cells if not isinstance(cell, Trend)]


def _compute_row_extent(row: FigureRow) -> float:
    """Return the axis value needed to draw `row`: the sum of its counts, or its rate's upper bound.

    The wide confidence interval of a small sample is ignored, and so may be clipped.
    """
    cells = _get_numeric_cells(row)
    if cells and isinstance(rate := cells[0], Rate):
        return rate.interval[1] if rate.interval and not rate.is_small_sample else 1.25 * (rate.value or 0)
    return sum(cell.value or 0 for cell in cells)


def _compute_axis_ticks(figure: Figure) -> list[tuple[float, str]]:
    """Return (value, label) for evenly spaced round values from zero to the axis maximum."""
    first_cell = next(iter(_get_numeric_cells(figure.rows[0])), None)
    max_extent = max(map(_compute_row_extent, figure.rows)) or 1
    if isinstance(first_cell, Proportion):
        max_extent = min(max_extent, 1)
    min_step = (
        max_extent / MAX_GRID_STEPS if isinstance(first_cell, Rate) else max(max_extent / MAX_GRID_STEPS, 1)
    )
    power = 10 ** math.floor(math.log10(min_step))
    multiples = (1, 2, 2.5, 5, 10) if isinstance(first_cell, Rate) else (1, 2, 5, 10)
    step = next(power * multiple for multiple in multiples if power * multiple >= min_step)
    values = [step * index for index in range(math.ceil(round(max_extent / step, 6)) + 1)]
    return [
        (value, f"{value * 100:g}%" if isinstance(first_cell, Proportion) else _format_compact_number(value))
        for value in values
    ]


def _format_compact_number(value: float) -> str:
    """Format `value` with a k, M or B suffix: 1500 becomes `1.5k`."""
    for magnitude, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= magnitude:
            return f"{value / magnitude:g}{suffix}"
    return f"{value:g}"


def _lay_out_vertical_chart(figure: Figure) -> ChartLayout:
    """Lay out one slot per row from left to right: stacked columns for counts, connected points for rates."""
    ticks = _compute_axis_ticks(figure)
    axis_max, slot_width = ticks[-1][0], 100 / len(figure.rows)
    tick_interval = math.ceil(len(figure.rows) / MAX_TICKS) if figure.rows[0].span else 1

    def format_y_position(value: float) -> str:
        return _format_percent(100 - 100 * min(value / axis_max, 1))

    layout = ChartLayout(grid=[{"y": format_y_position(value), "label": label} for value, label in ticks])
    for index, row in enumerate(figure.rows):
        centre = (index + 0.5) * slot_width
        slot: ChartElement = {
            "x": _format_percent(index * slot_width),
            "width": _format_percent(slot_width),
            "centre": _format_percent(centre),
        }
        slot["tick"] = (row.tick or row.label) if index % tick_interval == 0 else ""
        rate = row.cells[0]
        if not isinstance(rate, Rate):
            thickness = min(slot_width * COLUMN_WIDTH_RATIO, MAX_COLUMN_WIDTH_PERCENT)
            slot |= {"left": _format_percent(centre - thickness / 2), "thickness": _format_percent(thickness)}
            slot["marks"] = [
                mark | {"y": format_y_position(mark["end"])}
                for mark in _stack_row_marks(figure, row, axis_max)
            ]
        elif rate.interval and rate.value is not None:
            low, high = map(format_y_position, rate.interval)
            slot |= {"rate": rate, "y": format_y_position(rate.value), "low": low, "high": high}
        layout.slots.append(slot)
    layout.lines = [
        {"from": left_slot, "to": right_slot}
        for left_slot, right_slot in pairwise(layout.slots)
        if "y" in left_slot and "y" in right_slot
    ]
    layout.markers = _lay_out_markers(figure, slot_width)
    return layout


def _stack_row_marks(figure: Figure, row: FigureRow, axis_max: float) -> list[ChartElement]:
    """Return the stacked bar segments of `row`, one for each non-zero cell.

    Each segment's offset and size are percentages of `axis_max`.
    """
    marks, running_total = [], 0.0
    for series, cell in zip(figure.series, _get_numeric_cells(row), strict=True):
        if cell.value:
            start, running_total = running_total, running_total + cell.value
            geometry = {
                "x": _format_percent(100 * start / axis_max),
                "size": _format_percent(100 * cell.value / axis_max),
                "end": running_total,
            }
            marks.append({"series": series, "cell": cell, **geometry})
    return marks


def _lay_out_markers(figure: Figure, slot_width: float) -> list[ChartElement]:
    """Return the x position of each event marker of `figure`, such as a release, latest first.

    `slot_width` is the width of one row as a percentage of the chart's width.
    """
    elements: list[ChartElement] = []
    last_label_x = math.inf  # where labels would overlap, the later marker keeps its label
    for marker in reversed(figure.markers):
        for index, row in enumerate(figure.rows):
            if row.span and row.span.start <= marker.timestamp < row.span.end:
                x = (
                    index + (marker.timestamp - row.span.start) / (row.span.end - row.span.start)
                ) * slot_width
                has_label = last_label_x - x >= MIN_LABEL_SPACING_PERCENT
                last_label_x = x if has_label else last_label_x
                anchor = "end" if x > 100 - MIN_LABEL_SPACING_PERCENT / 2 else "middle"
                elements.append(
                    {"marker": marker, "x": _format_percent(x), "has_label": has_label, "anchor": anchor}
                )
    return elements


def _lay_out_bar_chart(figure: Figure) -> ChartLayout:
    """Lay out one horizontal bar per row, with the confidence interval of a rate or the total of counts."""
    is_proportion = isinstance(figure.rows[0].cells[0], Proportion)
    axis_max = 1 if is_proportion else max(map(_compute_row_extent, figure.rows)) or 1
    layout = ChartLayout()
    for row in figure.rows:
        slot: ChartElement = {"row": row, "marks": _stack_row_marks(figure, row, axis_max)}
        if isinstance(rate := row.cells[0], Rate):
            slot["rate"] = rate
            if rate.interval:
                slot["low"], slot["high"] = (
                    _format_percent(100 * min(end / axis_max, 1)) for end in rate.interval
                )
        else:
            slot["total"] = LinkedCount(int(_compute_row_extent(row)))
        layout.slots.append(slot)
    return layout
