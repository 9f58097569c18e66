"""Endpoints for a user's consent and erasure."""

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.request import Request
from rest_framework.response import Response

from memories import consent, limits
from memories.api.base import BotApiView
from memories.api.serializers.users import ConsentSerializer, ErasureReceiptSerializer
from memories.privacy.erasure import erase_user


class UserEraseView(BotApiView):
    @extend_schema(summary="Erase a user", responses={200: ErasureReceiptSerializer})
    def delete(self, request: Request, user_id: str) -> Response:
        receipt = erase_user(self.bot, limits.check_external_id(user_id), actor=self.actor)
        kept_cards = list(receipt.kept_cards.order_by("card"))
        card_ids = {
            "kept_card_ids": [kept.card_id for kept in kept_cards],
            "withheld_card_ids": [kept.card_id for kept in kept_cards if kept.is_withheld],
        }
        return Response(ErasureReceiptSerializer(receipt.counts | card_ids).data)


class UserConsentView(UserEraseView):
    @extend_schema(
        summary="Grant or withdraw a user's consent", request=ConsentSerializer, responses=ConsentSerializer
    )
    def put(self, request: Request, user_id: str) -> Response:
        user = consent.set_consent(
            self.bot,
            limits.check_external_id(user_id),
            actor=self.actor,
            **self.validate_request(ConsentSerializer),
        )
        return Response(ConsentSerializer(user).data)

    @extend_schema(exclude=True)
    def delete(self, request: Request, user_id: str) -> Response:
        """Erase the user with external id "<user_id>/consent", whose erasure URL also matches this route.

        Respond with 405 unless the slash was percent-encoded or, if the server provides no raw URI, that user
        exists and `user_id` does not.
        """
        full_id = f"{user_id}/consent"
        if raw_uri := request.META.get("RAW_URI") or request.META.get("REQUEST_URI"):
            is_erasure = raw_uri.partition("?")[0].lower().endswith("%2fconsent")
        else:  # WSGI itself provides only the decoded path
            stored_ids = self.bot.users.filter(external_id__in=[limits.check_external_id(user_id), full_id])
            is_erasure = list(stored_ids.values_list("external_id", flat=True)) == [full_id]
        if is_erasure:
            return super().delete(request, full_id)
        self.headers["Allow"] = "PUT, OPTIONS"
        raise MethodNotAllowed(
            "DELETE",
            "To withdraw consent, call PUT /users/{user_id}/consent with allow_review=false. "
            "To erase the user, call DELETE /users/{user_id}.",
        )
