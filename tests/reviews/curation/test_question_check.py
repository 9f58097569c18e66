"""Tests checking a card against a question, and the overview's reports on cards that are not served."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import Evidence, Serving, Status
from tests.support.chats import find_tables_containing, get_memory_block, post_conversation
from tests.support.dashboard import get_toast
from tests.support.factories import make_card, reload_row, to_queryset

MISSED, NEVER_SERVED = "Cards not served when their mistake recurred", "Cards that are never served"


@pytest.fixture
def card(bot):
    return make_card(bot, "Said opened goods can be returned")


def test_viewer_can_test_but_not_add_and_nothing_is_stored(card, viewer, caplog):
    page = viewer.post("cards:test", card.pk, question="quokka invoice").text
    assert "Not served" in page
    assert "Add as an example" not in page
    assert viewer.post("cards:add-example", card.pk, question="quokka", version=1).status_code == 403
    assert find_tables_containing("quokka") == []
    assert "quokka" not in caplog.text
    assert not Serving.objects.exists()


def test_expired_card_does_not_offer_adding_an_example(card, curator):
    assert "Add as an example" in curator.post("cards:test", card.pk, question="invoice").text
    to_queryset(card).update(expires_at=timezone.now())
    assert "Add as an example" not in curator.post("cards:test", card.pk, question="invoice").text


def test_unsaved_content_is_tested(card, curator):
    fields = {"text": "Wrong invoice type", "question": "invoice type"}
    assert "Not served" in curator.post("cards:test", card.pk, question="invoice type").text
    assert ">Served<" in curator.post("cards:test", card.pk, **fields).text
    assert ">Served<" in curator.post("cards:test-new", **fields).text
    assert "text must not be blank" in curator.post("cards:test-new", text="", question="invoice").text
    assert reload_row(card).text == card.text


@pytest.mark.parametrize(
    ("example_count", "question", "version", "message"),
    [
        (12, "invoice", 1, "already has 12"),
        (1, "question 0", 1, "already an example"),
        (0, "Call 13800000000", 1, "personal details"),
        (0, "invoice", 2, "changed after you opened it"),
    ],
)
def test_adding_an_invalid_example_is_rejected_with_a_reason(
    bot, curator, example_count, question, version, message
):
    card = make_card(
        bot, "Wrong rule", details={"example_queries": [f"Question {n}" for n in range(example_count)]}
    )
    assert (
        message
        in get_toast(curator.post("cards:add-example", card.pk, question=question, version=version))["text"]
    )
    assert reload_row(card).version == 1


@pytest.mark.parametrize(
    ("query", "conversation_id", "is_reported"),
    [
        ("invoice", "c1", True),
        ("opened goods returned", "c1", False),
        ("opened goods returned", None, False),
        (None, None, False),
    ],
)
def test_overview_reports_a_recurrence_only_if_the_log_shows_a_miss(
    bot, card, api, viewer, query, conversation_id, is_reported
):
    if query:
        make_card(bot, "Wrong invoice")
        assert get_memory_block(api, query, conversation_id=conversation_id)
    conversation = post_conversation(api, "Can I send it back?", "Yes", id="c1")
    Evidence.objects.create(memory=card, conversation=conversation, occurred_at=timezone.now())
    assert (MISSED in viewer.get_text("overview")) == is_reported
    assert (card.text in viewer.get_text("cards:list", problem="missed")) == is_reported
    to_queryset(card).update(decided_at=timezone.now())
    assert MISSED not in viewer.get_text("overview")


def test_overview_reports_an_unserved_card_once_the_bot_has_recalled_for_two_weeks(bot, card, api, viewer):
    served_card = make_card(bot, "Wrong invoice")
    make_card(bot, "Wrong size", status=Status.PENDING)
    month_ago = timezone.now() - timedelta(days=30)
    bot.memories.update(decided_at=month_ago)
    get_memory_block(api, "invoice", conversation_id="c1")
    assert NEVER_SERVED not in viewer.get_text("overview")
    Serving.objects.update(first_served_at=month_ago)
    assert NEVER_SERVED in viewer.get_text("overview")
    assert list(viewer.get("cards:list", problem="never_served").context["page"]) == [card]
    assert served_card.usage.times_served == 1
