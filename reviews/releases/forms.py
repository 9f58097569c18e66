"""Forms for releases, rollbacks and recall checks."""

from django import forms
from django.utils.translation import gettext_lazy as _

from reviews.common.fields import make_id_form_field
from reviews.curation.forms import ReasonField
from reviews.releases.checks import MAX_CHECK_QUESTION_CHARACTERS


class ReleaseCreateForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=100,
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off", "placeholder": "v1.4"}),
    )
    despite_blockers = forms.BooleanField(
        label=_("Release anyway"), required=False, help_text=_("The report will list what was still open.")
    )


class RollbackForm(forms.Form):
    fingerprint = forms.CharField(widget=forms.HiddenInput)
    reason = ReasonField()


class MemoryCheckForm(forms.Form):
    """A recall check on one memory. `user` is an `EndUser` primary key."""

    question = forms.CharField(required=False, max_length=MAX_CHECK_QUESTION_CHARACTERS)
    user = make_id_form_field(required=False)
    must = forms.BooleanField(required=False)


class PhraseCheckForm(forms.Form):
    """A recall check on a phrase. `user_id` is an external user id."""

    question = forms.CharField(
        label=_("Question"),
        max_length=MAX_CHECK_QUESTION_CHARACTERS,
        widget=forms.Textarea({"rows": 2, "autofocus": True}),
    )
    user_id = forms.CharField(
        label=_("User id"),
        required=False,
        max_length=255,
        strip=False,
        help_text=_("Leave it blank to check what any user gets: experience cards only."),
    )
    must = forms.TypedChoiceField(
        label=_("The memory block"),
        choices=[("true", _("must bring up")), ("false", _("must not bring up"))],
        coerce=lambda value: value == "true",
    )
    phrase = forms.CharField(
        label=_("These words"), max_length=500, help_text=_("Case, spacing and punctuation are ignored.")
    )
