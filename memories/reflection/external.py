"""Ingests external reflections, such as a Dify node's output, through the same merge and policy as a run."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from memories import consent, limits
from memories.capture.ingest import ingest_conversation
from memories.capture.inputs import ConversationInput, MessageInput
from memories.exceptions import DomainError
from memories.llm.json_extraction import extract_json_objects, sanitize_json_strings
from memories.models import (
    Bot,
    Conversation,
    DropReason,
    EndUser,
    Flag,
    Kind,
    Role,
    Run,
    RunItem,
    RunStatus,
    Trigger,
)
from memories.reflection import comparison, dates, merge, validation
from memories.reflection.drafts import MemoryDraft
from memories.reflection.example_queries import filter_examples
from memories.reflection.plan import get_served_memory_texts
from memories.reflection.schemas import Confidence, Issue, LenientText, Review

MAX_OUTPUT_ITEMS = 200
MIN_BACKDATING_DELAY = timedelta(hours=1)
IDENTITY_SEPARATOR = "; "

KIND_BY_PROFILE_KEY = {
    "identity": Kind.IDENTITY,
    "preferences": Kind.PREFERENCE,
    "requirements": Kind.REQUIREMENT,
}
KIND_BY_TOP_LEVEL_KEY = {
    "follow_ups": Kind.FOLLOW_UP,
    "ai_mistakes": Kind.CORRECTION,
    "action_items": Kind.CORRECTION,
}
_text_adapter, _confidence_adapter, _boolean_adapter = (
    TypeAdapter(LenientText),
    TypeAdapter(Confidence),
    TypeAdapter(bool),
)


def ingest_external_reflection(
    bot: Bot,
    user_id: str,
    output: Any,
    *,
    conversation_id: str | None = None,
    allow_review: bool | None = None,
    occurred_at: datetime | None = None,
) -> list[RunItem]:
    """Parse `output`, merge its drafts for the user `user_id`, and return the saved run items.

    `occurred_at` defaults to the end of a backdated conversation, or else to now. Raise `ConsentError` if the
    user does not consent or the reflection predates an erasure, and `DomainError` if `output` is invalid.
    """
    original_time = occurred_at or _get_backdated_end_time(bot, conversation_id)
    if original_time and original_time > timezone.now():
        original_time = None  # a time in the future counts as the time of arrival
    timestamp = original_time or timezone.now()
    # As with messages, a UTC timestamp does not give the user's local date, so use the bot's time zone.
    drafts = parse_reflection_output(
        output, timestamp if timestamp.utcoffset() else timestamp.astimezone(bot.zone)
    )
    user, conversation = _get_or_create_user_and_conversation(
        bot, user_id, conversation_id, allow_review, occurred_at
    )
    if not drafts:
        return []
    if conversation:
        _drop_copied_examples(drafts, conversation)
    drafts = [
        validation.screen_draft(bot, identity)
        for draft in drafts
        for identity in _split_joined_identities(draft, user)
    ]
    for draft in drafts:
        draft.dated = original_time is not None
    run = Run(
        bot=bot, user=user, conversation=conversation, trigger=Trigger.EXTERNAL, started_at=timezone.now()
    )
    client = comparison.make_short_timeout_client(bot)
    with merge.compare_and_lock_drafts(
        run, drafts, comparison.make_short_timeout_comparator(client) if client else None
    ):
        run.status, run.finished_at = RunStatus.DONE, timezone.now()
        if client:
            run.prompt_tokens, run.completion_tokens = client.prompt_tokens, client.completion_tokens
        run.save()
        return RunItem.objects.bulk_create(
            merge.merge_drafts(run, drafts, get_served_memory_texts(conversation))
        )


def _drop_copied_examples(drafts: list[MemoryDraft], conversation: Conversation) -> None:
    """Remove from `drafts` the example queries that are unsafe or copied from `conversation`."""
    message_texts = conversation.messages.values_list("content", flat=True)
    for draft in drafts:
        if queries := draft.details.get("example_queries"):
            draft.details["example_queries"] = filter_examples(queries, message_texts)


def _get_backdated_end_time(bot: Bot, conversation_id: str | None) -> datetime | None:
    """Return the time of the conversation's last message if the conversation is backdated, or else None.

    It is backdated if it was received more than `MIN_BACKDATING_DELAY` after that time. A reflection on it is
    then dated by its messages, not by its arrival.
    """
    if conversation_id is None:
        return None
    backdated = bot.conversations.filter(
        external_id=conversation_id,
        message_count__gt=0,
        last_message_at__lt=F("received_at") - MIN_BACKDATING_DELAY,
    )
    return backdated.values_list("last_message_at", flat=True).first()


def _split_joined_identities(draft: MemoryDraft, user: EndUser) -> list[MemoryDraft]:
    """Split an identity `draft` at `IDENTITY_SEPARATOR` if a piece is one of `user`'s stored identities.

    The profile endpoint joins identities into one string, which a client may send back. Any other draft is
    returned as the only element.
    """
    identities = draft.text.split(IDENTITY_SEPARATOR)
    if draft.kind != Kind.IDENTITY or not 1 < len(identities) <= MAX_OUTPUT_ITEMS:
        return [draft]
    if not user.memories.filter(kind=Kind.IDENTITY, text__in=identities).exists():
        return [draft]
    return [draft.model_copy(update={"text": identity}, deep=True) for identity in identities]


def _get_or_create_user_and_conversation(
    bot: Bot,
    user_id: str,
    conversation_id: str | None,
    allow_review: bool | None,
    occurred_at: datetime | None,
) -> tuple[EndUser, Conversation | None]:
    """Return the consenting user and the conversation, if `conversation_id` is given, creating either.

    Raise `ConsentError` if the user does not consent or `occurred_at` predates an erasure.
    """
    if conversation_id:
        # An empty message is not stored, but gives the erasure check a timestamp.
        result = ingest_conversation(
            bot,
            ConversationInput(
                user_id, conversation_id, [MessageInput(Role.USER, "", occurred_at)], allow_review
            ),
        )
        if result.conversation is None:
            raise consent.make_consent_error(result.drop_reason or DropReason.NO_CONSENT)
        if occurred_at and not result.conversation.message_count:
            empty_conversation = Conversation.objects.filter(pk=result.conversation.pk, message_count=0)
            empty_conversation.update(started_at=occurred_at, last_message_at=occurred_at)
        return result.conversation.user, result.conversation
    with transaction.atomic():
        user = consent.require_consent(bot, user_id, allow_review)
    consent.require_newer_than_erasure(user, occurred_at)
    return user, None


def parse_reflection_output(output: Any, timestamp: datetime) -> list[MemoryDraft]:
    """Return unverified drafts, dated `timestamp`, from the profile, issue and review objects in `output`.

    `output` is a JSON object, a list of them, or text that contains them. Raise `DomainError` if it is too
    long, has no known format, is invalid, or has more than `MAX_OUTPUT_ITEMS` items.
    """
    limits.check_reflection_output_length(
        output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
    )
    json_objects = (
        extract_json_objects(output)
        if isinstance(output, str)
        else sanitize_json_strings(output if isinstance(output, list) else [output])
    )
    parser_inputs = [
        (parser, json_object)
        for json_object in json_objects
        for parser, keys in _OUTPUT_PARSERS
        if isinstance(json_object, dict) and not keys.isdisjoint(json_object)
    ]
    if not parser_inputs:
        raise _make_unreadable_output_error(
            _("Expected a complete JSON object with user_profile, has_issue or summary.")
        )
    try:
        all_drafts = (
            draft for parser, json_object in parser_inputs for draft in parser(json_object, timestamp)
        )
        drafts = list(islice(all_drafts, MAX_OUTPUT_ITEMS + 1))
    except ValidationError as error:
        first_error = error.errors()[0]
        raise _make_unreadable_output_error(
            f"{'.'.join(map(str, first_error['loc']))} {first_error['msg']}.".strip()
        ) from None
    if len(drafts) > MAX_OUTPUT_ITEMS:
        raise _make_unreadable_output_error(
            _("The item count exceeds the limit of %(limit)s.") % {"limit": MAX_OUTPUT_ITEMS}
        )
    for draft in drafts:
        draft.add_flag(Flag.UNVERIFIED)
    return drafts


def _parse_profile(json_object: dict[str, Any], timestamp: datetime) -> Iterator[MemoryDraft]:
    """Yield a fact draft for each non-empty item of the profile format in `json_object`.

    An item's optional `until` is the due date of a follow-up, or the last day of another fact.
    """
    profile = json_object.get("user_profile") or {}
    if not isinstance(profile, dict) or (profile and KIND_BY_PROFILE_KEY.keys().isdisjoint(profile)):
        raise _make_unreadable_output_error(
            _("user_profile must be an object with identity, preferences or requirements.")
        )
    values_by_kind = [
        (kind, profile.get(name) or json_object.get(name))
        for name, kind in (KIND_BY_PROFILE_KEY | KIND_BY_TOP_LEVEL_KEY).items()
    ]
    items = [
        (kind, item)
        for kind, value in values_by_kind
        for item in (value if isinstance(value, list) else [value])
    ]
    for kind, item in items:
        fields = item if isinstance(item, dict) and "text" in item else {"text": item or None}
        if text := _text_adapter.validate_python(fields["text"]):
            item_confidence = fields.get("confidence")
            confidence = _confidence_adapter.validate_python(
                json_object.get("confidence") if item_confidence is None else item_confidence
            )
            draft = MemoryDraft(kind=kind, text=text, confidence=confidence, occurred_at=timestamp)
            until = _text_adapter.validate_python(fields.get("until"))
            if kind == Kind.FOLLOW_UP:
                draft.due_on = dates.parse_iso_date(until)
            elif kind != Kind.CORRECTION:
                draft.expires_at = dates.compute_expiry(timestamp, until, is_temporary=None)
            yield draft


def _parse_issue(json_object: dict[str, Any], timestamp: datetime) -> list[MemoryDraft]:
    """Return the experience card draft in `json_object`, or an empty list if `has_issue` is false."""
    if not _boolean_adapter.validate_python(json_object.get("has_issue", True)):
        return []
    card = validation.make_experience_card_draft(Issue.model_validate(json_object), timestamp)
    if not card.text:
        raise _make_unreadable_output_error(_("has_issue is true, but issue_description is empty."))
    return [card]


def _parse_review(json_object: dict[str, Any], timestamp: datetime) -> list[MemoryDraft]:
    """Return the review card draft in `json_object`, or an empty list if it has no summary or conclusion."""
    card = validation.make_review_card_draft(Review.model_validate(json_object), timestamp)
    return [card] if card.text else []


_OUTPUT_PARSERS: list[tuple[Callable[[dict[str, Any], datetime], Iterable[MemoryDraft]], set[str]]] = [
    (_parse_profile, {"user_profile", *KIND_BY_PROFILE_KEY, *KIND_BY_TOP_LEVEL_KEY}),
    (_parse_issue, {"has_issue", "issue_description"}),
    (_parse_review, {"summary", "conclusion"}),
]


def _make_unreadable_output_error(detail: str) -> DomainError:
    return DomainError(_("Cannot parse output. %(detail)s") % {"detail": detail}, code="unreadable_output")
