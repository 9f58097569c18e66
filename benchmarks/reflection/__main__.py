"""Scores the configured chat model on labelled conversations: python -m benchmarks.reflection DATA [--sample N].

The model is the one in HINDSIGHT_MODEL and OPENAI_BASE_URL. Labels are never sent to it.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.django_setup import open_data_directory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of conversations-*.jsonl and pairs-*.jsonl")
    parser.add_argument(
        "--sample", type=int, default=50, help="rows for each measure and label (default: 50)"
    )
    parser.add_argument("--only", nargs="+", metavar="SET", help="such as sgd or pairs-sick")
    options = parser.parse_args()
    if not os.environ.get("HINDSIGHT_MODEL"):
        parser.error("set HINDSIGHT_MODEL, and OPENAI_BASE_URL or OPENAI_API_KEY")
    with tempfile.TemporaryDirectory() as directory, open_data_directory(Path(directory), fsync="off"):
        from benchmarks.reflection.measures import BENCHMARKS_BY_DATA_SET, ReflectionBenchmark

        if unknown := set(options.only or []) - BENCHMARKS_BY_DATA_SET.keys():
            parser.error(f"there is no set {min(unknown)}; the sets are {', '.join(BENCHMARKS_BY_DATA_SET)}")
        print(f"| Set | Measure | {os.environ['HINDSIGHT_MODEL']} |\n|---|---|---|")
        for name in options.only or BENCHMARKS_BY_DATA_SET:
            benchmark = ReflectionBenchmark(name, options.data, options.sample)
            BENCHMARKS_BY_DATA_SET[name](benchmark)
            for metric, results in benchmark.results.items():
                print(f"| {name} | {metric} | {sum(results)} of {len(results)} |", flush=True)


main()
