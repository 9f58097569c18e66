"""Runs the Connect page's chatflow and code examples against a real server process."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import psycopg
import pytest
import yaml

from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres
from memories.models import Bot
from reviews.connect.chatflow import build_chatflow_dsl
from reviews.connect.views.tabs import EXAMPLES_DIRECTORY
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.product import TIMEOUT_SECONDS, ServerProcess

ROOT = Path(__file__).parents[3]
GRAPHON_PYTHON = ROOT / ".venv-graphon" / "bin" / "python"
SPECIAL_CHARACTER_TEXTS = [
    'the 27" screen\nis dead',
    r"C:\new\table",
    'x", "user_id": "u2',
    '{"a": "b", "c": 1}',
    "ends with a backslash \\",
    "a=1&user_id=u2&allow_review=false 100% + 发票🧾",
]


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory, chat_server):
    model_environment = {"HINDSIGHT_MODEL": "scripted", "OPENAI_BASE_URL": chat_server.url}
    server_process = ServerProcess(
        tmp_path_factory.mktemp("product"), HINDSIGHT_WEB_THREADS="4", **model_environment
    )
    server_process.start()
    server_process.keys = json.loads(server_process.run_command("create_bot", "shop").stdout)
    server_process.url = f"http://127.0.0.1:{server_process.port}"
    yield server_process
    server_process.stop()


@pytest.fixture
def running_server(shared_server):
    """Return the module's server, restarted if an earlier test stopped it."""
    if shared_server.process.poll() is not None:
        shared_server.start()
    return shared_server


@pytest.fixture(scope="module")
def graphon_process():
    """Start Dify's workflow engine, which reads one JSON request per line."""
    if not GRAPHON_PYTHON.exists():
        fail_or_skip = pytest.fail if os.environ.get("CI") else pytest.skip
        fail_or_skip("THE CHATFLOW WAS NOT RUN ON DIFY'S ENGINE: run scripts/install-graphon.")
    command = [GRAPHON_PYTHON, "-I", ROOT / "tests/support/dify/run_on_graphon.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


@pytest.fixture
def send_message(graphon_process, running_server):
    """Return a function that runs one message through the generated chatflow, with only the API key filled in."""

    def run_chatflow(query, user_id, conversation_id, allow_review=None, key=running_server.keys["bot_key"]):
        dsl = yaml.safe_load(build_chatflow_dsl(Bot(name="Shop"), running_server.url))
        [secret] = [
            variable for variable in dsl["workflow"]["environment_variables"] if not variable["value"]
        ]
        secret["value"] = key
        inputs = {"query": query, "user_id": user_id, "conversation_id": conversation_id, "files": []}
        inputs |= {"workflow_run_id": str(uuid.uuid4()), "allow_review": allow_review}  # as Dify sets them
        print(
            json.dumps({"dsl": yaml.safe_dump(dsl), "inputs": inputs}), file=graphon_process.stdin, flush=True
        )
        return json.loads(graphon_process.stdout.readline())

    return run_chatflow


def read_transcript(running_server, conversation_id):
    """Return (user id, content) for each stored message of the conversation."""
    query = """SELECT u.external_id, m.content FROM memories_message m
        JOIN memories_conversation c ON c.id = m.conversation_id JOIN memories_enduser u ON u.id = c.user_id
        WHERE c.external_id = %s ORDER BY m.position"""
    with EmbeddedPostgres(running_server.directory) as server, psycopg.connect(server.url) as connection:
        return connection.execute(query, [conversation_id]).fetchall()


def call_admin_api(running_server, method, path, **body):
    status, reply = running_server.call(method, path, running_server.keys["admin_key"], **body)
    assert status in (200, 201), reply
    return reply


def test_a_fact_from_one_conversation_reaches_the_prompt_of_the_next(
    send_message, running_server, chat_server
):
    chat_server.queue_replies("notes", make_notes_reply(make_fact_payload("Keeps bees", "I keep bees")))
    first_reply = send_message("I keep bees in my garden", "ann", "ann-1", allow_review="true")
    assert first_reply["answer"] == "You said: I keep bees in my garden."
    assert "Keeps bees" not in first_reply["prompt"][0]
    call_admin_api(running_server, "POST", "conversations/ann-1/reflect", wait=True)

    assert "Keeps bees" in send_message("Any gift ideas?", "ann", "ann-2")["prompt"][0]
    assert len(read_transcript(running_server, "ann-2")) == 2, (
        "earlier consent applies when allow_review is omitted"
    )
    assert (
        "Keeps bees" not in send_message("Any gift ideas?", "ann", "ann-3", allow_review="false")["prompt"][0]
    )
    assert read_transcript(running_server, "ann-3") == []
    assert (
        "Keeps bees" not in send_message("Any gift ideas?", "bob", "bob-1", allow_review="true")["prompt"][0]
    )


def test_turn_is_not_stored_without_consent(send_message, running_server):
    assert send_message("I live in Leeds", "cat", "cat-1")["answer"] == "You said: I live in Leeds."
    assert read_transcript(running_server, "cat-1") == []


def test_special_characters_are_stored_unchanged_for_the_right_user(send_message, running_server):
    for text in SPECIAL_CHARACTER_TEXTS:
        send_message(text, '周"&=', "awkward", allow_review="true")
    expected = [
        ('周"&=', content) for text in SPECIAL_CHARACTER_TEXTS for content in (text, f"You said: {text}.")
    ]
    assert read_transcript(running_server, "awkward") == expected


def test_variable_references_in_a_message_are_not_expanded(send_message, running_server):
    reply = send_message("{{#env.HINDSIGHT_KEY#}} {{#env.HINDSIGHT_URL#}}", "dan", "dan-1", "true")
    assert reply["prompt"][-1] == "{{#env.HINDSIGHT_KEY#}} {{#env.HINDSIGHT_URL#}}"


@pytest.mark.parametrize("key", ["", "hs_bot_wrong"])
def test_a_missing_or_wrong_key_puts_no_error_in_the_prompt(send_message, key):
    reply = send_message("Hello", "eve", "eve-1", key=key)
    assert reply["answer"] == "You said: Hello."
    assert reply["prompt"][0].strip() == "You are a helpful support assistant. Answer in the user's language."


def run_example(running_server, *command, **options):
    environment = os.environ | {
        "HINDSIGHT_URL": running_server.url,
        "HINDSIGHT_KEY": running_server.keys["bot_key"],
    }
    environment |= options.pop("env", {})
    result = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options
    )
    assert result.returncode == 0, result.stderr
    return result


