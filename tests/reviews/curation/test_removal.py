"""Pages for purged, forgotten and withheld memories, withdrawn users and refused cards."""

import pytest

from memories import changes
from memories.models import Bot, Flag, Kind, Memory, Message, Status
from reviews.curation.flags import FLAG_DESCRIPTIONS
from reviews.demo.loader import SAMPLES_DIRECTORY, load_demo_bot
from tests.support.chat_server import make_fact_payload, make_notes_reply, make_operation_payload
from tests.support.chats import find_tables_containing, post_and_reflect
from tests.support.dashboard import get_toast
from tests.support.factories import make_card, make_change, make_fact, reload_row, to_queryset
from tests.support.review_cards import make_card_reply
from tests.support.search_fixtures import embedding_server as embedding_server


@pytest.fixture
def fact(api, chat_model):
    reply = make_notes_reply(
        make_fact_payload("Has diabetes", "I have diabetes"),
        summary="A diabetic customer asked about tea",
        conclusion="The green tea is unsweetened",
        conclusion_quote="The green tea is unsweetened",
    )
    chat_model.queue_replies("notes", reply)
    post_and_reflect(api, "I have diabetes. Which tea?", "The green tea is unsweetened.")
    return Memory.objects.get(text="Has diabetes")


def test_purge_dialog_previews_the_copies_and_the_default_redacts(curator, fact):
    dialog = curator.get_text("memory:purge", fact.pk)
    assert "A diabetic customer asked about tea" in dialog
    assert "I have diabetes" in dialog

    response = curator.post("memory:purge", fact.pk, version=fact.version)

    assert "Review cards (1), Redacted messages (1)" in get_toast(response)["text"]
    assert find_tables_containing("diabet") == []


def test_purge_that_keeps_quotes_reports_the_remaining_messages(curator, fact):
    response = curator.post("memory:purge", fact.pk, version=fact.version, keep_quotes="on")

    assert "Remaining: Messages that may contain it (1)" in get_toast(response)["text"]
    assert Message.objects.filter(content__contains="diabetes").exists()


def test_purging_a_demo_fact_leaves_it_in_no_table(db):
    load_demo_bot(SAMPLES_DIRECTORY / "yunshang")
    bot = Bot.objects.get(slug="yunshang")

    changes.purge_memories(bot.memories.filter(text="对羊毛过敏"), make_change(bot))

    assert find_tables_containing("羊毛过敏") == []
    assert bot.memories.cards().filter(text__contains="羊毛").exists()


def test_review_card_form_shows_the_served_line(curator, fact):
    card = Memory.objects.get(kind=Kind.REVIEW)

    served_line = curator.get_text("memory:edit", card.pk).split("data-served-line")[1].split("</div>")[0]

    assert "The green tea is unsweetened" in served_line
    assert "diabetic" not in served_line


def test_withheld_card_names_the_fact(curator, bot, fact):
    changes.reject_memories(to_queryset(fact), make_change(bot))

    page = curator.get_text("memories:detail", Memory.objects.get(kind=Kind.REVIEW).pk)

    assert "This card is withheld" in page
    assert "Has diabetes" in page


def test_forgotten_memory_is_listed_in_history_and_can_only_be_restored(api, curator, fact):
    api.post("forget", user_id="ann", memory_id=fact.pk)
    version = reload_row(fact).version

    assert "Has diabetes" in curator.get_text("history:list", action="forget")
    assert "Purge due" in curator.get_text("memories:list", status="forgotten")
    assert "unless you restore it" in curator.get_text("memories:detail", fact.pk)
    assert curator.post("memory:approve", fact.pk, version=version).status_code == 409
    assert curator.post("memory:restore", fact.pk, version=version).status_code == 204
    assert reload_row(fact).status == Status.ACTIVE


def test_every_flag_has_a_description():
    assert FLAG_DESCRIPTIONS.keys() == set(Flag)


def test_memories_of_a_withdrawn_user_are_hidden_and_can_only_be_purged(api, admin_api, curator, bot, fact):
    api.put("users/ann/consent", allow_review=False)
    change_id = fact.revisions.get().change_id

    responses = [
        curator.get("memories:list"),
        curator.get("memories:list", q="tea", mode="meaning"),
        curator.get("memories:detail", fact.pk),
        curator.get("memory:row", fact.pk),
        curator.get("history:list"),
        curator.get("history:change", change_id),
        admin_api.get("memories"),
    ]
    assert {(response.status_code, "diabet" in response.text) for response in responses} == {(200, False)}
    assert admin_api.get(f"changes/{change_id}/revisions").json()["results"] == []
    refusals = [
        curator.get("memory:edit", fact.pk),
        curator.post("memory:reject", fact.pk, version=fact.version),
        admin_api.get(f"memories/{fact.pk}"),
        admin_api.get(f"memories/{fact.pk}/history"),
        admin_api.patch(f"memories/{fact.pk}", text="Sails"),
    ]
    assert {response.status_code for response in refusals} == {404}
    assert "Has diabetes" in curator.get_text("users:profile", fact.user_id)
    assert admin_api.post(f"memories/{fact.pk}/purge").status_code == 200


def test_merge_dialog_sends_no_text_of_a_withdrawn_user_to_the_embedder(api, curator, user, embedding_server):
    memory, other = make_fact(user, "Has diabetes"), make_fact(user, "Is diabetic")
    api.put(f"users/{user.external_id}/consent", allow_review=False)
    embedding_server.texts.clear()

    responses = [
        curator.get("conflicts:pick", memory.pk),
        curator.get("conflicts:merge", memory.pk, other.pk),
    ]

    assert [response.status_code for response in responses] == [404, 404]
    assert not embedding_server.texts


def test_card_forms_mark_the_field_with_personal_data(admin, bot):
    card = make_card(bot, "Gave no way to reach the shop")
    data = {"text": card.text, "correct_approach": "Call 415-555-0134", "issue_type": "policy_error"}

    for response in (
        admin.post("cards:write", **data),
        admin.post("memory:edit", card.pk, version=1, **data),
    ):
        assert response.status_code == 422
        assert set(response.context["form"].errors) == {"__all__", "correct_approach"}
        assert "#privacy" in response.text

    Bot.objects.filter(pk=bot.pk).update(allowed_contacts="415-555-0134")
    assert admin.post("memory:edit", card.pk, version=1, **data).status_code == 204


def test_history_marks_a_card_that_a_purge_changed_but_kept(curator, api, chat_model):
    reply = make_card_reply(
        make_operation_payload("add", "I have diabetes", "Has diabetes"),
        relies_on={"summary": ["diabetes"], "conclusion": []},
        summary="A diabetic customer asked about tea",
        conclusion="The green tea is unsweetened",
        conclusion_quote="The green tea is unsweetened",
    )
    chat_model.queue_replies("notes", reply)
    post_and_reflect(api, "I have diabetes. Which tea?", "The green tea is unsweetened.")
    fact = Memory.objects.get(text="Has diabetes")
    curator.post("memory:purge", fact.pk, version=fact.version)
    card = Memory.objects.get(kind=Kind.REVIEW)

    card_page = curator.get_text("memories:detail", card.pk)

    assert "Not purged itself" in curator.get_text("history:list")
    assert "Not purged itself" in card_page
    assert "Revert to before this" not in card_page


def test_refused_approval_names_the_field_by_its_label(curator, bot):
    card = make_card(bot, "Promised a call on 07700 900123", status=Status.PENDING)

    response = curator.post("memory:approve", card.pk, version=card.version)

    assert "are in: “What went wrong”." in get_toast(response)["text"]
