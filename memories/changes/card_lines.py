"""Selects the lines of review cards that are removed with a fact, and removes them.

Declared links are sufficient to withhold a card, which can be undone. They are not sufficient to keep text
after a purge, because a model can omit a link. A line that was written with access to the fact is therefore
kept only if its author declared it independent and it has no term in common with the fact.
"""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from memories.changes import validation
from memories.changes.copies import FactsByUserId, RemovedFact
from memories.changes.writer import CONTENT_COLUMNS, to_queryset, update_memories
from memories.models import CardFactLink, CardLine, Change, Evidence, Exposure, Kind, Memory, Revision
from memories.search import indexer

# These lines restate the conversation, so they are never independent of a fact that it stated.
RESTATING_LINES = frozenset({CardLine.SUMMARY.value, CardLine.KEY_FACTS.value, CardLine.TAGS.value})


def get_card_lines(text: str, details: Mapping[str, Any], tags: Sequence[str]) -> dict[str, str]:
    """Return the non-empty parts of a review card as text, by `CardLine` value.

    The parts are the summary (`text`), conclusion, unresolved, key facts, actions and tags.
    """
    actions = (f"{action['todo']} {action.get('owner', '')}".strip() for action in details.get("actions", []))
    lines = {
        CardLine.SUMMARY: text,
        CardLine.CONCLUSION: details.get("conclusion"),
        CardLine.UNRESOLVED: details.get("unresolved"),
        CardLine.KEY_FACTS: "\n".join(details.get("key_facts", [])),
        CardLine.ACTIONS: "\n".join(actions),
        CardLine.TAGS: "\n".join(tags),
    }
    return {name.value: line for name, line in lines.items() if line}


@dataclass
class CardRemoval:
    """What is removed from one review `card`. Its earlier wordings are removed in every case."""

    card: Memory
    lines_by_fact_id: dict[int, set[str]]
    # Whether it is unknown if the remaining lines rely on a removed fact.
    needs_review: bool

    @property
    def removed_lines(self) -> dict[str, str]:
        """Return the text of the removed lines by name: all of them if the card is deleted."""
        return {name: line for name, line in self._lines.items() if self.is_deleted or name in self._names}

    @property
    def is_deleted(self) -> bool:
        """Return whether no line remains that can serve as the card's text."""
        return not self._lines.keys() - self._names - {CardLine.TAGS.value}

    @property
    def first_remaining_name(self) -> str:
        """Return the name of the first remaining line, which is the summary unless that is removed."""
        return next(name for name in self._lines if name not in self._names)

    @property
    def remaining_text(self) -> str:
        """Return the first remaining line, which becomes the card's text."""
        return self._lines[self.first_remaining_name]

    @property
    def _lines(self) -> dict[str, str]:
        """Return the card's non-empty parts (summary, conclusion and so on) by name, before the removal."""
        return get_card_lines(self.card.text, self.card.details, self.card.tags)

    @property
    def _names(self) -> set[str]:
        """Return the names of the card's lines that derive from any removed fact."""
        return set().union(*self.lines_by_fact_id.values())


def plan_card_removals(facts_by_user_id: FactsByUserId, excluded_ids: Collection[int]) -> list[CardRemoval]:
    """Return which lines each review card loses when the facts are purged or forgotten. Writes nothing.

    Cards in `excluded_ids` are skipped, as are those whose current and former text derive from none of the
    facts.
    """
    cards = Memory.objects.filter(user__in=facts_by_user_id, kind=Kind.REVIEW).exclude(pk__in=excluded_ids)
    fact_ids = [fact.memory.pk for facts in facts_by_user_id.values() for fact in facts]
    links = {(link.card_id, link.fact_id): link for link in CardFactLink.objects.filter(fact__in=fact_ids)}
    former_texts: dict[int, str] = {}
    revisions = Revision.objects.filter(memory__in=cards, before__has_any_keys=CONTENT_COLUMNS)
    for card_id, before in revisions.values_list("memory", "before"):
        assert before is not None
        former_lines = get_card_lines(
            before.get("text", ""), before.get("details", {}), before.get("tags", [])
        )
        former_texts[card_id] = "\n".join([former_texts.get(card_id, ""), *former_lines.values()])

    removals = []
    for card in cards.order_by("pk"):
        removal = CardRemoval(card, {}, needs_review=False)
        for fact in facts_by_user_id[card.user_id]:
            link = links.get((card.pk, fact.memory.pk))
            names = _select_derived_lines(card, fact, link)
            is_unknown = link is not None and not link.is_declared
            former_text = former_texts.get(card.pk, "")
            is_in_history = former_text and (link is not None or fact.text.is_restated_in(former_text))
            if names or is_unknown or is_in_history:
                removal.lines_by_fact_id[fact.memory.pk] = names
                removal.needs_review |= is_unknown
        if removal.lines_by_fact_id:
            removals.append(removal)
    return removals


