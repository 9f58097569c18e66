"""The log of memories served in memory blocks. It stores no text.

The foreign keys have no database constraint: the log is written asynchronously and without locks, and must
never make a purge or an erasure fail. Deletions cascade as usual, and pruning removes rows orphaned by a race.
"""

from django.db import models

from memories.models.conversations import Conversation
from memories.models.memories import Memory
from memories.models.users import EndUser


class ServingQuerySet(models.QuerySet["Serving"]):
    def for_conversation(self, conversation: Conversation) -> ServingQuerySet:
        """Return the records of the memories that were served in `conversation`."""
        return self.filter(conversation_digest=conversation.digest, memory__bot=conversation.bot_id)


class Serving(models.Model):
    """One memory served in one conversation, for any number of turns."""

    memory = models.ForeignKey(
        Memory, models.CASCADE, related_name="servings", db_constraint=False, db_index=False
    )
    # Null if the user has not consented.
    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="servings", db_constraint=False)
    # `Conversation.digest`, because the conversation may not be stored yet. Null if the request had no id.
    conversation_digest = models.BigIntegerField(null=True, db_index=True)
    # Aggregation key: identifies the user and the conversation, or the day if there is no conversation.
    occasion = models.BigIntegerField()
    times = models.PositiveIntegerField(default=1)
    first_served_at = models.DateTimeField(db_index=True)
    last_served_at = models.DateTimeField()

    objects = ServingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "occasion"], name="served_once_an_occasion")]


class ServingTotal(models.Model):
    """A memory's serving totals, kept when the log is pruned. A memory that was never served has no row."""

    memory = models.OneToOneField(
        Memory, models.CASCADE, primary_key=True, related_name="usage", db_constraint=False
    )
    times_served = models.PositiveBigIntegerField()
    last_served_at = models.DateTimeField()

    class Meta:
        db_table = "memories_usage"
