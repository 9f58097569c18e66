"""Batched storage of the records of a file, with progress updates and a final report."""

import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from typing import IO, Any

from django.utils.translation import gettext as _

from memories.capture.ingest import ingest_conversations
from memories.capture.inputs import ConversationInput
from memories.exceptions import DomainError
from memories.imports.memory_import import store_imported_memories
from memories.imports.readers.file_reader import FileReader
from memories.imports.records import ImportedConversation, ImportedMemory, ImportOptions, RecordError
from memories.imports.upload_retention import finish_import
from memories.jobs import RETRYABLE_DATABASE_ERRORS, defer_job
from memories.models import Action, Bot, Change, Import, ImportStatus, Role
from memories.text.normalization import strip_invalid_characters

# A batch blocks live turns of its users until it commits, so batches are kept small.
MAX_BATCH_MESSAGES = 2000
MAX_BATCH_CHARACTERS = 2_000_000
MAX_BATCH_MEMORIES = 100
MAX_REPORTED_ERRORS = 1000
PROGRESS_INTERVAL_SECONDS = 0.5
IMPORT_JOB_PRIORITY = 60


class FileImporter:
    """Importer of one file. It is idempotent, so an interrupted import is resumed by running it again."""

    def __init__(
        self, job: Import, file: IO[bytes], on_record_error: Callable[[RecordError], None] | None = None
    ) -> None:
        """Prepare to import `file` with `job.options`. `on_record_error` is called for every invalid record."""
        self.job, self.bot, self.options = job, job.bot, ImportOptions(**job.options)
        self.reader = FileReader(file, self.bot.zone, self.options)
        self.reader.on_progress = self._report_progress
        self.on_record_error = on_record_error
        self.counts: Counter[str] = Counter()
        self.record_errors: list[RecordError] = []
        self.pending_conversations: list[ImportedConversation] = []
        self.pending_memories: list[ImportedMemory] = []
        self.batch_fraction = 0.0  # size of the pending conversations; 1 is a full batch
        self.change = Change(bot=self.bot, action=Action.CREATE, actor=job.actor, reason=job.name)
        self.reported_at = time.monotonic()

    def run(self) -> Import:
        """Store all records, save the report and return the finished job.

        A `DomainError` marks the job failed. A retryable database error propagates and leaves the job
        running. Any other exception marks it failed and propagates.
        """
        try:
            self._store_records()
        except DomainError as error:
            return self._save_report(str(error))
        except RETRYABLE_DATABASE_ERRORS:
            raise  # the task is retried
        except BaseException:
            self._save_report(_("The import was interrupted. Import the file again to add the rest."))
            raise
        return self._save_report()

    def _save_report(self, error: str = "") -> Import:
        """Save the counts and record errors on the job and finish it, as failed if `error` is not empty."""
        job = self.job
        job.format, job.counts, job.percent = self.reader.format, dict(self.counts), 100
        record_errors = sorted(
            self.record_errors, key=lambda record_error: (record_error.location.member, record_error.location)
        )
        job.problems = [
            [str(record_error.location), record_error.cause, record_error.value]
            for record_error in record_errors
        ]
        job.quotes_file = bool(error or record_errors)
        job.save(update_fields=["format", "counts", "percent", "problems", "quotes_file"])
        finish_import(job, error)
        return job

    def _store_records(self) -> None:
        """Read all records and store them in batches limited by the `MAX_BATCH_*` constants."""
        for record in self.reader:
            if isinstance(record, RecordError):
                self._add_record_error(record)
            elif isinstance(record, ImportedMemory):
                self.pending_memories.append(record)
            elif record.messages:
                self.pending_conversations.append(record)
                self.batch_fraction += len(record.messages) / MAX_BATCH_MESSAGES
                self.batch_fraction += (
                    sum(len(message.content) for message in record.messages) / MAX_BATCH_CHARACTERS
                )
            else:
                self.counts["empty"] += 1
            if self.batch_fraction >= 1 or len(self.pending_memories) >= MAX_BATCH_MEMORIES:
                self._store_batch()
        self._store_batch()

    def _store_batch(self) -> None:
        """Store and clear the pending records, counting each as stored, skipped or invalid."""
        if self.pending_conversations:
            self._store_conversations()
        outcomes = store_imported_memories(
            self.job, self.pending_memories, self.change, grant_consent=self.options.consent
        )
        for outcome in outcomes:
            if isinstance(outcome, RecordError):
                self._add_record_error(outcome)
            else:
                self.counts[outcome] += 1
        if self.pending_memories:
            self._report_progress(self.reader.get_progress_fraction())
        self.pending_conversations, self.pending_memories, self.batch_fraction = [], [], 0

    def _store_conversations(self) -> None:
        """Ingest the pending conversations, and count their new messages.

        Each is counted under "conversations", "known" (no new message) or its `DropReason`, or as a record
        error.
        """
        results = ingest_conversations(
            self.bot, make_conversation_inputs(self.bot, self.pending_conversations, self.options), self.job
        )
        for conversation, result in zip(self.pending_conversations, results, strict=True):
            if result.error:
                self._add_record_error(RecordError.from_exception(conversation.location, result.error))
            else:
                self.counts[result.drop_reason or ("conversations" if result.added_count else "known")] += 1
                self.counts["messages"] += result.added_count

    def _add_record_error(self, record_error: RecordError) -> None:
        """Count `record_error`, report it to the callback, and keep the first `MAX_REPORTED_ERRORS`."""
        self.counts["bad"] += 1
        if len(self.record_errors) < MAX_REPORTED_ERRORS:
            self.record_errors.append(record_error)
        if self.on_record_error:
            self.on_record_error(record_error)

    def _report_progress(self, fraction: float) -> None:
        """Save `fraction` (0 to 1) and the counts, at most once per `PROGRESS_INTERVAL_SECONDS`.

        Raise `DomainError` if the job is no longer running because an operator stopped it.
        """
        if time.monotonic() - self.reported_at >= PROGRESS_INTERVAL_SECONDS:
            self.reported_at = time.monotonic()
            running_import = Import.objects.filter(pk=self.job.pk, status=ImportStatus.RUNNING)
            if not running_import.update(
                percent=int(fraction * 100), counts=self.counts, format=self.reader.format
            ):
                raise make_import_stopped_error()


