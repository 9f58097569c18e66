"""Factories for memories and changes."""

from memories import changes
from memories.models import Change, Kind, Memory


def make_change(bot, actor="tester", reason=""):
    return Change(bot=bot, actor=actor, reason=reason)


def to_queryset(memory):
    """Return a QuerySet of `memory` alone, as the functions of `memories.changes` take it."""
    return Memory.objects.filter(pk=memory.pk)


def reload_row(row):
    return type(row).objects.get(pk=row.pk)


def make_fact(user, text, kind=Kind.PREFERENCE, **fields):
    """Store a fact about `user`, active and reviewed unless `fields` has a status."""
    memory = Memory(user=user, kind=kind, text=text, **fields)
    changes.create_memories([memory], make_change(user.bot))
    return memory


def make_card(bot, text, issue_type="policy_error", **fields):
    memory = Memory(kind=Kind.EXPERIENCE, text=text, issue_type=issue_type, **fields)
    changes.create_memories([memory], make_change(bot))
    return memory


def get_servable_texts(bot, user=None):
    return set(Memory.objects.servable(bot, user and reload_row(user)).values_list("text", flat=True))
