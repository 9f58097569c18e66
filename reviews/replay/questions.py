"""Stores a bot's replay questions, which are typed, imported or created from disliked replies."""

from collections.abc import Iterator, Sequence
from typing import IO

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from memories.exceptions import DomainError, LimitExceededError
from memories.imports.readers.tables import ImportTableRow, open_table
from memories.models import Bot, Feedback, Message, Role
from memories.text.normalization import make_comparison_key, strip_invalid_characters
from memories.text.secrets import mask_secrets
from reviews.models import ReplayQuestion
from reviews.models.replays import NO_USER_OR_CONSENTING

MAX_REPLAY_QUESTIONS = 500
MAX_REPLAY_TEXT_CHARACTERS = 4000
QUESTION_COLUMN_ALIASES = {
    "question": ["query", "问题", "提问", "测试问题"],
    "expected": [
        "expected answer",
        "answer",
        "reference",
        "预期答案",
        "期望答案",
        "标准答案",
        "参考答案",
        "答案",
        "回答",
    ],
}


def get_replay_questions(bot: Bot) -> QuerySet[ReplayQuestion]:
    """Return the bot's questions, except those of users without consent."""
    return bot.replay_questions.filter(NO_USER_OR_CONSENTING)


def sanitize_text(text: str) -> str:
    """Return `text` with secrets masked, and invalid characters and outer whitespace removed."""
    return mask_secrets(strip_invalid_characters(text)).strip()


@transaction.atomic
def store_new_questions(bot: Bot, questions: Sequence[ReplayQuestion]) -> int:
    """Save the `questions` that `bot` does not yet have for the same user, and return their number.

    Texts are compared ignoring case, whitespace and punctuation. Raise LimitExceededError if the bot would
    have more than `MAX_REPLAY_QUESTIONS`.
    """
    # Locked, so that two concurrent imports cannot exceed the limit together.
    Bot.objects.select_for_update(no_key=True).get(pk=bot.pk)
    stored_rows = list(bot.replay_questions.values_list("question", "user"))
    keys: set[tuple[str, int | None]] = {
        (make_comparison_key(text), user_id) for text, user_id in stored_rows
    }
    new_questions = []
    for question in questions:
        if (key := (make_comparison_key(question.question), question.user_id)) not in keys:
            keys.add(key)
            question.bot = bot
            new_questions.append(question)
    if len(stored_rows) + len(new_questions) > MAX_REPLAY_QUESTIONS:
        raise _make_question_limit_error()
    return len(ReplayQuestion.objects.bulk_create(new_questions))


def read_question_file(file: IO[bytes]) -> list[ReplayQuestion]:
    """Return an unsaved question for each row of a CSV or Excel `file`. Raise DomainError if it is invalid."""
    with open_table(file, QUESTION_COLUMN_ALIASES) as table:
        table.require_columns("question", "expected")
        return list(_parse_question_rows(table.read_rows()))


def _parse_question_rows(rows: Iterator[ImportTableRow]) -> Iterator[ReplayQuestion]:
    """Yield a question per row. Raise DomainError at the first invalid row or above `MAX_REPLAY_QUESTIONS`."""
    for index, row in enumerate(rows):
        if index == MAX_REPLAY_QUESTIONS:
            raise _make_question_limit_error()
        question, expected = (
            sanitize_text(row[name][: MAX_REPLAY_TEXT_CHARACTERS + 1]) for name in QUESTION_COLUMN_ALIASES
        )
        problem = row.error
        if max(len(row[name]) for name in QUESTION_COLUMN_ALIASES) > MAX_REPLAY_TEXT_CHARACTERS:
            problem = _("A cell holds at most %(limit)s characters.") % {
                "limit": f"{MAX_REPLAY_TEXT_CHARACTERS:,}"
            }
        elif not (problem or (question and expected)):
            problem = _("Give both a question and its expected answer.")
        if problem:
            raise DomainError(
                _("Nothing was imported. Row %(line)d: %(problem)s")
                % {"line": row.line_number, "problem": problem}
            )
        yield ReplayQuestion(question=question, expected=expected)


def _make_question_limit_error() -> LimitExceededError:
    return LimitExceededError(
        _("A bot has at most %(limit)d test questions.") % {"limit": MAX_REPLAY_QUESTIONS}
    )


def get_disliked_replies(bot: Bot) -> QuerySet[Message]:
    """Return the disliked replies whose text is stored and that are not the source of a replay question.

    Each is annotated with `question_text`, the preceding user message or None.
    """
    user_messages = Message.objects.filter(
        conversation=OuterRef("conversation"), position__lt=OuterRef("position"), role=Role.USER
    ).order_by("-position")
    return (
        Message.objects.filter(
            conversation__bot=bot, feedback=Feedback.BAD, role=Role.ASSISTANT, position__gt=0
        )
        .exclude(content="")
        .filter(~Exists(ReplayQuestion.objects.filter(source=OuterRef("pk"))))
        .annotate(question_text=Subquery(user_messages.values("content")[:1]))
        .select_related("conversation__user")
    )
