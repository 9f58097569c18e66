"""Checks that every API operation declares its response type, and that real responses have that type."""

import re
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from memories.bots import create_bot
from memories.models import ApiKey, Bot, Consent, IssueType, Kind, Status
from reviews.demo.loader import load_demo
from reviews.models import ScanRule
from tests.access.openapi import ResponseValidator, fetch_openapi_document, iterate_operations, resolve_schema
from tests.access.rules import list_endpoints
from tests.access.seed_data import record_writes_and_roll_back
from tests.support.api_client import ApiClient, quote_path_segment
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import make_messages
from tests.support.jobs import run_queued_jobs

PATH_PARAMETER_PATTERN = re.compile(r"\{.*?\}")


def is_typed(schema, document):
    """Return whether `schema` declares a scalar type, its properties, or the type of its values."""
    schema = resolve_schema(schema, document)
    if schema.get("type") == "array":
        return is_typed(schema.get("items", {}), document)
    if schema.get("type") == "object":
        return bool(schema.get("properties")) or is_typed(schema.get("additionalProperties", {}), document)
    return "type" in schema


def find_untyped_responses(document):
    return [
        (method, route, status)
        for method, route, operation in iterate_operations(document)
        for status, response in ({"default": {}} | operation["responses"]).items()
        if status != "204"
        and not any(is_typed(content["schema"], document) for content in response.get("content", {}).values())
    ]


def test_schema_is_valid_and_generated_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


def test_schema_describes_every_endpoint():
    def mask_parameters(route):
        return re.sub(r"<.*?>|\{.*?\}", "*", route.lstrip("/"))

    document = fetch_openapi_document()
    routes = {mask_parameters(endpoint.route) for endpoint in list_endpoints("bot key", "admin key")}
    assert set(map(mask_parameters, document["paths"])) == routes
    assert [
        route for _, route, operation in iterate_operations(document) if not operation.get("summary")
    ] == []


def test_every_operation_has_typed_success_and_error_responses():
    assert find_untyped_responses(fetch_openapi_document()) == []


@pytest.mark.parametrize("schema", [None, {}, {"type": "object", "additionalProperties": {}}])
def test_guard_detects_an_untyped_response(schema):
    document = fetch_openapi_document()
    content = {} if schema is None else {"application/json": {"schema": schema}}
    document["paths"]["/api/v1/scan"]["get"]["responses"]["200"] = {"content": content}
    assert find_untyped_responses(document) == [("get", "/api/v1/scan", "200")]


def test_validator_detects_wrong_missing_and_undeclared_fields(admin_api):
    document, response = fetch_openapi_document(), admin_api.get("scan")
    schema = document["components"]["schemas"]["ScanState"]
    schema["properties"]["finished_at"].pop("nullable")
    schema["properties"].pop("running")
    schema["required"] = ["added"]
    assert len(ResponseValidator(document).find_errors("get", "/api/v1/scan", response)) == 3


def test_options_request_to_every_endpoint_succeeds(bot_with_keys):
    client = Client(headers={"Authorization": f"Bearer {bot_with_keys.admin_key}"})
    for route in fetch_openapi_document()["paths"]:
        assert client.options(PATH_PARAMETER_PATTERN.sub("1", route)).status_code == 200, route


class ValidatingClient:
    """Sends requests that must succeed, and collects the differences between their responses and the schema."""

    def __init__(self, key):
        self.client = ApiClient(key)
        self.document = fetch_openapi_document()
        self.validator = ResponseValidator(self.document)
        self.uncalled_operations = {(method, route) for method, route, _ in iterate_operations(self.document)}
        self.errors = []

    def call(self, method, route, argument="", /, **body):
        """Call `route` with `argument` as its path parameter, and return the JSON body. A GET must not write."""
        route = route if route.startswith("/") else f"/api/v1/{route}"
        path = PATH_PARAMETER_PATTERN.sub(quote_path_segment(str(argument)), route)
        if method == "get":
            with record_writes_and_roll_back() as writes:
                response = self.client.get(path, **body)
            self.errors += [(route, sql) for sql in writes]
        else:
            response = self.client.call(method, path, body)
        assert response.status_code < 300, (method, path, response.text)
        self.errors += [
            (method, route, error) for error in self.validator.find_errors(method, route, response)
        ]
        self.uncalled_operations.discard((method, route))
        return response.json() if response.get("Content-Type") == "application/json" else None


def call_bot_operations(call, chat_model):
    conversation = {"user_id": "ann", "conversation_id": "c1"}
    chat_model.queue_replies(
        "notes",
        make_notes_reply(make_fact_payload("Keeps bees", "I keep bees")),
        make_notes_reply(make_fact_payload("Sails", "I sail")),
    )
    call("put", "users/{user_id}/consent", "ann", allow_review=True)
    call("post", "conversations", messages=make_messages("I keep bees. I sail.", "Good."), **conversation)
    call("post", "turns", query="Thanks", answer="Welcome", **conversation)
    call("post", "conversations/{conversation_id}/reflect", "c1")
    run_queued_jobs()
    call("get", "conversations/{conversation_id}", "c1")
    call("post", "feedback", conversation_id="c1", feedback="good")
    assert call("post", "recall", query="refund", **conversation)["memories"]
    call("post", "recall.txt", **conversation)
    assert call("post", "search", user_id="ann", query="bees")["results"]
    call("post", "ask", user_id="ann", question="Do I keep bees?")
    assert call("post", "dify/retrieval", query="refund")["records"]
    call("post", "reflections", user_id="ann", output={"user_profile": {"preferences": ["Likes tea"]}})
    call("put", "/memory/{user_id}", "ann", follow_ups=["Send the invoice"])
    call("get", "/memory/{user_id}", "ann")


