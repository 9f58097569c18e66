"""Computes the message rows to insert or update for a `ConversationInput`."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from itertools import pairwise, takewhile
from typing import NamedTuple

from memories import limits
from memories.capture.alignment import align_messages
from memories.capture.content import truncate_tool_result
from memories.capture.inputs import ConversationInput, MessageInput
from memories.capture.masking import ConversationMasker, find_stored_digests
from memories.models import Conversation, Feedback, Message, Role
from memories.text.normalization import strip_invalid_characters

MAX_CONVERSATION_TOOL_RESULTS = 1_000  # later ones are not stored


class StoredMessageKey(NamedTuple):
    """The fields of a stored message that alignment and secret masking need."""

    digest: int
    turn_key: int | None
    role: str
    text_suffix: str  # the end of the text, for the last turn message only, which may ask for a password
    is_blank: bool = False  # its text was dropped


class MessagePlan(NamedTuple):
    new_messages: list[Message]
    rated_messages: list[Message]  # reposted messages with feedback; `position` is that of the stored message


def plan_messages(
    masker: ConversationMasker,
    stored: list[StoredMessageKey],
    conversation_input: ConversationInput,
    refused_indexes: Collection[int],
    now: datetime,
) -> MessagePlan:
    """Return the new messages of `conversation_input`, unsaved, and the reposted ones that have feedback.

    The input must have passed through `clean_message`; messages at `refused_indexes` are omitted. `stored`
    describes the stored messages of `masker.conversation`, and `now` is the default timestamp. Raise
    DomainError if the conversation would have too many messages.
    """
    posted = _build_messages(masker, stored, conversation_input, refused_indexes, now)
    positions = _find_stored_positions(masker.conversation, stored, posted, conversation_input)
    rated_messages = []
    for message, stored_position in zip(posted, positions, strict=True):
        if stored_position is not None:
            message.position = stored_position
            if message.feedback != Feedback.NONE:
                rated_messages.append(message)
    new_messages = list(_select_new_messages(stored, posted, positions))
    _restore_copied_questions(masker.conversation, new_messages)
    new_messages = _omit_dropped_turns(stored, new_messages)
    stored_tool_count = sum(key.role == Role.TOOL for key in stored)
    tool_results = [message for message in new_messages if message.role == Role.TOOL]
    limits.check_message_count(len(stored) - stored_tool_count + len(new_messages) - len(tool_results))
    excess_ids = set(map(id, tool_results[max(0, MAX_CONVERSATION_TOOL_RESULTS - stored_tool_count) :]))
    new_messages = [message for message in new_messages if id(message) not in excess_ids]
    for position, message in enumerate(new_messages, len(stored)):
        message.position = position
    return MessagePlan(new_messages, rated_messages)


def _build_messages(
    masker: ConversationMasker,
    stored: list[StoredMessageKey],
    conversation_input: ConversationInput,
    refused_indexes: Collection[int],
    now: datetime,
) -> list[Message]:
    """Return unsaved, masked `Message` rows, without positions, for the input messages that were not refused.

    A blank message is included only if it was stored before cleaning made it blank. An undated message takes
    the preceding timestamp, or else the first one in the input, or else `now`.
    """
    bot = masker.bot
    inputs = {
        index: message_input
        for index, message_input in enumerate(conversation_input.messages)
        if message_input.content.strip() or message_input.original_content
    }
    turn_inputs = {index: message for index, message in inputs.items() if message.role != Role.TOOL}
    limits.check_message_limits([message_input.content for message_input in turn_inputs.values()])
    stored_digests = {key.digest for key in stored}
    previous_text = next((key.text_suffix for key in reversed(stored) if key.role != Role.TOOL), "")
    # Refused messages are masked too, because one may ask for the secret in the next.
    masked_messages = masker.mask_messages(
        [(message.role, message.content) for message in inputs.values()], stored_digests, previous_text
    )
    uncleaned_digests: dict[int, int | None] = {}
    if len(turn_inputs) < len(inputs) or any(message.original_content for message in turn_inputs.values()):
        # Release 0.1.2 hashed the uncleaned texts, masked without the tool results between them.
        texts = [_get_uncleaned_text(message_input) for message_input in turn_inputs.values()]
        digests = find_stored_digests(bot, masker.conversation, texts, stored_digests, previous_text)
        uncleaned_digests = dict(zip(turn_inputs, digests, strict=True))
    timestamp = next((message.created_at for message in inputs.values() if message.created_at), now)
    messages = []
    for (index, message_input), (text, digest) in zip(inputs.items(), masked_messages, strict=True):
        timestamp = message_input.created_at or timestamp
        if index in refused_indexes or not (text.strip() or uncleaned_digests.get(index)):
            continue
        comment = strip_invalid_characters(message_input.comment)
        messages.append(
            Message(
                conversation=masker.conversation,
                role=message_input.role,
                content=truncate_tool_result(text) if message_input.role == Role.TOOL else text,
                digest=uncleaned_digests.get(index) or digest,
                turn_key=bot.compute_digest("turn", message_input.turn_id) if message_input.turn_id else None,
                created_at=timestamp,
                utc_offset=(timestamp.utcoffset() or timedelta()) // timedelta(minutes=1) or None,
                feedback=message_input.feedback,
                feedback_comment=masker.mask_text(comment) if comment else "",
                awaits_audit=message_input.feedback == Feedback.BAD,
            )
        )
    return messages


def _get_uncleaned_text(message_input: MessageInput) -> tuple[str, str]:
    """Return the role of `message_input` and its text from before `clean_message`."""
    return message_input.role, strip_invalid_characters(
        message_input.original_content or message_input.content
    )


def _find_stored_positions(
    conversation: Conversation,
    stored: list[StoredMessageKey],
    posted: list[Message],
    conversation_input: ConversationInput,
) -> list[int | None]:
    """Return, for each message in `posted`, its index in `stored`, or None if it is new or a tool result.

    Tool results take no part in the alignment, because either side may lack them.
    """
    stored_positions = [position for position, key in enumerate(stored) if key.role != Role.TOOL]
    indexes = iter(
        _align_turn_messages(
            conversation,
            [stored[position] for position in stored_positions],
            [message for message in posted if message.role != Role.TOOL],
            conversation_input,
        )
    )
    return [
        None if message.role == Role.TOOL or (index := next(indexes)) is None else stored_positions[index]
        for message in posted
    ]


def _align_turn_messages(
    conversation: Conversation,
    stored: list[StoredMessageKey],
    posted: list[Message],
    conversation_input: ConversationInput,
) -> list[int | None]:
    """Return, for each user or assistant message in `posted`, its index in `stored`, or None if it is new."""
    if not posted:
        return []
    stored_digests, posted_digests = [key.digest for key in stored], [message.digest for message in posted]
    if not conversation_input.is_turn:
        is_dated = any(message_input.created_at for message_input in conversation_input.messages)
        return align_messages(
            stored_digests,
            posted_digests,
            is_dated_later=is_dated and posted[0].created_at > conversation.last_message_at,
        )
    if turn_key := posted[0].turn_key:
        index_by_role = {key.role: index for index, key in enumerate(stored) if key.turn_key == turn_key}
        return [index_by_role.get(message.role) for message in posted]
    # Without a turn id, a turn is a retry only if it equals the last stored messages.
    is_retry = stored_digests[-len(posted_digests) :] == posted_digests
    return [
        len(stored_digests) - len(posted_digests) + index if is_retry else None
        for index in range(len(posted_digests))
    ]


def _select_new_messages(
    stored: list[StoredMessageKey], posted: list[Message], positions: list[int | None]
) -> Iterator[Message]:
    """Yield the messages of `posted` to append. `positions` has each one's index in `stored`, or None.

    Messages can only be appended, so a tool result that precedes a stored message is omitted. A regenerated
    answer is preceded by a copy of its question, so that reflection can detect the regeneration.
    """
    last_digest = next((key.digest for key in reversed(stored) if key.role != Role.TOOL), None)
    # The stored tool results that `posted` may repeat: those of the unanswered question, or any if it has no other.
    has_turn_message = any(message.role != Role.TOOL for message in posted)
    repeatable = (
        takewhile(lambda key: key.role == Role.TOOL, reversed(stored)) if has_turn_message else stored
    )
    repeatable_counts = Counter(key.digest for key in repeatable)
    tool_results: list[Message] = []
    reposted_message: Message | None = None  # the previous turn message, if it is a repost

    def take_new_tool_results() -> Iterator[Message]:
        """Yield the buffered tool results that do not repeat a stored one, and clear the buffer."""
        for tool_result in tool_results:
            repeatable_counts[tool_result.digest] -= 1
            if repeatable_counts[tool_result.digest] < 0:
                yield tool_result
        tool_results.clear()
        repeatable_counts.clear()

    for message, stored_position in zip(posted, positions, strict=True):
        if message.role == Role.TOOL:
            tool_results.append(message)
        elif stored_position is not None:
            reposted_message = message
            tool_results.clear()
        elif message.content.strip():
            if (
                reposted_message
                and reposted_message.role == Role.USER != message.role
                and reposted_message.digest != last_digest
            ):
                yield reposted_message
            yield from take_new_tool_results()
            yield message
            reposted_message, last_digest = None, message.digest
    if reposted_message is None or reposted_message.digest == last_digest:
        yield from take_new_tool_results()


def _restore_copied_questions(conversation: Conversation, new_messages: list[Message]) -> None:
    """Replace the content of each copy of a stored question in `new_messages` with the stored content.

    A copy precedes a regenerated answer. The stored content may be redacted, and the copy must not undo that.
    """
    if copies := [message for message in new_messages if message.position is not None]:
        originals = conversation.messages.filter(position__in=[copy.position for copy in copies])
        text_by_position = dict(originals.values_list("position", "content"))
        for copy in copies:
            copy.content = text_by_position.get(copy.position, copy.content)


def _omit_dropped_turns(stored: list[StoredMessageKey], new_messages: list[Message]) -> list[Message]:
    """Return `new_messages` without the reposts of `stored` messages whose text has been deleted.

    These are a whole turn that is sent again without a new turn id, and the copy of the last question that
    precedes a regenerated answer.
    """
    stored = [key for key in stored if key.role != Role.TOOL]
    if not any(key.is_blank for key in stored):
        return new_messages
    dropped_pairs = {(key.digest, reply.digest) for key, reply in pairwise(stored) if key.is_blank}
    last_question = next((key for key in reversed(stored) if key.role == Role.USER), None)
    turns: list[list[Message]] = []
    for message in new_messages:
        if message.role == Role.USER or not turns:
            turns.append([])
        turns[-1].append(message)
    kept_messages: list[Message] = []
    stored_turn_keys = {key.turn_key for key in stored}
    for turn in turns:
        first_message = turn[0]
        digests = tuple(message.digest for message in turn if message.role != Role.TOOL)[:2]
        if first_message.turn_key and first_message.turn_key not in stored_turn_keys:
            kept_messages += turn
        elif digests not in dropped_pairs:
            is_dropped_question = (
                turn is turns[0]
                and last_question
                and last_question.is_blank
                and last_question.digest == first_message.digest
            )
            kept_messages += turn[1:] if is_dropped_question else turn
    return [message for message in kept_messages if message.content]
