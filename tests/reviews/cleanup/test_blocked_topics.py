"""The scan for stored memories about blocked topics."""

import io
import json

import pytest
from django.core.management import call_command
from django.utils import timezone

from memories import changes
from memories.bots import create_bot
from memories.models import Consent, EndUser, Run, RunItem
from reviews import tasks
from reviews.cleanup.blocked_topics import verdicts
from reviews.cleanup.revisions import get_latest_revision_id
from reviews.models import TopicScan, TopicVerdict
from reviews.releases.checklist import build_checklist
from tests.support.chat_server import RawResponse, make_completion
from tests.support.chats import find_tables_containing
from tests.support.cleanup import make_facts
from tests.support.factories import make_card, make_change, make_fact, reload_row, to_queryset
from tests.support.jobs import run_queued_jobs

KEYWORDS_BY_TOPIC = {"health conditions": ["diabetes", "高血压"], "home addresses": ["Elm Street"]}


def is_topic_request(request):
    return '{"matches"' in request["messages"][0]["content"]


def make_topic_reply(request):
    """Match each item that contains one of a listed topic's `KEYWORDS_BY_TOPIC`."""
    if not is_topic_request(request):
        return ""
    content = json.loads(request["messages"][1]["content"])
    return {
        "matches": [
            {"item": item, "topic": number}
            for item, text in content["items"].items()
            for number, topic in content["topics"].items()
            if any(keyword in text for keyword in KEYWORDS_BY_TOPIC[topic.lower()])
        ]
    }


@pytest.fixture
def topic_model(chat_model):
    chat_model.default_replies["other"] = make_topic_reply
    return chat_model


def get_sent_batches(server):
    requests = filter(is_topic_request, server.requests)
    return [[*json.loads(request["messages"][1]["content"])["items"].values()] for request in requests]


def get_sent_texts(server):
    return sorted(text for batch in get_sent_batches(server) for text in batch)


def save_topics(admin, *topics, job_limit=1000):
    response = admin.post("settings:general", section="privacy", blocked_topics="\r\n".join(topics))
    assert response.status_code == 200
    run_queued_jobs(job_limit)


def run_periodic_scan():
    tasks.run_incremental_scans(get_latest_revision_id())
    run_queued_jobs()


def get_finding_texts(admin_api):
    return {row["text"] for row in admin_api.get("findings/blocked_topic").json()["results"]}


def get_topic_blockers(bot):
    return {
        item.name: item.count for item in build_checklist(reload_row(bot)).blockers if "topic" in item.name
    }


def test_saving_topics_finds_memories_that_block_a_release_until_purged(
    admin, admin_api, bot, user, topic_model
):
    make_fact(user, "Has diabetes")
    make_fact(user, "患有高血压", status="rejected")
    make_fact(user, "Lives at 12 Elm Street", status="superseded")
    make_fact(user, "Keeps bees")
    make_card(create_bot("other").bot, "Mentioned a customer's diabetes")

    save_topics(admin, "health conditions", "", "home addresses", job_limit=0)
    assert get_topic_blockers(bot) == {"topic_scan_needed": 1}
    run_queued_jobs()

    assert get_finding_texts(admin_api) == {"Has diabetes", "患有高血压", "Lives at 12 Elm Street"}
    assert get_topic_blockers(bot) == {"blocked_topic": 3}
    assert "home addresses" in admin.get_text("cleanup:findings", "blocked_topic")
    assert "Memories that may be about blocked topics" in admin.get_text("overview")
    page = admin.get_text("cleanup:home")
    assert '"verb": "purge", "everything": "on", "filter": "finding=blocked_topic"' in page
    assert "similarity proposes" not in page

    admin.post("cleanup:preview", verb="purge", everything="on", filter="finding=blocked_topic")
    admin.post("cleanup:apply", bot.bulk_actions.get().pk, count="3")

    assert get_topic_blockers(bot) == {} and find_tables_containing("Has diabetes") == []
    assert [verdict.memory.text for verdict in TopicVerdict.objects.all()] == ["Keeps bees"]


