"""Finds values that a label, or a request in the preceding message, identifies as secrets.

Masking is permanent, so a value that only its meaning distinguishes from ordinary text is left to reflection.
"""

import re
from collections.abc import Iterator

from memories.text.secrets.spans import MASK, Span

MIN_WORD_PASSWORD_CHARACTERS = 6  # excludes literals, as in show_password=false

# A substring of every label, searched in lower-case text, so that most texts need no other pattern.
_CUE_PATTERN = re.compile(
    r"pass|pw|pin|cv[vc]|otp|code|key|token|secret|ssn|social sec|national id|id card|licen|account|iban|session"
    r"|[码碼钥鑰]|卡密|口令|令牌|护照|身份|驾|银行账|社保"
)
# "Code", "pin" and "secret" are also ordinary nouns, so an unknown modifier ("enamel pin") makes them no label.
_AFTER_DETERMINER_REGEX = r"(?<=\bthe )|(?<=\bmy )|(?<=\byour )|(?<=\ba )"
_UNMODIFIED_REGEX = rf"(?:(?<![a-z] )|{_AFTER_DETERMINER_REGEX})"
# A label may be the end of an identifier, as in PGPASSWORD and newPassword.
_LABEL_PATTERN = re.compile(
    r"(?P<password>pass(?:word|code|phrase|wd)(?![a-z])|(?<![a-z])pwd?(?![a-z])|密[码碼](?![锁箱本])|口令)"
    r"|(?P<abbreviation>(?<![a-z])pass(?![a-z]))"
    rf"|(?P<pin>(?<![a-z-])(?:pin (?:code|number)|card pin|(?-i:PIN)|{_UNMODIFIED_REGEX}pin|cvv2?|cvc)"
    r"(?![a-z])码?|安全码)"
    r"|(?P<code>(?<![a-z])(?:otp|(?:security|verification|one[ -]time|2fa|login|sms|auth[a-z]{0,10}|digit)[ _]code)"
    r"(?![a-z])|[验驗][证證][码碼]|动态码|校验码)"
    rf"|(?P<unqualified_code>(?:^|{_AFTER_DETERMINER_REGEX})code(?![a-z]))"
    r"|(?P<key>(?:(?:api|app|secret|access|private|licen[cs]e|wi-?fi)[ _-]?key"
    rf"|token|(?:api |app |client |{_UNMODIFIED_REGEX})secret(?! \d)|session_?id)(?![a-z])|[密秘私][钥鑰]|令牌|卡密)"
    r"|(?P<document>(?<![a-z])(?:passport|ssn|social security|national id|id card|driv[a-z]{2,4}(?:['’]s)? licen[cs]e"
    r"|bank account|iban)(?: (?:number|no\.?))?|(?:护照|身份[证證]|驾[照驶]证?|银行账[号户]|社保卡?)(?:号码?)?)",
    re.IGNORECASE,
)
_OPENING_REGEX = r"(?:\*\* )?\s{0,3}(?P<quote>\\?[\"'`“‘「『【(（])?"
# What may stand between a label and its value, from the closest to the most distant.
_ADJACENT_PATTERN = re.compile(rf"(?P<link>)(?P<comma>[,，])?{_OPENING_REGEX}")
_ASSIGNMENT_PATTERN = re.compile(
    r"(?: (?:for|of|on|i|you|they)(?: [\w@.'-]{1,40}){1,4}?)?(?:\\?[\"'”*]){0,2}\s{0,3}"
    r"(?P<link>(?:(?:is(?: now| still)?|was|(?:will|should) be|(?:has been |was |is )?(?:re)?set to|to|['’]s)\b"
    r"|(?:我|已经?|应该|好像|一直|现在|[还就也都刚被将会]){0,3}(?:[是为為係]|(?:改|换|设置?|重置)[成为為])了?)\s{0,3}[:：=]?"
    rf"|=>|[:：=>]|-(?= )){_OPENING_REGEX}",
    re.IGNORECASE,
)
_DISTANT_PATTERN = re.compile(
    rf"(?P<link>(?:,? [a-z'’]{{1,12}}){{0,6}}?(?: (?:is|was|be|as|from|it['’]s)\b:?|:(?!/))"
    rf"|[，,]?[一-鿿]{{1,10}}[:：]?){_OPENING_REGEX}",
    re.IGNORECASE,
)
# An identifier that is not a secret, to which a nearby value may belong instead.
_OTHER_SUBJECT_PATTERN = re.compile(
    r"order|e-?mail address|phone number|user ?(?:name|id)|error|coupon|promo|zip|post(?:al )?code|account (?:is|n)"
    r"|单号|订单|手机号|电话|邮箱|[账帐]号|用户名|错误|型号|券",
    re.IGNORECASE,
)
_QUOTED_VALUE_PATTERN = re.compile(r"[^\"'`”’」』】\n]{3,100}?(?=\\?[\"'`”’」』】])")
_PASSWORD_PATTERN = re.compile(r"[!-~]{3,200}")
_MIXED_SCRIPT_PASSWORD_PATTERN = re.compile(r"[一-鿿]{1,4}[!-~]{3,60}+(?![一-鿿])")
_DIGITS_REGEX = r"\d(?:[ -]?\d){2,7}"
_VALUE_PATTERNS = {
    "pin": re.compile(rf"{_DIGITS_REGEX}(?![A-Za-z\d]|[.-]\d)"),
    "code": re.compile(
        rf"(?:(?:G-)?{_DIGITS_REGEX}|(?=[A-Za-z]{{0,7}}\d)[A-Za-z\d]{{4,8}})(?![A-Za-z\d@]|[.-]\d)"
    ),
    "unqualified_code": re.compile(r"\d{3}[ -]?\d{3}(?![A-Za-z\d@]|[ .-]\d)"),
    "key": re.compile(r"(?=[\w.+/=-]{0,60}\d|\w{20})[\w.+/=-]{7,}[\w=]", re.ASCII),
    "document": re.compile(r"[A-Za-z]{0,2}\d(?:[ -]?\d){5,21}[A-Za-z]?(?![A-Za-z\d])"),
}
_VALUE_BEFORE_LABEL_PATTERN = re.compile(
    r"(?<![!-~])(?P<value>(?=[!-~]{0,30}\d)[!-~]{4,60})(?: is (?:my|your|the) (?:\w+ )?| ?就?是[我你您]的\w{0,2})$",
    re.IGNORECASE,
)
# Measurements such as "8-20 characters" and "60秒" describe a secret.
_MEASUREMENT_PATTERN = re.compile(
    r"[\d~-]{1,5} ?(?:[位个秒次天年元]|分钟|(?:char|digit|letter|time|second|minute|day)(?:acter)?s\b)|24/7",
    re.IGNORECASE,
)
_CONTACT_PATTERN = re.compile(r"[\w.+-]+@[\w.-]+\.[a-z]+|\+?\d{10,}")
_WORD_PATTERN = re.compile(r"(?:[A-Za-z][a-z'-]*|[A-Z]+)!*")

