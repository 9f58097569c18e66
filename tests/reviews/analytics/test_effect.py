"""Tests of the recurrence and dislike rates of an experience card."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories import changes
from memories.models import Change, Memory, Serving, ServingTotal
from tests.support.analytics import get_figure_rows, get_fraction, get_series_values, make_conversation
from tests.support.factories import make_card, make_change, to_queryset

DAY, MICROSECOND = timedelta(days=1), timedelta(microseconds=1)


@pytest.fixture
def approved_at():
    return timezone.now() - 20 * DAY


@pytest.fixture
def card(bot, user, approved_at):
    card = make_card(bot, "Promised a refund", status="pending")
    source_conversation = make_conversation(user, approved_at - 30 * DAY, mistakes=[card])
    Memory.objects.filter(pk=card.pk).update(conversation=source_conversation)
    changes.approve_memories(to_queryset(card), Change(bot=bot, actor="mei", created_at=approved_at))
    return card


def get_card_effect(admin_api, card):
    return admin_api.get(f"analytics/cards/{card.pk}").json()


def test_recurrences_are_split_at_approval_and_exclude_the_source_conversation(
    card, user, admin_api, approved_at
):
    for index in range(11):
        make_conversation(user, approved_at - MICROSECOND, mistakes=[card] * (index < 7))
    for index in range(20):
        make_conversation(user, approved_at, mistakes=[card] * (index < 1))
    make_conversation(user, approved_at - 91 * DAY, mistakes=[card])
    make_conversation(user, approved_at + DAY, audit="dislike", mistakes=[card])
    changes.edit_memories(to_queryset(card), make_change(user.bot), text="Promised a full refund")

    card_effect = get_card_effect(admin_api, card)

    assert (
        get_fraction(card_effect["before"]),
        get_fraction(card_effect["after"]),
        card_effect["trend"],
    ) == (
        (7, 12),
        (1, 20),
        "lower",
    )
    (list_row,) = admin_api.get("analytics/cards").json()["results"]
    assert list_row["values"] == {name: card_effect[name] for name in list_row["values"]}


def test_small_sample_has_the_trend_too_few(card, user, admin_api, viewer, approved_at):
    for _ in range(5):
        make_conversation(user, approved_at - DAY, mistakes=[card])
        make_conversation(user, approved_at + DAY)

    card_effect = get_card_effect(admin_api, card)

    assert (card_effect["after"]["rate"], card_effect["trend"]) == (0, "too_few")
    assert "Too few to tell" in viewer.get_text("analytics:card", card.pk)


def test_dislikes_are_counted_once_per_conversation_in_which_the_card_was_served(card, user, admin_api):
    now = timezone.now()
    make_conversation(user, now, served=[card, card], disliked=True)  # before and after consent was given
    make_conversation(user, now, served=[card])
    make_conversation(user, now, served=[card])
    make_conversation(user, now, disliked=True)
    Serving.objects.create(
        memory=card, conversation_digest=1, occasion=-1, first_served_at=now, last_served_at=now
    )
    ServingTotal.objects.create(memory=card, times_served=9, last_served_at=now)

    response = admin_api.get(f"analytics/cards/{card.pk}")

    assert (response.json()["times_served"], get_fraction(response.json()["disliked"])) == (9, (1, 3))
    assert get_fraction(get_figure_rows(response, "dislikes")["all"]["share"]) == (2, 5)
    assert [
        get_series_values(get_figure_rows(response, "served"), key)[-1]
        for key in ("disliked", "not_disliked")
    ] == [1, 2]
    assert sum(get_series_values(get_figure_rows(response, "occurrences"), "occurrences")) == 1


def test_card_that_was_never_active_has_no_effect_report(bot, admin_api, viewer):
    pending_card = make_card(bot, "Waits", status="pending")

    assert admin_api.get(f"analytics/cards/{pending_card.pk}").status_code == 404
    assert "never been active" in viewer.get_text("analytics:card", pending_card.pk)
