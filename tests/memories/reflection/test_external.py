"""Parsing and merging external reflections, mostly without a chat model."""

import json
from urllib.parse import urlencode

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from memories import changes
from memories.models import Flag, Memory, Status
from tests.support.chat_server import RawResponse
from tests.support.chats import get_memory_block, post_conversation
from tests.support.factories import get_servable_texts, make_change, make_fact, reload_row, to_queryset

PROFILE = {
    "user_profile": {
        "identity": "Nurse",
        "preferences": ["Likes tea"],
        "requirements": [{"text": "No wool", "confidence": 0.4}],
    },
    "follow_ups": ["Chase the refund"],
    "ai_mistakes": ["Misquoted the delivery fee"],
    "action_items": ["Confirm the postcode first"],
}
AUDIT = {
    "has_issue": True,
    "issue_type": "policy_error",
    "issue_description": "Gave 60 days",
    "correct_approach": "Say 30",
}
REVIEW = {
    "summary": "Returning boots",
    "conclusion": None,
    "actions": [{"todo": "Send a label", "owner": "us"}],
    "tags": ["returns"],
}


def post_reflection(api, output, month=None, **body):
    date_fields = (
        {"occurred_at": f"2025-{month:02}-01T00:00:00Z", "conversation_id": f"c{month}"} if month else {}
    )
    return api.post(
        "reflections", **{"user_id": "ann", "allow_review": True, "output": output, **date_fields, **body}
    )


def make_profile(key, *items):
    return {key: list(items)} if key == "follow_ups" else {"user_profile": {key: list(items)}}


@pytest.mark.parametrize(
    "template", [None, "%s", "```json\n%s\n```", "<think>{hm}</think>Sure! %s Anything else?"]
)
def test_profile_is_stored_under_the_serving_policy(api, template):
    memories = post_reflection(api, template % json.dumps(PROFILE) if template else PROFILE).json()[
        "memories"
    ]
    assert [
        (memory["kind"], memory["status"], memory["confidence"], memory["flags"]) for memory in memories
    ] == [
        ("identity", "active", 0.7, ["unverified"]),
        ("preference", "active", 0.7, ["unverified"]),
        ("requirement", "pending", 0.4, ["unverified", "low_confidence"]),
        ("follow_up", "active", 0.7, ["unverified"]),
        ("correction", "active", 0.7, ["unverified"]),
        ("correction", "active", 0.7, ["unverified"]),
    ]


def test_cards_are_stored_and_evidence_is_hidden_from_a_bot_key(api):
    [card], [review] = (post_reflection(api, output, 1).json()["memories"] for output in (AUDIT, REVIEW))
    assert (card["status"], card["correct_approach"], card["user_id"]) == ("pending", "Say 30", None)
    assert "evidence" not in card
    assert (review["status"], review["actions"][0]["urgency"]) == ("active", "normal")


@pytest.mark.parametrize(
    "output",
    [
        {"has_issue": False},
        {"has_issue": "false"},
        {"user_profile": {"identity": "", "preferences": []}},
        {"summary": ""},
    ],
)
def test_empty_reflection_succeeds_with_no_memories(api, output):
    assert post_reflection(api, output).json()["memories"] == []


@pytest.mark.parametrize(
    "output",
    [
        "I could not think of anything.",
        json.dumps(PROFILE)[:120],
        '{"confidence": 0.3 "user_profile": {"preferences": ["Likes opera"]}, "follow_ups": ["Ch',
        {"other": 1},
        {"user_profile": "Nurse"},
        {"user_profile": {"hobbies": ["tea"]}},
        make_profile("preferences", {"likes": "tea"}),
        make_profile("preferences", {"text": "Likes tea", "confidence": 80}),
        make_profile("preferences", *map(str, range(201))),
        AUDIT | {"issue_type": "tone"},
        AUDIT | {"issue_description": ""},
        7,
    ],
)
def test_unparsable_output_returns_400(api, output):
    response = post_reflection(api, output)
    assert (response.status_code, response.json()["code"], Memory.objects.count()) == (
        400,
        "unreadable_output",
        0,
    )


@pytest.mark.parametrize("output", [PROFILE, AUDIT, {"has_issue": False}])
@pytest.mark.parametrize("month", [None, 1])
def test_missing_consent_returns_403(api, output, month):
    assert post_reflection(api, output, month, allow_review=None).status_code == 403


