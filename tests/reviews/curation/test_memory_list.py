"""Tests the filters of the memory and card lists, and saved filters."""

from datetime import UTC, datetime

import pytest

from memories.models import EndUser, Flag, Kind, Run, Status
from reviews.models import SavedFilter
from tests.support.factories import make_card, make_fact


@pytest.fixture
def sample_memories(bot, user):
    bot.time_zone = "Asia/Shanghai"
    bot.save()
    run = Run.objects.create(pk=77, bot=bot, user=user, model="small", prompt_version="v2")
    bob = EndUser.objects.create(bot=bot, external_id="bob", consent="granted")
    # Half past midnight on 2 March in Shanghai.
    make_fact(user, "需要增值税发票", Kind.REQUIREMENT, occurred_at=datetime(2025, 3, 1, 16, 30, tzinfo=UTC))
    make_fact(bob, "Likes tents", status=Status.PENDING, confidence=0.4, flags=[Flag.LOW_CONFIDENCE], run=run)
    make_fact(user, "Talked", Kind.REVIEW, tags=["退货"])
    make_card(bot, "Card", "ambiguity")


def get_listed_texts(dashboard, **query):
    return {memory.text for memory in dashboard.get("memories:list", **query).context["page"]}


@pytest.mark.parametrize(
    ("query", "expected_texts"),
    [
        ({"q": "票"}, {"需要增值税发票"}),
        ({"q": "tent"}, {"Likes tents"}),
        ({"q": "tent invoice", "mode": "meaning", "user_id": "bob"}, {"Likes tents"}),
        ({"kind": ["review", "experience"]}, {"Talked", "Card"}),
        ({"status": "pending"}, {"Likes tents"}),
        ({"flag": "low_confidence"}, {"Likes tents"}),
        ({"min_confidence": "0", "max_confidence": "0.4"}, {"Likes tents"}),
        ({"max_confidence": "0"}, set()),
        ({"issue_type": "ambiguity"}, {"Card"}),
        ({"tag": "退货"}, {"Talked"}),
        ({"since": "2025-03-02", "until": "2025-03-02"}, {"需要增值税发票"}),
        ({"until": "2025-03-01"}, set()),
        ({"created_until": "2020-01-01T10:00"}, set()),
        ({"user_id": "ann", "kind": "review"}, {"Talked"}),
        ({"model": "small", "prompt_version": "v2", "run": "77"}, {"Likes tents"}),
        ({"reviewed": "false"}, {"Likes tents"}),
        ({"awaiting_review": "true"}, {"Likes tents"}),
    ],
)
def test_filter_returns_exactly_the_matching_memories(viewer, sample_memories, query, expected_texts):
    assert get_listed_texts(viewer, **query) == expected_texts


@pytest.mark.parametrize(
    "query",
    [{"statsu": "pending"}, {"status": "wating"}, {"reviewed": "no"}, {"run": "9" * 30}, {"q": "a\0"}],
)
def test_invalid_filter_returns_no_memories_and_shows_an_error(viewer, sample_memories, query):
    assert get_listed_texts(viewer, **query) == set()
    assert 'role="alert"' in viewer.get_text("memories:list", **query)


def test_saved_filter_is_shared_and_deleted_with_the_user_it_references(curator, viewer, user):
    curator.client.post(
        curator.build_url("memories:save-filter") + "?user_id=ann&kind=review&q=", {"name": "Ann"}
    )
    assert "?kind=review&amp;user_id=ann" in viewer.get_text("memories:list")
    user.delete()
    assert not SavedFilter.objects.exists()


def test_cards_are_counted_and_filtered_by_issue_type(viewer, bot):
    pending_card = make_card(bot, "Wrong price", "fact_error", status=Status.PENDING)
    make_card(bot, "Wrong size", "fact_error", status=Status.REJECTED)
    make_card(bot, "Wrong window", "policy_error")
    context = viewer.get("cards:list", issue_type="fact_error").context
    assert context["page"].rows == [pending_card]
    assert [counts["total"] if counts else 0 for _, counts in context["issue_type_counts"]] == [1, 0, 1, 0, 0]
