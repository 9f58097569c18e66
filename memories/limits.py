"""Input limits, and checks that raise DomainError with the limit in the message."""

import re
from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.text.normalization import strip_invalid_characters

MAX_MESSAGE_CHARACTERS = 100_000
MAX_CONVERSATION_MESSAGES = 5_000
MAX_REFLECTION_OUTPUT_CHARACTERS = 100_000  # of an external reflection
MAX_ID_CHARACTERS = 255
MAX_JSON_DEPTH = 50
MAX_UPLOAD_BYTES = 2**30
MAX_DECOMPRESSED_BYTES = 8 * 2**30  # of a ZIP or gzip file
MAX_COMPRESSION_RATIO = 200  # decompressed to compressed size; chat logs reach about 20
VALID_YEARS = range(1970, 2201)
MAX_UTC_OFFSET = timedelta(hours=15, minutes=59)  # PostgreSQL's limit

# Dify sends the name of a variable that it cannot resolve.
_UNRESOLVED_VARIABLE_PATTERN = re.compile(
    r"(?:\{\{.*\}\}|sys\.(?:user_id|conversation_id|workflow_run_id|user|query))", re.DOTALL
)


def check_external_id(value: str) -> str:
    """Return `value`, a caller's user, conversation or turn id, unchanged.

    Raise DomainError if it is blank, too long, not storable, or a placeholder that unrelated users would share.
    """
    stripped = value.strip()
    if not stripped:
        raise DomainError(_("An id cannot be blank."))
    if len(value) > MAX_ID_CHARACTERS:
        raise DomainError(
            _("The id has %(count)s characters; the limit is %(limit)s.")
            % {"count": len(value), "limit": MAX_ID_CHARACTERS}
        )
    if strip_invalid_characters(value) != value:
        raise DomainError(_("An id cannot contain a NUL character or an unpaired surrogate."))
    if stripped == "DEFAULT-USER":
        raise DomainError(
            _("DEFAULT-USER is Dify's shared id for anonymous users. Send a unique id for each user.")
        )
    if _UNRESOLVED_VARIABLE_PATTERN.fullmatch(stripped):
        raise DomainError(_("The id is a template variable that was not filled in."))
    return value


def is_valid_timestamp(timestamp: datetime) -> bool:
    """Return whether the year of `timestamp` is in `VALID_YEARS` and its offset within `MAX_UTC_OFFSET`."""
    return timestamp.year in VALID_YEARS and abs(timestamp.utcoffset() or timedelta()) <= MAX_UTC_OFFSET


def _make_limit_error(message: str, count: int, limit: int) -> DomainError:
    return DomainError(message % {"count": f"{count:,}", "limit": f"{limit:,}"})


def check_message_count(message_count: int) -> None:
    """Raise DomainError if `message_count` exceeds `MAX_CONVERSATION_MESSAGES`."""
    if message_count > MAX_CONVERSATION_MESSAGES:
        message = _("The message count, %(count)s, exceeds the limit of %(limit)s per conversation.")
        raise _make_limit_error(message, message_count, MAX_CONVERSATION_MESSAGES)


def check_message_limits(texts: list[str]) -> None:
    """Raise DomainError if a conversation's `texts` are too many or one exceeds `MAX_MESSAGE_CHARACTERS`."""
    check_message_count(len(texts))
    if (max_length := max(map(len, texts), default=0)) > MAX_MESSAGE_CHARACTERS:
        message = _("A message has %(count)s characters; the limit is %(limit)s.")
        raise _make_limit_error(message, max_length, MAX_MESSAGE_CHARACTERS)


def check_reflection_output_length(text: str) -> None:
    """Raise DomainError if `text` exceeds `MAX_REFLECTION_OUTPUT_CHARACTERS`."""
    if len(text) > MAX_REFLECTION_OUTPUT_CHARACTERS:
        message = _("The reflection output has %(count)s characters; the limit is %(limit)s.")
        raise _make_limit_error(message, len(text), MAX_REFLECTION_OUTPUT_CHARACTERS)


def make_json_depth_error() -> DomainError:
    return DomainError(_("JSON may be nested at most %(limit)s levels deep.") % {"limit": MAX_JSON_DEPTH})


def check_json_depth(parsed: Any) -> Any:
    """Return the JSON value `parsed`. Raise DomainError if it is nested deeper than `MAX_JSON_DEPTH`."""
    level = [parsed]
    for _depth in range(MAX_JSON_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return parsed
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise make_json_depth_error()
