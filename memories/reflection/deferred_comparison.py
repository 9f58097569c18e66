"""Compares the facts that were stored without a model's verdict, once the model is available."""

from collections.abc import Mapping
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from procrastinate.exceptions import AlreadyEnqueued

from memories import changes, consent, scheduling
from memories.changes import conflicts
from memories.changes.conflicts import get_statement_time
from memories.exceptions import ConsentError
from memories.jobs import TaskName, defer_job
from memories.llm.client import ChatClient, ChatModelError
from memories.models import (
    PENDING_OR_ACTIVE_STATUSES,
    Action,
    Bot,
    Change,
    Consent,
    Flag,
    Memory,
    Run,
    Status,
)
from memories.reflection import comparison
from memories.reflection.drafts import MemoryDraft
from memories.reflection.merge import REFLECTION_ACTOR

MAX_FACTS_PER_BATCH = 2 * comparison.COMPARISON_BATCH_SIZE
# The model answered these requests, so repeating them would fail again.
PERMANENT_FAILURE_REASONS = (Run.Reason.REFUSED, Run.Reason.UNREADABLE)


def get_uncompared_facts(bot: Bot) -> QuerySet[Memory]:
    """Return the pending or active facts of consenting users that no model has compared."""
    facts = bot.memories.filter(
        needs_comparison=True, status__in=PENDING_OR_ACTIVE_STATUSES, user__consent=Consent.GRANTED
    )
    return facts.exclude(flags__contains=[Flag.AFTER_PURGE])


def queue_comparison(bot: Bot) -> None:
    """Queue one comparison job for `bot`, if it has uncompared facts and can use the chat model."""
    if not scheduling.get_wait_reason(bot) and get_uncompared_facts(bot).exists():
        lock = f"{TaskName.COMPARE_FACTS}:{bot.pk}"
        with suppress(AlreadyEnqueued), transaction.atomic():
            defer_job(TaskName.COMPARE_FACTS, {"bot_id": bot.pk}, lock=lock, queueing_lock=lock)


def compare_next_user(bot: Bot) -> bool:
    """Compare one user's uncompared facts with their other facts. Return whether the job should continue.

    Return False if nothing is left or the model is unavailable. A fact on which the model answers without a
    verdict is flagged for an operator, so that it is not sent indefinitely.
    """
    user_id = get_uncompared_facts(bot).order_by("user").values_list("user", flat=True).first()
    if user_id is None or scheduling.get_wait_reason(bot):
        return False
    facts = list(get_uncompared_facts(bot).filter(user=user_id).order_by("pk")[:MAX_FACTS_PER_BATCH])
    drafts = [MemoryDraft.from_memory(fact) for fact in facts]
    comparison.select_candidates(bot, user_id, drafts)
    try:
        comparison.compare_drafts(bot, drafts, comparison.make_model_comparator(ChatClient(bot)))
    except ChatModelError as error:
        if error.reason not in PERMANENT_FAILURE_REASONS:
            return False
    version_by_id = {fact.pk: fact.version for fact in facts}
    for draft in drafts:
        version_by_id |= draft.candidate_versions
    with suppress(ConsentError), transaction.atomic():
        consent.lock_consenting_users(bot, [user_id])
        unchanged_facts = bot.memories.with_versions(version_by_id).order_by("pk")
        fact_by_id = unchanged_facts.select_for_update(no_key=True).in_bulk()
        if len(fact_by_id) == len(version_by_id):  # otherwise the next call compares the current versions
            change = Change(bot=bot, action=Action.REFLECT, actor=REFLECTION_ACTOR)
            for draft in drafts:
                _apply_verdict(draft, fact_by_id, change)
            conflicts.mark_compared(changes.to_queryset(facts))
    return True


def _apply_verdict(draft: MemoryDraft, fact_by_id: Mapping[int, Memory], change: Change) -> None:
    """Apply the model's comparison of the stored fact that `draft` represents.

    Resolve its conflict with `draft.replaces`, and merge it into `draft.same_as`. If the model gave no answer
    for it, flag it as a possible duplicate of the most similar pending or active fact.
    """
    fact = fact_by_id[draft.handle]
    if draft.replaces:
        changes.resolve_conflict(fact, [fact_by_id[pk] for pk in draft.replaces], change)
    if draft.same_as:
        _merge_duplicate(fact, fact_by_id[draft.same_as], change)
    elif not draft.judged and not draft.may_repeat_removed:
        # Without a candidate, the draft was compared only with the earlier facts of its batch.
        score_by_id = draft.candidates or {pk: 0.0 for pk in fact_by_id if pk < fact.pk}
        current_ids = [pk for pk in score_by_id if fact_by_id[pk].status in PENDING_OR_ACTIVE_STATUSES]
        if current_ids:
            nearest_id = max(current_ids, key=lambda pk: (score_by_id[pk], pk))
            conflicts.flag_duplicate(fact, fact_by_id[nearest_id], change)


def _merge_duplicate(fact: Memory, original: Memory, change: Change) -> None:
    """Merge the pending or active `fact` into the equivalent `original`.

    If `original` is superseded, resolve them as a conflict instead. Only flag `fact` as a duplicate if it was
    reviewed or edited, or if `original` is expired or otherwise not active.
    """
    fact.refresh_from_db()
    original.refresh_from_db()
    original = original.merged_into or original
    if fact.status not in PENDING_OR_ACTIVE_STATUSES:
        return
    if original.status == Status.SUPERSEDED:  # a return to an earlier value
        changes.resolve_conflict(fact, [original], change)
    elif original.status != Status.ACTIVE or original.is_expired or fact.reviewed or fact.edited:
        conflicts.flag_duplicate(fact, original, change)
    else:
        changes.merge_memories(changes.to_queryset([fact]), change, target_ids={fact.pk: original.pk})
        if fact.status == Status.ACTIVE and get_statement_time(fact) > get_statement_time(original):
            conflicts.advance_occurred_at(original, get_statement_time(fact))
