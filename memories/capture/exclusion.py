"""Removes what a conversation contributed, once it is excluded by `allow_review=false`."""

from collections.abc import Collection
from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.dispatch import Signal

from memories.changes.retraction import retract_conversation
from memories.models import Change, Conversation, DropReason, EndUser, ExcludedConversation, Message, Run
from memories.retention import drop_traces, drop_transcripts

EXCLUSION_ACTOR = "allow_review"  # `Change.actor` when a turn, an import or a pull excludes a conversation

# Sent inside the transaction with `messages`, a QuerySet of the excluded messages, for copies in other apps.
messages_excluded = Signal()


@transaction.atomic(savepoint=False)
def remove_conversation_content(conversation: Conversation, *, actor: str) -> None:
    """Drop the transcript of `conversation`, and purge the memories that only it supports.

    Other memories lose their evidence from it; see `retract_conversation`. The history attributes the change
    to `actor`. The conversation's user must be locked.
    """
    conversation_row = Conversation.objects.filter(pk=conversation.pk)
    drop_transcripts(conversation_row, reason=Run.Reason.NO_CONSENT)
    retract_conversation(conversation, Change(bot=conversation.bot, actor=actor))
    messages_excluded.send(Message, messages=conversation.messages.all())
    conversation_row.update(excluded_positions=None, may_hold_excluded_turns=False)


@transaction.atomic
def exclude_conversation(conversation: Conversation, *, actor: str) -> None:
    """Mark `conversation` as excluded, drop its transcript, and purge the memories that only it supports.

    This is the effect of `allow_review=false`. The history attributes the change to `actor`.
    """
    if not _lock_owner(conversation):
        return
    ExcludedConversation.objects.update_or_create(
        bot=conversation.bot, digest=conversation.digest, defaults={"reason": DropReason.NO_CONSENT}
    )
    remove_conversation_content(conversation, actor=actor)


def keep_suspected_conversation(conversation: Conversation) -> None:
    """Clear `may_hold_excluded_turns` on `conversation`, because an operator chose to keep it.

    The upgrade from 0.1.0 sets that field where turns sent with `allow_review=false` may have been stored.
    """
    Conversation.objects.filter(pk=conversation.pk).update(may_hold_excluded_turns=False)


def remove_excluded_turns_after_migration(**_signal_arguments: Any) -> None:
    """Retract the memories extracted from the messages at each conversation's `excluded_positions`.

    This is a `post_migrate` receiver, because the migration that sets the field cannot call
    `memories.changes`, whose models need the final schema. It does nothing while migrations are unapplied.
    """
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    for conversation in Conversation.objects.exclude(excluded_positions=None).select_related("bot"):
        _remove_turns(conversation, conversation.excluded_positions or ())


@transaction.atomic
def _remove_turns(conversation: Conversation, positions: Collection[int]) -> None:
    """Retract the memories from the messages of `conversation` at `positions`; clear `excluded_positions`."""
    if not _lock_owner(conversation):
        return
    conversation_row = Conversation.objects.filter(pk=conversation.pk)
    if len(positions) == conversation.message_count:
        remove_conversation_content(conversation, actor=EXCLUSION_ACTOR)
    elif conversation_row.exclude(excluded_positions=None).update(excluded_positions=None):
        drop_traces(conversation.runs.all())
        retract_conversation(conversation, Change(bot=conversation.bot, actor=EXCLUSION_ACTOR), positions)
        messages_excluded.send(Message, messages=conversation.messages.filter(position__in=positions))


def _lock_owner(conversation: Conversation) -> bool:
    """Lock the user of `conversation`, whatever their consent. Return False if they were erased."""
    return bool(EndUser.objects.filter(pk=conversation.user_id).select_for_update(no_key=True).values("pk"))
