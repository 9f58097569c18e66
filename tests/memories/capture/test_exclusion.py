"""`allow_review=false` removes what only that conversation said, also from data of earlier releases."""

import importlib
import json
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from memories import changes
from memories.capture.exclusion import remove_excluded_turns_after_migration
from memories.models import Bot, Conversation, ExcludedConversation, Memory, Run
from memories.retention import drop_transcripts
from tests.support.chat_server import make_issue_payload, make_operation_payload, make_operations_reply
from tests.support.chats import (
    find_tables_containing,
    get_memory_block,
    post_and_reflect,
)
from tests.support.factories import get_servable_texts, make_change, make_fact, reload_row, to_queryset
from tests.support.import_samples import run_import
from tests.support.transcripts import get_stored_texts

PRIVATE_QUOTE, PRIVATE_FACT = "I am being treated for depression", "Is being treated for depression"
EXCLUSION = {"user_id": "ann", "conversation_id": "c1", "allow_review": False}
EXCLUDING_CALLS = {
    "turns": {"query": "Do not keep this"},
    "conversations": {"messages": []},
    "reflections": {"output": {"user_profile": {"preferences": ["Likes tea"]}}},
}


@pytest.fixture
def state_fact(api, chat_model):
    """Return a function that reflects on a conversation whose only operation quotes `quote`."""

    def post_statement(conversation_id, quote, text="", op="add", target=None, at=None, **review):
        operation = make_operation_payload(op, quote, text, target)
        chat_model.queue_replies("notes", make_operations_reply(operation, **review))
        return post_and_reflect(api, quote, "Noted", id=conversation_id, at=at)

    return post_statement


def exclude_conversation(api, conversation_id="c1"):
    api.post("turns", **EXCLUSION | {"conversation_id": conversation_id}, query="Do not keep this")


@pytest.mark.parametrize("path", EXCLUDING_CALLS)
def test_exclusion_removes_facts_review_cards_and_quotes(api, bot, user, state_fact, path):
    state_fact("c0", "I keep bees", "Keeps bees")
    state_fact("c1", PRIVATE_QUOTE, PRIVATE_FACT, summary="Talked about their depression")
    assert user.memories.filter(text__contains="depression").count() == 2

    api.post(path, **EXCLUSION, **EXCLUDING_CALLS[path])

    assert get_servable_texts(bot, user) == {"Keeps bees"}
    assert find_tables_containing("depression") == [] and get_stored_texts("c0") == ["I keep bees", "Noted"]


def test_exclusion_in_an_imported_file_removes_the_fact(state_fact, tmp_path):
    state_fact("c1", PRIVATE_QUOTE, PRIVATE_FACT)
    run_import(
        tmp_path, json.dumps(EXCLUSION | {"messages": [{"role": "user", "content": "Hello"}]}).encode()
    )
    assert find_tables_containing("depression") == []


def test_exclusion_by_a_withdrawn_user_holds_after_consent_returns(api, state_fact):
    state_fact("c1", "我在治疗抑郁症", "正在治疗抑郁症")
    api.put("users/ann/consent", allow_review=False)
    exclude_conversation(api)
    api.put("users/ann/consent", allow_review=True)
    assert find_tables_containing("抑郁") == []


def test_fact_that_another_source_supports_stays_without_the_quote(api, bot, user, state_fact):
    manual_fact = make_fact(user, "Sails")
    state_fact("c1", "I keep bees on the railway land", "Keeps bees")
    state_fact("c2", "I do keep bees", op="confirm", target="Keeps bees")
    state_fact("c3", "I sail on the reservoir", op="confirm", target="Sails")

    exclude_conversation(api, "c1")
    exclude_conversation(api, "c3")

    fact = Memory.objects.get(text="Keeps bees")
    assert sorted(get_servable_texts(bot, user)) == ["Keeps bees", "Sails"]
    assert (fact.times_seen, fact.conversation.external_id) == (1, "c2")
    assert (fact.evidence.get().quote, reload_row(manual_fact).times_seen) == ("I do keep bees", 1)
    assert find_tables_containing("railway") == find_tables_containing("reservoir") == []


@pytest.mark.parametrize("new_text", ["Moved to Xiamen", "Has two bakeries in Suzhou and one in Xiamen"])
def test_value_that_the_conversation_replaced_is_served_again(api, bot, user, state_fact, new_text):
    state_fact("c0", "I have two bakeries in Suzhou", "Has two bakeries in Suzhou")
    state_fact("c1", "I moved and opened a bakery in Xiamen", new_text, "update", "Suzhou")
    assert get_servable_texts(bot, user) == {new_text}

    exclude_conversation(api)

    assert get_servable_texts(bot, user) == {"Has two bakeries in Suzhou"}
    assert find_tables_containing("Xiamen") == [] and "Suzhou" in get_stored_texts("c0")[0]


def test_return_to_an_old_value_is_retracted(api, bot, user, state_fact):
    state_fact("c2", "I wear size M", "Wears size M", at="2025-01-01T00:00Z")
    state_fact("c3", "I wear size L", "Wears size L", "update", "size M", at="2025-02-01T00:00Z")
    state_fact("c1", "I wear size M again", "Wears size M", "update", "size L", at="2025-03-01T00:00Z")
    assert get_servable_texts(bot, user) == {"Wears size M"}
    exclude_conversation(api)
    assert get_servable_texts(bot, user) == {"Wears size L"}


