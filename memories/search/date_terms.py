"""Month and year terms, by which "March 2025" or "3月" in a query matches memories from that period."""

import re
from datetime import datetime

_ENGLISH_MONTH_NAMES = "January February March April May June July August September October November December"
_CHINESE_MONTH_NAMES = "一 二 三 四 五 六 七 八 九 十 十一 十二"
_MONTH_NUMBER_BY_NAME = {
    name: number
    for names in (_ENGLISH_MONTH_NAMES, _CHINESE_MONTH_NAMES)
    for number, name in enumerate(names.split(), start=1)
}
# An English month name must be capitalized. The lookahead excludes "May I" and "May we".
_MONTH_PATTERN = re.compile(
    rf"\b({'|'.join(_ENGLISH_MONTH_NAMES.split())})\b(?! (?:I|we)\b)"
    r"|(十[一二]|[一二三四五六七八九十]|\d{1,2}) ?月"
    r"|\d{4}-(\d\d)-\d\d"
)
_YEAR_PATTERN = re.compile(r"(?<![\dA-Za-z])20\d\d(?![\dA-Za-z元块])")


def extract_date_terms(text: str) -> frozenset[str]:
    """Return a term such as "month:3" or "year:2025" for each month and year named in `text`."""
    names = ("".join(groups) for groups in _MONTH_PATTERN.findall(text))
    months = (f"month:{_MONTH_NUMBER_BY_NAME.get(name) or int(name)}" for name in names)
    return frozenset([*months, *(f"year:{year}" for year in _YEAR_PATTERN.findall(text))])


def make_date_terms(timestamp: datetime) -> tuple[str, str]:
    """Return the month term and the year term of `timestamp`."""
    return f"month:{timestamp.month}", f"year:{timestamp.year}"
