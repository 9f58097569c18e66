"""One-time links for invitations and password resets. No email is sent: an admin passes the link on."""

from datetime import timedelta

from axes.utils import reset as reset_failed_logins
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from memories.exceptions import ConflictError
from memories.models import Bot
from reviews.accounts.roles import get_manageable_accounts
from reviews.models import Membership, OneTimeLink, Operator, OperatorRole

INVITATION_LIFETIME = timedelta(days=7)
PASSWORD_RESET_LIFETIME = timedelta(hours=24)


def create_invitation_link(bot: Bot, role: int, note: str, made_by: Operator) -> str:
    """Return the path of a one-time link that grants `role` in `bot` and expires after `INVITATION_LIFETIME`."""
    token = OneTimeLink.objects.issue_token(
        INVITATION_LIFETIME, bot=bot, role=role, note=note, made_by=made_by
    )
    return reverse("join", args=[token])


@transaction.atomic
def create_password_reset_link(operator: Operator, made_by: Operator | None = None) -> str:
    """Revoke the reset links of `operator` and return the path of a new one.

    `made_by` is None for a link issued by the management command.
    """
    operator.reset_links.all().delete()
    return reverse(
        "reset",
        args=[OneTimeLink.objects.issue_token(PASSWORD_RESET_LIFETIME, operator=operator, made_by=made_by)],
    )


def find_invitation(token: str) -> OneTimeLink | None:
    """Return the unexpired invitation for `token`, or None unless its issuer is still an active admin of the bot.

    The issuer's permission is checked on use, because roles can change after a link is issued.
    """
    link = OneTimeLink.objects.with_token(token).filter(made_by__is_active=True).first()
    if link and link.bot and link.made_by and link.made_by.get_role(link.bot) == OperatorRole.ADMIN:
        return link
    return None


def find_password_reset_link(token: str) -> OneTimeLink | None:
    """Return the unexpired reset link for `token`, or None.

    The account must be active, and the issuer, if any, must still be allowed to manage it.
    """
    link = OneTimeLink.objects.with_token(token).filter(operator__is_active=True).first()
    if link and link.made_by and not get_manageable_accounts(link.made_by).filter(reset_links=link).exists():
        return None
    return link


@transaction.atomic
def accept_invitation(invitation: OneTimeLink, operator: Operator) -> None:
    """Consume `invitation` and grant its role to `operator`, which is saved if it is new.

    An existing higher role is kept. Raise ConflictError if the invitation has already been used.
    """
    _consume_link(invitation)
    if operator.pk is None:
        operator.save()
    role = invitation.role
    membership, _is_created = Membership.objects.get_or_create(
        {"role": role}, operator=operator, bot=invitation.bot
    )
    Membership.objects.filter(pk=membership.pk, role__lt=role).update(role=role)


@transaction.atomic
def save_password(operator: Operator, link: OneTimeLink | None = None) -> None:
    """Save the password already set on `operator`, and clear their reset links and login lockouts.

    The new password hash invalidates their existing sessions. Raise ConflictError if `link` has already been
    used.
    """
    if link:
        _consume_link(link)
    operator.save(update_fields=["password"])
    operator.reset_links.all().delete()
    reset_failed_logins(username=operator.get_username())


def _consume_link(link: OneTimeLink) -> None:
    """Delete `link`. Raise ConflictError if a concurrent request deleted it first."""
    deleted_count, _counts_by_model = OneTimeLink.objects.filter(pk=link.pk).delete()
    if not deleted_count:
        raise ConflictError(_("Somebody has just used this link. Ask an admin for a new one."))
