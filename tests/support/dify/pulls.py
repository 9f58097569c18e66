"""Helpers that pull and push Dify turns and read the stored messages."""

from datetime import UTC

from memories.dify import pull as dify_pull
from memories.models import DifySource, Message
from tests.support.jobs import run_queued_jobs


def pull_and_reflect(source):
    """Request a pull of `source`, run it and the reflections that it queues, and return the finished pull."""
    pull = dify_pull.request_pull(DifySource.objects.get(pk=source.pk))
    run_queued_jobs()
    pull.refresh_from_db()
    assert pull.finished_at
    return pull


def get_stored_messages(conversation, field="content"):
    return list(
        Message.objects.filter(conversation__external_id=conversation["id"]).values_list(field, flat=True)
    )


def push_turn(api, turn, user="ann", **body):
    """Post the Dify message row `turn` to the API with the payload of the shipped chatflow."""
    payload = {"query": turn["query"], "answer": turn["answer"], "turn_id": turn["workflow_run_id"]}
    payload |= {"allow_review": True, "created_at": turn["created_at"].replace(tzinfo=UTC).isoformat()}
    response = api.post("turns", user_id=user, conversation_id=turn["conversation_id"], **payload | body)
    assert response.status_code == 200, response.content
