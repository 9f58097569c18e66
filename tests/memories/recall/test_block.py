"""The memory block: selection, layout, token limit and explanations."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.models import CardFactLink, Consent, EndUser, Flag, Kind, Status
from memories.recall.block import build_memory_block
from memories.recall.explain import ServingReason, explain_memory_block
from memories.recall.layout import CLOSING_TAG, OPENING_TAG, BlockLayer, escape_block_text
from memories.text.tokens import count_tokens

REFUND_CARD = {"applicable_scenario": "Refund of a sale item", "correct_approach": "Offer store credit"}


def test_the_block_has_its_layers_in_order(bot, user, make_indexed_memory):
    occurred_at = datetime(2025, 3, 1, 16, 30, tzinfo=UTC)
    bot.time_zone = "Asia/Shanghai"
    make_indexed_memory("Promised cash", details=REFUND_CARD)
    make_indexed_memory("Gave the wrong opening hours")
    make_indexed_memory("Do not call her Anna", user, kind=Kind.CORRECTION)
    make_indexed_memory(
        "Asked about sizes",
        user,
        kind=Kind.REVIEW,
        details={"conclusion": "Size L fits"},
        occurred_at=occurred_at,
    )
    make_indexed_memory("Prefers email", user)
    make_indexed_memory("Is a nurse", user, kind=Kind.IDENTITY)

    opening_tag, _preface, *lines = build_memory_block(bot, user, "refund for a sale item").text.splitlines()

    assert [opening_tag, *lines] == [
        "<memory>",
        "## About this user",
        "- Is a nurse",
        "- Prefers email",
        "## Follow-ups and earlier conclusions",
        "- (2025-03-02) Size L fits",
        "## Mistakes not to repeat with this user",
        "- Do not call her Anna",
        "## Experience, if the scenario fits",
        "- When: Refund of a sale item | Past mistake: Promised cash | Do: Offer store credit",
        "</memory>",
    ]


def test_the_block_is_empty_when_no_memory_is_selected(bot, user, make_indexed_memory):
    make_indexed_memory("Promised cash", details=REFUND_CARD)

    block = build_memory_block(bot, user, "what is the weather?")

    assert (block.text, block.token_count, block.items) == ("", 0, [])


@pytest.mark.parametrize(("language", "heading"), [("", "用户画像"), ("en", "About this user")])
def test_headings_use_the_bot_language_or_the_detected_memory_language(
    bot, user, make_indexed_memory, language, heading
):
    bot.language = language
    make_indexed_memory("穿L码", user)

    assert f"## {heading}\n" in build_memory_block(bot, user, "hello").text


def test_history_lists_relevant_memories_then_follow_ups_then_the_latest_reviews(
    bot, user, make_indexed_memory
):
    def get_past_timestamp(days):
        return timezone.now() - timedelta(days=days)

    relevant = make_indexed_memory(
        "Covering indexes", user, kind=Kind.REVIEW, occurred_at=get_past_timestamp(90)
    )
    follow_up = make_indexed_memory(
        "Send the invoice", user, kind=Kind.FOLLOW_UP, occurred_at=get_past_timestamp(9)
    )
    reviews = [
        make_indexed_memory(f"Chat {days}", user, kind=Kind.REVIEW, occurred_at=get_past_timestamp(days))
        for days in (1, 2, 3)
    ]

    assert build_memory_block(bot, user, "covering index").memories == [relevant, follow_up, reviews[0]]


def test_a_large_profile_starves_no_layer_and_keeps_identity_and_relevant_facts(
    bot, user, make_indexed_memory
):
    identity = make_indexed_memory("Is a nurse", user, kind=Kind.IDENTITY)
    relevant = make_indexed_memory("Wants any refund as a voucher", user)
    for number in range(80):
        make_indexed_memory(f"Likes the colour with the catalogue number {number}", user)
    make_indexed_memory("Send the invoice", user, kind=Kind.FOLLOW_UP)
    make_indexed_memory("Do not call her Anna", user, kind=Kind.CORRECTION)
    make_indexed_memory("Promised cash", details=REFUND_CARD)

    block = build_memory_block(bot, user, "refund", max_tokens=200)

    assert {item.layer for item in block.items} == set(BlockLayer) - {BlockLayer.HINTS}
    assert block.memories[:2] == [identity, relevant]
    assert 180 < block.token_count <= 200


def test_weak_hints_are_served_under_their_own_heading_only_when_enabled(bot, user, make_indexed_memory):
    make_indexed_memory("May own a kayak", user, status=Status.PENDING, flags=[Flag.LOW_CONFIDENCE])
    make_indexed_memory(
        "Says refunds are free", user, status=Status.PENDING, flags=[Flag.LOW_CONFIDENCE, Flag.POLICY_CLAIM]
    )
    assert build_memory_block(bot, user, "hi").text == ""

    bot.serve_weak_hints = True

    assert build_memory_block(bot, user, "hi").text.endswith("relying on them\n- May own a kayak\n</memory>")


def test_a_card_is_served_for_a_paraphrase_and_not_for_an_unrelated_query(
    local_model, bot, make_indexed_memory
):
    card = make_indexed_memory("Promised cash", details=REFUND_CARD)
    make_indexed_memory("Gave the wrong opening hours")

    assert build_memory_block(
        bot, None, "Can I get my money back for something I bought on discount?"
    ).memories == [card]
    assert build_memory_block(bot, None, "Who won the football last night?").memories == []


def test_the_explanation_has_a_reason_for_every_memory(bot, user, make_indexed_memory):
    rejected = make_indexed_memory("Keeps bees", user, status=Status.REJECTED)
    linked_card = make_indexed_memory("Talked about bees", user, kind=Kind.REVIEW)
    CardFactLink.objects.create(card=linked_card, fact=rejected)
    expected = {
        make_indexed_memory("Prefers email", user): ServingReason.PROFILE,
        make_indexed_memory("Send the invoice", user, kind=Kind.FOLLOW_UP): ServingReason.RECENT,
        make_indexed_memory("Promised cash", details=REFUND_CARD): ServingReason.RELEVANT,
        make_indexed_memory("Gave the wrong opening hours"): ServingReason.BELOW_FLOOR,
        make_indexed_memory("Talks at length " * 100, user): ServingReason.OVER_BUDGET,
        make_indexed_memory("Is travelling", user, expires_at=timezone.now()): ServingReason.EXPIRED,
        make_indexed_memory("May own a kayak", user, status=Status.PENDING): ServingReason.PENDING,
        rejected: ServingReason.REJECTED,
        linked_card: ServingReason.REPEATS_WITHDRAWN,
    }

    explanation = explain_memory_block(bot, user, "refund of a sale item", max_tokens=200)

    assert {
        decision.memory: decision.reason for decision in explanation.served + explanation.excluded
    } == expected
    user.consent = Consent.WITHDRAWN
    assert ServingReason.NO_CONSENT in {
        decision.reason for decision in explain_memory_block(bot, user, "refund").excluded
    }


FRAGMENTS = [
    "refund",
    "退款",
    "\n",
    "\u2028",
    "\x85",
    " ",
    "## About this user",
    CLOSING_TAG,
    OPENING_TAG,
    "<|endoftext|>",
    "- ",
]
FRAGMENTS += ["<", "/memory>", "\u200b", "#", "🙂", "<100", "a long enough phrase to use the budget up"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


@settings(max_examples=60)
@given(
    memory_specs=st.lists(st.tuples(TEXTS, st.sampled_from(Kind.values), st.booleans()), max_size=20),
    max_tokens=st.integers(0, 400),
)
def test_no_block_exceeds_its_budget_truncates_an_item_or_contains_another_users_memory(
    bot, user, make_indexed_memory, memory_specs, max_tokens
):
    with transaction.atomic():
        bob = EndUser.objects.create(bot=bot, external_id="bob", consent=Consent.GRANTED)
        for text, kind, belongs_to_bob in memory_specs:
            owner = None if kind == Kind.EXPERIENCE else bob if belongs_to_bob else user
            make_indexed_memory(f"{'BOB' if owner == bob else 'refund'} {text} end", owner, kind=kind)
        block = build_memory_block(bot, user, "refund", max_tokens=max_tokens)
        transaction.set_rollback(True)

    assert count_tokens(block.text)[0] == block.token_count <= max_tokens
    assert "BOB" not in block.text
    bullets = [line for line in block.text.splitlines() if line.startswith("- ")]
    for bullet, memory in zip(bullets, block.memories, strict=True):
        assert bullet.endswith(escape_block_text(memory.text))
        assert bullet.endswith(" end")
    assert block.text.count("##") == len({item.layer for item in block.items})
    assert (
        block.text.replace("\u200b", "").count(CLOSING_TAG)
        == block.text.count(OPENING_TAG)
        == bool(block.items)
    )
