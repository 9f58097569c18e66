"""Maintains conflict groups: among the memories that share a `topic` value, at most one is active."""

from collections.abc import Sequence

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When, Window
from django.db.models.functions import Now, RowNumber

from memories.changes.policy import build_auto_activation_filter
from memories.changes.writer import build_remove_flags_expression, update_memories
from memories.models import Change, Flag, Memory, Revision, Status
from memories.models.memories import as_boolean

# As in `conflicts.get_statement_time`, undated memories come last and a future time counts as the arrival time.
_STATEMENT_TIME = Case(When(occurred_at__gt=Now(), then=F("created_at")), default=F("occurred_at"))
NEWEST_FIRST = [F("is_dated").desc(), _STATEMENT_TIME.desc(), F("pk").desc()]


def supersede_memories(targets: QuerySet[Memory], change: Change) -> None:
    """Set `targets` to superseded and remove their `conflict` flag."""
    update_memories(
        targets, change, status=Status.SUPERSEDED, flags=build_remove_flags_expression(Flag.CONFLICT)
    )


def enforce_one_active_per_group(
    group_ids: Sequence[int], change: Change, *, prefer_just_activated: bool
) -> None:
    """Supersede all but the newest active memory in each conflict group of `group_ids`.

    With `prefer_just_activated`, memories that `change` activated take precedence over newer ones.
    """
    if not group_ids:
        return
    is_just_activated = Exists(
        Revision.objects.filter(change=change, memory=OuterRef("pk"), after__status=Status.ACTIVE)
    )
    order = [is_just_activated.desc(), *NEWEST_FIRST] if prefer_just_activated else NEWEST_FIRST
    active = Memory.objects.filter(bot=change.bot, topic__in=group_ids, status=Status.ACTIVE)
    ranked = active.annotate(rank=Window(RowNumber(), partition_by="topic", order_by=order))
    supersede_memories(
        active.filter(pk__in=list(ranked.filter(rank__gt=1).values_list("pk", flat=True))), change
    )


def find_predecessors(group_ids: Sequence[int], change: Change) -> QuerySet[Memory]:
    """Return one superseded, unmerged memory for each group in `group_ids` that has no active member.

    Memories that need no approval are preferred, and then the newest.
    """
    active_members = Memory.objects.filter(topic=OuterRef("topic"), status=Status.ACTIVE)
    superseded = Memory.objects.filter(
        ~Exists(active_members),
        bot=change.bot,
        topic__in=group_ids,
        status=Status.SUPERSEDED,
        merged_into=None,
    )
    predecessors = superseded.order_by(
        "topic", as_boolean(build_auto_activation_filter(change.bot)).desc(), *NEWEST_FIRST
    ).distinct("topic")
    return Memory.objects.filter(pk__in=list(predecessors.values_list("pk", flat=True)))


def restore_predecessors(group_ids: Sequence[int], change: Change) -> None:
    """Activate the result of `find_predecessors(group_ids)`; a memory that needs approval becomes pending."""
    status = Case(
        When(build_auto_activation_filter(change.bot), then=Value(Status.ACTIVE)),
        default=Value(Status.PENDING),
    )
    update_memories(find_predecessors(group_ids, change), change, status=status)


def clear_resolved_conflicts(group_ids: Sequence[int], change: Change) -> None:
    """Remove the `conflict` flag in each group of `group_ids` whose other members are all removed."""
    other_members = Memory.objects.filter(
        ~Q(status__in=[Status.REJECTED, Status.FORGOTTEN]), ~Q(pk=OuterRef("pk")), topic=OuterRef("topic")
    )
    resolved = Memory.objects.in_conflict().filter(~Exists(other_members), topic__in=group_ids)
    update_memories(resolved, change, flags=build_remove_flags_expression(Flag.CONFLICT))
