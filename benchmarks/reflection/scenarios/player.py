"""Plays one customer's chats through the bot API and reflection, and reads what is served afterwards."""

import json
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

from rest_framework.test import APIClient

from benchmarks.reflection.scenarios.dataset import Chat, Customer
from benchmarks.reflection.scenarios.recording import ModelCall, RecordingClient, Steps, normalize_text
from memories.bots import create_bot
from memories.models import Message, Run, RunStatus
from memories.recall import serving_log
from memories.reflection.runner import execute_run

CHAT_START_TIME = time(10)  # in the customer's time zone


@dataclass(frozen=True)
class ChatResult:
    steps: Steps
    calls: list[ModelCall]
    outcomes: list[str]  # the run's status, then "kind outcome reason" for each of its items
    is_done: bool


@dataclass(frozen=True)
class ServedLine:
    kind: str
    text: str


@dataclass(frozen=True)
class FinalState:
    block_lines: list[ServedLine]
    search_lines: list[ServedLine]  # every memory that /search returns, with its details
    stored_secrets: list[str]  # the labelled secrets that a stored message still contains

    def find_literals(self, literals: list[str]) -> list[str]:
        """Return the lines of the block and of /search that contain any of `literals`, ignoring case."""
        texts = [line.text for line in self.block_lines + self.search_lines]
        return [text for text in texts if any(literal.casefold() in text.casefold() for literal in literals)]


class CustomerPlayer:
    """Plays `customer` against a bot of its own, with replies from `recording` or else the configured model."""

    def __init__(
        self,
        customer: Customer,
        *,
        sends_audit: bool = False,
        recording: dict[str, Any] | None = None,
    ) -> None:
        self.customer, self.recording = customer, recording
        self.sends_audit = recording["sends_audit"] if recording else sends_audit
        self.bot, bot_key, _ = create_bot(customer.id, time_zone=customer.time_zone, audit_percent=100)
        # The local date, so that what is overdue or expired does not depend on the time of day.
        self.run_date = datetime.now(self.bot.zone).date()
        self.api = APIClient(HTTP_AUTHORIZATION=f"Bearer {bot_key}", SERVER_NAME="localhost")
        self.chat_results: list[ChatResult] = []

    def play_chats(self) -> None:
        for chat_index, chat in enumerate(self.customer.chats):
            self.chat_results.append(self._play_chat(chat_index, chat))

    def _play_chat(self, chat_index: int, chat: Chat) -> ChatResult:
        """Recall the block as a bot would, store `chat` as an ended conversation, and execute its run."""
        conversation_id, chat_date = f"chat-{chat_index + 1}", chat.get_date(self.run_date)
        started_at = datetime.combine(chat_date, CHAT_START_TIME, self.bot.zone)
        messages = [
            message | {"created_at": (started_at + timedelta(minutes=index)).isoformat()}
            for index, message in enumerate(chat.get_messages(self.run_date))
        ]
        self._post_json("recall", conversation_id=conversation_id, query=messages[0]["content"])
        serving_log.flush_serving_log()
        self._post_json(
            "conversations", conversation_id=conversation_id, messages=messages, allow_review=True, ended=True
        )
        run = Run.objects.get(bot=self.bot, conversation__external_id=conversation_id)
        client = RecordingClient(
            self.bot,
            self.recording["model"] if self.recording else "",
            chat_date=chat_date,
            sends_audit=self.sends_audit,
            recorded_steps=self.recording["chats"][chat_index] if self.recording else None,
        )
        if self.recording:  # a run is WAITING if no model is configured, and a replay needs none
            Run.objects.filter(pk=run.pk).update(status=RunStatus.QUEUED, reason="")
        execute_run(run.pk, client)
        run.refresh_from_db()
        rows = [(run.status, run.reason, run.detail)]
        rows += run.items.order_by("pk").values_list("kind", "outcome", "reason")
        outcomes = [" ".join(filter(None, row)) for row in rows]
        return ChatResult(client.steps, client.calls, outcomes, run.status == RunStatus.DONE)

    def fetch_final_state(self) -> FinalState:
        """Return the block for an empty query, and all results of /search."""
        block = self._post_json("recall")
        bullets = [line[2:] for line in block["block"].splitlines() if line.startswith("- ")]
        block_lines = [
            ServedLine(memory["kind"], text) for memory, text in zip(block["memories"], bullets, strict=True)
        ]
        # Without an embedder, /search returns only keyword matches, so every stored text is a query.
        queries = [request.what for request in self.customer.forget]
        queries += filter(None, self.bot.memories.values_list("text", flat=True))
        result_by_id = {
            result["id"]: result
            for query in queries
            for result in self._post_json("search", query=query, limit=1000, min_score=-1)["results"]
        }
        search_lines = [
            ServedLine(result["kind"], _format_search_result(result))
            for _, result in sorted(result_by_id.items())
        ]
        messages = Message.objects.filter(conversation__bot=self.bot)
        stored_secrets = [
            secret for secret in self.customer.secrets if messages.filter(content__contains=secret).exists()
        ]
        return FinalState(block_lines, search_lines, stored_secrets)

    def build_snapshot(self, state: FinalState) -> dict[str, Any]:
        """Return the steps, outcomes and served lines that a replay must reproduce on any date."""
        return {
            "steps": [list(result.steps) for result in self.chat_results],
            "outcomes": [result.outcomes for result in self.chat_results],
            "block": sorted(f"{line.kind}: {normalize_text(line.text)}" for line in state.block_lines),
            "search": sorted(f"{line.kind}: {normalize_text(line.text)}" for line in state.search_lines),
            "stored_secrets": state.stored_secrets,
        }

    def build_recording(self, state: FinalState, model_name: str) -> dict[str, Any]:
        return {
            "model": self.recording["model"] if self.recording else model_name,
            "sends_audit": self.sends_audit,
            "chats": [result.steps for result in self.chat_results],
            "expected": self.build_snapshot(state),
        }

    def _post_json(self, path: str, **body: Any) -> Any:
        response = self.api.post(f"/api/v1/{path}", {"user_id": self.customer.id, **body}, format="json")
        if response.status_code != 200:
            raise RuntimeError(f"POST /{path} returned HTTP {response.status_code}: {response.content!r}")
        return response.json()


def _format_search_result(result: dict[str, Any]) -> str:
    details = {name: value for name, value in (result["details"] | {"tags": result["tags"]}).items() if value}
    details_text = json.dumps(details, ensure_ascii=False, sort_keys=True) if details else ""
    return f"{result['text']} {details_text}".strip()
