"""Tests of the endpoint for Dify's External Knowledge API."""

from datetime import UTC, datetime

import pytest
from rest_framework.test import APIClient

from memories.bots import create_bot
from memories.models import ServingTotal, Status
from tests.support.factories import make_card, make_fact

PATH = "dify/retrieval"


@pytest.fixture
def cards(bot):
    details = {"correct_approach": "Ask for the order date", "applicable_scenario": "Late refund"}
    old_timestamp = datetime(2025, 1, 1, tzinfo=UTC)
    return {
        "late": make_card(bot, "Promised a late refund too early", details=details, times_seen=5),
        "fee": make_card(bot, "Quoted the wrong refund fee", "fact_error", occurred_at=old_timestamp),
    }


def retrieve_records(api, query="late refund", top_k=4, threshold=0.0, **body):
    setting = {"top_k": top_k, "score_threshold": threshold}
    body = {"knowledge_id": "shop", "metadata_condition": None} | body
    return api.post(PATH, query=query, retrieval_setting=setting, **body)


def get_record_ids(response):
    assert response.status_code == 200, response.content
    return [record["metadata"]["id"] for record in response.json()["records"]]


def test_records_have_the_format_that_dify_validates(api, cards):
    best, second = retrieve_records(api).json()["records"]
    assert best["content"] == (
        "When: Late refund | Past mistake: Promised a late refund too early | Do: Ask for the order date"
    )
    assert (best["title"], best["metadata"]["times_seen"]) == ("Late refund", 5)
    assert 1 >= best["score"] > second["score"] >= 0
    assert ServingTotal.objects.count() == 2


def test_top_k_and_the_threshold_are_applied(api, cards):
    second = retrieve_records(api).json()["records"][1]
    assert (
        get_record_ids(retrieve_records(api, top_k=1))
        == get_record_ids(retrieve_records(api, threshold=second["score"] + 0.01))
        == [cards["late"].pk]
    )
    assert retrieve_records(api, "bicycle").json() == {"records": []}


def test_only_this_bots_active_cards_are_returned(api, bot, user):
    make_fact(user, "Wants a late refund")
    make_card(bot, "A late refund, unapproved", status=Status.PENDING)
    make_card(bot, "A late refund, expired", expires_at=datetime(2025, 1, 1, tzinfo=UTC))
    make_card(create_bot("other").bot, "A late refund elsewhere")
    match_all = {"conditions": [{"name": "user_id", "comparison_operator": "is not", "value": "x"}]}
    assert (
        get_record_ids(retrieve_records(api, user_id="ann"))
        == get_record_ids(retrieve_records(api, metadata_condition=match_all))
        == []
    )


def test_difys_empty_probe_requests_succeed(api, cards):
    for probe in (
        api.client.generic("POST", f"/api/v1/{PATH}"),
        retrieve_records(api, "", top_k=1, knowledge_id=""),
    ):
        assert (probe.status_code, probe.json()) == (200, {"records": []})


@pytest.mark.parametrize(("header", "code"), [("", 1001), ("Basic abc", 1001), ("Bearer wrong", 1002)])
def test_invalid_key_returns_403_with_difys_error_code(db, header, code):
    response = APIClient().post(f"/api/v1/{PATH}", HTTP_AUTHORIZATION=header)
    assert (response.status_code, response.json()["error_code"]) == (403, code)
    assert response.json()["error_msg"] == response.json()["message"]


def test_knowledge_id_filters_by_issue_type(api, cards):
    assert get_record_ids(retrieve_records(api, knowledge_id="type:fact_error")) == [cards["fee"].pk]
    response = retrieve_records(api, knowledge_id="type:tone")
    assert (response.status_code, response.json()["error_code"]) == (404, 2001)


def make_metadata_condition(*conditions, logical_operator="and"):
    keys = ("name", "comparison_operator", "value")
    return {
        "logical_operator": logical_operator,
        "conditions": [dict(zip(keys, condition, strict=True)) for condition in conditions],
    }


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (("applicable_scenario", "contains", "REFUND"), "late"),
        (("applicable_scenario", "contains", "%"), ""),
        (("applicable_scenario", "not contains", "refund"), "fee"),
        (("issue_type", "start with", "fact"), "fee"),
        ((["issue_type"], "end with", "_error"), "late fee"),
        (("issue_type", "is", "policy_error"), "late"),
        (("issue_type", "is not", "policy_error"), "fee"),
        (("issue_type", "in", ["fact_error", "ambiguity"]), "fee"),
        (("issue_type", "not in", "fact_error, ambiguity"), "late"),
        (("applicable_scenario", "empty", None), "fee"),
        (("applicable_scenario", "not empty", None), "late"),
        (("times_seen", "=", "5"), "late"),
        (("times_seen", "≠", 5), "fee"),
        (("times_seen", ">", 4.5), "late"),
        (("times_seen", "<", 5), "fee"),
        (("times_seen", "≥", 5), "late"),
        (("times_seen", "≤", 5), "late fee"),
        (("last_seen", "before", 1740000000), "fee"),
        (("last_seen", "after", "2025-06-01T00:00:00"), "late"),
        (("author", "is", "x"), ""),
        (("author", "empty", None), "late fee"),
    ],
)
def test_each_of_difys_operators_filters(api, cards, condition, expected):
    assert get_record_ids(retrieve_records(api, metadata_condition=make_metadata_condition(condition))) == [
        cards[name].pk for name in expected.split()
    ]


def test_conditions_combine_and_apply_before_top_k(api, cards):
    def retrieve_ids(condition, **options):
        return get_record_ids(retrieve_records(api, metadata_condition=condition, **options))

    conditions = ("issue_type", "is", "fact_error"), ("times_seen", ">", 1)
    assert retrieve_ids(make_metadata_condition(*conditions)) == []
    assert len(retrieve_ids(make_metadata_condition(*conditions, logical_operator="or"))) == 2
    assert len(retrieve_ids({"logical_operator": None, "conditions": None})) == 2
    assert retrieve_ids(make_metadata_condition(conditions[0]), top_k=1) == [cards["fee"].pk]


@pytest.mark.parametrize(
    "condition",
    [("times_seen", ">", "many"), ("times_seen", "contains", 1), ("issue_type", "is", {}), ("id", "like", 1)],
)
def test_invalid_condition_returns_400_with_its_path(api, cards, condition):
    response = retrieve_records(api, metadata_condition=make_metadata_condition(condition))
    assert response.status_code == 400
    assert response.json()["error_msg"].startswith("metadata_condition.conditions[0]")
