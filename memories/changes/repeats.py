"""Records provenance: the facts that a review card relies on, and the wordings that an update carries forward.

A card is linked to every fact that its conversation stated or was served. Until its author declares which
lines rely on which facts, any line may rely on any of them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import batched

from memories.db.prepared import fetch_rows
from memories.models.bots import Bot
from memories.models.choices import FACT_KINDS, CardLine, Exposure, Kind
from memories.models.links import CardFactLink, FactDerivation
from memories.models.memories import Memory

LINK_BATCH_SIZE = 500

# Selects the pairs of a review card and a fact of one user, of which at least one is in the given ids.
# A summary covers its whole conversation, so it relies on every stated fact. A conclusion relies on a stated
# fact if their quotes overlap, if the card has no quote to compare, or if it contains the fact's text. A card
# with neither a conversation nor a run, which an operator wrote or imported, may rely on any fact of its user.
_LINK_EXPOSED_FACTS_SQL = f"""
WITH pair AS (
    SELECT card.id AS card_id, fact.id AS fact_id, fact.text_key,
        fact.edited AND fact.decided_at > coalesce(conversation.started_at, '-infinity') AS predates_edit,
        CASE WHEN fact.run_id = card.run_id OR fact.id = ANY(%s::bigint[]) OR EXISTS (
            SELECT FROM memories_evidence WHERE memory_id = fact.id AND conversation_id = card.conversation_id
        ) THEN {Exposure.STATED}
        WHEN card.conversation_id IS NULL AND card.run_id IS NULL THEN {Exposure.POSSIBLE} ELSE (
            SELECT max(CASE WHEN conversation_digest = conversation.digest
                            THEN {Exposure.SERVED} ELSE {Exposure.POSSIBLE} END)
            FROM memories_serving
            WHERE memory_id = fact.id AND first_served_at <= card.decided_at AND (
                conversation_digest = conversation.digest
                OR (conversation_digest IS NULL OR conversation.id IS NULL)
                    AND last_served_at >= coalesce(conversation.started_at, card.created_at) - interval '1 day')
        ) END AS exposure,
        strpos(lower(card.details ->> 'conclusion'), lower(fact.text)) > 0 AS is_in_conclusion
    FROM memories_memory card
    JOIN memories_memory fact ON fact.user_id = card.user_id AND fact.kind NOT IN ('review', 'experience')
    LEFT JOIN memories_conversation conversation ON conversation.id = card.conversation_id
    WHERE card.user_id = ANY(%s::bigint[]) AND card.kind = 'review'
      AND (card.id = ANY(%s::bigint[]) OR fact.id = ANY(%s::bigint[]))
)
INSERT INTO memories_repeat AS link (card_id, fact_id, exposure, lines, is_declared, fact_text_key)
SELECT card_id, fact_id, exposure,
    CASE WHEN is_in_conclusion OR exposure = {Exposure.STATED} AND NOT EXISTS (
        SELECT FROM memories_evidence WHERE memory_id = card_id AND position IS NOT NULL
    ) OR EXISTS (
        SELECT FROM memories_evidence card_quote JOIN memories_evidence fact_quote USING (conversation_id, position)
        WHERE card_quote.memory_id = card_id AND fact_quote.memory_id = fact_id
          AND card_quote.start < fact_quote."end" AND fact_quote.start < card_quote."end"
    ) THEN '{{summary,conclusion}}' WHEN exposure = {Exposure.STATED} THEN '{{summary}}' ELSE '{{}}' END::text[],
    false, CASE WHEN NOT predates_edit THEN text_key END
FROM pair WHERE exposure IS NOT NULL ORDER BY card_id, fact_id
ON CONFLICT (card_id, fact_id) DO UPDATE
SET exposure = excluded.exposure,
    lines = CASE WHEN link.is_declared THEN link.lines
                 ELSE ARRAY(SELECT DISTINCT unnest(link.lines || excluded.lines)) END
