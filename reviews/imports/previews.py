"""Preview of the first records of an uploaded file."""

from dataclasses import dataclass
from typing import Any

from django.utils.functional import Promise

from memories.exceptions import DomainError
from memories.imports import uploads
from memories.imports.readers import table_formats
from memories.imports.readers.file_reader import FileReader
from memories.imports.records import ImportedConversation, ImportedMemory, ImportOptions, RecordError
from memories.models import Import, IssueType, Kind
from memories.text.normalization import strip_invalid_characters
from memories.text.secrets import mask_conversation_secrets, mask_secrets
from reviews.imports.forms import COLUMN_LABELS, NO_COLUMN

MAX_PREVIEW_RECORDS = 1000
MAX_CONVERSATIONS_SHOWN = 3
MAX_MESSAGES_SHOWN = 4
MAX_ROWS_SHOWN = 8


@dataclass
class PreviewColumn:
    """State of one column selector on the preview page."""

    name: str
    label: str | Promise
    detected_heading: str  # heading currently mapped to this column
    selected_heading: str  # the operator's selection: a heading, NO_COLUMN, or "" for automatic
    is_missing: bool


class ImportPreview:
    """Counts and masked samples of the first `MAX_PREVIEW_RECORDS` records, parsed with `options`.

    `error` is the message of a file-level error, or empty.
    """

    def __init__(self, job: Import, options: ImportOptions) -> None:
        """Read up to `MAX_PREVIEW_RECORDS` of the upload of `job`, collecting counts and samples.

        A file-level `DomainError` is stored in `error`, not raised.
        """
        self.options = options
        self.reader = FileReader(
            uploads.open_upload(job), job.bot.zone, options, max_records=MAX_PREVIEW_RECORDS
        )
        self.conversations: list[dict[str, Any]] = []
        self.memories: list[dict[str, Any]] = []
        self.record_errors: list[tuple[str, str, str]] = []
        self.conversation_count = self.message_count = self.memory_count = self.record_error_count = 0
        self.error = ""
        self.has_missing_user_ids = False
        try:
            for record in self.reader:
                if isinstance(record, RecordError):
                    self._add_record_error(record)
                elif isinstance(record, ImportedMemory):
                    self._add_memory(record)
                elif record.messages:
                    self._add_conversation(record)
        except DomainError as error:
            self.error = str(error)
        self.has_only_cards = self.reader.format == Import.Format.CARDS

    def _add_record_error(self, record_error: RecordError) -> None:
        """Count `record_error`, and keep it for display if fewer than `MAX_ROWS_SHOWN` are kept."""
        self.record_error_count += 1
        if len(self.record_errors) < MAX_ROWS_SHOWN:
            self.record_errors.append((str(record_error.location), record_error.cause, record_error.value))

    def _add_memory(self, memory: ImportedMemory) -> None:
        """Count `memory`, and keep a masked copy for display if fewer than `MAX_ROWS_SHOWN` are kept."""
        self.memory_count += 1
        if len(self.memories) < MAX_ROWS_SHOWN:
            label = (IssueType(memory.issue_type) if memory.issue_type else Kind(memory.kind)).label
            text, correct_approach = (
                mask_secrets(strip_invalid_characters(raw_text))
                for raw_text in (memory.text, memory.details.get("correct_approach", ""))
            )
            self.memories.append(
                {
                    "label": label,
                    "text": text,
                    "correct_approach": correct_approach,
                    "user_id": memory.user_id,
                    "example_queries": memory.details.get("example_queries", []),
                    "always_include": memory.details.get("always_include", False),
                }
            )

    def _add_conversation(self, conversation: ImportedConversation) -> None:
        """Count `conversation`, and keep a masked excerpt if fewer than `MAX_CONVERSATIONS_SHOWN` are kept."""
        conversation.messages = [message for message in conversation.messages if message.content.strip()]
        if not conversation.messages:
            return
        self.conversation_count += 1
        self.message_count += len(conversation.messages)
        self.has_missing_user_ids = self.has_missing_user_ids or not conversation.user_id
        if len(self.conversations) < MAX_CONVERSATIONS_SHOWN:
            texts = mask_conversation_secrets(
                strip_invalid_characters(message.content) for message in conversation.messages
            )[:MAX_MESSAGES_SHOWN]
            self.conversations.append(
                {
                    "user_id": conversation.user_id or self.options.user_id,
                    "conversation_id": conversation.conversation_id,
                    "started_at": conversation.messages[0].created_at,
                    "messages": [
                        (message.role, text)
                        for message, text in zip(conversation.messages, texts, strict=False)
                    ],
                    "omitted_message_count": len(conversation.messages) - len(texts),
                }
            )

    @property
    def format_label(self) -> str:
        """Return the display name of the file's format, or "" if it is unknown."""
        return str(Import.Format(self.reader.format).label) if self.reader.format else ""

    @property
    def can_start(self) -> bool:
        """Return True if there is no file-level error and the file has valid or unread records."""
        return not self.error and bool(
            self.conversation_count or self.memory_count or not self.reader.is_complete
        )

    @property
    def headings(self) -> list[str]:
        """Return the file's non-blank column headings, or [] if it is not a table."""
        return (
            [strip_invalid_characters(heading) for heading in self.reader.table.headings if heading]
            if self.reader.table
            else []
        )

    def get_columns(self) -> list[PreviewColumn]:
        """Return the column selectors for the file's table format, or [] if it is not a table."""
        if (table := self.reader.table) is None:
            return []
        missing_columns = table_formats.get_missing_columns(self.reader.format, table.mapping)
        return [
            PreviewColumn(
                name,
                label,
                strip_invalid_characters(table.headings[table.mapping[name]])
                if name in table.mapping
                else "",
                self.options.columns.get(name, "") or (NO_COLUMN if name in self.options.columns else ""),
                name in missing_columns,
            )
            for name, label in COLUMN_LABELS.items()
            if name in table.columns
        ]
