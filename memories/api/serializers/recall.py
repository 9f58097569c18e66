"""Request and response serializers for recall, search and ask."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from memories.api.fields import ExternalIdField, RequestSerializer, StorableTextField, TimestampField
from memories.api.serializers.capture import RecallQueryField
from memories.models import Kind
from memories.recall.ask import AskOutcome
from memories.recall.layout import BlockLayer

MAX_BLOCK_TOKENS, MAX_SEARCH_RESULTS = 32_000, 1000


class KindListField(serializers.ListField):
    """Accepts one kind, a comma-separated string of kinds, or a list."""

    child = serializers.ChoiceField(Kind.values)

    def to_internal_value(self, data: Any) -> list[str]:
        """Validate `data`, a list of memory kinds or a comma-separated string of them."""
        return super().to_internal_value(
            [kind.strip() for kind in data.split(",")] if isinstance(data, str) else data
        )


class RecallRequestSerializer(RequestSerializer):
    user_id = ExternalIdField()
    query = RecallQueryField(default="", help_text="The user's latest message.")
    max_tokens = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=MAX_BLOCK_TOKENS,
        help_text="A hard limit. Defaults to the bot's setting.",
    )
    conversation_id = ExternalIdField(required=False, help_text="Links the serving log to the conversation.")
    previous_query = RecallQueryField(
        default="",
        help_text="The user's message before `query`. By default it is read from the stored conversation.",
    )
    allow_review = serializers.BooleanField(default=True, help_text="False returns experience cards only.")


class SearchRequestSerializer(RequestSerializer):
    query = StorableTextField()
    user_id = ExternalIdField(required=False, help_text="Without it, only experience cards are searched.")
    kind = KindListField(required=False)
    tag = StorableTextField(required=False, trim_whitespace=True)
    since = TimestampField(required=False)
    until = TimestampField(required=False)
    limit = serializers.IntegerField(default=10, min_value=1, max_value=MAX_SEARCH_RESULTS)
    min_score = serializers.FloatField(default=0, min_value=-1, max_value=1)
    thorough = serializers.BooleanField(
        default=False, help_text="Reorder the best candidates with a reranker."
    )


# The recall and search response serializers only describe the schema. The views return plain dicts, for speed.
class ScoredMemorySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Kind.values)
    text = serializers.CharField()
    score = serializers.FloatField()
    details = serializers.DictField(help_text="The other fields of an experience or review card.")
    tags = serializers.ListField(child=serializers.CharField())
    occurred_at = serializers.DateTimeField()


@extend_schema_serializer(component_name="Served")
class ServedMemorySerializer(ScoredMemorySerializer):
    layer = serializers.ChoiceField([layer.value for layer in BlockLayer])


@extend_schema_serializer(component_name="RecallReply")
class RecallResponseSerializer(serializers.Serializer):
    block = serializers.CharField()
    tokens = serializers.IntegerField()
    memories = ServedMemorySerializer(many=True)


@extend_schema_serializer(component_name="Result")
class SearchResultSerializer(ScoredMemorySerializer):
    relevant = serializers.BooleanField(help_text="Whether the score reaches the relevance threshold.")


@extend_schema_serializer(component_name="SearchReply")
class SearchResponseSerializer(serializers.Serializer):
    results = SearchResultSerializer(many=True)


class AskRequestSerializer(RequestSerializer):
    user_id = ExternalIdField()
    question = StorableTextField(trim_whitespace=True)
    tag = StorableTextField(
        required=False, trim_whitespace=True, help_text="Only review cards with this tag."
    )


@extend_schema_serializer(component_name="Cited")
class CitationSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="memory.pk")
    kind = serializers.CharField(source="memory.kind")
    text = serializers.CharField(source="memory.text")
    quote = serializers.CharField()
    claim = serializers.CharField(help_text="The sentence of the answer that the quote supports.")
    conversation_id = serializers.CharField(source="conversation.external_id", default=None, allow_null=True)
    occurred_at = serializers.DateTimeField()


@extend_schema_serializer(component_name="AskReply")
class AskResponseSerializer(serializers.Serializer):
    answer = serializers.CharField(source="text", help_text="Blank if no model answered.")
    citations = CitationSerializer(many=True)
    outcome = serializers.ChoiceField([outcome.value for outcome in AskOutcome])
    error = serializers.CharField(help_text="Why the model failed, if it did.")
