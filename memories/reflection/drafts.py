"""The draft: a memory extracted by a model and not yet merged."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel

from memories.changes.conflicts import UNDATED_STATEMENT_TIME
from memories.models import BLOCKING_FLAGS, FACT_KINDS, Bot, Evidence, Flag, Kind, Memory, Run, RunItem

MAX_INFERRED_CONFIDENCE = 0.55  # for a fact that the user did not state explicitly
# The text of a draft that is refused for one of these reasons is not stored, even in its run item.
TEXTLESS_REASONS = (RunItem.Reason.PURGED, RunItem.Reason.FORGOTTEN, RunItem.Reason.BLOCKED_TOPIC)


def get_kind_group(kind: str) -> str:
    """Return "fact" for every fact kind, otherwise `kind`.

    Models assign fact kinds inconsistently, so all facts are compared with each other.
    """
    return "fact" if kind in FACT_KINDS else kind


class QuoteSource(BaseModel):
    """The message position and character span of a quote. `position` is None for an external reflection."""

    position: int | None = None
    role: str = ""
    quote: str = ""
    start: int = 0
    end: int = 0

    def has_overlap(self, position: int | None, start: int, end: int) -> bool:
        """Return whether the span `start:end` of the message at `position` overlaps this quote."""
        return position is not None and position == self.position and start < self.end and self.start < end


class MemoryDraft(BaseModel):
    """An unmerged memory. The field names are stored as JSON keys in `RunItem.proposal`."""

    kind: Kind
    text: str
    issue_type: str = ""
    details: dict[str, Any] = {}
    tags: list[str] = []
    confidence: float
    flags: list[Flag] = []
    occurred_at: datetime
    dated: bool = True  # False if `occurred_at` is only the time of receipt
    is_undated_import: bool = False  # it may be older than every stored statement
    expires_at: datetime | None = None
    due_on: date | None = None  # of a follow-up
    source: QuoteSource = QuoteSource()
    covers: tuple[int, int] | None = None  # the first and last message position of a review card
    part: int = 0  # the index of the model call that produced the draft
    refused: RunItem.Reason | None = None
    # "close" and "forget" act on the stored memory `target_id`, and store no text.
    operation: Literal["add", "close", "forget"] = "add"
    target_id: int | None = None
    is_merged_wording: bool = False  # whether `text` keeps content of the memories in `replaces`
    # For a review card: by line name, the memory ids and draft handles that it relies on. None if unknown.
    relies_on: dict[str, list[int]] | None = None

    # Set by `comparison`. A stored memory is identified by its id, another draft by its negative `handle`.
    handle: int = 0
    candidates: dict[int, float] = {}  # similarity score by memory id
    candidate_versions: dict[int, int] = {}  # `Memory.version` by memory id
    judged: bool = False  # whether the model's comparison covers `candidates`
    # The version, by id or handle, of each fact that the model saw with this draft.
    compared_versions: dict[int, int] = {}
    last_fact_id: int | None = None  # the user's highest fact id when the prompt's profile was read
    same_as: int | None = None
    replaces: list[int] = []
    may_repeat_removed: bool = False  # it resembles or refers to a purged or forgotten fact

    @classmethod
    def from_memory(cls, memory: Memory) -> MemoryDraft:
        """Return a draft for comparing the stored `memory` with others. Its handle is the memory's id."""
        return cls(
            kind=Kind(memory.kind),
            text=memory.text,
            confidence=memory.confidence,
            occurred_at=memory.occurred_at,
            is_undated_import=not memory.is_dated,
            handle=memory.pk,
            part=memory.pk,
        )

    @property
    def statement_time(self) -> datetime:
        """Return the time by which the draft is ordered; see `conflicts.get_statement_time`."""
        return UNDATED_STATEMENT_TIME if self.is_undated_import else self.occurred_at

    @property
    def uncompared_ids(self) -> list[int]:
        """Return the ids of the candidates whose current version the model has not seen with this draft."""
        return [
            pk for pk, version in self.candidate_versions.items() if self.compared_versions.get(pk) != version
        ]

    @property
    def repeated_ids(self) -> list[int]:
        """Return the memory ids or draft handles whose content this draft repeats.

        They are `same_as` and, if `text` keeps content of the memories that it replaces, `replaces`.
        """
        return [*filter(None, [self.same_as]), *(self.replaces if self.is_merged_wording else [])]

    @property
    def is_blocked(self) -> bool:
        """Return whether a flag prevents automatic activation."""
        return any(flag in BLOCKING_FLAGS for flag in self.flags)

    @property
    def is_verified(self) -> bool:
        """Return whether the draft's source was located in the transcript."""
        return self.source.position is not None

    def has_source_at(self, position: int | None, start: int, end: int) -> bool:
        """Return whether the draft's quote overlaps the span `start:end` of the message at `position`.

        For a review card, return whether it summarizes that message; True if `position` or `covers` is None.
        """
        if self.kind != Kind.REVIEW:
            return self.source.has_overlap(position, start, end)
        return position is None or self.covers is None or self.covers[0] <= position <= self.covers[1]

    def add_flag(self, flag: Flag) -> None:
        if flag not in self.flags:
            self.flags.append(flag)

    def cap_confidence(self) -> None:
        """Limit `confidence` to `MAX_INFERRED_CONFIDENCE`."""
        self.confidence = min(self.confidence, MAX_INFERRED_CONFIDENCE)

    def to_memory(self, bot: Bot) -> Memory:
        """Return an unsaved memory of `bot` with the draft's content, and no user, origin or status."""
        content = self.model_dump(include={"kind", "text", "issue_type", "details", "tags"})
        metadata = self.model_dump(include={"confidence", "flags", "occurred_at", "expires_at", "due_on"})
        return Memory(bot=bot, is_dated=not self.is_undated_import, **content, **metadata)

    def make_evidence(self, run: Run, memory: Memory) -> Evidence:
        """Return an unsaved `Evidence` row of `memory` for the draft's quote in the conversation of `run`."""
        return Evidence(
            memory=memory,
            conversation_id=run.conversation_id,
            occurred_at=self.occurred_at,
            **self.source.model_dump(),
        )
