"""Erasure, user export and purge leave no copy of the affected text."""

import json
import os
import subprocess
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from hindsight_admin.runtime.embedded_postgres import get_program_path
from memories import changes
from memories.bots import create_bot
from memories.models import Evidence, Run, UploadChunk
from reviews.cleanup import saved_cleanups, scanner
from tests.memories.privacy.test_coverage import ERASED_COLUMNS, get_qualified_columns
from tests.support.cards import approving_without_checks
from tests.support.chat_server import make_fact_payload, make_issue_payload, make_notes_reply
from tests.support.chats import find_tables_containing, get_memory_block, post_and_reflect, post_conversation
from tests.support.cleanup import make_facts, preview_and_apply, preview_bulk_action
from tests.support.factories import (
    get_servable_texts,
    make_card,
    make_change,
    make_fact,
    reload_row,
    to_queryset,
)
from tests.support.jobs import run_queued_jobs

USER_ID, EMAIL, USER_SENTENCE = "quillon-7", "quillon@example.org", "I breed axolotls in Zermatt for a living"
MARKERS = ["quillon", "axolotl", "zermatt"]
REPLY = "Refunds take ninety days"


def find_markers(text):
    """Return the `MARKERS` that occur in `text`, also in hexadecimal, which is how binary columns are dumped."""
    return [marker for marker in MARKERS if marker in text.lower() or marker.encode().hex() in text]


def dump_database():
    url = urlsplit(os.environ["DATABASE_URL"])
    database_url = url._replace(path=f"/{connection.settings_dict['NAME']}").geturl()
    return subprocess.run(
        [get_program_path("pg_dump"), database_url], capture_output=True, text=True, check=True
    ).stdout


def list_data_directory_files():
    """Return the files in `DATA_DIR`, except the PostgreSQL cluster's, which `dump_database` covers."""
    cluster_directory = next(settings.DATA_DIR.glob("*/PG_VERSION")).parent
    return [
        path
        for path in settings.DATA_DIR.rglob("*")
        if path.is_file() and cluster_directory not in path.parents
    ]


def seed_user_data(api, admin_api, bot, chat_model):
    """Store data of `USER_ID` in every column that can contain it. Return the card that survives erasure."""
    bot.audit_percent = 100
    bot.save()
    personal_details = {"correct_approach": f"Write to {EMAIL}", "applicable_scenario": "Refunds"}
    chat_model.queue_replies(
        "notes",
        make_notes_reply(
            make_fact_payload("Breeds axolotls in Zermatt", USER_SENTENCE),
            summary="Asked about an axolotl tank",
        ),
    )
    issue_payloads = [
        make_issue_payload(f"Kept {EMAIL} waiting", REPLY, **personal_details),
        make_issue_payload(
            f"Gave {EMAIL} the wrong refund time", REPLY, issue_type="fact_error", **personal_details
        ),
    ]
    chat_model.queue_replies("audit", {"issues": issue_payloads})
    run = post_and_reflect(
        api, f"{USER_SENTENCE}. I am {EMAIL}. Refund?", REPLY, user=USER_ID, id=f"chat-of-{USER_ID}"
    )
    api.post("feedback", conversation_id=f"chat-of-{USER_ID}", feedback="bad", comment="My axolotls are cold")
    get_memory_block(api, "axolotls", user=USER_ID, conversation_id=f"chat-of-{USER_ID}")
    identifying_card, sanitized_card = bot.memories.cards().order_by("pk")
    with approving_without_checks():
        changes.edit_memories(
            to_queryset(identifying_card) | to_queryset(sanitized_card),
            make_change(bot),
            and_approve=True,
            tags=["axolotl"],
        )
    scanner.scan_bot_synchronously(bot)
    admin_api.post("releases", name="v1", despite_blockers=True)
    sanitized_fields = {
        "text": "Gave the wrong refund time",
        "details": {"correct_approach": "Say ten days"},
        "tags": [],
    }
    changes.edit_memories(
        to_queryset(sanitized_card),
        make_change(bot, reason="Took the axolotl matcher out"),
        **sanitized_fields,
    )
    changes.edit_memories(to_queryset(identifying_card), make_change(bot), confidence=0.5)
    example_details = {"example_queries": [USER_SENTENCE]}
    changes.edit_memories(to_queryset(sanitized_card), make_change(bot), details=example_details)

    preference = run.user.memories.get(kind="preference")
    changes.edit_memories(
        to_queryset(preference),
        make_change(bot, reason="It is axolotls, not newts"),
        text="Breeds rare axolotls",
    )
    changes.purge_memories(
        to_queryset(make_fact(run.user, "Skis")), make_change(bot, reason="Zermatt is private")
    )
    make_card(bot, "Unrelated")
    preview_and_apply(bot, "expire", run.user.memories.filter(kind="review"))
    preview_bulk_action(bot, "reject")
    admin_api.post("recall-checks", user_id=USER_ID, question=USER_SENTENCE, must=False, phrase="axolotl")
    saved_cleanups.save_cleanup(bot, f"All of {USER_ID}", "reject", {"user_id": [USER_ID]}, {})
    bot.saved_filters.create(name=USER_ID, query=f"user_id={USER_ID}", user=run.user)
    replay, question = bot.replays.create(status="done"), {"question": USER_SENTENCE, "user": run.user}
    bot.replay_questions.create(expected=f"Write to {EMAIL}", **question)
    own_trial = replay.trials.create(expected=f"Write to {EMAIL}", **question)
    own_trial.answers.create(with_memory=True, text="Axolotls like it cool")
    trial = replay.trials.create(question="Refund?", expected="Ten days")
    trial.given.create(memory=sanitized_card)
    trial.answers.create(with_memory=True, text=f"Write to {EMAIL}", reason=f"It gives away {EMAIL}")
    error_fields = {
        "problems": [["line 2", "Bad role", USER_SENTENCE]],
        "error": USER_SENTENCE,
        "quotes_file": True,
    }
    upload = bot.imports.create(
        name=f"{USER_ID}.csv", size=9, status="queued", options={"user_id": USER_ID}, **error_fields
    )
    UploadChunk.objects.create(upload=upload, position=0, content=f"{USER_ID},{USER_SENTENCE}".encode())

    other_conversation = post_conversation(api, "I keep bees", "Good", user="bo")
    Run.objects.filter(conversation=other_conversation).update(
        status="done", trace=[{"reply": f"Same as {identifying_card.text}"}]
    )
    make_fact(other_conversation.user, "Keeps bees")
    post_conversation(api, f"{USER_SENTENCE} too", user=USER_ID)  # its reflection is still queued
    return sanitized_card


