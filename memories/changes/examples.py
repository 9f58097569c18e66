"""Writes to `example_queries` that are not an edit of the whole card."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, time
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from procrastinate.exceptions import AlreadyEnqueued

from memories.changes import card_screening, validation
from memories.changes.writer import begin_change, finish_change, lock_memories, to_queryset, update_memories
from memories.jobs import TaskName, defer_job
from memories.models import PENDING_OR_ACTIVE_STATUSES, Action, Bot, Change, Memory
from memories.models.examples import EXAMPLES_ACTOR
from memories.search import indexer


def queue_example_generation(bot: Bot) -> None:
    """Queue the job that generates example queries for the cards of `bot`, once the transaction commits.

    Do nothing if no chat model is configured.
    """
    if settings.CHAT_MODEL:
        transaction.on_commit(partial(_defer_generation_job, bot.pk))


def _defer_generation_job(bot_id: int) -> None:
    lock = f"{TaskName.GENERATE_EXAMPLE_QUERIES}:{bot_id}"
    with suppress(AlreadyEnqueued), transaction.atomic():
        defer_job(TaskName.GENERATE_EXAMPLE_QUERIES, {"bot_id": bot_id}, lock=lock, queueing_lock=lock)


@transaction.atomic
def store_generated_examples(card: Memory, queries: list[str]) -> bool:
    """Store `queries` on `card`. Return False if its content changed or it was removed since it was read.

    Queries with personal data are dropped, and the result is False if none is left.
    `version` is not incremented, so that a reviewer who has the card open can still approve or edit it.
    """
    change = _get_daily_change(card)
    unchanged_cards = to_queryset([card]).filter(
        text=card.text, details=card.details, status__in=PENDING_OR_ACTIVE_STATUSES
    )
    if (locked_card := lock_memories(unchanged_cards, change).first()) is None:
        return False
    if not (queries := card_screening.filter_impersonal_queries(card.bot, locked_card, queries)):
        return False
    locked_card.details |= {"example_queries": queries}
    validation.normalize_memory(locked_card)
    begin_change(change, Action.REFLECT)
    update_memories(to_queryset([locked_card]), change, details=locked_card.details)
    to_queryset([locked_card]).update(version=locked_card.version)
    indexer.index_memories([locked_card])
    finish_change(change, 1)
    return True


def _get_daily_change(card: Memory) -> Change:
    """Return the history entry under which to record the example queries generated for `card`.

    It is today's latest such entry that is not undone and does not include `card`, or else a new, unsaved
    one.
    """
    bot = card.bot
    midnight = datetime.combine(bot.get_local_date(), time.min, bot.zone)
    todays_changes = bot.changes.filter(action=Action.REFLECT, actor=EXAMPLES_ACTOR, created_at__gte=midnight)
    change = todays_changes.filter(undone_by=None).exclude(revisions__memory=card).order_by("pk").last()
    return change or Change(bot=bot, actor=EXAMPLES_ACTOR)


def merge_matching_details(target: Memory, sources: Iterable[Memory]) -> dict[str, Any]:
    """Return a copy of `target.details` with the example queries and `always_include` of `sources` added.

    At most `MAX_EXAMPLE_QUERIES` are kept, those of `target` first.
    """
    cards, details = [target, *sources], dict(target.details)
    if queries := validation.normalize_example_queries(
        query for card in cards for query in card.example_queries
    ):
        details["example_queries"] = queries[: validation.MAX_EXAMPLE_QUERIES]
    if any(card.always_include for card in cards):
        details["always_include"] = True
    return details


@transaction.atomic
def remove_examples(targets: QuerySet[Memory], change: Change, queries: Iterable[str]) -> int:
    """Remove `queries` from the examples of `targets`, without changing their status or approval."""
    begin_change(change, Action.EDIT)
    removed_queries, cards = set(queries), list(lock_memories(targets, change))
    for card in cards:
        remaining = [
            query for query in card.details.pop("example_queries", []) if query not in removed_queries
        ]
        card.details |= {"example_queries": remaining} if remaining else {}
        update_memories(to_queryset([card]), change, details=card.details)
    indexer.index_memories(cards)
    return finish_change(change, len(cards))
