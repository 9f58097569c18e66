"""Dashboard accounts and their roles in bots."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from memories.models import Bot


class OperatorRole(models.IntegerChoices):
    """A role includes the permissions of every lower role."""

    VIEWER = 1, _("Viewer")
    CURATOR = 2, _("Curator")
    ADMIN = 3, _("Admin")


class Operator(AbstractUser):
    """A dashboard account. A superuser administers the installation and has the admin role in every bot."""

    def get_accessible_bots(self) -> QuerySet[Bot]:
        """Return every bot for a superuser, and otherwise the bots of which the operator is a member."""
        return Bot.objects.all() if self.is_superuser else Bot.objects.filter(memberships__operator=self)

    def get_role(self, bot: Bot) -> OperatorRole | None:
        """Return the operator's role in `bot`, or None without a membership."""
        if self.is_superuser:
            return OperatorRole.ADMIN
        membership = self.memberships.filter(bot=bot).first()
        return OperatorRole(membership.role) if membership else None


class Membership(models.Model):
    operator = models.ForeignKey(Operator, models.CASCADE, related_name="memberships", db_index=False)
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(_("role"), choices=OperatorRole)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["operator", "bot"], name="one_role_per_bot")]
