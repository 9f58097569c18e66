"""A chat client that returns the reflections scripted in the demo's samples."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel

from memories.llm.client import ChatClient, Prompt
from memories.reflection.schemas import Audit, Comparison, Verdict

DEMO_MODEL_NAME = "model-written sample"
_PROFILE_ENTRY_PATTERN = re.compile(r"^\d+\. ", re.MULTILINE)


@dataclass
class ScriptedReflectionClient(ChatClient):
    """Returns the notes and audit scripted in `sample`, a conversation that took place on `day`."""

    name: str = DEMO_MODEL_NAME
    sample: dict[str, Any] = field(default_factory=dict)
    day: date = date.min

    @property
    def items(self) -> list[dict[str, Any]]:
        """Return the sample's facts, followed by its audit issues."""
        return [*self.sample.get("reflection", {}).get("facts", []), *self.sample.get("audit", [])]

    def complete_structured[SchemaT: BaseModel](self, prompt: Prompt, schema: type[SchemaT]) -> SchemaT:
        """Return the sample's scripted audit if `schema` is `Audit`, otherwise its scripted reflection reply.

        Also record the token usage.
        """
        if issubclass(schema, Audit):
            payload = {"issues": self.sample.get("audit", [])}
        else:
            notes = self.sample.get("reflection", {})
            first_number = len(_PROFILE_ENTRY_PATTERN.findall(prompt[1]["content"])) + 1
            facts = [
                self._convert_fact(fact) | {"id": number}
                for number, fact in enumerate(notes.get("facts", []), first_number)
            ]
            payload = notes | {"facts": facts, "relies_on": _number_relied_facts(notes, first_number)}
        answer = schema.model_validate(payload)
        self.record_completion(prompt, answer.model_dump_json(), schema)
        return answer

    def _convert_fact(self, fact: dict[str, Any]) -> dict[str, Any]:
        """Return `fact` with the schema's `basis` and `until`, derived from `stated` and `lasts_days`."""
        until = self.day + timedelta(days=fact["lasts_days"]) if "lasts_days" in fact else None
        return fact | {
            "basis": "said" if fact.get("stated", True) else "inferred",
            "until": until and str(until),
        }

    def compare_statements(self, known_statements: list[str], new_statements: list[str]) -> Comparison:
        """Return the scripted comparison: which sample items repeat (`same_as`) or replace another statement.

        Other items get no verdict, so the rule-based checks decide them.
        """
        numbers_by_text = {
            statement.split(" → ")[0]: number
            for number, statement in enumerate([*known_statements, *new_statements], 1)
        }
        return Comparison(
            verdicts=[
                Verdict.model_validate(
                    {
                        "item": numbers_by_text[get_sample_item_text(item)],
                        "relation": relation,
                        "others": [numbers_by_text[item[key]]],
                    }
                )
                for item in self.items
                for key, relation in (("same_as", "same"), ("replaces", "replaces"))
                if get_sample_item_text(item) in numbers_by_text and item.get(key) in numbers_by_text
            ]
        )


def _number_relied_facts(notes: dict[str, Any], first_number: int) -> dict[str, list[int]]:
    """Return {review card line: numbers of the facts it relies on} for the scripted reflection `notes`.

    `notes["relies_on"]` has indexes into `notes["facts"]`, to which `first_number` is added.
    """
    indexes_by_line = {"summary": []} | notes.get("relies_on", {})
    return {line: [first_number + index for index in indexes] for line, indexes in indexes_by_line.items()}


def get_sample_item_text(item: dict[str, Any]) -> str:
    """Return the text of a sample fact, or the description of a sample audit issue."""
    return item.get("text") or item["issue_description"]
