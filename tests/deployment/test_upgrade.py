"""Data written by release 0.1.2, opened through commands, HTTP and SQL. See releases/README.md."""

import base64
import json
import subprocess
import threading
import time
import zipfile
from collections import Counter
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx2
import psycopg
import pytest
from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac

from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres, get_program_path
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.product import ServerProcess

RELEASE_DIRECTORY = Path(__file__).parent / "releases" / "0.1.2"
FIXTURE = json.loads((RELEASE_DIRECTORY / "fixture.json").read_text())
TASKS = json.loads((RELEASE_DIRECTORY / "tasks.json").read_text())
FROZEN_AT = "2027-01-08 11:01+00"
TIMEOUT_SECONDS = 180

DROPPED_COLUMNS = {("memories_searchentry", "english_vector"), ("memories_embedderstate", "read_up_to")}
PERIODIC_NAMES = ", ".join(f"'{name}'" for name, task in TASKS.items() if task["periodic"])
# SQL conditions for the rows that a migration may delete.
DELETABLE_ROWS = {
    # Django renames these with their models.
    "auth_permission": "codename ~ '_(keptout|repeat|usage)$'",
    "django_content_type": "model IN ('keptout', 'repeat', 'usage')",
    "memories_embedderstate": "model = 'sentence-transformers/all-MiniLM-L6-v2'",
    "procrastinate_jobs": f"task_name IN ({PERIODIC_NAMES})",
    "procrastinate_events": f"job_id IN (SELECT id FROM procrastinate_jobs WHERE task_name IN ({PERIODIC_NAMES}))",
}
# A migration may insert rows into these tables only.
GROWING_TABLES = {
    "django_migrations",
    "memories_change",
    "memories_revision",
    "memories_repeat",
    *DELETABLE_ROWS,
}
# A migration may change a memory only with a revision. This takes those revisions back.
REVERT_UPGRADE_SQL = """
UPDATE memories_memory memory SET (status, flags, expires_at, version) = (
    SELECT status, flags, expires_at, version - 1 FROM jsonb_populate_record(memory, revision.before)
)
FROM memories_revision revision JOIN memories_change change ON change.id = revision.change_id
WHERE revision.memory_id = memory.id AND change.actor = 'upgrade'
"""

PURGED_TEXT = "Keeps a tortoise called Quasar"
PURGED_TURN = {
    "user_id": "frozen-purged",
    "conversation_id": "frozen-purge",
    "turn_id": "frozen-purge-1",
    "query": "I keep a tortoise called Quasar and I prefer green jackets",
    "answer": "Noted, thank you.",
}
FACTS = [
    make_fact_payload(PURGED_TEXT, "I keep a tortoise called Quasar"),
    make_fact_payload("Prefers green jackets", "I prefer green jackets"),
    make_fact_payload("Plays the theremin", "I play the theremin"),
    make_fact_payload("Camps with a greyhound", "I always camp with my greyhound"),
    make_fact_payload("Sails a dinghy", "I sail a dinghy"),
]


