"""Regression tests for sequences of decisions and removals that left a fact's text stored or served."""

import pytest

from memories.models import FACT_KINDS, Kind
from tests.support.chat_server import make_operation_payload, make_operations_reply
from tests.support.chats import find_tables_containing, get_memory_block, post_and_reflect

CONCLUSION = "Courier pickup suits amphibians"


@pytest.fixture
def fact(api, bot, chat_model):
    operation = make_operation_payload("add", "I breed axolotls", "Breeds axolotls")
    chat_model.queue_replies("notes", make_operations_reply(operation))
    post_and_reflect(api, "I breed axolotls.", "Noted.")
    return bot.memories.get(kind__in=FACT_KINDS)


@pytest.fixture
def card(api, bot, chat_model, fact):
    """A review card whose summary relies on a second fact, and whose conclusion paraphrases `fact`."""
    get_memory_block(api, conversation_id="second")
    reply = make_operations_reply(
        make_operation_payload("add", "I live in Zermatt", "Lives in Zermatt"),
        relies_on={"summary": ["Zermatt"], "conclusion": ["axolotls"]},
        summary="Asked about delivery to Zermatt",
        conclusion=CONCLUSION,
        conclusion_quote="Courier pickup is best",
        unresolved="Tracking number missing",
    )
    chat_model.queue_replies("notes", reply)
    post_and_reflect(api, "I live in Zermatt. Which delivery?", "Courier pickup is best.", id="second")
    assert CONCLUSION in get_memory_block(api, "courier pickup")
    return bot.memories.get(kind=Kind.REVIEW)


def test_purge_deletes_the_proposed_closure_of_an_approved_fact(api, admin_api, bot, chat_model, fact):
    admin_api.post(f"memories/{fact.pk}/approve")
    operation = make_operation_payload("close", "I sold the axolotls", target="axolotls")
    chat_model.queue_replies("notes", make_operations_reply(operation))
    post_and_reflect(api, "I sold the axolotls.", "Noted.")
    assert bot.memories.filter(text="I sold the axolotls").exists()

    admin_api.post(f"memories/{fact.pk}/purge")

    assert find_tables_containing("axolotl") == []


def test_purge_removes_a_line_that_an_earlier_purge_copied_to_the_summary(admin_api, bot, fact, card):
    admin_api.post(f"memories/{bot.memories.get(text='Lives in Zermatt').pk}/purge")
    assert bot.memories.get(pk=card.pk).text == CONCLUSION

    admin_api.post(f"memories/{fact.pk}/purge")

    assert find_tables_containing("amphibians") == []


@pytest.mark.parametrize("action", ["undo", "revert"])
def test_restoring_a_rejection_withholds_a_card_approved_meanwhile(api, admin_api, fact, card, action):
    admin_api.post(f"memories/{fact.pk}/reject")
    admin_api.post(f"memories/{fact.pk}/approve")
    approval = fact.revisions.latest("pk")
    admin_api.post(f"memories/{card.pk}/approve")

    if action == "undo":
        admin_api.post(f"changes/{approval.change_id}/undo")
    else:
        admin_api.post(f"memories/{fact.pk}/revert", revision=approval.pk)

    assert CONCLUSION not in get_memory_block(api, "courier pickup")
    admin_api.post(f"memories/{card.pk}/approve")
    assert CONCLUSION in get_memory_block(api, "courier pickup")
