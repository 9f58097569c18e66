"""The endpoint that answers a question from a user's memories."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import BotApiView
from memories.api.serializers.recall import AskRequestSerializer, AskResponseSerializer
from memories.consent import find_user
from memories.recall.ask import AskOutcome, AskResult, answer_question, get_no_record_message


class AskView(BotApiView):
    @extend_schema(request=AskRequestSerializer, responses=AskResponseSerializer)
    def post(self, request: Request) -> Response:
        """Answer a question from one user's facts and review cards, with verified quotations."""
        data = self.validate_request(AskRequestSerializer)
        if user := find_user(self.bot, data["user_id"]):
            answer = answer_question(self.bot, data["question"], user=user, tag=data.get("tag"))
        else:
            answer = AskResult(AskOutcome.NO_RECORD, get_no_record_message(data["question"]))
        return Response(AskResponseSerializer(answer).data)
