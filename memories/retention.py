"""Expiry of transcripts and model traces."""

from datetime import timedelta
from itertools import batched

from django.db import transaction
from django.db.models import Exists, IntegerField, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from memories.models import Bot, Conversation, Evidence, Message, Run, RunItem, RunStatus, Status, Trigger
from memories.models.conversations import UNREFLECTED

UNREFLECTED_RETENTION_DAYS = 90
EXPIRY_WARNING_DAYS = 14
RETENTION_BATCH_SIZE = 500
EXCERPT_CONTEXT_MESSAGE_COUNT = 4  # on each side of a quoted message


@transaction.atomic
def drop_transcripts(conversations: QuerySet[Conversation], reason: str = Run.Reason.NO_TRANSCRIPT) -> int:
    """Blank the message text and run traces of `conversations`, and return the number of conversations.

    Unfinished runs are marked as skipped with `reason`. Memories, their quotes and message digests are kept.
    So are the messages around a pending memory's quote, unless `reason` is NO_CONSENT.
    """
    conversation_ids = _lock_conversations(conversations)
    now = timezone.now()
    _blank_messages(conversation_ids, keep_excerpts=reason != Run.Reason.NO_CONSENT)
    runs = Run.objects.filter(conversation__in=conversation_ids)
    runs.filter(status__in=Run.UNFINISHED).update(status=RunStatus.SKIPPED, reason=reason, finished_at=now)
    drop_traces(runs)
    return Conversation.objects.filter(pk__in=conversation_ids).update(
        transcript_dropped_at=now,
        due_at=None,
        expiry_announced_at=None,
        has_excerpts=_build_has_text_condition(),
    )


def _lock_conversations(conversations: QuerySet[Conversation]) -> list[int]:
    """Lock `conversations` in id order and return their ids."""
    locked = conversations.order_by("pk").select_for_update(of=("self",), no_key=True)
    return list(locked.values_list("pk", flat=True))


def _build_has_text_condition() -> Exists:
    """Return a condition for conversations that have a message with non-empty content."""
    return Exists(Message.objects.filter(conversation=OuterRef("pk")).exclude(content=""))


def _blank_messages(conversation_ids: list[int], *, keep_excerpts: bool) -> None:
    """Blank the text and feedback comments of the messages of `conversation_ids`.

    `keep_excerpts` preserves those within `EXCERPT_CONTEXT_MESSAGE_COUNT` of a pending memory's quote.
    """
    messages = Message.objects.filter(conversation__in=conversation_ids)
    messages.filter(awaits_audit=True).update(awaits_audit=False)
    if keep_excerpts:
        pending_evidence = Evidence.objects.filter(
            Q(memory__expires_at=None) | Q(memory__expires_at__gt=timezone.now()),
            memory__status=Status.PENDING,
            conversation=OuterRef("conversation"),
        )
        # The excerpt for evidence without a position is the start of the conversation.
        nearby_evidence = pending_evidence.alias(
            middle=Coalesce("position", EXCERPT_CONTEXT_MESSAGE_COUNT, output_field=IntegerField())
        ).filter(
            middle__gte=OuterRef("position") - EXCERPT_CONTEXT_MESSAGE_COUNT,
            middle__lte=OuterRef("position") + EXCERPT_CONTEXT_MESSAGE_COUNT,
        )
        messages = messages.filter(~Exists(nearby_evidence))
    messages.exclude(content="", feedback_comment="").update(content="", feedback_comment="")


def _drop_reviewed_excerpts(bot: Bot) -> None:
    """Blank the messages kept from dropped transcripts as review context, once no pending memory needs them."""
    with_excerpts = bot.conversations.filter(has_excerpts=True, transcript_dropped_at__isnull=False)
    for batch in batched(with_excerpts.values_list("pk", flat=True), RETENTION_BATCH_SIZE, strict=False):
        with transaction.atomic():
            conversation_ids = _lock_conversations(with_excerpts.filter(pk__in=batch))
            _blank_messages(conversation_ids, keep_excerpts=True)
            with_excerpts.filter(~_build_has_text_condition(), pk__in=conversation_ids).update(
                has_excerpts=False
            )


def drop_traces(runs: QuerySet[Run]) -> None:
    """Clear the traces of `runs`, and the model output stored in their items."""
    runs.exclude(trace=[]).update(trace=[])
    RunItem.objects.filter(run__in=runs).exclude(text="").update(text="", quote="", proposal=None)


