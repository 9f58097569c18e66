"""Extracts the terms by which a text can identify a person: names, contact details and runs of words.

A term that is guessed from its form alone has the category `POSSIBLE_NAME`, whether it is a name, an address or a
number. Such a term can flag or withhold a card, but neither refuses a write nor deletes an approved card.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from memories.models import PersonalTerm
from memories.text.language import HAN_RANGES
from memories.text.terms import extract_terms

Category = PersonalTerm.Category

# Lengths are in words. A character of a script without spaces counts as `CHARACTER_LENGTH` words.
CHARACTER_LENGTH = 0.65
MIN_STATEMENT_LENGTH = 3.85  # of a dislike comment or a profile fact
MIN_SENTENCE_LENGTH = 5
MIN_CLAUSE_LENGTH = 6
MIN_RUN_LENGTH = 8  # of consecutive words anywhere in a message
MAX_NAME_TOKENS = 4
MAX_IDENTIFIER_TOKENS = 30
PHONE_KEY_DIGITS = 10  # the last digits of a number, which do not depend on a country or trunk prefix

_UNSPACED_RANGES = f"{HAN_RANGES}\u3040-\u30ff\uac00-\ud7af\u0e00-\u0e7f"
_UNSPACED_PATTERN = re.compile(f"[{_UNSPACED_RANGES}]")
_TOKEN_PATTERN = re.compile(rf"[{_UNSPACED_RANGES}]|[^\W_{_UNSPACED_RANGES}]+")
_SENTENCE_END_PATTERN = re.compile(r"[!?。\n]|\.(?!\w)")
_CLAUSE_END_PATTERN = re.compile(r"[,;:、]")

EMAIL_PATTERN = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}", re.A | re.I)
# The mailbox of a business function (RFC 2142 and its usual additions), rather than of a person.
_ROLE_MAILBOX_PATTERN = re.compile(
    r"(?:info|sales|marketing|support|help|helpdesk|hello|contact|(?:customer[._-]?)?(?:service|care)|orders?"
    r"|returns?|refunds?|billing|privacy|security|abuse|no-?reply|kefu)@",
    re.IGNORECASE,
)
_PHONE_PATTERN = re.compile(
    r"""(?<![A-Za-z\d$€£¥])(?<![A-Za-z\d][-/])(?<!\d\.)(?<!(?<![\d-])\d{4}[ ])(?:
        \+\d(?:[ ().-]{0,2}\d){7,14}
      | (?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}
      | (?:1[ .-]?)?(?:\(\d{3}\)[ ]?|\d{3}[.-])\d{3}[ .-]\d{4} | (?P<spaced>[2-9]\d\d[ ]\d{3}[ ]\d{4})
      | \(?0[1-9]\d{0,3}\)?[ -]?\d{3,4}[ -]?\d{4} | 0[1-9]\d{3}[ ]\d{3}[ ]?\d{3}
    )(?![A-Za-z\d元]|[.-]\d|[ ]\d{4}\b)""",
    re.VERBOSE,
)
_LABELLED_PHONE_PATTERN = re.compile(
    r"(?:\b(?:phone|mobile|cell|tel|call|text|whatsapp)\b(?: (?:number|is|me|them|him|her|back|at|on)\b){0,3}"
    r"|(?:电话|手机)号?码?[是为]?|致电|拨打)[\s:.]{0,3}(?!\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4})"
    r"(\d{7,13}|\d{2,4}(?:[ .-]\d{2,4}){2,4}|[2-9]\d\d[.-]\d{4}|\d{4} \d{4})(?![\d:])",
    re.IGNORECASE,
)
_TOLL_FREE_PATTERN = re.compile(r"(?:86)?[48]00\d{7}|1?8(?:00|33|44|55|66|77|88)\d{7}|080[08]\d{6,7}")
_COMMON_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑"
_SURNAMES = _COMMON_SURNAMES + (
    "高梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡"
    "余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯"
    "龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤"
)
_ADDRESS_OR_TITLE_PATTERN = re.compile(
    r"\b\d{1,4}[A-Za-z]? (?:[A-Z]\w+ ){1,2}(?:Street|Road|Avenue|Lane)\b"
    rf"|[{HAN_RANGES}]{{2}}[路街巷弄]\d+号"
    r"|\b(?:Mr|Mrs|Ms|Miss)\.? [A-Z]\w+|\b(?:customer|user) (?:named|called) [A-Z]\w+"
    rf"|[{_COMMON_SURNAMES}](?:先生|女士|小姐)"
)
_NUMBER_PATTERN = re.compile(r"\d(?:[ ().-]{0,2}\d){6,14}")
_REFERENCE_PATTERN = re.compile(
    r"(?<![a-z\d$€£¥.])(?!(?:19|20)\d\d[01]\d[0-3]\d(?!\d))((?=(?:[a-z]*+\d){8})[a-z\d]{8,40})(?![a-z\d元])"
    r"|(?:\border|\bbooking|\breservation|\baccount|订单号?|单号)(?: (?:id|number|no\.?))?(?: is|[是为])?"
    r"[\s:#]{0,3}(?=[a-z-]{0,6}\d{3})(?!\d{4}-\d\d-\d\d\b)([a-z\d-]{5,40}+)(?!元)",
    re.ASCII | re.IGNORECASE,
)

_WORD = r"[A-ZÀ-Þ][a-zß-ÿ]+(?:[-'][A-Z]?[a-z]{2,})?"
_CHINESE_NAME = rf"[{_SURNAMES}小老阿][{HAN_RANGES}]"
# Phrases that only a name can follow.
_INTRODUCTION_PATTERN = re.compile(
    rf"(?i:(?:\bmy|^|(?:user|customer)'s) ?name(?: is|'s|:)|^is (?:named|called)) ({_WORD}(?: {_WORD}){{0,2}})"
    rf"|(?:^|[.!?,] )(?:(?:Hi|Hello|Hey) )?({_WORD}(?: {_WORD}){{1,2}}) (?:here|speaking)(?=[.,!]|$)"
    rf"|(?:我叫|\b(?:我的|用户的?)?名(?:叫|字[是叫])|姓名[是:]|收件人[是:]) ?"
    rf"({_CHINESE_NAME}(?:[{HAN_RANGES}]{{1,2}}\b)?)",
    re.MULTILINE,
)
# Phrases that also fit a product or a membership tier, as in "I'm Gold Tier".
_POSSIBLE_NAME_PATTERN = re.compile(
    rf"(?i:\bI'm|\bI am|\bthis is|\bit's|\bcall me|\b(?:thanks|regards),)\s({_WORD}(?: {_WORD}){{0,2}})"
    rf"|\b({_WORD}(?: {_WORD}){{0,2}}) (?:here|speaking)\b"
    rf"|(?:我是|叫我)({_CHINESE_NAME})(?<![人的])\b"
    rf"|(?:\b|我是|叫我)({_CHINESE_NAME}[{HAN_RANGES}])(?:\b|(?=[的在这]))"
)
# A determiner or a preposition before capitalized words, or a number after them, marks a product or a place.
_CAPITALIZED_RUN_PATTERN = re.compile(
    rf"\b((?i:the|an?|my|your|this|that|in|to|from|at|on) )?({_WORD}(?: {_WORD})+)\b( \d)?"
)
_CAPITALIZED_WORDS_PATTERN = re.compile(rf"{_WORD}(?: {_WORD})+")
_CHINESE_FULL_NAME_PATTERN = re.compile(rf"(?=([{_SURNAMES}][{HAN_RANGES}]{{2}}))")


class Term(NamedTuple):
    category: str
    key: str  # casefolded tokens joined by spaces, an email address, or the digits of a number
    token_count: int  # 0 for an email address or a number


def normalize_width(text: str) -> str:
    """Return `text` in Unicode form NFKC, with typographic apostrophes replaced by ASCII ones."""
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def tokenize_text(text: str) -> list[str]:
    """Return the words of `text`, and each character of a script without spaces. Case is preserved."""
    return _TOKEN_PATTERN.findall(normalize_width(text))


def join_tokens(tokens: Iterable[str]) -> str:
    """Return `tokens` joined by spaces and case-folded, as a key for matching."""
    return " ".join(tokens).casefold()


def make_term(category: str, tokens: list[str]) -> Term:
    """Return the term of `category` that matches the sequence `tokens` in any letter case."""
    return Term(category, join_tokens(tokens), len(tokens))


def _make_number_key(number: str) -> str:
    """Return the last `PHONE_KEY_DIGITS` digits of `number`."""
    return re.sub(r"\D", "", number)[-PHONE_KEY_DIGITS:]


def extract_contact_keys(text: str) -> set[str]:
    """Return the key of each email address, and of each number that could be a phone number, in `text`."""
    text = normalize_width(text)
    numbers = _NUMBER_PATTERN.findall(text) + _PHONE_PATTERN.findall(text) + re.findall(r"\d{7,15}", text)
    return {*map(str.casefold, EMAIL_PATTERN.findall(text)), *map(_make_number_key, numbers)}


def find_contact_spans(text: str) -> Iterator[tuple[Term, tuple[int, int], bool]]:
    """Yield each contact detail or titled name in the width-normalized `text`, with its span.

    An email address or a clear phone number is a `CONTACT`. A street address, a titled name, or digit groups that
    may be a list of amounts are a `POSSIBLE_NAME`. The last item is True for a role mailbox or a toll-free number.
    """
    for match in EMAIL_PATTERN.finditer(text):
        is_business = bool(_ROLE_MAILBOX_PATTERN.match(match[0]))
        yield Term(Category.CONTACT, match[0].casefold(), 0), match.span(), is_business
    for pattern, group in ((_PHONE_PATTERN, 0), (_LABELLED_PHONE_PATTERN, 1)):
        for match in pattern.finditer(text):
            digits = re.sub(r"\D", "", match[group])
            if len(digits) >= 7:
                category = Category.POSSIBLE_NAME if _is_ambiguous_number(match) else Category.CONTACT
                is_business = bool(_TOLL_FREE_PATTERN.fullmatch(digits))
                yield Term(category, _make_number_key(digits), 0), match.span(group), is_business
    for match in _ADDRESS_OR_TITLE_PATTERN.finditer(text):
        yield make_term(Category.POSSIBLE_NAME, tokenize_text(match[0])), match.span(), False


def _is_ambiguous_number(match: re.Match[str]) -> bool:
    """Return whether `match`, of either phone pattern, could be a list of amounts such as "256 512 1024"."""
    if match.re is _LABELLED_PHONE_PATTERN:
        return " " in match[1] and not _PHONE_PATTERN.fullmatch(match[1])
    # No geographic area code is a multiple of 100, as in "300-500-1000".
    return bool(match["spaced"]) or match[0][1:4] == "00-"


def extract_contact_terms(text: str, *, include_business: bool = False) -> set[Term]:
    """Return the email addresses and clear phone numbers in `text`.

    Role mailboxes and toll-free numbers are omitted unless `include_business`.
    """
    return {
        term
        for term, _span, is_business in find_contact_spans(normalize_width(text))
        if term.category == Category.CONTACT and (include_business or not is_business)
    }


def extract_possible_contacts(text: str) -> set[Term]:
    """Return the parts of `text` with the form of a street address, a titled name or an ambiguous phone number."""
    return {
        term
        for term, _span, is_business in find_contact_spans(normalize_width(text))
        if term.category == Category.POSSIBLE_NAME and not is_business
    }


def extract_possible_numbers(text: str) -> set[Term]:
    """Return the numbers in `text` that may be a user's order, account or phone number, or else a product's."""
    references = (long or labelled for long, labelled in _REFERENCE_PATTERN.findall(normalize_width(text)))
    return {term for term in extract_possible_contacts(text) if not term.token_count} | {
        make_term(Category.POSSIBLE_NAME, tokenize_text(reference))
        for reference in references
        if not _TOLL_FREE_PATTERN.fullmatch(reference)
    }


def make_identifier_terms(identifier: str) -> set[Term]:
    """Return the token sequences by which `identifier`, a user's name, handle or address, is recognized.

    A name also gives its parts. The set is empty if `identifier` is too short to be specific.
    """
    tokens = tokenize_text(identifier)
    # As a `FULL_NAME`, a street address or a titled name is also recognized in a card with no link to the user.
    contact_terms = {
        term._replace(category=Category.FULL_NAME) for term in extract_possible_contacts(identifier)
    }
    contact_terms |= extract_contact_terms(identifier, include_business=True)
    if contact_terms:
        return contact_terms | {make_term(Category.CONTACT, tokens[:MAX_IDENTIFIER_TOKENS])}
    if len("".join(tokens)) < 2:
        return set()
    if len(tokens) > MAX_NAME_TOKENS or re.search(r"[\d_]", identifier):
        is_specific = len("".join(tokens).encode()) >= 5
        return {make_term(Category.CONTACT, tokens[:MAX_IDENTIFIER_TOKENS])} if is_specific else set()
    if _UNSPACED_PATTERN.match(tokens[0]):
        surname = tokens[1] if tokens[0] in "小老阿" else tokens[0]
        # The given name, and a three-character name that the next word was appended to.
        variants = [tokens[-2:], tokens[:3], *([surname, *title] for title in ("先生", "女士", "小姐"))]
        is_full_name = len(tokens) > 2
    else:
        variants = [[token] for token in tokens if len(token) > 1 and extract_terms(token)]
        is_full_name = len(tokens) > 1
    return {
        make_term(Category.FULL_NAME if is_full_name else Category.NAME, tokens),
        *(make_term(Category.NAME, variant) for variant in variants),
    }


def extract_introduced_names(text: str) -> set[Term]:
    """Return the terms for each name that `text` states explicitly, as in "my name is Ada"."""
    names = ("".join(groups) for groups in _INTRODUCTION_PATTERN.findall(normalize_width(text)))
    return {term for name in names for term in make_identifier_terms(name)}


def extract_possible_names(text: str) -> set[Term]:
    """Return the words of `text` that have the form of a person's name or address, but may be a product or a shop."""
    text = normalize_width(text)
    names = ["".join(groups) for groups in _POSSIBLE_NAME_PATTERN.findall(text)]
    terms = {term for name in names if extract_terms(name) for term in make_identifier_terms(name)}
    for prefix, run, number in _CAPITALIZED_RUN_PATTERN.findall(text):
        if not (prefix or number):
            pairs = (pair for pair in pairwise(run.split()) if all(map(extract_terms, pair)))
            terms |= {make_term(Category.NAME, tokenize_text(" ".join(pair))) for pair in pairs}
    return {term._replace(category=Category.POSSIBLE_NAME) for term in terms} | extract_possible_contacts(
        text
    )


