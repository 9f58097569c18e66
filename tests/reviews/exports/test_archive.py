"""Tests of bot archive export and restore."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from memories import changes
from memories.consent import set_consent
from memories.models import Bot, Conversation, Memory
from memories.privacy.erasure import erase_user
from memories.tasks import queue_due_reflections
from reviews.exports.archive.tables import ARCHIVE_TABLES, EXCLUDED_MODELS, MANIFEST_FILE_NAME
from tests.support.api_client import ApiClient
from tests.support.chat_server import make_fact_payload, make_issue_payload, make_notes_reply
from tests.support.chats import get_memory_block, get_outcomes, post_and_reflect, post_conversation
from tests.support.factories import make_change, make_fact
from tests.support.import_samples import encode_zip
from tests.support.jobs import run_queued_jobs

VERSION_1_DIRECTORY = Path(__file__).parent / "archive-v1"  # frozen fixture: every release must restore it


def test_every_model_and_column_is_archived_or_explicitly_excluded():
    declared_columns = {
        table.model_label: {*table.columns.split(), *table.excluded_columns.split()}
        for table in ARCHIVE_TABLES
    }
    excluded_labels = {label for labels in EXCLUDED_MODELS.values() for label in labels}
    actual_columns = {
        model._meta.label: {field.name for field in (*model._meta.concrete_fields, *model._meta.many_to_many)}
        for app in ("memories", "reviews")
        for model in apps.get_app_config(app).get_models()
        if model._meta.label not in excluded_labels
    }
    assert actual_columns == declared_columns, (
        "Add the new model or column to reviews/exports/archive/tables.py."
    )


@pytest.fixture
def populated_bot(bot, api, chat_model):
    """Return a bot with superseded, rejected and purged memories, a card, and withdrawn and erased users."""
    bot.audit_percent, bot.time_zone = 100, "Asia/Shanghai"
    bot.save()
    chat_model.queue_replies(
        "notes",
        make_notes_reply(
            make_fact_payload("我穿M码"), make_fact_payload("我养蜜蜂"), make_fact_payload("我有皮划艇")
        ),
    )
    chat_model.queue_replies("audit", {"issues": [make_issue_payload("说成了三十天退货", "三十天内都能退")]})
    post_and_reflect(
        api, "我穿M码。我养蜜蜂。我有皮划艇。", "三十天内都能退", id="first", at="2025-03-01T10:00:00+08:00"
    )
    chat_model.set_relation("replaces", "我穿M码", "现在改穿L码了")
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload("现在改穿L码了")))
    post_and_reflect(api, "现在改穿L码了", "好的", id="second", at="2025-06-01T10:00:00+08:00")
    changes.reject_memories(Memory.objects.filter(text="我养蜜蜂"), make_change(bot, "mei", "说笑的"))
    changes.purge_memories(Memory.objects.filter(text="我有皮划艇"), make_change(bot, "mei"))
    get_memory_block(api, conversation_id="second")
    set_consent(bot, "bob", allow_review=False, actor="mei")
    erase_user(bot, "eve", actor="mei")
    post_conversation(api, "Where is my parcel?", "On its way", user="cy", id="unread")
    chat_model.requests.clear()
    return bot


def restore_bot(directory, content, *options):
    (directory / "bot.zip").write_bytes(content)
    keys = json.loads(run_command("import_bot", directory / "bot.zip", *options))
    return Bot.objects.get(slug=keys["bot"]), ApiClient(keys["admin_key"])


def run_command(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def encode_version_1_archive(**overrides):
    return encode_zip(**{path.name: path.read_text() for path in VERSION_1_DIRECTORY.iterdir()} | overrides)


def snapshot_bot(bot):
    """Return `bot`'s operator-visible data without database ids, for comparison."""
    memories = bot.memories.order_by("pk")
    return [
        list(
            memories.values_list(
                "text", "status", "flags", "occurred_at", "user__external_id", "run__trigger"
            )
        ),
        [
            [(evidence.quote, evidence.conversation.external_id) for evidence in memory.evidence.all()]
            for memory in memories
        ],
        [
            [
                (revision.change.action, revision.change.actor, revision.change.reason)
                for revision in memory.revisions.order_by("pk")
            ]
            for memory in memories
        ],
        [memory.get_conflicting_memory() and memory.get_conflicting_memory().text for memory in memories],
        list(bot.users.order_by("pk").values_list("external_id", "consent", "consent_events__actor")),
        list(bot.conversations.order_by("pk", "messages").values_list("external_id", "messages__content")),
        [table.get_rows(bot).count() for table in ARCHIVE_TABLES if table.name != "import"],
    ]


