"""Determines what erasing a user deletes and keeps, by following their links. Writes nothing."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from memories import signals
from memories.changes import card_sources
from memories.changes.copies import RemovedFact, load_removed_facts
from memories.changes.shared_cards import find_restating_card_ids
from memories.changes.writer import CONTENT_COLUMNS
from memories.models import (
    Bot,
    EndUser,
    Evidence,
    Memory,
    Message,
    Outcome,
    Revision,
    RunItem,
    Status,
)
from memories.text.identifiers import Category, extract_proper_nouns
from memories.text.personal_data import PersonalDataMatcher, get_allow_list, get_wording_fields
from memories.text.screening import has_personal_data


@dataclass
class ErasurePlan:
    bot: Bot
    user_id: str  # the external id
    user: EndUser | None  # None if no user with that id is stored
    matcher: PersonalDataMatcher
    facts: list[RemovedFact] = field(default_factory=list)  # the user's; loaded only if a card is linked
    # The user's words in the cards' source conversations for which no model listed the identifiers.
    unreported_words: set[str] = field(default_factory=set)
    purged_card_ids: set[int] = field(default_factory=set)
    kept_card_ids: set[int] = field(default_factory=set)
    # The following are subsets of `kept_card_ids`.
    withheld_card_ids: set[int] = field(default_factory=set)  # become pending: they may identify the user
    redacted_card_ids: set[int] = field(default_factory=set)  # lose their former wordings
    unchecked_card_ids: set[int] = field(default_factory=set)  # their transcript was dropped before a check
    linked_card_ids: set[int] = field(default_factory=set)  # their wording came from the user
    removed_examples: dict[int, list[str]] = field(default_factory=dict)  # by card id

    @cached_property
    def counts(self) -> dict[str, int]:
        """Return the number of rows that the erasure deletes or redacts, by type."""
        counts = dict.fromkeys(["memories", "conversations", "messages", "quotes", "cards"], 0)
        if user := self.user:
            counts = {
                "memories": user.memories.count(),
                "conversations": user.conversations.count(),
                "messages": Message.objects.filter(conversation__user=user).count(),
                "quotes": Evidence.objects.filter(conversation__user=user).count(),
                "cards": len(self.purged_card_ids),
            }
        optional_counts = {
            "card_histories": len(self.redacted_card_ids),
            "example_queries": sum(map(len, self.removed_examples.values())),
        }
        counts |= {name: count for name, count in optional_counts.items() if count}
        return counts | signals.collect_counts(signals.erasure_planned, plan=self)

    def has_user_data(self, wording: Mapping[str, Any]) -> bool:
        """Return whether a card's `wording` (text, details and tags) may identify the user.

        It may if it has the user's identifiers or words, anyone's contact details, a proper noun that the
        user wrote, or a restatement of one of their facts. Example queries are not checked.
        """
        allow_list = get_allow_list(self.bot)
        return any(
            self.matcher.find_terms(text)
            or has_personal_data(text, allow_list)
            or self.has_unreported_name(text)
            or self.restates_fact(text)
            for text in _get_served_texts(wording)
        )

    def has_unreported_name(self, text: str) -> bool:
        """Return whether a proper noun of `text` is in `unreported_words` and not in the bot's allow list."""
        allow_list = get_allow_list(self.bot)
        return any(
            term.key in self.unreported_words and not allow_list.is_allowed(term)
            for term in extract_proper_nouns(text)
        )

    def restates_fact(self, text: str) -> bool:
        """Return whether `text` copies a fact of the user, or has `MIN_RESTATEMENT_COVERAGE` of its words."""
        return any(fact.text.is_restated_in(text) for fact in self.facts)

    def remove_user_examples(self, details: dict[str, Any]) -> bool:
        """Remove the example queries with the user's data from `details`, and return whether it had any."""
        queries = details.get("example_queries", [])
        remaining = [query for query in queries if not self.matcher.find_terms(query)]
        if remaining == queries:
            return False
        del details["example_queries"]
        details |= {"example_queries": remaining} if remaining else {}
        return True


def _get_served_texts(wording: Mapping[str, Any]) -> list[str]:
    """Return the texts of `wording` other than its example queries."""
    fields = get_wording_fields(wording)
    del fields["example_queries"]
    return [text for texts in fields.values() for text in texts if text]


def plan_erasure(bot: Bot, user_id: str, user: EndUser | None) -> ErasurePlan:
    """Return what erasing external id `user_id` would do, including the experience cards to purge or redact.

    `user` is its row, or None for an unknown id, whose plan is empty. Writes nothing.
    """
    if user is None:
        return ErasurePlan(
            bot, user_id, None, PersonalDataMatcher(user_id, bot.compute_digest, get_allow_list(bot))
        )
    matchers = card_sources.load_recorded_matchers(bot, [user.pk])
    if user.pk not in matchers:  # erased concurrently
        return plan_erasure(bot, user_id, None)
    plan = ErasurePlan(bot, user_id, user, matchers[user.pk])
    sources = _get_source_rows(user)
    conversation_ids = {conversation_id for _, conversation_id, _ in sources if conversation_id}
    card_sources.add_stored_text(plan.matcher, user.pk, conversation_ids, None)
    plan.unreported_words = card_sources.load_unreported_words(conversation_ids)
    if sources:
        plan.facts = load_removed_facts(list(user.memories.values_list("pk", flat=True))).get(user.pk, [])
    restating_card_ids = find_restating_card_ids({user.pk: plan.facts})
    plan.linked_card_ids = {card_id for card_id, _, _ in sources}
    plan.unchecked_card_ids = {card_id for card_id, _, is_checked in sources if not is_checked}
    former_wordings = get_former_wordings(bot.memories.filter(pk__in=plan.linked_card_ids))
    for card in bot.memories.cards().filter(pk__in=plan.linked_card_ids):
        _plan_linked_card(plan, card, former_wordings[card.pk], is_restating=card.pk in restating_card_ids)
    _plan_unlinked_cards(plan, user)
    merged_ids = plan.purged_card_ids
    while merged_ids := set(bot.memories.filter(merged_into__in=merged_ids).values_list("pk", flat=True)):
        merged_ids -= plan.purged_card_ids
        plan.purged_card_ids = plan.purged_card_ids | merged_ids
    plan.kept_card_ids -= plan.purged_card_ids
    for card_ids in (
        plan.withheld_card_ids,
        plan.redacted_card_ids,
        plan.unchecked_card_ids,
        plan.linked_card_ids,
    ):
        card_ids.intersection_update(plan.kept_card_ids)
    plan.removed_examples = {
        pk: queries for pk, queries in plan.removed_examples.items() if pk in plan.kept_card_ids
    }
    return plan


