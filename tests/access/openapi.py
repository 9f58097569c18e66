"""Validates API responses against the OpenAPI document that the product serves."""

from django.test import Client
from jsonschema import Draft202012Validator


def fetch_openapi_document():
    return Client().get("/api/v1/openapi.json").json()


def iterate_operations(document):
    """Yield `(method, route, operation)` for each operation of `document`."""
    for route, operations in document["paths"].items():
        for method, operation in operations.items():
            yield method, route, operation


def resolve_schema(schema, document):
    """Return `schema` with its top-level `$ref` and `allOf` inlined."""
    parts = list(schema.get("allOf", []))
    if "$ref" in schema:
        parts.append(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    resolved = {}
    for part in parts:
        resolved |= resolve_schema(part, document)
    return resolved | {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}


def convert_to_strict_json_schema(schema, document):
    """Convert an OpenAPI 3.0 `schema` to a JSON Schema that also rejects undeclared properties."""
    schema = resolve_schema(schema, document)
    for keyword in ("items", "additionalProperties"):
        if keyword in schema:
            schema[keyword] = convert_to_strict_json_schema(schema[keyword], document)
    if "oneOf" in schema:
        schema["oneOf"] = [convert_to_strict_json_schema(option, document) for option in schema["oneOf"]]
    if "properties" in schema:
        schema["properties"] = {
            name: convert_to_strict_json_schema(child, document)
            for name, child in schema["properties"].items()
        }
        schema.setdefault("additionalProperties", False)
    if schema.get("nullable") and "type" in schema:
        schema["type"] = [schema["type"], "null"]
        if "enum" in schema:
            schema["enum"] = [*schema["enum"], None]
    return schema


class ResponseValidator:
    def __init__(self, document):
        self.document = document
        self.validators = {}

    def find_errors(self, method, route, response):
        """Return a message for each difference between `response` and the operation's declared response."""
        declared_responses = self.document["paths"][route][method]["responses"]
        status = "default" if response.status_code >= 400 else str(response.status_code)
        if status not in declared_responses:
            return [f"status {status} is not declared"]
        content = declared_responses[status].get("content")
        if not content:
            return ["a body is not declared"] if response.content else []
        media_type = response["Content-Type"].partition(";")[0]
        if media_type not in content:
            return [f"media type {media_type} is not declared"]
        if (key := (method, route, status)) not in self.validators:
            schema = convert_to_strict_json_schema(content[media_type]["schema"], self.document)
            self.validators[key] = Draft202012Validator(schema)
        body = response.json() if media_type == "application/json" else response.text
        # POST /memories responds to a list with a list, and declares the type of one item.
        items = body if (method, route) == ("post", "/api/v1/memories") and isinstance(body, list) else [body]
        return [
            f"{error.json_path}: {error.message:.200}"
            for item in items
            for error in self.validators[key].iter_errors(item)
        ]
