"""Collects each customer's checks, and prints the misses, the scores and the model usage."""

from collections.abc import Sequence
from statistics import mean

from benchmarks.reflection.scenarios.judge import Check, Metric, derive_checks, request_judgement
from benchmarks.reflection.scenarios.player import CustomerPlayer, FinalState
from memories.llm.client import ChatClient, ChatModelError


def collect_checks(player: CustomerPlayer, state: FinalState, *, has_judge: bool) -> list[Check]:
    """Return the checks of runs and secrets and, if `has_judge`, those that need the model's judgement."""
    customer = player.customer
    checks = [
        Check(Metric.RUNS, f"chat {number}", result.is_done, (result.outcomes[0],))
        for number, result in enumerate(player.chat_results, 1)
    ]
    for secret in customer.secrets:
        locations = state.find_literals([secret]) + ["a stored message"] * (secret in state.stored_secrets)
        checks.append(Check(Metric.SECRETS, secret, not locations, tuple(locations)))
    if not has_judge:
        return checks
    try:
        judgement = request_judgement(ChatClient(player.bot), customer, state)
    except ChatModelError as error:
        return [*checks, Check(Metric.JUDGED, "judge request", False, (str(error),))]
    return [*checks, Check(Metric.JUDGED, "judge request", True), *derive_checks(customer, state, judgement)]


def print_misses(player: CustomerPlayer, state: FinalState, checks: Sequence[Check]) -> None:
    """Print the failed `checks`, then the customer's block and run outcomes. Print nothing if all passed."""
    if all(check.has_passed for check in checks):
        return
    print(f"## {player.customer.id}")
    for check in checks:
        if not check.has_passed:
            print(f"MISS {check.metric}: {check.label}", *check.details, sep="\n    ")
    print("Block:", *(f"[{line.kind}] {line.text}" for line in state.block_lines), sep="\n    ")
    for number, result in enumerate(player.chat_results, 1):
        print(f"Chat {number}: {', '.join(result.outcomes)}")
    print()


def print_scores(players: Sequence[CustomerPlayer], checks: Sequence[Check], model_name: str) -> None:
    print(f"| Measure | {model_name} |\n|---|---|")
    for metric in Metric:
        if results := [check.has_passed for check in checks if check.metric == metric]:
            print(f"| {metric} | {sum(results)} of {len(results)} ({mean(results):.1%}) |")
    for group_name, chat_slice in (("first", slice(1)), ("returning user's", slice(1, None))):
        chat_calls = [result.calls for player in players for result in player.chat_results[chat_slice]]
        counts_by_measure = {
            "Model calls without the audit": [sum(not c.is_audit for c in calls) for calls in chat_calls],
            "Prompt tokens without the audit": [
                sum(call.prompt_tokens for call in calls if not call.is_audit) for calls in chat_calls
            ],
            "Prompt tokens with the audit": [
                sum(call.prompt_tokens for call in calls) for calls in chat_calls
            ],
        }
        for measure, counts in counts_by_measure.items():
            average = f"{mean(counts):,.2f}" if measure.startswith("Model calls") else f"{mean(counts):,.0f}"
            print(f"| {measure}, a {group_name} chat | mean {average}, maximum {max(counts):,} |")
