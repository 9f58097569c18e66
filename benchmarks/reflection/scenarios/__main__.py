"""Scores the configured chat model on multi-chat customers: python -m benchmarks.reflection.scenarios.

The model is the one in HINDSIGHT_MODEL and OPENAI_BASE_URL. It is also the judge, and receives labels only
after the last reflection has finished.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.django_setup import open_data_directory
from benchmarks.reflection.scenarios.dataset import Customer, load_customers


def run_benchmark(customers: list[Customer], options: argparse.Namespace) -> bool:
    """Play `customers` concurrently, save the recordings if requested, then judge and print the results.

    Return whether every run and judge request completed, without which the scores are not valid.
    """
    # These modules import models, which needs `django.setup()`.
    from benchmarks.reflection.scenarios import recording, report
    from benchmarks.reflection.scenarios.judge import Check, Metric
    from benchmarks.reflection.scenarios.player import CustomerPlayer, FinalState
    from memories.db.connections import release_connection
    from memories.embeddings import registry as embedding_registry

    embedding_registry.prepare_embedder_and_backfill()
    model_name = os.environ.get("HINDSIGHT_MODEL", "")
    players = [
        CustomerPlayer(
            customer,
            sends_audit=options.audit,
            recording=recording.load_recording(options.replay, customer.id) if options.replay else None,
        )
        for customer in customers
    ]

    def play_customer(player: CustomerPlayer) -> FinalState:
        try:
            player.play_chats()
            state = player.fetch_final_state()
        finally:
            release_connection()
        # A failed run has missing replies, which must not overwrite an earlier recording.
        if options.record and all(result.is_done for result in player.chat_results):
            recording.save_recording(
                options.record, player.customer.id, player.build_recording(state, model_name)
            )
        return state

    def judge_customer(player: CustomerPlayer, state: FinalState) -> list[Check]:
        try:
            return report.collect_checks(player, state, has_judge=bool(model_name))
        finally:
            release_connection()

    with ThreadPoolExecutor(options.concurrency or len(players)) as executor:
        states = list(executor.map(play_customer, players))
        checks_by_customer = list(executor.map(judge_customer, players, states))
    for player, state, checks in zip(players, states, checks_by_customer, strict=True):
        report.print_misses(player, state, checks)
    all_checks = [check for checks in checks_by_customer for check in checks]
    report.print_scores(players, all_checks, model_name or "replay")
    return all(check.has_passed for check in all_checks if check.metric in (Metric.RUNS, Metric.JUDGED))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="CUSTOMER", help="customer ids, such as en2-marcus")
    parser.add_argument(
        "--audit", action="store_true", help="send the audit prompts too; by default they are only counted"
    )
    parser.add_argument("--concurrency", type=int, help="customers played at once (default: all)")
    parser.add_argument("--record", type=Path, metavar="DIRECTORY", help="save the replies and their results")
    parser.add_argument(
        "--replay", type=Path, metavar="DIRECTORY", help="reflect with saved replies; a model only judges"
    )
    options = parser.parse_args()
    if not (os.environ.get("HINDSIGHT_MODEL") or options.replay):
        parser.error("set HINDSIGHT_MODEL, and OPENAI_BASE_URL or OPENAI_API_KEY")
    customer_by_id = {customer.id: customer for customer in load_customers()}
    if unknown_ids := set(options.only or []) - customer_by_id.keys():
        parser.error(f"there is no customer {min(unknown_ids)}; the ids are {', '.join(customer_by_id)}")
    customers = [customer_by_id[customer_id] for customer_id in dict.fromkeys(options.only or customer_by_id)]
    # One connection for each thread, so that none reaches the pool's timeout.
    os.environ.setdefault("HINDSIGHT_DATABASE_CONNECTIONS", str(len(customers) + 8))
    with tempfile.TemporaryDirectory() as directory, open_data_directory(Path(directory), fsync="off"):
        is_complete = run_benchmark(customers, options)
    if not is_complete:
        sys.exit("A run or judge request failed, so the scores are not valid.")


main()