def extract_proper_nouns(text: str) -> set[Term]:
    """Return the words of `text` in title case, except stop words and the first word of each sentence."""
    return {
        make_term(Category.POSSIBLE_NAME, [token])
        for sentence in _SENTENCE_END_PATTERN.split(normalize_width(text))
        for token in tokenize_text(sentence)[1:]
        if token.isalpha() and token.istitle() and len(token) > 1 and extract_terms(token)
    }


def extract_full_name_candidates(text: str) -> set[Term]:
    """Return the parts of `text` that could equal a stored `FULL_NAME`: a name, a titled name or an address."""
    text = normalize_width(text)
    terms = {make_term(Category.FULL_NAME, list(name)) for name in _CHINESE_FULL_NAME_PATTERN.findall(text)}
    terms |= {term._replace(category=Category.FULL_NAME) for term in extract_possible_contacts(text)}
    for tokens in map(tokenize_text, _CAPITALIZED_WORDS_PATTERN.findall(text)):
        terms |= {
            make_term(Category.FULL_NAME, tokens[start : start + count])
            for count in range(2, MAX_NAME_TOKENS + 1)
            for start in range(len(tokens) - count + 1)
        }
    return terms


def make_user_id_terms(user_id: str) -> set[Term]:
    """Return the token sequences by which the external `user_id` is recognized in a text.

    A short id, which may be a word or an amount, is recognized only after a label such as "user id".
    """
    tokens = tokenize_text(user_id)[:MAX_IDENTIFIER_TOKENS]
    characters = "".join(tokens)
    if not tokens:
        return set()
    labels = (["user", "id"], ["customer", "id"], ["用", "户", "id"])
    terms = {make_term(Category.CONTACT, [*label, *tokens]) for label in labels}
    if characters.isalpha():
        if len(characters.encode()) >= 3:
            is_handle = bool(re.search(r"[_.@]", user_id))
            terms.add(make_term(Category.CONTACT if is_handle else Category.POSSIBLE_NAME, tokens))
    elif len(characters) >= (7 if characters.isdigit() else 4):
        terms.add(make_term(Category.CONTACT, tokens))
    else:
        terms |= {make_term(Category.POSSIBLE_NAME, [*label[:-1], *tokens]) for label in labels}
    return terms


