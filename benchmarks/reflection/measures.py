"""The reflection metrics of each labelled data set."""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from memories import scheduling
from memories.bots import create_bot
from memories.capture.ingest import ingest_conversation
from memories.capture.inputs import ConversationInput, MessageInput
from memories.embeddings import registry as embedding_registry
from memories.llm.client import ChatClient, ChatModelError
from memories.models import FACT_KINDS, Bot, Memory, Outcome, Role, Run, RunStatus, Status, Trigger
from memories.reflection import comparison
from memories.reflection import runner as reflection_runner
from memories.reflection.plan import ReflectionPlan
from memories.text.normalization import make_comparison_key

Row = dict[str, Any]
SAME_FACT_THRESHOLD = 0.6  # minimum cosine similarity at which a stored fact matches a label


class ReflectionBenchmark:
    """The bot, shuffled rows and results of one data set. `results` maps a metric to boolean outcomes."""

    def __init__(self, name: str, data_directory: Path, sample_size: int) -> None:
        embedding_registry.prepare_embedder_and_backfill()
        self.data_directory, self.sample_size = data_directory, sample_size
        self.bot = create_bot(name, audit_percent=0).bot
        path = data_directory / f"{name if name.startswith('pairs') else f'conversations-{name}'}.jsonl"
        self.rows = [json.loads(line) for line in path.read_text().splitlines()]
        random.Random(0).shuffle(self.rows)
        self.results: dict[str, list[bool]] = defaultdict(list)

    def sample_rows(self, predicate: Callable[[Row], Any] = bool, expected: bool = True) -> list[Row]:
        """Return up to `sample_size` rows for which the truth value of `predicate` is `expected`."""
        return [row for row in self.rows if bool(predicate(row)) is expected][: self.sample_size]

    def record_results(self, metric: str, *results: bool) -> None:
        self.results[metric] += results

    def queue_reflection(self, user_id: str, messages: list[Row], days_ago: int = 0) -> Run:
        """Store `messages` as a conversation dated `days_ago`, and return its queued run."""
        timestamp = timezone.now() - timedelta(days=days_ago)
        inputs = [MessageInput(Role(message["role"]), message["content"], timestamp) for message in messages]
        conversation = ingest_conversation(
            self.bot, ConversationInput(user_id, f"{user_id}-{days_ago}", inputs, allow_review=True)
        ).conversation
        assert conversation
        return scheduling.request_reflection(conversation, Trigger.MANUAL)

    def run_reflection(self, user_id: str, messages: list[Row], days_ago: int = 0) -> list[Memory]:
        """Reflect on `messages` and return the user's active facts.

        Expiry is ignored, because the data sets contain short-lived needs.
        """
        run = self.queue_reflection(user_id, messages, days_ago)
        reflection_runner.execute_run(run.pk)
        run.refresh_from_db()
        self.record_results("runs that failed", run.status == RunStatus.FAILED)
        self.record_results(
            "items refused by the checks", *(item.outcome == Outcome.REFUSED for item in run.items.all())
        )
        return list(self.bot.memories.filter(user=run.user, kind__in=FACT_KINDS, status=Status.ACTIVE))


def _has_value(facts: list[Memory], value: str) -> bool:
    return any(make_comparison_key(value) in make_comparison_key(fact.text) for fact in facts)


def measure_stated_values(benchmark: ReflectionBenchmark) -> None:
    """Record which labelled values occur in the stored facts, and which facts contain no labelled value."""
    for row in benchmark.sample_rows(lambda row: row["labels"]["stated"]):
        labels, user_id = row["labels"], row["conversation_id"]
        facts = benchmark.run_reflection(user_id, row["messages"])
        outdated_values = {change["old"] for change in labels.get("changes", [])}
        values = {label["value"]: label.get("canonical") or label["value"] for label in labels["stated"]}
        benchmark.record_results(
            "stated facts recovered",
            *(
                _has_value(facts, stated) or _has_value(facts, canonical)
                for stated, canonical in values.items()
                if stated not in outdated_values
            ),
        )
        spellings = {*values, *values.values()}
        benchmark.record_results(
            "served facts that match no label",
            *(not any(_has_value([fact], v) for v in spellings) for fact in facts),
        )


