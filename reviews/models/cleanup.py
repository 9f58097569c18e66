"""Scans, findings and bulk actions. Only a saved cleanup stores text; the others reference memories."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from memories.models import Bot, Change, Memory


class ScanRule(models.TextChoices):
    SECRET = "secret", _("Secrets")
    INSTRUCTION = "instruction", _("Instructions to the bot")
    POLICY_CLAIM = "policy_claim", _("Claims about your policy")
    PRIVILEGE_CLAIM = "privilege_claim", _("Claims of privilege")
    PERSONAL_DATA = "personal_data", _("Personal details in a shared card")
    BLOCKED_TOPIC = "blocked_topic", _("Blocked topics")
    CONFLICT = "conflict", _("Open conflicts")
    OTHER_PERSON = "other_person", _("May be about someone else")
    DISLIKED = "disliked", _("Cards behind disliked replies")
    DUPLICATE = "duplicate", _("Near-duplicates")
    VAGUE = "vague", _("Vague filler")
    LOW_CONFIDENCE = "low_confidence", _("Low confidence")
    UNVERIFIED = "unverified", _("Unverified")
    STALE = "stale", _("Stale")
    NEVER_SERVED = "never_served", _("Never served")


class Scan(models.Model):
    """The progress of a full scan. Finishing one deletes the bot's earlier scans."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="scans")
    # The resume point: an index into `scanner.SCAN_STEPS`, and the last user or memory id that the step finished.
    step = models.PositiveSmallIntegerField(default=0)
    cursor = models.BigIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    # The last `Revision.pk` whose findings are stored. Later revisions need an incremental scan.
    screened_revision = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["bot"], condition=Q(finished_at=None), name="one_scan_at_a_time")
        ]


class Finding(models.Model):
    """A scan rule that a memory matches.

    The foreign keys have no database constraint, so that a concurrent scan and purge cannot fail each other.
    """

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="findings", db_index=False, db_constraint=False)
    rule = models.CharField(max_length=20, choices=ScanRule)
    memory = models.ForeignKey(
        Memory, models.CASCADE, related_name="findings", db_index=False, db_constraint=False
    )
    wording = (
        models.BigIntegerField()
    )  # `rules.CONTENT_HASH`; an edit invalidates the finding and its dismissal
    # The merge target of a `duplicate` finding.
    keeper = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+", db_constraint=False)
    percent = models.PositiveSmallIntegerField(null=True)  # similarity, or dislike rate
    dismissed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "rule"], name="found_once")]
        indexes = [models.Index(fields=["bot", "rule", "memory"], name="finding_by_rule")]


class TopicScan(models.Model):
    """The progress of the search for memories about a bot's blocked topics."""

    class PauseReason(models.TextChoices):
        BUDGET = (
            "budget",
            _("The daily token budget is spent. The scan resumes tomorrow, or when it is raised."),
        )
        MODEL = "model", _("The chat model gave no usable answer. The scan will be retried.")

    bot = models.OneToOneField(Bot, models.CASCADE, related_name="topic_scan")
    # The inputs of the current pass over the memories. A change to either restarts it.
    topic_keys = ArrayField(models.BigIntegerField(), default=list)  # digests of the blocked topics
    uses_model = models.BooleanField(default=False)  # False: similarity proposes candidates
    cursor = models.BigIntegerField(default=0)  # the last memory id that the pass finished
    # The last `Revision.pk` and `ConsentEvent.pk` whose memories have a verdict.
    screened_revision = models.BigIntegerField(default=0)
    screened_consent_event = models.BigIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    pause_reason = models.CharField(max_length=10, choices=PauseReason, blank=True)
    retry_at = models.DateTimeField(null=True)  # after a model failure
    finished_at = models.DateTimeField(null=True)


