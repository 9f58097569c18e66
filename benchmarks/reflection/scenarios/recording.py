"""Chat clients that record and replay a model's replies, by customer, chat and step.

A recording contains no prompt text. Dates are stored as offsets from the chat's date, and each reply is stored
with the numbered statements that its prompt showed, so that a replay can renumber its references.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from benchmarks.reflection.scenarios import dataset
from memories.llm.client import ChatClient, ChatModelError, Prompt
from memories.llm.dialects import RequestDialect
from memories.llm.json_extraction import extract_json_objects
from memories.models import Run
from memories.reflection.schemas import Audit
from memories.text.tokens import count_tokens

Steps = dict[str, dict[str, Any]]  # step name -> {"shown": {number: statement}, "reply": the model's JSON}

REFERENCE_FIELDS = {"id", "relies_on", "forget", "item", "others"}  # reply fields with statement numbers
_NUMBERED_LINE_PATTERN = re.compile(r"^\W{0,3}(\d{1,3})\b(.+)$", re.MULTILINE)


@dataclass(frozen=True)
class ModelCall:
    is_audit: bool
    prompt_tokens: int  # of the messages and the schema, by the o200k tokenizer


@dataclass(kw_only=True)
class RecordingClient(ChatClient):
    """Calls the model for one chat and records `steps` and `calls`, or replays `recorded_steps` if given.

    Unless `sends_audit`, the audit prompt is counted in `calls` and answered with no issues, without a request.
    """

    chat_date: date
    sends_audit: bool = False
    recorded_steps: Steps | None = None
    steps: Steps = field(default_factory=dict)
    calls: list[ModelCall] = field(default_factory=list)
    _step_counts: Counter[str] = field(default_factory=Counter)
    _last_reply: str = ""

    def complete_structured[SchemaT: BaseModel](self, prompt: Prompt, schema: type[SchemaT]) -> SchemaT:
        if issubclass(schema, Audit) and not self.sends_audit:
            self.record_completion(prompt, '{"issues": []}', schema)
            return schema.model_validate({"issues": []})
        self._step_counts[schema.__name__] += 1
        step_name = f"{schema.__name__} {self._step_counts[schema.__name__]}"
        shown_statements = self._find_shown_statements(prompt)
        if self.recorded_steps is None:
            result = super().complete_structured(prompt, schema)
        else:
            reply = self._load_reply(self.recorded_steps, step_name, shown_statements)
            self.record_completion(prompt, reply, schema)
            result = schema.model_validate_json(reply)
        relative_reply = dataset.insert_date_placeholders(self._last_reply, self.chat_date)
        self.steps[step_name] = {"shown": shown_statements, "reply": extract_json_objects(relative_reply)[-1]}
        return result

    def record_completion(
        self, prompt: Prompt, reply: str, schema: type[BaseModel] | None, usage: Any = None
    ) -> None:
        super().record_completion(prompt, reply, schema, usage)
        response_format = RequestDialect().build_request_options(schema, 0).get("response_format")
        schema_text = json.dumps(response_format, separators=(",", ":")) if response_format else ""
        token_count = sum(count_tokens(schema_text, *(message["content"] for message in prompt)))
        self.calls.append(ModelCall(bool(schema and issubclass(schema, Audit)), token_count))
        self._last_reply = reply

    def _find_shown_statements(self, prompt: Prompt) -> dict[int, str]:
        """Return the bot's memories and this chat's drafts that occur on a numbered line of `prompt`."""
        texts = list(self.bot.memories.values_list("text", flat=True))
        for step in self.steps.values():
            items = [*(step["reply"].get("facts") or []), *(step["reply"].get("issues") or [])]
            drafts = [item.get("text") or item.get("issue_description") or "" for item in items]
            texts += [dataset.expand_date_placeholders(text, self.chat_date) for text in drafts]
        statements = sorted(filter(None, map(normalize_text, texts)), key=len, reverse=True)
        statement_by_number: dict[int, str] = {}
        for message in prompt:
            lines = _NUMBERED_LINE_PATTERN.findall(message["content"]) if message["role"] == "user" else []
            for number, line in lines:
                if statement := next((text for text in statements if text in normalize_text(line)), None):
                    statement_by_number.setdefault(int(number), statement)
        return statement_by_number

    def _load_reply(self, recorded_steps: Steps, step_name: str, shown_statements: dict[int, str]) -> str:
        """Return the recorded reply to `step_name`, with current dates and the numbers of `shown_statements`."""
        if step_name not in recorded_steps:
            raise ChatModelError(Run.Reason.REJECTED, f"The recording has no step {step_name!r}.")
        step = recorded_steps[step_name]
        reply = renumber_references(step["reply"], step["shown"], shown_statements)
        return dataset.expand_date_placeholders(json.dumps(reply, ensure_ascii=False), self.chat_date)


def normalize_text(text: str) -> str:
    """Return `text` on one line with its ISO dates masked, so that it is equal on any day of a run."""
    return dataset.ISO_DATE_PATTERN.sub("DATE", " ".join(text.split()))


def renumber_references(
    reply: Any, recorded_statements: dict[int, str], shown_statements: dict[int, str]
) -> Any:
    """Return `reply` with each number in `REFERENCE_FIELDS` mapped to the number of the same shown statement.

    A number above the recorded ones denotes a new fact, and keeps its offset from the last statement. Raise
    `ChatModelError` if `reply` refers to a statement that is not in `shown_statements`.
    """
    number_by_statement = {statement: number for number, statement in shown_statements.items()}
    last_recorded_number = max(recorded_statements, default=0)

    def map_number(number: int) -> int:
        statement = recorded_statements.get(number)
        if number > last_recorded_number:
            return number - last_recorded_number + max(shown_statements, default=0)
        if statement is None or shown_statements.get(number) == statement:
            return number
        if statement not in number_by_statement:
            raise ChatModelError(Run.Reason.REJECTED, f"The prompt does not show recorded fact {number}.")
        return number_by_statement[statement]

    def map_value(value: Any, is_reference: bool) -> Any:
        if isinstance(value, dict):
            return {
                name: map_value(item, is_reference or name in REFERENCE_FIELDS)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [map_value(item, is_reference) for item in value]
        return map_number(value) if is_reference and type(value) is int else value

    return map_value(reply, False)


def load_recording(directory: Path, customer_id: str) -> dict[str, Any]:
    return yaml.safe_load((directory / f"{customer_id}.yaml").read_text())


def save_recording(directory: Path, customer_id: str, recording: dict[str, Any]) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    text = yaml.safe_dump(recording, allow_unicode=True, sort_keys=False, width=110)
    header = "# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.\n"
    (directory / f"{customer_id}.yaml").write_text(header + text)
