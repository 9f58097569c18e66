"""Tests of first-admin setup, login and bot creation."""

import re

import pytest

from memories.bots import create_bot
from memories.models import ApiKey, Bot
from reviews.accounts.setup import get_setup_path, save_first_admin
from reviews.models import Operator
from tests.support.dashboard import DashboardClient, get_htmx_events
from tests.support.operators import PASSWORD, make_logged_in_client, make_operator

pytestmark = pytest.mark.django_db

ACCOUNT_DATA = {"username": "mei", "password1": PASSWORD, "password2": PASSWORD}


def test_setup_link_creates_one_admin_and_is_then_invalid(client):
    link = get_setup_path()
    assert client.post(link, ACCOUNT_DATA, follow=True).request["PATH_INFO"] == "/bots/new/"
    assert Operator.objects.get().is_superuser

    assert get_setup_path() is None
    assert client.post(link, ACCOUNT_DATA | {"username": "eve"}).status_code == 404
    assert not save_first_admin(Operator(username="late"))
    assert Operator.objects.count() == 1


def test_invalid_setup_token_or_weak_password_creates_no_operator(client):
    assert client.post("/setup/猜的/", ACCOUNT_DATA).status_code == 404
    weak_password_response = client.post(
        get_setup_path(), ACCOUNT_DATA | {"password1": "password", "password2": "password"}
    )
    assert "too common" in weak_password_response.text
    assert not Operator.objects.exists()


def test_login_is_locked_after_five_failures(client, bot):
    make_operator(bot, name="mei")
    for _ in range(5):
        client.post("/login/", {"username": "mei", "password": "wrong"})
    response = client.post("/login/", {"username": "mei", "password": PASSWORD})
    assert response.status_code == 429
    assert "Too many failed logins" in response.text


def test_logging_out_ends_the_session(curator):
    curator.client.post("/logout/")
    assert curator.get("users:list").url.startswith("/login/")


def test_unauthenticated_htmx_request_gets_a_login_url_that_returns_to_its_page(client, bot):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/b/shop/cards/?status=pending"}
    response = client.post("/b/shop/memories/1/approve/", headers=headers)
    assert response.status_code == 401
    assert (
        get_htmx_events(response)["login-expired"]["url"] == "/login/?next=/b/shop/cards/%3Fstatus%3Dpending"
    )


def test_new_bot_response_shows_valid_keys_and_is_not_cached():
    client = make_logged_in_client(Operator.objects.create_superuser("root"))
    form_data = {"name": "小店", "slug": "xiaodian", "time_zone": "Asia/Shanghai"}
    response = client.post("/bots/new/", form_data)

    keys = dict.fromkeys(re.findall(r"hs_\w+_[\w-]{40,}", response.text))
    assert [ApiKey.objects.find_by_secret(key).scope for key in keys] == ["bot", "admin"]
    assert "no-store" in response["Cache-Control"]
    assert "already exists" in client.post("/bots/new/", form_data).text


def test_only_a_superuser_creates_bots(admin):
    assert admin.client.post("/bots/new/", {"name": "x", "slug": "x", "time_zone": "UTC"}).status_code == 403
    assert Bot.objects.count() == 1


def test_bot_without_a_membership_is_not_found(admin):
    other_bot = create_bot("other", "Secret project").bot
    assert DashboardClient(admin.operator, other_bot).get("users:list").status_code == 404
    assert "Secret project" not in admin.get_text("users:list")
