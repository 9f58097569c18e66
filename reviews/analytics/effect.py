"""Measures an experience card's effect on the recurrence of its mistake and on the dislike rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import OuterRef, Subquery
from django.urls import reverse
from django.utils.translation import gettext as _

from memories.models import Bot, Memory, Revision, Status
from memories.recall import serving_log
from reviews.analytics.figures import (
    Figure,
    FigureRow,
    FigureSeries,
    TimelineFigureBuilder,
    TimelineMarker,
    index_figures_by_key,
)
from reviews.analytics.measures import LinkedCount, Proportion, Rate, Trend, compare_rates
from reviews.analytics.metrics import (
    AUDITED_CONVERSATIONS_METRIC,
    CONVERSATIONS_METRIC,
    DISLIKED_CONVERSATIONS_METRIC,
    OCCURRENCES_METRIC,
    RECURRENCES_METRIC,
    SERVED_CONVERSATIONS_METRIC,
)
from reviews.analytics.periods import Period, TimeSpan

COMPARISON_WINDOW = timedelta(days=90)  # before and after a card's first activation


@dataclass(frozen=True)
class CardEffect:
    card: Memory
    activated_at: datetime
    times_served: LinkedCount
    rate_before: Rate  # recurrences per audited conversation
    rate_after: Rate
    dislike_rate: Proportion  # of the conversations in which the card was served
    baseline_dislike_rate: Proportion  # of all conversations

    @property
    def trend(self) -> Trend:
        """Return whether the card's mistake is significantly less or more frequent since its activation.

        The result is LOWER, HIGHER, UNCLEAR (not significant) or TOO_FEW (sample too small).
        """
        return compare_rates(self.rate_before, self.rate_after)

    @property
    def dislike_trend(self) -> Trend:
        """Compare the dislike rate of the conversations served this card with that of all conversations.

        The result is LOWER, HIGHER, UNCLEAR (not significant) or TOO_FEW (sample too small).
        """
        return compare_rates(self.baseline_dislike_rate, self.dislike_rate)


def compute_card_effects(bot: Bot, cards: Sequence[Memory]) -> list[CardEffect]:
    """Return each card's mistake rate before and after its activation, and its dislike rate.

    The results follow the order of `cards`, and omit cards that have never been active.
    """
    if not (stats_by_card_id := _get_activation_and_serving_stats(bot, cards)):
        return []
    card_ids = list(stats_by_card_id)
    edges = sorted(
        {
            activated_at + direction * COMPARISON_WINDOW
            for activated_at, _times_served in stats_by_card_id.values()
            for direction in (-1, 0, 1)
        }
    )
    recurrences, audited = (
        RECURRENCES_METRIC.count_rows(bot, edges, "card", card=card_ids),
        AUDITED_CONVERSATIONS_METRIC.count_rows(bot, edges),
    )
    log_span = Period.from_last_day(
        bot.get_local_date(), serving_log.SERVING_LOG_RETENTION.days, bot.zone
    ).span
    served = SERVED_CONVERSATIONS_METRIC.count_rows(bot, log_span, "card", "disliked", card=card_ids)
    baseline_dislike_rate = Proportion(
        DISLIKED_CONVERSATIONS_METRIC.count_rows(bot, log_span).get_total(log_span),
        CONVERSATIONS_METRIC.count_rows(bot, log_span).get_total(log_span),
    )

    def compute_effect(card: Memory) -> CardEffect:
        """Return the recurrence rates of `card` before and after its activation, and its dislike rate."""
        activated_at, times_served = stats_by_card_id[card.pk]
        before, after = (
            Rate(recurrences.get_total(span, card=card.pk), audited.get_total(span))
            for span in (
                TimeSpan(activated_at - COMPARISON_WINDOW, activated_at),
                TimeSpan(activated_at, activated_at + COMPARISON_WINDOW),
            )
        )
        dislike_rate = Proportion(
            served.get_total(log_span, card=card.pk, disliked=True), served.get_total(log_span, card=card.pk)
        )
        return CardEffect(
            card, activated_at, LinkedCount(times_served), before, after, dislike_rate, baseline_dislike_rate
        )

    return [compute_effect(card) for card in cards if card.pk in stats_by_card_id]


def _get_activation_and_serving_stats(bot: Bot, cards: Sequence[Memory]) -> dict[int, tuple[datetime, int]]:
    """Return {card id: (time of first activation, times served)} for the cards that have ever been active.

    A later edit does not change the activation time.
    """
    activations = Revision.objects.filter(memory=OuterRef("pk"), after__status=Status.ACTIVE.value)
    first_activated_at: Any = Subquery(activations.order_by("pk").values("change__created_at")[:1])
    rows = bot.memories.filter(pk__in=[card.pk for card in cards])
    records = rows.values_list("pk", first_activated_at, "usage__times_served")
    return {
        pk: (activated_at, times_served or 0) for pk, activated_at, times_served in records if activated_at
    }


def build_effect_table(bot: Bot, effects: Sequence[CardEffect]) -> Figure:
    """Return a table with a row for the experience card of each of `effects`.

    The columns are times served, mistake rate before and after approval, dislike rate, and the rates' trends.
    """
    return Figure(
        "effects",
        _("Active cards"),
        _(
            "Recurrences per audited conversation in the 90 days before and after approval, "
            "and dislikes in the last 90 days against all conversations."
        ),
        "",
        _("Experience card"),
        [
            FigureSeries("times_served", _("Times served")),
            FigureSeries("before", _("Before approval")),
            FigureSeries("after", _("After approval")),
            FigureSeries("trend", _("Recurrences")),
            FigureSeries("disliked", _("Disliked where served")),
            FigureSeries("dislike_trend", _("Dislikes")),
        ],
        [
            FigureRow(
                str(effect.card.pk),
                effect.card.text,
                [
                    effect.times_served,
                    effect.rate_before,
                    effect.rate_after,
                    effect.trend,
                    effect.dislike_rate,
                    effect.dislike_trend,
                ],
                reverse("analytics:card", args=[bot.slug, effect.card.pk]),
            )
            for effect in effects
        ],
    )


def build_card_figures(bot: Bot, period: Period, effect: CardEffect) -> dict[str, Figure]:
    """Return the charts of the card in `effect`, keyed `recurrences`, `dislikes`, `occurrences` and `served`.

    The first two compare the rates in `effect`. The last two count, over `period`, how often the card's
    mistake was found and in how many conversations the card was served.
    """
    card_id, timeline = effect.card.pk, TimelineFigureBuilder(bot, period)
    timeline.markers = sorted([*timeline.markers, TimelineMarker(effect.activated_at, _("Approved"), "")])
    occurrences = OCCURRENCES_METRIC.count_rows(bot, period.edges, card=card_id)
    served = SERVED_CONVERSATIONS_METRIC.count_rows(bot, period.edges, "disliked", card=card_id)

    def build_comparison_figure(
        key: str, title: str, note: str, series: FigureSeries, *rows: tuple[str, str, Rate]
    ) -> Figure:
        return Figure(
            key,
            title,
            note,
            "bars",
            title,
            [series],
            [FigureRow(row_key, label, [rate]) for row_key, label, rate in rows],
        )

    occurrence_figure = timeline.build_figure(
        "occurrences",
        _("Occurrences"),
        _("Every time this mistake was found, in any audit."),
        [FigureSeries("occurrences", _("Occurrences"))],
        lambda step, _key: occurrences.get_total(step),
    )
    return index_figures_by_key(
        build_comparison_figure(
            "recurrences",
            _("Recurrences per audited conversation"),
            _(
                "90 days on each side, in the random sample, without the conversation that gave rise to the card."
            ),
            FigureSeries("rate", _("Rate")),
            ("before", _("Before approval"), effect.rate_before),
            ("after", _("After approval"), effect.rate_after),
        ),
        build_comparison_figure(
            "dislikes",
            _("Conversations with a dislike"),
            _(
                "The last 90 days. A card is served on hard questions, so a higher share need not be its fault."
            ),
            FigureSeries("share", _("Share"), "4"),
            ("all", _("All conversations"), effect.baseline_dislike_rate),
            ("served", _("With this card"), effect.dislike_rate),
        ),
        occurrence_figure,
        timeline.build_figure(
            "served",
            _("Conversations where the card was served"),
            _("Stored conversations whose recall named them. The log is kept for 90 days."),
            [
                FigureSeries("not_disliked", _("Not disliked"), "2"),
                FigureSeries("disliked", _("Disliked"), "4"),
            ],
            lambda step, key: served.get_total(step, disliked=key == "disliked"),
        ),
    )
