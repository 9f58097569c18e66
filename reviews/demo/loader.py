"""Loads the demo's model-written conversations through the real capture, validation and merge code."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from django.db import transaction

from memories import changes, consent, scheduling
from memories.bots import create_bot
from memories.capture.ingest import ingest_conversation
from memories.capture.inputs import ConversationInput, MessageInput
from memories.embeddings import registry as embedding_registry
from memories.models import Bot, Change, Feedback, Memory, Role, Run, RunStatus, Trigger
from memories.recall import serving_log
from memories.recall.block import build_memory_block
from memories.reflection import runner as reflection_runner
from reviews.demo.cleanups import create_demo_cleanups
from reviews.demo.events import generate_analytics_events
from reviews.demo.scripted_client import ScriptedReflectionClient, get_sample_item_text
from reviews.demo.timestamps import backdate_writes

SAMPLES_DIRECTORY = Path(__file__).parent / "samples"
DEMO_ACTOR = "demo operator"
DEMO_TRANSCRIPT_RETENTION_DAYS = 365  # the default of 30 would expire most sample transcripts

SampleRecord = dict[str, Any]


def load_demo(report_progress: Callable[[str], None]) -> None:
    """Load each bot in `SAMPLES_DIRECTORY` whose slug does not exist yet, calling `report_progress` for each."""
    missing_directories = [
        directory
        for directory in sorted(SAMPLES_DIRECTORY.iterdir())
        if not Bot.objects.filter(slug=directory.name).exists()
    ]
    if missing_directories:
        embedding_registry.prepare_embedder_and_backfill()  # duplicate detection needs embeddings
    for directory in missing_directories:
        report_progress(f"Adding the demo bot {directory.name}, with model-written sample data…")
        load_demo_bot(directory)


def _read_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), yaml.CSafeLoader)


@transaction.atomic
def load_demo_bot(directory: Path) -> None:
    """Create the bot defined in `directory` and apply its sample events in chronological order, backdated."""
    bot_config = _read_yaml(directory / "bot.yaml")
    settings = {name: bot_config[name] for name in ("language", "time_zone", "policy_text", "blocked_topics")}
    bot = create_bot(
        directory.name, bot_config["name"], transcript_days=DEMO_TRANSCRIPT_RETENTION_DAYS, **settings
    ).bot
    events: list[tuple[datetime, Callable[[], object]]] = []
    for sample in (sample for path in sorted(directory.glob("weeks-*.yaml")) for sample in _read_yaml(path)):
        started_at = _get_timestamp_days_ago(bot, sample["days_ago"], time.fromisoformat(sample["time"]))
        events.append((started_at, partial(_simulate_conversation, bot, sample, started_at)))
        for item in ScriptedReflectionClient(bot, sample=sample).items:
            if "decision" in item:
                decided_at = max(
                    _get_timestamp_days_ago(bot, item["decided_days_ago"], time(18)),
                    started_at + timedelta(minutes=30),
                )
                events.append((decided_at, partial(_apply_sample_decision, bot, sample, item)))
    for user_id in bot_config["withdrawn"]:
        withdraw_consent = partial(consent.set_consent, bot, user_id, allow_review=False, actor=DEMO_ACTOR)
        events.append((_get_timestamp_days_ago(bot, 1, time(23, 59)), withdraw_consent))
    events += generate_analytics_events(bot, bot_config, DEMO_ACTOR)
    for timestamp, action in sorted(events, key=lambda event: event[0]):
        with backdate_writes(bot, timestamp):
            action()
    bot.save(update_fields=["audit_percent"])
    create_demo_cleanups(bot)


def _get_timestamp_days_ago(bot: Bot, days: int, time_of_day: time) -> datetime:
    """Return `time_of_day` on the date `days` days ago, in the bot's time zone."""
    return datetime.combine(bot.get_local_date() - timedelta(days=days), time_of_day, bot.zone)


def _simulate_conversation(bot: Bot, sample: SampleRecord, started_at: datetime) -> None:
    """Recall for the first message of `sample`, ingest it, and run its scripted reflection if it was stored."""
    messages = [
        MessageInput(
            Role.USER if "user" in message else Role.ASSISTANT,
            message.get("user") or message["bot"],
            started_at + timedelta(seconds=25 * index),
            feedback=message.get("feedback", Feedback.NONE),
            comment=message.get("comment", ""),
        )
        for index, message in enumerate(sample["messages"])
    ]
    user = consent.find_user(bot, sample["user"])
    serving_log.record_servings(
        bot,
        build_memory_block(bot, user, messages[0].content).memories,
        user=user,
        conversation_id=sample["id"],
    )
    serving_log.flush_serving_log()
    ingest_result = ingest_conversation(
        bot,
        ConversationInput(sample["user"], sample["id"], messages, allow_review=sample.get("consent", True)),
    )
    if ingest_result.conversation:
        # Audit exactly the conversations whose sample has an `audit` key.
        Bot.objects.filter(pk=bot.pk).update(audit_percent=100 if "audit" in sample else 0)
        run = scheduling.request_reflection(ingest_result.conversation, Trigger.IDLE)
        Run.objects.filter(pk=run.pk).update(status=RunStatus.QUEUED, reason="")
        client = ScriptedReflectionClient(bot, sample=sample, day=started_at.date())
        reflection_runner.execute_run(run.pk, client, client.compare_statements)


def _apply_sample_decision(bot: Bot, sample: SampleRecord, item: SampleRecord) -> None:
    """Approve or reject the memories created from `item` of `sample`, according to `item["decision"]`."""
    item_memories = Memory.objects.filter(
        run_items__run__conversation__external_id=sample["id"], run_items__text=get_sample_item_text(item)
    )
    if memory_ids := list(item_memories.filter(bot=bot).values_list("pk", flat=True)):
        apply_decision = (
            changes.approve_memories if item["decision"] == "approve" else changes.reject_memories
        )
        apply_decision(Memory.objects.filter(pk__in=memory_ids), Change(bot=bot, actor=DEMO_ACTOR))
