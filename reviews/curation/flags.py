"""The badge tone and operator-facing explanation of each memory flag, in order of severity."""

from typing import NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from memories.models import Flag


class FlagDescription(NamedTuple):
    tone: str
    text: str | Promise


FLAG_DESCRIPTIONS: dict[str, FlagDescription] = {
    Flag.POLICY_CLAIM: FlagDescription(
        "bad", _("A customer said this about your rules. The bot would take it as true.")
    ),
    Flag.INSTRUCTION: FlagDescription(
        "bad", _("It tells the bot how to behave, and may be an attempt to steer it.")
    ),
    Flag.PRIVILEGE_CLAIM: FlagDescription(
        "bad", _("The user claims a role, right or discount. Verify it before approving.")
    ),
    Flag.PERSONAL_DATA: FlagDescription(
        "bad", _("It holds personal details. Edit them out before approving.")
    ),
    Flag.RULED_ON: FlagDescription(
        "warn", _("It may be a rejected or edited memory coming back in other words.")
    ),
    Flag.AFTER_PURGE: FlagDescription(
        "warn", _("It may repeat, or was replaced by, a memory that has been purged or forgotten.")
    ),
    Flag.OTHER_PERSON: FlagDescription(
        "warn", _("It may describe someone other than the user. Check the quote before approving.")
    ),
    Flag.LOW_CONFIDENCE: FlagDescription(
        "warn", _("The model was unsure, or the user did not say it outright.")
    ),
    Flag.VAGUE: FlagDescription("warn", _("It says too little to help the bot.")),
    Flag.WRONG_LANGUAGE: FlagDescription("warn", _("It is not written in the language of its conversation.")),
    Flag.CONFLICT: FlagDescription(
        "accent", _("It contradicts another memory, and only one of them can be served.")
    ),
    Flag.DUPLICATE: FlagDescription("info", _("Another memory says nearly the same.")),
    Flag.UNVERIFIED: FlagDescription(
        "neutral", _("It came from an external reflection, with no quote to check.")
    ),
}
