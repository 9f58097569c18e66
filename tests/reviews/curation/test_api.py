"""Tests of the admin API's memory endpoints."""

import pytest

from memories.bots import create_bot
from memories.models import Memory
from tests.support.api_client import ApiClient
from tests.support.chats import get_memory_block
from tests.support.factories import make_card, make_fact


def get_texts(response):
    return [memory["text"] for memory in response.json()["results"]]


def test_create_stores_memories_verbatim_and_returns_them_in_order(admin_api, user):
    record = {"kind": "preference", "text": "Likes tea", "user_id": "ann"}
    response = admin_api.call(
        "post", "memories", [record, {"issue_type": "ambiguity", "text": "Said 'soon'"}, record]
    )
    assert response.status_code == 201
    assert [memory["kind"] for memory in response.json()] == ["preference", "experience", "preference"]
    assert {(memory["status"], memory["reviewed"], memory["confidence"]) for memory in response.json()} == {
        ("active", True, 1)
    }
    assert admin_api.post("memories", **record).json()["evidence"] == []


def test_create_response_equals_the_retrieve_response(admin_api, user):
    review = {
        "kind": "review",
        "user_id": "ann",
        "summary": 'Tab\t, "quotes", {braces}, \\N and 换行\n here',
        "tags": ["NULL", "a,b", "\\"],
        "actions": [{"todo": "Call \\ back"}],
        "occurred_at": "2025-03-01T09:30:00+08:00",
        "expires_at": 4102444800,
    }
    stored = admin_api.post("memories", **review).json()

    assert (stored["text"], stored["tags"]) == (review["summary"], review["tags"])
    assert admin_api.get(f"memories/{stored['id']}").json() == stored


@pytest.mark.parametrize(
    ("invalid_record", "status", "expected_text"),
    [
        ({"kind": "preference", "text": "x", "user_id": "stranger"}, 403, "not allowed review"),
        ({"kind": "preference", "text": "x"}, 400, "[1].user_id"),
        ({"kind": "experience", "text": "x"}, 400, "[1].issue_type"),
        ({"issue_type": "ambiguity", "text": "x", "user_id": "ann"}, 400, "shared"),
    ],
)
def test_one_invalid_record_rejects_the_whole_list(admin_api, user, invalid_record, status, expected_text):
    response = admin_api.call(
        "post", "memories", [{"kind": "identity", "text": "Nurse", "user_id": "ann"}, invalid_record]
    )
    assert (response.status_code, Memory.objects.count()) == (status, 0)
    assert expected_text in response.json()["message"]


def test_pagination_lists_memories_with_equal_timestamps_exactly_once(admin_api, user):
    rows = [
        {"kind": "preference", "text": f"n{index}", "user_id": "ann", "occurred_at": 1740787200}
        for index in range(1050)
    ]
    assert admin_api.call("post", "memories", rows).status_code == 400
    for start in (0, 1000):
        admin_api.call("post", "memories", rows[start : start + 1000])
    listed_texts, url = [], "/api/v1/memories"
    while url:
        page = admin_api.get(url.removeprefix("http://testserver"))
        listed_texts, url = listed_texts + get_texts(page), page.json()["next"]
    assert sorted(listed_texts) == sorted(row["text"] for row in rows)


def test_next_link_keeps_the_filters_and_limit(admin_api, bot, user):
    for index in range(3):
        make_fact(user, f"Fact {index}")
        make_card(bot, f"Card {index}")
    first_page = admin_api.get("memories", kind="preference", limit=2)
    last_page = admin_api.get(first_page.json()["next"].removeprefix("http://testserver"))
    assert (get_texts(first_page), get_texts(last_page)) == (["Fact 2", "Fact 1"], ["Fact 0"])
    assert last_page.json()["next"] is None


@pytest.mark.parametrize(
    "path", ["memories", "changes", "reruns", "findings/vague", "replays", "analytics/cards"]
)
@pytest.mark.parametrize("cursor", ["", "17", "cD0x"])
def test_unsigned_cursor_returns_404(admin_api, path, cursor):
    assert admin_api.get(path, cursor=cursor).status_code == 404


def test_filters_restrict_the_list_and_invalid_filters_return_400(admin_api, bot, user):
    make_fact(user, "用户需要增值税专用发票", status="pending", flags=["vague"])
    make_card(bot, "Gave 60 days")
    for query in (
        {"q": "票"},
        {"user_id": "ann"},
        {"status": "pending"},
        {"flag": "vague"},
        {"kind": "preference"},
    ):
        assert get_texts(admin_api.get("memories", **query)) == ["用户需要增值税专用发票"]
    assert get_texts(admin_api.get("memories", issue_type="policy_error")) == ["Gave 60 days"]
    assert (
        admin_api.get("memories", status="gone").status_code
        == admin_api.get("memories", user="x").status_code
        == 400
    )


def test_decisions_apply_to_the_next_memory_block(admin_api, user):
    memory = make_fact(user, "Likes tea", status="pending")
    path = f"memories/{memory.pk}"
    assert admin_api.post(f"{path}/approve").json()["reviewed"] and "Likes tea" in get_memory_block(admin_api)
    assert admin_api.patch(path, text="Likes oolong").status_code == 200 and "oolong" in get_memory_block(
        admin_api
    )
    stale = admin_api.post(f"{path}/reject", version=1)
    assert (stale.status_code, stale.json()["code"]) == (409, "stale")
    assert stale.json()["message"] == f"Expected version 1 of memory {memory.pk}, found version 3."
    assert (
        admin_api.post(f"{path}/reject").json()["status"] == "rejected" and get_memory_block(admin_api) == ""
    )
    assert admin_api.post(f"{path}/purge").status_code == 200 and admin_api.get(path).status_code == 404


def test_an_edit_cannot_move_a_memory_to_another_user(admin_api, user):
    admin_api.put("users/bo/consent", allow_review=True)
    edited = admin_api.patch(
        f"memories/{make_fact(user, 'Likes tea').pk}", user_id="bo", text="Likes oolong"
    ).json()
    assert (edited["user_id"], edited["text"]) == ("ann", "Likes oolong")


def test_another_bots_admin_key_gets_404(user):
    path, other_api = f"memories/{make_fact(user, 'Likes tea').pk}", ApiClient(create_bot("other").admin_key)
    responses = [
        other_api.get(path),
        other_api.patch(path, text="x"),
        *(other_api.post(f"{path}/{verb}") for verb in ("approve", "reject", "purge")),
    ]
    assert {response.status_code for response in responses} == {404} and get_texts(
        other_api.get("memories")
    ) == []
