"""URL routes of the Connect page."""

from django.urls import path

from reviews.connect.forms import DifyApiForm, DifyDatabaseForm
from reviews.connect.views import pull as pull_views
from reviews.connect.views import tabs as tab_views

app_name = "connect"
urlpatterns = [
    path("", tab_views.show_chatflow_tab, name="page"),
    path("knowledge/", tab_views.show_knowledge_tab, name="knowledge"),
    path("tools/", tab_views.show_tools_tab, name="tools"),
    path("code/", tab_views.show_code_tab, name="code"),
    path("last-calls/", tab_views.show_last_calls, name="last-calls"),
    path("chatflow.yml", tab_views.download_chatflow, name="chatflow-file"),
    path("tools.json", tab_views.download_tool_schema, name="tools-file"),
    path("pull/", pull_views.show_pull_status, name="pull"),
    path(
        "pull/database/", pull_views.link_dify_source, {"form_class": DifyDatabaseForm}, name="link-database"
    ),
    path("pull/service/", pull_views.link_dify_source, {"form_class": DifyApiForm}, name="link-service"),
    path("pull/now/", pull_views.start_manual_pull, name="pull-now"),
    path("pull/unlink/", pull_views.unlink_dify_source, name="unlink"),
]
