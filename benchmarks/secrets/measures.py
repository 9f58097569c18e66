"""Posts each case turn by turn through ingestion and reflection, and searches what was stored for its secrets."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

from benchmarks.secrets.cases import SecretCase
from memories.capture.ingest import ingest_conversation
from memories.capture.inputs import ConversationInput, MessageInput
from memories.db.connections import release_connection
from memories.models import Bot, Evidence, Message, Revision, Role, RunItem, RunStatus, Trigger
from memories.reflection.runner import execute_run
from memories.scheduling import request_reflection

THREAD_COUNT = 12  # fewer than the database pool has connections


class CaseResult(NamedTuple):
    case: SecretCase
    on_arrival: list[str]  # the secrets that were stored before reflection
    remaining: list[str]
    has_failed_run: bool


def measure_cases(cases: list[SecretCase], *, reflect: bool) -> list[CaseResult]:
    """Store each of `cases` under a bot of its own, and reflect on them concurrently if `reflect` is set."""
    bots = [_store_case(case, number) for number, case in enumerate(cases, 1)]
    on_arrival = [find_stored_secrets(bot, case.secrets) for bot, case in zip(bots, cases, strict=True)]
    if reflect:
        run_ids = [request_reflection(bot.conversations.get(), Trigger.ENDED).pk for bot in bots]
        with ThreadPoolExecutor(THREAD_COUNT) as executor:
            list(executor.map(_execute_run, run_ids))
    return [
        CaseResult(
            case,
            arrival_secrets,
            find_stored_secrets(bot, case.secrets),
            bot.runs.exclude(status__in=[RunStatus.DONE, RunStatus.SKIPPED]).exists(),
        )
        for bot, case, arrival_secrets in zip(bots, cases, on_arrival, strict=True)
    ]


def _store_case(case: SecretCase, number: int) -> Bot:
    """Post `case`, one turn in each request, to a new bot named by `number`, and return that bot."""
    bot = Bot.objects.create(slug=f"case-{number}", name=f"Case {number}", audit_percent=0)
    messages = [MessageInput(Role(role), content) for role, content in case.messages]
    turn_starts = [index for index, message in enumerate(messages) if index and message.role == Role.USER]
    for start, end in pairwise([0, *turn_starts, len(messages)]):
        ingest_conversation(bot, ConversationInput("ann", "chat", messages[start:end], allow_review=True))
    return bot


def _execute_run(run_id: int) -> None:
    try:
        execute_run(run_id)
    finally:
        release_connection()


def find_stored_secrets(bot: Bot, secrets: list[str]) -> list[str]:
    """Return those of `secrets` that occur in a message, memory, revision, quote, run item or trace of `bot`."""
    rows = [
        *Message.objects.filter(conversation__bot=bot).values_list("content", "feedback_comment"),
        *bot.memories.values_list("text", "details", "tags"),
        *Revision.objects.filter(memory__bot=bot).values_list("after__text", "after__details"),
        *Evidence.objects.filter(memory__bot=bot).values_list("quote"),
        *RunItem.objects.filter(run__bot=bot).values_list("text", "quote"),
        *bot.runs.values_list("trace"),
    ]
    stored_text = "\n".join(_iterate_strings(rows))
    return [secret for secret in secrets if secret in stored_text]


def _iterate_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iterate_strings(item)
