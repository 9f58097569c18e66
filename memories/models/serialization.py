"""Converts memories and evidence to dictionaries under their public field names."""

from collections.abc import Callable, Iterable
from typing import Any

from memories.models.memories import Evidence, Memory

# Public fields whose value is not the model attribute of the same name.
_COMPUTED_FIELD_GETTERS: dict[str, Callable[[Memory], Any]] = {
    "user_id": lambda memory: memory.user and memory.user.external_id,
    "issue_type": lambda memory: memory.issue_type or None,
    "evidence": lambda memory: [serialize_evidence(evidence) for evidence in memory.evidence.all()],
}


def serialize_memory(memory: Memory, field_names: Iterable[str]) -> dict[str, Any]:
    """Return the public fields `field_names` of `memory`, in that order. Timestamps stay `datetime`.

    `user_id` is the external id, and a blank `issue_type` is None. Select `user` to read `user_id`, and
    prefetch `evidence` with its `conversation` to read `evidence`.
    """
    return {
        name: getter(memory) if (getter := _COMPUTED_FIELD_GETTERS.get(name)) else getattr(memory, name)
        for name in field_names
    }


def serialize_evidence(evidence: Evidence) -> dict[str, Any]:
    """Return the public fields of `evidence`; `message` is the index of the quoted message."""
    return {
        "conversation_id": evidence.conversation and evidence.conversation.external_id,
        "message": evidence.position,
        "role": evidence.role,
        "quote": evidence.quote,
        "occurred_at": evidence.occurred_at,
    }
