"""URL patterns of the release pages."""

from django.urls import path

from reviews.releases import views

app_name = "releases"
urlpatterns = [
    path("", views.show_release_checklist, name="next"),
    path("changes/", views.show_unreleased_changes, name="coming"),
    path("past/", views.list_releases, name="list"),
    path("new/", views.add_release, name="create"),
    path("<int:pk>/", views.show_release, name="detail"),
    path("<int:pk>/report/", views.download_release_report, name="report"),
    path("<int:pk>/rollback/", views.confirm_rollback, name="rollback"),
    path("checks/", views.list_recall_checks, name="checks"),
    path("checks/new/", views.add_phrase_recall_check, name="check-phrase"),
    path("checks/memory/<int:pk>/", views.add_memory_recall_check, name="check-memory"),
    path("checks/<int:pk>/delete/", views.delete_recall_check, name="delete-check"),
]
