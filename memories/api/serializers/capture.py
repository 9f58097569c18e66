"""Request and response serializers for turns, conversations and feedback."""

from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from memories import limits
from memories.api.fields import (
    ExternalIdField,
    JsonListField,
    RawValueField,
    RequestSerializer,
    StorableTextField,
    TimestampField,
)
from memories.capture.content import clean_text
from memories.capture.inputs import MessageInput, extract_message_text, parse_role
from memories.exceptions import DomainError
from memories.models import Conversation, DropReason, Feedback, Role, RunStatus


class MessageTextField(StorableTextField):
    """Accepts the text of a `role` message if it is within the length limit after `clean_text`."""

    def __init__(self, role: Role, **options: Any) -> None:
        """Store `role`, which selects how an oversized text is cleaned before its length is checked."""
        self.role = role
        super().__init__(max_length=None, **options)

    def to_internal_value(self, data: Any) -> str:
        """Return `data` as a string. Raise ValidationError if it exceeds `MAX_MESSAGE_CHARACTERS`.

        An oversized text is first shortened by `clean_text`, which removes `data:` URLs and reasoning.
        """
        text, max_length = super().to_internal_value(data), limits.MAX_MESSAGE_CHARACTERS
        if len(text) > max_length and len(text := clean_text(self.role, text)) > max_length:
            self.fail("max_length", max_length=max_length)
        return text


class RecallQueryField(MessageTextField):
    """Accepts a user's message and returns it cleaned, for a call that does not store it."""

    def __init__(self, **options: Any) -> None:
        """Treat the query as the text of a user message."""
        super().__init__(Role.USER, **options)

    def to_internal_value(self, data: Any) -> str:
        """Return the query with placeholders for `data:` URLs, as a user message is stored."""
        return clean_text(self.role, super().to_internal_value(data))


class CaptureSerializer(RequestSerializer):
    user_id = ExternalIdField()
    conversation_id = ExternalIdField()
    allow_review = serializers.BooleanField(required=False)
    ended = serializers.BooleanField(
        required=False, help_text="Reflect now, without waiting for the idle timeout."
    )


class TurnRequestSerializer(CaptureSerializer):
    turn_id = ExternalIdField(required=False, help_text="A turn with this id is stored once.")
    query = MessageTextField(Role.USER, allow_blank=True)
    answer = MessageTextField(Role.ASSISTANT, required=False)
    feedback = serializers.ChoiceField(Feedback.values, required=False)
    created_at = TimestampField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Require a non-blank `query` or an `answer`."""
        if not (attrs["query"].strip() or attrs.get("answer")):
            raise serializers.ValidationError("A turn requires a non-blank query or answer.")
        return attrs


class MessageRequestSerializer(RequestSerializer):
    role = serializers.CharField(
        help_text="user, assistant or tool (also function). System messages are accepted but not stored."
    )
    content = RawValueField(required=False, help_text="Text, or a list of OpenAI content parts.")
    name = RawValueField(
        required=False, help_text="The user messages of a conversation must not differ in it."
    )
    created_at = TimestampField(required=False)
    turn_id = ExternalIdField(required=False)
    feedback = serializers.ChoiceField(Feedback.values, required=False)

    def validate(self, attrs: dict[str, Any]) -> MessageInput:
        """Return the message. A system message becomes an empty one, which is not stored."""
        try:
            role = parse_role(attrs.pop("role"))
            content = extract_message_text(role or Role.ASSISTANT, attrs.pop("content", None))
        except DomainError as error:
            raise serializers.ValidationError(str(error)) from None
        name = str(attrs.pop("name", ""))
        return MessageInput(role or Role.ASSISTANT, content if role else "", name=name, **attrs)


class ConversationRequestSerializer(CaptureSerializer):
    messages = JsonListField(child=MessageRequestSerializer(), max_length=limits.MAX_CONVERSATION_MESSAGES)


@extend_schema_serializer(component_name="Waiting")
class WaitOptionSerializer(RequestSerializer):
    wait = serializers.BooleanField(required=False, help_text="Respond after the reflection has finished.")


@extend_schema_serializer(component_name="FeedbackRequest")
class FeedbackRequestSerializer(WaitOptionSerializer):
    conversation_id = ExternalIdField()
    turn_id = ExternalIdField(required=False, help_text="Defaults to the latest reply.")
    feedback = serializers.ChoiceField(Feedback.values)
    comment = StorableTextField(required=False, max_length=2000)


@extend_schema_serializer(component_name="Stored")
class IngestResultSerializer(serializers.Serializer):
    stored = serializers.BooleanField()
    reason = serializers.ChoiceField(DropReason.values, allow_null=True)
    added = serializers.IntegerField(help_text="The number of new messages.")


class ReflectionStateSerializer(serializers.Serializer):
    status = serializers.ChoiceField(["none", *RunStatus.values])
    error = serializers.CharField(allow_null=True, help_text="Why the run is waiting, was skipped or failed.")
    reason = serializers.CharField(allow_null=True, help_text="The code for `error`.")


class ConversationStateSerializer(serializers.Serializer):
    conversation_id = serializers.CharField(source="external_id")
    message_count = serializers.IntegerField()
    reflection = serializers.SerializerMethodField()

    @extend_schema_field(ReflectionStateSerializer)
    def get_reflection(self, conversation: Conversation) -> dict[str, Any]:
        """Return the status, error message and reason of the conversation's last run.

        The status is "none" if it has no run.
        """
        if (run := conversation.last_run) is None:
            return {"status": "none", "error": None, "reason": None}
        error = run.explanation if run.status != RunStatus.DONE else None
        return {"status": run.status, "error": error or None, "reason": run.reason or None}
