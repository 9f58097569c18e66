"""Converts the last day that the model gives for a fact into an expiry or a due date."""

from datetime import date, datetime, time, timedelta

ISO_DATE_REGEX = r"\d{4}-\d\d-\d\d"
DEFAULT_TEMPORARY_DURATION = timedelta(days=30)  # for a temporary fact whose last day the model omits


def parse_iso_date(text: str | None) -> date | None:
    """Return the ISO date at the start of `text`, or None if it is invalid or outside the years 1970 to 2199."""
    try:
        day = date.fromisoformat((text or "")[:10])
    except ValueError:
        return None
    return day if 1970 <= day.year < 2200 else None


def compute_expiry(local_time: datetime, until: str | None, *, is_temporary: bool | None) -> datetime | None:
    """Return the local midnight after the last day of a fact stated at `local_time`, or None if it is lasting.

    If `is_temporary` is None, the fact is temporary only if `until` is a date that has not passed.
    """
    today, last_day = local_time.date(), parse_iso_date(until)
    if is_temporary is None:
        is_temporary = last_day is not None and last_day >= today
    if not is_temporary:
        return None
    last_day = max(today, last_day or today + DEFAULT_TEMPORARY_DURATION)
    return datetime.combine(last_day + timedelta(days=1), time(), local_time.tzinfo)
