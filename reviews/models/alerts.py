"""Alert settings, destinations, incidents and deliveries."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.encryption import EncryptedTextField
from memories.models import Bot


class DestinationService(models.TextChoices):
    DINGTALK = "dingtalk", _("DingTalk")
    FEISHU = "feishu", _("Feishu or Lark")
    WECOM = "wecom", _("WeCom")
    SLACK = "slack", "Slack"
    MAIL = "mail", _("Email")
    WEBHOOK = "webhook", "Webhook"


class AlertRules(models.Model):
    """A bot's alert thresholds. A bot without a row uses the field defaults."""

    bot = models.OneToOneField(Bot, models.CASCADE, related_name="alert_rules")
    backlog_days = models.PositiveSmallIntegerField(
        _("days a memory may wait for review"),
        default=7,
        validators=[MinValueValidator(1), MaxValueValidator(365)],
    )


class Destination(models.Model):
    """A webhook or email recipient list that receives alerts or the weekly digest."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="destinations")
    name = models.CharField(_("name"), max_length=100)
    service = models.CharField(_("service"), max_length=10, choices=DestinationService)
    address = EncryptedTextField()  # encrypted, because a webhook URL is a credential
    secret = EncryptedTextField(blank=True)
    recipients = models.CharField(max_length=1000, blank=True)  # email addresses
    sends_alerts = models.BooleanField(_("send alerts"), default=True)
    sends_digest = models.BooleanField(_("send the weekly digest"), default=False)
    updated_at = models.DateTimeField(auto_now=True)


class Incident(models.Model):
    """A period in which an alert condition holds. Each destination is notified once per incident."""

    class Kind(models.TextChoices):
        FAILURES = "failures", _("Three reflections failed in a row")
        BUDGET = "budget", _("The daily token budget is reached")
        BACKLOG = "backlog", _("The review backlog is too old")
        TRANSCRIPT = "transcript", _("A transcript whose reflection failed will be dropped")

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="incidents")
    kind = models.CharField(max_length=10, choices=Kind)
    opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["bot", "kind"], condition=Q(closed_at=None), name="incident_open_once"
            )
        ]


class Delivery(models.Model):
    """One message to one destination: an `incident`, the digest of a `week`, or a test. Stores no text."""

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="deliveries", db_index=False)
    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="deliveries")
    week = models.DateField(null=True)  # the Monday of the digest's week
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True)  # of the next attempt; null after success or the last attempt
    sent_at = models.DateTimeField(null=True)
    error = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [
            models.UniqueConstraint(fields=["destination", "incident"], name="incident_announced_once"),
            models.UniqueConstraint(fields=["destination", "week"], name="digest_sent_once"),
        ]
