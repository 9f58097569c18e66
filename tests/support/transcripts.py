"""Reads stored transcripts."""

from memories.models import Message


def get_stored_texts(conversation_id):
    """Return the message texts, in order, of the conversation with the external id `conversation_id`."""
    return list(
        Message.objects.filter(conversation__external_id=conversation_id).values_list("content", flat=True)
    )