def test_restored_bot_equals_the_original_and_makes_no_model_calls(
    populated_bot, admin, api, chat_model, tmp_path
):
    restored_bot, restored_api = restore_bot(
        tmp_path, admin.get("exports:archive").getvalue(), "--slug", "copy"
    )
    assert snapshot_bot(restored_bot) == snapshot_bot(populated_bot)
    assert "L码" in get_memory_block(restored_api) == get_memory_block(api)
    assert [hit["text"] for hit in restored_api.post("search", user_id="ann", query="L码").json()["results"]]
    populated_bot.runs.update(status="skipped")
    queue_due_reflections()
    run_queued_jobs()
    assert chat_model.requests == []
    assert [
        conversation.external_id
        for conversation in restored_bot.imports.get().conversations.filter(on_hold=True)
    ] == ["unread"]


def test_version_1_archive_restores_with_its_decisions(user, chat_model, tmp_path):
    make_fact(user, "Uses an id, so that the archived ids must be remapped")
    bot, api = restore_bot(tmp_path, encode_version_1_archive(), "--slug", "old")
    assert bot.time_zone == "Asia/Shanghai"
    assert "L码" in get_memory_block(api)
    assert post_conversation(api, "Hi again", user="eve") is None

    chat_model.queue_replies(
        "notes",
        make_notes_reply(
            make_fact_payload("养了蜜蜂", "我养蜜蜂"), make_fact_payload("拥有一艘皮划艇", "我有皮划艇")
        ),
    )
    api.post("conversations/first/reflect")
    run_queued_jobs()
    assert get_outcomes(Conversation.objects.get(bot=bot, external_id="first").last_run) == [
        "added",
        "purged",
    ]
    # The model judged it to differ from the rejected fact with the same quote, so an operator decides.
    reworded = bot.memories.get(text="养了蜜蜂")
    assert (reworded.status, "ruled_on" in reworded.flags) == ("pending", True)

    size_memory = bot.memories.get(text="现在改穿L码了")
    assert size_memory.revisions.get().after["topic"] == size_memory.topic
    changes.reject_memories(bot.memories.filter(pk=size_memory.pk), make_change(bot))
    assert "M码" in get_memory_block(api)


def override_manifest(**overrides):
    return {
        MANIFEST_FILE_NAME: json.dumps(
            json.loads((VERSION_1_DIRECTORY / MANIFEST_FILE_NAME).read_text()) | overrides
        )
    }


def override_rows(name, **overrides):
    rows = (json.loads(line) | overrides for line in (VERSION_1_DIRECTORY / name).read_text().splitlines())
    return {name: "".join(json.dumps(row) + "\n" for row in rows)}


@pytest.mark.parametrize(
    ("make_members", "cause"),
    [
        (lambda: override_manifest(version=2), "format version 2"),
        (
            lambda: override_rows("enduser.jsonl", mood="calm"),
            r"later release\. Unknown tables or columns: enduser\.mood",
        ),
        (lambda: {"message.jsonl": ""}, r"corrupt in message\.jsonl"),
        (lambda: override_rows("message.jsonl", created_at="soon"), r"corrupt in message\.jsonl"),
        (lambda: override_rows("evidence.jsonl", conversation_id=-1), r"corrupt in evidence\.jsonl"),
        (lambda: override_rows("bot.jsonl", time_zone="Mars"), "time_zone"),
    ],
)
def test_invalid_archive_reports_the_cause_and_creates_no_bot(db, tmp_path, make_members, cause):
    with pytest.raises(CommandError, match=cause):
        restore_bot(tmp_path, encode_version_1_archive(**make_members()))
    assert not Bot.objects.exists()


def test_restore_rejects_a_duplicate_slug_and_a_later_erasure(bot, user, tmp_path):
    run_command("export_bot", tmp_path / "shop.zip", "--bot", "shop")
    content = (tmp_path / "shop.zip").read_bytes()
    with pytest.raises(CommandError, match="slug 'shop' already exists"):
        restore_bot(tmp_path, content)
    erase_user(bot, "ann", actor="mei")
    with pytest.raises(CommandError, match="has erased a user"):
        restore_bot(tmp_path, content, "--slug", "copy")


def test_archive_excludes_api_keys_and_other_bots(populated_bot, bot_with_keys, admin):
    other_bot = Bot.objects.create(slug="other", name="Other")
    make_fact(set_consent(other_bot, "zed", allow_review=True, actor="x"), "Lives in Zagreb")
    zip_file = zipfile.ZipFile(io.BytesIO(admin.get("exports:archive").getvalue()))
    text = "".join(zip_file.read(name).decode() for name in zip_file.namelist())
    assert "L码" in text
    assert not any(
        secret in text for secret in ("Zagreb", *populated_bot.keys.values_list("digest", flat=True))
    )
