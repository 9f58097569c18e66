"""Review cards are withheld by their provenance links, not by their words."""

import importlib
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from memories import changes
from memories.changes.repeats import link_bot_cards_to_facts
from memories.models import CardFactLink, Kind, Memory, Serving, Status
from memories.recall import serving_log
from tests.support.chat_server import (
    make_fact_payload,
    make_notes_reply,
    make_operation_payload,
)
from tests.support.chats import get_memory_block, post_and_reflect
from tests.support.factories import get_servable_texts, make_change, make_fact, to_queryset
from tests.support.review_cards import make_card_reply

VEGAN_FACT = "Follows a strict vegan diet and only eats plant food"
VEGAN_QUOTE = "I follow a strict vegan diet and only eat plant food"
VEGAN_SUMMARY = "The customer is vegan and asked for snacks"


def reflect_vegan_chat(api, chat_model, relies_on=None):
    """Reflect on a chat that states VEGAN_FACT, and return the fact and the review card."""
    operation = make_operation_payload("add", VEGAN_QUOTE, VEGAN_FACT)
    chat_model.queue_replies("notes", make_card_reply(operation, summary=VEGAN_SUMMARY, relies_on=relies_on))
    post_and_reflect(api, f"{VEGAN_QUOTE}. Any snacks?", "Try the oat bars.")
    return Memory.objects.get(text=VEGAN_FACT), Memory.objects.get(kind=Kind.REVIEW)


def reflect_socks_chat(api, chat_model, conversation_id, relies_on=None):
    """Reflect on a chat that states no fact, and return its review card."""
    reply = make_card_reply(summary="The customer asked about wool socks", relies_on=relies_on)
    chat_model.queue_replies("notes", reply)
    run = post_and_reflect(
        api, "Do you sell wool socks?", "We sell them in packs of three.", id=conversation_id
    )
    return Memory.objects.get(kind=Kind.REVIEW, conversation=run.conversation)


def is_served(memory):
    return Memory.objects.servable(memory.bot, memory.user).filter(pk=memory.pk).exists()


@pytest.mark.parametrize("relies_on", [None, {"summary": ["vegan"]}])
@pytest.mark.parametrize("action", ["reject", "edit", "forget"])
def test_withdrawn_fact_withholds_its_card_from_every_reader(api, admin_api, chat_model, action, relies_on):
    fact, _card = reflect_vegan_chat(api, chat_model, relies_on)
    assert VEGAN_SUMMARY in get_memory_block(api)

    if action == "reject":
        admin_api.post(f"memories/{fact.pk}/reject")
    elif action == "edit":
        admin_api.patch(f"memories/{fact.pk}", text="Eats fish on Fridays")
    else:
        api.post("forget", user_id="ann", memory_id=fact.pk)

    request_count = len(chat_model.get_prompts())
    chat_model.queue_replies("other", {"claims": []})
    responses = [
        api.post("recall", user_id="ann", query="snacks"),
        api.post("search", user_id="ann", query="snacks"),
        api.post("ask", user_id="ann", question="Which snacks?"),
        api.call("get", "/memory/ann"),
    ]
    assert [(response.status_code, "vegan" in response.text) for response in responses] == [(200, False)] * 4
    assert "vegan" not in str(chat_model.get_prompts()[request_count:])


def test_card_declared_independent_of_a_rejected_fact_is_served(api, admin_api, chat_model):
    fact, _card = reflect_vegan_chat(api, chat_model)
    get_memory_block(api, conversation_id="socks")
    card = reflect_socks_chat(api, chat_model, "socks", relies_on={"summary": []})

    admin_api.post(f"memories/{fact.pk}/reject")

    assert is_served(card)


def test_unknown_links_cover_served_conversations_after_the_log_is_pruned(api, admin_api, chat_model):
    fact, _card = reflect_vegan_chat(api, chat_model)
    get_memory_block(api, conversation_id="served")
    served_card, other_card = (reflect_socks_chat(api, chat_model, name) for name in ("served", "unserved"))
    Serving.objects.update(first_served_at=timezone.now() - timedelta(days=91))
    serving_log.prune_serving_log()

    admin_api.post(f"memories/{fact.pk}/reject")

    assert (is_served(served_card), is_served(other_card)) == (False, True)


def test_serving_logged_after_the_card_was_written_is_linked(api, admin_api, chat_model, settings):
    fact, _card = reflect_vegan_chat(api, chat_model)
    settings.SERVING_LOG_DELAY_SECONDS = 3600
    get_memory_block(api, conversation_id="served")
    card = reflect_socks_chat(api, chat_model, "served")
    admin_api.post(f"memories/{fact.pk}/reject")

    serving_log.flush_serving_log()

    assert not is_served(card)


@pytest.mark.parametrize("fields", [{"tags": ["food"]}, {"summary": "The customer asked for snacks"}])
def test_only_an_approval_serves_a_withheld_card(api, admin_api, chat_model, fields):
    fact, card = reflect_vegan_chat(api, chat_model)
    admin_api.post(f"memories/{fact.pk}/reject")

    assert admin_api.patch(f"memories/{card.pk}", **fields).status_code == 200
    assert not is_served(card)

    admin_api.post(f"memories/{card.pk}/approve")
    assert is_served(card)


def test_broad_bulk_approval_skips_a_withheld_card(api, admin_api, bot, chat_model):
    fact, _card = reflect_vegan_chat(api, chat_model)
    pending = make_fact(fact.user, "Sails", status=Status.PENDING)
    admin_api.post(f"memories/{fact.pk}/reject")

    assert list(bot.memories.approvable()) == [pending]


