"""Records each bot's last API call, and routes API requests past the browser middleware."""

import re
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, ResolverMatch, resolve
from django.utils import timezone, translation

from memories.api.base import BotApiView
from memories.models import ApiKey, LastCall
from memories.text.normalization import strip_invalid_characters

CALL_TYPE_BY_PATH = {
    "/api/v1/recall": LastCall.Call.RECALL,
    "/api/v1/recall.txt": LastCall.Call.RECALL,
    "/api/v1/turns": LastCall.Call.TURN,
    "/api/v1/conversations": LastCall.Call.TURN,
    "/api/v1/dify/retrieval": LastCall.Call.KNOWLEDGE,
}
# Per process, for each bot, call type and outcome, so that a busy bot does not cost one write per request.
MIN_WRITE_INTERVAL_SECONDS = 5

_QUOTED_VALUE_PATTERN = re.compile(r'".*"', re.DOTALL)
_last_write_times: dict[tuple[int, str, bool], float] = {}

API_PATH_PREFIXES = ("/api/v1/", "/memory/")


class LastCallMiddleware:
    """Records the time and outcome of authenticated requests to the paths in `CALL_TYPE_BY_PATH`."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        """Return the response, and record in `LastCall` whether the call succeeded or why it failed.

        Only calls with an API key, a path in `CALL_TYPE_BY_PATH` and a status below 500 are recorded.
        """
        response = self.get_response(request)
        key = getattr(request, "auth", None)
        if isinstance(key, ApiKey) and request.path_info in CALL_TYPE_BY_PATH and response.status_code < 500:
            _record_last_call(key.bot_id, CALL_TYPE_BY_PATH[request.path_info], _get_failure_reason(response))
        return response


def _get_failure_reason(response: HttpResponse) -> str:
    """Return why `response` reports a failure, or "" if it succeeded.

    Below status 400 it is the body's `reason`, such as "no_consent". Otherwise it is the error message, with
    quoted values removed, truncated to 500 characters.
    """
    body = getattr(response, "data", None) or {}
    if response.status_code < 400:
        return body.get("reason") or ""
    # A message may quote the rejected value, which may be a user's text.
    return strip_invalid_characters(
        _QUOTED_VALUE_PATTERN.sub("…", body.get("message", response.reason_phrase))
    )[:500]


def _record_last_call(bot_id: int, call_type: str, failure_reason: str) -> None:
    """Upsert the time of the bot's last failed `call_type` call, or successful one if `failure_reason` is "".

    Do nothing if this process wrote that `LastCall` row within `MIN_WRITE_INTERVAL_SECONDS`.
    """
    has_succeeded = not failure_reason
    row_key, now = (bot_id, call_type, has_succeeded), time.monotonic()
    if row_key in _last_write_times and now - _last_write_times[row_key] < MIN_WRITE_INTERVAL_SECONDS:
        return
    _last_write_times[row_key] = now
    last_call = LastCall(
        bot_id=bot_id,
        call=call_type,
        worked=has_succeeded,
        problem=failure_reason,
        received_at=timezone.now(),
    )
    LastCall.objects.bulk_create(
        [last_call],
        update_conflicts=True,
        unique_fields=["bot", "call", "worked"],
        update_fields=["problem", "received_at"],
    )


class ApiFastPathMiddleware:
    """Calls API views directly, skipping the later middleware (sessions, CSRF, locale) that only pages need."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        """Call an API view directly, skipping the remaining middleware. Pass any other request on."""
        match = _resolve_api_view(request.path_info)
        if match is None:
            return self.get_response(request)
        translation.deactivate()  # the thread's previous request may have activated another language
        request.resolver_match = match
        response = match.func(request, **match.kwargs)
        if hasattr(response, "render"):
            response.render()
        if not response.streaming:
            response["Content-Length"] = len(response.content)
        return response


def _resolve_api_view(path: str) -> ResolverMatch | None:
    """Return the match for `path` if it routes to a BotApiView subclass, or else None."""
    if not path.startswith(API_PATH_PREFIXES):
        return None
    try:
        match = resolve(path)
    except Resolver404:
        return None
    return match if issubclass(getattr(match.func, "cls", object), BotApiView) else None
