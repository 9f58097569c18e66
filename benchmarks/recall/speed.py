"""Stores and searches the same memories in each system, and reports their times as ratios."""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

from benchmarks.client import compute_p95, measure_requests_per_second
from benchmarks.recall import systems
from benchmarks.recall.data import LOCOMO_SUBSET, DataSet, compute_recall_at_k, print_result
from benchmarks.recall.systems import HindsightAdminClient, Row

QUERIES_PER_ROUND = 16
# Pause between systems, so that the previous system's threads have stopped spin-waiting.
PAUSE_SECONDS = 0.1
WARM_UP_QUERY = "a question to warm the caches with"
CHINESE_MEMORY_COUNT = 500


class Workload(NamedTuple):
    language: str
    documents: dict[str, list[Row]]
    queries: list[Row]


def build_english_workload(locomo: DataSet) -> Workload:
    queries = [query for group in LOCOMO_SUBSET for query in locomo.queries[group]]
    documents = {group: locomo.documents[group] for group in LOCOMO_SUBSET}
    return Workload("English", documents, queries[::2])


def build_chinese_workload(massive: DataSet) -> Workload:
    """Build a timing-only workload: some MASSIVE questions are one user's memories, and others are queries."""
    texts = list(dict.fromkeys(query["query"] for group in massive.queries.values() for query in group))
    documents = [
        {"id": f"zh-{number}", "text": text} for number, text in enumerate(texts[:CHINESE_MEMORY_COUNT])
    ]
    queries = [{"group": "zh", "query": text} for text in texts[CHINESE_MEMORY_COUNT:][:384]]
    return Workload("Chinese", {"zh": documents}, queries[::2])


@dataclass
class SystemUnderTest:
    name: str
    system: Any
    search: Callable[[str, str], list[str]]
    # A slow system runs only every nth query.
    query_stride: int = 1


def compare_systems(
    client: HindsightAdminClient, workloads: list[Workload], options: argparse.Namespace, directory: Path
) -> None:
    """Print the storage rate, search latency and throughput of each system.

    Throughput and the rerankers are measured on the first workload only. Peers run only if `options.peers`
    is set.
    """
    fast_systems = [SystemUnderTest("Hindsight Admin", client, client.search)]
    reranking_systems = [
        SystemUnderTest("Hindsight Admin, thorough", client, partial(client.search, thorough=True))
    ]
    first_workload = workloads[0]
    with ExitStack() as databases:
        with ExitStack() as processes:
            if options.peers:
                hindsight_url, mem0_url = (
                    databases.enter_context(systems.create_temporary_database(options.database))
                    for _ in range(2)
                )
                start_hindsight = partial(
                    systems.start_hindsight_api, options.peers / "hindsight", hindsight_url, directory
                )
                hindsight = processes.enter_context(start_hindsight(reranker=False))
                mem0 = processes.enter_context(
                    systems.start_mem0(options.peers / "mem0", mem0_url, directory)
                )
                fast_systems += [
                    SystemUnderTest("mem0", mem0, mem0.search),
                    SystemUnderTest("Hindsight, fastest", hindsight, hindsight.search),
                ]
            for system_under_test in fast_systems:
                system_under_test.system.store("warm-up", [{"id": "warm-up", "text": WARM_UP_QUERY}])
            for workload in workloads:
                measure_storage(client, fast_systems[1:], workload)
                measure_search_latency(fast_systems, workload)
            measure_throughput(
                "Hindsight Admin, /search", client, HindsightAdminClient.search, first_workload.queries
            )
            measure_throughput(
                "Hindsight Admin, /recall", client, HindsightAdminClient.recall, first_workload.queries
            )
            if options.peers:
                measure_throughput(
                    "Hindsight, fastest", hindsight, systems.HindsightApiClient.search, first_workload.queries
                )
        if options.peers:
            hindsight = databases.enter_context(start_hindsight(reranker=True))
            for group in first_workload.documents:
                hindsight.configure(group, fastest=False)
            reranking_systems.append(
                SystemUnderTest(
                    "Hindsight, default",
                    hindsight,
                    hindsight.search,
                    1 if options.full else QUERIES_PER_ROUND,
                )
            )
        # The first thorough search downloads the reranker.
        client.search(next(iter(first_workload.documents)), WARM_UP_QUERY, thorough=True)
        measure_search_latency(reranking_systems, first_workload)


def measure_storage(client: HindsightAdminClient, peers: list[SystemUnderTest], workload: Workload) -> None:
    """Store the workload's documents in `client` and each of `peers`, and print the rates."""
    document_count, name = sum(map(len, workload.documents.values())), f"{workload.language}: Hindsight Admin"

    def measure_store_seconds(system: Any) -> float:
        started = time.perf_counter()
        for group, documents in workload.documents.items():
            system.store(group, documents)
        return time.perf_counter() - started

    seconds = measure_store_seconds(client)
    print_result(f"{name}, storing", f"{document_count / seconds:.0f} a second")
    for peer in peers:
        peer_seconds = measure_store_seconds(peer.system)
        figures = f"{document_count / peer_seconds:.0f} a second, {peer_seconds / seconds:.2f}× our time"
        print_result(f"{workload.language}: {peer.name}, storing", figures)


def measure_search_latency(systems_under_test: list[SystemUnderTest], workload: Workload) -> None:
    """Print each system's search latency, and its ratio to that of the first system.

    The systems alternate after each round of queries, so that background load affects them equally.
    """
    for system_under_test in systems_under_test:
        for group in workload.documents:
            system_under_test.search(group, WARM_UP_QUERY)
    latencies_by_name, recalls = defaultdict(list), defaultdict(list)
    for start in range(0, len(workload.queries), QUERIES_PER_ROUND):
        for system_under_test in systems_under_test:
            time.sleep(PAUSE_SECONDS)
            for query in workload.queries[start : start + QUERIES_PER_ROUND : system_under_test.query_stride]:
                result_ids = system_under_test.search(query["group"], query["query"])
                latencies_by_name[system_under_test.name].append(system_under_test.system.milliseconds)
                if "relevant" in query:
                    recalls[system_under_test.name].append(compute_recall_at_k(10, result_ids, query))
    baseline_p50 = median(latencies_by_name[systems_under_test[0].name])
    for name, latencies in latencies_by_name.items():
        p50, p95 = median(latencies), compute_p95(latencies)
        quality = f"recall@10 {mean(recalls[name]):.3f}, " if recalls else ""
        print_result(
            f"{workload.language}: {name}, {len(latencies)} questions",
            f"{quality}p50 {p50:.1f} ms, p95 {p95:.1f} ms, {p50 / baseline_p50:.2f}× our time",
        )


def measure_throughput(name: str, system: Any, send_query: Callable[..., object], queries: list[Row]) -> None:
    """Print the requests per second of concurrent clones of `system` that call `send_query`."""

    def send_random_query(client: Any) -> None:
        query = random.choice(queries)
        send_query(client, query["group"], f"{query['query']} {random.randrange(10_000)}")

    print_result(
        f"{name}, 8 clients",
        f"{measure_requests_per_second(lambda: partial(send_random_query, system.clone())):.0f} a second",
    )