def test_erasure_leaves_no_user_data_in_database_files_or_log(
    transactional_db, api, admin_api, curator, bot, chat_model, caplog
):
    card = seed_user_data(api, admin_api, bot, chat_model)
    # Vectors contain no searchable marker; they are rewritten and deleted together with `example_lexemes`.
    for column in get_qualified_columns(ERASED_COLUMNS) - {"memories.SearchEntry.example_vectors"}:
        label, name = column.rsplit(".", 1)
        values = apps.get_model(label).objects.values_list(name, flat=True)
        assert find_markers(
            " ".join(str(bytes(value) if isinstance(value, memoryview) else value) for value in values)
        ), column
    assert find_markers(dump_database()) == MARKERS

    receipt = api.delete(f"users/{USER_ID}").json()

    assert {marker: find_tables_containing(marker) for marker in find_markers(dump_database())} == {}
    assert find_markers(caplog.text) == []
    files = list_data_directory_files()
    assert files and [path for path in files if find_markers(path.read_text(errors="replace"))] == []
    assert (receipt["conversations"], receipt["cards"], receipt["uploads"]) == (2, 1, 1)
    assert get_servable_texts(bot, bot.users.get()) == {
        "Keeps bees",
        "Unrelated",
        "Gave the wrong refund time",
    }
    assert card.released_as.get().text == "Gave the wrong refund time"
    assert curator.get("memories:detail", card.pk).status_code == 200


def test_erasure_counts_every_memory_and_is_scoped_to_one_bot(api, bot, user):
    other_user = create_bot("other").bot.users.create(external_id="ann", consent="granted")
    make_facts(user, 257), make_facts(other_user, 2)
    assert api.delete("users/ann").json()["memories"] == 257
    assert (bot.memories.count(), other_user.memories.count()) == (0, 2)


def test_erasure_keeps_an_impersonal_card_and_deletes_its_evidence(api, bot, chat_model):
    bot.audit_percent = 100
    bot.save()
    chat_model.queue_replies("audit", {"issues": [make_issue_payload("Overstated the refund time", REPLY)]})
    post_and_reflect(api, "How long does a refund take?", REPLY)
    api.delete("users/ann")
    assert bot.memories.get().text == "Overstated the refund time"
    assert not Evidence.objects.exists() and find_tables_containing("ninety") == []


def test_reflection_in_progress_stores_nothing_after_erasure(transactional_db, api, bot, chat_model):
    def erase_user_and_reply(request):
        api.delete(f"users/{USER_ID}")
        connection.close()
        return make_notes_reply(make_fact_payload("Breeds axolotls", USER_SENTENCE))

    chat_model.queue_replies("notes", erase_user_and_reply)
    post_conversation(api, USER_SENTENCE, user=USER_ID)
    run_queued_jobs()
    assert (
        chat_model.get_prompts("notes") and not bot.users.exists() and find_tables_containing("axolotl") == []
    )


