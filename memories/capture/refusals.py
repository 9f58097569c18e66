"""Records turns refused for lack of consent as keyed hashes, and recognises them when they are sent again."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memories.capture.inputs import ConversationInput
from memories.db.prepared import fetch_rows
from memories.models import Bot, DropReason, Role
from memories.text.normalization import collapse_whitespace

# Each statement covers two tables, so that refusals add no query to a turn.
_LOAD_SQL = """
SELECT digest, reason, NULL::bigint, NULL::bigint, NULL::bigint
FROM memories_keptout WHERE bot_id = %s AND digest = ANY(%s)
UNION ALL
SELECT conversation_digest, NULL, question_digest, answer_digest, turn_key
FROM memories_refusedturn WHERE bot_id = %s AND conversation_digest = ANY(%s)
"""
_SAVE_SQL = """
WITH refused AS (
    INSERT INTO memories_refusedturn (bot_id, conversation_digest, question_digest, answer_digest, turn_key)
    SELECT %s, * FROM unnest(%s::bigint[], %s::bigint[], %s::bigint[], %s::bigint[])
)
INSERT INTO memories_droppedturns AS dropped (bot_id, day, reason, count) VALUES (%s, %s, %s, %s)
ON CONFLICT (bot_id, day, reason) DO UPDATE SET count = dropped.count + excluded.count
RETURNING id
"""


class TurnDigests(NamedTuple):
    """The hashes of one turn; see `RefusedTurn`."""

    question: int | None
    answer: int | None
    turn_key: int | None


def load_exclusions_and_refusals(
    bot: Bot, conversation_digests: Collection[int]
) -> tuple[dict[int, str], defaultdict[int, set[TurnDigests]]]:
    """Return two mappings by conversation digest: the exclusion reason, and the hashes of refused turns.

    `conversation_digests` are keyed hashes of external conversation ids. A refused turn is one that was
    dropped instead of stored, for example for lack of consent.
    """
    reasons: dict[int, str] = {}
    refused_turns: defaultdict[int, set[TurnDigests]] = defaultdict(set)
    for digest, reason, *turn_digests in fetch_rows(_LOAD_SQL, *[bot.pk, list(conversation_digests)] * 2):
        if reason:
            reasons[digest] = reason
        else:
            refused_turns[digest].add(TurnDigests(*turn_digests))
    return reasons, refused_turns


def save_refusals(
    bot: Bot, reason: DropReason, turn_count: int, turns: Sequence[tuple[int, TurnDigests]]
) -> None:
    """Add `turn_count` to today's count of turns dropped for `reason`, and store the hashes in `turns`.

    Each item of `turns` is (conversation digest, hashes of a dropped turn), by which a repost is recognised.
    """
    rows = [(conversation_digest, *turn) for conversation_digest, turn in turns]
    columns = [[row[index] for row in rows] for index in range(4)]
    fetch_rows(_SAVE_SQL, bot.pk, *columns, bot.pk, bot.get_local_date(), reason.value, turn_count)


def compute_turn_digests(bot: Bot, conversation_input: ConversationInput) -> set[TurnDigests]:
    """Return the hashes by which a repost of each turn of `conversation_input` is recognised."""
    return {turn for turn, _indexes in _split_into_turns(bot, conversation_input)}


def find_refused_indexes(
    bot: Bot, conversation_input: ConversationInput, refused_turns: Collection[TurnDigests]
) -> set[int]:
    """Return the indexes of the messages of `conversation_input` that belong to one of `refused_turns`.

    A turn matches by its id, or by its question and answer. In a transcript or a pull, whose answers may have
    been regenerated or extended, each refused question also matches its first occurrence; a later occurrence
    is a new statement. A pushed turn whose id differs from the refused one's is new.
    """
    if not refused_turns:
        return set()
    turns = list(_split_into_turns(bot, conversation_input))
    is_pushed_turn = conversation_input.is_turn and not conversation_input.is_pulled
    refused_keys = {turn.turn_key for turn in refused_turns} - {None}
    has_own_id = is_pushed_turn and any(turn.turn_key for turn, _indexes in turns)
    refused_pairs = {turn[:2] for turn in refused_turns if not (has_own_id and turn.turn_key)}
    posted_pairs = {turn[:2] for turn, _indexes in turns}
    unmatched_questions = Counter[int | None](
        question for question, _answer in refused_pairs - posted_pairs if question
    )
    refused_indexes: set[int] = set()
    for turn, indexes in turns:
        if turn.turn_key in refused_keys or turn[:2] in refused_pairs:
            refused_indexes.update(indexes)
        elif unmatched_questions[turn.question] and (
            not is_pushed_turn or turn.answer is None or (turn.question, None) in refused_pairs
        ):
            unmatched_questions[turn.question] -= 1
            refused_indexes.update(indexes)
    # A reply that was refused without its question can follow any question in a transcript.
    if lone_answers := {answer for question, answer in refused_pairs if question is None}:
        refused_indexes.update(
            index
            for index in range(len(conversation_input.messages))
            if _compute_message_digest(bot, conversation_input, index) in lone_answers
        )
    return refused_indexes


def _split_into_turns(
    bot: Bot, conversation_input: ConversationInput
) -> Iterator[tuple[TurnDigests, list[int]]]:
    """Yield the hashes and message indexes of each turn: a user message with the replies and tool results to it.

    Each message before the first user message is a turn of its own.
    """
    messages = conversation_input.messages
    groups: list[list[int]] = []
    for index, message in enumerate(messages):
        if not message.content.strip():
            continue
        if message.role == Role.USER or not groups or messages[groups[-1][0]].role != Role.USER:
            groups.append([])
        groups[-1].append(index)
    for indexes in groups:
        first_message = messages[indexes[0]]
        turn_key = bot.compute_digest("turn", first_message.turn_id) if first_message.turn_id else None
        first_digest = _compute_message_digest(bot, conversation_input, indexes[0])
        if first_message.role != Role.USER:
            yield TurnDigests(None, first_digest, turn_key), indexes
            continue
        answer_digests = (
            _compute_message_digest(bot, conversation_input, index)
            for index in indexes
            if messages[index].role == Role.ASSISTANT
        )
        yield TurnDigests(first_digest, next(answer_digests, None), turn_key), indexes


def _compute_message_digest(bot: Bot, conversation_input: ConversationInput, index: int) -> int:
    """Return the hash of the message at `index`, which differs between conversations for the same text."""
    message = conversation_input.messages[index]
    return bot.compute_digest(
        "refused",
        f"{conversation_input.conversation_id}\0{message.role}\0{collapse_whitespace(message.content)}",
    )