def call_rerun_operations(call):
    rerun_id = call("post", "reruns", conversation_ids=["c1"])["id"]
    run_queued_jobs()
    call("get", "reruns")
    call("get", "reruns/{id}", rerun_id)
    assert call("get", "reruns/{id}/items", rerun_id)["results"]
    call("post", "reruns/{id}/apply", rerun_id, all=True)
    call("post", "reruns/{id}/retry", rerun_id)
    call("post", "reruns/{id}/cancel", rerun_id)


def call_memory_operations(call):
    def create_card(text):
        return call("post", "memories", issue_type="ambiguity", text=text)["id"]

    card_id = create_card("Said soon")
    call("post", "memories", kind="review", user_id="ann", summary="Asked", actions=[{"todo": "Call"}])
    call("patch", "memories/{id}", card_id, text="Said very soon")
    revision = call("get", "memories/{id}/history", card_id)["results"][0]
    call("post", "memories/{id}/revert", card_id, revision=revision["id"])
    call("post", "memories/{id}/retype", card_id, issue_type="fact_error")
    for verb in ("expire", "approve", "reject"):
        call("post", f"memories/{{id}}/{verb}", card_id)
    change_id = call("get", "changes", limit=1000)["results"][0]["id"]
    call("get", "changes/{id}/revisions", change_id)
    call("post", "changes/{id}/undo", change_id)
    for verb, body in {"keep-both": {}, "settle": {"keep": "newer"}, "merge": {}}.items():
        call("post", f"memories/{{id}}/{verb}", create_card(verb), other=create_card(f"{verb} too"), **body)
    call("get", "memories/{id}", card_id)
    fact_id = call("post", "memories", kind="preference", user_id="ann", text="Grows chillies")["id"]
    call("post", "forget", user_id="ann", memory_id=fact_id)
    call("post", "memories/{id}/restore", fact_id)
    call("get", "memories/{id}/purge-preview", fact_id)
    call("post", "memories/{id}/purge", card_id)


def call_cleanup_operations(call):
    card_ids = [
        call("post", "memories", issue_type="ambiguity", text="Misquoted the fee")["id"] for _ in "ab"
    ]
    call("post", "scan")
    assert call("get", "scan")["running"]
    run_queued_jobs()
    call("get", "scan")
    for rule in ScanRule.values:
        call("get", "findings/{rule}", rule)
    preview = call("post", "bulk-actions", action="merge", ids=card_ids)
    assert preview["sample"][0]["into"]
    call("post", "bulk-actions/{id}/apply", preview["id"])
    call("get", "bulk-actions/{id}", preview["id"])
    call("post", "bulk-actions/{id}/undo", preview["id"])
    call("post", "bulk-actions/{id}/cancel", call("post", "bulk-actions", action="purge", ids=card_ids)["id"])
    call("post", "findings/dismiss", finding="duplicate", ids=card_ids)
    call("post", "cleanups", name="Purge", action="purge", filter={"status": "rejected"})
    cleanup = call(
        "post", "cleanups", name="Retype", action="retype", issue_type="ambiguity", filter={"q": "fee"}
    )
    call("get", "cleanups")
    call("post", "cleanups/{id}/run", cleanup["id"])
    call("delete", "cleanups/{id}", cleanup["id"])


def call_release_operations(call):
    check_id = call("post", "recall-checks", must=True, phrase="bees", user_id="ann")["id"]
    call("get", "recall-checks")
    assert call("get", "release-check")["blockers"]
    call("delete", "recall-checks/{id}", check_id)
    call("post", "releases", name="Latest", despite_blockers=True)
    releases = call("get", "releases")["results"]
    for release in releases:
        call("get", "releases/{id}", release["id"])
    fingerprint = call("post", "releases/{id}/rollback", releases[1]["id"])["fingerprint"]
    call("post", "releases/{id}/rollback", releases[1]["id"], fingerprint=fingerprint)
    call("post", "replays", release="Latest")
    for replay in call("get", "replays")["results"]:
        call("get", "replays/{id}", replay["id"])


def call_report_operations(call, bot):
    call("get", "memories", limit=1000)
    for report in ("issues", "gaps", "health"):
        call("get", f"analytics/{report}")
    call("get", "analytics/digest", week=bot.get_local_date() - timedelta(days=14))
    call("get", "analytics/issues/{issue_type}", IssueType.POLICY_ERROR)
    card_id = call("get", "analytics/cards")["results"][0]["key"]
    call("get", "analytics/cards/{id}", card_id)
    served_card = bot.memories.filter(
        kind=Kind.EXPERIENCE, status=Status.ACTIVE, servings__isnull=False
    ).first()
    assert call("get", "memories/{id}/servings", served_card.pk)["results"]
    for user in bot.users.exclude(consent=Consent.UNDECIDED):
        call("get", "user-exports/{user_id}", user.external_id)


def test_responses_match_their_schemas_and_get_requests_do_not_write(db, chat_model):
    create_bot("yunshang")  # `load_demo` skips an existing slug, which halves the time
    load_demo(print)
    bot = Bot.objects.get(slug="trailhead")
    _key, secret = ApiKey.objects.issue_key(bot, ApiKey.Scope.ADMIN)
    bot.keys.update(last_used_at=timezone.now() + timedelta(hours=1))  # so that using a key writes nothing
    client = ValidatingClient(secret)

    call_bot_operations(client.call, chat_model)
    call_rerun_operations(client.call)
    call_report_operations(client.call, bot)
    call_memory_operations(client.call)
    call_cleanup_operations(client.call)
    call_release_operations(client.call)
    client.call("delete", "users/{user_id}", "ann")

    assert not client.errors, "\n".join(map(str, client.errors))
    assert client.uncalled_operations == set()
