"""Endpoints for the memory block and for search."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import BotApiView
from memories.api.serializers.recall import (
    RecallRequestSerializer,
    RecallResponseSerializer,
    SearchRequestSerializer,
    SearchResponseSerializer,
)
from memories.consent import find_user
from memories.models import Memory
from memories.recall import serving_log
from memories.recall.block import MemoryBlock, build_memory_block
from memories.search.filters import SearchFilters
from memories.search.service import search_servable_memories


def serialize_scored_memory(memory: Memory, score: float, **extra_fields: Any) -> dict[str, Any]:
    """Return `memory` as a recall or search result. A dict literal is faster than a serializer."""
    return {
        "id": memory.pk,
        "kind": memory.kind,
        "text": memory.text,
        "score": round(score, 4),
        "details": memory.details,
        "tags": memory.tags,
        "occurred_at": memory.occurred_at,
        **extra_fields,
    }


class BaseRecallView(BotApiView):
    def serve_block(self) -> MemoryBlock:
        """Build the memory block for the request, and record its memories in the serving log."""
        data = self.validate_request(RecallRequestSerializer)
        # With allow_review=false, neither the user nor a hash of the conversation id is logged.
        user = find_user(self.bot, data["user_id"]) if data["allow_review"] else None
        conversation_id = data.get("conversation_id") if data["allow_review"] else None
        block = build_memory_block(
            self.bot,
            user,
            data["query"],
            max_tokens=data.get("max_tokens"),
            conversation_id=conversation_id,
            previous_query=data["previous_query"],
        )
        serving_log.record_servings(self.bot, block.memories, user=user, conversation_id=conversation_id)
        return block


class RecallView(BaseRecallView):
    @extend_schema(request=RecallRequestSerializer, responses=RecallResponseSerializer)
    def post(self, request: Request) -> Response:
        """Build the memory block for a user's next reply, and list its memories."""
        block = self.serve_block()
        memories = [
            serialize_scored_memory(item.memory, item.score, layer=item.layer) for item in block.items
        ]
        return Response({"block": block.text, "tokens": block.token_count, "memories": memories})


class RecallTextView(BaseRecallView):
    @extend_schema(request=RecallRequestSerializer, responses={(200, "text/plain"): OpenApiResponse(str)})
    def post(self, request: Request) -> HttpResponse:
        """Build the memory block as plain text for a prompt."""
        return HttpResponse(self.serve_block().text, content_type="text/plain; charset=utf-8")


class SearchView(BotApiView):
    @extend_schema(request=SearchRequestSerializer, responses=SearchResponseSerializer)
    def post(self, request: Request) -> Response:
        """Search the servable memories by semantic similarity and keywords."""
        data = self.validate_request(SearchRequestSerializer)
        user = find_user(self.bot, data["user_id"]) if "user_id" in data else None
        hits = search_servable_memories(
            self.bot,
            data["query"],
            user=user,
            filters=SearchFilters(
                data.get("kind", ()), data.get("tag"), data.get("since"), data.get("until")
            ),
            limit=data["limit"],
            min_score=data["min_score"],
            thorough=data["thorough"],
            local_only="user_id" in data and user is None,
        )
        return Response(
            {
                "results": [
                    serialize_scored_memory(hit.memory, hit.score, relevant=hit.is_relevant) for hit in hits
                ]
            }
        )
