"""Import jobs and their uploaded file chunks."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from memories.models.bots import Bot


class ImportStatus(models.TextChoices):
    DRAFT = "draft", pgettext_lazy("import status", "Not started")
    QUEUED = "queued", pgettext_lazy("import status", "Queued")
    RUNNING = "running", pgettext_lazy("import status", "Importing")
    DONE = "done", pgettext_lazy("import status", "Imported")
    FAILED = "failed", pgettext_lazy("import status", "Stopped")


class Import(models.Model):
    """One file import or pull, which the conversations and memories that it stored refer to."""

    class Format(models.TextChoices):
        CHATS = "chats", _("Conversations in JSON")
        OPENAI = "openai", _("OpenAI chat messages")
        SHAREGPT = "sharegpt", "ShareGPT"
        CHATGPT = "chatgpt", _("ChatGPT export")
        DIFY = "dify", _("Dify export")
        LOG = "log", _("Chat log in a table")
        TEXT = "text", _("Transcript as text")
        MEM0 = "mem0", _("Memories from mem0")
        CARDS = "cards", _("Experience cards in a table")

    UNFINISHED = (ImportStatus.DRAFT, ImportStatus.QUEUED, ImportStatus.RUNNING)

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=255)
    actor = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    # The remaining fields apply to file imports; a pull keeps their defaults.
    format = models.CharField(max_length=10, choices=Format, blank=True)
    size = models.PositiveBigIntegerField(default=0)  # in bytes
    status = models.CharField(max_length=10, choices=ImportStatus, default=ImportStatus.DONE)
    # reader options; cleared at the end, as they may contain a user id
    options = models.JSONField(default=dict)
    percent = models.PositiveSmallIntegerField(default=0)
    counts = models.JSONField(default=dict)  # records by outcome, and new messages
    problems = models.JSONField(default=list)  # [location, cause, value] of the first invalid records
    error = models.TextField(blank=True)  # why it stopped early
    quotes_file = models.BooleanField(default=False)  # `problems` or `error` may contain text from the file
    reflection_started_at = models.DateTimeField(null=True)

    @property
    def is_finished(self) -> bool:
        """Return whether the import is done or has failed."""
        return self.status not in self.UNFINISHED


class UploadChunk(models.Model):
    """A chunk of an uploaded file, stored in the database because web and worker share no file system."""

    upload = models.ForeignKey(Import, models.CASCADE, related_name="chunks", db_index=False)
    position = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "position"], name="chunk_once")]
