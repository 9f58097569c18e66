"""Measures the time and peak memory of `import_conversations` at one size and at ten times that size.

python -m benchmarks.importing [--messages 100000] [--formats jsonl csv xlsx]
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, product
from pathlib import Path
from typing import Any

import openpyxl

from benchmarks.django_setup import open_data_directory

FORMATS = ["jsonl", "csv", "xlsx"]
MESSAGES_PER_CONVERSATION = 10
CONVERSATIONS_PER_USER = 4
INTERLEAVED_CONVERSATION_COUNT = 50  # a log interleaves the messages of concurrent conversations
WORDS = [
    "my order has not arrived could you check the size and colour before Friday please refund thanks".split(),
    "我的 订单 还没 发货 请问 可以 换成 大一码 吗 发票 抬头 需要 修改 周五 之前 能到 谢谢".split(),
]


def generate_conversations(message_count: int) -> Iterator[dict[str, Any]]:
    rng, start = random.Random(1), datetime(2025, 1, 1, tzinfo=UTC)
    user_count = message_count // MESSAGES_PER_CONVERSATION // CONVERSATIONS_PER_USER
    for number in range(message_count // MESSAGES_PER_CONVERSATION):
        words, separator = WORDS[number % 2], " " * (1 - number % 2)
        yield {
            "conversation_id": f"chat-{number}",
            "user_id": f"user-{rng.randrange(user_count)}",
            "messages": [
                {
                    "created_at": (start + timedelta(minutes=number + turn)).isoformat(),
                    "role": ("user", "assistant")[turn % 2],
                    "content": separator.join(rng.choices(words, k=rng.randint(5, 35))),
                }
                for turn in range(MESSAGES_PER_CONVERSATION)
            ],
        }


def generate_rows(conversations: Iterator[dict[str, Any]]) -> Iterator[list[str]]:
    """Yield a header row and one row for each message, with the conversations interleaved."""
    yield ["conversation_id", "user_id", "created_at", "role", "content"]
    while batch := list(islice(conversations, INTERLEAVED_CONVERSATION_COUNT)):
        for turn, conversation in product(range(MESSAGES_PER_CONVERSATION), batch):
            yield [
                conversation["conversation_id"],
                conversation["user_id"],
                *conversation["messages"][turn].values(),
            ]


def write_import_file(path: Path, message_count: int) -> None:
    conversations = generate_conversations(message_count)
    if path.suffix == ".xlsx":
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in generate_rows(conversations):
            sheet.append(row)
        workbook.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(
                json.dumps(conversation, ensure_ascii=False) + "\n" for conversation in conversations
            )
        else:
            csv.writer(file).writerows(generate_rows(conversations))


def measure_import(path: Path, message_count: int) -> tuple[float, float, float]:
    """Run the import command on `path`, and return its seconds, CPU seconds and peak MB, start-up included."""
    from memories.bots import create_bot
    from memories.models import Message

    bot = create_bot(path.name.replace(".", "-")).bot
    command = [
        "-m",
        "hindsight_admin",
        "import_conversations",
        str(path),
        "--bot",
        bot.slug,
        "--consent",
        "granted",
    ]
    started = time.monotonic()
    _pid, status, usage = os.wait4(
        subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL).pid, 0
    )
    seconds = time.monotonic() - started
    if status or Message.objects.filter(conversation__bot=bot).count() != message_count:
        raise SystemExit(f"The import of {path.name} failed or did not store {message_count} messages.")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temp_directory:
        Path(temp_directory).chmod(0o755)  # as root, PostgreSQL runs as another user
        with open_data_directory(Path(temp_directory, "data")):
            print(
                "| Format | Messages | File | Time | Command's CPU | Peak memory | Times as long | Load average |"
            )
            for suffix in options.formats:
                baseline_seconds = 0.0
                for message_count in (options.messages, options.messages * 10):
                    write_import_file(
                        path := Path(temp_directory, f"{message_count}.{suffix}"), message_count
                    )
                    seconds, cpu_seconds, peak_megabytes = measure_import(path, message_count)
                    baseline_seconds = baseline_seconds or seconds
                    print(
                        f"| {suffix} | {message_count:,} | {path.stat().st_size / 2**20:.0f} MB | {seconds:.1f} s "
                        f"| {cpu_seconds:.1f} s | {peak_megabytes:.0f} MB "
                        f"| {seconds / baseline_seconds:.1f} | {os.getloadavg()[0]:.1f} |",
                        flush=True,
                    )
                    path.unlink()


if __name__ == "__main__":
    main()
