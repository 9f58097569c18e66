"""Routes under /api/v1 for the admin API and the API reference."""

from django.urls import path
from rest_framework.routers import SimpleRouter

from reviews.analytics import api as analytics_api
from reviews.api import reference
from reviews.cleanup import api as cleanup_api
from reviews.conversations import api as conversations_api
from reviews.curation import api as curation_api
from reviews.releases import api as releases_api
from reviews.replay import api as replay_api
from reviews.users import api as users_api

router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("memories", curation_api.MemoryViewSet, "api-memory")
router.register("changes", curation_api.ChangeViewSet, "api-change")
router.register("reruns", conversations_api.RerunViewSet, "api-rerun")
router.register("findings", cleanup_api.FindingViewSet, "api-finding")
router.register("bulk-actions", cleanup_api.BulkActionViewSet, "api-bulk-action")
router.register("cleanups", cleanup_api.SavedCleanupViewSet, "api-cleanup")
router.register("releases", releases_api.ReleaseViewSet, "api-release")
router.register("recall-checks", releases_api.RecallCheckViewSet, "api-recall-check")
router.register("replays", replay_api.ReplayViewSet, "api-replay")
router.register("analytics", analytics_api.ReportViewSet, "api-report")
router.register("analytics/issues", analytics_api.IssueViewSet, "api-issue")
router.register("analytics/cards", analytics_api.CardEffectViewSet, "api-card-effect")

urlpatterns = [
    *router.urls,
    path("memories/<int:pk>/servings", cleanup_api.MemoryServingListView.as_view()),
    path("scan", cleanup_api.ScanView.as_view()),
    path("release-check", releases_api.ReleaseChecklistView.as_view()),
    # Not under users/, where any suffix may be part of the id.
    path("user-exports/<text:user_id>", users_api.UserExportView.as_view()),
    path("openapi.json", reference.serve_openapi_document, name="openapi"),
    path("docs", reference.show_api_docs, name="api-docs"),
]
