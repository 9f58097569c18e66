"""Tests the review card timeline and the Ask page."""

from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.bots import create_bot
from memories.consent import set_consent
from memories.models import Kind, Status
from tests.support.factories import make_fact, reload_row

OPEN_ITEM_DETAILS = {
    "actions": [{"todo": "Chase the courier"}, {"todo": "Send a voucher"}],
    "unresolved": "Who pays postage?",
}


def make_review_card(user, text, *tags, month=3, **fields):
    return make_fact(
        user, text, Kind.REVIEW, tags=list(tags), occurred_at=datetime(2025, month, 2, tzinfo=UTC), **fields
    )


@pytest.fixture
def bob(bot):
    return set_consent(bot, "bob", allow_review=True, actor="tester")


def test_timeline_is_newest_first_and_filters_by_tag_user_and_open_items(viewer, user, bob):
    late_parcel_card = make_review_card(user, "Late parcel", "delivery", "refund", details=OPEN_ITEM_DETAILS)
    lost_parcel_card = make_review_card(bob, "Lost parcel", "delivery", month=5)
    sizes_card = make_review_card(bob, "Sizes", "fit", month=1)
    make_review_card(user, "Unapproved", "delivery", status=Status.PENDING)

    def get_listed_cards(**query):
        return viewer.get("topics:timeline", **query).context["page"].rows

    assert get_listed_cards() == [lost_parcel_card, late_parcel_card, sizes_card]
    assert get_listed_cards(tag="delivery") == [lost_parcel_card, late_parcel_card]
    assert get_listed_cards(user="bob") == [lost_parcel_card, sizes_card]
    assert get_listed_cards(open=1) == [late_parcel_card]
    assert viewer.get("topics:timeline", find="DELI").context["tag_summary"].most_common == [
        ("delivery", 2, 1)
    ]
    assert all(
        expected_text in viewer.get_text("topics:timeline")
        for expected_text in ("May 2025", "Chase the courier", "Who pays")
    )
    assert "no user with that id" in viewer.get_text("topics:timeline", user="nobody")


def test_timeline_and_ask_exclude_withdrawn_users_and_other_bots(viewer, bot, bob):
    make_review_card(bob, "Hidden parcel", "hidden")
    set_consent(bot, "bob", allow_review=False, actor="tester")
    other_bot_card = make_review_card(
        set_consent(create_bot("other").bot, "eve", allow_review=True, actor="tester"), "Hidden parcel"
    )

    assert (
        "Hidden" not in viewer.get_text("topics:timeline") + viewer.post("topics:ask", question="parcel").text
    )
    assert viewer.get("topics:entry", other_bot_card.pk).status_code == 404
    assert "has not consented" in viewer.post("topics:ask", question="parcel", user="bob").text


def test_closing_an_item_requires_a_curator_and_the_current_version(viewer, curator, user):
    card = make_review_card(user, "Late parcel", details=OPEN_ITEM_DETAILS)

    assert viewer.post("topics:close", card.pk, version=1, action=0).status_code == 403
    curator.post("topics:close", card.pk, version=1, action=0)
    assert curator.post("topics:close", card.pk, version=1, action=0).status_code == 409
    curator.post("topics:close", card.pk, version=reload_row(card).version)

    assert reload_row(card).details == {"actions": [{"todo": "Send a voucher"}]}


def test_ask_searches_all_users_or_the_given_user(viewer, user, bob):
    make_review_card(user, "Late parcel <b>", "delivery")
    make_review_card(bob, "Late parcel again", "delivery")

    unscoped_response = viewer.post("topics:ask", question="late parcel")
    scoped_response = viewer.post("topics:ask", question="late parcel", user="bob")

    assert {citation.memory.user for citation in unscoped_response.context["answer"].citations} == {user, bob}
    assert [citation.memory.user for citation in scoped_response.context["answer"].citations] == [bob]
    assert "Late parcel &lt;b&gt;" in unscoped_response.text
    assert "No record found" in viewer.post("topics:ask", question="kayaks").text


def test_queries_do_not_grow_with_cards(viewer, user, django_assert_max_num_queries):
    def request_pages():
        viewer.get_text("topics:timeline")
        viewer.post("topics:ask", question="parcel")

    make_review_card(user, "parcel", "delivery", details=OPEN_ITEM_DETAILS)
    with CaptureQueriesContext(connection) as baseline_queries:
        request_pages()
    for number in range(12):
        make_review_card(user, f"parcel {number}", f"tag{number}", details=OPEN_ITEM_DETAILS)

    with django_assert_max_num_queries(len(baseline_queries)):
        request_pages()
