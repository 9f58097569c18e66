"""The SQL statement that updates memories and records their old and new values as revisions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import F, Func, QuerySet, TextField, Value
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from memories.changes import card_screening, card_sources
from memories.exceptions import StaleVersionError
from memories.models import Action, Change, Flag, Memory, MemoryQuerySet, Revision, Status
from memories.text.personal_data import get_wording_fields

CONTENT_COLUMNS = ("text", "details", "tags")

# A memory written twice by one change keeps its first old values and its last new ones.
_UPDATE_WITH_REVISIONS_SQL = """
WITH target AS ({targets}),
changed AS (
    UPDATE memories_memory AS memory SET {assignments}, version = memory.version + 1
    FROM target WHERE memory.id = target.id
    RETURNING memory.id, memory.topic, target.status = 'active' AS was_active,
              memory.kind = 'experience' AND ({needs_screening}) AS needs_screening,
              jsonb_build_object({before}) AS before, jsonb_build_object({after}) AS after
),
recorded AS (
    INSERT INTO memories_revision AS revision (change_id, memory_id, before, after)
    SELECT %s, id, before, after FROM changed
    ON CONFLICT (change_id, memory_id) DO UPDATE
    SET before = excluded.before || revision.before, after = revision.after || excluded.after
)
SELECT count(*),
       array_agg(DISTINCT topic) FILTER (WHERE topic IS NOT NULL),
       array_agg(DISTINCT topic) FILTER (WHERE topic IS NOT NULL AND was_active),
       array_agg(id) FILTER (WHERE needs_screening)
