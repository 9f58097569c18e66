"""Converts the model's operations on a user's profile to verified drafts."""

from memories.models import Flag, Kind, RunItem
from memories.reflection import dates
from memories.reflection.drafts import MemoryDraft
from memories.reflection.evidence import EvidenceVerifier
from memories.reflection.prompt_profile import ProfileEntry, PromptProfile
from memories.reflection.schemas import USER_SUBJECT, Fact
from memories.reflection.transcript import TranscriptLine
from memories.text import statements
from memories.text.normalization import is_equal_text
from memories.text.terms import compute_coverage, extract_terms

FLAG_BY_BASIS = {
    "privilege_claim": Flag.PRIVILEGE_CLAIM,
    "policy_claim": Flag.POLICY_CLAIM,
    "instruction": Flag.INSTRUCTION,
}
UNNAMED_SUBJECTS = ("unsure", "other")


class FactNumbering:
    """Resolves the numbers in one reply: the entries of `profile`, followed by the facts that the reply adds."""

    def __init__(self, profile: PromptProfile) -> None:
        self.profile = profile
        self._drafts_by_number: dict[int, list[MemoryDraft]] = {}

    def register_draft(self, fact: Fact, draft: MemoryDraft) -> None:
        """Record `draft` under `fact.id`, its number in the model's reply, or else the next unused number."""
        number = fact.id or max([len(self.profile.entries), *self._drafts_by_number]) + 1
        self._drafts_by_number.setdefault(number, []).append(draft)

    def get_target(self, number: int | None) -> ProfileEntry | None:
        """Return the fact that the model refers to by `number`, or None.

        It is the prompt's profile entry with that number, or else the latest unrefused draft registered under
        it.
        """
        if entry := self.profile.get_entry(number):
            return entry
        drafts = self._drafts_by_number.get(number or 0, [])
        draft = next((draft for draft in reversed(drafts) if not draft.refused), None)
        if draft is None:
            return None
        return ProfileEntry(
            draft.handle, draft.kind, draft.text, draft.occurred_at, draft.due_on, draft.expires_at
        )

    def get_references(self, number: int) -> list[int]:
        """Return the handles of the drafts registered under `number`, and the id of that profile entry.

        The entry's id is omitted if one of those drafts replaces it.
        """
        drafts, entry = self._drafts_by_number.get(number, []), self.profile.get_entry(number)
        references = [draft.handle for draft in drafts]
        if entry and not any(entry.id in draft.replaces and not draft.refused for draft in drafts):
            references.append(entry.id)
        return references


def format_profile_entry(entry: ProfileEntry) -> str:
    """Return `entry` for the notes prompt, labelled if it is a follow-up, a correction or temporary."""
    if entry.kind in (Kind.FOLLOW_UP, Kind.CORRECTION):
        return f"({entry.kind}) {entry.text}"
    return f"(temporary) {entry.text}" if entry.expires_at else entry.text


def make_operation_draft(fact: Fact, numbering: FactNumbering, verifier: EvidenceVerifier) -> MemoryDraft:
    """Convert `fact`, one item of the model's reply, to a draft, and verify its quote.

    The draft adds, confirms, updates, closes or forgets a fact. It is flagged if `fact.basis` marks a
    privilege claim, a policy claim or an instruction.
    """
    target = None if fact.op == "add" else numbering.get_target(fact.id)
    if fact.op in ("close", "forget"):
        draft = _make_removal_draft(fact, target, verifier)
    else:
        draft = _make_statement_draft(fact, target, verifier)
        # Without `op`, the model did not relate the fact to the profile, so the comparison step does.
        if "op" in fact.model_fields_set and (target or fact.op == "add"):
            numbering.profile.mark_compared(draft)
    if fact.basis in FLAG_BY_BASIS:
        draft.add_flag(FLAG_BY_BASIS[fact.basis])
    return draft


