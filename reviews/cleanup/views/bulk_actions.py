"""Pages that preview, apply, monitor and undo bulk actions, and manage saved cleanups."""

from django.db.models import Max, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from memories.exceptions import DomainError
from reviews.cleanup import bulk_apply, bulk_preview, descriptions, filters, saved_cleanups
from reviews.cleanup.forms import (
    BulkApplyForm,
    BulkPurgeForm,
    BulkVerbForm,
    SavedCleanupNameForm,
    make_confirmation_form,
)
from reviews.cleanup.visibility import get_visible_memories
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.curation.queries import annotate_for_display
from reviews.models import BulkAction, BulkVerb

MAX_SKIPPED_SHOWN = 50


@require_curator
@require_POST
def show_bulk_preview(request: BotRequest) -> HttpResponse:
    """Store a preview of the posted bulk action on the selected memories, and render its confirmation dialog."""
    form = BulkVerbForm(request.POST)
    data = validate_form(form)
    verb, options = form.get_verb_and_options()
    selected = form.get_selected_memories(request.bot)
    rule = filters.get_finding_rule(data["filter"]) if data["everything"] else ""
    action = bulk_preview.preview_bulk_action(
        request.bot, selected, verb, actor=request.actor, options=options, rule=rule
    )
    context: dict[str, object] = {}
    if not data["everything"]:
        context["stale_count"] = len(data["memory"]) - selected.count()
    elif verb != BulkVerb.MERGE:
        context["save_query"] = urlencode(
            {"verb": data["verb"], "filter": urlencode(data["filter"], doseq=True)}
        )
    filter_chips = descriptions.format_filter_chips(data["filter"]) if data["everything"] else []
    return _render_preview_dialog(
        request, action, make_confirmation_form(None, action), filter_chips=filter_chips, **context
    )


def _render_preview_dialog(
    request: BotRequest, action: BulkAction, form: BulkApplyForm | BulkPurgeForm, **context: object
) -> HttpResponse:
    """Render the dialog that shows a sample of `action` and its confirmation `form`."""
    form.initial = {"keep_quotes": not action.options.get("blank_quotes", True)}
    context |= {
        "action": action,
        "title": descriptions.format_bulk_confirmation(action),
        "sample": bulk_preview.get_preview_sample(action),
    }
    return render_form(request, "cleanup/preview.html", form, **context)


@require_curator
@require_POST
def confirm_bulk_action(request: BotRequest, pk: int) -> HttpResponse:
    """Apply the previewed action `pk`, or render its dialog again if the confirmation is invalid."""
    action = get_object_or_404(request.bot.bulk_actions, pk=pk)
    form = make_confirmation_form(request.POST, action)
    if not form.is_valid():
        return _render_preview_dialog(request, action, form)
    data = form.cleaned_data
    if action.verb == BulkVerb.PURGE:
        action.options["blank_quotes"] = not data["keep_quotes"]
    return _make_outcome_response(
        request,
        bulk_apply.apply_bulk_action(
            action, actor=request.actor, reason=data["reason"], count=data.get("count")
        ),
    )


@require_curator
@require_POST
def request_bulk_undo(request: BotRequest, pk: int) -> HttpResponse:
    """Start the undo of action `pk`."""
    return _make_outcome_response(
        request,
        bulk_apply.undo_bulk_action(get_object_or_404(request.bot.bulk_actions, pk=pk), actor=request.actor),
    )


def _make_outcome_response(request: BotRequest, action: BulkAction) -> HttpResponse:
    """Return a page refresh with a success toast if `action` fully succeeded, or else a redirect to its page.

    It redirects if the action is not done, skipped a memory, is a re-run, or is a purge that left related
    data.
    """
    if (
        action.state != BulkAction.State.DONE
        or action.skipped
        or action.summary.get("remaining")
        or action.verb == BulkVerb.RERUN
    ):
        return redirect("cleanup:action", request.bot.slug, action.pk)
    undo_url = reverse("cleanup:undo", args=[request.bot.slug, action.pk]) if action.can_undo else ""
    add_toast(request, descriptions.format_bulk_outcome(action), undo_url=undo_url)
    return HttpResponseClientRefresh()


