"""Completes a query that is a fragment, such as "and if it is opened?", from the user's previous messages."""

from memories.db.prepared import fetch_rows
from memories.models import EndUser, Role
from memories.text.secrets import mask_secrets
from memories.text.tokens import count_tokens

# A query this short may depend on the previous messages.
MAX_FRAGMENT_TOKENS = 12
MAX_PREVIOUS_MESSAGES = 2
MAX_PREVIOUS_CHARACTERS = 200


def get_previous_text(
    text: str, user: EndUser | None, conversation_id: str | None, previous_query: str
) -> str:
    """Return the preceding user messages as context for the short query `text`, or "" if there are none.

    Only a `text` of at most `MAX_FRAGMENT_TOKENS` gets context. It is `previous_query` if that is given.
    Otherwise it is the latest messages of a consenting `user` in `conversation_id`, back to the first longer
    one, joined oldest first.
    """
    if not (previous_query or conversation_id) or not _can_be_fragment(text):
        return ""
    if previous_query:
        return mask_secrets(previous_query)[-MAX_PREVIOUS_CHARACTERS:]
    if not (user and user.allow_review):
        return ""
    rows = fetch_rows(
        "SELECT right(content, %s) FROM memories_message WHERE conversation_id = "
        "(SELECT id FROM memories_conversation WHERE bot_id = %s AND external_id = %s AND user_id = %s) "
        "AND role = %s AND content NOT IN ('', %s) ORDER BY position DESC LIMIT %s",
        *(MAX_PREVIOUS_CHARACTERS, user.bot_id, conversation_id, user.pk),
        *(Role.USER.value, text, MAX_PREVIOUS_MESSAGES),
    )
    messages: list[str] = []
    for (message,) in rows:
        messages.insert(0, message)
        if not _can_be_fragment(message):
            break
    return " ".join(messages)


def _can_be_fragment(text: str) -> bool:
    """Return whether `text` has between 1 and `MAX_FRAGMENT_TOKENS` tokens."""
    return 0 < count_tokens(text)[0] <= MAX_FRAGMENT_TOKENS
