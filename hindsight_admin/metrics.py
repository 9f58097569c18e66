"""Prometheus metrics: request durations from the web processes, and job and queue counts from the database."""

import os
import time
from collections.abc import Callable, Iterator

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, F, QuerySet, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from procrastinate.contrib.django.models import ProcrastinateJob
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from memories.jobs import count_live_workers
from memories.models import DroppedTurns, Memory, Run, RunStatus, TokenUse

REQUEST_DURATION_SECONDS = Histogram(
    "hindsight_request_seconds",
    "Time taken to answer a request.",
    ["route", "status"],  # the route's pattern: a path would name users
    buckets=[0.005, 0.01, 0.02, 0.05, 0.1, 0.3, 1, 5, 30],
)


def make_request_timing_middleware(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Return middleware that records each request's duration, or `get_response` if `METRICS_KEY` is unset."""

    def time_request(request: HttpRequest) -> HttpResponse:
        started_at = time.perf_counter()
        response = get_response(request)
        route = request.resolver_match.route if request.resolver_match else "other"
        REQUEST_DURATION_SECONDS.labels(route, response.status_code).observe(time.perf_counter() - started_at)
        return response

    return time_request if settings.METRICS_KEY else get_response


class DatabaseMetricsCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        """Query and yield the metrics for workers, jobs, runs, the review queue, dropped turns and tokens."""
        yield GaugeMetricFamily("hindsight_workers", "Workers with a recent heartbeat.", count_live_workers())
        jobs = ProcrastinateJob.objects.values("status").annotate(value=Count("pk"))
        yield _build_metric_family(GaugeMetricFamily, "hindsight_jobs", "Jobs in the queue.", jobs, "status")
        slug = {"slug": F("bot__slug")}
        runs = Run.objects.exclude(status__in=[RunStatus.DONE, RunStatus.SKIPPED]).values("status", **slug)
        description = "Reflections that are waiting, queued or running, or that failed."
        yield _build_metric_family(
            GaugeMetricFamily,
            "hindsight_runs",
            description,
            runs.annotate(value=Count("pk")),
            "slug",
            "status",
        )
        pending = Memory.objects.awaiting_review().values(**slug).annotate(value=Count("pk"))
        yield _build_metric_family(
            GaugeMetricFamily, "hindsight_awaiting_review", "Memories in the review queue.", pending, "slug"
        )
        dropped = DroppedTurns.objects.values("reason", **slug).annotate(value=Sum("count"))
        description = "Turns dropped for lack of consent."
        yield _build_metric_family(
            CounterMetricFamily, "hindsight_dropped_turns", description, dropped, "slug", "reason"
        )
        tokens = TokenUse.objects.values("model", **slug).annotate(
            value=Sum(F("prompt_tokens") + F("completion_tokens"))
        )
        yield _build_metric_family(
            CounterMetricFamily, "hindsight_tokens", "Tokens spent.", tokens, "slug", "model"
        )


def _build_metric_family(
    family_class: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    description: str,
    rows: QuerySet,
    *labels: str,
) -> Metric:
    """Return a metric with one sample for each of `rows`, whose `value` is labelled by the columns `labels`."""
    family = family_class(name, description, labels=["bot" if label == "slug" else label for label in labels])
    for row in rows.order_by():
        family.add_metric([row[label] for label in labels], row["value"])
    return family


@login_not_required
@require_safe
def export_metrics(request: HttpRequest) -> HttpResponse:
    """Respond with the Prometheus metrics, or with 401 unless the bearer token is `METRICS_KEY`."""
    if not (
        settings.METRICS_KEY
        and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_KEY}")
    ):
        message = "Set HINDSIGHT_METRICS_KEY, and send it in the header Authorization: Bearer KEY."
        return JsonResponse({"code": "not_authenticated", "message": message}, status=401)
    registry = CollectorRegistry()
    registry.register(DatabaseMetricsCollector())
    registry.register(
        MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else REQUEST_DURATION_SECONDS
    )
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
