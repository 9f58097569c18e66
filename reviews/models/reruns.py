"""Re-runs of reflection on a set of conversations."""

import uuid

from django.db import models
from django.db.models import QuerySet
from django.utils import timezone

from memories.models import Bot, Run, RunItem


class Rerun(models.Model):
    """Preview reflections on a set of conversations. Its runs have the same `batch`."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="reruns")
    batch = models.UUIDField(default=uuid.uuid4, unique=True)
    actor = models.CharField(max_length=200)
    model = models.CharField(max_length=200, blank=True)  # blank: HINDSIGHT_MODEL
    guidance = models.TextField(null=True)  # noqa: DJ001 - null means the bot's own, blank means none
    total = models.PositiveIntegerField()  # the number of selected conversations
    queueing = models.BooleanField(default=True)  # some conversations have no run yet
    applying = models.BooleanField(default=False)  # a job is applying its proposals
    cancelled = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def runs(self) -> QuerySet[Run]:
        """Return this re-run's preview runs: reflections that propose memory changes without applying them."""
        return Run.objects.filter(batch=self.batch)

    @property
    def items(self) -> QuerySet[RunItem]:
        """Return the result (RunItem) for each memory extracted by the runs of this re-run."""
        return RunItem.objects.filter(run__batch=self.batch)
