"""Format detection and parsing of JSON records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from memories.capture.inputs import MessageInput, extract_content_text, extract_message_text
from memories.exceptions import DomainError
from memories.imports.readers import table_formats
from memories.imports.readers.tables import match_columns, normalize_heading
from memories.imports.readers.values import ValueParser, is_explicit_false, parse_feedback, parse_identifier
from memories.imports.records import (
    ConversationFragment,
    ImportedConversation,
    ImportedMemory,
    RecordLocation,
)
from memories.models import Import, Kind, Role

Format = Import.Format
# Keys are normalized with `normalize_heading`, so user_id, userId and UserID are the same key.
NormalizedFields = dict[str, Any]

WRAPPER_KEYS = ("results", "data", "memories", "conversations", "items", "records")
MESSAGE_CONTENT_KEYS = {"content", "value", "text", "toolcalls", "functioncall", "refusal"}
MEM0_IDENTITY_CATEGORIES = {"personal_details", "professional_details"}
_IDENTITY_PATTERN = re.compile(
    r"(?:(?:the )?user(?:'s)? |用户)?"
    r"(?:name is|is named|is an? |works (?:as|at|for)|lives in|名字|姓名|名?叫|住在|职业)",
    re.IGNORECASE,
)


def unwrap_records(location: RecordLocation, value: Any) -> Iterator[tuple[RecordLocation, Any]]:
    """Yield (location, record) for each item of a wrapper like `{"results": […]}`, or for `value` itself."""
    fields = _normalize_keys(value) if isinstance(value, dict) else {}
    items = next((fields[key] for key in WRAPPER_KEYS if isinstance(fields.get(key), list)), None)
    if items is None or "messages" in fields or _is_message_list(items):
        yield location, value
    else:
        yield from ((location._replace(item=number), item) for number, item in enumerate(items, 1))


def parse_json_record(
    location: RecordLocation, value: Any, value_parser: ValueParser
) -> tuple[Format, ImportedConversation | ImportedMemory]:
    """Detect the format of `value` from its keys and return (format, record).

    Raise `DomainError` if `value` is invalid or matches no format.
    """
    fields = {"messages": value} if isinstance(value, list) else _normalize_keys(value)
    if "mapping" in fields:
        return Format.CHATGPT, _parse_chatgpt_conversation(location, fields, value_parser)
    for key in ("messages", "conversations", "conversation"):
        if isinstance(fields.get(key), list):
            conversation = _parse_conversation(location, fields, fields[key], value_parser)
            messages_format = (
                Format.CHATS if conversation.user_id or conversation.conversation_id else Format.OPENAI
            )
            return (messages_format if key == "messages" else Format.SHAREGPT), conversation
    if "memory" in fields:
        return Format.MEM0, _parse_mem0_memory(location, fields, value_parser)
    if {"query", "answer", "conversationid", "messageid"} <= fields.keys():
        return Format.DIFY, _parse_dify_turn(location, fields, value_parser)
    return _parse_flat_object(location, value, value_parser)


def _normalize_keys(value: Any) -> NormalizedFields:
    """Return `value` with `normalize_heading` applied to its keys. Raise `DomainError` for a non-dict."""
    if not isinstance(value, dict):
        raise DomainError(_("A record or a message must be a JSON object."))
    return {normalize_heading(key): item for key, item in value.items()}


def _get_first_value(fields: NormalizedFields, *keys: str) -> Any:
    """Return the value of the first of `keys` that is not None in `fields`, or None."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _is_message_list(items: list[Any]) -> bool:
    """Return True if the first of `items` is a chat message rather than a standalone record."""
    first_item = _normalize_keys(items[0]) if items and isinstance(items[0], dict) else {}
    return bool(first_item.keys() & {"from", "role"}) and not first_item.keys() & {"memory", "conversationid"}


def _parse_conversation(
    location: RecordLocation, fields: NormalizedFields, items: list[Any], value_parser: ValueParser
) -> ImportedConversation:
    """Parse the messages in `items` and the ids in `fields`, skipping system and blank messages."""
    messages = []
    for message in map(_normalize_keys, items):
        speaker = _get_first_value(message, "role", "from")
        if role := value_parser.parse_role(speaker):
            if role != Role.TOOL and not message.keys() & MESSAGE_CONTENT_KEYS:
                raise DomainError(_("A message has no content field."))
            message_input = MessageInput(
                role,
                extract_message_text(role, _get_first_value(message, "content", "value", "text")),
                value_parser.parse_timestamp(_get_first_value(message, "createdat", "timestamp", "time")),
                feedback=parse_feedback(message.get("feedback")),
                comment=extract_content_text(message.get("feedbackcomment")),
                name=str(message.get("name") or value_parser.get_personal_name(speaker)),
            )
            if message_input.content.strip():
                messages.append(message_input)
    started_at = value_parser.parse_timestamp(_get_first_value(fields, "startedat", "createdat"))
    return ImportedConversation(
        location,
        _fill_first_timestamp(messages, started_at),
        parse_identifier(_get_first_value(fields, "userid", "user")),
        # "id" is ignored: in training sets it is a row number and is not unique across files.
        parse_identifier(_get_first_value(fields, "conversationid", "sessionid")),
        is_excluded=is_explicit_false(fields.get("allowreview")),
    )


def _fill_first_timestamp(messages: list[MessageInput], started_at: Any) -> list[MessageInput]:
    """Set missing timestamps to `started_at`, up to and including the first non-tool message; return `messages`."""
    for index, message in enumerate(messages):
        messages[index] = replace(message, created_at=message.created_at or started_at)
        if message.role != Role.TOOL:
            break
    return messages


