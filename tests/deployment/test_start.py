"""Tests of the start command, run in subprocesses."""

import json
import socket
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hindsight_admin.exceptions import StartupError
from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.product import ServerProcess, find_free_port, have_exited, wait_until


@pytest.fixture(scope="module")
def product(tmp_path_factory, chat_server):
    model_settings = {"HINDSIGHT_MODEL": "scripted", "OPENAI_BASE_URL": chat_server.url}
    server = ServerProcess(
        tmp_path_factory.mktemp("product"),
        HINDSIGHT_WORKER_SILENCE="6",
        HINDSIGHT_WEB_THREADS="4",
        **model_settings,
    )
    server.start()
    server.keys = json.loads(server.run_command("create_bot", "shop").stdout)
    yield server
    server.stop()


def call_api(product, method, path, **body):
    return product.call(method, path, product.keys["admin_key"], **body)


def post_ended_turn(product, user_id, text):
    turn = {
        "user_id": user_id,
        "conversation_id": user_id,
        "query": text,
        "allow_review": True,
        "ended": True,
    }
    assert call_api(product, "POST", "turns", **turn) == (200, {"stored": True, "reason": None, "added": 1})


def is_reflected(product, user_id):
    return call_api(product, "GET", f"conversations/{user_id}")[1]["reflection"]["status"] == "done"


def test_first_start_has_private_files_and_listens_only_on_loopback(product):
    assert "one-time link: http://127.0.0.1" in product.log_path.read_text()
    assert [
        stat.S_IMODE(path.stat().st_mode) for path in (product.directory, product.directory / "secret_key")
    ] == [0o700, 0o600]
    listen_addresses = {
        connection.laddr
        for process in product.get_descendants()
        for connection in process.net_connections("tcp")
        if connection.status == "LISTEN"
    }
    assert listen_addresses == {("127.0.0.1", product.port)}


def test_turn_is_reflected_and_recalled(product, chat_server):
    chat_server.default_replies["notes"] = make_notes_reply(make_fact_payload("Keeps bees", "I keep bees"))
    post_ended_turn(product, "ann", "I keep bees")
    status, body = call_api(product, "POST", "conversations/ann/reflect", wait=True)
    assert (status, body["reflection"]["status"]) == (200, "done")
    assert "Keeps bees" in call_api(product, "POST", "recall", user_id="ann", query="honey")[1]["block"]


def test_blocked_model_call_delays_neither_turns_nor_recall(product, chat_server):
    release_event = threading.Event()
    chat_server.queue_replies("notes", lambda request: release_event.wait(90) and make_notes_reply())
    post_ended_turn(product, "slow", "I sail")
    with ThreadPoolExecutor(8) as pool:
        futures = [
            pool.submit(call_api, product, "POST", "conversations/slow/reflect", wait=True) for _ in range(8)
        ]
        wait_until(lambda: sum(future.done() for future in futures) == 6)  # two of the four threads may wait
        post_ended_turn(product, "other", "I ski")
        assert call_api(product, "POST", "recall", user_id="other", query="skis")[0] == 200
        release_event.set()
        assert sorted(future.result()[0] for future in futures) == [200] * 2 + [202] * 6


def test_job_of_a_killed_worker_completes_once(product, chat_server):
    wait_until(lambda: is_reflected(product, "other"))
    [worker] = product.get_descendants("worker")
    chat_server.default_replies["notes"] = make_notes_reply(make_fact_payload("Plays chess", "I play chess"))
    chat_server.queue_replies("notes", lambda request: worker.kill() or "")
    post_ended_turn(product, "bo", "I play chess")

    wait_until(lambda: is_reflected(product, "bo"))

    assert have_exited([worker])
    [memory] = call_api(product, "GET", "memories?user_id=bo")[1]["results"]
    assert (memory["text"], memory["times_seen"]) == ("Plays chess", 1)


def test_non_ascii_output_is_escaped_on_an_ascii_terminal(product, tmp_path):
    (csv_path := tmp_path / "log.csv").write_text("user_id,role,content\nann,user,花生\n", encoding="utf-8")
    result = product.run_command(
        "import_conversations", csv_path, "--bot", "shop", "--dry-run", PYTHONIOENCODING="ascii"
    )
    assert (result.returncode, "\\u82b1\\u751f" in result.stdout) == (0, True), result.stderr


def test_port_in_use_exits_with_a_one_line_error(product):
    result = product.run_command("start", "--port", str(product.port))
    assert (result.returncode, result.stderr) == (
        1,
        f"Port {product.port} is already in use; choose another with --port.\n",
    )


@pytest.mark.parametrize(
    ("environment", "expected_prefix"),
    [
        ({"HINDSIGHT_DATA_DIR": "/dev/null/data"}, "Cannot write to the data directory /dev/null/data"),
        ({"DATABASE_URL": "mysql://db/x"}, "DATABASE_URL must look like"),
        (
            {"DATABASE_URL": f"postgresql://me:secret@127.0.0.1:{find_free_port()}/x"},
            "Cannot connect to the PostgreSQL server",
        ),
        ({"HINDSIGHT_WEB_THREADS": "many"}, "HINDSIGHT_WEB_THREADS must be a whole number"),
    ],
)
def test_invalid_setting_exits_with_a_one_line_error(product, environment, expected_prefix):
    result = product.run_command("start", **environment)
    assert result.returncode == 1 and result.stderr.startswith(expected_prefix)
    assert result.stderr.count("\n") == 1 and "secret" not in result.stderr


def test_external_server_without_pgvector_exits_with_a_one_line_error(product, tmp_path):
    with EmbeddedPostgres(tmp_path, fsync="off", extension_control_path="/nonexistent") as server:
        result = product.run_command("start", DATABASE_URL=server.url)
    assert result.returncode == 1 and "has no pgvector" in result.stderr and result.stderr.count("\n") == 1


def test_cpu_without_avx2_raises_startup_error(tmp_path, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr("hindsight_admin.runtime.embedded_postgres.CPU_INFO_PATH", tmp_path / "cpuinfo")
    (tmp_path / "cpuinfo").write_text("flags : fpu sse4_2 avx")
    with pytest.raises(StartupError, match=r"AVX2.*DATABASE_URL"), EmbeddedPostgres(tmp_path):
        pass


def test_restart_succeeds_after_sigkill_and_sigint_stops_all_processes(product):
    server_processes = [
        process
        for child in product.get_descendants("web") + product.get_descendants("worker")
        for process in [child, *child.children()]
    ]
    started_processes = product.get_descendants()
    product.process.kill()
    product.process.wait()
    wait_until(lambda: have_exited(server_processes))

    product.start()
    assert call_api(product, "GET", "memories")[0] == 200
    started_processes += product.get_descendants()
    product.stop()

    assert product.process.returncode == 0 and wait_until(lambda: have_exited(started_processes))
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", product.port))
