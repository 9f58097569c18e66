"""Loads the retrieval data sets, and scores and prints results."""

import json
import os
from collections import defaultdict
from pathlib import Path

from benchmarks.recall.systems import Row

# The LoCoMo conversations used in the comparison with the peers.
LOCOMO_SUBSET = ("conv-26", "conv-30", "conv-41")


class DataSet:
    def __init__(self, directory: Path, name: str) -> None:
        self.documents, self.queries = (
            _load_rows_by_group(directory / f"retrieval-{name}.{part}.jsonl") for part in ("docs", "queries")
        )


def _load_rows_by_group(path: Path) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        groups[row["group"]].append(row)
    return groups


def compute_recall_at_k(k: int, result_ids: list[str], query: Row) -> float:
    return len(set(result_ids[:k]) & set(query["relevant"])) / len(query["relevant"])


def print_result(label: str, result: str) -> None:
    print(f"{label:56} {result}  (load {os.getloadavg()[0]:.1f})", flush=True)
