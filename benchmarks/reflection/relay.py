"""An OpenAI-compatible endpoint on loopback, for a model that is not served over HTTP.

`run` starts a command with the endpoint configured. Each request is written to DIRECTORY and blocks until it
has an answer file. `pending` prints the unanswered requests, and `answer` stores many answers at once.
A request's id is a hash of its content, so a retry or a second run reuses the stored answer.
"""

import argparse
import fcntl
import hashlib
import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Request = dict[str, Any]

MAX_PAGE_CHARACTERS = 25_000
MODEL_TIMEOUT_SECONDS = 7 * 24 * 3600
POLL_INTERVAL_SECONDS = 0.25
DEBOUNCE_SECONDS = 4  # `pending` prints once no request has arrived for this long


def compute_content_id(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def _write_atomically(path: Path, text: str) -> None:
    temporary_path = path.with_name(f".{uuid.uuid4().hex}")
    temporary_path.write_text(text)
    temporary_path.replace(path)


@contextmanager
def _hold_lock(path: Path) -> Iterator[None]:
    """Hold a shared lock on `path`, which the operating system releases if this process is killed."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


def _is_locked(path: Path) -> bool:
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


class RequestStore:
    """The requests and answers in one directory, which several commands may share."""

    def __init__(self, directory: Path) -> None:
        self.requests_directory, self.answers_directory = directory / "requests", directory / "answers"
        self.command_lock_path, self.printed_ids_path = directory / "command.lock", directory / "printed.txt"
        self.requests_directory.mkdir(parents=True, exist_ok=True)
        self.answers_directory.mkdir(exist_ok=True)

    def wait_for_answer(self, request: Request) -> str:
        """Store `request`, block until it has an answer file, and return that file's text."""
        content = {"messages": request["messages"], "response_format": request.get("response_format")}
        request_id = compute_content_id(content)
        request_path = self.requests_directory / f"{request_id}.json"
        _write_atomically(request_path, json.dumps(content, ensure_ascii=False))
        with _hold_lock(request_path.with_suffix(".lock")):
            while not (answer_path := self.answers_directory / request_id).exists():
                time.sleep(POLL_INTERVAL_SECONDS)
        return answer_path.read_text()

    def list_pending_ids(self) -> list[str]:
        """Return the ids of the unanswered requests that a client is waiting for, oldest first."""
        paths = sorted(self.requests_directory.glob("*.json"), key=lambda path: path.stat().st_mtime)
        return [
            path.stem
            for path in paths
            if not (self.answers_directory / path.stem).exists() and _is_locked(path.with_suffix(".lock"))
        ]

    def wait_for_pending_ids(self, timeout_seconds: float) -> list[str]:
        """Return the pending ids once they are stable for `DEBOUNCE_SECONDS`, or after `timeout_seconds`.

        The result is empty after a timeout with no request, or if no command is running.
        """
        started_at = changed_at = time.monotonic()
        request_ids = self.list_pending_ids()
        while time.monotonic() - started_at < timeout_seconds:
            time.sleep(POLL_INTERVAL_SECONDS)
            if (current_ids := self.list_pending_ids()) != request_ids:
                request_ids, changed_at = current_ids, time.monotonic()
            is_stable = time.monotonic() - changed_at >= DEBOUNCE_SECONDS
            if is_stable and (request_ids or not self.is_command_running()):
                break
        return request_ids

    def is_command_running(self) -> bool:
        return _is_locked(self.command_lock_path)

    def load_request(self, request_id: str) -> Request:
        return json.loads((self.requests_directory / f"{request_id}.json").read_text())

    def save_answers(self, answer_by_id: dict[str, Any]) -> list[str]:
        """Store each answer, a string as it is and any other value as JSON. Return the unknown ids."""
        known_ids = {path.stem for path in self.requests_directory.glob("*.json")}
        for request_id in answer_by_id.keys() & known_ids:
            answer = answer_by_id[request_id]
            text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
            _write_atomically(self.answers_directory / request_id, text)
        return sorted(answer_by_id.keys() - known_ids)


class RelayServer(ThreadingHTTPServer):
    request_queue_size = 1024  # with the default of 5, concurrent clients exceed their connect timeout

    def __init__(self, store: RequestStore) -> None:
        super().__init__(("127.0.0.1", 0), RelayHandler)
        self.store = store


class RelayHandler(BaseHTTPRequestHandler):
    server: RelayServer

    def do_POST(self) -> None:
        if self.path != "/v1/chat/completions":
            self.send_error(404, "The relay serves only /v1/chat/completions")
            return
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": self.server.store.wait_for_answer(request)}
        completion = {
            "id": "relay",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": request["model"],
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
        }
        body = json.dumps(completion).encode()
        with suppress(ConnectionError):  # the client was terminated
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments: Any) -> None:
        pass


