"""Read-only views of conversations and their runs."""

from django.core.paginator import Paginator
from django.db.models import Prefetch, QuerySet
from django.db.models.functions import Left
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from memories.models import Conversation, Evidence, Message, RunStatus, Serving
from reviews.common.access import BotRequest, require_viewer
from reviews.common.counts import count_up_to_limit
from reviews.common.pagination import CursorPage, paginate_queryset
from reviews.conversations import batches, reruns
from reviews.conversations.filters import ConversationFilterForm
from reviews.conversations.queries import annotate_conversation_list, annotate_item_counts, get_run_items
from reviews.curation.queries import annotate_for_display

MESSAGES_PER_PAGE = 200
MAX_MESSAGE_CHARACTERS_SHOWN = 4_000  # `show_full_message` returns the rest
MAX_MEMORIES_SHOWN = 50
RUNS_PER_PAGE = 5
MAX_RUN_ITEMS_SHOWN = 30
RUN_ITEMS_PER_PAGE = 100
TRACE_ENTRIES_PER_PAGE = 10


@require_viewer
def list_conversations(request: BotRequest) -> HttpResponse:
    form = ConversationFilterForm(request.GET)
    conversations = form.get_conversations(request.bot)
    filters = {name: value for name, value in form.cleaned_data.items() if value}
    context = {
        "form": form,
        "filters": filters,
        "end_user": request.bot.users.filter(pk=filters["user"]).first() if "user" in filters else None,
        "count": count_up_to_limit(conversations),
        "page": paginate_queryset(
            request, annotate_conversation_list(conversations), order=("-last_message_at", "-id")
        ),
    }
    return render(request, "conversations/list.html", context)


def _paginate_transcript(request: BotRequest, conversation: Conversation) -> CursorPage[Message]:
    """Return a page of messages whose `content` is truncated in SQL, each with `is_truncated`."""
    messages: QuerySet[Message] = conversation.messages.defer("content").annotate(
        prefix=Left("content", MAX_MESSAGE_CHARACTERS_SHOWN + 1)
    )
    if conversation.transcript_dropped_at:  # only the excerpts of pending memories remain
        messages = messages.exclude(content="")
    page = paginate_queryset(request, messages, ("position",), MESSAGES_PER_PAGE)
    for attributes in map(vars, page):
        attributes.update(
            content=attributes["prefix"][:MAX_MESSAGE_CHARACTERS_SHOWN],
            is_truncated=len(attributes["prefix"]) > MAX_MESSAGE_CHARACTERS_SHOWN,
        )
    return page


@require_viewer
def show_conversation(request: BotRequest, pk: int) -> HttpResponse:
    """Render conversation `pk` with a page of its transcript, its memories, servings and runs."""
    conversations = request.bot.conversations.select_related("user", "imported_by", "last_run")
    conversation = get_object_or_404(conversations.defer("last_run__trace"), pk=pk)
    conversation_queryset = request.bot.conversations.filter(pk=pk)
    transcript = _paginate_transcript(request, conversation)
    evidence = Evidence.objects.filter(conversation=conversation)
    memories = request.bot.memories.filter(pk__in=evidence.values("memory"))
    servings = Serving.objects.for_conversation(conversation)
    runs = annotate_item_counts(conversation.runs.defer("trace"))
    runs = runs.prefetch_related(
        Prefetch("items", get_run_items()[:MAX_RUN_ITEMS_SHOWN], to_attr="first_items")
    )
    context = {
        "conversation": conversation,
        "transcript": transcript,
        "evidence": list(evidence.filter(position__in=[message.position for message in transcript])),
        "memories": annotate_for_display(memories).order_by("id")[:MAX_MEMORIES_SHOWN],
        "memory_count": memories.count(),
        "servings": servings.select_related("memory").order_by("first_served_at", "id")[:MAX_MEMORIES_SHOWN],
        "serving_count": servings.count(),
        "runs": paginate_queryset(request, runs, size=RUNS_PER_PAGE),
        "has_active_run": conversation.runs.filter(status__in=[RunStatus.QUEUED, RunStatus.RUNNING]).exists(),
        "can_rerun": reruns.filter_rerunnable_conversations(request.bot, conversation_queryset).exists(),
        "needs_reflection": batches.filter_needing_reflection(conversation_queryset)
        .exclude(last_run__status__in=batches.RETRYABLE_STATUSES)
        .exists(),
    }
    return render(request, "conversations/detail.html", context)


@require_viewer
def show_full_message(request: BotRequest, pk: int) -> HttpResponse:
    """Render the untruncated text of the message `pk` as a fragment."""
    message = get_object_or_404(Message, pk=pk, conversation__bot=request.bot)
    evidence = Evidence.objects.filter(conversation=message.conversation_id, position=message.position)
    return render(request, "conversations/transcript.html#text", {"message": message, "evidence": evidence})


@require_viewer
def show_run(request: BotRequest, pk: int) -> HttpResponse:
    """Render reflection run `pk` with a page of its items and a page of its model replies."""
    run = get_object_or_404(
        annotate_item_counts(request.bot.runs.select_related("conversation", "user")), pk=pk
    )
    context = {
        "run": run,
        "items": paginate_queryset(
            request, get_run_items().filter(run=run), order=("id",), size=RUN_ITEMS_PER_PAGE
        ),
        "trace": Paginator(run.trace, TRACE_ENTRIES_PER_PAGE).get_page(request.GET.get("replies")),
        "rerun": request.bot.reruns.filter(batch=run.batch).first() if run.batch else None,
    }
    return render(request, "conversations/run_page.html", context)
