"""Forms for editing memories, resolving conflicts and filtering the curation pages."""

from copy import copy
from datetime import date, datetime, time
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from memories.changes import validation
from memories.changes.validation import MAX_EXAMPLE_QUERIES, MAX_MEMORY_CHARACTERS, validate_example_queries
from memories.consent import find_user
from memories.exceptions import DomainError, PersonalDataError
from memories.models import FACT_KINDS, Action, Bot, EndUser, Flag, IssueType, Kind, Memory, Status
from memories.search.service import MAX_QUERY_CHARACTERS
from reviews.common.errors import format_domain_error
from reviews.common.fields import MAX_VERSION, MultilineTextField
from reviews.curation.card_problems import CardProblem
from reviews.curation.queries import CARD_ORDERINGS, QUEUE_SCOPE_CONDITIONS
from reviews.curation.services import PairResolution

MAX_TEST_QUESTION_CHARACTERS = 1000
DECISIONS_FILTER_VALUE = "decisions"  # selects every action except Action.REFLECT


class MemoryTextareaField(MultilineTextField):
    """A memory's text field. Normalizing CRLF keeps unedited text out of `changed_data`."""

    def __init__(
        self, label: Any, *, required: bool = False, autofocus: bool = False, **options: Any
    ) -> None:
        """Use a two-row textarea, limited to `MAX_MEMORY_CHARACTERS`."""
        widget = forms.Textarea({"rows": 2, "autofocus": autofocus})
        super().__init__(
            label=label, required=required, max_length=MAX_MEMORY_CHARACTERS, widget=widget, **options
        )


class ReasonField(forms.CharField):
    def __init__(self, *, autofocus: bool = False, **options: Any) -> None:
        """Use an optional single-line input of at most 500 characters, without autocomplete."""
        widget = forms.TextInput({"autocomplete": "off", "autofocus": autofocus})
        super().__init__(
            label=_("Reason (optional)"), required=False, max_length=500, widget=widget, **options
        )


class VersionField(forms.IntegerField):
    def __init__(self) -> None:
        """Use a hidden input for a memory version from 1 to `MAX_VERSION`."""
        super().__init__(min_value=1, max_value=MAX_VERSION, widget=forms.HiddenInput)


class MemoryDecisionForm(forms.Form):
    version = VersionField()
    reason = ReasonField(autofocus=True)


class MemoryPurgeForm(MemoryDecisionForm):
    keep_quotes = forms.BooleanField(label=_("Keep the quoted words in the transcripts"), required=False)
    reason = ReasonField(help_text=_("The reason stays in the history, so leave the user's words out of it."))


class MemoryContentForm(forms.Form):
    """Base form for a memory's editable fields. Given `memory`, it adds `version` and `reason` fields."""

    detail_field_names: tuple[str, ...] = ()  # the fields that are stored in `Memory.details`
    has_personal_data = False

    def __init__(self, data: Any = None, *, memory: Memory | None = None, **options: Any) -> None:
        """Build the form. To edit `memory`, prefill it and add the `version` and `reason` fields."""
        if memory:
            options = {
                "initial": self.get_initial_values(memory),
                "auto_id": f"memory-{memory.pk}-%s",
            } | options
        super().__init__(data, **options)
        if memory:
            self.fields["version"] = VersionField()
            self.fields["reason"] = ReasonField()

    @staticmethod
    def get_initial_values(memory: Memory) -> dict[str, Any]:
        """Return the field values that prefill the form for editing `memory`."""
        return memory.details | {
            "version": memory.version,
            "text": memory.text,
            "kind": memory.kind,
            "issue_type": memory.issue_type,
            "tags": ", ".join(memory.tags),
            "expires_at": memory.expires_at and timezone.localdate(memory.expires_at),
            "key_facts": "\n".join(memory.details.get("key_facts", [])),
            "example_queries": "\n".join(memory.example_queries),
        }

    def add_domain_error(self, error: DomainError) -> None:
        """Add `error` to the form, and mark each field that a PersonalDataError names."""
        self.add_error(None, format_domain_error(error))
        if isinstance(error, PersonalDataError):
            self.has_personal_data = True
            for name in self.fields.keys() & error.fields:
                self.add_error(name, _("This field contains personal data. Remove it."))

    def get_memory_values(self, *, only_changed: bool = False) -> dict[str, Any]:
        """Return the cleaned values as keyword arguments for `Memory` or `changes.edit_memories`.

        With `only_changed`, the fields that the operator did not edit are omitted.
        """
        names = set(self.changed_data if only_changed else self.fields) - {"version", "reason"}
        values = {name: self.cleaned_data[name] for name in names}
        details = {name: values.pop(name) for name in self.detail_field_names if name in values}
        return values | {"details": details} if details else values


