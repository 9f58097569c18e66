"""Requests every URL as each kind of caller that must be denied access to it."""

import socket

import pytest
from django.test import Client
from django.utils import timezone

from reviews.models import OperatorRole
from tests.access.rules import BOT_KEY_ROUTES, list_endpoints
from tests.access.seed_data import create_seed_data, dump_rows, record_writes_and_roll_back
from tests.support.operators import make_logged_in_client

VIEWER, CURATOR, ADMIN = OperatorRole
PAGE_RULES, API_RULES = ("role", "superuser", "operator"), ("bot key", "admin key")
UNAUTHENTICATED_STATUSES = {401, 403}  # the Dify endpoint returns 403, as Dify requires
ID_FIELDS = (
    "id ids pk memory memories item items user run change revision into other older newer conversation"
)
# Excludes the tables that any request may write to.
DATA_TABLES_PATTERN = "^(?!django_session|axes_|procrastinate_(events|periodic))"
SETTINGS_TABLES_PATTERN = "^(memories_(bot|apikey)|reviews_(operator|membership|onetimelink))$"


@pytest.fixture(autouse=True)
def block_network(chat_model, monkeypatch):
    """Allow connections only to the scripted chat model, because these tests trigger every action."""
    allowed_address, getaddrinfo = chat_model.http.server_address, socket.getaddrinfo

    def resolve_allowed_address(host, port, *arguments, **options):
        if (host, port) != allowed_address:
            raise OSError("Network access is blocked in this test.")
        return getaddrinfo(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_allowed_address)


@pytest.fixture
def other_seed(db, chat_model):
    return create_seed_data("other", "zanzibar", chat_model)


@pytest.fixture
def own_seed(db, chat_model):
    return create_seed_data("own", "quokka", chat_model)


def make_key_client(key):
    return Client(headers={"Authorization": f"Bearer {key}"})


def make_request_fields(seed_data):
    """Return request fields that would make most views act on the rows of `seed_data`."""
    texts = {"text": "changed", "name": "changed", "query": "bees", "question": "bees", "reason": "test"}
    ids = dict.fromkeys(ID_FIELDS.split(), seed_data.ids[0])
    options = {"version": 2, "role": 3, "scope": "admin", "allow_review": "false"}
    return ids | seed_data.external_ids | texts | options


def send_requests(client, endpoint, path, fields):
    """Request `path` with each of `endpoint`'s methods. Return `{method: (status, body and headers)}`."""
    responses = {}
    for method in endpoint.methods:
        options = {"content_type": "application/json"} if endpoint.api_view and method != "get" else {}
        data = {} if endpoint.api_view and method == "get" else fields  # the API rejects unknown filters
        response = getattr(client, method)(path, data, **options)
        content = b"".join(response.streaming_content) if response.streaming else response.content
        responses[method] = response.status_code, content.decode(errors="replace") + str(response.headers)
    return responses


def assert_access_denied(client, endpoints, seed_data, expected_statuses):
    """Assert that each endpoint returns an expected status, leaks no text of `seed_data`, and changes no row."""
    rows_before = dump_rows(table_pattern=DATA_TABLES_PATTERN)
    for endpoint in endpoints:
        responses = send_requests(
            client, endpoint, endpoint.build_path(seed_data), make_request_fields(seed_data)
        )
        for method, (status, text) in responses.items():
            assert status in expected_statuses, (method, endpoint.route)
            assert seed_data.secret not in text, (method, endpoint.route)
    assert dump_rows(table_pattern=DATA_TABLES_PATTERN) == rows_before


def test_every_url_has_an_access_rule():
    assert [endpoint.route for endpoint in list_endpoints() if endpoint.rule is None] == []


def test_curation_endpoints_require_the_admin_key_and_settings_pages_the_admin_role():
    curation_routes = {
        endpoint.route
        for endpoint in list_endpoints("bot key")
        if endpoint.api_view.__module__.startswith("reviews.")
    }
    assert curation_routes <= BOT_KEY_ROUTES
    settings_pages = [endpoint for endpoint in list_endpoints("role") if "/settings/" in endpoint.route]
    assert [endpoint.route for endpoint in settings_pages if endpoint.role != ADMIN] == []


def test_authorized_caller_reaches_every_view(own_seed):
    """Without this, a 404 for another caller proves nothing. On failure, add the row in `create_seed_data`."""
    clients = {
        "role": make_logged_in_client(own_seed.operators[ADMIN]),
        "admin key": make_key_client(own_seed.keys["admin"]),
        "bot key": make_key_client(own_seed.keys["bot"]),
    }
    fields = make_request_fields(own_seed) | {"allow_review": "true"}

    def is_reachable(endpoint, ids):
        client = clients[endpoint.rule]
        client.raise_request_exception = False  # a generated row may be invalid for its page
        with record_writes_and_roll_back():
            responses = send_requests(client, endpoint, endpoint.build_path(own_seed, ids), fields)
        return any(status not in (401, 403, 404, 405) for status, _ in responses.values())

    unreachable_routes = [
        endpoint.route
        for endpoint in list_endpoints(*clients)
        if not any(is_reachable(endpoint, ids) for ids in endpoint.get_id_combinations(own_seed.ids))
    ]
    assert unreachable_routes == []


