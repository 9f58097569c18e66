"""Links experience cards to the conversations that they came from, and records the personal data in them.

A check compares a wording with the user's text while that exists, and stores keyed hashes of the result as
`PersonalTerm` rows. Later checks, and erasure, recognize the same data in any wording from those hashes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import Q

from memories.models import (
    PROFILE_KINDS,
    Bot,
    CardSource,
    Conversation,
    EndUser,
    Evidence,
    IdentifierReport,
    Memory,
    Message,
    PersonalTerm,
    Role,
)
from memories.text import identifiers
from memories.text.identifiers import Category, Term
from memories.text.personal_data import (
    DIGEST_PURPOSE,
    PersonalDataMatcher,
    SourceMessage,
    get_allow_list,
    get_wording_fields,
    get_wording_texts,
)

MAX_RECENT_ROWS = 500  # of a user's messages, quotes and facts, when a card is written
MAX_RECENT_CONVERSATIONS = 20
MAX_REPORTED_IDENTIFIERS = 20
MAX_SEARCHED_CONVERSATIONS = 1000


def get_wording(card: Any) -> dict[str, Any]:
    """Return the `text`, `details` and `tags` of `card`, a memory or a release's copy of one."""
    return {"text": card.text, "details": card.details, "tags": card.tags}


def load_recorded_matchers(bot: Bot, user_ids: Collection[int]) -> dict[int, PersonalDataMatcher]:
    """Return a personal data matcher for each existing user in `user_ids`, by primary key.

    It recognizes the user's external id and stored `PersonalTerm` hashes. No transcript is read.
    """
    allow_list = get_allow_list(bot)
    matchers = {
        pk: PersonalDataMatcher(external_id, bot.compute_digest, allow_list)
        for pk, external_id in bot.users.filter(pk__in=user_ids).values_list("pk", "external_id")
    }
    terms = PersonalTerm.objects.filter(user__in=list(matchers))
    for user_id, category, digest, token_count in terms.values_list(
        "user", "category", "digest", "token_count"
    ):
        matchers[user_id].add_digest(category, digest, token_count)
    return matchers


def add_stored_text(
    matcher: PersonalDataMatcher,
    user_id: int,
    conversation_ids: Collection[int],
    max_rows: int | None = MAX_RECENT_ROWS,
) -> None:
    """Add to `matcher` the user's identifiers from anywhere, and their words from `conversation_ids` only.

    Guessed names and numbers count as words: a card cannot have copied them from another conversation.
    `max_rows` limits the messages, quotes and facts that are searched for identifiers; None reads all.
    """
    messages = Message.objects.filter(conversation__user=user_id)
    own_messages = messages.filter(Q(role=Role.USER) | ~Q(feedback_comment="")).order_by("-pk")
    for role, content, comment in own_messages.values_list("role", "content", "feedback_comment")[:max_rows]:
        matcher.add_identifiers_from(f"{content if role == Role.USER else ''}\n{comment}")
    quotes = Evidence.objects.filter(conversation__user=user_id, role=Role.USER).order_by("-pk")
    facts = Memory.objects.filter(user=user_id, kind__in=PROFILE_KINDS).order_by("-pk")
    for rows, column in ((quotes, "quote"), (facts, "text")):
        for conversation_id, text in rows.values_list("conversation", column)[:max_rows]:
            matcher.add_identifiers_from(text, is_fact=rows is facts)
            if conversation_id in conversation_ids:
                matcher.add_statement(text)
    reports = IdentifierReport.objects.filter(conversation__in=conversation_ids)
    reported_ids = set(reports.values_list("conversation", flat=True))
    ordered = messages.filter(conversation__in=conversation_ids).order_by("conversation", "position")
    source_messages = map(SourceMessage._make, ordered.values_list(*SourceMessage._fields))
    for conversation_id, transcript in groupby(source_messages, attrgetter("conversation_id")):
        matcher.add_transcript(transcript, guess_names=conversation_id not in reported_ids)


def load_unreported_words(conversation_ids: Collection[int]) -> set[str]:
    """Return the user's case-folded words in those of `conversation_ids` that have no `IdentifierReport`.

    A word that the bot used first in the conversation is omitted.
    """
    reported_ids = IdentifierReport.objects.filter(conversation__in=conversation_ids).values("conversation")
    messages = Message.objects.filter(conversation__in=conversation_ids).exclude(
        conversation__in=reported_ids
    )
    words: set[str] = set()
    bot_words: defaultdict[int, set[str]] = defaultdict(set)
    for conversation_id, role, content, comment in messages.order_by("position").values_list(
        *SourceMessage._fields
    ):
        if role == Role.ASSISTANT:
            bot_words[conversation_id].update(identifiers.tokenize_text(content.casefold()))
        own_text = f"{content if role == Role.USER else ''}\n{comment}"
        words |= set(identifiers.tokenize_text(own_text.casefold())) - bot_words[conversation_id]
    return words


