"""Inserts new memories with their evidence, revisions and search entries."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from memories.changes import card_screening, card_sources, validation
from memories.changes.examples import queue_example_generation
from memories.changes.repeats import link_cards_to_facts
from memories.changes.writer import begin_change, finish_change
from memories.consent import lock_consenting_users
from memories.db.bulk import insert_instances
from memories.models import Action, Change, Evidence, Kind, Memory, Origin, Revision, Status
from memories.search import indexer


@transaction.atomic
def create_memories(memories: Sequence[Memory], change: Change, evidence: Sequence[Evidence] = ()) -> int:
    """Validate and insert `memories` and `evidence`, without deduplication, and return the memory count.

    A memory with no status is treated as written by an operator: active and reviewed. Raise ConsentError if an
    owner has not consented, PersonalDataError if an operator's card holds personal data, and DomainError for
    other invalid content.
    """
    lock_consenting_users(change.bot, {memory.user_id for memory in memories if memory.user_id})
    begin_change(change, Action.CREATE)
    now = timezone.now()
    for memory in memories:
        memory.bot = change.bot
        if not memory.status:
            memory.status, memory.reviewed_at, memory.decided_at = Status.ACTIVE, now, now
        if memory.confidence is None:
            memory.confidence = 1
        validation.normalize_memory(memory)
    cards = [memory for memory in memories if memory.kind == Kind.EXPERIENCE]
    sources = card_screening.screen_new_cards(change.bot, cards)
    indexing = indexer.start_indexing(memories)
    insert_instances(memories)
    card_sources.save_sources(sources)
    Evidence.objects.bulk_create(evidence)
    revisions = [
        Revision(
            change=change,
            memory=memory,
            after={
                "status": memory.status,
                "flags": memory.flags,
                "decided_at": memory.decided_at.isoformat(),
            },
        )
        for memory in memories
    ]
    insert_instances(revisions)
    indexing.save_entries()
    link_cards_to_facts(memories)
    # The audit prompt already requested examples, so reflected cards are left to the periodic task.
    if any(not card.example_queries and card.origin != Origin.REFLECTION for card in cards):
        queue_example_generation(change.bot)
    return finish_change(change, len(memories))
