"""Options, record types and errors shared by the readers of all import formats."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from memories.capture.inputs import MessageInput
from memories.exceptions import DomainError
from memories.models import Kind
from memories.text.normalization import collapse_whitespace, strip_invalid_characters


@dataclass(frozen=True)
class ImportOptions:
    """Operator-supplied options for reading a file, stored as JSON in `Import.options`."""

    consent: bool = False  # True if every user in the file has granted consent
    user_id: str = ""  # default for records without a user id
    encoding: str = ""
    date_order: str = ""  # "dmy" or "mdy"
    table: str = ""  # Import.Format.LOG or CARDS
    columns: dict[str, str] = field(default_factory=dict)  # column name -> heading; "" leaves it unmapped
    roles: dict[str, str] = field(default_factory=dict)  # speaker name in the file -> Role value
    language: str = "en"  # language code of the report


class RecordLocation(NamedTuple):
    """Position of a record in the imported file."""

    line: int
    item: int = 0  # 1-based index in a JSON array, which may occupy a single line; 0 outside an array
    member: str = ""  # ZIP member name

    def __str__(self) -> str:
        """Return the ZIP member name, line number and array item number, omitting those that do not apply."""
        item = _("item %(number)s") % {"number": self.item} if self.item else ""
        return ", ".join(filter(None, [self.member, _("line %(number)s") % {"number": self.line}, item]))


class InvalidValueError(DomainError):
    """Invalid value in a record. `value` is separate from the message because it may contain user text."""

    def __init__(self, cause: str, value: Any, location: RecordLocation | None = None) -> None:
        """Store `cause` as the message, and the first 40 characters of `value`, sanitized, for the report."""
        super().__init__(cause)
        self.value, self.location = collapse_whitespace(strip_invalid_characters(str(value)[:40])), location


class AmbiguousFileError(InvalidValueError):
    """Ambiguity that affects the whole file, such as the date order. Aborts the import."""


@dataclass(frozen=True)
class RecordError:
    """Report entry for an invalid record. `value` is an excerpt of the invalid value, or empty."""

    location: RecordLocation
    cause: str
    value: str = ""

    @classmethod
    def from_exception(cls, location: RecordLocation, error: DomainError) -> RecordError:
        """Convert `error` to a report entry at `location`, unless `error` has a location of its own."""
        if isinstance(error, InvalidValueError):
            return cls(error.location or location, str(error), error.value)
        return cls(location, str(error))

    def __str__(self) -> str:
        """Return "location: cause", followed by " [value]" if there is a value."""
        return f"{self.location}: {self.cause}" + (f" [{self.value}]" if self.value else "")


@dataclass
class ImportedConversation:
    """Conversation read from a file. `user_id` and `conversation_id` are empty if the file omits them."""

    location: RecordLocation
    messages: list[MessageInput]
    user_id: str = ""
    conversation_id: str = ""
    is_excluded: bool = False  # the record has allow_review=false


@dataclass
class ConversationFragment(ImportedConversation):
    """One row or turn. All fragments of a file with the same `key` are merged into one conversation."""

    key: str = ""


@dataclass
class ImportedMemory:
    """External memory read from a file: a mem0 memory or an experience card."""

    location: RecordLocation
    kind: Kind
    text: str
    user_id: str = ""
    issue_type: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    occurred_at: datetime | None = None
    expires_at: datetime | None = None


ImportRecord = ImportedConversation | ImportedMemory | RecordError
