"""Reproduces the masking of releases up to 0.1.2, whose message digests are hashes of its output.

It is used only to recognise reposts of those messages, never to mask. Its output must not change.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

MASK = "[masked]"

# Matches, in lower case, every text in which a pattern below can find a label or a secret.
_CUE_PATTERN = re.compile(
    r"pass(?!e|ion)|pw|pin(?![a-z])|cv[vc]|otp| code|key|token|secret|ssn|social sec|national id|id card|licen"
    r"|bank acc|iban|bearer|码|碼|钥|口令|令牌|护照|身份|驾|银行账|社保|://|sk-|sk_|rk-|rk_|hs_|app-|dataset-|gh._"
    r"|github_|xox|akia|asia|ltai|aiza|eyj"
)
_NUMBER_CUE_PATTERN = re.compile(r"\d[\d .-]{10}")
_PASSWORD_LABEL_REGEX = (
    r"(?<![a-z])(?:pass(?:word|code|phrase|wd)|pwd?|(?<![a-z] )pass(?= ?[:：=]))(?![a-z])"
    r"|密[码碼](?![锁箱本])|口令"
)
_PIN_LABEL_REGEX = r"(?<![a-z-])(?:pin(?: code| number)?|cvv2?|cvc)(?![a-z])|安全码"
_ONE_TIME_CODE_LABEL_REGEX = (
    r"(?<![a-z])(?:otp|(?:security|verification|one-time|2fa|login|sms) code)(?![a-z])|验证码|驗證碼|动态码"
)
_KEY_LABEL_REGEX = (
    r"(?<![a-z])(?:(?:api|secret|access|private)[ _-]?key|(?:access|auth|api)?token|secret(?! \d))(?![a-z])"
    r"|[密秘私]钥|令牌"
)
_DOCUMENT_LABEL_REGEX = (
    r"(?:(?<![a-z])(?:passport|ssn|social security|national id|id card|driv\w+(?:['’]s)? licen[cs]e|bank account|iban)"
    r"(?: (?:number|no\.?))?|(?:护照|身份[证證]|驾[照驶]证?|银行账[号户]|社保卡?)(?:号码?)?)"
)
# The text between a secret's label and its value: " for my account is ", "我改成了", ": ".
_LABEL_SEPARATOR_REGEX = (
    r"(?: (?:for|of|on|i)(?: [\w@.'-]{1,40}){1,4}?)?[\"'”*]{0,2}\s{0,3}"
    r"(?P<link>(?:(?:is(?: now| still)?|was|(?:will|should) be|to|(?<=['’])s)\b"
    r"|(?:我|已经?|应该|好像|一直|现在|[还就也都刚被]){0,3}(?:[是为為係]|(?:改|换|设置?|重置)[成为])了?)\s{0,3}[:：=]?"
    r"|=>|[:：=]|-(?= ))"
)
_SECRET_CHARACTER_REGEX = "[!-~０-９Ａ-Ｚａ-ｚ]"
_QUOTED_VALUE_REGEX = r"(?<=[\"'`“‘「【])(?P<quoted>[^\"'`”’」】\n]{3,100})(?=[\"'`”’」】])"
_PIN_DIGITS_REGEX = r"\d(?: ?\d){2,7}"


def _compile_labeled_value_pattern(label_regex: str, value_regex: str) -> re.Pattern[str]:
    """Compile a pattern for a label and its value, with the groups `link` (the separator) and `value`."""
    # A comma may start a new clause, so a value after one must contain both letters and digits.
    comma_regex = r"(?:[,，](?= ?(?=[!-~]{0,20}\d)(?=[!-~]{0,20}[a-z])[!-~]{6}))?"
    value_prefix_regex = rf"{comma_regex}(?:\*\* )?\s{{0,3}}[\"'`“‘「【(（]?"
    return re.compile(
        rf"(?:{label_regex})(?:['’](?=s ))?(?:{_LABEL_SEPARATOR_REGEX})?{value_prefix_regex}(?P<value>{value_regex})",
        re.IGNORECASE,
    )


_LABELED_PASSWORD_PATTERN = _compile_labeled_value_pattern(
    _PASSWORD_LABEL_REGEX, rf"{_QUOTED_VALUE_REGEX}|{_SECRET_CHARACTER_REGEX}{{3,200}}"
)
# Secrets other than passwords have a known format, which excludes "the pin is bent" and "the API key is
# optional".
_LABELED_SECRET_PATTERNS = [
    _compile_labeled_value_pattern(_PIN_LABEL_REGEX, rf"{_PIN_DIGITS_REGEX}(?![a-z\d]|[.-]\d)"),
    _compile_labeled_value_pattern(
        _ONE_TIME_CODE_LABEL_REGEX,
        rf"(?:{_PIN_DIGITS_REGEX}|(?=[a-z]{{0,7}}\d)[a-z\d]{{4,8}}|(?-i:[A-Z]{{4,8}}))(?![a-z\d@]|[.-]\d)",
    ),
    _compile_labeled_value_pattern(_KEY_LABEL_REGEX, r"(?a:(?=[\w.+/=-]{0,60}\d|\w{20})[\w.+/=-]{7,}[\w=])"),
    _compile_labeled_value_pattern(_DOCUMENT_LABEL_REGEX, r"[a-z]{0,2}\d(?:[ -]?\d){5,21}[a-z]?(?![a-z\d])"),
]
_TRAILING_LABEL_PATTERN = re.compile(
    rf"(?<!{_SECRET_CHARACTER_REGEX})(?P<value>(?={_SECRET_CHARACTER_REGEX}{{0,30}}\d){_SECRET_CHARACTER_REGEX}{{4,100}})"
    rf"(?: is my (?:\w+ )?| ?就?是我的\w{{0,2}}?)(?:{_PASSWORD_LABEL_REGEX}|{_PIN_LABEL_REGEX}|"
    rf"{_ONE_TIME_CODE_LABEL_REGEX})",
    re.IGNORECASE,
)
# Measurements such as "8-20 characters" and "60秒" describe a secret and are not masked.
_MEASUREMENT_PATTERN = re.compile(
    r"[\d~-]{1,5} ?(?:[位个秒次天]|分钟|(?:char|digit|letter|time|second|minute|day)(?:acter)?s\b)|24/7",
    re.IGNORECASE,
)
_SECRET_LABEL_PATTERN = re.compile(
    "|".join(
        [
            _PASSWORD_LABEL_REGEX,
            _PIN_LABEL_REGEX,
            _ONE_TIME_CODE_LABEL_REGEX,
            _KEY_LABEL_REGEX,
            _DOCUMENT_LABEL_REGEX,
        ]
    ),
    re.IGNORECASE,
)
_NON_SECRET_REQUEST_PATTERN = re.compile(
    r"[.!?。！？\n].*(?:order|e-?mail|phone number|user ?(?:name|id)|单号|手机号|邮箱|账号)",
    re.IGNORECASE | re.DOTALL,
)
# Words that can follow "my password is" without being the password.
_PASSWORD_STATE_WORDS = frozenset(
    "wrong incorrect invalid correct right fine okay lost forgotten gone reset stolen weak strong secure safe long "
    "short broken sent valid empty blank unknown different case-sensitive optional mandatory here there this that "
    "again now yet below above none null".split()
)
_API_KEY_PATTERN = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
    r"|(?<![A-Za-z0-9_-])(?:(?:sk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{16,}|hs_(?:bot|admin)_[\w-]{30,}"
    r"|(?:app|dataset)-(?=[A-Za-z0-9]{0,23}\d)[A-Za-z0-9]{24}\b|gh[pousr]_\w{30,}|github_pat_\w{30,}"
    r"|xox[abprs]-[\w-]{10,}|(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?<=Bearer )[\w.~+/=-]{20,}",
    re.ASCII,
)
_URL_PASSWORD_PATTERN = re.compile(r"(://[^\s:/@]{1,100}:)[^\s/@]{1,200}(?=@)")
_LONG_NUMBER_PATTERN = re.compile(
    r"(?:(?<![\dA-Za-z-])|(?<=(?i:card|visa|amex)))"
    r"(?:\d{17}[\dXx]|\d{13,19}|\d{4}(?:[ .-]\d{4}){3}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{5}"
    r"|\d{6} \d{8} \d{3}[\dXx]|\d{3}-\d\d-\d{4})"
    r"(?![\dA-Za-z]|-\d)"
)
_CARD_LABEL_PATTERN = re.compile(
    r"(?:card|visa|amex|(?:^|\bmy )ID\b|卡号?|身份[证證])(?:(?!order|订单|单号)\D){0,16}$", re.IGNORECASE
)
_ORDER_LABEL_PATTERN = re.compile(
    r"(?:order|tracking|invoice|parcel|serial|imei|booking|ticket|transaction|订单|单号|运单|快递|编号|流水号)"
    r"(?:(?!card|with|using|pa(?:id|y)|[卡付用]|身份)\D){0,16}$",
    re.IGNORECASE,
)


def list_legacy_variants(texts: Sequence[str], previous_text: str) -> list[set[str]]:
    """Return the forms in which each of `texts`, consecutive messages after `previous_text`, may have been stored.

    Masking depended on the rest of the request: the whole conversation, one turn, or one message.
    """
    all_text = "\n".join([previous_text, *texts]).lower()
    has_cue = _CUE_PATTERN.search(all_text) or _NUMBER_CUE_PATTERN.search(all_text)
    context = mask_legacy_conversation([previous_text, *texts]) if has_cue else [previous_text, *texts]
    if context[1:] == list(texts):
        return [set() for _text in texts]
    variants = [{text} for text in context[1:]]
    for start in range(len(texts)):
        for end in (start + 1, start + 2):
            window = mask_legacy_conversation([context[start][-120:], *texts[start:end]])
            for index, text in enumerate(window[1:], start):
                variants[index].add(text)
    return variants


def mask_legacy_conversation(messages: Iterable[str]) -> list[str]:
    """Return the consecutive `messages` of one conversation with their secrets replaced by `MASK`.

    Also masks an unlabeled reply to a request for a secret, and other occurrences of a detected value.
    """
    secrets: set[str] = set()
    masked_messages: list[str] = []

    def mask_value(match: re.Match[str], value: str, start: int) -> str:
        """Return the matched text with `value`, which is at offset `start` of the message, masked."""
        if not value or value.startswith(MASK) or _MEASUREMENT_PATTERN.match(match.string, start):
            return match[0]
        secrets.add(value)
        return match.string[match.start() : start] + MASK + match.string[start + len(value) : match.end()]

    for text in messages:
        if (
            masked_messages
            and _is_unlabeled_secret_candidate(text.strip())
            and _is_secret_request(masked_messages[-1][-120:])
        ):
            secrets.add(text.strip())
            text = MASK
        text = _URL_PASSWORD_PATTERN.sub(rf"\1{MASK}", _API_KEY_PATTERN.sub(MASK, text))
        text = _LONG_NUMBER_PATTERN.sub(
            lambda match: mask_value(match, _extract_secret_number(match), match.start()), text
        )
        if _SECRET_LABEL_PATTERN.search(text):
            text = _LABELED_PASSWORD_PATTERN.sub(
                lambda match: mask_value(match, _extract_password(match), match.start("value")), text
            )
            for pattern in (*_LABELED_SECRET_PATTERNS, _TRAILING_LABEL_PATTERN):
                text = pattern.sub(
                    lambda match: mask_value(match, match["value"], match.start("value")), text
                )
        masked_messages.append(text)
    return _mask_repeated_secrets(masked_messages, secrets)


def _mask_repeated_secrets(texts: list[str], secrets: set[str]) -> list[str]:
    """Return `texts` with every occurrence of the 100 longest distinctive `secrets` masked."""
    # A short or alphabetic value, such as a PIN, may also be a price or an ordinary word.
    distinctive_secrets = sorted(
        (value for value in secrets if len(value) >= 6 and not value.isalpha()), key=len, reverse=True
    )
    if not distinctive_secrets:
        return texts
    # The lookarounds prevent a match inside a longer number.
    secret_pattern = re.compile(rf"(?<!\d)(?:{'|'.join(map(re.escape, distinctive_secrets[:100]))})(?!\d)")
    return [secret_pattern.sub(MASK, text) for text in texts]


def _is_unlabeled_secret_candidate(text: str) -> bool:
    """Return whether `text` is a single token of 3 to 200 password characters with a digit."""
    return bool(re.fullmatch(rf"{_SECRET_CHARACTER_REGEX}{{3,200}}", text) and re.search(r"\d", text))


def _is_secret_request(question: str) -> bool:
    """Return whether `question` mentions a secret and does not then ask for something else.

    "I have reset your password. What is your order number?" is not a request for a secret.
    """
    mentions = list(_SECRET_LABEL_PATTERN.finditer(question))
    return bool(mentions) and not _NON_SECRET_REQUEST_PATTERN.search(question, mentions[-1].end())


def _extract_password(match: re.Match[str]) -> str:
    """Return the password in a `match` of `_LABELED_PASSWORD_PATTERN`, or "" if the value is not one."""
    separator = (match["link"] or "").strip().lower()
    if match["quoted"] and separator:
        return match["quoted"]
    value = match["value"].partition(" ")[0].rstrip(".,;:?)}\"'")
    if len(value) < 3 or MASK in value or value.lower().startswith(("http://", "https://")):
        return ""
    if separator == "to" and re.fullmatch(r"[\w.+-]+@[\w.-]+\.[a-z]+|\+?\d{10,}", value):
        return ""  # the email address or phone number that the password is sent to
    if re.fullmatch(r"[A-Za-z][a-z'-]*!*", value):
        # An alphabetic word is a password only if it follows an explicit separator and ends the clause.
        end, word = match.start("value") + len(value), value.lower().rstrip("!")
        clause_continues = re.match(r" \w", match.string[end : end + 2])
        is_state_word = word in _PASSWORD_STATE_WORDS or word.endswith(("ed", "ing"))
        return "" if separator in ("", "to", "-") or clause_continues or is_state_word else value
    return value if separator or (value[0].isalnum() and re.search(r"\d", value)) else ""


def _extract_secret_number(match: re.Match[str]) -> str:
    """Return the number in `match` if it is a payment card, resident ID or SSN, and otherwise ""."""
    preceding_text = match.string[max(0, match.start() - 40) : match.start()]
    digits = re.sub(r"[ .-]", "", unicodedata.normalize("NFKC", match[0]))
    if _is_resident_id(digits):
        return match[0]
    if _ORDER_LABEL_PATTERN.search(preceding_text):
        return ""  # one order number in ten passes the Luhn check
    is_ssn = len(digits) == 9
    return (
        match[0]
        if is_ssn or _CARD_LABEL_PATTERN.search(preceding_text) or _is_payment_card_number(digits)
        else ""
    )


def _is_payment_card_number(digits: str) -> bool:
    """Return whether `digits` has a known issuer prefix and length, and passes the Luhn check."""
    if not re.fullmatch(r"(?:4|5[1-5]|2[2-7]|35|6[025])\d{14,18}|3[47]\d{13}", digits):
        return False
    luhn_terms = (
        sum(divmod(int(digit) * (1 + index % 2), 10)) for index, digit in enumerate(reversed(digits))
    )
    return sum(luhn_terms) % 10 == 0


def _is_resident_id(digits: str) -> bool:
    """Return whether `digits` is a mainland Chinese ID: region, birth date, serial and ISO 7064 checksum."""
    if not re.fullmatch(r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx]", digits):
        return False
    values = (10 if character in "Xx" else int(character) for character in reversed(digits))
    return sum(value * 2**index for index, value in enumerate(values)) % 11 == 1