class RecordingHandler(BaseHTTPRequestHandler):
    """Records Authorization headers. Serves as an empty Dify Service API and as a webhook."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.authorizations.add(self.headers["Authorization"])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"data": [], "has_more": false}')

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


def extract_facts(request):
    """Select the reply by the transcript, because concurrent jobs call the model in any order."""
    transcript = request["messages"][-1]["content"]
    return make_notes_reply(*(item for item in FACTS if item["quote"] in transcript))


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"condition still false after {TIMEOUT_SECONDS} s"
        time.sleep(0.1)


def run_command(product, *arguments):
    result = product.run_command(*map(str, arguments))
    assert result.returncode == 0, result.stderr
    return result.stdout


def select_values(database, query, *parameters):
    return [value for (value,) in database.execute(query, parameters or None)]


def count_rows(database, table, columns, condition):
    """Return a multiset of the rows of `table` that match `condition`, each as the text of `columns`."""
    selection = ", ".join(f'"{column}"::text' for column in columns)
    return Counter(database.execute(f"SELECT {selection} FROM {table} WHERE {condition}"))


def list_columns(database):
    query = """SELECT table_name, array_agg(column_name::text) FROM information_schema.columns
        WHERE table_schema = 'public' GROUP BY table_name"""
    return dict(database.execute(query).fetchall())


def shift_timestamps_to_present(database):
    """Add the time since FROZEN_AT to every timestamp, so that retention and expiry do not depend on the date."""
    query = """SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = 'public' AND data_type = 'timestamp with time zone'"""
    with database.transaction():
        database.execute("SET LOCAL session_replication_role = replica")  # disables triggers
        for table, column in database.execute(query).fetchall():
            database.execute(f'UPDATE {table} SET "{column}" = "{column}" + (now() - %s)', [FROZEN_AT])


def redirect_integrations(database, url):
    """Point the Dify source and the webhook at `url`. Their secrets keep the ciphertext of 0.1.2."""
    key = salted_hmac("memories.encryption", "", FIXTURE["secret_key"], algorithm="sha256").digest()
    cipher = Fernet(base64.urlsafe_b64encode(key))
    [address] = select_values(database, "SELECT address FROM reviews_destination")
    assert cipher.decrypt(address) == b"http://127.0.0.1:9/frozen-hook"
    database.execute("UPDATE reviews_destination SET address = %s", [cipher.encrypt(url.encode()).decode()])
    database.execute("UPDATE memories_difysource SET address = %s", [json.dumps({"url": f"{url}/v1"})])


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    """Yield the URLs of two databases: `original` as 0.1.2 wrote it, and `migrated` by the restore command."""
    directory = tmp_path_factory.mktemp("upgrade")
    dump = RELEASE_DIRECTORY / "database.dump"
    with (
        EmbeddedPostgres(directory, fsync="off") as server,
        psycopg.connect(server.url, autocommit=True) as maintenance,
    ):

        def create_database(name, template="template1"):
            maintenance.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            return f"{server.url.rpartition('/')[0]}/{name}"

        original, migrated = create_database("original"), create_database("migrated")
        subprocess.run([get_program_path("pg_restore"), "--no-owner", "-d", original, dump], check=True)
        product = ServerProcess(directory, DATABASE_URL=migrated, HINDSIGHT_SECRET_KEY=FIXTURE["secret_key"])
        run_command(product, "restore", dump, "--replaces", original)
        yield SimpleNamespace(original=original, migrated=migrated, create_database=create_database)


@pytest.fixture(scope="module")
def service(restored, chat_server, tmp_path_factory):
    """Run the server on a copy of the migrated database, and yield after the worker has emptied the queue."""
    chat_server.default_replies["notes"] = extract_facts
    url = restored.create_database("running", template="migrated")
    product = ServerProcess(
        tmp_path_factory.mktemp("service"),
        DATABASE_URL=url,
        HINDSIGHT_SECRET_KEY=FIXTURE["secret_key"],
        HINDSIGHT_EMBEDDING_MODEL="",  # the default model, as in the dump
        HINDSIGHT_MODEL="scripted",
        OPENAI_BASE_URL=chat_server.url,
    )
    with ExitStack() as stack:
        database = stack.enter_context(psycopg.connect(url, autocommit=True))
        receiver = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), RecordingHandler))
        receiver.authorizations = set()
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        stack.callback(receiver.shutdown)
        redirect_integrations(database, f"http://127.0.0.1:{receiver.server_port}")
        shift_timestamps_to_present(database)
        job_ids = select_values(database, "SELECT id FROM procrastinate_jobs")
        stack.callback(product.stop)
        product.start()
        running = SimpleNamespace(product=product, database=database, receiver=receiver, job_ids=job_ids)
        wait_for_jobs(running)
        yield running


def wait_for_jobs(service):
    query = "SELECT id FROM procrastinate_jobs WHERE scheduled_at IS NULL OR scheduled_at <= now()"
    wait_until(lambda: not select_values(service.database, query))


def call_api(service, method, path, key="admin_key", **body):
    status, response = service.product.call(method, path, FIXTURE[key], **body)
    assert status < 300, response
    return response


def list_memories(service, user_id):
    page = call_api(service, "GET", f"memories?user_id={user_id}&limit=100")
    return {memory["text"]: memory for memory in page["results"]}


@pytest.fixture
def dashboard(service):
    """Yield an HTTP client that is logged in as the dump's operator."""
    with httpx2.Client(base_url=f"http://127.0.0.1:{service.product.port}", trust_env=False) as client:
        client.get("/login/")
        client.headers["X-CSRFToken"] = client.cookies["hindsight_csrf"]
        assert client.post("/login/", data=FIXTURE["operator"]).status_code == 302
        client.headers["X-CSRFToken"] = client.cookies["hindsight_csrf"]
        yield client


