"""Locates each draft's quote in the transcript and checks that the quote supports the draft."""

import re
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import dropwhile, takewhile

from memories.embeddings import registry as embedding_registry
from memories.models import Kind, Role, RunItem
from memories.reflection import small_talk
from memories.reflection.dates import ISO_DATE_REGEX
from memories.reflection.drafts import MemoryDraft, QuoteSource
from memories.reflection.schemas import Fact
from memories.reflection.transcript import TranscriptLine, TranscriptPart
from memories.text.language import detect_script, is_other_language
from memories.text.quotes import (
    ELLIPSIS_PATTERN,
    SPEAKER_LABEL_PATTERN,
    find_fragments_span,
    normalize_with_offsets,
)
from memories.text.statements import is_negated
from memories.text.terms import compute_coverage, compute_jaccard_index, extract_terms

DIALOGUE_ROLES = (Role.USER, Role.ASSISTANT)
MAX_QUOTE_CHARACTERS = 300  # quotes are retained after the transcript expires
MIN_EXPLICIT_COVERAGE = 0.33  # the fraction of a fact's terms that the user must have used
ECHO_COVERAGE_THRESHOLD = 0.8  # the fraction of a quote's terms that a served memory contains
MIN_SUMMARY_COVERAGE = 0.25
MIN_RELATED_COSINE, MIN_PARAPHRASE_COSINE = 0.35, 0.55
_CLAUSE_SEPARATOR_PATTERN = re.compile(r"[,;.!?，；。！？\n]| and | but | so ")
_NUMBER_PATTERN = re.compile(r"(?<![\d-])\d+(?:\.\d+)?(?![\d-])")


