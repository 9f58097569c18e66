"""Tests of the Connect page's tabs, downloads and Dify source forms."""

import re

import pytest
import yaml

from memories.models import DifySource, Pull
from reviews.connect.address import get_reachability_warnings
from reviews.connect.chatflow import build_chatflow_dsl
from tests.support.chats import find_tables_containing
from tests.support.dify.pulls import pull_and_reflect
from tests.support.dify.service_server import API_KEY
from tests.support.dify.tables import APP_ID, OTHER_APP_ID, PASSWORD
from tests.support.factories import make_card, reload_row
from tests.support.jobs import run_queued_jobs


def strip_uuids(dsl):
    return re.sub(r"id: [\da-f-]{36}", "", dsl)


def test_the_chatflow_downloads_with_the_address_filled_in(viewer, bot):
    response = viewer.get("connect:chatflow-file")
    assert 'filename="shop-chatflow.yml"' in response["Content-Disposition"]
    assert strip_uuids(response.text) == strip_uuids(build_chatflow_dsl(bot, "http://testserver"))

    bot.name = 'Shop: "云裳" #1'
    bot.save()
    dsl = yaml.safe_load(viewer.get_text("connect:chatflow-file", address="http://hindsight:8000/"))
    assert dsl["app"]["name"] == bot.name
    assert [variable["value"] for variable in dsl["workflow"]["environment_variables"]] == [
        "http://hindsight:8000",
        "",
    ]


@pytest.mark.parametrize(
    "address",
    [
        "hindsight",
        "http://a:99999",
        "http://a..b",
        "http://127.0.0.999",
        "http://a/{{#sys.query#}}",
        "http://u:p@a",
    ],
)
def test_invalid_address_shows_an_error_and_is_rejected_by_the_download(viewer, address):
    assert "Give an address such as" in viewer.get_text("connect:page", address=address)
    assert viewer.get("connect:chatflow-file", address=address).status_code == 400


@pytest.mark.parametrize(
    ("address", "expected_text"),
    [
        ("http://127.0.0.1:8000", "Dify's own container"),
        ("http://192.168.1.20:8000", "SSRF_PROXY_ALLOW_PRIVATE_IPS=192.168.1.20"),
        ("http://hindsight:8000", "SSRF_PROXY_ALLOW_PRIVATE_DOMAINS=hindsight"),
        ("https://memory.example.com:8443", "only on port 443"),
        ("https://memory.example.com", None),
    ],
)
def test_unreachable_address_gets_a_warning(address, expected_text):
    assert [expected_text in warning for warning in get_reachability_warnings(address)] == (
        [True] if expected_text else []
    )


def test_the_tool_file_is_flat_and_each_operation_works(viewer, api, bot, user):
    schema = viewer.get("connect:tools-file").json()
    assert schema["openapi"].startswith("3.0") and schema["servers"] == [{"url": "http://testserver/api/v1"}]
    make_card(bot, "Promised a refund too early")
    values = {
        "user_id": "ann",
        "conversation_id": "c",
        "query": "refund",
        "answer": "Yes",
        "feedback": "good",
    }
    replies = {}
    for path, item in schema["paths"].items():
        [(method, operation)] = item.items()
        [body] = [content["schema"] for content in operation["requestBody"]["content"].values()]
        assert re.fullmatch(r"[\w-]{1,64}", operation["operationId"])
        assert {property_schema["type"] for property_schema in body["properties"].values()} <= {
            "string",
            "integer",
        }
        assert "allow_review" not in body["properties"]
        # Dify sends null for an optional parameter that was not filled in.
        payload = {name: values[name] if name in body["required"] else None for name in body["properties"]}
        response = api.call(method, f"/api/v1{path}", payload)
        assert response.status_code == 200, response.content
        replies[operation["operationId"]] = response.text
    assert "too early" in replies["recall_memory"] and "too early" in replies["search_experience"]
    assert user.conversations.get().messages.last().feedback == "good"


@pytest.mark.parametrize(
    ("tab", "expected_texts"),
    [
        ("page", ["<code>http://hindsight:8000</code>", "/api/v1/recall.txt", "DOMAINS=hindsight"]),
        ("knowledge", ["http://hindsight:8000/api/v1/dify", "?address=http%3A%2F%2Fhindsight%3A8000"]),
        ("tools", ["PUT http://hindsight:8000/api/v1/users", "record_turn"]),
        ("code", ["HINDSIGHT_URL=http://hindsight:8000", "#!/bin/sh", "from openai import OpenAI"]),
    ],
)
def test_each_tab_renders_its_instructions_with_the_server_url(viewer, tab, expected_texts):
    page = viewer.get_text(f"connect:{tab}", address="http://hindsight:8000")
    assert [text for text in expected_texts if text not in page] == []


