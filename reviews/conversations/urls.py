"""Dashboard routes for conversations, runs and re-runs."""

from django.urls import include, path

from reviews.conversations.views import conversations as conversation_views
from reviews.conversations.views import exclusions as exclusion_views
from reviews.conversations.views import reruns as rerun_views
from reviews.conversations.views import runs as run_views

conversation_patterns = [
    path("", conversation_views.list_conversations, name="list"),
    path("reflect/", run_views.reflect_on_filtered_conversations, name="reflect-set"),
    path("cancel/", run_views.cancel_filtered_runs, name="cancel-set"),
    path("rerun/", run_views.rerun_filtered_conversations, name="rerun-set"),
    path("<int:pk>/", conversation_views.show_conversation, name="detail"),
    path("<int:pk>/reflect/", run_views.start_conversation_reflection, name="reflect"),
    path("<int:pk>/rerun/", run_views.rerun_conversation, name="rerun"),
    path("<int:pk>/exclude/", exclusion_views.exclude_conversation, name="exclude"),
    path("<int:pk>/keep/", exclusion_views.keep_conversation, name="keep"),
    path("messages/<int:pk>/", conversation_views.show_full_message, name="message"),
    path("runs/<int:pk>/", conversation_views.show_run, name="run"),
    path("runs/<int:pk>/retry/", run_views.retry_run, name="retry"),
    path("runs/<int:pk>/cancel/", run_views.cancel_run, name="cancel"),
    path("runs/<int:pk>/apply/", run_views.apply_preview_run, name="apply"),
]

rerun_patterns = [
    path("", rerun_views.list_reruns, name="list"),
    path("<int:pk>/", rerun_views.show_rerun, name="detail"),
    path("<int:pk>/progress/", rerun_views.show_rerun_progress, name="progress"),
    path("<int:pk>/apply/", rerun_views.apply_selected_proposals, name="apply"),
    path("<int:pk>/apply-all/", rerun_views.apply_all_proposals, name="apply-all"),
    path("<int:pk>/cancel/", rerun_views.request_rerun_cancellation, name="cancel"),
    path("<int:pk>/retry/", rerun_views.request_rerun_retry, name="retry"),
]

urlpatterns = [
    path("reruns/", include((rerun_patterns, "reruns"))),
    path("", include((conversation_patterns, "conversations"))),
]
