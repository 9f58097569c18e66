"""Finds payment card, bank account and identity numbers by their layouts and checksums."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import iban, luhn, numdb
from stdnum.cn import ric
from stdnum.exceptions import ValidationError

from memories.text.secrets.spans import Span

MAX_LABEL_DISTANCE = 60

_CUE_PATTERN = re.compile(r"[0-9][0-9 .-]{8}")
_DIGIT_GROUPS_PATTERN = re.compile(r"[0-9]++(?:(?:[ .\n-]| - |  )[0-9]++)*+(?:[Xx](?![A-Za-z]))?")
_DIGIT_GROUP_PATTERN = re.compile(r"[0-9Xx]+")
# The group lengths in which a number is recognised among other digits, longest first.
_LAYOUTS = [(4, 4, 4, 4, 3), (4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (6, 8, 4)]
_ISSUER_PATTERN = re.compile(r"(?:[46]\d|5[0-8]|2[2-7]|35)\d{14,17}|3[47]\d{13}|3[068]\d{12}")
_SSN_PATTERN = re.compile(r"\d{3}-\d\d-\d{4}")
_CARD_LABEL_PATTERN = re.compile(
    r"(?:card|visa|amex|(?:^|\bmy )ID\b|卡[号號]|银行卡|信用卡|身份[证證])(?:(?!order|订单|单号)\D){0,16}$"
    r"|卡[是为:： ]{0,3}$",
    re.IGNORECASE,
)
# The label must name the number itself: "order no. 4…" does, and "refund my order to 4…" does not.
_REFERENCE_LABEL_PATTERN = re.compile(
    r"(?:order|tracking|invoice|parcel|serial|imei|booking|ticket|transaction|reference|订单|单号|运单|快递|编号|流水号)"
    r"(?:[ _]?(?:number|no\.?|id|code)(?: (?:for|of)(?: (?!card)[a-z]+){1,3})?|号码?)?"
    r"(?: is| was|[是为])?[\s:：#=\"']{0,4}$",
    re.IGNORECASE,
)
_SECURITY_CODE_PATTERN = re.compile(
    r"[ ,，/|\n]{1,3}(?:(?:exp[a-z]{0,7}[ :.]{0,2}|有效期)?\d\d?[/-]\d\d(?:\d\d)?[ ,，/|\n]{1,3}(?P<after_date>\d{3,4})"
    r"|(?P<after_number>\d{3}))(?![\d/%]|[.,]\d| ?(?:[元块]|dollars|euros|pounds|usd|eur|gbp))",
    re.IGNORECASE,
)
_IBAN_START_PATTERN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}[0-9]{2}(?=[ -]?[A-Za-z0-9]{4})")


def find_number_spans(text: str) -> Iterator[Span]:
    """Yield the ranges of the card numbers with their security codes, IBANs, resident IDs and SSNs in `text`."""
    if not _CUE_PATTERN.search(text):
        return
    yield from _find_iban_spans(text)
    for match in _DIGIT_GROUPS_PATTERN.finditer(text):
        if len(match[0]) < 11:
            continue
        for start, end in _list_candidate_spans(match):
            if _is_secret_number(text, start, end):
                yield start, end
                if security_code := _SECURITY_CODE_PATTERN.match(text, end):
                    yield security_code.span(security_code.lastgroup or 0)


def _list_candidate_spans(match: re.Match[str]) -> Iterator[Span]:
    """Yield the ranges of `match`, a sequence of digit groups, that may each be one number."""
    groups = [group.span() for group in _DIGIT_GROUP_PATTERN.finditer(match.string, *match.span())]
    lengths = tuple(end - start for start, end in groups)
    if 13 <= sum(lengths) <= 19 and len(groups) > 1 and max(lengths) < 13 and "." not in match[0]:
        yield match.span()
    for index, (start, end) in enumerate(groups):
        if 13 <= end - start <= 19:
            yield start, end
        elif ssn := _SSN_PATTERN.match(match.string, start):
            yield ssn.span()
        for layout in _LAYOUTS:
            if lengths[index : index + len(layout)] == layout:
                yield start, groups[index + len(layout) - 1][1]


def _is_secret_number(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` is a payment card number, a resident ID or an SSN."""
    preceding_text = text[max(0, start - MAX_LABEL_DISTANCE) : start]
    if re.search(r"(?:[a-z]-?|\d[.-])(?<!card)(?<!visa)(?<!amex)$", preceding_text[-4:].lower()) or re.match(
        r"[A-Za-z\d]|-\d", text[end : end + 2]
    ):
        return False  # part of a longer identifier or of a decimal number
    digits = "".join(_DIGIT_GROUP_PATTERN.findall(text, start, end)).upper()
    if _is_resident_id(digits):
        return True
    is_valid = len(digits) == 9 or bool(_ISSUER_PATTERN.fullmatch(digits) and luhn.is_valid(digits))
    # A labeled number may be mistyped. One of under 15 digits is more likely an ISBN or a bar code.
    is_secret = is_valid or (len(digits) >= 15 and bool(_CARD_LABEL_PATTERN.search(preceding_text)))
    # One order number in ten passes the Luhn check.
    return is_secret and not _REFERENCE_LABEL_PATTERN.search(preceding_text)


def _is_resident_id(digits: str) -> bool:
    """Return whether `digits` has the birth date and check digit of a mainland Chinese resident ID.

    The region is not checked, because `ric.validate` rejects a county that was founded after the birth date.
    """
    if len(digits) != 18 or digits[6:8] not in ("19", "20") or digits[-1] != ric.calc_check_digit(digits):
        return False
    try:
        ric.get_birth_date(digits)
    except ValidationError:
        return False
    return True


def _find_iban_spans(text: str) -> Iterator[Span]:
    """Yield the ranges of the IBANs in `text` that have a valid structure and checksum."""
    for prefix in _IBAN_START_PATTERN.finditer(text):
        pattern = _compile_account_pattern(prefix[0][:2].upper())
        account = pattern and pattern.match(text, prefix.end())
        if account and iban.is_valid(prefix[0] + account[0], check_country=False):
            yield prefix.start(), account.end()


@cache
def _compile_account_pattern(country_code: str) -> re.Pattern[str] | None:
    """Return a pattern for the account part of an IBAN of `country_code`, or None if that country has none."""
    structure = numdb.get("iban").info(country_code)[0][1].get("bban", "")
    length = sum(map(int, re.findall(r"\d+", structure)))
    return re.compile(rf"(?:[ -]?[A-Za-z0-9]){{{length}}}(?![A-Za-z0-9])") if length else None
