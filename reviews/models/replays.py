"""Replay questions, replays, trials and answers."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models import Bot, Consent, EndUser, Memory, Message, RunStatus
from reviews.models.releases import Release

# Rows of a user without consent must not be displayed or sent to a model.
NO_USER_OR_CONSENTING = Q(user=None) | Q(user__consent=Consent.GRANTED)


class ReplayQuestion(models.Model):
    """A test question and the answer that the bot should give."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="replay_questions")
    question = models.TextField(_("question"))
    expected = models.TextField(_("expected answer"))
    # The user whose memories the block includes. Null: experience cards only.
    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="replay_questions")
    # The disliked reply from which the question was created.
    source = models.ForeignKey(Message, models.CASCADE, null=True, related_name="replay_questions")
    created_at = models.DateTimeField(default=timezone.now)


class Replay(models.Model):
    """An evaluation that answers every replay question with and without the memory block."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="replays")
    release = models.ForeignKey(Release, models.SET_NULL, null=True, blank=True, related_name="replays")
    actor = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    instructions = models.TextField(blank=True)  # the system prompt, as a substitute for the bot's own
    status = models.CharField(max_length=10, choices=RunStatus, default=RunStatus.QUEUED)
    problem = models.TextField(blank=True)  # the reason for a failure or cancellation; never user text
    is_sample = models.BooleanField(default=False)  # scripted demo data, not a measurement
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def is_in_progress(self) -> bool:
        """Return whether the replay is queued or running."""
        return self.status in (RunStatus.QUEUED, RunStatus.RUNNING)


class Trial(models.Model):
    """One question in one replay. The text is copied, so editing the question changes no result."""

    replay = models.ForeignKey(Replay, models.CASCADE, related_name="trials")
    question = models.TextField()
    expected = models.TextField()
    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="trials")
    source = models.ForeignKey(Message, models.CASCADE, null=True, related_name="trials")
    done = models.BooleanField(default=False)


class TrialMemory(models.Model):
    """A memory that was in a trial's memory block."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="given")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="given_in_trials")


class TrialAnswer(models.Model):
    """One of a trial's two answers, with the model's verdict and an optional operator override."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="answers", db_index=False)
    with_memory = models.BooleanField()
    text = models.TextField(blank=True)
    purged = models.BooleanField(default=False)  # `text` and `reason` were blanked by a purge or erasure
    judged_right = models.BooleanField(null=True)  # by the model; null if its reply was unparsable
    reason = models.TextField(blank=True)
    ruled_right = models.BooleanField(null=True)  # by an operator, who overrides the model
    ruled_by = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["with_memory"]
        constraints = [models.UniqueConstraint(fields=["trial", "with_memory"], name="two_answers_a_trial")]

    @property
    def is_correct(self) -> bool | None:
        """Return whether the answer agrees with the expected one, or None if it has not been judged.

        An operator's judgement overrides the model's.
        """
        return self.judged_right if self.ruled_right is None else self.ruled_right