def _parse_chatgpt_conversation(
    location: RecordLocation, fields: NormalizedFields, value_parser: ValueParser
) -> ImportedConversation:
    """Parse the visible messages and tool results on the current branch of a ChatGPT conversation."""
    messages = []
    for message in _get_final_branch(fields):
        content, author = (_normalize_keys(message.get(key) or {}) for key in ("content", "author"))
        is_hidden = _normalize_keys(message.get("metadata") or {}).get("isvisuallyhiddenfromconversation")
        has_text = content.get("contenttype") in ("text", "multimodal_text") or author.get("role") == "tool"
        if (
            has_text
            and not is_hidden
            and message.get("recipient") in (None, "all")
            and (role := value_parser.parse_role(author.get("role")))
        ):
            # Code execution and browsing results have no parts.
            parts = content.get("parts") or [content.get("text") or content.get("result")]
            # The only object part with a "text" key is the transcription of a voice message.
            texts = [
                part.get("text") if isinstance(part, dict) else part
                for part in (parts if isinstance(parts, list) else [])
            ]
            if (text := extract_content_text(texts)).strip():
                created_at = value_parser.parse_timestamp(message.get("createtime") or None)
                messages.append(MessageInput(role, text, created_at, name=str(author.get("name") or "")))
    started_at = value_parser.parse_timestamp(fields.get("createtime") or None)
    return ImportedConversation(
        location,
        _fill_first_timestamp(messages, started_at),
        "",
        parse_identifier(_get_first_value(fields, "conversationid", "id")),
    )


def _get_final_branch(fields: NormalizedFields) -> list[NormalizedFields]:
    """Return the messages from the root node to `current_node`.

    Other branches were replaced by an edit or a regeneration. Raise `DomainError` for a missing node or a
    cycle.
    """
    nodes = dict(fields["mapping"]) if isinstance(fields["mapping"], dict) else {}
    node_id = fields.get("currentnode")
    branch: list[NormalizedFields] = []
    while node_id is not None or not branch:
        if not isinstance(node_id, str) or node_id not in nodes:
            raise DomainError(_("The parent links in mapping do not lead from current_node to a root node."))
        branch.append(_normalize_keys(nodes.pop(node_id)))  # removing visited nodes makes a cycle an error
        node_id = branch[-1].get("parent")
    return [_normalize_keys(node["message"]) for node in reversed(branch) if node.get("message")]


def _parse_dify_turn(
    location: RecordLocation, fields: NormalizedFields, value_parser: ValueParser
) -> ConversationFragment:
    """Parse one query and answer of a Dify export into a fragment keyed by its conversation id."""
    raw_feedback = fields.get("feedback") or {}
    feedback = _normalize_keys(raw_feedback[-1] if isinstance(raw_feedback, list) else raw_feedback)
    created_at = value_parser.parse_timestamp(fields.get("createdat"))
    question = MessageInput(Role.USER, extract_content_text(fields["query"]), created_at)
    answer = MessageInput(
        Role.ASSISTANT,
        extract_content_text(fields["answer"]),
        created_at,
        feedback=parse_feedback(feedback.get("rating")),
        comment=extract_content_text(feedback.get("content")),
    )
    conversation_id = parse_identifier(fields["conversationid"] or "")
    return ConversationFragment(
        location,
        [question, answer],
        parse_identifier(fields.get("userid")),
        conversation_id,
        is_excluded=is_explicit_false(_normalize_keys(fields.get("inputs") or {}).get("allowreview")),
        key=conversation_id,
    )


def _parse_mem0_memory(
    location: RecordLocation, fields: NormalizedFields, value_parser: ValueParser
) -> ImportedMemory:
    """Parse a mem0 record as an identity or a preference. Raise `DomainError` without text or a user id."""
    text, categories = fields["memory"], fields.get("categories")
    if not isinstance(text, str):
        raise DomainError(_("The memory field must be a string."))
    user_id = parse_identifier(fields.get("userid")) or value_parser.options.user_id
    if not user_id:
        raise DomainError(_("The memory has no user_id. Specify a default user id."))
    # mem0 has no equivalent of Kind, so it is inferred from the categories and the text.
    has_identity_category = isinstance(categories, list) and any(
        name in categories for name in MEM0_IDENTITY_CATEGORIES
    )
    return ImportedMemory(
        location,
        Kind.IDENTITY if has_identity_category or _IDENTITY_PATTERN.match(text) else Kind.PREFERENCE,
        text,
        user_id,
        occurred_at=value_parser.parse_timestamp(_get_first_value(fields, "updatedat", "createdat")),
        expires_at=value_parser.parse_timestamp(fields.get("expirationdate")),
    )


def _parse_flat_object(
    location: RecordLocation, value: dict[str, Any], value_parser: ValueParser
) -> tuple[Format, ImportedConversation | ImportedMemory]:
    """Parse `value` as a table row whose headings are its keys, and return (format, record)."""
    headings, cells = list(value), list(value.values())
    table_format = table_formats.detect_table_format(headings)
    mapping = table_formats.resolve_ambiguous_columns(
        table_format, headings, match_columns(headings, table_formats.COLUMN_ALIASES_BY_FORMAT[table_format])
    )
    if table_formats.get_missing_columns(table_format, mapping):
        raise DomainError(_("The record has no messages list and matches no other supported format."))
    row = {name: extract_content_text(cells[index]).strip() for name, index in mapping.items()}
    return table_format, table_formats.parse_table_row(table_format, location, row, value_parser)
