"""Pages that list, edit and import replay questions."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.downloads import make_csv_response
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import get_post_data, make_close_dialog_response, render_form
from reviews.models import ReplayQuestion
from reviews.replay.forms import QuestionImportForm, ReplayQuestionForm
from reviews.replay.questions import get_disliked_replies, get_replay_questions, store_new_questions
from reviews.replay.views.replays import REPLAY_CHANGED_EVENT


@require_viewer
def list_questions(request: BotRequest) -> HttpResponseBase:
    """Render a page of the bot's replay questions, or with `?csv` download them all."""
    replay_questions = get_replay_questions(request.bot)
    if "csv" in request.GET:
        rows = list(replay_questions.order_by("pk").values_list("question", "expected"))
        return make_csv_response(f"{request.bot.slug}-test-questions", ["question", "expected"], rows)
    context = {
        "page": paginate_queryset(request, replay_questions.select_related("user")),
        "question_count": replay_questions.count(),
    }
    return render(request, "replay/questions.html", context)


@require_viewer
def list_disliked_replies(request: BotRequest) -> HttpResponse:
    """Render a page of the disliked replies from which a replay question can be created."""
    page = paginate_queryset(
        request, get_disliked_replies(request.bot), order=("-conversation_id", "-id"), size=20
    )
    return render(
        request,
        "replay/dislikes.html",
        {"page": page, "question_count": get_replay_questions(request.bot).count()},
    )


@require_curator
def add_question(request: BotRequest) -> HttpResponse:
    """Render the dialog for a new test question; on a valid POST, create it unless it is a duplicate."""
    return _handle_question_form(request, ReplayQuestion())


@require_curator
def add_question_from_dislike(request: BotRequest, pk: int) -> HttpResponse:
    """Handle the question dialog, prefilled with the user message that preceded disliked reply `pk`."""
    reply = get_object_or_404(get_disliked_replies(request.bot), pk=pk)
    question_text = vars(reply)["question_text"] or ""
    return _handle_question_form(
        request, ReplayQuestion(question=question_text, user=reply.conversation.user, source=reply)
    )


@require_curator
def edit_question(request: BotRequest, pk: int) -> HttpResponse:
    return _handle_question_form(request, get_object_or_404(get_replay_questions(request.bot), pk=pk))


def _handle_question_form(request: BotRequest, question: ReplayQuestion) -> HttpResponse:
    """Render the dialog for `question`; on POST, update it, or create it unless it is a duplicate."""
    form = ReplayQuestionForm(get_post_data(request), bot=request.bot, instance=question)
    if form.is_valid():
        if question.pk:
            form.build_question().save(update_fields=["question", "expected", "user"])
        elif not store_new_questions(request.bot, [form.build_question()]):
            form.add_error("question", _("This question is already in the set."))
        if not form.errors:
            messages.success(request, _("Test question saved."))
            return make_close_dialog_response(REPLAY_CHANGED_EVENT)
    return render_form(request, "replay/dialog.html", form, title=_("Test question"))


@require_curator
@require_POST
def delete_question(request: BotRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.bot.replay_questions, pk=pk).delete()
    return make_close_dialog_response(REPLAY_CHANGED_EVENT)


@require_curator
def import_questions(request: BotRequest) -> HttpResponse:
    """Render the upload dialog; on POST, store the new questions in the uploaded file."""
    form = QuestionImportForm(get_post_data(request), request.FILES or None)
    if form.is_valid():
        parsed_questions = form.cleaned_data["file"]
        added_count = store_new_questions(request.bot, parsed_questions)
        counts = {"added": added_count, "known": len(parsed_questions) - added_count}
        messages.success(request, _("Questions added: %(added)d. Already in the set: %(known)d.") % counts)
        return make_close_dialog_response(REPLAY_CHANGED_EVENT)
    return render_form(request, "replay/import.html", form)
