"""Measures secret masking: python -m benchmarks.secrets [--cases FILE] [--data DIRECTORY] [--list].

Reflection is measured only if HINDSIGHT_MODEL is set. The format of FILE is described in cases.py.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from benchmarks.django_setup import open_data_directory
from benchmarks.secrets.cases import DEFAULT_CASES_PATH, SecretCase, load_cases, load_ordinary_conversations
from memories.text.secrets import mask_conversation_secrets


def format_rate(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / max(total, 1):.1%})"


def print_miss_rates(cases: list[SecretCase], *, list_misses: bool) -> None:
    """Print the share of the secrets of `cases` that is stored on arrival, and after reflection if there is a model."""
    with tempfile.TemporaryDirectory() as directory, open_data_directory(Path(directory), fsync="off"):
        from benchmarks.secrets.measures import measure_cases

        model = os.environ.get("HINDSIGHT_MODEL")
        results = measure_cases(cases, reflect=bool(model))
    print(f"| Secrets | Stored on arrival | Stored after reflection ({model or 'no model'}) |\n|---|---|---|")
    for language in ("English", "Chinese", "All"):
        selected = [result for result in results if language in (result.case.language, "All")]
        total = sum(len(result.case.secrets) for result in selected)
        arrival = format_rate(sum(len(result.on_arrival) for result in selected), total)
        final = (
            format_rate(sum(len(result.remaining) for result in selected), total) if model else "not measured"
        )
        print(f"| {language} | {arrival} | {final} |")
    if failed_count := sum(result.has_failed_run for result in results):
        print(f"\nReflection failed for {failed_count} conversations, whose secrets are counted as stored.")
    if list_misses:
        for number, result in enumerate(results, 1):
            for secret in result.remaining:
                print(f"Case {number}: {secret!r}")


def print_false_alarm_rates(directory: Path, *, list_messages: bool) -> None:
    """Print the share of the ordinary messages in `directory` that masking on arrival alters, and its CPU time."""
    print("\n| Ordinary messages | Altered on arrival | µs per message |\n|---|---|---|")
    altered_texts: list[str] = []
    total_count, total_seconds = 0, 0.0
    for name, conversations in load_ordinary_conversations(directory):
        started_at = time.process_time()
        masked_texts = [text for texts in conversations for text in mask_conversation_secrets(texts)]
        seconds, count = time.process_time() - started_at, len(masked_texts)
        originals = (text for texts in conversations for text in texts)
        altered = [masked for text, masked in zip(originals, masked_texts, strict=True) if text != masked]
        print(f"| {name} | {format_rate(len(altered), count)} | {seconds / count * 1e6:.0f} |")
        altered_texts += altered
        total_count, total_seconds = total_count + count, total_seconds + seconds
    mean_microseconds = total_seconds / max(total_count, 1) * 1e6
    print(f"| All | {format_rate(len(altered_texts), total_count)} | {mean_microseconds:.0f} |")
    if list_messages:
        print(*map(repr, altered_texts), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cases", type=Path, default=DEFAULT_CASES_PATH, help="the chats that contain secrets"
    )
    parser.add_argument("--data", type=Path, help="a directory of *.jsonl conversations that contain none")
    parser.add_argument("--list", action="store_true", help="print each missed secret and altered message")
    options = parser.parse_args()
    try:
        cases = load_cases(options.cases)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print_miss_rates(cases, list_misses=options.list)
    if options.data:
        print_false_alarm_rates(options.data, list_messages=options.list)


main()
