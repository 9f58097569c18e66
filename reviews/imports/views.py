"""Dashboard pages for uploading, previewing and monitoring imports."""

import io

from django.conf import settings
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories import limits
from memories.imports import cost_estimate, report, upload_retention, uploads
from memories.imports.readers import table_formats
from memories.models import Import, ImportStatus, Run
from memories.scheduling import get_wait_reason
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.downloads import make_csv_response
from reviews.common.forms import validate_form
from reviews.common.middleware import allow_large_uploads, make_upload_limit_error
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.imports.forms import ImportOptionsForm, ImportPasteForm, ImportUploadForm
from reviews.imports.previews import ImportPreview

MAX_RECORD_ERRORS_SHOWN = 50


@require_viewer
def list_imports(request: BotRequest) -> HttpResponse:
    file_imports = request.bot.imports.exclude(size=0).defer("problems")
    context = {
        "page": paginate_queryset(request, cost_estimate.annotate_has_deferred(file_imports), size=20),
        "max_upload_bytes": limits.MAX_UPLOAD_BYTES,
        "upload_limit_error": make_upload_limit_error(),
    }
    return render(request, "imports/list.html", context)


@allow_large_uploads
@require_curator
@require_POST
def upload_import_file(request: BotRequest) -> HttpResponse:
    """Store the uploaded file as a draft import and redirect to its preview."""
    file = validate_form(ImportUploadForm(request.POST, request.FILES))["file"]
    job = uploads.save_upload(request.bot, file.name, request.actor, file)
    return redirect("imports:preview", request.bot.slug, job.pk)


@require_curator
def paste_transcript(request: BotRequest) -> HttpResponse:
    """Render the paste dialog, or store the posted text as a draft import and redirect to its preview."""
    form = ImportPasteForm(get_post_data(request))
    if not form.is_valid():
        return render_form(request, "imports/paste.html", form)
    file = io.BytesIO(form.cleaned_data["text"].encode("utf-8-sig"))
    job = uploads.save_upload(request.bot, _("Pasted text"), request.actor, file)
    return redirect("imports:preview", request.bot.slug, job.pk)


@require_curator
def preview_import(request: BotRequest, pk: int) -> HttpResponse:
    """Render draft import `pk` with the posted options, or start it if the POST data contains `start`."""
    job = get_object_or_404(request.bot.imports, pk=pk)
    if job.status != ImportStatus.DRAFT:
        return redirect("imports:detail", request.bot.slug, pk)
    form = ImportOptionsForm(get_post_data(request))
    options = form.build_options()
    preview = ImportPreview(job, options)
    if "start" in request.POST and form.validate_start(
        requires_consent=not preview.has_only_cards, has_importable_records=preview.can_start
    ):
        uploads.start_import(job, options)
        return redirect("imports:detail", request.bot.slug, pk)
    return render_form(
        request,
        "imports/preview.html",
        form,
        job=job,
        preview=preview,
        retention_hours=upload_retention.DRAFT_RETENTION_HOURS,
    )


@require_viewer
def show_import(request: BotRequest, pk: int) -> HttpResponse:
    """Render the progress or report of import `pk`, with the cost or progress of its reflection."""
    job = get_object_or_404(request.bot.imports, pk=pk)
    if job.status == ImportStatus.DRAFT and request.can_curate:
        return redirect("imports:preview", request.bot.slug, pk)
    wait_reason = get_wait_reason(request.bot)
    context = {
        "job": job,
        "skipped_counts": report.get_skipped_counts(job),
        "record_errors": job.problems[:MAX_RECORD_ERRORS_SHOWN],
        "cost": cost_estimate.estimate_reflection_cost(job)
        if job.is_finished and not job.reflection_started_at
        else None,
        "progress": cost_estimate.get_reflection_progress(job) if job.reflection_started_at else None,
        "wait_reason": Run.Reason(wait_reason).label if wait_reason else "",
        "chat_model": settings.CHAT_MODEL,
    }
    return render(request, "imports/detail.html", context)


@require_curator
@require_POST
def request_import_stop(request: BotRequest, pk: int) -> HttpResponse:
    """Stop import `pk`, or delete it if it is a draft."""
    job = get_object_or_404(request.bot.imports, pk=pk)
    if uploads.stop_import(job):
        return redirect("imports:detail", request.bot.slug, pk)
    add_toast(request, _("Upload discarded."))
    return redirect("imports:list", request.bot.slug)


@require_curator
@require_POST
def request_import_reflection(request: BotRequest, pk: int) -> HttpResponse:
    """Start reflection on the conversations of import `pk`, and redirect to its page."""
    cost_estimate.start_import_reflection(get_object_or_404(request.bot.imports, pk=pk), request.actor)
    return redirect("imports:detail", request.bot.slug, pk)


@require_viewer
def download_import_errors(request: BotRequest, pk: int) -> StreamingHttpResponse:
    """Return the stored record errors of import `pk` as CSV."""
    job = get_object_or_404(request.bot.imports, pk=pk)
    return make_csv_response(f"import-{pk}-problems", [_("Where"), _("Cause"), _("Value")], job.problems)


@require_viewer
def download_chat_log_template(request: BotRequest) -> StreamingHttpResponse:
    """Return a CSV file that has only the column headings for importing a chat log."""
    return make_csv_response("chat-log", table_formats.get_template_headings(Import.Format.LOG), [])


@require_viewer
def download_cards_template(request: BotRequest) -> StreamingHttpResponse:
    """Return a CSV file that has only the column headings for importing experience cards."""
    return make_csv_response("experience-cards", table_formats.get_template_headings(Import.Format.CARDS), [])
