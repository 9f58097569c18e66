"""Forms for login, account creation, passwords, roles and invitations."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.utils.translation import gettext_lazy as _

from reviews.models import Operator, OperatorRole

PASSWORD_HELP_TEXT = _("At least 8 characters, and not a common password.")


class LoginForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": _("Wrong username or password."),
    }


class NewOperatorForm(auth_forms.UserCreationForm):
    class Meta(auth_forms.UserCreationForm.Meta):
        model = Operator

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Replace Django's help texts with `PASSWORD_HELP_TEXT` on the first password field only."""
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = self.fields["password2"].help_text = ""
        self.fields["password1"].help_text = PASSWORD_HELP_TEXT


class NewPasswordForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Replace Django's help texts with `PASSWORD_HELP_TEXT` on the first password field only."""
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP_TEXT
        self.fields["new_password2"].help_text = ""


class ChangePasswordForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    """`NewPasswordForm` that also requires the current password."""


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        label=_("Role"),
        choices=OperatorRole.choices,
        coerce=lambda value: OperatorRole(int(value)),
        initial=OperatorRole.CURATOR,
        help_text=_("A viewer reads. A curator also changes memories. An admin also changes settings."),
    )


class InvitationForm(RoleForm):
    note = forms.CharField(
        label=_("Who is it for?"),
        required=False,
        max_length=100,
        help_text=_("Optional. It helps you tell open invitations apart."),
        widget=forms.TextInput({"autofocus": True}),
    )

    field_order = ["note", "role"]


class AccountFlagsForm(forms.Form):
    """A partial update of an account. A field that is not submitted is cleaned to None and left unchanged."""

    is_superuser = forms.NullBooleanField(required=False)
    is_active = forms.NullBooleanField(required=False)
