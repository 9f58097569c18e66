"""Database storage of uploaded files, and the start, stop and execution of their imports."""

import io
import shutil
import tempfile
from dataclasses import asdict
from functools import partial
from typing import IO, Any

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from memories.exceptions import ConflictError
from memories.imports.importer import FileImporter, create_import, defer_import_job, make_import_stopped_error
from memories.imports.records import ImportOptions
from memories.imports.upload_retention import UploadExpiredError, finish_import
from memories.jobs import TaskName
from memories.models import Bot, Import, ImportStatus, UploadChunk

CHUNK_BYTES = 2**20


@transaction.atomic
def save_upload(bot: Bot, name: str, actor: str, file: IO[bytes]) -> Import:
    """Store `file` in chunks of `CHUNK_BYTES` and return its draft `Import`."""
    job = create_import(bot, name, actor, ImportOptions(), file.seek(0, io.SEEK_END), ImportStatus.DRAFT)
    file.seek(0)
    for position, content in enumerate(iter(partial(file.read, CHUNK_BYTES), b"")):
        UploadChunk.objects.create(upload=job, position=position, content=content)
    return job


class _UploadChunkStream(io.RawIOBase):
    """Seekable raw stream over the `UploadChunk` rows of an import, caching one chunk."""

    def __init__(self, job: Import) -> None:
        self.job, self.offset = job, 0
        self.cached_position, self.cached_content = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.offset = max(
            0, offset + {io.SEEK_SET: 0, io.SEEK_CUR: self.offset, io.SEEK_END: self.job.size}[whence]
        )
        return self.offset

    def readinto(self, buffer: Any) -> int:
        """Copy bytes from one chunk into `buffer` and return their count.

        Raise `UploadExpiredError` if the chunk has been deleted.
        """
        if self.offset >= self.job.size:
            return 0
        position, chunk_offset = divmod(self.offset, CHUNK_BYTES)
        if self.cached_position != position:
            content = self.job.chunks.filter(position=position).values_list("content", flat=True).first()
            if content is None:
                raise UploadExpiredError
            self.cached_position, self.cached_content = position, bytes(content)
        data = self.cached_content[chunk_offset : chunk_offset + len(buffer)]
        buffer[: len(data)] = data
        self.offset += len(data)
        return len(data)


def open_upload(job: Import) -> IO[bytes]:
    """Return the upload of `job` as a file that fetches chunks on demand, so a preview reads only a few."""
    return io.BufferedReader(_UploadChunkStream(job))


@transaction.atomic
def start_import(job: Import, options: ImportOptions) -> None:
    """Save `options` and queue the import of `job`. Raise `ConflictError` if it is not a draft."""
    draft = Import.objects.filter(pk=job.pk, status=ImportStatus.DRAFT)
    if not draft.update(status=ImportStatus.QUEUED, options=asdict(options)):
        raise ConflictError(_("This import has already been started."))
    defer_import_job(TaskName.IMPORT_UPLOAD, job)


@transaction.atomic
def stop_import(job: Import) -> bool:
    """Stop the import `job`, and return whether its row still exists.

    A draft, which was never started, is deleted. Any other unfinished import is marked as failed, which a
    running one detects at its next progress update.
    """
    job_queryset = Import.objects.filter(pk=job.pk)
    if job_queryset.filter(status=ImportStatus.DRAFT).select_for_update():
        job_queryset.delete()
        return False
    if job_queryset.filter(status__in=Import.UNFINISHED).select_for_update():
        finish_import(job, str(make_import_stopped_error()))
    return True


def run_import(import_id: int) -> None:
    """Run import `import_id` if it is queued or running.

    Status running means that a previous worker died; the file is then read again from the start.
    """
    runnable_import = Import.objects.filter(
        pk=import_id, status__in=[ImportStatus.QUEUED, ImportStatus.RUNNING]
    )
    if not runnable_import.update(status=ImportStatus.RUNNING):
        return
    job = Import.objects.select_related("bot").get(pk=import_id)
    # The import reads an unlinked temporary copy, so an erasure can delete the upload without interrupting it.
    with translation.override(ImportOptions(**job.options).language), tempfile.TemporaryFile() as file:
        try:
            shutil.copyfileobj(open_upload(job), file)
        except UploadExpiredError as error:
            return finish_import(job, str(error))
        FileImporter(job, file).run()
    return None
