"""Matches Dify's turns to stored messages, which may have been pushed, imported or pulled."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from memories import limits
from memories.capture.content import clean_text
from memories.capture.masking import find_stored_digests
from memories.dify.types import DifyTurn
from memories.models import Conversation, Message, Role
from memories.text.normalization import strip_invalid_characters

# The key of a text that is not stored. It differs from None, the key of a blank or missing message.
_UNSTORED_KEY = "unstored"


@dataclass(eq=False)
class StoredTurn:
    """A stored question and its answer."""

    question: Message | None = None
    answer: Message | None = None

    @property
    def turn_key(self) -> int | None:
        """Return the hash of the turn id, from the question or else the answer. None if it had no id."""
        return next(message.turn_key for message in (self.question, self.answer) if message)


@dataclass
class TurnMatch:
    """A Dify turn with its cleaned, unmasked texts, and the stored turn that it matches, if any."""

    turn: DifyTurn
    query: str
    answer: str
    stored_turn: StoredTurn | None = None
    turn_id: str | None = None  # the id under which it is stored, if that is one of Dify's


def match_turns(
    conversation: Conversation | None, turns: Sequence[DifyTurn], messages: Sequence[Message]
) -> dict[str, TurnMatch]:
    """Return a `TurnMatch` for each of `turns`, by Dify message id, against the `messages` of `conversation`.

    Each stored turn is matched once: by turn id, then by content in order, then by the question alone, since
    a flow may display more than the answer that it pushed.
    """
    matches = [
        TurnMatch(turn, _clean_text(Role.USER, turn.query), _clean_text(Role.ASSISTANT, turn.answer))
        for turn in turns
    ]
    if conversation is None:
        return {match.turn.id: match for match in matches}
    bot, stored_turns = conversation.bot, _group_into_turns(messages)
    stored_turn_by_key = {stored_turn.turn_key: stored_turn for stored_turn in stored_turns}
    for match in matches:
        for turn_id in match.turn.ids:
            if stored_turn := stored_turn_by_key.get(bot.compute_digest("turn", turn_id)):
                match.stored_turn, match.turn_id = stored_turn, turn_id
    matched_keys = {match.stored_turn.turn_key for match in matches if match.stored_turn}
    stored_turns = [stored_turn for stored_turn in stored_turns if stored_turn.turn_key not in matched_keys]

    if any(match.stored_turn is None for match in matches) and stored_turns:
        keys = _find_content_keys(conversation, matches, {message.digest for message in messages})
        _match_in_order(
            matches,
            stored_turns,
            lambda stored_turn: (_get_digest(stored_turn.question), _get_digest(stored_turn.answer)),
            list(zip(keys[::2], keys[1::2], strict=True)),
        )
        _match_in_order(
            matches, stored_turns, lambda stored_turn: _get_digest(stored_turn.question), keys[::2]
        )
    return {match.turn.id: match for match in matches}


def _clean_text(role: Role, text: str) -> str:
    """Return `text` without invalid characters, `data:` URLs and, for the assistant `role`, reasoning."""
    return clean_text(role, strip_invalid_characters(text))


def _find_content_keys(
    conversation: Conversation, matches: Sequence[TurnMatch], stored_digests: set[int]
) -> list[Hashable]:
    """Return two lookup keys for each of `matches`, in a flat list: one for its query, one for its answer.

    A key is the member of `stored_digests` that the original or the cleaned text hashes to. Without one, it
    is None for a blank text and `_UNSTORED_KEY` for any other.
    """
    roles = [Role.USER, Role.ASSISTANT] * len(matches)
    cleaned_texts = [text for match in matches for text in (match.query, match.answer)]
    original_texts = [
        strip_invalid_characters(text) if len(text) <= limits.MAX_MESSAGE_CHARACTERS else ""
        for match in matches
        for text in (match.turn.query, match.turn.answer)
    ]

    def find_digests(texts: list[str]) -> list[int | None]:
        """Return the stored digest of each of `texts`, or None for one that is not stored."""
        return find_stored_digests(
            conversation.bot, conversation, list(zip(roles, texts, strict=True)), stored_digests
        )

    digests = find_digests(cleaned_texts)
    original_digests = digests if original_texts == cleaned_texts else find_digests(original_texts)
    return [
        original_digest or digest or (_UNSTORED_KEY if text.strip() else None)
        for text, digest, original_digest in zip(cleaned_texts, digests, original_digests, strict=True)
    ]


def _get_digest(message: Message | None) -> int | None:
    """Return the stored content hash of `message`, or None without a message."""
    return message.digest if message else None


def _match_in_order(
    matches: list[TurnMatch],
    stored_turns: list[StoredTurn],
    get_stored_key: Callable[[StoredTurn], Hashable],
    lookup_keys: Sequence[Hashable],
) -> None:
    """Set `stored_turn` on each of `matches` that has none, to the first unmatched stored turn with its key.

    `lookup_keys[i]` is the key of `matches[i]`, and `get_stored_key` returns the key of one of
    `stored_turns`.
    """
    matched_turns = {match.stored_turn for match in matches}
    unmatched_by_key: dict[Hashable, deque[StoredTurn]] = defaultdict(deque)
    for stored_turn in stored_turns:
        if stored_turn not in matched_turns:
            unmatched_by_key[get_stored_key(stored_turn)].append(stored_turn)
    for match, key in zip(matches, lookup_keys, strict=True):
        if match.stored_turn is None and unmatched_by_key[key]:
            match.stored_turn = unmatched_by_key[key].popleft()


def _group_into_turns(messages: Iterable[Message]) -> list[StoredTurn]:
    """Pair each user message in `messages` with the reply that follows it. Either may be missing."""
    stored_turns: list[StoredTurn] = []
    for message in messages:
        if message.role == Role.TOOL:
            continue
        if message.role == Role.USER:
            stored_turns.append(StoredTurn(question=message))
        elif stored_turns and stored_turns[-1].answer is None:
            stored_turns[-1].answer = message
        else:
            stored_turns.append(StoredTurn(answer=message))
    return stored_turns