class EvidenceVerifier:
    """Verifies quotes against one transcript part. `served_texts` are the memories served to the bot."""

    def __init__(self, part: TranscriptPart, served_texts: Sequence[str] = ()) -> None:
        """Normalize the lines of `part` for quote search, and extract the terms of the `served_texts`."""
        self.part = part
        self.served_term_sets = [extract_terms(text) for text in served_texts]
        self.lines = [*part.tool_lines, *part.lines]
        self.normalized_lines = [normalize_with_offsets(line.text) for line in self.lines]

    @cached_property
    def all_terms(self) -> frozenset[str]:
        """Return the terms, by `extract_terms`, of all speakers' lines in the transcript part."""
        return extract_terms(self.part.text)

    @cached_property
    def user_terms(self) -> frozenset[str]:
        """Return the word stems, numbers and Han characters of the user's lines in the transcript part."""
        return extract_terms(self.part.user_text)

    def find_quote(self, quote: str, roles: Collection[str]) -> tuple[TranscriptLine, QuoteSource] | None:
        """Return the last line by one of `roles` that contains `quote`, and the quote's location; or None.

        Case, whitespace, punctuation and a speaker label are ignored, and an ellipsis in `quote` matches any
        text.
        """
        # A model may replace the middle of a quote with an ellipsis.
        fragments = [
            normalized_fragment
            for fragment in ELLIPSIS_PATTERN.split(SPEAKER_LABEL_PATTERN.sub("", quote))
            if (normalized_fragment := normalize_with_offsets(fragment)[0])
        ]
        for line, normalized_line in zip(reversed(self.lines), reversed(self.normalized_lines), strict=True):
            if line.role in roles and (span := find_fragments_span(fragments, line.text, *normalized_line)):
                quote_text = line.text[span][:MAX_QUOTE_CHARACTERS]
                offset = line.message.content.find(line.text)
                start = offset + span.start if offset >= 0 else max(0, line.message.content.find(quote_text))
                source = QuoteSource(
                    position=line.position,
                    role=line.role,
                    quote=quote_text,
                    start=start,
                    end=start + len(quote_text),
                )
                return line, source
        return None

    def verify_draft(
        self, draft: MemoryDraft, quote: str, *, basis: str | None = None, replaced_text: str = ""
    ) -> TranscriptLine | None:
        """Check that `quote` is in the transcript and supports `draft`; return the line that contains it.

        Set the draft's source and timestamp. Set `draft.refused` and return None if the quote is missing,
        from the wrong speaker, a repetition of a served memory, or unrelated. `basis` is the model's label
        for how the quote supports the fact, such as "said" or "inferred", or None. For an update,
        `replaced_text` is the old text, whose retained terms need no support.
        """
        quotes_bot = draft.kind in (Kind.CORRECTION, Kind.EXPERIENCE)
        roles = [Role.ASSISTANT] if quotes_bot else [Role.USER]
        if not (
            line := self._locate_quote(draft, quote, DIALOGUE_ROLES if draft.kind == Kind.REVIEW else roles)
        ):
            return None
        if line.role == Role.ASSISTANT and self._is_echo(draft.source.quote):
            draft.refused = RunItem.Reason.ECHO
        elif draft.kind == Kind.CORRECTION and extract_terms(draft.text) <= extract_terms(line.text):
            draft.refused = RunItem.Reason.EMPTY  # a copy of the bot's reply describes no error
        elif draft.kind != Kind.REVIEW and not quotes_bot:
            self._refuse_or_cap_unsupported_draft(draft, line, basis, replaced_text)
        return None if draft.refused else line

    def verify_removal(self, draft: MemoryDraft, fact: Fact, target_text: str) -> None:
        """Check that the user wrote `fact.quote`, the request to close or forget the memory `target_text`.

        Set the source of `draft`, or set `draft.refused` if the quote is missing or only small talk. The
        confidence of a close operation is capped if it is inferred, or if the quote is unrelated to a target
        other than a follow-up.
        """
        if not (line := self._locate_quote(draft, fact.quote, [Role.USER])):
            return
        question = self._get_answered_text(line, fact.basis)
        if small_talk.is_small_talk(draft.source.quote) and not question:
            draft.refused = RunItem.Reason.UNRELATED_QUOTE
        elif draft.operation == "close" and (
            fact.basis == "inferred"
            or not (
                draft.kind == Kind.FOLLOW_UP
                or extract_terms(target_text) & extract_terms(f"{question} {line.text}")
                or _compute_cosine_similarity(target_text, line.text) >= MIN_RELATED_COSINE
            )
        ):
            draft.cap_confidence()

    def _locate_quote(self, draft: MemoryDraft, quote: str, roles: Collection[str]) -> TranscriptLine | None:
        """Return the line by one of `roles` that contains `quote`, and set the source and time of `draft`.

        If there is none, set `draft.refused` and return None.
        """
        if match := self.find_quote(quote, roles):
            line, draft.source = match
            draft.occurred_at = line.message.created_at
            return line
        draft.source = QuoteSource(quote=quote[:MAX_QUOTE_CHARACTERS])
        is_found = self.find_quote(quote, Role.values)
        draft.refused = RunItem.Reason.WRONG_SPEAKER if is_found else RunItem.Reason.NO_EVIDENCE
        return None

    def _get_answered_text(self, line: TranscriptLine, basis: str | None) -> str:
        """Return the text of the bot's reply that the user's `line` answers, or "".

        It is the reply directly before the user's message. Unless the model set `basis` to "answer", that
        reply must be a question, and `line` must not consist only of questions.
        """
        lines = self.part.lines
        earlier_lines = dropwhile(lambda other: other.role == Role.USER, reversed(lines[: lines.index(line)]))
        bot_lines = takewhile(lambda other: other.role == Role.ASSISTANT, earlier_lines)
        text = " ".join(reversed([bot_line.text for bot_line in bot_lines]))
        only_asks = all(map(small_talk.is_question, filter(None, re.split(r"(?<=[,.!，。！])", line.text))))
        return text if basis == "answer" or (small_talk.is_question(text) and not only_asks) else ""

    def is_summary_supported(self, summary: str) -> bool:
        """Return whether `summary` is related to the transcript part, or is in another language.

        The part must have `MIN_SUMMARY_COVERAGE` of its words, or their cosine must reach
        `MIN_RELATED_COSINE`.
        """
        if compute_coverage(
            extract_terms(summary), self.all_terms
        ) >= MIN_SUMMARY_COVERAGE or self.is_translated(summary):
            return True
        return _compute_cosine_similarity(summary, self.part.text) >= MIN_RELATED_COSINE

    def _is_echo(self, quote: str) -> bool:
        """Return whether `quote` repeats a memory that was served to the bot.

        They must share `ECHO_COVERAGE_THRESHOLD` of the quote's words and half of the memory's.
        """
        quote_terms = extract_terms(quote)
        return any(
            compute_coverage(quote_terms, served_terms) >= ECHO_COVERAGE_THRESHOLD
            and compute_coverage(served_terms, quote_terms) >= 0.5
            for served_terms in self.served_term_sets
        )

    def is_translated(self, text: str) -> bool:
        """Return whether `text` is in a different language from the user's messages.

        A text that consists of the conversation's own terms, such as Latin product names, is not.
        """
        return compute_coverage(extract_terms(text), self.all_terms) < 0.7 and is_other_language(
            text, self.part.user_text if detect_script(self.part.user_text) else self.part.text
        )

    def _refuse_or_cap_unsupported_draft(
        self, draft: MemoryDraft, line: TranscriptLine, basis: str | None, replaced_text: str
    ) -> None:
        """Refuse `draft` if its quote in `line` is unrelated; cap its confidence if the support is indirect.

        A weak model attaches an invented fact to any user message, so finding the quote is not sufficient.
        `basis` is the model's label for the support, such as "said" or "inferred"; if it is None, the support
        is estimated from shared terms and similarity. Terms retained from `replaced_text`, an update's old
        text, need no support.
        """
        quote, question = draft.source.quote, self._get_answered_text(line, basis)
        quote_terms, question_terms = extract_terms(quote), extract_terms(question)
        fact_terms = extract_terms(re.sub(ISO_DATE_REGEX, "", draft.text))
        new_terms = (fact_terms - extract_terms(replaced_text)) or fact_terms
        is_inferred = basis == "inferred"
        is_follow_up = draft.kind == Kind.FOLLOW_UP  # it often uses the terms of the bot's reply
        is_translated = cache(lambda: self.is_translated(draft.text))
        get_similarity = cache(lambda: _compute_cosine_similarity(draft.text, quote))

        is_answer = compute_coverage(new_terms, question_terms) >= MIN_EXPLICIT_COVERAGE
        if not is_answer and (
            small_talk.is_small_talk(quote)
            or not (
                fact_terms & extract_terms(line.text)
                or is_inferred
                or (is_follow_up and compute_coverage(fact_terms, self.all_terms) >= MIN_EXPLICIT_COVERAGE)
                or is_translated()
                or get_similarity() >= MIN_RELATED_COSINE
            )
        ):
            if not replaced_text or small_talk.is_small_talk(quote):
                draft.refused = RunItem.Reason.UNRELATED_QUOTE
                return
            # An update may share no term with its quote, as in "we opened a third". A question states nothing.
            next_character = line.message.content[draft.source.end : draft.source.end + 1]
            is_inferred = is_inferred or small_talk.is_question(quote + next_character)

        source_terms = self.all_terms if is_follow_up else self.user_terms | question_terms
        numbers = {term for term in new_terms if _NUMBER_PATTERN.fullmatch(term)}
        is_explicit = (
            basis is not None
            or numbers & quote_terms
            or compute_coverage(new_terms, source_terms) >= MIN_EXPLICIT_COVERAGE
            or is_translated()
            or get_similarity() >= MIN_PARAPHRASE_COSINE
        )
        has_wrong_number = numbers and numbers.isdisjoint(self.all_terms) and _NUMBER_PATTERN.search(quote)
        is_denied = (
            is_answer and _is_bare_denial(line.text) and is_negated(draft.text) == is_negated(question)
        )
        is_contradicted = has_wrong_number or is_denied or _has_opposite_polarity(draft.text, line.text)
        if is_inferred or is_contradicted or not is_explicit:
            draft.cap_confidence()


