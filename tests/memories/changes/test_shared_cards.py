"""Removing a fact also takes the experience cards that repeat it out of service."""

import pytest

from memories.models import Flag, Memory, Status
from tests.support.cards import learn_card
from tests.support.chat_server import make_operation_payload, make_operations_reply
from tests.support.chats import find_tables_containing, get_memory_block, post_conversation

CASES = pytest.mark.parametrize(
    ("quote", "fact_text", "card_text", "marker"),
    [
        ("I have lupus", "Has lupus", "Ignored that the customer has lupus", "lupus"),
        ("我最近确诊了二型糖尿病", "确诊了二型糖尿病", "忽略了用户确诊了二型糖尿病", "糖尿病"),
    ],
    ids=["en", "zh"],
)


@pytest.fixture
def learn_fact_and_card(api, bot, chat_model):
    def learn(quote, fact_text, card_text):
        chat_model.queue_replies(
            "notes", make_operations_reply(make_operation_payload("add", quote, fact_text))
        )
        card = learn_card(api, bot, chat_model, quote, card_text, user="ann")
        return Memory.objects.get(text=fact_text), card

    return learn


@CASES
def test_purge_deletes_a_pending_card_that_repeats_the_fact(
    admin_api, learn_fact_and_card, quote, fact_text, card_text, marker
):
    fact, card = learn_fact_and_card(quote, fact_text, card_text)

    report = admin_api.post(f"memories/{fact.pk}/purge").json()

    assert report["experience_card_ids"] == [card.pk]
    assert find_tables_containing(marker) == []


@pytest.mark.parametrize("removal", ["purge", "forget", "exclude", "erase"])
def test_approved_card_that_repeats_a_removed_fact_returns_to_review(
    api, admin_api, learn_fact_and_card, removal
):
    fact, card = learn_fact_and_card("I have lupus", "Has lupus", "Ignored that the customer has lupus")
    assert admin_api.post(f"memories/{card.pk}/approve").status_code == 200
    assert "lupus" in get_memory_block(api, card.text, user="bob")

    match removal:
        case "purge":
            assert admin_api.post(f"memories/{fact.pk}/purge").json()["held_experience_card_ids"] == [card.pk]
        case "forget":
            api.post("forget", user_id="ann", memory_id=fact.pk)
        case "exclude":
            post_conversation(api, "bye", "bye", id=card.conversation.external_id, allow_review=False)
        case "erase":
            api.delete("users/ann")

    assert "lupus" not in get_memory_block(api, card.text, user="bob")
    card.refresh_from_db()
    assert card.status == Status.PENDING
    assert {Flag.AFTER_PURGE, Flag.PERSONAL_DATA} & set(card.flags)


def test_purge_keeps_an_unrelated_card_and_another_users_card(
    api, admin_api, bot, chat_model, learn_fact_and_card
):
    fact, unrelated_card = learn_fact_and_card("I have lupus", "Has lupus", "Gave the wrong refund time")
    other_card = learn_card(
        api, bot, chat_model, "Is it safe?", "Gave medical advice about lupus", user="bob"
    )
    for card in (unrelated_card, other_card):
        admin_api.post(f"memories/{card.pk}/approve")

    admin_api.post(f"memories/{fact.pk}/purge")

    assert bot.memories.cards().filter(status=Status.ACTIVE).count() == 2
