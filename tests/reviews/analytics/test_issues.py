"""Tests of the issue type figures, report periods and knowledge gaps."""

import pytest

from memories import changes
from memories.bots import create_bot
from memories.models import Consent, EndUser
from reviews.models import Release
from tests.support.analytics import (
    get_figure_rows,
    get_fraction,
    get_series_values,
    make_conversation,
    parse_bot_time,
    parse_csv_response,
)
from tests.support.factories import make_card, make_change, to_queryset

WEEK_PARAMS = {"first": "2026-03-02", "last": "2026-03-08"}
ZERO_COUNTS_BY_TYPE = dict.fromkeys(
    ["fact_error", "logic_error", "policy_error", "missing_info", "ambiguity"], 0
)


@pytest.fixture(autouse=True)
def set_shanghai_time_zone(bot):
    bot.time_zone = "Asia/Shanghai"
    bot.save()


def test_empty_bot_has_zero_counts_and_null_rates(admin_api):
    response = admin_api.get("analytics/issues", **WEEK_PARAMS)

    assert response.json()["by_type"] == ZERO_COUNTS_BY_TYPE
    assert get_series_values(get_figure_rows(response, "occurrences"), "fact_error") == [0] * 7
    empty_rate = {"rate": None, "count": 0, "of": 0, "low": None, "high": None}
    assert get_series_values(get_figure_rows(response, "rate"), "rate") == [empty_rate] * 7
    assert get_figure_rows(response, "comparison")["all"]["trend"] == "too_few"


def test_by_type_counts_this_bots_pending_and_active_cards(bot, admin_api, api):
    make_card(bot, "a")
    make_card(bot, "b", status="pending")
    make_card(bot, "c", "ambiguity", created_at=parse_bot_time(bot, "2020-01-01"))
    changes.reject_memories(to_queryset(make_card(bot, "d")), make_change(bot))
    make_card(create_bot("other").bot, "e")

    assert admin_api.get("analytics/issues").json()["by_type"] == ZERO_COUNTS_BY_TYPE | {
        "policy_error": 2,
        "ambiguity": 1,
    }
    assert api.get("analytics/issues").status_code == 403


def test_day_boundaries_use_the_bot_time_zone(bot, user, admin_api):
    card = make_card(bot, "a", created_at=parse_bot_time(bot, "2026-03-03 00:00"))
    make_card(bot, "b", created_at=parse_bot_time(bot, "2026-03-01 23:59:59"))
    local_times = ["02-22 23:59:59", "02-23 00:00", "03-01 23:59:59.999999", "03-02 00:00", "03-02 23:59:59"]
    for local_time in [*local_times, "03-03 00:00", "03-08 23:59:59", "03-09 00:00"]:
        make_conversation(user, parse_bot_time(bot, f"2026-{local_time}"), mistakes=[card])

    response = admin_api.get("analytics/issues", **WEEK_PARAMS)

    assert get_series_values(get_figure_rows(response, "occurrences"), "policy_error") == [
        2,
        1,
        0,
        0,
        0,
        0,
        1,
    ]
    assert get_series_values(get_figure_rows(response, "cards"), "policy_error") == [0, 1, 0, 0, 0, 0, 0]
    comparison = get_figure_rows(response, "comparison")["policy_error"]
    assert [
        comparison[key] for key in ("occurrences", "previous_occurrences", "cards", "previous_cards")
    ] == [
        4,
        2,
        1,
        1,
    ]


def test_day_with_a_dst_transition_is_one_bucket(bot, user, admin_api):
    bot.time_zone = "Europe/London"
    bot.save()
    card = make_card(bot, "a")
    for local_time in ("03-29 00:00", "03-29 23:59", "03-30 00:00"):
        make_conversation(user, parse_bot_time(bot, f"2026-{local_time}"), mistakes=[card])

    response = admin_api.get("analytics/issues", first="2026-03-28", last="2026-03-31")

    assert get_series_values(get_figure_rows(response, "occurrences"), "policy_error") == [0, 2, 1, 0]


def test_long_periods_use_weekly_steps_aligned_to_the_last_day(bot, user, admin_api):
    card = make_card(bot, "a")
    for day in ("01-01", "01-05", "01-06", "02-09"):
        make_conversation(user, parse_bot_time(bot, f"2026-{day}"), mistakes=[card])

    rows = get_figure_rows(admin_api.get("analytics/issues", days=40, last="2026-02-09"), "occurrences")

    assert list(rows)[:3] == ["2026-01-01", "2026-01-06", "2026-01-13"]
    assert get_series_values(rows, "policy_error") == [2, 1, 0, 0, 0, 1]


def test_larger_audit_sample_increases_the_count_but_not_the_rate(bot, user, admin_api):
    card = make_card(bot, "a")
    for day, sample_size in (("02-25", 10), ("03-04", 30)):
        for index in range(sample_size):
            make_conversation(user, parse_bot_time(bot, f"2026-{day}"), mistakes=[card] * (index % 5 == 0))
    for audit in ("dislike", "dislike", "preview", "failed", None):
        make_conversation(
            user, parse_bot_time(bot, "2026-03-04"), audit=audit, mistakes=[card] * (audit == "dislike")
        )

    comparison = get_figure_rows(admin_api.get("analytics/issues", **WEEK_PARAMS), "comparison")["all"]

    assert (comparison["previous_occurrences"], comparison["occurrences"]) == (2, 8)
    assert (get_fraction(comparison["previous_rate"]), get_fraction(comparison["rate"])) == ((2, 10), (6, 30))
    assert comparison["trend"] == "unclear"