def make_import_stopped_error() -> DomainError:
    return DomainError(_("An operator stopped the import. Records already imported are kept."))


def create_import(
    bot: Bot, name: str, actor: str, options: ImportOptions, size_bytes: int, status: ImportStatus
) -> Import:
    """Create the `Import` row for the file `name`, keeping the last 255 characters of the name."""
    return Import.objects.create(
        bot=bot,
        name=strip_invalid_characters(name)[-255:],
        actor=actor,
        options=asdict(options),
        size=size_bytes,
        status=status,
    )


def defer_import_job(task_name: str, job: Import, **arguments: Any) -> None:
    """Queue the task `task_name` with `arguments` and the `import_id` of `job`.

    A per-bot lock serializes these jobs, so that imports do not occupy every worker.
    """
    defer_job(
        task_name,
        {"import_id": job.pk, **arguments},
        lock=f"import:{job.bot_id}",
        priority=IMPORT_JOB_PRIORITY,
    )


def make_conversation_inputs(
    bot: Bot, conversations: list[ImportedConversation], options: ImportOptions
) -> list[ConversationInput]:
    """Convert `conversations` to ingest inputs, with deterministic values for missing ids.

    A missing user id is taken from the stored conversation, then from `options.user_id`, and is otherwise
    synthetic.
    """
    external_ids = [
        conversation.conversation_id or _derive_conversation_id(bot, conversation)
        for conversation in conversations
    ]
    ids_without_user = [
        external_id
        for external_id, conversation in zip(external_ids, conversations, strict=True)
        if not conversation.user_id
    ]
    # A stored conversation with the same id determines the user, and therefore whose consent applies.
    user_id_by_external_id = dict(
        bot.conversations.filter(external_id__in=ids_without_user).values_list(
            "external_id", "user__external_id"
        )
    )
    return [
        ConversationInput(
            conversation.user_id
            or user_id_by_external_id.get(external_id)
            or options.user_id
            or _make_synthetic_id(bot, "anonymous", external_id),
            external_id,
            conversation.messages,
            allow_review=False if conversation.is_excluded else options.consent or None,
        )
        for external_id, conversation in zip(external_ids, conversations, strict=True)
    ]


def _derive_conversation_id(bot: Bot, conversation: ImportedConversation) -> str:
    """Return a synthetic id that hashes `conversation`'s user id, start time and messages."""
    # With a timestamp and a user id, only the first message is hashed, so that a later export with more
    # messages appends to the same conversation.
    # Tool results and cleaning must not change the id under which release 0.1.2 imported the same file.
    messages = [message for message in conversation.messages if message.role != Role.TOOL]
    started_at = messages[0].created_at
    role_text_pairs = [
        (message.role, (message.original_content or message.content).strip())
        for message in (messages[:1] if started_at and conversation.user_id else messages)
    ]
    return _make_synthetic_id(
        bot,
        "imported",
        json.dumps([conversation.user_id, started_at and started_at.timestamp(), role_text_pairs]),
    )


def _make_synthetic_id(bot: Bot, prefix: str, hash_input: str) -> str:
    """Return "<prefix>-<16 hex digits>" from the bot's keyed digest of `hash_input`."""
    return f"{prefix}-{bot.compute_digest(prefix, hash_input) % 2**64:016x}"
