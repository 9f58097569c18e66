"""Runs every speed and search benchmark: python -m benchmarks DIRECTORY [DATA [--peers …]].

Generates two stores (6 GB in total) in DIRECTORY unless they exist. With DATA it also runs
benchmarks.recall and passes it the remaining arguments.
"""

import argparse
import subprocess
import sys
from pathlib import Path


def run_benchmark(module: str, *arguments: object) -> None:
    print(f"\n## {module} {' '.join(map(str, arguments))}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)], check=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("directory", type=Path)
parser.add_argument("recall", nargs=argparse.REMAINDER)
options = parser.parse_args()
small_store, large_store = options.directory / "tenth", options.directory / "million"

for store, memory_count in ((small_store, 100_000), (large_store, 1_000_000)):
    if not (store / "keys.json").exists():
        run_benchmark("store", store, "--memories", memory_count)
run_benchmark("install_size")
run_benchmark("card_index", large_store)
run_benchmark("cleanup", "bulk", large_store)  # before the scans, because it invalidates their results
run_benchmark("cleanup", "scan", small_store)
run_benchmark("cleanup", "scan", large_store)
run_benchmark("scale", small_store, large_store)
run_benchmark("importing", "--formats", "jsonl", "csv")
run_benchmark("importing", "--formats", "xlsx", "--messages", 10_000)
if options.recall:
    run_benchmark("recall", *options.recall)
