"""Parsers for the roles, timestamps, feedback values and ids in imported files."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Any

from dateutil import parser
from django.utils.translation import gettext as _

from memories import limits
from memories.capture.inputs import ROLE_BY_API_NAME
from memories.imports.records import AmbiguousFileError, ImportOptions, InvalidValueError
from memories.models import Feedback, Role

ROLE_BY_ALIAS: dict[str, Role | None] = {
    **ROLE_BY_API_NAME,
    **dict.fromkeys(
        "human customer client visitor guest 用户 用戶 客户 客戶 顾客 访客 买家".split(), Role.USER
    ),
    **dict.fromkeys(
        "gpt chatgpt bot chatbot ai model agent 助手 助理 ai助手 机器人 機器人 客服 智能客服 坐席".split(),
        Role.ASSISTANT,
    ),
    **dict.fromkeys("observation function_response tool_result 工具".split(), Role.TOOL),
    **dict.fromkeys("function_call 系统 系統 系统消息".split()),
}
FEEDBACK_BY_ALIAS = {
    **dict.fromkeys("good like liked up 👍 1 赞 点赞 好评 满意".split(), Feedback.GOOD),
    **dict.fromkeys("bad dislike disliked down 👎 -1 踩 点踩 差评 不满意".split(), Feedback.BAD),
}
EXCEL_SERIAL_DAY_RANGE = range(26_000, 80_000)  # days since EXCEL_EPOCH
EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - Excel timestamps are naive

_DISTINCT_DEFAULT_DATES = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001 - the zone is added later
_DAY_AND_MONTH_PATTERN = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
_TIMESTAMP_REWRITE_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(\d{4})\s*年\s*(\d+)\s*月\s*(\d+)\s*[日号]?", r"\1-\2-\3 "),
        (r"\(?(?:星期|周)[一二三四五六日天]\)?", " "),
        (r"(\d+)[时点](\d+)分(\d+)秒", r"\1:\2:\3"),
        (r"(\d+)[时点](\d+)分?", r"\1:\2"),
        (r"(?:上午|早上|凌晨)\s*([\d:]+)", r" \1 AM"),
        (r"(?:下午|晚上)\s*([\d:]+)", r" \1 PM"),
        (r"(?:GMT|UTC)(?=[+-])", ""),  # dateutil parses GMT+8 with the POSIX sign, as UTC-8
    ]
]


def normalize_keyword(value: Any) -> str:
    """Return the first 100 characters of `value`, NFKC-normalized, stripped and case-folded."""
    return unicodedata.normalize("NFKC", str(value)[:100]).strip().casefold()


def parse_identifier(value: Any) -> str:
    """Return `value` as an external id, or "" for None.

    Raise `DomainError` unless it is a valid id given as a string or an integer, without scientific notation.
    """
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InvalidValueError(_("An id must be a string or an integer."), value)
    if re.fullmatch(r"\d(?:[.,]\d+)?E\+\d\d", str(value), re.IGNORECASE):
        # Scientific notation drops digits, so distinct ids would collide.
        raise InvalidValueError(
            _("The id was rounded to scientific notation. Format the column as text and export again."), value
        )
    return limits.check_external_id(str(value))


def parse_feedback(value: Any) -> Feedback:
    """Return the `Feedback` that `value` is an alias of, or `Feedback.NONE`."""
    return FEEDBACK_BY_ALIAS.get(normalize_keyword(value), Feedback.NONE) if value else Feedback.NONE


def is_explicit_false(value: Any) -> bool:
    """Return True if `value` is a negative keyword such as "false" or "否". None and "" are not."""
    return value is not None and normalize_keyword(value) in ("false", "no", "0", "off", "否", "不同意")


@dataclass
class ValueParser:
    """Parser for values that depend on the bot's time zone or on the import options."""

    zone: tzinfo
    options: ImportOptions

    @cached_property
    def roles(self) -> dict[str, Role | None]:
        """Return the role for each normalized speaker name, including those in `options.roles`."""
        return ROLE_BY_ALIAS | {
            normalize_keyword(name): Role(role) for name, role in self.options.roles.items()
        }

    def parse_role(self, value: Any) -> Role | None:
        """Return the role for the speaker name `value`, or None for a system message or a tool call.

        Raise `InvalidValueError` if `value` is empty or unknown.
        """
        try:
            return self.roles[normalize_keyword(value)]
        except KeyError:
            if value in (None, ""):
                raise InvalidValueError(_("A message has no role."), "") from None
            raise InvalidValueError(_("Unknown role. Map it to the user or the bot."), value) from None

    def get_personal_name(self, value: Any) -> str:
        """Return the normalized speaker name `value`, or "" if it is a generic role name such as "User"."""
        name = normalize_keyword(value)
        return "" if name in ROLE_BY_ALIAS else name

    def parse_timestamp(self, value: Any) -> datetime | None:
        """Return `value` as an aware datetime, in `zone` if it has no offset, or None if it is blank.

        Raise `InvalidValueError` if it is invalid, or `AmbiguousFileError` if it requires
        `options.date_order`.
        """
        if value is None or not (text := str(value).strip()):
            return None
        try:
            timestamp = (
                _parse_numeric_timestamp(text)
                if re.fullmatch(r"\d+(?:\.\d+)?", text)
                else self._parse_text_timestamp(text)
            )
            # 1970 is rejected because any small number parses as a Unix time in that year.
            if timestamp.year == 1970 or not limits.is_valid_timestamp(timestamp):
                raise ValueError
        except ValueError, OverflowError, OSError:
            raise InvalidValueError(
                _("Invalid timestamp. Expected a format such as 2025-03-01 14:30."), text
            ) from None
        return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=self.zone)

    def _parse_text_timestamp(self, text: str) -> datetime:
        """Parse an ISO 8601, English or Chinese timestamp. Raise `ValueError` unless `text` has a full date."""
        if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.]+(?:Z|[+-][\d:]+)?)?", text):
            return datetime.fromisoformat(text)  # about 100 times faster than dateutil
        text = unicodedata.normalize("NFKC", text[:100])
        for pattern, replacement in _TIMESTAMP_REWRITE_RULES:
            text = pattern.sub(replacement, text)
        is_day_first = self._is_day_first(text)
        # dateutil fills missing fields from `default`, so two defaults give equal results only for a full date.
        timestamp, control_timestamp = (
            parser.parse(text, default=default, dayfirst=is_day_first, tzinfos=_require_utc_offset)
            for default in _DISTINCT_DEFAULT_DATES
        )
        if timestamp != control_timestamp:
            raise ValueError
        return timestamp

    def _is_day_first(self, text: str) -> bool:
        """Return True if `text` has a date like 01/02/2025 and `options.date_order` is "dmy".

        Raise `AmbiguousFileError` if both orders are valid and `options.date_order` is empty.
        """
        if not (match := _DAY_AND_MONTH_PATTERN.search(text)):
            return False
        first_number, second_number = int(match[1]), int(match[3])
        if (
            not self.options.date_order
            and first_number != second_number
            and max(first_number, second_number) <= 12
        ):
            raise AmbiguousFileError(
                _("The order of day and month is ambiguous. Choose the date order."), text
            )
        return self.options.date_order == "dmy"


def _parse_numeric_timestamp(text: str) -> datetime:
    """Parse `text` as YYYYMMDD[HHMMSS], an Excel serial date, or Unix time in seconds or milliseconds."""
    if len(text) in (8, 14) and text.startswith(("19", "20")):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")  # noqa: DTZ007 - the caller adds the zone
    number = float(text)
    if int(number) in EXCEL_SERIAL_DAY_RANGE:
        return EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)


def _require_utc_offset(zone_name: str | None, offset_seconds: int | None) -> int | None:
    """Return `offset_seconds`, as dateutil's `tzinfos` callback. Raise `ValueError` if only a name is given."""
    if zone_name and offset_seconds is None:
        raise ValueError  # abbreviations are ambiguous: CST is used in both Chicago and Shanghai
    return offset_seconds
