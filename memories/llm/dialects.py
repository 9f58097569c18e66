"""Request variants for OpenAI-compatible servers, which differ in the parameters that they accept."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import BaseModel

TEMPERATURE = 0.1
JSON_MODES = ("json_schema", "json_object", "prompt")


@dataclass(frozen=True)
class RequestDialect:
    """One combination of request parameters. The defaults are tried first."""

    json_mode: str = JSON_MODES[0]
    token_limit_parameter: str = "max_tokens"
    sets_temperature: bool = True
    disables_thinking: bool = False

    def build_request_options(self, schema: type[BaseModel] | None, max_tokens: int) -> dict[str, Any]:
        """Return the SDK keyword arguments for a reply of at most `max_tokens`, in `schema` if given."""
        options: dict[str, Any] = {self.token_limit_parameter: max_tokens}
        if self.sets_temperature:
            options["temperature"] = TEMPERATURE
        if self.disables_thinking:
            options["extra_body"] = {"enable_thinking": False}
        if schema and self.json_mode == "json_schema":
            json_schema = {
                "name": schema.__name__,
                "strict": True,
                "schema": build_strict_json_schema(schema),
            }
            options["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        elif schema and self.json_mode == "json_object":
            options["response_format"] = {"type": "json_object"}
        return options

    def get_fallback(self, error_message: str) -> RequestDialect | None:
        """Return the dialect to try after a rejection with the lower-case `error_message`, or None.

        It changes the temperature, token limit or thinking parameter that the message names, or else uses the
        next of `JSON_MODES`, if there is one.
        """
        if "temperature" in error_message and self.sets_temperature:
            return replace(self, sets_temperature=False)
        if "max_completion_tokens" in error_message and self.token_limit_parameter == "max_tokens":
            return replace(self, token_limit_parameter="max_completion_tokens")
        if "thinking" in error_message and not self.disables_thinking:
            return replace(self, disables_thinking=True)
        if self.json_mode != JSON_MODES[-1]:
            return replace(self, json_mode=JSON_MODES[JSON_MODES.index(self.json_mode) + 1])
        return None


@cache
def build_strict_json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    """Return the JSON Schema of `schema` for strict mode, with every property required.

    References are inlined. Titles, descriptions and defaults are removed to save tokens.
    """
    json_schema = schema.model_json_schema()
    definitions = json_schema.get("$defs", {})

    def simplify_node(node: dict[str, Any]) -> dict[str, Any]:
        """Return `node` with references inlined, every property required, and only structural keywords."""
        if "$ref" in node:
            return simplify_node(definitions[node["$ref"].rsplit("/", 1)[-1]])
        if "anyOf" in node:
            return {"anyOf": [simplify_node(option) for option in node["anyOf"]]}
        if node["type"] == "array":
            return {"type": "array", "items": simplify_node(node["items"])}
        if node["type"] == "object":
            properties = {name: simplify_node(child) for name, child in node["properties"].items()}
            return {
                "type": "object",
                "properties": properties,
                "required": [*properties],
                "additionalProperties": False,
            }
        return {name: node[name] for name in ("type", "enum") if name in node}

    return simplify_node(json_schema)