class FactForm(MemoryContentForm):
    text = MemoryTextareaField(_("Fact"), required=True, autofocus=True)
    kind = forms.ChoiceField(label=_("Kind"), choices=[(kind.value, kind.label) for kind in FACT_KINDS])
    expires_at = forms.DateField(
        label=_("Stop serving on"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )

    def clean_expires_at(self) -> datetime | None:
        """Return the start of the entered date in the active time zone, or None if it is blank.

        Raise ValidationError for a year outside 2000 to 2999.
        """
        day: date | None = self.cleaned_data["expires_at"]
        if day and not 2000 <= day.year < 3000:
            raise forms.ValidationError(_("Give a date between the years 2000 and 2999."))
        return timezone.make_aware(datetime.combine(day, time.min)) if day else None


class ExperienceCardForm(MemoryContentForm):
    detail_field_names = ("correct_approach", "applicable_scenario", "example_queries", "always_include")

    text = MemoryTextareaField(_("What went wrong"), required=True, autofocus=True)
    correct_approach = MemoryTextareaField(_("Do instead"))
    applicable_scenario = MemoryTextareaField(_("Applies when"))
    example_queries = MemoryTextareaField(
        _("Example questions"),
        help_text=format_lazy(
            _("How customers ask about this. One on each line, up to {limit}."), limit=MAX_EXAMPLE_QUERIES
        ),
    )
    always_include = forms.BooleanField(
        label=_("Always include"), required=False, help_text=_("Serve this card whatever the question.")
    )
    issue_type = forms.ChoiceField(label=_("Issue type"), choices=IssueType)

    def __init__(self, data: Any = None, **options: Any) -> None:
        """Detect edits of `example_queries` against the displayed list, which may differ from the stored one."""
        super().__init__(data, **options)
        # Examples can be generated while the form is open, without a new version. Comparing with the
        # list that was displayed keeps an untouched field from clearing them.
        has_displayed_list = self.add_initial_prefix("example_queries") in self.data
        self.fields["example_queries"].show_hidden_initial = (
            has_displayed_list or "example_queries" not in self.data
        )

    def clean_example_queries(self) -> list[str]:
        """Return the field's lines as a validated list of example queries."""
        try:
            return validate_example_queries(self.cleaned_data["example_queries"].splitlines())
        except DomainError as error:
            raise forms.ValidationError(str(error)) from None


class ReviewCardForm(MemoryContentForm):
    detail_field_names = ("conclusion", "unresolved", "key_facts")

    text = MemoryTextareaField(
        _("Summary"),
        required=True,
        autofocus=True,
        help_text=_("In the memory block only if there is no conclusion."),
    )
    conclusion = MemoryTextareaField(
        _("Conclusion"), help_text=_("In the memory block, instead of the summary.")
    )
    unresolved = MemoryTextareaField(_("Unresolved"), help_text=_("In the memory block."))
    key_facts = MemoryTextareaField(_("Key facts"), help_text=_("One on each line."))
    tags = forms.CharField(label=_("Tags"), required=False, max_length=1000)

    def clean_key_facts(self) -> list[str]:
        """Return the field's non-blank lines as a list."""
        return [line for line in self.cleaned_data["key_facts"].splitlines() if line.strip()]

    def clean_tags(self) -> list[str]:
        """Split the field at ASCII and Chinese commas into a list of tags."""
        return self.cleaned_data["tags"].replace("，", ",").replace("、", ",").split(",")


def get_memory_form_class(memory: Memory) -> type[MemoryContentForm]:
    classes_by_kind: dict[str, type[MemoryContentForm]] = {
        Kind.EXPERIENCE: ExperienceCardForm,
        Kind.REVIEW: ReviewCardForm,
    }
    return classes_by_kind.get(memory.kind, FactForm)


class CardTestQuestionForm(forms.Form):
    question = forms.CharField(required=False, max_length=MAX_TEST_QUESTION_CHARACTERS)


class AddExampleForm(forms.Form):
    question = forms.CharField(max_length=MAX_TEST_QUESTION_CHARACTERS)
    version = VersionField()


class CardDraftForm(ExperienceCardForm):
    """The unsaved content of a card form, which may be incomplete."""

    text = MemoryTextareaField("")
    issue_type = forms.ChoiceField(required=False, choices=IssueType)

    def build_card(self, stored_card: Memory) -> Memory:
        """Return an unsaved copy of `stored_card` with this form's content, or raise DomainError."""
        values: dict[str, Any] = self.get_memory_values()
        card = copy(stored_card)
        card.kind, card.text, card.details = Kind.EXPERIENCE, values["text"], values["details"]
        card.issue_type = values["issue_type"] or IssueType.FACT_ERROR
        if not card.details["example_queries"] and "example_queries" not in self.changed_data:
            card.details["example_queries"] = (
                stored_card.example_queries
            )  # generated since the form was opened
        validation.normalize_memory(card)
        return card


class PairFilterForm(forms.Form):
    flag = forms.ChoiceField(
        required=False, choices=[(flag, flag) for flag in (Flag.CONFLICT, Flag.DUPLICATE)]
    )
    memory = forms.IntegerField(required=False)


class PairVersionsForm(forms.Form):
    first_version = VersionField()
    second_version = VersionField()

    def get_versions_by_id(self, first: int, second: int) -> dict[int, int]:
        """Map the memory ids `first` and `second` to their submitted versions."""
        return {first: self.cleaned_data["first_version"], second: self.cleaned_data["second_version"]}


class PairResolutionForm(PairVersionsForm):
    keep = forms.ChoiceField(choices=PairResolution)


class UserTagScopeForm(forms.Form):
    """Restricts a page to one consenting user, given by external id, and to one tag."""

    user = forms.CharField(
        label=_("User"),
        required=False,
        max_length=255,
        strip=False,
        widget=forms.TextInput({"placeholder": _("Everyone"), "autocomplete": "off"}),
    )
    tag = forms.CharField(
        label=_("Topic"),
        required=False,
        widget=forms.TextInput({"placeholder": _("Any topic"), "list": "known-tags", "autocomplete": "off"}),
    )

    def __init__(self, bot: Bot, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.bot = bot

    def clean_user(self) -> EndUser | None:
        """Return the user with the given external id, or None if blank. Reject an unknown or non-consenting one."""
        external_id = self.cleaned_data["user"]
        if not external_id.strip():
            return None
        user = find_user(self.bot, external_id) or find_user(self.bot, external_id.strip())
        if user is None:
            raise forms.ValidationError(_("This bot has no user with that id."))
        if not user.allow_review:
            raise forms.ValidationError(_("This user has not consented, so their memories are not used."))
        return user


class AskForm(UserTagScopeForm):
    question = forms.CharField(
        label=_("Question"),
        max_length=MAX_QUERY_CHARACTERS,
        widget=forms.TextInput(
            {
                "placeholder": _("Did we ever discuss a late refund?"),
                "autocomplete": "off",
                "autofocus": True,
                "data-key": "/",
            }
        ),
    )


class TimelineFilterForm(UserTagScopeForm):
    open = forms.BooleanField(required=False)
    find = forms.CharField(required=False, max_length=255)


class CloseOpenItemForm(forms.Form):
    version = VersionField()
    # An index into the card's actions. If omitted, the unresolved question is closed.
    action = forms.IntegerField(required=False, min_value=0)


class CardFilterForm(forms.Form):
    issue_type = forms.ChoiceField(required=False, choices=IssueType)
    status = forms.ChoiceField(required=False, choices=Status)
    problem = forms.ChoiceField(required=False, choices=CardProblem)
    order = forms.ChoiceField(required=False, choices=[(name, name) for name in CARD_ORDERINGS])


class QueueScopeForm(forms.Form):
    scope = forms.ChoiceField(required=False, choices=[(name, name) for name in QUEUE_SCOPE_CONDITIONS])


class HistoryFilterForm(forms.Form):
    action = forms.ChoiceField(
        required=False, choices=[(DECISIONS_FILTER_VALUE, DECISIONS_FILTER_VALUE), *Action.choices]
    )
    actor = forms.CharField(required=False, max_length=255)


class SavedFilterNameForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=60,
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
        help_text=_("Every operator of this bot sees it. A filter of the same name is replaced."),
    )
