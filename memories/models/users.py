"""End users, their consent, and text-free records of erasures and dropped data."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.bots import Bot


class Consent(models.TextChoices):
    UNDECIDED = "undecided", _("Not decided")
    GRANTED = "granted", _("Granted")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class DropReason(models.TextChoices):
    NO_CONSENT = "no_consent", _("No consent")
    WITHDRAWN = "withdrawn", _("Consent withdrawn")
    ERASED = "erased", _("User erased")


class EndUser(models.Model):
    """A user of a bot. `external_id` is the caller's `user_id`."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="users", db_index=False)
    external_id = models.CharField(max_length=255)
    consent = models.CharField(max_length=10, choices=Consent, default=Consent.UNDECIDED)
    # Set when a user is recreated after an erasure. Data dated at or before it is rejected.
    erased_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    last_seen_at = models.DateTimeField(default=timezone.now)
    # Keyed hashes of the secrets that are masked in all of the user's conversations; see `capture.masking`.
    secret_digests = models.JSONField(default=list, db_default=[])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "external_id"], name="user_unique_in_bot")]
        indexes = [
            models.Index(fields=["bot", "-last_seen_at", "-id"], name="user_recent"),
            models.Index(fields=["id"], condition=models.Q(consent=Consent.WITHDRAWN), name="user_withdrawn"),
        ]

    @property
    def allow_review(self) -> bool:
        """Return whether consent is granted."""
        return self.consent == Consent.GRANTED


class ConsentEvent(models.Model):
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="consent_events")
    consent = models.CharField(max_length=10, choices=Consent)
    actor = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)


class Erasure(models.Model):
    """The receipt of an erasure. `digest` is a keyed hash of the user's external id."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="erasures", db_index=False)
    digest = models.BigIntegerField()
    actor = models.CharField(max_length=200)
    counts = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["bot", "digest"], name="erasure_by_digest")]


class ExcludedConversation(models.Model):
    """A conversation that must not be stored. `digest` is a keyed hash of its external id."""

    # Consent was granted after the exclusion. New turns from the bot are stored, but pulls and imports are
    # still dropped, because they may contain the earlier turns.
    REOPENED = "reopened"

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+", db_index=False)
    digest = models.BigIntegerField()
    reason = models.CharField(max_length=10, choices=[*DropReason.choices, (REOPENED, REOPENED)])

    class Meta:
        db_table = "memories_keptout"
        constraints = [models.UniqueConstraint(fields=["bot", "digest"], name="kept_out_once")]


class DroppedTurns(models.Model):
    """The number of turns dropped per day and reason, which the dashboard shows to explain missing data."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="dropped_turns", db_index=False)
    day = models.DateField()  # in the bot's time zone
    reason = models.CharField(max_length=10, choices=DropReason)
    count = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "day", "reason"], name="dropped_once_a_day")]
