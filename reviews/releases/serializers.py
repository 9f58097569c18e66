"""Admin API serializers for the release checklist, releases and recall checks."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from memories.api.fields import ExternalIdField, StorableTextField, StrictSerializer
from memories.api.serializers.memories import ExperienceDetailsSerializer
from memories.models import IssueType
from reviews.common.fields import make_id_serializer_field
from reviews.releases import checks


class ReleaseBlockerSerializer(serializers.Serializer):
    name = serializers.CharField()
    count = serializers.IntegerField()
    fix = serializers.CharField(help_text="The path of the dashboard page that resolves it.")
    label = serializers.CharField()  # type: ignore[assignment]


class RecallCheckStatusSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    passed = serializers.BooleanField()


# Describes the result of `reports.serialize_checklist`.
class ReleaseChecklistSerializer(serializers.Serializer):
    bot = serializers.CharField(help_text="The bot's slug.")
    ready = serializers.BooleanField()
    blockers = ReleaseBlockerSerializer(many=True)
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="By checklist item.")
    recall_checks = RecallCheckStatusSerializer(many=True)


@extend_schema_serializer(component_name="NewRelease")
class ReleaseCreateSerializer(StrictSerializer):
    name = StorableTextField(max_length=100, trim_whitespace=True)
    despite_blockers = serializers.BooleanField(default=False)


class ReleaseSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    actor = serializers.CharField()
    created_at = serializers.DateTimeField()
    blockers = serializers.DictField(child=serializers.IntegerField(), help_text="By checklist item.")
    totals = serializers.DictField(child=serializers.IntegerField(), help_text="Active memories by kind.")


@extend_schema_serializer(many=False)
class ReleaseListSerializer(serializers.Serializer):
    results = ReleaseSerializer(many=True)


class ReleasedCardSerializer(ExperienceDetailsSerializer):
    id = serializers.IntegerField(help_text="The memory's id.")
    issue_type = serializers.ChoiceField(IssueType.values)
    text = serializers.CharField()


class ChangedCardSerializer(serializers.Serializer):
    before = ReleasedCardSerializer()
    after = ReleasedCardSerializer()


class CardDiffSerializer(serializers.Serializer):
    added = ReleasedCardSerializer(many=True)
    changed = ChangedCardSerializer(many=True)
    removed = ReleasedCardSerializer(many=True)
    purged = serializers.IntegerField(
        help_text="The number of the previous release's cards that were purged."
    )


# Describes the result of `reports.serialize_release_report`.
class ReleaseReportSerializer(ReleaseSerializer):
    bot = serializers.CharField(help_text="The bot's slug.")
    previous = serializers.CharField(allow_null=True, help_text="The name of the previous release.")
    cards = CardDiffSerializer()
    decisions = serializers.DictField(child=serializers.IntegerField(), help_text="Memory counts by action.")


@extend_schema_serializer(component_name="RollbackRequest")
class ReleaseRollbackSerializer(StrictSerializer):
    fingerprint = StorableTextField(
        max_length=64, required=False, help_text="From the dry run. If omitted, nothing changes."
    )
    reason = StorableTextField(max_length=500, required=False)


class RollbackResultSerializer(serializers.Serializer):
    fingerprint = serializers.CharField(source="plan.fingerprint")
    restored = serializers.SerializerMethodField(help_text="The ids of the cards that become active again.")
    reworded = serializers.SerializerMethodField(help_text="The ids of the cards whose content is reverted.")
    retired = serializers.SerializerMethodField(help_text="The ids of the cards that are rejected.")
    skipped = serializers.SerializerMethodField(
        help_text="The ids of the cards that are not restored, because that wording holds personal data."
    )
    purged = serializers.IntegerField(source="plan.purged_count", help_text="These cannot be restored.")
    change_id = serializers.IntegerField(allow_null=True, help_text="Null for a dry run.")

    def get_restored(self, result: dict[str, Any]) -> list[int]:
        return [memory.pk for memory, _released_card in result["plan"].restored]

    def get_reworded(self, result: dict[str, Any]) -> list[int]:
        return [memory.pk for memory, _released_card in result["plan"].reworded]

    def get_skipped(self, result: dict[str, Any]) -> list[int]:
        return [memory.pk for memory in result["plan"].skipped]

    def get_retired(self, result: dict[str, Any]) -> list[int]:
        return [memory.pk for memory in result["plan"].retired]


@extend_schema_serializer(component_name="NewRecallCheck")
class RecallCheckCreateSerializer(StrictSerializer):
    question = StorableTextField(max_length=checks.MAX_CHECK_QUESTION_CHARACTERS, default="")
    user_id = ExternalIdField(required=False)
    must = serializers.BooleanField()
    memory_id = make_id_serializer_field(required=False)
    phrase = StorableTextField(max_length=500, required=False)


class RecallCheckSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    question = serializers.CharField()
    must = serializers.BooleanField(help_text="Whether the memory or phrase must, or must not, be recalled.")
    memory_id = serializers.IntegerField(allow_null=True)
    phrase = serializers.CharField(help_text="Empty for a check on a memory, or on a text that was purged.")
    user_id = serializers.CharField(source="user.external_id", allow_null=True)


class RecallCheckResultSerializer(RecallCheckSerializer):
    passed = serializers.BooleanField()

    def to_representation(self, result: checks.RecallCheckResult) -> dict[str, Any]:
        """Return the serialized check of `result`, with `passed` added."""
        return RecallCheckSerializer(result.check).data | {"passed": result.passed}


@extend_schema_serializer(many=False)
class RecallCheckResultListSerializer(serializers.Serializer):
    results = RecallCheckResultSerializer(many=True)
