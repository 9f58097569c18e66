"""Pages that start, stop and show replays."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.models import Run
from memories.scheduling import get_wait_reason
from reviews.analytics.figures import index_figures_by_key
from reviews.analytics.views.reports import render_figures_or_csv
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.downloads import make_csv_response
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import get_post_data, make_close_dialog_response, render_form
from reviews.models import Replay, TrialAnswer
from reviews.replay import runner
from reviews.replay.forms import OutcomeFilterForm, ReplayReleaseForm, ReplayStartForm, VerdictOverrideForm
from reviews.replay.questions import get_replay_questions
from reviews.replay.results import (
    ReplayResult,
    TrialOutcome,
    compute_replay_results,
    get_visible_trials,
    override_verdict,
)

REPLAY_CHANGED_EVENT = "replay-changed"
MAX_MODEL_CALLS_PER_TRIAL = 4  # two answers and two judgements


def _get_replay_or_404(request: BotRequest, pk: int) -> Replay:
    return get_object_or_404(request.bot.replays.select_related("release"), pk=pk)


@require_viewer
def list_replays(request: BotRequest) -> HttpResponse:
    page = paginate_queryset(request, request.bot.replays.select_related("release"), size=20)
    context = {
        "page": page,
        "results": compute_replay_results(page.rows),
        "question_count": get_replay_questions(request.bot).count(),
    }
    return render(request, "replay/list.html", context)


@require_viewer
def show_replay(request: BotRequest, pk: int) -> HttpResponseBase:
    """Render the error rates and trials of replay `pk`, filtered by `?outcome=`, or download them as CSV."""
    replay = _get_replay_or_404(request, pk)
    selected_outcomes = validate_form(OutcomeFilterForm(request.GET))["outcome"]
    (result,) = compute_replay_results([replay])
    trials = result.get_ranked_trials(selected_outcomes or list(TrialOutcome))
    if request.GET.get("csv") == "answers":
        return _make_answers_csv_response(result, trials)
    page = paginate_queryset(request, trials, order=("rank", "id"), size=25)
    context = {
        "replay": replay,
        "result": result,
        "page": page,
        "trials": [(trial, result.outcomes[trial.pk]) for trial in page],
        "selected_outcomes": selected_outcomes,
        "outcomes": [(outcome, result.count_outcomes(outcome)) for outcome in TrialOutcome],
        "total": get_visible_trials(replay).count(),
    }
    return render_figures_or_csv(
        request, "replay/detail.html", index_figures_by_key(result.build_figure()), **context
    )


def _make_answers_csv_response(result: ReplayResult, trials: QuerySet[Any]) -> HttpResponseBase:
    """Return a CSV download with the question, outcome and both answers of each of the ranked `trials`."""
    headings = [_("Question"), _("Expected answer"), _("Outcome"), _("Without memory"), _("With memory")]
    rows = [
        [
            trial.question,
            trial.expected,
            str(result.outcomes[trial.pk].label),
            *(answer.text for answer in trial.answers.all()),
        ]
        for trial in trials.order_by("rank", "id")
    ]
    replay = result.replay
    return make_csv_response(
        f"{replay.bot.slug}-{'sample-' if replay.is_sample else ''}replay-{replay.pk}", headings, rows
    )


@require_curator
def request_replay_start(request: BotRequest) -> HttpResponse:
    """Render the start dialog, prefilled with the previous replay's instructions; on POST, start a replay."""
    bot = request.bot
    previous_replay = bot.replays.filter(is_sample=False).order_by("pk").last()
    initial = {
        "instructions": previous_replay.instructions if previous_replay else "",
        "release": request.GET.get("release"),
    }
    form = ReplayStartForm(get_post_data(request), bot=bot, initial=initial)
    if form.is_valid():
        return redirect(
            "replay:detail", bot.slug, runner.start_replay(bot, request.actor, **form.cleaned_data).pk
        )
    question_count, reason = get_replay_questions(bot).count(), get_wait_reason(bot)
    context = {
        "question_count": question_count,
        "call_count": MAX_MODEL_CALLS_PER_TRIAL * question_count,
        "wait_reason": reason and Run.Reason(reason).label,
    }
    return render_form(request, "replay/start.html", form, **context)


@require_curator
def attach_replay_to_release(request: BotRequest, pk: int) -> HttpResponse:
    """Render the release selector; on POST, set or clear the release of replay `pk`."""
    replay = _get_replay_or_404(request, pk)
    form = ReplayReleaseForm(get_post_data(request), bot=request.bot, initial={"release": replay.release_id})
    if form.is_valid():
        replay.release = form.cleaned_data["release"]
        replay.save(update_fields=["release"])
        return make_close_dialog_response(REPLAY_CHANGED_EVENT)
    return render_form(request, "replay/dialog.html", form, title=_("Attach to release"))


@require_curator
@require_POST
def request_replay_stop(request: BotRequest, pk: int) -> HttpResponse:
    runner.cancel_replay(_get_replay_or_404(request, pk))
    return make_close_dialog_response(REPLAY_CHANGED_EVENT)


@require_curator
@require_POST
def request_replay_resume(request: BotRequest, pk: int) -> HttpResponse:
    runner.resume_replay(_get_replay_or_404(request, pk))
    return make_close_dialog_response(REPLAY_CHANGED_EVENT)


@require_curator
@require_POST
def delete_replay(request: BotRequest, pk: int) -> HttpResponse:
    _get_replay_or_404(request, pk).delete()
    messages.success(request, _("Replay deleted."))
    return redirect("replay:list", request.bot.slug)


@require_curator
@require_POST
def submit_verdict_override(request: BotRequest, pk: int) -> HttpResponse:
    """Store the operator's posted judgement of whether answer `pk` is correct, overriding the model's."""
    answer = get_object_or_404(TrialAnswer, pk=pk, trial__replay__bot=request.bot)
    override_verdict(
        answer, validate_form(VerdictOverrideForm(request.POST))["verdict"] == "right", request.actor
    )
    return make_close_dialog_response(REPLAY_CHANGED_EVENT)
