"""Tests of the memory, conversation and user exports."""

import csv
import io
import json

import pytest

from memories.consent import set_consent
from tests.support.import_samples import (
    EXPECTED_MESSAGES,
    SAMPLE_FILES,
    get_messages,
    get_record_errors,
    read_records,
    run_import,
)


def parse_csv_rows(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def create_memories(admin_api, *memories):
    for memory in memories:
        assert admin_api.post("memories", **memory).status_code == 201


def test_memory_export_applies_the_filter(curator, admin_api, user):
    create_memories(
        admin_api,
        {"kind": "preference", "user_id": "ann", "text": "=喜欢绿茶"},
        {"kind": "identity", "user_id": "ann", "text": "A nurse"},
    )
    [row] = parse_csv_rows(curator.get("exports:memories", kind="preference"))
    assert (row["text"], row["user_id"], row["status"]) == ("'=喜欢绿茶", "ann", "active")
    record = json.loads(curator.get("exports:memories", kind="preference", **{"as": "jsonl"}).getvalue())
    assert record["text"] == "=喜欢绿茶"


@pytest.mark.parametrize("query", [{"kimd": "identity"}, {"status": "activ"}, {"as": "pdf"}])
def test_invalid_filter_or_format_returns_400(curator, query):
    assert curator.get("exports:memories", **query).status_code == 400


@pytest.mark.parametrize("export_format", ["csv", "jsonl"])
def test_exported_conversations_can_be_imported(curator, tmp_path, export_format):
    run_import(tmp_path, SAMPLE_FILES["csv"])
    conversations = read_records(curator.get("exports:conversations", **{"as": export_format}).getvalue())
    assert get_messages(conversations) == EXPECTED_MESSAGES
    assert [
        (conversation.user_id, conversation.messages[1].created_at.minute) for conversation in conversations
    ] == [("ann", 1), ("bob", 1)]


def test_conversation_export_applies_the_filter_and_includes_dropped_transcripts(curator, bot, tmp_path):
    run_import(tmp_path, SAMPLE_FILES["csv"])
    set_consent(bot, "bob", allow_review=False, actor="test")
    [row] = parse_csv_rows(curator.get("exports:conversations", q="bob"))
    assert (row["conversation_id"], row["content"]) == ("c2", "")
    assert get_record_errors(read_records(curator.get("exports:conversations").getvalue())) == []


@pytest.mark.parametrize("export_format", ["csv", "jsonl"])
def test_exported_cards_can_be_imported(curator, admin_api, export_format):
    create_memories(
        admin_api,
        {"kind": "experience", "issue_type": "ambiguity", "text": "Vague", "correct_approach": "-Ask"},
    )
    [card] = read_records(curator.get("exports:memories", **{"as": export_format}).getvalue())
    assert (card.issue_type, card.text, card.details["correct_approach"]) == ("ambiguity", "Vague", "-Ask")


def test_user_export_omits_the_identity_of_a_withdrawn_user(curator, admin_api, bot, user):
    create_memories(admin_api, {"kind": "identity", "user_id": "ann", "text": "A nurse"})
    set_consent(bot, "bob", allow_review=True, actor="test")
    set_consent(bot, "ann", allow_review=False, actor="test")
    [row] = parse_csv_rows(curator.get("exports:users", consent="withdrawn"))
    assert (row["user_id"], row["identity"]) == ("ann", "")


def test_list_export_requires_curator_and_archive_requires_admin(viewer, curator):
    assert viewer.get("exports:memories").status_code == curator.get("exports:archive").status_code == 403
