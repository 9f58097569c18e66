"""Tests that every entry point interprets date filters in the bot's time zone."""

import json
from datetime import UTC, datetime

import pytest
from django.core.management import call_command

from memories.models import Bot, Memory
from tests.support.factories import get_servable_texts, make_fact

BEFORE_MIDNIGHT, AFTER_MIDNIGHT = (datetime(2025, 3, 1, hour, tzinfo=UTC) for hour in (15, 17))  # in Shanghai

pytestmark = pytest.mark.parametrize(
    "filters", [{"since": "2025-03-02", "until": "2025-03-02"}, {"created_since": "2025-03-02T00:00"}]
)


@pytest.fixture(autouse=True)
def facts_around_midnight(user):
    Bot.objects.update(time_zone="Asia/Shanghai")
    for text, timestamp in [("Skis", BEFORE_MIDNIGHT), ("Sails", AFTER_MIDNIGHT)]:
        make_fact(user, text, occurred_at=timestamp)
        Memory.objects.filter(text=text).update(created_at=timestamp)


def test_api_date_filter_uses_the_bot_time_zone(admin_api, filters):
    assert [memory["text"] for memory in admin_api.get("memories", **filters).json()["results"]] == ["Sails"]


def test_export_date_filter_uses_the_bot_time_zone(curator, filters):
    export = curator.get("exports:memories", **filters | {"as": "jsonl"})
    assert json.loads(export.getvalue())["text"] == "Sails"


def test_bulk_action_date_filter_uses_the_bot_time_zone(admin_api, bot, user, filters):
    preview = admin_api.post("bulk-actions", action="reject", filter=filters).json()
    admin_api.post(f"bulk-actions/{preview['id']}/apply")
    assert get_servable_texts(bot, user) == {"Skis"}


def test_run_cleanup_command_date_filter_uses_the_bot_time_zone(admin_api, bot, user, filters):
    admin_api.post("cleanups", name="That day", action="reject", filter=filters)
    call_command("run_cleanup", "That day", bot="shop", apply=True)
    assert get_servable_texts(bot, user) == {"Skis"}
