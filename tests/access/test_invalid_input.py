"""Sends invalid values, one at a time, in each body field, query parameter and path parameter of the API."""

import json
import re
from urllib.parse import quote

import pytest
from django.db import transaction
from django.test import Client

from tests.access.openapi import ResponseValidator, fetch_openapi_document, iterate_operations, resolve_schema
from tests.access.seed_data import create_seed_data

INVALID_TEXTS = ["\0", "a\ud83db", " ", "²", "NaN", "-1", "9" * 30, "9" * 5000]
INVALID_TIMESTAMPS = ["0001-01-01", "9999-12-31", "0001-01-01T00:00:00+08:00", "2025-03-01T00:00:00-23:59"]
INVALID_NUMBERS = [-1, 2**31, 2**63, 10**400, 1e-320, "NaN", "Infinity"]
WRONG_TYPE_VALUES = [None, True, "a\0\ud83d", [], [["a"]], {"\0\ud83d": {"a": "\0"}}]
INVALID_VALUES_BY_TYPE = {
    "string": INVALID_TEXTS[:3] + INVALID_TEXTS[-1:],
    "integer": INVALID_NUMBERS,
    "number": INVALID_NUMBERS,
}
# Not derivable from the schema: the contents of free-form fields, and values that pass an operation's own rules.
PROFILE = {
    "user_profile": {"preferences": [{"text": "Likes tea", "confidence": 0.9}]},
    "follow_ups": ["Call"],
}
VALID_VALUES_BY_NAME = {
    "filter": {"q": "bees", "since": "2025-03-01", "created_until": "2200-01-01", "run": 1, "tag": "a"},
    "filters": {"q": "a", "since": "2025-03-01", "state": "done", "user": 1},
    "output": PROFILE,
    "role": "user",
    "rule": "vague",
    "issue_type": "fact_error",
}
EXTRA_FIELDS_BY_ROUTE = {
    "/api/v1/memories": {"issue_type": "fact_error", "text": "Quoted an old price"},
    "/api/v1/bulk-actions": {"filter": VALID_VALUES_BY_NAME["filter"]},
    "/api/v1/cleanups": {"filter": VALID_VALUES_BY_NAME["filter"]},
    "/api/v1/recall-checks": {"phrase": "bees"},
    "/api/v1/releases": {"despite_blockers": True},
    "/api/v1/dify/retrieval": {"knowledge_id": "cards", "query": "refund"},
}


class SchemaFuzzer:
    """Builds requests from the OpenAPI document, and records exceptions and responses that violate it."""

    def __init__(self, seed_data):
        self.seed_data = seed_data
        self.client = Client(headers={"Authorization": f"Bearer {seed_data.keys['admin']}"})
        self.document = fetch_openapi_document()
        self.validator = ResponseValidator(self.document)
        self.valid_values = VALID_VALUES_BY_NAME | seed_data.external_ids | {"id": seed_data.ids[0]}
        self.failures = {}

    def make_valid_value(self, schema, name=""):
        """Return a valid value for the field `name` with `schema`. An object has only its required fields."""
        schema = resolve_schema(schema, self.document)
        if name in self.valid_values:
            return self.valid_values[name]
        if "enum" in schema:
            return schema["enum"][0]
        if "properties" in schema:
            return {
                name: self.make_valid_value(schema["properties"][name], name)
                for name in schema.get("required", [])
            }
        if "items" in schema:
            return [self.make_valid_value(schema["items"])]
        values_by_type = {"integer": self.seed_data.ids[0], "boolean": True, "object": PROFILE}
        return values_by_type.get(schema.get("type"), "bees")

    def generate_mutations(self, schema, valid_value):
        """Yield copies of `valid_value` with one part, at any depth, replaced by an invalid value."""
        schema = resolve_schema(schema, self.document)
        yield from WRONG_TYPE_VALUES
        if isinstance(valid_value, dict):
            for name, field_schema in (schema.get("properties") or {key: {} for key in valid_value}).items():
                value = (
                    valid_value[name] if name in valid_value else self.make_valid_value(field_schema, name)
                )
                for mutation in self.generate_mutations(field_schema, value):
                    yield valid_value | {name: mutation}
        elif isinstance(valid_value, list):
            yield from (
                [mutation] for mutation in self.generate_mutations(schema.get("items", {}), valid_value[0])
            )
        elif "type" not in schema or schema.get("format") == "date-time":
            yield from INVALID_TEXTS + INVALID_TIMESTAMPS + INVALID_NUMBERS
        elif "enum" not in schema:
            yield from INVALID_VALUES_BY_TYPE.get(schema["type"], [])

    def send_request(self, method, route, body=None, query="", **path_arguments):
        """Send one request, roll back its writes, and add any exception or schema violation to `failures`."""
        arguments = self.valid_values | path_arguments
        path = re.sub(r"\{(.*?)\}", lambda match: quote_value(arguments[match[1]]), route)
        with transaction.atomic():
            try:
                response = self.client.generic(
                    method.upper(), f"{path}?{query}", json.dumps(body), "application/json"
                )
                errors = self.validator.find_errors(method, route, response)
            except Exception as error:
                errors = [repr(error)]
            transaction.set_rollback(True)
        for message in errors:
            self.failures.setdefault(f"{method} {route}: {message:.120}", f"{path}?{query} {body!a}"[:300])


def get_body_schema(operation):
    return operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")


def quote_value(value):
    return quote(str(value), safe="", errors="surrogatepass")


@pytest.fixture
def fuzzer(db, chat_model, settings):
    seed_data = create_seed_data("own", "quokka", chat_model)
    settings.CHAT_MODEL = None
    return SchemaFuzzer(seed_data)


def test_invalid_path_and_query_parameters_get_a_declared_response(fuzzer):
    for method, route, operation in iterate_operations(fuzzer.document):
        schema = get_body_schema(operation)
        body = schema and fuzzer.make_valid_value(schema)
        for parameter in operation.get("parameters", []):
            for value in [*INVALID_TEXTS, *INVALID_TIMESTAMPS, 2**63]:
                if parameter["in"] == "path":
                    fuzzer.send_request(method, route, body, **{parameter["name"]: value})
                else:
                    fuzzer.send_request(method, route, body, f"{parameter['name']}={quote_value(value)}")
    assert not fuzzer.failures, json.dumps(fuzzer.failures, indent=1)


def test_invalid_body_values_get_a_declared_response(fuzzer):
    for method, route, operation in iterate_operations(fuzzer.document):
        if schema := get_body_schema(operation):
            valid_body = fuzzer.make_valid_value(schema) | EXTRA_FIELDS_BY_ROUTE.get(route, {})
            if "other" in resolve_schema(schema, fuzzer.document).get("properties", {}):
                valid_body["other"] = fuzzer.seed_data.ids[1]  # without a pair, the other fields are not used
            for body in fuzzer.generate_mutations(schema, valid_body):
                fuzzer.send_request(method, route, body)
    assert not fuzzer.failures, json.dumps(fuzzer.failures, indent=1)
