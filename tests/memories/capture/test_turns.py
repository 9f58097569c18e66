"""The turn and conversation endpoints: idempotency, alignment, input validation and authentication."""

import logging
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from django.db import connection

from memories.bots import create_bot
from memories.models import ApiKey, Conversation, EndUser, Memory, Message
from tests.support.api_client import ApiClient, quote_path_segment
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, get_memory_block, make_messages, post_conversation
from tests.support.jobs import run_queued_jobs

TURN = {
    "user_id": "ann",
    "conversation_id": "c1",
    "query": "Do you ship to Skye?",
    "answer": "Yes",
    "allow_review": True,
}
TEXTS_WITH_SPECIAL_CHARACTERS = [
    'the 27" screen\nis dead',
    "C:\\new\\table",
    'x", "user_id": "u2',
    " padded \\",
    '{"a": "b"}',
]


def get_message_texts():
    return list(Message.objects.values_list("content", flat=True))


def test_turn_is_idempotent_by_turn_id(api):
    for turn_id in ("t1", "t2", "t1"):
        assert api.post("turns", **TURN, turn_id=turn_id).json()["stored"] is True
    assert api.get("conversations/c1").json()["message_count"] == 4


def test_retry_without_turn_id_is_stored_once(api):
    api.post("turns", **TURN)
    api.post("turns", **TURN)
    assert get_message_texts() == [TURN["query"], "Yes"]


def test_concurrent_duplicate_turns_are_stored_and_reflected_once(
    transactional_db, bot_with_keys, chat_model
):
    chat_model.default_replies["notes"] = make_notes_reply(
        make_fact_payload("Needs shipping to Skye", "ship to Skye", "requirement")
    )

    def post_turn_and_run_jobs(_):
        try:
            status = (
                ApiClient(bot_with_keys.bot_key).post("turns", **TURN, turn_id="t1", ended=True).status_code
            )
            run_queued_jobs()
            return status
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(post_turn_and_run_jobs, range(6))) == {200}
    assert list(Memory.objects.values_list("text", "times_seen")) == [("Needs shipping to Skye", 1)]
    assert (len(get_message_texts()), EndUser.objects.get().consent_events.count()) == (2, 1)


@pytest.mark.parametrize("text", TEXTS_WITH_SPECIAL_CHARACTERS)
@pytest.mark.parametrize("encoding", ["form", "multipart", "json"])
def test_special_characters_round_trip_in_every_encoding(api, text, encoding):
    body = TURN | {"query": text, "turn_id": "", "feedback": ""}
    if encoding == "form":
        api.call("post", "turns", urlencode(body), content_type="application/x-www-form-urlencoded")
    else:
        api.call("post", "turns", body, format=encoding)
    assert (get_message_texts()[0], EndUser.objects.get().external_id) == (text, "ann")


def test_nul_and_unpaired_surrogates_are_stripped(api):
    body = '{"user_id": "ann", "conversation_id": "c", "allow_review": true, "query": "好\\u0000的\\ud83d"}'
    assert api.call("post", "turns", body, content_type="application/json").status_code == 200
    assert get_message_texts() == ["好的"]


@pytest.mark.parametrize("external_id", ["a/b", "a/reflect", "a/consent", "50% ?#x", "小周\n2", "a/"])
def test_id_with_reserved_characters_round_trips_in_url_path(api, external_id):
    assert (
        api.put(f"users/{quote_path_segment(external_id)}/consent", allow_review=True).json()["user_id"]
        == external_id
    )
    api.post("turns", **TURN | {"user_id": external_id, "conversation_id": external_id})
    assert (
        api.get(f"conversations/{quote_path_segment(external_id)}").json()["conversation_id"] == external_id
    )
    assert api.delete(f"users/{quote_path_segment(external_id)}").json()["messages"] == 2


@pytest.mark.parametrize(
    "external_id", ["", " ", "DEFAULT-USER", "sys.user_id", "{{#sys.user_id#}}", "x" * 256, None, True]
)
def test_invalid_or_placeholder_user_id_is_rejected(api, external_id):
    response = api.post("turns", **TURN | {"user_id": external_id})
    assert response.status_code == 400
    assert response.json()["message"].startswith("user_id: ")


def test_conversation_id_of_another_user_returns_409(api):
    api.post("turns", **TURN)
    response = api.post("turns", **TURN | {"user_id": "bo"})
    assert (response.status_code, response.json()["code"]) == (409, "conflict")
    assert EndUser.objects.count() == 1


