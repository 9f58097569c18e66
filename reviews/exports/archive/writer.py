"""Streaming writer of a bot archive: a ZIP file with a manifest and one JSON Lines file per table."""

import io
import json
import zipfile
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from memories.models import Bot
from reviews.exports.archive.tables import (
    ARCHIVE_FORMAT,
    ARCHIVE_TABLES,
    ARCHIVE_VERSION,
    MANIFEST_FILE_NAME,
    ArchiveTable,
)

ROW_BATCH_SIZE = 2000


class _ZipOutputBuffer(io.RawIOBase):
    """Write-only buffer for `zipfile` output, so that the archive can be streamed before it is complete."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        """Return the buffered bytes and clear the buffer."""
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


def stream_archive(bot: Bot) -> Iterator[bytes]:
    """Yield `bot`'s archive in chunks.

    Unless a transaction is already open, all tables are read from one REPEATABLE READ snapshot.
    """
    output_buffer, is_outermost_transaction = _ZipOutputBuffer(), not connection.in_atomic_block
    with (
        transaction.atomic(),
        zipfile.ZipFile(output_buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as zip_file,
    ):
        if is_outermost_transaction:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        manifest: dict[str, Any] = {
            "format": ARCHIVE_FORMAT,
            "version": ARCHIVE_VERSION,
            "created_at": timezone.now(),
            "tables": {},
        }
        for table in ARCHIVE_TABLES:
            row_count = 0
            with zip_file.open(f"{table.name}.jsonl", "w", force_zip64=True) as member:
                for row_count, row in enumerate(table.get_rows(bot).iterator(ROW_BATCH_SIZE), 1):
                    member.write(_encode_json(row) + b"\n")
                    if row_count % ROW_BATCH_SIZE == 0:
                        yield output_buffer.drain()
            manifest["tables"][table.name] = {"rows": row_count, "last_id": _get_last_sequence_value(table)}
        zip_file.writestr(MANIFEST_FILE_NAME, _encode_json(manifest, indent=2))
    yield output_buffer.drain()


def _get_last_sequence_value(table: ArchiveTable) -> int:
    """Return the last id allocated for `table`, or 0 if there is none.

    The largest row id is insufficient: conflict groups and tombstones reference ids that have no row.
    """
    if not table.has_auto_id:
        return 0
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [table.model._meta.db_table]
        )
        return cursor.fetchone()[0] or 0


def _encode_json(value: Any, indent: int | None = None) -> bytes:
    # DjangoJSONEncoder truncates timestamps to milliseconds, which would change comparisons between them.
    return json.dumps(value, ensure_ascii=False, indent=indent, default=_serialize_non_json_value).encode()


def _serialize_non_json_value(value: Any) -> str:
    """Return a date or datetime in ISO 8601 format, and any other `value` as `str(value)`."""
    return value.isoformat() if isinstance(value, date) else str(value)
