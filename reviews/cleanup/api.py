"""Admin API views for scans, findings, bulk actions, saved cleanups and servings."""

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from memories.models import Memory
from reviews.cleanup import (
    bulk_apply,
    bulk_preview,
    filters,
    findings,
    saved_cleanups,
    scanner,
    serving_report,
)
from reviews.cleanup.blocked_topics.status import get_topic_scan_status
from reviews.cleanup.serializers import (
    BulkActionCreateSerializer,
    BulkActionSerializer,
    BulkConfirmationSerializer,
    DismissedCountSerializer,
    FindingDismissSerializer,
    MemorySummarySerializer,
    SavedCleanupCreateSerializer,
    SavedCleanupListSerializer,
    SavedCleanupRunSerializer,
    SavedCleanupSerializer,
    ScanStateSerializer,
    ServingReportSerializer,
    StartedScanSerializer,
)
from reviews.common.api import AdminApiView, AdminViewSet
from reviews.models import BulkAction, SavedCleanup

PROGRESS_RESPONSES = {200: BulkActionSerializer, 202: BulkActionSerializer}


def _make_progress_response(bulk_action: BulkAction) -> Response:
    """Respond with `bulk_action`, with status 202 while it is running."""
    status = 202 if bulk_action.state == BulkAction.State.RUNNING else 200
    return Response(BulkActionSerializer(bulk_action).data, status=status)


class ScanView(AdminApiView):
    @extend_schema(responses=ScanStateSerializer)
    def get(self, request: Request) -> Response:
        """Get the state of the latest scan, and count the open findings of each rule."""
        running_scan = self.bot.scans.filter(finished_at=None).first()
        state = {
            "running": running_scan,
            "findings": findings.load_findings(self.bot),
            "blocked_topics": get_topic_scan_status(self.bot),
            "suspected_conversations": self.bot.conversations.with_suspected_excluded_turns().count(),
        }
        return Response(ScanStateSerializer(state).data)

    @extend_schema(request=None, responses={202: StartedScanSerializer})
    def post(self, request: Request) -> Response:
        """Start a scan."""
        return Response(StartedScanSerializer({"running": scanner.start_scan(self.bot)}).data, status=202)


class FindingViewSet(AdminViewSet):
    lookup_url_kwarg = "rule"
    lookup_value_converter = "slug"

    @extend_schema(responses=MemorySummarySerializer(many=True))
    def retrieve(self, request: Request, rule: str) -> Response:
        """List the memories that have an open finding of one rule."""
        memories = filters.select_matching_memories(self.bot, {filters.FINDING_FILTER_NAME: [rule]})
        rows = memories.only("bot", *MemorySummarySerializer.Meta.fields)
        return self.make_page_response(rows, MemorySummarySerializer)

    @extend_schema(request=FindingDismissSerializer, responses=DismissedCountSerializer)
    @action(["post"], detail=False, url_path="dismiss")
    def dismiss_findings(self, request: Request) -> Response:
        """Dismiss or restore one rule's findings on the given memories."""
        data = self.validate_request(FindingDismissSerializer)
        memories = self.bot.memories.filter(pk__in=data["ids"])
        count = scanner.dismiss_findings(self.bot, data["finding"], memories, restore=data["restore"])
        return Response(DismissedCountSerializer({"count": count}).data)