def _get_source_rows(user: EndUser) -> list[tuple[int, int | None, bool]]:
    """Return the card id, conversation id and `is_checked` of each link from a card's wording to `user`."""
    rows: list[tuple[int, int | None, bool]] = list(
        user.card_sources.values_list("card", "conversation", "is_checked")
    )
    linked_ids = {card_id for card_id, _, _ in rows}
    # Rows restored from an older archive have no `CardSource`, and a re-run may have reworded a card.
    cards = user.bot.memories.cards()
    reworded_items = RunItem.objects.filter(
        run__user=user, outcome=Outcome.REWORDED, memory__in=cards, applied_at__isnull=False
    )
    columns = ("pk", "conversation", "conversation__transcript_dropped_at")
    for card_id, conversation_id, dropped_at in (
        *cards.filter(conversation__user=user).values_list(*columns),
        *cards.filter(run__user=user).values_list(*columns),
        *reworded_items.values_list(
            "memory", "run__conversation", "run__conversation__transcript_dropped_at"
        ),
    ):
        if card_id not in linked_ids:
            rows.append((card_id, conversation_id, dropped_at is None))
    return rows


def get_content_revisions(cards: QuerySet[Memory]) -> QuerySet[Revision]:
    """Return the revisions of `cards` that wrote their text, details or tags."""
    return Revision.objects.filter(memory__in=cards, after__has_any_keys=CONTENT_COLUMNS)


def get_former_wordings(cards: QuerySet[Memory]) -> defaultdict[int, list[dict[str, Any]]]:
    """Return the content columns that each revision of `cards` replaced, by card id."""
    wordings = defaultdict(list)
    for card_id, before in get_content_revisions(cards).order_by("pk").values_list("memory", "before"):
        if wording := {name: value for name, value in (before or {}).items() if name in CONTENT_COLUMNS}:
            wordings[card_id].append(wording)
    return wordings


def _plan_linked_card(
    plan: ErasurePlan, card: Memory, former_wordings: list[dict[str, Any]], *, is_restating: bool
) -> None:
    """Add `card`, whose wording came from the user, to `plan`.

    It is purged if it holds their data. If it only may, it is withheld if active or reviewed, and otherwise purged.
    `is_restating` means that a field of `card` restates a fact that one of its source conversations knew.
    """
    wording = card_sources.get_wording(card)
    texts = _get_served_texts(wording)
    categories = {term.category for text in texts for term in plan.matcher.find_terms(text)}
    removed_queries = [query for query in card.example_queries if plan.matcher.find_terms(query)]
    remaining_texts = [*texts, *(query for query in card.example_queries if query not in removed_queries)]
    is_unchecked = card.pk in plan.unchecked_card_ids
    keeps_fact = is_restating and any(map(plan.restates_fact, remaining_texts))
    is_in_doubt = is_unchecked or keeps_fact or bool(categories) or any(map(plan.has_unreported_name, texts))
    is_in_service = card.reviewed or card.status == Status.ACTIVE
    if categories - {Category.POSSIBLE_NAME} or (
        not is_in_service and (is_in_doubt or plan.has_user_data(wording))
    ):
        plan.purged_card_ids.add(card.pk)
        return
    plan.kept_card_ids.add(card.pk)
    if is_in_doubt:
        plan.withheld_card_ids.add(card.pk)
    if removed_queries:
        plan.removed_examples[card.pk] = removed_queries
    former_texts = {text for former in former_wordings for text in _get_served_texts(former)} - set(texts)
    if any(is_unchecked or keeps_fact or plan.has_user_data({"text": text}) for text in former_texts):
        plan.redacted_card_ids.add(card.pk)


def _plan_unlinked_cards(plan: ErasurePlan, user: EndUser) -> None:
    """Add to `plan` the cards that the user's conversations only confirmed, and others with their full name.

    Their wording did not come from the user, so one that seems to identify them is withheld, not purged.
    """
    cards = plan.bot.memories.cards().exclude(pk__in=plan.linked_card_ids)
    confirmed_ids = set(Evidence.objects.filter(conversation__user=user).values_list("memory", flat=True))
    is_candidate = Q(pk__in=confirmed_ids)
    for term in plan.matcher.identifier_terms:
        if term.category == Category.FULL_NAME:
            pattern = term.key.replace(" ", ".?")  # the tokens are alphanumeric
            is_candidate |= Q(text__iregex=pattern) | Q(details__iregex=pattern)
    for card in cards.filter(is_candidate):
        terms = plan.matcher.find_wording_terms(card_sources.get_wording(card))
        if any(term.category in (Category.FULL_NAME, Category.CONTACT) for term in terms):
            plan.withheld_card_ids.add(card.pk)
        if card.pk in confirmed_ids or card.pk in plan.withheld_card_ids:
            plan.kept_card_ids.add(card.pk)
