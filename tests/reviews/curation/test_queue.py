"""Tests the order, contents and end page of the review queue."""

import pytest

from memories.consent import set_consent
from memories.models import Flag, Status
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import post_and_reflect
from tests.support.factories import make_card, make_fact

PENDING_FIELDS = {"status": Status.PENDING}


def get_queue_texts(dashboard, **query):
    """Return the text of every memory in the queue, following `next_url` to the last batch."""
    response, texts = dashboard.get("queue:review", **query), []
    while True:
        texts += [item["memory"].text for item in response.context["items"]]
        if not response.context["next_url"]:
            return texts
        response = dashboard.client.get(response.context["next_url"])


def test_queue_orders_by_kind_then_flags_then_confidence(viewer, bot, user):
    make_fact(user, "low confidence", confidence=0.6, flags=[Flag.LOW_CONFIDENCE], **PENDING_FIELDS)
    make_fact(user, "lowest confidence", confidence=0.1, flags=[Flag.LOW_CONFIDENCE], **PENDING_FIELDS)
    make_fact(user, "conflict", flags=[Flag.CONFLICT], **PENDING_FIELDS)
    make_fact(user, "policy claim", flags=[Flag.POLICY_CLAIM], **PENDING_FIELDS)
    make_card(bot, "card", **PENDING_FIELDS)
    make_fact(user, "active")
    assert get_queue_texts(viewer) == [
        "card",
        "policy claim",
        "conflict",
        "lowest confidence",
        "low confidence",
    ]
    assert get_queue_texts(viewer, scope="cards") == ["card"]


def test_pagination_lists_memories_of_equal_risk_once(viewer, user):
    texts = [make_fact(user, f"fact {number}", **PENDING_FIELDS).text for number in range(20)]
    assert get_queue_texts(viewer) == texts


def test_queue_excludes_users_who_withdrew_consent(viewer, bot, user):
    make_fact(user, "private", **PENDING_FIELDS)
    make_card(bot, "shared", **PENDING_FIELDS)
    set_consent(bot, "ann", allow_review=False, actor="test")
    assert get_queue_texts(viewer) == ["shared"]


def test_item_shows_its_quote_in_context_and_the_pending_reason(viewer, api, chat_model):
    chat_model.queue_replies(
        "notes", make_notes_reply(make_fact_payload("Likes red", "red is nice", confidence=0.4))
    )
    post_and_reflect(api, "Which tents do you have?", "Red and green ones.", "I suppose red is nice too")
    text = viewer.get_text("queue:review")
    assert "I suppose <mark>red is nice</mark> too" in text
    assert "Red and green ones." in text
    assert "The model was unsure" in text


@pytest.mark.parametrize(
    ("status", "expected_text"),
    [
        (None, "Nothing has been learned yet"),
        (Status.ACTIVE, "All clear"),
        (Status.PENDING, "Still pending: 1"),
    ],
)
def test_end_page_distinguishes_new_bot_empty_queue_and_pending_items(viewer, user, status, expected_text):
    if status:
        make_fact(user, "Prefers email", status=status)
    assert expected_text in viewer.get_text("queue:end")
