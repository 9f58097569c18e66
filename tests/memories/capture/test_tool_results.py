"""Storage, alignment and display of tool results."""

import pytest

from memories.capture.content import MAX_TOOL_RESULT_CHARACTERS
from memories.models import Message
from tests.support.chats import find_tables_containing, post_and_reflect, post_conversation
from tests.support.transcripts import get_stored_texts

ROLE_BY_INITIAL = {"q": "user", "a": "assistant", "t": "tool"}


def make_role_messages(texts):
    """Return a message for each word of `texts`, whose first letter selects the role."""
    return [{"role": ROLE_BY_INITIAL[text[0]], "content": text} for text in texts.split()]


@pytest.mark.parametrize(
    ("posts", "expected_texts"),
    [
        (["q1 t1 t1 a1", "q1 t1 t1 a1"], "q1 t1 t1 a1"),
        (["q1", "q1 t1", "q1 t1", "q1 t1 t2", "q1 t1 t2 a1"], "q1 t1 t2 a1"),
        (["q1", "t1", "t1", "t1 a1", "t1", "t1 a1"], "q1 t1 a1"),
        (["q1 t1 a1", "q1 t1"], "q1 t1 a1"),
        (["q1 t1 a1", "q2 t1 a2"], "q1 t1 a1 q2 t1 a2"),
        (["q1 t1 a1", "q1 a1 q2 a2"], "q1 t1 a1 q2 a2"),
        (["q1 t1 a1", "q1 t2 a2"], "q1 t1 a1 q1 t2 a2"),
        # The first post is what release 0.1.2 stored of the second.
        (["q1 a1 q2 a2", "t0 q1 t1 a1 q2 t2 a2"], "q1 a1 q2 a2"),
        (["q1 a1", "q1 t1 a1 q2 t2 a2", "q1 t1 a1 q2 t2 a2"], "q1 a1 q2 t2 a2"),
    ],
)
def test_repost_appends_each_tool_result_once_and_moves_no_message(api, posts, expected_texts):
    for texts in posts:
        post_conversation(api, id="c1", messages=make_role_messages(texts))
    assert get_stored_texts("c1") == expected_texts.split()


def test_tool_result_is_masked_and_may_be_any_json_value(api):
    messages = [
        {"role": "user", "content": "Where is it?"},
        {"role": "function", "name": "login", "content": "password: Fake-Pw-000"},
        {"role": "tool", "content": {"状态": "已发货"}},
        {"role": "tool", "content": [{"type": "text", "text": "Shipped"}]},
    ]
    conversation = post_conversation(api, id="c1", messages=messages)
    assert get_stored_texts("c1")[1:] == ["password: [masked]", '{"状态": "已发货"}', "Shipped"]
    assert conversation.messages.filter(role="tool").count() == 3 and not find_tables_containing(
        "Fake-Pw-000"
    )


def test_tool_result_takes_no_feedback_and_is_not_a_turn(api, bot):
    messages = [*make_role_messages("q1 a1"), {"role": "tool", "content": "t1", "feedback": "bad"}]
    post_conversation(api, id="c1", messages=messages)
    api.post("feedback", conversation_id="c1", feedback="good")
    assert list(Message.objects.values_list("feedback", flat=True)) == ["none", "good", "none"]

    assert (
        api.post("turns", user_id="ann", conversation_id="c1", query="q1", answer="a1").json()["added"] == 0
    )
    post_conversation(api, user="bo", messages=make_role_messages("q1 t1 t2 a1"), allow_review=False)
    assert bot.dropped_turns.get().count == 1


def test_huge_tool_results_are_truncated_and_add_no_model_call(api, bot, chat_model):
    bot.audit_percent = 100
    bot.save()
    tool_results = [{"role": "tool", "content": f"row {number} in stock, " * 7_000} for number in range(20)]
    question, answer = (
        {"role": "user", "content": "I need a tent"},
        {"role": "assistant", "content": "We have 3"},
    )

    run = post_and_reflect(api, id="c1", messages=[question, *tool_results, answer])

    assert max(map(len, get_stored_texts("c1"))) == MAX_TOOL_RESULT_CHARACTERS
    assert (run.status, len(chat_model.requests)) == ("done", 2)


def test_tool_results_do_not_count_towards_the_message_limit(api, monkeypatch):
    monkeypatch.setattr("memories.limits.MAX_CONVERSATION_MESSAGES", 4)
    monkeypatch.setattr("memories.capture.message_plan.MAX_CONVERSATION_TOOL_RESULTS", 3)
    for texts in ("q1 t1 t2 a1", "q2 t3 t4 a2"):
        post_conversation(api, id="c1", messages=make_role_messages(texts))
    assert get_stored_texts("c1") == "q1 t1 t2 a1 q2 t3 a2".split()


def test_transcript_page_folds_and_escapes_a_tool_result(api, viewer):
    messages = [*make_role_messages("q1"), {"role": "tool", "content": "<b>Shipped</b>"}]
    conversation = post_conversation(api, messages=messages)
    tool_item = viewer.get("conversations:detail", conversation.pk).text.partition('class="message tool"')[2]
    folded_html = tool_item.partition("<details>")[2].partition("</details>")[0]
    assert "Tool result" in folded_html and "&lt;b&gt;Shipped" in folded_html
