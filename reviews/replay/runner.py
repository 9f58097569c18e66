"""Runs a replay as one job per trial, so that it resumes after a restart and does not delay reflections."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memories.exceptions import ConflictError, DomainError
from memories.jobs import TaskName, defer_job, handle_job_failure
from memories.llm.client import ChatClient, ChatModelError
from memories.models import Bot, EndUser, Memory, Run, RunStatus
from memories.recall.block import build_memory_block
from memories.scheduling import get_wait_reason
from reviews.models import Release, Replay, Trial, TrialAnswer, TrialMemory
from reviews.models.replays import NO_USER_OR_CONSENTING
from reviews.replay import prompts
from reviews.replay.questions import get_replay_questions, sanitize_text

IN_PROGRESS_STATUSES = (RunStatus.QUEUED, RunStatus.RUNNING)
REPLAY_JOB_PRIORITY = -10
MAX_JUDGE_REASON_CHARACTERS = 500


@transaction.atomic
def start_replay(bot: Bot, actor: str, *, release: Release | None = None, instructions: str = "") -> Replay:
    """Create and return a replay of the bot's test questions, and queue the job for the first question.

    `instructions` is the system prompt, and `release` the release to record the replay under. Raise
    ConflictError if the model is unavailable or a replay is in progress, and DomainError without questions.
    """
    _lock_bot_and_check_replay_can_start(bot)
    replay = create_replay_with_trials(
        bot, actor, settings.CHAT_MODEL or "", release=release, instructions=sanitize_text(instructions)
    )
    _defer_replay_job(replay)
    return replay


def create_replay_with_trials(bot: Bot, actor: str, model: str, **fields: object) -> Replay:
    """Create a replay with `fields` and an unanswered copy (Trial) of each test question of `bot`.

    Raise DomainError if there are no questions.
    """
    if not (questions := list(get_replay_questions(bot).order_by("pk"))):
        raise DomainError(_("A replay requires test questions, and this bot has 0."))
    replay = Replay.objects.create(bot=bot, actor=actor, model=model, **fields)
    Trial.objects.bulk_create(
        Trial(
            replay=replay,
            question=question.question,
            expected=question.expected,
            user_id=question.user_id,
            source_id=question.source_id,
        )
        for question in questions
    )
    return replay


@transaction.atomic
def resume_replay(replay: Replay) -> None:
    """Queue `replay` again if it failed or was cancelled. Raise ConflictError as `start_replay` does."""
    _lock_bot_and_check_replay_can_start(replay.bot)
    stopped_replays = Replay.objects.filter(pk=replay.pk, status__in=[RunStatus.FAILED, RunStatus.SKIPPED])
    if stopped_replays.update(status=RunStatus.QUEUED, problem=""):
        _defer_replay_job(replay)


def cancel_replay(replay: Replay) -> None:
    """Stop `replay` after the test question that it is answering. It can be resumed."""
    _filter_in_progress_replay(replay.pk).update(status=RunStatus.SKIPPED, problem=Run.Reason.CANCELLED.label)


def _lock_bot_and_check_replay_can_start(bot: Bot) -> None:
    """Raise ConflictError if `bot` cannot call the model or has a replay in progress. Locks the bot's row."""
    if reason := get_wait_reason(bot):
        raise ConflictError(Run.Reason(reason).label, code=reason)
    Bot.objects.select_for_update(no_key=True).get(pk=bot.pk)
    if bot.replays.filter(status__in=IN_PROGRESS_STATUSES).exists():
        raise ConflictError(
            _("This bot already has a queued or running replay. Wait for it to finish, or stop it.")
        )


def _defer_replay_job(replay: Replay) -> None:
    defer_job(
        TaskName.REPLAY, {"replay_id": replay.pk}, lock=f"replay:{replay.pk}", priority=REPLAY_JOB_PRIORITY
    )


