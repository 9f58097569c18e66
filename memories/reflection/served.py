"""Loads the memories that the bot was served in a conversation."""

from collections.abc import Collection

from django.db.models import Q

from memories.models import FACT_KINDS, Conversation, Kind, Memory, Serving, Status
from memories.text.terms import compute_coverage, extract_terms
from memories.text.tokens import count_tokens

MAX_AUDIT_MEMORIES = 200
MAX_AUDIT_MEMORY_TOKENS = 400


def load_auditable_texts(conversation: Conversation, forgotten_ids: Collection[int] = ()) -> list[str]:
    """Return the texts of the memories served in `conversation`, for the audit prompt.

    Only memories that are still servable, and the user's active or superseded facts, are included.
    `forgotten_ids` are about to be forgotten: if there are any, they are omitted, along with all review cards
    and superseded facts, which may repeat them.
    """
    served_ids = Serving.objects.for_conversation(conversation).values("memory")
    servable = Memory.objects.servable(conversation.bot, conversation.user).filter(pk__in=served_ids)
    is_own_fact = Q(
        user=conversation.user_id, kind__in=FACT_KINDS, status__in=[Status.ACTIVE, Status.SUPERSEDED]
    )
    memories = Memory.objects.filter(is_own_fact | Q(pk__in=servable.values("pk")), pk__in=served_ids)
    if forgotten_ids:
        memories = memories.exclude(
            Q(pk__in=forgotten_ids) | Q(kind=Kind.REVIEW) | Q(status=Status.SUPERSEDED)
        )
    return [
        memory.details.get("correct_approach") or memory.details.get("conclusion") or memory.text
        for memory in memories.order_by("pk")[:MAX_AUDIT_MEMORIES]
    ]


def select_relevant_texts(texts: Collection[str], transcript: str) -> list[str]:
    """Return the `texts` that share the most terms with `transcript`, within `MAX_AUDIT_MEMORY_TOKENS`."""
    transcript_terms = extract_terms(transcript)
    ranked_texts = sorted(texts, key=lambda text: -compute_coverage(extract_terms(text), transcript_terms))
    selected_texts, remaining_tokens = [], MAX_AUDIT_MEMORY_TOKENS
    for text, token_count in zip(ranked_texts, count_tokens(*ranked_texts), strict=True):
        if token_count <= remaining_tokens:
            selected_texts.append(text)
            remaining_tokens -= token_count
    return selected_texts
