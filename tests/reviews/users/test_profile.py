"""Tests the user list, profile, timeline and memory block preview."""

import pytest
from django.utils import timezone

from memories import changes
from memories.models import EndUser, Kind, Status
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import get_memory_block, post_and_reflect
from tests.support.factories import get_servable_texts, make_change, make_fact, reload_row, to_queryset


@pytest.mark.parametrize("query", ["AN", "小周"])
def test_user_search_matches_id_or_identity(viewer, bot, user, query):
    EndUser.objects.create(bot=bot, external_id="bob")
    make_fact(user, "叫我小周", Kind.IDENTITY)
    assert viewer.get("users:list", q=query).context["page"].rows == [user]


def test_profile_groups_superseded_and_expired_facts_separately(viewer, user):
    make_fact(user, "Nurse", Kind.IDENTITY)
    make_fact(user, "Maybe likes red", status=Status.PENDING)
    make_fact(user, "Size M", status=Status.SUPERSEDED)
    make_fact(user, "Away", expires_at=timezone.now())
    groups = viewer.get("users:profile", user.pk).context["groups"]
    assert {group.name: {memory.text for memory in group.memories} for group in groups} == {
        "identity": {"Nurse"},
        "preference": {"Maybe likes red"},
        "retired": {"Size M", "Away"},
    }


def test_timeline_lists_each_conversation_with_its_review_card(viewer, api, user, chat_model):
    chat_model.queue_replies(
        "notes",
        make_notes_reply(make_fact_payload("Keeps bees", "I keep bees"), summary="Talked about keeping bees"),
    )
    post_and_reflect(api, "I keep bees", id="spring")
    (conversation,) = viewer.get("users:timeline", user.pk).context["page"]
    assert [card.text for card in conversation.review_cards] == ["Talked about keeping bees"]


def test_block_preview_equals_recall_and_explains_exclusions(viewer, api, bot, user):
    make_fact(user, "Nurse", Kind.IDENTITY)
    changes.reject_memories(to_queryset(make_fact(user, "Owns a kayak")), make_change(bot))
    response = viewer.get("users:block", user.pk, q="kayak")
    assert response.context["explanation"].block.text == get_memory_block(api, "kayak")
    assert "Rejected by an operator" in response.text


def post_fact_with_answer(curator, user, stored_fact, text, answer):
    answers = {f"fact_{stored_fact.pk}_{stored_fact.version}": answer}
    return curator.post(
        "users:add-fact",
        user.pk,
        text=text,
        kind="preference",
        asked_text=text,
        asked_id=stored_fact.pk,
        **answers,
    )


@pytest.mark.parametrize(
    ("stored_text", "new_text"),
    [("Is allergic to wool", "Is not allergic to wool"), ("对羊毛过敏", "对羊毛不过敏")],
)
@pytest.mark.parametrize(("answer", "expected_indexes"), [("new", [1]), ("stored", [0]), ("both", [0, 1])])
def test_adding_a_contradiction_asks_which_holds(
    curator, bot, user, stored_text, new_text, answer, expected_indexes
):
    stored_fact = make_fact(user, stored_text)
    response = curator.post("users:add-fact", user.pk, text=new_text, kind="preference")
    assert f"Already stored: “{stored_text}”" in response.text and user.memories.count() == 1
    post_fact_with_answer(curator, user, stored_fact, new_text, answer)
    assert get_servable_texts(bot, user) == {(stored_text, new_text)[index] for index in expected_indexes}
    assert not user.memories.awaiting_review().exists()


def test_repeated_fact_cannot_be_stored_twice(curator, user):
    stored_fact = make_fact(user, "Is allergic to wool")
    assert (
        post_fact_with_answer(curator, user, stored_fact, "is allergic to wool.", "both").status_code == 422
    )
    assert user.memories.count() == 1


def test_model_finds_a_contradiction_without_shared_words_and_undo_reverts_it(curator, bot, user, chat_model):
    chat_model.set_relation("replaces", "Is vegan", "Loves steak")
    stored_fact = make_fact(user, "Is vegan")
    assert "Is vegan" in curator.post("users:add-fact", user.pk, text="Loves steak", kind="preference").text
    post_fact_with_answer(curator, user, stored_fact, "Loves steak", "new")
    assert get_servable_texts(bot, user) == {"Loves steak"}
    changes.undo_change(bot.changes.latest("pk"), make_change(bot))
    assert get_servable_texts(bot, user) == {"Is vegan"}


def test_answer_does_not_apply_to_a_fact_that_changed_since(curator, bot, user):
    stored_fact = make_fact(user, "Is allergic to wool")
    changes.edit_memories(to_queryset(stored_fact), make_change(bot), text="Is allergic to wool and silk")
    assert (
        post_fact_with_answer(curator, user, stored_fact, "Is not allergic to wool", "new").status_code == 422
    )
    assert get_servable_texts(bot, user) == {"Is allergic to wool and silk"}


def test_profile_shows_a_forgotten_fact_with_its_purge_date_and_restores_it(curator, bot, user):
    fact = make_fact(user, "Lives at 12 Elm Street")
    changes.forget_memories(to_queryset(fact), make_change(bot))
    response = curator.get("users:profile", user.pk)
    assert [group.name for group in response.context["groups"]] == ["forgotten"]
    fact = reload_row(fact)
    assert fact.purge_due_at.date().isoformat() in response.text
    assert curator.build_url("memory:restore", fact.pk) in response.text
    curator.post("memory:restore", fact.pk, version=fact.version)
    assert get_servable_texts(bot, user) == {fact.text}
