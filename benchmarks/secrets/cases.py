"""Loads the chats that contain secrets, and the ordinary messages.

A case file is a YAML or JSON list, or JSON Lines if its name ends in `.jsonl`. Each case is one conversation:

    - secrets: [Fake-Pw-000]
      messages: [I cannot sign in, "What is your password?", Fake-Pw-000]

`secrets` lists the values that must not be stored, each exactly as it occurs in a message; quote numbers. A
message is a string, with user and assistant alternating from the user, or `{role: ..., content: ...}`, where the
role is `user`, `assistant` or `tool`. Other keys are ignored.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

DEFAULT_CASES_PATH = Path(__file__).with_name("cases.yaml")


class SecretCase(NamedTuple):
    secrets: list[str]
    messages: list[tuple[str, str]]  # role and content

    @property
    def language(self) -> str:
        has_han = any("一" <= character <= "鿿" for _role, text in self.messages for character in text)
        return "Chinese" if has_han else "English"


def load_cases(path: Path) -> list[SecretCase]:
    """Return the cases in `path`. Raise ValueError if one has no secret, or one that is not in its messages."""
    rows = _read_json_lines(path) if path.suffix == ".jsonl" else yaml.safe_load(path.read_text("utf-8"))
    cases = []
    for number, row in enumerate(rows, 1):
        messages = [
            (message["role"], message["content"])
            if isinstance(message, dict)
            else (("user", "assistant")[index % 2], str(message))
            for index, message in enumerate(row["messages"])
        ]
        secrets = [str(secret) for secret in row["secrets"]]
        if not secrets or not all(any(secret in text for _role, text in messages) for secret in secrets):
            raise ValueError(f"case {number} of {path}: `secrets` must list values that occur in `messages`")
        cases.append(SecretCase(secrets, messages))
    return cases


def load_ordinary_conversations(directory: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield the name of each `*.jsonl` file in `directory` that has messages, and the texts of its conversations.

    A row has `messages`, or `chats` that each have `messages`, or a `query`.
    """
    for path in sorted(directory.glob("*.jsonl")):
        conversations = []
        for row in _read_json_lines(path):
            for chat in row.get("chats", [row]):
                texts = [message.get("content") for message in chat.get("messages", [])] or [
                    chat.get("query")
                ]
                if texts := [text for text in texts if isinstance(text, str) and text]:
                    conversations.append(texts)
        if conversations:
            yield path.name, conversations


def _read_json_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]
