"""Restoration of an archive as a new bot."""

import io
import json
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import batched
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Q

from memories import scheduling
from memories.changes.repeats import link_bot_cards_to_facts
from memories.db.bulk import copy_rows
from memories.exceptions import DomainError
from memories.imports.readers import streams
from memories.models import Action, Bot, Import, ImportStatus
from memories.search import indexer
from reviews.exports.archive.id_remapper import ArchiveRow, IdRemapper
from reviews.exports.archive.tables import (
    ARCHIVE_FORMAT,
    ARCHIVE_TABLES,
    ARCHIVE_VERSION,
    MANIFEST_FILE_NAME,
    ArchiveTable,
)

INDEX_BATCH_SIZE = 1000
MAX_DECOMPRESSED_ARCHIVE_BYTES = 2**40
CORRUPT_ARCHIVE_ERRORS = (
    *streams.DECOMPRESSION_ERRORS,
    *(AttributeError, KeyError, RecursionError, TypeError, ValueError, ValidationError),
    *(DataError, IntegrityError),
)


def restore_archive(file: IO[bytes], file_name: str, actor: str, slug: str = "") -> Bot:
    """Restore the archive `file` atomically, without model calls, and return the new bot.

    `slug` overrides the archived slug. `file_name` and `actor` label the `Import` created for unreflected
    conversations. Raise `DomainError` if the archive is corrupt, is from a later release or cannot be
    restored.
    """
    current_section = MANIFEST_FILE_NAME
    try:
        with zipfile.ZipFile(file) as zip_file:
            streams.check_zip_members(zip_file.infolist(), MAX_DECOMPRESSED_ARCHIVE_BYTES)
            manifest = _read_manifest(zip_file)
            # Tables added after the archive was written stay empty.
            tables = [table for table in ARCHIVE_TABLES if table.name in manifest["tables"]]
            current_section = "bot.jsonl"
            [bot_row] = _read_table_rows(zip_file, ARCHIVE_TABLES[0])
            bot = Bot(**bot_row | {"id": None, "slug": slug or bot_row["slug"]})
            _check_bot_restorable(bot, datetime.fromisoformat(manifest["created_at"]))
            remapper = IdRemapper()
            for table in tables:
                remapper.reserve_id_range(table.model, manifest["tables"][table.name]["last_id"])
            with transaction.atomic():
                for table in tables:
                    current_section = f"{table.name}.jsonl"
                    rows = (
                        row | {"slug": bot.slug} if table.model is Bot else row
                        for row in _read_table_rows(zip_file, table)
                    )
                    row_count = _load_table_rows(table, rows, remapper, bot_row["id"])
                    expected_count = manifest["tables"][table.name]["rows"]
                    if row_count != expected_count:
                        raise ValueError(f"expected {expected_count} rows, found {row_count}")
                current_section = "its foreign keys"
                connection.check_constraints()
                bot = Bot.objects.get(slug=bot.slug)
                _defer_unfinished_reflections(bot, file_name, actor, file.seek(0, io.SEEK_END))
                _index_memories(bot)
                link_bot_cards_to_facts(bot)  # an archive from before 0.2.0 has no provenance links
    except CORRUPT_ARCHIVE_ERRORS as error:
        # Only the exception type is reported, because its message may contain row data.
        raise DomainError(
            f"The file is not a bot archive, or it is corrupt in {current_section} ({type(error).__name__})."
        ) from None
    return bot


def _read_manifest(zip_file: zipfile.ZipFile) -> dict[str, Any]:
    """Return the parsed manifest. Raise `DomainError` for a newer format version or an unknown table."""
    with zip_file.open(MANIFEST_FILE_NAME) as member:
        manifest = json.loads(member.read(streams.MAX_LINE_CHARACTERS))
    if manifest["format"] != ARCHIVE_FORMAT:
        raise ValueError(f"format must be {ARCHIVE_FORMAT!r}")
    if manifest["version"] > ARCHIVE_VERSION:
        raise DomainError(
            f"The archive has format version {manifest['version']}; this release reads up to {ARCHIVE_VERSION}."
        )
    if unknown_names := manifest["tables"].keys() - {table.name for table in ARCHIVE_TABLES}:
        raise _make_newer_archive_error(unknown_names)
    return manifest


def _make_newer_archive_error(unknown_names: set[str]) -> DomainError:
    return DomainError(
        f"The archive is from a later release. Unknown tables or columns: {', '.join(sorted(unknown_names))}. "
        "Upgrade first."
    )


