"""Erases a user, keeping only a receipt and the keyed hashes by which their data is rejected later."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from memories import changes, signals
from memories.changes.traces import clear_run_traces
from memories.changes.writer import CONTENT_COLUMNS, begin_change, finish_change, withhold_cards
from memories.models import (
    Action,
    Bot,
    Change,
    DropReason,
    EndUser,
    Erasure,
    ExcludedConversation,
    KeptCard,
    Revision,
    Run,
    RunItem,
    Serving,
    Tombstone,
)
from memories.privacy.erasure_plan import ErasurePlan, get_content_revisions, plan_erasure


@transaction.atomic
def erase_user(bot: Bot, user_id: str, *, actor: str) -> Erasure:
    """Delete all data of external id `user_id`, and return the `Erasure` receipt, attributed to `actor`.

    An unknown id also gets a receipt, which blocks it, because its first turn may be in flight.
    """
    # Every writer of a user's data locks the user row, so it either commits first or finds the user deleted.
    # Inserting a row for an unknown user serializes this transaction with a concurrent first turn.
    EndUser.objects.bulk_create([EndUser(bot=bot, external_id=user_id)], ignore_conflicts=True)
    user = bot.users.filter(external_id=user_id).select_for_update().first()
    if user:
        # Lock in id order, as every change does, so that a concurrent bulk action can neither deadlock nor
        # add revisions to these memories.
        card_ids = list(user.card_sources.values_list("card", flat=True))
        memories = bot.memories.filter(Q(user=user) | Q(pk__in=card_ids))
        list(memories.order_by("pk").select_for_update().values_list("pk"))
    plan = plan_erasure(bot, user_id, user)
    counts = plan.counts
    signals.pre_erase.send(EndUser, plan=plan)
    if user:
        _clear_change_reasons(plan, user)
        _redact_shared_cards(plan, actor)
        _exclude_conversations(bot, user)
        user.delete()
    receipt = Erasure.objects.create(
        bot=bot, digest=bot.compute_digest("user", user_id), actor=actor, counts=counts
    )
    KeptCard.objects.bulk_create(
        KeptCard(erasure=receipt, card_id=pk, is_withheld=pk in plan.withheld_card_ids)
        for pk in bot.memories.filter(pk__in=plan.kept_card_ids).order_by("pk").values_list("pk", flat=True)
    )
    return receipt


def _redact_shared_cards(plan: ErasurePlan, actor: str) -> None:
    """Remove the erased user's data from experience cards and their revisions, as `plan` specifies.

    A card is purged, is withheld, loses example queries, or has its former wordings deleted from the history.
    Changes are attributed to `actor`.
    """
    bot, cards = plan.bot, plan.bot.memories.cards()
    _clear_other_users_runs(plan)
    if (purged_cards := cards.filter(pk__in=plan.purged_card_ids)).exists():
        # The quotes of a shared card are also in other users' transcripts.
        changes.purge_memories(purged_cards, Change(bot=bot, actor=actor), blank_quotes=False)
    if (cards_with_examples := cards.filter(pk__in=plan.removed_examples)).exists():
        queries = (query for queries in plan.removed_examples.values() for query in queries)
        changes.remove_examples(cards_with_examples, Change(bot=bot, actor=actor), queries)
    if (withheld_cards := cards.filter(pk__in=plan.withheld_card_ids)).exists():
        begin_change(change := Change(bot=bot, actor=actor), Action.EDIT)
        finish_change(change, withhold_cards(withheld_cards, change))
    for revision in get_content_revisions(cards.filter(pk__in=plan.linked_card_ids)):
        states = (revision.before or {}, revision.after)
        if revision.memory_id in plan.redacted_card_ids:
            for state in states:
                for column in (*CONTENT_COLUMNS, "text_key"):
                    state.pop(column, None)
        elif not sum(plan.remove_user_examples(state.get("details", {})) for state in states):
            continue
        revision.save(update_fields=["before", "after"])


def _clear_other_users_runs(plan: ErasurePlan) -> None:
    """Clear the run traces and run item texts that may repeat experience card text that `plan` removes.

    This covers the runs of any user that are linked to those cards, or that audited a conversation in which
    one was served.
    """
    card_ids = plan.purged_card_ids | plan.redacted_card_ids | plan.removed_examples.keys()
    if not card_ids:
        return
    clear_run_traces(plan.bot, plan.bot.memories.filter(pk__in=card_ids - plan.purged_card_ids))
    RunItem.objects.filter(memory__in=card_ids).update(text="", proposal=None)
    # An audit is shown the cards that were served, and its response may repeat them.
    digests = Serving.objects.filter(memory__in=card_ids).values("conversation_digest")
    runs = plan.bot.runs.filter(conversation__digest__in=digests, audited=True).exclude(trace=[])
    run_ids = [
        pk for pk, trace in runs.values_list("pk", "trace").iterator() if plan.matcher.find_terms(str(trace))
    ]
    Run.objects.filter(pk__in=run_ids).update(trace=[])


def _clear_change_reasons(plan: ErasurePlan, user: EndUser) -> None:
    """Blank `Change.reason` in the history of the memories of `user`, and of the cards that `plan` redacts.

    An operator's reason may quote the user. A change that also concerns other memories keeps its reason,
    unless the reason contains the user's data.
    """
    removed_card_ids = plan.purged_card_ids | plan.redacted_card_ids
    memory_ids = [*user.memories.values_list("pk", flat=True), *removed_card_ids]
    revisions = Revision.objects.filter(memory__in=[*memory_ids, *plan.linked_card_ids])
    change_ids = {
        *revisions.values_list("change", flat=True),
        *user.tombstones.values_list("change", flat=True),
    }
    other_revisions = Revision.objects.filter(change=OuterRef("pk")).exclude(memory__in=memory_ids)
    other_tombstones = Tombstone.objects.filter(change=OuterRef("pk")).exclude(user=user)
    linked_changes = plan.bot.changes.filter(pk__in=change_ids).exclude(reason="")
    has_other_targets = Exists(other_revisions) | Exists(other_tombstones)
    rows = linked_changes.annotate(is_shared=has_other_targets).values_list("pk", "reason", "is_shared")
    cleared_ids = [pk for pk, reason, is_shared in rows if not is_shared or plan.matcher.find_terms(reason)]
    plan.bot.changes.filter(pk__in=cleared_ids).update(reason="")


def _exclude_conversations(bot: Bot, user: EndUser) -> None:
    """Mark the conversations of `user` as erased, so that reposts are dropped, and delete their servings."""
    digests = list(user.conversations.values_list("digest", flat=True))
    ExcludedConversation.objects.bulk_create(
        [ExcludedConversation(bot=bot, digest=digest, reason=DropReason.ERASED) for digest in digests],
        update_conflicts=True,
        unique_fields=["bot", "digest"],
        update_fields=["reason"],
    )
    # Servings from before the user consented have a conversation digest but no user.
    Serving.objects.filter(conversation_digest__in=digests).delete()
