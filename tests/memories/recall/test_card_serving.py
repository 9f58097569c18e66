"""Approved experience cards are served, using the real local embedder."""

import pytest

from memories.models import Bot, Memory, Role
from memories.recall.block import build_memory_block
from reviews.demo.loader import load_demo
from tests.support.chat_server import make_issue_payload
from tests.support.chats import get_memory_block, make_messages
from tests.support.jobs import run_queued_jobs

pytestmark = pytest.mark.usefixtures("local_model")

EXAMPLES = [
    "拆封了还能退货吗",
    "包装打开了可以退吗",
    "用过一次能不能退",
    "开封的东西支持退款吗",
    "塑封撕了还给退不",
]


@pytest.mark.parametrize("example_queries", [EXAMPLES, []], ids=["with examples", "without examples"])
def test_lesson_from_a_disliked_reply_is_served_to_another_user(api, admin_api, chat_model, example_queries):
    reply, question = "可以的，拆封后也支持七天无理由退货。", "我拆了包装的耳机能退吗"
    lesson = {"correct_approach": "说明已拆封的商品不支持退货。", "applicable_scenario": "用户咨询退货政策"}
    chat_model.queue_replies(
        "audit",
        {
            "issues": [
                make_issue_payload(
                    "告诉用户已拆封的商品可以退货", reply, example_queries=example_queries, **lesson
                )
            ]
        },
    )
    messages = make_messages("这个音箱我已经打开了，想退掉", reply)
    messages[1]["feedback"] = "bad"
    api.post("conversations", user_id="ann", conversation_id="c1", allow_review=True, messages=messages)
    run_queued_jobs()
    card = Memory.objects.cards().get()
    assert card.example_queries == example_queries
    assert get_memory_block(api, question, user="bob") == ""
    admin_api.post(f"memories/{card.pk}/approve")
    assert lesson["correct_approach"] in get_memory_block(api, question, user="bob")


def test_every_approved_demo_card_is_served_for_its_source_question():
    load_demo(lambda message: None)
    assert [card.text for card in Memory.objects.cards() if len(card.example_queries) < 4] == []
    results = {}
    for bot in Bot.objects.all():
        for card in Memory.objects.servable(bot):
            evidence = card.evidence.filter(conversation=card.conversation).first()
            previous_messages = card.conversation.messages.filter(
                role=Role.USER, position__lt=evidence.position
            )
            question = previous_messages.order_by("position").last().content
            results[question, card.text] = card in build_memory_block(bot, None, question).memories
    assert len(results) > 10
    assert [key for key, is_served in results.items() if not is_served] == []
