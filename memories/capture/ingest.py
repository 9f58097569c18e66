"""Stores conversations subject to consent. Single turns and file imports share this code."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from operator import attrgetter

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import consent
from memories.capture import message_plan, refusals
from memories.capture.content import clean_message
from memories.capture.exclusion import EXCLUSION_ACTOR, remove_conversation_content
from memories.capture.feedback import save_message_rating
from memories.capture.inputs import (
    ConversationInput,
    IngestResult,
    get_speaker_name,
    make_multiple_speakers_error,
)
from memories.capture.masking import ConversationMasker
from memories.db.bulk import copy_rows, update_columns
from memories.db.prepared import fetch_rows, select_instances
from memories.exceptions import ConflictError, DomainError
from memories.models import (
    Bot,
    Conversation,
    DropReason,
    EndUser,
    ExcludedConversation,
    Import,
    Message,
    Role,
    Trigger,
)
from memories.scheduling import request_reflection

MESSAGE_COLUMNS = [field.attname for field in Message._meta.concrete_fields if not field.primary_key]
CONVERSATION_UPDATE_COLUMNS = [
    "started_at",
    "last_message_at",
    "received_at",
    "message_count",
    "due_at",
    "on_hold",
    "imported_by_id",
    "transcript_dropped_at",
    "speaker_digest",
]
STORED_MESSAGES_SQL = """
SELECT conversation_id, message.digest, turn_key, role,
       CASE WHEN position = max(position) FILTER (WHERE role <> 'tool') OVER (PARTITION BY conversation_id)
            THEN right(content, 120) ELSE '' END,
       content = ''
