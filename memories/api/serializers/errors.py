"""Describes error bodies for the OpenAPI schema; `memories.api.exceptions` builds them."""

from rest_framework import serializers


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="A stable identifier, such as invalid, not_found or stale.")
    message = serializers.CharField()


class DifyErrorSerializer(ErrorSerializer):
    error_code = serializers.IntegerField(help_text="Dify's error code, or else the HTTP status.")
    error_msg = serializers.CharField(help_text="The same as `message`.")
