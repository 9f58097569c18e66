"""Conversations and their messages."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.bots import Bot
from memories.models.imports import Import
from memories.models.users import EndUser


class Role(models.TextChoices):
    USER = "user", _("User")
    ASSISTANT = "assistant", _("Bot")
    TOOL = "tool", _("Tool")


class Feedback(models.TextChoices):
    NONE = "none", _("No feedback")
    GOOD = "good", _("Liked")
    BAD = "bad", _("Disliked")


UNREFLECTED = Q(reflected_count__lt=F("message_count"), transcript_dropped_at=None)


class ConversationQuerySet(models.QuerySet["Conversation"]):
    def unreflected(self) -> ConversationQuerySet:
        """Return the conversations with stored messages that no finished reflection has read."""
        return self.filter(UNREFLECTED)

    def with_suspected_excluded_turns(self) -> ConversationQuerySet:
        """Return the conversations in which release 0.1.0 may have stored `allow_review=false` turns."""
        return self.filter(may_hold_excluded_turns=True)


class Conversation(models.Model):
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="conversations", db_index=False)
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="conversations")
    external_id = models.CharField(max_length=255)
    digest = models.BigIntegerField()  # bot.compute_digest("conversation", external_id)
    imported_by = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="conversations")

    # The earliest and latest `Message.created_at`.
    started_at = models.DateTimeField()
    last_message_at = models.DateTimeField()
    # Server time at which the latest message was stored.
    received_at = models.DateTimeField(default=timezone.now)
    message_count = models.PositiveIntegerField(default=0)

    # When an idle reflection is due; null once a run has been requested.
    due_at = models.DateTimeField(null=True)
    # Imported, with reflection deferred until an operator starts it.
    on_hold = models.BooleanField(default=False)
    reflected_count = models.PositiveIntegerField(default=0)
    reflected_at = models.DateTimeField(null=True)
    # The latest run that was not a preview.
    last_run = models.ForeignKey("memories.Run", models.SET_NULL, null=True, related_name="+")
    # Set while the text of every message is blank, except the excerpts of `has_excerpts`.
    transcript_dropped_at = models.DateTimeField(null=True)
    # Retention kept the messages around the quotes of pending memories, for their reviewer.
    has_excerpts = models.BooleanField(default=False)
    # When retention first announced that it will drop the transcript although the last run failed.
    expiry_announced_at = models.DateTimeField(null=True)

    # bot.compute_digest("speaker", name) of the first user message that had a name.
    speaker_digest = models.BigIntegerField(null=True)
    # Keyed hashes of its masked secrets and of the messages that contained them; see `capture.masking`.
    secret_digests = models.JSONField(default=dict, db_default={})
    # Set by the upgrade from 0.1.0, whose pulls and imports could store excluded turns. The memories from
    # `excluded_positions` await removal; `may_hold_excluded_turns` awaits an operator's decision.
    excluded_positions = ArrayField(models.IntegerField(), null=True)
    may_hold_excluded_turns = models.BooleanField(default=False)

    objects = ConversationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["bot", "external_id"], name="conversation_unique_in_bot")
        ]
        indexes = [
            models.Index(fields=["bot", "-last_message_at", "-id"], name="conversation_recent"),
            models.Index(fields=["bot", "digest"], name="conversation_by_digest"),
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="conversation_due"),
            models.Index(
                fields=["bot", "received_at"], condition=UNREFLECTED, name="conversation_unreflected"
            ),
            *(
                models.Index(fields=["bot", "id"], condition=condition, name=f"conversation_{name}")
                for name, condition in [
                    ("excerpts", Q(has_excerpts=True)),
                    ("announced", Q(expiry_announced_at__isnull=False)),
                    ("excluded", Q(excluded_positions__isnull=False)),
                    ("suspected", Q(may_hold_excluded_turns=True)),
                ]
            ),
        ]


class Message(models.Model):
    """A message. Dropping the transcript blanks `content` but keeps the row, so that reposts are detected."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages", db_index=False)
    position = models.PositiveIntegerField()  # from 0
    role = models.CharField(max_length=10, choices=Role)
    content = models.TextField(blank=True)
    digest = models.BigIntegerField()  # of role and content
    turn_key = models.BigIntegerField(null=True)  # bot.compute_digest("turn", turn_id)
    created_at = models.DateTimeField()
    # Minutes east of UTC, if the sender gave an offset. Needed to resolve relative dates such as "tomorrow".
    utc_offset = models.SmallIntegerField(null=True)
    feedback = models.CharField(max_length=4, choices=Feedback, default=Feedback.NONE)
    feedback_comment = models.TextField(blank=True)
    # True for a dislike that has not been audited yet.
    awaits_audit = models.BooleanField(default=False)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["conversation", "position"], name="message_position")]
        indexes = [
            models.Index(fields=["conversation"], condition=Q(feedback="bad"), name="message_disliked")
        ]


class RefusedTurn(models.Model):
    """The keyed hashes of a turn that was refused for lack of consent, by which a repost of it is refused.

    It has no key to a user or a conversation, because neither may exist, and it must outlast an erasure.
    """

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+", db_index=False)
    conversation_digest = models.BigIntegerField()  # `Conversation.digest`
    # Of the user's message and of the first reply to it; null if the turn had none.
    question_digest = models.BigIntegerField(null=True)
    answer_digest = models.BigIntegerField(null=True)
    turn_key = models.BigIntegerField(null=True)  # `Message.turn_key`

    class Meta:
        indexes = [models.Index(fields=["bot", "conversation_digest"], name="refused_turn_by_conversation")]
