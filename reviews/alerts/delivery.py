"""Creates, sends and retries the deliveries of alerts and weekly digests."""

from datetime import datetime, time, timedelta

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from memories.db.connections import release_connection
from memories.models import Bot
from memories.text.normalization import collapse_whitespace, strip_invalid_characters
from reviews.alerts import notifiers
from reviews.alerts.incidents import describe_incident, update_incidents
from reviews.analytics.digest import build_weekly_digest, get_week_containing
from reviews.models import Delivery, Destination

RETRY_DELAYS_MINUTES = (2, 15, 60)
DIGEST_SEND_TIME = time(9)  # on Mondays, in the bot's time zone
# Chat services limit the length of a message.
MAX_DIGEST_MESSAGE_CARDS = 10  # per section
MAX_DIGEST_LINE_CHARACTERS = 160
MAX_ERROR_CHARACTERS = 300
ALERT_RETENTION = timedelta(days=90)


def send_bot_alerts(bot: Bot) -> None:
    """Evaluate the alert conditions of `bot`, and send the alerts and weekly digests that are due.

    Each subscribed destination (chat, email or webhook) gets one message per incident and per digest. Records
    older than `ALERT_RETENTION` are deleted.
    """
    now = timezone.now()
    destinations, incidents = list(bot.destinations.all()), update_incidents(bot)
    new_deliveries = [
        Delivery(destination=destination, incident=incident, due_at=now)
        for destination in destinations
        for incident in incidents
        if destination.sends_alerts
    ]
    week = get_week_containing(bot, bot.get_local_date())
    digest_due_at = datetime.combine(week.first, DIGEST_SEND_TIME, bot.zone)
    new_deliveries += [
        Delivery(destination=destination, week=week.previous.first, due_at=now)
        for destination in destinations
        if destination.sends_digest and destination.updated_at <= digest_due_at <= now
    ]
    Delivery.objects.bulk_create(new_deliveries, ignore_conflicts=True)
    deliveries = Delivery.objects.filter(destination__bot=bot)
    for delivery in (
        deliveries.filter(due_at__lte=now).select_related("destination__bot", "incident").order_by("pk")
    ):
        attempt_delivery(delivery)
    bot.incidents.filter(closed_at__lt=now - ALERT_RETENTION).delete()
    deliveries.filter(incident=None, created_at__lt=now - ALERT_RETENTION).delete()


def send_test_message(destination: Destination) -> Delivery:
    """Send a test message to `destination`, without retries, and return the delivery with its outcome."""
    delivery = Delivery.objects.create(destination=destination)
    attempt_delivery(delivery)
    return delivery


def attempt_delivery(delivery: Delivery) -> None:
    """Send `delivery` once and record the outcome on the instance and in its row.

    A failed scheduled delivery is rescheduled by `RETRY_DELAYS_MINUTES`. One that is no longer needed is
    cancelled.
    """
    delivery_queryset = Delivery.objects.filter(pk=delivery.pk)
    if not _is_delivery_still_needed(delivery):
        delivery_queryset.update(due_at=None)
        return
    with translation.override("zh-hans" if delivery.destination.bot.language == "zh" else "en"):
        title, body = _build_delivery_message(delivery)
        release_connection()
        try:
            notifiers.send_notification(delivery.destination, title, body)
        except notifiers.DeliveryError as error:
            can_retry = delivery.due_at and delivery.attempts < len(RETRY_DELAYS_MINUTES)
            delivery.due_at = (
                timezone.now() + timedelta(minutes=RETRY_DELAYS_MINUTES[delivery.attempts])
                if can_retry
                else None
            )
            delivery.error = collapse_whitespace(strip_invalid_characters(str(error)))[:MAX_ERROR_CHARACTERS]
        else:
            delivery.due_at, delivery.sent_at, delivery.error = None, timezone.now(), ""
    delivery_queryset.update(
        attempts=delivery.attempts + 1, due_at=delivery.due_at, sent_at=delivery.sent_at, error=delivery.error
    )


def _is_delivery_still_needed(delivery: Delivery) -> bool:
    """Return False if the incident has closed or the destination has unsubscribed from this kind of message."""
    if delivery.incident:
        return delivery.destination.sends_alerts and delivery.incident.closed_at is None
    return delivery.destination.sends_digest or not delivery.week


def _build_delivery_message(delivery: Delivery) -> tuple[str, str]:
    """Return (title, body) of the digest, alert or test message, in the active language."""
    bot = delivery.destination.bot
    # Every title starts with "Hindsight", so that it can be the keyword that DingTalk and Feishu robots require.
    if delivery.week:
        digest = build_weekly_digest(bot, get_week_containing(bot, delivery.week), MAX_DIGEST_MESSAGE_CARDS)
        lines = (
            line if len(line) <= MAX_DIGEST_LINE_CHARACTERS else f"{line[:MAX_DIGEST_LINE_CHARACTERS]}…"
            for line in digest.render_lines()
        )
        return f"Hindsight: {digest.title}", "\n".join(lines)
    title = f"Hindsight: {collapse_whitespace(bot.name)}"
    if delivery.incident:
        return f"{title} – {delivery.incident.get_kind_display()}", describe_incident(delivery.incident)
    return f"{title} – {_('Test message')}", _("Alerts for this bot will arrive here.")
