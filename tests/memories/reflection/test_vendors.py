"""Malformed responses and errors from the model server end in a stored result or a reported failure."""

import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.llm.json_extraction import extract_json_objects
from memories.models import Memory
from tests.support.chat_server import RawResponse, make_completion, make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, post_and_reflect

VALID_REPLY = json.dumps(make_notes_reply(make_fact_payload("Keeps bees", "I keep bees")))


def make_error_response(message, status=400):
    return RawResponse({"error": {"message": message}}, status)


@pytest.mark.parametrize(
    "replies",
    [
        [f"```json\n{VALID_REPLY}\n```"],
        [f'<think>Perhaps {{"facts": []}}?</think>\n{VALID_REPLY}'],
        [f'Perhaps {{"facts": []}}</think>{VALID_REPLY}'],
        [f"Here {{it}} is: {VALID_REPLY} Hope that helps!"],
        [VALID_REPLY.replace("Keeps", "Ke\\u0000eps\\ud83d")],
        [VALID_REPLY[:40], "", VALID_REPLY],
        [make_completion(VALID_REPLY[:40], "length"), make_completion(None), VALID_REPLY],
        ['{"note": "other keys"}', VALID_REPLY.replace("preference", "hobby"), VALID_REPLY],
        [make_error_response("slow down", 429), make_error_response("oops", 503), VALID_REPLY],
    ],
)
def test_recoverable_response_is_stored_once(api, chat_model, replies):
    chat_model.queue_replies("notes", *replies)
    assert post_and_reflect(api, "I keep bees").status == "done"
    assert (Memory.objects.get().text, len(chat_model.requests)) == ("Keeps bees", len(replies))


@pytest.mark.parametrize(
    ("reply", "reason", "call_count"),
    [
        (VALID_REPLY[:40], "unreadable", 3),
        ("", "unreadable", 3),
        ("{}", "unreadable", 3),
        (make_completion("<think>still thinking", "length"), "unreadable", 3),
        (make_completion(None, refusal="I cannot"), "refused", 1),
        (make_completion("", "content_filter"), "refused", 1),
        (RawResponse("<html>Please log in</html>"), "unavailable", 1),
        (RawResponse({"error": {"message": "overloaded"}}), "unavailable", 1),
        (RawResponse({"choices": [{}]}), "unavailable", 1),
        (make_error_response("slow down", 429), "unavailable", 3),
        (make_error_response("bad key", 401), "rejected", 1),
        (make_error_response("cannot process 'a zebra'"), "rejected", 3),
    ],
)
def test_unrecoverable_response_fails_the_run_with_a_reason(api, chat_model, reply, reason, call_count):
    chat_model.default_replies["notes"] = reply
    post_and_reflect(api, "I keep bees", id="c1")
    reflection = api.get("conversations/c1").json()["reflection"]
    assert (reflection["status"], reflection["reason"], len(chat_model.requests)) == (
        "failed",
        reason,
        call_count,
    )
    assert reflection["error"] and find_tables_containing("zebra") == []


def test_validation_error_is_included_in_the_retry_prompt(api, chat_model):
    chat_model.queue_replies("notes", VALID_REPLY.replace("preference", "hobby"), VALID_REPLY)
    post_and_reflect(api, "I keep bees")
    assert "facts.0.kind" in chat_model.requests[1]["messages"][-1]["content"]


def test_model_timeout_fails_the_run_and_schedules_a_retry(api, chat_model, settings):
    settings.CHAT_TIMEOUT_SECONDS = 0.05
    release_event = threading.Event()
    chat_model.default_replies["notes"] = lambda request: str(release_event.wait(30))
    run = post_and_reflect(api, "I keep bees")
    release_event.set()
    assert (run.status, run.detail) == ("failed", "No answer within 0.05 s.")
    assert run.conversation.due_at > run.finished_at


def get_response_format_type(request):
    return request.get("response_format", {}).get("type")


@pytest.mark.parametrize(
    ("is_rejected", "error_message"),
    [
        (
            lambda request: get_response_format_type(request) == "json_schema",
            "This response_format type is unavailable now",
        ),
        (get_response_format_type, "response_format is not supported"),
        (lambda request: "temperature" in request, "Unsupported value: 'temperature'"),
        (lambda request: "max_tokens" in request, "Use 'max_completion_tokens' instead."),
        (
            lambda request: request.get("enable_thinking") is not False,
            "enable_thinking must be false for non-streaming calls",
        ),
    ],
)
def test_server_dialect_is_detected_once(api, chat_model, is_rejected, error_message):
    chat_model.default_replies["notes"] = lambda request: (
        make_error_response(error_message) if is_rejected(request) else VALID_REPLY
    )
    assert post_and_reflect(api, "I keep bees").status == "done"
    chat_model.requests.clear()
    assert post_and_reflect(api, "I keep bees").status == "done"
    assert len(chat_model.requests) == 1


def test_first_request_has_a_strict_schema_low_temperature_and_token_limit(api, chat_model):
    post_and_reflect(api, "I keep bees")
    [request] = chat_model.requests
    schema = request["response_format"]["json_schema"]["schema"]
    assert schema["required"] == list(schema["properties"]) and schema["required"][0] == "secrets"
    assert request["temperature"] <= 0.2 and request["max_tokens"] == 2000


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\x00"), max_size=12) | st.just(
    '</think> {"a": '
)
OBJECTS = st.dictionaries(
    TEXT, st.recursive(TEXT | st.integers(), lambda inner: st.dictionaries(TEXT, inner), max_leaves=4)
)


@given(OBJECTS, st.sampled_from(["%s", "```json\n%s\n```", "<think>{}</think>\n%s"]))
def test_json_object_is_extracted_from_any_wrapper(json_object, template):
    assert extract_json_objects(template % json.dumps(json_object)) == [json_object]


@given(st.integers(1, len(VALID_REPLY) - 1))
def test_truncated_json_yields_no_object(length):
    assert extract_json_objects(VALID_REPLY[:length]) == []
