"""Admin API viewsets for memories and their change history."""

from collections.abc import Callable
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from memories import changes
from memories.exceptions import ConflictError, DomainError
from memories.models import Change, Evidence, Memory, Status
from reviews.common.api import AdminViewSet
from reviews.common.filters import build_openapi_parameters, reject_unknown_filters
from reviews.common.pagination import KeysetPagination
from reviews.curation import queries, services
from reviews.curation.creation import create_manual_memories
from reviews.curation.filters import MemoryFilterSet
from reviews.curation.history_entries import exclude_withdrawn_revisions
from reviews.curation.serializers import (
    AdminMemorySerializer,
    ChangeReasonSerializer,
    ChangeSerializer,
    CreatedMemorySerializer,
    MemoryContentSerializer,
    MemoryCreateSerializer,
    MemoryDecisionSerializer,
    MemoryExpireSerializer,
    MemoryMergeSerializer,
    MemoryPairSerializer,
    MemoryPurgeSerializer,
    MemoryRetypeSerializer,
    MemoryRevertSerializer,
    MemoryUpdateSerializer,
    PairResolutionSerializer,
    PurgeOptionsSerializer,
    PurgePlanSerializer,
    PurgeResultSerializer,
    ResolvedPairSerializer,
    RevisionSerializer,
)
from reviews.curation.versions import change_memory, describe_stale_versions

MAX_MEMORIES_PER_REQUEST = 1000