def test_unchanged_memory_is_sent_once_unless_a_topic_is_added(admin, admin_api, bot, user, topic_model):
    make_fact(user, "Has diabetes")
    pending_fact = make_fact(user, "Keeps bees", status="pending")
    save_topics(admin, "health conditions")
    assert get_sent_texts(topic_model) == ["Has diabetes", "Keeps bees"]

    changes.approve_memories(to_queryset(pending_fact), make_change(bot))
    run_periodic_scan()
    admin.post("cleanup:scan")
    save_topics(admin, "Health  Conditions")
    assert len(get_sent_texts(topic_model)) == 2

    save_topics(admin, "home addresses", "health conditions")
    assert len(get_sent_texts(topic_model)) == 4
    save_topics(admin, "health conditions")
    assert len(get_sent_texts(topic_model)) == 4 and get_finding_texts(admin_api) == {"Has diabetes"}

    save_topics(admin)
    assert get_finding_texts(admin_api) == set() and get_topic_blockers(bot) == {}


def test_later_memories_and_edits_are_found(admin, admin_api, api, bot, user, topic_model):
    fact = make_fact(user, "Keeps bees")
    save_topics(admin, "health conditions")

    assert admin_api.patch(f"memories/{fact.pk}", text="Keeps bees despite diabetes").status_code == 200
    for origin in ("external", "import", "manual"):
        make_fact(user, f"Has diabetes ({origin})", origin=origin)
    assert get_topic_blockers(bot) == {"topic_scan_needed": 1}
    run_periodic_scan()

    assert get_topic_blockers(bot) == {"blocked_topic": 4}
    make_fact(user, "Owns a kayak", origin="reflection")
    assert get_topic_blockers(bot) == {"blocked_topic": 4}


def test_withdrawn_and_forgotten_memories_are_sent_only_once_restored(
    admin, admin_api, bot, user, topic_model
):
    forgotten_fact = make_fact(user, "患有高血压")
    changes.forget_memories(to_queryset(forgotten_fact), make_change(bot))
    make_fact(EndUser.objects.create(bot=bot, external_id="bob", consent=Consent.GRANTED), "Has diabetes")
    admin_api.put("users/bob/consent", allow_review=False)

    save_topics(admin, "health conditions")
    run_periodic_scan()
    assert get_sent_texts(topic_model) == [] and get_topic_blockers(bot) == {}

    admin_api.put("users/bob/consent", allow_review=True)
    changes.restore_memories(to_queryset(forgotten_fact), make_change(bot))
    run_periodic_scan()
    assert get_finding_texts(admin_api) == {"Has diabetes", "患有高血压"}


def test_batches_are_bounded_and_withdrawal_stops_the_remaining_ones(admin, admin_api, user, topic_model):
    make_facts(user, 60)
    save_topics(admin, "health conditions", job_limit=2)
    assert [len(batch) for batch in get_sent_batches(topic_model)] == [verdicts.MAX_MEMORIES_PER_CALL] * 2
    assert "50 of 60 memories" in admin.get_text("cleanup:home")

    admin_api.put("users/ann/consent", allow_review=False)
    run_queued_jobs()
    assert len(get_sent_texts(topic_model)) == 50


def test_long_memories_are_sent_in_smaller_batches_with_secrets_masked(admin, user, topic_model):
    for number in range(3):
        to_queryset(make_fact(user, f"Fact {number}")).update(
            text="Password is Fake-Pw-000. " + "word " * 1000
        )
    save_topics(admin, "health conditions")
    assert [len(batch) for batch in get_sent_batches(topic_model)] == [1, 1, 1]
    assert "Fake-Pw-000" not in str(topic_model.requests)


def test_scan_pauses_at_the_token_budget_and_resumes(admin, admin_api, bot, user, topic_model):
    make_facts(user, 60)
    bot.daily_token_budget = 900
    bot.save()

    save_topics(admin, "health conditions")

    assert 0 < len(get_sent_texts(topic_model)) < 60
    assert sum(row.prompt_tokens + row.completion_tokens for row in bot.token_use.all()) <= 900
    assert "token budget is spent" in admin.get_text("cleanup:findings", "blocked_topic")
    assert admin_api.get("scan").json()["blocked_topics"]["pause_reason"] == "budget"

    bot.token_use.all().delete()
    type(bot).objects.update(daily_token_budget=None)
    run_periodic_scan()
    assert get_sent_texts(topic_model) == sorted(bot.memories.values_list("text", flat=True))
    assert get_topic_blockers(bot) == {}


