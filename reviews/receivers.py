"""Signal receivers that apply erasures and purges to this app's tables, and add them to a user's export."""

from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from memories.capture.exclusion import messages_excluded
from memories.changes.card_sources import get_wording
from memories.models import Bot, Memory, Message
from memories.privacy.erasure_plan import ErasurePlan
from memories.signals import erasure_planned, pre_erase, pre_forget, pre_purge, purge_planned, user_exported
from reviews.models import ReleasedCard, ReplayQuestion, Trial
from reviews.releases import guards
from reviews.replay import redaction


def _get_user_rows(plan: ErasurePlan) -> dict[str, QuerySet[Any]]:
    """Return the rows that reference the user of `plan` or a memory that it deletes, by type."""
    bot, user = plan.bot, plan.user
    if user is None:
        return {}
    is_own_question = Q(user=user) | Q(source__conversation__user=user)
    return {
        "recall_checks": bot.recall_checks.filter(
            Q(user=user) | Q(memory__user=user) | Q(memory__in=plan.purged_card_ids, must=True)
        ),
        "replay_questions": bot.replay_questions.filter(is_own_question),
        "replay_trials": Trial.objects.filter(is_own_question, replay__bot=bot),
        "saved_filters": bot.saved_filters.filter(user=user),
        # Without its user condition, a cleanup would match every user, so it is deleted rather than edited.
        "saved_cleanups": bot.saved_cleanups.filter(filter__user_id=[user.external_id]),
    }


@receiver(erasure_planned)
def count_user_rows(plan: ErasurePlan, **kwargs: Any) -> dict[str, int]:
    """Count, by type, the rows of this app that the user erasure `plan` deletes.

    The types are recall checks, replay questions and trials, saved filters and saved cleanups.
    """
    return {name: rows.count() for name, rows in _get_user_rows(plan).items()}


@receiver(pre_erase)
def delete_user_rows(plan: ErasurePlan, **kwargs: Any) -> None:
    """Delete this app's rows that reference the user whom `plan` erases.

    Also redact the replay answers whose memory block contained a card that the erasure redacts.
    """
    for rows in _get_user_rows(plan).values():
        rows.delete()
    if plan.redacted_card_ids:
        redaction.redact_answers(
            redaction.get_answers_given(plan.bot, plan.bot.memories.filter(pk__in=plan.redacted_card_ids))
        )


@receiver(pre_erase)
def redact_released_cards(plan: ErasurePlan, **kwargs: Any) -> None:
    """Remove the erased user's data from the releases' copies of the experience cards that are not deleted.

    A copy that may identify the user is overwritten with the current content of its card.
    """
    for copy in ReleasedCard.objects.filter(memory__in=plan.linked_card_ids).select_related("memory"):
        card = copy.memory
        is_replaced = card.pk in plan.redacted_card_ids and (
            card.pk in plan.unchecked_card_ids or plan.has_user_data(get_wording(copy))
        )
        if is_replaced:
            copy.text, copy.details, copy.tags = card.text, dict(card.details), card.tags
        if plan.remove_user_examples(copy.details) or is_replaced:
            copy.save(update_fields=["text", "details", "tags"])


@receiver(user_exported)
def export_user_rows(plan: ErasurePlan, **kwargs: Any) -> dict[str, Any]:
    """Return the rows that erasing the user would delete, as sections of their export."""
    rows = {name: queryset.order_by("pk") for name, queryset in _get_user_rows(plan).items()}
    if not rows:
        return {}
    # A check that is asked as another user must not disclose that user's question.
    own_checks = rows["recall_checks"].filter(Q(user=plan.user) | Q(user=None))
    return {
        "recall_checks": list(own_checks.values("question", "must", "memory_id", "phrase")),
        "replay_questions": list(rows["replay_questions"].values("question", "expected", "created_at")),
        "replay_trials": [
            {
                "question": trial.question,
                "expected": trial.expected,
                "answers": [
                    {"with_memory": answer.with_memory, "text": answer.text, "reason": answer.reason}
                    for answer in trial.answers.all()
                ],
            }
            for trial in rows["replay_trials"].prefetch_related("answers")
        ],
        "saved_filters": list(rows["saved_filters"].values("name", "query")),
        "saved_cleanups": list(rows["saved_cleanups"].values("name", "verb", "filter")),
    }


@receiver(purge_planned)
def count_purged_rows(
    bot: Bot, memories: QuerySet[Memory], blank_quotes: bool = True, **kwargs: Any
) -> dict[str, int]:
    """Return the number of this app's rows that purging `memories` deletes or redacts, by type.

    Replay questions that quote the memories' evidence are counted only if `blank_quotes` is set.
    """
    deleted_checks, hashed_checks = guards.find_affected_checks(bot, memories)
    return {
        "recall_checks": len(deleted_checks),
        "recall_guards": len(hashed_checks),
        "released_cards": ReleasedCard.objects.filter(memory__in=memories).count(),
        "replay_answers": redaction.get_answers_given(bot, memories).count(),
        "replay_questions": len(redaction.build_redacted_questions(bot, memories)) if blank_quotes else 0,
    }


@receiver(pre_purge)
def remove_purged_text(
    bot: Bot, memories: QuerySet[Memory], blank_quotes: bool = True, **kwargs: Any
) -> None:
    """Remove the text of the purged `memories` from recall checks and replay answers.

    With `blank_quotes`, also redact their evidence quotes in replay questions.
    """
    guards.remove_purged_text(bot, memories)
    redaction.redact_answers(redaction.get_answers_given(bot, memories))
    if blank_quotes:
        redact_replay_questions(bot, memories)


@receiver(pre_forget)
def redact_replay_questions(bot: Bot, memories: QuerySet[Memory], **kwargs: Any) -> None:
    """Redact the evidence quotes of `memories` in replay questions and trials from the same conversations."""
    for question in redaction.build_redacted_questions(bot, memories):
        question.save(update_fields=["question", "expected"])


@receiver(messages_excluded)
def delete_excluded_questions(messages: QuerySet[Message], **kwargs: Any) -> None:
    """Delete the replay questions and trials that were copied from the excluded `messages`."""
    for model in (ReplayQuestion, Trial):
        model.objects.filter(source__in=messages).delete()
