"""Streaming parser for JSON Lines, JSON arrays and concatenated JSON objects."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from django.utils.translation import gettext as _

from memories import limits
from memories.exceptions import DomainError, LimitExceededError
from memories.imports.readers import streams
from memories.imports.records import RecordError, RecordLocation

CHUNK_CHARACTERS = 2**18

# Includes Markdown code fences, which surround JSON copied from a chat model's output.
_RECORD_SEPARATOR_PATTERN = re.compile(r"(?:[\s,\ufeff]+|```\w*)*")
_MESSAGE_LIST_PATTERN = re.compile(r'\[\s*\{\s*"(?:role|content|from|value)"\s*:[^{}]*\}', re.IGNORECASE)
_ID_KEY_PATTERN = re.compile(r'"\w+_?id"\s*:', re.IGNORECASE)
_decode_json_value = json.JSONDecoder().raw_decode


def is_probably_json(sample: str) -> bool:
    """Return True if the first five lines of `sample` contain the start of a JSON object or array."""
    first_lines = "\n".join(sample.removeprefix("```json").lstrip("`\ufeff \t\n").split("\n", 5)[:5])
    return bool(re.match(r'\{\s*["}]|\[\s*[\[\]{]', first_lines) or re.search(r'^\{\s*"', first_lines, re.M))


class JsonRecordStream:
    """Iterable of (location, value) per JSON record, or a `RecordError` for an invalid record.

    Unlike general streaming parsers, it tracks line numbers and resumes at the next record after a syntax
    error. A record longer than `MAX_LINE_CHARACTERS` raises `LimitExceededError`.
    """

    def __init__(self, text_stream: IO[str], encoding: str, member_name: str = "") -> None:
        self.text_stream, self.encoding, self.member_name = text_stream, encoding, member_name
        self.buffer, self.offset, self.line_number = "", 0, 1
        self.indent = ""  # leading whitespace of the current record

    def __iter__(self) -> Iterator[tuple[RecordLocation, Any] | RecordError]:
        """Yield (location, value) for each top-level value or array item, or a `RecordError` if it is invalid.

        An array of chat messages is yielded as one value. `LimitExceededError` propagates.
        """
        item_count: int | None = None  # items read from the current array; None outside an array
        while next_character := self._skip_separators():
            if item_count is None and next_character == "[" and not self._is_at_message_list():
                item_count = 0
                self._advance(self.offset + 1)
            elif item_count is not None and next_character == "]":
                item_count = None
                self._advance(self.offset + 1)
            else:
                item_count = None if item_count is None else item_count + 1
                location = RecordLocation(self.line_number, item_count or 0, self.member_name)
                try:
                    yield location, self._read_value()
                except LimitExceededError:
                    raise
                except DomainError as error:
                    yield RecordError.from_exception(location, error)
        if item_count is not None:
            yield RecordError(
                RecordLocation(self.line_number, 0, self.member_name),
                _("Unexpected end of file inside a JSON array."),
            )

    def _is_at_message_list(self) -> bool:
        """Return True if the array at the offset is one conversation: its first item is a message with no id key."""
        first_message = _MESSAGE_LIST_PATTERN.match(self.buffer, self.offset)
        return bool(first_message and not _ID_KEY_PATTERN.search(first_message[0]))

    def _read_value(self) -> Any:
        """Decode and consume the value at the offset. If it is invalid, skip it and raise `DomainError`."""
        while True:
            try:
                value, end = _decode_json_value(self.buffer, self.offset)
                break
            except json.JSONDecodeError as error:
                # An error on the last buffered line may be caused by the buffer ending mid-record.
                if self.buffer.find("\n", error.pos) < 0 and self._fill_buffer():
                    continue
                cause = _("Invalid JSON: %(reason)s.") % {"reason": error.msg.removesuffix(" at")}
                self._skip_record()
                raise DomainError(cause) from None
            except RecursionError:
                self._skip_record()
                raise limits.make_json_depth_error() from None
            except ValueError:
                self._skip_record()
                raise DomainError(_("A JSON number has too many digits.")) from None
        source = self.buffer[self.offset : end]
        self._advance(end)
        streams.check_text_decoded(source, self.encoding)
        return limits.check_json_depth(value)

    def _skip_record(self) -> None:
        """Advance to the next line or, for a multi-line record, to the next object with the same indentation."""
        is_multiline = re.compile(r"[{\[] *\n").match(self.buffer, self.offset)
        boundary_pattern = re.compile(rf"\n(?={re.escape(self.indent)}\{{|\])" if is_multiline else r"\n")
        while not (boundary := boundary_pattern.search(self.buffer, self.offset)):
            self._advance(max(self.offset, len(self.buffer) - len(self.indent) - 2))
            if not self._fill_buffer():
                return self._advance(len(self.buffer))
        return self._advance(boundary.start())

    def _skip_separators(self) -> str:
        """Advance to the next token and return its first character, or "" at the end of the file."""
        separator_text = ""
        while True:
            separator_match = _RECORD_SEPARATOR_PATTERN.match(self.buffer, self.offset)
            assert separator_match
            separator_text = (separator_text + separator_match[0])[-100:]
            self._advance(separator_match.end())
            if self.offset < len(self.buffer) or not self._fill_buffer():
                self.indent = separator_text.rpartition("\n")[2]
                return self.buffer[self.offset : self.offset + 1]

    def _advance(self, offset: int) -> None:
        """Move to `offset` in the buffer and update the line number."""
        self.line_number += self.buffer.count("\n", self.offset, offset)
        self.offset = offset

    def _fill_buffer(self) -> bool:
        """Discard consumed text and append the next chunk. Return False at the end of the file."""
        unread_length = len(self.buffer) - self.offset
        streams.check_line_length(unread_length)
        if chunk := self.text_stream.read(max(CHUNK_CHARACTERS, unread_length)):
            self.buffer, self.offset = self.buffer[self.offset :] + chunk, 0
        return bool(chunk)
