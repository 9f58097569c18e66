"""Retries or cancels a single run."""

from django.utils.translation import gettext as _

from memories import scheduling
from memories.exceptions import ConflictError
from memories.models import Bot, Run, Trigger
from reviews.conversations import batches, reruns


def retry_run(bot: Bot, run: Run, actor: str) -> None:
    """Queue a failed or waiting `run` again.

    Raise ConflictError if it has any other status, or its conversation was deleted.
    """
    if run.status not in batches.RETRYABLE_STATUSES or run.conversation is None:
        raise ConflictError(_("This run is no longer failed or waiting. Reload the page."))
    if run.preview:  # a waiting preview resumes automatically, so only a failed one is queued
        reruns.retry_failed_previews(bot, Run.objects.filter(pk=run.pk))
    else:
        scheduling.request_reflection(run.conversation, Trigger(run.trigger), actor=actor)


def cancel_run(bot: Bot, run: Run) -> None:
    """Cancel `run` if it is unfinished, or is its conversation's last run and failed.

    Raise ConflictError otherwise.
    """
    conversations = bot.conversations.filter(last_run=run)
    if not (
        batches.cancel_latest_runs(conversations) or scheduling.cancel_runs(Run.objects.filter(pk=run.pk))
    ):
        raise ConflictError(_("This run has already ended. Reload the page."))