@require_curator
@require_POST
def request_bulk_cancellation(request: BotRequest, pk: int) -> HttpResponse:
    """Cancel action `pk` and redirect to its page."""
    bulk_apply.cancel_bulk_action(get_object_or_404(_get_started_actions(request), pk=pk))
    return redirect("cleanup:action", request.bot.slug, pk)


def _get_started_actions(request: BotRequest) -> QuerySet[BulkAction]:
    """Return the bot's bulk actions, except unapplied previews."""
    return request.bot.bulk_actions.exclude(state=BulkAction.State.PREVIEWED).select_related(
        "cleanup", "change", "undone_by"
    )


@require_viewer
def list_bulk_actions(request: BotRequest) -> HttpResponse:
    return render(
        request, "cleanup/actions.html", {"page": paginate_queryset(request, _get_started_actions(request))}
    )


@require_viewer
def show_bulk_action(request: BotRequest, pk: int) -> HttpResponse:
    """Render the progress, skipped memories and sample of action `pk`."""
    action = get_object_or_404(_get_started_actions(request), pk=pk)
    skipped_memories = get_visible_memories(request.bot).filter(
        pk__in=bulk_apply.get_skipped_ids(action, MAX_SKIPPED_SHOWN)
    )
    context = {
        "action": action,
        "rerun": request.bot.reruns.filter(batch=action.options.get("batch")).first(),
        "skipped": annotate_for_display(skipped_memories).order_by("pk"),
        "sample": bulk_preview.get_preview_sample(action),
    }
    return render(request, "cleanup/action.html", context)


@require_viewer
def list_saved_cleanups(request: BotRequest) -> HttpResponse:
    last_run = Max("actions__created_at", filter=~Q(actions__state=BulkAction.State.PREVIEWED))
    cleanups = request.bot.saved_cleanups.annotate(last_run=last_run).order_by("name")
    cleanups_with_chips = [
        (cleanup, descriptions.format_filter_chips(cleanup.filter)) for cleanup in cleanups
    ]
    return render(request, "cleanup/saved.html", {"cleanups": cleanups_with_chips})


@require_curator
def create_saved_cleanup(request: BotRequest) -> HttpResponse:
    """Render the name dialog; on POST, save the verb and filter in the query string as a cleanup."""
    verb_form = BulkVerbForm(request.GET)
    bulk_filter = validate_form(verb_form)["filter"]
    verb, options = verb_form.get_verb_and_options()
    form = SavedCleanupNameForm(get_post_data(request), verb)
    if form.is_valid():
        options["blank_quotes"] = not form.cleaned_data.get("keep_quotes")
        try:
            saved_cleanups.save_cleanup(request.bot, form.cleaned_data["name"], verb, bulk_filter, options)
        except DomainError as error:
            form.add_error(None, str(error))
        else:
            add_toast(request, _("Cleanup saved. Nothing has been changed yet."))
            return redirect("cleanup:saved", request.bot.slug)
    return render_form(
        request,
        "cleanup/save.html",
        form,
        verb=BulkVerb(verb),
        filter_chips=descriptions.format_filter_chips(bulk_filter),
    )


@require_curator
@require_POST
def show_saved_cleanup_preview(request: BotRequest, pk: int) -> HttpResponse:
    """Store a preview of saved cleanup `pk` and render its confirmation dialog."""
    cleanup = get_object_or_404(request.bot.saved_cleanups, pk=pk)
    action = saved_cleanups.preview_saved_cleanup(cleanup, actor=request.actor)
    return _render_preview_dialog(
        request,
        action,
        make_confirmation_form(None, action),
        filter_chips=descriptions.format_filter_chips(cleanup.filter),
    )


@require_curator
@require_POST
def delete_saved_cleanup(request: BotRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.bot.saved_cleanups, pk=pk).delete()
    add_toast(request, _("Saved cleanup deleted."))
    return redirect("cleanup:saved", request.bot.slug)
