"""Date ranges in a bot's time zone, and their division into daily or weekly chart steps."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.utils import formats, timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.exceptions import DomainError
from memories.models import Bot
from reviews.analytics.forms import MAX_PERIOD_DAYS, PeriodForm
from reviews.common.forms import validate_form

# Multiples of 7 days, so that every weekly step covers the same weekdays.
PERIOD_PRESETS = {
    7: gettext_lazy("7 days"),
    28: gettext_lazy("4 weeks"),
    84: gettext_lazy("12 weeks"),
    364: gettext_lazy("1 year"),
}
DEFAULT_PERIOD_DAYS = 84
MAX_DAILY_STEPS = 31  # a longer period is charted by week


class TimeSpan(NamedTuple):
    """The half-open interval [`start`, `end`)."""

    start: datetime
    end: datetime


ALL_TIME = TimeSpan(datetime(1970, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC))


@dataclass(frozen=True)
class Period:
    """The dates from `first` to `last`, inclusive, in the time zone `zone`."""

    first: date
    last: date
    zone: ZoneInfo

    @classmethod
    def from_last_day(cls, last: date, days: int, zone: ZoneInfo) -> Period:
        """Return the period of `days` days that ends on `last`."""
        return cls(last - timedelta(days=days - 1), last, zone)

    @property
    def days(self) -> int:
        """Return the number of days from `first` to `last`, both inclusive."""
        return (self.last - self.first).days + 1

    @property
    def previous(self) -> Period:
        """Return the period of the same length that ends the day before `first`."""
        return Period.from_last_day(self.first - timedelta(days=1), self.days, self.zone)

    @property
    def step_days(self) -> int:
        """Return the days per chart column: 1 for a period of up to `MAX_DAILY_STEPS` days, otherwise 7."""
        return 1 if self.days <= MAX_DAILY_STEPS else 7

    @cached_property
    def edges(self) -> list[datetime]:
        """Return the midnights that bound the chart's days or weeks. Only the first week may be incomplete."""
        offsets = {0, *range(self.days, 0, -self.step_days)}
        return [
            datetime.combine(self.first + timedelta(days=offset), time(), self.zone)
            for offset in sorted(offsets)
        ]

    @property
    def edges_with_previous(self) -> list[datetime]:
        """Return `edges`, preceded by the start of the previous period."""
        return [self.previous.span.start, *self.edges]

    @property
    def span(self) -> TimeSpan:
        """Return the time span from the start of the first day to the end of the last."""
        return TimeSpan(self.edges[0], self.edges[-1])

    @property
    def steps(self) -> list[TimeSpan]:
        """Return the span of each day or week that the chart shows."""
        return [TimeSpan(*pair) for pair in pairwise(self.edges)]

    @property
    def query_string(self) -> str:
        """Return the query string that selects this period. It is relative (`days=`) if the period ends today."""
        ends_today = self.last == timezone.localdate(timezone=self.zone)
        return f"days={self.days}" if ends_today else f"first={self.first}&last={self.last}"

    def __str__(self) -> str:
        return format_time_span(self.span)


def format_short_date(day: date) -> str:
    """Format `day` as month and day in the active language, such as `Jan 8`."""
    return formats.date_format(day, _("M j"))


def format_time_span(span: TimeSpan) -> str:
    """Return the first and last date in `span`, or one date if they are equal."""
    first, last = span.start.date(), (span.end - timedelta(microseconds=1)).date()
    return (
        format_short_date(first)
        if first == last
        else f"{format_short_date(first)} – {format_short_date(last)}"
    )


def parse_period_query(bot: Bot, query: Any) -> Period:
    """Return the period that the `first`, `last` and `days` parameters of `query` select.

    `last` defaults to today, and `first` takes precedence over `days`. Raise DomainError if a parameter is
    invalid or the period is not 1 to `MAX_PERIOD_DAYS` days long.
    """
    params = validate_form(PeriodForm(query))
    last = params["last"] or bot.get_local_date()
    if not params["first"]:
        return Period.from_last_day(last, params["days"] or DEFAULT_PERIOD_DAYS, bot.zone)
    period = Period(params["first"], last, bot.zone)
    if not 1 <= period.days <= MAX_PERIOD_DAYS:
        message = _("The period from first=%(first)s to last=%(last)s must be 1 to %(limit)d days long.")
        raise DomainError(message % {"first": period.first, "last": period.last, "limit": MAX_PERIOD_DAYS})
    return period