def load_source_matcher(bot: Bot, source: CardSource) -> PersonalDataMatcher | None:
    """Return a matcher for the personal data of the user of `source`, or None if they were just erased.

    It recognizes the user's identifiers, and their words in the conversation of `source` or, if it has none,
    in their latest `MAX_RECENT_CONVERSATIONS`.
    """
    if matcher := load_recorded_matchers(bot, [source.user_id]).get(source.user_id):
        recent = Conversation.objects.filter(user=source.user_id).order_by("-pk").values_list("pk", flat=True)
        conversation_ids = (
            [source.conversation_id] if source.conversation_id else list(recent[:MAX_RECENT_CONVERSATIONS])
        )
        add_stored_text(matcher, source.user_id, conversation_ids)
    return matcher


def save_terms(bot: Bot, user_id: int, terms: Collection[Term]) -> None:
    """Store the keyed hashes of `terms` for the user with primary key `user_id`, unless they are being erased."""
    # An erasure locks the user before the cards, so waiting for it while a card is locked would deadlock.
    if terms and _lock_user_unless_erasing(user_id):
        rows = [
            PersonalTerm(
                user_id=user_id,
                category=term.category,
                digest=bot.compute_digest(DIGEST_PURPOSE, term.key),
                token_count=term.token_count,
            )
            for term in sorted(terms)
        ]
        PersonalTerm.objects.bulk_create(rows, ignore_conflicts=True)


def _lock_user_unless_erasing(user_id: int) -> bool:
    """Take the lock of a foreign key check on the user's row. Return False if an erasure holds the row."""
    statement = "SELECT id FROM memories_enduser WHERE id = %s FOR KEY SHARE SKIP LOCKED"
    return bool(list(EndUser.objects.raw(statement, [user_id])))


def record_user_identifiers(conversation: Conversation, reported: Iterable[str] | None) -> None:
    """Store keyed hashes of the names of the user of `conversation`. Call it with the user locked.

    `reported` has the identifiers that a model listed, or is None if it gave no list. Those that are not in
    the conversation are ignored.
    """
    terms, transcript = set(), " "
    for role, content, comment in conversation.messages.values_list("role", "content", "feedback_comment"):
        transcript += identifiers.join_tokens(identifiers.tokenize_text(f"{content}\n{comment}")) + " "
        terms |= identifiers.extract_introduced_names(f"{content if role == Role.USER else ''}\n{comment}")
    if reported is not None:
        for identifier in list(dict.fromkeys(reported))[:MAX_REPORTED_IDENTIFIERS]:
            if f" {identifiers.join_tokens(identifiers.tokenize_text(identifier))} " in transcript:
                terms |= identifiers.make_identifier_terms(identifier)
        IdentifierReport.objects.bulk_create(
            [IdentifierReport(conversation=conversation)], ignore_conflicts=True
        )
    save_terms(conversation.bot, conversation.user_id, terms)


def make_origin_source(card: Memory) -> CardSource | None:
    """Return an unsaved link from `card` to the conversation or run that created it, or None if it has none."""
    if conversation := card.conversation:
        return make_conversation_source(card, conversation)
    return CardSource(card=card, user_id=card.run.user_id) if card.run else None


def make_conversation_source(card: Memory, conversation: Conversation) -> CardSource:
    """Return an unsaved link from `card` to `conversation`, marked as checked if its transcript is stored."""
    is_checked = conversation.transcript_dropped_at is None
    return CardSource(
        card=card, user_id=conversation.user_id, conversation=conversation, is_checked=is_checked
    )


def get_sources(cards: Sequence[Memory]) -> dict[int, list[CardSource]]:
    """Return, by card id, the links from `cards` to the users and conversations that they were written from.

    A card with no stored link, as from an older archive, gets an unsaved link to its origin, if it has one.
    """
    sources = defaultdict(list)
    for source in CardSource.objects.filter(card__in=[card.pk for card in cards]):
        sources[source.card_id].append(source)
    for card in cards:
        if card.pk not in sources and (origin := make_origin_source(card)):
            sources[card.pk].append(origin)
    return sources


