"""Generates a demo bot's releases, failed runs and sample replay."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.utils import timezone
from pydantic import BaseModel

from memories import scheduling
from memories.llm.client import ChatClient, ChatModelError, Prompt
from memories.models import Bot, Run, RunStatus, Trigger
from memories.reflection.runner import execute_run
from reviews.demo.scripted_client import DEMO_MODEL_NAME
from reviews.models import ReplayQuestion
from reviews.releases import checklist
from reviews.releases import services as release_services
from reviews.replay import prompts, questions
from reviews.replay import runner as replay_runner

RELEASE_DAYS_AGO = {"v1.0": 60, "v1.1": 35, "v1.2": 10}
FAILURE_DAYS_AGO = (48, 45, 22)


@dataclass
class ScriptedReplayClient(ChatClient):
    """A chat client that returns the answers and verdicts scripted in `sample` for one replay question."""

    name: str = DEMO_MODEL_NAME
    sample: dict[str, Any] = field(default_factory=dict)
    last_answer: dict[str, str] = field(default_factory=dict)

    def complete_text(self, prompt: Prompt) -> str:
        """Return the sample's `with_memory` answer if `prompt` has a memory block, otherwise `without_memory`."""
        has_block = prompt != prompts.build_answer_prompt("", "", self.sample["question"])
        self.last_answer = self.sample["with_memory" if has_block else "without_memory"]
        return next(iter(self.last_answer.values()))

    def complete_structured[SchemaT: BaseModel](self, prompt: Prompt, schema: type[SchemaT]) -> SchemaT:
        """Return the verdict on the last answer, which is correct if the sample gives it under the key `right`."""
        return schema.model_validate({"correct": "right" in self.last_answer})


class FailingChatClient(ChatClient):
    """A chat client whose structured completions always raise ChatModelError."""

    def complete_structured[SchemaT: BaseModel](self, prompt: Prompt, schema: type[SchemaT]) -> SchemaT:
        """Always raise ChatModelError, with the reason `UNREADABLE`."""
        raise ChatModelError(Run.Reason.UNREADABLE, "This is a sample failure.")


def generate_analytics_events(
    bot: Bot, bot_config: dict[str, Any], actor: str
) -> Iterator[tuple[datetime, Callable[[], object]]]:
    """Yield (timestamp, action) for each release, failed run and the replay. `bot_config` is the parsed bot.yaml."""
    now = timezone.now()
    for name, days_ago in RELEASE_DAYS_AGO.items():
        timestamp = now - timedelta(days=days_ago)
        yield timestamp, partial(_create_backdated_release, bot, name, timestamp, actor)
    for days_ago in FAILURE_DAYS_AGO:
        yield now - timedelta(days=days_ago), partial(_create_failed_run, bot, actor)
    yield now, partial(_create_sample_replay, bot, bot_config["test_questions"], actor)


def _create_backdated_release(bot: Bot, name: str, timestamp: datetime, actor: str) -> None:
    """Create the release `name`, ignoring checklist blockers, with `timestamp` as its creation time."""
    release = release_services.create_release(
        bot, name, checklist.build_checklist(bot), actor=actor, despite_blockers=True
    )
    bot.releases.filter(pk=release.pk).update(created_at=timestamp)
    # Give the runs before each release their own prompt version, so that approval rates can be compared.
    bot.runs.exclude(prompt_version__startswith="sample").update(prompt_version=f"sample pre-{name}")


def _create_failed_run(bot: Bot, actor: str) -> None:
    """Run a reflection that fails on the bot's latest conversation."""
    run = scheduling.request_reflection(bot.conversations.latest("pk"), Trigger.MANUAL, actor=actor)
    Run.objects.filter(pk=run.pk).update(status=RunStatus.QUEUED, reason="")
    execute_run(run.pk, FailingChatClient(bot, DEMO_MODEL_NAME))


def _create_sample_replay(bot: Bot, samples: list[dict[str, Any]], actor: str) -> None:
    """Store `samples` as replay questions and run a scripted replay of the latest release."""
    questions.store_new_questions(
        bot, [ReplayQuestion(question=sample["question"], expected=sample["expected"]) for sample in samples]
    )
    release = bot.releases.order_by("pk").last()
    replay = replay_runner.create_replay_with_trials(
        bot, actor, DEMO_MODEL_NAME, release=release, status=RunStatus.DONE, is_sample=True
    )
    for trial, sample in zip(replay.trials.order_by("pk"), samples, strict=True):
        replay_runner.run_trial(trial, ScriptedReplayClient(bot, sample=sample))
