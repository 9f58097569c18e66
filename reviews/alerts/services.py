"""Creates alert destinations within the limit per bot."""

from django.utils.translation import gettext as _

from memories.exceptions import LimitExceededError
from memories.models import Bot
from reviews.models import Destination, DestinationService

MAX_DESTINATIONS = 10


def build_destination(bot: Bot, service: DestinationService) -> Destination:
    """Return an unsaved destination named after `service`.

    Raise LimitExceededError if `bot` already has `MAX_DESTINATIONS`.
    """
    if bot.destinations.count() >= MAX_DESTINATIONS:
        raise LimitExceededError(_("A bot has at most %(limit)d destinations.") % {"limit": MAX_DESTINATIONS})
    return Destination(bot=bot, service=service.value, name=str(service.label))
