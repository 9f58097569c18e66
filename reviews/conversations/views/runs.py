"""Views that start, retry, cancel or apply the runs of one conversation or of a filtered set."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from memories import scheduling
from memories.exceptions import DomainError
from memories.models import Conversation, Run, Trigger
from memories.reflection import previews
from reviews.common.access import BotRequest, require_curator
from reviews.common.forms import validate_form
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.conversations import batches, reruns, services
from reviews.conversations.filters import ConversationFilterForm
from reviews.conversations.forms import RerunForm, SelectedItemsForm
from reviews.curation.responses import add_undo_toast


def _redirect_to_conversation(request: BotRequest, pk: int | None) -> HttpResponse:
    return redirect("conversations:detail", request.bot.slug, pk)


def add_queued_message(request: BotRequest, count: int) -> None:
    """Add a toast saying that `count` runs were queued, or a warning that says why runs cannot start yet."""
    if reason := scheduling.get_wait_reason(request.bot):
        messages.warning(request, Run.Reason(reason).label)
    else:
        text = ngettext("Queued %(count)s reflection.", "Queued %(count)s reflections.", count)
        add_toast(request, text % {"count": f"{count:,}"})


def get_selected_item_ids(request: BotRequest) -> list[int]:
    """Return the run item ids in the POST field `item`. Raise DomainError if there are none."""
    if not (ids := validate_form(SelectedItemsForm(request.POST))["item"]):
        raise DomainError(_("Select at least one change to apply."))
    return ids


@require_curator
@require_POST
def start_conversation_reflection(request: BotRequest, pk: int) -> HttpResponse:
    """Queue a run that extracts memories from conversation `pk`, and redirect to the conversation."""
    conversation = get_object_or_404(request.bot.conversations, pk=pk)
    scheduling.request_reflection(conversation, Trigger.MANUAL, actor=request.actor)
    add_queued_message(request, 1)
    return _redirect_to_conversation(request, pk)


@require_curator
@require_POST
def rerun_conversation(request: BotRequest, pk: int) -> HttpResponse:
    """Queue a reflection of conversation `pk` that only proposes changes, unless such a run is unfinished."""
    conversation = get_object_or_404(request.bot.conversations, pk=pk)
    if conversation.runs.filter(preview=True, status__in=Run.UNFINISHED).exists():
        messages.info(request, _("A re-run is already under way."))
    else:
        reruns.start_rerun(request.bot, request.bot.conversations.filter(pk=pk), request.actor)
    return _redirect_to_conversation(request, pk)


@require_curator
@require_POST
def retry_run(request: BotRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(request.bot.runs, pk=pk)
    services.retry_run(request.bot, run, request.actor)
    add_queued_message(request, 1)
    return _redirect_to_conversation(request, run.conversation_id)


@require_curator
@require_POST
def cancel_run(request: BotRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(request.bot.runs, pk=pk)
    services.cancel_run(request.bot, run)
    add_toast(request, _("Cancelled."))
    return _redirect_to_conversation(request, run.conversation_id)


@require_curator
@require_POST
def apply_preview_run(request: BotRequest, pk: int) -> HttpResponse:
    """Apply the selected proposals of the preview run `pk` as one change."""
    run = get_object_or_404(request.bot.runs, pk=pk, preview=True)
    if applied_count := previews.apply_run_proposals(run, request.actor, get_selected_item_ids(request)):
        text = ngettext("Applied %(count)s change.", "Applied %(count)s changes.", applied_count)
        add_undo_toast(request, run.changes.latest("id"), text % {"count": applied_count})
    else:
        messages.info(request, _("Nothing was changed."))
    return _redirect_to_conversation(request, run.conversation_id)


def _get_filtered_conversations(request: BotRequest) -> QuerySet[Conversation]:
    """Return the bot's conversations that match the filters in the query string."""
    return ConversationFilterForm(request.GET).get_conversations(request.bot)


def _redirect_to_conversation_list(request: BotRequest) -> HttpResponse:
    return redirect(reverse("conversations:list", args=[request.bot.slug], query=request.GET))


def _estimate_reflection_cost(
    request: BotRequest, conversations: QuerySet[Conversation]
) -> dict[str, object]:
    """Return template context: the `count` of `conversations`, estimated `tokens` and any `wait_reason`."""
    count = conversations.count()
    tokens_per_run = batches.estimate_tokens_per_run(request.bot)
    reason = scheduling.get_wait_reason(request.bot)
    return {
        "count": count,
        "tokens": tokens_per_run and round(tokens_per_run * count, -2),
        "wait_reason": reason and Run.Reason(reason).label,
    }


@require_curator
def reflect_on_filtered_conversations(request: BotRequest) -> HttpResponse:
    """Render a cost estimate on GET; on POST, queue runs for the conversations that the query selects."""
    if request.method != "POST":
        cost = _estimate_reflection_cost(
            request, batches.filter_needing_reflection(_get_filtered_conversations(request))
        )
        return render(request, "conversations/reflect_set.html", cost)
    add_queued_message(
        request,
        batches.start_bulk_reflection(request.bot, _get_filtered_conversations(request), request.actor),
    )
    return _redirect_to_conversation_list(request)


@require_curator
def cancel_filtered_runs(request: BotRequest) -> HttpResponse:
    """Render a confirmation on GET; on POST, cancel the last runs of the selected conversations."""
    if request.method != "POST":
        count = batches.filter_cancellable_conversations(_get_filtered_conversations(request)).count()
        return render(request, "conversations/cancel_set.html", {"count": count})
    count = batches.cancel_latest_runs(_get_filtered_conversations(request))
    text = ngettext("Cancelled %(count)s run.", "Cancelled %(count)s runs.", count)
    add_toast(request, text % {"count": f"{count:,}"})
    return _redirect_to_conversation_list(request)


@require_curator
def rerun_filtered_conversations(request: BotRequest) -> HttpResponse:
    """Render the re-run form, or start a re-run of the conversations that the query selects."""
    conversations, form = _get_filtered_conversations(request), RerunForm(get_post_data(request), request.bot)
    if not form.is_valid():
        rerunnable = reruns.filter_rerunnable_conversations(request.bot, conversations)
        cost = _estimate_reflection_cost(request, rerunnable)
        excluded_count = conversations.count() - rerunnable.count()
        return render_form(
            request, "conversations/rerun_set.html", form, excluded_count=excluded_count, **cost
        )
    rerun = reruns.start_rerun(request.bot, conversations, request.actor, **form.get_rerun_options())
    return redirect("reruns:detail", request.bot.slug, rerun.pk)
