"""The base API view: key authentication, request size limits and one error format."""

from collections.abc import Callable, Mapping
from typing import IO, Any, cast

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import register_converter
from django.urls.converters import StringConverter
from django.views.decorators.csrf import csrf_exempt
from rest_framework import negotiation, parsers, serializers
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from memories import limits
from memories.api import authentication, permissions, throttling
from memories.api.exceptions import handle_api_exception
from memories.api.serializers.errors import ErrorSerializer
from memories.exceptions import LimitExceededError
from memories.models import ApiKey, Bot


class AnyTextConverter(StringConverter):
    """Matches an external id in a path, including slashes and line breaks."""

    regex = r"[\s\S]+"


register_converter(AnyTextConverter, "text")


class DepthLimitedJsonParser(parsers.JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """Parse `stream` as JSON. Raise DomainError if it is nested too deeply."""
        try:
            return limits.check_json_depth(super().parse(stream, media_type, parser_context))
        except RecursionError:
            raise limits.make_json_depth_error() from None


class FirstRendererNegotiation(negotiation.DefaultContentNegotiation):
    """Ignores the Accept header."""

    def select_renderer(
        self, request: Request, renderers: Any, format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        """Return the first of `renderers` and its media type, ignoring the Accept header."""
        return renderers[0], renderers[0].media_type


# Accepts any API key, which identifies the bot. A docstring here would be inherited by the OpenAPI schema.
class BotApiView(APIView):
    authentication_classes = [authentication.ApiKeyAuthentication]
    permission_classes: list[Any] = [permissions.HasApiKey]
    throttle_classes = [throttling.ApiKeyThrottle]
    parser_classes = [DepthLimitedJsonParser, parsers.FormParser, parsers.MultiPartParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class = FirstRendererNegotiation
    error_serializer_class: type[serializers.Serializer] = ErrorSerializer  # for the OpenAPI schema

    @property
    def key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    @property
    def bot(self) -> Bot:
        return self.key.bot

    @property
    def actor(self) -> str:
        """Return the name under which the history records this key's changes."""
        return self.key.hint

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Authenticate and throttle `request`. Raise LimitExceededError if its body is too large."""
        super().initial(request, *args, **kwargs)
        length, limit = request.META.get("CONTENT_LENGTH", ""), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length.isdecimal() and int(length) > limit:
            raise LimitExceededError(f"Content-Length is {length} bytes; the limit is {limit // 2**20} MB.")

    def validate_request(
        self, serializer_class: type[serializers.Serializer], data: Any = None, **options: Any
    ) -> Any:
        """Validate `data`, by default the request body, and return the validated data.

        `options` are passed to `serializer_class`. Raise ValidationError if the data is invalid.
        """
        serializer = serializer_class(
            data=self.request.data if data is None else data, context={"bot": self.bot}, **options
        )
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def get_exception_handler(self) -> Callable[..., Response | None]:
        return handle_api_exception


@csrf_exempt
@login_not_required
def respond_not_found(request: HttpRequest, rest: str) -> JsonResponse:
    """Respond with a JSON 404 to any API path that has no route."""
    message = "No API endpoint has this path. Paths have no trailing slash."
    return JsonResponse({"code": "not_found", "message": message}, status=404)
