"""URL patterns of the cleanup pages."""

from django.urls import path

from reviews.cleanup.views import bulk_actions as bulk_action_views
from reviews.cleanup.views import scans as scan_views

app_name = "cleanup"
urlpatterns = [
    path("cleanup/", scan_views.show_scan_summary, name="home"),
    path("cleanup/scan/", scan_views.request_scan, name="scan"),
    path("cleanup/findings/<slug:rule>/", scan_views.list_findings, name="findings"),
    path("cleanup/findings/<slug:rule>/dismiss/", scan_views.dismiss_selected_findings, name="dismiss"),
    path("cleanup/preview/", bulk_action_views.show_bulk_preview, name="preview"),
    path("cleanup/actions/", bulk_action_views.list_bulk_actions, name="actions"),
    path("cleanup/actions/<int:pk>/", bulk_action_views.show_bulk_action, name="action"),
    path("cleanup/actions/<int:pk>/apply/", bulk_action_views.confirm_bulk_action, name="apply"),
    path("cleanup/actions/<int:pk>/cancel/", bulk_action_views.request_bulk_cancellation, name="cancel"),
    path("cleanup/actions/<int:pk>/undo/", bulk_action_views.request_bulk_undo, name="undo"),
    path("cleanup/saved/", bulk_action_views.list_saved_cleanups, name="saved"),
    path("cleanup/saved/new/", bulk_action_views.create_saved_cleanup, name="save"),
    path("cleanup/saved/<int:pk>/run/", bulk_action_views.show_saved_cleanup_preview, name="run-saved"),
    path("cleanup/saved/<int:pk>/delete/", bulk_action_views.delete_saved_cleanup, name="delete-saved"),
    path("memories/<int:pk>/served/", scan_views.show_serving_report, name="trace"),
    path("memories/<int:pk>/served.csv", scan_views.download_serving_report, name="trace-download"),
]
