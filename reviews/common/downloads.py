"""Streaming download responses, whose memory use does not depend on the file size."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from itertools import batched, chain
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

ROWS_PER_CHUNK = 500
_FORMULA_PREFIX_PATTERN = re.compile(r"'*\s*[=+\-@＝＋－＠]")


def make_csv_response(
    name: str, headings: Sequence[Any], rows: Iterable[Sequence[Any]]
) -> StreamingHttpResponse:
    """Stream `name`.csv with a UTF-8 byte order mark for Excel, escaping text that resembles a formula.

    `rows` is iterated after the view has returned. Datetimes use the time zone that is active now.
    """
    time_zone = timezone.get_current_timezone()
    table = chain([[str(heading) for heading in headings]], rows)
    chunks = (_format_csv_rows(batch, time_zone) for batch in batched(table, ROWS_PER_CHUNK, strict=False))
    return make_download_response(f"{name}.csv", "text/csv; charset=utf-8", chain(["\ufeff"], chunks))


def make_jsonl_response(name: str, records: Iterable[Mapping[str, Any]]) -> StreamingHttpResponse:
    """Stream `name`.jsonl with one line for each of `records`, which is iterated after the view returns."""
    chunks = (
        "".join(f"{_format_json(record)}\n" for record in batch)
        for batch in batched(records, ROWS_PER_CHUNK, strict=False)
    )
    return make_download_response(f"{name}.jsonl", "application/jsonl; charset=utf-8", chunks)


def make_download_response(
    filename: str, content_type: str, chunks: Iterable[str] | Iterable[bytes]
) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename) or ""
    return StreamingHttpResponse(
        chunks, content_type=content_type, headers={"Content-Disposition": disposition}
    )


def _format_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, cls=DjangoJSONEncoder)


def _format_csv_rows(rows: Sequence[Sequence[Any]], time_zone: tzinfo) -> str:
    buffer = io.StringIO()
    # All text is quoted, so that a spreadsheet that splits on semicolons does not split a value.
    csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_format_csv_cell(value, time_zone) for value in row] for row in rows
    )
    return buffer.getvalue()


def _format_csv_cell(value: Any, time_zone: tzinfo) -> Any:
    """Convert `value` to a CSV cell. Prefix an apostrophe to text that a spreadsheet would evaluate."""
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, datetime):
        return f"{value.astimezone(time_zone):%Y-%m-%d %H:%M:%S}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    text = _format_json(value) if isinstance(value, list | dict) else str(value)
    return f"'{text}" if _FORMULA_PREFIX_PATTERN.match(text) else text
