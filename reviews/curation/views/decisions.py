"""Views that approve, reject, edit or expire one memory, and undo a change."""

from collections.abc import Callable

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from memories import changes
from memories.exceptions import DomainError, StaleVersionError
from memories.models import Change, Memory
from reviews.common.access import BotRequest, require_curator
from reviews.common.forms import validate_form
from reviews.common.responses import get_post_data, render_form
from reviews.curation.forms import (
    MemoryContentForm,
    MemoryDecisionForm,
    get_memory_form_class,
)
from reviews.curation.responses import (
    get_editable_memory,
    make_change_response,
    make_operator_change,
    make_stale_response,
)

DecisionFunction = Callable[[QuerySet[Memory], Change], int]


def handle_memory_decision(
    request: BotRequest, pk: int, decision: DecisionFunction, success_message: str
) -> HttpResponse:
    """Apply `decision` to the memory `pk` at the posted version. Respond with 409 if that is outdated."""
    get_editable_memory(request, pk)
    data = validate_form(MemoryDecisionForm(request.POST))
    change = make_operator_change(request, data["reason"])
    try:
        decision(Memory.objects.with_versions({pk: data["version"]}), change)
    except StaleVersionError as error:
        return make_stale_response(request, error, pk)
    return make_change_response(request, change, success_message, extra_memory_ids=[pk])


@require_curator
@require_POST
def approve_memory(request: BotRequest, pk: int) -> HttpResponse:
    return handle_memory_decision(request, pk, changes.approve_memories, _("Approved."))


@require_curator
def reject_memory(request: BotRequest, pk: int) -> HttpResponse:
    """Render the reason dialog on GET; reject the memory `pk` on POST."""
    if request.method != "POST":
        memory = get_editable_memory(request, pk)
        form = MemoryDecisionForm(initial={"version": memory.version})
        return render_form(request, "curation/memories/reject.html", form, memory=memory)
    return handle_memory_decision(
        request, pk, changes.reject_memories, _("Rejected. The bot will not use it.")
    )


@require_curator
@require_POST
def complete_follow_up(request: BotRequest, pk: int) -> HttpResponse:
    """Mark the follow-up `pk` as done by expiring it."""
    return handle_memory_decision(request, pk, changes.expire_memories, _("Marked as done."))


@require_curator
def submit_memory_edit(request: BotRequest, pk: int) -> HttpResponse:
    """Render the edit form of the memory `pk`, or save its changed fields on a valid POST."""
    memory = get_editable_memory(request, pk)
    form = get_memory_form_class(memory)(get_post_data(request), memory=memory)
    if form.is_valid():
        try:
            return _save_memory_edit(request, memory, form)
        except StaleVersionError:
            return _render_stale_edit_form(request, pk)
        except DomainError as error:
            form.add_domain_error(error)
    return render_form(request, "curation/memories/edit.html", form, memory=memory)


def _save_memory_edit(request: BotRequest, memory: Memory, form: MemoryContentForm) -> HttpResponse:
    """Save the changed fields of the valid `form`, and approve `memory` if the POST has `approve`."""
    change = make_operator_change(request, form.cleaned_data["reason"])
    target = Memory.objects.with_versions({memory.pk: form.cleaned_data["version"]})
    values, should_approve = form.get_memory_values(only_changed=True), "approve" in request.POST
    if values:
        changes.edit_memories(target, change, and_approve=should_approve, **values)
        return make_change_response(
            request,
            change,
            _("Saved and approved.") if should_approve else _("Saved."),
            extra_memory_ids=[memory.pk],
        )
    if should_approve:
        changes.approve_memories(target, change)
        return make_change_response(request, change, _("Approved."))
    messages.info(request, _("Nothing was changed."))
    return trigger_client_event(HttpResponse(), "close-dialog", {"target": "body"})


def _render_stale_edit_form(request: BotRequest, pk: int) -> HttpResponse:
    """Render the posted values beside the current memory, with status 409.

    The form gets the current version, so that submitting it again overwrites the concurrent edit.
    """
    memory = get_editable_memory(request, pk)
    post_data = request.POST.copy()
    post_data["version"] = str(memory.version)
    context = {
        "form": get_memory_form_class(memory)(post_data, memory=memory),
        "memory": memory,
        "is_stale": True,
    }
    return render(request, "curation/memories/edit.html", context, status=409)


@require_curator
@require_POST
def submit_change_undo(request: BotRequest, pk: int) -> HttpResponse:
    """Undo the change `pk`, skipping memories that were changed again after it."""
    original = get_object_or_404(request.bot.changes, pk=pk)
    change = make_operator_change(request)
    try:
        restored_count = changes.undo_change(original, change)
    except StaleVersionError:
        raise StaleVersionError(
            _("This cannot be undone any more: it has been changed again since.")
        ) from None
    if skipped_count := original.revisions.count() - restored_count:
        text = _("Undone, except for %(count)s that had been changed again since.") % {"count": skipped_count}
        return make_change_response(request, change, text)
    return make_change_response(request, change, _("Undone."))
