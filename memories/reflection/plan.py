"""Selects the transcript parts that a run sends to the model, and extracts drafts from them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from memories.llm.client import ChatClient
from memories.models import Conversation, Role, Run, Serving, Trigger
from memories.reflection import transcript
from memories.reflection.drafts import MemoryDraft
from memories.reflection.extraction import DraftExtractor
from memories.reflection.transcript import TranscriptLine, TranscriptPart


def is_in_audit_sample(conversation: Conversation) -> bool:
    """Return whether `conversation` is among the `audit_percent` of conversations that are audited.

    The result is deterministic, and raising the percentage only adds conversations.
    """
    return conversation.digest % 100 < conversation.bot.audit_percent


def get_served_memory_texts(conversation: Conversation | None) -> dict[int, str]:
    """Return the texts, by memory id, of the user's own memories that were served in `conversation`."""
    if conversation is None:
        return {}
    servings = Serving.objects.for_conversation(conversation).filter(memory__user=conversation.user_id)
    return dict(servings.values_list("memory", "memory__text"))


def select_parts(
    conversation: Conversation,
    parts: list[TranscriptPart],
    *,
    needs_audit: Callable[[TranscriptLine], bool],
    is_manual: bool = False,
) -> tuple[list[TranscriptPart], list[TranscriptPart]]:
    """Return the `parts` that a run sends with the notes prompt, and those it sends with the audit prompt.

    Notes cover the parts with unreflected messages, or every part if `is_manual`. The same parts are audited
    if `conversation` is in the audit sample, or if `is_manual` and an earlier run audited it. A part with a
    line for which `needs_audit` is true is always audited.
    """
    first_position = 0 if is_manual else conversation.reflected_count
    notes_parts = [part for part in parts if part.own_lines[-1].position >= first_position]
    audits_notes_parts = is_in_audit_sample(conversation) or (
        is_manual and conversation.runs.filter(audited=True).exists()
    )
    audit_parts = [
        part
        for part in parts
        if (audits_notes_parts and part in notes_parts) or any(map(needs_audit, part.own_lines))
    ]
    return notes_parts, audit_parts


@dataclass
class ReflectionPlan:
    """The transcript parts that one run processes, fixed at its start.

    Construction loads the messages and sets `sampled`, `audited` and `steps_total` on `run`, unsaved.
    """

    run: Run
    conversation: Conversation
    message_count: int = 0
    disliked_message_ids: list[int] = field(default_factory=list)  # messages with `awaits_audit` set
    notes_parts: list[TranscriptPart] = field(default_factory=list)
    audit_parts: list[TranscriptPart] = field(default_factory=list)
    skip_reason: str = ""
    user_identifiers: list[str] | None = None  # set by `extract_drafts`; None if unknown

    def __post_init__(self) -> None:
        """Load the messages and select the parts for the notes and audit prompts, or set `skip_reason`.

        Set `sampled`, `audited` and `steps_total` on `run` without saving it.
        """
        run, conversation, bot = self.run, self.conversation, self.run.bot
        messages = list(conversation.messages.all())
        self.message_count = len(messages)
        self.disliked_message_ids = [message.pk for message in messages if message.awaits_audit]
        self.served_text_by_id = get_served_memory_texts(conversation)
        self.parts = transcript.build_transcript_parts(messages, bot.zone)
        run.sampled = is_in_audit_sample(conversation)
        is_manual = run.trigger == Trigger.MANUAL or run.preview
        user_message_count = sum(message.role == Role.USER for message in messages)
        is_too_short = (
            user_message_count < bot.min_user_messages and not is_manual and not self.disliked_message_ids
        )
        if conversation.transcript_dropped_at or not any(
            message.content for message in messages if message.role != Role.TOOL
        ):
            self.skip_reason = Run.Reason.NO_TRANSCRIPT
        elif is_too_short:
            self.skip_reason = Run.Reason.TOO_SHORT
        else:
            self.notes_parts, self.audit_parts = select_parts(
                conversation,
                self.parts,
                needs_audit=lambda line: line.message.awaits_audit or (is_manual and line.is_disliked),
                is_manual=is_manual,
            )
        run.audited, run.steps_total = bool(self.audit_parts), len(self.audit_parts) + len(self.notes_parts)

    def extract_drafts(self, client: ChatClient, on_step: Callable[[], None]) -> list[MemoryDraft]:
        """Return the validated drafts of the selected parts, in merge order.

        Call `on_step` after each part. Raise `ChatModelError` if a request fails.
        """
        served_texts = list(self.served_text_by_id.values())
        extractor = DraftExtractor(self.run, self.conversation, client, self.parts, served_texts)
        drafts = extractor.extract_drafts(self.notes_parts, self.audit_parts, on_step)
        self.user_identifiers = extractor.get_user_identifiers()
        return drafts
