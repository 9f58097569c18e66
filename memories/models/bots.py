"""Bots, their settings and their API keys."""

import hashlib
import hmac
import secrets
import zoneinfo
from datetime import date

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.db.prepared import build_instance, fetch_rows, get_column_list_sql


def new_hash_key() -> str:
    """Return a random default for `Bot.hash_key`. Migrations refer to this function by name."""
    return secrets.token_hex(32)


def validate_time_zone(name: str) -> None:
    """Raise ValidationError unless `name` is an IANA time zone name."""
    if name not in zoneinfo.available_timezones():
        raise ValidationError(_("Give a time zone by name, such as Asia/Shanghai."))


def split_setting_lines(value: str) -> list[str]:
    """Return the distinct non-blank lines of `value` in order, with whitespace collapsed."""
    return list(dict.fromkeys(" ".join(line.split()) for line in value.splitlines() if line.strip()))


class Bot(models.Model):
    class Language(models.TextChoices):
        ENGLISH = "en", "English"
        CHINESE = "zh", "简体中文"

    class CardSensitivity(models.TextChoices):
        LOW = "low", _("Low: only close matches")
        NORMAL = "normal", _("Normal")
        HIGH = "high", _("High: loose matches too")

    slug = models.SlugField(_("short name"), unique=True)
    name = models.CharField(_("name"), max_length=100)
    # Blank: the memory block uses the language of its memories.
    language = models.CharField(_("language"), max_length=2, choices=Language, blank=True)
    time_zone = models.CharField(
        _("time zone"), max_length=64, default="UTC", validators=[validate_time_zone]
    )
    created_at = models.DateTimeField(auto_now_add=True)
    # Stored rather than derived from SECRET_KEY, so that rotating that key does not invalidate erasures.
    hash_key = models.CharField(max_length=64, default=new_hash_key, editable=False)

    serve_threshold = models.FloatField(
        _("confidence needed to serve"), default=0.7, validators=[MinValueValidator(0), MaxValueValidator(1)]
    )
    serve_weak_hints = models.BooleanField(_("serve low-confidence facts as weak hints"), default=False)
    cards_need_approval = models.BooleanField(_("experience cards need approval"), default=True)
    card_sensitivity = models.CharField(
        _("card sensitivity"), max_length=6, choices=CardSensitivity, default=CardSensitivity.NORMAL
    )
    block_tokens = models.PositiveIntegerField(
        _("memory block size in tokens"),
        default=800,
        validators=[MinValueValidator(100), MaxValueValidator(32_000)],
    )

    audit_percent = models.PositiveSmallIntegerField(
        _("share of conversations audited (%)"), default=20, validators=[MaxValueValidator(100)]
    )
    # Null: idle conversations wait for the nightly batch.
    idle_minutes = models.PositiveSmallIntegerField(
        _("minutes until idle"), default=30, null=True, blank=True
    )
    min_user_messages = models.PositiveSmallIntegerField(_("minimum user messages"), default=1)
    daily_token_budget = models.PositiveIntegerField(_("daily token budget"), null=True, blank=True)
    transcript_days = models.PositiveSmallIntegerField(_("days to keep a reflected transcript"), default=30)
    policy_text = models.TextField(_("policy text"), blank=True, validators=[MaxLengthValidator(20_000)])
    # One topic on each line. Reflection stores nothing about them.
    blocked_topics = models.TextField(_("blocked topics"), blank=True, validators=[MaxLengthValidator(1_000)])
    # The business's own contact details, one on each line. An experience card may contain them.
    allowed_contacts = models.TextField(
        _("allowed contact details"), blank=True, validators=[MaxLengthValidator(2_000)]
    )
    guidance = models.TextField(
        _("guidance for reflection"), blank=True, validators=[MaxLengthValidator(2_000)]
    )

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> zoneinfo.ZoneInfo:
        """Return the bot's time zone."""
        return zoneinfo.ZoneInfo(self.time_zone)

    @property
    def blocked_topic_list(self) -> list[str]:
        """Return the distinct lines of `blocked_topics`, the subjects that must not be remembered."""
        return split_setting_lines(self.blocked_topics)

    def get_local_date(self) -> date:
        """Return the current date in the bot's time zone."""
        return timezone.localdate(timezone=self.zone)

    def compute_digest(self, purpose: str, value: str) -> int:
        """Return a signed 64-bit HMAC of `value` under `hash_key`, which identifies it after its text is deleted.

        `purpose` separates the digests of different kinds of value.
        """
        signature = hmac.digest(self.hash_key.encode(), f"{purpose}:{value}".encode(), "sha256")
        return int.from_bytes(signature[:8], signed=True)


def _hash_api_key(secret: str) -> str:
    """Return the hexadecimal SHA-256 of `secret`."""
    # A key is 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiKeyQuerySet(models.QuerySet["ApiKey"]):
    def unrevoked(self) -> ApiKeyQuerySet:
        return self.filter(revoked_at=None)

    def find_by_secret(self, secret: str) -> ApiKey | None:
        """Return the unrevoked key for `secret`, with its bot loaded in the same query, or None."""
        statement = (
            f"SELECT {get_column_list_sql(ApiKey)}, {get_column_list_sql(Bot)} FROM memories_apikey "
            "JOIN memories_bot ON memories_bot.id = bot_id WHERE digest = %s AND revoked_at IS NULL"
        )
        key_column_count = len(ApiKey._meta.concrete_fields)
        for row in fetch_rows(statement, _hash_api_key(secret)):
            key = build_instance(ApiKey, row[:key_column_count])
            key.bot = build_instance(Bot, row[key_column_count:])
            return key
        return None

    def issue_key(self, bot: Bot, scope: str, name: str = "") -> tuple[ApiKey, str]:
        """Create a key with `scope` for `bot`, and return it with its secret. Only the secret's hash is stored."""
        secret = f"hs_{scope}_{secrets.token_urlsafe(32)}"
        hint = f"hs_{scope}_…{secret[-4:]}"
        return self.create(bot=bot, scope=scope, name=name, hint=hint, digest=_hash_api_key(secret)), secret


class ApiKey(models.Model):
    class Scope(models.TextChoices):
        BOT = "bot", _("Bot key")
        ADMIN = "admin", _("Admin key")

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="keys")
    scope = models.CharField(max_length=5, choices=Scope)
    name = models.CharField(_("name"), max_length=100, blank=True)
    hint = models.CharField(max_length=20)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)  # updated at most once a minute
    revoked_at = models.DateTimeField(null=True)

    objects = ApiKeyQuerySet.as_manager()

    def __str__(self) -> str:
        return self.hint
