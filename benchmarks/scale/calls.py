"""Sends API requests with generated data and measures their latency."""

import itertools
import random
import uuid
from collections.abc import Callable
from typing import Any

from benchmarks import phrases
from benchmarks.client import BenchmarkClient, compute_p95

USER_IDS = [f"user-{number}" for number in range(2, 4000) if number % 100 != 99]  # users with consent

rng = random.Random()
_turn_numbers, _run_id = itertools.count(), uuid.uuid4().hex[:8]


def post_recall(client: BenchmarkClient, user_id: str | None = None) -> None:
    client.call(
        "POST",
        "recall",
        {"user_id": user_id or rng.choice(USER_IDS), "query": phrases.generate_question(rng)},
    )


def post_turn(client: BenchmarkClient, **extra_fields: Any) -> str:
    """Post a turn and return its conversation id.

    Four consecutive turns share a conversation, but a turn with `extra_fields` starts its own.
    """
    number = next(_turn_numbers)
    conversation_number = number // 4 if not extra_fields else -number
    body = {
        "query": phrases.generate_question(rng),
        "answer": "Yes, within thirty days, by post.",
        "turn_id": str(number),
    }
    conversation_id = f"{_run_id}{conversation_number}"
    client.call(
        "POST",
        "turns",
        {
            "user_id": USER_IDS[conversation_number % len(USER_IDS)],
            "conversation_id": conversation_id,
            **body,
            **extra_fields,
        },
    )
    return conversation_id


def time_calls(client: BenchmarkClient, request_count: int) -> dict[str, float]:
    """Return the p95 latency in milliseconds of each API endpoint, by label."""

    def make_fact_body() -> dict[str, Any]:
        return {"user_id": rng.choice(USER_IDS), "kind": "preference", "text": phrases.generate_question(rng)}

    def make_reflection_body() -> dict[str, Any]:
        output = {
            "user_profile": {"preferences": [phrases.generate_question(rng), phrases.generate_question(rng)]}
        }
        return {"user_id": rng.choice(USER_IDS), "conversation_id": uuid.uuid4().hex, "output": output}

    def create_memory() -> str:
        return f"memories/{client.call('POST', 'memories', make_fact_body())['id']}"

    erasable_user_numbers = iter(rng.sample(range(4000, 5000), request_count))
    calls: dict[str, Callable[[], object]] = {
        "POST /recall, 5,000 memories": lambda: post_recall(client, "user-1"),
        "POST /search": lambda: client.call("POST", "search", {"query": phrases.generate_question(rng)}),
        "POST /turns": lambda: post_turn(client),
        "POST /reflections": lambda: client.call("POST", "reflections", make_reflection_body()),
        "GET /memory/…": lambda: client.call("GET", f"/memory/{rng.choice(USER_IDS)}"),
        "GET /conversations/…": lambda: client.call("GET", f"conversations/chat-{rng.randrange(1, 9999)}"),
        "GET /memories": lambda: client.call("GET", "memories"),
        "GET /memories?q": lambda: client.call("GET", "memories?q=kayak+invoice"),
        "POST /memories": create_memory,
        "PATCH /memories/…": lambda: client.call(
            "PATCH", create_memory(), {"text": phrases.generate_question(rng)}
        ),
        "POST /memories/…/reject": lambda: client.call("POST", f"{create_memory()}/reject", {}),
        "POST /memories/…/purge": lambda: client.call("POST", f"{create_memory()}/purge", {}),
        "GET /analytics/issues": lambda: client.call("GET", "analytics/issues"),
        "GET /release-check": lambda: client.call("GET", "release-check"),
        "DELETE /users/…": lambda: client.call("DELETE", f"users/user-{next(erasable_user_numbers)}"),
    }
    measurements = {"POST /recall": measure_p95(client, lambda: post_recall(client), 40 * request_count)}
    return measurements | {name: measure_p95(client, call, request_count) for name, call in calls.items()}


def measure_p95(client: BenchmarkClient, call: Callable[[], object], request_count: int) -> float:
    """Run `call` `request_count` times, and return the p95 latency of its last request in milliseconds."""
    latencies = []
    for _ in range(request_count):
        call()
        latencies.append(client.milliseconds)
    return compute_p95(latencies)
