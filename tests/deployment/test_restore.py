"""Tests of how the restore command repeats the removals made after the backup."""

import json
from types import SimpleNamespace

import psycopg
import pytest

from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres
from tests.support.product import ServerProcess

PRELUDE = """
import json
from memories import changes
from memories.capture.ingest import ingest_conversation
from memories.capture.inputs import ConversationInput, MessageInput
from memories.consent import set_consent
from memories.models import Bot, Evidence, Memory, Message, Origin, Role, Tombstone
from memories.privacy.erasure import erase_user
from tests.support.factories import get_servable_texts, make_change, make_fact
bot = Bot.objects.get_or_create(slug="shop", name="商店")[0]
def post(user_id, text, conversation_id=None, allow_review=True):
    messages = [MessageInput(Role.USER, text)]
    return ingest_conversation(bot, ConversationInput(user_id, conversation_id or user_id, messages, allow_review))
def learn(conversation, text):
    fact = make_fact(conversation.user, text, origin=Origin.REFLECTION, conversation=conversation)
    Evidence.objects.create(memory=fact, conversation=conversation, position=0, role="user", quote=text,
                            end=len(text), occurred_at=conversation.started_at)
"""
BEFORE_BACKUP_SCRIPT = """
for user_id in ("erased", "purged", "forgot", "withdrew", "excluded", "kept"):
    learn(post(user_id, f"marker{user_id}").conversation, f"marker{user_id}")
post("unreflected", "markerunreflected")
"""
AFTER_BACKUP_SCRIPT = """
learn(bot.conversations.get(external_id="unreflected"), "markerunreflected")
erase_user(bot, "erased", actor="ann")
erase_user(bot, "unknown", actor="ann")
changes.purge_memories(Memory.objects.filter(text__in=["markerpurged", "markerunreflected"]), make_change(bot))
changes.forget_memories(Memory.objects.filter(text="markerforgot"), make_change(bot))
set_consent(bot, "withdrew", allow_review=False, actor="ann")
post("excluded", "markerrefused", allow_review=False)
"""
READ_SCRIPT = """
state = {
    "served": sorted(text for user in bot.users.all() for text in get_servable_texts(bot, user)),
    "messages": sorted(Message.objects.filter(content__startswith="marker").values_list("content", flat=True)),
    "erasures": [str(time) for time in bot.erasures.order_by("created_at").values_list("created_at", flat=True)],
    "tombstones": sorted(Tombstone.objects.values_list("memory_id", flat=True)),
    "refused": [user_id for user_id in ("erased", "unknown", "withdrew") if not post(user_id, "hi").is_stored],
}
print(json.dumps(state))
"""


def run_script(installation, script):
    result = installation.run_command("shell", "-v0", "-c", PRELUDE + script)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout or "null")


@pytest.fixture(scope="module")
def replaced(tmp_path_factory):
    """Yield a running installation in the default data directory of `home`, and a backup from before its removals."""
    home = tmp_path_factory.mktemp("home")
    directory, backup_path = home / "hindsight-admin", str(home / "memory.dump")
    directory.mkdir()
    installation = ServerProcess(home, HINDSIGHT_DATA_DIR=str(directory), HINDSIGHT_EMBEDDING_MODEL="none")
    with EmbeddedPostgres(directory, fsync="off") as server:
        run_script(installation, BEFORE_BACKUP_SCRIPT)
        assert installation.run_command("backup", backup_path).returncode == 0
        state = run_script(installation, AFTER_BACKUP_SCRIPT + READ_SCRIPT)
        yield SimpleNamespace(
            home=home, directory=directory, url=server.url, backup_path=backup_path, state=state
        )


@pytest.fixture
def target(replaced, tmp_path):
    """Return an installation on an empty database, whose default data directory does not exist."""
    name = tmp_path.name.lower()
    with psycopg.connect(replaced.url, autocommit=True) as maintenance:
        maintenance.execute(f"CREATE DATABASE {name}")
    url = f"{replaced.url.rpartition('/')[0]}/{name}"
    return ServerProcess(
        tmp_path, DATABASE_URL=url, XDG_DATA_HOME=str(tmp_path), HINDSIGHT_EMBEDDING_MODEL="none"
    )


@pytest.mark.parametrize("location", ["default", "directory"])
def test_later_removals_are_repeated(replaced, target, location):
    options = [] if location == "default" else ["--replaces", str(replaced.directory)]
    environment = {"XDG_DATA_HOME": str(replaced.home)} if location == "default" else {}

    result = target.run_command("restore", replaced.backup_path, *options, **environment)

    assert "erasures: 2, purged or forgotten memories: 4, withdrawals: 1" in result.stdout, result.stderr
    assert run_script(target, READ_SCRIPT) == replaced.state
    assert replaced.state["served"] == replaced.state["messages"] == ["markerkept"]


def test_without_the_replaced_installation_a_flag_is_required(replaced, target, tmp_path):
    for options, expected_error in [
        ([], "--without-later-removals"),
        (["--replaces", str(tmp_path)], "not a data directory"),
        (["--replaces", target.environment["DATABASE_URL"]], "not a Hindsight Admin installation"),
    ]:
        assert expected_error in target.run_command("restore", replaced.backup_path, *options).stderr

    result = target.run_command("restore", replaced.backup_path, "--without-later-removals")

    assert "Repeat any erasure" in result.stdout
    assert "markererased" in run_script(target, READ_SCRIPT)["served"]


def test_an_interrupted_restore_blocks_other_commands_until_it_is_repeated(replaced, target):
    with psycopg.connect(target.environment["DATABASE_URL"], autocommit=True) as database:
        # The final DROP TABLE fails, as if the process had been killed before it.
        database.execute(
            "CREATE FUNCTION fail() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN "
            "IF to_regclass('memories_bot') IS NOT NULL THEN RAISE 'interrupted'; END IF; END $$; "
            "CREATE EVENT TRIGGER interrupt ON ddl_command_start WHEN TAG IN ('DROP TABLE') EXECUTE FUNCTION fail()"
        )
        arguments = ("restore", replaced.backup_path, "--replaces", replaced.url)
        assert "interrupted" in target.run_command(*arguments).stderr
        assert "has not finished" in target.run_command("create_bot", "other").stderr
        database.execute("DROP EVENT TRIGGER interrupt")

    assert (
        "erasures: 0, purged or forgotten memories: 0, withdrawals: 0"
        in target.run_command(*arguments).stdout
    )
    assert run_script(target, READ_SCRIPT) == replaced.state
