"""Views for the user list and for one user's profile, timeline, memory block and consent."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.consent import set_consent
from memories.exceptions import DomainError
from memories.models import Consent, EndUser, Kind, Memory
from memories.recall.explain import explain_memory_block
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.forms import SearchForm, validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.curation.responses import add_undo_toast, make_operator_change
from reviews.users import services
from reviews.users.forms import NewFactForm, UserSearchForm
from reviews.users.queries import build_fact_groups, get_conversations_with_review_cards, search_users

MAX_CONSENT_EVENTS_SHOWN = 10
MAX_COUNTED_USERS = 10_000
MAX_COUNTED_MATCHES = 500


@require_viewer
def list_users(request: BotRequest) -> HttpResponse:
    search = validate_form(UserSearchForm(request.GET))
    users = search_users(request.bot, search["q"], search["consent"])
    page = paginate_queryset(request, users, order=("-last_seen_at", "-id"))
    context = {
        "page": page,
        "total": page.count_total_rows(users, MAX_COUNTED_MATCHES if search["q"] else MAX_COUNTED_USERS),
        "search": search,
        "consents": Consent,
    }
    return render(request, "users/list.html", context)


def _render_user_tab(request: BotRequest, user: EndUser, tab: str, **context: object) -> HttpResponse:
    """Render `users/<tab>.html` for `user`, with `context` and the user's latest consent events."""
    events = user.consent_events.order_by("-id")[:MAX_CONSENT_EVENTS_SHOWN]
    return render(
        request, f"users/{tab}.html", {"end_user": user, "tab": tab, "consent_events": events, **context}
    )


@require_viewer
def show_user_profile(request: BotRequest, pk: int) -> HttpResponse:
    """Render the stored facts about user `pk`, grouped by kind."""
    user = get_object_or_404(request.bot.users, pk=pk)
    return _render_user_tab(request, user, "profile", groups=build_fact_groups(user))


@require_viewer
def show_user_timeline(request: BotRequest, pk: int) -> HttpResponse:
    """Render a page of the conversations of user `pk`, newest first, with their review cards."""
    user = get_object_or_404(request.bot.users, pk=pk)
    page = paginate_queryset(
        request, get_conversations_with_review_cards(user), order=("-last_message_at", "-id"), size=20
    )
    has_unlinked_cards = user.memories.filter(kind=Kind.REVIEW, conversation=None).exists()
    return _render_user_tab(request, user, "timeline", page=page, has_unlinked_cards=has_unlinked_cards)


@require_viewer
def preview_memory_block(request: BotRequest, pk: int) -> HttpResponse:
    """Render the memory block that recall would return for the query `q`, with a reason for each memory."""
    user = get_object_or_404(request.bot.users, pk=pk)
    question = validate_form(SearchForm(request.GET))["q"]
    return _render_user_tab(
        request, user, "block", q=question, explanation=explain_memory_block(request.bot, user, question)
    )


@require_curator
def add_fact(request: BotRequest, pk: int) -> HttpResponse:
    """Render the new fact dialog, or create the posted fact for the user `pk`.

    If the fact may repeat or contradict stored ones, the dialog first asks the operator which to keep.
    """
    user = get_object_or_404(request.bot.users, pk=pk)
    form = NewFactForm(get_post_data(request), initial={"kind": "preference"})
    if form.is_valid():
        fact, asked_ids = Memory(user=user, **form.get_memory_values()), form.get_asked_ids()
        form.add_questions(
            list(services.get_current_facts(user).filter(pk__in=asked_ids))
            if asked_ids
            else services.find_related_facts(user, fact)
        )
        if form.is_valid() and _save_new_fact(request, form, fact):
            return redirect("users:profile", request.bot.slug, pk)
    return render_form(request, "users/add_fact.html", form)


def _save_new_fact(request: BotRequest, form: NewFactForm, fact: Memory) -> bool:
    """Save `fact`, superseding the stored facts that the operator chose to replace in the valid `form`.

    Save nothing if the operator chose to discard `fact`. If saving fails, add the error to `form` and return
    False; otherwise add a toast and return True.
    """
    if form.get_facts_with_answer(form.DISCARD):
        add_toast(request, _("Nothing was added. The stored fact stays."))
        return True
    change = make_operator_change(request)
    try:
        services.add_fact(fact, form.get_facts_with_answer(form.REPLACE), change)
    except DomainError as error:
        form.add_error(None, str(error))
        return False
    add_undo_toast(request, change, _("Added. The bot can use it now."))
    return True


@require_curator
@require_POST
def grant_consent(request: BotRequest, pk: int) -> HttpResponse:
    """Record that user `pk` consents to being remembered by the bot, and redirect to their profile."""
    user = get_object_or_404(request.bot.users, pk=pk)
    set_consent(request.bot, user.external_id, allow_review=True, actor=request.actor)
    add_toast(request, _("Consent recorded. The bot may remember this user."))
    return redirect("users:profile", request.bot.slug, pk)


@require_curator
def withdraw_consent(request: BotRequest, pk: int) -> HttpResponse:
    """Render a confirmation with the affected counts on GET; withdraw the user's consent on POST."""
    user = get_object_or_404(request.bot.users, pk=pk)
    if request.method != "POST":
        context = {
            "transcript_count": user.conversations.filter(transcript_dropped_at=None).count(),
            "memory_count": user.memories.servable(request.bot, user).count(),
        }
        return render(request, "users/withdraw.html", context)
    set_consent(request.bot, user.external_id, allow_review=False, actor=request.actor)
    add_toast(request, _("Consent withdrawn. Transcripts are deleted and memories hidden."))
    return redirect("users:profile", request.bot.slug, pk)
