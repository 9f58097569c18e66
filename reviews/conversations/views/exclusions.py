"""An operator's decision on a conversation that may hold turns stored without consent."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.capture import exclusion
from reviews.common.access import BotRequest, require_admin
from reviews.common.responses import add_toast


@require_admin
@require_POST
def exclude_conversation(request: BotRequest, pk: int) -> HttpResponse:
    """Exclude conversation `pk`, deleting its transcript and the memories that only it supports."""
    exclusion.exclude_conversation(get_object_or_404(request.bot.conversations, pk=pk), actor=request.actor)
    add_toast(request, _("Removed the transcript and what only this conversation said."))
    return redirect("conversations:detail", request.bot.slug, pk)


@require_admin
@require_POST
def keep_conversation(request: BotRequest, pk: int) -> HttpResponse:
    """Keep conversation `pk`, clearing the suspicion that it has turns sent with `allow_review=false`."""
    exclusion.keep_suspected_conversation(get_object_or_404(request.bot.conversations, pk=pk))
    add_toast(request, _("Kept the conversation."))
    return redirect("conversations:detail", request.bot.slug, pk)
