"""Admin API viewsets for the analytics reports."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from memories.models import IssueType, Memory
from reviews.analytics import effect, issues, scenarios
from reviews.analytics.digest import build_weekly_digest, parse_week_query
from reviews.analytics.figures import Figure, serialize_cell
from reviews.analytics.health import build_health_report
from reviews.analytics.periods import Period, parse_period_query
from reviews.analytics.serializers import (
    CardEffectReportSerializer,
    CardEffectRowSerializer,
    HealthReportSerializer,
    IssueSummarySerializer,
    IssueTypeReportSerializer,
    KnowledgeGapReportSerializer,
    WeeklyDigestSerializer,
)
from reviews.common.api import AdminViewSet
from reviews.common.pagination import PAGE_SIZE
from reviews.curation import queries as curation_queries

PERIOD_PARAMETERS = [
    OpenApiParameter("days", int, description="The number of days up to `last`. 84 unless `first` is given."),
    OpenApiParameter("first", OpenApiTypes.DATE),
    OpenApiParameter("last", OpenApiTypes.DATE, description="Defaults to today in the bot's time zone."),
]
WEEK_PARAMETER = OpenApiParameter("week", OpenApiTypes.DATE, description="Any day of the week.")


class BaseAnalyticsViewSet(AdminViewSet):
    def get_period(self) -> Period:
        """Return the date range selected by the request's `first`, `last` and `days` parameters."""
        return parse_period_query(self.bot, self.request.query_params)

    def make_report_response(
        self, period: Period, figures: dict[str, Figure] | None = None, **fields: Any
    ) -> Response:
        """Respond with `period`, the top-level `fields`, and `figures` if there are any."""
        body = {
            "period": {"first": period.first, "last": period.last, "time_zone": self.bot.time_zone},
            **fields,
        }
        if figures:
            body["figures"] = {key: figure.as_json() for key, figure in figures.items()}
        return Response(body)


class IssueViewSet(BaseAnalyticsViewSet):
    pagination_class = None
    lookup_url_kwarg = "issue_type"
    lookup_value_converter = "slug"

    @extend_schema(
        operation_id="analytics_issues", parameters=PERIOD_PARAMETERS, responses=IssueSummarySerializer
    )
    def list(self, request: Request) -> Response:
        """Count issues by type.

        Returns the pending and active cards by issue type, and cards, occurrences and their rate over time.
        """
        period = self.get_period()
        by_type = {name: count.value for name, count in issues.count_cards_by_issue_type(self.bot).items()}
        return self.make_report_response(
            period, issues.build_issue_figures(self.bot, period), by_type=by_type
        )

    @extend_schema(
        operation_id="analytics_issue_type", parameters=PERIOD_PARAMETERS, responses=IssueTypeReportSerializer
    )
    def retrieve(self, request: Request, issue_type: str) -> Response:
        """Get one issue type's figures over time, and its recurring scenarios."""
        if issue_type not in IssueType.values:
            raise Http404
        period = self.get_period()
        recurring = scenarios.find_recurring_scenarios(self.bot, period, [issue_type])
        figures = issues.build_issue_figures(self.bot, period, issue_type)
        return self.make_report_response(
            period, figures, scenarios=[scenario.as_json() for scenario in recurring]
        )


class CardEffectViewSet(BaseAnalyticsViewSet):
    ordering = curation_queries.MOST_SEEN_ORDERING
    default_page_size = PAGE_SIZE

    def get_queryset(self) -> QuerySet[Memory]:
        return self.bot.memories.cards()

    @extend_schema(operation_id="analytics_cards", responses=CardEffectRowSerializer(many=True))
    def list(self, request: Request) -> Response:
        """Compare each active card before and after its approval, the most often seen first."""
        cards = self.paginate_queryset(curation_queries.get_active_cards(self.bot)) or []
        table = effect.build_effect_table(self.bot, effect.compute_card_effects(self.bot, cards))
        return self.get_paginated_response(table.as_json()["rows"])

    @extend_schema(
        operation_id="analytics_card", parameters=PERIOD_PARAMETERS, responses=CardEffectReportSerializer
    )
    def retrieve(self, request: Request, pk: int) -> Response:
        """Compare one card before and after its approval; 404 if it was never active."""
        period = self.get_period()
        effects = effect.compute_card_effects(self.bot, [self.get_object()])
        if not effects:
            raise Http404
        summary = effect.build_effect_table(self.bot, effects).as_json()["rows"][0]["values"]
        figures = effect.build_card_figures(self.bot, period, effects[0])
        return self.make_report_response(period, figures, in_service_since=effects[0].activated_at, **summary)


class ReportViewSet(BaseAnalyticsViewSet):
    @extend_schema(
        operation_id="analytics_gaps", parameters=PERIOD_PARAMETERS, responses=KnowledgeGapReportSerializer
    )
    @action(detail=False, url_path="gaps")
    def list_gaps(self, request: Request) -> Response:
        """List knowledge gaps: groups of mistakes that indicate a missing or wrong document."""
        period = self.get_period()
        gaps = scenarios.find_recurring_scenarios(self.bot, period, scenarios.KNOWLEDGE_GAP_ISSUE_TYPES)
        return self.make_report_response(period, gaps=[gap.as_json() for gap in gaps])

    @extend_schema(
        operation_id="analytics_health", parameters=PERIOD_PARAMETERS, responses=HealthReportSerializer
    )
    @action(detail=False, url_path="health")
    def get_health(self, request: Request) -> Response:
        """Get the figures for confidence, approval, backlog, consent, run outcomes and tokens."""
        period = self.get_period()
        report = build_health_report(self.bot, period)
        totals = {name: serialize_cell(total) for name, total in report.totals.items()}
        return self.make_report_response(
            period, report.figures, **totals, suggested_threshold=report.suggested_threshold
        )

    @extend_schema(
        operation_id="analytics_digest", parameters=[WEEK_PARAMETER], responses=WeeklyDigestSerializer
    )
    @action(detail=False, url_path="digest")
    def get_digest(self, request: Request) -> Response:
        """Get a week's open actions, new lessons and conclusions."""
        week = parse_week_query(self.bot, request.query_params)
        return self.make_report_response(week, **build_weekly_digest(self.bot, week).as_json())
