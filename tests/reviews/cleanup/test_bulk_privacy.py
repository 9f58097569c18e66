"""Redaction and previews in bulk purges, and the personal data check in bulk approvals."""

import pytest

from reviews.models import SavedCleanup
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, post_and_reflect
from tests.support.factories import get_servable_texts, make_card

QUOTE = "I keep bees in Zanzibar"
PURGE_SELECTION = {"verb": "purge", "everything": "on", "filter": "kind=preference"}


@pytest.fixture
def quoted_fact(api, bot, chat_model):
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload("Keeps bees in Zanzibar", QUOTE)))
    post_and_reflect(api, QUOTE, "Noted")
    return bot.memories.get(kind="preference")


def is_quote_stored():
    return "memories_message" in find_tables_containing(QUOTE)


@pytest.mark.parametrize("fields, keeps_quote", [({}, False), ({"keep_quotes": "on"}, True)])
def test_purge_dialog_lists_copies_and_redacts_by_default(curator, bot, quoted_fact, fields, keeps_quote):
    response = curator.post("cleanup:preview", **PURGE_SELECTION)
    assert "Redacted messages <strong>1</strong>" in response.text

    curator.post("cleanup:apply", bot.bulk_actions.get().pk, count="1", **fields)
    assert not bot.memories.filter(kind="preference") and is_quote_stored() == keeps_quote


@pytest.mark.parametrize("options, keeps_quote", [({}, False), ({"blank_quotes": False}, True)])
def test_api_purge_previews_copies_and_redacts_by_default(admin_api, quoted_fact, options, keeps_quote):
    preview = admin_api.post("bulk-actions", action="purge", ids=[quoted_fact.pk], **options).json()
    assert ("messages" in preview["removes"]) != keeps_quote and is_quote_stored()

    result = admin_api.post(f"bulk-actions/{preview['id']}/apply", count=1).json()
    assert is_quote_stored() == keeps_quote and result["removed"] == preview["removes"]


@pytest.mark.parametrize("options, keeps_quote", [({}, False), ({"blank_quotes": False}, True)])
def test_saved_purge_keeps_its_stored_choice(admin_api, curator, bot, quoted_fact, options, keeps_quote):
    cleanup = SavedCleanup.objects.create(
        bot=bot, name="facts", verb="purge", filter={"kind": ["preference"]}, options=options
    )
    assert ("Keeps the quoted words" in curator.get_text("cleanup:saved")) == keeps_quote
    assert curator.post("cleanup:run-saved", cleanup.pk).context["form"]["keep_quotes"].value() == keeps_quote

    assert admin_api.post(f"cleanups/{cleanup.pk}/run", apply=True, count=1).json()["applied"] == 1
    assert is_quote_stored() == keeps_quote


@pytest.mark.parametrize("fields, blank_quotes", [({}, True), ({"keep_quotes": "on"}, False)])
def test_save_dialog_stores_the_redaction_choice(curator, bot, fields, blank_quotes):
    url = curator.build_url("cleanup:save") + "?verb=purge&filter=kind%3Dpreference"
    curator.client.post(url, {"name": "facts", **fields})
    assert bot.saved_cleanups.get().options == {"blank_quotes": blank_quotes}


def test_bulk_approval_skips_and_reports_cards_with_personal_data(admin, admin_api, bot):
    admin.post("settings:general", section="privacy", allowed_contacts="help@shop.example")
    allowed_texts = {"Gave the wrong delivery time", "Did not mention help@shop.example"}
    for text in allowed_texts:
        make_card(bot, text, status="pending")
    refused_card = make_card(bot, "Quoted the wrong price to jo@example.com", status="pending")

    dialog = admin.post("cleanup:preview", verb="approve", everything="on", filter="status=pending")
    assert "will be skipped. Found: 1." in dialog.text
    action = bot.bulk_actions.get()
    admin.post("cleanup:apply", action.pk)

    assert get_servable_texts(bot) == allowed_texts
    assert "personal data: 1." in admin.get_text("cleanup:action", action.pk)
    result = admin_api.get(f"bulk-actions/{action.pk}").json()
    assert (result["applied"], result["skipped_personal_data"]) == (2, 1)
    assert result["skipped_ids"] == [refused_card.pk] and bot.changes.get(action="approve").count == 2
