"""Dify's External Knowledge API. Dify sends no user id, so only experience cards are returned."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import BotApiView
from memories.api.serializers.dify import RetrievalRequestSerializer, RetrievalResponseSerializer
from memories.api.serializers.errors import DifyErrorSerializer
from memories.exceptions import DomainError
from memories.models import IssueType, Kind, Memory
from memories.recall import serving_log
from memories.recall.block import format_memory
from memories.recall.layout import escape_block_text
from memories.search.filters import SearchFilters
from memories.search.service import SearchHit, search_servable_memories
from memories.text.language import detect_language

ISSUE_TYPE_PREFIX = "type:"
MAX_TITLE_CHARACTERS = 80


class KnowledgeNotFoundError(DomainError):
    code = "not_found"
    status = 404


DIFY_ERROR_CODES = {
    exceptions.NotAuthenticated: 1001,
    exceptions.AuthenticationFailed: 1002,
    KnowledgeNotFoundError: 2001,
}


@dataclass(frozen=True)
class CardSearchFilters(SearchFilters):
    """Restricts a search to the experience cards that match `condition`."""

    condition: Q = field(default_factory=Q)

    def apply(self, memories: QuerySet[Memory]) -> QuerySet[Memory]:
        """Return the experience cards among `memories` that match `condition`."""
        return memories.filter(self.condition, kind=Kind.EXPERIENCE)


class DifyRetrievalView(BotApiView):
    error_serializer_class = DifyErrorSerializer

    @extend_schema(
        summary="Find experience cards for Dify's External Knowledge",
        request=RetrievalRequestSerializer,
        responses=RetrievalResponseSerializer,
    )
    def post(self, request: Request) -> Response:
        data = self.validate_request(RetrievalRequestSerializer)
        filters = CardSearchFilters(
            condition=_build_issue_type_filter(data["knowledge_id"].strip()) & data["metadata_condition"]
        )
        if not data["query"]:
            return Response({"records": []})
        setting = data["retrieval_setting"]
        hits = search_servable_memories(
            self.bot,
            data["query"],
            filters=filters,
            limit=setting["top_k"],
            min_score=setting["score_threshold"],
            apply_always_include=True,
            local_only=True,  # the user, and so their consent, is unknown
        )
        serving_log.record_servings(self.bot, [hit.memory for hit in hits])
        return Response({"records": [self._serialize_hit(hit) for hit in hits]})

    def _serialize_hit(self, hit: SearchHit) -> dict[str, Any]:
        """Return `hit` as a Dify knowledge record, with the score clamped to the range 0 to 1."""
        card = hit.memory
        scenario = card.details.get("applicable_scenario", "")
        return {
            "content": escape_block_text(
                format_memory(card, self.bot, self.bot.language or detect_language(card.text) or "en")
            ),
            "score": round(min(max(hit.score, 0), 1), 4),
            "title": escape_block_text(scenario or card.text)[:MAX_TITLE_CHARACTERS],
            "metadata": {
                "id": card.pk,
                "issue_type": card.issue_type,
                "applicable_scenario": scenario,
                "times_seen": card.times_seen,
                "confidence": card.confidence,
                "last_seen": card.occurred_at,
            },
        }

    def handle_exception(self, exc: Exception) -> Response:
        """Return the error response for `exc`, with Dify's `error_code` and `error_msg` added."""
        response = super().handle_exception(exc)
        if response.status_code == 401:
            response.status_code = 403  # Dify's endpoint test treats a 401 as success
        error_code = DIFY_ERROR_CODES.get(type(exc), response.status_code)
        response.data |= {"error_code": error_code, "error_msg": response.data["message"]}
        return response


def _build_issue_type_filter(knowledge_id: str) -> Q:
    """Return the filter for a `knowledge_id` of the form `type:ISSUE_TYPE`, or an empty one for any other.

    Raise KnowledgeNotFoundError if the issue type is unknown.
    """
    if not knowledge_id.startswith(ISSUE_TYPE_PREFIX):
        return Q()
    if (issue_type := knowledge_id.removeprefix(ISSUE_TYPE_PREFIX)) not in IssueType.values:
        raise KnowledgeNotFoundError(
            f"knowledge_id: Expected one of {', '.join(IssueType.values)} after the prefix {ISSUE_TYPE_PREFIX!r}."
        )
    return Q(issue_type=issue_type)
