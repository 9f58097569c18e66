"""URL routes of the analytics pages and the weekly digest."""

from django.urls import path

from reviews.analytics.views import reports as report_views
from reviews.analytics.views import rows as row_views

app_name = "analytics"
urlpatterns = [
    path("analytics/", report_views.list_issue_types, name="issues"),
    path("analytics/types/<slug:issue_type>/", report_views.show_issue_type, name="type"),
    path("analytics/gaps/", report_views.list_knowledge_gaps, name="gaps"),
    path("analytics/cards/", report_views.list_card_effects, name="cards"),
    path("analytics/cards/<int:pk>/", report_views.show_card_effect, name="card"),
    path("analytics/health/", report_views.show_health_report, name="health"),
    path("analytics/rows/<slug:metric_name>/", row_views.list_metric_rows, name="rows"),
    path("digest/", report_views.show_weekly_digest, name="digest"),
]