def test_card_written_after_an_edit_relies_on_the_new_wording(api, admin_api, chat_model):
    fact, old_card = reflect_vegan_chat(api, chat_model)
    admin_api.patch(f"memories/{fact.pk}", text="Is vegetarian")
    get_memory_block(api, conversation_id="later")

    new_card = reflect_socks_chat(api, chat_model, "later")

    assert (is_served(old_card), is_served(new_card)) == (False, True)


@pytest.mark.parametrize(
    ("conclusion", "relies_on", "expected_is_served"),
    [
        ("Returns are free for 30 days", {"summary": ["size M"], "conclusion": []}, True),
        ("Returns are free for 30 days", None, True),
        ("Returns are free for 30 days", {"conclusion": ["size M"]}, False),
        (None, {"summary": ["size M"]}, False),
        (None, None, False),
    ],
)
def test_superseded_fact_hides_a_card_only_if_its_served_line_relies_on_it(
    api, chat_model, conclusion, relies_on, expected_is_served
):
    first_reply = make_card_reply(
        make_operation_payload("add", "I wear size M", "Wears size M"),
        summary="Wears size M and asked about returns",
        conclusion=conclusion,
        conclusion_quote=conclusion,
        relies_on=relies_on,
    )
    second_reply = make_card_reply(
        make_operation_payload("update", "I wear size L now", "Wears size L", target="size M"),
        summary="Now wears size L",
        relies_on={"summary": ["size M"]},
    )
    chat_model.queue_replies("notes", first_reply, second_reply)
    post_and_reflect(api, "I wear size M. What about returns?", "Returns are free for 30 days.")
    post_and_reflect(api, "I wear size L now", "Noted.")

    first_card, second_card = Memory.objects.filter(kind=Kind.REVIEW).order_by("pk")
    assert Memory.objects.get(text="Wears size M").status == Status.SUPERSEDED
    assert (is_served(first_card), is_served(second_card)) == (expected_is_served, True)

    new_fact = Memory.objects.get(text="Wears size L")
    changes.reject_memories(to_queryset(new_fact), make_change(new_fact.bot))
    assert not is_served(second_card)


def test_merge_target_inherits_the_links_of_its_duplicate(api, bot, chat_model):
    fact, card = reflect_vegan_chat(api, chat_model)
    target = make_fact(fact.user, "Eats no animal products")

    changes.merge_memories(to_queryset(fact), make_change(bot), target_ids={fact.pk: target.pk})
    assert is_served(card)

    changes.reject_memories(to_queryset(target), make_change(bot))
    assert not is_served(card)


def test_closed_follow_up_withholds_the_card_that_lists_it_as_unresolved(bot, user):
    follow_up = make_fact(user, "Awaits a replacement", kind=Kind.FOLLOW_UP)
    card = make_fact(
        user,
        "Reported a fault",
        kind=Kind.REVIEW,
        status=Status.ACTIVE,
        details={"unresolved": "Not yet sent"},
    )
    changes.link_card_lines(card, {"unresolved": [follow_up.pk]})

    changes.expire_memories(to_queryset(follow_up), make_change(bot))

    assert get_servable_texts(bot, user) == set()


@pytest.mark.parametrize(("days_after_closure", "expected_is_served"), [(-1, False), (1, True)])
def test_closed_follow_up_withholds_only_earlier_conclusions(
    bot, user, days_after_closure, expected_is_served
):
    follow_up = make_fact(user, "Awaits a replacement", kind=Kind.FOLLOW_UP)
    card = make_fact(
        user,
        "Reported a fault",
        kind=Kind.REVIEW,
        status=Status.ACTIVE,
        details={"conclusion": "A replacement is on its way"},
        occurred_at=timezone.now() + timedelta(days=days_after_closure),
    )
    changes.link_card_lines(card, {"conclusion": [follow_up.pk]})

    changes.expire_memories(to_queryset(follow_up), make_change(bot))

    assert is_served(card) is expected_is_served


def test_external_card_is_linked_to_the_facts_of_its_reflection(api, admin_api, bot):
    output = {"user_profile": {"preferences": ["对羊毛过敏"]}, "summary": "顾客不能穿某种面料，询问了围巾"}
    assert api.post("reflections", user_id="ann", allow_review=True, output=output).status_code == 200
    assert "围巾" in get_memory_block(api)

    admin_api.post(f"memories/{bot.memories.get(text='对羊毛过敏').pk}/reject")

    assert "围巾" not in get_memory_block(api)


@pytest.mark.parametrize("source", ["migration", "archive"])
def test_cards_without_links_are_linked_by_the_upgrade(api, admin_api, bot, chat_model, source):
    chat_model.queue_replies(
        "notes", make_notes_reply(make_fact_payload(VEGAN_FACT, VEGAN_QUOTE), summary=VEGAN_SUMMARY)
    )
    post_and_reflect(api, f"{VEGAN_QUOTE}. Any snacks?", "Try the oat bars.")
    get_memory_block(api, conversation_id="served")
    for conversation_id in ("served", "unserved"):
        reflect_socks_chat(api, chat_model, conversation_id)
    links = CardFactLink.objects.order_by("card").values("card", "fact", "exposure", "lines", "fact_text_key")
    expected_links = list(links.all())
    CardFactLink.objects.all().delete()

    if source == "migration":
        migration = importlib.import_module("memories.migrations.0012_link_review_cards")
        with connection.cursor() as cursor:
            cursor.execute(migration.LINK_REVIEW_CARDS_SQL)
    else:
        link_bot_cards_to_facts(bot)

    assert len(expected_links) == 2
    assert list(links.all()) == expected_links
