"""Forms for this server's URL and for linking a bot to a Dify source."""

import re
from typing import Any, ClassVar
from urllib.parse import urlsplit

import httpx2
from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from memories.dify.readers import open_dify_reader
from memories.dify.types import DifySourceError
from memories.models import Bot, DifySource

# Django's URL validator rejects single-label host names, which containers use to address each other.
_HOST_NAME_REGEX = r"[A-Za-z0-9_-]{1,63}(?:\.[A-Za-z0-9_-]{1,63})*"
_BASE_URL_PATTERN = re.compile(
    rf"https?://(?:{_HOST_NAME_REGEX}|\[[\da-f:]+\])(?::\d+)?(?:/[\w./~%-]*)?", re.ASCII | re.IGNORECASE
)
# One host name or IP address. libpq would also accept a list, or a Unix socket directory that needs no password.
_DATABASE_HOST_REGEX = rf"\A(?:{_HOST_NAME_REGEX}|[0-9A-Fa-f]*:[0-9A-Fa-f:]+)\Z"
_UUID_PATTERN = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.ASCII | re.IGNORECASE)


def _make_secret_widget() -> forms.PasswordInput:
    return forms.PasswordInput({"autocomplete": "new-password"})


class BaseUrlField(forms.CharField):
    """An HTTP(S) URL to which paths can be appended. The cleaned value has no trailing slash."""

    def clean(self, value: str | None) -> str:
        """Return the URL without a trailing slash. Raise ValidationError unless it is a valid HTTP(S) base URL."""
        url = super().clean(value)
        try:
            is_valid = _BASE_URL_PATTERN.fullmatch(url) and urlsplit(url).port != 0 and httpx2.URL(url).host
        except ValueError, httpx2.InvalidURL:
            is_valid = False
        if not is_valid:
            raise forms.ValidationError(
                _("Give an address such as https://example.com or http://10.0.0.5:8000.")
            )
        return url.rstrip("/")


class ServerUrlForm(forms.Form):
    address = BaseUrlField(label=_("This server's address, as Dify will call it"), max_length=300)


class DifySourceForm(forms.Form):
    """Base form for a Dify source. New credentials are valid only if Dify accepts them."""

    kind: ClassVar[DifySource.Kind]
    address_fields: ClassVar[tuple[str, ...]]

    every_minutes = forms.TypedChoiceField(
        label=_("Schedule"), choices=DifySource.Schedule.choices, coerce=int
    )

    def __init__(self, data: Any, bot: Bot) -> None:
        """Prefill the form from the saved source of `bot`, and make `secret` optional if one is saved."""
        self.bot = bot
        self.saved_source = DifySource.objects.filter(bot=bot, kind=self.kind).first()
        saved_source = self.saved_source
        initial_settings = (
            {"every_minutes": saved_source.every_minutes, "api_only": saved_source.api_only}
            if saved_source
            else {}
        )
        super().__init__(data, initial=initial_settings | (saved_source.address if saved_source else {}))
        if saved_source and saved_source.secret:
            self.fields["secret"].required = False
            self.fields["secret"].help_text = _("Leave it empty to keep the saved one.")

    def clean(self) -> None:
        """Build `self.source`, and check its access to Dify unless only the schedule changed.

        Set `self.reusable_source` to the saved source if it can be updated in place, otherwise to None.
        """
        if self.errors:
            return
        values = self.cleaned_data
        address = {name: values[name] for name in self.address_fields}
        self.reusable_source = (
            self.saved_source if self.saved_source and self.saved_source.address == address else None
        )
        # Reuse the saved secret only for the same address, or it could be sent to an arbitrary server.
        secret = values["secret"] or (self.reusable_source.secret if self.reusable_source else "")
        if not secret:
            raise forms.ValidationError({"secret": _("The connection has changed, so enter this again.")})
        self.source = DifySource(
            bot=self.bot,
            kind=self.kind,
            address=address,
            secret=secret,
            api_only=values.get("api_only", False),
            every_minutes=values["every_minutes"],
        )
        if self.reusable_source and (self.reusable_source.secret, self.reusable_source.api_only) == (
            secret,
            self.source.api_only,
        ):
            return  # skip the access check, so that the schedule can be changed while Dify is down
        self.reusable_source = self.reusable_source if self.can_keep_pull_progress() else None
        try:
            with open_dify_reader(self.source) as reader:
                reader.check_access()
        except DifySourceError as error:
            raise forms.ValidationError(str(error)) from None

    def can_keep_pull_progress(self) -> bool:
        """Return True if a new secret for the same address still reads the same conversations."""
        return True

    @transaction.atomic
    def save(self) -> DifySource:
        """Update the bot's source in place if it is reusable, otherwise replace it. Return the saved source."""
        if self.reusable_source:
            self.source.pk = self.reusable_source.pk
            self.source.save(update_fields=["secret", "every_minutes"])
        else:
            DifySource.objects.filter(bot=self.bot).delete()  # also discards the pull progress
            self.source.save()
        return self.source


class DifyDatabaseForm(DifySourceForm):
    kind = DifySource.Kind.DATABASE
    address_fields = ("host", "port", "dbname", "user", "sslmode", "app_id")

    host = forms.RegexField(
        _DATABASE_HOST_REGEX,
        label=_("Host"),
        max_length=253,
        strip=True,
        error_messages={"invalid": _("Give a host name or an IP address alone.")},
    )
    port = forms.IntegerField(label=_("Port"), initial=5432, min_value=1, max_value=65535)
    dbname = forms.CharField(label=_("Database name"), initial="dify", max_length=63)
    user = forms.CharField(label=_("Database user"), initial="hindsight_reader", max_length=63)
    secret = forms.CharField(label=_("Password"), max_length=1000, strip=False, widget=_make_secret_widget())
    sslmode = forms.ChoiceField(
        label="TLS",
        choices=[
            ("prefer", _("If the server offers it")),
            ("require", _("Required")),
            ("verify-full", _("Required, with the certificate checked")),
        ],
    )
    app_id = forms.CharField(
        label=_("App id"), max_length=300, help_text=_("Open the app in Dify and paste its address here.")
    )

    def clean_app_id(self) -> str:
        """Return the first UUID in the value, which may be the app's URL, in lower case."""
        if match := _UUID_PATTERN.search(self.cleaned_data["app_id"]):
            return match[0].lower()
        raise forms.ValidationError(_("There is no app id in this. It follows /app/ in the app's address."))


class DifyApiForm(DifySourceForm):
    kind = DifySource.Kind.SERVICE
    address_fields = ("url",)

    url = BaseUrlField(
        label=_("API server"),
        max_length=300,
        help_text=_("It is on the app's API Access page, and ends in /v1."),
    )
    secret = forms.RegexField(
        r"\A[!-~]+\Z",
        label=_("The app's API key"),
        max_length=1000,
        strip=True,
        widget=_make_secret_widget(),
        error_messages={"invalid": _("A key has no spaces or non-English characters.")},
    )
    api_only = forms.BooleanField(
        label=_("Everyone reaches this app through its API"),
        required=False,
        help_text=_(
            "Also pulls the conversations of known, consenting users. Leave it off if the app has WebApp visitors: "
            "asking for a visitor by id makes Dify record them as an API user."
        ),
    )

    field_order = ["url", "secret", "api_only"]

    def can_keep_pull_progress(self) -> bool:
        """Return False, because a new API key may belong to another Dify app."""
        return False  # the API key identifies the app
