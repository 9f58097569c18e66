"""Endpoints that record turns, conversations and feedback, and request reflection."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits, scheduling
from memories.api.base import BotApiView
from memories.api.serializers.capture import (
    ConversationRequestSerializer,
    ConversationStateSerializer,
    FeedbackRequestSerializer,
    IngestResultSerializer,
    TurnRequestSerializer,
    WaitOptionSerializer,
)
from memories.capture.feedback import record_feedback
from memories.capture.ingest import ingest_conversation
from memories.capture.inputs import ConversationInput, MessageInput
from memories.capture.turn_batcher import ingest_turn
from memories.models import Conversation, Feedback, Role, Run, RunStatus, Trigger


class CaptureView(BotApiView):
    def ingest_messages(
        self, body: dict[str, Any], messages: list[MessageInput], *, is_turn: bool = False
    ) -> Response:
        """Store `messages` in the conversation `body["conversation_id"]`, and respond with the outcome.

        `is_turn` means that they are a single turn, which is written in a batch with concurrent turns.
        """
        consent, has_ended = body.get("allow_review"), body.get("ended", False)
        conversation_input = ConversationInput(
            body["user_id"], body["conversation_id"], messages, consent, has_ended, is_turn
        )
        result = (ingest_turn if is_turn else ingest_conversation)(self.bot, conversation_input)
        return Response(
            {"stored": result.is_stored, "reason": result.drop_reason, "added": result.added_count}
        )

    def get_conversation(self, external_id: str) -> Conversation:
        """Return the bot's conversation with `external_id`. Raise Http404 if there is none."""
        return get_object_or_404(self.bot.conversations, external_id=limits.check_external_id(external_id))

    def is_wait_requested(self, body: dict[str, Any]) -> bool:
        """Return whether `wait` is set in `body` or in the query string."""
        return bool(
            body.get("wait")
            or self.validate_request(WaitOptionSerializer, self.request.query_params).get("wait")
        )

    def make_state_response(self, conversation: Conversation, run: Run | None, *, wait: bool) -> Response:
        """Return the state of `conversation`, with status 202 while `run` is in progress.

        If `wait` is set, block until `run` finishes or the wait times out.
        """
        if run and wait:
            try:
                run = scheduling.wait_for_run(run)
            except Run.DoesNotExist:  # the user was erased during the wait
                raise Http404 from None
        conversation.last_run = run or conversation.last_run
        is_in_progress = run and not run.is_finished and not (wait and run.status == RunStatus.WAITING)
        return Response(ConversationStateSerializer(conversation).data, status=202 if is_in_progress else 200)


class TurnCreateView(CaptureView):
    @extend_schema(
        summary="Record one question and its answer",
        request=TurnRequestSerializer,
        responses=IngestResultSerializer,
    )
    def post(self, request: Request) -> Response:
        turn = self.validate_request(TurnRequestSerializer)
        turn_fields = {"created_at": turn.get("created_at"), "turn_id": turn.get("turn_id")}
        answer = MessageInput(
            Role.ASSISTANT,
            turn.get("answer", ""),
            feedback=turn.get("feedback", Feedback.NONE),
            **turn_fields,
        )
        return self.ingest_messages(
            turn, [MessageInput(Role.USER, turn["query"], **turn_fields), answer], is_turn=True
        )


class ConversationCreateView(CaptureView):
    @extend_schema(
        summary="Record a conversation, or its latest turns",
        request=ConversationRequestSerializer,
        responses=IngestResultSerializer,
    )
    def post(self, request: Request) -> Response:
        body = self.validate_request(ConversationRequestSerializer)
        return self.ingest_messages(body, body["messages"])


class ConversationStateView(CaptureView):
    @extend_schema(summary="Get a conversation's reflection status", responses=ConversationStateSerializer)
    def get(self, request: Request, conversation_id: str) -> Response:
        return Response(ConversationStateSerializer(self.get_conversation(conversation_id)).data)


class ConversationReflectView(ConversationStateView):
    @extend_schema(
        summary="Reflect on a conversation now",
        request=WaitOptionSerializer,
        responses={200: ConversationStateSerializer, 202: ConversationStateSerializer},
    )
    def post(self, request: Request, conversation_id: str) -> Response:
        wait = self.is_wait_requested(self.validate_request(WaitOptionSerializer))
        conversation = self.get_conversation(conversation_id)
        run = scheduling.request_reflection(conversation, Trigger.MANUAL, actor=self.actor)
        return self.make_state_response(conversation, run, wait=wait)

    @extend_schema(exclude=True)
    def get(self, request: Request, conversation_id: str) -> Response:
        return super().get(request, f"{conversation_id}/reflect")  # an external id may end in "/reflect"


class FeedbackCreateView(CaptureView):
    @extend_schema(
        summary="Rate a reply; a dislike is audited ahead of other work",
        request=FeedbackRequestSerializer,
        responses={200: ConversationStateSerializer, 202: ConversationStateSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.validate_request(FeedbackRequestSerializer)
        wait, conversation = self.is_wait_requested(body), self.get_conversation(body["conversation_id"])
        run = record_feedback(conversation, body.get("turn_id"), body["feedback"], body.get("comment", ""))
        response = self.make_state_response(conversation, run, wait=wait)
        if not wait:
            response.status_code = 200  # the feedback is stored, although its run may be queued
        return response
