"""Pulls from Dify's PostgreSQL database."""

from datetime import timedelta

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from memories.dify import pull as dify_pull
from memories.dify.database_reader import DifyDatabaseReader
from memories.dify.readers import open_dify_reader
from memories.models import Conversation, DifySource, DroppedTurns, EndUser, Pull
from tests.support.chats import find_tables_containing
from tests.support.dify.pulls import get_stored_messages, pull_and_reflect
from tests.support.dify.tables import PASSWORD, get_past_timestamp
from tests.support.factories import reload_row
from tests.support.jobs import run_queued_jobs
from tests.support.product import find_free_port


@pytest.mark.parametrize("value", ["true", True, " Yes ", 1])
def test_consent_input_grants_consent_for_a_new_webapp_visitor(database, dify, value):
    conversation = dify.add_conversation(
        "visitor", allow_review=value, user_type="browser", invoke_from="web-app"
    )
    dify.add_turn(conversation, "Hello")
    pull_and_reflect(database)
    assert Conversation.objects.get().user.external_id == "visitor"


@pytest.mark.parametrize("value", [None, "", "maybe", ["true"], "false"])
def test_without_consent_nothing_is_stored_and_each_turn_is_counted_once(database, dify, value):
    dify.add_turn(dify.add_conversation("stranger", allow_review=value), "I keep bees")
    assert [pull_and_reflect(database).without_consent for _ in range(2)] == [1, 0]
    assert DroppedTurns.objects.get().count == 1
    assert find_tables_containing("bees") == find_tables_containing("stranger") == []


def test_stored_consent_applies_without_a_consent_input(database, dify, user):
    conversation = dify.add_conversation(allow_review=None)
    dify.add_turn(conversation, "Hello")
    pull_and_reflect(database)
    assert get_stored_messages(conversation) == ["Hello", "Noted."]


def test_dify_default_user_is_rejected(database, dify):
    dify.add_turn(dify.add_conversation("DEFAULT-USER"), "Hello")
    assert (pull_and_reflect(database).unusable, EndUser.objects.count()) == (1, 0)


def test_connection_is_read_only_even_with_write_privileges(database, dify):
    dify.execute_sql("GRANT DELETE ON messages TO hindsight_reader")
    with open_dify_reader(database) as reader, pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        reader.connection.execute("DELETE FROM messages RETURNING 1")
    dify.execute_sql("REVOKE DELETE ON messages FROM hindsight_reader")


def test_pull_has_no_sequential_scan_of_a_large_table(database, dify, monkeypatch):
    dify.execute_sql(
        """WITH rows AS (SELECT gen_random_uuid() AS id, gen_random_uuid() AS app, %s - n * interval '1 min' AS at
            FROM generate_series(1, 5000) n),
        u AS (INSERT INTO end_users SELECT id, app, 'browser', id, at, at FROM rows),
        c AS (INSERT INTO conversations SELECT id, app, 'web-app', 'api', id, '{}', false, at, at FROM rows),
        m AS (INSERT INTO messages SELECT id, app, id, NULL, id, 'Q', 'A', 'normal', at, at FROM rows)
        INSERT INTO message_feedbacks SELECT id, app, id, id, id, 'like', 'user', '', at, at FROM rows""",
        get_past_timestamp(days=1),
    )
    dify.add_rating(dify.add_turn(dify.add_conversation(), "Hello"), "like")
    dify.execute_sql("ANALYZE end_users, conversations, messages, message_feedbacks")
    plan_lines, execute = [], psycopg.Connection.execute

    def explain_and_execute(connection, query, params=None, **options):
        if isinstance(params, dict) and "app" in params:
            plan_lines.extend(line for (line,) in execute(connection, f"EXPLAIN {query}", params))
        return execute(connection, query, params, **options)

    monkeypatch.setattr(psycopg.Connection, "execute", explain_and_execute)
    assert pull_and_reflect(database).turns == 1
    assert any("on messages" in line for line in plan_lines)
    assert {line.split("Seq Scan on ")[1].split()[0] for line in plan_lines if "Seq Scan" in line} <= {"apps"}


@pytest.mark.parametrize(
    ("overrides", "problem"),
    [
        ({"secret": "wrong-password"}, "bad_login"),
        ({"dbname": "nope"}, "no_database"),
        ({"dbname": "template1"}, "not_dify"),
        ({"app_id": "0" * 32}, "no_app"),
        ({"port": None}, "unreachable"),
    ],
)
def test_failed_pull_reports_its_problem_and_the_next_pull_recovers(
    database, dify, caplog, overrides, problem
):
    dify.add_turn(dify.add_conversation(), "Hello", at=get_past_timestamp(days=1))
    address = dify.address | overrides | ({"port": find_free_port()} if "port" in overrides else {})
    DifySource.objects.update(address=address, secret=address.pop("secret", PASSWORD))
    assert pull_and_reflect(database).problem == problem
    assert "password" not in caplog.text
    database.save()
    assert pull_and_reflect(database).turns == 1


def test_missing_privilege_is_reported_as_forbidden(database, dify):
    dify.execute_sql("REVOKE SELECT ON end_users FROM hindsight_reader")
    pull = pull_and_reflect(database)
    dify.execute_sql("GRANT SELECT ON end_users TO hindsight_reader")
    assert pull.problem == "forbidden"


def test_password_is_encrypted_and_a_changed_secret_key_is_reported(database, dify, settings):
    assert find_tables_containing("pass word") == []
    original_key, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    assert pull_and_reflect(database).problem == "key_changed"
    reload_row(database).save()
    settings.SECRET_KEY = original_key
    assert pull_and_reflect(database).problem == ""


def test_schedule_requests_one_pull_per_interval(database):
    def run_schedule():
        dify_pull.request_due_pulls()
        dify_pull.request_due_pulls()
        return run_queued_jobs()

    assert [run_schedule(), run_schedule()] == [1, 0]
    Pull.objects.update(created_at=F("created_at") - timedelta(minutes=5))
    DifySource.objects.update(every_minutes=0)
    assert run_schedule() == 0
    DifySource.objects.update(every_minutes=5)
    assert run_schedule() == 1


def test_deleting_the_source_stops_a_running_pull(database, dify, monkeypatch):
    dify.add_turn(dify.add_conversation(), "Hello")
    fetch_conversations = DifyDatabaseReader.fetch_conversations
    monkeypatch.setattr(
        DifyDatabaseReader,
        "fetch_conversations",
        lambda *args: (database.delete(), fetch_conversations(*args))[1],
    )
    dify_pull.request_pull(database)
    run_queued_jobs()
    assert not Conversation.objects.exists()


def test_command_pulls_synchronously_and_reports_the_problem(database, dify, capsys):
    dify.add_turn(dify.add_conversation(), "Hello")
    call_command("pull_dify", bot="shop")
    assert "New turns: 1." in capsys.readouterr().out
    DifySource.objects.update(secret="wrong")
    with pytest.raises(CommandError, match="refused the password"):
        call_command("pull_dify", bot="shop")


def test_crash_finishes_the_pull_so_that_the_next_can_start(database, dify, monkeypatch):
    dify.add_turn(dify.add_conversation(), "Hello")
    with monkeypatch.context() as patch:
        patch.setattr(DifyDatabaseReader, "fetch_conversations", None)
        assert pull_and_reflect(database).problem == "crashed"
    assert pull_and_reflect(database).turns == 1
