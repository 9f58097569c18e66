"""Stores the Dify turns and ratings that are missing locally, under the consent rules of a pushed turn."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.db.models import Max, Q

from memories import consent, limits
from memories.capture.ingest import ingest_conversations
from memories.capture.inputs import ConversationInput, MessageInput
from memories.dify import ratings
from memories.dify.matcher import TurnMatch, match_turns
from memories.dify.types import DifyConversation, DifyTurn, select_turns_to_store
from memories.exceptions import DomainError
from memories.models import (
    Bot,
    Consent,
    ConsentEvent,
    Conversation,
    EndUser,
    ExcludedConversation,
    Message,
    PulledRating,
    Role,
)


def get_consent_restore_times(user_ids: Collection[int]) -> dict[int, datetime]:
    """Return, by user id, the latest consent event time of the `user_ids` who have ever withdrawn.

    For a consenting user this is when consent was restored. Earlier messages must not be stored again.
    """
    events = ConsentEvent.objects.filter(user__in=user_ids).values_list("user")
    last_withdrawal = Max("created_at", filter=Q(consent=Consent.WITHDRAWN))
    rows = events.annotate(latest_event_at=Max("created_at"), withdrawn_at=last_withdrawal)
    return {user_id: latest_event_at for user_id, latest_event_at, withdrawn_at in rows if withdrawn_at}


@dataclass
class DifyIngester:
    """Ingests the conversations of one pull and accumulates its counts."""

    bot: Bot
    started_at: datetime  # by Dify's clock
    previous_started_at: datetime | None  # of the last complete pull
    counts: Counter[str] = field(default_factory=Counter)  # keyed by `Pull` field name
    unanswered_since: datetime | None = None  # the oldest turn that still awaits its answer

    @transaction.atomic
    def ingest_conversations(self, conversations: Sequence[DifyConversation]) -> None:
        """Store the missing turns and changed ratings of `conversations`, and update `counts`."""
        self.counts["conversations"] += len(conversations)
        conversations = [
            conversation
            for conversation in conversations
            if self._validate_user_id_or_count_unusable(conversation)
        ]
        excluded_ids = self._get_excluded_ids(conversations)
        # The input dates from the first turn, so it never overrides a later allow_review=false.
        allow_review_by_id = {
            conversation.id: None if conversation.id in excluded_ids else conversation.allow_review
            for conversation in conversations
        }
        granting_user_ids = {
            conversation.user_id for conversation in conversations if allow_review_by_id[conversation.id]
        }
        consent_results = consent.resolve_consent(
            self.bot,
            {
                conversation.user_id: conversation.user_id in granting_user_ids
                for conversation in conversations
            },
        )
        # Read again, now that the user locks block concurrent exclusions.
        excluded_ids |= self._get_excluded_ids(conversations)
        user_by_external_id = {
            external_id: user for external_id, user in consent_results.items() if isinstance(user, EndUser)
        }
        accepted_by_id = {
            conversation.id: conversation
            for conversation in conversations
            if conversation.user_id in user_by_external_id
            and allow_review_by_id[conversation.id] is not False
            and conversation.id not in excluded_ids
        }
        restored_at_by_user_id = get_consent_restore_times([user.pk for user in user_by_external_id.values()])
        matches_by_external_id = self._match_stored_turns(accepted_by_id.values())
        inputs: list[ConversationInput] = []
        for conversation in conversations:
            if conversation.id in accepted_by_id:
                user = user_by_external_id[conversation.user_id]
                # A whole-second pre-filter; capture then applies `consent.is_older_than_erasure`.
                cutoff = max(
                    filter(None, [restored_at_by_user_id.get(user.pk), user.erased_at]), default=None
                )
                inputs += self._make_missing_turn_inputs(
                    conversation, matches_by_external_id[conversation.id], cutoff
                )
            else:
                inputs += self._make_dropped_turn_inputs(
                    conversation, False if allow_review_by_id[conversation.id] is False else None
                )
        for turn_input, result in zip(inputs, ingest_conversations(self.bot, inputs), strict=True):
            # A turn that was refused before is read again whenever its conversation continues.
            is_new_turn = self.is_in_pull_window(turn_input.messages[0].created_at or self.started_at)
            self.counts["unusable"] += result.error is not None
            self.counts["without_consent"] += result.drop_reason is not None and is_new_turn
            self.counts["turns"] += result.added_count > 0
        self._sync_ratings(accepted_by_id, user_by_external_id)

    def is_in_pull_window(self, timestamp: datetime) -> bool:
        """Return whether `timestamp` is between the previous pull's start and this one's.

        Pulls read overlapping intervals, but each timestamp is in exactly one window, so it is counted once.
        """
        return (
            self.previous_started_at is None or self.previous_started_at <= timestamp
        ) and timestamp < self.started_at

    def _validate_user_id_or_count_unusable(self, conversation: DifyConversation) -> bool:
        """Return whether the conversation's user id is valid. If not, count its new turns as unusable."""
        try:
            limits.check_external_id(conversation.user_id)
        except DomainError:
            self.counts["unusable"] += sum(
                self.is_in_pull_window(turn.created_at) for turn in conversation.turns
            )
            return False
        return True

    def _get_excluded_ids(self, conversations: Sequence[DifyConversation]) -> set[str]:
        """Return the ids of the `conversations` that have an `ExcludedConversation` row."""
        external_id_by_digest = {
            self.bot.compute_digest("conversation", conversation.id): conversation.id
            for conversation in conversations
        }
        exclusions = ExcludedConversation.objects.filter(bot=self.bot, digest__in=list(external_id_by_digest))
        return {external_id_by_digest[digest] for digest in exclusions.values_list("digest", flat=True)}

    def _match_stored_turns(
        self, conversations: Collection[DifyConversation]
    ) -> dict[str, dict[str, TurnMatch]]:
        """Return each Dify turn paired with its stored turn, if any, by conversation id and message id."""
        stored_conversations = self.bot.conversations.filter(
            external_id__in=[conversation.id for conversation in conversations]
        )
        stored_by_id: dict[str, Conversation] = {
            stored.external_id: stored for stored in stored_conversations
        }
        messages_by_pk = defaultdict(list)
        for message in Message.objects.filter(conversation__in=stored_by_id.values()).defer("content"):
            messages_by_pk[message.conversation_id].append(message)
        matches_by_id = {}
        for conversation in conversations:
            stored = stored_by_id.get(conversation.id)
            messages = messages_by_pk[stored.pk] if stored else []
            matches_by_id[conversation.id] = match_turns(stored, conversation.turns, messages)
        return matches_by_id

    def _make_missing_turn_inputs(
        self, conversation: DifyConversation, matches: dict[str, TurnMatch], cutoff: datetime | None
    ) -> Iterator[ConversationInput]:
        """Yield an input for each turn in `matches` that is not stored, or is stored without its answer.

        Turns before `cutoff`, the last erasure or consent restoration, are counted and skipped. A final turn
        that awaits its answer is left for the next pull.
        """
        turns = select_turns_to_store(conversation.turns)
        for turn in turns:
            if cutoff and turn.created_at < cutoff.replace(microsecond=0):
                self.counts["without_consent"] += self.is_in_pull_window(turn.created_at)
                continue
            if turn.is_awaiting_answer(self.started_at):
                self.unanswered_since = min(turn.created_at, self.unanswered_since or turn.created_at)
                if turn is turns[-1]:
                    continue  # an earlier question is stored without its answer, to keep the order
            match = matches[turn.id]
            if match.stored_turn is None or (
                match.turn_id and match.answer.strip() and not match.stored_turn.answer
            ):
                yield _make_turn_input(conversation, turn, match.turn_id)

    def _make_dropped_turn_inputs(
        self, conversation: DifyConversation, allow_review: bool | None
    ) -> Iterator[ConversationInput]:
        """Yield an input for each turn of `conversation` in this pull's window, for `capture` to refuse.

        It is for a conversation that must not be stored. `capture` counts and hashes the turns, and excludes
        the conversation if `allow_review` is False.
        """
        for turn in conversation.turns:
            if self.is_in_pull_window(turn.created_at):
                yield _make_turn_input(conversation, turn, allow_review=allow_review)

    def _sync_ratings(
        self, dify_conversation_by_id: dict[str, DifyConversation], user_by_external_id: dict[str, EndUser]
    ) -> None:
        """Apply Dify's rating changes to the stored conversations that belong to the same user, and count them."""
        conversation_by_external_id = {
            conversation.external_id: conversation
            for conversation in self.bot.conversations.filter(external_id__in=list(dify_conversation_by_id))
            if conversation.user_id
            == user_by_external_id[dify_conversation_by_id[conversation.external_id].user_id].pk
        }
        rating_digests: dict[int, dict[int, int]] = defaultdict(dict)
        for rating in PulledRating.objects.filter(conversation__in=conversation_by_external_id.values()):
            rating_digests[rating.conversation_id][rating.position] = rating.digest
        rated_ids = [
            external_id
            for external_id, conversation in conversation_by_external_id.items()
            if rating_digests[conversation.pk]
            or any(turn.rating for turn in dify_conversation_by_id[external_id].turns)
        ]
        rated_conversations = [dify_conversation_by_id[external_id] for external_id in rated_ids]
        for external_id, matches in self._match_stored_turns(rated_conversations).items():
            conversation = conversation_by_external_id[external_id]
            self.counts["ratings"] += ratings.sync_ratings(
                conversation, matches.values(), rating_digests[conversation.pk]
            )


def _make_turn_input(
    conversation: DifyConversation,
    turn: DifyTurn,
    turn_id: str | None = None,
    allow_review: bool | None = None,
) -> ConversationInput:
    """Return the input for `turn`, under `turn_id` or else Dify's preferred id. Capture cleans and masks it."""
    messages = [
        MessageInput(role, text, turn.created_at, turn_id or turn.ids[0])
        for role, text in [(Role.USER, turn.query), (Role.ASSISTANT, turn.answer)]
    ]
    return ConversationInput(
        conversation.user_id, conversation.id, messages, allow_review, is_turn=True, is_pulled=True
    )
