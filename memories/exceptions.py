"""Domain exceptions. The dashboard shows the message; the API also returns `code` and the HTTP `status`."""

from collections.abc import Mapping, Sequence

from django.utils.functional import Promise
from django.utils.translation import gettext as _


class DomainError(Exception):
    code = "invalid"
    status = 400

    def __init__(self, message: str | Promise, *, code: str | None = None) -> None:
        """Store `message`, and override the class's error code with `code` if that is given."""
        super().__init__(str(message))
        self.code = code or self.code


class PersonalDataError(DomainError):
    """A write would make experience cards active while they hold a customer's personal data."""

    code = "personal_data"

    def __init__(self, fields_by_card_id: Mapping[int, Sequence[str]]) -> None:
        """Set `card_ids` and `fields` from `fields_by_card_id`, and name the fields in the message."""
        self.card_ids = list(fields_by_card_id)
        self.fields = list(dict.fromkeys(name for names in fields_by_card_id.values() for name in names))
        super().__init__(
            _(
                "A customer's name, id, contact details or own words are in: %(fields)s. Reword the card. "
                "If the details are your business's own, allow them in the bot's settings."
            )
            % {"fields": ", ".join(self.fields)}
        )


class ConsentError(DomainError):
    code = "no_consent"
    status = 403


class ConflictError(DomainError):
    code = "conflict"
    status = 409


class StaleVersionError(ConflictError):
    """The memory was changed or deleted after the caller read it."""

    code = "stale"


class LimitExceededError(DomainError):
    code = "too_large"
    status = 413