class TopicVerdict(models.Model):
    """Whether one wording of a memory is about a blocked topic. Cached, so that it is classified only once.

    The foreign key has no database constraint, for the same reason as those of `Finding`.
    """

    UNCLASSIFIED_KEY = 0  # the `matched_key` of a memory that the model refuses to classify

    memory = models.OneToOneField(
        Memory, models.CASCADE, primary_key=True, related_name="topic_verdict", db_constraint=False
    )
    content_hash = models.BigIntegerField()  # `rules.CONTENT_HASH`
    topic_keys = ArrayField(models.BigIntegerField())  # digests of the topics that it was checked against
    matched_key = models.BigIntegerField(null=True)  # the digest of the topic that it is about, if any
    by_model = models.BooleanField()  # False: by similarity
    percent = models.PositiveSmallIntegerField(null=True)  # the similarity of a candidate


class BulkVerb(models.TextChoices):
    APPROVE = "approve", _("Approve")
    REJECT = "reject", _("Reject")
    EXPIRE = "expire", pgettext_lazy("bulk action", "Expire")
    RETYPE = "retype", _("Change issue type")
    MERGE = "merge", _("Merge duplicates")
    RERUN = "rerun", _("Re-run reflection")
    PURGE = "purge", _("Purge")
    UNDO = "undo", _("Undo")


class SavedCleanup(models.Model):
    """A named filter and bulk verb."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="saved_cleanups", db_index=False)
    name = models.CharField(_("name"), max_length=100)
    verb = models.CharField(max_length=10, choices=BulkVerb)
    options = models.JSONField(default=dict)
    filter = models.JSONField()  # {filter name: [values]}
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "name"], name="cleanup_unique_in_bot")]

    def __str__(self) -> str:
        return self.name


class BulkAction(models.Model):
    """One verb applied to the memory ids and versions stored by its preview."""

    class State(models.TextChoices):
        PREVIEWED = "previewed", pgettext_lazy("bulk action", "Previewed")
        RUNNING = "running", pgettext_lazy("run status", "Running")
        DONE = "done", pgettext_lazy("run status", "Done")
        CANCELLED = "cancelled", pgettext_lazy("bulk action", "Cancelled")
        FAILED = "failed", pgettext_lazy("run status", "Failed")

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="bulk_actions")
    verb = models.CharField(max_length=10, choices=BulkVerb)
    options = models.JSONField(default=dict)  # issue_type, blank_quotes, or a re-run's batch
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEWED)
    rule = models.CharField(max_length=20, choices=ScanRule, blank=True)  # the `finding` filter, if any
    cleanup = models.ForeignKey(SavedCleanup, models.SET_NULL, null=True, related_name="actions")
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    change = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="+")
    actor = models.CharField(max_length=200)

    summary = models.JSONField(default=dict)  # counts for the preview, and the ids of its sample
    total = models.PositiveIntegerField(default=0)
    applied = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    @property
    def processed_count(self) -> int:
        """Return the number of memories applied or skipped so far."""
        return self.applied + self.skipped

    @property
    def can_undo(self) -> bool:
        """Return whether the action is of a reversible type, has stopped, changed a memory and is not undone.

        An undo that failed or was cancelled does not count.
        """
        is_reversible = (
            self.verb not in (BulkVerb.PURGE, BulkVerb.RERUN, BulkVerb.UNDO)
            and self.state != self.State.RUNNING
        )
        undo_action = getattr(self, "undone_by", None)
        has_no_undo = undo_action is None or undo_action.state in (self.State.CANCELLED, self.State.FAILED)
        return is_reversible and self.applied > 0 and has_no_undo


class BulkBatch(models.Model):
    """The part of a bulk action that one transaction applies."""

    action = models.ForeignKey(BulkAction, models.CASCADE, related_name="batches")
    # One [id, version] per memory; for a merge, [id, version, target id, target version]. Null once applied.
    rows = models.JSONField(null=True)
    skipped = ArrayField(models.BigIntegerField(), default=list)