def test_migration_preserves_every_column_value(restored):
    with psycopg.connect(restored.original) as original, psycopg.connect(restored.migrated) as migrated:
        migrated.execute(REVERT_UPGRADE_SQL)
        tables = list_columns(original)
        assert tables.keys() == FIXTURE["row_counts"].keys()
        for table, columns in tables.items():
            assert select_values(original, f"SELECT count(*) FROM {table}") == [FIXTURE["row_counts"][table]]
            columns = [column for column in columns if (table, column) not in DROPPED_COLUMNS]
            expected = count_rows(original, table, columns, f"NOT ({DELETABLE_ROWS.get(table, 'false')})")
            actual = count_rows(migrated, table, columns, "true")
            assert not expected - actual, f"rows of {table} were changed or deleted"
            assert table in GROWING_TABLES or actual == expected, f"rows were inserted into {table}"
        migrated.rollback()


def test_every_queued_job_succeeds(service):
    assert len(service.job_ids) >= sum(not task["periodic"] for task in TASKS.values())
    query = "SELECT task_name FROM procrastinate_jobs WHERE id = ANY(%s)"
    assert select_values(service.database, query, service.job_ids) == []
    # The worker deletes a failed job too, so only its log distinguishes a failure.
    log = service.product.log_path.read_text()
    assert " ERROR " not in log and "Traceback" not in log, log

    assert "Camps with a greyhound" in list_memories(service, "frozen-queued")
    assert "I sail a dinghy" in select_values(service.database, "SELECT content FROM memories_message")
    assert list_memories(service, "frozen-list")["Has walked the coast path on day 0 of the year"][
        "expires_at"
    ]
    for query in (
        "SELECT status = 'done' FROM memories_import",
        "SELECT finished_at IS NOT NULL AND problem = '' FROM memories_pull WHERE id = 1",
        "SELECT finished_at IS NOT NULL FROM reviews_scan WHERE id = 3",
        "SELECT status = 'done' FROM reviews_replay WHERE id = 3",
        "SELECT NOT queueing FROM reviews_rerun WHERE id = 2",
    ):
        assert select_values(service.database, query) == [True], query


def test_worker_fills_missing_vectors(service):
    query = "SELECT count(*) FROM memories_searchentry WHERE vector IS NULL"
    wait_until(lambda: select_values(service.database, query) == [0])
    response = call_api(service, "POST", "search", user_id="frozen-list", query="我对花生过敏")
    assert response["results"][0]["text"] == "Is allergic to peanuts and does not eat them"


def test_bot_key_recalls_a_memory(service):
    block = call_api(service, "POST", "recall.txt", "bot_key", user_id="frozen-purged", query="Which jacket?")
    assert "Prefers green jackets" in block


def test_operator_logs_in(dashboard):
    response = dashboard.get("/b/trailhead/")
    assert response.status_code == 200 and "Trailhead Support" in response.text


