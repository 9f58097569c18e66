"""Trial outcomes and error rates of a replay."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.models import Consent
from reviews.analytics.figures import Figure, FigureRow, FigureSeries, serialize_cell
from reviews.analytics.measures import LinkedCount, Proportion, Trend, compare_paired_outcomes
from reviews.models import Replay, Trial, TrialAnswer, TrialMemory
from reviews.models.replays import NO_USER_OR_CONSENTING


class TrialOutcome(models.TextChoices):
    """How the answer with memory compares with the answer without it."""

    FIXED = "fixed", gettext_lazy("Fixed by memory")
    BROKEN = "broken", gettext_lazy("Broken by memory")
    WRONG = "wrong", gettext_lazy("Wrong both ways")
    RIGHT = "right", gettext_lazy("Right both ways")
    UNJUDGED = "unjudged", gettext_lazy("Not judged")

    @classmethod
    def from_answers(cls, answers: Iterable[TrialAnswer]) -> TrialOutcome:
        """Classify a test question's two `answers`: first the one without memory, then the one with it.

        Return FIXED if only the second is correct, BROKEN if only the first is, RIGHT if both are, WRONG if
        neither is, and UNJUDGED if an answer or its judgement is missing.
        """
        outcomes_by_verdicts: dict[tuple[bool | None, ...], TrialOutcome] = {
            (False, True): cls.FIXED,
            (True, False): cls.BROKEN,
            (False, False): cls.WRONG,
            (True, True): cls.RIGHT,
        }
        return outcomes_by_verdicts.get(tuple(answer.is_correct for answer in answers), cls.UNJUDGED)

    @property
    def tone(self) -> str:
        """Return the suffix of the badge's `tone-*` CSS class."""
        return {"fixed": "good", "broken": "bad", "wrong": "warn"}.get(self.value, "neutral")


JUDGED_OUTCOMES = [TrialOutcome.FIXED, TrialOutcome.BROKEN, TrialOutcome.WRONG, TrialOutcome.RIGHT]


def get_visible_trials(replay: Replay) -> QuerySet[Trial]:
    """Return the test questions (trials) of `replay`, except those of users without consent."""
    return replay.trials.filter(NO_USER_OR_CONSENTING)


