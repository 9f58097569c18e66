"""Runs in mem0's virtual environment. Reads requests as JSON lines and writes [ids, seconds] for each."""

import json
import socket
import sys
import time
from typing import Any

import numpy as np
import onnxruntime
from mem0 import Memory
from tokenizers import Tokenizer


class OnnxEmbedder:
    def __init__(self, model_directory: str) -> None:
        self.session = onnxruntime.InferenceSession(f"{model_directory}/onnx/model.onnx")
        self.tokenizer = Tokenizer.from_file(f"{model_directory}/tokenizer.json")
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(256)

    def embed(self, text: str, memory_action: Any = None) -> list[float]:
        ids = np.array([self.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self.session.run(None, inputs)[0][0].mean(axis=0)
        return (vector / np.linalg.norm(vector)).tolist()

    def embed_batch(self, texts: list[str], memory_action: Any = None) -> list[list[float]]:
        return [self.embed(text) for text in texts]


def main(database_url: str, model_directory: str) -> None:
    # mem0 requires a model URL. This port is bound but not listening, so any model call fails.
    reserved_socket = socket.socket()
    reserved_socket.bind(("127.0.0.1", 0))
    unreachable_config = {
        "api_key": "none",
        "openai_base_url": f"http://127.0.0.1:{reserved_socket.getsockname()[1]}/v1",
    }
    memory = Memory.from_config(
        {
            "vector_store": {
                "provider": "pgvector",
                "config": {"connection_string": database_url, "embedding_model_dims": 384},
            },
            "llm": {"provider": "openai", "config": unreachable_config},
            "embedder": {"provider": "openai", "config": unreachable_config},
        }
    )
    memory.embedding_model = OnnxEmbedder(model_directory)
    document_ids: dict[str, str] = {}
    print(json.dumps([[], 0]), flush=True)
    for request in map(json.loads, sys.stdin):
        started, result_ids = time.perf_counter(), []
        if documents := request.get("documents"):
            messages = [{"role": "user", "content": row["text"]} for row in documents]
            stored = memory.add(messages, user_id=request["group"], infer=False)["results"]
            document_ids |= {item["id"]: row["id"] for item, row in zip(stored, documents, strict=True)}
        else:
            response = memory.search(request["query"], filters={"user_id": request["group"]}, top_k=10)
            result_ids = [document_ids[item["id"]] for item in response["results"]]
        print(json.dumps([result_ids, time.perf_counter() - started]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
