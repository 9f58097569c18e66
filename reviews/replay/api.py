"""The admin API viewset for replays."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from reviews.common.api import AdminViewSet
from reviews.common.pagination import PAGE_SIZE
from reviews.models import Replay
from reviews.replay import runner
from reviews.replay.results import compute_replay_results, get_visible_trials, serialize_trial
from reviews.replay.serializers import ReplayCreateSerializer, ReplayDetailSerializer, ReplaySerializer


class ReplayViewSet(AdminViewSet):
    default_page_size = PAGE_SIZE

    def get_queryset(self) -> QuerySet[Replay]:
        return self.bot.replays.select_related("release")

    @extend_schema(operation_id="replays_list", responses=ReplaySerializer(many=True))
    def list(self, request: Request) -> Response:
        """List replays, newest first."""
        results = compute_replay_results(self.paginate_queryset(self.get_queryset()) or [])
        return self.get_paginated_response([result.as_json() for result in results])

    @extend_schema(request=ReplayCreateSerializer, responses={202: ReplaySerializer})
    def create(self, request: Request) -> Response:
        """Start a replay."""
        data = self.validate_request(ReplayCreateSerializer)
        replay = runner.start_replay(
            self.bot, self.actor, release=data.get("release"), instructions=data["instructions"]
        )
        return Response(compute_replay_results([replay])[0].as_json(), status=202)

    @extend_schema(responses=ReplayDetailSerializer)
    def retrieve(self, request: Request, pk: int) -> Response:
        """Get a replay and its finished trials."""
        replay = self.get_object()
        trials = get_visible_trials(replay).filter(done=True).order_by("pk").prefetch_related("answers")
        summary = compute_replay_results([replay])[0].as_json()
        return Response(summary | {"trials": [serialize_trial(trial) for trial in trials]})
