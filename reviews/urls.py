"""URL patterns of the dashboard."""

from django.urls import URLPattern, URLResolver, include, path

from reviews.bots.views import overview as overview_views
from reviews.navigation import show_sidebar_counts

# Every view under these patterns must be decorated with `require_bot_role`.
bot_urlpatterns: list[URLPattern | URLResolver] = [
    path("", overview_views.show_overview, name="overview"),
    path("first-steps/", overview_views.show_onboarding, name="first-steps"),
    path("first-steps/progress/", overview_views.show_onboarding_progress, name="first-steps-progress"),
    path("first-steps/key/", overview_views.create_onboarding_key, name="first-steps-key"),
    path("settings/", include("reviews.bots.urls")),
    path("counts/", show_sidebar_counts, name="sidebar-counts"),
    path("", include("reviews.curation.urls")),
    path("connect/", include("reviews.connect.urls")),
    path("", include("reviews.analytics.urls")),
    path("replays/", include("reviews.replay.urls")),
    path("alerts/", include("reviews.alerts.urls")),
    path("", include("reviews.users.urls")),
    path("imports/", include("reviews.imports.urls")),
    path("exports/", include("reviews.exports.urls")),
    path("conversations/", include("reviews.conversations.urls")),
    path("", include("reviews.cleanup.urls")),
    path("releases/", include("reviews.releases.urls")),
]

urlpatterns = [
    path("", overview_views.show_home, name="home"),
    path("", include("reviews.accounts.urls")),
    path("bots/new/", overview_views.add_bot, name="new-bot"),
    path("b/<slug:slug>/", include(bot_urlpatterns)),
]