def _make_removal_draft(fact: Fact, target: ProfileEntry | None, verifier: EvidenceVerifier) -> MemoryDraft:
    """Return a draft that closes or forgets `target`. A forget request with no `target` is resolved later."""
    draft = MemoryDraft(
        kind=Kind(target.kind if target else fact.kind),
        text="",
        operation="forget" if fact.op == "forget" else "close",
        target_id=target.id if target else None,
        confidence=fact.confidence,
        occurred_at=verifier.part.end_time,
    )
    verifier.verify_removal(draft, fact, target.text if target else "")
    if fact.op == "close" and target is None:
        draft.refused = draft.refused or RunItem.Reason.NO_EVIDENCE
    return draft


def _make_statement_draft(fact: Fact, target: ProfileEntry | None, verifier: EvidenceVerifier) -> MemoryDraft:
    """Return a draft that confirms or updates `target`, or adds `fact` if `target` is None."""
    draft = MemoryDraft(
        kind=Kind(target.kind if target and "kind" not in fact.model_fields_set else fact.kind),
        text=fact.text,
        confidence=fact.confidence,
        occurred_at=verifier.part.end_time,
    )
    if target and _is_confirmation(fact, target):
        draft.same_as, draft.kind, draft.text = target.id, Kind(target.kind), target.text
    elif target:
        draft.replaces = [target.id]
        shares_terms = not extract_terms(target.text).isdisjoint(extract_terms(fact.text))
        draft.is_merged_wording = fact.op == "update" and shares_terms
    basis = fact.basis if "op" in fact.model_fields_set or fact.basis != "said" else None
    line = verifier.verify_draft(
        draft, fact.quote, basis=basis, replaced_text=target.text if target and draft.replaces else ""
    )
    if line:
        _set_dates(draft, fact, target, line)
    if target and draft.expires_at and not target.expires_at and target.kind != Kind.FOLLOW_UP:
        # A temporary exception must not supersede a lasting fact.
        draft.replaces = []
    if draft.kind != Kind.CORRECTION and not _is_subject_stated(fact.about, draft.text):
        draft.add_flag(Flag.OTHER_PERSON)
    return draft


def _is_confirmation(fact: Fact, target: ProfileEntry) -> bool:
    """Return whether `fact`, an item of the model's reply, restates `target` rather than updating it.

    A "confirm" operation does unless it changes a quantity or negation. Any other does if the texts are equal
    and it does not make a temporary fact permanent.
    """
    if fact.op == "confirm":
        return not (fact.text and statements.is_value_change(target.text, fact.text))
    has_same_text = is_equal_text(fact.text, target.text)
    return has_same_text and not (target.expires_at and not fact.temporary)


def _set_dates(draft: MemoryDraft, fact: Fact, target: ProfileEntry | None, line: TranscriptLine) -> None:
    """Set the due date of a follow-up or the expiry of a temporary fact, by default those of `target`."""
    until = dates.parse_iso_date(fact.until)
    if draft.kind == Kind.FOLLOW_UP:
        draft.due_on = until or (target.due_on if target else None)
    elif draft.kind != Kind.CORRECTION:
        is_temporary = fact.temporary if "temporary" in fact.model_fields_set else None
        draft.expires_at = dates.compute_expiry(line.local_time, fact.until, is_temporary=is_temporary)
        if target is None:
            return
        # A confirmation moves an expiry only to a given date, and never makes a lasting fact temporary.
        if draft.same_as:
            has_new_expiry = bool(until and draft.expires_at and target.expires_at)
        else:
            has_new_expiry = bool(until) or is_temporary is False or not target.expires_at
        if not has_new_expiry:
            draft.expires_at = target.expires_at


def _is_subject_stated(subject: str, text: str) -> bool:
    """Return whether `text` makes clear whom the fact is about: `subject` is the user, or `text` names it."""
    if subject == USER_SUBJECT:
        return True
    if subject.lower() in UNNAMED_SUBJECTS:
        return False
    return compute_coverage(extract_terms(subject), extract_terms(text)) > 0.5
