"""Generates the Dify chatflow DSL. Its nodes are: consent input, recall, LLM, answer, record the turn."""

import uuid
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import yaml
from django.utils.translation import gettext as _

from memories.models import Bot

# Dify requires confirmation to import a newer DSL version than its own, and only warns about an older one.
DSL_VERSION = "0.6.0"
URL_VARIABLE, KEY_VARIABLE = "HINDSIGHT_URL", "HINDSIGHT_KEY"
# An LLM node requires a model and its plugin. The operator replaces them after the import.
PLACEHOLDER_MODEL = {
    "provider": "langgenius/openai/openai",
    "name": "gpt-4o-mini",
    "mode": "chat",
    "completion_params": {},
}
PLACEHOLDER_MODEL_PLUGIN = (
    "langgenius/openai:0.0.26@c1e643ac6a7732f6333a783320b4d3026fa5e31d8e7026375b98d44418d33f26"
)
NODE_SPACING_PIXELS = 304


def format_variable_reference(name: str) -> str:
    """Return Dify's template syntax for the variable `name`: `{{#name#}}`."""
    return f"{{{{#{name}#}}}}"


@dataclass(frozen=True)
class HttpRequestNode:
    """A Dify HTTP Request node that posts `fields` to `/api/v1/<path>` on this server."""

    id: str
    title: str
    path: str
    fields: dict[str, str]
    timeout_seconds: int
    max_retries: int

    @property
    def url(self) -> str:
        """Return the endpoint's URL as a Dify template that reads the server URL from the environment."""
        return f"{format_variable_reference(f'env.{URL_VARIABLE}')}/api/v1/{self.path}"

    @property
    def key(self) -> str:
        """Return the Dify template reference to the environment variable that holds the API key."""
        return format_variable_reference(f"env.{KEY_VARIABLE}")

    def as_node(self) -> dict[str, Any]:
        """Return the node's `data` object in the DSL."""
        return {
            "type": "http-request",
            "title": self.title,
            "method": "post",
            "url": self.url,
            "authorization": {"type": "api-key", "config": {"type": "bearer", "api_key": self.key}},
            "headers": "",
            "params": "",
            "variables": [],
            # Not JSON: Dify interpolates variables without escaping, so a message could override `user_id`.
            "body": {
                "type": "x-www-form-urlencoded",
                "data": [
                    {"id": name, "type": "text", "key": name, "value": value}
                    for name, value in self.fields.items()
                ],
            },
            "ssl_verify": True,
            "timeout": dict.fromkeys(["connect", "read", "write"], self.timeout_seconds),
            "retry_config": {
                "retry_enabled": self.max_retries > 0,
                "max_retries": self.max_retries,
                "retry_interval": 300,
            },
            # Without default values, an outage would stop the chat and an error body would reach the prompt.
            "error_strategy": "default-value",
            "default_value": [
                {"key": "body", "type": "string", "value": ""},
                {"key": "status_code", "type": "number", "value": 0},
                {"key": "headers", "type": "object", "value": "{}"},
            ],
        }


def build_http_request_nodes() -> tuple[HttpRequestNode, HttpRequestNode]:
    """Return the recall node, which precedes the LLM, and the record node, which follows the answer."""
    common_fields = {
        "user_id": format_variable_reference("sys.user_id"),
        "conversation_id": format_variable_reference("sys.conversation_id"),
        "allow_review": format_variable_reference("start.allow_review"),
        "query": format_variable_reference("sys.query"),
    }
    turn_fields = {
        "answer": format_variable_reference("llm.text"),
        "turn_id": format_variable_reference("sys.workflow_run_id"),
    }
    return (
        HttpRequestNode(
            "recall", _("Recall memory"), "recall.txt", common_fields, timeout_seconds=3, max_retries=0
        ),
        HttpRequestNode(
            "record",
            _("Record the turn"),
            "turns",
            common_fields | turn_fields,
            timeout_seconds=3,
            max_retries=1,
        ),
    )


def _build_start_node() -> dict[str, Any]:
    """Return the start node's data, which declares the optional `allow_review` input."""
    # Not a checkbox: an unchecked one sends false, which would exclude a consenting user's conversation.
    consent_variable = {
        "variable": "allow_review",
        "label": _("Remember my conversations to serve me better"),
        "type": "select",
        "options": ["true", "false"],
        "required": False,
    }
    return {"type": "start", "title": _("Start"), "variables": [consent_variable]}


def _build_llm_node() -> dict[str, Any]:
    """Return the LLM node's data, whose system prompt includes the recalled memory block."""
    prompt = _("You are a helpful support assistant. Answer in the user's language.")
    return {
        "type": "llm",
        "title": "LLM",
        "model": PLACEHOLDER_MODEL,
        "prompt_template": [
            {"role": "system", "text": f"{prompt}\n\n{format_variable_reference('recall.body')}"}
        ],
        # Without a query template, Dify would expand variable references in the user's message, including the key.
        "memory": {
            "window": {"enabled": True, "size": 10},
            "query_prompt_template": format_variable_reference("sys.query"),
        },
        "reasoning_format": "separated",  # keeps a <think> block out of the recorded answer
        "context": {"enabled": False, "variable_selector": []},
        "vision": {"enabled": False},
        "variables": [],
    }


def _build_workflow_graph() -> dict[str, Any]:
    """Return the DSL's `graph` object, with the five nodes connected in sequence."""
    recall, record = build_http_request_nodes()
    nodes = {
        "start": _build_start_node(),
        recall.id: recall.as_node(),
        "llm": _build_llm_node(),
        "answer": {
            "type": "answer",
            "title": _("Reply"),
            "answer": format_variable_reference("llm.text"),
            "variables": [],
        },
        record.id: record.as_node(),
    }
    return {
        "nodes": [
            {
                "id": name,
                "type": "custom",
                "position": {"x": 30 + NODE_SPACING_PIXELS * index, "y": 240},
                "data": data,
            }
            for index, (name, data) in enumerate(nodes.items())
        ],
        "edges": [
            {
                "id": f"{source}-{target}",
                "type": "custom",
                "source": source,
                "sourceHandle": "source",
                "target": target,
                "targetHandle": "target",
                "data": {"sourceType": nodes[source]["type"], "targetType": nodes[target]["type"]},
            }
            for source, target in pairwise(nodes)
        ],
        "viewport": {"x": 0, "y": 0, "zoom": 0.8},
    }


def _build_environment_variable(name: str, value_type: str, value: str) -> dict[str, Any]:
    return {
        "id": str(uuid.uuid4()),
        "name": name,
        "value_type": value_type,
        "value": value,
        "selector": ["env", name],
    }


def build_chatflow_dsl(bot: Bot, server_url: str) -> str:
    """Return the YAML of a chatflow that calls `server_url`. It contains no API key, so it is safe to share."""
    document = {
        "version": DSL_VERSION,
        "kind": "app",
        "app": {
            "name": bot.name,
            "mode": "advanced-chat",
            "description": _("A chat bot whose long-term memory is kept in Hindsight Admin."),
            "icon": "🧠",
            "icon_background": "#E4FBCC",
        },
        "dependencies": [
            {
                "type": "marketplace",
                "value": {"marketplace_plugin_unique_identifier": PLACEHOLDER_MODEL_PLUGIN},
            }
        ],
        "workflow": {
            "features": {},
            "conversation_variables": [],
            "environment_variables": [
                _build_environment_variable(URL_VARIABLE, "string", server_url),
                _build_environment_variable(KEY_VARIABLE, "secret", ""),
            ],
            "graph": _build_workflow_graph(),
        },
    }
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=120)
