"""Redacts the quotes and echoes of removed memories in transcripts and in other memories' evidence.

Text length is preserved, so the offsets of other quotes remain valid.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from memories.changes.copies import FactsByUserId, RemovedFact, load_removed_facts
from memories.changes.removed_text import RemovedText, Span, find_literal_spans, redact_spans
from memories.models import (
    FACT_KINDS,
    Conversation,
    Evidence,
    Exposure,
    Kind,
    Memory,
    Message,
    RedactedSpan,
    Role,
    Status,
)

# The CASE expressions keep a transcript that expired meanwhile from being written back.
_UPDATE_MESSAGES_SQL = """
UPDATE memories_message AS message
SET content = CASE WHEN message.content = '' THEN '' ELSE redacted.content END,
    feedback_comment = CASE WHEN message.feedback_comment = '' THEN '' ELSE redacted.comment END
FROM unnest(%s::bigint[], %s::text[], %s::text[]) AS redacted(id, content, comment)
WHERE message.id = redacted.id
"""


class MessageRedaction(NamedTuple):
    message: Message
    spans: list[Span]
    content: str
    feedback_comment: str

    @property
    def has_stored_text(self) -> bool:
        """Return whether stored text changes, which it does not in an expired or already redacted message."""
        return (self.content, self.feedback_comment) != (self.message.content, self.message.feedback_comment)


@dataclass
class TranscriptRedaction:
    messages: list[MessageRedaction] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)  # of other memories, with the redacted `quote`
    # Messages that may still disclose a removed fact after the redaction; see `may_disclose_fact`.
    suspected_messages: list[Message] = field(default_factory=list)


@dataclass
class _ConversationRedactor:
    """Finds the spans to redact in one conversation."""

    conversation_id: int
    facts: Sequence[RemovedFact]  # of the conversation's user
    removed_evidence: Sequence[Evidence]
    kept_evidence: Sequence[Evidence] = ()

    def get_quoted_spans(self, position: int | None) -> list[Span]:
        """Return the spans that the removed memories' evidence quotes in the message at `position`."""
        return _get_evidence_spans(self.removed_evidence, position)

    def find_literal_spans(self, text: str) -> list[Span]:
        """Return the spans of `text` that equal a removed quote or a removed fact's current or former text.

        Case, whitespace and punctuation are ignored.
        """
        literals = [evidence.quote for evidence in self.removed_evidence]
        literals += (literal for fact in self.facts for literal in fact.text.literals)
        return list(find_literal_spans(literals, text))

    def find_restatement_spans(
        self, text: str, role: str, answered_position: int | None = None
    ) -> list[Span]:
        """Return the spans of `text` that restate a removed fact that this conversation stated or was served.

        `role` wrote `text`. `answered_position` is the position of the user's message that `text` replies to:
        in a reply to the message that stated the fact, one term of the fact counts as a restatement.
        """
        spans: list[Span] = []
        for fact in self.facts:
            if not fact.get_exposure(self.conversation_id):
                continue
            if role == Role.USER:
                spans += fact.text.find_repetition_spans(text)
            else:
                is_direct_reply = answered_position is not None and any(
                    (evidence.conversation_id, evidence.position) == (self.conversation_id, answered_position)
                    for evidence in fact.evidence
                )
                spans += fact.text.find_echo_spans(text, is_direct_reply=is_direct_reply)
        return spans

    def may_disclose_fact(self, text: str) -> bool:
        """Return whether `text` may reveal one of the removed facts.

        One content word of the fact suffices if this conversation stated it or was served it. Otherwise a
        sentence must have more than half of them.
        """
        return any(
            fact.text.has_wording_term_in(text)
            if fact.get_exposure(self.conversation_id) >= Exposure.SERVED
            else any(fact.text.find_repetition_spans(text))
            for fact in self.facts
        )

    def plan_messages(self, messages: Iterable[Message]) -> list[MessageRedaction]:
        """Return a redaction for each of `messages`, given in order, that has a span or a comment to redact."""
        redactions, user_position = [], None
        for message in messages:
            spans = self.get_quoted_spans(message.position) + self.find_literal_spans(message.content)
            if message.role == Role.USER:
                user_position = message.position
                fact_quotes = _get_evidence_spans(self._get_kept_fact_evidence(), message.position)
                spans += [
                    (start, end)
                    for start, end in self.find_restatement_spans(
                        redact_spans(message.content, spans), Role.USER
                    )
                    if not any(
                        start < quote_end and quote_start < end for quote_start, quote_end in fact_quotes
                    )
                ]
            else:
                spans += self.find_restatement_spans(message.content, message.role, user_position)
            comment = message.feedback_comment
            comment_spans = self.find_literal_spans(comment) + self.find_restatement_spans(
                comment, Role.ASSISTANT
            )
            if spans or comment_spans:
                content, comment = redact_spans(message.content, spans), redact_spans(comment, comment_spans)
                redactions.append(MessageRedaction(message, sorted(set(spans)), content, comment))
        return redactions

    def redact_kept_evidence(self, redactions: Sequence[MessageRedaction]) -> list[Evidence]:
        """Redact the quotes of `kept_evidence` in place, which outlive their messages; return the changed rows."""
        spans_by_position: dict[int | None, list[Span]] = {
            redaction.message.position: redaction.spans for redaction in redactions
        }
        changed = []
        for evidence in self.kept_evidence:
            spans = self.find_literal_spans(evidence.quote)
            if evidence.role != Role.USER or vars(evidence)["kind"] == Kind.REVIEW:
                spans += self.find_restatement_spans(evidence.quote, evidence.role)
            message_spans = spans_by_position.get(evidence.position) or self.get_quoted_spans(
                evidence.position
            )
            quote = redact_spans(redact_spans(evidence.quote, spans), message_spans, evidence.start)
            if quote != evidence.quote:
                evidence.quote = quote
                changed.append(evidence)
        return changed

    def _get_kept_fact_evidence(self) -> list[Evidence]:
        """Return the conversation's evidence rows of the facts, not cards, that are not being removed."""
        return [evidence for evidence in self.kept_evidence if vars(evidence)["kind"] in FACT_KINDS]


