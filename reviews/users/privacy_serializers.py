"""Describes the sections of a user's export that are outside their own memories and conversations."""

from rest_framework import serializers


class ExportedCardSerializer(serializers.Serializer):
    card_id = serializers.IntegerField()
    wordings = serializers.ListField(
        child=serializers.DictField(), help_text="The current or former content that erasure would delete."
    )


class ExportedCheckSerializer(serializers.Serializer):
    question = serializers.CharField()
    must = serializers.BooleanField()
    memory_id = serializers.IntegerField(allow_null=True)
    phrase = serializers.CharField()


class ExportedQuestionSerializer(serializers.Serializer):
    question = serializers.CharField()
    expected = serializers.CharField()
    created_at = serializers.DateTimeField()


class ExportedAnswerSerializer(serializers.Serializer):
    with_memory = serializers.BooleanField()
    text = serializers.CharField()
    reason = serializers.CharField()


class ExportedTrialSerializer(serializers.Serializer):
    question = serializers.CharField()
    expected = serializers.CharField()
    answers = ExportedAnswerSerializer(many=True)


class ExportedFilterSerializer(serializers.Serializer):
    name = serializers.CharField()
    query = serializers.CharField()


class ExportedCleanupSerializer(serializers.Serializer):
    name = serializers.CharField()
    verb = serializers.CharField()
    filter = serializers.DictField()


class ExportedUploadRecordSerializer(serializers.Serializer):
    texts = serializers.ListField(child=serializers.CharField())


class LinkedDataSerializer(serializers.Serializer):
    shared_cards = ExportedCardSerializer(many=True)
    recall_checks = ExportedCheckSerializer(many=True)
    replay_questions = ExportedQuestionSerializer(many=True)
    replay_trials = ExportedTrialSerializer(many=True)
    saved_filters = ExportedFilterSerializer(many=True)
    saved_cleanups = ExportedCleanupSerializer(many=True)
    uploaded_records = ExportedUploadRecordSerializer(many=True)
