"""Checks that the API and the task names stay compatible with every release in releases/."""

import inspect
import json
from pathlib import Path

import pytest
from procrastinate.contrib.django import app

from tests.access.openapi import iterate_operations, resolve_schema

RELEASE_DIRECTORIES = sorted(path.parent for path in Path(__file__).parent.glob("releases/*/openapi.json"))
for_each_release = pytest.mark.parametrize("directory", RELEASE_DIRECTORIES, ids=lambda path: path.name)
UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")
LOWER_BOUNDS = ("minimum", "minLength", "minItems")
# By release: the response fields for which it returned null, although its schema did not declare that.
UNDECLARED_NULLABLE_FIELDS = {"0.1.2": [("FullMemory", "issue_type"), ("MemoryShape", "issue_type")]}


def flatten_schema(schema, document, location):
    """Yield (location, schema) for `schema` and every schema nested in it."""
    schema = resolve_schema(schema, document)
    yield location, schema
    children = {f".{name}": child for name, child in schema.get("properties", {}).items()}
    children |= {f"[{key}]": schema[key] for key in ("items", "additionalProperties") if key in schema}
    for suffix, child in children.items():
        if isinstance(child, dict):
            yield from flatten_schema(child, document, location + suffix)


def flatten_document(document):
    """Map (operation, direction, location) to a schema. Parameters are the properties of one object."""
    schemas = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            parameters = {f"{item['in']}:{item['name']}": item for item in operation.get("parameters", [])}
            roots = {
                ("request", "parameters"): {
                    "properties": {name: item["schema"] for name, item in parameters.items()},
                    "required": [name for name, item in parameters.items() if item.get("required")],
                }
            }
            for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
                roots["request", media_type] = content["schema"]
            for status, response in operation["responses"].items():
                roots["response", status] = {}
                for media_type, content in response.get("content", {}).items():
                    roots["response", f"{status} {media_type}"] = content["schema"]
            for (direction, root), root_schema in roots.items():
                for location, schema in flatten_schema(root_schema, document, root):
                    schemas[f"{method.upper()} {path}", direction, location] = schema
    return schemas


def compare_schemas(old, new, direction):
    """Yield each keyword whose change from `old` to `new` would break a client."""
    yield from (key for key in ("type", "format") if key in old and new.get(key) != old[key])
    if "enum" in new and not set(old.get("enum", [])) <= set(new["enum"]):
        yield "enum"
    # What the sender may send must be a subset of what the receiver accepts.
    sender, receiver = (old, new) if direction == "request" else (new, old)
    if not set(receiver.get("required", [])) <= set(sender.get("required", [])):
        yield "required"
    if sender.get("nullable") and not receiver.get("nullable"):
        yield "nullable"
    if direction == "request":
        if "enum" in new and "enum" not in old:
            yield "enum"
        yield from (key for key in UPPER_BOUNDS if key in new and new[key] < old.get(key, float("inf")))
        yield from (key for key in LOWER_BOUNDS if key in new and new[key] > old.get(key, float("-inf")))


def is_untyped_response_value(key, schema):
    """Return whether `schema` is the value of a free-form response object, which any properties may refine."""
    _operation, direction, location = key
    return direction == "response" and location.endswith("[additionalProperties]") and not schema


def find_breaking_changes(old_document, new_document):
    new_schemas = flatten_document(new_document)
    return [
        (*key, change)
        for key, old in flatten_document(old_document).items()
        if not is_untyped_response_value(key, old)
        for change in (compare_schemas(old, new_schemas[key], key[1]) if key in new_schemas else ["removed"])
    ]


def get_operation_ids(document):
    return {
        (method, route, operation["operationId"]) for method, route, operation in iterate_operations(document)
    }


@for_each_release
def test_api_is_backward_compatible(client, db, directory):
    baseline = json.loads((directory / "openapi.json").read_text())
    current = client.get("/api/v1/openapi.json").json()
    for component, field in UNDECLARED_NULLABLE_FIELDS.get(directory.name, []):
        baseline["components"]["schemas"][component]["properties"][field]["nullable"] = True
    assert find_breaking_changes(baseline, current) == []
    assert get_operation_ids(baseline) - get_operation_ids(current) == set()
    for section, components in baseline["components"].items():
        assert components.keys() - current["components"][section].keys() == set()


@pytest.mark.parametrize(
    ("component", "mutate", "expected"),
    [
        ("TurnRequest", lambda schema: schema["properties"].pop("query"), {"removed"}),
        ("TurnRequest", lambda schema: schema["properties"]["query"].update(type="integer"), {"type"}),
        ("TurnRequest", lambda schema: schema["properties"]["query"].update(maxLength=1), {"maxLength"}),
        ("TurnRequest", lambda schema: schema["required"].append("added"), {"required"}),
        ("TurnRequest", lambda schema: schema["properties"].update(added={"type": "string"}), set()),
        ("FullMemory", lambda schema: schema["properties"]["text"].update(nullable=True), {"nullable"}),
        ("FullMemory", lambda schema: schema["required"].remove("text"), {"required"}),
    ],
)
def test_comparison_detects_breaking_changes(component, mutate, expected):
    text = (RELEASE_DIRECTORIES[0] / "openapi.json").read_text()
    changed = json.loads(text)
    mutate(changed["components"]["schemas"][component])
    assert {change for *_, change in find_breaking_changes(json.loads(text), changed)} == expected


@for_each_release
def test_queued_task_names_and_arguments_are_unchanged(directory):
    baseline = json.loads((directory / "tasks.json").read_text())
    expected = {name: set(task["arguments"]) for name, task in baseline.items() if not task["periodic"]}
    app.perform_import_paths()
    actual = {name: set(inspect.signature(task.func).parameters) for name, task in app.tasks.items()}
    assert {name: actual.get(name) for name in expected} == expected
