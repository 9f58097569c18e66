"""Changes roles and account flags, always leaving the installation with an admin."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memories.exceptions import ConflictError
from reviews.models import Membership, Operator, OperatorRole


def get_installation_admins() -> QuerySet[Operator]:
    """Return the active superusers, who are admins of every bot."""
    return Operator.objects.filter(is_superuser=True, is_active=True)


@transaction.atomic
def set_membership_role(membership: Membership, role: OperatorRole | None) -> None:
    """Set the role of `membership`, or delete it if `role` is None.

    Raise ConflictError if that would remove the bot's last admin and there is no installation admin.
    """
    memberships = Membership.objects.filter(bot=membership.bot_id)
    admins = memberships.filter(role=OperatorRole.ADMIN, operator__is_active=True)
    # Lock the rows, so that two admins who demote each other concurrently cannot both succeed.
    locked_admins = list(admins.order_by("pk").select_for_update(of=("self",)))
    if (
        locked_admins == [membership]
        and role != OperatorRole.ADMIN
        and not get_installation_admins().exists()
    ):
        raise ConflictError(_("This is the bot's only admin. Make someone else an admin first."))
    if role:
        memberships.filter(pk=membership.pk).update(role=role)
    else:
        memberships.filter(pk=membership.pk).delete()


@transaction.atomic
def set_account_flags(operator: Operator, **flags: bool) -> None:
    """Update `is_superuser`, `is_active` or both on `operator`.

    Raise ConflictError if that would remove the last installation admin.
    """
    locked_admins = list(get_installation_admins().order_by("pk").select_for_update(no_key=True))
    if locked_admins == [operator] and not all(flags.values()):
        raise ConflictError(_("This is the installation's only admin. Make someone else one first."))
    Operator.objects.filter(pk=operator.pk).update(**flags)


def get_manageable_accounts(admin: Operator) -> QuerySet[Operator]:
    """Return the active accounts whose password `admin` can reset without gaining access to anything new.

    For a superuser that is all of them. Otherwise it is the non-superusers who belong only to bots that
    `admin` administers.
    """
    accounts = Operator.objects.filter(is_active=True)
    if not admin.is_active:
        return accounts.none()
    if admin.is_superuser:
        return accounts
    administered_bots = admin.memberships.filter(role=OperatorRole.ADMIN).values("bot")
    administered_memberships = Membership.objects.filter(bot__in=administered_bots)
    other_memberships = Membership.objects.exclude(bot__in=administered_bots)
    accounts = accounts.filter(is_superuser=False, pk__in=administered_memberships.values("operator"))
    return accounts.exclude(pk__in=other_memberships.values("operator"))


def can_reset_password(admin: Operator, operator: Operator) -> bool:
    """Return True if `admin` may issue a password reset link for `operator`.

    Nobody may issue their own: without the current password, an unattended session could take over the account.
    """
    return operator != admin and get_manageable_accounts(admin).contains(operator)
