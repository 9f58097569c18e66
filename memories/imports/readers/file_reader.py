"""Format detection and streaming of records from any importable file."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import tzinfo
from functools import partial
from itertools import islice
from typing import IO

from django.utils.translation import gettext as _

from memories import limits
from memories.capture.content import clean_message
from memories.capture.inputs import get_speaker_name
from memories.exceptions import DomainError
from memories.imports.readers import json_formats, streams, table_formats, tables, text_format
from memories.imports.readers.json_stream import JsonRecordStream, is_probably_json
from memories.imports.readers.row_sorter import FragmentSorter
from memories.imports.readers.values import ValueParser
from memories.imports.records import (
    AmbiguousFileError,
    ConversationFragment,
    ImportedConversation,
    ImportOptions,
    ImportRecord,
    RecordError,
    RecordLocation,
)
from memories.models import Import, Role
from memories.text.normalization import strip_invalid_characters

Format = Import.Format
GZIP_SIGNATURE = b"\x1f\x8b"
FORMAT_SAMPLE_CHARACTERS = 50_000
# Fraction of the progress assigned to the phase after reading, in which fragments are merged and stored.
SORTING_PROGRESS_FRACTION = 0.7

_CHATGPT_MEMBER_PATTERN = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")
_DATA_MEMBER_PATTERN = re.compile(r"(?:^|/)(?!\.)[^/]+\.(?:jsonl?|ndjson|csv|tsv|xlsx|txt)$", re.IGNORECASE)
_ALL_COLUMN_ALIASES = {
    **table_formats.COLUMN_ALIASES_BY_FORMAT[Format.LOG],
    **table_formats.COLUMN_ALIASES_BY_FORMAT[Format.CARDS],
}


class FileReader:
    """Single-use iterable of the records in a file, whose format is detected from its content.

    An invalid record is yielded as a `RecordError`. An error that affects the whole file raises
    `DomainError`.
    """

    def __init__(
        self, file: IO[bytes], zone: tzinfo, options: ImportOptions, *, max_records: int | None = None
    ) -> None:
        """Prepare to read the seekable `file`, interpreting naive timestamps in `zone`.

        `max_records` limits the number of records or rows read.
        """
        self.file, self.options, self.max_records = file, options, max_records
        self.size_bytes = file.seek(0, io.SEEK_END)
        self.value_parser = ValueParser(zone, options)
        self.on_progress: Callable[[float], None] = lambda fraction: None
        # Set during iteration.
        self.format = ""
        self.encoding = ""
        self.table: tables.ImportTable | None = None
        self.is_complete = True  # False if reading stopped at max_records

    def __iter__(self) -> Iterator[ImportRecord]:
        """Yield each conversation, memory or `RecordError` in the file. Raise `DomainError` if it has none.

        Self-contained records come first, in file order. Conversations that span several rows or records
        follow, merged.
        """
        with closing(FragmentSorter()) as sorter:
            record_count = 0
            for record_count, record in enumerate(islice(self._read_records(), self.max_records), 1):
                if isinstance(record, ConversationFragment):
                    sorter.add(record)
                else:
                    yield _validate_record(record)
                if record_count % 100 == 0:
                    self.on_progress(
                        self.get_progress_fraction()
                        * (1 - SORTING_PROGRESS_FRACTION if sorter.added_count else 1)
                    )
            if not record_count:
                raise DomainError(_("The file contains no records."))
            self.is_complete = record_count != self.max_records
            for record in sorter:
                yield _validate_record(record)
                self.on_progress(
                    1 - SORTING_PROGRESS_FRACTION * (1 - sorter.yielded_count / sorter.added_count)
                )

    def get_progress_fraction(self) -> float:
        """Return the fraction of the file's bytes read so far, from 0 to 1."""
        return min(1, self.file.tell() / self.size_bytes)

    def _read_records(self) -> Iterator[ImportRecord]:
        """Yield the file's unvalidated records, decompressing a gzip or ZIP file as needed.

        A conversation that spans several rows or records is yielded as unmerged fragments. Raise
        `DomainError` if the file is corrupt or ambiguous.
        """
        try:
            if streams.has_file_signature(self.file, GZIP_SIGNATURE):
                yield from self._read_gzip()
            elif streams.has_file_signature(self.file, tables.ZIP_SIGNATURE) and not tables.is_workbook(
                self.file
            ):
                yield from self._read_zip()
            else:
                yield from self._read_uncompressed_file(self.file)
        except streams.DECOMPRESSION_ERRORS:
            raise streams.make_corrupt_archive_error() from None
        except AmbiguousFileError as error:
            raise DomainError(str(RecordError.from_exception(RecordLocation(1), error))) from None

    def _read_gzip(self) -> Iterator[ImportRecord]:
        """Yield the records of the gzip file, enforcing the limit on its decompressed size."""
        self.file.seek(0)
        with gzip.open(self.file) as gzip_file:
            yield from self._read_uncompressed_file(
                io.BufferedReader(streams.SizeLimitedStream(gzip_file, self.size_bytes))
            )

    def _read_zip(self) -> Iterator[ImportRecord]:
        """Yield the records of the ZIP file's data files, after checking their size and encryption."""
        with streams.open_zip(self.file) as zip_file:
            members = _select_zip_members(zip_file)
            streams.check_zip_members(members)
            for member in members:
                with zip_file.open(member) as file:
                    yield from self._read_uncompressed_file(
                        file, strip_invalid_characters(member.filename[-60:]) if len(members) > 1 else ""
                    )

    def _read_uncompressed_file(self, file: IO[bytes], member_name: str = "") -> Iterator[ImportRecord]:
        """Yield the records of `file` as JSON, a text transcript or a table, whichever is detected.

        `member_name` is the ZIP member name to include in JSON record locations.
        """
        if not streams.has_file_signature(file, tables.ZIP_SIGNATURE, tables.XLS_SIGNATURE):
            with streams.open_text_stream(file, self.options.encoding) as text_stream:
                self.encoding, sample = (
                    text_stream.encoding,
                    text_stream.read(FORMAT_SAMPLE_CHARACTERS).lstrip("\ufeff"),
                )
                text_stream.seek(0)
                if is_probably_json(sample):
                    yield from self._read_json(JsonRecordStream(text_stream, self.encoding, member_name))
                    return
                if sample[:1000].count("\x00") > 20:  # binary content, such as an image
                    raise _make_unknown_format_error()
                if self._is_transcript(sample):
                    self.format = Format.TEXT
                    yield from text_format.parse_text_transcripts(
                        streams.read_lines(text_stream), sample, self.encoding, self.value_parser
                    )
                    return
        yield from self._read_table(file)

    def _is_transcript(self, sample: str) -> bool:
        """Return True if `sample`, the start of the file, has speaker labels and is not a table."""
        if self.options.table or not text_format.detect_roles(sample, self.value_parser):
            return False
        # A CSV cell can also contain speaker labels, so recognized headings take precedence.
        with tables.open_table(
            io.BytesIO(strip_invalid_characters(sample).encode()), _ALL_COLUMN_ALIASES, "utf-8"
        ) as table:
            return len(table.mapping) < 2

    def _read_json(self, stream: JsonRecordStream) -> Iterator[ImportRecord]:
        """Yield a parsed record, or a `RecordError`, for each record in the JSON values of `stream`."""
        for item in stream:
            if isinstance(item, RecordError):
                yield item
                continue
            for location, value in json_formats.unwrap_records(*item):
                yield _read_record_or_error(location, partial(self._parse_json_record, location, value))

    def _parse_json_record(self, location: RecordLocation, value: object) -> ImportRecord:
        """Parse `value`, and set `self.format` from the first record that parses."""
        record_format, record = json_formats.parse_json_record(location, value, self.value_parser)
        self.format = self.format or record_format
        return record

    def _read_table(self, file: IO[bytes]) -> Iterator[ImportRecord]:
        """Yield a record, fragment or `RecordError` per row, and set `self.table` and `self.format`."""
        with tables.open_table(file, _ALL_COLUMN_ALIASES, self.encoding) as table:
            if not table.headings:
                return
            if len(table.headings) < 2:
                raise _make_unknown_format_error()
            self.table = table
            self.format = self.options.table or table_formats.detect_table_format(table.headings)
            self._map_columns(table)
            for row in table.read_rows():
                location, cells = RecordLocation(row.line_number), {name: row[name] for name in table.mapping}
                parse_record = partial(
                    table_formats.parse_table_row, self.format, location, cells, self.value_parser
                )
                yield (
                    RecordError(location, row.error)
                    if row.error
                    else _read_record_or_error(location, parse_record)
                )

    def _map_columns(self, table: tables.ImportTable) -> None:
        """Set `table.mapping` from the detected columns, overridden by `options.columns`.

        Raise `DomainError` if a selected heading or a required column is missing.
        """
        table.columns = table_formats.COLUMN_ALIASES_BY_FORMAT[self.format]
        detected_indexes = table_formats.resolve_ambiguous_columns(
            self.format, table.headings, tables.match_columns(table.headings, table.columns)
        )
        selected_headings = {
            name: heading for name, heading in self.options.columns.items() if name in table.columns
        }
        selected_indexes = {
            name: table.get_column_index(heading) for name, heading in selected_headings.items() if heading
        }
        table.mapping = selected_indexes | {
            name: index
            for name, index in detected_indexes.items()
            if name not in selected_headings and index not in selected_indexes.values()
        }
        table.require_columns(*table_formats.get_missing_columns(self.format, table.mapping))


