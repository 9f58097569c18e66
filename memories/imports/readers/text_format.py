"""Parser for plain-text transcripts with speaker labels such as "User:" and "用户："."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.utils.translation import gettext as _

from memories import limits
from memories.capture.inputs import MessageInput
from memories.exceptions import DomainError
from memories.imports.readers import streams
from memories.imports.readers.values import ValueParser, normalize_keyword
from memories.imports.records import (
    AmbiguousFileError,
    ImportedConversation,
    InvalidValueError,
    RecordError,
    RecordLocation,
)
from memories.models import Role

_TIMESTAMP_REGEX = (
    r"[\[(（]?(?P<{}>\d[\d/.年月日 T-]{{5,12}}\d\d?:\d\d(?::\d\d)?|\d\d?:\d\d(?::\d\d)?)[\])）]?"
)
SPEAKER_LABEL_PATTERN = re.compile(
    rf"(?P<indent>\s*)(?:{_TIMESTAMP_REGEX.format('before')}\s*)?"
    r"[*【\[]{0,2}(?P<name>[^\W\d]\w{0,11}(?: \w{1,12})??)"
    rf"[*】\]]{{0,2}}\s*(?:{_TIMESTAMP_REGEX.format('after')}\s*)?[:：](?!//)(?:\*\*)?\s*"
)
_DIVIDER_PATTERN = re.compile(r"\s*([-=_—])\1{2,}\s*")


@dataclass
class _TranscriptTurn:
    role: Role | None
    created_at: datetime | None = None
    lines: list[str] = field(default_factory=list)
    name: str = ""
    unknown_speaker_error: InvalidValueError | None = None  # first line with an unknown speaker label


def detect_roles(sample: str, value_parser: ValueParser) -> set[Role | None]:
    """Return the roles of the known speaker labels in the first 200 lines of `sample`."""
    labels = (SPEAKER_LABEL_PATTERN.match(line) for line in sample.split("\n")[:200])
    return {
        value_parser.roles[name]
        for label in labels
        if label and (name := normalize_keyword(label["name"])) in value_parser.roles
    }


def parse_text_transcripts(
    lines: Iterator[str], sample: str, encoding: str, value_parser: ValueParser
) -> Iterator[ImportedConversation | RecordError]:
    """Yield a conversation or `RecordError` for each block of `lines` between divider lines.

    `sample` is the start of the file. Raise `AmbiguousFileError` if the date order is ambiguous.
    """
    numbered_lines: Iterator[tuple[int, str]] = enumerate(lines, 1)
    if (
        len(detect_roles(sample, value_parser) - {None, Role.TOOL}) < 2
    ):  # line breaks were lost; split at labels
        role_alternatives = "|".join(map(re.escape, value_parser.roles))
        speaker_boundary_pattern = re.compile(
            rf"(?<=[^\s\d\])）][\s。！？])(?=(?:{role_alternatives})[:：])", re.IGNORECASE
        )
        numbered_lines = (
            (line_number, part)
            for line_number, line in numbered_lines
            for part in speaker_boundary_pattern.split(line)
        )
    for block in _split_conversations(numbered_lines, value_parser):
        location = RecordLocation(block[0][0])
        try:
            streams.check_text_decoded("".join(line for _line_number, line in block), encoding)
            if messages := _parse_messages(block, value_parser):
                yield ImportedConversation(location, messages)
        except AmbiguousFileError:
            raise
        except DomainError as error:
            yield RecordError.from_exception(location, error)


def _split_conversations(
    numbered_lines: Iterator[tuple[int, str]], value_parser: ValueParser
) -> Iterator[list[tuple[int, str]]]:
    """Yield the (line number, line) pairs of each conversation.

    A divider line separates conversations only if a speaker label follows it; otherwise it is Markdown in a
    message.
    """
    block: list[tuple[int, str]] = []
    divider_index, character_count = None, 0
    for line_number, line in numbered_lines:
        if (
            divider_index is not None
            and (label := SPEAKER_LABEL_PATTERN.match(line))
            and normalize_keyword(label["name"]) in value_parser.roles
        ):
            if block[:divider_index]:
                yield block[:divider_index]
            block, character_count = [], 0
        if line.strip():
            divider_index = len(block) if _DIVIDER_PATTERN.fullmatch(line) else None
        if block or line.strip():
            block.append((line_number, line.rstrip()))
            streams.check_line_length(character_count := character_count + len(line))
    if block[:divider_index]:
        yield block[:divider_index]


def _parse_messages(block: list[tuple[int, str]], value_parser: ValueParser) -> list[MessageInput]:
    """Return the non-system messages in `block`. An unlabelled line continues the previous message.

    Raise `DomainError` for an unknown speaker, an invalid timestamp or too many messages.
    """
    turns = [_TranscriptTurn(None)]  # collects text before the first speaker label, such as a title
    for line_number, line in block:
        label = SPEAKER_LABEL_PATTERN.match(line)
        if label and normalize_keyword(label["name"]) in value_parser.roles:
            role, timestamp_text = (
                value_parser.parse_role(label["name"]),
                label["before"] or label["after"] or "",
            )
            _check_no_unknown_speaker(turns[-1], role)
            turns.append(
                _TranscriptTurn(
                    role,
                    value_parser.parse_timestamp(timestamp_text) if len(timestamp_text) > 8 else None,
                    [line[label.end() :]],
                    value_parser.get_personal_name(label["name"]),
                )
            )
            continue
        turns[-1].lines.append(line)
        if label and not label["indent"] and line[label.end() :] and not turns[-1].unknown_speaker_error:
            cause = _(
                "Unknown speaker. Map it to the user or the bot, or indent the line if it is message text."
            )
            turns[-1].unknown_speaker_error = InvalidValueError(
                cause, label["name"], RecordLocation(line_number)
            )
    _check_no_unknown_speaker(turns[-1], Role.ASSISTANT if len(turns) == 1 else None)
    limits.check_message_count(len(turns) - 1)
    return [
        MessageInput(turn.role, "\n".join(turn.lines).strip(), turn.created_at, name=turn.name)
        for turn in turns
        if turn.role
    ]


def _check_no_unknown_speaker(turn: _TranscriptTurn, next_role: Role | None) -> None:
    """Raise `turn.unknown_speaker_error` if a line of `turn` may belong to an unrecognised speaker.

    A line with an unknown label, such as "Price: 20", is accepted only if `turn` is not the user's and
    `next_role`, the next speaker, is not the assistant. Another person's text must never be attributed to the
    user.
    """
    if turn.unknown_speaker_error and (turn.role == Role.USER or next_role == Role.ASSISTANT):
        raise turn.unknown_speaker_error
