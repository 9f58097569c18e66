"""Tests of invitations, roles and password resets."""

import html
import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from memories.bots import create_bot
from memories.exceptions import ConflictError
from reviews.accounts import invitations
from reviews.models import Membership, OneTimeLink, Operator, OperatorRole
from tests.support.chats import find_tables_containing
from tests.support.operators import PASSWORD, make_logged_in_client, make_operator

VIEWER, CURATOR, ADMIN = OperatorRole
NEW_PASSWORD = "a longer staple"
ACCOUNT_DATA = {"username": "lin", "password1": PASSWORD, "password2": PASSWORD}
RESET_DATA = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}


@pytest.fixture
def superuser(db):
    return Operator.objects.create_superuser("root", password=PASSWORD)


@pytest.fixture
def other_bot(db):
    return create_bot("other").bot


def extract_link(response):
    """Return the one-time link shown in the dialog of `response`."""
    return html.unescape(re.search(r"<pre>(.*?)</pre>", response.text)[1])


def get_membership_id(operator):
    """Return the id of the operator's oldest membership."""
    return operator.memberships.order_by("pk").first().pk


def can_log_in(name, password):
    return Client().post("/login/", {"username": name, "password": password}).status_code == 302


def test_invitation_creates_one_account_with_its_role(admin, bot):
    link = extract_link(admin.post("settings:invite", role=CURATOR, note="For Lin"))
    assert "For Lin" in admin.get_text("settings:operators")
    assert find_tables_containing(link.split("/")[-2]) == []

    assert Client().post(link, ACCOUNT_DATA | {"password2": "another"}).status_code == 422
    assert Client().post(link, ACCOUNT_DATA).url == "/b/shop/"
    lin = Operator.objects.get(username="lin")
    assert (lin.get_role(bot), lin.is_superuser) == (CURATOR, False)
    assert Client().post(link, ACCOUNT_DATA | {"username": "eve"}).status_code == 404


def test_concurrent_acceptance_of_an_invitation_creates_one_account(admin):
    admin.post("settings:invite", role=VIEWER)
    first, second = OneTimeLink.objects.get(), OneTimeLink.objects.get()
    invitations.accept_invitation(first, Operator(username="lin"))
    with pytest.raises(ConflictError):
        invitations.accept_invitation(second, Operator(username="eve"))
    assert not Operator.objects.filter(username="eve").exists()


def test_existing_account_joins_only_by_post_and_keeps_a_higher_role(admin, bot, other_bot):
    guest = make_operator(other_bot)
    link = extract_link(admin.post("settings:invite", role=VIEWER))
    assert make_logged_in_client(guest).get(link).status_code == 200 and guest.get_role(bot) is None
    make_logged_in_client(guest).post(link)
    assert guest.get_role(bot) == VIEWER

    admin.client.post(extract_link(admin.post("settings:invite", role=VIEWER)))
    assert admin.operator.get_role(bot) == ADMIN


@pytest.mark.parametrize("cause", ["expired", "revoked", "issuer demoted", "issuer deactivated"])
def test_invitation_is_invalidated(admin, cause):
    link = extract_link(admin.post("settings:invite", role=ADMIN))
    {
        "expired": lambda: OneTimeLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        "revoked": lambda: admin.post("settings:revoke-invitation", OneTimeLink.objects.get().pk),
        "issuer demoted": lambda: admin.operator.memberships.update(role=CURATOR),
        "issuer deactivated": lambda: Operator.objects.update(is_active=False),
    }[cause]()
    assert Client().post(link, ACCOUNT_DATA).status_code == 404


def test_invitation_and_reset_tokens_are_not_interchangeable(admin, curator):
    invitation = extract_link(admin.post("settings:invite", role=ADMIN))
    reset = invitations.create_password_reset_link(curator.operator, admin.operator)
    assert Client().get(invitation.replace("/join/", "/reset/")).status_code == 404
    assert Client().get(reset.replace("/reset/", "/join/")).status_code == 404


def test_role_change_or_removal_applies_to_the_next_request(admin, curator):
    admin.post("settings:set-role", get_membership_id(curator.operator), role=VIEWER)
    assert curator.post("conversations:cancel-set").status_code == 403
    admin.post("settings:remove-operator", get_membership_id(curator.operator))
    assert curator.get("overview").status_code == 404


