"""Tests of the demo loader."""

from datetime import timedelta

from django.db.models import Max, Min

from memories.models import Bot, Change, Flag, IssueType, Memory, Message, Run
from reviews.analytics.health import build_health_report
from reviews.analytics.issues import build_issue_figures
from reviews.analytics.periods import parse_period_query
from reviews.demo.loader import load_demo


def test_load_demo_populates_two_bots_and_is_idempotent(db):
    load_demo(print)

    assert sorted(Bot.objects.values_list("language", flat=True)) == ["en", "zh"]
    assert set(Run.objects.exclude(detail__contains="sample").values_list("status", flat=True)) == {"done"}
    for bot in Bot.objects.all():
        memories = bot.memories.all()
        flags = {flag for memory in memories for flag in memory.flags}
        span = memories.aggregate(span=Max("created_at") - Min("created_at"))["span"]
        assert bot.users.count() > 20 and span > timedelta(weeks=11)
        assert set(memories.cards().values_list("issue_type", flat=True)) == set(IssueType.values)
        assert flags >= {
            Flag.POLICY_CLAIM,
            Flag.INSTRUCTION,
            Flag.CONFLICT,
            Flag.LOW_CONFIDENCE,
            Flag.PERSONAL_DATA,
        }
        assert memories.filter(status="superseded").exists() and bot.dropped_turns.exists()
        served_card_count = memories.servable_to_owners(["review"]).count()
        assert served_card_count > 0.6 * memories.filter(kind="review").count()
        period = parse_period_query(bot, {})
        figures = build_issue_figures(bot, period) | build_health_report(bot, period).figures
        assert [key for key, figure in figures.items() if figure.is_empty] == []
        assert len(figures["runs"].markers) == 3 and bot.replays.get().is_sample
        assert bot.runs.filter(items__reason="no_evidence").exists()
        assert not Message.objects.filter(conversation__user=bot.users.get(consent="withdrawn")).exclude(
            content=""
        )

    row_counts = [model.objects.count() for model in (Memory, Message, Change)]
    load_demo(print)
    assert [model.objects.count() for model in (Memory, Message, Change)] == row_counts
