"""URL routes of a bot's settings pages."""

from django.urls import path

from reviews.accounts.views import operators as operator_views
from reviews.bots.views import settings as settings_views

app_name = "settings"
urlpatterns = [
    path("", settings_views.edit_bot_settings, name="general"),
    path("keys/", settings_views.list_api_keys, name="keys"),
    path("keys/new/", settings_views.create_api_key, name="new-key"),
    path("keys/<int:pk>/revoke/", settings_views.revoke_api_key, name="revoke-key"),
    path("models/", settings_views.show_model_status, name="models"),
    path("models/chat/test/", settings_views.run_chat_model_probe, name="try-chat-model"),
    path("models/embedder/test/", settings_views.run_embedder_probe, name="try-embedder"),
    path("operators/", operator_views.list_operators, name="operators"),
    path("operators/<int:pk>/role/", operator_views.change_operator_role, name="set-role"),
    path("operators/<int:pk>/remove/", operator_views.remove_operator, name="remove-operator"),
    path("operators/<int:pk>/reset/", operator_views.reset_member_password, name="reset-operator"),
    path("operators/invite/", operator_views.invite_operator, name="invite"),
    path(
        "operators/invitations/<int:pk>/revoke/", operator_views.revoke_invitation, name="revoke-invitation"
    ),
]
