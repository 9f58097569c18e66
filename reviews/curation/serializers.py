"""Admin API serializers for memories, conflicts and change history."""

from itertools import chain
from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from memories.api.fields import (
    ExternalIdField,
    JsonListField,
    RequestSerializer,
    StorableTextField,
    TimestampField,
)
from memories.api.serializers.memories import EvidenceSerializer, MemorySerializer
from memories.changes import PurgePlan, validation
from memories.exceptions import DomainError
from memories.models import Change, IssueType, Kind, Memory, Revision
from reviews.common.fields import make_version_serializer_field
from reviews.curation import services

INTERNAL_COLUMNS = {"text_key", "topic"}


@extend_schema_serializer(component_name="FullMemory")
class AdminMemorySerializer(MemorySerializer):
    evidence = EvidenceSerializer(many=True)
    purge_due_at = serializers.DateTimeField(
        allow_null=True, help_text="When a forgotten memory will be purged."
    )
    conversation_id = serializers.CharField(source="conversation.external_id", allow_null=True)

    class Meta(MemorySerializer.Meta):
        fields = [
            *MemorySerializer.Meta.fields,
            "edited",
            "due_on",
            "purge_due_at",
            "origin",
            "conversation_id",
            "similar_to",
            "created_at",
            "evidence",
        ]


@extend_schema_serializer(component_name="CreatedMemory")
class CreatedMemorySerializer(AdminMemorySerializer):
    """A memory just created through the API. It has no evidence, so that query is skipped."""

    evidence: Any = serializers.SerializerMethodField()

    def get_evidence(self, memory: Memory) -> list[None]:
        return []


class MemoryTextField(StorableTextField):
    def __init__(self, **options: Any) -> None:
        """Default to an optional field of at most `MAX_MEMORY_CHARACTERS`."""
        super().__init__(**{"max_length": validation.MAX_MEMORY_CHARACTERS, "required": False} | options)


@extend_schema_serializer(component_name="Action")
class ActionItemSerializer(RequestSerializer):
    todo = MemoryTextField(required=True)
    owner = MemoryTextField(default="")
    urgency = serializers.ChoiceField(["high", "normal", "low"], default="normal")


@extend_schema_serializer(component_name="Reason")
class ChangeReasonSerializer(RequestSerializer):
    reason = StorableTextField(required=False, max_length=500, help_text="Recorded in the history.")


@extend_schema_serializer(component_name="Decision")
class MemoryDecisionSerializer(ChangeReasonSerializer):
    version = make_version_serializer_field(
        required=False, help_text="409 if the memory is no longer at this version."
    )


class PurgeOptionsSerializer(RequestSerializer):
    blank_quotes = serializers.BooleanField(
        default=True, help_text="Redact its quotes and the bot's echoes in transcripts."
    )


@extend_schema_serializer(component_name="Purging")
class MemoryPurgeSerializer(MemoryDecisionSerializer, PurgeOptionsSerializer):
    pass


class PurgedCardSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="card.pk")
    deleted = serializers.BooleanField(source="is_deleted")
    lines = serializers.ListField(
        child=serializers.CharField(), source="removed_lines", help_text="The names of the removed lines."
    )


class PurgedMessageSerializer(serializers.Serializer):
    conversation_id = serializers.CharField(source="conversation.external_id")
    position = serializers.IntegerField()
    role = serializers.CharField()


class PurgePlanSerializer(serializers.Serializer):
    """What a purge removes and what it leaves, as ids and counts. It contains no purged text."""

    removed = serializers.DictField(child=serializers.IntegerField(), source="counts")
    remaining = serializers.DictField(child=serializers.IntegerField(), source="remaining_counts")
    copy_ids = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="Merged duplicates and other wordings, which are deleted too.",
    )
    review_cards = PurgedCardSerializer(many=True, source="card_removals")
    experience_card_ids = serializers.ListField(
        child=serializers.IntegerField(),
        source="shared_cards.deleted_ids",
        help_text="Inactive experience cards that repeat it, which are deleted too.",
    )
    held_experience_card_ids = serializers.ListField(
        child=serializers.IntegerField(),
        source="shared_cards.withheld_ids",
        help_text="Experience cards that may repeat it, which return to review.",
    )
    redacted_messages = PurgedMessageSerializer(many=True)
    remaining_messages = PurgedMessageSerializer(many=True)
    related_memory_ids = serializers.ListField(
        child=serializers.IntegerField(), help_text="Memories that remain, although they may restate it."
    )


class PurgeResultSerializer(PurgePlanSerializer):
    id = serializers.SerializerMethodField()
    purged = serializers.BooleanField(default=True)

    def get_id(self, plan: PurgePlan) -> int:
        return plan.target_ids[0]


@extend_schema_serializer(component_name="Expiry")
class MemoryExpireSerializer(MemoryDecisionSerializer):
    at = TimestampField(source="expires_at", required=False, help_text="Defaults to now.")


