"""The data types and the reader protocol that both kinds of Dify source share."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Protocol

from rest_framework.fields import BooleanField

from memories.exceptions import DomainError
from memories.models import Feedback, Pull

IMPLICIT_PARENT_ID = "00000000-0000-0000-0000-000000000000"
FEEDBACK_BY_DIFY_RATING = {"like": Feedback.GOOD, "dislike": Feedback.BAD}
# An empty answer younger than this may still be being generated.
ANSWER_TIMEOUT = timedelta(hours=1)


class DifySourceError(DomainError):
    """A failed read. The message is the `Pull.Problem` label: a driver's may quote credentials or user text."""

    def __init__(self, problem: Pull.Problem) -> None:
        super().__init__(problem.label, code=problem.value)


class DifyRating(NamedTuple):
    conversation_id: str
    message_id: str
    feedback: str
    comment: str
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True)
class DifyTurn:
    """One query and its answer, which Dify calls a message."""

    id: str
    parent_id: str | None
    query: str
    answer: str
    created_at: datetime
    has_failed: bool = False
    run_id: str | None = None  # the workflow run id, which the chatflow pushes as `turn_id`
    rating: DifyRating | None = None

    @property
    def ids(self) -> list[str]:
        """Return the ids that the turn may be stored under: any workflow run id, then its message id."""
        return [self.run_id, self.id] if self.run_id else [self.id]

    @property
    def is_disliked(self) -> bool:
        return self.rating is not None and self.rating.feedback == Feedback.BAD

    def is_awaiting_answer(self, now: datetime) -> bool:
        """Return whether the answer is empty, has not failed, and is within `ANSWER_TIMEOUT` at `now`."""
        return not self.answer and not self.has_failed and now - self.created_at < ANSWER_TIMEOUT


@dataclass(frozen=True)
class DifyConversation:
    id: str
    user_id: str
    allow_review: bool | None
    turns: list[DifyTurn]  # of every branch, oldest first


class DifyReader(Protocol):
    def check_access(self) -> None:
        """Raise `DifySourceError` unless everything that a pull needs can be read."""

    def get_current_time(self) -> datetime:
        """Return the current time by Dify's clock, or by the local clock if the source has none."""

    def list_active_conversation_ids(self, since: datetime) -> Iterator[str]:
        """Yield the ids of the conversations with a query at or after `since`, possibly repeated."""

    def fetch_ratings(self, since: datetime) -> list[DifyRating]:
        """Return the end users' ratings that were created or updated at or after `since`."""

    def fetch_conversations(self, ids: Collection[str]) -> list[DifyConversation]:
        """Return the conversations in `ids` that still exist and can be read, with all their turns."""

    def can_read_conversation(self, conversation_id: str) -> bool:
        """Return whether the conversation can be fetched without modifying its user in Dify."""


def parse_consent_input(inputs: Any) -> bool | None:
    """Return `inputs["allow_review"]` parsed as the API parses it, or None if it is missing or invalid."""
    value = inputs.get("allow_review") if isinstance(inputs, dict) else None
    value = value.strip().lower() if isinstance(value, str) else value
    if not isinstance(value, str | int):
        return None
    return (
        True if value in BooleanField.TRUE_VALUES else False if value in BooleanField.FALSE_VALUES else None
    )


def get_final_branch(turns: Sequence[DifyTurn]) -> list[DifyTurn]:
    """Return the `turns` from the root to the latest leaf. Regenerating an answer starts a new branch."""
    turn_by_id = {turn.id: turn for turn in turns}
    parent_id_by_id = {
        turn.id: (previous and previous.id) if turn.parent_id == IMPLICIT_PARENT_ID else turn.parent_id
        for previous, turn in zip([None, *turns], turns, strict=False)
    }
    # Timestamps are whole seconds, so the last row is not always a leaf.
    parent_ids = set(parent_id_by_id.values())
    turn = next((turn for turn in reversed(turns) if turn.id not in parent_ids), None)
    branch = []
    while turn and turn_by_id.pop(turn.id, None):
        branch.append(turn)
        turn = turn_by_id.get(parent_id_by_id[turn.id] or "")
    return branch[::-1]


def select_turns_to_store(turns: Sequence[DifyTurn]) -> list[DifyTurn]:
    """Return the final branch of `turns` and, for the audit, disliked turns of other branches, oldest first."""
    branch = get_final_branch(turns)
    branch_ids = {turn.id for turn in branch}
    disliked_turns = [turn for turn in turns if turn.is_disliked and turn.id not in branch_ids]
    return sorted(disliked_turns + branch, key=lambda turn: turn.created_at)