def _check_bot_restorable(bot: Bot, archived_at: datetime) -> None:
    """Raise `DomainError` if the unsaved `bot` has a duplicate slug or an invalid field.

    Also raise it if a bot with the same `hash_key` has an erasure or a purge after `archived_at`.
    """
    if Bot.objects.filter(slug=bot.slug).exists():
        raise DomainError(
            f"A bot with slug {bot.slug!r} already exists. Specify a different slug with --slug."
        )
    try:
        bot.clean_fields()
    except ValidationError as error:
        raise DomainError(
            " ".join(f"{name}: {' '.join(messages)}" for name, messages in error.message_dict.items())
        ) from None
    for source_bot in Bot.objects.filter(hash_key=bot.hash_key):
        created_after_archive = Q(created_at__gt=archived_at)
        if (
            source_bot.erasures.filter(created_after_archive).exists()
            or source_bot.changes.filter(created_after_archive, action=Action.PURGE).exists()
        ):
            raise DomainError(
                f"Bot {source_bot.slug!r} has erased a user or purged a memory since the archive was created, "
                "and restoring it would recreate that data. Export the bot again."
            )


def _read_table_rows(zip_file: zipfile.ZipFile, table: ArchiveTable) -> Iterator[ArchiveRow]:
    """Yield the archived rows of `table`. Raise `DomainError` for an unknown column."""
    columns = {field.attname for field in table.fields}
    with zip_file.open(f"{table.name}.jsonl") as member:
        for line in streams.read_lines(io.TextIOWrapper(member, "utf-8")):
            row = json.loads(line)
            if unknown_names := row.keys() - columns:
                raise _make_newer_archive_error({f"{table.name}.{column}" for column in unknown_names})
            yield row


def _load_table_rows(
    table: ArchiveTable, rows: Iterator[ArchiveRow], remapper: IdRemapper, archived_bot_id: int
) -> int:
    """Insert `rows` into `table` with remapped ids and return the row count.

    A column that is excluded from the archive or newer than it gets its default. Raise `ValueError` if a row
    has a `bot_id` other than `archived_bot_id`.
    """
    fields: list[Any] = list(table.model._meta.concrete_fields)
    model_by_id_column = {
        field.attname: field.related_model or table.model
        for field in fields
        if field.is_relation or field.primary_key
    }
    row_count, database_connection = 0, transaction.get_connection()

    def prepare_row(row: ArchiveRow) -> list[Any]:
        """Count `row`, remap its ids in place, and return its database values in the order of `fields`."""
        nonlocal row_count
        row_count += 1
        if row.get("bot_id", archived_bot_id) != archived_bot_id:
            raise ValueError(f"bot_id must be {archived_bot_id}")
        row.update(
            {
                name: remapper.remap_id(model, row[name])
                for name, model in model_by_id_column.items()
                if name in row
            }
        )
        if table.remap_ids:
            table.remap_ids(row, remapper)
        return [
            field.get_db_prep_save(
                row[field.attname] if field.attname in row else field.get_default(), database_connection
            )
            for field in fields
        ]

    copy_rows(table.model, [field.column for field in fields], map(prepare_row, rows))
    return row_count


def _defer_unfinished_reflections(bot: Bot, file_name: str, actor: str, size_bytes: int) -> None:
    """Cancel `bot`'s unfinished runs and imports, and defer reflection on its unreflected conversations.

    The job queue is not archived. The conversations are attached to a new `Import`, from which an operator
    starts their reflection.
    """
    scheduling.cancel_runs(bot.runs.all())
    bot.imports.filter(status__in=Import.UNFINISHED).update(status=ImportStatus.FAILED)
    bot.conversations.exclude(due_at=None).update(due_at=None)
    unreflected = bot.conversations.unreflected().exclude(
        on_hold=True, imported_by__isnull=False, imported_by__reflection_started_at=None
    )
    if conversation_count := unreflected.count():
        job = bot.imports.create(
            name=file_name[-255:], actor=actor, size=size_bytes, counts={"conversations": conversation_count}
        )
        unreflected.update(on_hold=True, imported_by=job)


def _index_memories(bot: Bot) -> None:
    """Index `bot`'s memories for keyword search, leaving their embeddings to the worker."""
    for batch in batched(bot.memories.iterator(INDEX_BATCH_SIZE), INDEX_BATCH_SIZE, strict=False):
        indexer.index_memories(batch, embed_now=False)
