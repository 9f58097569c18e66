"""Redacts replay answers and questions, and deletes the questions of users who withdrew consent."""

from collections import defaultdict

from django.db.models import F, QuerySet

from memories.changes.removed_text import REDACTION_CHARACTER
from memories.models import Bot, Consent, Evidence, Memory
from reviews.models import ReplayQuestion, Trial, TrialAnswer


def get_answers_given(bot: Bot, memories: QuerySet[Memory]) -> QuerySet[TrialAnswer]:
    """Return the unredacted answers whose memory block contained one of `memories`."""
    trials = Trial.objects.filter(replay__bot=bot, given__memory__in=memories)
    return TrialAnswer.objects.filter(trial__in=trials, with_memory=True, purged=False)


def build_redacted_questions(bot: Bot, memories: QuerySet[Memory]) -> list[ReplayQuestion | Trial]:
    """Return the replay questions and trials that contain an evidence quote of `memories`, with it redacted.

    Only those copied from the quote's conversation are examined. The changes are not saved.
    """
    rows: list[ReplayQuestion | Trial] = [
        row
        for queryset in (bot.replay_questions.all(), Trial.objects.filter(replay__bot=bot))
        for row in queryset.filter(
            source__conversation__in=Evidence.objects.filter(memory__in=memories).values("conversation")
        ).annotate(conversation_id=F("source__conversation"))
    ]
    evidence = Evidence.objects.filter(
        memory__in=memories, conversation__in={vars(row)["conversation_id"] for row in rows}
    )
    quotes = defaultdict(list)
    for conversation_id, quote in evidence.exclude(quote="").values_list("conversation", "quote"):
        quotes[conversation_id].append(quote)
    redacted_rows = []
    for row in rows:
        original_texts = (row.question, row.expected)
        for quote in quotes[vars(row)["conversation_id"]]:
            row.question = row.question.replace(quote, REDACTION_CHARACTER * len(quote))
            row.expected = row.expected.replace(quote, REDACTION_CHARACTER * len(quote))
        if (row.question, row.expected) != original_texts:
            redacted_rows.append(row)
    return redacted_rows


def redact_answers(answers: QuerySet[TrialAnswer]) -> None:
    """Blank the text and judge's reason of `answers`. Verdicts are kept, so error rates do not change."""
    answers.update(text="", reason="", purged=True)


def delete_withdrawn_questions() -> None:
    """Delete the questions and trials copied from transcripts of users who withdrew consent.

    `NO_USER_OR_CONSENTING` hides them between the withdrawal and this deletion.
    """
    for model in (ReplayQuestion, Trial):
        model.objects.filter(user__consent=Consent.WITHDRAWN, source__isnull=False).delete()