def get_expiring_conversations(bot: Bot) -> QuerySet[Conversation]:
    """Return the unreflected or failed conversations whose transcripts expire within `EXPIRY_WARNING_DAYS`."""
    unreflected = bot.conversations.filter(_build_unreflected_expiring_condition())
    expiring_ids = unreflected.values("pk").union(get_expiring_failed_conversations(bot).values("pk"))
    return bot.conversations.filter(pk__in=expiring_ids)


def get_expiring_failed_conversations(bot: Bot) -> QuerySet[Conversation]:
    """Return the conversations whose last run failed and whose transcripts expire within `EXPIRY_WARNING_DAYS`."""
    warning_cutoff = timezone.now() - timedelta(days=bot.transcript_days - EXPIRY_WARNING_DAYS)
    # The redundant `last_run__bot` lets PostgreSQL start from the small partial index on runs.
    return bot.conversations.filter(
        _build_unreflected_expiring_condition() | (~UNREFLECTED & Q(reflected_at__lte=warning_cutoff)),
        transcript_dropped_at=None,
        last_run__bot=bot,
        last_run__status=RunStatus.FAILED,
    )


def _build_unreflected_expiring_condition() -> Q:
    """Return the condition that an unreflected transcript expires within `EXPIRY_WARNING_DAYS`."""
    warning_cutoff = timezone.now() - timedelta(days=UNREFLECTED_RETENTION_DAYS - EXPIRY_WARNING_DAYS)
    return UNREFLECTED & Q(received_at__lte=warning_cutoff)


def _announce_failed_expiries(bot: Bot) -> None:
    """Set `expiry_announced_at` on expiring conversations whose last run failed; clear it on recovered ones."""
    expiring = get_expiring_failed_conversations(bot)
    announced = bot.conversations.filter(expiry_announced_at__isnull=False)
    recovered = announced.exclude(pk__in=expiring).exclude(last_run__status__in=Run.UNFINISHED)
    unannounced = expiring.filter(expiry_announced_at=None)
    for conversations, announced_at in [(recovered, None), (unannounced, timezone.now())]:
        with transaction.atomic():
            locked = Conversation.objects.filter(pk__in=_lock_conversations(conversations))
            locked.update(expiry_announced_at=announced_at)


def get_expired_conversations(bot: Bot) -> QuerySet[Conversation]:
    """Return the conversations whose transcripts are due to be dropped.

    A fully reflected one with no unfinished run expires `bot.transcript_days` after its reflection. An
    unreflected one expires `UNREFLECTED_RETENTION_DAYS` after its last message was received. One whose last run
    failed is kept until `EXPIRY_WARNING_DAYS` after `apply_retention` announced its expiry.
    """
    now = timezone.now()
    stored = bot.conversations.filter(transcript_dropped_at=None)
    unreflected = bot.conversations.unreflected()
    reflected = stored.filter(reflected_at__lte=now - timedelta(days=bot.transcript_days))
    reflected = reflected.exclude(pk__in=unreflected).exclude(runs__status__in=Run.UNFINISHED)
    expired_unreflected = unreflected.filter(
        received_at__lte=now - timedelta(days=UNREFLECTED_RETENTION_DAYS)
    )
    expired = Conversation.objects.filter(
        pk__in=reflected.values("pk").union(expired_unreflected.values("pk"))
    )
    return expired.filter(
        Q(expiry_announced_at__lte=now - timedelta(days=EXPIRY_WARNING_DAYS))
        | (Q(expiry_announced_at=None) & ~Q(last_run__status=RunStatus.FAILED))
    )


def apply_retention(bot: Bot) -> int:
    """Drop the expired transcripts and traces of `bot`, and return the number of transcripts dropped.

    Each batch of `RETENTION_BATCH_SIZE` conversations has its own transaction, to keep locks short.
    """
    _announce_failed_expiries(bot)
    _drop_reviewed_excerpts(bot)
    dropped_count = 0
    now, expired_ids = timezone.now(), list(get_expired_conversations(bot).values_list("pk", flat=True))
    for batch in batched(expired_ids, RETENTION_BATCH_SIZE, strict=False):
        # Skip conversations that received a message after `expired_ids` was read.
        dropped_count += drop_transcripts(bot.conversations.filter(pk__in=batch, received_at__lt=now))
    # External runs have no transcript, so their traces expire separately.
    trace_cutoff = now - timedelta(days=bot.transcript_days)
    drop_traces(
        bot.runs.filter(
            trigger=Trigger.EXTERNAL,
            finished_at__range=(trace_cutoff - timedelta(days=UNREFLECTED_RETENTION_DAYS), trace_cutoff),
        )
    )
    return dropped_count
