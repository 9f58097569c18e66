"""Pages for the release checklist, releases, rollbacks and recall checks."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.exceptions import DomainError
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.downloads import make_download_response
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.curation.responses import add_undo_toast, make_operator_change
from reviews.releases import checklist, checks, rollback, services
from reviews.releases.forms import MemoryCheckForm, PhraseCheckForm, ReleaseCreateForm, RollbackForm

MAX_CARDS_SHOWN = 50


@require_viewer
def show_release_checklist(request: BotRequest) -> HttpResponse:
    return render(request, "releases/next.html", {"checklist": checklist.build_checklist(request.bot)})


@require_viewer
def show_unreleased_changes(request: BotRequest) -> HttpResponse:
    """Render the diff since the last release. Loaded separately, because it counts every memory."""
    return render(
        request,
        "releases/diff.html",
        {"diff": services.compute_unreleased_diff(request.bot, MAX_CARDS_SHOWN)},
    )


@require_viewer
def list_releases(request: BotRequest) -> HttpResponse:
    return render(
        request, "releases/list.html", {"page": paginate_queryset(request, request.bot.releases.all())}
    )


@require_curator
def add_release(request: BotRequest) -> HttpResponse:
    """Render the release dialog; on POST, create the release unless the checklist blocks it."""
    form, release_checklist = (
        ReleaseCreateForm(get_post_data(request)),
        checklist.build_checklist(request.bot),
    )
    if release_checklist.is_ready:
        del form.fields["despite_blockers"]
    if form.is_valid():
        try:
            release = services.create_release(
                request.bot, checklist=release_checklist, actor=request.actor, **form.cleaned_data
            )
        except DomainError as error:
            form.add_error(None, str(error))
        else:
            add_toast(request, _("Released."))
            return redirect("releases:detail", request.bot.slug, release.pk)
    return render_form(request, "releases/create.html", form, checklist=release_checklist)


@require_viewer
def show_release(request: BotRequest, pk: int) -> HttpResponse:
    release = get_object_or_404(request.bot.releases, pk=pk)
    return render(
        request,
        "releases/detail.html",
        {"release": release, "diff": services.compute_release_diff(release, MAX_CARDS_SHOWN)},
    )


@require_viewer
def download_release_report(request: BotRequest, pk: int) -> HttpResponseBase:
    """Download the full diff of release `pk` as HTML, which is printable and escapes card text."""
    release = get_object_or_404(request.bot.releases, pk=pk)
    html = render_to_string(
        "releases/report.html", {"release": release, "diff": services.compute_release_diff(release)}
    )
    return make_download_response(
        f"{request.bot.slug}-release-{release.pk}.html", "text/html; charset=utf-8", [html]
    )


@require_curator
def confirm_rollback(request: BotRequest, pk: int) -> HttpResponse:
    """Render the plan for a rollback to release `pk`; on POST, apply it."""
    release = get_object_or_404(request.bot.releases, pk=pk)
    form = RollbackForm(get_post_data(request))
    if form.is_valid():
        change = make_operator_change(
            request, form.cleaned_data["reason"] or _("Rollback to %(name)s") % {"name": release.name}
        )
        plan = rollback.roll_back_to_release(release, change, form.cleaned_data["fingerprint"])
        message = _("The experience cards are back as they were in this release.")
        if plan.skipped:
            message = _("Rolled back. Cards skipped because they hold personal data: %(count)s.") % {
                "count": len(plan.skipped)
            }
        add_undo_toast(request, change, message)
        return redirect("releases:detail", request.bot.slug, pk)
    plan = rollback.plan_rollback(release)
    form.initial = {"fingerprint": plan.fingerprint}
    return render_form(request, "releases/rollback.html", form, release=release, plan=plan)


@require_viewer
def list_recall_checks(request: BotRequest) -> HttpResponse:
    """Run the bot's recall checks and render their results."""
    return render(request, "releases/checks.html", {"results": checks.run_recall_checks(request.bot)})


@require_curator
@require_POST
def add_memory_recall_check(request: BotRequest, pk: int) -> HttpResponse:
    """Save a check that the posted question must, or must not, recall memory `pk`."""
    memory = get_object_or_404(request.bot.memories, pk=pk)
    data = validate_form(MemoryCheckForm(request.POST))
    user = get_object_or_404(request.bot.users, pk=data["user"]) if data["user"] else None
    checks.save_recall_check(request.bot, data["question"], must=data["must"], user=user, memory=memory)
    add_toast(request, _("Check saved. It runs before every release."))
    return HttpResponse(status=204)


@require_curator
def add_phrase_recall_check(request: BotRequest) -> HttpResponse:
    """Render the dialog for a check on a phrase; on POST, save the check."""
    form = PhraseCheckForm(get_post_data(request))
    if form.is_valid():
        user_id = form.cleaned_data.pop("user_id")
        try:
            checks.save_recall_check(
                request.bot, user=checks.resolve_optional_user(request.bot, user_id), **form.cleaned_data
            )
        except DomainError as error:
            form.add_error(None, str(error))
        else:
            add_toast(request, _("Check saved. It runs before every release."))
            return redirect("releases:checks", request.bot.slug)
    return render_form(request, "releases/new_check.html", form)


@require_curator
@require_POST
def delete_recall_check(request: BotRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.bot.recall_checks, pk=pk).delete()
    add_toast(request, _("Check deleted."))
    return redirect("releases:checks", request.bot.slug)
