"""Tests approving, rejecting, editing, expiring, purging and creating one memory in the dashboard."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories import changes
from memories.bots import create_bot
from memories.models import Change, Kind, Memory, Status
from tests.support.dashboard import get_htmx_events, get_toast
from tests.support.factories import (
    get_servable_texts,
    make_card,
    make_change,
    make_fact,
    reload_row,
    to_queryset,
)

ACTIONS = ["approve", "reject", "tick-off", "purge", "edit"]
EDIT_DATA = {"version": 1, "text": "Prefers calls", "kind": "preference"}


@pytest.fixture
def fact(user):
    return make_fact(user, "Prefers email", status=Status.PENDING)


@pytest.mark.parametrize("action", ACTIONS)
def test_decision_with_a_stale_version_returns_409_and_changes_nothing(curator, bot, fact, action):
    changes.edit_memories(to_queryset(fact), make_change(bot), text="Prefers letters")
    assert curator.post(f"memory:{action}", fact.pk, **EDIT_DATA).status_code == 409
    reloaded = reload_row(fact)
    assert (reloaded.text, reloaded.status, reloaded.version) == ("Prefers letters", Status.PENDING, 2)


@pytest.mark.parametrize("action", ACTIONS)
def test_decision_by_a_viewer_returns_403(viewer, fact, action):
    assert viewer.post(f"memory:{action}", fact.pk, **EDIT_DATA).status_code == 403
    assert reload_row(fact).version == 1


@pytest.mark.parametrize("action", ACTIONS)
def test_decision_on_another_bots_memory_returns_404(curator, action):
    card = make_card(create_bot("other").bot, "Card of another bot")
    assert curator.post(f"memory:{action}", card.pk, **EDIT_DATA).status_code == 404
    assert reload_row(card).version == 1


def test_decision_records_the_actor_and_can_be_undone(curator, bot, user, fact):
    response = curator.post("memory:approve", fact.pk, version=1)
    assert get_servable_texts(bot, user) == {"Prefers email"}
    assert Change.objects.latest("id").actor == curator.operator.username

    curator.client.post(get_toast(response)["undo"])
    assert reload_row(fact).status == Status.PENDING


def test_rejection_stores_the_reason(curator, fact):
    assert 'name="reason"' in curator.get_text("memory:reject", fact.pk)
    curator.post("memory:reject", fact.pk, version=1, reason="Said in jest")
    assert (reload_row(fact).status, Change.objects.latest("id").reason) == (Status.REJECTED, "Said in jest")


def test_refresh_event_includes_memories_changed_as_a_side_effect(curator, user):
    old = make_fact(user, "Size M", topic=1)
    new = make_fact(user, "Size L", topic=1, status=Status.PENDING)
    response = curator.post("memory:approve", new.pk, version=1)
    assert set(get_htmx_events(response)["memories-changed"]["ids"]) == {old.pk, new.pk}


def test_purge_has_no_undo_url_and_removes_the_row(curator, fact):
    assert get_toast(curator.post("memory:purge", fact.pk, version=1))["undo"] == ""
    assert curator.get_text("memory:row", fact.pk) == ""


def test_edit_preserves_unchanged_fields(curator, user):
    expiry = timezone.now() + timedelta(days=3)
    fact = make_fact(user, "Away\nthis week", expires_at=expiry)
    data = {"version": 1, "text": "Away\r\nthis week", "kind": "follow_up", "expires_at": expiry.date()}
    curator.post("memory:edit", fact.pk, **data)
    reloaded = reload_row(fact)
    assert (reloaded.kind, reloaded.expires_at, reloaded.edited) == (Kind.FOLLOW_UP, expiry, False)


def test_editing_a_review_card_keeps_its_actions(curator, user):
    actions = [{"todo": "Send invoice", "owner": "shop"}]
    card = make_fact(
        user, "Asked about invoices", Kind.REVIEW, details={"actions": actions, "unresolved": "VAT"}
    )
    curator.post("memory:edit", card.pk, version=1, text=card.text, conclusion="Will send", tags="发票，vat")
    reloaded = reload_row(card)
    assert (reloaded.details, reloaded.tags) == (
        {"actions": actions, "conclusion": "Will send"},
        ["发票", "vat"],
    )


@pytest.mark.parametrize(
    "invalid_fields",
    [{"text": " "}, {"text": "x" * 10_001}, {"kind": "review"}, {"expires_at": "0001-01-01"}],
)
def test_invalid_edit_returns_422_with_a_field_error(curator, fact, invalid_fields):
    response = curator.post("memory:edit", fact.pk, **EDIT_DATA | invalid_fields)
    assert response.status_code == 422
    assert "field-error" in response.text
    assert reload_row(fact).version == 1


def test_missing_version_returns_400_naming_the_field(curator, fact):
    response = curator.post("memory:approve", fact.pk)
    assert response.status_code == 400
    assert "version" in get_toast(response)["text"]


def test_completed_follow_up_is_not_served_and_cannot_be_completed_again(curator, bot, user):
    follow_up = make_fact(user, "Call back", Kind.FOLLOW_UP)
    assert "Mark done" in curator.get_text("memory:row", follow_up.pk)
    curator.post("memory:tick-off", follow_up.pk, version=1)
    assert "Mark done" not in curator.get_text("memory:row", follow_up.pk)
    assert get_servable_texts(bot, user) == set()


def test_manually_created_fact_and_card_are_served_immediately(curator, bot, user):
    curator.post("users:add-fact", user.pk, text="叫我小周", kind="identity")
    curator.post("cards:write", text="Said 15 days", correct_approach="Say 7", issue_type="policy_error")
    assert get_servable_texts(bot, user) == {"叫我小周", "Said 15 days"}
    assert Memory.objects.cards().get().details == {"correct_approach": "Say 7"}


def test_no_fact_is_added_without_consent(curator, user):
    curator.post("users:withdraw", user.pk)
    response = curator.post("users:add-fact", user.pk, text="Prefers email", kind="preference")
    assert "withdrew consent" in response.text
    assert not Memory.objects.exists()
