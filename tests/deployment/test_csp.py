"""Tests that each kind of response has the Content-Security-Policy header."""

import pytest
from django.test import Client

from reviews.models import OperatorRole
from tests.support.operators import make_operator

# The policy of release 0.1.2.
EXPECTED_POLICY = {
    "default-src": {"'self'"},
    "img-src": {"'self'", "data:"},
    "object-src": {"'none'"},
    "base-uri": {"'none'"},
    "form-action": {"'self'"},
    "frame-ancestors": {"'none'"},
}


def parse_policy(response):
    directives = map(str.split, response.headers["Content-Security-Policy"].split(";"))
    return {name: set(sources) for name, *sources in directives}


@pytest.fixture
def viewer_client(bot):
    client = Client(raise_request_exception=False)
    client.force_login(make_operator(bot, OperatorRole.VIEWER))
    return client


@pytest.mark.parametrize(("path", "status"), [("/login/", 200), ("/api/v1/docs", 200), ("/b/shop/", 302)])
def test_anonymous_response_has_the_policy(client, viewer_client, path, status):
    response = client.get(path)
    assert (response.status_code, parse_policy(response)) == (status, EXPECTED_POLICY)


@pytest.mark.parametrize(("path", "status"), [("/b/shop/", 200), ("/accounts/", 403), ("/missing/", 404)])
def test_authenticated_response_has_the_policy(viewer_client, path, status):
    response = viewer_client.get(path)
    assert (response.status_code, parse_policy(response)) == (status, EXPECTED_POLICY)


def test_csrf_failure_page_has_the_policy(db):
    response = Client(enforce_csrf_checks=True).post("/login/")
    assert (response.status_code, parse_policy(response)) == (403, EXPECTED_POLICY)


def test_server_error_page_has_the_policy(viewer_client, monkeypatch):
    def raise_error(*arguments, **options):
        raise RuntimeError("view failure")

    monkeypatch.setattr("django.contrib.auth.views.LogoutView.post", raise_error)
    response = viewer_client.post("/logout/")
    assert (response.status_code, parse_policy(response)) == (500, EXPECTED_POLICY)
