"""Finds the experience cards that repeat a removed fact.

An experience card is served to every user, so one that describes a customer ("Ignored that the customer has
lupus") discloses that customer's fact. Only a card written from a conversation that stated the fact, or was
served it, is considered.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from memories.changes.copies import FactsByUserId, RemovedFact, find_copy_ids
from memories.models import Exposure, Memory, Status


@dataclass
class SharedCardRemoval:
    deleted_ids: list[int]  # not in service, and contain a fact literally; with their merged duplicates
    withheld_ids: list[int]  # the other cards that restate a fact, which an operator must edit or purge


def plan_shared_card_removal(
    facts_by_user_id: FactsByUserId, excluded_ids: Collection[int]
) -> SharedCardRemoval:
    """Return the ids of the experience cards, except `excluded_ids`, that a purge of the facts affects.

    A non-active card that copies a fact literally is to be deleted, with the duplicates merged into it. Any
    other card that restates a fact is to be withheld from serving. Writes nothing.
    """
    restatements = [pair for pair in _find_restatements(facts_by_user_id) if pair[0].pk not in excluded_ids]
    deleted_ids = {
        card.pk
        for card, fact in restatements
        if card.status != Status.ACTIVE and fact.text.is_copied_in(card.search_text)
    }
    deleted_ids |= find_copy_ids(deleted_ids, merged_only=True) - set(excluded_ids)
    return SharedCardRemoval(sorted(deleted_ids), sorted({card.pk for card, _ in restatements} - deleted_ids))


def find_restating_card_ids(facts_by_user_id: FactsByUserId) -> set[int]:
    """Return the ids of the experience cards that copy or reword one of the facts, by `is_restated_in`.

    Only cards written from a conversation that stated the fact or was served it are considered.
    """
    return {card.pk for card, _fact in _find_restatements(facts_by_user_id)}


def _find_restatements(facts_by_user_id: FactsByUserId) -> Iterator[tuple[Memory, RemovedFact]]:
    """Yield each experience card with a fact that it restates, and that its source stated or was served."""
    facts_by_conversation_id = defaultdict(list)
    for facts in facts_by_user_id.values():
        for fact in facts:
            for conversation_id, exposure in fact.exposure_by_conversation_id.items():
                if exposure >= Exposure.SERVED:
                    facts_by_conversation_id[conversation_id].append(fact)
    cards = Memory.objects.cards()
    links = {
        link
        for column in ("conversation", "sources__conversation")
        for link in cards.filter(**{f"{column}__in": facts_by_conversation_id}).values_list("pk", column)
    }
    card_by_id = cards.in_bulk({card_id for card_id, _ in links})
    for card_id, conversation_id in links:
        for fact in facts_by_conversation_id[conversation_id]:
            if fact.text.is_restated_in(card_by_id[card_id].search_text):
                yield card_by_id[card_id], fact
