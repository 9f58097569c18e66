"""Dify connection settings, pull history and call status. These models store no user text."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.encryption import EncryptedTextField
from memories.models.bots import Bot
from memories.models.conversations import Conversation


class DifySource(models.Model):
    class Kind(models.TextChoices):
        DATABASE = "database", _("Dify's database")
        SERVICE = "service", _("Service API")

    class Schedule(models.IntegerChoices):
        OFTEN = 5, _("Every 5 minutes")
        HOURLY = 60, _("Every hour")
        DAILY = 1440, _("Once a day")
        NEVER = 0, _("Only on demand")

    bot = models.OneToOneField(Bot, models.CASCADE, related_name="dify_source")
    kind = models.CharField(max_length=10, choices=Kind)
    # A database has host, port, dbname, user, sslmode and app_id; the Service API has url.
    address = models.JSONField()
    secret = EncryptedTextField()  # the password, or the app's key
    # Confirms that the app has no WebApp users: a Service API call with such a user's id modifies Dify's
    # record of that user.
    api_only = models.BooleanField(default=False)
    every_minutes = models.PositiveSmallIntegerField(choices=Schedule, default=Schedule.OFTEN)

    # Start time of the last completed pull.
    pulled_at = models.DateTimeField(null=True)
    # Lower time bound of the next pull; earlier than `pulled_at` while an answer is still being generated.
    resume_at = models.DateTimeField(null=True)


class Pull(models.Model):
    class Problem(models.TextChoices):
        UNREACHABLE = "unreachable", _("Dify could not be reached. Check the address and the network.")
        BAD_LOGIN = "bad_login", _("Dify refused the password or key.")
        NO_DATABASE = "no_database", _("The server has no database of that name.")
        FORBIDDEN = "forbidden", _("This database user may not read Dify's tables.")
        API_OFF = "api_off", _("The app's API access is turned off in Dify.")
        NOT_DIFY = "not_dify", _("What answers there is not a Dify chat app of version 1.0 or later.")
        NO_APP = "no_app", _("Dify has no app with that id.")
        BUSY = "busy", _("Dify is too slow or is limiting requests. The next pull tries again.")
        KEY_CHANGED = "key_changed", _("The secret key has changed. Enter the password or key again.")
        CRASHED = "crashed", _("The pull hit an internal error; see the worker's log.")

    source = models.ForeignKey(DifySource, models.CASCADE, related_name="pulls")
    actor = models.CharField(max_length=200, blank=True)  # blank for a scheduled pull
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    problem = models.CharField(max_length=12, choices=Problem, blank=True)

    conversations = models.PositiveIntegerField(default=0)  # read
    turns = models.PositiveIntegerField(default=0)  # newly stored
    ratings = models.PositiveIntegerField(default=0)  # given, changed or withdrawn
    without_consent = models.PositiveIntegerField(default=0)  # turns
    unusable = models.PositiveIntegerField(default=0)  # invalid user id, other owner or over a limit
    unplaced = models.PositiveIntegerField(default=0)  # ratings that matched no stored reply

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source"], condition=Q(finished_at=None), name="one_pull_at_a_time"
            )
        ]


class PulledRating(models.Model):
    """A rating pulled from Dify. Dify deletes withdrawn ratings, so this row is needed to detect withdrawal."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    position = models.PositiveIntegerField()  # of the reply
    message_id = models.CharField(max_length=36)  # Dify's message id
    digest = models.BigIntegerField()  # of the rating and its comment
    rated_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conversation", "position"], name="rating_pulled_once")
        ]


class LastCall(models.Model):
    """The latest successful or failed API call of one type for a bot."""

    class Call(models.TextChoices):
        RECALL = "recall", _("Recall")
        TURN = "turn", _("Record a turn")
        KNOWLEDGE = "knowledge", _("External Knowledge")

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="last_calls", db_index=False)
    call = models.CharField(max_length=10, choices=Call)
    worked = models.BooleanField()
    problem = models.CharField(max_length=500, blank=True)  # a DropReason, or an error's message
    received_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "call", "worked"], name="last_call_once")]
