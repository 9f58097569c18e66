"""The endpoint for a user's request to forget a memory."""

from contextlib import suppress

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories import changes
from memories.api.base import BotApiView
from memories.api.serializers.forget import ForgetRequestSerializer, ForgetResultSerializer
from memories.exceptions import StaleVersionError
from memories.models import Change
from memories.recall import serving_log


class ForgetView(BotApiView):
    @extend_schema(request=ForgetRequestSerializer, responses=ForgetResultSerializer)
    def post(self, request: Request) -> Response:
        """Forget one of a user's memories.

        It and its copies stop being served at once, and are purged after seven days unless an operator
        restores it. The response is 404 unless the memory belongs to the user. Repeating the call has no effect.
        """
        data = self.validate_request(ForgetRequestSerializer)
        target = self.bot.memories.filter(
            pk=data["memory_id"], user__bot=self.bot, user__external_id=data["user_id"]
        )
        serving_log.flush_serving_log()  # the latest recalls identify the conversations that may echo it
        with suppress(StaleVersionError):  # already forgotten, or not this user's
            changes.forget_memories(target, Change(bot=self.bot, actor=self.actor))
        return Response(ForgetResultSerializer(get_object_or_404(target)).data)
