"""Views that list memories, show one memory and manage saved filters."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.exceptions import DomainError
from memories.models import Consent, Kind, Memory
from memories.search.service import search_queryset
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.pagination import PAGE_SIZE, CursorPage, paginate_queryset
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.curation import services
from reviews.curation.filters import MemoryListQuery
from reviews.curation.forms import (
    SavedFilterNameForm,
)
from reviews.curation.queries import (
    annotate_counterpart_id,
    annotate_for_display,
    get_counterparts,
    get_memories_in_order,
    get_memory_sources,
    get_withholding_facts,
    has_memory_or_tombstone,
)

DROPDOWN_FILTER_NAMES = ("kind", "status", "flag", "issue_type", "origin")
MAX_COUNTED_MEMORIES = 1000  # a bulk action's preview gives the exact number


@require_viewer
def list_memories(request: BotRequest) -> HttpResponse:
    """Render a page of the memories that match the query's filters, or the best semantic matches."""
    search = MemoryListQuery(request.bot, request.GET)
    memories = search.get_memories()
    if search.is_semantic:
        page = _get_semantic_search_page(search)
    else:
        page = paginate_queryset(request, annotate_for_display(request.bot.memories.all()), matching=memories)
    context = {
        "search": search,
        "page": page,
        "total": page.count_total_rows(memories, MAX_COUNTED_MEMORIES),
        "dropdown_fields": [search.form[name] for name in DROPDOWN_FILTER_NAMES],
        "other_fields": [field for field in search.form if field.name not in ("q", *DROPDOWN_FILTER_NAMES)],
        "saved_filters": request.bot.saved_filters.all(),
        "filter_query": search.query.urlencode(),
    }
    return render(request, "curation/memories/list.html", context)


def _get_semantic_search_page(search: MemoryListQuery) -> CursorPage[Memory]:
    """Return the PAGE_SIZE best matches for `search.text` as a single page."""
    ids = [hit.memory.pk for hit in search_queryset(search.get_memories(), search.text, limit=PAGE_SIZE)]
    return CursorPage(get_memories_in_order(annotate_for_display(search.bot.memories.all()), ids))


@require_viewer
def show_memory(request: BotRequest, pk: int) -> HttpResponse:
    """Render the memory `pk`, its tombstone if it was purged, or a notice if its user withdrew consent."""
    memory = (
        annotate_counterpart_id(annotate_for_display(request.bot.memories.select_related("run")))
        .filter(pk=pk)
        .first()
    )
    if memory is None:
        tombstone = get_object_or_404(request.bot.tombstones.select_related("change"), memory_id=pk)
        return render(
            request, "curation/memories/purged.html", {"tombstone": tombstone, "change": tombstone.change}
        )
    if memory.user and memory.user.consent == Consent.WITHDRAWN:
        return render(request, "curation/memories/withdrawn.html", {"memory": memory})
    context = {
        "memory": memory,
        "withholding_facts": get_withholding_facts(memory) if memory.kind == Kind.REVIEW else [],
        "sources": get_memory_sources([memory])[pk],
        "counterpart": get_counterparts([memory]).get(pk),
        "revisions": paginate_queryset(request, memory.revisions.select_related("change"), size=20),
    }
    return render(request, "curation/memories/detail.html", context)


@require_curator
def create_saved_filter(request: BotRequest) -> HttpResponse:
    """Render the name dialog, or save the request's query string under the posted name."""
    search = MemoryListQuery(request.bot, request.GET)
    if errors := search.get_errors():
        raise DomainError(errors[0])
    form = SavedFilterNameForm(get_post_data(request))
    if not form.is_valid():
        return render_form(request, "curation/memories/save_filter.html", form)
    services.save_filter(request.bot, form.cleaned_data["name"], search.query)
    add_toast(request, _("Filter saved."))
    return redirect(reverse("memories:list", args=[request.bot.slug], query=search.query))


@require_curator
@require_POST
def delete_saved_filter(request: BotRequest, pk: int) -> HttpResponse:
    saved_filter = get_object_or_404(request.bot.saved_filters, pk=pk)
    saved_filter.delete()
    add_toast(request, _("Saved filter deleted. It is still applied, should you want it back."))
    return redirect(f"{reverse('memories:list', args=[request.bot.slug])}?{saved_filter.query}")


@require_viewer
def show_memory_row(request: BotRequest, pk: int) -> HttpResponse:
    """Render the list row of the memory `pk`, with the optional parts named in the parameter `show`."""
    memory = annotate_for_display(request.bot.memories.reviewable().filter(pk=pk)).first()
    if memory is None:  # purged or hidden: the empty response removes the row
        if not has_memory_or_tombstone(request.bot, pk):
            raise Http404
        return HttpResponse()
    return render(
        request, "curation/memories/row.html", {"memory": memory, "show": request.GET.get("show", "")}
    )