_BARE_REPLY_PATTERN = re.compile(
    r"\s*+(?:(?:ok|okay|sure|yes|好的?)[,，]? ?)?(?:it['’]?s |it is |是)?"
    rf"(?P<value>{_DIGITS_REGEX}|(?=[!-~]{{0,199}}\d)[!-~]{{3,200}}?)[.。]?\s*+",
    re.IGNORECASE,
)
_CLAUSE_BREAK_PATTERN = re.compile(r"(?<=[.!?,;])\s(?!please\W*$)|(?<=[。！？，；\n])")
_REQUEST_PATTERN = re.compile(
    r"[?？]|\b(?:please|enter|type|provide|send|tell|give|share|confirm|need|what|which|how)\b"
    r"|[请請吗呢几]|输入|提供|告诉|发[给我一]|多少|什么",
    re.IGNORECASE,
)
# The text before and after a label that is the object of a request, as in "Enter the 6-digit code we sent".
_OBJECT_PREFIX_PATTERN = re.compile(
    r"(?:^|\b(?:what(?: is|['’]s)|enter|type|provide|send|tell|give|share|confirm|need|have)(?: me| us)? )"
    r"(?:(?:your|the) (?:[\w-]+ ){0,2})?(?:\d-)?$"
    r"|(?:^(?:请问|请把)?(?:[你您]的\w{0,4})?|(?:输入|提供|告诉我|发给?我|发一下|回复)\w{0,10})$",
    re.IGNORECASE,
)
_OBJECT_SUFFIX_PATTERN = re.compile(
    r"(?:是?(?:多少|什么)?[呢吗]?|发给?我|告诉我)\W*$"
    r"|,? (?:we|you|i|that|sent|for|from|on|to|so|here|below|again|please)\b",
    re.IGNORECASE,
)
# A request whose object is the secret of an earlier clause: "I sent a code. Please enter it."
_ELLIPTICAL_REQUEST_PATTERN = re.compile(
    r"\b(?:what is|enter|type|send|tell me|give me|share|read|provide|confirm) it\b"
    r"|(?:输入|提供|告诉我|发给?我|回复|查收)(?:一下)?\W*$",
    re.IGNORECASE,
)


def find_labeled_spans(text: str) -> Iterator[Span]:
    """Yield the ranges of the values in `text` that are next to the label of a secret."""
    if not _CUE_PATTERN.search(text.lower()):
        return
    for label in _LABEL_PATTERN.finditer(text):
        if span := _find_value_after_label(label):
            yield span
        elif label.lastgroup in ("password", "pin", "code") and (
            match := _VALUE_BEFORE_LABEL_PATTERN.search(text, max(0, label.start() - 80), label.start())
        ):
            yield match.span("value")


