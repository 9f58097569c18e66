"""Responses for views that add or change memories: toasts, undo buttons and row refresh events."""

from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh, reswap, trigger_client_event

from memories import changes
from memories.exceptions import DomainError, StaleVersionError
from memories.models import Action, Change, Memory
from reviews.common.access import BotRequest
from reviews.common.responses import add_toast, make_close_dialog_response, render_form
from reviews.curation.forms import MemoryContentForm
from reviews.curation.services import check_not_forgotten

MAX_ROWS_REFRESHED = 30


def get_editable_memory(request: BotRequest, pk: int) -> Memory:
    """Return the memory `pk`. Raise Http404 if its user withdrew consent, and ConflictError if it is forgotten."""
    return check_not_forgotten(get_object_or_404(request.bot.memories.reviewable(), pk=pk))


def make_operator_change(request: BotRequest, reason: str = "") -> Change:
    """Return an unsaved Change for the request's bot and operator."""
    return Change(bot=request.bot, actor=request.actor, reason=reason)


def add_undo_toast(request: BotRequest, change: Change, text: str) -> None:
    """Queue the toast `text` with an Undo button for `change`, unless that is a purge or an undo."""
    is_irreversible = change.action in (Action.PURGE, Action.UNDO)
    add_toast(
        request,
        text,
        undo_url="" if is_irreversible else reverse("memory:undo", args=[request.bot.slug, change.pk]),
    )


def make_change_response(
    request: BotRequest, change: Change, text: str, *, extra_memory_ids: Iterable[int] = ()
) -> HttpResponse:
    """Return a response that shows the toast `text` and refreshes the rows that `change` revised.

    The rows of `extra_memory_ids` are refreshed too. Above MAX_ROWS_REFRESHED revisions, the page is
    reloaded.
    """
    add_undo_toast(request, change, text)
    changed_ids = list(change.revisions.values_list("memory", flat=True)[: MAX_ROWS_REFRESHED + 1])
    if len(changed_ids) > MAX_ROWS_REFRESHED:
        return HttpResponseClientRefresh()
    return _trigger_row_refresh(make_close_dialog_response(), [*extra_memory_ids, *changed_ids])


def make_stale_response(request: BotRequest, error: StaleVersionError, *ids: int) -> HttpResponse:
    """Return a 409 response that shows `error` as a warning and refreshes the memory rows `ids`."""
    messages.warning(request, str(error))
    response = make_close_dialog_response()
    response.status_code = 409
    return _trigger_row_refresh(reswap(response, "none"), ids)


def _trigger_row_refresh(response: HttpResponse, ids: Iterable[int]) -> HttpResponse:
    """Add the htmx event `memories-changed` for the memory `ids` to `response`, and return it."""
    detail = {"ids": list(dict.fromkeys(ids)), "target": "body"}
    return trigger_client_event(response, "memories-changed", detail)


def handle_new_memory_form(
    request: BotRequest, form: MemoryContentForm, template: str, success_url: str, **fixed_values: object
) -> HttpResponse:
    """Create a memory from a valid `form` and `fixed_values`, and redirect to `success_url`.

    Render `template` instead if the form is unbound or invalid, or if the memory is rejected.
    """
    if form.is_valid():
        change = make_operator_change(request)
        try:
            changes.create_memories([Memory(**fixed_values, **form.get_memory_values())], change)
        except DomainError as error:
            form.add_domain_error(error)
        else:
            add_undo_toast(request, change, _("Added. The bot can use it now."))
            return redirect(success_url)
    return render_form(request, template, form)
