"""Times every page, the API and the commands on stores from benchmarks.store. Modifies the stores.

python -m benchmarks.scale SMALL_DIRECTORY LARGE_DIRECTORY. See docs/benchmarks/README.md.
"""

import argparse
import json
import re
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks import phrases
from benchmarks.client import BenchmarkClient, compute_p95, measure_requests_per_second
from benchmarks.scale import calls, pages
from tests.support.chat_server import ChatServer, make_fact_payload, make_notes_reply
from tests.support.product import ServerProcess, wait_until

MODEL_LATENCY_SECONDS = 2
REFLECTION_COUNT, BUSY_REFLECTION_COUNT = 1200, 400
IMPORTED_CONVERSATION_COUNT = 10_000
VACUUM_SCRIPT = "from django.db import connection; connection.cursor().execute('VACUUM ANALYZE')"

Measurements = dict[str, float]


@contextmanager
def run_server(data_directory: Path, **settings: str) -> Iterator[tuple[ServerProcess, BenchmarkClient]]:
    """Start and warm up a server on `data_directory`, and yield it with a logged-in client."""
    with tempfile.TemporaryDirectory() as temp_directory:
        server = ServerProcess(Path(temp_directory), HINDSIGHT_DATA_DIR=str(data_directory), **settings)
        server.start()
        try:
            client = BenchmarkClient(
                server.port, json.loads((data_directory / "keys.json").read_text())["admin_key"]
            )
            client.log_in()
            for _ in range(100):  # until the embedding model has loaded and the caches are warm
                calls.post_recall(client)
            yield server, client
        finally:
            server.stop()


@contextmanager
def start_slow_chat_server() -> Iterator[dict[str, str]]:
    """Start a chat model stub with MODEL_LATENCY_SECONDS of latency, and yield the settings that select it.

    Each notes reply has one fact and one review card.
    """
    server = ChatServer()
    compare = server.default_replies["compare"]

    def reply_with_notes(request: dict[str, Any]) -> dict[str, Any]:
        user_text = re.findall(r"user: (.*)", request["messages"][1]["content"])[0]
        return make_notes_reply(
            make_fact_payload(user_text), summary=user_text, conclusion=user_text, conclusion_quote=user_text
        )

    for step, make_reply in {
        "notes": reply_with_notes,
        "audit": lambda request: {"issues": []},
        "compare": compare,
    }.items():
        server.default_replies[step] = lambda request, make_reply=make_reply: (
            time.sleep(MODEL_LATENCY_SECONDS) or make_reply(request)
        )
    try:
        yield {"HINDSIGHT_MODEL": "slow", "OPENAI_BASE_URL": server.url}
    finally:
        server.close()


