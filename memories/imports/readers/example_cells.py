"""Parsing and formatting of a card's example queries as one table cell."""

import json
import re
from contextlib import suppress

_LIST_MARKER_PATTERN = re.compile(
    r"^(?:[-*–]\s+|[•·●]\s*|\d{1,2}[.．](?!\d)\s*|[(（]?\d{1,2}[)）、]\s*|[①-⑳]\s*)"
)
_INLINE_NUMBER_PATTERN = re.compile(r"(?<![\dA-Za-z(（])(?=[(（]?\d{1,2}(?:[.．](?!\d)|[)）、]))|(?=[①-⑳])")
_SEPARATOR_PATTERN = re.compile(r"[;；|｜]")
# A comma is a separator only after a question ending: 内衣、袜子能退吗 is a single question.
_QUESTION_BOUNDARY_PATTERN = re.compile(
    r"(?<=[?？])(?![?？!！\"”」)）])[\s,，、/]*|(?<=[吗呢])\s*[,，、/]\s*|(?<=[\"”」])\s*[,，、]?\s*(?=[\"“「])"
)
_QUOTED_TEXT_PATTERN = re.compile(r'^["“「]([^"“”「」]*)["”」]$')


def parse_example_cell(cell: str) -> list[str]:
    """Split `cell` into example queries.

    A JSON array of strings is returned as is. Otherwise the first separator present is used: line breaks,
    list numbers, `;` or `|`, question endings.
    """
    cell = cell.strip()
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            if all(isinstance(item, str) for item in json.loads(cell)):
                return json.loads(cell)
    parts = cell.splitlines()
    if len(parts) == 1:
        patterns = [_INLINE_NUMBER_PATTERN] if _LIST_MARKER_PATTERN.match(cell) else []
        for pattern in (*patterns, _SEPARATOR_PATTERN, _QUESTION_BOUNDARY_PATTERN):
            if len(parts := [part for part in pattern.split(cell) if part.strip()]) > 1:
                break
    queries = (
        _QUOTED_TEXT_PATTERN.sub(r"\1", _LIST_MARKER_PATTERN.sub("", part.strip().rstrip(";；,，、")))
        for part in parts
    )
    return [query for query in queries if query]


def format_example_cell(queries: list[str]) -> str:
    """Return `queries` one per line, or as JSON if `parse_example_cell` would misread the lines."""
    cell = "\n".join(queries)
    return cell if parse_example_cell(cell) == queries else json.dumps(queries, ensure_ascii=False)