class MemoryViewSet(AdminViewSet):
    def get_queryset(self) -> QuerySet[Memory]:
        """Return the bot's memories, excluding those of withdrawn users unless the action is a purge or its preview."""
        is_purge = self.action in ("purge_memory", "preview_purge")
        return self.bot.memories.all() if is_purge else self.bot.memories.reviewable()

    @extend_schema(
        parameters=build_openapi_parameters(MemoryFilterSet(queryset=Memory.objects.none()).form.fields),
        responses=AdminMemorySerializer(many=True),
    )
    def list(self, request: Request) -> Response:
        """List memories, newest first."""
        with timezone.override(self.bot.zone):
            filter_set = MemoryFilterSet(request.query_params, self.get_queryset())
            filter_names = request.query_params.keys() - KeysetPagination.parameter_names
            reject_unknown_filters(filter_names, filter_set.form.fields)
            if not filter_set.is_valid():
                raise exceptions.ValidationError(filter_set.errors)
            matching = filter_set.qs
        return self.make_page_response(self._get_queryset_with_evidence(), AdminMemorySerializer, matching)

    @extend_schema(request=MemoryCreateSerializer, responses={201: AdminMemorySerializer})
    def create(self, request: Request) -> Response:
        """Store one memory, or a list of memories, verbatim.

        If the body is a list of up to 1,000 objects, so is the response. One invalid item rejects the list.
        """
        is_batch = isinstance(request.data, list)
        if is_batch and len(request.data) > MAX_MEMORIES_PER_REQUEST:
            raise DomainError(
                f"Expected at most {MAX_MEMORIES_PER_REQUEST:,} memories, got {len(request.data):,}."
            )
        data = self.validate_request(MemoryCreateSerializer, many=is_batch)
        memories = create_manual_memories(data if is_batch else [data], self.make_change())
        return Response(
            CreatedMemorySerializer(memories if is_batch else memories[0], many=is_batch).data, status=201
        )

    @extend_schema(responses=AdminMemorySerializer)
    def retrieve(self, request: Request, pk: int) -> Response:
        """Get a memory."""
        return self._make_memory_response()

    @extend_schema(request=MemoryUpdateSerializer, responses=AdminMemorySerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Edit a memory."""
        fields = self.validate_request(MemoryUpdateSerializer, partial=True)
        decision = self.validate_request(MemoryDecisionSerializer)
        self._apply_decision(self.get_object(), changes.edit_memories, decision | fields)
        return self._make_memory_response()

    @extend_schema(request=MemoryDecisionSerializer, responses=AdminMemorySerializer)
    @action(["post"], detail=True, url_path="approve")
    def approve_memory(self, request: Request, pk: int) -> Response:
        """Approve a memory, superseding those that conflict with it."""
        data = self.validate_request(MemoryDecisionSerializer)
        self._apply_decision(self.get_object(), changes.approve_memories, data)
        return self._make_memory_response()

    @extend_schema(request=MemoryDecisionSerializer, responses=AdminMemorySerializer)
    @action(["post"], detail=True, url_path="reject")
    def reject_memory(self, request: Request, pk: int) -> Response:
        """Reject a memory, reactivating the one that it superseded."""
        data = self.validate_request(MemoryDecisionSerializer)
        self._apply_decision(self.get_object(), changes.reject_memories, data)
        return self._make_memory_response()

    @extend_schema(request=MemoryExpireSerializer, responses=AdminMemorySerializer)
    @action(["post"], detail=True, url_path="expire")
    def expire_memory(self, request: Request, pk: int) -> Response:
        """Stop serving a memory, or mark a follow-up as done."""
        data = self.validate_request(MemoryExpireSerializer)
        self._apply_decision(self.get_object(), changes.expire_memories, data)
        return self._make_memory_response()

    @extend_schema(request=MemoryRetypeSerializer, responses=AdminMemorySerializer)
    @action(["post"], detail=True, url_path="retype")
    def retype_memory(self, request: Request, pk: int) -> Response:
        """Change an experience card's issue type."""
        card = self.get_object()
        data = self.validate_request(MemoryRetypeSerializer, instance=card)
        self._apply_decision(card, changes.retype_memories, data)
        return self._make_memory_response()

    @extend_schema(request=MemoryPurgeSerializer, responses=PurgeResultSerializer)
    @action(["post"], detail=True, url_path="purge")
    def purge_memory(self, request: Request, pk: int) -> Response:
        """Purge a memory and its copies permanently, and report what was removed and what remains."""
        data = self.validate_request(MemoryPurgeSerializer)
        plan = self._call_operation(self.get_object(), changes.purge_with_report, data)
        return Response(PurgeResultSerializer(plan).data)

    @extend_schema(parameters=[PurgeOptionsSerializer], responses=PurgePlanSerializer)
    @action(detail=True, url_path="purge-preview")
    def preview_purge(self, request: Request, pk: int) -> Response:
        """List what purging a memory would remove and what would remain."""
        options = self.validate_request(PurgeOptionsSerializer, request.query_params)
        plan = changes.plan_purge(self.bot, changes.to_queryset([self.get_object()]), **options)
        return Response(PurgePlanSerializer(plan).data)

    @extend_schema(request=MemoryDecisionSerializer, responses=AdminMemorySerializer)
    @action(["post"], detail=True, url_path="restore")
    def restore_memory(self, request: Request, pk: int) -> Response:
        """Restore a forgotten memory, which cancels its purge."""
        data, memory = self.validate_request(MemoryDecisionSerializer), self.get_object()
        if memory.status != Status.FORGOTTEN:
            raise ConflictError(f"Expected status forgotten for memory {pk}, found {memory.status}.")
        self._call_operation(memory, changes.restore_memories, data)
        return self._make_memory_response()

    @extend_schema(request=MemoryRevertSerializer, responses=AdminMemorySerializer)
    @action(["post"], detail=True, url_path="revert")
    def revert_memory(self, request: Request, pk: int) -> Response:
        """Restore a memory to its state before a revision."""
        data, memory = self.validate_request(MemoryRevertSerializer), self.get_object()
        revision = get_object_or_404(memory.revisions, pk=data.pop("revision"))
        self._apply_decision(memory, changes.revert_memory, data | {"to_before": revision})
        return self._make_memory_response()

    @extend_schema(responses=RevisionSerializer(many=True))
    @action(detail=True, url_path="history")
    def list_revisions(self, request: Request, pk: int) -> Response:
        """List a memory's revisions, newest first."""
        revisions = self.get_object().revisions.select_related("change")
        return self.make_page_response(revisions, RevisionSerializer)

    @extend_schema(request=PairResolutionSerializer, responses=ResolvedPairSerializer)
    @action(["post"], detail=True, url_path="settle")
    def resolve_pair(self, request: Request, pk: int) -> Response:
        """Keep the older of two memories, the newer, both or neither."""
        return self._apply_pair_resolution(self.validate_request(PairResolutionSerializer)["keep"])

    @extend_schema(request=MemoryPairSerializer, responses=ResolvedPairSerializer)
    @action(["post"], detail=True, url_path="keep-both")
    def keep_pair(self, request: Request, pk: int) -> Response:
        """Declare two memories both true, and serve both."""
        return self._apply_pair_resolution(services.PairResolution.BOTH)

    @extend_schema(request=MemoryMergeSerializer, responses=ResolvedPairSerializer)
    @action(["post"], detail=True, url_path="merge")
    def merge_pair(self, request: Request, pk: int) -> Response:
        """Merge two memories into one."""
        content = self.validate_request(MemoryContentSerializer, partial=True)
        return self._apply_pair_resolution(services.PairResolution.MERGED, **content)

    def _get_queryset_with_evidence(self) -> QuerySet[Memory]:
        evidence = Prefetch("evidence", Evidence.objects.select_related("conversation"))
        return self.get_queryset().select_related("user", "conversation").prefetch_related(evidence)

    def _make_memory_response(self) -> Response:
        """Respond with the current state of the memory in the path."""
        memory = get_object_or_404(self._get_queryset_with_evidence(), pk=self.kwargs["pk"])
        return Response(AdminMemorySerializer(memory).data)

    def _apply_decision(self, memory: Memory, operation: Callable[..., int], data: dict[str, Any]) -> None:
        """Apply `operation` to `memory` with the request fields `data`. Raise ConflictError if it is forgotten."""
        self._call_operation(services.check_not_forgotten(memory), operation, data)

    def _call_operation[ResultT](
        self, memory: Memory, operation: Callable[..., ResultT], data: dict[str, Any]
    ) -> ResultT:
        """Call `operation`, a function of `memories.changes`, on `memory` and return its result.

        `data["reason"]` is recorded in the history, and `data["version"]` must match the memory's version if
        given. The other keys are passed as keyword arguments.
        """
        change = self.make_change(data.pop("reason", ""))
        return change_memory(memory, operation, change, data.pop("version", None), **data)

    def _apply_pair_resolution(self, resolution: str, **content: Any) -> Response:
        """Apply the PairResolution `resolution` to two memories, and respond with both.

        One is the memory in the URL. The other is the request's `other`, by default the memory that the first
        conflicts with or duplicates. `content` holds the field values of a merged memory.
        """
        memory: Any = get_object_or_404(
            queries.annotate_counterpart_id(self.get_queryset()), pk=self.kwargs["pk"]
        )
        data = self.validate_request(MemoryPairSerializer)
        other_id = data.get("other", memory.counterpart_id)
        if other_id in (None, memory.pk):
            raise DomainError(f"other: Expected the id of a memory other than {memory.pk}.")
        other = get_object_or_404(self.get_queryset(), pk=other_id)
        versions = {
            memory.pk: data.get("version", memory.version),
            other.pk: data.get("other_version", other.version),
        }
        change = self.make_change(data.get("reason", ""))
        with describe_stale_versions(self.bot, versions):
            services.resolve_memory_pair(versions, resolution, change, **content)
        memories = self._get_queryset_with_evidence().filter(pk__in=versions).order_by("pk")
        return Response(ResolvedPairSerializer({"change_id": change.pk, "memories": memories}).data)


class ChangeViewSet(AdminViewSet):
    def get_queryset(self) -> QuerySet[Change]:
        return self.bot.changes.all()

    @extend_schema(responses=ChangeSerializer(many=True))
    def list(self, request: Request) -> Response:
        """List the bot's changes, newest first."""
        return self.make_page_response(self.get_queryset(), ChangeSerializer)

    @extend_schema(responses=RevisionSerializer(many=True))
    @action(detail=True, url_path="revisions")
    def list_revisions(self, request: Request, pk: int) -> Response:
        """List a change's revisions, one for each memory."""
        revisions = exclude_withdrawn_revisions(self.get_object().revisions.all())
        return self.make_page_response(revisions, RevisionSerializer)

    @extend_schema(request=ChangeReasonSerializer, responses=ChangeSerializer)
    @action(["post"], detail=True, url_path="undo")
    def undo_change(self, request: Request, pk: int) -> Response:
        """Undo a change, except on memories that have changed since."""
        original = self.get_object()
        change = self.make_change(self.validate_request(ChangeReasonSerializer).get("reason", ""))
        changes.undo_change(original, change)
        return Response(ChangeSerializer(change).data)
