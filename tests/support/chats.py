"""Helpers that post conversations and read their results."""

import itertools

from django.db import connection

from memories.models import Conversation
from tests.support.jobs import run_queued_jobs

_conversation_numbers = itertools.count(1)


def make_messages(*texts, at=None):
    """Return `texts` as alternating user and bot messages."""
    return [
        {"role": ("user", "assistant")[number % 2], "content": text, "created_at": at}
        for number, text in enumerate(texts)
    ]


def post_conversation(api, *texts, at=None, user="ann", id=None, **body):
    body = {"allow_review": True, "ended": True, "messages": make_messages(*texts, at=at), **body}
    id = id or f"chat-{next(_conversation_numbers)}"
    response = api.post("conversations", user_id=user, conversation_id=id, **body)
    assert response.status_code == 200, response.content
    return Conversation.objects.filter(external_id=id).last()


def post_and_reflect(api, *texts, **options):
    """Post a conversation, run the queued jobs, and return its reflection run."""
    conversation = post_conversation(api, *texts, **options)
    run_queued_jobs()
    conversation.refresh_from_db()
    return conversation.last_run


def get_outcomes(run):
    return [item.reason or item.outcome for item in run.items.all()]


def get_memory_block(api, query="", user="ann", **body):
    return api.post("recall", user_id=user, query=query, **body).json()["block"]


def find_tables_containing(text):
    with connection.cursor() as cursor:
        table_names = []
        for table in connection.introspection.table_names(cursor):
            cursor.execute(
                f'SELECT FROM "{table}" AS row WHERE strpos(lower(row::text), lower(%s)) > 0', [text]
            )
            table_names += [table] if cursor.rowcount else []
        return table_names
