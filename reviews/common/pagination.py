"""Keyset pagination for dashboard pages and admin API lists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.core import signing
from django.db.models import F, Model, Q, QuerySet
from django.http import HttpRequest
from rest_framework import exceptions, pagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from memories.db.planner import override_planner_settings
from reviews.common.counts import BoundedCount, count_up_to_limit

PAGE_SIZE = 50
CURSOR_PARAMETERS = ("after", "before")
NEWEST_FIRST = ("-id",)
INITIAL_SCAN_ROW_COUNT, MAX_SCAN_ROW_COUNT = 5000, 50_000


@dataclass(frozen=True)
class CursorPage[ModelT: Model]:
    """One page of a dashboard list. A URL is blank if there is no page in that direction."""

    rows: list[ModelT]
    previous_url: str = ""
    next_url: str = ""

    def __iter__(self) -> Iterator[ModelT]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def count_total_rows(self, rows: QuerySet[Any], limit: int = 10_000) -> BoundedCount:
        """Count `rows` up to `limit`, without a query if this is the only page.

        A selective filter scans the whole table to fill one page, and would scan it again for the count.
        """
        return (
            count_up_to_limit(rows, limit) if self.next_url or self.previous_url else BoundedCount(len(self))
        )


class Keyset[ModelT: Model]:
    """Reads `rows` in `order`, one page at a time, from signed cursors.

    `order` names columns or annotations that are never null, and ends with a unique one.
    `matching` filters a list that is in descending id order, and may select one row or a million.
    """

    def __init__(
        self, rows: QuerySet[ModelT], order: Sequence[str], matching: QuerySet[ModelT] | None = None
    ) -> None:
        """Set up pagination of `rows`, or of their filtered subset `matching`, by the columns `order`.

        Cursors are signed, and valid only for this model and `order`.
        """
        self.rows, self.order, self.matching = rows, order, matching
        self._signer = signing.Signer(salt=f"paging:{rows.model._meta.label}:{','.join(order)}")

    def encode_cursor(self, row: ModelT) -> str:
        """Return a signed cursor that holds the sort key of `row`."""
        return self._signer.sign_object([str(getattr(row, column.lstrip("-"))) for column in self.order])

    def decode_cursor(self, cursor: str) -> list[str] | None:
        """Return the sort key in `cursor`, or None if it was not signed for this model and order."""
        try:
            return self._signer.unsign_object(cursor)
        except signing.BadSignature:
            return None

    def fetch_page(
        self, sort_key: Sequence[str] | None, size: int, *, is_backward: bool = False
    ) -> tuple[list[ModelT], bool]:
        """Return up to `size` rows after `sort_key` (before it if `is_backward`), and whether more follow."""
        rows = self.rows
        order = [_reverse_ordering(column) for column in self.order] if is_backward else self.order
        if self.matching is not None:
            cursor_id = int(sort_key[0]) if sort_key else None
            rows = rows.filter(
                pk__in=_find_matching_ids(rows, self.matching, size + 1, cursor_id, is_backward)
            )
        elif sort_key:
            rows = rows.filter(_make_keyset_condition(order, sort_key))
        fetched_rows = list(rows.order_by(*order)[: size + 1])
        page_rows = fetched_rows[:size]
        return page_rows[::-1] if is_backward else page_rows, len(fetched_rows) > size


def paginate_queryset[ModelT: Model](
    request: HttpRequest,
    rows: QuerySet[ModelT],
    order: Sequence[str] = NEWEST_FIRST,
    size: int = PAGE_SIZE,
    matching: QuerySet[ModelT] | None = None,
) -> CursorPage[ModelT]:
    """Return the page of `rows` at `request`'s `after` or `before` cursor, or the first if neither is valid.

    `order` names non-null columns and ends with a unique one. `matching`, if given, is the filtered subset of
    `rows` to list, and requires descending id order.
    """
    keyset = Keyset(rows, order, matching)
    sort_key = keyset.decode_cursor(request.GET.get("before", request.GET.get("after", "")))
    is_backward = sort_key is not None and "before" in request.GET
    page_rows, has_more = keyset.fetch_page(sort_key, size, is_backward=is_backward)

    def build_url(parameter: str, row_index: int) -> str:
        """Return the current URL with the cursor of the row at `row_index` in the query `parameter`."""
        query = request.GET.copy()
        for name in CURSOR_PARAMETERS:
            query.pop(name, None)
        if page_rows:  # if every row past the cursor was deleted, both links lead to the first page
            query[parameter] = keyset.encode_cursor(page_rows[row_index])
        return f"{request.path}?{query.urlencode()}"

    has_previous, has_next = (has_more, True) if is_backward else (bool(sort_key), has_more)
    return CursorPage(
        page_rows, build_url("before", 0) if has_previous else "", build_url("after", -1) if has_next else ""
    )


class KeysetPagination(pagination.CursorPagination):
    """Paginates every admin API list as `{"results", "next"}`, with `cursor` and `limit` parameters.

    The view supplies `ordering` and `default_page_size`.
    """

    page_size_query_param = "limit"
    max_page_size = 1000
    parameter_names = frozenset({"cursor", "limit"})
    next_url: str | None = None

    def paginate_queryset(
        self, queryset: Any, request: Request, view: Any = None, matching: QuerySet[Any] | None = None
    ) -> list[Any]:
        """Return the requested page of `queryset`, or of its filtered subset `matching` if given.

        Raise NotFound if the cursor is not from a `next` link.
        """
        keyset, sort_key = Keyset(queryset, view.ordering, matching), None
        if "cursor" in request.query_params:
            sort_key = keyset.decode_cursor(request.query_params["cursor"])
            if sort_key is None:
                raise exceptions.NotFound(self.invalid_cursor_message)
        rows, has_more = keyset.fetch_page(sort_key, self.get_page_size(request) or view.default_page_size)
        if has_more:
            cursor = keyset.encode_cursor(rows[-1])
            self.next_url = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return rows

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next_url})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": {"type": "string", "format": "uri", "nullable": True}},
        }


def _reverse_ordering(column: str) -> str:
    """Return the `order_by` term `column` with the opposite direction."""
    return column[1:] if column.startswith("-") else f"-{column}"


def _make_keyset_condition(order: Sequence[str], sort_key: Sequence[str]) -> Q:
    """Return the condition that a row sorts strictly after `sort_key` in `order`."""
    name, lookup = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    is_after = Q(**{f"{name}__{lookup}": sort_key[0]})
    if len(order) == 1:
        return is_after
    # The inclusive bound comes first so that PostgreSQL can start an index scan from it.
    return Q(**{f"{name}__{lookup}e": sort_key[0]}) & (
        is_after | _make_keyset_condition(order[1:], sort_key[1:])
    )


def _find_matching_ids(
    rows: QuerySet[Any], matching: QuerySet[Any], count: int, cursor_id: int | None, is_ascending: bool
) -> list[int]:
    """Return the first `count` ids of `matching`, a subset of `rows`, that follow `cursor_id` in id order.

    Scan a bounded range of the id index first, which is fast when many rows match. If that finds too few,
    select all matches through the filter's own indexes and sort them, which is fast when few rows match.
    """
    order, start_lookup, end_lookup = (
        ("pk", "pk__gt", "pk__lte") if is_ascending else ("-pk", "pk__lt", "pk__gte")
    )
    start_filter = {} if cursor_id is None else {start_lookup: cursor_id}
    matching_ids = matching.filter(**start_filter).values_list("pk", flat=True)

    def scan_id_range(row_count: int) -> tuple[list[int], bool]:
        """Return the matching ids among the next `row_count` rows, and whether no rows follow those."""
        all_ids = rows.filter(**start_filter).order_by(order).values_list("pk", flat=True)
        end_id = all_ids[row_count : row_count + 1].first()
        ids_in_range = matching_ids if end_id is None else matching_ids.filter(**{end_lookup: end_id})
        with override_planner_settings("enable_bitmapscan = off", "enable_seqscan = off"):
            return list(ids_in_range.order_by(order)[:count]), end_id is None

    ids, is_exhausted = scan_id_range(INITIAL_SCAN_ROW_COUNT)
    if not is_exhausted and 0 < len(ids) < count:
        # Twice the range that would fill the page at the observed match rate.
        estimated_row_count = 2 * INITIAL_SCAN_ROW_COUNT * count // len(ids)
        if estimated_row_count <= MAX_SCAN_ROW_COUNT:
            ids, is_exhausted = scan_id_range(estimated_row_count)
    if not is_exhausted and len(ids) < count:
        unindexed_id = F("pk") + 0  # keeps the planner from scanning the id index
        ids = list(matching_ids.order_by(unindexed_id.asc() if is_ascending else unindexed_id.desc())[:count])
    return ids
