"""Cost estimate, start and progress of the deferred reflection on imported conversations."""

from dataclasses import dataclass
from math import ceil

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import scheduling
from memories.exceptions import ConflictError
from memories.imports.importer import defer_import_job
from memories.jobs import TaskName
from memories.models import Bot, Conversation, Import, Message, Run, RunStatus, Trigger
from memories.reflection import prompts, transcript
from memories.reflection.plan import select_parts
from memories.text.tokens import count_tokens

REFLECTION_DEFERRED = Q(on_hold=True, transcript_dropped_at=None)
MAX_SAMPLE_CONVERSATIONS = 100
MAX_SAMPLE_MESSAGES = 2000
# Completion lengths are unknown in advance. These values are assumptions, not measurements.
ESTIMATED_NOTES_COMPLETION_TOKENS = 350
ESTIMATED_AUDIT_COMPLETION_TOKENS = 60


@dataclass(frozen=True)
class ReflectionCostEstimate:
    """Estimated model usage of a reflection. `daily_budget` is the bot's daily token limit, if any."""

    conversation_count: int
    call_count: int
    prompt_tokens: int
    completion_tokens: int
    daily_budget: int | None

    @property
    def total_tokens(self) -> int:
        """Return the sum of the estimated prompt and completion tokens."""
        return self.prompt_tokens + self.completion_tokens

    @property
    def day_count(self) -> int:
        """Return the days needed within `daily_budget`, or 1 without a budget."""
        return ceil(self.total_tokens / self.daily_budget) if self.daily_budget else 1


def get_deferred_conversations(job: Import) -> QuerySet[Conversation]:
    """Return the conversations of `job` that have a transcript and wait for an operator to start reflection."""
    return job.conversations.filter(REFLECTION_DEFERRED)


def annotate_has_deferred(imports: QuerySet[Import]) -> QuerySet[Import]:
    """Annotate `imports` with `has_deferred`: whether reflection is deferred for any of their conversations."""
    return imports.annotate(
        has_deferred=Exists(Conversation.objects.filter(REFLECTION_DEFERRED, imported_by=OuterRef("pk")))
    )


def get_reflection_progress(job: Import) -> dict[str, int]:
    """Return the total, remaining, failed and finished conversation counts of the reflection for `job`."""
    counts = job.conversations.aggregate(
        total_count=Count("pk"),
        remaining_count=Count("pk", filter=REFLECTION_DEFERRED | Q(last_run__status__in=Run.UNFINISHED)),
        failed_count=Count("pk", filter=Q(last_run__status=RunStatus.FAILED)),
    )
    return counts | {"finished_count": counts["total_count"] - counts["remaining_count"]}


def estimate_reflection_cost(job: Import) -> ReflectionCostEstimate | None:
    """Estimate the cost of reflecting on the deferred conversations of `job`, or return None without any.

    The real prompts are built for a sample and their token counts are extrapolated.
    """
    bot, conversation_count = job.bot, get_deferred_conversations(job).count()
    if not conversation_count:
        return None
    sample, sample_message_count = [], 0
    # The digest is a hash, so this order gives an unbiased and repeatable sample.
    for conversation in get_deferred_conversations(job).order_by("digest")[:MAX_SAMPLE_CONVERSATIONS]:
        if sample_message_count < MAX_SAMPLE_MESSAGES:
            conversation.bot = bot
            sample.append(conversation)
            sample_message_count += conversation.message_count
    messages_by_conversation_id: dict[int, list[Message]] = {conversation.pk: [] for conversation in sample}
    for message in Message.objects.filter(conversation__in=sample):
        messages_by_conversation_id[message.conversation_id].append(message)
    calls = [
        call
        for conversation in sample
        for call in _estimate_call_tokens(bot, conversation, messages_by_conversation_id[conversation.pk])
    ]
    scale = conversation_count / len(sample)
    prompt_tokens, completion_tokens = sum(call[0] for call in calls), sum(call[1] for call in calls)
    return ReflectionCostEstimate(
        conversation_count,
        round(len(calls) * scale),
        _round_to_two_significant_digits(prompt_tokens * scale),
        _round_to_two_significant_digits(completion_tokens * scale),
        bot.daily_token_budget,
    )


def _estimate_call_tokens(
    bot: Bot, conversation: Conversation, messages: list[Message]
) -> list[tuple[int, int]]:
    """Return (prompt tokens, completion tokens) for each model call on the unreflected `messages`."""
    parts = transcript.build_transcript_parts(messages, bot.zone)
    notes_parts, audit_parts = select_parts(conversation, parts, needs_audit=lambda line: line.is_disliked)
    calls = []
    for part in notes_parts:
        text = part.render()
        notes_prompt = prompts.build_notes_prompt(part.language, text, bot.guidance)
        calls.append((notes_prompt, ESTIMATED_NOTES_COMPLETION_TOKENS))
        if part in audit_parts:
            audit_prompt = prompts.build_audit_prompt(part.language, text, bot.guidance, bot.policy_text)
            calls.append((audit_prompt, ESTIMATED_AUDIT_COMPLETION_TOKENS))
    return [
        (sum(count_tokens(*(message["content"] for message in prompt))), completion_tokens)
        for prompt, completion_tokens in calls
    ]


def _round_to_two_significant_digits(tokens: float) -> int:
    return int(float(f"{tokens:.2g}"))


@transaction.atomic
def start_import_reflection(job: Import, actor: str) -> None:
    """Mark the reflection of `job` as started and queue `queue_deferred_reflections` for it.

    Creating one run per conversation is slow, so a worker does it. Raise `ConflictError` if `job` is
    unfinished.
    """
    if not job.is_finished:
        raise ConflictError(_("Wait until the import has finished."))
    job.reflection_started_at = timezone.now()
    job.save(update_fields=["reflection_started_at"])
    defer_import_job(TaskName.RELEASE_IMPORT, job, actor=actor)


def queue_deferred_reflections(import_id: int, actor: str) -> None:
    """Queue a batch run for each deferred conversation of import `import_id`, if the import still exists."""
    if job := Import.objects.filter(pk=import_id).first():
        scheduling.request_reflections(
            get_deferred_conversations(job), Trigger.BATCH, urgent=False, actor=actor
        )
