"""A purge removes every copy of a memory and nothing else, and reports both."""

import pytest

from memories import changes
from memories.changes.redaction import redact_refetched_texts
from memories.models import Kind, Memory, Message, Status
from tests.support.chat_server import make_operation_payload
from tests.support.chats import find_tables_containing, get_memory_block, post_and_reflect
from tests.support.factories import make_change, make_fact, reload_row, to_queryset
from tests.support.review_cards import make_card_reply


def reflect_chat(api, chat_model, texts, *operations, id=None, user="ann", **review):
    chat_model.queue_replies("notes", make_card_reply(*operations, **review))
    return post_and_reflect(api, *texts, id=id, user=user)


def learn_membership(api, chat_model, user="ann", **review):
    operation = make_operation_payload("add", "I hold the Zebra membership", "Holds the Zebra membership")
    texts = [
        "I hold the Zebra membership. When do you open?",
        "Zebra customers are welcome. We open at nine.",
    ]
    reflect_chat(api, chat_model, texts, operation, user=user, **review)
    return Memory.objects.get(text="Holds the Zebra membership", user__external_id=user)


def get_message_texts(user="ann"):
    messages = Message.objects.filter(conversation__user__external_id=user).order_by("pk")
    return list(messages.values_list("content", flat=True))


def test_default_purge_redacts_the_quote_and_the_echo_only(api, admin_api, chat_model):
    fact = learn_membership(api, chat_model)

    result = admin_api.post(f"memories/{fact.pk}/purge").json()

    assert get_message_texts() == [f"{'█' * 27}. When do you open?", f"{'█' * 27}. We open at nine."]
    assert find_tables_containing("zebra") == []
    assert (result["id"], result["purged"], result["removed"]["messages"]) == (fact.pk, True, 2)
    assert result["remaining"] == {}


def test_opting_out_keeps_the_transcript_and_reports_it(api, admin_api, chat_model):
    fact = learn_membership(api, chat_model)

    result = admin_api.post(f"memories/{fact.pk}/purge", blank_quotes=False).json()

    assert find_tables_containing("zebra") == ["memories_message"]
    assert (result["remaining"], result["redacted_messages"]) == ({"unredacted_messages": 2}, [])


@pytest.mark.parametrize("is_served", [True, False])
@pytest.mark.parametrize("relies_on", [None, {"summary": ["Zebra"]}, {"summary": []}])
def test_later_card_that_repeats_the_fact_is_removed_with_or_without_a_link(
    api, admin_api, chat_model, relies_on, is_served
):
    fact = learn_membership(api, chat_model)
    if is_served:
        get_memory_block(api, conversation_id="later")
    answer = "As a Zebra member, you get socks at half price." if is_served else "Socks are in aisle two."
    summary = "The customer, a Zebra member, asked about socks"
    reflect_chat(
        api, chat_model, ["Do you sell socks?", answer], id="later", summary=summary, relies_on=relies_on
    )
    assert Memory.objects.filter(text=summary).exists()

    admin_api.post(f"memories/{fact.pk}/purge")

    assert find_tables_containing("zebra") == []
    assert "Do you sell socks?" in get_message_texts()


def test_undeclared_paraphrase_in_the_source_conversation_is_removed_and_the_conclusion_kept(
    api, admin_api, chat_model
):
    fact = learn_membership(
        api,
        chat_model,
        summary="A loyalty subscriber asked when we open",
        conclusion="We open at nine",
        conclusion_quote="We open at nine",
        key_facts=["Loyalty subscriber"],
        relies_on={},
    )
    card = Memory.objects.get(kind=Kind.REVIEW)
    admin_api.patch(f"memories/{card.pk}", tags=["loyalty"])

    result = admin_api.post(f"memories/{fact.pk}/purge").json()

    assert result["review_cards"] == [
        {"id": card.pk, "deleted": False, "lines": ["summary", "key_facts", "tags"]}
    ]
    assert find_tables_containing("loyalty") == []
    assert "We open at nine" in get_memory_block(api)


def test_chinese_fact_is_removed_from_every_table(api, admin_api, chat_model):
    reflect_chat(
        api,
        chat_model,
        ["我对羊毛过敏，想买一条围巾", "好的，帮您避开羊毛。推荐纯棉围巾。"],
        make_operation_payload("add", "我对羊毛过敏", "对羊毛过敏"),
        summary="用户不能接触羊毛，想买围巾",
    )
    get_memory_block(api, conversation_id="later")
    reflect_chat(
        api,
        chat_model,
        ["有手套吗", "您羊毛过敏，推荐皮手套。"],
        id="later",
        summary="用户询问手套，需避开羊毛",
    )

    admin_api.post(f"memories/{Memory.objects.get(text='对羊毛过敏').pk}/purge")

    assert find_tables_containing("羊毛") == find_tables_containing("过敏") == []
    assert get_message_texts() == [
        "██████，想买一条围巾",
        "好的，██████。推荐纯棉围巾。",
        "有手套吗",
        "█████，推荐皮手套。",
    ]


