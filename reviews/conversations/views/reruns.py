"""Views that list re-runs, show their progress and differences, and apply their proposals."""

from typing import Any

from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from memories.reflection.previews import NO_OP_OUTCOMES
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast
from reviews.conversations import batches, reruns
from reviews.conversations.forms import ApplyAllProposalsForm, DifferenceFilterForm
from reviews.conversations.queries import annotate_rerun_counts
from reviews.conversations.views.runs import add_queued_message, get_selected_item_ids
from reviews.models import Rerun

MAX_RUN_ERRORS_SHOWN = 5


@require_viewer
def list_reruns(request: BotRequest) -> HttpResponse:
    page = paginate_queryset(request, annotate_rerun_counts(request.bot.reruns.all()), size=25)
    return render(request, "conversations/reruns/list.html", {"page": page})


def _build_progress_context(request: BotRequest, rerun: Rerun) -> dict[str, Any]:
    """Return the template context with the progress of `rerun`, its distinct errors and the `show` filter."""
    retryable_runs = rerun.runs.filter(status__in=batches.RETRYABLE_STATUSES).defer("trace")
    return {
        "rerun": rerun,
        "progress": reruns.get_rerun_progress(rerun),
        "error_runs": retryable_runs.order_by("reason", "detail").distinct("reason", "detail")[
            :MAX_RUN_ERRORS_SHOWN
        ],
        "show": validate_form(DifferenceFilterForm(request.GET))["show"],
    }


@require_viewer
def show_rerun(request: BotRequest, pk: int) -> HttpResponse:
    """Render the progress of re-run `pk` and a page of its items, filtered by `?show=`."""
    rerun = get_object_or_404(request.bot.reruns, pk=pk)
    progress_context = _build_progress_context(request, rerun)
    items = rerun.items.select_related("memory", "rival", "run__conversation", "run__user").defer(
        "run__trace"
    )
    if progress_context["show"]:
        items = items.filter(
            outcome__in=reruns.OUTCOMES_BY_DIFFERENCE.get(progress_context["show"], NO_OP_OUTCOMES)
        )
    else:
        items = items.exclude(outcome__in=NO_OP_OUTCOMES)
    context = {
        "page": paginate_queryset(request, items, order=("id",)),
        "unapplied_count": sum(
            progress_context["progress"].get_unapplied_counts(progress_context["show"]).values()
        ),
    }
    return render(request, "conversations/reruns/detail.html", progress_context | context)


@require_viewer
def show_rerun_progress(request: BotRequest, pk: int) -> HttpResponse:
    """Render the polled progress fragment. Trigger `rerun-finished` once the re-run is idle."""
    progress_context = _build_progress_context(request, get_object_or_404(request.bot.reruns, pk=pk))
    response = render(request, "conversations/reruns/progress.html", progress_context)
    if not progress_context["progress"].busy:
        trigger_client_event(response, "rerun-finished", {"target": "body"})
    return response


def _redirect_to_rerun(request: BotRequest, pk: int) -> HttpResponse:
    return redirect(reverse("reruns:detail", args=[request.bot.slug, pk], query=request.GET))


def _add_applied_message(request: BotRequest, rerun: Rerun, count: int) -> None:
    """Queue a toast saying that the proposals were applied, or that jobs are applying `count` of them."""
    rerun.refresh_from_db()
    text = (
        _("Applying %(count)s in the background.")
        if rerun.applying
        else _("Done. Each can be undone in History.")
    )
    add_toast(request, text % {"count": f"{count:,}"})


@require_curator
@require_POST
def apply_selected_proposals(request: BotRequest, pk: int) -> HttpResponse:
    """Apply the posted proposals of re-run `pk`, in background jobs if there are many."""
    rerun = get_object_or_404(request.bot.reruns, pk=pk)
    items = reruns.get_unapplied_proposals(rerun).filter(pk__in=get_selected_item_ids(request))
    _add_applied_message(request, rerun, reruns.start_applying_proposals(rerun, items, request.actor))
    return _redirect_to_rerun(request, pk)


@require_curator
def apply_all_proposals(request: BotRequest, pk: int) -> HttpResponse:
    """Render a confirmation on GET; on POST, apply all unapplied proposals of re-run `pk` that match `show`.

    Proposals created after the confirmation was rendered are not applied.
    """
    rerun = get_object_or_404(request.bot.reruns, pk=pk)
    if request.method != "POST":
        show = validate_form(DifferenceFilterForm(request.GET))["show"]
        up_to = rerun.items.aggregate(last=Max("pk", default=0))["last"]
        counts = reruns.get_rerun_progress(rerun).get_unapplied_counts(show)
        return render(
            request, "conversations/reruns/apply_all.html", {"counts": counts, "up_to": up_to, "show": show}
        )
    data = validate_form(ApplyAllProposalsForm(request.POST))
    items = reruns.get_unapplied_proposals(rerun, data["show"]).filter(pk__lte=data["up_to"])
    _add_applied_message(request, rerun, reruns.start_applying_proposals(rerun, items, request.actor))
    return _redirect_to_rerun(request, pk)


@require_curator
@require_POST
def request_rerun_cancellation(request: BotRequest, pk: int) -> HttpResponse:
    reruns.cancel_rerun(get_object_or_404(request.bot.reruns, pk=pk))
    add_toast(request, _("Cancelled."))
    return _redirect_to_rerun(request, pk)


@require_curator
@require_POST
def request_rerun_retry(request: BotRequest, pk: int) -> HttpResponse:
    """Queue the failed runs of the re-run `pk` again."""
    add_queued_message(
        request, reruns.retry_failed_previews(request.bot, get_object_or_404(request.bot.reruns, pk=pk).runs)
    )
    return _redirect_to_rerun(request, pk)