def _find_value_after_label(label: re.Match[str]) -> Span | None:
    """Return the range of the value that follows `label`, a match of `_LABEL_PATTERN`, or None."""
    text = label.string
    for pattern in (_ASSIGNMENT_PATTERN, _ADJACENT_PATTERN, _DISTANT_PATTERN):
        separator = pattern.match(text, label.end())
        if not separator or _MEASUREMENT_PATTERN.match(text, separator.end()):
            continue
        start = separator.end()
        if text.startswith(MASK, start):
            return None
        # The value may start a new clause, so only its own form can show that it is a secret.
        is_distant = pattern is _DISTANT_PATTERN or bool(separator.groupdict().get("comma"))
        if is_distant and _OTHER_SUBJECT_PATTERN.search(separator[0]):
            continue
        if label.lastgroup in _VALUE_PATTERNS:
            match = _VALUE_PATTERNS[label.lastgroup].match(text, start)
            value = match[0] if match and (not is_distant or re.search(r"\d{4}", match[0])) else ""
        else:
            value = _extract_password(label, separator, is_distant=is_distant)
        if value and MASK not in value:
            return start, start + len(value)
    return None


def _extract_password(label: re.Match[str], separator: re.Match[str], *, is_distant: bool) -> str:
    """Return the password that follows `label` and `separator`, or "" if the value there is not one.

    `is_distant` means that a comma or other words separate them. The value then needs both letters and digits.
    """
    text, start, link = label.string, separator.end(), separator["link"].strip().lower()
    is_assigned = bool(link) and not is_distant and label.lastgroup == "password"
    if is_assigned and separator["quote"] and (quoted := _QUOTED_VALUE_PATTERN.match(text, start)):
        return quoted[0]
    match = _PASSWORD_PATTERN.match(text, start) or (
        is_assigned and _MIXED_SCRIPT_PASSWORD_PATTERN.match(text, start)
    )
    value = re.split(r"</|[;&](?=\w+=)", match[0])[0].rstrip(".,;:?)}\"'`") if match else ""
    if len(value) < 3 or value.lower().startswith(("http://", "https://")):
        return ""
    if (link == "to" or not is_assigned) and _CONTACT_PATTERN.fullmatch(value):
        return ""  # the email address or phone number that the password is sent to
    if is_distant or label.lastgroup == "abbreviation":
        is_mixed = len(value) >= 6 and re.search(r"\d", value) and re.search("[a-z]", value)
        return value if is_mixed else ""
    if _WORD_PATTERN.fullmatch(value):
        # In English prose, only the meaning of the word distinguishes "is sunshine" from "is unavailable".
        is_outside_prose = link == "=" or (is_assigned and not label[0].isascii())
        return value if is_outside_prose and len(value) >= MIN_WORD_PASSWORD_CHARACTERS else ""
    return value if link or (value[0].isalnum() and re.search(r"\d", value)) else ""


def find_reply_span(text: str, question: str) -> Span | None:
    """Return the range of the value in `text` if it is a bare reply to a `question` that asks for a secret."""
    reply = _BARE_REPLY_PATTERN.fullmatch(text)
    if not reply or MASK in text or not _LABEL_PATTERN.search(question):
        return None
    clauses = _CLAUSE_BREAK_PATTERN.split(question.replace("*", "").strip())
    request = next(filter(_REQUEST_PATTERN.search, reversed(clauses)), clauses[-1]).strip()
    if _OTHER_SUBJECT_PATTERN.search(request):
        return None
    is_implied = _ELLIPTICAL_REQUEST_PATTERN.search(request) and len(reply["value"]) >= 4
    return reply.span("value") if is_implied or _has_label_as_object(request) else None


def _has_label_as_object(request: str) -> bool:
    """Return whether the clause `request` asks for a secret itself, as "What is your passport number?" does.

    A clause that only mentions one, such as "When does your passport expire?", does not.
    """
    return any(
        _OBJECT_PREFIX_PATTERN.search(request[: label.start()])
        and _OBJECT_SUFFIX_PATTERN.match(request, label.end())
        for label in _LABEL_PATTERN.finditer(request)
    )


def has_label(text: str) -> bool:
    """Return whether `text` names a kind of secret, such as "password" or "验证码"."""
    return bool(_LABEL_PATTERN.search(text))


def strip_label(text: str) -> str:
    """Return the value that `text` assigns to a label: "x1" for "my password is x1".

    Return "" if `text` is only a label, and `text` itself if it has no assignment.
    """
    if _LABEL_PATTERN.fullmatch(text):
        return ""
    for label in _LABEL_PATTERN.finditer(text):
        if separator := _ASSIGNMENT_PATTERN.match(text, label.end()):
            return text[separator.end() :]
    return text
