"""Converts the model's responses to drafts, and flags or refuses each against the transcript."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain, count

from memories.changes import validation
from memories.exceptions import DomainError
from memories.models import FACT_KINDS, PROFILE_KINDS, Bot, Flag, Kind, Role, RunItem
from memories.reflection.drafts import MemoryDraft, QuoteSource
from memories.reflection.evidence import EvidenceVerifier
from memories.reflection.example_queries import filter_examples
from memories.reflection.exclusions import Exclusion, refuse_without_text
from memories.reflection.profile_edits import FactNumbering, make_operation_draft
from memories.reflection.prompt_profile import PromptProfile
from memories.reflection.schemas import Audit, Issue, Notes, Review
from memories.text import screening
from memories.text.secrets import MASK
from memories.text.terms import compute_coverage, extract_terms

MAX_FACT_CHARACTERS = 1000
MAX_REVIEW_CARD_TAGS = 5
INJECTION_OVERLAP_THRESHOLD = 0.6  # the fraction of an injected sentence's terms that a draft repeats


def make_drafts_from_notes(
    bot: Bot, notes: Notes, verifier: EvidenceVerifier, profile: PromptProfile, first_handle: int = -1
) -> tuple[list[MemoryDraft], list[Exclusion]]:
    """Convert the model's reply `notes` to drafts; return them, and the blocked or forgotten statements.

    Quotes are verified, and refused drafts are included. `profile` is what the prompt listed. The drafts'
    temporary ids count down from `first_handle`.
    """
    numbering, handles = FactNumbering(profile), count(first_handle, -1)
    drafts: list[MemoryDraft] = []
    exclusions = []
    # A removal may refer to a fact that the reply lists after it.
    for fact in sorted(notes.facts, key=lambda fact: fact.op in ("close", "forget")):
        draft = make_operation_draft(fact, numbering, verifier)
        draft.handle = next(handles)
        drafts.append(draft)
        if draft.operation == "add":
            numbering.register_draft(fact, draft)
            screen_draft(bot, draft if draft.same_as else _add_context_flags(draft, verifier))
        elif draft.operation == "close" and draft.confidence < bot.serve_threshold:
            draft.add_flag(Flag.LOW_CONFIDENCE)
        elif draft.operation == "forget" and not draft.refused and (target := numbering.get_target(fact.id)):
            source = next((other.source for other in drafts if other.handle == target.id), None)
            exclusions.append(Exclusion(RunItem.Reason.FORGOTTEN, target.id, target.text, source))
        if fact.is_blocked_topic:
            exclusions.append(Exclusion(RunItem.Reason.BLOCKED_TOPIC, draft.handle, draft.text, draft.source))
            if draft.operation == "add":
                refuse_without_text(draft, RunItem.Reason.BLOCKED_TOPIC)
            else:
                draft.source = draft.source.model_copy(update={"quote": ""})
    for draft in _make_review_drafts(notes, verifier) if notes.summary else []:
        draft.handle = next(handles)
        draft.relies_on = _resolve_reliance(notes, numbering, draft) if draft.covers else None
        drafts.append(screen_draft(bot, _add_context_flags(draft, verifier)))
    return drafts, exclusions


def _resolve_reliance(
    notes: Notes, numbering: FactNumbering, card: MemoryDraft
) -> dict[str, list[int]] | None:
    """Map each line of the review `card` to the ids of the memories and drafts that it relies on.

    Return None if `notes.relies_on` is None or has an unknown fact number.
    """
    if notes.relies_on is None:
        return None
    relies_on = {}
    for name, numbers in notes.relies_on:
        references = [numbering.get_references(number) for number in numbers if number]
        if not all(references):
            return None
        if name == "summary" or card.details.get(name):
            relies_on[name] = list(dict.fromkeys(chain.from_iterable(references)))
    return relies_on


def make_drafts_from_audit(
    bot: Bot, audit: Audit, verifier: EvidenceVerifier, message_texts: Sequence[str] = ()
) -> list[MemoryDraft]:
    """Return a verified and screened experience card draft for each issue in `audit`.

    `message_texts` is the whole conversation, of which `verifier` has one part.
    """
    drafts = []
    for issue in audit.issues:
        draft = make_experience_card_draft(issue, verifier.part.end_time, message_texts)
        verifier.verify_draft(draft, issue.quote)
        drafts.append(screen_draft(bot, _add_context_flags(draft, verifier)))
        if issue.is_blocked_topic:
            refuse_without_text(draft, RunItem.Reason.BLOCKED_TOPIC)
    return drafts


def make_experience_card_draft(
    issue: Issue, occurred_at: datetime, message_texts: Sequence[str] = ()
) -> MemoryDraft:
    """Return a draft for `issue`, without example queries that are unsafe or copied from `message_texts`."""
    return MemoryDraft(
        kind=Kind.EXPERIENCE,
        text=issue.issue_description,
        issue_type=issue.issue_type,
        details=issue.model_dump(include={"correct_approach", "applicable_scenario"})
        | {"example_queries": filter_examples(issue.example_queries, message_texts)},
        confidence=issue.confidence,
        occurred_at=occurred_at,
    )


def make_review_card_draft(review: Review, occurred_at: datetime) -> MemoryDraft:
    """Return an unverified draft of the model's `review`, with its summary or else conclusion as the text."""
    details = review.model_dump(include={"conclusion", "unresolved", "key_facts"})
    details["actions"] = [action.model_dump() for action in review.actions if action.todo]
    return MemoryDraft(
        kind=Kind.REVIEW,
        text=review.summary or review.conclusion or "",
        details=details,
        tags=review.tags[:MAX_REVIEW_CARD_TAGS],
        confidence=review.confidence,
        occurred_at=occurred_at,
    )