def _measure_length(tokens: Iterable[str]) -> float:
    """Return the length of `tokens` in words; a character of an unspaced script counts as `CHARACTER_LENGTH`."""
    return sum(CHARACTER_LENGTH if _UNSPACED_PATTERN.match(token) else 1 for token in tokens)


def extract_quote_terms(text: str, min_sentence_length: float = MIN_SENTENCE_LENGTH) -> set[Term]:
    """Return the sentences, clauses and runs of words of `text` that are too long to recur by chance.

    Their minimum lengths in words are `min_sentence_length`, `MIN_CLAUSE_LENGTH` and `MIN_RUN_LENGTH`.
    """
    terms = set()
    for sentence in _SENTENCE_END_PATTERN.split(normalize_width(text)):
        parts = [(clause, MIN_CLAUSE_LENGTH) for clause in _CLAUSE_END_PATTERN.split(sentence)]
        for part, min_length in [(sentence, min_sentence_length), *parts]:
            tokens = tokenize_text(part)
            if min_length <= _measure_length(tokens) < MIN_RUN_LENGTH:
                terms.add(make_term(Category.QUOTE, tokens))
    tokens = tokenize_text(text)
    lengths = [_measure_length([token]) for token in tokens]
    for start in range(len(tokens)):
        end = start + MIN_RUN_LENGTH
        while end <= len(tokens) and sum(lengths[start:end]) < MIN_RUN_LENGTH:
            end += 1
        if end <= len(tokens):
            terms.add(make_term(Category.QUOTE, tokens[start:end]))
    return terms
