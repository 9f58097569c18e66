"""Admin API serializers for scans, findings, bulk actions, saved cleanups and servings."""

from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from memories.api.fields import StorableTextField, StrictSerializer
from memories.models import IssueType, Kind, Memory, Status
from memories.models.serialization import serialize_memory
from reviews.cleanup import bulk_apply, bulk_preview, filters, rules
from reviews.cleanup.blocked_topics.status import DROPPED_ITEM_DAYS
from reviews.cleanup.forms import SELECTABLE_VERBS
from reviews.common.fields import make_id_serializer_field
from reviews.models import BulkAction, BulkVerb, SavedCleanup, Scan, ScanRule, TopicScan

MAX_IDS_PER_REQUEST = 10_000


class ScanProgressSerializer(serializers.ModelSerializer):
    done = serializers.IntegerField()
    total = serializers.IntegerField()

    class Meta:
        model = Scan
        fields = ["done", "total"]


class StartedScanSerializer(serializers.Serializer):
    running = ScanProgressSerializer()


class RuleSummarySerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text="The number of memories with an open finding.")
    blocks_release = serializers.BooleanField()
    reason = serializers.CharField()
    suggested_action = serializers.ChoiceField(BulkVerb.values)


class TopicScanStatusSerializer(serializers.Serializer):
    uses_model = serializers.BooleanField(help_text="If false, the findings are candidates by similarity.")
    done = serializers.IntegerField(source="scan.done", default=0)
    total = serializers.IntegerField(source="scan.total", default=0)
    pause_reason = serializers.ChoiceField(
        TopicScan.PauseReason.values, source="scan.pause_reason", default="", allow_blank=True
    )
    blocks_release = serializers.BooleanField(help_text="Whether memories remain to be checked.")
    dropped = serializers.IntegerField(
        source="dropped_count.value",
        help_text=f"The number of items that reflection dropped in the last {DROPPED_ITEM_DAYS} days.",
    )


class ScanStateSerializer(serializers.Serializer):
    running = ScanProgressSerializer(allow_null=True)
    finished_at = serializers.DateTimeField(source="findings.scan.finished_at", allow_null=True)
    findings = serializers.SerializerMethodField(help_text="By rule.")
    blocked_topics = TopicScanStatusSerializer(allow_null=True, help_text="Null if no topic is blocked.")
    suspected_conversations = serializers.IntegerField(
        help_text="The number of conversations in which version 0.1.0 may have stored excluded turns."
    )

    @extend_schema_field(serializers.DictField(child=RuleSummarySerializer()))
    def get_findings(self, state: dict[str, Any]) -> dict[str, Any]:
        return {
            rule: {
                "count": state["findings"].get_memories(rule).count(),
                "blocks_release": rule in rules.RELEASE_BLOCKING_RULES,
                "reason": advice.reason,
                "suggested_action": advice.verb,
            }
            for rule, advice in rules.ADVICE_BY_RULE.items()
        }


class MemorySummarySerializer(serializers.ModelSerializer):
    version = serializers.IntegerField()

    class Meta:
        model = Memory
        fields = ["id", "kind", "status", "text", "version"]


@extend_schema_serializer(component_name="Dismissal")
class FindingDismissSerializer(StrictSerializer):
    ids = serializers.ListField(
        child=make_id_serializer_field(), min_length=1, max_length=MAX_IDS_PER_REQUEST
    )
    finding = serializers.ChoiceField(ScanRule.choices)
    restore = serializers.BooleanField(default=False)


class DismissedCountSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text="The number of findings that were dismissed or restored.")


class BulkOptionsSerializer(StrictSerializer):
    action = serializers.ChoiceField(SELECTABLE_VERBS)
    filter = serializers.DictField(required=False, help_text="The filters of GET /memories, and `finding`.")
    issue_type = serializers.ChoiceField(IssueType.choices, required=False, help_text="For retype.")
    blank_quotes = serializers.BooleanField(
        required=False, help_text="For purge: redact the quoted words. True unless given."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Return `attrs` with `filter` normalised to a list of strings for each name."""
        return attrs | {"filter": filters.parse_filter_json(attrs.get("filter", {}))}


@extend_schema_serializer(component_name="NewBulkAction")
class BulkActionCreateSerializer(BulkOptionsSerializer):
    ids = serializers.ListField(
        child=make_id_serializer_field(), required=False, min_length=1, max_length=MAX_IDS_PER_REQUEST
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Return `attrs` with `memories`, those that match both `filter` and `ids`.

        Raise DomainError if `filter` is invalid, or if neither is given.
        """
        attrs, bot = super().validate(attrs), self.context["bot"]
        if "ids" in attrs and not attrs["filter"]:
            memories = bot.memories.all()
        else:
            memories = filters.select_matching_memories(bot, attrs["filter"])
        return attrs | {"memories": memories.filter(pk__in=attrs["ids"]) if "ids" in attrs else memories}


@extend_schema_serializer(component_name="Confirmation")
class BulkConfirmationSerializer(StrictSerializer):
    reason = StorableTextField(max_length=500, required=False)
    count = serializers.IntegerField(required=False, help_text="A purge requires the preview's `total`.")


class MergeTargetSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()


class SampleMemorySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Kind.values)
    status = serializers.ChoiceField(Status.values)
    text = serializers.CharField()
    into = MergeTargetSerializer(required=False, help_text="For merge: the memory that is kept.")