def test_import_drops_data_older_than_erasure(api, bot, tmp_path):
    post_conversation(api, USER_SENTENCE, user=USER_ID, id="old")
    api.delete(f"users/{USER_ID}")
    conversation_payload = {
        "user_id": USER_ID,
        "messages": [{"role": "user", "content": USER_SENTENCE, "created_at": "2024-01-01T00:00:00Z"}],
    }
    input_path = tmp_path / "chats.jsonl"
    input_path.write_text(
        "\n".join(
            json.dumps(conversation_payload | {"conversation_id": conversation_id})
            for conversation_id in ("old", "older")
        )
    )

    call_command("import_conversations", input_path, bot="shop", consent="granted")
    assert find_tables_containing(USER_ID) == []
    api.put(f"users/{USER_ID}/consent", allow_review=True)
    call_command("import_conversations", input_path, bot="shop", consent="granted")
    assert find_tables_containing("axolotl") == []


def test_erase_page_requires_admin_role_and_matching_user_id(admin, curator, bot, user):
    assert curator.post("privacy:erase", user.pk, user_id="ann").status_code == 403
    assert admin.post("privacy:erase", user.pk, user_id="bo").status_code == 422
    assert bot.users.exists()
    admin.post("privacy:erase", user.pk, user_id="ann")
    assert not bot.users.exists()
    assert len(curator.post("privacy:receipts", q="ann").context["page"]) == 1
    assert len(curator.post("privacy:receipts", q="bo").context["page"]) == 0


def test_export_contains_all_data_of_only_the_requested_user(api, admin_api, curator, bot, chat_model):
    seed_user_data(api, admin_api, bot, chat_model)
    assert api.get(f"user-exports/{USER_ID}").status_code == 403
    export = admin_api.get(f"user-exports/{USER_ID}").json()

    text = json.dumps(export)
    assert all(
        expected in text
        for expected in (USER_SENTENCE, "Breeds axolotls in Zermatt", "Breeds rare", "axolotls are cold")
    )
    assert (
        export["replay_questions"][0]["question"] == export["recall_checks"][0]["question"] == USER_SENTENCE
    )
    assert export["replay_trials"][0]["answers"][0]["text"] == "Axolotls like it cool"
    assert export["saved_filters"] and export["saved_cleanups"]
    assert [EMAIL in json.dumps(card) for card in export["shared_cards"]] == [True, True]
    assert export["quotes_on_shared_cards"][0]["evidence"][0]["quote"] == REPLY
    assert export["served"][0]["conversation_id"] == f"chat-of-{USER_ID}"
    assert "bees" not in text and "tester" not in text
    download = curator.get("privacy:export", bot.users.get(external_id=USER_ID).pk)
    assert (
        json.loads(b"".join(download.streaming_content))["memories"][0]["text"]
        == export["memories"][0]["text"]
    )


@pytest.mark.parametrize("blank_quotes", [False, True])
def test_purge_redacts_transcript_only_with_blank_quotes(api, admin_api, bot, chat_model, blank_quotes):
    fact_payloads = [
        make_fact_payload("Has diabetes", "I have diabetes"),
        make_fact_payload("Sails", "diabetes and I sail"),
    ]
    chat_model.queue_replies("notes", make_notes_reply(*fact_payloads))
    conversation = post_and_reflect(
        api, "I have diabetes and I sail.", "You said: I have diabetes"
    ).conversation

    admin_api.post(f"memories/{bot.memories.get(text='Has diabetes').pk}/purge", blank_quotes=blank_quotes)

    if blank_quotes:
        assert find_tables_containing("diabetes") == []
        evidence = Evidence.objects.get(memory__text="Sails")
        assert (
            conversation.messages.first().content[evidence.start : evidence.end]
            == evidence.quote
            == "████████ and I sail"
        )
    else:
        assert conversation.messages.first().content == "I have diabetes and I sail."


def test_purge_removes_copies_in_recall_checks_and_merged_evidence(api, admin_api, bot, user):
    conversation = post_conversation(api, "Hello")
    merge_target, duplicate = make_fact(user, "Has pets"), make_fact(user, "Breeds axolotls")
    Evidence.objects.create(
        memory=duplicate, conversation=conversation, quote=USER_SENTENCE, occurred_at=duplicate.occurred_at
    )
    changes.merge_memories(
        to_queryset(duplicate), make_change(bot), target_ids={duplicate.pk: merge_target.pk}
    )
    for phrase in ("breeds axolotls", "Has pets"):
        admin_api.post("recall-checks", must=False, phrase=phrase)

    changes.purge_memories(to_queryset(duplicate), make_change(bot))

    assert find_tables_containing("axolotl") == []
    assert (reload_row(merge_target).status, bot.recall_checks.count()) == ("active", 2)
