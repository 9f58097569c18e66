"""Views that list, create and test experience cards."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from memories.exceptions import DomainError, StaleVersionError
from memories.models import PENDING_OR_ACTIVE_STATUSES, IssueType, Kind, Memory, Status
from memories.recall.explain import check_card_would_be_served
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import get_post_data
from reviews.curation import services
from reviews.curation.card_problems import CARDS_BY_PROBLEM, PROBLEM_DESCRIPTIONS, CardProblem
from reviews.curation.forms import (
    AddExampleForm,
    CardDraftForm,
    CardFilterForm,
    CardTestQuestionForm,
    ExperienceCardForm,
)
from reviews.curation.queries import CARD_ORDERINGS, annotate_for_display, count_cards_by_issue_type
from reviews.curation.responses import (
    add_undo_toast,
    handle_new_memory_form,
    make_operator_change,
    make_stale_response,
)


@require_viewer
def list_experience_cards(request: BotRequest) -> HttpResponse:
    filters = validate_form(CardFilterForm(request.GET))
    counts_by_type = count_cards_by_issue_type(request.bot)
    statuses = [filters["status"]] if filters["status"] else PENDING_OR_ACTIVE_STATUSES
    cards = request.bot.memories.cards().filter(status__in=statuses)
    if filters["issue_type"]:
        cards = cards.filter(issue_type=filters["issue_type"])
    problem = CardProblem(filters["problem"]) if filters["problem"] else None
    if problem:
        cards = cards.filter(pk__in=list(CARDS_BY_PROBLEM[problem](request.bot).values_list("pk", flat=True)))
    context = {
        "problem": problem and {"title": problem.label, "text": PROBLEM_DESCRIPTIONS[problem]},
        "page": paginate_queryset(
            request, annotate_for_display(cards), order=CARD_ORDERINGS[filters["order"]], size=30
        ),
        "issue_type_counts": [(issue_type, counts_by_type.get(issue_type)) for issue_type in IssueType],
        "statuses": [status for status in Status if status != Status.FORGOTTEN],  # requires a user
        "filters": filters,
        "filter_query": urlencode(
            {"kind": Kind.EXPERIENCE, "status": statuses, "issue_type": filters["issue_type"]}, doseq=True
        ),
    }
    return render(request, "curation/cards/list.html", context)


@require_curator
def create_experience_card(request: BotRequest) -> HttpResponse:
    """Render the new card form, or create the experience card on a valid POST."""
    form = ExperienceCardForm(get_post_data(request), initial={"issue_type": request.GET.get("issue_type")})
    success_url = reverse("cards:list", args=[request.bot.slug], query={"order": "newest"})
    return handle_new_memory_form(
        request, form, "curation/cards/write.html", success_url, kind=Kind.EXPERIENCE
    )


@require_viewer
@require_POST  # keeps the question out of URLs and access logs
@sensitive_post_parameters()
def show_card_test_result(request: BotRequest, pk: int | None = None) -> HttpResponse:
    """Render whether experience card `pk`, or a new card if it is None, would be served for the posted question.

    Posted card fields are tested instead of the stored ones. Nothing is saved.
    """
    card = Memory(bot=request.bot) if pk is None else get_object_or_404(request.bot.memories.cards(), pk=pk)
    is_draft = pk is None or "text" in request.POST
    context: dict[str, Any] = {"is_draft": is_draft}
    if question := validate_form(CardTestQuestionForm(request.POST))["question"]:
        try:
            if is_draft:
                card = _build_draft_card(CardDraftForm(request.POST), card)
            context |= {"card": card, "check": check_card_would_be_served(card, question)}
            context["new_example"] = services.append_example_query(card.example_queries, question)[-1]
        except DomainError as error:
            context["error"] = str(error)
    return render(request, "curation/cards/test_result.html", context)


def _build_draft_card(form: CardDraftForm, stored_card: Memory) -> Memory:
    """Return an unsaved copy of `stored_card` with the content of `form`. Raise DomainError if invalid."""
    if not form.is_valid():
        raise DomainError(" ".join(str(error) for errors in form.errors.values() for error in errors))
    return form.build_card(stored_card)


@require_curator
@require_POST
@sensitive_post_parameters()
def submit_example_query(request: BotRequest, pk: int) -> HttpResponse:
    """Add the posted question to the example queries of the card `pk`, and trigger `example-added`."""
    get_object_or_404(request.bot.memories.cards(), pk=pk)
    data, change = validate_form(AddExampleForm(request.POST)), make_operator_change(request)
    try:
        card = services.add_example_query(
            Memory.objects.with_versions({pk: data["version"]}), change, data["question"]
        )
    except StaleVersionError as error:
        return make_stale_response(request, error, pk)
    add_undo_toast(request, change, _("Added as an example."))
    detail = {"id": pk, "version": card.version, "target": "body"}
    return trigger_client_event(HttpResponse(status=204), "example-added", detail)