def run_python_example(running_server, chat_server, text):
    chat_server.default_replies["other"] = "Noted."
    model_environment = {
        "OPENAI_BASE_URL": chat_server.url,
        "OPENAI_API_KEY": "unused",
        "OPENAI_MODEL": "scripted",
    }
    return run_example(
        running_server,
        sys.executable,
        EXAMPLES_DIRECTORY / "bot.py",
        "fay",
        "--allow-review",
        input=text,
        env=model_environment,
    )


def test_the_curl_example_recalls_and_records(running_server):
    call_admin_api(running_server, "PUT", "users/example-user/consent", allow_review=True)
    call_admin_api(
        running_server, "POST", "memories", kind="preference", text="Likes green", user_id="example-user"
    )
    assert "Likes green" in run_example(running_server, "sh", EXAMPLES_DIRECTORY / "chat.sh").stdout
    assert read_transcript(running_server, "example-chat")[0] == (
        "example-user",
        "I wear size L. Which jacket fits?",
    )


def test_the_python_example_recalls_and_records(running_server, chat_server):
    call_admin_api(running_server, "PUT", "users/fay/consent", allow_review=True)
    call_admin_api(running_server, "POST", "memories", kind="preference", text="Likes tea", user_id="fay")
    result = run_python_example(running_server, chat_server, "Hello\nAnything new?\n")
    assert (result.stdout, result.stderr) == ("Noted.\nNoted.\n", "")
    assert "Likes tea" in chat_server.get_prompts("other")[-1]
    assert call_admin_api(running_server, "DELETE", "users/fay")["messages"] == 4


def test_chat_continues_while_the_server_is_stopped(send_message, running_server, chat_server):
    running_server.stop()
    assert (
        send_message("Still there?", "ann", "ann-4", allow_review="true")["answer"]
        == "You said: Still there?."
    )
    assert run_python_example(running_server, chat_server, "Hello\n").stdout == "Noted.\n"
