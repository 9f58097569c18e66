"""Generates the OpenAPI schema of a Dify custom tool for the bot API.

Dify's parser requires OpenAPI 3.0, one content type and flat properties, so the API's own schema cannot be
used. No operation accepts `allow_review`: a model can set any parameter, and must not be able to grant
consent.
"""

from typing import Any

from memories.models import Feedback

TOOL_PARAMETER_SCHEMAS: dict[str, dict[str, Any]] = {
    "user_id": {"type": "string", "description": "The user's id. Bind it to sys.user_id; never guess it."},
    "conversation_id": {"type": "string", "description": "Bind it to sys.conversation_id."},
    "turn_id": {"type": "string", "description": "The turn's id, such as sys.workflow_run_id."},
    "query": {"type": "string", "description": "The user's latest message."},
    "answer": {"type": "string", "description": "The reply that the user was given."},
    "max_tokens": {"type": "integer", "description": "The most tokens that the memory block may take."},
    "limit": {"type": "integer", "description": "The most results to give."},
    "feedback": {"type": "string", "enum": Feedback.values, "description": "How the user rated the reply."},
    "comment": {"type": "string", "description": "What the user said about the reply."},
}


def _build_tool_operation(
    operation_id: str, summary: str, required: list[str], optional: list[str]
) -> dict[str, Any]:
    """Return an OpenAPI path item for a POST. `required` and `optional` are keys of `TOOL_PARAMETER_SCHEMAS`."""
    properties = {field: TOOL_PARAMETER_SCHEMAS[field] for field in required + optional}
    schema = {"type": "object", "required": required, "properties": properties}
    return {
        "post": {
            "operationId": operation_id,
            "summary": summary,
            "description": summary,
            "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}},
            "responses": {"200": {"description": "Done."}},
        }
    }


def build_tool_schema(server_url: str) -> dict[str, Any]:
    """Return the OpenAPI document for the recall, search, turn and feedback calls at `server_url`."""
    return {
        "openapi": "3.0.3",
        "info": {"title": "Hindsight Admin", "description": "A chat bot's long-term memory.", "version": "1"},
        "servers": [{"url": f"{server_url}/api/v1"}],
        "paths": {
            "/recall.txt": _build_tool_operation(
                "recall_memory",
                "Get what is remembered about this user, and lessons that fit their message.",
                ["user_id", "query"],
                ["conversation_id", "max_tokens"],
            ),
            "/search": _build_tool_operation(
                "search_experience", "Find lessons from the bot's past mistakes.", ["query"], ["limit"]
            ),
            "/turns": _build_tool_operation(
                "record_turn",
                "Record one question and its answer, if the user has allowed review.",
                ["user_id", "conversation_id", "query", "answer"],
                ["turn_id"],
            ),
            "/feedback": _build_tool_operation(
                "rate_reply",
                "Record that the user liked or disliked a reply, by default the latest.",
                ["conversation_id", "feedback"],
                ["turn_id", "comment"],
            ),
        },
    }
