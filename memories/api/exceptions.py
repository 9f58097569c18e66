"""Converts exceptions to API error responses."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import BadRequest, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from memories.exceptions import DomainError
from memories.text.normalization import strip_invalid_characters

logger = logging.getLogger(__name__)

MAX_ERROR_MESSAGES = 5


def handle_api_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Return a `{"code", "message"}` response for `error`, or None if it is unexpected and must propagate.

    Invalid characters are stripped from the message, which may quote a request value.
    """
    if isinstance(error, SuspiciousOperation | BadRequest):
        error = DomainError(f"The request cannot be parsed: {error}")
    if isinstance(error, DomainError):
        return Response(
            {"code": error.code, "message": strip_invalid_characters(str(error))}, status=error.status
        )
    if isinstance(error, OperationalError | InterfaceError):
        logger.warning("The database was unavailable during an API request", exc_info=error)
        message = "The database is unavailable. Retry after 1 second."
        return Response({"code": "unavailable", "message": message}, status=503, headers={"Retry-After": "1"})
    if isinstance(error, Http404):
        error = exceptions.NotFound("This bot has no resource with that id.")
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        messages = list(_flatten_error_detail(error.detail))[:MAX_ERROR_MESSAGES]
        response.data = {"code": error.default_code, "message": strip_invalid_characters(" ".join(messages))}
    return response


def _flatten_error_detail(detail: Any, path: str = "") -> Iterator[str]:
    """Yield each message in DRF's nested `detail`, prefixed with its field path: `messages[0].role: ...`."""
    if isinstance(detail, dict):
        for name, child in detail.items():
            segment = (
                "" if name == "non_field_errors" else f"[{name}]" if isinstance(name, int) else f".{name}"
            )
            yield from _flatten_error_detail(child, path + segment)
    elif isinstance(detail, list):
        for index, child in enumerate(detail):
            yield from _flatten_error_detail(child, path if isinstance(child, str) else f"{path}[{index}]")
    else:
        yield f"{path.lstrip('.')}: {detail}" if path else str(detail)
