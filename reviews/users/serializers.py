"""Describes the result of `memories.privacy.export.export_user` for the OpenAPI schema."""

from rest_framework import serializers

from memories.api.fields import RawValueField
from memories.models import Action, Consent, Feedback, Flag, Kind, Origin, Outcome, Role, RunStatus, Status
from reviews.users.privacy_serializers import LinkedDataSerializer


class ConsentEventSerializer(serializers.Serializer):
    consent = serializers.ChoiceField(Consent.values)
    created_at = serializers.DateTimeField()


class ExportedEvidenceSerializer(serializers.Serializer):
    position = serializers.IntegerField(allow_null=True, help_text="The message's index, from 0.")
    role = serializers.ChoiceField(Role.values, allow_blank=True)
    quote = serializers.CharField()
    occurred_at = serializers.DateTimeField()
    conversation_name = serializers.CharField(help_text="The conversation's external id.")


class ExportedRevisionSerializer(serializers.Serializer):
    before = serializers.DictField(allow_null=True)
    after = serializers.DictField()
    action = serializers.ChoiceField(Action.values)
    reason = serializers.CharField()
    at = serializers.DateTimeField()


class ExportedMemorySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Kind.values)
    text = serializers.CharField()
    details = serializers.DictField(help_text="The other fields of a review card.")
    tags = serializers.ListField(child=serializers.CharField())
    status = serializers.ChoiceField(Status.values)
    confidence = serializers.FloatField()
    flags = serializers.ListField(child=serializers.ChoiceField(Flag.values))
    expires_at = serializers.DateTimeField(allow_null=True)
    occurred_at = serializers.DateTimeField()
    created_at = serializers.DateTimeField()
    origin = serializers.ChoiceField(Origin.values)
    evidence = ExportedEvidenceSerializer(many=True)
    history = ExportedRevisionSerializer(many=True)


class ExportedCardQuotesSerializer(serializers.Serializer):
    card_id = serializers.IntegerField()
    evidence = ExportedEvidenceSerializer(many=True)


class ExportedMessageSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.values)
    content = serializers.CharField()
    created_at = serializers.DateTimeField()
    feedback = serializers.ChoiceField(Feedback.values)
    feedback_comment = serializers.CharField()


class ExportedConversationSerializer(serializers.Serializer):
    conversation_id = serializers.CharField()
    started_at = serializers.DateTimeField()
    transcript_dropped_at = serializers.DateTimeField(allow_null=True)
    messages = ExportedMessageSerializer(many=True)


class ExportedRunItemSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.values)
    outcome = serializers.ChoiceField(Outcome.values)
    text = serializers.CharField()
    quote = serializers.CharField()


class ExportedRunSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    status = serializers.ChoiceField(RunStatus.values)
    model = serializers.CharField()
    created_at = serializers.DateTimeField()
    trace = RawValueField(help_text="The prompts and replies of the run, until they expire.")
    items = ExportedRunItemSerializer(many=True)


class ExportedServingSerializer(serializers.Serializer):
    memory_id = serializers.IntegerField()
    conversation_id = serializers.CharField(allow_null=True)
    times = serializers.IntegerField()
    last_served_at = serializers.DateTimeField()


class UserExportSerializer(LinkedDataSerializer):
    bot = serializers.CharField(help_text="The bot's slug.")
    user_id = serializers.CharField()
    exported_at = serializers.DateTimeField()
    first_seen_at = serializers.DateTimeField()
    last_seen_at = serializers.DateTimeField()
    consent = serializers.ChoiceField(Consent.values)
    consent_log = ConsentEventSerializer(many=True)
    memories = ExportedMemorySerializer(many=True)
    quotes_on_shared_cards = ExportedCardQuotesSerializer(many=True)
    conversations = ExportedConversationSerializer(many=True)
    reflections = ExportedRunSerializer(many=True)
    served = ExportedServingSerializer(many=True)
