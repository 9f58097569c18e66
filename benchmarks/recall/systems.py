"""Starts the three systems under test on loopback, each with a client that has `store` and `search`."""

import http.client
import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg
from huggingface_hub import snapshot_download

from benchmarks.client import BenchmarkClient
from tests.support.product import find_free_port

Row = dict[str, Any]
REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
MANAGE_COMMAND = (sys.executable, str(REPOSITORY_ROOT / "manage.py"))
STORE_BATCH_SIZE = 500
# Disables the peers' telemetry and other network access. No benchmark needs a chat model for them.
OFFLINE_ENVIRONMENT = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MEM0_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
}
BASE_ENVIRONMENT = {
    k: v for k, v in os.environ.items() if not k.startswith(("HINDSIGHT_", "OPENAI_", "DATABASE_URL"))
}


class HindsightAdminClient(BenchmarkClient):
    def __init__(self, port: int, key: str) -> None:
        super().__init__(port, key)
        self.document_ids: dict[int, str] = {}

    def store(self, group: str, documents: list[Row]) -> None:
        self.call("PUT", f"/api/v1/users/{group}/consent", {"allow_review": True})
        self._create_memories(documents, kind="preference", user_id=group)

    def store_cards(self, documents: list[Row]) -> None:
        self._create_memories(documents, kind="experience", issue_type="missing_info")

    def _create_memories(self, documents: list[Row], **fields: str) -> None:
        for batch in _split_into_batches(documents):
            items = [
                {"text": row["text"], "occurred_at": row.get("date"), **row.get("fields", {}), **fields}
                for row in batch
            ]
            stored = self.call("POST", "/api/v1/memories", items)
            self.document_ids |= {memory["id"]: row["id"] for memory, row in zip(stored, batch, strict=True)}

    def search(self, group: str | None, query: str, *, thorough: bool = False) -> list[str]:
        response = self.call(
            "POST", "/api/v1/search", {"user_id": group, "query": query, "thorough": thorough}
        )
        return [self.document_ids[result["id"]] for result in response["results"]]

    def recall(self, user_id: str, query: str, **fields: str) -> list[str]:
        response = self.call("POST", "/api/v1/recall", {"user_id": user_id, "query": query, **fields})
        return [self.document_ids[memory["id"]] for memory in response["memories"]]


class HindsightApiClient(BenchmarkClient):
    def configure(self, group: str, *, fastest: bool) -> None:
        """Disable the LLM features of bank `group` and, if `fastest`, its optional retrieval stages."""
        stages = ("enable_reranking", "enable_graph_retrieval", "enable_temporal_retrieval")
        no_llm_settings = {"retain_extraction_mode": "chunks", "enable_observations": False}
        updates = no_llm_settings | dict.fromkeys(stages, not fastest)
        self.call("PATCH", f"/v1/default/banks/{group}/config", {"updates": updates})

    def store(self, group: str, documents: list[Row]) -> None:
        self.call("PUT", f"/v1/default/banks/{group}", {})
        self.configure(group, fastest=True)
        for batch in _split_into_batches(documents):
            items = [
                {"content": row["text"], "document_id": row["id"], "timestamp": "unset"} for row in batch
            ]
            self.call("POST", f"/v1/default/banks/{group}/memories", {"items": items})

    def search(self, group: str, query: str) -> list[str]:
        body = {"query": query, "budget": "low", "max_tokens": 1024, "include": {"entities": None}}
        response = self.call("POST", f"/v1/default/banks/{group}/memories/recall", body)
        return [result["document_id"] for result in response["results"]]


