"""Views of the alerts page and its dialogs."""

from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reviews.alerts.delivery import send_test_message
from reviews.alerts.forms import AlertRulesForm, DestinationForm
from reviews.alerts.incidents import get_alert_rules
from reviews.alerts.services import build_destination
from reviews.common.access import BotRequest, require_admin
from reviews.common.responses import get_post_data, make_close_dialog_response, render_form
from reviews.models import Delivery, Destination, DestinationService, Incident

ALERTS_CHANGED_EVENT = "alerts-changed"
MAX_DELIVERIES_SHOWN = 30


@require_admin
def show_alerts(request: BotRequest) -> HttpResponse:
    """Render whether each alert condition has an open incident, the destinations and the latest deliveries."""
    bot = request.bot
    latest_attempts = Delivery.objects.filter(destination=OuterRef("pk"), attempts__gt=0).order_by("-pk")
    destinations = bot.destinations.annotate(last_error=Subquery(latest_attempts.values("error")[:1]))
    opened_at_by_kind = dict(bot.incidents.filter(closed_at=None).values_list("kind", "opened_at"))
    deliveries = Delivery.objects.filter(destination__bot=bot).select_related("destination", "incident")
    context = {
        "destinations": destinations.order_by("pk"),
        "incident_states": [(kind, opened_at_by_kind.get(kind)) for kind in Incident.Kind],
        "deliveries": deliveries.order_by("-pk")[:MAX_DELIVERIES_SHOWN],
        "rules": get_alert_rules(bot),
        "services": DestinationService,
    }
    return render(request, "alerts/page.html", context)


@require_admin
def add_destination(request: BotRequest, service: str) -> HttpResponse:
    """Handle the form for a new destination. Raise Http404 if `service` is unknown."""
    if service not in DestinationService.values:
        raise Http404
    return _handle_destination_form(request, build_destination(request.bot, DestinationService(service)))


@require_admin
def edit_destination(request: BotRequest, pk: int) -> HttpResponse:
    return _handle_destination_form(request, get_object_or_404(request.bot.destinations, pk=pk))


def _handle_destination_form(request: BotRequest, destination: Destination) -> HttpResponse:
    """Save `destination` and close the dialog on a valid POST; otherwise render its form."""
    form = DestinationForm(get_post_data(request), instance=destination)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved. Send a test to check it."))
        return make_close_dialog_response(ALERTS_CHANGED_EVENT)
    return render_form(request, "alerts/dialog.html", form, title=destination.get_service_display())


@require_admin
@require_POST
def send_destination_test(request: BotRequest, pk: int) -> HttpResponse:
    """Send a test message to destination `pk` and report the outcome in a toast."""
    delivery = send_test_message(get_object_or_404(request.bot.destinations, pk=pk))
    if delivery.sent_at:
        messages.success(request, _("The test message was delivered."))
    else:
        messages.error(request, f"{_('Not delivered')}: {delivery.error}")
    return make_close_dialog_response(ALERTS_CHANGED_EVENT)


@require_admin
@require_POST
def delete_destination(request: BotRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.bot.destinations, pk=pk).delete()
    return make_close_dialog_response(ALERTS_CHANGED_EVENT)


@require_admin
def edit_alert_rules(request: BotRequest) -> HttpResponse:
    """Render the alert rules dialog, or save the rules on a valid POST."""
    form = AlertRulesForm(get_post_data(request), instance=get_alert_rules(request.bot))
    if form.is_valid():
        form.save()
        return make_close_dialog_response(ALERTS_CHANGED_EVENT)
    return render_form(request, "alerts/dialog.html", form, title=Incident.Kind.BACKLOG.label)
