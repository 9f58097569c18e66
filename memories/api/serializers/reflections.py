"""Request and response serializers for external reflections."""

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from memories.api.fields import ExternalIdField, RawValueField, RequestSerializer, TimestampField
from memories.api.serializers.memories import MemorySerializer
from memories.models import RunItem


class ReflectionContextSerializer(RequestSerializer):
    conversation_id = ExternalIdField(required=False)
    allow_review = serializers.BooleanField(required=False)
    occurred_at = TimestampField(
        required=False, help_text="When the conversation took place. Defaults to now."
    )


class ReflectionRequestSerializer(ReflectionContextSerializer):
    user_id = ExternalIdField()
    output = RawValueField(help_text="The reflection's text or object: a profile, an audit or a review card.")


class RefusedItemSerializer(serializers.ModelSerializer):
    class Meta:
        model = RunItem
        fields = ["kind", "text", "reason"]


@extend_schema_serializer(component_name="Learned")
class ReflectionResultSerializer(serializers.Serializer):
    memories = MemorySerializer(many=True, help_text="The memory that each item created or was merged into.")
    refused = RefusedItemSerializer(many=True)


class ProfileFactsSerializer(serializers.Serializer):
    identity = serializers.CharField()
    preferences = serializers.ListField(child=serializers.CharField())
    requirements = serializers.ListField(child=serializers.CharField())


class UserProfileSerializer(serializers.Serializer):
    user_profile = ProfileFactsSerializer()
    follow_ups = serializers.ListField(child=serializers.CharField())
    ai_mistakes = serializers.ListField(child=serializers.CharField())
    action_items = serializers.ListField(child=serializers.CharField(), help_text="Always empty.")
