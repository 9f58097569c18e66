"""Applies an erasure to the imports that stored the user's data, and to waiting uploads with their records."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.imports.readers.file_reader import FileReader
from memories.imports.records import ImportedConversation, ImportedMemory, ImportOptions, RecordError
from memories.imports.upload_retention import finish_import, redact_import_reports
from memories.imports.uploads import open_upload
from memories.models import Import, ImportStatus
from memories.privacy.erasure_plan import ErasurePlan
from memories.signals import erasure_planned, pre_erase, user_exported

# An upload is read inside the erasure's transaction, so the work is bounded. One that is not read to its end
# is kept and counted in the receipt: its import skips the user, and it expires within a day.
MAX_CHECKED_BYTES = 20 * 2**20
MAX_CHECKED_RECORDS = 50_000


class UploadCheck(NamedTuple):
    job: Import
    records: list[ImportedConversation | ImportedMemory]  # of the user
    is_complete: bool

    def belongs_to(self, user_id: str) -> bool:
        """Return whether the check found records of `user_id`, or `user_id` is the import's default user id."""
        return bool(self.records) or self.job.options.get("user_id") == user_id


def _check_waiting_uploads(plan: ErasurePlan) -> Iterator[UploadCheck]:
    """Yield an `UploadCheck` for each unfinished import's upload, with its records of the user of `plan`.

    A check is incomplete if the file is unreadable, or exceeds `MAX_CHECKED_BYTES` or `MAX_CHECKED_RECORDS`.
    """
    for job in plan.bot.imports.filter(status__in=Import.UNFINISHED, chunks__position=0).order_by("pk"):
        conversation_ids = set(
            plan.user.conversations.values_list("external_id", flat=True) if plan.user else ()
        )
        records, is_complete = [], False
        if job.size <= MAX_CHECKED_BYTES:
            options = ImportOptions(**job.options)
            reader = FileReader(open_upload(job), plan.bot.zone, options, max_records=MAX_CHECKED_RECORDS)
            with suppress(DomainError):
                for record in reader:
                    if isinstance(record, RecordError):
                        continue
                    is_own_conversation = getattr(record, "conversation_id", "") in conversation_ids
                    if record.user_id == plan.user_id or (not record.user_id and is_own_conversation):
                        records.append(record)
                is_complete = reader.is_complete
        yield UploadCheck(job, records, is_complete)


def _get_linked_imports(plan: ErasurePlan) -> QuerySet[Import]:
    """Return the file imports that stored a conversation or a memory of the erased user."""
    if plan.user is None:
        return Import.objects.none()
    import_ids = {
        *plan.user.conversations.values_list("imported_by", flat=True),
        *plan.user.memories.values_list("imported_by", flat=True),
    }
    return plan.bot.imports.filter(pk__in=import_ids - {None}).exclude(size=0)


@receiver(erasure_planned)
def count_uploads(plan: ErasurePlan, **_kwargs: Any) -> dict[str, int]:
    """Return the counts `uploads`, which `plan` deletes, and `unchecked_uploads`, which it keeps.

    An unchecked upload could not be searched completely for the user's records.
    """
    checks = list(_check_waiting_uploads(plan))
    other_checks = [check for check in checks if not check.belongs_to(plan.user_id)]
    return {
        "uploads": len(checks) - len(other_checks),
        "unchecked_uploads": sum(not check.is_complete for check in other_checks),
    }


@receiver(pre_erase)
def delete_user_uploads(plan: ErasurePlan, **_kwargs: Any) -> None:
    """Delete the uploads with records of the erased user, and redact the reports and names of their imports."""
    import_ids = set(_get_linked_imports(plan).values_list("pk", flat=True))
    for check in _check_waiting_uploads(plan):
        if check.belongs_to(plan.user_id):
            import_ids.add(check.job.pk)
    imports = plan.bot.imports.filter(pk__in=import_ids)
    redact_import_reports(imports)
    for job in imports:
        if job.status == ImportStatus.RUNNING:  # it reads a temporary copy, and skips the user's records
            job.chunks.all().delete()
            if job.options.get("user_id") == plan.user_id:
                imports.filter(pk=job.pk).update(options={})
        elif not job.is_finished:
            finish_import(
                job,
                _(
                    "The file has been deleted, as it has records of an erased user. "
                    "Upload it again: they will be skipped."
                ),
            )
        if plan.matcher.find_terms(job.name):
            imports.filter(pk=job.pk).update(name="…")


@receiver(user_exported)
def export_uploaded_records(plan: ErasurePlan, **_kwargs: Any) -> dict[str, Any]:
    """Return the texts of the user's records in uploads that have not been imported yet."""
    return {
        "uploaded_records": [
            {
                "texts": [record.text]
                if isinstance(record, ImportedMemory)
                else [message.content for message in record.messages]
            }
            for check in _check_waiting_uploads(plan)
            for record in check.records
        ]
    }
