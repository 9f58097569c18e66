"""Reads the secrets that a raw model reply reports, and removes them from replies and the run's trace."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

_KEYWORD_FIELDS = {"op", "kind", "basis", "urgency", "issue_type"}
_STRING_REGEX = r'"(?:[^"\\]|\\.)*+"?'
_STRING_PATTERN = re.compile(_STRING_REGEX, re.DOTALL)
_VALUE_PATTERN = re.compile(rf"{_STRING_REGEX}|\d+", re.DOTALL)
# The closing delimiters are optional, because a reply may be truncated.
_SECRETS_FIELD_PATTERN = re.compile(
    rf'("secrets"\s*:\s*)(\[(?:{_STRING_REGEX}|[^\]"])*+\]?|\{{(?:{_STRING_REGEX}|[^}}"])*+\}}?|{_STRING_REGEX}|\d+)',
    re.DOTALL,
)


def find_reported_secrets(reply: str) -> list[str]:
    """Return the values of the `secrets` fields in `reply`, which need not be valid JSON."""
    return [
        secret
        for match in _SECRETS_FIELD_PATTERN.finditer(reply)
        for literal in _VALUE_PATTERN.findall(match[2])
        if (secret := literal if literal.isdigit() else _decode_string(literal))
    ]


def remove_secrets_field(reply: str) -> str:
    """Return `reply` with an empty list as the value of each `secrets` field."""
    return _SECRETS_FIELD_PATTERN.sub(r"\1[]", reply)


def mask_reply(reply: str, mask_text: Callable[[str], str]) -> str:
    """Return `reply` after `mask_text`, which is also applied to the decoded value of each JSON string."""

    def mask_literal(match: re.Match[str]) -> str:
        value = _decode_string(match[0])
        masked_value = mask_text(value)
        return match[0] if masked_value == value else json.dumps(masked_value, ensure_ascii=False)

    return mask_text(_STRING_PATTERN.sub(mask_literal, reply))


def _decode_string(literal: str) -> str:
    """Return the value of the JSON string `literal`, which may be unterminated, or "" if it is invalid."""
    for candidate in (literal, f'{literal}"'):
        with suppress(ValueError):
            return json.loads(candidate, strict=False).encode(errors="ignore").decode()
    return ""


def mask_fields(value: Any, mask_text: Callable[[str], str]) -> Any:
    """Return a copy of the parsed model reply `value` with `mask_text` applied to its strings, recursively.

    Fields in `_KEYWORD_FIELDS` are unchanged.
    """
    if isinstance(value, BaseModel):
        names = value.model_fields_set - _KEYWORD_FIELDS
        return value.model_copy(update={name: mask_fields(getattr(value, name), mask_text) for name in names})
    if isinstance(value, list):
        return [mask_fields(item, mask_text) for item in value]
    return mask_text(value) if isinstance(value, str) else value
