"""Read-only queries for the conversation, run and re-run pages."""

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left

from memories.models import Conversation, Evidence, Feedback, Message, Role, Run, RunItem, RunStatus
from reviews.common.counts import make_count_subquery
from reviews.models import Rerun

MAX_FIRST_MESSAGE_CHARACTERS = 160


def annotate_conversation_list(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Annotate `conversations` with `is_disliked`, `evidence_count` and `first_message`.

    `first_message` is the start of the user's first message.
    """
    messages = Message.objects.filter(conversation=OuterRef("pk"))
    prefixes = messages.filter(role=Role.USER).values(prefix=Left("content", MAX_FIRST_MESSAGE_CHARACTERS))
    return (
        conversations.select_related("user", "last_run")
        .defer("last_run__trace")
        .annotate(
            first_message=Subquery(prefixes[:1]),
            is_disliked=Exists(messages.filter(feedback=Feedback.BAD)),
            evidence_count=make_count_subquery(Evidence.objects.filter(conversation=OuterRef("pk"))),
        )
    )


def get_run_items() -> QuerySet[RunItem]:
    """Return all RunItems (a reflection run's result for one extracted memory), joined to `memory` and `rival`."""
    return RunItem.objects.select_related("memory", "rival")


def annotate_item_counts(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Annotate `runs` with `item_count` (extracted memories) and `proposal_count` (unapplied preview changes)."""
    items = RunItem.objects.filter(run=OuterRef("pk"))
    return runs.annotate(
        item_count=make_count_subquery(items),
        proposal_count=make_count_subquery(items.filter(proposal__isnull=False)),
    )


def annotate_rerun_counts(reruns: QuerySet[Rerun]) -> QuerySet[Rerun]:
    """Annotate `reruns` with the `unfinished_count` and `failed_count` of their reflection runs.

    `unapplied_count` is the number of memory changes that those runs proposed and that are not yet applied.
    """
    runs = Run.objects.filter(batch=OuterRef("batch"))
    proposals = RunItem.objects.filter(run__batch=OuterRef("batch"), proposal__isnull=False)
    return reruns.annotate(
        unfinished_count=make_count_subquery(runs.filter(status__in=Run.UNFINISHED)),
        failed_count=make_count_subquery(runs.filter(status=RunStatus.FAILED)),
        unapplied_count=make_count_subquery(proposals),
    )
