"""Reads Dify's Service API, the only source that Dify Cloud offers.

Every request for conversations includes a user id, and sending a WebApp visitor's id makes Dify overwrite its
record of that user. So an id is sent only if the user consents and is known to be an API user.
"""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Annotated, Any
from uuid import UUID

import httpx2
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import AfterValidator, BaseModel, ValidationError

from memories import limits
from memories.db.connections import release_connection
from memories.dify.types import (
    FEEDBACK_BY_DIFY_RATING,
    DifyConversation,
    DifyRating,
    DifySourceError,
    DifyTurn,
    parse_consent_input,
)
from memories.models import Consent, DifySource, EndUser, Feedback, Pull

TIMEOUT_SECONDS = 10
RETRY_DELAYS_SECONDS = (0.5, 2.0)
PAGE_SIZE = 100
# Each user costs a request in every pull.
ACTIVE_USER_WINDOW = timedelta(days=30)


def _validate_timestamp(timestamp: datetime) -> datetime:
    """Return `timestamp`, assuming UTC if it is naive. Raise `ValueError` unless `is_valid_timestamp`."""
    if not limits.is_valid_timestamp(timestamp):
        raise ValueError
    return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)


DifyTimestamp = Annotated[datetime, AfterValidator(_validate_timestamp)]
DifyId = Annotated[str, AfterValidator(lambda text: str(UUID(text)))]


class _ConversationSchema(BaseModel):
    id: DifyId
    updated_at: DifyTimestamp


class _MessageRatingSchema(BaseModel):
    rating: str | None = None


class _MessageSchema(BaseModel):
    id: DifyId
    parent_message_id: str | None = None
    inputs: Any = None
    query: str
    answer: str | None = None
    status: str = "normal"
    feedback: _MessageRatingSchema | None = None
    created_at: DifyTimestamp


class _FeedbackSchema(BaseModel):
    conversation_id: DifyId
    message_id: DifyId
    rating: str
    content: str | None = None
    from_source: str
    from_end_user_id: UUID | None = None
    created_at: DifyTimestamp
    updated_at: DifyTimestamp


class _EndUserSchema(BaseModel):
    session_id: str
    type: str


class _PageSchema[SchemaT: BaseModel](BaseModel):
    data: list[SchemaT]
    has_more: bool = False


@contextmanager
def open_api_reader(source: DifySource, api_key: str) -> Iterator[DifyApiReader]:
    """Yield a reader for the Service API of `source`, authenticated with `api_key`."""
    # Redirects are not followed, so the key is sent only to this URL.
    headers = {"Authorization": f"Bearer {api_key}"}
    with httpx2.Client(base_url=source.address["url"], headers=headers, timeout=TIMEOUT_SECONDS) as client:
        yield DifyApiReader(source, client)


