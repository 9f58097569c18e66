"""Releases, their card copies and recall checks."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models import Bot, EndUser, IssueType, Memory


class Release(models.Model):
    """A named checkpoint of a bot's memory."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="releases", db_index=False)
    name = models.CharField(_("name"), max_length=100)
    actor = models.CharField(max_length=200, blank=True)
    # Counts only, so that no personal memory is copied: open blockers by name, and active memories by kind.
    blockers = models.JSONField(default=dict)
    totals = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "name"], name="release_unique_in_bot")]

    def __str__(self) -> str:
        return self.name

    def get_previous_release(self) -> Release | None:
        return self.bot.releases.filter(pk__lt=self.pk).order_by("pk").last()


class ReleasedCard(models.Model):
    """An experience card as it was served at a release. Purging the card deletes this copy."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="cards", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="released_as")
    text = models.TextField()
    details = models.JSONField(default=dict)
    tags = ArrayField(models.TextField(), default=list)
    issue_type = models.CharField(max_length=12, choices=IssueType)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "memory"], name="released_once")]


class RecallCheck(models.Model):
    """An assertion that `question`, asked by `user`, must or must not recall `memory` or `phrase`."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="recall_checks")
    user = models.ForeignKey(
        EndUser, models.CASCADE, null=True, related_name="recall_checks"
    )  # null: cards only
    question = models.TextField(blank=True)
    must = models.BooleanField()
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="recall_checks")
    phrase = models.CharField(max_length=500, blank=True)
    # Replace `memory` or `phrase` after a purge: the keyed hash and the length of the text's comparison key.
    phrase_digest = models.BigIntegerField(null=True)
    phrase_length = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(memory__isnull=False, phrase="")
                | (models.Q(memory=None) & ~models.Q(phrase=""))
                | models.Q(memory=None, phrase_digest__isnull=False),
                name="check_has_one_subject",
            )
        ]