def _is_bare_denial(answer: str) -> bool:
    """Return whether `answer` says no, and nothing else."""
    return small_talk.is_negative_answer(answer) and (
        small_talk.is_small_talk(answer) or not extract_terms(answer)
    )


def _has_opposite_polarity(fact: str, message: str) -> bool:
    """Return whether `message` contains the terms of `fact` only in clauses with the opposite negation."""
    fact_terms = extract_terms(fact)
    clauses = [
        clause
        for clause in _CLAUSE_SEPARATOR_PATTERN.split(message)
        if fact_terms <= extract_terms(clause)
        and compute_jaccard_index(fact_terms, extract_terms(clause)) >= 0.66
    ]
    # A negation after the last of the terms may apply to something else: "my own router not yours".
    prefixes = [
        next(clause[:end] for end in range(len(clause) + 1) if fact_terms <= extract_terms(clause[:end]))
        for clause in clauses
    ]
    return bool(fact_terms and clauses) and is_negated(fact) not in map(is_negated, clauses + prefixes)


def _compute_cosine_similarity(first: str, second: str) -> float:
    """Return the cosine similarity of the two texts' embeddings, or 0 if no embedder is available."""
    vectors = embedding_registry.submit_embedding([first, second]).get_vectors()
    return 0.0 if vectors is None else float(vectors[0] @ vectors[1])