def _filter_in_progress_replay(replay_id: int) -> QuerySet[Replay]:
    """Return a queryset of the replay, which is empty unless it is queued or running."""
    return Replay.objects.filter(pk=replay_id, status__in=IN_PROGRESS_STATUSES)


def run_next_trial(replay_id: int) -> None:
    """Answer the replay's next test question and queue another job, or mark the replay done if none is left.

    Re-raise a retryable database error. Any other error marks the replay failed, with its reason in
    `problem`.
    """
    replay_queryset = _filter_in_progress_replay(replay_id)
    if not (
        replay_queryset.update(status=RunStatus.RUNNING)
        and (replay := replay_queryset.select_related("bot").first())
    ):
        return
    trial = (
        replay.trials.filter(NO_USER_OR_CONSENTING, done=False).select_related("user").order_by("pk").first()
    )
    if trial is None:
        replay_queryset.update(status=RunStatus.DONE)
        return

    def mark_failed() -> None:
        problem = _("The replay hit an internal error; see the worker's log.")
        replay_queryset.update(status=RunStatus.FAILED, problem=problem)

    with handle_job_failure(f"Replay {replay.pk}", mark_failed):
        try:
            if reason := get_wait_reason(replay.bot):
                raise ChatModelError(Run.Reason(reason))
            run_trial(trial, ChatClient(replay.bot, replay.model))
        except ChatModelError as error:
            replay_queryset.update(status=RunStatus.FAILED, problem=str(error))
        else:
            _defer_replay_job(replay)


def run_trial(trial: Trial, client: ChatClient) -> None:
    """Answer the test question of `trial` with and without recalled memories, and store both judged answers.

    The model judges each against `trial.expected`. Store nothing if a recalled memory was purged meanwhile.
    Raise ChatModelError if a model call fails.
    """
    block = build_memory_block(trial.replay.bot, trial.user, trial.question)
    baseline_answer = _generate_and_judge_answer(trial, client, "")
    # An empty block gives the same prompt, so a second call would measure only sampling noise.
    memory_answer = _generate_and_judge_answer(trial, client, block.text) if block.text else baseline_answer
    memory_ids = [memory.pk for memory in block.memories]
    with transaction.atomic():
        # Lock the user, then the memories: the order that an erasure uses, which avoids a deadlock.
        if trial.user_id:
            list(EndUser.objects.filter(pk=trial.user_id).select_for_update(no_key=True))
        memories = Memory.objects.filter(pk__in=memory_ids).order_by("pk")
        if len(memories.select_for_update(no_key=True).values_list("pk")) < len(memory_ids):
            return  # a memory was purged during the model calls; the next job repeats the trial
        if Trial.objects.filter(pk=trial.pk, done=False).update(done=True):
            TrialMemory.objects.bulk_create(TrialMemory(trial=trial, memory_id=pk) for pk in memory_ids)
            TrialAnswer.objects.bulk_create(
                TrialAnswer(trial=trial, with_memory=with_memory, **fields)
                for with_memory, fields in ((False, baseline_answer), (True, memory_answer))
            )


def _generate_and_judge_answer(trial: Trial, client: ChatClient, block: str) -> dict[str, object]:
    """Have the model answer the question of `trial` with the memory block `block`, then judge that answer.

    Return the `TrialAnswer` field values; only `text` if the model refuses to judge or its reply is invalid.
    """
    text = sanitize_text(
        client.complete_text(prompts.build_answer_prompt(trial.replay.instructions, block, trial.question))
    )
    try:
        judgement = client.complete_structured(
            prompts.build_judge_prompt(trial.question, trial.expected, text), prompts.Judgement
        )
    except ChatModelError as error:
        if error.reason not in (Run.Reason.UNREADABLE, Run.Reason.REFUSED):
            raise
        return {"text": text}  # an operator can set the verdict
    return {
        "text": text,
        "judged_right": judgement.correct,
        "reason": sanitize_text(judgement.reason)[:MAX_JUDGE_REASON_CHARACTERS],
    }
