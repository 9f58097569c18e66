"""Forms for replay questions, replays and verdict overrides."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memories import consent
from memories.exceptions import DomainError
from memories.models import Bot, EndUser
from reviews.models import Release, ReplayQuestion
from reviews.replay.questions import MAX_REPLAY_TEXT_CHARACTERS, read_question_file, sanitize_text
from reviews.replay.results import TrialOutcome

MAX_INSTRUCTION_CHARACTERS = 20_000


class SanitizedTextField(forms.CharField):
    """A textarea whose value is passed through `sanitize_text`."""

    widget = forms.Textarea({"rows": 3})

    def to_python(self, value: Any) -> str:
        """Return `value` with secrets masked, and invalid characters and outer whitespace removed."""
        return sanitize_text(super().to_python(value) or "")


class ReplayQuestionForm(forms.Form):
    """Edits `instance`, a saved or unsaved replay question of `bot`."""

    question = SanitizedTextField(label=_("Question"), max_length=MAX_REPLAY_TEXT_CHARACTERS)
    expected = SanitizedTextField(
        label=_("Expected answer"),
        max_length=MAX_REPLAY_TEXT_CHARACTERS,
        help_text=_("The facts that a right answer must agree with. Its wording may differ."),
    )
    user_id = forms.CharField(
        label=_("Ask as this user"),
        required=False,
        max_length=255,
        help_text=_(
            "A user ID, to test their own memories too. Left empty, the block holds experience cards only."
        ),
    )

    def __init__(self, data: Any, *, bot: Bot, instance: ReplayQuestion) -> None:
        """Prefill the form from `instance`. Disable `user_id` if the question was copied from a conversation."""
        user_id = instance.user.external_id if instance.user else ""
        initial = {"question": instance.question, "expected": instance.expected, "user_id": user_id}
        super().__init__(data, initial=initial)
        self.bot, self.instance = bot, instance
        # A question copied from a transcript keeps its user, so that consent and erasure apply to it.
        self.fields["user_id"].disabled = instance.source_id is not None

    def clean_user_id(self) -> EndUser | None:
        """Return the consenting user with the given external id, or None if it is blank."""
        if self.instance.source_id:
            return self.instance.user
        if not (user_id := self.cleaned_data["user_id"]):
            return None
        user = consent.find_user(self.bot, user_id)
        if not (user and user.allow_review):
            raise forms.ValidationError(_("No user with this ID has given consent."))
        return user

    def build_question(self) -> ReplayQuestion:
        """Return `instance` with the cleaned values set, without saving it."""
        self.instance.question = self.cleaned_data["question"]
        self.instance.expected = self.cleaned_data["expected"]
        self.instance.user = self.cleaned_data["user_id"]
        return self.instance


class QuestionImportForm(forms.Form):
    file = forms.FileField(
        label=_("CSV or Excel file"),
        help_text=_(
            "Two columns, headed “question” and “expected”. Questions already in the set are skipped."
        ),
        widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx"}),
    )

    def clean_file(self) -> list[ReplayQuestion]:
        """Return the unsaved questions parsed from the uploaded file."""
        try:
            return read_question_file(self.cleaned_data["file"].file)
        except DomainError as error:
            raise forms.ValidationError(str(error)) from None


class ReplayReleaseForm(forms.Form):
    release = forms.ModelChoiceField(
        Release.objects.none(), label=_("Attach to release"), required=False, empty_label=_("No release")
    )

    def __init__(self, *arguments: Any, bot: Bot, **options: Any) -> None:
        """Offer the releases of `bot`, newest first."""
        super().__init__(*arguments, **options)
        field: Any = self.fields["release"]
        field.queryset = bot.releases.order_by("-pk")


class ReplayStartForm(ReplayReleaseForm):
    instructions = SanitizedTextField(
        label=_("The bot's prompt"),
        required=False,
        max_length=MAX_INSTRUCTION_CHARACTERS,
        help_text=_(
            "Paste your bot's system prompt and what it normally knows. Both answers get it. "
            "Left empty, the model knows nothing of your business, which flatters memory."
        ),
    )


class OutcomeFilterForm(forms.Form):
    outcome = forms.MultipleChoiceField(required=False, choices=TrialOutcome)


class VerdictOverrideForm(forms.Form):
    verdict = forms.ChoiceField(choices=[("right", "right"), ("wrong", "wrong")])
