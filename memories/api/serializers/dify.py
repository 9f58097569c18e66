"""Serializers for Dify's External Knowledge API, including its metadata conditions."""

import operator
from functools import reduce
from typing import Any

from django.db.models import F, FloatField, Q, TextField, Value, lookups
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from memories.api.fields import RawValueField, RequestSerializer, StorableTextField, TimestampField
from memories.api.serializers.recall import MAX_SEARCH_RESULTS
from memories.models import IssueType

# For each metadata field: its SQL expression, and the field class that parses comparison values.
METADATA_FIELDS: dict[str, tuple[Any, type[serializers.Field]]] = {
    "id": (Cast("id", FloatField()), serializers.FloatField),
    "issue_type": (F("issue_type"), StorableTextField),
    "applicable_scenario": (
        Coalesce(KT("details__applicable_scenario"), Value(""), output_field=TextField()),
        StorableTextField,
    ),
    "times_seen": (Cast("times_seen", FloatField()), serializers.FloatField),
    "confidence": (F("confidence"), serializers.FloatField),
    "last_seen": (F("occurred_at"), TimestampField),
}
_TEXT_LOOKUPS = {
    "contains": lookups.IContains,
    "start with": lookups.IStartsWith,
    "end with": lookups.IEndsWith,
}
_RANGE_LOOKUPS = {
    ">": lookups.GreaterThan,
    "<": lookups.LessThan,
    "≥": lookups.GreaterThanOrEqual,
    "≤": lookups.LessThanOrEqual,
    "after": lookups.GreaterThan,
    "before": lookups.LessThan,
}
_NEGATED_OPERATORS = {
    "not contains": "contains",
    "is not": "is",
    "≠": "=",
    "not in": "in",
    "not empty": "empty",
}
MATCH_NONE = Q(pk__isnull=True)

MAX_CONDITIONS = 50


class ConditionSerializer(RequestSerializer):
    name = RawValueField(help_text=f"One of {', '.join(METADATA_FIELDS)}.")
    comparison_operator = serializers.ChoiceField(
        ["is", "=", "in", "empty", *_TEXT_LOOKUPS, *_RANGE_LOOKUPS, *_NEGATED_OPERATORS]
    )
    value = RawValueField(default="")

    def validate(self, attrs: dict[str, Any]) -> Q:
        """Return the condition as a filter on memories."""
        # Dify's documentation shows `name` as a list, but Dify sends a string.
        name = attrs["name"][0] if isinstance(attrs["name"], list) and attrs["name"] else attrs["name"]
        comparison = attrs["comparison_operator"]
        condition = self._build_filter(
            str(name), _NEGATED_OPERATORS.get(comparison, comparison), attrs["value"]
        )
        return ~condition if comparison in _NEGATED_OPERATORS else condition

    def _build_filter(self, name: str, comparison: str, value: Any) -> Q:
        """Return the filter that compares the field `name` with `value`; an unknown field counts as empty.

        Raise ValidationError if `comparison` or `value` does not suit the field's type.
        """
        if name not in METADATA_FIELDS:  # one filter may span knowledge bases with different fields
            return ~MATCH_NONE if comparison == "empty" else MATCH_NONE
        column, field_class = METADATA_FIELDS[name]
        if comparison == "empty":
            return Q(lookups.Exact(column, "")) if field_class is StorableTextField else MATCH_NONE
        lookup = (_TEXT_LOOKUPS if field_class is StorableTextField else _RANGE_LOOKUPS).get(comparison)
        if comparison in ("is", "="):
            lookup = lookups.Exact
        if lookup:
            return Q(lookup(column, self._parse_value(field_class, value)))
        if comparison == "in":
            values = value if isinstance(value, list) else [part.strip() for part in str(value).split(",")]
            return (
                Q(lookups.In(column, [self._parse_value(field_class, item) for item in values]))
                if values
                else MATCH_NONE
            )
        raise serializers.ValidationError(f"The operator {comparison!r} does not apply to the field {name}.")

    def _parse_value(self, field_class: type[serializers.Field], value: Any) -> Any:
        """Return `value` as parsed by a `field_class` field. Raise ValidationError if it is invalid."""
        field = field_class()
        field.bind("value", self)  # TimestampField reads the bot's time zone from the context
        return field.to_internal_value(value)


class RetrievalSettingSerializer(RequestSerializer):
    top_k = serializers.IntegerField(default=4, min_value=1, max_value=MAX_SEARCH_RESULTS)
    score_threshold = serializers.FloatField(default=0, min_value=0, max_value=1)


class MetadataConditionSerializer(RequestSerializer):
    logical_operator = serializers.ChoiceField(["and", "or"], default="and")
    conditions = serializers.ListField(child=ConditionSerializer(), default=list, max_length=MAX_CONDITIONS)

    def validate(self, attrs: dict[str, Any]) -> Q:
        """Return one filter on memories that joins `conditions` with `logical_operator`."""
        combine = operator.or_ if attrs["logical_operator"] == "or" else operator.and_
        return reduce(combine, attrs["conditions"], Q())


class RetrievalRequestSerializer(RequestSerializer):
    """No field is required, because Dify tests an endpoint with an empty request."""

    knowledge_id = StorableTextField(
        default="",
        help_text="Any name, because the key identifies the bot; or type:policy_error for one issue type.",
    )
    query = StorableTextField(default="")
    retrieval_setting = RetrievalSettingSerializer(default=lambda: {"top_k": 4, "score_threshold": 0})
    metadata_condition = MetadataConditionSerializer(default=Q)


class KnowledgeMetadataSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    issue_type = serializers.ChoiceField(IssueType.values)
    applicable_scenario = serializers.CharField()
    times_seen = serializers.IntegerField()
    confidence = serializers.FloatField()
    last_seen = serializers.DateTimeField()


class KnowledgeRecordSerializer(serializers.Serializer):
    content = serializers.CharField()
    score = serializers.FloatField()
    title = serializers.CharField()
    metadata = KnowledgeMetadataSerializer()


@extend_schema_serializer(component_name="RetrievalReply")
class RetrievalResponseSerializer(serializers.Serializer):
    records = KnowledgeRecordSerializer(many=True)
