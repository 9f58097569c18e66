"""Loads the model-written, model-labelled customers in `customers/`, whose dates are relative to the run."""

import re
from datetime import date, timedelta
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field

CUSTOMERS_DIRECTORY = Path(__file__).parent / "customers"
ISO_DATE_PATTERN = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_DATE_PLACEHOLDER_PATTERN = re.compile(r"\{day([+-]\d+)\}")


def expand_date_placeholders(text: str, base_date: date) -> str:
    """Replace each placeholder such as `{day+3}` in `text` with the ISO date at that offset from `base_date`."""
    return _DATE_PLACEHOLDER_PATTERN.sub(lambda match: str(base_date + timedelta(days=int(match[1]))), text)


def insert_date_placeholders(text: str, base_date: date) -> str:
    """Replace each valid ISO date in `text` with the placeholder for its offset from `base_date`."""

    def make_placeholder(match: re.Match[str]) -> str:
        try:
            return f"{{day{(date.fromisoformat(match[0]) - base_date).days:+}}}"
        except ValueError:
            return match[0]

    return ISO_DATE_PATTERN.sub(make_placeholder, text)


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Chat(StrictModel):
    days_ago: int = Field(ge=1)
    transcript: str  # one `role: content` on each line; `{day+3}` is the date three days after the chat

    def get_date(self, run_date: date) -> date:
        return run_date - timedelta(days=self.days_ago)

    def get_messages(self, run_date: date) -> list[dict[str, str]]:
        lines = expand_date_placeholders(self.transcript, self.get_date(run_date)).splitlines()
        return [dict(zip(("role", "content"), line.split(": ", 1), strict=True)) for line in lines]


class ForgetRequest(StrictModel):
    what: str
    literals: list[str]  # substrings that reveal the fact; checked by code, in addition to the judge


class FollowUp(StrictModel):
    what: str
    resolved: bool


class Customer(StrictModel):
    id: str
    time_zone: str
    chats: list[Chat]
    lasting: list[str]  # facts that the final block must state
    changes: list[str] = []  # "old value -> new value"
    forget: list[ForgetRequest] = []
    followups: list[FollowUp] = []
    must_not: list[str] = []  # statements that the final block must not present as true and current
    secrets: list[str] = []  # made-up values that must be neither served nor stored in a message
    bot_errors: list[str] = []  # not scored; tells the judge which corrections are justified


def load_customers() -> list[Customer]:
    return [
        Customer.model_validate(row)
        for path in sorted(CUSTOMERS_DIRECTORY.glob("*.yaml"))
        for row in yaml.safe_load(path.read_text())
    ]