def test_external_ids_are_scoped_per_bot(api):
    other_api = ApiClient(create_bot("other").bot_key)
    api.post("turns", **TURN)
    assert other_api.get("conversations/c1").status_code == 404
    assert other_api.post("turns", **TURN).json()["added"] == 2
    assert EndUser.objects.count() == Conversation.objects.count() == 2
    for client, hobby in [(api, "Sails"), (other_api, "Skis")]:
        client.call("put", "/memory/ann", {"user_profile": {"preferences": [f"{hobby} every weekend"]}})
    assert [("Sails" in block, "Skis" in block) for block in map(get_memory_block, (api, other_api))] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("posts", "expected"),
    [
        (["ab", "ab"], "ab"),
        (["ab", "abcd"], "abcd"),
        (["abcd", "ab"], "abcd"),
        (["ab", "cd", "cdef", "abcdefgh"], "abcdefgh"),
        (["abcdef", "cd"], "abcdef"),
        (["abcd", "ce"], "abcdce"),
        (["abcd", "abce", "abce", "abcefg"], "abcdcefg"),  # a regenerated answer, stored with its question
        (["cd", "abcdef", "abcdef"], "cdabef"),
        (["ab", "abab"], "abab"),
    ],
)
def test_repost_appends_only_new_messages(api, posts, expected):
    for letters in posts:
        post_conversation(api, *letters, id="c1")
    assert "".join(get_message_texts()) == expected


def test_repeated_exchange_with_later_timestamp_is_appended(api):
    post_conversation(api, *"abcdef", id="c1", at="2025-03-01T10:00:00Z")
    post_conversation(api, *"cd", id="c1", at="2025-03-01T11:00:00Z")
    assert "".join(get_message_texts()) == "abcdefcd"


def test_system_messages_are_dropped_and_content_parts_are_parsed(api):
    parts = [{"type": "text", "text": "Is this in stock?"}, {"type": "image_url", "image_url": {"url": "x"}}]
    roles = [
        ("system", "You are Mimi"),
        ("User", parts),
        ("assistant", None),
        ("tool", "{}"),
        ("assistant", "It is"),
    ]
    post_conversation(api, messages=[{"role": role, "content": content} for role, content in roles])
    assert get_message_texts() == ["Is this in stock?", "{}", "It is"]


def test_secrets_are_masked_in_tables_logs_and_prompts(api, chat_model, caplog):
    caplog.set_level(logging.INFO)
    post_conversation(
        api, "我的登录密码是 Fake-Pw-000", "好的，Fake-Pw-000 已收到。请再发一下验证码", id="c1"
    )
    api.post("turns", **TURN | {"query": "483920"})
    run_queued_jobs()
    assert chat_model.requests and "Fake-Pw-000" not in caplog.text + str(chat_model.requests)
    assert find_tables_containing("Fake-Pw-000") == find_tables_containing('"483920') == []
    assert get_message_texts()[:3] == [
        "我的登录密码是 [masked]",
        "好的，[masked] 已收到。请再发一下验证码",
        "[masked]",
    ]


@pytest.mark.parametrize(
    ("body", "status", "expected_text"),
    [
        ({"messages": make_messages("x" * 100_001)}, 400, "100,000"),
        ({"messages": make_messages(*["x"] * 5001)}, 400, "5,000"),
        ({"messages": make_messages(*["x" * 90_000] * 60)}, 413, "5 MB"),
        ({"messages": [{"role": "agent", "content": "x"}]}, 400, "messages[0]: The role"),
        ({"messages": make_messages("x", at="last week")}, 400, "created_at"),
        ({"messages": make_messages("x", at="2025-03-01T00:00:00-23:59")}, 400, "created_at"),
        ({"messages": "[" * 51 + "]" * 51}, 400, "50 levels"),
        ({"messages": make_messages("x"), "allow_review": "start.allow_review"}, 400, "allow_review"),
    ],
)
def test_invalid_input_error_names_field_or_limit_and_stores_nothing(api, body, status, expected_text):
    response = api.post(
        "conversations", **{"user_id": "ann", "conversation_id": "c1", "allow_review": True} | body
    )
    assert (response.status_code, set(response.json())) == (status, {"code", "message"})
    assert expected_text in response.json()["message"]
    assert not Conversation.objects.exists()


@pytest.mark.parametrize("body", ["{", "[" * 100_000, "[]", '"text"'])
def test_non_object_body_returns_400(api, body):
    assert api.call("post", "turns", body, content_type="application/json").status_code == 400


def test_keys_are_hashed_scoped_and_revocable(bot_with_keys, api):
    assert find_tables_containing(bot_with_keys.bot_key) == []
    assert api.get("memories").status_code == 403
    assert ApiClient(bot_with_keys.admin_key).post("turns", **TURN).status_code == 200
    ApiKey.objects.update(revoked_at=bot_with_keys.bot.created_at)
    assert api.post("turns", **TURN).status_code == ApiClient("").post("turns", **TURN).status_code == 401


def test_throttled_response_states_the_rate_limit(api, settings):
    settings.REQUESTS_PER_MINUTE = 2
    throttled = [
        response
        for response in (api.get("conversations/c1") for _ in range(6))
        if response.status_code == 429
    ]
    assert "2 requests a minute" in throttled[0].json()["message"]
    assert throttled[0]["Retry-After"]


@pytest.mark.parametrize("timestamp", ["1740787200", "1740787200.0", "2025-03-01T08:00:00+08:00", "20250301"])
def test_form_accepts_the_same_timestamp_formats_as_json(api, bot, timestamp):
    form = {
        "user_id": "ann",
        "conversation_id": "c",
        "query": "Hi",
        "answer": "Hello",
        "allow_review": "true",
    }
    api.call("post", "turns", form | {"created_at": timestamp}, format="multipart")
    assert bot.conversations.get().last_message_at.timestamp() == 1740787200
