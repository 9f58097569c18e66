"""Endpoints that store external reflections and return a user's profile."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from memories import consent, limits
from memories.api.base import BotApiView
from memories.api.serializers.reflections import (
    ReflectionContextSerializer,
    ReflectionRequestSerializer,
    ReflectionResultSerializer,
    UserProfileSerializer,
)
from memories.models import Outcome
from memories.reflection import external
from memories.reflection.profile import build_user_profile


class BaseExternalReflectionView(BotApiView):
    def ingest_reflection(self, user_id: str, output: Any, **context: Any) -> Response:
        """Store the external reflection `output`; respond with the resulting memories and refused items.

        `context` holds the keyword arguments of `ingest_external_reflection`.
        """
        items = external.ingest_external_reflection(self.bot, user_id, output, **context)
        refused = [item for item in items if item.outcome == Outcome.REFUSED]
        memory_ids = list(dict.fromkeys(item.memory_id for item in items if item not in refused))
        # Reloaded, because a later item may have changed an earlier item's memory.
        memories = self.bot.memories.select_related("user").in_bulk(memory_ids)
        return Response(
            ReflectionResultSerializer(
                {"memories": [memories[pk] for pk in memory_ids if pk in memories], "refused": refused}
            ).data
        )


class ReflectionCreateView(BaseExternalReflectionView):
    @extend_schema(
        summary="Store an external reflection",
        request=ReflectionRequestSerializer,
        responses=ReflectionResultSerializer,
    )
    def post(self, request: Request) -> Response:
        return self.ingest_reflection(**self.validate_request(ReflectionRequestSerializer))


def _decode_body(body: bytes) -> str:
    """Decode `body` as UTF-8, dropping a byte-order mark. Raise ParseError if it is invalid."""
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ParseError("The request body is not valid UTF-8.") from None


class UserProfileView(BaseExternalReflectionView):
    parser_classes = [parsers.FormParser, parsers.MultiPartParser]

    @extend_schema(
        summary="Merge a profile into the user's memory",
        parameters=[ReflectionContextSerializer],
        request={"application/json": OpenApiTypes.OBJECT},
        responses=ReflectionResultSerializer,
    )
    def put(self, request: Request, user_id: str) -> Response:
        context = self.validate_request(ReflectionContextSerializer, request.query_params)
        # The output is the form field `output` if there is one, or else the raw body of any content type.
        body = request.body
        form: Any = request.data if "form" in request.content_type else {}
        if "output" in form:
            output = form["output"]
            context |= self.validate_request(ReflectionContextSerializer)
        else:
            output = _decode_body(body)
        return self.ingest_reflection(limits.check_external_id(user_id), output, **context)

    @extend_schema(
        summary="Get the user's servable profile, in the format that PUT accepts",
        responses=UserProfileSerializer,
    )
    def get(self, request: Request, user_id: str) -> Response:
        user = consent.find_user(self.bot, limits.check_external_id(user_id))
        return Response(UserProfileSerializer(build_user_profile(self.bot, user)).data)