WHERE link.exposure < excluded.exposure
RETURNING link.id
"""


def link_cards_to_facts(memories: Sequence[Memory], stated_ids: Collection[int] = ()) -> None:
    """Create the `CardFactLink` rows between review cards and the facts that they may repeat.

    A card may repeat a fact that was stated or served in its conversation, or extracted by its run. Only
    pairs that include one of `memories` are linked. `stated_ids` are facts that count as stated although they
    have no evidence in the conversation.
    """
    memory_ids = [memory.pk for memory in memories if memory.user_id]
    if user_ids := list({memory.user_id for memory in memories if memory.user_id}):
        fetch_rows(_LINK_EXPOSED_FACTS_SQL, list(stated_ids), user_ids, memory_ids, memory_ids)


def link_late_servings(user_ids: Collection[int | None], served_since: str) -> None:
    """Link the review cards of `user_ids` created since the ISO timestamp `served_since` to served facts.

    Call it in the transaction that writes buffered servings, which were not in the log when those cards were
    linked. It locks the cards' users, so that a purge or an erasure cannot miss a new link.
    """
    cards = Memory.objects.filter(user__in=user_ids, kind=Kind.REVIEW, created_at__gte=served_since)
    link_cards_to_facts(list(cards.select_related("user").select_for_update(of=("user",), no_key=True)))


def link_bot_cards_to_facts(bot: Bot) -> None:
    """Create the missing links of every review card of `bot`, after restoring an archive that predates them."""
    cards = bot.memories.filter(kind=Kind.REVIEW).only("bot", "user").order_by("user")
    for batch in batched(cards.iterator(), LINK_BATCH_SIZE, strict=False):
        link_cards_to_facts(batch)


def link_card_lines(
    card: Memory, relies_on: Mapping[str, Collection[int]] | None, stated_ids: Collection[int] = ()
) -> None:
    """Record on the `CardFactLink` rows of the review `card` which of its lines rely on each fact.

    `relies_on` maps a `CardLine` value, such as the summary, to fact ids; it is None if they are unknown.
    `stated_ids` are the facts that the card's run extracted, including those whose draft was refused. Ids
    that are not facts of the card's user are ignored.
    """
    link_cards_to_facts([card], stated_ids)
    if relies_on is None:
        return
    referenced_ids = {fact_id for line in CardLine.values for fact_id in relies_on.get(line, ())}
    user_facts = Memory.objects.filter(user=card.user_id, kind__in=FACT_KINDS)
    facts = user_facts.filter(pk__in={*referenced_ids, *stated_ids}).only("topic", "text_key").in_bulk()
    lines_by_fact_id: dict[int, set[str]] = defaultdict(set)
    for line in CardLine.values:
        line_fact_ids = facts.keys() & relies_on.get(line, ())
        # A prompt lists a fact before its update, so a reference to it includes the value that the run stated.
        group_ids = {facts[pk].topic for pk in line_fact_ids.difference(stated_ids)} - {None}
        line_fact_ids |= {pk for pk in facts.keys() & stated_ids if facts[pk].topic in group_ids}
        for fact_id in line_fact_ids:
            lines_by_fact_id[fact_id].add(line)
    CardFactLink.objects.filter(card=card).update(lines=[], is_declared=True)
    CardFactLink.objects.bulk_create(
        [
            CardFactLink(
                card=card, fact_id=pk, lines=sorted(lines), is_declared=True, fact_text_key=facts[pk].text_key
            )
            for pk, lines in lines_by_fact_id.items()
        ],
        update_conflicts=True,
        unique_fields=["card", "fact"],
        update_fields=["lines"],
    )


def reset_card_lines(memories: Sequence[Memory]) -> None:
    """Clear `is_declared` on the fact links of the review cards among `memories`, and add missing links.

    Every line of those cards is then assumed to rely on every linked fact.
    """
    if cards := [memory for memory in memories if memory.kind == Kind.REVIEW]:
        CardFactLink.objects.filter(card__in=cards).update(is_declared=False)
        link_cards_to_facts(cards)


def inherit_card_links(target_ids: Mapping[int, int]) -> None:
    """Link the cards of each merged duplicate, a key of `target_ids`, to its merge target too."""
    links = CardFactLink.objects.filter(fact__in=[*target_ids, *target_ids.values()]).order_by("pk")
    link_by_pair = {(link.card_id, link.fact_id): link for link in links}
    if not link_by_pair:
        return
    text_keys = dict(Memory.objects.filter(pk__in=target_ids.values()).values_list("pk", "text_key"))
    inherited: dict[tuple[int, int], CardFactLink] = {}
    for (card_id, fact_id), link in link_by_pair.items():
        if target_id := target_ids.get(fact_id):
            pair = card_id, target_id
            existing = inherited.get(pair) or link_by_pair.get(pair, link)
            inherited[pair] = CardFactLink(
                card_id=card_id,
                fact_id=target_id,
                exposure=max(link.exposure, existing.exposure),
                lines=sorted({*link.lines, *existing.lines}),
                is_declared=link.is_declared and existing.is_declared,
                fact_text_key=text_keys[target_id],
            )
    CardFactLink.objects.bulk_create(
        inherited.values(),
        update_conflicts=True,
        unique_fields=["card", "fact"],
        update_fields=["exposure", "lines", "is_declared"],
    )


def link_derived_fact(fact: Memory, sources: Iterable[Memory]) -> None:
    """Record that the wording of `fact` carries forward content of `sources`, the facts that it replaces."""
    FactDerivation.objects.bulk_create(
        [
            FactDerivation(fact=fact, source=source)
            for source in sources
            if fact.user_id and source.user_id == fact.user_id and source.pk != fact.pk
        ],
        ignore_conflicts=True,
    )
