"""No write makes an experience card active while it holds a customer's personal data."""

import pytest

from memories import changes
from memories.exceptions import PersonalDataError
from memories.models import Revision
from tests.support.cards import approving_without_checks, learn_card
from tests.support.chat_server import make_notes_reply
from tests.support.chats import post_and_reflect
from tests.support.cleanup import preview_and_apply
from tests.support.factories import get_servable_texts, make_card, make_change, reload_row, to_queryset

NAMED_TEXT, CLEAN_TEXT = "Told Ada Quill the wrong refund time", "Gave the wrong refund time"


def post_card(admin_api, approach):
    return admin_api.post(
        "memories", kind="experience", issue_type="fact_error", text=CLEAN_TEXT, correct_approach=approach
    )


def assert_refused(response, field):
    assert (response.status_code, response.json()["code"]) == (400, "personal_data")
    assert f"are in: {field}." in response.json()["message"]


@pytest.mark.parametrize(
    "approach",
    [
        "Ring them on 415-555-0132",
        "Ring (415) 555-0132",
        "Use +44 20 7946 0958",
        "Use 07700 900123.",
        "Their phone is 5550132",
        "回电13800138000确认",
        "联系 138 0013 8000",
        "联系１３８００１３８０００",
        "座机 021-62345678",
        "Write to ada.quill@example.org",
        "发邮件到xm@example.cn确认",
        "Call 415 555 0132",
    ],
)
def test_card_with_a_contact_detail_is_refused(admin_api, bot, approach):
    assert_refused(post_card(admin_api, approach), "correct_approach")
    assert not bot.memories.exists()


@pytest.mark.parametrize(
    "approach",
    [
        "The price is $1,299.00, or 12999900 in points",
        "The sale runs 2025-03-01 to 2025-03-15, batch 20250301",
        "Call on 2025-03-01 between 09:00-17:30",
        "The WH-1000XM5 and RTX 4090 need firmware 10.2.4501",
        "Tracking numbers look like 1Z999AA10123456784 or SF1380013800012",
        "USPS numbers look like 9400 1000 0000 0000 0000 00",
        "Order numbers look like 112-1234567-1234567 or ORD-000-000-0000",
        "ISBN 978-0-306-40615-7 comes in 100 200 300 packs",
        "满10000000元包邮，型号 X200-3000",
        "客服热线 400-820-8820",
        "Write to support@shop.example or call 1-800-555-0199",
    ],
)
def test_card_with_an_ordinary_number_is_accepted(admin_api, approach):
    assert post_card(admin_api, approach).status_code == 201


@pytest.mark.parametrize(
    "approach",
    [
        "Mr Muscle and Miss Dior cannot be shipped by air",
        "The Miss Selfridge range is final sale",
        "The 2024 Trek Road bike costs $1,299",
        "周先生牌电饭煲售价299元",
        "地铁2号线南京东路3号口出站即到",
        "手机 1999 2999 3999 三档价位都支持分期",
        "Storage sizes are 256 512 1024 GB",
        "Tiers cost 300-500-1000 dollars",
    ],
)
def test_operator_card_with_an_ambiguous_form_is_served(admin_api, bot, approach):
    assert post_card(admin_api, approach).status_code == 201
    assert get_servable_texts(bot) == {CLEAN_TEXT}


@pytest.mark.parametrize("identifier", ["12 Elm Street", "王女士"])
def test_ambiguous_form_is_refused_if_it_is_a_reported_identifier(api, admin_api, chat_model, identifier):
    chat_model.queue_replies("notes", make_notes_reply(identifiers=[identifier]))
    post_and_reflect(api, f"The parcel is for {identifier}", "Noted")
    assert_refused(post_card(admin_api, f"Ship to {identifier}"), "correct_approach")


@pytest.mark.parametrize(
    ("user_text", "description"),
    [
        ("Hi, this is Black Friday pricing, right?", "Quoted the wrong Black Friday price"),
        ("I am Amazon Prime member, when is my refund?", "Gave the wrong refund time for Prime orders"),
        ("Hello, Apple Pay here keeps failing", "Did not explain Apple Pay refunds"),
        ("Is ISBN 9780141036144 refundable?", "Gave the wrong refund time for ISBN 9780141036144"),
        ("Can I return Miss Dior?", "Gave the wrong refund time for Miss Dior"),
        ("我是黄金卡，退款要多久", "没有告知黄金卡的退款时效"),
    ],
)
def test_guessed_identifier_flags_a_card_but_allows_approval(
    api, admin_api, bot, chat_model, user_text, description
):
    card = learn_card(api, bot, chat_model, user_text, description)
    assert "personal_data" in card.flags
    assert admin_api.post(f"memories/{card.pk}/approve").status_code == 200


def test_names_are_not_guessed_if_the_model_reported_none(api, bot, chat_model):
    card = learn_card(
        api, bot, chat_model, "I'm Gold Tier. Refund?", "Misjudged Gold Tier refunds", identifiers=[]
    )
    assert "personal_data" not in card.flags


@pytest.mark.parametrize(
    ("user_text", "approach"),
    [
        ("Hi, this is Black Friday pricing, right?", "Black Friday prices end on 30 November"),
        ("我是黄金卡，退款要多久", "黄金卡会员免运费"),
    ],
)
def test_guessed_name_neither_refuses_nor_withholds_an_operator_card(
    api, admin_api, bot, chat_model, user_text, approach
):
    post_and_reflect(api, user_text, "Let me check that for you")
    assert post_card(admin_api, approach).status_code == 201
    assert api.delete("users/ann").status_code == 200
    assert get_servable_texts(bot) == {CLEAN_TEXT}