def test_removed_fact_is_learned_again_from_a_consenting_conversation(api, state_fact):
    state_fact("c1", PRIVATE_QUOTE, PRIVATE_FACT)
    exclude_conversation(api)
    state_fact("c2", PRIVATE_QUOTE, PRIVATE_FACT)
    assert "depression" in get_memory_block(api)


@pytest.mark.parametrize(
    ("conversation_ids", "is_approved", "expected_rows"),
    [(["c1"], False, []), (["c1"], True, [(1, None)]), (["c1", "c2"], False, [(1, "c2")])],
)
def test_shared_card_loses_the_share_of_the_conversation(
    api, bot, chat_model, conversation_ids, is_approved, expected_rows
):
    bot.audit_percent = 100
    bot.save()
    issue = make_issue_payload("Promised a refund that the policy does not allow", "You can have a refund")
    chat_model.default_replies["audit"] = {"issues": [issue]}
    for conversation_id in conversation_ids:
        post_and_reflect(api, "Can I return opened goods?", "You can have a refund", id=conversation_id)
    card = bot.memories.cards().get(times_seen=len(conversation_ids))
    if is_approved:
        changes.approve_memories(to_queryset(card), make_change(bot))

    exclude_conversation(api)

    rows = bot.memories.cards().values_list("times_seen", "evidence__conversation__external_id")
    assert list(rows) == expected_rows


def test_another_user_cannot_exclude_a_conversation(api, state_fact):
    state_fact("c1", "I keep bees", "Keeps bees")
    api.put("users/bo/consent", allow_review=True)
    assert api.post("turns", **EXCLUSION | {"user_id": "bo"}, query="Hello").status_code == 409
    assert "bees" in get_memory_block(api) and not ExcludedConversation.objects.exists()


def run_upgrade():
    """Run the data migration and its `post_migrate` step on bots that release 0.1.0 created."""
    Bot.objects.update(created_at=timezone.now() - timedelta(days=3650))
    migration = importlib.import_module("memories.migrations.0014_excluded_turns")
    migration.mark_excluded_turns(apps, SimpleNamespace(connection=connection))
    remove_excluded_turns_after_migration()


def test_upgrade_removes_the_memories_of_an_excluded_conversation(bot, user, state_fact):
    state_fact("c0", "I keep bees", "Keeps bees")
    conversation = state_fact("c1", PRIVATE_QUOTE, PRIVATE_FACT).conversation
    ExcludedConversation.objects.create(bot=bot, digest=conversation.digest, reason="no_consent")
    run_upgrade()
    assert get_servable_texts(bot, user) == {"Keeps bees"} and find_tables_containing("depression") == []
    assert not Conversation.objects.exclude(excluded_positions=None).exists()


def test_upgrade_removes_the_memories_from_before_a_reopening(bot, user, state_fact):
    conversation = state_fact("c1", PRIVATE_QUOTE, PRIVATE_FACT).conversation
    drop_transcripts(bot.conversations.all(), Run.Reason.NO_CONSENT)
    ExcludedConversation.objects.create(bot=bot, digest=conversation.digest, reason="reopened")
    state_fact("c1", "I keep bees", "Keeps bees")
    run_upgrade()
    assert get_servable_texts(bot, user) == {"Keeps bees"} and find_tables_containing("depression") == []


def store_backfilled_turn(state_fact):
    """Store a turn after a later one, as a pull of release 0.1.0 did, and return the conversation."""
    state_fact("c1", "I keep bees", "Keeps bees", at="2025-03-01T10:10Z")
    return state_fact("c1", PRIVATE_QUOTE, PRIVATE_FACT, at="2025-03-01T10:00Z").conversation


def test_upgrade_removes_backfilled_turns_from_before_a_recorded_exclusion(bot, user, state_fact):
    conversation = store_backfilled_turn(state_fact)
    conversation.runs.create(
        bot=bot, user=user, status="skipped", reason="no_consent", finished_at="2025-03-01T10:00:05Z"
    )
    run_upgrade()
    assert get_servable_texts(bot, user) == {"Keeps bees"} and find_tables_containing("depression") == []
    assert get_stored_texts("c1") == ["I keep bees", "Noted", "", ""]
    assert ExcludedConversation.objects.get().reason == "reopened"


@pytest.mark.parametrize(("decision", "expected_memory_count"), [("exclude", 1), ("keep", 3)])
def test_upgrade_leaves_unidentified_turns_to_an_operator(
    user, admin, state_fact, decision, expected_memory_count
):
    state_fact("c0", "I sail", "Sails")
    conversation = store_backfilled_turn(state_fact)
    run_upgrade()
    assert list(admin.get("conversations:list", state="suspected").context["page"]) == [conversation]
    assert "Remove what it said" in admin.get("conversations:detail", conversation.pk).text
    assert user.memories.count() == 3

    admin.post(f"conversations:{decision}", conversation.pk)

    assert user.memories.count() == expected_memory_count
    assert not Conversation.objects.with_suspected_excluded_turns().exists()
