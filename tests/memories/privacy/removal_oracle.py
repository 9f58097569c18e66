"""The oracle of the removal property test: marker provenance, table scans and row snapshots.

A marker is a unique word. The oracle records which memory each marker derives from when the test generates
it, so no expectation depends on the links that the product stores.
"""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from django.db import connection
from django.db.models import Q

from memories import models
from memories.models import Memory, Status
from reviews import models as review_models

MARKER_PATTERN = re.compile("z[a-z]{4}qx")
REMOVED_STATUSES = (Status.REJECTED, Status.FORGOTTEN)

# For each model, the lookup of the user who owns a row, and the lookups of the memories that it references.
LOOKUPS_BY_MODEL = {
    models.EndUser: ("pk", []),
    models.ConsentEvent: ("user", []),
    models.Conversation: ("user", []),
    models.Message: ("conversation__user", []),
    models.Memory: ("user", ["pk"]),
    models.Evidence: ("conversation__user", ["memory"]),
    models.Revision: ("memory__user", ["memory"]),
    models.CardFactLink: ("card__user", []),
    models.FactDerivation: ("fact__user", []),
    models.CardSource: ("user", ["card"]),
    models.PersonalTerm: ("user", []),
    models.Run: ("user", []),
    models.RunItem: ("run__user", ["memory"]),
    models.SearchEntry: ("memory__user", ["memory"]),
    models.Serving: ("user", ["memory"]),
    models.Tombstone: ("user", []),
    review_models.RecallCheck: ("user", []),
    review_models.ReplayQuestion: ("user", []),
    review_models.SavedFilter: ("user", []),
    review_models.SavedCleanup: (None, []),
    review_models.Release: (None, []),
    review_models.ReleasedCard: (None, ["memory"]),
}


class MarkerType(StrEnum):
    WORDING = "w"  # in a memory's text, or in the quote that states a fact
    PARAPHRASE = "p"  # in a review card's line that paraphrases a fact
    ECHO = "e"  # in a bot's reply that paraphrases a fact
    IDENTIFIER = "i"  # in a user's name


@dataclass
class Marker:
    word: str
    type: MarkerType
    user_id: str | None  # None in an experience card
    memory_id: int | None = None  # the memory that the marker states or paraphrases
    card_id: int | None = None  # the review card that contains a paraphrase
    update_ids: set[int] = field(default_factory=set)  # the updates whose merged wording retains the marker
    is_approved: bool = False  # an operator approved `card_id` after the fact was rejected
    is_deleted: bool = False  # by a purge or an erasure


class MarkerRegistry(list):
    def create_marker(self, marker_type, user_id, memory_id=None):
        letters = next(itertools.islice(itertools.product("bcdfghjklmnp", repeat=3), len(self), None))
        # The product compares words by their first five letters, so these must differ between markers.
        self.append(Marker(f"z{marker_type}{''.join(letters)}qx", marker_type, user_id, memory_id))
        return self[-1]

    def get_marker(self, word):
        return next(marker for marker in self if marker.word == word)

    def mark_purged(self, memory_ids):
        for marker in self:
            marker.is_deleted |= marker.memory_id in memory_ids or marker.card_id in memory_ids

    def mark_erased(self, user_id):
        for marker in self:
            marker.is_deleted |= marker.user_id == user_id

    def find_unservable_words(self, bot):
        """Return the words of the deleted markers, and of those that derive from a removed memory of `bot`."""
        memories = bot.memories.only("status", "merged_into").in_bulk()
        return {marker.word for marker in self if marker.is_deleted or _is_unservable(marker, memories)}


def _is_unservable(marker, memories):
    def get_status(memory_id):
        return memories[memory_id].status if memory_id in memories else None

    statuses, memory_id = set(), marker.memory_id
    while memory_id in memories:  # a merged duplicate is removed with its merge target
        statuses.add(get_status(memory_id))
        memory_id = memories[memory_id].merged_into_id
    if Status.FORGOTTEN in statuses or get_status(marker.card_id) in REMOVED_STATUSES:
        return True
    # Rejecting a wording does not reject its update, which is a later statement by the user.
    has_valid_update = any(get_status(pk) not in (None, *REMOVED_STATUSES) for pk in marker.update_ids)
    return Status.REJECTED in statuses and not (marker.is_approved or has_valid_update)


def find_marker_words(text):
    return set(MARKER_PATTERN.findall(text.lower()))


def find_tables_by_marker_word():
    """Return the names of the tables that contain each marker word, from one query over every table."""
    with connection.cursor() as cursor:
        cursor.execute(
            " UNION ".join(
                f"SELECT (regexp_matches(lower(row::text), '{MARKER_PATTERN.pattern}', 'g'))[1], '{table}' "
                f'FROM "{table}" AS row'
                for table in connection.introspection.table_names(cursor)
            )
        )
        tables_by_word = defaultdict(set)
        for word, table in cursor:
            tables_by_word[word].add(table)
    return tables_by_word


def find_merged_ids(memory_ids):
    """Return `memory_ids` and the ids of the duplicates that were merged into them, transitively."""
    duplicates = Memory.objects.filter(merged_into__in=memory_ids).exclude(pk__in=memory_ids)
    duplicate_ids = set(duplicates.values_list("pk", flat=True))
    return find_merged_ids({*memory_ids, *duplicate_ids}) if duplicate_ids else set(memory_ids)


def snapshot_rows(*, excluded_user_pk=None, excluded_card_ids=(), excluded_filters=None):
    """Return rows by model and primary key, except those of one user and those that reference given cards.

    `excluded_filters` maps a model to a further Q object of rows to omit.
    """
    rows = {}
    for model, (user_lookup, memory_lookups) in LOOKUPS_BY_MODEL.items():
        excluded = (excluded_filters or {}).get(model, Q(pk__in=[]))
        if user_lookup and excluded_user_pk:
            excluded |= Q(**{user_lookup: excluded_user_pk})
        for lookup in memory_lookups:
            excluded |= Q(**{f"{lookup}__in": excluded_card_ids})
        queryset = model.objects.exclude(pk__in=model.objects.filter(excluded).values("pk"))
        rows |= {(model.__name__, row[model._meta.pk.attname]): repr(row) for row in queryset.values()}
    return rows