def test_policy_text_allows_wording_that_the_user_also_used(api, admin_api, bot, chat_model):
    card = learn_card(
        api, bot, chat_model, "七天无理由退货的运费谁承担？", "没有说明七天无理由退货的运费谁承担"
    )
    response = admin_api.post(f"memories/{card.pk}/approve")
    assert_refused(response, "text")
    assert "bot's settings" in response.json()["message"]

    bot.policy_text = "七天无理由退货的运费谁承担：买家"
    bot.save()
    assert admin_api.post(f"memories/{card.pk}/approve").status_code == 200


@pytest.mark.parametrize("setting", ["policy_text", "allowed_contacts"])
def test_business_contact_details_can_be_allowed(admin_api, bot, setting):
    setattr(bot, setting, "+1 (415) 555-0100\nJo@shop.example\n12 Elm Street")
    bot.save()
    assert (
        post_card(admin_api, "Call 415-555-0100, mail jo@shop.example or visit 12 Elm Street").status_code
        == 201
    )
    assert_refused(post_card(admin_api, "Call 415-555-0101"), "correct_approach")


def test_approval_names_the_field_that_still_holds_a_number(api, admin_api, bot, chat_model):
    card = learn_card(
        api, bot, chat_model, "Refund?", "Misread 13800138000", correct_approach="Confirm 13800138000"
    )
    assert admin_api.patch(f"memories/{card.pk}", text=CLEAN_TEXT).status_code == 200
    assert_refused(admin_api.post(f"memories/{card.pk}/approve"), "correct_approach")
    assert (reload_row(card).status, "personal_data" in reload_row(card).flags) == ("pending", True)

    admin_api.patch(f"memories/{card.pk}", correct_approach="Confirm the number")
    assert admin_api.post(f"memories/{card.pk}/approve").status_code == 200
    assert_refused(admin_api.patch(f"memories/{card.pk}", tags=["13800138000"]), "tags")


def test_name_is_recognized_after_the_transcript_is_dropped(api, admin_api, bot, chat_model):
    card = learn_card(api, bot, chat_model, "Ada Quill here. Refund?", CLEAN_TEXT, identifiers=["Ada Quill"])
    admin_api.post(f"memories/{card.pk}/approve")
    api.put("users/u-7001/consent", allow_review=False)
    assert_refused(admin_api.patch(f"memories/{card.pk}", text="Misled Ada"), "text")
    assert get_servable_texts(bot) == {CLEAN_TEXT}


def test_reported_full_name_is_refused_in_a_card_with_no_source(api, admin_api, chat_model):
    chat_model.queue_replies("notes", make_notes_reply(identifiers=["ada quill", "Never Said"]))
    post_and_reflect(api, "the parcel for ada quill has not come", "Sorry")
    assert_refused(post_card(admin_api, "Apologise to Ada Quill"), "correct_approach")
    assert post_card(admin_api, "Mention the Never Said album").status_code == 201


@pytest.mark.parametrize("is_erased", [False, True])
def test_rollback_undo_and_revert_never_serve_a_name(api, admin_api, curator, bot, chat_model, is_erased):
    card, other_card = (
        learn_card(api, bot, chat_model, "Ada Quill here. Refund?", NAMED_TEXT, identifiers=["Ada Quill"]),
        make_card(bot, "Old"),
    )
    with approving_without_checks():
        admin_api.post(f"memories/{card.pk}/approve")
    release_id = admin_api.post("releases", name="v1", despite_blockers=True).json()["id"]
    admin_api.patch(f"memories/{card.pk}", text=CLEAN_TEXT)
    edit = Revision.objects.filter(memory=card).latest("pk")
    admin_api.patch(f"memories/{other_card.pk}", text="New")
    if is_erased:
        api.delete("users/u-7001")

    plan = admin_api.post(f"releases/{release_id}/rollback").json()
    assert (plan["skipped"], plan["reworded"]) == ([] if is_erased else [card.pk], [other_card.pk])
    assert ("not rolled back" in curator.get_text("releases:rollback", release_id)) != is_erased
    admin_api.post(f"releases/{release_id}/rollback", fingerprint=plan["fingerprint"])
    assert get_servable_texts(bot) == {CLEAN_TEXT, "Old"}
    for response in (
        admin_api.post(f"changes/{edit.change_id}/undo"),
        admin_api.post(f"memories/{card.pk}/revert", revision=edit.pk),
    ):
        if not is_erased:
            assert_refused(response, "text")
        assert get_servable_texts(bot) == {CLEAN_TEXT, "Old"}


def test_bulk_approval_skips_a_card_with_personal_data(api, bot, chat_model):
    learn_card(api, bot, chat_model, "Ada Quill here. Refund?", NAMED_TEXT, identifiers=["Ada Quill"])
    make_card(bot, "Clean", status="pending")
    preview_and_apply(bot, "approve", bot.memories.cards())
    assert get_servable_texts(bot) == {"Clean"}


def test_merge_cannot_copy_personal_data_into_an_active_card(bot):
    target = make_card(bot, "Target")
    duplicate = make_card(
        bot, "Duplicate", status="pending", details={"example_queries": ["Call 13800138000"]}
    )
    with pytest.raises(PersonalDataError) as error:
        changes.merge_memories(to_queryset(duplicate), make_change(bot), target_ids={duplicate.pk: target.pk})
    assert (error.value.fields, reload_row(target).details) == (["example_queries"], {})


def test_restored_predecessor_with_personal_data_stays_pending(bot):
    with approving_without_checks():
        older = make_card(bot, "Call 13800138000", topic=1)
    newer = make_card(bot, "Newer", topic=1, status="pending")
    changes.approve_memories(to_queryset(newer), make_change(bot))
    changes.reject_memories(to_queryset(newer), make_change(bot))
    assert (reload_row(older).status, reload_row(older).flags) == ("pending", ["personal_data"])