def measure_latency(data_directory: Path, request_count: int) -> tuple[Measurements, Measurements]:
    """Return the latencies in milliseconds before and immediately after a bulk rejection."""
    with run_server(data_directory) as (server, client):
        # Scans the store if its last scan is out of date, as it is after a run of this benchmark.
        server.spawn_command("release_check", "--bot", "big", "--quick").wait()
        examples_by_page_type = pages.find_pages(client)

        def measure_all(repetitions: int) -> Measurements:
            measurements = pages.time_pages(
                client, examples_by_page_type, repetitions
            ) | pages.time_decisions(client, 5 * repetitions)
            return measurements | calls.time_calls(client, repetitions)

        before = measure_all(request_count)
        for command in (
            ["release_check", "--bot", "big", "--quick"],
            ["reflect"],
            ["create_bot", uuid.uuid4().hex],
        ):
            started = time.perf_counter()
            server.run_command(*command)
            before[f"command {command[0]}"] = (time.perf_counter() - started) * 1000
        bulk_request = {"action": "reject", "filter": {"kind": "identity", "status": "active"}}
        action_path = f"bulk-actions/{client.call('POST', 'bulk-actions', bulk_request)['id']}"
        client.call("POST", f"{action_path}/apply", {})
        wait_until(lambda: client.call("GET", action_path)["state"] != "running")
        after = measure_all(max(2, request_count // 2))
        undo_path = f"bulk-actions/{client.call('POST', f'{action_path}/undo', {})['id']}"
        wait_until(lambda: client.call("GET", undo_path)["state"] != "running")
    return before, after


def measure_throughput(data_directory: Path) -> Measurements:
    """Return the throughput, the recall latency under load and the memory use of a server on `data_directory`."""
    with (
        start_slow_chat_server() as model_settings,
        run_server(data_directory, **model_settings) as (server, client),
    ):
        # Vacuum first; otherwise autovacuum after a bulk change would occupy one core.
        server.spawn_command("shell", "-c", VACUUM_SCRIPT).wait()
        measurements = {
            "recalls a second, 8 clients": measure_requests_per_second(
                lambda: partial(calls.post_recall, client.clone())
            ),
            "turns a second, 8 clients": measure_requests_per_second(
                lambda: partial(calls.post_turn, client.clone())
            ),
        }
        measurements["reflections a second, 2 s model"] = _measure_reflection_throughput(client)
        measurements["recall p95 ms, during an import and reflection"] = _measure_recall_under_load(
            server, client
        )
        processes = [
            process
            for process in [psutil.Process(server.process.pid), *server.get_descendants()]
            if process.name() != "postgres"
        ]
        measurements["resident MB, without PostgreSQL"] = (
            sum(process.memory_full_info().pss for process in processes) / 2**20
        )
    return measurements


def _is_reflected(client: BenchmarkClient, conversation_id: str) -> bool:
    status = client.call("GET", f"conversations/{conversation_id}")["reflection"]["status"]
    assert status != "failed", "a reflection failed"
    return status == "done"


def _measure_reflection_throughput(client: BenchmarkClient) -> float:
    """Return reflections per second, from the first turn to the end of the last run.

    The users already have memories, so most runs make two model calls.
    """
    started = time.perf_counter()
    for conversation_id in [calls.post_turn(client, ended=True) for _ in range(REFLECTION_COUNT)]:
        wait_until(partial(_is_reflected, client, conversation_id))
    return REFLECTION_COUNT / (time.perf_counter() - started)


def _measure_recall_under_load(server: ServerProcess, client: BenchmarkClient) -> float:
    """Return the p95 recall latency in milliseconds while an import and reflections are running."""
    import_path = server.log_path.with_name("import.jsonl")
    with import_path.open("w") as file:
        for _ in range(IMPORTED_CONVERSATION_COUNT):
            messages = [
                {"role": ("user", "assistant")[n % 2], "content": phrases.generate_question(calls.rng)}
                for n in range(10)
            ]
            row = {
                "user_id": calls.rng.choice(calls.USER_IDS),
                "conversation_id": uuid.uuid4().hex,
                "messages": messages,
            }
            print(json.dumps(row), file=file)
    conversation_ids = [calls.post_turn(client, ended=True) for _ in range(BUSY_REFLECTION_COUNT)]
    import_process, latencies = (
        server.spawn_command("import_conversations", str(import_path), "--bot", "big"),
        [],
    )
    while import_process.poll() is None and not _is_reflected(client, conversation_ids[-1]):
        calls.post_recall(client)
        latencies.append(client.milliseconds)
    assert import_process.wait() == 0, server.log_path.read_text()
    wait_until(partial(_is_reflected, client, conversation_ids[-1]))
    return compute_p95(latencies)


def _format_measurement(value: float) -> str:
    return f"{value:.1f}" if value < 20 else f"{value:,.0f}"


def print_table(title: str, columns: dict[str, Measurements]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in dict.fromkeys(name for measurements in reversed(columns.values()) for name in measurements):
        cells = (
            _format_measurement(measurements[name]) if name in measurements else ""
            for measurements in columns.values()
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", type=Path, nargs="+")
    parser.add_argument("--requests", type=int, default=10, help="for each page and call (default: 10)")
    parser.add_argument("--only", choices=["latency", "throughput"])
    options = parser.parse_args()
    if options.only != "throughput":
        columns = {}
        for store in options.stores:
            columns[store.name], columns[f"{store.name}, after a bulk change"] = measure_latency(
                store, options.requests
            )
        print_table("p95 in ms", columns)
    if options.only != "latency":
        print_table("Under load", {options.stores[-1].name: measure_throughput(options.stores[-1])})


if __name__ == "__main__":
    main()
