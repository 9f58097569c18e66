"""Finds credentials that have a machine format: vendor tokens, private keys, URLs and HTTP headers."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise

from memories.text.secrets.spans import MASK, Span

# The detect-secrets plugins whose rules match a token without a label.
DETECTOR_NAMES = [
    "aws.AWSKeyDetector",
    "discord.DiscordBotTokenDetector",
    "github_token.GitHubTokenDetector",
    "gitlab_token.GitLabTokenDetector",
    "jwt.JwtTokenDetector",
    "mailchimp.MailchimpDetector",
    "openai.OpenAIDetector",
    "pypi_token.PypiTokenDetector",
    "sendgrid.SendGridDetector",
    "slack.SlackDetector",
    "square_oauth.SquareOAuthDetector",
    "stripe.StripeDetector",
    "telegram_token.TelegramBotTokenDetector",
]
# Rules see only this much of a candidate, which bounds their backtracking.
MAX_RULE_CHARACTERS = 1000
MIN_RANDOM_CHARACTERS = 28
MIN_CLASS_CHANGE_RATIO = 0.4

_CUE_PATTERN = re.compile(r"[!-~]{16}|-----BEGIN |://|(?:Basic|Bearer|basic|bearer|Token|-u|--user) ")
# Formats that detect-secrets lacks: this product, Dify, model vendors, Alibaba Cloud, Tencent Cloud, Google.
_ADDITIONAL_TOKEN_PATTERN = re.compile(
    r"(?:sk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{16}|hs_(?:bot|admin)_[\w-]{30}|github_pat_\w{30}|xox[a-z]-[\w-]{10}"
    r"|(?:app|dataset)-(?=[a-zA-Z]{0,23}\d)[^\W_]{24}\b|hf_[^\W_]{20}|(?:LTAI|AKID)[^\W_]{12}|AIza[\w-]{30}",
    re.ASCII,
)
_CANDIDATE_PATTERN = re.compile(
    r"(?<![\w-])(?:(?:https://hooks\.slack\.com/[\w/]+|\d{8,10}:[\w-]{30,})|[\w-]++(?:\.[\w-]{6,}+){0,2})",
    re.ASCII,
)
# Most vendors issue a short prefix and a random body, so this also finds formats that no rule lists.
_PREFIXED_TOKEN_PATTERN = re.compile(r"(?:[A-Za-z][A-Za-z0-9]{1,11}[_-]){1,3}(?P<body>[A-Za-z0-9]+)")
_PRIVATE_KEY_PATTERN = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----).)*+-----END [A-Z0-9 ]{1,40}-----"
    r"|(?:(?:\s|\\n)++(?:(?:Proc-Type|DEK-Info): \S+|[A-Za-z0-9+/=]{16,}))*+)",  # a truncated key
    re.DOTALL,
)
_CREDENTIAL_PATTERNS = [
    re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/]{1,200})@"),
    re.compile(
        r"authorization[\"']? ?[:=] ?[\"']?(?:basic|bearer|token) (?P<value>[\w.~+/=-]{6,})",
        re.ASCII | re.IGNORECASE,
    ),
    re.compile(r"[Bb]earer (?P<value>(?=[\w.~+/=-]{0,60}\d|\w{20})[\w.~+/=-]{12,})", re.ASCII),
    re.compile(r"curl [^\n]{0,200}?(?:-u|--user) [\"']?[^\s:]{1,100}:(?P<value>[^\s\"']{3,200})"),
]


def find_token_spans(text: str) -> Iterator[Span]:
    """Yield the ranges of the tokens, private keys and URL or header credentials in `text`."""
    if not _CUE_PATTERN.search(text):
        return
    yield from (match.span() for match in _PRIVATE_KEY_PATTERN.finditer(text))
    for pattern in _CREDENTIAL_PATTERNS:
        yield from (match.span("value") for match in pattern.finditer(text) if MASK not in match["value"])
    for match in _CANDIDATE_PATTERN.finditer(text):
        candidate = match[0][:MAX_RULE_CHARACTERS]
        is_url_path = text[match.start() - 1 : match.start()] == "/"
        if len(candidate) >= 16 and (
            _has_vendor_format(candidate) or (not is_url_path and _is_prefixed_random_token(candidate))
        ):
            yield match.span()


def _has_vendor_format(candidate: str) -> bool:
    """Return whether `candidate` starts with a token in a known format."""
    return any(pattern.match(candidate) for pattern in _load_vendor_patterns())


@cache
def _load_vendor_patterns() -> list[re.Pattern[str]]:
    """Return the patterns of `DETECTOR_NAMES`. The plugins' `verify` methods, which use the network, are not used."""
    patterns = [_ADDITIONAL_TOKEN_PATTERN]
    for detector_name in DETECTOR_NAMES:
        module_name, class_name = detector_name.split(".")
        patterns += getattr(import_module(f"detect_secrets.plugins.{module_name}"), class_name).denylist
    return patterns


def _is_prefixed_random_token(candidate: str) -> bool:
    """Return whether `candidate` is a short prefix and a body too long and irregular for a word or an object id."""
    match = _PREFIXED_TOKEN_PATTERN.match(candidate)
    if not match or len(body := match["body"]) < MIN_RANDOM_CHARACTERS:
        return False
    classes = [(character.isdigit(), character.isupper()) for character in body]
    change_count = sum(first != second for first, second in pairwise(classes))
    return change_count >= MIN_CLASS_CHANGE_RATIO * len(body)
