"""Keeps customers' text and ids out of the log, where no erasure could reach them."""

import logging
import traceback
from typing import Any

import psycopg
from django.db import OperationalError

# The messages of these describe the environment. Any other exception's may quote a user's text.
LOGGABLE_ERRORS = (OSError, OperationalError, psycopg.OperationalError, ImportError)


class RedactingFormatter(logging.Formatter):
    """Logs a request's route instead of its path, and tracebacks without their messages."""

    def format(self, record: logging.LogRecord) -> str:
        """Format `record`, logging a request's route pattern instead of its path, which may hold an id."""
        request = getattr(record, "request", None)
        if record.name == "django.request" and request is not None:
            route = request.resolver_match.route if request.resolver_match else "?"
            record.msg, record.args = (
                "%s /%s answered %s",
                (request.method, route, getattr(record, "status_code", "?")),
            )
        record.exc_text = None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        """Format the tracebacks of `ei` and its causes, with the messages of only `LOGGABLE_ERRORS`."""
        error = ei[1]
        parts: list[str] = []
        while error is not None and len(parts) < 5:
            message = f": {error}" if isinstance(error, LOGGABLE_ERRORS) else ""
            parts.append("".join(traceback.format_tb(error.__traceback__)) + type(error).__name__ + message)
            error = error.__cause__
        return "\ncaused by\n".join(parts)