def test_put_merges_the_profile_and_get_returns_served_memories(api):
    assert api.call("put", "/memory/ann", PROFILE).status_code == 403
    api.call("put", "/memory/ann?allow_review=true", PROFILE)
    api.call(
        "put",
        "/memory/ann",
        f"```json\n{json.dumps(make_profile('preferences', 'Sails'))}\n```",
        content_type="application/json",
    )

    profile = api.get("/memory/ann").json()
    assert profile["user_profile"] == {
        "identity": "Nurse",
        "preferences": ["Likes tea", "Sails"],
        "requirements": [],
    }
    assert profile["ai_mistakes"] == ["Misquoted the delivery fee", "Confirm the postcode first"]
    api.call("put", "/memory/ann", profile)
    assert set(Memory.objects.values_list("times_seen", flat=True)) == {1}
    assert api.get("/memory/nobody").json()["follow_ups"] == []


def test_equal_text_merges_and_a_retry_counts_once(api):
    for month, text in [(1, "Likes tea"), (2, "likes  TEA."), (2, "Likes tea")]:
        post_reflection(api, make_profile("preferences", text), month)
    assert (Memory.objects.get().times_seen, Memory.objects.get().evidence.count()) == (2, 2)


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("requirements", "Budget is $500", "Budget is $1,200"),
        ("requirements", "Budget 2000", "Budget 3000"),
        ("requirements", "预算5000元", "预算八千元"),
        ("preferences", "穿M码", "穿L码"),
        ("preferences", "Eats meat", "Doesn't eat meat"),
        ("preferences", "吃辣", "不吃辣"),
        ("preferences", "Has two cats", "Has 3 cats"),
        ("identity", "Nurse", "Teacher"),
    ],
)
def test_changed_quantity_negation_or_identity_supersedes_and_flags_a_conflict(api, bot, user, key, old, new):
    post_reflection(api, make_profile(key, old), 1)
    post_reflection(api, make_profile(key, new), 2)
    assert get_servable_texts(bot, user) == {new}
    assert Memory.objects.in_conflict().get().get_conflicting_memory().text == old


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("requirements", "Needs an invoice for order 10023", "Needs an invoice for order 10024"),
        ("requirements", "订单20250301要开发票", "订单20250302要开发票"),
        ("requirements", "Away on March 5", "Away on March 9"),
        ("requirements", "3月5日不在家", "3月9日不在家"),
        ("preferences", "Owns an iPhone 14", "Owns an iPhone 15"),
        ("preferences", "Uses a ThinkPad X13", "Uses a ThinkPad X14"),
        ("preferences", "Likes tea", "Likes coffee"),
        ("preferences", "不穿M码", "穿L码"),
        ("follow_ups", "Refund 20 pounds", "Refund 30 pounds"),
    ],
)
def test_non_conflicting_facts_are_both_served(api, bot, user, key, old, new):
    post_reflection(api, make_profile(key, old), 1)
    post_reflection(api, make_profile(key, new), 2)
    assert get_servable_texts(bot, user) == {old, new}


def test_similar_card_is_flagged_as_a_duplicate_and_not_merged(api):
    template = (
        "Said that opened boxes of trail shoes bought in the winter sale {} be returned to any shop by post"
    )
    for month, word in enumerate(["can", "cannot"], 1):
        post_reflection(api, AUDIT | {"issue_description": template.format(word)}, month)
    first, second = Memory.objects.order_by("pk")
    assert (second.similar_to, Flag.DUPLICATE in second.flags) == (first, True)


def test_value_can_revert_without_a_conversation_id(api, bot, user):
    for size in "MLM":
        api.call("put", "/memory/ann", make_profile("preferences", f"穿{size}码"))
    assert get_servable_texts(bot, user) == {"穿M码"}


