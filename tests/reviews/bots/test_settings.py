"""Tests of the settings, API key and model status pages."""

import re

import pytest

from memories.models import ApiKey, Bot
from reviews.bots.forms import SETTINGS_SECTION_FORMS
from tests.support.api_client import ApiClient
from tests.support.chat_server import RawResponse
from tests.support.chats import post_and_reflect
from tests.support.factories import reload_row


def test_every_setting_of_a_bot_is_on_the_page(admin):
    editable_fields = {field.name for field in Bot._meta.fields if field.editable} - {"id", "slug"}
    assert editable_fields <= {
        name for section in SETTINGS_SECTION_FORMS.values() for name in section.base_fields
    }
    page = admin.get_text("settings:general")
    assert [name for name in editable_fields if f'name="{name}"' not in page] == []


def test_section_saves_only_its_own_fields(admin, bot):
    admin.post(
        "settings:general", section="serving", serve_threshold="0.85", block_tokens="500", transcript_days="0"
    )
    saved_bot = reload_row(bot)
    assert (saved_bot.serve_threshold, saved_bot.block_tokens, saved_bot.cards_need_approval) == (
        0.85,
        500,
        False,
    )
    assert saved_bot.transcript_days == 30


@pytest.mark.parametrize("threshold", ["1.5", "-0.1", "nan", "", "high"])
def test_invalid_value_shows_an_error_and_saves_nothing(admin, bot, threshold):
    response = admin.post(
        "settings:general", section="serving", serve_threshold=threshold, block_tokens="500"
    )
    assert response.status_code == 422 and "id_serve_threshold_error" in response.text
    assert reload_row(bot).block_tokens == 800


def test_saved_guidance_and_policy_reach_the_model(admin, api, chat_model):
    admin.post(
        "settings:general",
        section="instructions",
        guidance="Keep sizes.\r\nSkip pets.",
        policy_text="30 days",
    )
    admin.post("settings:general", section="reflection", audit_percent=100, min_user_messages=1)
    post_and_reflect(api, "Can I return my boots?", "Only within a week.")
    assert (
        "Keep sizes.\nSkip pets." in chat_model.get_prompts("notes")[0]
        and "30 days" in chat_model.get_prompts("audit")[0]
    )


def test_a_key_is_shown_once_and_works_until_revoked(admin):
    response = admin.post("settings:new-key", scope="bot")
    secret = re.search(r"hs_bot_[\w-]{40,}", response.text)[0]
    assert "no-store" in response["Cache-Control"] and secret not in admin.get_text("settings:keys")
    assert ApiClient(secret).post("recall", user_id="ann").status_code == 200

    key = ApiKey.objects.find_by_secret(secret)
    admin.get("settings:revoke-key", key.pk)
    assert ApiClient(secret).get("memories").status_code == 403
    admin.post("settings:revoke-key", key.pk)
    assert ApiClient(secret).post("recall", user_id="ann").status_code == 401


def test_connection_probe_reports_latency_or_the_error(admin, chat_model):
    chat_model.queue_replies("other", "OK", RawResponse({"error": {"message": "bad key"}}, 401))
    assert "It answered in" in admin.post("settings:try-chat-model", model="scripted").text
    assert "Check OPENAI_API_KEY" in admin.post("settings:try-chat-model", model="scripted").text
    assert admin.post("settings:try-chat-model", model="unlisted").status_code == 400
    assert len(chat_model.requests) == 2
    assert "did not answer" in admin.post("settings:try-embedder").text


def test_the_models_page_shows_no_credential(admin, settings):
    settings.CHAT_MODEL, settings.CHAT_API_KEY = "m", "sk-swordfish"
    settings.CHAT_BASE_URL = "https://name:swordfish@models.example/v1?key=swordfish"
    page = admin.get_text("settings:models")
    assert "models.example" in page and "swordfish" not in page
