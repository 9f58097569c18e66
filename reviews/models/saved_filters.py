"""Saved filters of the memory list."""

from django.db import models

from memories.models import Bot, EndUser


class SavedFilter(models.Model):
    """A named query string of the memory list, shared by the bot's operators."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="saved_filters", db_index=False)
    name = models.CharField(max_length=60)
    query = models.TextField()
    # Set when the query names a user, so that erasing the user cascades to the filter.
    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="saved_filters")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["bot", "name"], name="saved_filter_name")]
