"""Single-use invitation and password reset links."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories.models import Bot
from reviews.models.operators import Operator, OperatorRole


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class OneTimeLinkQuerySet(models.QuerySet["OneTimeLink"]):
    def unexpired(self) -> OneTimeLinkQuerySet:
        return self.filter(expires_at__gt=timezone.now())

    def with_token(self, token: str) -> OneTimeLinkQuerySet:
        """Return the unexpired links whose stored hash is that of `token`."""
        return self.unexpired().filter(digest=_hash_token(token))

    def issue_token(self, lifetime: timedelta, **fields: Any) -> str:
        """Create a link with `fields` and return its token, of which only a hash is stored. Deletes expired links."""
        token, now = secrets.token_urlsafe(32), timezone.now()
        self.filter(expires_at__lte=now).delete()
        self.create(digest=_hash_token(token), expires_at=now + lifetime, **fields)
        return token


class OneTimeLink(models.Model):
    """An invitation to a role in `bot`, or a password reset for `operator`. Using it deletes it."""

    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    # Null for a link created by a management command.
    made_by = models.ForeignKey(Operator, models.CASCADE, null=True, related_name="+")

    bot = models.ForeignKey(Bot, models.CASCADE, null=True, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=OperatorRole, default=OperatorRole.VIEWER)
    note = models.CharField(max_length=100, blank=True)  # the intended recipient

    operator = models.ForeignKey(Operator, models.CASCADE, null=True, related_name="reset_links")

    objects = OneTimeLinkQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(bot=None) ^ Q(operator=None), name="link_invites_or_resets")
        ]