def save_sources(sources: Iterable[CardSource]) -> None:
    """Insert those of the unsaved `sources` that are not stored yet."""
    for source in sources:
        link = {"card": source.card.pk, "user": source.user_id, "conversation": source.conversation_id}
        if not CardSource.objects.filter(**link).exists() and _lock_user_unless_erasing(source.user_id):
            source.save()


def record_rewording(bot: Bot, card: Memory, previous_wording: Mapping[str, Any], *, is_edit: bool) -> None:
    """Store hashes of the personal data that the reworded `card` repeats from its source conversations.

    A conversation that only confirmed the card or, if `is_edit`, that an example query was pasted from
    becomes a source if the card now has personal data from it that `previous_wording` lacked.
    """
    wording, sources = get_wording(card), get_sources([card])[card.pk]
    conversation_ids = list(
        card.evidence.exclude(conversation=None)
        .order_by("-pk")
        .values_list("conversation", flat=True)[:MAX_RECENT_CONVERSATIONS]
    )
    if is_edit:
        added_queries = set(card.example_queries) - set(
            get_wording_fields(previous_wording)["example_queries"]
        )
        conversation_ids += _find_pasted_conversation_ids(bot, added_queries)
    linked_ids = {source.conversation_id for source in sources}
    conversations = bot.conversations.filter(pk__in=set(conversation_ids) - linked_ids)
    candidates = [make_conversation_source(card, conversation) for conversation in conversations]
    for is_linked, source in [(True, source) for source in sources] + [(False, item) for item in candidates]:
        if (matcher := load_source_matcher(bot, source)) is None:
            continue
        previous_terms, terms = map(matcher.find_wording_terms, (previous_wording, wording))
        if is_linked:
            # Removing a suspected name confirms it, so that the former wording is never served again.
            confirmed_names = {
                term._replace(category=Category.NAME)
                for term in previous_terms - terms
                if term.category == Category.POSSIBLE_NAME
            }
            save_terms(bot, source.user_id, matcher.get_terms_to_record([previous_wording, wording]))
            save_terms(bot, source.user_id, confirmed_names)
        elif added_terms := terms - previous_terms:
            save_terms(bot, source.user_id, matcher.identifier_terms | added_terms)
        else:
            continue
        if source.pk is None:
            save_sources([source])


def _find_pasted_conversation_ids(bot: Bot, queries: Collection[str]) -> list[int]:
    """Return the recent conversations from which `queries` were copied. One that several users asked has none."""
    if not queries:
        return []
    recent_ids = bot.conversations.order_by("-last_message_at", "-pk").values("pk")[
        :MAX_SEARCHED_CONVERSATIONS
    ]
    messages = Message.objects.filter(conversation__in=recent_ids, role=Role.USER)
    conversation_ids = []
    for query in queries:
        user_ids = dict(
            messages.filter(content__icontains=query).values_list("conversation", "conversation__user")
        )
        if len(set(user_ids.values())) == 1:
            conversation_ids.append(max(user_ids))
    return conversation_ids


def inherit_sources(duplicates: Sequence[Memory], target_ids: Mapping[int, int]) -> None:
    """Link the merge target `target_ids[duplicate.pk]` of each of `duplicates` to the duplicate's sources."""
    save_sources(
        CardSource(
            card_id=target_ids[card_id],
            user_id=source.user_id,
            conversation_id=source.conversation_id,
            is_checked=source.is_checked,
        )
        for card_id, sources in get_sources(duplicates).items()
        for source in sources
    )


def find_named_users(bot: Bot, wordings: Iterable[Mapping[str, Any]]) -> dict[Term, list[int]]:
    """Return the stored full names and addresses that occur in `wordings`, with their users' primary keys."""
    allow_list = get_allow_list(bot)
    candidates = {
        term
        for wording in wordings
        for text in get_wording_texts(wording)
        for term in identifiers.extract_full_name_candidates(text)
    }
    terms_by_digest = {bot.compute_digest(DIGEST_PURPOSE, term.key): term for term in candidates}
    stored_names = PersonalTerm.objects.filter(
        category=Category.FULL_NAME, digest__in=list(terms_by_digest), user__bot=bot
    )
    user_ids_by_name = defaultdict(list)
    for digest, user_id in stored_names.values_list("digest", "user"):
        if not allow_list.is_allowed(terms_by_digest[digest]):
            user_ids_by_name[terms_by_digest[digest]].append(user_id)
    return user_ids_by_name
