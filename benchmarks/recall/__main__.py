"""Measures recall through the HTTP API against Vectorize Hindsight and mem0. See docs/benchmarks/recall.md."""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.recall import card_retrieval, speed, systems
from benchmarks.recall.data import LOCOMO_SUBSET, DataSet, compute_recall_at_k, print_result
from benchmarks.recall.systems import HindsightAdminClient

CARD_SETS = ("banking77", "massive-zh")


def measure_user_memory_recall(client: HindsightAdminClient, name: str, data: DataSet, k: int) -> None:
    """Store the groups that the speed benchmark has not stored, and print the mean recall@k of all queries."""
    for group in sorted(data.documents.keys() - set(LOCOMO_SUBSET)):
        client.store(group, data.documents[group])
    queries = [query for group in data.queries.values() for query in group]
    recalls = [
        compute_recall_at_k(k, client.search(query["group"], query["query"]), query) for query in queries
    ]
    print_result(f"{name}, {len(queries)} questions", f"recall@{k} {mean(recalls):.3f}")


def measure_card_recall(clients: dict[str, HindsightAdminClient], name: str, data: DataSet) -> None:
    """Store each group's cards in the bot of that name, and print the mean recall@3."""
    recalls = []
    for group, queries in data.queries.items():
        clients[group].store_cards(data.documents[group])
        recalls += [
            compute_recall_at_k(3, clients[group].search(None, query["query"]), query)
            for query in queries
            if query["relevant"]
        ]
    print_result(f"{name}, {len(recalls)} questions", f"recall@3 {mean(recalls):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of retrieval-*.jsonl files")
    parser.add_argument(
        "--peers", type=Path, help="a directory with the virtual environments hindsight/ and mem0/"
    )
    parser.add_argument(
        "--database", help="a PostgreSQL URL, with pgvector, for the peers' temporary databases"
    )
    parser.add_argument(
        "--full", action="store_true", help="run every query on Hindsight's slow default mode"
    )
    parser.add_argument("--speed-only", action="store_true", help="skip the quality sets")
    options = parser.parse_args()
    if options.peers and not options.database:
        parser.error("--peers needs --database")

    data = {name: DataSet(options.data, name) for name in ("locomo", "madial-zh", *CARD_SETS)}
    card_groups = (
        [] if options.speed_only else [group for name in CARD_SETS for group in data[name].documents]
    )
    with (
        tempfile.TemporaryDirectory() as directory,
        systems.start_hindsight_admin(Path(directory), ["people", *card_groups]) as clients,
    ):
        workloads = [
            speed.build_english_workload(data["locomo"]),
            speed.build_chinese_workload(data["massive-zh"]),
        ]
        speed.compare_systems(clients["people"], workloads, options, Path(directory))
        if not options.speed_only:
            measure_user_memory_recall(clients["people"], "LoCoMo", data["locomo"], 10)
            measure_user_memory_recall(clients["people"], "madial-zh", data["madial-zh"], 3)
            for name in CARD_SETS:
                measure_card_recall(clients, name, data[name])
    if not options.speed_only:
        card_retrieval.run_benchmark(options.data)


if __name__ == "__main__":
    main()
