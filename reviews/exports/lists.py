"""Serialization of memories, conversations and users as JSON Lines records and CSV rows."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Model, Prefetch, QuerySet

from memories.imports.readers.example_cells import format_example_cell
from memories.models import Consent, Conversation, EndUser, Evidence, Memory, Message
from memories.models.serialization import serialize_memory

ExportRecord = dict[str, Any]

MEMORY_COLUMNS = (
    "id kind user_id text issue_type correct_approach applicable_scenario example_queries always_include "
    "conclusion actions unresolved key_facts "
    "tags status reviewed confidence flags times_seen origin occurred_at expires_at quotes"
).split()
# A memory record has these fields, with the keys of `Memory.details` between the two lists.
_LEADING_MEMORY_FIELDS = "id kind user_id text issue_type".split()
_TRAILING_MEMORY_FIELDS = (
    "tags status reviewed confidence flags times_seen origin occurred_at expires_at evidence".split()
)
# One row per message. The chat log importer recognizes these headings.
MESSAGE_COLUMNS = "conversation_id user_id created_at role content feedback feedback_comment".split()
USER_COLUMNS = (
    "user_id consent identity active_memories to_review conversations first_seen_at last_seen_at".split()
)


def iterate_in_batches[Row: Model](rows: QuerySet[Row], batch_size: int = 1000) -> Iterator[Row]:
    """Yield `rows` by primary key, one query per batch, so that a slow client holds no cursor or transaction."""
    last_id = 0
    while batch := list(rows.filter(pk__gt=last_id).order_by("pk")[:batch_size]):
        yield from batch
        last_id = batch[-1].pk


def serialize_memories(memories: QuerySet[Memory]) -> Iterator[ExportRecord]:
    """Yield an export record for each of `memories`, with the keys of its `details` and its evidence.

    Evidence from users who withdrew consent is omitted.
    """
    evidence = Evidence.objects.select_related("conversation").exclude(
        conversation__user__consent=Consent.WITHDRAWN
    )
    for memory in iterate_in_batches(
        memories.select_related("user").prefetch_related(Prefetch("evidence", evidence))
    ):
        yield (
            serialize_memory(memory, _LEADING_MEMORY_FIELDS)
            | memory.details
            | serialize_memory(memory, _TRAILING_MEMORY_FIELDS)
        )


def flatten_memory_records(records: Iterator[ExportRecord]) -> Iterator[ExportRecord]:
    """Yield `records` as CSV rows, with `quotes` and `example_queries` each joined into one cell."""
    for record in records:
        yield record | {
            "quotes": "\n".join(evidence["quote"] for evidence in record["evidence"] if evidence["quote"]),
            "example_queries": format_example_cell(record.get("example_queries", [])),
        }


def serialize_conversations(conversations: QuerySet[Conversation]) -> Iterator[ExportRecord]:
    """Yield one record per conversation in the JSON import format. `messages` is empty without a transcript."""
    non_empty_messages = Prefetch("messages", Message.objects.exclude(content=""))
    for conversation in iterate_in_batches(
        conversations.select_related("user").prefetch_related(non_empty_messages), batch_size=100
    ):
        yield {
            "conversation_id": conversation.external_id,
            "user_id": conversation.user.external_id,
            "started_at": conversation.started_at,
            "message_count": conversation.message_count,
            "messages": [
                {name: getattr(message, name) for name in MESSAGE_COLUMNS[2:]}
                for message in conversation.messages.all()
            ],
        }


def flatten_conversation_records(records: Iterator[ExportRecord]) -> Iterator[ExportRecord]:
    """Yield one CSV row per message of `records`, or one row without content for a record with none."""
    for record in records:
        for message in record["messages"] or [{"created_at": record["started_at"]}]:
            yield record | message


def serialize_users(users: QuerySet[EndUser]) -> Iterator[ExportRecord]:
    """Yield one record per user. `users` must have the annotations added by `search_users`."""
    user: Any
    for user in iterate_in_batches(users):
        yield {
            "user_id": user.external_id,
            "consent": user.consent,
            "identity": user.identity if user.allow_review else None,
            "active_memories": user.active_count if user.allow_review else None,
            "to_review": user.awaiting_review_count if user.allow_review else None,
            "conversations": user.conversation_count,
            "first_seen_at": user.created_at,
            "last_seen_at": user.last_seen_at,
        }