class DifyApiReader:
    """A `DifyReader` for the Service API. It caches the ratings and conversation owners that it has read."""

    def __init__(self, source: DifySource, client: httpx2.Client) -> None:
        self.source, self.client = source, client
        self.rating_by_message_id: dict[str, DifyRating] = {}
        self.rater_id_by_conversation_id: dict[str, UUID] = {}
        # None if the conversation's user id must not be sent to Dify.
        self.owner_id_by_conversation_id: dict[str, str | None] = {}

    def check_access(self) -> None:
        """Request one rating to test the API key. Raise `DifySourceError` on failure."""
        self._fetch_feedback_page(page=1, limit=1)

    def get_current_time(self) -> datetime:
        """Return the time by the local clock, not Dify's."""
        return timezone.now()

    def fetch_ratings(self, since: datetime) -> list[DifyRating]:
        """Fetch and return the end users' ratings updated since `since`, and cache them with their raters.

        Paging stops at the first page that ends with a rating created before `since`.
        """
        for page in count(1):
            rows = self._fetch_feedback_page(page=page, limit=PAGE_SIZE)
            for row in rows:
                if row.from_source == "user" and row.from_end_user_id and row.updated_at >= since:
                    self.rater_id_by_conversation_id[row.conversation_id] = row.from_end_user_id
                    self.rating_by_message_id[row.message_id] = DifyRating(
                        row.conversation_id,
                        row.message_id,
                        FEEDBACK_BY_DIFY_RATING.get(row.rating, Feedback.NONE),
                        row.content or "",
                        row.created_at,
                        row.updated_at,
                    )
            if len(rows) < PAGE_SIZE or rows[-1].created_at < since:
                break
        return list(self.rating_by_message_id.values())

    def list_active_conversation_ids(self, since: datetime) -> Iterator[str]:
        """Yield the ids of the conversations updated since `since`, and cache the owner of each.

        Only consenting users seen at most `ACTIVE_USER_WINDOW` before `since` are queried. Yield nothing
        unless the source is `api_only`.
        """
        if not self.source.api_only:
            return
        users = (
            self._get_consenting_users().filter(last_seen_at__gte=since - ACTIVE_USER_WINDOW).order_by("pk")
        )
        for user_id in list(users.values_list("external_id", flat=True)):
            # Consent may be withdrawn during a long pull.
            if self._get_consenting_users().filter(external_id=user_id).exists():
                for conversation_id in self._fetch_conversation_ids(user_id, since):
                    self.owner_id_by_conversation_id[conversation_id] = user_id
                    yield conversation_id

    def can_read_conversation(self, conversation_id: str) -> bool:
        """Return whether the conversation's user consents and chats through Dify's Service API. Cached."""
        if conversation_id not in self.owner_id_by_conversation_id:
            self.owner_id_by_conversation_id[conversation_id] = self._find_owner_id(conversation_id)
        return self.owner_id_by_conversation_id[conversation_id] is not None

    def fetch_conversations(self, ids: Collection[str]) -> list[DifyConversation]:
        """Fetch those of the conversations `ids` that are readable and have messages, with all their turns."""
        conversations = []
        for conversation_id in filter(self.can_read_conversation, ids):
            user_id = self.owner_id_by_conversation_id[conversation_id] or ""
            if messages := self._fetch_messages(conversation_id, user_id):
                turns = [self._make_turn(conversation_id, message) for message in messages]
                conversations.append(
                    DifyConversation(conversation_id, user_id, parse_consent_input(messages[0].inputs), turns)
                )
        return conversations

    def _get_consenting_users(self) -> QuerySet[EndUser]:
        return EndUser.objects.filter(bot=self.source.bot_id, consent=Consent.GRANTED)

    def _find_owner_id(self, conversation_id: str) -> str | None:
        """Return the external id of the conversation's user, or None if the user cannot be identified.

        The result is also None unless the user consents and chats through Dify's Service API.
        """
        rater_id = self.rater_id_by_conversation_id.get(conversation_id)
        end_user = self._fetch_resource(f"end-users/{rater_id}", _EndUserSchema) if rater_id else None
        if end_user and end_user.type.replace("_", "-") == "service-api":
            owners = self._get_consenting_users().filter(external_id=end_user.session_id)
        elif self.source.api_only and not end_user:
            owners = self._get_consenting_users().filter(conversations__external_id=conversation_id)
        else:
            return None
        return owners.values_list("external_id", flat=True).first()

    def _fetch_feedback_page(self, **params: Any) -> list[_FeedbackSchema]:
        """Return one page of the app's ratings. Raise `DifySourceError` if the endpoint does not exist."""
        if (page := self._fetch_resource("app/feedbacks", _PageSchema[_FeedbackSchema], **params)) is None:
            raise DifySourceError(Pull.Problem.NOT_DIFY)
        return page.data

    def _fetch_conversation_ids(self, user_id: str, since: datetime) -> list[str]:
        """Return the ids of the conversations of `user_id` updated at or after `since`, oldest first."""
        updated_at_by_id: dict[str, datetime] = {}
        params = {"user": user_id, "limit": PAGE_SIZE, "sort_by": "-updated_at"}
        while page := self._fetch_resource("conversations", _PageSchema[_ConversationSchema], **params):
            rows = {row.id: row.updated_at for row in page.data}
            updated_at_by_id |= rows
            cursor = (
                _get_next_cursor(rows) if page.has_more and rows and min(rows.values()) >= since else None
            )
            if cursor in (None, params.get("last_id")):
                break
            params["last_id"] = cursor
        return [pk for pk in reversed(updated_at_by_id) if updated_at_by_id[pk] >= since]

    def _fetch_messages(self, conversation_id: str, user_id: str) -> list[_MessageSchema]:
        """Return all messages of the conversation, oldest first, or an empty list if it was deleted."""
        message_by_id: dict[str, _MessageSchema] = {}  # newest first
        params = {"user": user_id, "conversation_id": conversation_id, "limit": PAGE_SIZE}
        while page := self._fetch_resource("messages", _PageSchema[_MessageSchema], **params):
            rows = {row.id: row for row in reversed(page.data)}
            message_by_id |= rows
            cursor = _get_next_cursor({pk: row.created_at for pk, row in rows.items()}) if rows else None
            if not page.has_more or cursor in (None, params.get("first_id")):
                return list(reversed(message_by_id.values()))
            params["first_id"] = cursor
        return []  # deleted, perhaps between two pages

    def _make_turn(self, conversation_id: str, message: _MessageSchema) -> DifyTurn:
        """Convert `message` to a turn. Its rating has a comment only if `fetch_ratings` returned that rating."""
        timestamp, rating = message.created_at, None
        if feedback := FEEDBACK_BY_DIFY_RATING.get((message.feedback and message.feedback.rating) or ""):
            rating = self.rating_by_message_id.get(message.id) or DifyRating(
                conversation_id, message.id, feedback, "", timestamp, timestamp
            )
        answer, has_failed = message.answer or "", message.status == "error"
        return DifyTurn(
            message.id, message.parent_message_id, message.query, answer, timestamp, has_failed, rating=rating
        )

    def _fetch_resource[SchemaT: BaseModel](
        self, path: str, schema: type[SchemaT], **params: Any
    ) -> SchemaT | None:
        """GET `path` with `params` and return the body parsed as `schema`, or None for a 404.

        Release the database connection first, and retry transient errors. Raise `DifySourceError` for any
        other failure.
        """
        release_connection()
        for delay_seconds in (*RETRY_DELAYS_SECONDS, None):
            try:
                response = self.client.get(path, params=params)
            except httpx2.HTTPError:
                raise DifySourceError(Pull.Problem.UNREACHABLE) from None
            if delay_seconds is None or not _is_retryable(response):
                break
            time.sleep(delay_seconds)
        if response.status_code == 404:
            return None
        if response.status_code != 200:
            raise DifySourceError(_classify_http_status(response.status_code))
        try:
            return schema.model_validate_json(response.content)
        except ValidationError:
            raise DifySourceError(Pull.Problem.NOT_DIFY) from None