class Mem0Client:
    """A client of mem0_process.py. mem0 is a library, so that subprocess measures the latency."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.milliseconds = 0.0
        self._read_response()

    def store(self, group: str, documents: list[Row]) -> None:
        self._send_request(group=group, documents=documents)

    def search(self, group: str, query: str) -> list[str]:
        return self._send_request(group=group, query=query)

    def _send_request(self, **request: Any) -> list[str]:
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return self._read_response()

    def _read_response(self) -> list[str]:
        assert self.process.stdout
        result_ids, seconds = json.loads(self.process.stdout.readline())
        self.milliseconds = seconds * 1000
        return result_ids


@contextmanager
def start_hindsight_admin(directory: Path, slugs: list[str]) -> Iterator[dict[str, HindsightAdminClient]]:
    """Start a server with default settings, create a bot for each of `slugs`, and yield clients by slug."""
    port, environment = find_free_port(), BASE_ENVIRONMENT | {"HINDSIGHT_DATA_DIR": str(directory / "data")}
    program = "from memories.embeddings import registry; registry.prepare_embedder_and_backfill()"
    subprocess.check_call([*MANAGE_COMMAND, "shell", "-v0", "-c", program], env=environment)
    with _run_server(
        [*MANAGE_COMMAND, "start", "--port", str(port)], environment, port, "/healthz", directory / "ours.log"
    ):
        outputs = (
            subprocess.check_output([*MANAGE_COMMAND, "create_bot", slug], env=environment) for slug in slugs
        )
        keys = (json.loads(output)["admin_key"] for output in outputs)
        yield {slug: HindsightAdminClient(port, key) for slug, key in zip(slugs, keys, strict=True)}


@contextmanager
def start_hindsight_api(
    venv: Path, database_url: str, directory: Path, *, reranker: bool
) -> Iterator[HindsightApiClient]:
    """Start Vectorize Hindsight from `venv`, with a cross-encoder if `reranker`, and yield a client."""
    model_directory, port = _download_peer_embedder(), find_free_port()
    settings = {
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "DATABASE_URL": database_url,
        "LOG_LEVEL": "warning",
        "LLM_PROVIDER": "none",
        "EMBEDDINGS_PROVIDER": "onnx",
        "EMBEDDINGS_ONNX_MODEL_ID": "Xenova/all-MiniLM-L6-v2",
        "EMBEDDINGS_ONNX_MODEL_PATH": f"{model_directory}/onnx/model.onnx",
        "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": model_directory,
        "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
        "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
    }
    if reranker:
        file_patterns = ["model.safetensors", "*.json", "vocab.txt"]
        settings["RERANKER_LOCAL_MODEL"] = snapshot_download(
            "cross-encoder/ms-marco-MiniLM-L6-v2", allow_patterns=file_patterns
        )
    else:
        settings["RERANKER_PROVIDER"] = "rrf"
    environment = (
        BASE_ENVIRONMENT
        | OFFLINE_ENVIRONMENT
        | {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
    )
    with _run_server(
        [str(venv / "bin/hindsight-api")], environment, port, "/health", directory / "hindsight.log"
    ):
        yield HindsightApiClient(port)


@contextmanager
def start_mem0(venv: Path, database_url: str, directory: Path) -> Iterator[Mem0Client]:
    with subprocess.Popen(
        [
            venv / "bin/python",
            Path(__file__).with_name("mem0_process.py"),
            database_url,
            _download_peer_embedder(),
        ],
        env=BASE_ENVIRONMENT | OFFLINE_ENVIRONMENT | {"MEM0_DIR": str(directory / "mem0")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Mem0Client(process)


@contextmanager
def create_temporary_database(server_url: str) -> Iterator[str]:
    """Create a database on `server_url`, yield its URL, and drop it on exit."""
    name = f"benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def _run_server(
    command: list[str], environment: dict[str, str], port: int, health_path: str, log_path: Path
) -> Iterator[None]:
    """Run `command` for the duration of the block, which starts when `health_path` returns 200.

    Raises RuntimeError if the process exits before that.
    """
    with log_path.open("a") as output:
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, cwd=log_path.parent
        )
    try:
        while not _is_healthy(port, health_path):
            if process.poll() is not None:
                raise RuntimeError(f"{command[0]} did not start:\n{log_path.read_text()[-2000:]}")
            time.sleep(0.3)
        yield
    finally:
        process.terminate()
        process.wait()


def _is_healthy(port: int, path: str) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def _download_peer_embedder() -> str:
    return snapshot_download(
        "Xenova/all-MiniLM-L6-v2", allow_patterns=["onnx/model.onnx", "*.json", "vocab.txt"]
    )


def _split_into_batches(documents: list[Row]) -> Iterator[list[Row]]:
    return (
        documents[start : start + STORE_BATCH_SIZE] for start in range(0, len(documents), STORE_BATCH_SIZE)
    )