@extend_schema_serializer(component_name="Retyping")
class MemoryRetypeSerializer(MemoryDecisionSerializer):
    issue_type = serializers.ChoiceField(IssueType.values)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Raise ValidationError unless `self.instance` is an experience card."""
        memory: Any = self.instance
        if memory.kind != Kind.EXPERIENCE:
            raise serializers.ValidationError(
                f"Only an experience card has an issue type; memory {memory.pk} has kind {memory.kind}."
            )
        return attrs


class MemoryContentSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.values, required=False)
    text = MemoryTextField()
    issue_type = serializers.ChoiceField(IssueType.values, required=False)
    issue_description = MemoryTextField(help_text="An alias of an experience card's text.")
    correct_approach = MemoryTextField(allow_blank=True, allow_null=True)
    applicable_scenario = MemoryTextField(allow_blank=True, allow_null=True)
    example_queries = JsonListField(
        child=MemoryTextField(allow_blank=True),
        required=False,
        allow_null=True,
        max_length=100,
        help_text=f"Up to {validation.MAX_EXAMPLE_QUERIES} customer questions of at most "
        f"{validation.MAX_EXAMPLE_QUERY_CHARACTERS} characters, by which an experience card is matched.",
    )
    always_include = serializers.BooleanField(
        required=False, allow_null=True, help_text="Serve this experience card whatever the query."
    )
    summary = MemoryTextField(help_text="An alias of a review card's text.")
    conclusion = MemoryTextField(allow_blank=True, allow_null=True)
    unresolved = MemoryTextField(allow_blank=True, allow_null=True)
    actions = JsonListField(child=ActionItemSerializer(), required=False, max_length=50)
    key_facts = JsonListField(child=MemoryTextField(), required=False, max_length=50)
    tags = JsonListField(
        child=MemoryTextField(max_length=100), required=False, max_length=validation.MAX_TAGS
    )
    expires_at = TimestampField(required=False, allow_null=True)

    def validate_example_queries(self, queries: list[str] | None) -> list[str]:
        """Return `queries` normalized, treating None as empty. Raise ValidationError if they exceed a limit."""
        try:
            return validation.validate_example_queries(queries or [])
        except DomainError as error:
            raise serializers.ValidationError(str(error)) from None

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Return `attrs` keyed by Memory field: aliases become `text`, and card fields go in `details`."""
        for alias in ("issue_description", "summary"):
            if alias in attrs:
                attrs.setdefault("text", attrs.pop(alias))
        detail_keys = chain.from_iterable(validation.DETAIL_KEYS_BY_KIND.values())
        attrs["details"] = {key: attrs.pop(key) for key in detail_keys if key in attrs}
        return attrs


@extend_schema_serializer(component_name="NewMemory")
class MemoryCreateSerializer(RequestSerializer, MemoryContentSerializer):
    user_id = ExternalIdField(required=False)
    occurred_at = TimestampField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Require `kind` and `text`, and `issue_type` for an experience card or `user_id` for any other."""
        attrs = super().validate(attrs)
        if "issue_type" in attrs:
            attrs.setdefault("kind", Kind.EXPERIENCE)
        is_shared = attrs.get("kind") == Kind.EXPERIENCE
        for name in ("kind", "text", "issue_type" if is_shared else "user_id"):
            if name not in attrs:
                raise serializers.ValidationError({name: "This field is required."})
        if is_shared and "user_id" in attrs:
            raise serializers.ValidationError({"user_id": "An experience card is shared, and has no user."})
        return attrs


@extend_schema_serializer(component_name="Edit")
class MemoryUpdateSerializer(MemoryContentSerializer):
    """Only the fields that are sent change. The owner and the status cannot be set here."""

    confidence = serializers.FloatField(required=False, min_value=0, max_value=1)


@extend_schema_serializer(component_name="Pair")
class MemoryPairSerializer(MemoryDecisionSerializer):
    other = serializers.IntegerField(
        required=False, help_text="Defaults to the conflicting memory, or the original of a duplicate."
    )
    other_version = make_version_serializer_field(required=False)


@extend_schema_serializer(component_name="Choice")
class PairResolutionSerializer(MemoryPairSerializer):
    keep = serializers.ChoiceField(
        [value for value in services.PairResolution.values if value != services.PairResolution.MERGED]
    )


@extend_schema_serializer(component_name="Merger")
class MemoryMergeSerializer(MemoryPairSerializer, MemoryContentSerializer):
    """Any content fields that are sent are set on the merged memory."""


@extend_schema_serializer(component_name="Settled")
class ResolvedPairSerializer(serializers.Serializer):
    change_id = serializers.IntegerField()
    memories = AdminMemorySerializer(many=True, help_text="Both memories, after the change.")


@extend_schema_serializer(component_name="ChangeShape")
class ChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Change
        fields = ["id", "action", "actor", "reason", "count", "run", "undoes", "created_at"]


class RevisionValuesField(serializers.DictField):
    """Omits `INTERNAL_COLUMNS` from a revision's column values."""

    def to_representation(self, value: dict[str, object]) -> dict[str, object]:
        """Return the column values in `value`, without `INTERNAL_COLUMNS`."""
        return {column: value[column] for column in value if column not in INTERNAL_COLUMNS}


@extend_schema_serializer(component_name="RevisionShape")
class RevisionSerializer(serializers.ModelSerializer):
    change = ChangeSerializer()
    before = RevisionValuesField(
        allow_null=True, help_text="The old values; null if the change created the memory."
    )
    after = RevisionValuesField()

    class Meta:
        model = Revision
        fields = ["id", "memory", "change", "before", "after"]


@extend_schema_serializer(component_name="Reversion")
class MemoryRevertSerializer(MemoryDecisionSerializer):
    revision = serializers.IntegerField(help_text="The memory is restored to its state before this revision.")
