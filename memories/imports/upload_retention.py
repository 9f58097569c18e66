"""Deletion of uploads and redaction of import reports, both of which contain user text."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.models import Import, ImportStatus
from memories.text.normalization import strip_invalid_characters

DRAFT_RETENTION_HOURS = 2
UNFINISHED_RETENTION_HOURS = 24


class UploadExpiredError(DomainError):
    def __init__(self) -> None:
        super().__init__(_("The uploaded file has been deleted. Upload it again."))


@transaction.atomic
def finish_import(job: Import, error: str = "") -> None:
    """Mark `job` done, or failed if `error` is not empty, and delete its upload and options."""
    job.status = ImportStatus.FAILED if error else ImportStatus.DONE
    job.error, job.options = strip_invalid_characters(error), {}
    job.save(update_fields=["status", "error", "options"])
    job.chunks.all().delete()


def expire_abandoned_imports() -> None:
    """Mark abandoned imports as failed and delete their uploads; remove file excerpts from old reports.

    An import that was never started expires after `DRAFT_RETENTION_HOURS`. Other unfinished imports, and the
    excerpts, expire after `UNFINISHED_RETENTION_HOURS`.
    """
    now = timezone.now()
    _expire_draft_imports(Import.objects.filter(created_at__lt=now - timedelta(hours=DRAFT_RETENTION_HOURS)))
    expired_imports = Import.objects.filter(created_at__lt=now - timedelta(hours=UNFINISHED_RETENTION_HOURS))
    for job in expired_imports.filter(status__in=Import.UNFINISHED):
        finish_import(job, str(UploadExpiredError()))
    redact_import_reports(expired_imports)


def redact_import_reports(imports: QuerySet[Import]) -> None:
    """Remove file excerpts from the reports of `imports`, keeping the locations and causes of errors."""
    for job in imports.filter(quotes_file=True):
        problems = [[location, cause, ""] for location, cause, _value in job.problems]
        error = job.error and _("The file could not be read to its end.")
        imports.filter(pk=job.pk).update(problems=problems, error=error, quotes_file=False)


def _expire_draft_imports(imports: QuerySet[Import]) -> None:
    """Fail the drafts among `imports` and delete their uploads."""
    for job in imports.filter(status=ImportStatus.DRAFT):
        finish_import(job, str(UploadExpiredError()))
