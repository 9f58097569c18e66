"""Reflection runs, their items and daily token usage."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from memories.models.bots import Bot
from memories.models.choices import Kind
from memories.models.conversations import Conversation
from memories.models.memories import Memory
from memories.models.users import EndUser


class RunStatus(models.TextChoices):
    WAITING = "waiting", pgettext_lazy("run status", "Waiting")
    QUEUED = "queued", pgettext_lazy("run status", "Queued")
    RUNNING = "running", pgettext_lazy("run status", "Running")
    DONE = "done", pgettext_lazy("run status", "Done")
    SKIPPED = "skipped", pgettext_lazy("run status", "Skipped")
    FAILED = "failed", pgettext_lazy("run status", "Failed")


class Trigger(models.TextChoices):
    ENDED = "ended", _("Conversation ended")
    IDLE = "idle", _("Conversation went idle")
    BATCH = "batch", _("Batch")
    MANUAL = "manual", _("By hand")
    DISLIKE = "dislike", _("Dislike")
    EXTERNAL = "external", _("External reflection")


class Run(models.Model):
    """One reflection on one conversation, or one external reflection."""

    class Reason(models.TextChoices):
        NO_MODEL = "no_model", _("No model is configured. Set HINDSIGHT_MODEL and restart.")
        BUDGET = "budget", _("Today's token budget is spent. Work resumes tomorrow, or when it is raised.")
        FILLER = "filler", _("Nothing to keep: the conversation is only small talk.")
        TOO_SHORT = "too_short", _("The conversation is shorter than this bot's minimum.")
        NO_TRANSCRIPT = "no_transcript", _("The transcript is no longer stored.")
        NO_CONSENT = "no_consent", _("The user has not given consent, or has withdrawn it.")
        CANCELLED = "cancelled", _("Cancelled by an operator.")
        UNAVAILABLE = "unavailable", _("The model could not be reached.")
        REJECTED = "rejected", _("The model's server refused the request.")
        REFUSED = "refused", _("The model declined to answer.")
        UNREADABLE = "unreadable", _("The model's answer could not be read.")
        CRASHED = "crashed", _("The reflection hit an internal error; see the worker's log.")

    UNFINISHED = (RunStatus.WAITING, RunStatus.QUEUED, RunStatus.RUNNING)

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="runs", db_index=False)
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="runs")
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="runs")
    trigger = models.CharField(max_length=10, choices=Trigger)
    actor = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=10, choices=RunStatus)
    # Why the run is waiting, was skipped or failed.
    reason = models.CharField(max_length=20, choices=Reason, blank=True)
    detail = models.TextField(blank=True)  # never contains user text

    # A preview stores proposals and changes nothing until an operator applies them.
    preview = models.BooleanField(default=False)
    batch = models.UUIDField(null=True)  # shared by the runs of one re-run
    guidance = models.TextField(null=True)  # noqa: DJ001 - null uses `Bot.guidance`; blank means no guidance

    model = models.CharField(max_length=200, blank=True)
    prompt_version = models.CharField(max_length=20, blank=True)
    audited = models.BooleanField(default=False)
    sampled = models.BooleanField(default=False)  # in the audit sample, as opposed to audited for a dislike
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)
    steps_done = models.PositiveIntegerField(default=0)
    steps_total = models.PositiveIntegerField(default=0)
    trace = models.JSONField(default=list)  # the model's replies; dropped with the transcript

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["bot", "finished_at"], include=["status", "reason", "preview"], name="run_finished"
            ),
            models.Index(
                fields=["bot", "conversation"],
                condition=Q(sampled=True, audited=True, preview=False, status=RunStatus.DONE),
                name="run_sampled",
            ),
            models.Index(
                fields=["bot", "status"],
                condition=~Q(status__in=["done", "skipped"]),
                name="run_needs_attention",
            ),
            models.Index(fields=["batch"], condition=Q(batch__isnull=False), name="run_batch"),
        ]

    @property
    def is_finished(self) -> bool:
        """Return whether the run is done, skipped or failed."""
        return self.status not in self.UNFINISHED

    @property
    def explanation(self) -> str:
        """Return the translated label of `reason`, followed by `detail`."""
        return f"{self.get_reason_display()} {self.detail}".strip()


class Outcome(models.TextChoices):
    ADDED = "added", pgettext_lazy("run outcome", "Added")
    MERGED = "merged", pgettext_lazy("run outcome", "Seen again")
    KNOWN = "known", pgettext_lazy("run outcome", "Already known")
    REPLACED = "replaced", pgettext_lazy("run outcome", "Changed")
    CONFLICT = "conflict", pgettext_lazy("run outcome", "Pending in conflict")
    OUTDATED = "outdated", pgettext_lazy("run outcome", "Already out of date")
    CLOSED = "closed", pgettext_lazy("run outcome", "Closed")
    FORGOTTEN = "forgotten", pgettext_lazy("run outcome", "Forgotten")
    REFUSED = "refused", pgettext_lazy("run outcome", "Refused")
    REWORDED = "reworded", pgettext_lazy("run outcome", "Reworded")
    UNSUPPORTED = "unsupported", pgettext_lazy("run outcome", "No longer supported")


class RunItem(models.Model):
    """The outcome of one draft memory in a run; in a preview, its proposed outcome."""

    class Reason(models.TextChoices):
        NO_EVIDENCE = "no_evidence", _("Its quote is not in the conversation.")
        WRONG_SPEAKER = "wrong_speaker", _("Its quote comes from the wrong speaker.")
        UNRELATED_QUOTE = "unrelated_quote", _("Its quote does not say this.")
        ECHO = "echo", _("Its quote only repeats what the memory block said.")
        SECRET = "secret", _("It is about a password or another secret.")
        BLOCKED_TOPIC = "blocked_topic", _("It is about a blocked topic.")
        FORGOTTEN = "forgotten", _("The user asked for this to be forgotten.")
        EMPTY = "empty", _("It says nothing.")
        TOO_LONG = "too_long", _("It is too long for a memory.")
        REJECTED = "rejected", _("An operator rejected this before.")
        EDITED = "edited", _("An operator has edited this.")
        PURGED = "purged", _("An operator purged this.")

    run = models.ForeignKey(Run, models.CASCADE, related_name="items")
    kind = models.CharField(max_length=12, choices=Kind)
    outcome = models.CharField(max_length=12, choices=Outcome)
    reason = models.CharField(max_length=20, choices=Reason, blank=True)
    # Model output, blanked with the transcript; `memory` still refers to the stored result.
    text = models.TextField(blank=True)
    quote = models.TextField(blank=True)
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="run_items")
    rival = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="+")  # conflicting memory
    # In a preview, the draft to store when applied; null once applied, or if there is nothing to apply.
    proposal = models.JSONField(null=True)
    applied_at = models.DateTimeField(null=True)
    # The conversation time of a request to forget that found no memory; an earlier statement may still arrive.
    unmatched_forget_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["run"], condition=Q(reason="blocked_topic"), name="runitem_blocked_topic")
        ]


class TokenUse(models.Model):
    """Tokens used per bot, day and model, for any purpose. Kept when runs are deleted."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="token_use", db_index=False)
    day = models.DateField()  # in the bot's time zone
    model = models.CharField(max_length=200)
    prompt_tokens = models.PositiveBigIntegerField(default=0)
    completion_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "day", "model"], name="token_use_once_a_day")]
