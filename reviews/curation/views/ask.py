"""The view that answers an operator's question from stored memories."""

from django.http import HttpResponse

from memories.models import Memory
from memories.recall.ask import answer_question
from reviews.common.access import BotRequest, require_viewer
from reviews.common.responses import get_post_data, render_form
from reviews.curation.forms import AskForm
from reviews.curation.queries import (
    annotate_for_display,
    get_memories_in_order,
    summarize_tags,
)


@require_viewer
def ask_question(request: BotRequest) -> HttpResponse:
    """Render the question form and, after a valid POST, the answer with the memories consulted."""
    # POST, because answering consumes tokens and a question may contain personal data.
    form = AskForm(request.bot, get_post_data(request), initial=request.GET.dict())
    answer, consulted_memories = None, []
    if form.is_valid():
        data = form.cleaned_data
        answer = answer_question(request.bot, data["question"], user=data["user"], tag=data["tag"])
        memory_ids = [memory.pk for memory in answer.consulted_memories]
        consulted_memories = get_memories_in_order(annotate_for_display(Memory.objects.all()), memory_ids)
    tag_summary = summarize_tags(request.bot)
    return render_form(
        request,
        "curation/ask.html",
        form,
        answer=answer,
        consulted_memories=consulted_memories,
        tag_summary=tag_summary,
    )
