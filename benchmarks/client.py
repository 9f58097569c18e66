"""An HTTP client that times its requests, and latency and throughput helpers."""

import http.client
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from http.cookies import SimpleCookie
from statistics import quantiles
from typing import Any, Self
from urllib.parse import urlencode

from benchmarks.store import OPERATOR_CREDENTIALS

CLIENT_COUNT = 8
LOAD_DURATION_SECONDS = 10


class BenchmarkClient:
    """A keep-alive connection, authenticated by an API key or, after `log_in`, by an operator's session."""

    def __init__(self, port: int, key: str = "") -> None:
        self.port, self.key = port, key
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        self.cookies = SimpleCookie()
        self.last_used = 0.0
        self.milliseconds = 0.0  # latency of the most recent request

    def clone(self) -> Self:
        """Return a client with the same key and a new connection."""
        client = copy(self)
        BenchmarkClient.__init__(client, self.port, self.key)
        return client

    def send(
        self, method: str, path: str, body: str | None = None, **headers: str
    ) -> http.client.HTTPResponse:
        """Send a request, and store the response body in `text` and the latency in `milliseconds`.

        Underscores in header names become hyphens. Raises RuntimeError for a status of 400 or above.
        """
        if time.monotonic() - self.last_used > 2:  # the server may have closed the idle connection
            self.connection.close()
            self.connection.connect()
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["Cookie"] = "; ".join(f"{name}={morsel.value}" for name, morsel in self.cookies.items())
        started = time.perf_counter()
        self.connection.request(method, path, body and body.encode(), headers)
        response = self.connection.getresponse()
        self.text = response.read().decode(errors="replace")
        self.milliseconds, self.last_used = (time.perf_counter() - started) * 1000, time.monotonic()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        if response.status >= 400:
            raise RuntimeError(f"{method} {path}: {response.status} {self.text[:200]}")
        return response

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """Send a JSON request and return the parsed response. A relative `path` is under /api/v1/."""
        path = path if path.startswith("/") else f"/api/v1/{path}"
        payload = None if body is None else json.dumps(body)
        self.send(method, path, payload, Authorization=f"Bearer {self.key}", Content_Type="application/json")
        return json.loads(self.text)

    def submit_form(self, path: str, **fields: Any) -> None:
        content_type, token = "application/x-www-form-urlencoded", self.cookies["hindsight_csrf"].value
        self.send(
            "POST", path, urlencode(fields), Content_Type=content_type, X_CSRFToken=token, HX_Request="true"
        )

    def log_in(self) -> None:
        self.send("GET", "/login/")
        self.submit_form("/login/", username=OPERATOR_CREDENTIALS[0], password=OPERATOR_CREDENTIALS[1])


def compute_p95(latencies: list[float]) -> float:
    return quantiles(latencies, n=20, method="inclusive")[-1]


def measure_requests_per_second(make_caller: Callable[[], Callable[[], object]]) -> float:
    """Return the throughput of CLIENT_COUNT threads, each looping over a callable from `make_caller`."""
    deadline = time.monotonic() + LOAD_DURATION_SECONDS

    def count_calls(call: Callable[[], object]) -> int:
        call_count = 0
        while time.monotonic() < deadline:
            call()
            call_count += 1
        return call_count

    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        return (
            sum(pool.map(count_calls, [make_caller() for _ in range(CLIENT_COUNT)])) / LOAD_DURATION_SECONDS
        )
