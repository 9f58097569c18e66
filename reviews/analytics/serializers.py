"""Describes the analytics responses for the OpenAPI schema. The reports' `as_json` methods build them."""

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from memories.models import IssueType
from reviews.analytics.digest import ActionUrgency
from reviews.analytics.measures import Trend


class RateSerializer(serializers.Serializer):
    rate = serializers.FloatField(allow_null=True, help_text="`count` / `of`; null if `of` is 0.")
    count = serializers.IntegerField()
    of = serializers.IntegerField()
    low = serializers.FloatField(allow_null=True, help_text="The lower bound of the 95% interval.")
    high = serializers.FloatField(allow_null=True, help_text="The upper bound of the 95% interval.")


@extend_schema_field(
    {
        "oneOf": [
            {"type": "integer"},
            {"$ref": "#/components/schemas/Rate"},
            {"type": "string", "enum": Trend.values},
        ]
    }
)
class FigureCellField(serializers.Field):
    """A count, a rate or a trend."""


class FigureRowSerializer(serializers.Serializer):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    values = serializers.DictField(child=FigureCellField(), help_text="By series.")


class TimelineMarkerSerializer(serializers.Serializer):
    name = serializers.CharField()
    at = serializers.DateTimeField()


class FigureSerializer(serializers.Serializer):
    title = serializers.CharField()
    note = serializers.CharField()
    rows = FigureRowSerializer(many=True)
    releases = TimelineMarkerSerializer(many=True)


class PeriodSerializer(serializers.Serializer):
    first = serializers.DateField()
    last = serializers.DateField()
    time_zone = serializers.CharField()


class PeriodReportSerializer(serializers.Serializer):
    period = PeriodSerializer()


class FigureReportSerializer(PeriodReportSerializer):
    figures = serializers.DictField(child=FigureSerializer(), help_text="By figure key.")


class ScenarioSerializer(serializers.Serializer):
    scenario = serializers.CharField()
    issue_types = serializers.ListField(child=serializers.ChoiceField(IssueType.values))
    card_ids = serializers.ListField(child=serializers.IntegerField())
    occurrences = serializers.IntegerField()
    conversations = serializers.IntegerField()
    last_seen_at = serializers.DateTimeField()
    correct_approaches = serializers.ListField(child=serializers.CharField())


@extend_schema_serializer(many=False)
class IssueSummarySerializer(FigureReportSerializer):
    by_type = serializers.DictField(child=serializers.IntegerField(), help_text="Card counts by issue type.")


class IssueTypeReportSerializer(FigureReportSerializer):
    scenarios = ScenarioSerializer(many=True)


class KnowledgeGapReportSerializer(PeriodReportSerializer):
    gaps = ScenarioSerializer(many=True)


class CardEffectSerializer(serializers.Serializer):
    times_served = serializers.IntegerField()
    before = RateSerializer(help_text="Recurrences per audited conversation before approval.")
    after = RateSerializer(help_text="Recurrences per audited conversation after approval.")
    trend = serializers.ChoiceField(Trend.values)
    disliked = RateSerializer(help_text="Disliked conversations among those where the card was served.")
    dislike_trend = serializers.ChoiceField(Trend.values)


class CardEffectRowSerializer(serializers.Serializer):
    key = serializers.CharField(help_text="The card's id.")
    label = serializers.CharField(help_text="The card's text.")  # type: ignore[assignment]
    values = CardEffectSerializer()


class CardEffectReportSerializer(FigureReportSerializer, CardEffectSerializer):
    in_service_since = serializers.DateTimeField(help_text="When the card first became active.")


class HealthReportSerializer(FigureReportSerializer):
    backlog = serializers.IntegerField()
    conflicts = serializers.IntegerField()
    consent = RateSerializer(help_text="Consenting users among all users.")
    failed = RateSerializer(help_text="Failed runs among the period's runs.")
    tokens = serializers.IntegerField()
    suggested_threshold = serializers.FloatField(allow_null=True)


class DigestEntrySerializer(serializers.Serializer):
    memory_id = serializers.IntegerField()
    text = serializers.CharField()
    note = serializers.CharField()
    urgency = serializers.ChoiceField(ActionUrgency.values, allow_null=True)


class DigestSectionSerializer(serializers.Serializer):
    cards = serializers.IntegerField(help_text="The number of cards, including those without an entry.")
    entries = DigestEntrySerializer(many=True)


class WeeklyDigestSerializer(PeriodReportSerializer):
    conversations = serializers.IntegerField()
    actions = DigestSectionSerializer()
    lessons = DigestSectionSerializer()
    conclusions = DigestSectionSerializer()
    markdown = serializers.CharField()
