"""Creates analytics data at exact timestamps, and reads figures from responses."""

import csv
import html
import io
import re
from datetime import datetime
from itertools import count

from memories.models import Conversation, Evidence, Message, Run, Serving

_sequence = count()


def parse_bot_time(bot, text):
    """Parse the ISO timestamp `text` in the bot's time zone."""
    return datetime.fromisoformat(text).replace(tzinfo=bot.zone)


def make_conversation(user, timestamp, *, audit="sample", mistakes=(), served=(), disliked=False):
    """Create a two-message conversation with a finished run.

    `audit` is "sample", "dislike", "preview", "failed" or None. The cards in `mistakes` get evidence from
    the conversation, and those in `served` get a serving in it.
    """
    bot, external_id = user.bot, f"chat-{next(_sequence)}"
    conversation = Conversation.objects.create(
        bot=bot,
        user=user,
        external_id=external_id,
        digest=bot.compute_digest("conversation", external_id),
        started_at=timestamp,
        last_message_at=timestamp,
    )
    for position, role in enumerate(["user", "assistant"]):
        feedback = "bad" if disliked and position else "none"
        message_fields = {"role": role, "content": f"{role} of {external_id}", "feedback": feedback}
        Message.objects.create(
            conversation=conversation, position=position, digest=0, created_at=timestamp, **message_fields
        )
    Run.objects.create(
        bot=bot,
        user=user,
        conversation=conversation,
        status="failed" if audit == "failed" else "done",
        reason="unreadable" if audit == "failed" else "",
        audited=audit is not None,
        sampled=audit not in (None, "dislike"),
        preview=audit == "preview",
        finished_at=timestamp,
    )
    for card in mistakes:
        Evidence.objects.create(memory=card, conversation=conversation, quote="said", occurred_at=timestamp)
    for card in served:
        timestamps = {"first_served_at": timestamp, "last_served_at": timestamp}
        Serving.objects.create(
            memory=card, conversation_digest=conversation.digest, occasion=next(_sequence), **timestamps
        )
    return conversation


def get_figure_rows(response, key):
    """Return figure `key` of an API response as {row: {series: value}}."""
    assert response.status_code == 200
    return {row["key"]: row["values"] for row in response.json()["figures"][key]["rows"]}


def get_series_values(rows, series):
    return [values[series] for values in rows.values()]


def get_fraction(rate):
    return rate["count"], rate["of"]


def parse_csv_response(response):
    text = b"".join(response.streaming_content).decode()
    assert text.startswith("\ufeff")
    return list(csv.reader(io.StringIO(text[1:])))


def extract_linked_numbers(page_html):
    """Return each number in `page_html` that links to a drill-down, by URL."""
    links = re.findall(r'<a[^>]* href="([^"]*/analytics/rows/[^"]*)"[^>]*>(?:<b>)?([\d,]+)<', page_html)
    return {html.unescape(url): int(number.replace(",", "")) for url, number in links}


def get_drill_down_rows(client, url):
    """Return the rows of all pages of the drill-down at `url`, and its reported total."""
    rows = []
    while url:
        context = client.get(url).context
        rows, url = rows + context["page"].rows, context["page"].next_url
    return rows, context["total"]