def _get_evidence_spans(evidence_rows: Iterable[Evidence], position: int | None) -> list[Span]:
    """Return the non-empty spans that `evidence_rows` quote in the message at `position`."""
    return [
        (evidence.start, evidence.end)
        for evidence in evidence_rows
        if position is not None and evidence.position == position and evidence.start < evidence.end
    ]


def plan_transcript_redaction(
    memory_ids: Collection[int], facts_by_user_id: FactsByUserId
) -> TranscriptRedaction:
    """Return the redactions for removing `memory_ids`, of which `facts_by_user_id` are the facts.

    A quote is redacted in its conversation, and a fact's literal text in all of its user's conversations. A
    restatement in other words is redacted only in a conversation that stated the fact or was served it.
    """
    removed_evidence = defaultdict(list)
    for evidence in Evidence.objects.filter(memory__in=memory_ids, position__isnull=False).exclude(quote=""):
        removed_evidence[evidence.conversation_id].append(evidence)
    conversations = Conversation.objects.filter(
        Q(user__in=facts_by_user_id) | Q(pk__in=removed_evidence)
    ).in_bulk()
    kept_evidence = defaultdict(list)
    other_evidence = Evidence.objects.filter(conversation__in=conversations).exclude(quote="")
    for evidence in other_evidence.exclude(memory__in=memory_ids).annotate(kind=F("memory__kind")):
        kept_evidence[evidence.conversation_id].append(evidence)

    plan = TranscriptRedaction()
    messages = Message.objects.filter(conversation__in=conversations)
    for conversation_id, rows in groupby(
        messages.order_by("conversation", "position").iterator(), lambda message: message.conversation_id
    ):
        conversation_messages = list(rows)
        for message in conversation_messages:
            message.conversation = conversations[conversation_id]
        facts = facts_by_user_id.get(conversations[conversation_id].user_id, ())
        redactor = _ConversationRedactor(
            conversation_id, facts, removed_evidence[conversation_id], kept_evidence[conversation_id]
        )
        redactions = redactor.plan_messages(conversation_messages)
        plan.messages += redactions
        plan.evidence += redactor.redact_kept_evidence(redactions)
        redacted_texts = {redaction.message.pk: redaction.content for redaction in redactions}
        plan.suspected_messages += [
            message
            for message in conversation_messages
            if redactor.may_disclose_fact(redacted_texts.get(message.pk, message.content))
        ]
    return plan


