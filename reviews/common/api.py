"""Base views of the admin API."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, metadata, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import BotApiView
from memories.api.permissions import HasAdminKey, HasApiKey
from memories.models import Change
from reviews.common.pagination import NEWEST_FIRST, KeysetPagination


class SummaryMetadata(metadata.SimpleMetadata):
    """Responds to OPTIONS without `actions`: `serializer_class` describes responses, not request bodies."""

    def determine_actions(self, request: Request, view: Any) -> dict[str, Any]:
        """Return no actions, which omits serializer fields from the OPTIONS response."""
        return {}


# Requires an admin key. `get_queryset` starts from `self.bot`, so another bot's id is a 404.
# The docstring of a handler is its OpenAPI description, and the first line is its summary.
class AdminApiView(generics.GenericAPIView, BotApiView):
    permission_classes: list[Any] = [HasApiKey, HasAdminKey]
    metadata_class = SummaryMetadata
    pagination_class: type[KeysetPagination] | None = KeysetPagination
    ordering: Sequence[str] = NEWEST_FIRST
    default_page_size = 100

    def make_change(self, reason: str = "") -> Change:
        """Return an unsaved Change whose actor is the request's key."""
        return Change(bot=self.bot, actor=self.actor, reason=reason)

    def make_page_response(
        self,
        rows: QuerySet[Any],
        serializer_class: type[serializers.Serializer],
        matching: QuerySet[Any] | None = None,
    ) -> Response:
        """Respond with the requested page of `rows`, serialized by `serializer_class`.

        `matching`, if given, is the filtered subset of `rows` to list, in descending id order.
        """
        paginator: Any = self.paginator
        page = paginator.paginate_queryset(rows, self.request, self, matching)
        return self.get_paginated_response(serializer_class(page, many=True).data)


class AdminViewSet(viewsets.ViewSetMixin, AdminApiView):
    lookup_value_converter = "int"
