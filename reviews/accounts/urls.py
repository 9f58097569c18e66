"""URL routes for login, one-time links, passwords and installation-wide accounts."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.i18n import set_language

from reviews.accounts.views import login as login_views
from reviews.accounts.views import operators as operator_views

urlpatterns = [
    path("login/", login_views.LoginView.as_view(), name="login"),
    path("logout/", login_not_required(LogoutView.as_view(next_page="login")), name="logout"),
    path("setup/<str:token>/", login_views.create_first_admin, name="setup"),
    path("join/<str:token>/", login_views.join_bot, name="join"),
    path("reset/<str:token>/", login_views.reset_password, name="reset"),
    path("password/", login_views.change_password, name="change-password"),
    path("accounts/", operator_views.list_accounts, name="accounts"),
    path("accounts/<int:pk>/standing/", operator_views.update_account_flags, name="account-standing"),
    path("accounts/<int:pk>/reset/", operator_views.reset_account_password, name="account-reset"),
    path("language/", login_not_required(set_language), name="set-language"),
]
