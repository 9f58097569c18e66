"""Times bulk actions and scans on a store made by `benchmarks.store`. It changes the store, so give it a copy.

python -m benchmarks.cleanup bulk FOLDER [--sizes 10000 100000]
python -m benchmarks.cleanup scan FOLDER
"""

import argparse
import multiprocessing
import os
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from django.db import connection

from benchmarks.folders import open_data_directory

RECALL_INTERVAL_SECONDS = 0.05


@contextmanager
def measure_duration(label: str) -> Iterator[None]:
    """Processor time too, which other work on the machine hardly changes."""
    began, worked = time.perf_counter(), get_cpu_seconds()
    yield
    seconds, work = time.perf_counter() - began, get_cpu_seconds() - worked
    print(f"{label}: {seconds:.2f} s ({work:.2f} s of CPU, load {os.getloadavg()[0]:.1f})", flush=True)


def get_cpu_seconds() -> float:
    """Of this process and its PostgreSQL backend."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return time.process_time() + sum(psutil.Process(cursor.fetchone()[0]).cpu_times()[:2])


def run_recall_loop(stop: Any, answers: Any) -> None:
    """In a process of its own, as the web server is to the worker."""
    import django

    django.setup()
    from memories.models import Bot
    from memories.recall.block import build_memory_block

    bot = Bot.objects.get(slug="big")
    users = list(bot.users.order_by("-pk")[:200])
    build_memory_block(bot, users[0], "warm up")
    answers.put(None)
    seconds = []
    while not stop.wait(RECALL_INTERVAL_SECONDS):
        began = time.perf_counter()
        build_memory_block(bot, users[len(seconds) % len(users)], "Where is my order?")
        seconds.append(time.perf_counter() - began)
    answers.put(seconds)


@contextmanager
def measure_concurrent_recall(label: str) -> Iterator[None]:
    processes = multiprocessing.get_context("spawn")
    stop, answers = processes.Event(), processes.Queue()
    process = processes.Process(target=run_recall_loop, args=[stop, answers], daemon=True)
    process.start()
    answers.get(timeout=300)
    yield
    stop.set()
    seconds = answers.get(timeout=300)
    median, slowest = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"  recall {label}: {len(seconds)} answers, median {median:.0f} ms, slowest {slowest:.0f} ms")


def measure_bulk_actions(bot: Any, sizes: list[int]) -> None:
    from reviews.cleanup import bulk_apply, bulk_preview

    with measure_concurrent_recall("with nothing else running"):
        time.sleep(3)
    for size in sizes:
        live = bot.memories.exclude(status="rejected").exclude(user=None)
        last = live.order_by("pk").values_list("pk", flat=True)[size - 1]
        with measure_duration(f"preview {size:,}"):
            action = bulk_preview.preview_bulk_action(
                bot, live.filter(pk__lte=last), "reject", actor="bench", options={}
            )
        with measure_concurrent_recall("meanwhile"):
            with measure_duration(f"reject {size:,}"):
                bulk_apply.apply_bulk_action(action, actor="bench", wait=True)
            with measure_duration(f"undo {size:,}"):
                undoing = bulk_apply.undo_bulk_action(action, actor="bench", wait=True)
        assert action.applied == size and undoing.applied == action.change.revisions.count() >= size


def measure_scan(bot: Any) -> None:
    from django.db.models import Count

    from reviews.cleanup import rules, scanner

    bot.findings.all().delete()
    with measure_duration(
        f"scan {rules.get_scannable_memories(bot).count():,} current of {bot.memories.count():,} memories"
    ):
        scanner.scan_bot_synchronously(bot)
    print(" ", dict(bot.findings.values_list("rule").annotate(Count("pk"))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["bulk", "scan"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    chosen = parser.parse_args()
    with open_data_directory(chosen.folder):
        from memories.models import Bot

        if chosen.what == "bulk":
            measure_bulk_actions(Bot.objects.get(slug="big"), chosen.sizes)
        else:
            measure_scan(Bot.objects.get(slug="big"))


if __name__ == "__main__":
    main()
