"""Backdates the rows that the demo writes, so that they span twelve weeks."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db.models import Case, F, JSONField, Q, Value, When
from django.db.models.expressions import CombinedExpression
from django.utils import timezone

from memories.db.bulk import increment_counters
from memories.models import (
    Bot,
    Change,
    ConsentEvent,
    Conversation,
    DroppedTurns,
    EndUser,
    Memory,
    Revision,
    Run,
    Serving,
    ServingTotal,
    TokenUse,
)

# (model, lookup path to the bot, columns)
TIMESTAMP_COLUMNS: list[tuple[Any, str, list[str]]] = [
    (EndUser, "bot", ["created_at", "last_seen_at"]),
    (ConsentEvent, "user__bot", ["created_at"]),
    (Conversation, "bot", ["received_at", "reflected_at", "transcript_dropped_at"]),
    (Run, "bot", ["created_at", "started_at", "finished_at"]),
    (Memory, "bot", ["created_at", "decided_at", "reviewed_at"]),
    (Change, "bot", ["created_at"]),
    (Serving, "memory__bot", ["first_served_at", "last_served_at"]),
    (ServingTotal, "memory__bot", ["last_served_at"]),
]
# (model, key column besides bot and day, counter columns)
DAILY_COUNTER_COLUMNS: list[tuple[Any, str, list[str]]] = [
    (DroppedTurns, "reason", ["count"]),
    (TokenUse, "model", ["prompt_tokens", "completion_tokens"]),
]


@contextmanager
def backdate_writes(bot: Bot, timestamp: datetime) -> Iterator[None]:
    """On exit, set the timestamps written for `bot` inside the block to `timestamp`.

    Today's daily counters are moved to the date of `timestamp`.
    """
    started_at = timezone.now()
    yield
    # Undo compares a memory with its revision, so both need the same timestamps.
    # Filter by id: a join takes minutes while the planner's statistics say that the tables are empty.
    change_ids = list(bot.changes.filter(created_at__gte=started_at).values_list("pk", flat=True))
    revisions = Revision.objects.filter(change__in=change_ids)
    for column in ("decided_at", "reviewed_at"):
        backdated_state = CombinedExpression(
            F("after"), "||", Value({column: timestamp.isoformat()}, JSONField())
        )
        revisions.filter(after__has_key=column).exclude(after__contains={column: None}).update(
            after=backdated_state
        )
    for model, bot_lookup, columns in TIMESTAMP_COLUMNS:
        recent_conditions = {column: Q(**{f"{column}__gte": started_at}) for column in columns}
        updates = {
            name: Case(When(is_recent, then=Value(timestamp)), default=F(name))
            for name, is_recent in recent_conditions.items()
        }
        model.objects.filter(Q(*recent_conditions.values(), _connector=Q.OR), **{bot_lookup: bot}).update(
            **updates
        )
    day = timestamp.astimezone(bot.zone).date()
    for model, key_column, counter_columns in DAILY_COUNTER_COLUMNS:
        for row in model.objects.filter(bot=bot, day=bot.get_local_date()):
            row.delete()
            increment_counters(
                model,
                {"bot_id": bot.pk, "day": day, key_column: getattr(row, key_column)},
                **{column: getattr(row, column) for column in counter_columns},
            )