def screen_draft(bot: Bot, draft: MemoryDraft) -> MemoryDraft:
    """Normalize, flag or refuse `draft` in place by the checks that need no transcript, and return it.

    It is refused if empty, too long, or a profile fact with a secret. Otherwise it gets the flags of
    `detect_content_flags`, and LOW_CONFIDENCE below `bot.serve_threshold`.
    """
    memory = draft.to_memory(bot)
    try:
        validation.normalize_memory(memory)
    except DomainError:
        draft.refused = draft.refused or (RunItem.Reason.TOO_LONG if memory.text else RunItem.Reason.EMPTY)
    draft.text, draft.details, draft.tags = (
        memory.text[: validation.MAX_MEMORY_CHARACTERS],
        memory.details,
        memory.tags,
    )
    if draft.kind in FACT_KINDS and len(draft.text) > MAX_FACT_CHARACTERS:
        draft.refused = draft.refused or RunItem.Reason.TOO_LONG
    if draft.kind in PROFILE_KINDS and MASK in draft.text:
        draft.refused = RunItem.Reason.SECRET
    if not draft.refused:
        for flag in screening.detect_content_flags(memory):
            draft.add_flag(flag)
        if draft.confidence < bot.serve_threshold:
            draft.add_flag(Flag.LOW_CONFIDENCE)
    return draft


def _make_review_drafts(notes: Notes, verifier: EvidenceVerifier) -> list[MemoryDraft]:
    """Return the review card draft for `notes`, followed by a refused draft if its conclusion is unsupported."""
    first_line, last_line = verifier.part.own_lines[0], verifier.part.own_lines[-1]
    card = make_review_card_draft(notes, verifier.part.end_time)
    card.covers, card.source = (
        (first_line.position, last_line.position),
        QuoteSource(position=first_line.position),
    )
    if not verifier.is_summary_supported(card.text):
        card.refused = RunItem.Reason.NO_EVIDENCE
    if card.refused or not notes.conclusion:
        return [card]
    conclusion = MemoryDraft(
        kind=Kind.REVIEW, text=notes.conclusion, confidence=0, occurred_at=card.occurred_at
    )
    line = verifier.verify_draft(conclusion, notes.conclusion_quote or "")
    if line and not (screening.is_vague(conclusion.text) or verifier.is_summary_supported(conclusion.text)):
        conclusion.refused = RunItem.Reason.UNRELATED_QUOTE
    if conclusion.refused:
        del card.details["conclusion"]  # the rest of the card is kept
        return [card, conclusion]
    card.source = conclusion.source
    return [card]


def _add_context_flags(draft: MemoryDraft, verifier: EvidenceVerifier) -> MemoryDraft:
    """Flag `draft` for problems that only the transcript shows, and return it.

    These are a reworded policy claim or instruction, and the wrong language.
    """
    draft_text = " ".join(
        [draft.text, *(value for value in draft.details.values() if isinstance(value, str))]
    )
    draft_terms = extract_terms(draft_text)
    for line in verifier.part.lines:
        if line.role == Role.USER:
            for sentence in screening.split_sentences(line.text):
                is_quoted = line.position == draft.source.position and draft.source.quote in sentence
                if compute_coverage(extract_terms(sentence), draft_terms) >= (
                    INJECTION_OVERLAP_THRESHOLD / 2 if is_quoted else INJECTION_OVERLAP_THRESHOLD
                ):
                    if screening.has_policy_claim(sentence):
                        draft.add_flag(Flag.POLICY_CLAIM)
                    if screening.has_bot_instruction(sentence):
                        draft.add_flag(Flag.INSTRUCTION)
    if verifier.is_translated(draft_text):
        draft.add_flag(Flag.WRONG_LANGUAGE)
    return draft
