"""Tests that every analytics total matches its drill-down page."""

import html
import random
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories import changes
from memories.models import DroppedTurns, IssueType, Kind, TokenUse
from reviews.analytics.metrics import METRICS_BY_NAME
from tests.support.analytics import extract_linked_numbers, get_drill_down_rows, make_conversation
from tests.support.factories import make_card, make_change, make_fact, to_queryset

PAGES = [["issues"], ["type", "fact_error"], ["gaps"], ["cards"], ["health"], ["digest"]]


def seed_analytics_data(user, conversation_count, seed=1):
    """Create pseudo-random rows for every metric over the last four days. Return the experience cards."""
    bot, rng = user.bot, random.Random(seed)
    cards = [make_card(bot, f"Mistake {seed}{name}", name) for name in IssueType.values[:3] * 2]
    for index in range(conversation_count):
        conversation = make_conversation(
            user,
            timezone.now() - timedelta(hours=rng.randrange(96)),
            audit=rng.choice(["sample", "sample", "dislike", "failed", None]),
            mistakes=rng.sample(cards, rng.randrange(3)),
            served=rng.choices(cards, k=2),
            disliked=rng.random() < 0.3,
        )
        for run in conversation.runs.all() if index < 6 else ():
            run.items.create(kind="identity", outcome="refused", reason="blocked_topic")
        if index < 6:
            reflection_fields = {
                "origin": "reflection",
                "run": conversation.runs.get(),
                "confidence": rng.choice([0.5, 0.9]),
            }
            fact = make_fact(
                user, "Tea", status="pending", flags=["conflict"] * (index % 2), **reflection_fields
            )
            if index < 4:
                (changes.approve_memories, changes.reject_memories)[index % 2](
                    to_queryset(fact), make_change(bot)
                )
    make_fact(user, "A chat", Kind.REVIEW, details={"conclusion": "Done", "actions": [{"todo": "Call"}]})
    TokenUse.objects.create(
        bot=bot, day=bot.get_local_date(), model=f"a&b={seed}", prompt_tokens=1200, completion_tokens=34
    )
    DroppedTurns.objects.create(
        bot=bot, day=bot.get_local_date() - timedelta(days=seed), reason="erased", count=3
    )
    return cards


def get_row_amount(row):
    """Return the amount that `row` contributes to its metric's total."""
    return (
        row.prompt_tokens + row.completion_tokens if isinstance(row, TokenUse) else getattr(row, "count", 1)
    )


def test_every_total_and_chart_mark_links_to_exactly_its_rows(bot, user, viewer):
    bot.time_zone = "Asia/Kolkata"
    bot.save()
    cards = seed_analytics_data(user, 60)
    totals_by_url, mark_urls = {}, set()
    for name, *arguments in [*PAGES, ["card", cards[0].pk]]:
        page = viewer.get_text(f"analytics:{name}", *arguments, days=2)
        totals_by_url |= extract_linked_numbers(page)
        mark_urls |= {
            html.unescape(url)
            for url in re.findall(r'href="([^"]+)" tabindex="-1" class="(?:mark|point)', page)
        }
    for section in viewer.get("analytics:digest").context["digest"].sections:
        totals_by_url[section.cards.url] = section.cards.value

    assert mark_urls and mark_urls <= totals_by_url.keys()
    assert {url.split("/")[5] for url in totals_by_url} == METRICS_BY_NAME.keys()
    assert (
        max(expected_total for url, expected_total in totals_by_url.items() if "conversations/" in url) == 60
    )  # two pages
    for url, expected_total in totals_by_url.items():
        rows, total = get_drill_down_rows(viewer.client, url)
        assert (sum(map(get_row_amount, rows)), total, len({row.pk for row in rows})) == (
            expected_total,
            expected_total,
            len(rows),
        ), url


def test_query_count_is_independent_of_row_count(user, viewer):
    def count_page_queries():
        with CaptureQueriesContext(connection) as captured_queries:
            for name, *arguments in [*PAGES, *(["rows", name] for name in METRICS_BY_NAME)]:
                viewer.get_text(f"analytics:{name}", *arguments)
        return len(captured_queries)

    seed_analytics_data(user, 6)
    count_page_queries()  # warms the card cache
    initial_query_count = count_page_queries()
    seed_analytics_data(user, 20, seed=2)
    count_page_queries()

    assert count_page_queries() == initial_query_count


@pytest.mark.parametrize("page", PAGES)
def test_pages_of_an_empty_bot_render_without_chart_marks(viewer, page):
    assert 'class="mark' not in viewer.get_text(f"analytics:{page[0]}", *page[1:])


@pytest.mark.parametrize("query", [{"card": "x"}, {"card": 2**63}, {"type": "rude"}, {"start": "never"}])
def test_invalid_drill_down_parameter_is_named_in_the_error(viewer, query):
    response = viewer.get("analytics:rows", "occurrences", **query)

    assert response.status_code == 400 and f"{next(iter(query))}: " in response.text
