"""Views of the home page, a bot's overview, onboarding and bot creation."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from memories.bots import create_bot
from memories.embeddings import registry as embedding_registry
from memories.jobs import count_live_workers
from memories.models import ApiKey
from reviews.bots import attention, onboarding
from reviews.bots.forms import NewBotForm
from reviews.bots.queries import compute_overview_stats
from reviews.cleanup.visibility import get_visible_memories
from reviews.common.access import BotRequest, PageRequest, require_admin, require_superuser, require_viewer
from reviews.common.responses import get_post_data, render_form
from reviews.curation.queries import annotate_for_display, has_served_memories

MAX_LATEST_MEMORIES_SHOWN = 6


def show_home(request: PageRequest) -> HttpResponse:
    """Redirect to the operator's first bot. With none, redirect a superuser to the new-bot form."""
    if bot := request.user.get_accessible_bots().first():
        return redirect("overview", bot.slug)
    return redirect("new-bot") if request.user.is_superuser else render(request, "bots/none.html")


@require_viewer
def show_overview(request: BotRequest) -> HttpResponse:
    """Render the bot's statistics, warnings, latest memories and service status."""
    bot = request.bot
    embedder = embedding_registry.get_embedder_status()
    has_worker = bool(count_live_workers())
    latest_memories = list(
        annotate_for_display(get_visible_memories(bot)).order_by("-id")[:MAX_LATEST_MEMORIES_SHOWN]
    )
    context = {
        "warnings": attention.collect_overview_warnings(
            bot, is_admin=request.can_administer, has_worker=has_worker, embedder=embedder
        ),
        "latest_memories": latest_memories,
        "stats": compute_overview_stats(bot),
        "chat_model": settings.CHAT_MODEL,
        "embedder": embedder,
        "is_worker_running": has_worker,
        "bot": bot,
        # A bot that has memories shows only a link to the onboarding steps.
        "steps": None if latest_memories else onboarding.build_onboarding_steps(request, bot),
        "has_recalled": has_served_memories(bot),
    }
    return render(request, "bots/overview.html", context)


@require_viewer
def show_onboarding(request: BotRequest) -> HttpResponse:
    return render(
        request,
        "bots/first_steps.html",
        {"bot": request.bot, "steps": onboarding.build_onboarding_steps(request, request.bot)},
    )


@require_viewer
def show_onboarding_progress(request: BotRequest) -> HttpResponse:
    """Render the polled HTML fragment that shows which onboarding steps are complete."""
    context = {"bot": request.bot, "steps": onboarding.build_onboarding_steps(request, request.bot)}
    return render(request, "bots/steps.html#progress", context)


@require_admin
@require_POST
def create_onboarding_key(request: BotRequest) -> HttpResponse:
    """Issue a bot key and render the onboarding steps with it in their commands."""
    _key, secret = ApiKey.objects.issue_key(request.bot, ApiKey.Scope.BOT, _("First steps"))
    context = {
        "bot": request.bot,
        "steps": onboarding.build_onboarding_steps(request, request.bot, secret),
        "has_key": True,
    }
    return render(request, "bots/steps.html", context)


@require_superuser
@never_cache
def add_bot(request: PageRequest) -> HttpResponse:
    """Handle the new-bot form, and show the new bot's keys once."""
    form = NewBotForm(get_post_data(request))
    if not form.is_valid():
        return render_form(request, "bots/new.html", form)
    new_bot = create_bot(**form.cleaned_data)
    # Render rather than redirect, so that the secrets are not stored in the session.
    context = {
        "new_bot": new_bot,
        "bot": new_bot.bot,
        "steps": onboarding.build_onboarding_steps(request, new_bot.bot, new_bot.bot_key),
        "has_key": True,
    }
    return render(request, "bots/created.html", context)