def _read_record_or_error(location: RecordLocation, parse_record: Callable[[], ImportRecord]) -> ImportRecord:
    """Return `parse_record()`, or a `RecordError` at `location` if it raises `DomainError`.

    `AmbiguousFileError` is re-raised with `location` set.
    """
    try:
        return parse_record()
    except AmbiguousFileError as error:
        error.location = location
        raise
    except DomainError as error:
        return RecordError.from_exception(location, error)


def _validate_record(record: ImportRecord) -> ImportRecord:
    """Clean the messages of `record`, drop the blank ones, and return it.

    Return a `RecordError` if it exceeds a message limit or has several speakers. A message that cleaning made
    blank is kept, because it may be stored under its original text.
    """
    try:
        if isinstance(record, ImportedConversation):
            messages = [
                message
                for message in map(clean_message, record.messages)
                if message.content.strip() or message.original_content
            ]
            turn_messages = [message for message in messages if message.role != Role.TOOL]
            record.messages = messages if turn_messages else []
            limits.check_message_limits([message.content for message in turn_messages])
            get_speaker_name(turn_messages)
    except DomainError as error:
        return RecordError.from_exception(record.location, error)
    return record


def _select_zip_members(zip_file: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return ChatGPT's conversation files, or else the only data file in `zip_file`.

    Raise `DomainError` for a bot archive, or if the number of data files is not 1.
    """
    members = sorted(zip_file.infolist(), key=lambda member: member.filename)
    if chatgpt_members := [member for member in members if _CHATGPT_MEMBER_PATTERN.search(member.filename)]:
        return chatgpt_members
    if "hindsight-archive.json" in zip_file.namelist():
        raise DomainError(_("The file is a bot archive. Restore it with the import_bot command."))
    data_members = [member for member in members if _DATA_MEMBER_PATTERN.search(member.filename)]
    if len(data_members) != 1:
        raise DomainError(
            _("A ZIP file must contain ChatGPT's conversations.json, or exactly one file to import.")
        )
    return data_members


def _make_unknown_format_error() -> DomainError:
    return DomainError(
        _("Unknown file format. Expected JSON, a table with headings, or lines that start with “User:”.")
    )
