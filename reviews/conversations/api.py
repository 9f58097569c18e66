"""The admin API viewset for re-runs."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from reviews.common.api import AdminViewSet
from reviews.conversations import reruns
from reviews.conversations.serializers import (
    RerunApplySerializer,
    RerunCreateSerializer,
    RerunDetailSerializer,
    RerunItemSerializer,
    RerunSerializer,
)
from reviews.models import Rerun


class RerunViewSet(AdminViewSet):
    def get_queryset(self) -> QuerySet[Rerun]:
        return self.bot.reruns.all()

    @extend_schema(responses=RerunSerializer(many=True))
    def list(self, request: Request) -> Response:
        """List re-runs, newest first."""
        return self.make_page_response(self.get_queryset(), RerunSerializer)

    @extend_schema(request=RerunCreateSerializer, responses={202: RerunDetailSerializer})
    def create(self, request: Request) -> Response:
        """Start a re-run: a preview of reflection that changes no memory."""
        data = self.validate_request(RerunCreateSerializer)
        rerun = reruns.start_rerun(self.bot, data.pop("conversations"), self.actor, **data)
        return self._make_rerun_response(rerun, status=202)

    @extend_schema(responses=RerunDetailSerializer)
    def retrieve(self, request: Request, pk: int) -> Response:
        """Get a re-run and its progress."""
        return Response(RerunDetailSerializer(self.get_object()).data)

    @extend_schema(responses=RerunItemSerializer(many=True))
    @action(detail=True, url_path="items")
    def list_items(self, request: Request, pk: int) -> Response:
        """List what a re-run would add, change or reject."""
        items = self.get_object().items.select_related("run__conversation").defer("run__trace")
        return self.make_page_response(items, RerunItemSerializer)

    @extend_schema(request=RerunApplySerializer, responses=RerunDetailSerializer)
    @action(["post"], detail=True, url_path="apply")
    def apply_proposals(self, request: Request, pk: int) -> Response:
        """Apply all or some of a re-run's proposals."""
        rerun, data = self.get_object(), self.validate_request(RerunApplySerializer)
        items = reruns.get_unapplied_proposals(rerun, data.get("only", ""))
        if "item_ids" in data:
            items = items.filter(pk__in=data["item_ids"])
        reruns.start_applying_proposals(rerun, items, self.actor)
        return self._make_rerun_response(rerun)

    @extend_schema(request=None, responses=RerunDetailSerializer)
    @action(["post"], detail=True, url_path="cancel")
    def cancel_rerun(self, request: Request, pk: int) -> Response:
        """Cancel a re-run's unfinished runs."""
        rerun = self.get_object()
        reruns.cancel_rerun(rerun)
        return self._make_rerun_response(rerun)

    @extend_schema(request=None, responses=RerunDetailSerializer)
    @action(["post"], detail=True, url_path="retry")
    def retry_failed_runs(self, request: Request, pk: int) -> Response:
        """Retry a re-run's failed runs."""
        rerun = self.get_object()
        reruns.retry_failed_previews(self.bot, rerun.runs)
        return self._make_rerun_response(rerun)

    def _make_rerun_response(self, rerun: Rerun, status: int = 200) -> Response:
        """Reload `rerun` and respond with its progress."""
        return Response(RerunDetailSerializer(self.get_queryset().get(pk=rerun.pk)).data, status=status)