def run_command(store: RequestStore, command: list[str]) -> int:
    """Run `command` with the relay as its chat model, and return its exit status."""
    with _hold_lock(store.command_lock_path), RelayServer(store) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {"HINDSIGHT_MODEL": "relay", **os.environ} | {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
            "OPENAI_API_KEY": "none",
            # Also keeps the concurrency limiter from treating a long wait as a slow call.
            "HINDSIGHT_MODEL_TIMEOUT": str(MODEL_TIMEOUT_SECONDS),
        }
        try:
            return subprocess.run(command, env=environment, check=False).returncode
        finally:
            server.shutdown()


def format_request(request_id: str, request: Request) -> tuple[dict[str, str], str]:
    """Return the system prompts and schema of `request` by their names, and its text, which refers to them."""
    shared_texts = {
        f"SYSTEM PROMPT {compute_content_id(message['content'])[:4]}": message["content"]
        for message in request["messages"]
        if message["role"] == "system"
    }
    if response_format := request["response_format"]:
        schema = response_format.get("json_schema", {}).get("schema", response_format)
        shared_texts[f"SCHEMA {compute_content_id(schema)[:4]}"] = json.dumps(schema, separators=(",", ":"))
    messages = "".join(
        f"--- {message['role']} message\n{message['content']}\n"
        for message in request["messages"]
        if message["role"] != "system"
    )
    return shared_texts, f"===== REQUEST {request_id} ({', '.join(shared_texts)})\n{messages}\n"


def print_pending_page(store: RequestStore, timeout_seconds: float) -> None:
    """Wait for pending requests, and print as many as fit in `MAX_PAGE_CHARACTERS`, at least one.

    A system prompt or schema that an earlier page printed is omitted.
    """
    request_ids = store.wait_for_pending_ids(timeout_seconds)
    if not request_ids:
        print("No request yet: run `pending` again." if store.is_command_running() else "FINISHED")
        return
    store.printed_ids_path.touch()
    printed_names = set(store.printed_ids_path.read_text().splitlines())
    page, page_ids = "", []
    for request_id in request_ids:
        shared_texts, request_text = format_request(request_id, store.load_request(request_id))
        definitions = "".join(
            f"===== {name}\n{text}\n\n" for name, text in shared_texts.items() if name not in printed_names
        )
        if page and len(page) + len(definitions) + len(request_text) > MAX_PAGE_CHARACTERS:
            continue
        page += definitions + request_text
        page_ids.append(request_id)
        printed_names.update(shared_texts)
    print(f"{page}===== {len(page_ids)} of {len(request_ids)} pending requests: {' '.join(page_ids)}")
    store.printed_ids_path.write_text("\n".join(sorted(printed_names)))


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="stores the requests and answers")
    actions = parser.add_subparsers(dest="action", required=True)
    run = actions.add_parser("run", help="run a command with the relay as its chat model")
    run.add_argument("command", nargs="+", help="the command and its arguments, after --")
    pending = actions.add_parser("pending", help="wait for unanswered requests, and print one page of them")
    pending.add_argument("--reprint", action="store_true", help="print the system prompts and schemas again")
    answer = actions.add_parser("answer", help="store answers, then do the same as `pending`")
    answer.add_argument("file", type=Path, help="a JSON object that maps request ids to answers")
    for action in (pending, answer):
        action.add_argument("--timeout", type=float, default=300, help="in seconds (default: 300)")
    return parser


def main() -> None:
    parser = _build_parser()
    options = parser.parse_args()
    store = RequestStore(options.directory)
    if options.action == "run":
        sys.exit(run_command(store, options.command))
    if options.action == "answer":
        try:
            answer_by_id = json.loads(options.file.read_text())
        except (OSError, ValueError) as error:
            parser.error(f"cannot read {options.file} as JSON, so no answer was stored: {error}")
        if not isinstance(answer_by_id, dict):
            parser.error(f"{options.file} must contain a JSON object that maps request ids to answers")
        unknown_ids = store.save_answers(answer_by_id)
        print(f"Stored {len(answer_by_id) - len(unknown_ids)} answers.")
        if unknown_ids:
            print(f"Ignored unknown request ids: {' '.join(unknown_ids)}")
    elif options.reprint:
        store.printed_ids_path.unlink(missing_ok=True)
    print_pending_page(store, options.timeout)


if __name__ == "__main__":
    main()
