"""Rule-based comparison of two statements by their quantities, identifiers and negation.

Text similarity cannot do this: 穿M码 and 穿L码 are 90% similar and contradict each other.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from memories.text.language import HAN_RANGES

_MONTH_REGEX = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
)
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_MULTIPLIER_BY_SUFFIX = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10_000, "w": 10_000}
_HAN_NUMERAL_REGEX = "[零一二两三四五六七八九十百千万]"
_NUMBER_WORDS = {
    **{
        word: str(value)
        for value, word in enumerate(
            "one two three four five six seven eight nine ten eleven twelve".split(), 1
        )
    },
    **{"twenty": "20", "thirty": "30", "forty": "40", "fifty": "50"},
}
# Words that mark a nearby number as a quantity.
_QUANTITY_CONTEXT_REGEX = (
    r"\b(?:budget|size|price|cost|spend|pay|limit|salary|income|rent|height|weigh|waist|age\b|quantity|max|min"
    r"|usd|eur|gbp|rmb|cny|(?:under|over|below|above|least|most|than|up to|around|about|of) \d)|[$£€¥]"
    r"|预算|[尺鞋]码|[价额薪租围]|工资|收入|身高|体重|年龄|数量|超过|低于|高于|以[内下上]|左右|最[多少高低]"
)
_QUANTITY_CONTEXT_PATTERN = re.compile(_QUANTITY_CONTEXT_REGEX)
_SIZE_CONTEXT_PATTERN = re.compile(r"size|wear|[码穿]")
# The unit or noun after a quantity: "2 cats", "16gb", "三个".
_UNIT_PATTERN = re.compile(
    r" ?(?:[%+元块个只件位名口台岁码斤米寸人次天年杯份张箱盒瓶辆套双条本间晚克升度倍折]"
    r"|公[斤里分]|厘米|小时|分钟|[美欧]元)"
    r"|[ -]?(?!(?:is|was|has|and|or|to|for|in|on|at|with|from|not|now|\w+ing|\w+ed)\b)[a-z]"
)
_IDENTIFIER_REGEX = "|".join(
    [
        # Dates, times and addresses.
        r"\d{4}[-/.]\d{1,2}(?:[-/.]\d{1,2})?(?!\d)|\d{1,2}/\d{1,2}(?:/\d{2,4})?",
        r"\d{1,2}:\d\d|\d+ ?[ap]m\b|\d+(?:st|nd|rd|th)\b|\d+(?= (?:[a-z]+ ){1,2}(?:street|st|road|rd|avenue|lane)\b)",
        rf"\b{_MONTH_REGEX} \d+|\d+ {_MONTH_REGEX}(?![a-z])"
        r"|\b(?:in|since|born|until) (?:19|20)\d\d\b|(?:19|20)\d\d ?年",
        rf"(?:\d+|{_HAN_NUMERAL_REGEX}{{1,9}}) ?(?:[月日号点室楼栋层路期]|单元)",
        rf"(?:周|星期|礼拜)[一二三四五六]|第(?:\d+|{_HAN_NUMERAL_REGEX}+)",
        # Numbers that are identifiers.
        r"(?:\b(?:order|no|number|id|ticket|invoice|case|room|flat|flight|seat|account|model|version|phone|zip|postcode"
        r"|ending(?: in)?|booking|tracking|ref|reference|sku|code|parcel|member|bus"
        r"|line|route|gate)(?! \d\d? [a-z]+s\b)"
        r"|#|订单|工单|快递|商品|包裹|[单编尾型账卡工员]号|电话|手机|号码|邮编)"
        r"(?: is|是|为)?[ .:#]{0,3}[a-z-]{0,20}\d[a-z\d-]*",
        r"(?<![a-z\d])(?!usd|eur|gbp|rmb|cny|[ue][ksu]\d)[a-z]+-?\d[a-z\d-]*|(?<![\d.,])(?:0\d+|\d{9,}|\d{3,}(?:-\d+){2,})",
    ]
)
# Matches product models such as "iPhone 15" and "Windows 11", but not "Budget 500" or "USD 500".
_PRODUCT_MODEL_PATTERN = re.compile(
    rf"(?:(?<=\S) ?\b|(?<=[^\x00-\x7f])|^(?=[a-z]))(?!(?i:{_QUANTITY_CONTEXT_REGEX})|UK|US|EU)[a-z]?[A-Z][A-Za-z]+ \d+"
)
_TOKEN_PATTERN = re.compile(
    rf"(?P<name>{_IDENTIFIER_REGEX})"
    rf"|(?P<number>\d+(?:,\d{{3}})*(?:\.\d+)?(?:[kw](?![a-z])|[百千万]+)?|{_HAN_NUMERAL_REGEX}{{1,12}})"
    r"|(?P<size>(?<![a-z\d'’])(?:x*[sl]|m|small|medium|large)(?![a-z]))"
    r"|(?P<negation>\b(?:not|no longer|no|never|non)\b|不再"
    r"|不(?![锈错过少仅但])|没|未(?!来)|无(?![锡线论])|(?<![特分区级类性个识])别(?![墅人的]))"
    rf"|(?P<word>[{HAN_RANGES}]|[^\W\d_{HAN_RANGES}]+|[$£€¥%+#])"
)
_NORMALIZATION_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"can(?:no|['’])t", "can not"),
    (r"won['’]t", "will not"),
    (r"n['’]t\b", " not"),
    (r"\bdislik", "not lik"),
    (r"\bchildren\b", "child"),
    (rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b", lambda match: _NUMBER_WORDS[match[0]]),
    # An upper or lower bound is not a negation.
    (r"\bnot? (?:more than|over|above|(?:to )?exceed)\b", "at most"),
    (r"不[能要得]?(?:超过|高于)", "最多"),
    (r"不[能要得]?(?:低于|少于)", "最少"),
    (r"无需要?", "不需要"),
    (r"(?<=\d)号(?=.{0,3}鞋)|(?<=鞋\d\d)号|(?<=鞋.\d\d)号", "码"),
    (r"现在|目前|用户|改[成为]?", ""),
]
_STOP_WORDS = {*"do doe did a an the is now anymore any i my user".split(), *"了的是为我"}


class _ParsedStatement(NamedTuple):
    words: tuple[str, ...]  # with "#" for each quantity
    identifiers: frozenset[str]

    quantities: tuple[str, ...]
    is_negated: bool


@lru_cache(maxsize=20_000)
def _parse_statement(text: str) -> _ParsedStatement:
    """Split `text` into normalized words, identifier numbers, quantities and a negation flag."""
    text = unicodedata.normalize("NFKC", text)
    text = _PRODUCT_MODEL_PATTERN.sub(lambda match: re.sub(r" (?=\d)", "", match[0]), text).casefold()
    for pattern, replacement in _NORMALIZATION_RULES:
        text = re.sub(pattern, replacement, text)
    words: list[str] = []
    identifiers: set[str] = set()
    quantities, has_negation = [], False
    for token in _TOKEN_PATTERN.finditer(text):
        if token.lastgroup == "negation":
            has_negation = not has_negation
        elif quantity := _parse_quantity(token):
            quantities.append(quantity)
            if words[-1:] != ["#"]:
                words.append("#")
        elif token.lastgroup in ("name", "number"):
            identifiers.update(number.lstrip("0") for number in re.findall(r"\d+", token[0]))
            words.append(token[0])
        elif (word := {"has": "have"}.get(token[0], re.sub(r"(?<=..)s$", "", token[0]))) not in _STOP_WORDS:
            words.append(word)
    return _ParsedStatement(tuple(words), frozenset(identifiers), tuple(quantities), has_negation)


def _parse_quantity(token: re.Match[str]) -> str | None:
    """Return the normalized quantity or size in `token`, or None if it is neither.

    A number is a quantity only if it has a unit or a quantity word nearby. Otherwise it may be a tracking
    number, a phone number or part of a name such as 三亚.
    """
    start, end = token.span()
    context = token.string[max(0, start - 30) : end + 12]
    if token.lastgroup == "size":
        return token[0] if _SIZE_CONTEXT_PATTERN.search(context) else None
    if token.lastgroup != "number":
        return None
    has_unit = _UNIT_PATTERN.match(token.string, end)
    has_quantity_context = _QUANTITY_CONTEXT_PATTERN.search(context) and token[0] not in _HAN_DIGITS
    return f"{_parse_number(token[0]):.15g}" if has_unit or has_quantity_context else None


def _parse_number(number: str) -> float:
    """Return the value of an Arabic or Chinese numeral: "5,000", "5k" and "五千" all give 5000."""
    total, pending_value, last_multiplier = 0.0, 0.0, 1
    for part in re.findall(r"[\d.]+|\D", number.replace(",", "")):
        if multiplier := _MULTIPLIER_BY_SUFFIX.get(part):
            total = (
                (total + pending_value or 1) * multiplier
                if multiplier > last_multiplier
                else total + (pending_value or 1) * multiplier
            )
            pending_value, last_multiplier = 0, multiplier
        elif part == "零":
            last_multiplier = 10
        else:
            pending_value = pending_value * 10 + (_HAN_DIGITS.get(part) or float(part))
    return total + pending_value * max(1, last_multiplier // 10)  # 三千五 is 3,500


def is_negated(text: str) -> bool:
    """Return whether `text` contains an odd number of negations."""
    return _parse_statement(text).is_negated


def is_value_change(old: str, new: str) -> bool:
    """Return whether `old` and `new` contradict each other only by a quantity or a negation.

    Identifiers and dates are not quantities.
    """
    first, second = _parse_statement(old), _parse_statement(new)
    if first.words != second.words or first.words in ((), ("#",)):
        return False
    if first.is_negated != second.is_negated:
        return first.quantities == second.quantities  # "not size M" is consistent with "size L"
    return not first.is_negated and first.quantities != second.quantities


def has_different_identifiers(old: str, new: str) -> bool:
    """Return whether `old` and `new` each have an order number, model or date that the other lacks."""
    first, second = _parse_statement(old).identifiers, _parse_statement(new).identifiers
    return bool(first - second) and bool(second - first)


def has_same_values(old: str, new: str) -> bool:
    """Return whether `old` and `new` have the same quantities, identifiers, dates and negation."""
    first, second = (_parse_statement(re.sub(r"\bwithout\b", "not", text)) for text in (old, new))
    are_values_equal = (
        sorted(first.quantities) == sorted(second.quantities) and first.identifiers == second.identifiers
    )
    return are_values_equal and first.is_negated == second.is_negated