def test_merged_cards_count_once_and_purged_cards_are_excluded_immediately(bot, user, admin_api):
    merge_target, duplicate = make_card(bot, "a"), make_card(bot, "b")
    for card in (merge_target, duplicate):
        make_conversation(user, parse_bot_time(bot, "2026-03-04"), mistakes=[card])
    changes.merge_memories(
        to_queryset(duplicate), make_change(bot), target_ids={duplicate.pk: merge_target.pk}
    )

    def get_card_and_occurrence_counts():
        response = admin_api.get("analytics/issues", **WEEK_PARAMS)
        return response.json()["by_type"]["policy_error"], get_figure_rows(response, "comparison")["all"][
            "occurrences"
        ]

    assert get_card_and_occurrence_counts() == (1, 2)
    changes.purge_memories(to_queryset(merge_target), make_change(bot))
    assert get_card_and_occurrence_counts() == (0, 0)


def test_releases_in_the_period_are_marked(bot, user, admin_api, viewer):
    make_conversation(user, parse_bot_time(bot, "2026-03-04"), mistakes=[make_card(bot, "a")])
    for name, day in (("<early>", "03-01"), ("<spring>", "03-05")):
        Release.objects.create(bot=bot, name=name, created_at=parse_bot_time(bot, f"2026-{day}"))

    releases = admin_api.get("analytics/issues", **WEEK_PARAMS).json()["figures"]["rate"]["releases"]

    assert [release["name"] for release in releases] == ["<spring>"]
    page = viewer.get_text("analytics:issues", **WEEK_PARAMS)
    assert '<line class="marker" x1="42.86%"' in page and "&lt;spring&gt;" in page  # three days of seven


@pytest.mark.parametrize(
    "query",
    [
        {"days": 0},
        {"days": 367},
        {"first": "soon"},
        {"last": "0001-01-01"},
        {"first": "2026-03-09", "last": "2026-03-02"},
    ],
)
def test_invalid_period_is_rejected(admin_api, viewer, query):
    assert admin_api.get("analytics/issues", **query).json()["code"] == "invalid"
    assert viewer.get("analytics:health", **query).status_code == 400


def test_figure_csv_contains_rate_counts_and_interval(bot, user, viewer):
    card = make_card(bot, "a")
    for mistakes in ([card], [], [], []):
        make_conversation(user, parse_bot_time(bot, "2026-03-03"), mistakes=mistakes)

    table = parse_csv_response(viewer.get("analytics:issues", csv="rate", **WEEK_PARAMS))

    assert table[0][:4] == ["Day", "Rate", "Rate (count)", "Rate (out of)"]
    assert table[1:3] == [
        ["2026-03-02", "", "0", "0", "", ""],
        ["2026-03-03", "0.25", "1", "4", "0.0441", "1.4163"],
    ]


def test_gaps_cluster_similar_cards_and_csv_escapes_formulas(bot, user, admin_api, viewer):
    def make_scenario_card(text, issue_type, scenario=""):
        return make_card(bot, text, issue_type, details={"applicable_scenario": scenario})

    policy_card = make_scenario_card("说退货期限是15天", "policy_error", "=顾客询问退货期限")
    similar_card = make_scenario_card("说退货期限是30天", "fact_error", "顾客询问退货期限")
    missing_info_card = make_scenario_card("Left out that gas cannot be posted", "missing_info")
    logic_card = make_scenario_card("说退货期限是60天", "logic_error", "顾客询问退货期限")
    old_card = make_scenario_card("Gave last year's opening hours", "fact_error")
    for mistakes in ([policy_card, similar_card], [policy_card], [missing_info_card, logic_card]):
        make_conversation(user, parse_bot_time(bot, "2026-03-04"), mistakes=mistakes)
    make_conversation(user, parse_bot_time(bot, "2026-03-01"), mistakes=[old_card, policy_card])
    other_bot_user = EndUser.objects.create(
        bot=create_bot("other").bot, external_id="ann", consent=Consent.GRANTED
    )
    make_conversation(
        other_bot_user,
        parse_bot_time(bot, "2026-03-04"),
        mistakes=[make_card(other_bot_user.bot, "说退货期限是15天")],
    )

    gaps = admin_api.get("analytics/gaps", **WEEK_PARAMS).json()["gaps"]

    summaries = [(gap["card_ids"], gap["occurrences"], gap["conversations"]) for gap in gaps]
    assert summaries == [([policy_card.pk, similar_card.pk], 3, 2), ([missing_info_card.pk], 1, 1)]
    table = parse_csv_response(viewer.get("analytics:gaps", csv=1, **WEEK_PARAMS))
    assert [row[:2] for row in table[1:]] == [
        ["Check the document", "'=顾客询问退货期限"],
        ["Write a document", missing_info_card.text],
    ]
    scenarios = admin_api.get("analytics/issues/logic_error", **WEEK_PARAMS).json()["scenarios"]
    assert [scenario["card_ids"] for scenario in scenarios] == [[logic_card.pk]]


def test_manual_card_is_a_gap_with_no_occurrences(bot, admin_api):
    card = make_card(bot, "Wrong about refunds")

    (gap,) = admin_api.get("analytics/gaps").json()["gaps"]

    assert (gap["card_ids"], gap["occurrences"]) == ([card.pk], 0)
