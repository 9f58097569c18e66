"""Serializers for a user's request to forget a memory."""

from rest_framework import serializers

from memories.api.fields import ExternalIdField, RequestSerializer

MAX_MEMORY_ID = 2**63 - 1


class ForgetRequestSerializer(RequestSerializer):
    user_id = ExternalIdField()
    memory_id = serializers.IntegerField(
        min_value=1, max_value=MAX_MEMORY_ID, help_text="An id from /recall or /search."
    )


class ForgetResultSerializer(serializers.Serializer):
    memory_id = serializers.IntegerField(source="pk")
    status = serializers.CharField()
    purge_due_at = serializers.DateTimeField(help_text="When it is purged, unless an operator restores it.")
