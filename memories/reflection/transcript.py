"""Converts messages to numbered transcript lines, without small talk, in parts that fit a prompt."""

import copy
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cached_property

from memories.models import Feedback, Message, Role
from memories.recall.layout import BLOCK_PREFACES, CLOSING_TAG, OPENING_TAG
from memories.reflection import small_talk
from memories.text.language import detect_language
from memories.text.normalization import collapse_whitespace
from memories.text.tokens import count_tokens

MAX_PART_TOKENS = 3000
MAX_CHUNK_CHARACTERS = 1500  # for splitting a long message; a character is at most about one token
CHUNK_OVERLAP_CHARACTERS = 100
CONTEXT_LINE_COUNT = 2  # repeated from the previous part, so that an answer follows its question
MAX_TOOL_TOKENS, MAX_TOOL_RESULTS = 2000, 40  # for each part, in addition to `MAX_PART_TOKENS`
MIN_DISTINCTIVE_QUOTE_BYTES = 12  # a shorter quote, such as "yes", also occurs in unrelated messages
SPEAKER_BY_ROLE: dict[str, str] = {Role.USER: "user", Role.ASSISTANT: "bot", Role.TOOL: "tool"}

# Some bots send their whole prompt as the user's message. The memory block in it is not user input.
_MEMORY_BLOCK_PATTERN = re.compile(
    rf"{OPENING_TAG}\s*(?:{'|'.join(map(re.escape, BLOCK_PREFACES.values()))}).*?(?:{CLOSING_TAG}|\Z)",
    re.DOTALL,
)


@dataclass(frozen=True)
class TranscriptLine:
    """A message, or one chunk of a long message, with any memory block removed from `text`."""

    message: Message
    text: str
    local_time: datetime

    @property
    def role(self) -> str:
        return self.message.role

    @property
    def position(self) -> int:
        """Return the index of the line's message in its conversation."""
        return self.message.position

    @property
    def is_disliked(self) -> bool:
        """Return whether the line's message has negative feedback."""
        return self.message.feedback == Feedback.BAD


@dataclass(frozen=True)
class TranscriptPart:
    """The lines of one prompt. `context` repeats the end of the previous part before `own_lines`."""

    own_lines: list[TranscriptLine]
    context: list[TranscriptLine]
    tool_lines: list[TranscriptLine] = field(default_factory=list)  # only the audit is sent these

    @property
    def lines(self) -> list[TranscriptLine]:
        """Return the context lines repeated from the previous part, followed by the part's own lines."""
        return self.context + self.own_lines

    @property
    def end_time(self) -> datetime:
        """Return the timestamp of the part's last message."""
        return self.own_lines[-1].message.created_at

    @cached_property
    def language(self) -> str:
        """Return "zh" or "en", detected from the user's lines or else from all lines. The default is "en"."""
        return detect_language(self.user_text) or detect_language(self.text) or "en"

    @cached_property
    def user_text(self) -> str:
        """Return the user's lines, including context lines, joined by newlines."""
        return "\n".join(line.text for line in self.lines if line.role == Role.USER)

    @cached_property
    def text(self) -> str:
        """Return all speakers' lines, including context lines, joined by newlines and without labels."""
        return "\n".join(line.text for line in self.lines)

    def rewrite(self, transform: Callable[[int, str], str]) -> TranscriptPart:
        """Return a copy with `transform(position, text)` applied to each line and to a copy of its message."""

        def rewrite_line(line: TranscriptLine) -> TranscriptLine:
            message = copy.copy(line.message)
            message.content = transform(line.position, message.content)
            message.feedback_comment = transform(line.position, message.feedback_comment)
            return TranscriptLine(message, transform(line.position, line.text), line.local_time)

        groups = (self.own_lines, self.context, self.tool_lines)
        return TranscriptPart(*(list(map(rewrite_line, lines)) for lines in groups))

    def render(self, *, with_tools: bool = False) -> str:
        """Return the part as prompt text: numbered lines, with a date line wherever the local date changes.

        `with_tools` includes the tool results. Each message is collapsed to one line, so that user input
        cannot forge another speaker's line.
        """
        output_lines, current_date = [], None
        lines = [*self.lines, *(self.tool_lines if with_tools else [])]
        for line in sorted(lines, key=lambda line: line.position):
            if line.local_time.date() != current_date:
                current_date = line.local_time.date()
                output_lines.append(f"{current_date:%Y-%m-%d %A}")
            speaker = SPEAKER_BY_ROLE[line.role]
            if line.is_disliked:
                comment = collapse_whitespace(line.message.feedback_comment)[:300]
                speaker += f" (the user disliked this reply{': ' + comment if comment else ''})"
            text = re.sub("█+", "█", collapse_whitespace(line.text))  # a redacted span keeps its length
            output_lines.append(f"[{line.position + 1}] {speaker}: {text}")
        return "\n".join(output_lines)


def build_transcript_parts(messages: Iterable[Message], zone: tzinfo) -> list[TranscriptPart]:
    """Return `messages` as prompt-sized parts; an empty list if the user sent only small talk and no dislike.

    `zone` applies to the messages that have no UTC offset.
    """
    lines = [
        TranscriptLine(message, text, message.created_at.astimezone(_get_message_time_zone(message, zone)))
        for message in messages
        if (text := _MEMORY_BLOCK_PATTERN.sub("", message.content).strip())
    ]
    dialogue = list(
        _drop_small_talk(_drop_regenerated_answers([line for line in lines if line.role != Role.TOOL]))
    )
    if not any(line.is_disliked or line.role == Role.USER for line in dialogue):
        return []
    parts = _group_into_parts([chunk for line in dialogue for chunk in _split_into_chunks(line)])
    # A tool result belongs to the part of the reply that follows it.
    end_positions = [part.own_lines[-1].position for part in parts[:-1]]
    for line in lines:
        if line.role == Role.TOOL:
            parts[bisect_left(end_positions, line.position)].tool_lines.append(line)
    return [replace(part, tool_lines=_truncate_tool_results(part.tool_lines)) for part in parts]


