"""The caller's restrictions on which memories a search may return."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from memories.models import Memory


@dataclass(frozen=True)
class SearchFilters:
    kinds: Collection[str] = ()
    tag: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def __bool__(self) -> bool:
        """Return whether any filter is set."""
        return any(vars(self).values())

    def apply(self, memories: QuerySet[Memory]) -> QuerySet[Memory]:
        """Return `memories` restricted by each filter that is set. `since` and `until` are inclusive."""
        conditions = {
            "kind__in": self.kinds,
            "tags__contains": self.tag and [self.tag],
            "occurred_at__gte": self.since,
            "occurred_at__lte": self.until,
        }
        return memories.filter(**{lookup: value for lookup, value in conditions.items() if value})


NO_FILTERS = SearchFilters()
