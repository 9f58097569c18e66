"""Finds one user's personal data in the wording of a card, from their text or from keyed hashes of it."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from memories.models import Bot, Role
from memories.text import identifiers
from memories.text.identifiers import Category, Term

DIGEST_PURPOSE = "personal"


class SourceMessage(NamedTuple):
    conversation_id: int
    role: str
    content: str
    feedback_comment: str


class AllowList:
    """The business's own wording and contact details, which are never a customer's personal data."""

    def __init__(self, text: str) -> None:
        """Index the tokens and contact details of `text`, whose content is not treated as personal data."""
        self._joined_tokens = f" {identifiers.join_tokens(identifiers.tokenize_text(text))} "
        self._contact_keys = identifiers.extract_contact_keys(text)

    def is_allowed(self, term: Term) -> bool:
        """Return whether the allowed text contains `term`."""
        if term.key in self._contact_keys:
            return True
        if term.key.isdigit() and term.key[-identifiers.PHONE_KEY_DIGITS :] in self._contact_keys:
            return True
        return bool(term.token_count) and f" {term.key} " in self._joined_tokens


_parse_allow_list = lru_cache(maxsize=32)(AllowList)


def get_allow_list(bot: Bot) -> AllowList:
    """Return what the name, the policy text and the allowed contact details of `bot` allow in a card."""
    return _parse_allow_list("\n".join([bot.name, bot.policy_text, bot.allowed_contacts]))


def get_wording_fields(wording: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return the texts of each field of `wording`, which has any of the keys `text`, `details` and `tags`."""
    details = wording.get("details") or {}
    return {
        "text": [wording.get("text") or ""],
        "correct_approach": [details.get("correct_approach") or ""],
        "applicable_scenario": [details.get("applicable_scenario") or ""],
        "example_queries": list(details.get("example_queries") or []),
        "tags": list(wording.get("tags") or []),
    }


def get_wording_texts(wording: Mapping[str, Any]) -> list[str]:
    """Return the non-empty texts of every field of `wording`, example queries and tags included."""
    return [text for texts in get_wording_fields(wording).values() for text in texts if text]


class PersonalDataMatcher:
    """Recognizes the terms of one user. `compute_digest` is the bot's keyed hash."""

    def __init__(
        self, user_id: str, compute_digest: Callable[[str, str], int], allow_list: AllowList
    ) -> None:
        """Start with the terms of the external `user_id`. `compute_digest` hashes keys to match stored terms."""
        self._compute_digest, self._allow_list = compute_digest, allow_list
        self._categories_by_key: dict[str, set[str]] = {}
        self._categories_by_digest: dict[int, set[str]] = {}
        self._token_counts: set[int] = set()
        self.identifier_terms: set[Term] = set()  # excludes the user id, which is always known
        self._user_id_terms = identifiers.make_user_id_terms(user_id)
        self._add_terms(self._user_id_terms)

    def _add_terms(self, terms: Iterable[Term]) -> None:
        """Register `terms` for matching."""
        for term in terms:
            self._categories_by_key.setdefault(term.key, set()).add(term.category)
            self._token_counts.add(term.token_count)

    def _add_identifiers(self, terms: set[Term]) -> None:
        """Register `terms` for matching, and add them to `identifier_terms`."""
        self.identifier_terms |= terms
        self._add_terms(terms)

    def add_digest(self, category: str, digest: int, token_count: int) -> None:
        """Recognize the stored `PersonalTerm` with these values."""
        self._categories_by_digest.setdefault(digest, set()).add(category)
        self._token_counts.add(token_count)

    def add_identifiers_from(self, text: str, *, is_fact: bool = False) -> None:
        """Recognize the stated names, email addresses and phone numbers in `text`, which is by or about the user.

        A role mailbox counts only if `is_fact`: in a message, it is usually the business's own.
        """
        self._add_identifiers(
            identifiers.extract_introduced_names(text)
            | identifiers.extract_contact_terms(text, include_business=is_fact)
        )

    def add_statement(self, text: str) -> None:
        """Recognize a repetition of `text`, a profile fact or a quote of the user, or of a number in it."""
        self._add_terms(identifiers.extract_quote_terms(text) | identifiers.extract_possible_numbers(text))

    def add_transcript(self, messages: Iterable[SourceMessage], *, guess_names: bool) -> None:
        """Recognize the user's sentences, numbers and dislike comments in `messages`, one conversation in order.

        Words that the bot said first are not the user's. With `guess_names`, recognize possible names too.
        """
        bot_text = " "
        for message in messages:
            user_text = message.content if message.role == Role.USER else ""
            if message.role == Role.ASSISTANT:
                bot_text += identifiers.join_tokens(identifiers.tokenize_text(message.content)) + " "
            elif message.role == Role.TOOL:  # such as the customer's record in a CRM
                self._add_identifiers(identifiers.extract_contact_terms(message.content))
                self._add_terms(identifiers.extract_possible_contacts(message.content))
            terms = identifiers.extract_quote_terms(user_text) | identifiers.extract_quote_terms(
                message.feedback_comment, identifiers.MIN_STATEMENT_LENGTH
            )
            own_text = f"{user_text}\n{message.feedback_comment}"
            if guess_names:
                terms |= identifiers.extract_possible_names(own_text)
            self._add_terms(term for term in terms if f" {term.key} " not in bot_text)
            self._add_terms(identifiers.extract_possible_numbers(own_text))
            self.add_identifiers_from(own_text)

    def find_terms(self, text: str) -> set[Term]:
        """Return the user's registered names, contact details, numbers and quotes that occur in `text`.

        Whole tokens are matched in any case, except that a name must not start in lower case. Terms in the
        allow list are omitted.
        """
        tokens = identifiers.tokenize_text(text)
        candidates = [(key, 0, True) for key in identifiers.extract_contact_keys(text)]
        candidates += [
            (identifiers.join_tokens(tokens[start : start + count]), count, not tokens[start][0].islower())
            for count in self._token_counts - {0}
            for start in range(len(tokens) - count + 1)
        ]
        terms = set()
        for key, token_count, is_capitalized in candidates:
            for category in self._get_categories(key):
                term = Term(category, key, token_count)
                has_digit = any(map(str.isdigit, key))
                # In lower case, "rose" and "mark" are ordinary words.
                needs_capital = category in (Category.NAME, Category.POSSIBLE_NAME)
                if is_capitalized or not needs_capital or has_digit or term in self._user_id_terms:
                    terms.add(term)
        return {term for term in terms if not self._allow_list.is_allowed(term)}

    def _get_categories(self, key: str) -> set[str]:
        """Return the categories of personal data registered for `key` or for its digest."""
        categories = self._categories_by_key.get(key, set())
        if self._categories_by_digest:
            digest = self._compute_digest(DIGEST_PURPOSE, key)
            return categories | self._categories_by_digest.get(digest, set())
        return categories

    def find_wording_terms(self, wording: Mapping[str, Any]) -> set[Term]:
        """Return the user's names, contact details, numbers and quotes in a card's text, details or tags."""
        return {term for text in get_wording_texts(wording) for term in self.find_terms(text)}

    def get_terms_to_record(self, wordings: Iterable[Mapping[str, Any]]) -> set[Term]:
        """Return the terms whose hashes must outlive the transcript: identifiers, and what `wordings` repeat."""
        repeated_terms = {term for wording in wordings for term in self.find_wording_terms(wording)}
        return (self.identifier_terms | repeated_terms) - self._user_id_terms
