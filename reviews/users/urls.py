"""Dashboard routes for user profiles, consent, export and erasure."""

from django.urls import include, path

from reviews.users.views import privacy as privacy_views
from reviews.users.views import profile as profile_views

user_patterns = [
    path("", profile_views.list_users, name="list"),
    path("<int:pk>/", profile_views.show_user_profile, name="profile"),
    path("<int:pk>/timeline/", profile_views.show_user_timeline, name="timeline"),
    path("<int:pk>/block/", profile_views.preview_memory_block, name="block"),
    path("<int:pk>/facts/new/", profile_views.add_fact, name="add-fact"),
    path("<int:pk>/consent/grant/", profile_views.grant_consent, name="grant"),
    path("<int:pk>/consent/withdraw/", profile_views.withdraw_consent, name="withdraw"),
]

privacy_patterns = [
    path("users/<int:pk>/export/", privacy_views.download_user_data, name="export"),
    path("users/<int:pk>/erase/", privacy_views.confirm_user_erasure, name="erase"),
    path("cleanup/erasures/", privacy_views.list_erasure_receipts, name="receipts"),
]

urlpatterns = [
    path("users/", include((user_patterns, "users"))),
    path("", include((privacy_patterns, "privacy"))),
]
