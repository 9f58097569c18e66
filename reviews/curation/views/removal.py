"""Views that purge a memory, and restore a forgotten one."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories import changes
from memories.exceptions import StaleVersionError
from memories.models import Memory
from reviews.common.access import BotRequest, require_curator
from reviews.common.forms import validate_form
from reviews.common.responses import get_post_data, render_form
from reviews.curation.forms import MemoryDecisionForm, MemoryPurgeForm
from reviews.curation.purge_report import PurgeReport, format_purge_result
from reviews.curation.responses import make_change_response, make_operator_change, make_stale_response


@require_curator
def purge_memory(request: BotRequest, pk: int) -> HttpResponse:
    """Render the preview dialog, or purge the memory `pk` on a valid POST, even if its user withdrew consent."""
    memory = get_object_or_404(request.bot.memories, pk=pk)
    form = MemoryPurgeForm(get_post_data(request), initial={"version": memory.version})
    if not form.is_valid():
        report = PurgeReport(changes.plan_purge(request.bot, changes.to_queryset([memory])))
        return render_form(request, "curation/memories/purge.html", form, memory=memory, report=report)
    data = form.cleaned_data
    change = make_operator_change(request, data["reason"])
    try:
        plan = changes.purge_with_report(
            Memory.objects.with_versions({pk: data["version"]}), change, blank_quotes=not data["keep_quotes"]
        )
    except StaleVersionError as error:
        return make_stale_response(request, error, pk)
    return make_change_response(request, change, format_purge_result(plan), extra_memory_ids=plan.deleted_ids)


@require_curator
@require_POST
def restore_memory(request: BotRequest, pk: int) -> HttpResponse:
    """Restore the forgotten memory `pk` at the posted version. Respond with 409 if that is outdated."""
    get_object_or_404(request.bot.memories.reviewable().only("pk", "bot"), pk=pk)
    data = validate_form(MemoryDecisionForm(request.POST))
    change = make_operator_change(request, data["reason"])
    try:
        changes.restore_memories(Memory.objects.with_versions({pk: data["version"]}), change)
    except StaleVersionError as error:
        return make_stale_response(request, error, pk)
    return make_change_response(request, change, _("Restored. It will not be purged."))