def test_anonymous_requests_are_redirected_to_login_or_require_a_key(other_seed):
    for endpoint in list_endpoints(*PAGE_RULES):
        assert Client().get(endpoint.build_path(other_seed)).url.startswith("/login/"), endpoint.route
    assert_access_denied(Client(), list_endpoints(*PAGE_RULES), other_seed, {302})
    assert_access_denied(Client(), list_endpoints(*API_RULES), other_seed, UNAUTHENTICATED_STATUSES)
    for endpoint in list_endpoints("public"):
        for _status, text in send_requests(Client(), endpoint, endpoint.build_path(other_seed), {}).values():
            assert other_seed.secret not in text, endpoint.route


def test_session_does_not_authenticate_the_api_nor_a_key_the_pages(own_seed):
    session_client = make_logged_in_client(own_seed.operators[ADMIN])
    assert_access_denied(session_client, list_endpoints(*API_RULES), own_seed, UNAUTHENTICATED_STATUSES)
    assert_access_denied(
        make_key_client(own_seed.keys["admin"]), list_endpoints(*PAGE_RULES), own_seed, {302}
    )


def test_bot_key_is_denied_admin_endpoints_and_revoked_key_all_endpoints(own_seed):
    assert_access_denied(make_key_client(own_seed.keys["bot"]), list_endpoints("admin key"), own_seed, {403})
    own_seed.bot.keys.update(revoked_at=timezone.now())
    revoked_client = make_key_client(own_seed.keys["admin"])
    assert_access_denied(revoked_client, list_endpoints(*API_RULES), own_seed, UNAUTHENTICATED_STATUSES)


@pytest.mark.parametrize("role", OperatorRole)
def test_pages_that_require_a_higher_role_are_forbidden(own_seed, role):
    endpoints = [
        endpoint
        for endpoint in list_endpoints("role", "superuser")
        if endpoint.rule == "superuser" or endpoint.role > role
    ]
    assert_access_denied(make_logged_in_client(own_seed.operators[role]), endpoints, own_seed, {403})


@pytest.mark.parametrize(
    ("role", "protected_tables"),
    [(VIEWER, f"^memories_(?!tokenuse)|{SETTINGS_TABLES_PATTERN}"), (CURATOR, SETTINGS_TABLES_PATTERN)],
    ids=["viewer", "curator"],
)
def test_viewer_changes_no_memory_and_curator_no_setting(own_seed, role, protected_tables):
    client = make_logged_in_client(own_seed.operators[role])
    client.raise_request_exception = False
    rows_before = dump_rows(table_pattern=protected_tables)
    for endpoint in list_endpoints("role"):
        if endpoint.role <= role:
            with record_writes_and_roll_back() as writes:
                send_requests(client, endpoint, endpoint.build_path(own_seed), make_request_fields(own_seed))
                assert not writes or dump_rows(table_pattern=protected_tables) == rows_before, endpoint.route


def test_another_bots_pages_are_not_found_for_an_admin(own_seed, other_seed):
    client = make_logged_in_client(own_seed.operators[ADMIN])
    assert_access_denied(client, list_endpoints("role"), other_seed, {404})


@pytest.mark.parametrize("caller", ["admin", "admin key", "bot key"])
def test_another_bots_ids_are_inaccessible_through_the_callers_bot(other_seed, own_seed, caller):
    # `other_seed` is created first, so that rows inserted by the requests get ids in the range of `own_seed`.
    if caller == "admin":
        client, endpoints = (
            make_logged_in_client(own_seed.operators[ADMIN]),
            list_endpoints("role", "operator"),
        )
    else:
        client, endpoints = (
            make_key_client(own_seed.keys[caller.removesuffix(" key")]),
            list_endpoints(caller),
        )
    client.raise_request_exception = False
    rows_before, fields = dump_rows(other_seed), make_request_fields(other_seed)
    for endpoint in endpoints:
        with record_writes_and_roll_back() as writes:
            for ids in endpoint.get_id_combinations([own_seed.ids[0], *other_seed.ids]):
                path = endpoint.build_path(other_seed, ids, slug=own_seed.bot.slug)
                for method, (status, text) in send_requests(client, endpoint, path, fields).items():
                    assert other_seed.secret not in text, (method, endpoint.route)
                    assert 400 <= status < 500 or set(ids).isdisjoint(other_seed.ids), (
                        method,
                        endpoint.route,
                    )
            assert not writes or dump_rows(other_seed) == rows_before, endpoint.route
