"""Reports the latest success and failure of each API call that a bot makes."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from memories.models import Bot, DropReason, LastCall

# A failure is hidden once the latest success is more than this much later.
FAILURE_DISPLAY_PERIOD = timedelta(hours=1)


@dataclass
class ApiCallStatus:
    label: str
    last_success_at: datetime | None
    last_failure: LastCall | None

    @property
    def is_healthy(self) -> bool:
        """Return True if a call has succeeded and none has failed since."""
        return self.last_success_at is not None and not (
            self.last_failure and self.last_failure.received_at > self.last_success_at
        )

    @property
    def is_turn_dropped(self) -> bool:
        """Return True if the last failure was a valid call whose turn was not stored for lack of consent."""
        return self.last_failure is not None and self.last_failure.problem in DropReason.values

    @property
    def problem(self) -> str:
        """Return the translated message of the last failure, or an empty string."""
        if self.last_failure and self.is_turn_dropped:
            return _("Not stored: %(reason)s") % {"reason": DropReason(self.last_failure.problem).label}
        # The stored API message is in English and may start with "<field>: ". Translate each part.
        return ": ".join(map(_, self.last_failure.problem.split(": ", 1))) if self.last_failure else ""


def get_api_call_statuses(bot: Bot) -> list[ApiCallStatus]:
    """Return the latest success and failure of the bot's recall, turn and external knowledge calls, in order.

    A failure is omitted if the latest success followed it by more than `FAILURE_DISPLAY_PERIOD`.
    """
    last_calls = {(last_call.call, last_call.worked): last_call for last_call in bot.last_calls.all()}
    statuses = []
    for call in LastCall.Call:
        success, failure = last_calls.get((call, True)), last_calls.get((call, False))
        if success and failure and success.received_at - failure.received_at > FAILURE_DISPLAY_PERIOD:
            failure = None
        statuses.append(ApiCallStatus(str(call.label), success.received_at if success else None, failure))
    return statuses
