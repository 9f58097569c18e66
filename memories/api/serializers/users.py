"""Serializers for a user's consent and erasure."""

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from memories.api.fields import RequestSerializer


@extend_schema_serializer(component_name="ConsentBody")
class ConsentSerializer(RequestSerializer):
    user_id = serializers.CharField(source="external_id", read_only=True)
    allow_review = serializers.BooleanField()


def _make_count_field(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, help_text=f"{help_text} Omitted if zero.")


class ErasureReceiptSerializer(serializers.Serializer):
    memories = serializers.IntegerField()
    conversations = serializers.IntegerField()
    messages = serializers.IntegerField()
    quotes = serializers.IntegerField()
    cards = serializers.IntegerField(help_text="Experience cards deleted for holding the user's data.")
    card_histories = _make_count_field("Experience cards whose former wordings were deleted.")
    example_queries = _make_count_field("Example queries removed from experience cards.")
    recall_checks = _make_count_field("Checks asked as the user, or on a deleted memory.")
    replay_questions = _make_count_field("Test questions asked as the user.")
    replay_trials = _make_count_field("Replays of those questions, with their answers.")
    saved_filters = _make_count_field("Saved filters on the user's id.")
    saved_cleanups = _make_count_field("Saved cleanups on the user's id.")
    uploads = _make_count_field("Waiting uploads that had records of the user.")
    unchecked_uploads = _make_count_field("Waiting uploads kept because they were too large or unreadable.")
    kept_card_ids = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="Experience cards linked to the user that were not deleted.",
    )
    withheld_card_ids = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="Those that now wait for review, as they may identify the user.",
    )
