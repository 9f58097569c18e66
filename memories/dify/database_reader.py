"""Reads a self-hosted Dify's PostgreSQL database, in read-only transactions and only through its indexes."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

import psycopg
from psycopg import errors

from memories.dify.types import (
    FEEDBACK_BY_DIFY_RATING,
    DifyConversation,
    DifyRating,
    DifySourceError,
    DifyTurn,
    parse_consent_input,
)
from memories.models import Feedback, Pull

CONNECT_TIMEOUT_SECONDS, STATEMENT_TIMEOUT_SECONDS = 5, 60
# Pages are half-open time intervals, so rows with equal timestamps are never split between pages.
PAGE_INTERVAL = timedelta(hours=6)

_APP_EXISTS_SQL = "SELECT FROM apps WHERE id = %(app)s"
_ACTIVE_CONVERSATIONS_SQL = """
SELECT conversation_id::text FROM messages
WHERE app_id = %(app)s AND created_at >= %(start)s AND created_at < %(end)s
GROUP BY conversation_id ORDER BY min(created_at), conversation_id
"""
# Operators' previews come from the console, and have no end user.
_CONVERSATIONS_SQL = """
SELECT c.id::text, u.session_id, c.inputs FROM conversations c JOIN end_users u ON u.id = c.from_end_user_id
WHERE c.id = ANY(%(ids)s) AND c.app_id = %(app)s AND NOT c.is_deleted
    AND c.from_source = 'api' AND c.invoke_from IS DISTINCT FROM 'debugger'
ORDER BY c.created_at, c.id
"""
_MESSAGES_SQL = """
SELECT conversation_id::text, id::text, parent_message_id::text, query, answer, created_at AT TIME ZONE 'UTC',
    status = 'error', workflow_run_id::text
FROM messages WHERE conversation_id = ANY(%(ids)s) ORDER BY created_at, updated_at, id
"""
_RATINGS_SQL_TEMPLATE = """
SELECT conversation_id::text, message_id::text, rating, coalesce(content, ''),
    created_at AT TIME ZONE 'UTC', updated_at AT TIME ZONE 'UTC'
