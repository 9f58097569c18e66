"""Masks the secrets that reflection reports, in every table that stored them."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from memories import signals
from memories.capture.masking import ConversationMasker
from memories.changes.masking import mask_memories
from memories.changes.writer import CONTENT_COLUMNS
from memories.models import (
    Change,
    Conversation,
    EndUser,
    Evidence,
    Memory,
    Message,
    RedactedSpan,
    Run,
    RunItem,
)
from memories.text.normalization import strip_invalid_characters
from memories.text.secrets.reports import select_reported_secrets
from memories.text.secrets.spans import SecretMask, Span, is_distinctive, mask_spans, shift_span

MASKING_ACTOR = "reflection"

type SpansByMessage = dict[tuple[int, int], list[Span]]  # by conversation id and message position


def mask_reported_secrets(conversation: Conversation, reported_secrets: Iterable[str]) -> SecretMask:
    """Mask `reported_secrets`, which a model found, in `conversation` and everything derived from it.

    Values that `select_reported_secrets` rejects are ignored. The others are also masked in future messages
    and, if unlikely to occur by chance, in the user's other conversations and memories. Return their mask,
    for text that the caller has yet to store. Message digests do not change.
    """
    candidates = [strip_invalid_characters(secret) for secret in reported_secrets]
    if not candidates:
        return SecretMask()
    with transaction.atomic():
        user = EndUser.objects.filter(pk=conversation.user_id).select_for_update(no_key=True).first()
        if user is None:  # erased during the model call
            return SecretMask()
        messages = conversation.messages.values_list("content", "feedback_comment")
        texts = [text for row in messages for text in row if text]
        secret_mask = SecretMask(select_reported_secrets(candidates, texts))
        if not secret_mask:
            return secret_mask
        distinctive_mask = SecretMask(filter(is_distinctive, secret_mask.values))
        other_ids = _find_conversation_ids(user, distinctive_mask) - {conversation.pk}
        locked = user.conversations.filter(pk__in=[conversation.pk, *other_ids]).order_by("pk")
        current = {row.pk: row for row in locked.select_for_update(no_key=True)}[conversation.pk]
        masker = ConversationMasker(conversation.bot, user, current)
        masker.add_secrets(_list_spellings(secret_mask, texts))
        masker.save()
        change = Change(bot=conversation.bot, actor=MASKING_ACTOR)
        _mask_conversations(user.conversations.filter(pk=conversation.pk), secret_mask, change)
        if distinctive_mask:
            memories = user.memories.filter(_build_contains_condition(distinctive_mask, "text", "details"))
            others = user.conversations.filter(pk__in=other_ids)
            _mask_conversations(others, distinctive_mask, change, memories.values_list("pk", flat=True))
    return secret_mask


def mask_columns(rows: QuerySet[Any], secret_mask: SecretMask, *columns: str) -> None:
    """Apply `secret_mask` to the text, array or JSON `columns` of `rows`."""
    for row in rows.values("pk", *columns):
        masked_row = secret_mask.mask_json(row)
        if changed := {column: masked_row[column] for column in columns if masked_row[column] != row[column]}:
            rows.model.objects.filter(pk=row["pk"]).update(**changed)


def _list_spellings(secret_mask: SecretMask, texts: Iterable[str]) -> list[str]:
    """Return the values of `secret_mask`, followed by each spelling in which they occur in `texts`."""
    occurrences = (text[start:end] for text in texts for start, end in secret_mask.find_spans(text))
    return list(dict.fromkeys([*secret_mask.values, *occurrences]))


def _build_contains_condition(secret_mask: SecretMask, *columns: str) -> Q:
    """Return a condition that one of `columns` contains a value of `secret_mask`."""
    conditions = (Q(**{f"{column}__icontains": value}) for column in columns for value in secret_mask.values)
    return Q(*conditions, _connector=Q.OR)


def _find_conversation_ids(user: EndUser, secret_mask: SecretMask) -> set[int]:
    """Return the ids of the conversations of `user` whose messages or quotes contain a value of `secret_mask`."""
    if not secret_mask:
        return set()
    messages = Message.objects.filter(_build_contains_condition(secret_mask, "content", "feedback_comment"))
    evidence = Evidence.objects.filter(_build_contains_condition(secret_mask, "quote"))
    return {
        conversation_id
        for rows in (messages, evidence)
        for conversation_id in rows.filter(conversation__user=user).values_list("conversation", flat=True)
    }


def _mask_conversations(
    conversations: QuerySet[Conversation],
    secret_mask: SecretMask,
    change: Change,
    other_memory_ids: Iterable[int] = (),
) -> None:
    """Apply `secret_mask` to `conversations`, everything derived from them, and the memories `other_memory_ids`."""
    runs = Run.objects.filter(conversation__in=conversations)
    run_items = RunItem.objects.filter(run__in=runs)
    mask_columns(runs, secret_mask, "trace")
    spans_by_message = _mask_messages(conversations, secret_mask)
    _mask_run_items(run_items, secret_mask, spans_by_message)
    evidence = Evidence.objects.filter(conversation__in=conversations)
    memory_ids = {
        *evidence.values_list("memory", flat=True),
        *Memory.objects.filter(conversation__in=conversations).values_list("pk", flat=True),
        *run_items.exclude(memory=None).values_list("memory", flat=True),
        *other_memory_ids,
    }
    memories = Memory.objects.filter(pk__in=memory_ids)
    mask_memories(memories, change, secret_mask)
    source: Any
    for source in evidence.values("pk", "conversation", "position", "quote", "start", "end"):
        spans = spans_by_message.get((source["conversation"], source["position"]), [])
        if changed_fields := _mask_quote(source, spans, secret_mask):
            Evidence.objects.filter(pk=source["pk"]).update(**changed_fields)
    _shift_tombstone_sources(change, conversations, spans_by_message)
    signals.secrets_masked.send(
        Conversation, conversations=conversations, memories=memories, secret_mask=secret_mask
    )


def _mask_messages(conversations: QuerySet[Conversation], secret_mask: SecretMask) -> SpansByMessage:
    """Mask the messages and feedback comments of `conversations`, and return the ranges that were masked."""
    messages = Message.objects.filter(conversation__in=conversations)
    spans_by_message = {
        (conversation_id, position): spans
        for conversation_id, position, content in messages.values_list("conversation", "position", "content")
        if (spans := secret_mask.find_spans(content))
    }
    mask_columns(messages, secret_mask, "content", "feedback_comment")
    for redacted in RedactedSpan.objects.filter(message__in=messages).select_related("message"):
        if spans := spans_by_message.get((redacted.message.conversation_id, redacted.message.position), []):
            redacted.start, redacted.end = shift_span((redacted.start, redacted.end), spans)
            redacted.save(update_fields=["start", "end"])
    return spans_by_message


def _mask_quote(source: dict[str, Any], message_spans: list[Span], secret_mask: SecretMask) -> dict[str, Any]:
    """Return those of the `quote`, `start` and `end` of `source` that masking changes, with new values.

    `message_spans` are the ranges masked in the quoted message. They are used because the quote may contain
    only part of a secret. If there are none, the quote is searched with `secret_mask`.
    """
    quote, start, end = source["quote"], source["start"], source["end"]
    if not message_spans:
        masked_quote = secret_mask.mask_text(quote)  # the transcript may have been dropped
        new_start, new_end = start, end and end + len(masked_quote) - len(quote)
    else:
        quote_spans = [
            (max(span_start - start, 0), span_end - start)
            for span_start, span_end in message_spans
            if span_start < end and start < span_end
        ]
        masked_quote = quote and mask_spans(quote, quote_spans)
        new_start, new_end = shift_span((start, end), message_spans)
    fields = {"quote": masked_quote, "start": new_start, "end": new_end}
    return {name: value for name, value in fields.items() if value != source[name]}


def _mask_run_items(
    items: QuerySet[RunItem], secret_mask: SecretMask, spans_by_message: SpansByMessage
) -> None:
    """Mask the texts and quotes of `items`, and the drafts in their proposals."""
    mask_columns(items, secret_mask, "text", "quote")
    for pk, conversation_id, proposal in items.filter(proposal__has_key="draft").values_list(
        "pk", "run__conversation", "proposal"
    ):
        assert proposal is not None
        draft, source = proposal["draft"], proposal["draft"]["source"]
        spans = spans_by_message.get((conversation_id, source["position"]), [])
        masked_draft = draft | secret_mask.mask_json({key: draft[key] for key in CONTENT_COLUMNS})
        masked_draft["source"] = source | _mask_quote(source, spans, secret_mask)
        if masked_draft != draft:
            RunItem.objects.filter(pk=pk).update(proposal=proposal | {"draft": masked_draft})


def _shift_tombstone_sources(
    change: Change, conversations: QuerySet[Conversation], spans_by_message: SpansByMessage
) -> None:
    """Adjust the quote offsets in tombstones for the ranges `spans_by_message` that were just masked.

    Masking changes a message's length, and the offsets prevent a purged memory from being extracted again.
    """
    owners = Q(user__in=conversations.values("user")) | Q(user=None)
    for conversation_id in {conversation_id for conversation_id, _position in spans_by_message}:
        for tombstone in change.bot.tombstones.filter(owners, sources__contains=[[conversation_id]]):
            for source in tombstone.sources:
                if source[0] == conversation_id and (spans := spans_by_message.get((source[0], source[1]))):
                    source[2:4] = shift_span((source[2], source[3]), spans)
            tombstone.save(update_fields=["sources"])
