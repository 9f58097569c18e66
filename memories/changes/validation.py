"""Validation and normalization of memory content, for every source of memories."""

from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.models import IssueType, Kind, Memory
from memories.text.normalization import collapse_whitespace, make_comparison_key, strip_invalid_characters
from memories.text.secrets import mask_secrets

MAX_MEMORY_CHARACTERS = 10_000
MAX_TAGS = 20
MAX_EXAMPLE_QUERIES = 12
MAX_EXAMPLE_QUERY_CHARACTERS = 200
DETAIL_KEYS_BY_KIND: dict[str, tuple[str, ...]] = {
    Kind.EXPERIENCE: ("correct_approach", "applicable_scenario", "example_queries", "always_include"),
    Kind.REVIEW: ("conclusion", "actions", "unresolved", "key_facts"),
}


def normalize_memory(memory: Memory) -> None:
    """Sanitize and mask the content of `memory` in place, and set `text_key`. Does not save.

    Raise DomainError if the text is blank, a limit is exceeded, or a card field is invalid.
    """
    memory.text = _sanitize_value(memory.text)
    memory.tags = list(dict.fromkeys(filter(None, _sanitize_value(memory.tags))))
    allowed_keys = DETAIL_KEYS_BY_KIND.get(memory.kind, ())
    memory.details = {
        name: _sanitize_value(value)
        for name, value in memory.details.items()
        if name in allowed_keys and value
    }
    if examples := validate_example_queries(memory.details.pop("example_queries", [])):
        memory.details["example_queries"] = examples
    if memory.details.get("always_include", True) is not True:
        raise DomainError(_("always_include must be true or false."))
    if not memory.text:
        raise DomainError(_("text must not be blank."))
    if len(memory.full_text) > MAX_MEMORY_CHARACTERS:
        raise DomainError(
            _("The memory has %(count)s characters in text, details and tags; the limit is %(limit)s.")
            % {"count": f"{len(memory.full_text):,}", "limit": f"{MAX_MEMORY_CHARACTERS:,}"}
        )
    if len(memory.tags) > MAX_TAGS:
        raise DomainError(
            _("tags has %(count)s items; the limit is %(limit)s.")
            % {"count": len(memory.tags), "limit": MAX_TAGS}
        )
    if memory.kind == Kind.EXPERIENCE:
        check_issue_type(memory.issue_type)
    else:
        memory.issue_type = ""
    memory.text_key = memory.bot.compute_digest("text", make_comparison_key(memory.text))


def normalize_example_queries(queries: Iterable[str]) -> list[str]:
    """Return `queries` masked and on one line each, without blanks and duplicates."""
    unique_queries: dict[str, str] = {}
    for query in queries:
        normalized = collapse_whitespace(_sanitize_value(query))
        if key := make_comparison_key(normalized):
            unique_queries.setdefault(key, normalized)
    return list(unique_queries.values())


def validate_example_queries(queries: object) -> list[str]:
    """Return `queries` normalized. Raise `DomainError` unless it is a list of strings within the limits."""
    if not (isinstance(queries, list) and all(isinstance(query, str) for query in queries)):
        raise DomainError(_("example_queries must be a list of strings."))
    normalized = normalize_example_queries(queries)
    if len(normalized) > MAX_EXAMPLE_QUERIES:
        raise DomainError(
            _("A card has at most %(limit)s example questions, not %(count)s.")
            % {"limit": MAX_EXAMPLE_QUERIES, "count": len(normalized)}
        )
    if any(len(query) > MAX_EXAMPLE_QUERY_CHARACTERS for query in normalized):
        raise DomainError(
            _("An example question has at most %(limit)s characters.")
            % {"limit": MAX_EXAMPLE_QUERY_CHARACTERS}
        )
    return normalized


def check_issue_type(issue_type: str) -> None:
    """Raise DomainError unless `issue_type` is an `IssueType` value."""
    if issue_type not in IssueType.values:
        raise DomainError(_("issue_type must be one of %(types)s.") % {"types": ", ".join(IssueType.values)})


def _sanitize_value(value: Any) -> Any:
    """Return `value` with each string in it masked, trimmed and stripped of invalid characters, recursively."""
    if isinstance(value, str):
        return mask_secrets(strip_invalid_characters(value)).strip()
    if isinstance(value, list):
        return [_sanitize_value(item) for item in value]
    if isinstance(value, dict):
        return {name: _sanitize_value(item) for name, item in value.items()}
    return value