class BulkActionViewSet(AdminViewSet):
    def get_queryset(self) -> QuerySet[BulkAction]:
        return self.bot.bulk_actions.all()

    @extend_schema(request=BulkActionCreateSerializer, responses={201: BulkActionSerializer})
    def create(self, request: Request) -> Response:
        """Preview a bulk action, without changing any memory."""
        data = self.validate_request(BulkActionCreateSerializer)
        bulk_action = bulk_preview.preview_bulk_action(
            self.bot,
            data["memories"],
            data["action"],
            actor=self.actor,
            options=data,
            rule=filters.get_finding_rule(data["filter"]),
        )
        return Response(BulkActionSerializer(bulk_action).data, status=201)

    @extend_schema(responses=BulkActionSerializer)
    def retrieve(self, request: Request, pk: int) -> Response:
        """Get a bulk action and its progress."""
        return Response(BulkActionSerializer(self.get_object()).data)

    @extend_schema(request=BulkConfirmationSerializer, responses=PROGRESS_RESPONSES)
    @action(["post"], detail=True, url_path="apply")
    def apply_bulk_action(self, request: Request, pk: int) -> Response:
        """Apply a bulk action to exactly the memories and versions that were previewed."""
        bulk_action, data = self.get_object(), self.validate_request(BulkConfirmationSerializer)
        return _make_progress_response(bulk_apply.apply_bulk_action(bulk_action, actor=self.actor, **data))

    @extend_schema(request=None, responses=BulkActionSerializer)
    @action(["post"], detail=True, url_path="cancel")
    def cancel_bulk_action(self, request: Request, pk: int) -> Response:
        """Stop a bulk action, keeping the batches that are already applied."""
        bulk_apply.cancel_bulk_action(self.get_object())
        return Response(BulkActionSerializer(self.get_object()).data)

    @extend_schema(request=None, responses=PROGRESS_RESPONSES)
    @action(["post"], detail=True, url_path="undo")
    def undo_bulk_action(self, request: Request, pk: int) -> Response:
        """Undo a whole bulk action."""
        return _make_progress_response(bulk_apply.undo_bulk_action(self.get_object(), actor=self.actor))


class SavedCleanupViewSet(AdminViewSet):
    pagination_class = None

    def get_queryset(self) -> QuerySet[SavedCleanup]:
        return self.bot.saved_cleanups.order_by("name")

    @extend_schema(responses=SavedCleanupListSerializer)
    def list(self, request: Request) -> Response:
        """List all saved cleanups, by name."""
        return Response(SavedCleanupListSerializer({"results": self.get_queryset()}).data)

    @extend_schema(request=SavedCleanupCreateSerializer, responses={201: SavedCleanupSerializer})
    def create(self, request: Request) -> Response:
        """Save a cleanup, replacing one of the same name."""
        data = self.validate_request(SavedCleanupCreateSerializer)
        cleanup = saved_cleanups.save_cleanup(self.bot, data["name"], data["action"], data["filter"], data)
        return Response(SavedCleanupSerializer(cleanup).data, status=201)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a saved cleanup."""
        self.get_object().delete()
        return Response(status=204)

    @extend_schema(request=SavedCleanupRunSerializer, responses=PROGRESS_RESPONSES)
    @action(["post"], detail=True, url_path="run")
    def run_cleanup(self, request: Request, pk: int) -> Response:
        """Run a saved cleanup; a dry run by default."""
        cleanup, data = self.get_object(), self.validate_request(SavedCleanupRunSerializer)
        bulk_action = saved_cleanups.preview_saved_cleanup(cleanup, actor=self.actor)
        if data.pop("apply") and bulk_action.total:
            bulk_action = bulk_apply.apply_bulk_action(bulk_action, actor=self.actor, **data)
        return _make_progress_response(bulk_action)


class MemoryServingListView(AdminApiView):
    def get_queryset(self) -> QuerySet[Memory]:
        return self.bot.memories.reviewable()

    @extend_schema(
        parameters=[OpenApiParameter("cursor"), OpenApiParameter("limit", int)],
        responses=ServingReportSerializer,
    )
    def get(self, request: Request, pk: int) -> Response:
        """List the users and conversations that a memory was served to, with totals."""
        memory = self.get_object()
        servings = self.paginate_queryset(serving_report.get_memory_servings(memory)) or []
        page = self.get_paginated_response([serving_report.serialize_serving(row) for row in servings])
        return Response(ServingReportSerializer(serving_report.summarize_servings(memory) | page.data).data)