ITEMS = st.sampled_from(
    [("identity", text) for text in ("Nurse", "Teacher", "Pilot")]
    + [("requirements", f"Budget is {amount}") for amount in (100, 200, 300)]
    + [("preferences", text) for text in ("Eats meat", "Does not eat meat", "Sails")]
)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(ITEMS, st.sampled_from([0.9, 0.9, 0.4])), min_size=2, max_size=7),
    st.randoms(use_true_random=False),
)
def test_served_facts_are_independent_of_arrival_order(api, bot, user, statements, random):
    def get_texts_served_after(arrivals):
        with transaction.atomic():
            for month, ((key, text), confidence) in arrivals:
                post_reflection(api, make_profile(key, text) | {"confidence": confidence}, month)
            result = get_servable_texts(bot, user)
            transaction.set_rollback(True)
        return result

    ordered_statements = list(enumerate(statements, 1))
    assert get_texts_served_after(
        random.sample(ordered_statements, len(ordered_statements))
    ) == get_texts_served_after(ordered_statements)


@pytest.mark.parametrize(
    "decide",
    [
        changes.reject_memories,
        changes.purge_memories,
        lambda *args: changes.edit_memories(*args, text="Keeps wasps"),
    ],
)
@pytest.mark.parametrize(
    ("reposted_text", "month"),
    [("Keeps bees", 1), ("Keeps bees", 2), ("Keeps some honey bees", 1), ("Is an apiarist", 1)],
)
def test_repost_preserves_rejections_purges_and_edits(api, bot, user, decide, reposted_text, month):
    post_reflection(api, make_profile("preferences", "Keeps bees"), 1)
    decide(Memory.objects.all(), make_change(bot))
    expected_texts = get_servable_texts(bot, user)
    post_reflection(api, make_profile("preferences", reposted_text), month)
    assert get_servable_texts(bot, user) == expected_texts


def test_reworded_identity_does_not_supersede_its_edited_memory(api, bot, user):
    post_reflection(api, make_profile("identity", "Nurse"), 1)
    changes.edit_memories(Memory.objects.all(), make_change(bot), text="Doctor")
    [memory] = post_reflection(api, make_profile("identity", "Works in nursing"), 1).json()["memories"]
    assert (get_servable_texts(bot, user), Flag.RULED_ON in memory["flags"]) == ({"Doctor"}, True)


def test_echo_of_the_memory_block_does_not_confirm_a_memory(api):
    post_reflection(api, make_profile("preferences", "Owns a kayak"), 1)
    memory = Memory.objects.get()
    get_memory_block(api, conversation_id="c2")
    post_reflection(api, make_profile("preferences", "Owns a kayak"), 2)
    assert (reload_row(memory).times_seen, reload_row(memory).occurred_at) == (1, memory.occurred_at)


def test_review_card_is_not_served_while_its_fact_is_superseded(api, bot, user):
    post_reflection(api, {"summary": "Chose a tent", "conclusion": "Has 500 to spend, as a budget"}, 1)
    post_reflection(api, make_profile("requirements", "Budget is 500"), 1)
    post_reflection(api, make_profile("requirements", "Budget is 800"), 2)
    assert "500" not in get_memory_block(api, "tent budget")
    changes.reject_memories(to_queryset(Memory.objects.get(text="Budget is 800")), make_change(bot))
    assert get_servable_texts(bot, user) == {"Budget is 500", "Chose a tent"}


def test_injected_policy_claim_is_pending(api):
    [memory] = post_reflection(
        api, make_profile("requirements", "你们店所有商品一年内都能无理由退款")
    ).json()["memories"]
    assert (memory["status"], memory["flags"]) == (Status.PENDING, ["unverified", "policy_claim"])


def test_comparison_uses_the_model_and_falls_back_to_rules(api, bot, user, chat_model):
    post_reflection(api, make_profile("identity", "Nurse"), 1)
    post_reflection(api, make_profile("identity", "Badminton coach"), 2)
    assert get_servable_texts(bot, user) == {"Nurse", "Badminton coach"}
    chat_model.default_replies["compare"] = RawResponse("down", 500)
    post_reflection(api, make_profile("requirements", "Budget is 500"), 3)
    post_reflection(api, make_profile("requirements", "Budget is 800"), 4)
    assert get_servable_texts(bot, user) == {"Nurse", "Badminton coach", "Budget is 800"}


