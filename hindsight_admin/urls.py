"""The root URL configuration."""

from django.urls import include, path

from hindsight_admin.health import check_liveness, check_readiness
from hindsight_admin.metrics import export_metrics
from memories.api.base import respond_not_found
from memories.api.views.reflections import UserProfileView

urlpatterns = [
    path("healthz", check_liveness, name="healthz"),
    path("readyz", check_readiness, name="readyz"),
    path("metrics", export_metrics, name="metrics"),
    path("api/v1/", include("memories.api.urls")),
    path("api/v1/", include("reviews.api.urls")),
    path("memory/<text:user_id>", UserProfileView.as_view()),
    path("api/v1/<text:rest>", respond_not_found),
    path("", include("reviews.urls")),
]
