"""Views of a bot's settings, API keys and model status."""

from copy import copy

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.embeddings import registry as embedding_registry
from memories.exceptions import DomainError
from memories.jobs import count_live_workers
from memories.llm.budget import count_tokens_used_today
from memories.models import ApiKey
from memories.reflection.previews import check_model_available, get_available_models
from reviews.bots import model_status
from reviews.bots.forms import SETTINGS_SECTION_FORMS, ApiKeyForm
from reviews.cleanup.blocked_topics.status import get_topic_scan_status
from reviews.common.access import BotRequest, require_admin
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast, get_post_data, render_form, render_secret_dialog


@require_admin
def edit_bot_settings(request: BotRequest) -> HttpResponse:
    """Render all settings sections on GET, and save the one named by the `section` field on POST."""
    if request.method != "POST":
        sections = [form_class(instance=request.bot) for form_class in SETTINGS_SECTION_FORMS.values()]
        context = {"sections": sections, "topic_status": get_topic_scan_status(request.bot)}
        return render(request, "bots/settings/general.html", context)
    if (form_class := SETTINGS_SECTION_FORMS.get(request.POST.get("section", ""))) is None:
        raise DomainError(_("Reload the page and try again."))
    # Bind a copy, because validation writes even invalid values to the instance.
    form = form_class(request.POST, instance=copy(request.bot))
    if form.is_valid():
        form.save_section()
        add_toast(request, _("Saved."))
        if "name" in form.changed_data or not request.htmx:  # the name also appears outside the section
            return redirect("settings:general", request.bot.slug)
    topic_status = None if form.errors else get_topic_scan_status(form.instance)
    return render_form(request, "bots/settings/general.html#section", form, topic_status=topic_status)


@require_admin
def list_api_keys(request: BotRequest) -> HttpResponse:
    return render(
        request, "bots/settings/keys.html", {"page": paginate_queryset(request, request.bot.keys.all())}
    )


@require_admin
def create_api_key(request: BotRequest) -> HttpResponse:
    """Handle the new-key form, and show the key's secret once in a dialog."""
    form = ApiKeyForm(get_post_data(request))
    if not form.is_valid():
        return render_form(request, "bots/settings/new_key.html", form)
    key, secret = ApiKey.objects.issue_key(request.bot, **form.cleaned_data)
    instructions = _("Copy it now. It is stored only as a hash and cannot be shown again.")
    return render_secret_dialog(request, key.get_scope_display(), secret, instructions)


@require_admin
def revoke_api_key(request: BotRequest, pk: int) -> HttpResponse:
    """Render a confirmation dialog on GET, and revoke key `pk` on POST."""
    key = get_object_or_404(request.bot.keys, pk=pk)
    if request.method != "POST":
        return render(request, "bots/settings/revoke_key.html", {"key": key})
    request.bot.keys.unrevoked().filter(pk=pk).update(revoked_at=timezone.now())
    add_toast(request, _("The key no longer works."))
    return redirect("settings:keys", request.bot.slug)


@require_admin
def show_model_status(request: BotRequest) -> HttpResponse:
    """Render the status of the chat models, the embedder and the worker."""
    context = {
        "chat_models": get_available_models(),
        "chat_host": model_status.get_chat_model_host(),
        "has_api_key": bool(settings.CHAT_API_KEY),
        "tokens_used_today": count_tokens_used_today(request.bot),
        "embedder": embedding_registry.get_embedder_status(),
        "is_embedder_local": settings.EMBEDDING_MODEL is None,
        "is_worker_running": bool(count_live_workers()),
    }
    return render(request, "bots/settings/models.html", context)


@require_admin
@require_POST
def run_chat_model_probe(request: BotRequest) -> HttpResponse:
    """Test the chat model named by the `model` field. Raise DomainError if it is not configured."""
    check_model_available(model_name := request.POST.get("model", ""))
    return render(
        request,
        "bots/settings/models.html#probe_result",
        {"result": model_status.probe_chat_model(request.bot, model_name)},
    )


@require_admin
@require_POST
def run_embedder_probe(request: BotRequest) -> HttpResponse:
    """Embed a test text, and render the latency or the error."""
    return render(
        request, "bots/settings/models.html#probe_result", {"result": model_status.probe_embedder()}
    )
