"""Determines everything that a purge removes and what it leaves. The preview and the purge share this plan."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import QuerySet

from memories import signals
from memories.changes.card_lines import CardRemoval, plan_card_removals
from memories.changes.copies import FactsByUserId, find_copy_ids, load_removed_facts
from memories.changes.redaction import MessageRedaction, TranscriptRedaction, plan_transcript_redaction
from memories.changes.removed_text import clear_text_caches
from memories.changes.shared_cards import SharedCardRemoval, plan_shared_card_removal
from memories.changes.traces import TraceRemoval, plan_trace_removal
from memories.models import FACT_KINDS, Bot, Memory, Message, Revision


@dataclass
class PurgePlan:
    target_ids: list[int]
    copy_ids: list[int]
    card_removals: list[CardRemoval]
    shared_cards: SharedCardRemoval
    transcripts: TranscriptRedaction  # applied only if `blank_quotes` is set
    traces: TraceRemoval
    reason_change_ids: list[int]  # the history entries whose reason repeats a removed fact
    # Memories that are not copies, and so remain, although they restate a removed fact or absorbed it in a merge.
    related_memory_ids: list[int]
    blank_quotes: bool
    external_counts: dict[str, int] = field(default_factory=dict)  # from `signals.purge_planned`

    @property
    def deleted_ids(self) -> list[int]:
        """Return the ids of the targets, their copies and the cards that are deleted with them."""
        card_ids = [removal.card.pk for removal in self.card_removals if removal.is_deleted]
        return [*self.target_ids, *self.copy_ids, *card_ids, *self.shared_cards.deleted_ids]

    @property
    def kept_card_removals(self) -> list[CardRemoval]:
        return [removal for removal in self.card_removals if not removal.is_deleted]

    @property
    def message_redactions(self) -> list[MessageRedaction]:
        """Return the redactions of the stored messages that contain a removed memory."""
        return [redaction for redaction in self.transcripts.messages if redaction.has_stored_text]

    @property
    def redacted_messages(self) -> list[Message]:
        """Return the messages that the purge redacts, with their text from before it."""
        return [redaction.message for redaction in self.message_redactions] if self.blank_quotes else []

    @property
    def remaining_messages(self) -> list[Message]:
        """Return the messages that may still contain a removed memory after the purge."""
        unredacted = [] if self.blank_quotes else [redaction.message for redaction in self.message_redactions]
        return list(dict.fromkeys([*unredacted, *self.transcripts.suspected_messages]))

    @property
    def counts(self) -> dict[str, int]:
        """Return the number of removed items by type, omitting zeros."""
        counts = {
            "memories": len(self.target_ids),
            "copies": len(self.copy_ids),
            "review_cards": len(self.card_removals) - len(self.kept_card_removals),
            "review_card_lines": sum(len(removal.removed_lines) for removal in self.kept_card_removals),
            "experience_cards": len(self.shared_cards.deleted_ids),
            "messages": len(self.redacted_messages),
            "quotes": len(self.transcripts.evidence) if self.blank_quotes else 0,
            "runs": len(self.traces.run_ids),
            "reasons": len(self.reason_change_ids),
        }
        return {name: count for name, count in (counts | self.external_counts).items() if count}

    @property
    def remaining_counts(self) -> dict[str, int]:
        """Return the number of remaining items that may contain a removed memory, by type, omitting zeros."""
        counts = {
            "related_memories": len(self.related_memory_ids),
            "held_review_cards": sum(removal.needs_review for removal in self.kept_card_removals),
            "held_experience_cards": len(self.shared_cards.withheld_ids),
            "unredacted_messages": len(self.remaining_messages),
            "unredacted_quotes": 0 if self.blank_quotes else len(self.transcripts.evidence),
        }
        return {name: count for name, count in counts.items() if count}


def plan_purge(bot: Bot, targets: QuerySet[Memory], *, blank_quotes: bool = True) -> PurgePlan:
    """Return what purging the `targets` that belong to `bot` would remove and leave. Writes nothing."""
    target_ids = list(targets.filter(bot=bot).order_by("pk").values_list("pk", flat=True))
    plan = plan_removal(bot, target_ids, find_copy_ids(target_ids), blank_quotes=blank_quotes)
    plan.external_counts = signals.collect_counts(
        signals.purge_planned,
        bot=bot,
        memories=Memory.objects.filter(pk__in=plan.deleted_ids),
        blank_quotes=blank_quotes,
    )
    return plan


def plan_removal(
    bot: Bot, target_ids: Collection[int], copy_ids: Collection[int], *, blank_quotes: bool = True
) -> PurgePlan:
    """Return the plan for removing exactly `target_ids` and `copy_ids`, without `external_counts`."""
    memory_ids = [*target_ids, *copy_ids]
    try:
        facts_by_user_id = load_removed_facts(memory_ids)
        card_removals = plan_card_removals(facts_by_user_id, memory_ids)
        shared_cards = plan_shared_card_removal(facts_by_user_id, memory_ids)
        card_ids = [*(removal.card.pk for removal in card_removals), *shared_cards.deleted_ids]
        return PurgePlan(
            target_ids=sorted(target_ids),
            copy_ids=sorted(copy_ids),
            card_removals=card_removals,
            shared_cards=shared_cards,
            transcripts=plan_transcript_redaction(memory_ids, facts_by_user_id),
            traces=plan_trace_removal(
                bot, Memory.objects.filter(pk__in=memory_ids), facts_by_user_id, card_ids
            ),
            reason_change_ids=_find_reason_change_ids(facts_by_user_id, [*memory_ids, *card_ids]),
            related_memory_ids=_find_related_memory_ids(facts_by_user_id, memory_ids),
            blank_quotes=blank_quotes,
        )
    finally:
        clear_text_caches()


def _find_reason_change_ids(facts_by_user_id: FactsByUserId, memory_ids: Collection[int]) -> list[int]:
    """Return the ids of the changes to `memory_ids` whose reason restates one of the facts."""
    revisions = Revision.objects.filter(memory__in=memory_ids, memory__user__in=facts_by_user_id)
    rows = revisions.exclude(change__reason="").values_list("change", "change__reason", "memory__user")
    return sorted(
        {
            change_id
            for change_id, reason, user_id in rows.distinct()
            if any(fact.text.is_restated_in(reason) for fact in facts_by_user_id[user_id])
        }
    )


def _find_related_memory_ids(facts_by_user_id: FactsByUserId, memory_ids: Collection[int]) -> list[int]:
    """Return the ids of the users' other facts that restate one of the facts, and of the merge targets."""
    other_facts = Memory.objects.filter(user__in=facts_by_user_id, kind__in=FACT_KINDS).exclude(
        pk__in=memory_ids
    )
    merged = Memory.objects.filter(pk__in=memory_ids, merged_into__isnull=False)
    related_ids = set(merged.values_list("merged_into", flat=True)) - set(memory_ids)
    related_ids.update(
        pk
        for pk, user_id, text in other_facts.values_list("pk", "user", "text")
        if any(fact.text.is_restated_in(text) for fact in facts_by_user_id[user_id])
    )
    return sorted(related_ids)
