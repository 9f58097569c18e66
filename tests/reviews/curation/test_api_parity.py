"""Tests that the admin API offers the dashboard's history, pair and re-run operations."""

import pytest

from memories.models import Kind
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import post_and_reflect
from tests.support.factories import get_servable_texts, make_card, make_fact
from tests.support.jobs import run_queued_jobs


def test_history_records_actor_and_reason_and_a_revision_can_be_reverted(admin_api, bot, user):
    memory = make_fact(user, "Likes tea")
    admin_api.patch(f"memories/{memory.pk}", text="Likes coffee", reason="Asked again")
    edit, creation = admin_api.get(f"memories/{memory.pk}/history").json()["results"]
    assert (edit["before"]["text"], edit["after"]["text"], creation["before"]) == (
        "Likes tea",
        "Likes coffee",
        None,
    )
    assert edit["change"]["reason"] == "Asked again" and edit["change"]["actor"].startswith("hs_admin_")
    assert "text_key" not in edit["before"]

    assert admin_api.post(f"memories/{memory.pk}/revert", revision=edit["id"], version=1).status_code == 409
    other = make_fact(user, "Sails")
    assert admin_api.post(f"memories/{other.pk}/revert", revision=edit["id"]).status_code == 404
    assert admin_api.post(f"memories/{memory.pk}/revert", revision=edit["id"]).json()["text"] == "Likes tea"


def test_change_can_be_undone_once_and_a_purge_cannot_be_undone(admin_api, bot, user):
    memory = make_fact(user, "Likes tea")
    admin_api.post(f"memories/{memory.pk}/reject")
    change_id = admin_api.get("changes", limit=1).json()["results"][0]["id"]
    assert admin_api.get(f"changes/{change_id}/revisions").json()["results"][0]["memory"] == memory.pk
    assert admin_api.post(f"changes/{change_id}/undo").json()["undoes"] == change_id
    assert get_servable_texts(bot, user) == {"Likes tea"}
    assert admin_api.post(f"changes/{change_id}/undo").status_code == 409

    admin_api.post(f"memories/{memory.pk}/purge")
    assert admin_api.post(f"changes/{bot.changes.latest('pk').pk}/undo").status_code == 400


def test_expire_takes_effect_now_or_at_the_given_time(admin_api, bot, user):
    due_now, due_later = (make_fact(user, text, Kind.FOLLOW_UP) for text in ("Call back", "Send invoice"))
    admin_api.post(f"memories/{due_now.pk}/expire")
    admin_api.post(f"memories/{due_later.pk}/expire", at="2199-01-01T00:00:00Z")
    assert get_servable_texts(bot, user) == {"Send invoice"}


def test_only_a_card_can_be_retyped(admin_api, bot, user):
    card, preference = make_card(bot, "Promised cash"), make_fact(user, "Likes tea")
    assert (
        admin_api.post(f"memories/{card.pk}/retype", issue_type="ambiguity").json()["issue_type"]
        == "ambiguity"
    )
    assert admin_api.post(f"memories/{preference.pk}/retype", issue_type="ambiguity").status_code == 400


@pytest.mark.parametrize(
    ("endpoint", "body", "expected_texts"),
    [
        ("keep-both", {}, {"Likes tea", "Likes green tea"}),
        ("settle", {"keep": "older"}, {"Likes tea"}),
        ("settle", {"keep": "newer"}, {"Likes green tea"}),
        ("settle", {"keep": "neither"}, set()),
        ("merge", {}, {"Likes green tea"}),
        ("merge", {"text": "Likes tea, mostly green"}, {"Likes tea, mostly green"}),
    ],
)
def test_pair_is_resolved_in_one_change(admin_api, bot, user, endpoint, body, expected_texts):
    older = make_fact(user, "Likes tea")
    newer = make_fact(user, "Likes green tea", status="pending", flags=["duplicate"], similar_to=older)
    stale = admin_api.post(f"memories/{newer.pk}/{endpoint}", other_version=9, **body)
    assert stale.status_code == 409
    assert stale.json()["message"] == f"Expected version 9 of memory {older.pk}, found version 1."
    assert (
        admin_api.post(f"memories/{older.pk}/{endpoint}", **body).status_code == 400
    )  # it has no counterpart

    result = admin_api.post(f"memories/{newer.pk}/{endpoint}", **body).json()
    assert get_servable_texts(bot, user) == expected_texts
    admin_api.post(f"changes/{result['change_id']}/undo")
    assert get_servable_texts(bot, user) == {"Likes tea"}


def test_rerun_proposals_are_previewed_and_applied_by_id_or_all(admin_api, bot, user, chat_model):
    chat_model.queue_replies(
        "notes",
        make_notes_reply(make_fact_payload("Keeps bees", "I keep bees")),
        make_notes_reply(make_fact_payload("Sails", "I sail")),
    )
    post_and_reflect(admin_api, "I keep bees. I sail.", id="c1")
    response = admin_api.post("reruns", conversation_ids=["c1"], guidance="Mind hobbies.")
    path = f"reruns/{response.json()['id']}"
    assert response.status_code == 202 and response.json()["progress"]["busy"]
    run_queued_jobs()
    unsupported, added = admin_api.get(f"{path}/items").json()["results"]
    assert (added["outcome"], added["text"], unsupported["outcome"]) == ("added", "Sails", "unsupported")

    assert admin_api.post(f"{path}/apply").status_code == 400
    admin_api.post(f"{path}/apply", item_ids=[])
    assert get_servable_texts(bot, user) == {"Keeps bees"}
    admin_api.post(f"{path}/apply", item_ids=[added["id"]])
    assert get_servable_texts(bot, user) == {"Keeps bees", "Sails"}
    assert not any(admin_api.post(f"{path}/apply", all=True).json()["progress"]["unapplied"].values())
    assert get_servable_texts(bot, user) == {"Sails"}


@pytest.mark.parametrize("format", ["json", "multipart"])
def test_rerun_of_all_conversations_requires_explicit_empty_filters(admin_api, bot, chat_model, format):
    post_and_reflect(admin_api, "I keep bees.")
    assert admin_api.call("post", "reruns", {"model": "scripted"}, format=format).status_code == 400
    for body in ({"filters": {"stat": "failed"}}, {"conversation_ids": []}, {"conversation_ids": ["nope"]}):
        assert admin_api.post("reruns", **body).status_code == 400
    assert not bot.reruns.exists()
    assert admin_api.post("reruns", filters={}).json()["total"] == 1
