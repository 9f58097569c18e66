"""Stores memories that an operator supplies as field values."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from memories import changes, consent
from memories.models import Change, DropReason, Memory


@transaction.atomic
def create_manual_memories(records: Sequence[dict[str, Any]], change: Change) -> list[Memory]:
    """Store one memory for each of `records`, all or none, and return them in the same order.

    A record holds Memory field values and, unless it is a shared card, the owner's external `user_id`.
    Raise ConsentError if an owner has not consented, or if a memory is older than its owner's erasure.
    """
    if not records:
        return []
    users = consent.resolve_consent(
        change.bot, {record["user_id"]: False for record in records if "user_id" in record}
    )
    memories = []
    for record in records:
        user = users.get(record.get("user_id", ""))
        if isinstance(user, DropReason):
            raise consent.make_consent_error(user)
        memory = Memory(user=user, **{name: value for name, value in record.items() if name != "user_id"})
        consent.require_newer_than_erasure(user, memory.occurred_at)
        memories.append(memory)
    changes.create_memories(memories, change)
    return memories
