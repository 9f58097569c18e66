"""Response helpers for toasts, dialogs, forms and secrets that are shown once."""

from typing import Any

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event


def add_toast(request: HttpRequest, text: str, *, undo_url: str = "") -> None:
    """Queue a success message. If `undo_url` is given, it has an Undo button that posts there."""
    messages.success(request, text, extra_tags=undo_url)


def pop_pending_toasts(request: HttpRequest) -> list[dict[str, str]]:
    """Consume the queued messages and return them in the format that the toast script reads."""
    return [
        {"text": str(message), "level": message.level_tag, "undo": message.extra_tags or ""}
        for message in messages.get_messages(request)
    ]


def render_form(request: HttpRequest, template: str, form: BaseForm, **context: Any) -> HttpResponse:
    """Render `template` with `form`, with status 422 if the form has errors."""
    return render(request, template, {"form": form, **context}, status=422 if form.errors else 200)


def make_close_dialog_response(*events: str) -> HttpResponse:
    """Return a 204 response that triggers the client `events` and closes the dialog."""
    response = HttpResponse(status=204)
    for event in (*events, "close-dialog"):
        trigger_client_event(response, event, {"target": "body"})
    return response


def get_post_data(request: HttpRequest) -> Any:
    """Return `request.POST` for a POST, even if it is empty, and otherwise None to leave a form unbound."""
    return request.POST if request.method == "POST" else None


def render_secret_dialog(request: HttpRequest, title: str, secret: str, advice: str) -> HttpResponse:
    """Render a dialog that shows `secret` once. It does not redirect, so the session never stores it."""
    response = render(request, "common/secret.html", {"title": title, "secret": secret, "advice": advice})
    return trigger_client_event(response, "secret-issued", {"target": "body"})
