"""Search data for each memory, in a separate table so that bulk updates of memories stay fast."""

import secrets

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from pgvector.django import HalfVectorField

from memories.models.memories import Memory


def new_stamp() -> int:
    """Return a random default for `SearchEntry.stamp`. Migrations refer to this function by name."""
    return secrets.randbits(62)


class SearchEntry(models.Model):
    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="entry")
    # Regenerated at every write, so a set of stamps identifies one exact state of a set of entries.
    stamp = models.BigIntegerField(default=new_stamp)
    # The bot's id, on experience cards only: the predicate of that bot's HNSW index.
    card_of = models.BigIntegerField(null=True)
    # The embedding model that produced `vector`; blank while there is no vector.
    model = models.CharField(max_length=255, blank=True)
    lexemes = ArrayField(models.TextField())
    vector = HalfVectorField(null=True)
    # For an experience card with example queries: their lexemes, their vectors as rows of little-endian
    # float16, and the normalized sum of those and `vector`. Used for serving, not for duplicate detection.
    example_lexemes = ArrayField(models.TextField(), null=True)
    example_vectors = models.BinaryField(null=True)
    serving_vector = HalfVectorField(null=True)
    always_include = models.BooleanField(db_default=False)

    class Meta:
        indexes = [
            GinIndex(fields=["lexemes"], name="entry_lexemes"),
            # A separate index, so that terms common in users' memories do not slow card search.
            GinIndex(
                fields=["lexemes"], condition=models.Q(card_of__isnull=False), name="entry_card_lexemes"
            ),
            models.Index(fields=["model"], name="entry_model"),
            models.Index(
                fields=["card_of"], condition=models.Q(always_include=True), name="entry_always_include"
            ),
        ]


class EmbedderState(models.Model):
    """The state of one embedding model, shared between processes."""

    model = models.CharField(max_length=255, primary_key=True)
    # The last error, which contains no user text; blank after a success.
    error = models.TextField(blank=True)
    # The vector of a fixed sentence, used to detect a different model under the same name.
    probe = ArrayField(models.FloatField(), default=list)
    # The model's cosine similarity for unrelated texts.
    baseline = models.FloatField(default=0)
    # For a remote model: its vectors of the background messages, as rows of little-endian float16.
    background = models.BinaryField(null=True)
