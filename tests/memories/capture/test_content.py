"""Reasoning sections, `data:` URLs and speaker names in posted messages."""

import base64

import pytest

from memories.models import Conversation, Message
from tests.support.chats import (
    find_tables_containing,
    post_and_reflect,
    post_conversation,
)
from tests.support.transcripts import get_stored_texts

DIFY_DETAILS_TAG = (
    '<details style="color:gray;background-color: #f8f8f8;padding: 8px;border-radius: 4px;" open> '
    "<summary> Thinking... </summary>"
)
TURN = {"user_id": "ann", "conversation_id": "c1", "allow_review": True}


def make_data_url(size_bytes, encode=base64.b64encode):
    return "data:image/png;base64," + encode((bytes(range(256)) * size_bytes)[:size_bytes]).decode().strip()


@pytest.mark.parametrize(
    ("answer", "expected_texts"),
    [
        ("<think>She may be lying.</think>\n\nIt ships today.", ["It ships today."]),
        ("<THINKING>\nHmm `x\n</THINKING>It ships `today`.", ["It ships `today`."]),
        ("<think>a</think>One moment. <think>b</think>Done.", ["One moment. Done."]),
        ("用户想退货，我先查政策</think>可以退货", ["可以退货"]),
        ("<think>用户想退货，我先", []),
        ("One moment.\n<think>The order is", ["One moment."]),
        (f"{DIFY_DETAILS_TAG}用户想退货\n</details>\n\n可以退货", ["可以退货"]),
        (f"{DIFY_DETAILS_TAG}Use <details>a list</details> here</details>Yes", ["Yes"]),
        (f"{DIFY_DETAILS_TAG}The user wants", []),
        ("<details data-think=true>Hmm</details>Yes", ["Yes"]),
        ('<details type="reasoning" done="true"><summary>Thought for 2 s</summary>Hmm</details>Yes', ["Yes"]),
    ],
)
def test_reasoning_is_removed_from_an_answer(api, answer, expected_texts):
    for _attempt in range(2):
        api.post("turns", **TURN, query="Question", answer=answer)
        post_conversation(api, "Question", answer, id="c2")
    assert get_stored_texts("c1") == get_stored_texts("c2") == ["Question", *expected_texts]


@pytest.mark.parametrize(
    "answer",
    [
        "<details><summary>Size chart</summary>M is 96 cm</details>",
        "<details><summary>Thinking of a gift?</summary>We wrap it</details>",
        "The model writes `<think>` and `</think>` around it.",
        "```\n<think>example</think>\n```",
        "The <think> tag starts its reasoning.",
        "The data: 3/4, 5/6",
    ],
)
def test_ordinary_markup_is_kept(api, answer):
    post_conversation(api, "What is <think>this</think>?", answer, id="c1")
    assert get_stored_texts("c1") == ["What is <think>this</think>?", answer]


def test_reasoning_content_part_is_skipped(api):
    parts = [{"type": "reasoning", "text": "Hmm"}, {"type": "text", "text": "Yes"}]
    post_conversation(api, id="c1", messages=[{"role": "assistant", "content": parts}])
    assert get_stored_texts("c1") == ["Yes"]


@pytest.mark.parametrize("answer", ["<think>Hmm</think>Yes", "<think>Hmm", f"See {make_data_url(90)}"])
def test_repost_of_a_message_stored_uncleaned_is_recognised(api, bot, answer):
    post_conversation(api, "One", "placeholder", "Two", "No", id="c1")
    Message.objects.filter(position=1).update(content=answer, digest=bot.compute_digest("assistant", answer))

    post_conversation(api, "One", answer, "Two", "No", "Three", "<think>Hmm</think>Maybe", id="c1")

    assert get_stored_texts("c1") == ["One", answer, "Two", "No", "Three", "Maybe"]


@pytest.mark.parametrize("size_bytes", [45_000, 90_000])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_data_url_becomes_a_placeholder_before_the_length_limit(api, chat_model, size_bytes, encode):
    text = f"The zip is broken ![photo]({make_data_url(size_bytes, encode)})，能换吗"
    assert api.post("turns", **TURN, query=text, answer=text).status_code == 200
    assert api.post("recall", user_id="ann", query=text).status_code == 200

    post_and_reflect(api, text, text, id="c2")

    assert (
        get_stored_texts("c1")
        == get_stored_texts("c2")
        == ["The zip is broken ![photo]([image])，能换吗"] * 2
    )
    assert len(chat_model.requests) <= 2


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("data:application/pdf;name=a.pdf;base64,JVBERi0x\nIs it valid?", "[file]\nIs it valid?"),
        ('{"url": "data:image\\/jpeg;base64,\\/9j\\/4AAQ=="}', '{"url": "[image]"}'),
        ("data:image/svg+xml;utf8,<svg width='1'><g/></svg> Like this", "[image] Like this"),
        ("data:image/svg+xml,%3Csvg%20width='1'%3E Like this", "[image] Like this"),
    ],
)
def test_other_forms_of_data_url_become_placeholders(api, text, expected_text):
    post_conversation(api, text, id="c1")
    assert get_stored_texts("c1") == [expected_text]


def test_long_turn_without_data_url_is_still_rejected(api):
    response = api.post("turns", **TURN, query="x" * 100_001)
    assert (response.status_code, response.json()["message"][:6]) == (400, "query:")


def post_named_messages(api, *name_text_pairs):
    messages = [{"role": "user", "name": name, "content": text} for name, text in name_text_pairs]
    return api.post("conversations", **TURN, messages=messages)


def test_different_user_names_in_one_request_are_rejected(api):
    response = post_named_messages(api, ("ann", "Hello"), ("bob", "I am diabetic"))
    assert response.status_code == 400 and "more than one name" in response.json()["message"]
    assert not Conversation.objects.exists()


def test_different_user_name_in_a_later_request_is_rejected(api):
    post_named_messages(api, (None, "你好"))
    post_named_messages(api, ("小安", "你好"))
    assert post_named_messages(api, ("小波", "我有糖尿病")).status_code == 400
    assert find_tables_containing("糖尿病") == find_tables_containing("小安") == []


def test_one_user_name_and_any_assistant_names_are_accepted(api):
    assert post_named_messages(api, ("Ann", "One"), ("ann ", "Two"), (None, "Three")).json()["added"] == 3
    messages = [{"role": "assistant", "name": name, "content": name} for name in ("sales", "support")]
    assert api.post("conversations", **TURN, messages=messages).json()["added"] == 2
