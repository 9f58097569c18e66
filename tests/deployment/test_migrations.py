"""Tests that migrations preserve the data of earlier releases."""

import pytest
from django.core.management import call_command
from django.db import connection

from memories.models import Conversation, ExcludedConversation, Memory, Message, SearchEntry
from tests.support.chats import get_memory_block
from tests.support.factories import make_card, make_fact

MIGRATIONS_BY_RELEASE = {
    "0.1.0": {"memories": "0002", "reviews": "0001"},
    "0.1.1": {"memories": "0004", "reviews": "0001"},
}


def read_column_values():
    """Return the values of every column of the current schema, by (model, column name)."""
    values = {}
    with connection.cursor() as cursor:
        for model in (Memory, SearchEntry, Conversation, Message, ExcludedConversation):
            cursor.execute(f"SELECT * FROM {model._meta.db_table} ORDER BY {model._meta.pk.column}")
            columns = zip(*cursor.fetchall(), strict=True)
            values |= {
                (model, name): rows for (name, *_), rows in zip(cursor.description, columns, strict=True)
            }
    return values


@pytest.mark.parametrize("release", MIGRATIONS_BY_RELEASE)
def test_migrations_preserve_the_data_of_an_earlier_release(transactional_db, api, bot, user, release):
    make_fact(user, "Keeps bees")
    make_card(bot, "Misquoted the fee", status="pending", flags=["conflict"])
    for conversation_id, allow_review in (("open", True), ("private", False)):
        api.post(
            "turns", user_id="ann", conversation_id=conversation_id, query="Hello", allow_review=allow_review
        )
    try:
        for app, migration in MIGRATIONS_BY_RELEASE[release].items():
            call_command("migrate", app, migration, verbosity=0)
        before = read_column_values()
    finally:
        call_command("migrate", verbosity=0)
    after = read_column_values()
    assert before.keys() < after.keys()
    assert {column: after[column] for column in before} == before
    assert "Keeps bees" in get_memory_block(api)