def test_other_users_cards_and_conversations_are_untouched(api, admin_api, chat_model):
    fact = learn_membership(api, chat_model)
    other_fact = learn_membership(api, chat_model, user="bob", summary="A Zebra member asked when we open")
    run = reflect_chat(
        api, chat_model, ["Where is my parcel?", "In Leeds."], summary="Asked where the parcel is"
    )
    other_rows = Memory.objects.exclude(pk=fact.pk).order_by("pk").values()
    expected_rows, expected_texts = list(other_rows.all()), get_message_texts("bob")

    admin_api.post(f"memories/{fact.pk}/purge")

    assert (list(other_rows.all()), get_message_texts("bob")) == (expected_rows, expected_texts)
    assert reload_row(run).trace and reload_row(other_fact.run).trace


@pytest.mark.parametrize("purged_index", [0, 1])
def test_wordings_that_an_update_carried_forward_are_purged_together(bot, user, purged_index):
    facts = [
        make_fact(user, "Has two bakeries in San Antonio", status=Status.SUPERSEDED),
        make_fact(user, "Has three bakeries in San Antonio"),
    ]
    changes.link_derived_fact(facts[1], facts[:1])

    plan = changes.purge_with_report(to_queryset(facts[purged_index]), make_change(bot))

    assert plan.counts == {"memories": 1, "copies": 1}
    assert find_tables_containing("antonio") == []


def test_former_wording_and_a_reason_that_repeats_it_are_removed(api, admin_api, chat_model):
    fact = learn_membership(api, chat_model)
    admin_api.patch(f"memories/{fact.pk}", text="Has a discount card", reason="No Zebra membership on file")

    admin_api.post(f"memories/{fact.pk}/purge")

    assert find_tables_containing("zebra") == []


def test_preview_writes_nothing_and_equals_the_result(api, admin_api, chat_model):
    fact = learn_membership(api, chat_model, summary="A Zebra member asked when we open")
    related = make_fact(fact.user, "Wants to renew the Zebra membership", kind=Kind.FOLLOW_UP)
    expected_tables = find_tables_containing("zebra")

    preview = admin_api.get(f"memories/{fact.pk}/purge-preview").json()

    assert find_tables_containing("zebra") == expected_tables
    assert preview["removed"] == {"memories": 1, "review_cards": 1, "messages": 2, "runs": 1}
    assert preview["related_memory_ids"] == [related.pk]
    assert admin_api.post(f"memories/{fact.pk}/purge").json() == preview | {"id": fact.pk, "purged": True}
    assert reload_row(related).status == Status.ACTIVE


def test_card_after_a_recall_without_a_conversation_id_is_held_for_review(api, admin_api, chat_model):
    fact = learn_membership(api, chat_model)
    get_memory_block(api)
    reflect_chat(
        api, chat_model, ["Do you sell socks?", "Yes, in packs."], summary="A subscriber asked about socks"
    )

    result = admin_api.post(f"memories/{fact.pk}/purge").json()

    card = Memory.objects.get(kind=Kind.REVIEW)
    assert (card.status, card.flags, result["remaining"]) == (
        "pending",
        ["after_purge"],
        {"held_review_cards": 1},
    )


def test_refetched_text_is_redacted_again_in_source_and_served_conversations(api, admin_api, chat_model):
    fact = learn_membership(api, chat_model)
    get_memory_block(api, conversation_id="later")
    reflect_chat(api, chat_model, ["Do you sell socks?", "As a Zebra member, you save."], id="later")
    original_texts = {
        conversation: dict(conversation.messages.values_list("position", "content"))
        for conversation in fact.user.conversations.all()
    }
    admin_api.post(f"memories/{fact.pk}/purge")

    for conversation, texts in original_texts.items():
        expected_texts = dict(conversation.messages.values_list("position", "content"))
        assert texts | redact_refetched_texts(conversation, texts) == expected_texts != texts


def test_purge_lists_a_message_that_keeps_one_term_of_the_fact(api, admin_api, chat_model):
    quote = "我有乙肝，正在吃恩替卡韦"
    operation = make_operation_payload("add", quote, "患有乙肝，正在服用恩替卡韦")
    reflect_chat(api, chat_model, [quote, "好的", "乙肝能喝茶吗", "可以喝淡茶"], operation)

    report = admin_api.post(f"memories/{Memory.objects.get(text=operation['text']).pk}/purge").json()

    assert [message["position"] for message in report["remaining_messages"]] == [2]
