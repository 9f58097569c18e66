"""Forms for starting a re-run, and for filtering and applying its proposals."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memories.models import Bot
from memories.reflection.previews import get_available_models
from reviews.common.fields import MAX_ID, MultilineTextField, make_id_form_field
from reviews.conversations.reruns import OUTCOMES_BY_DIFFERENCE

MAX_GUIDANCE_CHARACTERS = 2_000


class RerunForm(forms.Form):
    model = forms.ChoiceField(
        label=_("Model"),
        choices=lambda: [(name, name) for name in get_available_models()],
        required=False,
        help_text=_("HINDSIGHT_OTHER_MODELS adds more to choose from."),
    )
    guidance = MultilineTextField(
        label=_("Guidance"),
        required=False,
        max_length=MAX_GUIDANCE_CHARACTERS,
        help_text=_("What is worth remembering, and what is not. A change applies to this re-run only."),
    )

    def __init__(self, data: Any, bot: Bot) -> None:
        """Prefill `guidance` from `bot`, and remove the `model` field if no chat model is configured."""
        super().__init__(data, initial={"guidance": bot.guidance})
        if not get_available_models():
            del self.fields["model"]

    def get_rerun_options(self) -> dict[str, Any]:
        """Return keyword arguments for `start_rerun`. `guidance` is None if it was not edited."""
        guidance = self.cleaned_data["guidance"] if "guidance" in self.changed_data else None
        return {"model": self.cleaned_data.get("model", ""), "guidance": guidance}


class IdListField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        """Return `value` as a list of integer ids. Raise ValidationError if one is not from 1 to `MAX_ID`."""
        return [make_id_form_field().clean(raw_id) for raw_id in value or ()]


class SelectedItemsForm(forms.Form):
    item = IdListField(required=False)


class DifferenceFilterForm(forms.Form):
    show = forms.ChoiceField(
        required=False, choices=[(name, name) for name in (*OUTCOMES_BY_DIFFERENCE, "unchanged")]
    )


class ApplyAllProposalsForm(forms.Form):
    show = forms.ChoiceField(required=False, choices=[(name, name) for name in OUTCOMES_BY_DIFFERENCE])
    # The highest item id that the confirmation dialog counted. Later proposals are not applied.
    up_to = forms.IntegerField(min_value=0, max_value=MAX_ID)