@pytest.mark.parametrize(
    "reply", [RawResponse({}, 503), RawResponse({}, 401), "No idea.", {"matches": [{"item": 9, "topic": 9}]}]
)
def test_model_failure_pauses_the_scan_without_a_verdict(admin, admin_api, bot, user, topic_model, reply):
    make_fact(user, "Has diabetes")
    topic_model.default_replies["other"] = reply
    save_topics(admin, "health conditions")
    request_count = len(topic_model.requests)
    run_periodic_scan()

    assert len(topic_model.requests) == request_count and not TopicVerdict.objects.exists()
    assert "no usable answer" in admin.get_text("cleanup:home")
    assert get_topic_blockers(bot) == {"topic_scan_needed": 1}

    topic_model.default_replies["other"] = make_topic_reply
    TopicScan.objects.update(retry_at=timezone.now())
    run_periodic_scan()
    assert get_finding_texts(admin_api) == {"Has diabetes"}


def test_memory_that_the_model_refuses_is_listed_and_does_not_stall_the_scan(
    admin, admin_api, user, topic_model
):
    for text in ("Keeps bees", "Filtered content", "Has diabetes", "Owns a kayak"):
        make_fact(user, text)
    topic_model.default_replies["other"] = lambda request: (
        make_completion("", "content_filter") if "Filtered" in str(request) else make_topic_reply(request)
    )
    save_topics(admin, "health conditions")
    assert get_finding_texts(admin_api) == {"Filtered content", "Has diabetes"}
    assert "would not classify it" in admin.get_text("cleanup:findings", "blocked_topic")


def test_dismissal_lasts_until_another_topic_matches(admin, admin_api, user, topic_model):
    fact = make_fact(user, "Sells diabetes leaflets at 12 Elm Street")
    save_topics(admin, "health conditions")
    admin_api.post("findings/dismiss", finding="blocked_topic", ids=[fact.pk])
    admin.post("cleanup:scan")
    run_queued_jobs()
    assert get_finding_texts(admin_api) == set()

    save_topics(admin, "health conditions", "home addresses")
    assert get_finding_texts(admin_api) == {fact.text}


def test_without_a_model_similarity_proposes_candidates(local_model, admin, admin_api, user):
    for text in ("Has asthma", "患有高血压", "Keeps bees", "需要增值税专用发票"):
        make_fact(user, text)
    save_topics(admin, "health conditions")
    assert get_finding_texts(admin_api) == {"Has asthma", "患有高血压"}
    assert "similarity proposes candidates" in admin.get_text("cleanup:findings", "blocked_topic")


def test_model_replaces_keyword_candidates_once_it_is_configured(admin, admin_api, user, request):
    make_fact(user, "Read the terms and conditions")
    make_fact(user, "Has diabetes")
    save_topics(admin, "health conditions")
    assert get_finding_texts(admin_api) == {"Read the terms and conditions"}

    request.getfixturevalue("topic_model")
    run_periodic_scan()
    assert get_finding_texts(admin_api) == {"Has diabetes"}


def test_release_check_classifies_new_memories(admin, bot, user, topic_model):
    save_topics(admin, "health conditions")
    make_fact(user, "Has diabetes")
    output = io.StringIO()
    with pytest.raises(SystemExit):
        call_command("release_check", bot=bot.slug, format="json", stdout=output)
    assert [item["name"] for item in json.loads(output.getvalue())["blockers"]] == ["blocked_topic"]


def test_dropped_items_are_counted_except_in_previews(admin, admin_api, bot, user):
    save_topics(admin, "health conditions")
    for is_preview in (False, False, True):
        run = Run.objects.create(
            bot=bot, user=user, status="done", preview=is_preview, finished_at=timezone.now()
        )
        RunItem.objects.create(run=run, kind="identity", outcome="refused", reason="blocked_topic")

    for page_name in ("settings:general", "cleanup:home"):
        assert "dropped in the last 30 days: 2" in admin.get_text(page_name)
    assert "Items dropped for a blocked topic" in admin.get_text("overview")
    assert 'data-total="2"' in admin.get_text("analytics:rows", "blocked-items")
    assert admin_api.get("scan").json()["blocked_topics"]["dropped"] == 2