@dataclass(frozen=True)
class ReplayResult:
    """The outcomes of a replay's answered trials, and the rates derived from them."""

    replay: Replay
    outcomes: dict[int, TrialOutcome]  # by trial id
    url: str  # of the replay's page

    def count_outcomes(self, *outcomes: TrialOutcome) -> LinkedCount:
        """Count the test questions with one of `outcomes`, such as FIXED by memory, with a link to their list."""
        query = "&".join(f"outcome={outcome.value}" for outcome in outcomes)
        return LinkedCount(
            sum(outcome in outcomes for outcome in self.outcomes.values()), f"{self.url}?{query}"
        )

    def get_ranked_trials(self, outcomes: Sequence[str]) -> QuerySet[Trial]:
        """Return the test questions (trials) with one of `outcomes`, annotated with the sort key `rank`.

        Those whose answer memory made right (fixed) or wrong (broken) have the lowest ranks.
        """
        ids_by_outcome = {
            outcome: [pk for pk, trial_outcome in self.outcomes.items() if trial_outcome == outcome]
            for outcome in TrialOutcome
            if outcome in outcomes
        }
        ranks = [models.When(pk__in=pks, then=rank) for rank, pks in enumerate(ids_by_outcome.values())]
        block_memories = models.Prefetch("given", TrialMemory.objects.select_related("memory").order_by("pk"))
        trials = self.replay.trials.annotate(rank=models.Case(*ranks, default=-1)).filter(rank__gte=0)
        return trials.select_related("user").prefetch_related("answers", block_memories)

    # Both rates count only trials with both answers judged, so that they have the same denominator.
    @property
    def error_rate_without_memory(self) -> Proportion:
        """Return the proportion answered wrongly without memory, of the questions with both answers judged."""
        return Proportion(
            self.count_outcomes(TrialOutcome.FIXED, TrialOutcome.WRONG), self.count_outcomes(*JUDGED_OUTCOMES)
        )

    @property
    def error_rate_with_memory(self) -> Proportion:
        """Return the proportion answered wrongly with memory, of the questions with both answers judged."""
        return Proportion(
            self.count_outcomes(TrialOutcome.BROKEN, TrialOutcome.WRONG),
            self.count_outcomes(*JUDGED_OUTCOMES),
        )

    @property
    def trend(self) -> Trend:
        """Return whether memory significantly lowered or raised the error rate.

        A paired test compares the number of answers that memory made right with the number it made wrong.
        """
        return compare_paired_outcomes(
            self.count_outcomes(TrialOutcome.FIXED).value, self.count_outcomes(TrialOutcome.BROKEN).value
        )

    def build_figure(self) -> Figure:
        """Return the bar chart of the error rates with and without memory."""
        rows = [
            FigureRow("without_memory", _("Without memory"), [self.error_rate_without_memory]),
            FigureRow("with_memory", _("With memory"), [self.error_rate_with_memory]),
        ]
        note = _("Judged by the model, except where an operator overrode it. With intervals (95%).")
        if self.replay.is_sample:
            note = _("Model-written sample: not a measurement.")
        title = _("Wrong answers")
        return Figure("errors", title, note, "bars", _("Replay"), [FigureSeries("wrong", title, "4")], rows)

    def as_json(self) -> dict[str, Any]:
        """Return the API representation of the replay, without its trials."""
        replay = self.replay
        return {
            **{
                name: getattr(replay, name)
                for name in ("id", "status", "problem", "model", "is_sample", "created_at")
            },
            "release": replay.release.name if replay.release else None,
            "errors_without_memory": serialize_cell(self.error_rate_without_memory),
            "errors_with_memory": serialize_cell(self.error_rate_with_memory),
            "outcomes": {outcome.value: self.count_outcomes(outcome).value for outcome in TrialOutcome},
            "trend": self.trend.value,
        }


def compute_replay_results(replays: Sequence[Replay]) -> list[ReplayResult]:
    """Return, for each of `replays`, how each test question's answers with and without memory compare.

    Reads all answers in one query, and omits the questions of users without consent.
    """
    consenting = Q(trial__user=None) | Q(trial__user__consent=Consent.GRANTED)
    answers = TrialAnswer.objects.filter(consenting, trial__replay__in=replays).annotate(
        replay_id=models.F("trial__replay")
    )
    answer_pairs: dict[int, dict[int, list[TrialAnswer]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers.only("trial", "judged_right", "ruled_right"):
        answer_pairs[answer.replay_id][answer.trial_id].append(answer)
    return [
        ReplayResult(
            replay,
            {trial_id: TrialOutcome.from_answers(pair) for trial_id, pair in answer_pairs[replay.pk].items()},
            reverse("replay:detail", args=[replay.bot.slug, replay.pk]),
        )
        for replay in replays
    ]


def serialize_trial(trial: Trial) -> dict[str, Any]:
    """Return the test question of `trial`, its expected answer, its TrialOutcome and both judged answers."""
    answers = {
        "with_memory" if answer.with_memory else "without_memory": {
            "text": answer.text,
            "correct": answer.is_correct,
            "model_says_correct": answer.judged_right,
            "reason": answer.reason,
            "overridden_by": answer.ruled_by or None,
        }
        for answer in trial.answers.all()
    }
    outcome = TrialOutcome.from_answers(trial.answers.all())
    return {"question": trial.question, "expected": trial.expected, "outcome": outcome.value, **answers}


def override_verdict(answer: TrialAnswer, is_right: bool, actor: str) -> None:
    """Store `actor`'s verdict on `answer`, or clear the override if `is_right` equals the model's verdict."""
    is_override = is_right != answer.judged_right
    answer.ruled_right, answer.ruled_by = (is_right, actor) if is_override else (None, "")
    answer.save(update_fields=["ruled_right", "ruled_by"])
