"""Forms that select memories for a bulk action, confirm it and save it as a cleanup."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memories.exceptions import DomainError
from memories.models import Bot, IssueType, MemoryQuerySet
from reviews.cleanup import filters
from reviews.curation.forms import ReasonField
from reviews.models import BulkAction, BulkVerb

SELECTABLE_VERBS = [verb for verb in BulkVerb if verb != BulkVerb.UNDO]


class SelectedVersionsField(forms.Field):
    """Parses a list of "id:version" strings into {id: version}."""

    widget = forms.MultipleHiddenInput
    item_field = forms.RegexField(r"^[0-9]{1,18}:[0-9]{1,9}$")

    def to_python(self, value: Any) -> dict[int, int]:
        """Parse the "id:version" strings in `value` into {memory id: version}."""
        pairs = (self.item_field.clean(item).split(":") for item in value or [])
        return {int(pk): int(version) for pk, version in pairs}


class BulkSelectionForm(forms.Form):
    """The bulk bar's selection: the rows in `memory`, or with `everything` all matches of `filter`."""

    memory = SelectedVersionsField(required=False)
    everything = forms.BooleanField(required=False)
    filter = forms.CharField(required=False, strip=False)

    def clean_filter(self) -> filters.BulkFilter:
        """Parse the `filter` query string into lists of values by filter name."""
        return filters.parse_filter_query_string(self.cleaned_data["filter"])

    def get_selected_memories(self, bot: Bot) -> MemoryQuerySet:
        """Return all memories that match `filter` if `everything` is set, and otherwise the checked ones.

        A checked memory whose version has changed is omitted. Raise DomainError if none was checked.
        """
        if self.cleaned_data["everything"]:
            return filters.select_matching_memories(bot, self.cleaned_data["filter"])
        if not self.cleaned_data["memory"]:
            raise DomainError(_("Select some memories first."))
        # Evaluated to ids, because `with_versions` cannot be used in a subquery.
        return bot.memories.filter(
            pk__in=list(bot.memories.with_versions(self.cleaned_data["memory"]).values_list("pk", flat=True))
        )


class BulkVerbForm(BulkSelectionForm):
    """A selection and a verb. A button submits one value, so a retype is sent as "retype:<issue type>"."""

    verb = forms.ChoiceField(
        choices=[
            (name, name)
            for name in [*SELECTABLE_VERBS, *(f"{BulkVerb.RETYPE}:{issue_type}" for issue_type in IssueType)]
        ]
    )

    def get_verb_and_options(self) -> tuple[str, dict[str, Any]]:
        """Split the submitted "verb:issue_type" value into the verb and its options."""
        verb, _colon, issue_type = self.cleaned_data["verb"].partition(":")
        return verb, {"issue_type": issue_type}


class KeepQuotesField(forms.BooleanField):
    """The opt-out from redaction, so that a request without the field redacts."""

    def __init__(self) -> None:
        """Label the optional checkbox that leaves transcripts unredacted in a purge."""
        super().__init__(label=_("Keep the quoted words in the transcripts"), required=False)


class BulkApplyForm(forms.Form):
    reason = ReasonField()


class BulkPurgeForm(forms.Form):
    """Confirms a purge: `count` must equal `total`, the number of previewed memories."""

    keep_quotes = KeepQuotesField()
    reason = ReasonField(help_text=_("The reason stays in the history, so leave the user's words out of it."))
    count = forms.CharField(
        widget=forms.TextInput({"autocomplete": "off", "inputmode": "numeric", "autofocus": True})
    )

    def __init__(self, data: Any, total: int) -> None:
        """Label the `count` field with `total`, the number that the operator must type to confirm."""
        super().__init__(data)
        self.total = total
        self.fields["count"].label = _("Type %(count)s to confirm") % {"count": total}

    def clean_count(self) -> int:
        """Return `total`. Raise ValidationError unless the typed number, without commas, equals it."""
        if self.cleaned_data["count"].replace(",", "") != str(self.total):
            raise forms.ValidationError(_("That is not the number of memories to be purged."))
        return self.total


def make_confirmation_form(data: Any, action: BulkAction) -> BulkApplyForm | BulkPurgeForm:
    """Return the form that confirms `action`, bound to `data` unless that is None."""
    return BulkPurgeForm(data, action.total) if action.verb == BulkVerb.PURGE else BulkApplyForm(data)


class SavedCleanupNameForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=100,
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
        help_text=_("The command and the API find it by this name. A cleanup of the same name is replaced."),
    )
    keep_quotes = KeepQuotesField()

    def __init__(self, data: Any, verb: str) -> None:
        """Remove the `keep_quotes` field unless `verb` is a purge."""
        super().__init__(data)
        if verb != BulkVerb.PURGE:
            del self.fields["keep_quotes"]
