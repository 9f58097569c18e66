"""Counts, rates and proportions, with their confidence intervals and significance tests."""

import math
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.utils.translation import gettext_lazy as _

Z_SCORE_95 = 1.96  # two-sided, for 95% confidence intervals
MIN_SAMPLE_SIZE = 10  # denominator of each compared rate
MIN_EVENT_COUNT = 4  # sum of the two compared numerators
SIGNIFICANCE_LEVEL = 0.05
MIN_DISCORDANT_PAIR_COUNT = 6  # with fewer, even a unanimous change is not significant


@dataclass(frozen=True)
class LinkedCount:
    value: int
    url: str = ""  # drill-down page that lists the counted rows

    def __str__(self) -> str:
        return f"{self.value:,}"


@dataclass(frozen=True)
class Rate:
    """Events per case, where one case can have several events (a Poisson rate)."""

    numerator: LinkedCount
    denominator: LinkedCount

    @property
    def value(self) -> float | None:
        """Return the numerator divided by the denominator, or None if the denominator is zero."""
        return self.numerator.value / self.denominator.value if self.denominator.value else None

    @property
    def url(self) -> str:
        """Return the drill-down URL of the numerator, or of the denominator if the numerator is zero."""
        return self.numerator.url if self.numerator.value else self.denominator.url

    @property
    def is_small_sample(self) -> bool:
        """Return whether the denominator is below `MIN_SAMPLE_SIZE`."""
        return self.denominator.value < MIN_SAMPLE_SIZE

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """Return the 95% confidence interval as (low, high), or None if the denominator is zero."""
        return (
            self._compute_score_interval(self.numerator.value, self.denominator.value)
            if self.denominator.value
            else None
        )

    @staticmethod
    def _compute_score_interval(event_count: int, case_count: int) -> tuple[float, float]:
        """Return the 95% score interval of a Poisson rate."""
        centre, margin = (
            event_count + Z_SCORE_95**2 / 2,
            Z_SCORE_95 * math.sqrt(event_count + Z_SCORE_95**2 / 4),
        )
        return max(0, (centre - margin) / case_count), (centre + margin) / case_count

    @staticmethod
    def format_value(value: float) -> str:
        """Format `value` with two decimal places, or three if it is between 0 and 0.1."""
        return f"{value:.3f}" if 0 < value < 0.0995 else f"{value:.2f}"

    @property
    def interval_text(self) -> str:
        """Return the confidence interval as `low–high`, or "" if the denominator is zero."""
        return "–".join(map(self.format_value, self.interval or ()))

    def __str__(self) -> str:
        return "–" if self.value is None else self.format_value(self.value)


class Proportion(Rate):
    """The fraction of cases that satisfy a condition (a binomial proportion)."""

    @staticmethod
    def _compute_score_interval(event_count: int, case_count: int) -> tuple[float, float]:
        """Return the 95% Wilson score interval."""
        centre = event_count + Z_SCORE_95**2 / 2
        margin = Z_SCORE_95 * math.sqrt(
            event_count * (case_count - event_count) / case_count + Z_SCORE_95**2 / 4
        )
        adjusted_count = case_count + Z_SCORE_95**2
        return max(0, (centre - margin) / adjusted_count), min(1, (centre + margin) / adjusted_count)

    @staticmethod
    def format_value(value: float) -> str:
        """Format `value` as a percentage, with one decimal place below 10% and close to 100%."""
        return f"{value:.1%}" if 0.0005 <= value < 0.0995 or 0.995 <= value < 0.9995 else f"{value:.0%}"


class Trend(models.TextChoices):
    """The result of comparing two rates of an undesirable event, so that lower is better."""

    TOO_FEW = "too_few", _("Too few to tell")
    UNCLEAR = "unclear", _("No clear difference")
    LOWER = "lower", _("Clearly lower")
    HIGHER = "higher", _("Clearly higher")

    @property
    def tone(self) -> str:
        """Return the suffix of the `tone-*` CSS class for this trend."""
        return {"lower": "good", "higher": "bad", "unclear": "info"}.get(self.value, "neutral")


def compare_rates(before: Rate, after: Rate) -> Trend:
    """Return LOWER or HIGHER if Newcombe's interval for `after - before` excludes zero, otherwise UNCLEAR.

    Return TOO_FEW if a denominator is below `MIN_SAMPLE_SIZE` or the numerators sum to less than
    `MIN_EVENT_COUNT`.
    """
    if (
        before.is_small_sample
        or after.is_small_sample
        or before.numerator.value + after.numerator.value < MIN_EVENT_COUNT
    ):
        return Trend.TOO_FEW
    if _is_significantly_lower(after, before):
        return Trend.LOWER
    return Trend.HIGHER if _is_significantly_lower(before, after) else Trend.UNCLEAR


def _is_significantly_lower(low: Rate, high: Rate) -> bool:
    """Return True if Newcombe's interval for `high - low` lies above zero. Both denominators must be non-zero."""
    assert low.interval and high.interval and low.value is not None and high.value is not None
    return high.value - low.value > math.hypot(low.interval[1] - low.value, high.value - high.interval[0])


def compare_paired_outcomes(improved_count: int, worsened_count: int) -> Trend:
    """Return LOWER if significantly more cases improved than worsened, HIGHER if the reverse, else UNCLEAR.

    Uses McNemar's exact test. Return TOO_FEW if fewer than `MIN_DISCORDANT_PAIR_COUNT` cases changed.
    """
    discordant_count = improved_count + worsened_count
    if discordant_count < MIN_DISCORDANT_PAIR_COUNT:
        return Trend.TOO_FEW
    p_value = (
        2
        * sum(math.comb(discordant_count, n) for n in range(min(improved_count, worsened_count) + 1))
        / 2**discordant_count
    )
    if p_value >= SIGNIFICANCE_LEVEL:
        return Trend.UNCLEAR
    return Trend.LOWER if improved_count > worsened_count else Trend.HIGHER
