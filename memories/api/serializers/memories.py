"""Serializers for a memory and its evidence, shared by several endpoints."""

from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from memories.models import Evidence, Memory
from memories.models.serialization import serialize_memory


@extend_schema_serializer(component_name="EvidenceShape")
class EvidenceSerializer(serializers.ModelSerializer):
    conversation_id = serializers.CharField(source="conversation.external_id", allow_null=True)
    message = serializers.IntegerField(
        source="position", allow_null=True, help_text="The message's index, from 0."
    )

    class Meta:
        model = Evidence
        fields = ["conversation_id", "message", "role", "quote", "occurred_at"]


class ExperienceDetailsSerializer(serializers.Serializer):
    correct_approach = serializers.CharField(required=False)
    applicable_scenario = serializers.CharField(required=False)
    example_queries = serializers.ListField(child=serializers.CharField(), required=False)
    always_include = serializers.BooleanField(required=False)


class ReviewActionSerializer(serializers.Serializer):
    todo = serializers.CharField()
    owner = serializers.CharField(required=False, allow_null=True)
    urgency = serializers.CharField(required=False, allow_null=True, help_text="high, normal or low.")


class CardFieldsSerializer(ExperienceDetailsSerializer):
    """The keys of `Memory.card_fields`."""

    issue_description = serializers.CharField(required=False, help_text="An experience card's `text`.")
    summary = serializers.CharField(required=False, help_text="A review card's `text`.")
    conclusion = serializers.CharField(required=False, allow_null=True)
    actions = ReviewActionSerializer(many=True, required=False)
    unresolved = serializers.CharField(required=False, allow_null=True)
    key_facts = serializers.ListField(child=serializers.CharField(), required=False)


@extend_schema_serializer(component_name="MemoryShape")
class MemorySerializer(serializers.ModelSerializer):
    """A memory for a bot key. It omits evidence, which on a shared card quotes other users."""

    user_id = serializers.CharField(source="user.external_id", allow_null=True)
    reviewed = serializers.BooleanField()

    class Meta:
        model = Memory
        fields = [
            "id", "kind", "text", "status", "confidence", "flags", "reviewed", "user_id", "issue_type", "tags",
            "times_seen", "occurred_at", "expires_at", "version",
        ]  # fmt: skip
        extra_kwargs = {"issue_type": {"allow_null": True}}

    def to_representation(self, memory: Memory) -> dict[str, Any]:
        """Serialize `memory`, adding a card's content fields at the top level."""
        data = super().to_representation(memory)
        return data | serialize_memory(memory, ["issue_type"]) | memory.card_fields


class MemorySchemaExtension(OpenApiSerializerExtension):
    """Adds the card fields, which `MemorySerializer` copies in one step for speed, to its OpenAPI schema."""

    target_class = MemorySerializer
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        """Return the memory's OpenAPI schema, with the properties of `CardFieldsSerializer` added."""
        schema = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        schema["properties"] |= auto_schema._map_serializer(CardFieldsSerializer(), direction)["properties"]
        return schema