def test_credentials_decrypt(service, dashboard):
    assert dashboard.post("/b/trailhead/alerts/1/test/").status_code < 400
    assert service.receiver.authorizations == {"Bearer app-frozen-dify-key", "Bearer frozen-signing-secret"}


def test_purged_memory_is_not_learned_again(service):
    count_query = "SELECT count(*) FROM memories_message WHERE content = %s"
    call_api(service, "POST", "turns", "bot_key", **PURGED_TURN, allow_review=True, ended=True)
    assert select_values(service.database, count_query, PURGED_TURN["query"]) == [1]

    rerun = call_api(service, "POST", "reruns", conversation_ids=["frozen-purge"])
    wait_for_jobs(service)
    items = call_api(service, "GET", f"reruns/{rerun['id']}/items")["results"]
    assert "purged" in {item["reason"] for item in items}, items
    assert PURGED_TEXT not in {item["text"] for item in items if item["applicable"]}
    assert PURGED_TEXT not in list_memories(service, "frozen-purged")


def test_purged_text_is_recognized_in_another_conversation(service):
    turn = PURGED_TURN | {"conversation_id": "after-upgrade", "turn_id": "after-upgrade-1"}
    call_api(service, "POST", "turns", "bot_key", **turn, allow_review=True, ended=True)
    wait_for_jobs(service)
    query = f"SELECT status FROM memories_memory WHERE text = '{PURGED_TEXT}' AND 'after_purge' = ANY(flags)"
    assert select_values(service.database, query) == ["pending"]


def test_erased_user_is_not_stored_again(service):
    turn = {"user_id": "frozen-erased", "query": "I play the theremin every evening", "answer": "Noted."}
    response = call_api(
        service, "POST", "turns", "bot_key", **turn, conversation_id="frozen-erasure", allow_review=True
    )
    assert "erased" in json.dumps(response)
    assert turn["query"] not in select_values(service.database, "SELECT content FROM memories_message")


def test_unapplied_rerun_applies(service):
    assert "Only buys waterproof boots" not in list_memories(service, "frozen-rerun")
    call_api(service, "POST", f"reruns/{FIXTURE['unapplied_rerun_id']}/apply", all=True)
    assert "Only buys waterproof boots" in list_memories(service, "frozen-rerun")


def test_previewed_bulk_action_applies(service):
    text = "Has walked the coast path on day 1 of the year"
    assert list_memories(service, "frozen-list")[text]["status"] == "active"
    call_api(service, "POST", f"bulk-actions/{FIXTURE['previewed_bulk_action_id']}/apply")
    wait_for_jobs(service)
    assert list_memories(service, "frozen-list")[text]["status"] == "rejected"


def read_archive(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".jsonl")]
        return {name: [json.loads(line) for line in archive.read(name).splitlines()] for name in names}


def test_archive_import_preserves_every_value(restored, tmp_path):
    product = ServerProcess(tmp_path, DATABASE_URL=restored.create_database("imported"))
    run_command(product, "import_bot", RELEASE_DIRECTORY / "trailhead.zip")
    run_command(product, "export_bot", tmp_path / "exported.zip", "--bot", "trailhead")

    original = read_archive(RELEASE_DIRECTORY / "trailhead.zip")
    exported = read_archive(tmp_path / "exported.zip")
    assert exported["import.jsonl"].pop()["name"] == "trailhead.zip"  # the record of this import
    del exported["repeat.jsonl"][len(original["repeat.jsonl"]) :]  # the import adds provenance links
    differences = {
        (name, expected.get("id"), field)
        for name, rows in original.items()
        for expected, actual in zip(rows, exported[name], strict=True)
        for field, value in expected.items()
        if actual[field] != value
    }
    # An archive has no jobs, so the queued import and run are ended, and the run's conversation is put on hold.
    assert differences == {
        ("import.jsonl", 1, "status"),
        *(("run.jsonl", 136, field) for field in ("status", "reason", "finished_at")),
        *(("conversation.jsonl", 129, field) for field in ("on_hold", "imported_by_id")),
    }
