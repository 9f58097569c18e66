"""Tests of the overview page's warnings."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from model_bakery import baker

from memories.llm.budget import record_token_usage
from memories.models import Bot, Conversation, DifySource, Pull
from tests.support.chat_server import RawResponse
from tests.support.chats import post_and_reflect, post_conversation
from tests.support.factories import make_fact


@pytest.fixture
def live_worker(db):
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO procrastinate_workers (last_heartbeat) VALUES (now())")


def get_warnings_by_title(dashboard):
    return {warning.title: warning for warning in dashboard.get("overview").context["warnings"]}


def test_healthy_bot_has_no_warnings(viewer, user, chat_model, live_worker):
    make_fact(user, "Keeps bees")
    assert "Nothing needs you now" in viewer.get_text("overview")


def test_missing_model_and_worker_warnings_have_links_only_for_admins(viewer, admin):
    assert [(title, warning.url) for title, warning in get_warnings_by_title(viewer).items()] == [
        ("No worker is running", ""),
        ("No chat model", ""),
    ]
    assert get_warnings_by_title(admin)["No chat model"].url == admin.build_url("settings:models")


def test_each_warning_count_matches_its_linked_list(admin, api, bot, user, chat_model, live_worker):
    chat_model.queue_replies("notes", RawResponse({}, 401))
    failed = post_and_reflect(api, "I keep bees").conversation
    deferred, expiring = (post_conversation(api, "I sail", ended=False) for _ in range(2))
    Conversation.objects.filter(pk=deferred.pk).update(on_hold=True)
    Conversation.objects.filter(pk=expiring.pk).update(received_at=timezone.now() - timedelta(days=80))
    Bot.objects.update(daily_token_budget=10)
    record_token_usage(bot, "scripted", 10, 0)
    waiting = post_conversation(api, "I row")
    make_fact(user, "Maybe sails", status="pending")
    make_fact(user, "Sails", status="active", flags=["duplicate"])
    for _ in range(3):
        api.post("turns", user_id="shy", conversation_id="c", query="hello")

    warnings = get_warnings_by_title(admin)
    expected_conversations = {
        "Reflections failed": failed,
        "Transcripts are about to be dropped unread": expiring,
        "Reflections wait for a model or budget": waiting,
        "Imported conversations are on hold": deferred,
    }
    for title, conversation in expected_conversations.items():
        assert admin.client.get(warnings[title].url).context["page"].rows == [conversation]
    assert {title: warning.count and warning.count.value for title, warning in warnings.items()} == {
        **dict.fromkeys(expected_conversations, 1),
        "Today's token budget is spent": None,
        "Memories wait for review": 1,
        "Conflicts and duplicates": 1,
        "Turns dropped for lack of consent": 3,
    }


def test_failed_pull_is_a_warning_until_a_pull_succeeds(admin, bot):
    source = baker.make(DifySource, bot=bot, secret="x")
    Pull.objects.create(source=source, finished_at=timezone.now(), problem=Pull.Problem.BAD_LOGIN)
    assert "refused the password" in get_warnings_by_title(admin)["The last pull from Dify failed"].text
    Pull.objects.create(source=source, finished_at=timezone.now())
    assert "The last pull from Dify failed" not in get_warnings_by_title(admin)
