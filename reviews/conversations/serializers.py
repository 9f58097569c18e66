"""Admin API serializers for re-runs."""

from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from memories.api.fields import ExternalIdField, JsonListField, RequestSerializer, StorableTextField
from memories.models import RunItem
from reviews.common.filters import reject_unknown_filters
from reviews.conversations import reruns
from reviews.conversations.filters import ConversationFilterForm
from reviews.conversations.forms import MAX_GUIDANCE_CHARACTERS
from reviews.models import Rerun

MAX_IDS_PER_REQUEST = 1000
CONVERSATION_FILTER_NAMES = list(ConversationFilterForm.base_fields)


@extend_schema_serializer(component_name="RerunRequest")
class RerunCreateSerializer(serializers.Serializer):
    conversation_ids = JsonListField(child=ExternalIdField(), required=False, max_length=MAX_IDS_PER_REQUEST)
    filters = serializers.DictField(
        child=StorableTextField(),
        required=False,
        help_text=f"Any of {', '.join(CONVERSATION_FILTER_NAMES)}; {{}} means every conversation.",
    )
    model = StorableTextField(required=False, allow_blank=True, max_length=200)
    guidance = StorableTextField(
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=MAX_GUIDANCE_CHARACTERS,
        help_text="Overrides the bot's guidance. Blank means none.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Replace `filters` and `conversation_ids` with `conversations`, the QuerySet that matches both."""
        # A form without `filters` is parsed as {}, which must not select every conversation.
        if "filters" not in self.initial_data and not attrs.get("filters"):
            attrs.pop("filters", None)
        if attrs.keys().isdisjoint({"conversation_ids", "filters"}):
            raise serializers.ValidationError("Either conversation_ids or filters is required.")
        bot, filters = self.context["bot"], attrs.pop("filters", {})
        reject_unknown_filters(filters, CONVERSATION_FILTER_NAMES)
        conversations = ConversationFilterForm(filters).get_conversations(bot)
        if "conversation_ids" in attrs:
            conversations = conversations.filter(external_id__in=attrs.pop("conversation_ids"))
        return attrs | {"conversations": conversations}

    def validate_conversation_ids(self, external_ids: list[str]) -> list[str]:
        """Raise ValidationError, naming its index, if one of `external_ids` is unknown."""
        conversations = self.context["bot"].conversations.filter(external_id__in=external_ids)
        known_ids = set(conversations.values_list("external_id", flat=True))
        for index, external_id in enumerate(external_ids):
            if external_id not in known_ids:
                raise serializers.ValidationError(f"There is no conversation with the id at index {index}.")
        return external_ids


@extend_schema_serializer(component_name="RerunShape")
class RerunSerializer(serializers.ModelSerializer):
    class Meta:
        model = Rerun
        fields = ["id", "actor", "model", "guidance", "total", "cancelled", "created_at"]


@extend_schema_serializer(component_name="ProgressShape")
class RerunProgressSerializer(serializers.Serializer):
    busy = serializers.BooleanField(
        help_text="True while runs are unfinished, or proposals are being applied."
    )
    finished = serializers.IntegerField()
    runs = serializers.DictField(child=serializers.IntegerField(), help_text="By status.")
    differences = serializers.DictField(child=serializers.IntegerField())
    unapplied = serializers.DictField(child=serializers.IntegerField())
    tokens = serializers.IntegerField()


@extend_schema_serializer(component_name="RerunState")
class RerunDetailSerializer(RerunSerializer):
    progress = serializers.SerializerMethodField()

    class Meta(RerunSerializer.Meta):
        fields = [*RerunSerializer.Meta.fields, "progress"]

    @extend_schema_field(RerunProgressSerializer)
    def get_progress(self, rerun: Rerun) -> dict[str, Any]:
        return RerunProgressSerializer(reruns.get_rerun_progress(rerun)).data


class RerunItemSerializer(serializers.ModelSerializer):
    conversation_id = serializers.CharField(source="run.conversation.external_id")
    applicable = serializers.SerializerMethodField()

    class Meta:
        model = RunItem
        fields = [
            *["id", "conversation_id", "kind", "outcome", "reason", "text", "quote"],
            *["memory", "rival", "applicable", "applied_at"],
        ]

    def get_applicable(self, item: RunItem) -> bool:
        return item.proposal is not None


@extend_schema_serializer(component_name="Application")
class RerunApplySerializer(RequestSerializer):
    item_ids = JsonListField(child=serializers.IntegerField(), required=False, max_length=MAX_IDS_PER_REQUEST)
    only = serializers.ChoiceField(list(reruns.OUTCOMES_BY_DIFFERENCE), required=False)
    all = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Require one of `item_ids`, `only` and `all=true`."""
        if not (attrs.get("all") or "only" in attrs or "item_ids" in attrs):
            raise serializers.ValidationError("One of item_ids, only or all=true is required.")
        return attrs