FROM changed
"""
# By written column, the condition under which an experience card is checked for personal data.
_NEEDS_SCREENING_SQL = dict.fromkeys(CONTENT_COLUMNS, "true") | {
    "status": "memory.status = 'active'",
    "expires_at": "memory.status = 'active' AND target.expires_at <= clock_timestamp() "
    "AND coalesce(memory.expires_at, 'infinity') > clock_timestamp()",
}


class WriteResult(NamedTuple):
    row_count: int
    conflict_group_ids: Sequence[int] = ()  # of the rows written
    active_conflict_group_ids: Sequence[int] = ()  # of the rows that were active before the write
    # The fields with personal data, by id, of the cards that became pending instead of active.
    withheld_cards: Mapping[int, Sequence[str]] = {}


def to_queryset(memories: Iterable[Memory]) -> MemoryQuerySet:
    """Return a QuerySet that selects `memories` by id, regardless of their current versions."""
    return Memory.objects.filter(pk__in=[memory.pk for memory in memories])


def begin_change(change: Change, action: Action) -> None:
    """Save the history entry `change` if it is unsaved, defaulting its action to `action`."""
    if change.pk is None:
        change.action = change.action or action
        change.save()


def finish_change(change: Change, memory_count: int) -> int:
    """Add `memory_count` to the stored `change.count`, and return `memory_count`.

    Raise StaleVersionError if `memory_count` is zero, which means that the targets were changed or deleted.
    """
    if not memory_count:
        raise StaleVersionError(
            _("The memory was deleted, or its version changed after you opened it. Reload it and retry.")
        )
    change.count += memory_count
    Change.objects.filter(pk=change.pk).update(count=F("count") + memory_count)
    return memory_count


def lock_memories(targets: QuerySet[Memory], change: Change) -> QuerySet[Memory]:
    """Return the `targets` that belong to `change.bot`, as a QuerySet that locks its rows when evaluated.

    A forgotten memory can only be purged or restored, so other changes skip it.
    """
    if change.action not in (Action.PURGE, Action.RESTORE):
        targets = targets.exclude(status=Status.FORGOTTEN)
    # Lock in id order, so that concurrent changes to the same rows wait rather than deadlock.
    return targets.filter(bot=change.bot).order_by("pk").select_for_update(of=("self",), no_key=True)


def update_memories(targets: QuerySet[Memory], change: Change, **values: Any) -> WriteResult:
    """Set columns to `values` (literals or expressions) on the `targets` that belong to `change.bot`.

    Increment each version and record revisions under `change`, which must be saved.
    """
    if values.keys() & {"status", "text"}:
        values.setdefault("decided_at", timezone.now())
    new_values = {f"new_{column}": _to_column_expression(column, value) for column, value in values.items()}
    rows = lock_memories(targets, change).values(*{"id", "status", *values}, **new_values)
    try:
        sql, params = rows.query.sql_with_params()
    except EmptyResultSet:
        return WriteResult(0)
    return update_memories_from_sql(sql, params, change, values)


def update_memories_from_sql(
    targets_sql: str, params: Sequence[Any], change: Change, columns: Collection[str]
) -> WriteResult:
    """Update `columns` on the rows that `targets_sql` selects, and record revisions under `change`.

    `targets_sql` must lock its rows and select `id`, `status`, each column, and its new value as `new_<column>`.
    An experience card that would be served with personal data becomes pending; see `WriteResult`.
    """
    statement = _UPDATE_WITH_REVISIONS_SQL.format(
        targets=targets_sql,
        needs_screening=" OR ".join(
            ["false", *(condition for column, condition in _NEEDS_SCREENING_SQL.items() if column in columns)]
        ),
        assignments=", ".join(f'"{column}" = target."new_{column}"' for column in columns),
        before=", ".join(f"'{column}', target.\"{column}\"" for column in columns),
        after=", ".join(f"'{column}', memory.\"{column}\"" for column in columns),
    )
    with connection.cursor() as cursor:
        cursor.execute(statement, [*params, change.pk])
        row_count, group_ids, active_group_ids, card_ids = cursor.fetchone()
    withheld_cards = _screen_written_cards(card_ids, change, columns) if card_ids else {}
    return WriteResult(row_count, group_ids or (), active_group_ids or (), withheld_cards)


def _screen_written_cards(
    card_ids: list[int], change: Change, columns: Collection[str]
) -> dict[int, list[str]]:
    """Flag the cards of `card_ids` that hold personal data, and set the active ones to pending.

    Call it after `columns` were written. Return, by id, the fields with personal data of the cards that were
    active. Unless `columns` has `status` or `expires_at`, only changed fields are checked, so that a
    background job cannot deactivate an older card.
    """
    cards = Memory.objects.in_bulk(card_ids)
    previous_wordings = {}
    if any(column in columns for column in CONTENT_COLUMNS):
        revisions = Revision.objects.filter(change=change, memory__in=card_ids)
        for card_id, before in revisions.values_list("memory", "before"):
            previous_wordings[card_id] = card_sources.get_wording(cards[card_id]) | (before or {})
            card_sources.record_rewording(
                change.bot, cards[card_id], previous_wordings[card_id], is_edit=change.action == Action.EDIT
            )
    fields_by_card_id = card_screening.find_personal_fields(change.bot, cards.values())
    if "status" not in columns and "expires_at" not in columns:
        for card_id, fields in fields_by_card_id.items():
            before = get_wording_fields(previous_wordings[card_id])
            after = get_wording_fields(card_sources.get_wording(cards[card_id]))
            fields[:] = [field for field in fields if not set(after[field]) <= set(before[field])]
    offending_ids = [card_id for card_id, fields in fields_by_card_id.items() if fields]
    if offending_ids:
        withhold_cards(Memory.objects.filter(pk__in=offending_ids), change)
    return {pk: fields_by_card_id[pk] for pk in offending_ids if cards[pk].status == Status.ACTIVE}


def withhold_cards(cards: QuerySet[Memory], change: Change) -> int:
    """Flag `cards` as holding personal data, set the active ones to pending, and return the number flagged."""
    row_count = update_memories(cards, change, flags=build_add_flag_expression(Flag.PERSONAL_DATA)).row_count
    update_memories(cards.filter(status=Status.ACTIVE), change, status=Status.PENDING, reviewed_at=None)
    return row_count


def _to_column_expression(column: str, value: Any) -> Combinable:
    """Return `value` as an expression cast to the database type of `column`."""
    field: Any = Memory._meta.get_field(column)
    field = field.target_field if field.is_relation else field
    return Cast(value if isinstance(value, Combinable) else Value(value, field), field)


def build_remove_flags_expression(*flags: Flag) -> Func:
    """Return an SQL expression for a memory's `flags` column without `flags`."""
    remaining: Any = F("flags")
    for flag in flags:
        remaining = Func(
            remaining, Value(flag), function="array_remove", output_field=ArrayField(TextField())
        )
    return remaining


def build_add_flag_expression(flag: Flag) -> Func:
    """Return an SQL expression for a memory's `flags` column with `flag` as its last item, exactly once."""
    return Func(
        build_remove_flags_expression(flag),
        Value(flag),
        function="array_append",
        output_field=ArrayField(TextField()),
    )