def _get_next_cursor(timestamp_by_id: dict[str, datetime]) -> str:
    """Return the id from which to request the next page. `timestamp_by_id` is this page, newest first.

    Dify resumes strictly before the cursor's second, so the cursor is the last row newer than the oldest
    timestamp, or the last row if all timestamps are equal.
    """
    oldest_timestamp = min(timestamp_by_id.values())
    return (
        [pk for pk, timestamp in timestamp_by_id.items() if timestamp > oldest_timestamp]
        or list(timestamp_by_id)
    )[-1]


def _is_retryable(response: httpx2.Response) -> bool:
    """Return whether `response` is a 5xx, or a 429 for request rate rather than an exhausted quota."""
    # An exhausted quota is also a 429, with the code rate_limit_error.
    return response.is_server_error or (response.status_code == 429 and "too_many_requests" in response.text)


def _classify_http_status(status: int) -> Pull.Problem:
    """Map 401 to BAD_LOGIN, 403 to API_OFF, 429 to BUSY, 5xx to UNREACHABLE and any other to NOT_DIFY."""
    problem_by_status = {401: Pull.Problem.BAD_LOGIN, 403: Pull.Problem.API_OFF, 429: Pull.Problem.BUSY}
    return problem_by_status.get(status, Pull.Problem.UNREACHABLE if status >= 500 else Pull.Problem.NOT_DIFY)
