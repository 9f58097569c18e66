"""The only API that modifies memories.

Each function takes a QuerySet and a `Change` with the bot, actor and reason, and writes the history in the
same transaction. The same code handles one row or 100,000:

    changes.reject_memories(Memory.objects.with_versions({memory_id: version}), Change(bot=bot, actor="ann"))

A function returns the number of memories it acted on, and raises `StaleVersionError` if that is zero. Reusing
a `Change` appends to it, so that several steps form one history entry and are undone together.
"""

from memories.changes.conflicts import confirm_memory, resolve_conflict, reword_memories
from memories.changes.create import create_memories
from memories.changes.decisions import (
    approve_memories,
    edit_memories,
    expire_memories,
    keep_both_memories,
    merge_memories,
    reject_memories,
    retype_memories,
)
from memories.changes.examples import remove_examples, store_generated_examples
from memories.changes.forget import forget_memories, purge_forgotten_memories, restore_memories
from memories.changes.purge import purge_memories, purge_with_report
from memories.changes.purge_plan import PurgePlan, plan_purge
from memories.changes.repeats import link_card_lines, link_derived_fact
from memories.changes.undo import revert_memory, undo_change
from memories.changes.writer import to_queryset

__all__ = [
    "PurgePlan",
    "approve_memories",
    "confirm_memory",
    "create_memories",
    "edit_memories",
    "expire_memories",
    "forget_memories",
    "keep_both_memories",
    "link_card_lines",
    "link_derived_fact",
    "merge_memories",
    "plan_purge",
    "purge_forgotten_memories",
    "purge_memories",
    "purge_with_report",
    "reject_memories",
    "remove_examples",
    "resolve_conflict",
    "restore_memories",
    "retype_memories",
    "revert_memory",
    "reword_memories",
    "store_generated_examples",
    "to_queryset",
    "undo_change",
]