FROM message_feedbacks WHERE from_source = 'user' AND {} ORDER BY updated_at
"""
_RECENT_RATINGS_SQL = _RATINGS_SQL_TEMPLATE.format("app_id = %(app)s AND updated_at >= %(since)s")
_MESSAGE_RATINGS_SQL = _RATINGS_SQL_TEMPLATE.format("message_id = ANY(%(ids)s)")


@contextmanager
def open_database_reader(address: dict[str, Any], password: str) -> Iterator[DifyDatabaseReader]:
    """Yield a reader on a read-only connection to `address`. Raise `DifySourceError` for any psycopg error."""
    connection_parameters = {name: address[name] for name in ("host", "port", "dbname", "user", "sslmode")}
    try:
        with psycopg.connect(
            **connection_parameters,
            password=password,
            application_name="hindsight-admin",
            connect_timeout=CONNECT_TIMEOUT_SECONDS,
            tcp_user_timeout=STATEMENT_TIMEOUT_SECONDS * 1000,
            keepalives_idle=STATEMENT_TIMEOUT_SECONDS,
            prepare_threshold=None,  # so that it works through PgBouncer
        ) as connection:
            connection.read_only = True
            yield DifyDatabaseReader(connection, address["app_id"])
    except psycopg.Error as error:
        raise DifySourceError(_classify_database_error(error)) from None


def _classify_database_error(error: psycopg.Error) -> Pull.Problem:
    """Return the problem to report for `error`.

    It is FORBIDDEN for a missing privilege, BUSY for a cancelled query, BAD_LOGIN, NO_DATABASE or UNREACHABLE
    for a failed connection, and otherwise NOT_DIFY.
    """
    if isinstance(error, errors.InsufficientPrivilege):
        return Pull.Problem.FORBIDDEN
    if isinstance(error, errors.QueryCanceled):
        return Pull.Problem.BUSY
    if not isinstance(error, psycopg.OperationalError):
        return Pull.Problem.NOT_DIFY
    # A failed connection has no SQLSTATE, only the server's message.
    if "authentication failed" in str(error) or "pg_hba.conf" in str(error):
        return Pull.Problem.BAD_LOGIN
    return Pull.Problem.NO_DATABASE if "does not exist" in str(error) else Pull.Problem.UNREACHABLE


class DifyDatabaseReader:
    """A `DifyReader` for the app `app_id` in Dify's database."""

    def __init__(self, connection: psycopg.Connection[Any], app_id: str) -> None:
        self.connection, self.app_id = connection, UUID(app_id)

    def _fetch_rows(self, query: str, **parameters: Any) -> list[Any]:
        """Return the rows of `query`, run in its own transaction with a timeout. The `app` parameter is supplied."""
        with self.connection.transaction():
            self.connection.execute(f"SET LOCAL statement_timeout = {STATEMENT_TIMEOUT_SECONDS * 1000}")
            return self.connection.execute(query, {"app": self.app_id, **parameters}).fetchall()

    def check_access(self) -> None:
        """Raise `DifySourceError` if the app does not exist, and test the queries that read conversations."""
        if not self._fetch_rows(_APP_EXISTS_SQL):
            raise DifySourceError(Pull.Problem.NO_APP)
        for query in (_CONVERSATIONS_SQL, _MESSAGES_SQL, _MESSAGE_RATINGS_SQL):
            self._fetch_rows(query, ids=[])

    def get_current_time(self) -> datetime:
        """Query the current time from Dify's database server."""
        return self._fetch_rows("SELECT now()")[0][0]

    def list_active_conversation_ids(self, since: datetime) -> Iterator[str]:
        """Yield the ids of the conversations with a message since `since`, one query per `PAGE_INTERVAL`."""
        start, now = _to_naive_utc(since), _to_naive_utc(self.get_current_time())
        while start <= now:
            yield from (
                row[0]
                for row in self._fetch_rows(_ACTIVE_CONVERSATIONS_SQL, start=start, end=start + PAGE_INTERVAL)
            )
            start += PAGE_INTERVAL

    def fetch_ratings(self, since: datetime) -> list[DifyRating]:
        """Return the end users' ratings that were created or updated at or after `since`."""
        return [
            _make_rating(*row) for row in self._fetch_rows(_RECENT_RATINGS_SQL, since=_to_naive_utc(since))
        ]

    def can_read_conversation(self, conversation_id: str) -> bool:
        """Return True, because the database exposes every conversation."""
        return True

    def fetch_conversations(self, ids: Collection[str]) -> list[DifyConversation]:
        """Fetch those of the conversations `ids` that exist, with all their turns and ratings."""
        conversations = self._fetch_rows(_CONVERSATIONS_SQL, ids=_parse_uuids(ids))
        messages = self._fetch_rows(_MESSAGES_SQL, ids=_parse_uuids([row[0] for row in conversations]))
        rating_rows = self._fetch_rows(_MESSAGE_RATINGS_SQL, ids=_parse_uuids([row[1] for row in messages]))
        rating_by_message_id = {row[1]: _make_rating(*row) for row in rating_rows}
        turns_by_conversation_id = defaultdict(list)
        for conversation_id, *fields in messages:
            turn = DifyTurn(*fields)
            turns_by_conversation_id[conversation_id].append(
                replace(turn, rating=rating_by_message_id.get(turn.id))
            )
        return [
            DifyConversation(pk, user_id, parse_consent_input(inputs), turns_by_conversation_id[pk])
            for pk, user_id, inputs in conversations
        ]


def _make_rating(conversation_id: str, message_id: str, rating: str, *other_fields: Any) -> DifyRating:
    """Return a `DifyRating` for a query row. An unknown `rating` becomes `Feedback.NONE`."""
    return DifyRating(
        conversation_id, message_id, FEEDBACK_BY_DIFY_RATING.get(rating, Feedback.NONE), *other_fields
    )


def _to_naive_utc(timestamp: datetime) -> datetime:
    """Convert `timestamp` to UTC without a time zone, the format of Dify's columns."""
    return timestamp.astimezone(UTC).replace(tzinfo=None)


def _parse_uuids(ids: Collection[str]) -> list[UUID]:
    """Return `ids` as UUIDs, omitting the invalid ones."""
    uuids = []
    for value in ids:
        with suppress(ValueError):  # a conversation that did not come from Dify
            uuids.append(UUID(value))
    return uuids