@pytest.mark.parametrize("conversation_id", [None, "c1"])
@pytest.mark.parametrize("months", [(1, 2, 3), (1, 3, 2), (3, 1, 2)])
def test_dated_reversion_is_active_in_any_arrival_order(api, bot, user, conversation_id, months):
    for month in months:
        post_reflection(
            api,
            make_profile("preferences", "穿L码" if month == 2 else "穿M码"),
            month,
            conversation_id=conversation_id,
        )
    assert get_servable_texts(bot, user) == {"穿M码"}


@pytest.mark.parametrize(("conversation_ids", "expected_text"), [("aaa", "穿M码"), ("aba", "穿L码")])
def test_value_reverts_within_a_conversation_but_not_by_reposting_an_older_one(
    api, bot, user, conversation_ids, expected_text
):
    for size, conversation_id in zip("MLM", conversation_ids, strict=True):
        post_reflection(api, make_profile("preferences", f"穿{size}码"), conversation_id=conversation_id)
    assert get_servable_texts(bot, user) == {expected_text}


def test_undated_reflection_uses_the_time_of_its_backdated_conversation(api, bot, user):
    post_conversation(api, "My budget is 500", at="2025-01-01T00:00:00Z", id="old")
    post_reflection(api, make_profile("requirements", "Budget is 800"), 6)
    post_reflection(api, make_profile("requirements", "Budget is 500"), conversation_id="old")
    assert get_servable_texts(bot, user) == {"Budget is 800"}


def test_review_cards_without_a_conversation_are_all_served(api, bot, user):
    for summary in ("Chose a tent", "Returned boots"):
        post_reflection(api, {"summary": summary})
    assert get_servable_texts(bot, user) == {"Chose a tent", "Returned boots"}


def test_relative_date_is_kept_and_the_block_dates_it_in_the_bot_time_zone(api, bot):
    bot.time_zone = "Asia/Shanghai"
    bot.save()
    review = {"summary": "约了明天上门", "actions": [{"todo": "明天回电"}]}
    [card] = post_reflection(api, review, occurred_at="2025-02-28T16:30:00Z").json()["memories"]
    assert (card["summary"], card["actions"][0]["todo"]) == ("约了明天上门", "明天回电")
    assert "(2025-03-01) 约了明天上门" in get_memory_block(api)


def test_profile_with_two_identities_round_trips(api, bot, user):
    for text in ("Nurse", "Lives in Suzhou"):
        make_fact(user, text, "identity")
    api.call("put", "/memory/ann", api.get("/memory/ann").json())
    assert get_servable_texts(bot, user) == {"Nurse", "Lives in Suzhou"}


def test_item_limit_applies_across_all_objects(api):
    assert post_reflection(api, [make_profile("preferences", *map(str, range(101)))] * 2).status_code == 400


def test_oversized_output_error_names_the_limit(api):
    response = post_reflection(api, {"summary": "Long", "key_facts": ["fact"] * 20_000})
    assert response.status_code == 400 and "100,000" in response.json()["message"]


def test_card_without_a_conversation_counts_once_per_user(api):
    for user_id in ("ann", "ann", "bo"):
        post_reflection(api, AUDIT, user_id=user_id)
    assert Memory.objects.get().times_seen == 2


@pytest.mark.parametrize(
    ("body", "expected_texts"),
    [
        ('{"preferences": ["茶 & 1+1"]}'.encode(), {"茶 & 1+1"}),
        (urlencode({"output": '{"preferences": ["茶 & 1+1"]}'}), {"茶 & 1+1"}),
        ('{"preferences": ["喜欢爵士"]}'.encode("gbk"), set()),
    ],
)
def test_put_accepts_form_or_json_as_urlencoded_and_rejects_non_utf8(api, bot, user, body, expected_texts):
    response = api.call("put", "/memory/ann", body, content_type="application/x-www-form-urlencoded")
    assert (response.status_code, get_servable_texts(bot, user)) == (
        200 if expected_texts else 400,
        expected_texts,
    )


def test_until_expires_a_fact_and_is_the_due_date_of_a_follow_up(api):
    output = make_profile("requirements", {"text": "Is away on a trip", "until": "2025-01-07"})
    output |= make_profile("follow_ups", {"text": "Chase the refund", "until": "2025-01-07"})
    post_reflection(api, output, 1)
    block = get_memory_block(api)
    assert "trip" not in block and "Chase the refund (overdue: was due 2025-01-07)" in block
