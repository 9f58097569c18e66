"""Extracts JSON objects from a model reply that may also contain prose, code fences or thinking tags."""

import json
import re
from typing import Any

from memories import limits
from memories.text.normalization import strip_invalid_characters

MAX_PARSE_ATTEMPTS = 200

_OBJECT_START_PATTERN = re.compile(r'\{\s*["}]')
_NESTED_VALUE_PREFIX_PATTERN = re.compile(r'(?:"\s*:|\[|\},)\s*\Z')
_DECODER = json.JSONDecoder(strict=False)  # models emit unescaped newlines inside strings


def strip_thinking_tags(text: str) -> str:
    """Return `text` without its `<think>` or `<thinking>` section.

    Either tag may be missing: some servers omit the opening tag, and a truncated reply lacks the closing tag.
    """
    stripped = text.lstrip()
    if (
        stripped.startswith(("{", "```"))
        and stripped.rstrip().endswith(("}", "```"))
        and "</think>\n" not in stripped
    ):
        return text
    return re.split(r"<think(?:ing)?>", re.split(r"</think(?:ing)?>", text, maxsplit=1)[-1], maxsplit=1)[0]


def extract_json_objects(text: str) -> list[dict[str, Any]]:
    """Return the complete top-level JSON objects in `text`, in order.

    Objects nested in a malformed object are skipped. Raise `DomainError` if the nesting exceeds the depth
    limit.
    """
    text = strip_thinking_tags(text)
    objects, position, has_malformed_object = [], 0, False
    for _attempt in range(MAX_PARSE_ATTEMPTS):
        if not (match := _OBJECT_START_PATTERN.search(text, position)):
            break
        try:
            parsed, position = _DECODER.raw_decode(text, match.start())
        except json.JSONDecodeError as error:
            position, has_malformed_object = max(error.pos, match.end()), True
        except RecursionError:
            raise limits.make_json_depth_error() from None
        except ValueError:  # an integer that exceeds Python's digit limit
            break
        else:
            if not (
                has_malformed_object
                and _NESTED_VALUE_PREFIX_PATTERN.search(text, max(0, match.start() - 40), match.start())
            ):
                objects.append(sanitize_json_strings(limits.check_json_depth(parsed)))
    return objects


def sanitize_json_strings(value: Any) -> Any:
    """Return the JSON `value` with NULs and lone surrogates removed from all its string values."""
    if isinstance(value, str):
        return strip_invalid_characters(value)
    if isinstance(value, list):
        return [sanitize_json_strings(item) for item in value]
    if isinstance(value, dict):
        return {name: sanitize_json_strings(item) for name, item in value.items()}
    return value
