"""The `import_conversations` command."""

import codecs
import io
import shutil
import sys
import tempfile
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories import limits
from memories.exceptions import DomainError
from memories.imports import cost_estimate, importer, report
from memories.imports.readers import table_formats
from memories.imports.readers.file_reader import FileReader
from memories.imports.records import ImportedConversation, ImportOptions, RecordError
from memories.management.arguments import COMMAND_LINE_ACTOR, get_bot_by_slug
from memories.models import Bot, Import, ImportStatus, Role

COLUMN_NAMES = [name for columns in table_formats.COLUMN_ALIASES_BY_FORMAT.values() for name in columns]


class Command(BaseCommand):
    help = "Import conversations, mem0 memories or experience cards. Exits 1 if any record could not be read."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", help="JSON, JSON Lines, CSV, XLSX or text, also as .gz or .zip; - for standard input"
        )
        parser.add_argument("--bot", required=True)
        parser.add_argument(
            "--consent", choices=["granted"], help="declare that every user in the file has granted consent"
        )
        parser.add_argument(
            "--reflect", action="store_true", help="queue reflection immediately; consumes tokens"
        )
        parser.add_argument("--dry-run", action="store_true", help="print the records without storing them")
        parser.add_argument("--user", dest="user_id", default="", help="user id for records that have none")
        parser.add_argument(
            "--encoding", type=_parse_encoding_argument, help="such as gbk (default: detected)"
        )
        parser.add_argument("--date-order", choices=["dmy", "mdy"], help="for dates such as 01/02/2025")
        parser.add_argument("--table", choices=["log", "cards"], help="table format (default: detected)")
        parser.add_argument(
            "--column",
            type=_parse_column_argument,
            action="append",
            default=[],
            metavar="NAME=HEADING",
            help=", ".join(COLUMN_NAMES),
        )
        parser.add_argument(
            "--role", type=_parse_role_argument, action="append", default=[], metavar="NAME=user|assistant"
        )

    def handle(self, *, file: str, bot: str, reflect: bool, dry_run: bool, **arguments: Any) -> None:
        """Import `file` into `bot`, or only print its records if `dry_run`. Raise CommandError if any is invalid."""
        arguments |= {
            "consent": bool(arguments["consent"]),
            "columns": dict(arguments["column"]),
            "roles": dict(arguments["role"]),
        }
        options = ImportOptions(
            **{
                field.name: arguments[field.name]
                for field in fields(ImportOptions)
                if arguments.get(field.name)
            }
        )
        target_bot = get_bot_by_slug(bot)
        try:
            if options.user_id:
                limits.check_external_id(options.user_id)
            with _open_input_file(file) as source:
                if dry_run:
                    error_count = self.print_records(FileReader(source, target_bot.zone, options))
                else:
                    error_count = self.import_file(
                        target_bot, Path(file).name, source, options, reflect=reflect
                    )
        except DomainError as error:
            raise CommandError(str(error)) from None
        if error_count:
            raise CommandError(f"Invalid records: {error_count:,}. Fix them and import the file again.")

    def print_records(self, reader: FileReader) -> int:
        """Print valid records to stdout and invalid ones to stderr, and return the number of invalid records."""
        error_count = 0
        for record in reader:
            if isinstance(record, RecordError):
                self.stderr.write(str(record))
                error_count += 1
            elif isinstance(record, ImportedConversation):
                self.stdout.write(f"conversation {record.conversation_id!r} of user {record.user_id!r}")
                for message in record.messages:
                    self.stdout.write(f"  {message.created_at or '-'} {message.role}: {message.content!r}")
            else:
                user_suffix = f" of user {record.user_id!r}" if record.user_id else ""
                self.stdout.write(f"{record.issue_type or record.kind}{user_suffix}: {record.text!r}")
        return error_count

    def import_file(
        self, bot: Bot, file_name: str, source: IO[bytes], options: ImportOptions, *, reflect: bool
    ) -> int:
        """Import `source` into `bot` in this process, print a summary and return the number of invalid records.

        Raise `DomainError` if the import fails.
        """
        job = importer.create_import(
            bot, file_name, COMMAND_LINE_ACTOR, options, source.seek(0, io.SEEK_END), ImportStatus.RUNNING
        )
        importer.FileImporter(job, source, lambda record_error: self.stderr.write(str(record_error))).run()
        if job.counts or not job.error:
            self.print_summary(job, options, reflect=reflect)
        if job.error:
            raise DomainError(job.error)
        return job.counts.get("bad", 0)

    def print_summary(self, job: Import, options: ImportOptions, *, reflect: bool) -> None:
        """Print the counts and estimated reflection cost of `job`, and queue the reflection if `reflect`."""
        added_summary = ", ".join(
            f"{job.counts.get(key, 0):,} {key}" for key in ("conversations", "messages", "memories")
        )
        self.stdout.write(f"{job.get_format_display() or job.name}: added {added_summary}.")
        for label, count in report.get_skipped_counts(job):
            self.stdout.write(f"Skipped {count:,}: {label.lower()}.")
        if job.counts.get("no_consent") and not options.consent:
            self.stdout.write("If these users have granted consent, pass --consent granted.")
        # Repeating the command with --reflect also starts the reflection deferred by earlier imports of the file.
        deferred_imports = job.bot.imports.filter(name=job.name, size=job.size, reflection_started_at=None)
        for deferred_import in deferred_imports.order_by("pk") if reflect else [job]:
            if cost := cost_estimate.estimate_reflection_cost(deferred_import):
                self.stdout.write(
                    f"Reflecting on {cost.conversation_count:,} conversations takes "
                    f"about {cost.total_tokens:,} tokens in {cost.call_count:,} model calls."
                )
                if reflect:
                    cost_estimate.start_import_reflection(deferred_import, COMMAND_LINE_ACTOR)
                self.stdout.write(
                    "Reflection is queued."
                    if reflect
                    else "Start it on the Import page, or run again with --reflect."
                )


@contextmanager
def _open_input_file(path: str) -> Iterator[IO[bytes]]:
    """Yield `path`, or stdin for "-", as a seekable file. Unseekable input is copied to a temporary file."""
    try:
        source = sys.stdin.buffer if path == "-" else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
    with source, tempfile.TemporaryFile() as seekable_copy:
        if not source.seekable():
            shutil.copyfileobj(source, seekable_copy)
        yield source if source.seekable() else seekable_copy


def _parse_encoding_argument(name: str) -> str:
    """Return the canonical codec name for `name`. Raise `ArgumentTypeError` if it is unknown."""
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ArgumentTypeError(f"unknown encoding {name!r}") from None


def _parse_column_argument(text: str) -> tuple[str, str]:
    """Parse NAME=HEADING into (column name, heading). Raise `ArgumentTypeError` for an unknown column."""
    name, _separator, heading = text.partition("=")
    if name not in COLUMN_NAMES:
        raise ArgumentTypeError(f"expected NAME=HEADING, where NAME is one of {', '.join(COLUMN_NAMES)}")
    return name, heading


def _parse_role_argument(text: str) -> tuple[str, str]:
    """Parse NAME=ROLE into (speaker name, role). Raise `ArgumentTypeError` if either is invalid."""
    name, _separator, role = text.rpartition("=")
    if not name or role not in Role.values:
        raise ArgumentTypeError("expected NAME=user or NAME=assistant")
    return name, role