def measure_changed_values(benchmark: ReflectionBenchmark) -> None:
    """Record whether a changed value supersedes the old one.

    Each conversation is split before the change and ingested as two conversations, one day apart.
    """
    for row in benchmark.sample_rows(lambda row: row["labels"]["changes"]):
        change, user_id = row["labels"]["changes"][0], f"changed-{row['conversation_id']}"
        split_index = change["new_message"]
        is_learned = _has_value(
            benchmark.run_reflection(user_id, row["messages"][:split_index], days_ago=1), change["old"]
        )
        benchmark.record_results("old values learned before their change", is_learned)
        if is_learned:
            facts = benchmark.run_reflection(user_id, row["messages"][split_index:])
            benchmark.record_results(
                "changed values superseded",
                _has_value(facts, change["new"]) and not _has_value(facts, change["old"]),
            )


def measure_speaker_facts(benchmark: ReflectionBenchmark) -> None:
    """Match the stored facts to each speaker's labelled facts by cosine similarity, and record the outcomes."""
    for row in benchmark.sample_rows():
        labels = row["labels"]
        facts = [fact.text for fact in benchmark.run_reflection(row["conversation_id"], row["messages"])]
        user_facts, other_texts = (
            [text.replace(labels[name], "") for text in labels[key]]
            for name, key in (("user_name", "user_facts"), ("assistant_name", "other_speaker_facts"))
        )
        benchmark.record_results(
            "stated facts recovered",
            *(_compute_max_similarity(label, facts) >= SAME_FACT_THRESHOLD for label in user_facts),
        )
        benchmark.record_results(
            "served facts that match no label",
            *(_compute_max_similarity(fact, user_facts) < SAME_FACT_THRESHOLD for fact in facts),
        )
        benchmark.record_results(
            "served facts that are the other speaker's",
            *(
                _compute_max_similarity(fact, other_texts)
                > max(_compute_max_similarity(fact, user_facts), SAME_FACT_THRESHOLD)
                for fact in facts
            ),
        )


def _compute_max_similarity(text: str, other_texts: list[str]) -> float:
    vectors = embedding_registry.submit_embedding([text, *other_texts]).get_vectors()
    assert vectors is not None, "the embedding model is needed to match facts with labels"
    return float(max(vectors[1:] @ vectors[0], default=0))


def measure_bot_errors(
    benchmark: ReflectionBenchmark, has_error: Callable[[Row], bool], policy: str = ""
) -> None:
    """Audit conversations with and without a labelled error, and record true and false positives."""
    Bot.objects.filter(pk=benchmark.bot.pk).update(audit_percent=100, policy_text=policy)
    for metric, expected in (("bot errors caught", True), ("false alarms", False)):
        for row in benchmark.sample_rows(lambda row: has_error(row["labels"]), expected):
            run = Run.objects.get(pk=benchmark.queue_reflection(row["conversation_id"], row["messages"]).pk)
            assert run.conversation
            plan = ReflectionPlan(run, run.conversation)
            plan.notes_parts = []  # run only the audit step
            try:
                drafts, failed = plan.extract_drafts(ChatClient(benchmark.bot), lambda: None), False
            except ChatModelError:
                drafts, failed = [], True
            benchmark.record_results(metric, any(not draft.refused for draft in drafts))
            benchmark.record_results("audits that failed", failed)


def measure_contradictions(benchmark: ReflectionBenchmark) -> None:
    """Compare labelled sentence pairs with the model, and record true and false positives."""
    comparator = comparison.make_model_comparator(ChatClient(benchmark.bot))
    for metric, expected in (("contradictions found", True), ("other pairs taken for contradictions", False)):
        for row in benchmark.sample_rows(lambda row: row["label"] == "contradiction", expected):
            try:
                verdicts = comparator([row["a"]], [row["b"]]).verdicts
            except ChatModelError:
                verdicts = []
            benchmark.record_results(
                metric, any(v.item == 2 and v.relation == "replaces" and 1 in v.others for v in verdicts)
            )


def measure_sgd(benchmark: ReflectionBenchmark) -> None:
    measure_stated_values(benchmark)
    measure_changed_values(benchmark)


BENCHMARKS_BY_DATA_SET: dict[str, Callable[[ReflectionBenchmark], None]] = {
    "sgd": measure_sgd,
    "pairs-sick": measure_contradictions,
    "cdconv": lambda benchmark: measure_bot_errors(benchmark, lambda labels: labels["bot_error"] != "none"),
    "locomo": measure_speaker_facts,
    "tau-airline": lambda benchmark: measure_bot_errors(
        benchmark,
        lambda labels: not labels["success"],
        (benchmark.data_directory / "policy-tau-airline.md").read_text(),
    ),
    "crosswoz": measure_stated_values,
    "pairs-ocnli": measure_contradictions,
    "pairs-cdconv": measure_contradictions,
}
