"""An OpenAI-compatible embedding server stub on loopback. Similarity increases with shared lexemes."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from memories.text.lexemes import extract_lexemes

# Lexemes that share a vector, to simulate semantic similarity.
SYNONYMS = {"cilantro": "coriand", "reimburs": "refund"}


class EmbeddingServer(ThreadingHTTPServer):
    dimensions = 256
    # Changing the salt simulates a different model with the same name.
    salt = ""
    # The cosine similarity of texts that share no lexeme.
    baseline_similarity = 0.0
    max_batch_size = 10
    rejected_substring = "\0"
    status = 200
    body = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _EmbeddingRequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.texts, self.keys = [], []
        self.unblocked = threading.Event()
        self.unblocked.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.unblocked.set()
        self.shutdown()
        self.server_close()

    def compute_vector(self, model, text):
        """Return the normalized sum of a pseudo-random vector per lexeme, offset by `baseline_similarity`."""
        vector_sum = np.full(self.dimensions, 1e-9)
        for lexeme in extract_lexemes(text):
            seed = zlib.crc32(f"{model}{self.salt}{SYNONYMS.get(lexeme, lexeme)}".encode())
            vector_sum += np.random.default_rng(seed).normal(size=self.dimensions)
        shared_component = np.sqrt(self.baseline_similarity / self.dimensions)
        return (
            np.sqrt(1 - self.baseline_similarity) * vector_sum / np.linalg.norm(vector_sum) + shared_component
        ).tolist()


class _EmbeddingRequestHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/rerank":
            # The score is the text length; results are in descending order of score.
            server.texts += [request["query"]]
            scores = [
                {"index": index, "relevance_score": len(text)}
                for index, text in enumerate(request["documents"])
            ]
            return self.send_json(
                server.status, {"results": sorted(scores, key=lambda score: -score["relevance_score"])}
            )
        texts = request["input"]
        server.texts += texts
        server.keys.append(self.headers["Authorization"])
        server.unblocked.wait()
        is_rejected = len(texts) > server.max_batch_size or any(
            server.rejected_substring in text for text in texts
        )
        payload = {"data": [{"embedding": server.compute_vector(request["model"], text)} for text in texts]}
        if is_rejected or server.status != 200:
            payload = {"error": {"message": f"Cannot embed {texts}"}}
        return self.send_json(400 if is_rejected else server.status, payload)

    def send_json(self, status, payload):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(self.server.body or json.dumps(payload).encode())

    def log_message(self, *arguments):
        pass
