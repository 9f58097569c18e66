"""Middleware for dashboard pages: htmx responses, error pages and request body limits."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render, resolve_url
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect, reswap, trigger_client_event

from memories import limits
from memories.exceptions import DomainError, LimitExceededError
from reviews.common.access import PageRequest, ViewFunction
from reviews.common.errors import format_domain_error
from reviews.common.responses import pop_pending_toasts

MULTIPART_OVERHEAD_BYTES = 10_000  # allowance for the boundaries and fields that accompany a file


class HtmxResponseMiddleware:
    """Adapts redirects, messages and DomainError to htmx, and disables caching of bot pages."""

    def __init__(self, get_response: Callable[[PageRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: PageRequest) -> HttpResponse:
        """Disable caching of a bot's pages. For htmx, convert redirects and attach the pending toasts."""
        response = self.get_response(request)
        if hasattr(request, "role"):
            # User text must not remain in the browser's cache after a purge or a logout.
            add_never_cache_headers(response)
        if not request.htmx or "HX-Redirect" in response or "HX-Refresh" in response:
            return response
        if isinstance(response, HttpResponseRedirect):
            return self._make_client_redirect(request, response)
        if toasts := pop_pending_toasts(request):
            trigger_client_event(response, "toasts", {"items": toasts, "target": "body"})
        return response

    def _make_client_redirect(self, request: PageRequest, response: HttpResponseRedirect) -> HttpResponse:
        """Convert `response` to an HX-Redirect, or a login redirect to a 401 with the event `login-expired`."""
        if request.user.is_authenticated or urlsplit(response.url).path != resolve_url(settings.LOGIN_URL):
            return HttpResponseClientRedirect(response.url)
        # Return to the page's URL after login, not the fragment's. static/js/drafts.js saves the input.
        page_url = urlsplit(request.htmx.current_url or "/")._replace(scheme="", netloc="").geturl()
        event_detail = {"url": redirect_to_login(page_url).url, "target": "body"}
        return trigger_client_event(HttpResponse(status=401), "login-expired", event_detail)

    def process_exception(self, request: PageRequest, error: Exception) -> HttpResponse | None:
        """Return an error response for a DomainError, and None for any other `error`."""
        return make_domain_error_response(request, error) if isinstance(error, DomainError) else None


def make_domain_error_response(request: PageRequest, error: DomainError) -> HttpResponse:
    """Return an error page with `error.status`, or for htmx an empty response with an error toast."""
    if not request.htmx:
        return render(request, "common/refused.html", {"error": error}, status=error.status)
    messages.error(request, format_domain_error(error))
    return reswap(HttpResponse(status=error.status), "none")


def allow_large_uploads(view: ViewFunction) -> ViewFunction:
    """Raise the body limit of the bot view `view` to MAX_UPLOAD_BYTES for operators who may access it."""
    view.allows_large_uploads = True  # type: ignore[attr-defined]
    return view


def make_upload_limit_error() -> LimitExceededError:
    return LimitExceededError(
        _("An upload is at most %(limit)s GB.") % {"limit": limits.MAX_UPLOAD_BYTES // 2**30}
    )


class BodyLimitMiddleware(MiddlewareMixin):
    """Rejects a request by its Content-Length. Must precede CsrfViewMiddleware, which reads the body."""

    def process_view(
        self, request: PageRequest, view: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        """Return an error response if Content-Length exceeds the limit for `view`, and otherwise None.

        CSRF-exempt views are not checked. `allow_large_uploads` raises the limit for authorized operators.
        """
        content_length, max_bytes = (
            request.META.get("CONTENT_LENGTH", ""),
            settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        )
        body_bytes = int(content_length) if content_length.isdecimal() else 0
        # API views are CSRF-exempt, and return their own JSON error before they read the body.
        if body_bytes <= max_bytes or getattr(view, "csrf_exempt", False):
            return None
        if not (
            getattr(view, "allows_large_uploads", False) and _can_access_view(request, view, kwargs["slug"])
        ):
            error = LimitExceededError(
                _("A request is at most %(limit)s MB.") % {"limit": max_bytes // 2**20}
            )
            return make_domain_error_response(request, error)
        return (
            make_domain_error_response(request, make_upload_limit_error())
            if body_bytes > limits.MAX_UPLOAD_BYTES + MULTIPART_OVERHEAD_BYTES
            else None
        )


def _can_access_view(request: PageRequest, view: Any, slug: str) -> bool:
    """Return whether the request's operator has `view.required_role` in the bot named `slug`."""
    bot = request.user.is_authenticated and request.user.get_accessible_bots().filter(slug=slug).first()
    role = request.user.get_role(bot) if bot else None
    return role is not None and role >= view.required_role
