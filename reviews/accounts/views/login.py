"""Views for login, first-admin setup, accepting an invitation and setting a password."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from reviews.accounts import invitations, setup
from reviews.accounts.forms import ChangePasswordForm, LoginForm, NewOperatorForm, NewPasswordForm
from reviews.common.access import PageRequest
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.models import Operator


class LoginView(auth_views.LoginView):
    template_name = "accounts/login.html"
    form_class = LoginForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        """Add `is_setup_pending`, which is true while no operator exists, to the template context."""
        return super().get_context_data(is_setup_pending=not Operator.objects.exists(), **context)


@login_not_required
@never_cache
def create_first_admin(request: HttpRequest, token: str) -> HttpResponse:
    """Handle the setup form and log in the new superuser. Respond with 404 if `token` is not valid."""
    if not setup.is_setup_token_valid(token):
        return render(request, "accounts/setup_closed.html", status=404)
    form = NewOperatorForm(get_post_data(request))
    if not form.is_valid():
        return render_form(request, "accounts/setup.html", form)
    operator = form.save(commit=False)
    if not setup.save_first_admin(operator):
        return render(request, "accounts/setup_closed.html", status=404)
    _log_in_operator(request, operator)
    return redirect(settings.LOGIN_REDIRECT_URL)


@login_not_required
@never_cache
def join_bot(request: HttpRequest, token: str) -> HttpResponse:
    """Accept the invitation `token` as the logged-in operator or with a new account. Respond with 404 if invalid."""
    invitation = invitations.find_invitation(token)
    if not (invitation and invitation.bot):
        return render(request, "accounts/link_closed.html", status=404)
    if isinstance(request.user, Operator):
        if request.method != "POST":
            return render(request, "accounts/join.html", {"invitation": invitation})
        invitations.accept_invitation(invitation, request.user)
    else:
        form = NewOperatorForm(get_post_data(request))
        if not form.is_valid():
            return render_form(request, "accounts/join.html", form, invitation=invitation)
        invitations.accept_invitation(invitation, operator := form.save(commit=False))
        _log_in_operator(request, operator)
    return redirect("overview", invitation.bot.slug)


@login_not_required
@never_cache
def reset_password(request: HttpRequest, token: str) -> HttpResponse:
    """Set a new password through the reset link `token` and log in. Respond with 404 if it is not valid."""
    link = invitations.find_password_reset_link(token)
    if not (link and link.operator):
        return render(request, "accounts/link_closed.html", status=404)
    form = NewPasswordForm(link.operator, get_post_data(request))
    if not form.is_valid():
        return render_form(request, "accounts/reset.html", form)
    invitations.save_password(form.save(commit=False), link)
    _log_in_operator(request, link.operator)
    add_toast(request, _("Password changed. Other browsers have been logged out."))
    return redirect(settings.LOGIN_REDIRECT_URL)


def change_password(request: PageRequest) -> HttpResponse:
    """Change the logged-in operator's password, keeping only the current session valid."""
    form = ChangePasswordForm(request.user, get_post_data(request))
    if not form.is_valid():
        return render_form(request, "accounts/password.html", form)
    invitations.save_password(form.save(commit=False))
    auth.update_session_auth_hash(request, request.user)
    add_toast(request, _("Password changed. Other browsers have been logged out."))
    return redirect(settings.LOGIN_REDIRECT_URL)


def _log_in_operator(request: HttpRequest, operator: Operator) -> None:
    auth.login(request, operator, backend="django.contrib.auth.backends.ModelBackend")
