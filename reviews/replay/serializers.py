"""Admin API serializers for replays. Those for responses describe the dicts of `reviews.replay.results`."""

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from memories.models import RunStatus
from reviews.analytics.measures import Trend
from reviews.analytics.serializers import RateSerializer
from reviews.models import Release
from reviews.replay.forms import MAX_INSTRUCTION_CHARACTERS
from reviews.replay.results import TrialOutcome


@extend_schema_serializer(component_name="NewReplay")
class ReplayCreateSerializer(serializers.Serializer):
    release = serializers.CharField(required=False, max_length=100, help_text="The name of a release.")
    instructions = serializers.CharField(default="", allow_blank=True, max_length=MAX_INSTRUCTION_CHARACTERS)

    def validate_release(self, name: str) -> Release:
        """Return the bot's release named `name`. Raise ValidationError if there is none."""
        if release := self.context["bot"].releases.filter(name=name).first():
            return release
        raise serializers.ValidationError("There is no release with this name.")


class ReplaySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    status = serializers.ChoiceField(RunStatus.values)
    problem = serializers.CharField(help_text="Why the replay stopped early; otherwise blank.")
    model = serializers.CharField()
    is_sample = serializers.BooleanField(help_text="True for demo data, which is not a measurement.")
    created_at = serializers.DateTimeField()
    release = serializers.CharField(allow_null=True, help_text="The name of the replayed release.")
    errors_without_memory = RateSerializer()
    errors_with_memory = RateSerializer()
    outcomes = serializers.DictField(child=serializers.IntegerField(), help_text="Trial counts by outcome.")
    trend = serializers.ChoiceField(Trend.values)


class TrialAnswerSerializer(serializers.Serializer):
    text = serializers.CharField()
    correct = serializers.BooleanField(
        allow_null=True, help_text="The operator's verdict, or else the model's."
    )
    model_says_correct = serializers.BooleanField(allow_null=True)
    reason = serializers.CharField()
    overridden_by = serializers.CharField(allow_null=True)


class TrialSerializer(serializers.Serializer):
    question = serializers.CharField()
    expected = serializers.CharField()
    outcome = serializers.ChoiceField(TrialOutcome.values)
    without_memory = TrialAnswerSerializer(required=False)
    with_memory = TrialAnswerSerializer(required=False)


class ReplayDetailSerializer(ReplaySerializer):
    trials = TrialSerializer(many=True)
