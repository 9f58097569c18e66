"""Admin API views for the release checklist, releases and recall checks."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from reviews.common.api import AdminApiView, AdminViewSet
from reviews.models import RecallCheck, Release
from reviews.releases import checklist, checks, reports, rollback, services
from reviews.releases.serializers import (
    RecallCheckCreateSerializer,
    RecallCheckResultListSerializer,
    RecallCheckSerializer,
    ReleaseChecklistSerializer,
    ReleaseCreateSerializer,
    ReleaseListSerializer,
    ReleaseReportSerializer,
    ReleaseRollbackSerializer,
    ReleaseSerializer,
    RollbackResultSerializer,
)


class ReleaseChecklistView(AdminApiView):
    @extend_schema(responses=ReleaseChecklistSerializer)
    def get(self, request: Request) -> Response:
        """List what blocks a release."""
        return Response(reports.serialize_checklist(self.bot, checklist.build_checklist(self.bot)))


class ReleaseViewSet(AdminViewSet):
    pagination_class = None

    def get_queryset(self) -> QuerySet[Release]:
        return self.bot.releases.order_by("-pk")

    @extend_schema(operation_id="releases_list", responses=ReleaseListSerializer)
    def list(self, request: Request) -> Response:
        """List all releases, newest first."""
        return Response(ReleaseListSerializer({"results": self.get_queryset()}).data)

    @extend_schema(request=ReleaseCreateSerializer, responses={201: ReleaseSerializer})
    def create(self, request: Request) -> Response:
        """Create a release; 409 while the checklist has blockers."""
        data = self.validate_request(ReleaseCreateSerializer)
        release = services.create_release(
            self.bot, checklist=checklist.build_checklist(self.bot), actor=self.actor, **data
        )
        return Response(ReleaseSerializer(release).data, status=201)

    @extend_schema(responses=ReleaseReportSerializer)
    def retrieve(self, request: Request, pk: int) -> Response:
        """Get a release and its differences from the previous one."""
        return Response(reports.serialize_release_report(self.get_object()))

    @extend_schema(request=ReleaseRollbackSerializer, responses=RollbackResultSerializer)
    @action(["post"], detail=True, url_path="rollback")
    def roll_back_cards(self, request: Request, pk: int) -> Response:
        """Roll the experience cards back to a release; a dry run by default."""
        release, data = self.get_object(), self.validate_request(ReleaseRollbackSerializer)
        plan, change = rollback.plan_rollback(release), self.make_change(data.get("reason", ""))
        if "fingerprint" in data:
            rollback.roll_back_to_release(release, change, data["fingerprint"])
        return Response(RollbackResultSerializer({"plan": plan, "change_id": change.pk}).data)


class RecallCheckViewSet(AdminViewSet):
    pagination_class = None

    def get_queryset(self) -> QuerySet[RecallCheck]:
        return self.bot.recall_checks.all()

    @extend_schema(responses=RecallCheckResultListSerializer)
    def list(self, request: Request) -> Response:
        """Run all recall checks, and list them with failures first."""
        return Response(RecallCheckResultListSerializer({"results": checks.run_recall_checks(self.bot)}).data)

    @extend_schema(request=RecallCheckCreateSerializer, responses={201: RecallCheckSerializer})
    def create(self, request: Request) -> Response:
        """Save a recall check."""
        data = self.validate_request(RecallCheckCreateSerializer)
        user = checks.resolve_optional_user(self.bot, data.pop("user_id", ""))
        if "memory_id" in data:
            data["memory"] = get_object_or_404(self.bot.memories, pk=data.pop("memory_id"))
        check = checks.save_recall_check(self.bot, user=user, **data)
        return Response(RecallCheckSerializer(check).data, status=201)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a recall check."""
        self.get_object().delete()
        return Response(status=204)
