"""Forms for uploading or pasting a file and for its import options."""

import re

from django import forms
from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from memories import limits
from memories.exceptions import DomainError
from memories.imports.records import ImportOptions
from memories.models import Import, Role
from memories.text.normalization import strip_invalid_characters

AUTOMATIC_CHOICE = ("", _("Automatic"))
NO_COLUMN = "-"
COLUMN_LABELS: dict[str, str | Promise] = {
    "conversation_id": _("Conversation id"),
    "user_id": _("User id"),
    "role": _("Speaker"),
    "content": _("Message"),
    "question": _("Question"),
    "answer": _("Answer"),
    "time": _("Time"),
    "date": _("Date"),
    "feedback": _("Feedback"),
    "feedback_comment": _("Comment"),
    "allow_review": _("Consent"),
    "issue_type": _("Issue type"),
    "issue_description": _("What went wrong"),
    "correct_approach": _("Correct approach"),
    "applicable_scenario": _("When it applies"),
    "example_queries": _("Example questions"),
    "always_include": _("Always include"),
}


class ImportUploadForm(forms.Form):
    file = forms.FileField()


class ImportPasteForm(forms.Form):
    text = forms.CharField(
        label=_("Transcript"),
        widget=forms.Textarea(
            {"autofocus": True, "class": "pasted", "placeholder": _("User: …\nAssistant: …")}
        ),
        help_text=_("Start each message with its speaker. Put a line of dashes between two conversations."),
    )


class ImportOptionsForm(forms.Form):
    consent = forms.ChoiceField(
        label=_("Consent"),
        required=False,
        widget=forms.RadioSelect,
        choices=[
            ("granted", _("Everyone in this file agreed to be remembered")),
            ("held", _("Import only users whose consent is on record")),
        ],
        help_text=_("Users who withdrew or were erased are skipped either way."),
    )
    user_id = forms.CharField(
        label=_("User id, where the file names none"),
        required=False,
        help_text=_("Only if it is all one person. Left blank, each conversation gets a user of its own."),
    )
    table = forms.ChoiceField(
        label=_("The table holds"),
        required=False,
        choices=[
            AUTOMATIC_CHOICE,
            (Import.Format.LOG, _("Conversations")),
            (Import.Format.CARDS, _("Experience cards")),
        ],
    )
    user_names = forms.CharField(label=_("Other names for the user"), required=False, max_length=2000)
    bot_names = forms.CharField(
        label=_("Other names for the bot"),
        required=False,
        max_length=2000,
        help_text=_("Separate names with commas."),
    )
    date_order = forms.ChoiceField(
        label=_("Date order"),
        required=False,
        choices=[
            AUTOMATIC_CHOICE,
            ("dmy", _("Day first: 31/12/2025")),
            ("mdy", _("Month first: 12/31/2025")),
        ],
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"),
        required=False,
        choices=[
            AUTOMATIC_CHOICE,
            ("utf-8", "UTF-8"),
            ("gb18030", "GBK / GB18030"),
            ("big5", "Big5"),
            ("utf-16-le", "UTF-16"),
            ("cp1252", "Windows-1252"),
        ],
    )

    def clean_user_id(self) -> str:
        """Return the default user id, which must be blank or a valid external id."""
        try:
            return self.cleaned_data["user_id"] and limits.check_external_id(self.cleaned_data["user_id"])
        except DomainError as error:
            raise ValidationError(str(error)) from None

    def validate_start(self, *, requires_consent: bool, has_importable_records: bool) -> bool:
        """Return whether the import can start, adding a form error if not.

        The form must be valid, `has_importable_records` true, and `consent` chosen if `requires_consent`.
        """
        if not self.is_valid():
            return False
        if requires_consent and not self.cleaned_data["consent"]:
            self.add_error(None, _("Under Consent, say whose conversations may be imported."))
        elif not has_importable_records:
            self.add_error(None, _("Nothing in this file can be imported yet."))
        return not self.errors

    def get_selected_columns(self) -> dict[str, str]:
        """Return {column name: file heading that the operator chose}, omitting automatically detected columns.

        The valid headings depend on the file, so `FileReader` validates them.
        """
        heading_by_column = {
            name: strip_invalid_characters(self.data.get(f"column-{name}", "")) for name in COLUMN_LABELS
        }
        return {name: heading for name, heading in heading_by_column.items() if heading}

    def build_options(self) -> ImportOptions:
        """Return `ImportOptions` from the valid fields, with defaults for invalid or unbound ones."""
        data = self.cleaned_data if self.is_valid() else getattr(self, "cleaned_data", {})
        speaker_names_by_role = {
            Role.USER: data.get("user_names", ""),
            Role.ASSISTANT: data.get("bot_names", ""),
        }
        return ImportOptions(
            consent=data.get("consent") == "granted",
            columns={
                name: "" if heading == NO_COLUMN else heading
                for name, heading in self.get_selected_columns().items()
            },
            roles={
                name: role
                for role, text in speaker_names_by_role.items()
                for name in re.split("[,，、]", text)
                if name.strip()
            },
            language=translation.get_language() or "en",
            **{name: data.get(name, "") for name in ("user_id", "encoding", "date_order", "table")},
        )
