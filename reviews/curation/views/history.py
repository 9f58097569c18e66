"""Views that list changes, show one change and revert a revision."""

from functools import partial

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories import changes
from memories.models import Action, Revision
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.curation.forms import DECISIONS_FILTER_VALUE, HistoryFilterForm
from reviews.curation.history_entries import (
    annotate_change_history,
    build_history_entries,
    exclude_withdrawn_revisions,
)
from reviews.curation.views.decisions import handle_memory_decision


@require_viewer
def list_changes(request: BotRequest) -> HttpResponse:
    """Render a page of the history of changes to the bot's memories, filtered by `?action=` and `?actor=`."""
    filters = validate_form(HistoryFilterForm(request.GET))
    bot_changes = request.bot.changes.all()
    if filters["action"] == DECISIONS_FILTER_VALUE:
        bot_changes = bot_changes.exclude(action=Action.REFLECT)
    elif filters["action"]:
        bot_changes = bot_changes.filter(action=filters["action"])
    if filters["actor"]:
        bot_changes = bot_changes.filter(actor__icontains=filters["actor"])
    page = paginate_queryset(request, annotate_change_history(bot_changes), size=30)
    context = {
        "page": page,
        "entries": build_history_entries(page.rows),
        "filters": filters,
        "actions": Action,
    }
    return render(request, "curation/history/list.html", context)


@require_viewer
def show_change(request: BotRequest, pk: int) -> HttpResponse:
    """Render history entry `pk` with a page of the revisions that it made to memories."""
    change = get_object_or_404(annotate_change_history(request.bot.changes.select_related("run")), pk=pk)
    revisions = exclude_withdrawn_revisions(change.revisions.select_related("memory__user"))
    page = paginate_queryset(request, revisions, order=("memory_id",))
    return render(request, "curation/history/change.html", {"change": change, "page": page})


@require_curator
@require_POST
def submit_memory_revert(request: BotRequest, pk: int) -> HttpResponse:
    """Restore a memory to its state before the revision `pk`."""
    revision = get_object_or_404(Revision, pk=pk, memory__bot=request.bot)
    revert = partial(changes.revert_memory, to_before=revision)
    return handle_memory_decision(request, revision.memory_id, revert, _("Reverted."))
