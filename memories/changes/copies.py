"""Follows provenance from memories to their copies, and to the conversations that stated or were served them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from memories.changes.removed_text import RemovedText
from memories.models import (
    FACT_KINDS,
    CardFactLink,
    Conversation,
    Evidence,
    Exposure,
    FactDerivation,
    Memory,
    Revision,
    RunItem,
    Serving,
    Status,
)


def find_copy_ids(memory_ids: Collection[int], *, merged_only: bool = False) -> set[int]:
    """Return the ids of the other memories that contain the text of `memory_ids`, transitively.

    These are the duplicates merged into them and, unless `merged_only`, the same user's facts with equal text,
    the updates that carry their wording forward, and the replaced wordings that they carry forward. The copies
    of a forgotten memory are those that are forgotten too: any other is a later statement by the user.
    """
    found_ids, frontier = set(memory_ids), set(memory_ids)
    forgotten = Memory.objects.filter(status=Status.FORGOTTEN).values_list("pk", flat=True)
    while frontier:
        forgotten_ids = set(forgotten.filter(pk__in=frontier))
        next_ids = _find_direct_copy_ids(frontier - forgotten_ids, merged_only=merged_only)
        next_ids.update(
            forgotten.filter(pk__in=_find_direct_copy_ids(forgotten_ids, merged_only=merged_only))
        )
        frontier = next_ids - found_ids
        found_ids |= frontier
    return found_ids - set(memory_ids)


def _find_direct_copy_ids(memory_ids: Collection[int], *, merged_only: bool) -> set[int]:
    """Return the ids that one non-transitive step of `find_copy_ids` reaches from `memory_ids`."""
    if not memory_ids:
        return set()
    copy_ids = set(Memory.objects.filter(merged_into__in=memory_ids).values_list("pk", flat=True))
    if merged_only:
        return copy_ids
    text_keys = set(
        Memory.objects.filter(pk__in=memory_ids, kind__in=FACT_KINDS).values_list("user", "text_key")
    )
    user_facts = Memory.objects.filter(user__in={user_id for user_id, _ in text_keys}, kind__in=FACT_KINDS)
    # A source that is in service again, after its update was rejected, is a fact of its own.
    replaced_sources = FactDerivation.objects.filter(
        fact__in=memory_ids, source__status__in=[Status.SUPERSEDED, Status.FORGOTTEN]
    )
    return copy_ids.union(
        (
            pk
            for pk, user_id, key in user_facts.values_list("pk", "user", "text_key")
            if (user_id, key) in text_keys
        ),
        FactDerivation.objects.filter(source__in=memory_ids).values_list("fact", flat=True),
        replaced_sources.values_list("source", flat=True),
    )


@dataclass
class RemovedFact:
    """A fact that is being purged or forgotten, with its text and the conversations that could repeat it."""

    memory: Memory
    text: RemovedText
    evidence: list[Evidence]
    exposure_by_conversation_id: dict[int | None, int] = field(default_factory=dict)

    def get_exposure(self, conversation_id: int | None) -> int:
        """Return how the fact reached conversation `conversation_id`: STATED, SERVED, POSSIBLE, or 0 for not."""
        return self.exposure_by_conversation_id.get(conversation_id, 0)

    def add_exposure(self, conversation_id: int | None, exposure: int) -> None:
        """Record how the fact reached conversation `conversation_id`, unless that is None.

        `exposure` is an `Exposure` value: POSSIBLE < SERVED < STATED. The highest one is kept.
        """
        if conversation_id:
            self.exposure_by_conversation_id[conversation_id] = max(
                exposure, self.get_exposure(conversation_id)
            )


type FactsByUserId = Mapping[int | None, Sequence[RemovedFact]]


def load_removed_facts(memory_ids: Collection[int]) -> dict[int | None, list[RemovedFact]]:
    """Return the facts among `memory_ids` by user id, in preparation for removing them. Writes nothing.

    Each has its current and former texts, its evidence, and the conversations that stated it or were served
    it.
    """
    memories = Memory.objects.filter(pk__in=memory_ids, kind__in=FACT_KINDS).order_by("pk").in_bulk()
    if not memories:
        return {}
    former_wordings, evidence_rows = defaultdict(list), defaultdict(list)
    revisions = Revision.objects.filter(memory__in=memories, before__has_key="text")
    for revision in revisions.only("memory", "before"):
        former_wordings[revision.memory_id].append((revision.before or {})["text"])
    for evidence in Evidence.objects.filter(memory__in=memories):
        evidence_rows[evidence.memory_id].append(evidence)
    facts_by_user_id = defaultdict(list)
    for pk, memory in memories.items():
        quotes = [evidence.quote for evidence in evidence_rows[pk] if evidence.quote]
        text = RemovedText([memory.text, *former_wordings[pk]], quotes)
        facts_by_user_id[memory.user_id].append(RemovedFact(memory, text, evidence_rows[pk]))
    _add_exposures([fact for facts in facts_by_user_id.values() for fact in facts])
    return dict(facts_by_user_id)


def _add_exposures(facts: Sequence[RemovedFact]) -> None:
    """Record on each of `facts` the conversations that stated it or were served it."""
    fact_by_id = {fact.memory.pk: fact for fact in facts}
    for fact in facts:
        for evidence in fact.evidence:
            fact.add_exposure(evidence.conversation_id, Exposure.STATED)
    items = RunItem.objects.filter(memory__in=fact_by_id)
    for fact_id, conversation_id in items.values_list("memory", "run__conversation"):
        fact_by_id[fact_id].add_exposure(conversation_id, Exposure.STATED)
    links = CardFactLink.objects.filter(fact__in=fact_by_id)
    for fact_id, conversation_id, exposure in links.values_list("fact", "card__conversation", "exposure"):
        fact_by_id[fact_id].add_exposure(conversation_id, exposure)

    servings = list(Serving.objects.filter(memory__in=fact_by_id, user__isnull=False))
    conversations_by_user_id: dict[int | None, list[Conversation]] = defaultdict(list)
    for conversation in Conversation.objects.filter(user__in={serving.user_id for serving in servings}):
        conversations_by_user_id[conversation.user_id].append(conversation)
    for serving in servings:
        for conversation in conversations_by_user_id[serving.user_id]:
            if serving.conversation_digest == conversation.digest:
                fact_by_id[serving.memory_id].add_exposure(conversation.pk, Exposure.SERVED)
            elif serving.conversation_digest is None and serving.first_served_at <= conversation.received_at:
                fact_by_id[serving.memory_id].add_exposure(conversation.pk, Exposure.POSSIBLE)
