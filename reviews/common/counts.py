"""Row counts whose cost does not depend on the size of the table."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F, Func, IntegerField, QuerySet, Subquery


def make_count_subquery(rows: QuerySet[Any]) -> Subquery:
    """Return a correlated count of `rows`. Unlike `Count` over a join, it runs only for returned rows."""
    return Subquery(
        rows.order_by().values(count=Func(F("pk"), function="count")), output_field=IntegerField()
    )


@dataclass(frozen=True)
class BoundedCount:
    """A row count that formats as "37", or as "10,000+" if it reached its limit."""

    value: int
    is_capped: bool = False

    def __str__(self) -> str:
        """Return the count with thousands separators, followed by "+" if it is capped."""
        return f"{self.value:,}{'+' if self.is_capped else ''}"

    def __bool__(self) -> bool:
        return self.value > 0


def count_up_to_limit(rows: QuerySet[Any], limit: int = 10_000) -> BoundedCount:
    """Count `rows`, reading at most `limit` + 1 of them."""
    row_count = rows.order_by().values("pk")[: limit + 1].count()
    return BoundedCount(min(row_count, limit), row_count > limit)
