"""Blanks the stored turns of excluded conversations, and marks the conversations that may hold others.

Release 0.1.0 deleted a conversation's exclusion when a later turn allowed review, after which a pull or an
import appended the excluded turns. Releases up to 0.1.2 kept the memories of an excluded conversation.
`memories.capture.exclusion` removes the memories from `excluded_positions` once all migrations are applied.
"""

from datetime import datetime, timedelta
from typing import Any

from django.db import migrations

# For each conversation with a sign of an exclusion: the reason of its exclusion row, the time at which an
# exclusion last skipped one of its runs, and whether 0.1.0 appended a message that is older than an earlier one.
CANDIDATES_SQL = """
WITH upgrade AS (
    SELECT max(applied) AS applied FROM django_migrations
    WHERE app = 'memories' AND name = '0003_reopened_conversations'
),
withdrawn AS (SELECT DISTINCT user_id FROM memories_consentevent WHERE consent = 'withdrawn'),
skipped AS (
    SELECT conversation_id, max(finished_at) AS excluded_at FROM memories_run
    WHERE reason = 'no_consent' AND user_id NOT IN (SELECT user_id FROM withdrawn) GROUP BY conversation_id
),
backfilled AS (
    SELECT DISTINCT conversation_id FROM (
        SELECT conversation_id, message.created_at,
               max(message.created_at) OVER (PARTITION BY conversation_id ORDER BY position) AS latest_at
        FROM memories_message message
        JOIN memories_conversation conversation ON conversation.id = conversation_id
        JOIN memories_bot bot ON bot.id = conversation.bot_id
        WHERE bot.created_at < (SELECT applied FROM upgrade)
    ) messages WHERE created_at < latest_at AND created_at < (SELECT applied FROM upgrade)
)
SELECT conversation.id, exclusion.reason, skipped.excluded_at, backfilled.conversation_id IS NOT NULL,
       conversation.user_id IN (SELECT user_id FROM withdrawn)
FROM memories_conversation conversation
LEFT JOIN memories_keptout exclusion
       ON exclusion.bot_id = conversation.bot_id AND exclusion.digest = conversation.digest
LEFT JOIN skipped ON skipped.conversation_id = conversation.id
LEFT JOIN backfilled ON backfilled.conversation_id = conversation.id
WHERE exclusion.reason IS NOT NULL OR skipped.excluded_at IS NOT NULL OR backfilled.conversation_id IS NOT NULL
"""


def find_excluded_positions(
    conversation: Any, reason: str | None, excluded_at: datetime | None, has_withdrawn: bool
) -> list[int]:
    """Return the positions of the messages of `conversation` that were certainly said before it was reopened."""
    messages = list(conversation.messages.order_by("position"))
    if reason == "no_consent":
        return [message.position for message in messages]
    if excluded_at:
        # The first message after the exclusion reopened the conversation; anything older was excluded.
        reopened_at = next(
            (message.created_at for message in messages if message.created_at > excluded_at), None
        )
        return [
            message.position for message in messages if not reopened_at or message.created_at < reopened_at
        ]
    retention_period = timedelta(days=min(conversation.bot.transcript_days, 90))
    may_have_expired = (
        conversation.transcript_dropped_at
        or conversation.received_at - conversation.started_at >= retention_period
    )
    if reason == "reopened" and not (has_withdrawn or may_have_expired):
        return [message.position for message in messages if not message.content]
    return []


def mark_excluded_turns(apps: Any, schema_editor: Any) -> None:
    """Blank the excluded messages, and set `excluded_positions` and `may_hold_excluded_turns`."""
    conversations = apps.get_model("memories", "Conversation").objects
    exclusions = apps.get_model("memories", "ExcludedConversation").objects
    with schema_editor.connection.cursor() as cursor:
        cursor.execute(CANDIDATES_SQL)
        rows = cursor.fetchall()
    for pk, reason, excluded_at, is_backfilled, has_withdrawn in rows:
        conversation = conversations.select_related("bot").get(pk=pk)
        positions = find_excluded_positions(conversation, reason, excluded_at, has_withdrawn)
        conversation.messages.filter(position__in=positions).update(
            content="", feedback_comment="", awaits_audit=False
        )
        if excluded_at and reason is None:
            exclusions.create(bot=conversation.bot, digest=conversation.digest, reason="reopened")
        # A repost of the whole chat to a reopened conversation also stored its refused turns, without a sign.
        is_suspected = (reason == "reopened" or (is_backfilled and not excluded_at)) and (
            conversation.messages.exclude(content="").exists()
            or conversation.evidence.exclude(position__in=positions).exists()
        )
        conversations.filter(pk=pk).update(
            excluded_positions=positions if positions or reason == "no_consent" else None,
            may_hold_excluded_turns=is_suspected and reason != "no_consent",
        )


class Migration(migrations.Migration):
    dependencies = [("memories", "0013_link_card_sources")]

    operations = [migrations.RunPython(mark_excluded_turns, migrations.RunPython.noop)]
