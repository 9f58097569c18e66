"""Views of the review card timeline, which is filtered by tag, user and open items."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.exceptions import StaleVersionError
from memories.models.memories import HAS_OPEN_ITEMS
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.curation import services
from reviews.curation.forms import CloseOpenItemForm, TimelineFilterForm
from reviews.curation.queries import TIMELINE_ORDERING, TagSummary, get_review_cards, summarize_tags
from reviews.curation.responses import make_change_response, make_operator_change, make_stale_response


@require_viewer
def show_tag_timeline(request: BotRequest) -> HttpResponse:
    """Render the tag counts and a page of review cards (conversation summaries), newest first.

    The query filters them by user, by tag, and by having an open action or unresolved question.
    """
    form, cards = TimelineFilterForm(request.bot, request.GET), get_review_cards(request.bot)
    is_valid, filters = form.is_valid(), form.cleaned_data
    if is_valid:
        tag_summary = summarize_tags(request.bot, filters.get("user"), filters.get("find", ""))
    else:
        cards, tag_summary = cards.none(), TagSummary([], is_partial=False)
    if filters.get("user"):
        cards = cards.filter(user=filters["user"])
    if filters.get("tag"):
        cards = cards.tagged(filters["tag"])
    if filters["open"]:
        cards = cards.filter(HAS_OPEN_ITEMS)
    page = paginate_queryset(request, cards, order=TIMELINE_ORDERING, size=25)
    return render(
        request,
        "curation/tags/timeline.html",
        {"form": form, "filters": filters, "tag_summary": tag_summary, "page": page},
    )


@require_viewer
def show_timeline_entry(request: BotRequest, pk: int) -> HttpResponse:
    """Render the entry of the review card `pk`, or an empty response if it is no longer listed."""
    get_object_or_404(request.bot.memories.only("pk", "bot"), pk=pk)
    card = get_review_cards(request.bot).filter(pk=pk).first()
    return render(request, "curation/tags/entry.html", {"card": card}) if card else HttpResponse()


@require_curator
@require_POST
def close_open_item(request: BotRequest, pk: int) -> HttpResponse:
    """Remove the posted action, or else the unresolved question, from the review card `pk`."""
    card = get_object_or_404(get_review_cards(request.bot), pk=pk)
    data, change = validate_form(CloseOpenItemForm(request.POST)), make_operator_change(request)
    try:
        services.remove_open_item(card, data["version"], data["action"], change)
    except StaleVersionError as error:
        return make_stale_response(request, error, pk)
    return make_change_response(request, change, _("Marked as done."), extra_memory_ids=[pk])
