"""Adds an operator's fact to a profile, after finding the stored facts that it may repeat or contradict."""

from collections.abc import Sequence

from django.db import transaction

from memories import changes
from memories.changes import conflicts
from memories.changes.writer import finish_change, lock_memories
from memories.models import (
    FACT_KINDS,
    PENDING_OR_ACTIVE_STATUSES,
    Change,
    EndUser,
    Kind,
    Memory,
    MemoryQuerySet,
)
from memories.reflection import comparison
from memories.reflection.drafts import MemoryDraft
from memories.text import statements
from memories.text.normalization import is_equal_text
from memories.text.secrets import mask_secrets

MIN_RELATED_SIMILARITY = 0.5
MAX_RELATED_FACTS = 5


def get_current_facts(user: EndUser) -> MemoryQuerySet:
    """Return the pending or active, unexpired facts of `user`."""
    facts = Memory.objects.filter(bot=user.bot_id, user=user, kind__in=FACT_KINDS)
    return facts.filter(status__in=PENDING_OR_ACTIVE_STATUSES).unexpired()


def find_related_facts(user: EndUser, fact: Memory) -> list[Memory]:
    """Return up to `MAX_RELATED_FACTS` current facts of `user` that the unsaved `fact` may repeat or contradict.

    The most similar is first. The chat model compares them; if it is unavailable, a similarity of
    `MIN_RELATED_SIMILARITY` suffices. Equal texts and changed values always match. Return [] without consent.
    """
    if not user.allow_review:
        return []
    text = mask_secrets(fact.text)
    draft = MemoryDraft(
        kind=Kind(fact.kind), text=text, confidence=1, occurred_at=fact.occurred_at, handle=-1
    )
    comparison.select_candidates(user.bot, user.pk, [draft])
    if client := comparison.make_short_timeout_client(user.bot):
        comparison.compare_drafts(user.bot, [draft], comparison.make_short_timeout_comparator(client))
    related_facts = [
        other
        for other in get_current_facts(user).filter(pk__in=draft.candidates)
        if other.pk in (draft.same_as, *draft.replaces)
        or is_equal_text(other.text, text)
        or statements.is_value_change(other.text, text)
        or (not draft.judged and draft.candidates[other.pk] >= MIN_RELATED_SIMILARITY)
    ]
    return sorted(related_facts, key=lambda other: -draft.candidates[other.pk])[:MAX_RELATED_FACTS]


@transaction.atomic
def add_fact(fact: Memory, replaced_facts: Sequence[Memory], change: Change) -> None:
    """Create `fact` and supersede `replaced_facts` by it, as one `change`.

    Raise DomainError for invalid content or missing consent, and StaleVersionError if a replaced fact changed.
    """
    changes.create_memories([fact], change)
    if replaced_facts:
        unchanged_facts = Memory.objects.with_versions({other.pk: other.version for other in replaced_facts})
        if len(lock_memories(unchanged_facts, change)) < len(replaced_facts):
            finish_change(change, 0)
        conflicts.replace_memories(fact, replaced_facts, change)