def test_last_calls_show_rejected_calls_and_dropped_turns(viewer, api):
    assert viewer.get_text("connect:last-calls").count("No call yet") == 3
    api.post("recall.txt", user_id="DEFAULT-USER", query="Hello")
    api.post("turns", user_id="ann", conversation_id="c", query="Hello")
    api.post("dify/retrieval")
    recall, turn, knowledge = viewer.get_text("connect:last-calls").split("<li")[1:]
    assert "Call refused" in recall and "Send a unique id for each user" in recall
    assert "Not stored: No consent" in turn
    assert "Received" in knowledge and "just now" in knowledge

    api.post("recall.txt", user_id="ann", query="Hello")
    assert "Call refused" not in viewer.get_text("connect:last-calls")


def test_last_call_stores_no_user_text_and_a_repeat_adds_no_query(api, django_assert_num_queries):
    turn = {"user_id": "ann", "conversation_id": "c", "query": "Hi", "feedback": 'I "keep" bees'}
    assert "bees" in api.post("turns", **turn).json()["message"]
    assert find_tables_containing("bees") == []
    with django_assert_num_queries(1):  # the API key lookup, joined to its bot
        api.post("turns", **turn)


def link_database(admin, dify, **overrides):
    data = dify.address | {"secret": PASSWORD, "every_minutes": 5} | overrides
    return admin.post("connect:link-database", **data)


def test_linking_a_database_starts_a_pull_and_never_shows_the_password(admin, dify):
    dify.add_turn(dify.add_conversation(), "Hello")
    assert "HX-Redirect" in link_database(
        admin, dify, app_id=f"https://dify.example.com/app/{APP_ID}/workflow"
    )
    assert "Pulling" in admin.get_text("connect:pull")
    run_queued_jobs()
    assert Pull.objects.get().turns == 1
    assert "pass word" not in admin.get_text("connect:pull") + admin.get_text("connect:link-database")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"secret": "not-the-one"}, "refused the password"),
        ({"host": "127.0.0..1"}, "an IP address alone"),
        ({"app_id": "shop"}, "no app id in this"),
        ({"host": "127.0.0.1,127.0.0.1"}, "an IP address alone"),
    ],
)
def test_invalid_database_source_is_not_saved(admin, dify, overrides, message):
    response = link_database(admin, dify, **overrides)
    assert (response.status_code, DifySource.objects.count()) == (422, 0)
    assert message in response.text and "not-the-one" not in response.text


def test_socket_directory_is_rejected_as_a_host(admin, dify):
    assert link_database(admin, dify, host=str(dify.server.socket_directory)).status_code == 422


def test_the_saved_password_is_kept_only_for_the_same_connection(admin, dify, database):
    pull_and_reflect(database)
    link_database(admin, dify, secret="", every_minutes=60)
    saved_source = reload_row(database)
    assert (saved_source.secret, saved_source.every_minutes, saved_source.resume_at is not None) == (
        PASSWORD,
        60,
        True,
    )
    assert "enter this again" in link_database(admin, dify, secret="", app_id=OTHER_APP_ID).text
    link_database(admin, dify, app_id=OTHER_APP_ID)
    assert DifySource.objects.get().resume_at is None


def test_changed_secret_key_requires_the_password_again(admin, dify, database, settings):
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = [settings.SECRET_KEY], "another key"
    assert "The secret key has changed" in admin.get_text("connect:pull")
    assert link_database(admin, dify, secret="").status_code == 422
    link_database(admin, dify)
    assert reload_row(database).secret == PASSWORD


def test_the_service_api_is_linked_pulled_on_demand_and_unlinked(admin, dify_api_server):
    assert (
        admin.post(
            "connect:link-service", url=dify_api_server.url, secret="app-x", every_minutes=0
        ).status_code
        == 422
    )
    admin.post("connect:link-service", url=f"{dify_api_server.url}/", secret=f" {API_KEY} ", every_minutes=0)
    assert "What the Service API cannot see" in admin.get_text("connect:pull")
    admin.post("connect:pull-now")
    admin.post("connect:pull-now")
    assert (run_queued_jobs(), Pull.objects.get().problem) == (1, "")
    admin.post("connect:unlink")
    assert not DifySource.objects.exists()


def test_only_an_admin_sees_or_changes_the_source(curator, database):
    assert "Pull from Dify" not in curator.get_text("connect:page")
    assert curator.get("connect:pull").status_code == 403
    for name in ("link-database", "link-service", "pull-now", "unlink"):
        assert curator.post(f"connect:{name}").status_code == 403
