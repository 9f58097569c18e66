"""Kills each process in turn under load. No acknowledged write may be lost or duplicated."""

import http.client
import itertools
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.support.chat_server import ChatServer, make_fact_payload, make_notes_reply
from tests.support.product import ServerProcess, wait_until


def make_ticket_responder():
    """Return a reply function that extracts the ticket as a fact, with invalid JSON on some first attempts."""
    call_counter = itertools.count()

    def make_reply(request):
        ticket = re.search(r"ticket \d+", request["messages"][1]["content"])[0]
        return (
            '{"facts": [{"te'
            if next(call_counter) % 3 == 0 and len(request["messages"]) == 2
            else make_notes_reply(make_fact_payload(f"Holds {ticket}", ticket))
        )

    return make_reply


class LoadGenerator:
    """Clients that post turns and reject the resulting memories, retrying each request as Dify does."""

    def __init__(self, product, key):
        self.product, self.key = product, key
        self.turn_numbers, self.rejected_ids = [], []
        self.turn_counter, self.stop_event = itertools.count(1), threading.Event()

    def call(self, method, path, **body):
        """Send the request until it gets a response other than 503, and return (status, body)."""

        def try_request():
            try:
                response = self.product.call(method, path, self.key, **body)
            except OSError, http.client.HTTPException:
                return None
            return response if response[0] != 503 else None

        return wait_until(try_request)

    def post_turns(self):
        while not self.stop_event.wait(0.25):
            number = next(self.turn_counter)
            turn = {
                "turn_id": "t",
                "query": f"I hold ticket {number}",
                "answer": "Noted",
                "allow_review": True,
                "ended": True,
            }
            assert (
                self.call("POST", "turns", user_id=f"u{number}", conversation_id=f"c{number}", **turn)[0]
                == 200
            )
            self.turn_numbers.append(number)

    def reject_memories(self):
        while not self.stop_event.wait(0.25):
            for memory in self.call("GET", "memories?status=active&limit=1")[1]["results"]:
                # A 409 on a retry means that the first attempt was committed.
                assert self.call("POST", f"memories/{memory['id']}/reject", version=memory["version"])[0] in (
                    200,
                    409,
                )
                self.rejected_ids.append(memory["id"])

    @contextmanager
    def run_clients(self):
        with ThreadPoolExecutor(3) as pool:
            futures = [
                pool.submit(target) for target in (self.post_turns, self.post_turns, self.reject_memories)
            ]
            try:
                yield
            finally:
                self.stop_event.set()
        for future in futures:
            future.result()

    def wait_for_progress(self):
        """Wait until three more turns and one more rejection have been acknowledged."""
        turn_count, decision_count = len(self.turn_numbers), len(self.rejected_ids)
        wait_until(
            lambda: len(self.turn_numbers) > turn_count + 2 and len(self.rejected_ids) > decision_count
        )


@pytest.fixture
def product(tmp_path):
    chat_server = ChatServer()
    chat_server.default_replies["notes"] = make_ticket_responder()
    settings = {
        "HINDSIGHT_MODEL": "scripted",
        "OPENAI_BASE_URL": chat_server.url,
        "HINDSIGHT_WORKER_SILENCE": "6",
    }
    product = ServerProcess(tmp_path, **settings)
    product.start()
    yield product
    product.stop()
    chat_server.close()


def get_postgres_process(product):
    return psutil.Process(int((product.directory / "postgres" / "postmaster.pid").read_text().split()[0]))


def test_acknowledged_writes_are_stored_once_and_jobs_resume_after_process_kills(product):
    load = LoadGenerator(product, json.loads(product.run_command("create_bot", "shop").stdout)["admin_key"])
    process_getters = [
        lambda: product.get_descendants("web")[0],
        lambda: product.get_descendants("worker")[0],
        lambda: get_postgres_process(product),
    ]

    with load.run_clients():
        for get_process in process_getters:
            load.wait_for_progress()
            parent = get_process()
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        load.wait_for_progress()

    for number in load.turn_numbers:
        wait_until(
            lambda number=number: (
                load.call("GET", f"conversations/c{number}")[1]["reflection"]["status"] == "done"
            )
        )
        assert load.call("GET", f"conversations/c{number}")[1]["message_count"] == 2
    memories = load.call("GET", "memories?limit=1000")[1]["results"]
    assert sorted(memory["text"] for memory in memories) == sorted(
        f"Holds ticket {number}" for number in load.turn_numbers
    )
    assert {(memory["times_seen"], len(memory["evidence"])) for memory in memories} == {(1, 1)}
    assert {(memory["id"], memory["version"]) for memory in memories if memory["status"] == "rejected"} == {
        (pk, 2) for pk in load.rejected_ids
    }
    assert "ticket" not in product.log_path.read_text() + (product.directory / "postgres.log").read_text()
