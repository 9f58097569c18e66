"""Forms for creating a bot, editing its settings and issuing API keys."""

import zoneinfo
from functools import cache
from typing import Any

from django import forms
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from memories.models import ApiKey, Bot
from reviews.cleanup import scanner
from reviews.cleanup.blocked_topics.scan import start_topic_scan
from reviews.common.fields import MultilineTextField


@cache
def get_time_zone_choices() -> list[tuple[str, str]]:
    """Return the IANA zones, without the lower-case files of the system's zone directory, such as `localtime`."""
    return [(name, name) for name in sorted(zoneinfo.available_timezones()) if name[0].isupper()]


class BotLocaleForm(forms.ModelForm):
    language = forms.ChoiceField(
        label=_("Language"),
        choices=[("", _("Follow the conversation")), *Bot.Language.choices],
        required=False,
        help_text=_("The language of the memory block's headings."),
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=get_time_zone_choices,
        initial="UTC",
        help_text=_("For the times on these pages, the daily budget, and dates such as “tomorrow”."),
    )


class NewBotForm(BotLocaleForm):
    class Meta:
        model = Bot
        fields = ["name", "slug", "language", "time_zone"]
        help_texts = {"slug": _("Used in addresses and commands: letters, digits and hyphens.")}
        widgets = {"name": forms.TextInput({"autofocus": True})}


class SettingsSectionForm(forms.ModelForm):
    """Base class for one section of the settings page."""

    section_key: str
    title: str | Promise
    intro: str | Promise = ""

    def save_section(self) -> None:
        """Save only this section's fields, so that a concurrent edit of another section is not overwritten."""
        self.instance.save(update_fields=list(self.fields))


class GeneralSettingsForm(BotLocaleForm, SettingsSectionForm):
    section_key, title = "general", _("General")

    class Meta:
        model = Bot
        fields = ["name", "language", "time_zone"]


class ServingSettingsForm(SettingsSectionForm):
    section_key, title = "serving", _("Serving policy")
    intro = _("What goes into service without a review. Memories already stored keep their status.")

    class Meta:
        model = Bot
        fields = [
            "serve_threshold",
            "block_tokens",
            "card_sensitivity",
            "cards_need_approval",
            "serve_weak_hints",
        ]
        widgets = {"serve_threshold": forms.NumberInput({"min": 0, "max": 1, "step": 0.01})}
        help_texts = {
            "serve_threshold": _("From 0 to 1. A memory below it waits for review."),
            "block_tokens": _("A hard cap, from 100 to 32,000. A recall may ask for another size."),
            "card_sensitivity": _(
                "Higher serves cards on looser matches: fewer missed cards, more unrelated ones."
            ),
            "cards_need_approval": _("A card reaches every user, so a wrong one does the most harm."),
            "serve_weak_hints": _(
                "Facts that wait only for low confidence are served under their own heading."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Make `card_sensitivity` optional, so that omitting it keeps the saved value."""
        super().__init__(*args, **kwargs)
        self.fields["card_sensitivity"].required = False  # absent from a page loaded before an upgrade

    def clean_card_sensitivity(self) -> str:
        """Return the submitted value, or the saved one if the field is absent."""
        return self.cleaned_data["card_sensitivity"] or self.instance.card_sensitivity


class ReflectionSettingsForm(SettingsSectionForm):
    section_key, title = "reflection", _("Reflection")
    intro = _("When the model reads a conversation, and how much it may spend.")

    class Meta:
        model = Bot
        fields = ["idle_minutes", "min_user_messages", "audit_percent", "daily_token_budget"]
        help_texts = {
            "idle_minutes": _("It is then reflected on. Leave blank to wait for the nightly batch."),
            "min_user_messages": _("Shorter conversations are skipped, unless a reply was disliked."),
            "audit_percent": _("An audit looks for the bot's mistakes. A disliked reply is always audited."),
            "daily_token_budget": _(
                "Once it is spent, work waits for the next day. Leave blank for no limit."
            ),
        }


class InstructionSettingsForm(SettingsSectionForm):
    section_key, title = "instructions", _("Policy and guidance")
    intro = _("Both are sent to the model. To see the effect of new guidance first, try it in a re-run.")

    class Meta:
        model = Bot
        fields = ["policy_text", "guidance"]
        field_classes = {"policy_text": MultilineTextField, "guidance": MultilineTextField}
        help_texts = {
            "policy_text": _(
                "Your real rules, which an audit checks replies against. Up to 20,000 characters."
            ),
            "guidance": _("What is worth remembering for this bot, and what is not. Up to 2,000 characters."),
        }


class PrivacySettingsForm(SettingsSectionForm):
    section_key, title = "privacy", _("Privacy")
    intro = _("What must never be remembered, and which contact details a shared card may contain.")

    class Meta:
        model = Bot
        fields = ["blocked_topics", "allowed_contacts"]
        field_classes = {"blocked_topics": MultilineTextField, "allowed_contacts": MultilineTextField}
        widgets = {name: forms.Textarea({"rows": 4}) for name in fields}
        help_texts = {
            "blocked_topics": _(
                "One on each line, such as “health conditions”. Reflection stores nothing about them. "
                "Saving starts a scan of the stored memories, which uses the chat model and its token budget."
            ),
            "allowed_contacts": _(
                "Your business's own phone numbers, addresses and names, one on each line. "
                "Cards may contain these, and any in the policy text."
            ),
        }

    def save_section(self) -> None:
        """Save the privacy settings and start the blocked-topic scan.

        If `allowed_contacts` changed and the bot has been scanned before, also start a cleanup scan.
        """
        super().save_section()
        if "allowed_contacts" in self.changed_data and self.instance.scans.exists():
            scanner.start_scan(self.instance)
        start_topic_scan(self.instance)


class RetentionSettingsForm(SettingsSectionForm):
    section_key, title = "retention", _("Retention")
    intro = _(
        "Memories and their short quotes stay. A transcript that is never reflected on is kept 90 days."
    )

    class Meta:
        model = Bot
        fields = ["transcript_days"]
        help_texts = {
            "transcript_days": _(
                "0 drops it at once. Lowering this deletes older transcripts within the hour, for good."
            )
        }


SETTINGS_SECTION_FORMS: dict[str, type[SettingsSectionForm]] = {
    form.section_key: form
    for form in (
        GeneralSettingsForm,
        ServingSettingsForm,
        ReflectionSettingsForm,
        InstructionSettingsForm,
        PrivacySettingsForm,
        RetentionSettingsForm,
    )
}


class ApiKeyForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        required=False,
        max_length=100,
        help_text=_("Where it will be used, so that you know what revoking it would stop."),
        widget=forms.TextInput({"autofocus": True}),
    )
    scope = forms.ChoiceField(
        label=_("Type"),
        choices=ApiKey.Scope.choices,
        help_text=_(
            "A bot key records turns and recalls. An admin key can also read and change every memory."
        ),
    )
