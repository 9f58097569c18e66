"""Views with which admins manage a bot's operators and the installation's accounts."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reviews.accounts import invitations, roles
from reviews.accounts.forms import AccountFlagsForm, InvitationForm, RoleForm
from reviews.common.access import BotRequest, PageRequest, require_admin, require_superuser
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast, get_post_data, render_form, render_secret_dialog
from reviews.models import Membership, Operator, OperatorRole

MAX_INVITATIONS_SHOWN = 50


@require_admin
def list_operators(request: BotRequest) -> HttpResponse:
    """Render the bot's members, the installation admins and the unexpired invitations."""
    page = paginate_queryset(request, request.bot.memberships.select_related("operator"), order=("id",))
    manageable_accounts = roles.get_manageable_accounts(request.user).filter(memberships__in=page.rows)
    context = {
        "page": page,
        "roles": OperatorRole,
        "resettable_operator_ids": set(manageable_accounts.values_list("pk", flat=True)),
        "installation_admins": roles.get_installation_admins().order_by("username"),
        "invitations": request.bot.invitations.unexpired().order_by("-id")[:MAX_INVITATIONS_SHOWN],
    }
    return render(request, "accounts/operators.html", context)


@require_admin
def invite_operator(request: BotRequest) -> HttpResponse:
    """Handle the invitation form, and show the new link once in a dialog."""
    form = InvitationForm(get_post_data(request))
    if not form.is_valid():
        return render_form(request, "accounts/invite.html", form)
    path = invitations.create_invitation_link(request.bot, made_by=request.user, **form.cleaned_data)
    instructions = _("Send it to your colleague. It works once, within 7 days, for whoever opens it.")
    return render_secret_dialog(request, _("Invitation link"), request.build_absolute_uri(path), instructions)


@require_admin
@require_POST
def revoke_invitation(request: BotRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.bot.invitations, pk=pk).delete()
    add_toast(request, _("The invitation no longer works."))
    return redirect("settings:operators", request.bot.slug)


@require_admin
@require_POST
def change_operator_role(request: BotRequest, pk: int) -> HttpResponse:
    """Set the role of membership `pk` from the `role` field."""
    membership = get_object_or_404(request.bot.memberships, pk=pk)
    roles.set_membership_role(membership, validate_form(RoleForm(request.POST))["role"])
    add_toast(request, _("Role changed."))
    return _redirect_to_operator_list(request)


@require_admin
def remove_operator(request: BotRequest, pk: int) -> HttpResponse:
    """Render a confirmation dialog on GET, and delete membership `pk` on POST."""
    membership = get_object_or_404(request.bot.memberships, pk=pk)
    if request.method != "POST":
        return render(request, "accounts/remove_operator.html", {"operator": membership.operator})
    roles.set_membership_role(membership, None)
    add_toast(request, _("Removed from this bot."))
    return _redirect_to_operator_list(request)


def _redirect_to_operator_list(request: BotRequest) -> HttpResponse:
    """Redirect to the operator list, or to the home page if the requester is no longer an admin of the bot."""
    if request.user.get_role(request.bot) == OperatorRole.ADMIN:
        return redirect("settings:operators", request.bot.slug)
    return redirect("home")


@require_admin
@require_POST
def reset_member_password(request: BotRequest, pk: int) -> HttpResponse:
    """Issue a password reset link for the operator of membership `pk`."""
    return _issue_reset_link(request, get_object_or_404(request.bot.memberships, pk=pk).operator)


def _issue_reset_link(request: PageRequest, operator: Operator) -> HttpResponse:
    """Create a password reset link for `operator` and show it in a dialog. Raise PermissionDenied if not allowed."""
    if not roles.can_reset_password(request.user, operator):
        raise PermissionDenied
    link = request.build_absolute_uri(invitations.create_password_reset_link(operator, request.user))
    instructions = _(
        "Send it to %(name)s alone. It works once, within 24 hours, and logs in whoever opens it."
    )
    return render_secret_dialog(
        request, _("Password reset link"), link, instructions % {"name": operator.get_username()}
    )


@require_superuser
def list_accounts(request: PageRequest) -> HttpResponse:
    """Render one page of all operator accounts, with their memberships."""
    memberships = Prefetch("memberships", Membership.objects.select_related("bot").order_by("bot__slug"))
    page = paginate_queryset(request, Operator.objects.prefetch_related(memberships), order=("username",))
    return render(request, "accounts/list.html", {"page": page})


@require_superuser
@require_POST
def update_account_flags(request: PageRequest, pk: int) -> HttpResponse:
    """Update whichever of `is_superuser` and `is_active` were submitted for operator `pk`."""
    operator = get_object_or_404(Operator, pk=pk)
    flags = validate_form(AccountFlagsForm(request.POST))
    roles.set_account_flags(operator, **{name: value for name, value in flags.items() if value is not None})
    messages.success(request, _("Saved."))
    return redirect("home" if operator == request.user else "accounts")


@require_superuser
@require_POST
@never_cache
def reset_account_password(request: PageRequest, pk: int) -> HttpResponse:
    """Issue a password reset link for operator `pk`."""
    return _issue_reset_link(request, get_object_or_404(Operator, pk=pk))
