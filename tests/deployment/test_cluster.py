"""Two web processes and two workers that share nothing but an external PostgreSQL.

CLUSTER_DATABASE_URL optionally names an empty database to use instead of an embedded server.
"""

import json
import os
from contextlib import ExitStack, suppress

import pytest

from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres
from tests.support.chat_server import ChatServer, make_fact_payload, make_notes_reply
from tests.support.product import ServerProcess, wait_until


def is_ready(node):
    with suppress(ConnectionError):
        return node.call("GET", "/readyz")[0] == 200


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        url = os.environ.get("CLUSTER_DATABASE_URL")
        url = url or stack.enter_context(EmbeddedPostgres(tmp_path_factory.mktemp("server"), fsync="off")).url
        chat_server = ChatServer()
        stack.callback(chat_server.close)
        shared_settings = {
            "DATABASE_URL": url,
            "HINDSIGHT_SECRET_KEY": "0123456789" * 5,
            "HINDSIGHT_METRICS_KEY": "scraper",
            "HINDSIGHT_MODEL": "scripted",
            "OPENAI_BASE_URL": chat_server.url,
        }
        nodes = [ServerProcess(tmp_path_factory.mktemp("node"), **shared_settings) for _ in range(2)]
        for node in nodes:  # started concurrently, so that they also race to apply the migrations
            for command in (["web", "--port", str(node.port)], ["worker"]):
                process = node.spawn_command(*command)
                stack.callback(process.wait)
                stack.callback(process.terminate)
        for node in nodes:
            wait_until(lambda node=node: is_ready(node))
        yield nodes, json.loads(nodes[0].run_command("create_bot", "shop").stdout)["admin_key"], chat_server


def test_turn_sent_to_both_nodes_is_reflected_once(cluster):
    nodes, key, chat_server = cluster
    chat_server.default_replies["notes"] = make_notes_reply(make_fact_payload("Keeps bees", "I keep bees"))
    for number in range(12):
        turn = {
            "user_id": f"u{number % 3}",
            "conversation_id": f"c{number}",
            "turn_id": "t",
            "query": "I keep bees",
        }
        for node in nodes:
            node.call("POST", "turns", key, allow_review=True, ended=node is nodes[1], **turn)

    def list_memories():
        return nodes[1].call("GET", "memories", key)[1]["results"]

    wait_until(lambda: sum(memory["times_seen"] for memory in list_memories()) == 12)
    assert [memory["times_seen"] for memory in list_memories()] == [4, 4, 4]
    assert len(chat_server.get_prompts("notes")) == 12
    assert not any(node.directory.exists() for node in nodes)


def test_change_on_one_node_is_visible_in_the_next_recall_on_the_other(cluster):
    (first, second), key, _ = cluster

    def get_block():
        return second.call("POST", "recall", key, user_id="ann", query="tea")[1]["block"]

    first.call("PUT", "users/ann/consent", key, allow_review=True)
    _, memory = first.call("POST", "memories", key, kind="preference", user_id="ann", text="Likes tea")
    path = f"memories/{memory['id']}"
    steps = [
        ("POST", f"{path}/reject", {}, False),
        ("POST", f"{path}/approve", {}, True),
        ("PUT", "users/ann/consent", {"allow_review": False}, False),
        ("PUT", "users/ann/consent", {"allow_review": True}, True),
        ("POST", f"{path}/purge", {}, False),
    ]
    assert "Likes tea" in get_block()
    for method, path, body, is_served in steps:
        first.call(method, path, key, **body)
        assert ("Likes tea" in get_block()) is is_served


def test_metrics_require_the_metrics_key_and_contain_no_user_id(cluster):
    (node, _), key, _ = cluster
    node.call("PUT", "users/zebedee/consent", key, allow_review=True)
    node.call("POST", "turns", key, user_id="guest", conversation_id="g", query="Hello")
    assert node.call("GET", "/metrics", key)[0] == node.call("GET", "/metrics")[0] == 401

    text = wait_until(
        lambda: (body := node.call("GET", "/metrics", "scraper")[1]) and "workers 2.0" in body and body
    )

    assert 'hindsight_request_seconds_count{route="api/v1/users/<text:user_id>/consent",status="200"}' in text
    assert (
        'hindsight_dropped_turns_total{bot="shop",reason="no_consent"} 1.0' in text and "zebedee" not in text
    )
