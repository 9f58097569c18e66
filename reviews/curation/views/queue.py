"""Views of the review queue."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import render

from memories.models import Memory
from reviews.common.access import BotRequest, require_viewer
from reviews.common.counts import count_up_to_limit
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.curation.forms import QueueScopeForm
from reviews.curation.queries import (
    QUEUE_SCOPE_CONDITIONS,
    RISK_ORDERING,
    annotate_counterpart_id,
    annotate_for_display,
    annotate_risk,
    get_counterparts,
    get_memories_in_order,
    get_memory_sources,
    get_pending_reasons,
    has_memory_or_tombstone,
)

QUEUE_PAGE_SIZE = 8


def _get_pending_in_scope(request: BotRequest) -> QuerySet[Memory]:
    """Return the memories pending review, restricted by `?scope=` to experience `cards` or `personal` memories."""
    return request.bot.memories.pending_review().filter(
        QUEUE_SCOPE_CONDITIONS[validate_form(QueueScopeForm(request.GET))["scope"]]
    )


def _build_queue_items(request: BotRequest, ids: Sequence[int]) -> list[dict[str, Any]]:
    """Return template context for each memory in `ids` that is still pending, in the same order."""
    pending = annotate_counterpart_id(annotate_for_display(request.bot.memories.pending_review()))
    memories = get_memories_in_order(pending, ids)
    sources, counterparts = get_memory_sources(memories), get_counterparts(memories)
    return [
        {
            "memory": memory,
            "sources": sources[memory.pk],
            "counterpart": counterparts.get(memory.pk),
            "reasons": get_pending_reasons(memory),
        }
        for memory in memories
    ]


@require_viewer
def show_review_queue(request: BotRequest) -> HttpResponse:
    """Render the pending memories by descending `RISK_SCORE`: the whole page, or for htmx only the next batch."""
    memories = _get_pending_in_scope(request)
    page = paginate_queryset(
        request, annotate_risk(memories.only("pk", "bot")), RISK_ORDERING, QUEUE_PAGE_SIZE
    )
    context = {
        "items": _build_queue_items(request, [memory.pk for memory in page]),
        "next_url": page.next_url,
    }
    if request.htmx:
        return render(request, "curation/queue/review.html#batch", context)
    page_context = {"total": count_up_to_limit(memories), "scope": request.GET.get("scope", "")}
    return render(request, "curation/queue/review.html", context | page_context)


@require_viewer
def show_queue_item(request: BotRequest, pk: int) -> HttpResponse:
    """Render the queue item `pk`, or an empty response if the memory is no longer pending."""
    if items := _build_queue_items(request, [pk]):
        return render(request, "curation/queue/item.html", {"item": items[0]})
    if not has_memory_or_tombstone(request.bot, pk):
        raise Http404
    return HttpResponse()


@require_viewer
def show_queue_end(request: BotRequest) -> HttpResponse:
    """Render the summary that follows the last item, with the counts that remain to be reviewed."""
    context = {
        "pending_count": count_up_to_limit(_get_pending_in_scope(request)),
        "has_pending_in_any_scope": request.bot.memories.pending_review().exists(),
        "conflict_count": count_up_to_limit(request.bot.memories.conflicting_or_duplicate()),
        "has_memories": request.bot.memories.exists(),
    }
    return render(request, "curation/queue/end.html", context)
