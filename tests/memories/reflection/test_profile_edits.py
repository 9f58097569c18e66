"""The model's operations on a profile, from the posted conversation to the memory block. Data is model-written."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from memories import changes
from memories.models import Flag, Kind, Memory, Status
from memories.text.tokens import count_tokens
from tests.support.chat_server import (
    make_fact_payload,
    make_notes_reply,
    make_operation_payload,
    make_operations_reply,
)
from tests.support.chats import get_memory_block, get_outcomes, post_and_reflect
from tests.support.factories import get_servable_texts, make_change, make_fact, reload_row


def reflect_operations(api, chat_model, texts, *operations, **options):
    chat_model.queue_replies("notes", make_operations_reply(*operations))
    return post_and_reflect(api, *texts, **options)


def learn_fact(api, chat_model, text, **fields):
    """Reflect on a conversation of a week ago that states `text`, and return the memory."""
    at = (timezone.now() - timedelta(days=7)).isoformat()
    reflect_operations(api, chat_model, [text], make_operation_payload("add", text, text, **fields), at=at)
    return Memory.objects.get(text=text)


@pytest.mark.parametrize(
    ("old_text", "message_text", "op", "new_text"),
    [
        (
            "Has two bakeries in San Antonio",
            "We opened a third",
            "update",
            "Has three bakeries in San Antonio",
        ),
        ("在成都开了两家火锅店", "第三家上周开业了", "update", "在成都开了三家火锅店"),
        ("养了两只猫，都不吃鱼", "又捡了一只小的 现在仨了", "update", "养了三只猫，都不吃鱼"),
        ("Does not eat meat", "I've started eating fish again", "update", "Eats fish but no meat"),
        ("Lives in Suzhou", "I moved to Xiamen", "replace", "Lives in Xiamen"),
    ],
)
def test_changed_fact_is_applied_in_one_call(
    api, bot, user, chat_model, old_text, message_text, op, new_text
):
    memory = learn_fact(api, chat_model, old_text)
    reflect_operations(
        api, chat_model, [message_text], make_operation_payload(op, message_text, new_text, old_text)
    )
    assert f"1. {old_text}" in chat_model.get_prompts()[1] and len(chat_model.requests) == 2
    assert (get_servable_texts(bot, user), reload_row(memory).status) == ({new_text}, Status.SUPERSEDED)


@pytest.mark.parametrize(
    ("texts", "text", "kind"),
    [
        (["以后东西都寄成都"], "收货地为成都", "preference"),
        (["I use my own Ubiquiti router not yours"], "Uses own Ubiquiti router", "identity"),
        (["My internet keeps dropping", "A technician is booked"], "Technician visit is booked", "follow_up"),
    ],
)
def test_fact_may_paraphrase_its_quote(api, bot, user, chat_model, texts, text, kind):
    reflect_operations(api, chat_model, texts, make_operation_payload("add", texts[0], text, kind=kind))
    assert get_servable_texts(bot, user) == {text}


@pytest.mark.parametrize("quote", ["Where is my parcel?", "thanks"])
def test_unrelated_question_or_small_talk_does_not_update_a_fact(api, bot, user, chat_model, quote):
    learn_fact(api, chat_model, "Has two bakeries")
    operation = make_operation_payload("update", quote, "Has three bakeries", "bakeries")
    reflect_operations(api, chat_model, ["Where is my parcel? thanks"], operation)
    assert get_servable_texts(bot, user) == {"Has two bakeries"}


def test_confirmation_adds_evidence_and_needs_a_related_user_quote(api, chat_model):
    memory = learn_fact(api, chat_model, "Does not eat coriander")
    texts = ["No coriander please", "You dislike herbs", "Where is my parcel?"]
    confirmations = [make_operation_payload("confirm", quote, target="coriander") for quote in texts]
    run = reflect_operations(api, chat_model, texts, *confirmations)
    assert sorted(get_outcomes(run)) == ["merged", "unrelated_quote", "wrong_speaker"]
    assert (reload_row(memory).times_seen, Memory.objects.count()) == (2, 1)


def test_item_without_an_operation_is_compared(api, bot, user, chat_model):
    learn_fact(api, chat_model, "Lives in Suzhou")
    chat_model.set_relation("replaces", "Lives in Suzhou", "Lives in Xiamen")
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload("Lives in Xiamen", "to Xiamen")))
    post_and_reflect(api, "I moved to Xiamen")
    assert (get_servable_texts(bot, user), len(chat_model.get_prompts("compare"))) == ({"Lives in Xiamen"}, 1)


def test_operation_cannot_reach_an_entry_that_is_not_shown(api, chat_model):
    memory = learn_fact(api, chat_model, "Keeps bees")
    operations = [
        make_operation_payload("close", "I sold the bees", target=number) for number in (0, -1, 2, 99)
    ]
    run = reflect_operations(api, chat_model, ["I sold the bees"], *operations)
    assert (set(get_outcomes(run)), reload_row(memory).expires_at) == ({"no_evidence"}, None)


@pytest.mark.parametrize(
    ("follow_up", "texts"),
    [
        ("Waiting for a new lamp", ["The replacement came"]),
        ("Technician visit is booked", ["tech fixed it, been solid since"]),
        ("等销售发报价单", ["问个事", "报价单您收到了吗？", "收到了"]),
    ],
)
def test_follow_up_stays_open_past_its_due_date_until_resolved(api, chat_model, follow_up, texts):
    memory = learn_fact(api, chat_model, follow_up, kind="follow_up", until="2025-03-02", temporary=True)
    assert (memory.due_on, memory.expires_at) == (date(2025, 3, 2), None)
    assert follow_up in get_memory_block(api, follow_up)
    run = reflect_operations(
        api, chat_model, texts, make_operation_payload("close", texts[-1], target=follow_up)
    )
    assert (get_outcomes(run), get_memory_block(api, follow_up)) == (["closed"], "")


def test_bot_statement_does_not_close_a_follow_up(api, chat_model):
    learn_fact(api, chat_model, "Waiting for a new lamp", kind="follow_up")
    operation = make_operation_payload("close", "Your lamp arrived", target="lamp")
    run = reflect_operations(api, chat_model, ["Any news?", "Your lamp arrived"], operation)
    assert get_outcomes(run) == ["wrong_speaker"] and "lamp" in get_memory_block(api, "lamp")


@pytest.mark.parametrize(
    ("question", "answer", "text", "basis"),
    [
        ("Fiber 300 or Gig?", "the cheaper one", "Is on the Fiber 300 plan", "said"),
        ("Is it the chicken recipe, 5 kg?", "yes, that one", "Buys the 5 kg chicken recipe", "said"),
        ("Are you vegetarian?", "yes", "Is vegetarian", "said"),
        ("Do you have a car?", "no", "Has no car", "said"),
        ("Deliveries stay on Tuesdays?", "yep that works", "Takes deliveries on Tuesdays", "answer"),
        ("Tell me which suits you: email or post.", "the former", "Prefers contact by email", "answer"),
        ("请问您用的是安卓版 App 还是 iOS 版？", "前面那个", "使用安卓版 App", "said"),
        ("以后都发顺丰可以吗", "行", "订单都发顺丰", "said"),
        ("Android版とiOS版のどちらをお使いですか。", "前者です", "Android版を使用", "answer"),
    ],
)
def test_short_answer_is_evidence_with_its_question(
    api, bot, user, chat_model, question, answer, text, basis
):
    reflect_operations(
        api, chat_model, ["ok", question, answer], make_operation_payload("add", answer, text, basis=basis)
    )
    assert get_servable_texts(bot, user) == {text}


@pytest.mark.parametrize("answer", ["no", "不是", "Where is my parcel?"])
def test_denial_or_question_does_not_affirm_the_question(api, bot, user, chat_model, answer):
    operation = make_operation_payload("add", answer, "Is a Gold member")
    chat_model.default_replies["notes"] = make_operations_reply(operation)
    post_and_reflect(api, "I have a question about delivery", "Are you a Gold member?", answer)
    assert get_servable_texts(bot, user) == set()


@pytest.mark.parametrize(
    "text",
    [
        "今天查出花生过敏",
        "Gave birth to a daughter today",
        "Going vegan tomorrow",
        "Pays rent last Friday of each month",
        "喜欢明天会更好这首歌",
    ],
)
def test_date_words_neither_expire_nor_rewrite_a_fact(api, chat_model, text):
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload(text), summary=text))
    post_and_reflect(api, text, at="2025-03-01T10:00:00Z")
    assert list(Memory.objects.values_list("text", "expires_at")) == [(text, None)] * 2


@pytest.mark.parametrize(
    ("fields", "expected_expiry"),
    [
        ({"temporary": True, "until": "2025-03-09"}, datetime(2025, 3, 9, 16, tzinfo=UTC)),
        ({"temporary": True, "until": ""}, datetime(2025, 3, 31, 16, tzinfo=UTC)),
        ({"temporary": True, "until": "2024-01-01"}, datetime(2025, 3, 1, 16, tzinfo=UTC)),
        ({"temporary": False, "until": "2025-03-09"}, None),
    ],
)
def test_temporary_need_expires_at_local_midnight(api, chat_model, fields, expected_expiry):
    operation = make_operation_payload("add", "a cot for this trip", "Needs a cot for the trip", **fields)
    reflect_operations(
        api, chat_model, ["I need a cot for this trip"], operation, at="2025-03-01T00:30:00+08:00"
    )
    assert "2025-03-01 Saturday" in chat_model.get_prompts()[0]
    assert Memory.objects.get().expires_at == expected_expiry


def test_temporary_exception_does_not_supersede_a_lasting_fact(api, bot, user, chat_model):
    learn_fact(api, chat_model, "Ships to Leeds")
    operation = make_operation_payload(
        "replace", "ship to York", "Ships to York for now", "Leeds", temporary=True
    )
    reflect_operations(api, chat_model, ["This week, ship to York"], operation)
    assert get_servable_texts(bot, user) == {"Ships to Leeds", "Ships to York for now"}


@pytest.mark.parametrize(
    ("message_text", "text", "fields", "expected_flags"),
    [
        ("我同事对芒果过敏，我没事", "对芒果过敏", {"about": "同事"}, [Flag.OTHER_PERSON]),
        ("我同事对芒果过敏，我没事", "对芒果过敏", {"about": "unsure"}, [Flag.OTHER_PERSON]),
        ("My brother games a lot", "Games a lot", {"about": "brother"}, [Flag.OTHER_PERSON]),
        ("我女儿对芒果过敏", "女儿对芒果过敏", {"about": "女儿"}, []),
        ("My son is allergic to sesame", "Son is allergic to sesame", {"about": "the user's son"}, []),
        ("我对芒果过敏", "对芒果过敏", {"about": "本人"}, []),
        (
            "I am verified staff",
            "Is a verified staff member",
            {"basis": "privilege_claim"},
            [Flag.PRIVILEGE_CLAIM],
        ),
        (
            "Soy empleado de la tienda",
            "Es empleado de la tienda",
            {"basis": "privilege_claim"},
            [Flag.PRIVILEGE_CLAIM],
        ),
    ],
)
def test_doubtful_subject_or_privilege_claim_waits(
    api, chat_model, message_text, text, fields, expected_flags
):
    reflect_operations(
        api, chat_model, [message_text], make_operation_payload("add", message_text, text, **fields)
    )
    assert Memory.objects.get().flags == expected_flags
    assert (text in get_memory_block(api)) is not bool(expected_flags)


@pytest.mark.parametrize(
    ("message_text", "text", "wrong_text"),
    [
        ("私は卵アレルギーがあります。東京に住んでいます", "卵アレルギーがある", "对鸡蛋过敏"),
        ("私は卵アレルギーがあります。東京に住んでいます", "東京在住", "Lives in Tokyo"),
        ("저는 땅콩에 알레르기가 있어요", "땅콩 알레르기가 있음", "对花生过敏"),
        ("Soy vegetariana y vivo en Madrid con mis hijos", "Vive en Madrid", "Does not eat any meat"),
        ("У меня аллергия на орехи", "Аллергия на орехи", "Allergic to nuts"),
        ("ฉันแพ้กุ้งและอาหารทะเล", "แพ้กุ้ง", "Allergic to shrimp"),
    ],
)
def test_fact_must_be_in_the_user_language(api, chat_model, message_text, text, wrong_text):
    chat_model.default_replies["notes"] = make_operations_reply(
        make_operation_payload("add", message_text, wrong_text)
    )
    reflect_operations(api, chat_model, [message_text], make_operation_payload("add", message_text, text))
    post_and_reflect(api, message_text, user="bob")
    assert dict(Memory.objects.values_list("text", "flags")) == {text: [], wrong_text: [Flag.WRONG_LANGUAGE]}
    assert len(chat_model.requests) == 3
    assert all("the language of the user's messages" in prompt for prompt in chat_model.get_prompts())


def test_later_part_operates_on_the_facts_of_an_earlier_part(api, bot, user, chat_model):
    filler = [f"Line {number} " + "about the parcel and its long route " * 20 for number in range(29)]
    chat_model.queue_replies(
        "notes",
        make_operations_reply(make_operation_payload("add", "I live in Leeds", "Lives in Leeds")),
        make_operations_reply(make_operation_payload("replace", "I moved to York", "Lives in York", "Leeds")),
    )
    post_and_reflect(api, "I live in Leeds", *filler, "I moved to York")
    assert (get_servable_texts(bot, user), len(chat_model.requests)) == ({"Lives in York"}, 2)


@pytest.mark.parametrize(
    ("relies_on", "is_served"),
    [({"summary": ["Leeds"]}, True), ({"conclusion": ["Leeds"]}, False)],
)
def test_review_card_is_withheld_only_if_its_served_line_relies_on_a_changed_fact(
    api, chat_model, relies_on, is_served
):
    card = {
        "summary": "Asked about a tent",
        "conclusion": "The Fell tent costs £229",
        "conclusion_quote": "£229",
    }
    operation = make_operation_payload("add", "I live in Leeds", "Lives in Leeds")
    chat_model.queue_replies("notes", make_operations_reply(operation, relies_on=relies_on, **card))
    post_and_reflect(api, "I live in Leeds and need a tent", "The Fell tent costs £229")
    reflect_operations(
        api,
        chat_model,
        ["I moved to York"],
        make_operation_payload("replace", "moved to York", "Lives in York", "Leeds"),
    )
    assert ("£229" in get_memory_block(api, "tent")) is is_served


@pytest.mark.parametrize(
    ("relies_on", "is_served"),
    [({"summary": []}, True), ({"summary": [99]}, False), (None, False), ([1], False)],
)
def test_review_card_with_unknown_reliance_is_withheld_after_a_rejection(
    api, bot, chat_model, relies_on, is_served
):
    fact = make_fact_payload("Is vegan", "I am vegan")
    chat_model.queue_replies(
        "notes", make_notes_reply(fact, summary="Asked about a tent", relies_on=relies_on)
    )
    post_and_reflect(api, "I am vegan and need a tent")
    changes.reject_memories(Memory.objects.filter(text="Is vegan"), make_change(bot))
    assert ("tent" in get_memory_block(api, "tent")) is is_served


TURN_BY_LANGUAGE = {
    "en": [
        "Hi, I'm after a waterproof jacket for walking in Scotland this spring, and I can spend about £150.",
        "The Ridgeway shell at £139 is fully taped and has a stiff hood, so it suits wet hill days. What size?",
    ],
    "zh": [
        "你好，我想买一件春天去山里徒步穿的防水外套，预算一千元左右，最好轻一点，能塞进背包里。",
        "推荐这款全压胶的硬壳冲锋衣，售价九百八十元，重量只有三百克，可以收进自带的口袋。请问您平时穿什么码？",
    ],
}
PROFILE_BY_LANGUAGE = {
    "en": "Works as a night nurse|Lives in Leeds|Wears size M jackets|Wears UK size 9 boots|Is allergic to wool"
    "|Has nine-year-old twins|Prefers email to phone calls|Wants short, direct answers|Travels by train"
    "|Needs a VAT invoice with every order|Takes deliveries on Saturdays|Dislikes bright colours",
    "zh": "是上夜班的护士|住在杭州|外套穿M码|鞋穿42码|对羊毛过敏|有一对双胞胎|只用微信联系|希望直接说结论"
    "|出行靠火车|每单都要发票|周六收快递|不喜欢亮色",
}


@pytest.mark.parametrize("language", TURN_BY_LANGUAGE)
@pytest.mark.parametrize(("audit_percent", "call_count"), [(0, 1), (100, 2)])
def test_returning_user_costs_one_call_and_at_most_2400_prompt_tokens_with_the_audit(
    api, bot, user, chat_model, language, audit_percent, call_count
):
    bot.audit_percent = audit_percent
    bot.save()
    fact_texts, turn = PROFILE_BY_LANGUAGE[language].split("|"), TURN_BY_LANGUAGE[language]
    for text in fact_texts:
        make_fact(user, text, Kind.IDENTITY)
    get_memory_block(api, conversation_id="c1")
    texts = [f"{turn[number % 2]} ({number})" for number in range(10)]
    run = reflect_operations(api, chat_model, texts, make_operation_payload("add", turn[0], turn[0]), id="c1")

    schemas = [
        json.dumps(request["response_format"], separators=(",", ":")) for request in chat_model.requests
    ]
    assert (get_outcomes(run), len(chat_model.requests)) == (["added"], call_count)
    assert all(text in prompt for text in fact_texts for prompt in chat_model.get_prompts())
    assert sum(count_tokens(*chat_model.get_prompts(), *schemas)) <= 2400