def apply_transcript_redaction(plan: TranscriptRedaction) -> None:
    """Write the redacted messages and evidence of `plan`, and record the redacted spans."""
    if changed := [redaction for redaction in plan.messages if redaction.has_stored_text]:
        with connection.cursor() as cursor:
            rows = [(item.message.pk, item.content, item.feedback_comment) for item in changed]
            cursor.execute(_UPDATE_MESSAGES_SQL, [list(column) for column in zip(*rows, strict=True)])
    recorded = RedactedSpan.objects.filter(message__in=[redaction.message for redaction in plan.messages])
    spans = {(redaction.message.pk, *span) for redaction in plan.messages for span in redaction.spans}
    RedactedSpan.objects.bulk_create(
        RedactedSpan(message_id=message_id, start=start, end=end)
        for message_id, start, end in sorted(spans - set(recorded.values_list("message", "start", "end")))
    )
    Evidence.objects.bulk_update(plan.evidence, ["quote"], batch_size=200)


def redact_refetched_texts(conversation: Conversation, text_by_position: Mapping[int, str]) -> dict[int, str]:
    """Return, by position, those of the refetched texts of `conversation` that need redaction, redacted.

    A tombstone stores only spans, so the quotes of purged memories are sliced from `text_by_position`.
    """
    forgotten = conversation.user.memories.filter(status=Status.FORGOTTEN).values_list("pk", flat=True)
    facts = load_removed_facts(list(forgotten)).get(conversation.user_id, [])
    removed_evidence = list(conversation.evidence.filter(memory__status=Status.FORGOTTEN))
    for tombstone in conversation.bot.tombstones.filter(
        Q(user=conversation.user_id) | Q(user=None), sources__contains=[[conversation.pk]]
    ):
        evidence_rows = [
            Evidence(
                conversation=conversation,
                position=position,
                start=start,
                end=end,
                quote=text_by_position.get(position, "")[start:end],
            )
            for conversation_id, position, start, end in tombstone.sources
            if conversation_id == conversation.pk and position is not None
        ]
        removed_evidence += evidence_rows
        if tombstone.kind in FACT_KINDS:
            quotes = [evidence.quote for evidence in evidence_rows]
            exposures: dict[int | None, int] = {conversation.pk: Exposure.STATED}
            facts.append(RemovedFact(Memory(), RemovedText(quotes, quotes), evidence_rows, exposures))

    messages = list(conversation.messages.prefetch_related("redacted_spans"))
    for message in messages:
        recorded_spans = [(span.start, span.end) for span in message.redacted_spans.all()]
        message.content = redact_spans(text_by_position.get(message.position, ""), recorded_spans)
    redacted_texts = {message.position: message.content for message in messages} | {
        redaction.message.position: redaction.content
        for redaction in _ConversationRedactor(conversation.pk, facts, removed_evidence).plan_messages(
            messages
        )
    }
    return {
        position: text
        for position, text in redacted_texts.items()
        if text != text_by_position.get(position, "")
    }


def delete_merged_evidence(memories_to_purge: QuerySet[Memory]) -> None:
    """Delete the evidence that merges copied from `memories_to_purge` to their merge targets."""
    merged_memories = memories_to_purge.exclude(merged_into=None)
    original_evidence = Evidence.objects.filter(
        memory__in=merged_memories, conversation=OuterRef("conversation"), quote=OuterRef("quote")
    )
    copied_evidence = Evidence.objects.filter(
        memory__in=merged_memories.values("merged_into"), copied_by__isnull=False
    )
    copied_evidence.filter(Exists(original_evidence)).exclude(memory__in=memories_to_purge).delete()
