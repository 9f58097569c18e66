"""Tests of confidence intervals, significance tests and the suggested serve threshold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.analytics.health import suggest_serve_threshold
from reviews.analytics.measures import LinkedCount, Proportion, Rate, compare_paired_outcomes, compare_rates


def make_proportion(numerator, denominator):
    return Proportion(LinkedCount(numerator), LinkedCount(denominator))


@pytest.mark.parametrize(("numerator", "denominator"), [(81, 263), (1, 29), (15, 148)])
def test_score_statistic_equals_the_critical_value_at_each_interval_bound(numerator, denominator):
    for bound in make_proportion(numerator, denominator).interval:
        assert abs(numerator - denominator * bound) / (
            denominator * bound * (1 - bound)
        ) ** 0.5 == pytest.approx(1.96)
    for bound in Rate(LinkedCount(numerator), LinkedCount(denominator)).interval:
        assert abs(numerator - denominator * bound) / (denominator * bound) ** 0.5 == pytest.approx(1.96)


@given(st.integers(0, 500), st.integers(1, 500), st.integers(0, 500), st.integers(1, 500))
def test_comparison_is_antisymmetric_and_consistent_with_the_proportions(
    first_events, first_non_events, second_events, second_non_events
):
    first, second = (
        make_proportion(first_events, first_events + first_non_events),
        make_proportion(second_events, second_events + second_non_events),
    )
    opposite_trends = {"lower": "higher", "higher": "lower"}

    trend = compare_rates(first, second)

    assert compare_rates(second, first) == opposite_trends.get(trend, trend)
    assert trend != "lower" or second.value < first.value


@pytest.mark.parametrize(
    ("improved_count", "worsened_count", "trend"),
    [(5, 0, "too_few"), (6, 0, "lower"), (7, 1, "unclear"), (1, 8, "higher")],
)
def test_paired_trend_requires_a_significant_mcnemar_test(improved_count, worsened_count, trend):
    assert compare_paired_outcomes(improved_count, worsened_count) == trend


@pytest.mark.parametrize(
    ("bands", "threshold"),
    [
        ({9: (10, 10), 8: (9, 10)}, None),
        ({9: (10, 10), 8: (9, 10), 7: (1, 2), 6: (8, 10), 5: (7, 10), 4: (10, 10)}, 0.6),
        ({9: (10, 30)}, 1.0),
    ],
)
def test_the_suggested_threshold_stops_at_the_first_band_that_is_often_rejected(bands, threshold):
    assert (
        suggest_serve_threshold([make_proportion(*bands.get(band, (0, 0))) for band in range(10)])
        == threshold
    )
