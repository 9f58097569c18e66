"""Form and serializer fields shared by several features."""

from typing import Any

from django import forms
from rest_framework import serializers

MAX_VERSION = 2**31 - 1  # PostgreSQL integer
MAX_ID = 2**63 - 1  # PostgreSQL bigint


def make_id_form_field(**options: Any) -> forms.IntegerField:
    """Return a form field for a database id from 1 to `MAX_ID`."""
    return forms.IntegerField(min_value=1, max_value=MAX_ID, **options)


def make_id_serializer_field(**options: Any) -> serializers.IntegerField:
    """Return a serializer field for a database id from 1 to `MAX_ID`."""
    return serializers.IntegerField(min_value=1, max_value=MAX_ID, **options)


def make_version_serializer_field(**options: Any) -> serializers.IntegerField:
    """Return a serializer field for a `Memory.version` from 0 to `MAX_VERSION`."""
    return serializers.IntegerField(min_value=0, max_value=MAX_VERSION, **options)


class MultilineTextField(forms.CharField):
    """Normalizes CRLF to LF, so that a line break counts as one character, as it does for `maxlength`."""

    widget = forms.Textarea

    def to_python(self, value: Any) -> str:
        """Return `value` as a string with CRLF converted to LF."""
        return (super().to_python(value) or "").replace("\r\n", "\n")
