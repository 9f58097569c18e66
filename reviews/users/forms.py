"""Forms for searching users and erasure receipts, adding a fact, and confirming an erasure."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.models import Consent, Memory
from memories.text.normalization import is_equal_text
from reviews.common.forms import SearchForm
from reviews.curation.forms import FactForm


class UserSearchForm(SearchForm):
    consent = forms.ChoiceField(required=False, choices=Consent)


class NewFactForm(FactForm):
    """A fact, and once `add_questions` is called, the operator's answer on each related stored fact."""

    REPLACE, DISCARD, KEEP_BOTH = "new", "stored", "both"

    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.fact_by_field_name: dict[str, Memory] = {}

    def get_asked_ids(self) -> list[int] | None:
        """Return the ids of the related stored facts that the submitted form asked the operator about.

        Return None if it asked about none, or the new fact's text has been edited since.
        """
        if self.data.get("asked_text", "").split() != self.cleaned_data["text"].split():
            return None
        asked_ids = forms.MultipleHiddenInput().value_from_datadict(self.data, self.files, "asked_id") or []
        return [int(pk) for pk in asked_ids if re.fullmatch(r"[0-9]{1,18}", pk)]

    def add_questions(self, related_facts: Sequence[Memory]) -> None:
        """Add a required field for each of `related_facts`, and validate the form again.

        Each field asks whether to replace that stored fact, discard the new one, or keep both.
        """
        for fact in related_facts:
            choices = [
                (self.REPLACE, _("The new fact replaces it")),
                (self.DISCARD, _("Keep it and add nothing")),
            ]
            if not is_equal_text(fact.text, self.cleaned_data["text"]):
                choices.append((self.KEEP_BOTH, _("Both are true")))
            # The name has the version, so an answer does not apply to a fact that has changed since.
            name = f"fact_{fact.pk}_{fact.version}"
            self.fact_by_field_name[name] = fact
            self.fields[name] = forms.ChoiceField(
                label=_("Already stored: “%(text)s”") % {"text": fact.text},
                choices=choices,
                widget=forms.RadioSelect,
                error_messages={"required": _("Choose which holds.")},
            )
        self.full_clean()

    def get_facts_with_answer(self, answer: str) -> list[Memory]:
        """Return the related facts for which the operator selected the choice `answer`."""
        return [fact for name, fact in self.fact_by_field_name.items() if self.cleaned_data[name] == answer]


class UserErasureForm(forms.Form):
    user_id = forms.CharField(
        label=gettext_lazy("Type the user id to confirm"),
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
    )

    def __init__(self, data: Any, expected_user_id: str) -> None:
        super().__init__(data)
        self.expected_user_id = expected_user_id

    def clean_user_id(self) -> str:
        """Return `expected_user_id`. Raise ValidationError unless the typed id equals it, ignoring whitespace."""
        # Ignore whitespace: an id may contain line breaks, which the input field does not accept.
        if "".join(self.cleaned_data["user_id"].split()) != "".join(self.expected_user_id.split()):
            raise forms.ValidationError(_("That is not this user's id."))
        return self.expected_user_id


class ReceiptSearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=255, strip=False)
