"""Formats domain errors for the dashboard."""

from django.utils.translation import gettext, gettext_lazy, pgettext

from memories.exceptions import DomainError, PersonalDataError

CARD_FIELD_LABELS = {
    "text": gettext_lazy("What went wrong"),
    "correct_approach": gettext_lazy("Do instead"),
    "applicable_scenario": gettext_lazy("Applies when"),
    "example_queries": gettext_lazy("Example questions"),
    "tags": gettext_lazy("Tags"),
}


def format_domain_error(error: DomainError) -> str:
    """Return the message of `error`, with form labels instead of a PersonalDataError's API field names."""
    if not isinstance(error, PersonalDataError):
        return str(error)
    labels = (f"“{CARD_FIELD_LABELS.get(name, name)}”" for name in error.fields)
    return gettext(
        "A customer's name, id, contact details or own words are in: %(fields)s. Reword the card. "
        "If the details are your business's own, allow them in the bot's settings."
    ) % {"fields": pgettext("between list items", ", ").join(labels)}
