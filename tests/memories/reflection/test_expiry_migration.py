"""The data migration that clears the expiries which 0.1.2 derived from date words."""

import json
from datetime import UTC, date, datetime
from importlib import import_module

import pytest
from django.apps import apps

from memories import changes
from memories.models import Kind, Run, RunItem
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.factories import make_change, make_fact, reload_row, to_queryset

migration = import_module("memories.migrations.0011_restore_lasting_facts")
EXPIRY = datetime(2025, 3, 5, 16, tzinfo=UTC)  # the end of 2025-03-05 at UTC+8
TEXT, QUOTE = "2025-03-05查出花生过敏", "我今天查出花生过敏"


def make_trace(until):
    facts = [
        make_fact_payload("今天查出花生过敏", QUOTE, until=until),
        make_fact_payload("在出差", until="2025-03-05"),
    ]
    return [{"step": "Notes", "reply": f"```json\n{json.dumps(make_notes_reply(*facts))}\n```"}]


def make_expired_fact(user, trace, text=TEXT, origin="reflection", **fields):
    memory = make_fact(user, text, origin=origin, expires_at=EXPIRY, **fields)
    trigger = "external" if origin == "external" else "ended"
    run = Run.objects.create(bot=user.bot, user=user, trigger=trigger, status="done", trace=trace)
    RunItem.objects.create(run=run, kind=memory.kind, outcome="added", text=text, quote=QUOTE, memory=memory)
    return memory


@pytest.mark.parametrize(
    ("trace", "fields", "expected"),
    [
        (make_trace(None), {}, (None, "active")),
        ([], {"origin": "external"}, (None, "active")),
        (make_trace("2025-03-05"), {}, (EXPIRY, "active")),
        ([], {"text": "手腕扭伤"}, (EXPIRY, "active")),
        ([], {"origin": "import"}, (EXPIRY, "active")),
        ([], {"origin": "manual"}, (EXPIRY, "active")),
        ([], {}, (None, "pending")),
    ],
)
def test_only_an_expiry_from_date_words_is_cleared(user, trace, fields, expected):
    memory = make_expired_fact(user, trace, **fields)
    migration.restore_lasting_facts(apps, None)
    memory = reload_row(memory)
    assert (memory.expires_at, memory.status) == expected
    assert memory.revisions.filter(change__actor="upgrade").exists() is (expected[0] is None)


@pytest.mark.parametrize("kind", [Kind.IDENTITY, Kind.FOLLOW_UP])
def test_operator_expiry_is_kept(bot, user, kind):
    memory, expires_at = (
        make_expired_fact(user, make_trace(None), kind=kind),
        datetime(2025, 3, 4, tzinfo=UTC),
    )
    changes.expire_memories(to_queryset(memory), make_change(bot), expires_at)
    migration.restore_lasting_facts(apps, None)
    assert reload_row(memory).expires_at == expires_at


def test_expired_follow_up_is_reopened_with_its_due_date(user):
    memory = make_expired_fact(user, [], "2025-02-26去复查", kind=Kind.FOLLOW_UP)
    migration.restore_lasting_facts(apps, None)
    assert (reload_row(memory).expires_at, reload_row(memory).due_on) == (None, date(2025, 2, 26))