def _make_counts_field(summary_key: str, description: str) -> serializers.DictField:
    """Return an optional field for the counts by kind in a purge's `summary[summary_key]`."""
    return serializers.DictField(
        child=serializers.IntegerField(),
        source=f"summary.{summary_key}",
        required=False,
        help_text=f"For purge: counts, by kind, of {description}.",
    )


class BulkActionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(BulkAction.State.values)
    total = serializers.IntegerField()
    applied = serializers.IntegerField()
    skipped = serializers.IntegerField(
        help_text="The number of memories that changed after the preview or were refused."
    )
    skipped_personal_data = serializers.IntegerField(
        source="summary.skipped_personal_data",
        default=0,
        help_text="Of `skipped`, the number refused because a card contains a customer's personal data.",
    )
    removes = _make_counts_field("removes", "what it will remove with the first `removes_covers` memories")
    leaves = _make_counts_field("leaves", "what will remain that may restate those memories")
    removes_covers = serializers.IntegerField(source="summary.removes_covers", required=False)
    removed = _make_counts_field("removed", "what it has removed")
    remaining = _make_counts_field("remaining", "what it has left that may restate a purged memory")
    options = serializers.DictField(help_text="`issue_type`, `blank_quotes`, or a re-run's `batch`.")
    action = serializers.ChoiceField(BulkVerb.values, source="verb")
    unaffected = serializers.SerializerMethodField(help_text="The number selected that need no change.")
    skipped_ids = serializers.SerializerMethodField(help_text=f"At most {MAX_IDS_PER_REQUEST:,}.")
    change_id = serializers.IntegerField(allow_null=True)
    sample = serializers.SerializerMethodField()

    def get_unaffected(self, action: BulkAction) -> int:
        return action.summary.get("unaffected", 0)

    def get_skipped_ids(self, action: BulkAction) -> list[int]:
        return bulk_apply.get_skipped_ids(action, MAX_IDS_PER_REQUEST)

    @extend_schema_field(SampleMemorySerializer(many=True))
    def get_sample(self, action: BulkAction) -> list[dict[str, Any]]:
        return [
            serialize_memory(memory, ["id", "kind", "status", "text"])
            | ({"into": serialize_memory(merge_target, ["id", "text"])} if merge_target else {})
            for memory, merge_target in bulk_preview.get_preview_sample(action)
        ]


@extend_schema_serializer(component_name="NewCleanup")
class SavedCleanupCreateSerializer(BulkOptionsSerializer):
    name = StorableTextField(max_length=100, trim_whitespace=True)


@extend_schema_serializer(component_name="CleanupRun")
class SavedCleanupRunSerializer(BulkConfirmationSerializer):
    apply = serializers.BooleanField(default=False, help_text="If false, this is a dry run.")


class SavedCleanupSerializer(serializers.ModelSerializer):
    action = serializers.ChoiceField(BulkVerb.values, source="verb")
    filter = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    issue_type = serializers.ChoiceField(IssueType.values, source="options.issue_type", required=False)
    blank_quotes = serializers.BooleanField(source="options.blank_quotes", required=False)

    class Meta:
        model = SavedCleanup
        fields = ["id", "name", "action", "filter", "issue_type", "blank_quotes"]


@extend_schema_serializer(many=False)
class SavedCleanupListSerializer(serializers.Serializer):
    results = SavedCleanupSerializer(many=True)


class ServingSerializer(serializers.Serializer):
    user_id = serializers.CharField(allow_null=True)
    conversation_id = serializers.CharField(allow_null=True)
    times = serializers.IntegerField()
    first_served_at = serializers.DateTimeField()
    last_served_at = serializers.DateTimeField()
    disliked = serializers.BooleanField(help_text="Whether a later reply in the conversation was disliked.")


class ServingReportSerializer(serializers.Serializer):
    users = serializers.IntegerField()
    conversations = serializers.IntegerField()
    anonymous = serializers.IntegerField(help_text="The number of servings with no user.")
    first_served_at = serializers.DateTimeField(allow_null=True)
    last_served_at = serializers.DateTimeField(allow_null=True)
    disliked = serializers.IntegerField()
    results = ServingSerializer(many=True)
    next = serializers.URLField(allow_null=True)
