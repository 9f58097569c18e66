"""Bulk test data for searches of large card sets."""

import numpy as np
from django.db import connection

from memories.db.bulk import copy_rows
from memories.models import Kind, Memory, SearchEntry, Status
from memories.models.search import new_stamp


def create_filler_cards(bot, count, vector):
    """Create `count` active cards for `bot`, embedded by the model "first" as `vector` plus Gaussian noise."""
    fields = {"bot": bot, "kind": Kind.EXPERIENCE, "status": Status.ACTIVE, "confidence": 1, "text_key": 0}
    template = Memory.objects.create(text="filler", **fields)
    columns = ", ".join(field.column for field in Memory._meta.concrete_fields if not field.primary_key)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO memories_memory ({columns}) "
            f"SELECT {columns} FROM memories_memory, generate_series(2, %s) WHERE id = %s",
            [count, template.pk],
        )
        # Otherwise the deferred foreign key checks keep a plan that was made for an empty table.
        cursor.execute("ANALYZE memories_memory")
    ids = list(bot.memories.filter(text="filler").values_list("pk", flat=True))
    vectors = vector + np.random.default_rng(0).normal(scale=0.02, size=(count, len(vector)))
    rows = (
        (pk, new_stamp(), bot.pk, "first", ["filler"], str(perturbed_vector))
        for pk, perturbed_vector in zip(ids, vectors.round(4).tolist(), strict=True)
    )
    copy_rows(SearchEntry, ["memory_id", "stamp", "card_of", "model", "lexemes", "vector"], rows)