def blank_quotes(position: int, text: str, quotes: Sequence[tuple[int | None, str]]) -> str:
    """Return `text`, of the message at `position`, with `quotes` replaced by spaces of equal length.

    Each quote is a (message position, text) pair. One from another message is blanked only if it has at least
    `MIN_DISTINCTIVE_QUOTE_BYTES`.
    """
    for quote_position, quote in quotes:
        if quote_position == position or len(quote.encode()) >= MIN_DISTINCTIVE_QUOTE_BYTES:
            text = text.replace(quote, " " * len(quote))
    return text


def _truncate_tool_results(lines: list[TranscriptLine]) -> list[TranscriptLine]:
    """Return the last `MAX_TOOL_RESULTS` of `lines`, shortest first, truncated to `MAX_TOOL_TOKENS` in total.

    Each line may use an equal share of the tokens that the shorter ones left.
    """
    lines = sorted(lines[-MAX_TOOL_RESULTS:], key=lambda line: len(line.text))
    truncated_lines, remaining_tokens = [], MAX_TOOL_TOKENS
    for index, (line, token_count) in enumerate(
        zip(lines, count_tokens(*(line.text for line in lines)), strict=True)
    ):
        token_limit = remaining_tokens // (len(lines) - index)
        if token_count > token_limit:
            line = replace(
                line, text=f"{line.text[: len(line.text) * token_limit // token_count]} [truncated]"
            )
        truncated_lines.append(line)
        remaining_tokens -= min(token_count, token_limit)
    return truncated_lines


def _get_message_time_zone(message: Message, default: tzinfo) -> tzinfo:
    """Return the fixed UTC offset that `message` was sent with, or `default` if it has none."""
    return default if message.utc_offset is None else timezone(timedelta(minutes=message.utc_offset))


def _drop_regenerated_answers(lines: list[TranscriptLine]) -> list[TranscriptLine]:
    """Return `lines` without regenerations: of a question sent twice in a row, only the last answer is kept.

    A disliked answer is always kept, for the audit.
    """
    kept_lines: list[TranscriptLine] = []
    for line in lines:
        is_repeated_question = (
            len(kept_lines) >= 2
            and kept_lines[-2].role == line.role == Role.USER
            and kept_lines[-2].text == line.text
        )
        if (
            is_repeated_question
            and kept_lines[-1].role == Role.ASSISTANT
            and not kept_lines[-1].is_disliked
            and not small_talk.is_small_talk(line.text)
        ):
            kept_lines.pop()
        else:
            kept_lines.append(line)
    return kept_lines


def _drop_small_talk(lines: list[TranscriptLine]) -> Iterator[TranscriptLine]:
    """Yield `lines` without small talk and repeated bot replies. Questions, answers and dislikes are kept."""
    seen_replies: set[str] = set()
    for previous_line, line, next_line in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        if line.role == Role.USER:
            is_relevant = not small_talk.is_small_talk(line.text) or (
                previous_line
                and previous_line.role == Role.ASSISTANT
                and small_talk.is_question(previous_line.text)
            )
        else:
            # For example "Yes." or "可以".
            is_short_answer = (
                previous_line and not small_talk.is_small_talk(previous_line.text) and len(line.text) < 10
            )
            is_relevant = (
                line.is_disliked
                or is_short_answer
                or (next_line and small_talk.is_question(line.text) and next_line.role == Role.USER)
                or not (line.text in seen_replies or small_talk.is_small_talk(line.text))
            )
            seen_replies.add(line.text)
        if is_relevant:
            yield line


def _split_into_chunks(line: TranscriptLine) -> Iterator[TranscriptLine]:
    """Yield `line` in overlapping chunks of at most `MAX_CHUNK_CHARACTERS`."""
    for start in range(
        0, max(1, len(line.text) - CHUNK_OVERLAP_CHARACTERS), MAX_CHUNK_CHARACTERS - CHUNK_OVERLAP_CHARACTERS
    ):
        yield TranscriptLine(line.message, line.text[start : start + MAX_CHUNK_CHARACTERS], line.local_time)


def _group_into_parts(lines: list[TranscriptLine]) -> list[TranscriptPart]:
    """Split `lines` into consecutive parts of at most `MAX_PART_TOKENS`, one for each prompt.

    Each part also has the last short lines of the previous part as context, which the limit does not count.
    """
    # Fill from the start, so that the parts already reflected on do not change when messages are appended.
    parts, part_tokens = [TranscriptPart([], [])], 0
    for line, line_tokens in zip(lines, count_tokens(*(line.text for line in lines)), strict=True):
        line_tokens += 6  # the line number and speaker label
        if part_tokens and part_tokens + line_tokens > MAX_PART_TOKENS:
            previous_lines = parts[-1].own_lines[-CONTEXT_LINE_COUNT:]
            context = [previous for previous in previous_lines if len(previous.text) < 500]
            parts.append(TranscriptPart([], context))
            part_tokens = 0
        parts[-1].own_lines.append(line)
        part_tokens += line_tokens
    return parts
