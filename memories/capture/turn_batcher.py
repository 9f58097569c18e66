"""Stores concurrent turns in one transaction, which commits before any of them is acknowledged."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import connection, transaction

from memories.capture.ingest import ingest_conversation, ingest_conversations
from memories.capture.inputs import ConversationInput, IngestResult
from memories.db.request_batcher import RequestBatcher
from memories.models import Bot

# The longest that a turn waits for a lock on another turn's user, e.g. during an erasure or an import.
LOCK_TIMEOUT_MILLISECONDS = 50


def ingest_turn(bot: Bot, turn: ConversationInput) -> IngestResult:
    """Store `turn` as `ingest_conversation` does, batched with concurrent calls.

    Do not call inside a transaction: another thread, with its own connection, may perform the write.
    """
    if turn.allow_review is False:  # drops earlier turns, so its order relative to them matters
        return ingest_conversation(bot, turn)
    return _turn_batcher((bot, turn))


def _ingest_turn_batch(turns: Sequence[tuple[Bot, ConversationInput]]) -> list[IngestResult]:
    """Store `turns` in one transaction and return their results in order. Any error rolls back all of them."""
    if len(turns) == 1:
        return [ingest_conversation(*turns[0])]
    turns_by_bot: dict[Bot, list[ConversationInput]] = defaultdict(list)
    for bot, turn in turns:
        turns_by_bot[bot].append(turn)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL lock_timeout = {LOCK_TIMEOUT_MILLISECONDS}")
        results_by_bot = {
            bot: iter(ingest_conversations(bot, bot_turns)) for bot, bot_turns in turns_by_bot.items()
        }
        results = [next(results_by_bot[bot]) for bot, _ in turns]
        for result in results:
            if result.error:  # a rejected turn must change nothing, including its user's consent
                raise result.error
    return results


_turn_batcher = RequestBatcher(
    _ingest_turn_batch, concurrency=1, timeout_seconds=LOCK_TIMEOUT_MILLISECONDS / 1000
)
