"""Input and result types for ingesting conversations from the API, a file or a Dify pull."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.models import Conversation, DropReason, Feedback, Role
from memories.text.normalization import collapse_whitespace, strip_invalid_characters


@dataclass(frozen=True)
class MessageInput:
    role: Role
    content: str
    created_at: datetime | None = None
    turn_id: str | None = None
    feedback: str = Feedback.NONE
    comment: str = ""
    name: str = ""  # of the speaker; only a user message's is checked
    # The text before `clean_message` changed it, by which a repost of a message stored uncleaned is recognised.
    original_content: str = ""


@dataclass(frozen=True)
class ConversationInput:
    user_id: str
    conversation_id: str
    messages: list[MessageInput]
    allow_review: bool | None = None
    ended: bool = False
    # True: one turn to append. False: a transcript to align with the stored messages.
    is_turn: bool = False
    is_pulled: bool = (
        False  # read from Dify's records, so it may have been pushed before under another turn id
    )


@dataclass
class IngestResult:
    conversation: Conversation | None = None
    added_count: int = 0  # number of messages appended
    drop_reason: DropReason | None = None
    error: DomainError | None = None

    @property
    def is_stored(self) -> bool:
        """Return whether the input was accepted (no drop reason or error), even if it added no message."""
        return self.drop_reason is None and self.error is None


ROLE_BY_API_NAME: dict[str, Role | None] = {
    "user": Role.USER,
    "assistant": Role.ASSISTANT,
    "tool": Role.TOOL,
    "function": Role.TOOL,
    **dict.fromkeys(["system", "developer"]),  # accepted but not stored
}
REASONING_PART_TYPES = ("reasoning", "reasoning_text", "thinking")


def parse_role(role: str) -> Role | None:
    """Return the `Role` for the API name `role`, or None if it is not stored. Raise DomainError if unknown."""
    try:
        return ROLE_BY_API_NAME[role.strip().lower()]
    except KeyError:
        raise DomainError(
            _("The role must be one of %(roles)s.") % {"roles": ", ".join(ROLE_BY_API_NAME)}
        ) from None


def extract_content_text(content: Any) -> str:
    """Return the text of `content`, which is a scalar, None or a list of OpenAI content parts.

    Reasoning parts and parts without text are skipped. Raise DomainError for any other type.
    """
    parts = content if isinstance(content, list) else [content]
    texts = [
        part.get("text") if isinstance(part, dict) and "type" in part else part
        for part in parts
        if not (isinstance(part, dict) and part.get("type") in REASONING_PART_TYPES)
    ]
    if not all(text is None or isinstance(text, str | int | float) for text in texts):
        raise DomainError(_("A message's content must be text or a list of content parts."))
    return "\n".join(str(text) for text in texts if text is not None)


def extract_message_text(role: Role, content: Any) -> str:
    """Return the text of the `content` of a `role` message. A tool result may also be any JSON value."""
    if role != Role.TOOL or not isinstance(content, dict | list):
        return extract_content_text(content)
    parts = content if isinstance(content, list) else [content]
    if any(isinstance(part, dict) and part.get("type") == "text" for part in parts):
        return "\n".join(str(part["text"]) for part in parts if isinstance(part, dict) and part.get("text"))
    return json.dumps(content, ensure_ascii=False, default=str)


def get_speaker_name(messages: Iterable[MessageInput]) -> str:
    """Return the normalized `name` of the user messages, or "" if none has one.

    Raise DomainError if they have different names, because one person's facts would become another's.
    """
    names = {
        collapse_whitespace(unicodedata.normalize("NFKC", strip_invalid_characters(message.name))).casefold()
        for message in messages
        if message.name and message.role == Role.USER
    } - {""}
    if len(names) > 1:
        raise make_multiple_speakers_error()
    return next(iter(names), "")


def make_multiple_speakers_error() -> DomainError:
    return DomainError(
        _(
            "The user messages of this conversation have more than one name. A conversation belongs to one "
            "user: give each person their own user_id and conversation_id."
        )
    )
