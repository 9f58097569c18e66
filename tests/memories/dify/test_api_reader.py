"""Pulls from Dify's Service API."""

from functools import partial

import pytest
from django.db import transaction

from memories import consent
from memories.models import DifySource
from tests.support.dify.pulls import get_stored_messages, pull_and_reflect, push_turn
from tests.support.dify.tables import get_past_timestamp


@pytest.fixture
def source_with_visitors(service_api):
    DifySource.objects.update(api_only=False)
    return service_api


def test_only_consenting_user_ids_are_sent_to_dify(service_api, dify, dify_api_server, bot, user):
    consent.set_consent(bot, "withdrawn", allow_review=False, actor="test")
    for user_id in ("ann", "withdrawn", "unknown"):
        dify.add_rating(dify.add_turn(dify.add_conversation(user_id), "Hello"), "like")
    assert pull_and_reflect(service_api).turns == 1
    assert dify_api_server.requested_user_ids == {"ann"}


def test_webapp_visitor_id_is_not_sent_and_only_an_unambiguous_rating_is_applied(
    source_with_visitors, dify, dify_api_server, api
):
    webapp_fields = {"user_type": "browser", "invoke_from": "web-app"}
    short_conversation, long_conversation = (
        dify.add_conversation("visitor", **webapp_fields),
        dify.add_conversation("visitor", **webapp_fields),
    )
    turns = [
        dify.add_turn(conversation, "Hello")
        for conversation in (short_conversation, long_conversation, long_conversation)
    ]
    turns.append(dify.add_turn(short_conversation, "After the rating", at=get_past_timestamp(seconds=5)))
    for turn in turns:
        push_turn(api, turn, user="visitor")
    dify.add_rating(turns[0], "dislike", at=get_past_timestamp(seconds=20))
    dify.add_rating(turns[1], "dislike")

    first, second = pull_and_reflect(source_with_visitors), pull_and_reflect(source_with_visitors)

    assert dify_api_server.requested_user_ids == set()
    assert [(pull.ratings, pull.unplaced) for pull in (first, second)] == [(1, 1), (0, 0)]
    assert get_stored_messages(short_conversation, "feedback")[1::2] == ["bad", "none"]
    assert set(get_stored_messages(long_conversation, "feedback")) == {"none"}


def test_api_user_rating_is_matched_when_api_only_is_false(source_with_visitors, dify, api):
    conversation = dify.add_conversation(user_type="service_api")
    turns = [dify.add_turn(conversation, "Again?", "Yes.") for _ in range(3)]
    for turn in turns:
        push_turn(api, turn)
    dify.add_rating(turns[1], "dislike")
    assert pull_and_reflect(source_with_visitors).turns == 0
    assert get_stored_messages(conversation, "feedback")[1::2] == ["none", "bad", "none"]


def test_ratings_are_paginated(service_api, dify, user, monkeypatch):
    monkeypatch.setattr("memories.dify.api_reader.PAGE_SIZE", 2)
    for _ in range(5):
        dify.add_rating(
            dify.add_turn(dify.add_conversation(), "Hello", at=get_past_timestamp(days=30)), "like"
        )
    assert pull_and_reflect(service_api).ratings == 5


@pytest.mark.parametrize(
    ("replies", "problem"),
    [
        ([(503, {}), (429, {"code": "too_many_requests"})], ""),
        ([(429, {"code": "rate_limit_error"})], "busy"),
        ([(500, {})] * 3, "unreachable"),
        ([(401, {})], "bad_login"),
        ([(403, {})], "api_off"),
        ([(302, {})], "not_dify"),
        ([(200, "<html>")], "not_dify"),
    ],
)
def test_transient_errors_are_retried_and_others_are_classified(
    service_api, dify_api_server, replies, problem
):
    dify_api_server.queued_responses += replies
    assert (pull_and_reflect(service_api).problem, dify_api_server.queued_responses) == (problem, [])


FIELDS = """id parent_message_id inputs query answer status feedback created_at updated_at conversation_id
    message_id rating content from_end_user_id""".split()
UNEXPECTED_VALUES = [
    None,
    10**12,
    "",
    "a\0b",
    "x" * 300,
    "0001-01-01T00:00:00+08:00",
    "2199-01-01T00:00:00-23:59",
    {"rating": []},
]


def override_row_fields(overrides, body):
    return body | {"data": [row | overrides for row in body.get("data", [])]}


@pytest.mark.parametrize("field", FIELDS)
def test_unexpected_field_values_do_not_crash_a_pull(service_api, dify, dify_api_server, user, field):
    dify.add_rating(dify.add_turn(dify.add_conversation(), "Hello"), "dislike")
    problems = {}
    for value in UNEXPECTED_VALUES:
        dify_api_server.transform_body = partial(override_row_fields, {field: value})
        with transaction.atomic():
            problems[repr(value)[:30]] = pull_and_reflect(service_api).problem
            transaction.set_rollback(True)
    assert set(problems.values()) <= {"", "not_dify"}, problems
