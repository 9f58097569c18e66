"""Forms for a bot's alert rules and destinations."""

import re
from typing import Any

from django import forms
from django.core.validators import validate_email
from django.utils.translation import gettext_lazy as _

from memories.exceptions import DomainError
from reviews.alerts import notifiers
from reviews.models import AlertRules, Destination, DestinationService

ADDRESS_HELP_TEXTS: dict[str, Any] = {
    DestinationService.FEISHU: _(
        "Signed requests are not supported. Secure the robot with the keyword Hindsight instead."
    ),
    DestinationService.MAIL: _(
        "smtps:// for TLS or smtp:// for STARTTLS, then the login, an @, and the server."
    ),
    DestinationService.WEBHOOK: _("Receives a JSON POST with a title and a message."),
}
SECRET_LABELS: dict[str, Any] = {
    DestinationService.DINGTALK: _("Signing secret"),
    DestinationService.MAIL: _("Password"),
    DestinationService.WEBHOOK: _("Bearer token"),
}


class AlertRulesForm(forms.ModelForm):
    class Meta:
        model = AlertRules
        fields = ["backlog_days"]


class DestinationForm(forms.ModelForm):
    """Edits a destination, whose `service` must already be set. Saved credentials are never rendered."""

    new_address = forms.CharField(label=_("Address"), max_length=2000)
    new_secret = forms.RegexField(
        r"\A[!-~]+\Z",
        required=False,
        max_length=500,
        strip=True,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    field_order = ["name", "new_address", "new_secret", "recipients"]

    class Meta:
        model = Destination
        fields = ["name", "recipients", "sends_alerts", "sends_digest"]
        labels = {"recipients": _("Recipients")}
        help_texts = {
            "recipients": _("Email addresses, with commas between them."),
            "sends_alerts": _("Alerts hold no customer's text."),
            "sends_digest": _(
                "On Mondays at 09:00. It repeats conclusions and actions from customers' conversations."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Adapt the fields to the destination's service, and make the address optional if one is saved."""
        super().__init__(*args, **kwargs)
        service, address_field = DestinationService(self.instance.service), self.fields["new_address"]
        address_field.widget.attrs |= {
            "placeholder": notifiers.EXAMPLE_ADDRESSES[service],
            "autocomplete": "off",
        }
        address_field.help_text = ADDRESS_HELP_TEXTS.get(
            service, _("The webhook address, as the service gives it.")
        )
        if self.instance.pk:
            address_field.required = False
            address_field.help_text = _(
                "Leave it empty to keep the saved one. A new address needs its secret again."
            )
        if service in SECRET_LABELS:
            self.fields["new_secret"].label = SECRET_LABELS[service]
        else:
            del self.fields["new_secret"]
        if service == DestinationService.MAIL:
            self.fields["recipients"].required = True
        else:
            del self.fields["recipients"]

    def clean_recipients(self) -> str:
        """Validate at least one email address, and return them joined by a comma and a space."""
        recipients = re.findall(r"[^\s,;，；]+", self.cleaned_data["recipients"])
        for recipient in recipients or [""]:
            validate_email(recipient)
        return ", ".join(recipients)

    def clean(self) -> None:
        """Copy a new address or secret to the instance, and check that a notifier can be built from it."""
        if self.errors:
            return
        destination, values = self.instance, self.cleaned_data
        destination.recipients = values.get("recipients", "")
        if values["new_address"]:  # clear the saved secret, which must not be sent to another server
            destination.address, destination.secret = values["new_address"], ""
        destination.secret = values.get("new_secret") or destination.secret
        try:
            notifiers.build_notifier(destination)
        except DomainError as error:
            self.add_error("new_address", str(error))
