"""Tests of the recall and search endpoints."""

from urllib.parse import urlencode

import pytest

from memories import changes
from memories.consent import set_consent
from memories.models import EndUser, Kind, Serving
from tests.support.factories import make_card, make_change, make_fact, to_queryset


@pytest.fixture
def fact(user):
    return make_fact(user, "Wants any refund as a voucher")


@pytest.fixture
def card(bot):
    return make_card(bot, "Promised a cash refund", details={"correct_approach": "Offer store credit"})


def get_ids(items):
    return [item["id"] for item in items]


def test_recall_returns_the_block_and_its_memories_and_logs_servings(api, bot, user, fact, card):
    result = api.post("recall", user_id="ann", query="refund", conversation_id="c1").json()

    assert "- Wants any refund as a voucher\n" in result["block"]
    assert 0 < result["tokens"] <= 800
    assert [(memory["id"], memory["layer"]) for memory in result["memories"]] == [
        (fact.pk, "profile"),
        (card.pk, "experience"),
    ]
    servings = Serving.objects.filter(user=user, conversation_digest=bot.compute_digest("conversation", "c1"))
    assert {row.memory for row in servings} == {fact, card}


def test_recall_text_accepts_form_data_with_blank_fields(api, fact):
    form = urlencode(
        {"user_id": "ann", "query": 'the 27" screen\nis dead', "max_tokens": "", "allow_review": ""}
    )

    response = api.call("post", "recall.txt", form, content_type="application/x-www-form-urlencoded")

    assert response["Content-Type"] == "text/plain; charset=utf-8"
    assert fact.text in response.text
    assert response.text == api.post("recall", user_id="ann").json()["block"]


def test_allow_review_false_returns_only_cards_and_logs_no_identifier(api, fact, card):
    result = api.post(
        "recall", user_id="ann", query="refund", conversation_id="c1", allow_review=False
    ).json()

    assert get_ids(result["memories"]) == [card.pk]
    assert list(Serving.objects.values_list("user", "conversation_digest")) == [(None, None)]


def test_unknown_user_gets_cards_and_is_not_created(api, card):
    result = api.post("recall", user_id="nobody", query="refund", allow_review=True).json()

    assert get_ids(result["memories"]) == [card.pk]
    assert not EndUser.objects.exists()


@pytest.mark.parametrize(
    "deactivate",
    [
        lambda fact: changes.reject_memories(to_queryset(fact), make_change(fact.bot)),
        lambda fact: changes.purge_memories(to_queryset(fact), make_change(fact.bot, reason="asked")),
        lambda fact: set_consent(fact.bot, "ann", allow_review=False, actor="tester"),
    ],
    ids=["rejected", "purged", "consent withdrawn"],
)
def test_deactivated_memory_is_absent_from_the_next_response(api, fact, deactivate):
    def get_served_ids():
        body = {"user_id": "ann", "query": "voucher"}
        return get_ids(
            api.post("recall", **body).json()["memories"] + api.post("search", **body).json()["results"]
        )

    assert get_served_ids() == [fact.pk, fact.pk]
    deactivate(fact)
    assert get_served_ids() == []


def test_search_filters_and_limits(api, user, fact, card):
    review = make_fact(user, "Asked about a refund", Kind.REVIEW, tags=["billing"])

    def search_ids(**fields):
        return set(
            get_ids(api.post("search", **{"query": "refund", "user_id": "ann"} | fields).json()["results"])
        )

    assert search_ids() == search_ids(thorough=True) == {fact.pk, card.pk, review.pk}
    assert (
        search_ids(user_id="") == search_ids(user_id="nobody") == search_ids(kind="experience") == {card.pk}
    )
    assert (
        search_ids(kind="preference, review")
        == search_ids(kind=["preference", "review"])
        == {fact.pk, review.pk}
    )
    assert search_ids(tag="billing") == {review.pk}
    assert search_ids(until="2001-01-01T00:00") == search_ids(min_score=1) == set()
    assert len(search_ids(limit=2)) == 2


@pytest.mark.parametrize(
    ("path", "body", "expected_text"),
    [
        ("recall", {"query": "hi"}, "user_id"),
        ("recall.txt", {"user_id": "{{#sys.user_id#}}"}, "not filled in"),
        ("recall", {"user_id": "ann", "max_tokens": -1}, "max_tokens"),
        ("recall", {"user_id": "ann", "query": "x" * 100_001}, "100000"),
        ("search", {}, "query"),
        ("search", {"query": "hi", "kind": "fact"}, "kind"),
        ("search", {"query": "hi", "limit": 0}, "limit"),
    ],
)
def test_invalid_request_returns_400_naming_the_cause(api, path, body, expected_text):
    response = api.post(path, **body)

    assert response.status_code == 400
    assert expected_text in response.json()["message"]


@pytest.mark.parametrize(
    "query", ["好\\u0000的\\ud83d", "\\u0000", " ", "' OR 1=1 --%s", "字" * 100_000], ids=range(5)
)
def test_unusual_query_text_returns_200(local_model, api, fact, query):
    for path in ("recall", "search"):
        body = f'{{"user_id": "ann", "query": "{query}"}}'
        assert api.call("post", path, body, content_type="application/json").status_code == 200
