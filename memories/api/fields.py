"""Base serializers and fields that accept both JSON and form-encoded requests."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from django.utils.dateparse import parse_datetime
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import empty

from memories import limits
from memories.exceptions import DomainError
from memories.text.normalization import strip_invalid_characters

# A form sends Unix seconds as text. Fewer than 9 digits could be a date, such as 20250301.
_UNIX_SECONDS_PATTERN = re.compile(r"[0-9]{9,10}(\.[0-9]+)?")


class RequestSerializer(serializers.Serializer):
    """Treats null or a blank string in an optional field as an omitted field."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        """Validate `data`, treating a blank optional field as omitted."""
        if hasattr(data, "items"):
            optional_names = {name for name, field in self.fields.items() if not field.required}
            data = {
                name: value
                for name, value in data.items()
                if not (name in optional_names and _is_blank(value))
            }
        return super().to_internal_value(data)


def _is_blank(value: Any) -> bool:
    """Return whether `value` is None, or a string that is empty or only whitespace."""
    return value is None or (isinstance(value, str) and not value.strip())


class StorableTextField(serializers.CharField):
    """Keeps whitespace, and strips the characters that PostgreSQL cannot store."""

    def __init__(self, **options: Any) -> None:
        """Default to a maximum length of `MAX_MESSAGE_CHARACTERS`, and to preserving whitespace."""
        options.setdefault("max_length", limits.MAX_MESSAGE_CHARACTERS)
        options.setdefault("trim_whitespace", False)
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> str:
        """Return `data` as a string without NULs and lone surrogates."""
        return strip_invalid_characters(super().to_internal_value(data))


class ExternalIdField(serializers.CharField):
    """Validates the id that the caller assigned to a user, conversation or turn."""

    def __init__(self, **options: Any) -> None:
        """Disable whitespace trimming, so that an id is kept exactly as sent."""
        super().__init__(trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> str:
        """Return `data` as a string. Raise ValidationError if `limits.check_external_id` rejects it."""
        try:
            return limits.check_external_id(super().to_internal_value(data))
        except DomainError as error:
            raise serializers.ValidationError(str(error)) from None


class TimestampField(serializers.DateTimeField):
    """Parses ISO 8601 or Unix seconds. A value without an offset is in the bot's time zone."""

    def to_internal_value(self, value: Any) -> datetime:
        """Parse ISO 8601 or Unix seconds, using the bot's time zone if `value` has no offset."""
        try:
            text = str(value).strip()
            if type(value) in (int, float) or _UNIX_SECONDS_PATTERN.fullmatch(text):
                timestamp: datetime | None = datetime.fromtimestamp(float(text), UTC)
            else:
                timestamp = parse_datetime(text)
        except ValueError, OverflowError, OSError:
            timestamp = None
        if timestamp is None or not limits.is_valid_timestamp(timestamp):
            raise serializers.ValidationError(
                "Expected a timestamp between 1970 and 2200, as 2025-03-01T09:30:00+08:00 or as Unix seconds."
            )
        return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=self.context["bot"].zone)


@extend_schema_field({})
class RawValueField(serializers.Field):
    """Passes any JSON value through unchanged."""

    def to_internal_value(self, data: Any) -> Any:
        return data

    def to_representation(self, value: Any) -> Any:
        return value


class JsonListField(serializers.ListField):
    """Accepts a list, or its JSON text from a form. Checks `max_length` before validating any item."""

    def run_validation(self, data: Any = empty) -> Any:
        """Decode `data` if it is a JSON string, and check the list's length before validating its items."""
        if isinstance(data, str):
            try:
                data = limits.check_json_depth(json.loads(data))
            except ValueError, RecursionError:
                raise serializers.ValidationError("Expected a JSON list.") from None
        if isinstance(data, list) and self.max_length and len(data) > self.max_length:
            raise serializers.ValidationError(
                f"Expected at most {self.max_length:,} items, got {len(data):,}."
            )
        return super().run_validation(data)


class StrictSerializer(RequestSerializer):
    """Rejects unknown fields, because ignoring a mistyped one could widen the scope of a change."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        """Validate `data`. Raise DomainError if it has an unknown field."""
        if hasattr(data, "keys") and (unknown_names := data.keys() - self.fields.keys()):
            raise DomainError(
                f"Unknown field {min(unknown_names)[:50]!r}. The fields are {', '.join(self.fields)}."
            )
        return super().to_internal_value(data)
