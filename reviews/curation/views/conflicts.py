"""Views that list, resolve and merge pairs of conflicting or duplicate memories."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.changes.examples import merge_matching_details
from memories.exceptions import DomainError, StaleVersionError
from memories.models import Flag, Kind, Memory
from memories.models.memories import CONFLICT_PRIORITY
from memories.search.service import search_queryset
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.forms import SearchForm, validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import get_post_data, render_form
from reviews.curation.forms import PairFilterForm, PairResolutionForm, PairVersionsForm, get_memory_form_class
from reviews.curation.queries import (
    annotate_counterpart_id,
    annotate_for_display,
    get_counterparts,
    get_merge_candidates,
)
from reviews.curation.responses import (
    get_editable_memory,
    make_change_response,
    make_operator_change,
    make_stale_response,
)
from reviews.curation.services import (
    PairResolution,
    choose_merge_target,
    resolve_memory_pair,
    sort_pair_by_age,
)

PAIRS_PER_PAGE = 10
MAX_MERGE_CANDIDATES_SHOWN = 6


@require_viewer
def list_conflicts(request: BotRequest) -> HttpResponse:
    """Render a page of the conflicting and duplicate memories, each paired with its counterpart."""
    filters = validate_form(PairFilterForm(request.GET))
    memories: QuerySet[Memory] = request.bot.memories.conflicting_or_duplicate()
    if filters["flag"]:
        memories = memories.filter(flags__contains=[filters["flag"]])
    if filters["memory"]:
        memories = memories.filter(pk=filters["memory"])
    memories = annotate_counterpart_id(annotate_for_display(memories)).annotate(priority=CONFLICT_PRIORITY)
    page = paginate_queryset(request, memories, ("-priority", "-id"), PAIRS_PER_PAGE)
    counterparts = get_counterparts(page.rows)
    context = {
        "page": page,
        "pairs": _build_pair_contexts(page.rows, counterparts),
        "unpaired": [memory for memory in page if memory.pk not in counterparts],
        "filters": filters,
    }
    return render(request, "curation/conflicts/list.html", context)


def _build_pair_contexts(memories: Sequence[Memory], counterparts: dict[int, Memory]) -> list[dict[str, Any]]:
    """Return a template context for each distinct pair of conflicting or duplicate memories.

    `counterparts` maps the id of each of `memories` to the other memory of its pair.
    """
    pairs = {}
    for memory in memories:
        if counterpart := counterparts.get(memory.pk):
            older, newer = sort_pair_by_age(memory, counterpart)
            # Keyed by both ids, so that a pair with two flagged memories is listed once.
            pairs[older.pk, newer.pk] = {
                "older": older,
                "newer": newer,
                "is_conflict": Flag.CONFLICT in memory.flags,
                "can_merge": Kind.REVIEW not in (older.kind, newer.kind),
            }
    return list(pairs.values())


def _get_pair_or_404(request: BotRequest, first: int, second: int) -> tuple[Memory, Memory]:
    """Return the memories with the ids `first` and `second`. Raise ConflictError if one is forgotten."""
    return get_editable_memory(request, first), get_editable_memory(request, second)


@require_curator
@require_POST
def submit_pair_resolution(request: BotRequest, first: int, second: int) -> HttpResponse:
    """Keep the older, the newer, both or neither of the memories `first` and `second`, or merge them, as posted."""
    _get_pair_or_404(request, first, second)
    form, change = PairResolutionForm(request.POST), make_operator_change(request)
    keep = validate_form(form)["keep"]
    try:
        resolve_memory_pair(form.get_versions_by_id(first, second), keep, change)
    except StaleVersionError as error:
        return make_stale_response(request, error, first, second)
    messages_by_resolution = {
        PairResolution.OLDER: _("Kept the older one."),
        PairResolution.NEWER: _("Kept the newer one."),
        PairResolution.BOTH: _("Kept both."),
        PairResolution.NEITHER: _("Rejected both."),
        PairResolution.MERGED: _("Merged."),
    }
    return make_change_response(request, change, messages_by_resolution[keep])


@require_curator
def merge_selected_pair(request: BotRequest, first: int, second: int) -> HttpResponse:
    """Render the merge form for the memories `first` and `second`, or merge them with its content."""
    first_memory, second_memory = _get_pair_or_404(request, first, second)
    older, newer = sort_pair_by_age(first_memory, second_memory)
    merge_target = choose_merge_target(older, newer)
    # The posted versions are checked but not rendered again: a stale POST gets the current versions.
    data = get_post_data(request) and request.POST.dict() | {"version": merge_target.version}
    merge_target.details = merge_matching_details(merge_target, [older, newer])
    form = get_memory_form_class(merge_target)(data, memory=merge_target, auto_id="merged-%s")
    if form.is_valid():
        validate_form(versions_form := PairVersionsForm(request.POST))
        change = make_operator_change(request, form.cleaned_data["reason"])
        try:
            resolve_memory_pair(
                versions_form.get_versions_by_id(first, second),
                PairResolution.MERGED,
                change,
                **form.get_memory_values(only_changed=True),
            )
        except DomainError as error:
            form.add_domain_error(error)
        else:
            return make_change_response(request, change, _("Merged."))
    versions = PairVersionsForm(
        initial={"first_version": first_memory.version, "second_version": second_memory.version}
    )
    return render_form(
        request, "curation/conflicts/merge.html", form, older=older, newer=newer, versions=versions
    )


@require_curator
def list_merge_candidates(request: BotRequest, pk: int) -> HttpResponse:
    """List the memories that the memory `pk` can be merged with, ranked by `q` or else by its own text."""
    memory = get_object_or_404(
        request.bot.memories.reviewable().unforgotten().exclude(kind=Kind.REVIEW), pk=pk
    )
    text = validate_form(SearchForm(request.GET))["q"]
    candidates = get_merge_candidates(request.bot, memory)
    hits = search_queryset(candidates, text or memory.search_text, limit=MAX_MERGE_CANDIDATES_SHOWN)
    return render(request, "curation/conflicts/pick.html", {"memory": memory, "hits": hits, "q": text})