FROM memories_message message WHERE conversation_id = ANY(%s) ORDER BY conversation_id, position
"""


@transaction.atomic
def ingest_conversation(bot: Bot, conversation_input: ConversationInput) -> IngestResult:
    """Store the new messages of `conversation_input`, and return a result with their count.

    If the input is invalid, raise DomainError and roll back. Missing consent is not an error: the result's
    `drop_reason` is then NO_CONSENT, WITHDRAWN or ERASED.
    """
    [result] = ingest_conversations(bot, [conversation_input])
    if result.error:
        raise result.error
    return result


@transaction.atomic(savepoint=False)
def ingest_conversations(
    bot: Bot, inputs: Sequence[ConversationInput], imported_by: Import | None = None
) -> list[IngestResult]:
    """Store `inputs` and return one result for each, in order. An invalid input does not stop the others.

    With `imported_by`, reflection is deferred until an operator starts it, because it costs tokens.
    """
    return _ConversationIngester(bot, inputs, imported_by).run()


class _ConversationIngester:
    """The state of one `ingest_conversations` call, which buffers its writes to execute them in bulk."""

    def __init__(self, bot: Bot, inputs: Sequence[ConversationInput], imported_by: Import | None) -> None:
        """Clean the messages of `inputs` and hash their conversation ids. Nothing is stored until `run`."""
        self.bot, self.imported_by = bot, imported_by
        self.inputs = [
            replace(conversation_input, messages=list(map(clean_message, conversation_input.messages)))
            for conversation_input in inputs
        ]
        self.now = timezone.now()
        external_ids = {conversation_input.conversation_id for conversation_input in inputs}
        self.digests = {
            external_id: bot.compute_digest("conversation", external_id) for external_id in external_ids
        }
        self.new_messages: list[Message] = []
        self.rated_messages: list[Message] = []
        self.updated_conversations: dict[int, Conversation] = {}
        self.triggers: dict[Conversation, Trigger] = {}
        self.dropped_turn_counts: Counter[DropReason] = Counter()
        self.new_refusals: dict[DropReason, list[tuple[int, refusals.TurnDigests]]] = defaultdict(list)

    def run(self) -> list[IngestResult]:
        """Store the inputs that consent allows, count the dropped turns, and return one result per input."""
        grants: dict[str, bool] = defaultdict(bool)
        for conversation_input in self.inputs:
            grants[conversation_input.user_id] |= bool(conversation_input.allow_review)
        self.users = consent.resolve_consent(self.bot, grants)
        self.exclusion_reasons, self.refused_turns = refusals.load_exclusions_and_refusals(
            self.bot, self.digests.values()
        )
        results = [IngestResult() for _input in self.inputs]
        accepted: list[tuple[ConversationInput, IngestResult, set[int]]] = []
        for conversation_input, result in zip(self.inputs, results, strict=True):
            try:
                result.drop_reason = self._apply_consent(conversation_input)
            except DomainError as error:
                result.error = error
                continue
            if result.drop_reason:
                self._refuse_input(conversation_input, result.drop_reason)
                continue
            refused_turns = self.refused_turns[self.digests[conversation_input.conversation_id]]
            refused_indexes = refusals.find_refused_indexes(self.bot, conversation_input, refused_turns)
            message_count = sum(bool(message.content.strip()) for message in conversation_input.messages)
            if refused_indexes and len(refused_indexes) == message_count:
                result.drop_reason = DropReason.NO_CONSENT  # counted when it was first refused
            else:
                accepted.append((conversation_input, result, refused_indexes))
        if accepted:
            self._get_or_create_conversations([conversation_input for conversation_input, *_rest in accepted])
            for conversation_input, result, refused_indexes in accepted:
                try:
                    self._append_messages(conversation_input, result, refused_indexes)
                except DomainError as error:
                    result.error = error
            self._save_changes()
        for reason, turn_count in sorted(self.dropped_turn_counts.items()):
            refusals.save_refusals(self.bot, reason, turn_count, self.new_refusals[reason])
        return results

    def _get_user(self, conversation_input: ConversationInput) -> EndUser:
        """Return the already loaded owner of `conversation_input`, who must have consented."""
        user = self.users[conversation_input.user_id]
        assert isinstance(user, EndUser)
        return user

    def _apply_consent(self, conversation_input: ConversationInput) -> DropReason | None:
        """Store the `allow_review` value of `conversation_input`; return why it must be dropped, or None.

        False excludes the conversation. True reopens an excluded one, except in an import. Raise ConflictError if
        False names another user's conversation.
        """
        user = self.users[conversation_input.user_id]
        digest = self.digests[conversation_input.conversation_id]
        if isinstance(user, DropReason):
            if user == DropReason.WITHDRAWN and conversation_input.allow_review is False:
                # Otherwise its memories would be served again when consent is restored.
                self._exclude_conversation(conversation_input, digest)
            return user
        is_erased = self.exclusion_reasons.get(digest) == DropReason.ERASED
        if is_erased or self._is_older_than_erasure(conversation_input, user):
            return DropReason.ERASED
        if conversation_input.allow_review is False:
            self._exclude_conversation(conversation_input, digest)
        elif digest in self.exclusion_reasons and conversation_input.allow_review and not self.imported_by:
            self._save_exclusion(digest, ExcludedConversation.REOPENED)
        exclusion_reason = self.exclusion_reasons.get(digest)
        is_allowed = exclusion_reason is None or (
            exclusion_reason == ExcludedConversation.REOPENED
            and not (self.imported_by or conversation_input.is_pulled)
        )
        return None if is_allowed else DropReason.NO_CONSENT

    def _is_older_than_erasure(self, conversation_input: ConversationInput, user: EndUser) -> bool:
        """Return whether the earliest message of `conversation_input` predates the erasure of `user`."""
        timestamps = (message.created_at for message in conversation_input.messages if message.created_at)
        is_imported = self.imported_by is not None
        return consent.is_older_than_erasure(user, min(timestamps, default=None), is_imported=is_imported)

    def _exclude_conversation(self, conversation_input: ConversationInput, digest: int) -> None:
        """Exclude the conversation of `conversation_input`, whose id hashes to `digest`.

        If it is stored, drop its transcript and purge the memories that only it supports. Raise ConflictError
        if another user owns it.
        """
        if self.exclusion_reasons.get(digest) in (DropReason.NO_CONSENT, DropReason.ERASED):
            return
        conversations = self.bot.conversations.select_related("user")
        conversation = conversations.filter(external_id=conversation_input.conversation_id).first()
        if conversation and conversation.user.external_id != conversation_input.user_id:
            raise _make_other_owner_error()
        self._save_exclusion(digest, DropReason.NO_CONSENT)
        if conversation:
            remove_conversation_content(conversation, actor=EXCLUSION_ACTOR)

    def _refuse_input(self, conversation_input: ConversationInput, reason: DropReason) -> None:
        """Record, for a later write, that `conversation_input` was dropped for `reason`.

        Its turns are counted, as at least 1. Their hashes are kept so that reposts are refused too, except
        for an erased conversation or an import that did not state consent.
        """
        question_count = sum(message.role == Role.USER for message in conversation_input.messages)
        self.dropped_turn_counts[reason] += max(1, question_count)
        digest = self.digests[conversation_input.conversation_id]
        # The operator may import the file again, stating that its users had agreed.
        is_consent_unstated = (
            self.imported_by and reason == DropReason.NO_CONSENT and conversation_input.allow_review is None
        )
        if is_consent_unstated or self.exclusion_reasons.get(digest) == DropReason.ERASED:
            return
        turns = refusals.compute_turn_digests(self.bot, conversation_input) - self.refused_turns[digest]
        self.refused_turns[digest] |= turns
        self.new_refusals[reason] += [(digest, turn) for turn in turns]

    def _save_exclusion(self, digest: int, reason: str) -> None:
        """Insert or update the exclusion of the conversation with `digest`. An `erased` row is never changed."""
        if digest not in self.exclusion_reasons:
            ExcludedConversation.objects.bulk_create(
                [ExcludedConversation(bot=self.bot, digest=digest, reason=reason)], ignore_conflicts=True
            )
        elif self.exclusion_reasons[digest] != reason:
            exclusion = ExcludedConversation.objects.filter(bot=self.bot, digest=digest)
            exclusion.exclude(reason=DropReason.ERASED).update(reason=reason)
        self.exclusion_reasons[digest] = reason

    def _get_or_create_conversations(self, inputs: list[ConversationInput]) -> None:
        """Lock the conversations of `inputs`, inserting the missing ones, into `self.conversations`.

        Also load their messages' digests and roles into `self.stored_messages`.
        """
        self.conversations = self._lock_conversations(
            [conversation_input.conversation_id for conversation_input in inputs]
        )
        non_empty = [
            conversation for conversation in self.conversations.values() if conversation.message_count
        ]
        self.stored_messages = self._load_stored_messages(non_empty)
        inputs_by_missing_id = {
            conversation_input.conversation_id: conversation_input
            for conversation_input in reversed(inputs)
            if conversation_input.conversation_id not in self.conversations
        }
        new_conversations = [
            Conversation(
                bot=self.bot,
                user=self._get_user(conversation_input),
                external_id=external_id,
                digest=self.digests[external_id],
                imported_by=self.imported_by,
                started_at=self.now,
                last_message_at=self.now,
            )
            for external_id, conversation_input in sorted(inputs_by_missing_id.items())
        ]
        if new_conversations:
            # The users are locked, so a concurrently inserted row belongs to a different user.
            Conversation.objects.bulk_create(new_conversations, ignore_conflicts=True)
            self.conversations |= self._lock_conversations(list(inputs_by_missing_id))

    def _lock_conversations(self, external_ids: list[str]) -> dict[str, Conversation]:
        """Lock, in id order, the bot's conversations with `external_ids`; return them by external id."""
        where = "bot_id = %s AND external_id = ANY(%s) ORDER BY id FOR NO KEY UPDATE"
        return {
            row.external_id: row for row in select_instances(Conversation, where, self.bot.pk, external_ids)
        }

    def _load_stored_messages(
        self, conversations: list[Conversation]
    ) -> dict[int, list[message_plan.StoredMessageKey]]:
        """Return the digest, turn key and role of each stored message, in order, by conversation primary key."""
        stored = defaultdict(list)
        if conversation_ids := [conversation.pk for conversation in conversations]:
            for conversation_id, *fields in fetch_rows(STORED_MESSAGES_SQL, conversation_ids):
                stored[conversation_id].append(message_plan.StoredMessageKey(*fields))
        return stored

    def _append_messages(
        self, conversation_input: ConversationInput, result: IngestResult, refused_indexes: set[int]
    ) -> None:
        """Buffer the new messages, ratings and reflection trigger of `conversation_input`; fill in `result`.

        The messages at `refused_indexes` are left out. Raise ConflictError if another user owns the conversation,
        and DomainError past a limit or for a second speaker.
        """
        conversation = self.conversations[conversation_input.conversation_id]
        user = self._get_user(conversation_input)
        if conversation.user_id != user.pk:
            raise _make_other_owner_error()
        speaker_name = get_speaker_name(conversation_input.messages)
        speaker_digest = self.bot.compute_digest("speaker", speaker_name) if speaker_name else None
        if speaker_digest and conversation.speaker_digest not in (None, speaker_digest):
            raise make_multiple_speakers_error()
        stored, masker = (
            self.stored_messages[conversation.pk],
            ConversationMasker(self.bot, user, conversation),
        )
        new_messages, rated_messages = message_plan.plan_messages(
            masker, stored, conversation_input, refused_indexes, self.now
        )
        masker.save()
        if speaker_digest and conversation.speaker_digest is None:
            conversation.speaker_digest = speaker_digest
            self.updated_conversations[conversation.pk] = conversation
        result.conversation, result.added_count = conversation, len(new_messages)
        self.rated_messages += rated_messages
        if new_messages:
            self.new_messages += new_messages
            self._update_conversation(conversation, new_messages)
            stored += [
                message_plan.StoredMessageKey(
                    message.digest, message.turn_key, message.role, message.content[-120:]
                )
                for message in new_messages
            ]
        if any(message.awaits_audit for message in new_messages):
            self.triggers[conversation] = Trigger.DISLIKE
        elif conversation_input.ended and conversation.reflected_count < conversation.message_count:
            self.triggers.setdefault(conversation, Trigger.ENDED)

    def _update_conversation(self, conversation: Conversation, new_messages: list[Message]) -> None:
        """Update the count, timestamps and reflection schedule of `conversation` in memory for `new_messages`."""
        timestamps = [message.created_at for message in new_messages]
        if conversation.message_count:
            timestamps += [conversation.started_at, conversation.last_message_at]
        conversation.started_at, conversation.last_message_at = min(timestamps), max(timestamps)
        conversation.message_count += len(new_messages)
        conversation.received_at, conversation.transcript_dropped_at = self.now, None
        conversation.on_hold = self.imported_by is not None
        # Link the latest import, so that starting its reflections includes this conversation.
        if self.imported_by:
            conversation.imported_by = self.imported_by
        can_become_idle = self.bot.idle_minutes is not None and not conversation.on_hold
        conversation.due_at = (
            self.now + timedelta(minutes=self.bot.idle_minutes or 0) if can_become_idle else None
        )
        self.updated_conversations[conversation.pk] = conversation

    def _save_changes(self) -> None:
        """Write the buffered messages, conversations and ratings. Unless importing, queue triggered runs."""
        if self.new_messages:
            copy_rows(Message, MESSAGE_COLUMNS, map(attrgetter(*MESSAGE_COLUMNS), self.new_messages))
        if conversations := list(self.updated_conversations.values()):
            update_columns(conversations, CONVERSATION_UPDATE_COLUMNS)
            self._update_last_seen(conversations)
        for message in self.rated_messages:
            if save_message_rating(
                message.conversation, message.position, message.feedback, message.feedback_comment
            ):
                self.triggers[message.conversation] = Trigger.DISLIKE
        if not self.imported_by:
            for conversation, trigger in self.triggers.items():
                request_reflection(conversation, trigger)

    def _update_last_seen(self, conversations: list[Conversation]) -> None:
        """Set `last_seen_at` of the owners of `conversations`: to now, or in an import to their last message."""
        if self.imported_by:
            user_conversations = Conversation.objects.filter(user=OuterRef("pk")).order_by("-last_message_at")
            owners = EndUser.objects.filter(pk__in={conversation.user_id for conversation in conversations})
            owners.update(last_seen_at=Subquery(user_conversations.values("last_message_at")[:1]))
        else:
            users = [
                EndUser(pk=conversation.user_id, last_seen_at=self.now) for conversation in conversations
            ]
            update_columns(users, ["last_seen_at"])


def _make_other_owner_error() -> ConflictError:
    return ConflictError(_("This conversation_id already belongs to another user."))
