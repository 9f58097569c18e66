"""The change history of memories, and tombstones of purged memories."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from memories.models.bots import Bot
from memories.models.choices import Kind
from memories.models.conversations import Message
from memories.models.memories import Memory
from memories.models.users import EndUser


class Action(models.TextChoices):
    CREATE = "create", pgettext_lazy("history", "Added")
    REFLECT = "reflect", pgettext_lazy("history", "Learned")
    APPROVE = "approve", pgettext_lazy("history", "Approved")
    REJECT = "reject", pgettext_lazy("history", "Rejected")
    EDIT = "edit", pgettext_lazy("history", "Edited")
    RETYPE = "retype", pgettext_lazy("history", "Retyped")
    EXPIRE = "expire", pgettext_lazy("history", "Expired")
    KEEP_BOTH = "keep_both", pgettext_lazy("history", "Kept both")
    MERGE = "merge", pgettext_lazy("history", "Merged")
    UNDO = "undo", pgettext_lazy("history", "Undone")
    REVERT = "revert", pgettext_lazy("history", "Reverted")
    FORGET = "forget", pgettext_lazy("history", "Forgotten")
    RESTORE = "restore", pgettext_lazy("history", "Restored")
    PURGE = "purge", pgettext_lazy("history", "Purged")


class Change(models.Model):
    """One action on any number of memories, with its actor, time and reason."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="changes", db_index=False)
    action = models.CharField(max_length=10, choices=Action)
    # not a foreign key, so it survives deletion of the account or key
    actor = models.CharField(max_length=200)
    reason = models.CharField(max_length=500, blank=True)
    count = models.PositiveIntegerField(default=0)  # target memories, excluding side effects
    run = models.ForeignKey("memories.Run", models.SET_NULL, null=True, related_name="changes")
    undoes = models.ForeignKey("self", models.SET_NULL, null=True, related_name="undone_by")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["bot", "-id"], name="change_recent")]


class Revision(models.Model):
    """The old and new values of the columns that one change wrote on one memory."""

    # Written only while both referenced rows are locked, so foreign key constraints would only slow bulk
    # changes.
    change = models.ForeignKey(
        Change, models.CASCADE, related_name="revisions", db_index=False, db_constraint=False
    )
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions", db_constraint=False)
    before = models.JSONField(null=True)  # null: the change created the memory
    after = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change", "memory"], name="revision_once_per_change")]


class Tombstone(models.Model):
    """The hashes and evidence locations of a purged memory, used to prevent relearning it. Stores no text."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="tombstones")
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="tombstones")
    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="tombstones")
    memory_id = models.BigIntegerField(unique=True)
    kind = models.CharField(max_length=12, choices=Kind)
    text_keys = ArrayField(models.BigIntegerField())  # its current and previous `text_key` values
    sources = models.JSONField(default=list)  # [conversation, position, start, end] of each piece of evidence
    forgotten_at = models.DateTimeField(null=True)  # `Memory.forgotten_at`; null if it was not forgotten


class RedactedSpan(models.Model):
    """A span of a message that a purge or a forget request redacted, to redact again if the text is refetched."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="redacted_spans")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
