"""Tests of the health report."""

from datetime import date, timedelta

from django.utils import timezone

from memories import changes
from memories.models import DroppedTurns, EndUser, Run, TokenUse
from reviews.analytics import metrics
from tests.support.analytics import (
    get_figure_rows,
    get_fraction,
    get_series_values,
    make_conversation,
    parse_bot_time,
    parse_csv_response,
)
from tests.support.factories import make_card, make_change, make_fact, to_queryset

PERIOD_PARAMS = {"first": "2026-03-02", "last": "2026-03-04"}


def make_reflected_fact(user, confidence, apply_decision=None, run=None):
    """Create a pending fact from reflection, and pass it to `apply_decision` if that is given."""
    fact = make_fact(user, "Likes tea", status="pending", confidence=confidence, origin="reflection", run=run)
    if apply_decision:
        apply_decision(to_queryset(fact), make_change(user.bot))


def test_approval_is_counted_by_band_model_and_prompt(bot, user, admin_api):
    old_run, new_run = (
        Run.objects.create(bot=bot, user=user, model=model, prompt_version=version)
        for model, version in ("a1", "b2")
    )
    make_reflected_fact(user, 0.69, changes.reject_memories, old_run)
    make_reflected_fact(user, 0.7, changes.approve_memories, old_run)
    make_reflected_fact(user, 0.79, changes.reject_memories, new_run)
    make_reflected_fact(user, 0.7, None, new_run)
    make_reflected_fact(user, 1.0, changes.approve_memories, old_run)
    make_reflected_fact(user, 0, changes.approve_memories)
    changes.reject_memories(
        to_queryset(make_card(bot, "A card", confidence=0.95, origin="reflection", run=new_run)),
        make_change(bot),
    )
    make_fact(user, "Written by hand")

    response = admin_api.get("analytics/health")

    confidence_rows = get_figure_rows(response, "confidence")
    assert get_series_values(confidence_rows, "approved") == [1, 0, 0, 0, 0, 0, 0, 1, 0, 1]
    assert get_series_values(confidence_rows, "rejected") == [0, 0, 0, 0, 0, 0, 1, 1, 0, 1]
    assert get_series_values(confidence_rows, "none") == [0, 0, 0, 0, 0, 0, 0, 1, 0, 0]

    def get_approval_fractions(key):
        return {
            name: get_fraction(row["approved"])
            for name, row in get_figure_rows(response, key).items()
            if row["approved"]["of"]
        }

    assert get_approval_fractions("approval_by_band") == {
        "0.0": (1, 1),
        "0.6": (0, 1),
        "0.7": (1, 2),
        "0.9": (1, 1),
    }
    assert get_approval_fractions("approval_by_model") == {"a": (2, 3), "b": (0, 2), "": (1, 1)}
    assert get_approval_fractions("approval_by_prompt") == {"1": (2, 3), "2": (0, 2), "": (1, 1)}
    assert response.json()["suggested_threshold"] is None


def test_confidence_is_read_from_the_latest_memories(user, admin_api, monkeypatch):
    monkeypatch.setattr(metrics, "MAX_ANALYZED_MEMORIES", 2)
    for confidence in (0.1, 0.2, 0.3):
        make_reflected_fact(user, confidence)

    assert get_series_values(get_figure_rows(admin_api.get("analytics/health"), "confidence"), "none")[
        :4
    ] == [0, 0, 1, 1]


def test_the_backlog_is_counted_by_age_and_consent_by_state(bot, user, admin_api):
    withdrawn_user = EndUser.objects.create(bot=bot, external_id="bob", consent="granted")
    make_fact(withdrawn_user, "Hidden", status="pending")
    EndUser.objects.filter(pk=withdrawn_user.pk).update(consent="withdrawn")
    for hours, status, flags in [
        (23, "pending", []),
        (25, "pending", ["conflict"]),
        (25, "active", ["duplicate"]),
        (25, "active", []),
        (24 * 31, "active", ["conflict"]),
    ]:
        make_fact(user, "Tea", status=status, flags=flags, decided_at=timezone.now() - timedelta(hours=hours))

    response = admin_api.get("analytics/health")

    backlog, totals = get_figure_rows(response, "backlog"), response.json()
    assert (get_series_values(backlog, "other"), get_series_values(backlog, "conflicts")) == (
        [1, 1, 0, 0, 0],
        [0, 1, 0, 0, 1],
    )
    assert (totals["backlog"], totals["conflicts"], get_fraction(totals["consent"])) == (4, 2, (1, 2))
    assert get_series_values(get_figure_rows(response, "consent"), "users") == [1, 0, 1]


def test_runs_tokens_and_dropped_turns_are_bucketed_in_the_bot_time_zone(bot, user, admin_api, viewer):
    bot.time_zone = "America/Los_Angeles"
    bot.save()
    for day_and_time, audit in [
        ("01 23:59", None),
        ("02 00:00", None),
        ("04 23:59", "failed"),
        ("03 12:00", "preview"),
    ]:
        make_conversation(user, parse_bot_time(bot, f"2026-03-{day_and_time}"), audit=audit)
    for day, model, tokens in [
        (1, "=big", 1),
        (2, "=big", 100),
        (2, "小", 20),
        (4, "=big", 300),
        (5, "=big", 1),
    ]:
        TokenUse.objects.create(
            bot=bot, day=date(2026, 3, day), model=model, prompt_tokens=tokens, completion_tokens=5
        )
    DroppedTurns.objects.create(bot=bot, day=date(2026, 3, 3), reason="no_consent", count=7)

    response = admin_api.get("analytics/health", **PERIOD_PARAMS)

    runs = get_figure_rows(response, "runs")
    assert (get_series_values(runs, "done"), get_series_values(runs, "failed")) == ([1, 0, 0], [0, 0, 1])
    assert get_figure_rows(response, "reasons") == {"unreadable": {"runs": 1}}
    assert get_series_values(get_figure_rows(response, "dropped"), "no_consent") == [0, 7, 0]
    assert (response.json()["tokens"], get_fraction(response.json()["failed"])) == (435, (1, 2))
    assert parse_csv_response(viewer.get("analytics:health", csv="tokens", **PERIOD_PARAMS)) == [
        ["Day", "'=big", "小"],
        ["2026-03-02", "105", "25"],
        ["2026-03-03", "0", "0"],
        ["2026-03-04", "305", "0"],
    ]
