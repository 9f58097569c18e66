"""Decides which fields of an experience card hold personal data, and so keep it from being active."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import batched
from typing import Any

from memories.changes import card_sources
from memories.exceptions import PersonalDataError
from memories.models import Bot, CardSource, Flag, Kind, Memory, Origin, Status
from memories.text import identifiers
from memories.text.identifiers import Category, Term
from memories.text.personal_data import PersonalDataMatcher, get_allow_list, get_wording_fields

SCREENING_BATCH_SIZE = 1000


def find_personal_fields(
    bot: Bot, cards: Iterable[Memory], wordings: Mapping[int, Mapping[str, Any]] | None = None
) -> dict[int, list[str]]:
    """Return, by card id, the names of the fields with personal data in the stored experience `cards`.

    Cards without any are omitted, and nothing is written. `wordings` has, by card id, the text, details and
    tags to check in place of the card's current ones.
    """
    fields_by_card_id = {}
    experience_cards = (card for card in cards if card.kind == Kind.EXPERIENCE)
    for batch in batched(experience_cards, SCREENING_BATCH_SIZE, strict=False):
        checked = {card.pk: (wordings or {}).get(card.pk) or card_sources.get_wording(card) for card in batch}
        sources = card_sources.get_sources(batch)
        user_ids = {source.user_id for links in sources.values() for source in links}
        recorded_matchers = card_sources.load_recorded_matchers(bot, user_ids)
        full_names = card_sources.find_named_users(bot, checked.values())
        for card_id, wording in checked.items():
            matchers = [
                recorded_matchers.get(source.user_id)
                if source.pk
                else card_sources.load_source_matcher(bot, source)
                for source in sources[card_id]
            ]
            if fields := _find_wording_fields(bot, wording, list(filter(None, matchers)), full_names):
                fields_by_card_id[card_id] = fields
    return fields_by_card_id


def _find_wording_fields(
    bot: Bot,
    wording: Mapping[str, Any],
    matchers: Sequence[PersonalDataMatcher],
    full_names: Collection[Term],
) -> list[str]:
    """Return the fields of `wording` with an email address, a phone number, one of `full_names`, or a user's term.

    `matchers` recognize the users' terms. A `POSSIBLE_NAME` does not count, because an operator may approve it.
    """
    allow_list = get_allow_list(bot)

    def has_personal_data(field: str, text: str) -> bool:
        """Return whether `text` in `field` has disallowed contact details, a user's full name or a user's term."""
        # An example query is only matched against, never shown to the bot, so it may be a real question.
        ignored = {Category.POSSIBLE_NAME, *([Category.QUOTE] if field == "example_queries" else [])}
        return (
            not all(map(allow_list.is_allowed, identifiers.extract_contact_terms(text)))
            or (
                bool(full_names) and not identifiers.extract_full_name_candidates(text).isdisjoint(full_names)
            )
            or any(term.category not in ignored for matcher in matchers for term in matcher.find_terms(text))
        )

    return [
        field
        for field, texts in get_wording_fields(wording).items()
        if any(has_personal_data(field, text) for text in texts if text)
    ]


def require_no_personal_data(fields_by_card_id: Mapping[int, Sequence[str]]) -> None:
    """Raise PersonalDataError unless `fields_by_card_id` is empty."""
    if fields_by_card_id:
        raise PersonalDataError(fields_by_card_id)


def filter_impersonal_queries(bot: Bot, card: Memory, queries: Sequence[str]) -> list[str]:
    """Return the generated `queries` that have no contact detail and no user's stored full name.

    A query is also dropped if it repeats a name, number or sentence of a user from whose conversation `card`
    was written.
    """
    sources = card_sources.get_sources([card])[card.pk]
    matchers = list(filter(None, (card_sources.load_source_matcher(bot, source) for source in sources)))
    full_names = card_sources.find_named_users(bot, [{"text": query} for query in queries])
    return [
        query
        for query in queries
        if not _find_wording_fields(bot, {"text": query}, [], full_names)
        and not any(matcher.find_terms(query) for matcher in matchers)
    ]


def screen_new_cards(bot: Bot, cards: Sequence[Memory]) -> list[CardSource]:
    """Check the unsaved `cards` against their origins, record the result, and return their unsaved sources.

    A card with certain or possible personal data is flagged and set to pending in place, and example queries with
    the source user's data are dropped. An operator's active card is not flagged: raise PersonalDataError if its
    personal data is certain.
    """
    sources, allow_list = [], get_allow_list(bot)
    full_names = card_sources.find_named_users(bot, map(card_sources.get_wording, cards))
    for card in cards:
        source = card_sources.make_origin_source(card)
        matcher = card_sources.load_source_matcher(bot, source) if source else None
        has_user_terms = False
        if source and matcher:
            sources.append(source)
            terms = matcher.get_terms_to_record([card_sources.get_wording(card)])
            card_sources.save_terms(bot, source.user_id, terms)
            queries = card.details.pop("example_queries", [])
            if queries := [query for query in queries if not matcher.find_terms(query)]:
                card.details["example_queries"] = queries
            has_user_terms = bool(matcher.find_wording_terms(card_sources.get_wording(card)))
        fields = _find_wording_fields(
            bot, card_sources.get_wording(card), [matcher] if matcher else [], full_names
        )
        is_operator_approved = card.status == Status.ACTIVE and card.origin == Origin.MANUAL
        if fields and is_operator_approved:
            raise PersonalDataError({0: fields})
        has_possible_contact = not all(
            map(allow_list.is_allowed, identifiers.extract_possible_contacts(card.full_text))
        )
        if (fields or has_user_terms or has_possible_contact) and not is_operator_approved:
            card.flags = list(dict.fromkeys([*card.flags, Flag.PERSONAL_DATA]))
            if card.status == Status.ACTIVE:
                card.status, card.reviewed_at = Status.PENDING, None
            sources += [
                CardSource(card=card, user_id=user_id)
                for name in identifiers.extract_full_name_candidates(card.full_text) & full_names.keys()
                for user_id in full_names[name]
                if not (source and source.user_id == user_id)
            ]
    return sources
