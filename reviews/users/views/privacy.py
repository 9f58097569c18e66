"""Views that export or erase a user's data, and list erasure receipts."""

import json
from collections.abc import Mapping

from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.privacy import erasure
from memories.privacy.erasure_plan import plan_erasure
from memories.privacy.export import export_user
from reviews.common.access import BotRequest, require_admin, require_curator, require_viewer
from reviews.common.downloads import make_download_response
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.users.forms import ReceiptSearchForm, UserErasureForm

MAX_CARDS_SHOWN = 20
# Labels for the keys of `Erasure.counts` that have no column on the receipts page.
OTHER_COUNT_LABELS = {
    "messages": gettext_lazy("Messages"),
    "card_histories": gettext_lazy("Cards whose former wordings are deleted"),
    "example_queries": gettext_lazy("Example questions"),
    "recall_checks": gettext_lazy("Recall checks"),
    "replay_questions": gettext_lazy("Test questions"),
    "replay_trials": gettext_lazy("Replayed questions and their answers"),
    "saved_filters": gettext_lazy("Saved filters"),
    "saved_cleanups": gettext_lazy("Saved cleanups"),
    "uploads": gettext_lazy("Waiting uploads with their records"),
}


def _label_other_counts(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    """Return (label, count) for each non-zero entry of `counts` that is in `OTHER_COUNT_LABELS`."""
    return [(str(label), counts[name]) for name, label in OTHER_COUNT_LABELS.items() if counts.get(name)]


@require_curator
def download_user_data(request: BotRequest, pk: int) -> HttpResponseBase:
    """Return all stored data about user `pk` as a JSON download."""
    user_data = export_user(get_object_or_404(request.bot.users, pk=pk))
    text = json.dumps(user_data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    return make_download_response(f"{request.bot.slug}-user-{pk}.json", "application/json", [text])


@require_admin
def confirm_user_erasure(request: BotRequest, pk: int) -> HttpResponse:
    """Render the erasure dialog, or erase the user if the POST repeats their external id."""
    user = get_object_or_404(request.bot.users, pk=pk)
    form = UserErasureForm(get_post_data(request), user.external_id)
    if form.is_valid():
        receipt = erasure.erase_user(request.bot, user.external_id, actor=request.actor)
        if receipt.kept_cards.exists():
            add_toast(request, _("The user is erased. The receipt lists the shared cards that stayed."))
        else:
            add_toast(request, _("The user is erased. Only this receipt is left."))
        return redirect("privacy:receipts", request.bot.slug)
    plan = plan_erasure(request.bot, user.external_id, user)
    cards = request.bot.memories.order_by("pk")
    card_groups = [
        (title, len(card_ids), cards.filter(pk__in=card_ids)[:MAX_CARDS_SHOWN])
        for title, card_ids in (
            (_("Shared cards that are deleted"), plan.purged_card_ids),
            (_("Shared cards that stay, but wait for review"), plan.withheld_card_ids),
            (_("Shared cards that stay"), plan.kept_card_ids - plan.withheld_card_ids),
        )
        if card_ids
    ]
    return render_form(
        request,
        "users/erase.html",
        form,
        end_user=user,
        row_counts=plan.counts,
        other_counts=_label_other_counts(plan.counts),
        card_groups=card_groups,
    )


@require_viewer
def list_erasure_receipts(request: BotRequest) -> HttpResponse:
    """List erasure receipts. A search needs the exact user id, because a receipt stores only its hash."""
    user_id = validate_form(ReceiptSearchForm(request.POST))["q"]  # POST keeps the id out of URLs
    erasures = request.bot.erasures.prefetch_related("kept_cards")
    if user_id:
        erasures = erasures.filter(digest=request.bot.compute_digest("user", user_id))
    page = paginate_queryset(request, erasures)
    rows = [(receipt, _label_other_counts(receipt.counts)) for receipt in page]
    return render(request, "users/receipts.html", {"page": page, "rows": rows, "q": user_id})
