"""On-disk grouping of interleaved log rows into conversations."""

import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter

from django.utils.translation import gettext as _

from memories import limits
from memories.capture.content import clean_message
from memories.capture.message_plan import MAX_CONVERSATION_TOOL_RESULTS
from memories.imports.records import ConversationFragment, ImportedConversation, RecordError
from memories.models import Role


class FragmentSorter:
    """Temporary SQLite store of fragments. Iteration yields one conversation or `RecordError` per key."""

    def __init__(self) -> None:
        """Open a temporary SQLite database in which conversation fragments are sorted by key."""
        self.added_count = self.yielded_count = 0
        # An empty path creates a temporary database: a small in-memory cache backed by an unlinked file.
        self._connection = sqlite3.connect("")
        self._connection.execute("CREATE TABLE fragment (key TEXT, pickled BLOB)")

    def close(self) -> None:
        self._connection.close()

    def add(self, fragment: ConversationFragment) -> None:
        """Store `fragment`, one part of a conversation, to be merged with the others of its key on iteration."""
        self._connection.execute("INSERT INTO fragment VALUES (?, ?)", (fragment.key, pickle.dumps(fragment)))
        self.added_count += 1

    def __iter__(self) -> Iterator[ImportedConversation | RecordError]:
        """Yield one merged conversation, or a `RecordError`, per fragment key. Can be iterated only once."""
        self._connection.execute("CREATE INDEX by_key ON fragment (key)")
        rows = self._connection.execute("SELECT key, pickled FROM fragment ORDER BY key, rowid")
        for _key, group in groupby(rows, itemgetter(0)):
            fragments = _limit_fragments(pickle.loads(pickled) for _key, pickled in group)
            self.yielded_count += len(fragments)
            yield _merge_fragments(fragments)


def _limit_fragments(fragments: Iterator[ConversationFragment]) -> list[ConversationFragment]:
    """Return the leading `fragments` of one conversation, stopping once they exceed the message limit.

    That is enough for validation to reject an oversized conversation without loading all of it. After the
    first fragment, empty ones are skipped unless marked as excluded, as are tool results past
    `MAX_CONVERSATION_TOOL_RESULTS`.
    """
    kept_fragments, turn_count, tool_result_count = [next(fragments)], 0, 0
    for fragment in fragments:
        roles = {message.role for message in fragment.messages if message.content}
        if roles == {Role.TOOL} and not fragment.is_excluded:
            if (tool_result_count := tool_result_count + 1) <= MAX_CONVERSATION_TOOL_RESULTS:
                kept_fragments.append(replace(fragment, messages=list(map(clean_message, fragment.messages))))
        elif roles or fragment.is_excluded:
            kept_fragments.append(fragment)
            if (turn_count := turn_count + 1) > limits.MAX_CONVERSATION_MESSAGES:
                break
    return kept_fragments


def _merge_fragments(fragments: list[ConversationFragment]) -> ImportedConversation | RecordError:
    """Merge `fragments` into one conversation, or return a `RecordError` if their user ids differ."""
    first_fragment = fragments[0]
    # On assistant rows the user column may contain an agent id, so user rows take precedence.
    user_fragments = [
        fragment for fragment in fragments if any(message.role == Role.USER for message in fragment.messages)
    ]
    user_ids = {fragment.user_id for fragment in user_fragments} - {""} or {
        fragment.user_id for fragment in fragments
    } - {""}
    if len(user_ids) > 1:
        return RecordError(
            first_fragment.location, _("The rows of this conversation have more than one user id.")
        )
    message_fragments = [fragment for fragment in fragments if fragment.messages]
    messages = [
        message for fragment in _sort_oldest_first(message_fragments) for message in fragment.messages
    ]
    is_excluded = any(fragment.is_excluded for fragment in fragments)
    return ImportedConversation(
        first_fragment.location,
        messages,
        next(iter(user_ids), ""),
        first_fragment.conversation_id,
        is_excluded,
    )


def _sort_oldest_first(fragments: list[ConversationFragment]) -> list[ConversationFragment]:
    """Return `fragments` sorted by timestamp, or in file order if any but a tool result has no timestamp."""
    timestamps: list[datetime] = []
    first_timestamp = next(filter(None, (fragment.messages[0].created_at for fragment in fragments)), None)
    for fragment in fragments:
        message = fragment.messages[0]
        if first_timestamp is None or (message.created_at is None and message.role != Role.TOOL):
            return fragments
        timestamps.append(message.created_at or (timestamps[-1] if timestamps else first_timestamp))
    if not timestamps:
        return fragments
    timestamped_fragments = list(zip(timestamps, fragments, strict=True))
    if timestamps[0] > timestamps[-1] and timestamps == sorted(timestamps, reverse=True):
        timestamped_fragments.reverse()  # in a descending log, rows with equal timestamps are also descending
    return [fragment for _timestamp, fragment in sorted(timestamped_fragments, key=itemgetter(0))]
