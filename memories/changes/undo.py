"""Undoes and reverts changes by writing the previous values as a new change."""

import json
from typing import Any

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memories.changes import topics
from memories.changes.card_screening import require_no_personal_data
from memories.changes.writer import (
    CONTENT_COLUMNS,
    WriteResult,
    begin_change,
    finish_change,
    lock_memories,
    update_memories_from_sql,
)
from memories.exceptions import DomainError
from memories.models import Action, Change, Evidence, Memory, Revision, Status
from memories.models.examples import IS_GENERATED_REVISION
from memories.search import indexer

# Selects a row only if the columns that the change wrote still have the values that it wrote.
_UNDO_TARGETS_SQL = """
SELECT memory.id, {old}, {new}
FROM memories_revision AS revision
JOIN memories_memory AS memory ON memory.id = revision.memory_id,
     jsonb_populate_record(memory, revision.after) AS expected,
     jsonb_populate_record(memory, coalesce(revision.before, %s::jsonb)) AS restored
WHERE revision.change_id = %s AND (%s::bigint[] IS NULL OR revision.memory_id = ANY(%s::bigint[]))
  AND NOT EXISTS (SELECT FROM memories_enduser WHERE id = memory.user_id AND consent = 'withdrawn')
  AND (memory.status <> 'forgotten' OR %s)
  AND ({current}) IS NOT DISTINCT FROM ({expected})
ORDER BY memory.id FOR NO KEY UPDATE OF memory
"""
_REVERT_TARGET_SQL = """
SELECT memory.id, {old}, {new}
FROM memories_memory AS memory, jsonb_populate_record(memory, %s::jsonb) AS restored WHERE memory.id = %s
"""
# Example queries that were added after a revision neither block its undo nor are removed by it.
_PREDATES_EXAMPLES_SQL = "NOT (restored.details ? 'example_queries' OR expected.details ? 'example_queries')"
_COMPARED_DETAILS_SQL = (
    f"CASE WHEN {_PREDATES_EXAMPLES_SQL} THEN memory.details - 'example_queries' ELSE memory.details END"
)
_UNDONE_DETAILS_SQL = f"""CASE WHEN {_PREDATES_EXAMPLES_SQL} AND memory.details ? 'example_queries'
    THEN restored.details || jsonb_build_object('example_queries', memory.details -> 'example_queries')
    ELSE restored.details END"""


@transaction.atomic
def undo_change(original: Change, change: Change, *, memory_ids: list[int] | None = None) -> int:
    """Undo `original` and its side effects as `change`, and return the number of memories restored.

    Memories whose affected columns have changed since are skipped, as are those of users without consent.
    `memory_ids` restricts the undo to one batch
    and must contain whole conflict groups. Raise DomainError if `original` is a purge, and
    PersonalDataError if a card would be active with personal data.
    """
    if original.action == Action.PURGE:
        raise DomainError(_("A purge cannot be undone."))
    change.undoes = original
    begin_change(change, Action.UNDO)
    columns = _get_changed_columns(original, memory_ids) if original.bot_id == change.bot_id else set()
    if not columns:
        return finish_change(change, 0)
    write_result = _restore_columns(
        _UNDO_TARGETS_SQL,
        [
            json.dumps(_make_undone_creation_values()),
            original.pk,
            memory_ids,
            memory_ids,
            original.action == Action.FORGET,
        ],
        change,
        columns,
    )
    topics.enforce_one_active_per_group(write_result.conflict_group_ids, change, prefer_just_activated=False)
    Evidence.objects.filter(copied_by=original, memory__revisions__change=change).delete()
    return finish_change(change, write_result.row_count)


@transaction.atomic
def revert_memory(target: QuerySet[Memory], change: Change, *, to_before: Revision) -> int:
    """Restore the memory in `target` to its state before revision `to_before`, overriding later revisions.

    Return the number of memories written. Raise StaleVersionError if there is nothing to restore, and
    PersonalDataError if a card would be active with personal data.
    """
    begin_change(change, Action.REVERT)
    memory = lock_memories(target, change).filter(pk=to_before.memory_id).first()
    if not memory:
        return finish_change(change, 0)
    restored_values: dict[str, Any] = {}
    is_later_revision = Q(pk__gt=to_before.pk) & ~IS_GENERATED_REVISION
    for revision in memory.revisions.filter(is_later_revision | Q(pk=to_before.pk)).order_by("-pk"):
        restored_values |= _make_undone_creation_values() if revision.before is None else revision.before
    restored_values.pop("topic", None)  # conflicts detected since the revision still apply
    if not restored_values:
        return finish_change(change, 0)
    write_result = _restore_columns(
        _REVERT_TARGET_SQL, [json.dumps(restored_values), memory.pk], change, set(restored_values)
    )
    topics.enforce_one_active_per_group(write_result.conflict_group_ids, change, prefer_just_activated=True)
    if restored_values.get("status") != Status.SUPERSEDED:
        topics.restore_predecessors(write_result.active_conflict_group_ids, change)
    return finish_change(change, write_result.row_count)


def _make_undone_creation_values() -> dict[str, Any]:
    """Return the column values that undo a creation, which reject the memory."""
    return {"status": Status.REJECTED, "reviewed_at": None, "decided_at": timezone.now().isoformat()}


def _get_changed_columns(change: Change, memory_ids: list[int] | None) -> set[str]:
    """Return the columns that undoing `change` would write, on `memory_ids` or, if None, on all its memories."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT DISTINCT jsonb_object_keys(coalesce(before, %s::jsonb)) FROM memories_revision "
            "WHERE change_id = %s AND (%s::bigint[] IS NULL OR memory_id = ANY(%s::bigint[]))",
            [json.dumps(_make_undone_creation_values()), change.pk, memory_ids, memory_ids],
        )
        return {column for (column,) in cursor}


def _restore_columns(template: str, params: list[Any], change: Change, column_names: set[str]) -> WriteResult:
    """Restore `column_names` on the rows that the SQL `template` selects with `params`; reindex changed text."""
    # `column_names` come from stored JSON, so only the model's own columns are interpolated into the SQL.
    columns = [field.attname for field in Memory._meta.concrete_fields if field.attname in column_names]

    restored = {column: _build_restored_column_sql(column) for column in columns}
    current = {column: f'memory."{column}"' for column in columns}
    if "details" in columns and template == _UNDO_TARGETS_SQL:
        restored["details"], current["details"] = _UNDONE_DETAILS_SQL, _COMPARED_DETAILS_SQL
    targets_sql = template.format(
        old=", ".join(f'memory."{column}"' for column in sorted({"status", *columns})),
        new=", ".join(f'{restored[column]} AS "new_{column}"' for column in columns),
        current=", ".join(current.values()),
        expected=", ".join(f'expected."{column}"' for column in columns),
    )
    write_result = update_memories_from_sql(targets_sql, params, change, columns)
    require_no_personal_data(write_result.withheld_cards)
    if column_names.intersection(CONTENT_COLUMNS):
        indexer.index_memories(list(Memory.objects.filter(revisions__change=change)))
    return write_result


def _build_restored_column_sql(column: str) -> str:
    """Return the SQL expression for the restored value of `column`."""
    if column in ("similar_to_id", "merged_into_id"):  # NULL if the referenced memory has been purged
        return f'(SELECT id FROM memories_memory AS other WHERE other.id = restored."{column}")'
    return f'restored."{column}"'