def test_last_bot_admin_cannot_be_demoted_or_removed(admin, bot):
    assert admin.post("settings:set-role", get_membership_id(admin.operator), role=VIEWER).status_code == 409
    assert admin.post("settings:remove-operator", get_membership_id(admin.operator)).status_code == 409
    make_operator(bot, ADMIN, "successor")
    assert admin.post("settings:remove-operator", get_membership_id(admin.operator))["HX-Redirect"] == "/"


@pytest.mark.parametrize("flag", ["is_superuser", "is_active"])
def test_last_installation_admin_cannot_be_demoted_or_deactivated(superuser, curator, flag):
    client, demotion_data = make_logged_in_client(superuser), {flag: "false"}
    assert client.post(f"/accounts/{superuser.pk}/standing/", demotion_data).status_code == 409
    client.post(f"/accounts/{curator.operator.pk}/standing/", {"is_superuser": "true"})
    assert client.post(f"/accounts/{superuser.pk}/standing/", demotion_data).status_code == 302
    assert Operator.objects.get(is_superuser=True, is_active=True) == curator.operator


def test_a_deactivated_account_is_logged_out(superuser, curator):
    make_logged_in_client(superuser).post(
        f"/accounts/{curator.operator.pk}/standing/", {"is_active": "false"}
    )
    assert curator.get("overview").url.startswith("/login/")


def test_a_reset_link_works_once_and_ends_sessions_and_lockouts(admin, curator):
    name = curator.operator.username
    for _ in range(5):
        can_log_in(name, "wrong")
    earlier_link, link = (
        extract_link(admin.post("settings:reset-operator", get_membership_id(curator.operator)))
        for _ in range(2)
    )
    assert Client().get(earlier_link).status_code == 404

    assert Client().post(link, RESET_DATA).status_code == 302
    assert can_log_in(name, NEW_PASSWORD) and not can_log_in(name, PASSWORD)
    assert curator.get("overview").url.startswith("/login/")
    assert Client().post(link, RESET_DATA).status_code == 404


def test_bot_admin_cannot_reset_own_password_or_an_account_with_wider_access(
    admin, bot, other_bot, superuser
):
    shared = make_operator(bot, VIEWER, "shared")
    Membership.objects.create(operator=shared, bot=other_bot, role=ADMIN)
    Membership.objects.create(operator=admin.operator, bot=other_bot, role=CURATOR)
    Membership.objects.create(operator=superuser, bot=bot, role=VIEWER)
    for account in (shared, superuser, admin.operator):
        assert admin.post("settings:reset-operator", get_membership_id(account)).status_code == 403
    assert "Reset password" not in admin.get_text("settings:operators")
    assert "/reset/" in extract_link(make_logged_in_client(superuser).post(f"/accounts/{shared.pk}/reset/"))


def test_reset_link_is_invalidated_when_its_account_joins_another_bot(admin, curator, other_bot):
    link = extract_link(admin.post("settings:reset-operator", get_membership_id(curator.operator)))
    Membership.objects.create(operator=curator.operator, bot=other_bot, role=VIEWER)
    assert Client().post(link, RESET_DATA).status_code == 404


def test_reset_password_command_prints_a_valid_link(superuser):
    call_command("reset_password", "root", url="http://testserver/", stdout=(output := StringIO()))
    Client().post(output.getvalue().strip(), RESET_DATA)
    assert can_log_in("root", NEW_PASSWORD)
    with pytest.raises(CommandError, match="no operator"):
        call_command("reset_password", "nobody")


def test_password_change_requires_the_old_password_and_ends_other_sessions(viewer):
    other_session, link = (
        make_logged_in_client(viewer.operator),
        invitations.create_password_reset_link(viewer.operator),
    )
    assert viewer.client.post("/password/", RESET_DATA | {"old_password": "wrong"}).status_code == 422
    viewer.client.post("/password/", RESET_DATA | {"old_password": PASSWORD})

    assert can_log_in(viewer.operator.username, NEW_PASSWORD)
    assert viewer.get("overview").status_code == 200
    assert other_session.get("/b/shop/").url.startswith("/login/")
    assert Client().get(link).status_code == 404