def _select_derived_lines(card: Memory, fact: RemovedFact, link: CardFactLink | None) -> set[str]:
    """Return the names of the lines of the review `card` that derive, or may derive, from `fact`.

    All lines do if its conversation stated or was served `fact` and no `link` declares which lines rely on
    it. Otherwise the declared lines and those that match its text do, and `RESTATING_LINES` if it was stated
    there.
    """
    lines = get_card_lines(card.text, card.details, card.tags)
    exposure = max(link.exposure if link else 0, fact.get_exposure(card.conversation_id))
    if exposure >= Exposure.SERVED and not (link and link.is_declared):
        return set(lines)
    if link:
        is_derived = fact.text.has_term_in
    elif card.created_at >= fact.memory.created_at:  # the reflection prompt may have listed the fact
        is_derived = fact.text.is_restated_in
    else:
        is_derived = fact.text.is_copied_in
    names = {name for name, line in lines.items() if is_derived(line)}
    names.update(link.lines if link else (), RESTATING_LINES if exposure == Exposure.STATED else ())
    return names & lines.keys()


def link_removed_lines(removals: Sequence[CardRemoval]) -> None:
    """Link the lines of `removals` to their facts, so that the cards are withheld while those are forgotten."""
    links = CardFactLink.objects.filter(card__in=[removal.card for removal in removals], is_declared=False)
    undeclared_pairs = set(links.values_list("card", "fact"))  # these already withhold their card
    CardFactLink.objects.bulk_create(
        [
            CardFactLink(card=removal.card, fact_id=fact_id, lines=sorted(names), is_declared=True)
            for removal in removals
            for fact_id, names in removal.lines_by_fact_id.items()
            if names and (removal.card.pk, fact_id) not in undeclared_pairs
        ],
        update_conflicts=True,
        unique_fields=["card", "fact"],
        update_fields=["lines"],
    )


def remove_card_lines(removals: Sequence[CardRemoval], change: Change) -> None:
    """Remove the lines of `removals`, none of which deletes its card, and the cards' text from all revisions."""
    shortened = [removal for removal in removals if removal.removed_lines]
    without_conclusion = [
        removal.card for removal in shortened if CardLine.CONCLUSION in removal.removed_lines
    ]
    Evidence.objects.filter(memory__in=without_conclusion).update(quote="", start=0, end=0)
    cards_to_index = []
    for removal in shortened:
        card, names = copy(removal.card), removal.removed_lines.keys()
        card.text = removal.remaining_text
        card.details = {name: value for name, value in card.details.items() if name not in names}
        card.tags = [] if CardLine.TAGS in names else card.tags
        card.bot = change.bot
        validation.normalize_memory(card)
        values = {column: getattr(card, column) for column in (*CONTENT_COLUMNS, "text_key")}
        update_memories(to_queryset([card]), change, **values)
        if CardLine.SUMMARY in names:
            _copy_links_to_summary(card, removal.first_remaining_name)
        cards_to_index.append(card)
    if cards_to_index:
        indexer.index_memories(cards_to_index)

    cards = [removal.card for removal in removals]
    revisions = list(Revision.objects.filter(memory__in=cards, after__has_any_keys=CONTENT_COLUMNS))
    for revision in revisions:
        for values in filter(None, (revision.before, revision.after)):
            for column in (*CONTENT_COLUMNS, "text_key"):
                values.pop(column, None)
            values.setdefault("decided_at", timezone.now().isoformat())  # empty values denote a creation
    Revision.objects.bulk_update(revisions, ["before", "after"], batch_size=200)


def _copy_links_to_summary(card: Memory, line_name: str) -> None:
    """Link the summary of `card`, now a copy of its line `line_name`, to the facts that this line relies on."""
    links = list(CardFactLink.objects.filter(card=card, lines__contains=[line_name]))
    for link in links:
        link.lines = sorted({*link.lines, CardLine.SUMMARY.value})
    CardFactLink.objects.bulk_update(links, ["lines"])
