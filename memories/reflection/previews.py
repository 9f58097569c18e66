"""Builds the proposals of a preview re-run, and applies those that an operator selects."""

from collections.abc import Collection, Mapping, Sequence

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import changes
from memories.exceptions import DomainError, StaleVersionError
from memories.models import (
    PENDING_OR_ACTIVE_STATUSES,
    Action,
    Change,
    Conversation,
    Evidence,
    Kind,
    Memory,
    Message,
    Origin,
    Outcome,
    Run,
    RunItem,
)
from memories.reflection import comparison, merge
from memories.reflection.drafts import MemoryDraft

NO_OP_OUTCOMES = (Outcome.KNOWN, Outcome.REFUSED)
IN_PLACE_OUTCOMES = (Outcome.REWORDED, Outcome.UNSUPPORTED)  # applied to a stored memory, not merged


def get_available_models() -> list[str]:
    """Return the names of the configured chat models, the default first."""
    return [settings.CHAT_MODEL, *settings.OTHER_CHAT_MODELS] if settings.CHAT_MODEL else []


def check_model_available(model: str) -> None:
    """Raise `DomainError` unless `model` is empty, which means the default, or a configured model."""
    if model and model not in get_available_models():
        raise DomainError(_("The requested model is not configured. Add it to HINDSIGHT_OTHER_MODELS."))


def build_proposals(run: Run, drafts: Sequence[MemoryDraft]) -> list[RunItem]:
    """Return the unsaved run items that preview the merge of `drafts`, without changing any memory.

    UNSUPPORTED items follow, for the conversation's unreviewed memories that `run` did not extract again. The
    merge is executed and rolled back, so that the preview cannot differ from the result of applying it.
    """
    with transaction.atomic():
        items = merge.merge_drafts(run, drafts)
        rolled_back_ids = set(run.memories.values_list("pk", flat=True))
        transaction.set_rollback(True)
    version_by_id = dict(
        run.bot.memories.filter(pk__in=[item.memory_id for item in items if item.memory_id]).values_list(
            "pk", "version"
        )
    )
    # A draft that changes nothing is not proposed, so other drafts must refer to its memory instead.
    stored_id_by_handle = {
        draft.handle: item.memory_id
        for draft, item in zip(drafts, items, strict=True)
        if item.memory_id and item.memory_id in version_by_id
    }
    for draft, item in zip(drafts, items, strict=True):
        _replace_handles(draft, stored_id_by_handle)
        if item.memory_id in rolled_back_ids:
            item.memory = None
        if item.rival_id in rolled_back_ids:
            item.rival = None
        if item.outcome != Outcome.REFUSED:  # nothing is forgotten yet, so the operator sees the text
            item.text = item.text or draft.text or (item.memory.text if item.memory else "")
        if item.outcome not in NO_OP_OUTCOMES:
            item.proposal = {
                "draft": draft.model_dump(mode="json"),
                "version": version_by_id.get(item.memory_id or 0),
            }
    return items + [
        RunItem(
            run=run,
            kind=memory.kind,
            outcome=Outcome.UNSUPPORTED,
            text=memory.text,
            memory=memory,
            proposal={"version": memory.version},
        )
        for memory in _find_unsupported_memories(run, items)
    ]


def _replace_handles(draft: MemoryDraft, id_by_handle: Mapping[int, int]) -> None:
    """Replace the temporary ids of other drafts in the fields of `draft` with memory ids from `id_by_handle`.

    The fields are `target_id`, `same_as`, `replaces` and `relies_on`. Other ids are unchanged.
    """

    def replace_all(handles: list[int]) -> list[int]:
        return [id_by_handle.get(handle, handle) for handle in handles]

    draft.target_id = id_by_handle.get(draft.target_id or 0, draft.target_id)
    draft.same_as = id_by_handle.get(draft.same_as or 0, draft.same_as)
    draft.replaces = replace_all(draft.replaces)
    if draft.relies_on:
        draft.relies_on = {line: replace_all(handles) for line, handles in draft.relies_on.items()}


def _find_unsupported_memories(run: Run, items: list[RunItem]) -> QuerySet[Memory]:
    """Return the unreviewed, unedited memories whose only source is this conversation and that `items` omit.

    Experience cards are included only if `run` was audited.
    """
    matched_ids = {pk for item in items for pk in (item.memory_id, item.rival_id) if pk}
    other_evidence = Evidence.objects.filter(memory=OuterRef("pk")).exclude(conversation=run.conversation_id)
    # A memory whose source message has expired cannot be re-evaluated.
    stored_messages = Message.objects.filter(conversation=run.conversation_id).exclude(content="")
    conversation_evidence = Evidence.objects.filter(
        conversation=run.conversation_id, position__in=stored_messages.values("position")
    )
    memories = run.bot.memories.filter(
        ~Exists(other_evidence), pk__in=conversation_evidence.values("memory"), origin=Origin.REFLECTION
    )
    memories = memories.filter(status__in=PENDING_OR_ACTIVE_STATUSES, reviewed_at=None, edited=False)
    return memories.exclude(pk__in=matched_ids).exclude(kind__in=[] if run.audited else [Kind.EXPERIENCE])


def apply_run_proposals(run: Run, actor: str, item_ids: Collection[int] | None = None) -> int:
    """Apply the proposals of `run` in `item_ids`, or all if None, as one change by `actor`.

    Skip a proposal whose memory has changed since the preview. Return the number that had an effect. Raise
    `ConsentError` if the user no longer consents.
    """
    proposed_items = run.items.filter(proposal__isnull=False)
    proposed_items = proposed_items if item_ids is None else proposed_items.filter(pk__in=item_ids)
    draft_by_item_id = {
        item.pk: draft
        for item in proposed_items.exclude(outcome__in=IN_PLACE_OUTCOMES)
        if (draft := _load_proposed_draft(item))
    }
    drafts = list(draft_by_item_id.values())
    # Memories stored since the preview, including by other previews, may duplicate or contradict the drafts.
    client = (
        comparison.make_short_timeout_client(run.bot)
        if comparison.select_candidates(run.bot, run.user_id, drafts, run.conversation_id)
        else None
    )
    with merge.compare_and_lock_drafts(
        run, drafts, comparison.make_short_timeout_comparator(client) if client else None
    ):
        items = list(proposed_items.select_for_update())
        if not items:
            return 0
        change = Change.objects.create(bot=run.bot, action=Action.REFLECT, actor=actor, run=run)
        applied_items = [
            item
            for item in items
            if item.outcome in IN_PLACE_OUTCOMES and _apply_in_place_proposal(item, change)
        ]
        merged_items = [item for item in items if item.pk in draft_by_item_id]
        results = merge.merge_drafts(run, [draft_by_item_id[item.pk] for item in merged_items], change=change)
        for item, result in zip(merged_items, results, strict=True):
            for name in ("outcome", "reason", "memory", "rival", "text", "quote", "unmatched_forget_at"):
                setattr(item, name, getattr(result, name))
        for item in applied_items + merged_items:
            item.proposal, item.applied_at = None, timezone.now()
            item.save()
        if merge.has_removed_text(results):
            Run.objects.filter(pk=run.pk).update(trace=[])
        if run.conversation and run.conversation.reflected_at is None:
            _mark_conversation_reflected(run, run.conversation)
    return sum(item.outcome not in NO_OP_OUTCOMES for item in applied_items + merged_items)


def _load_proposed_draft(item: RunItem) -> MemoryDraft | None:
    """Return the draft stored in `item.proposal`, or None if the proposal has none."""
    return MemoryDraft(**item.proposal["draft"]) if item.proposal and "draft" in item.proposal else None


def _apply_in_place_proposal(item: RunItem, change: Change) -> bool:
    """Reword the memory of the preview `item` with its stored draft, or reject it if there is no draft.

    Return whether that was done, which it is not if the memory's version changed after the preview.
    """
    assert item.proposal and item.memory_id
    previewed_memory = Memory.objects.with_versions({item.memory_id: item.proposal["version"]})
    try:
        with transaction.atomic():
            if draft := _load_proposed_draft(item):
                changes.reword_memories(previewed_memory, change, draft.to_memory(change.bot))
            else:
                changes.reject_memories(previewed_memory, change)
    except StaleVersionError:
        return False
    return True


def _mark_conversation_reflected(run: Run, conversation: Conversation) -> None:
    """Record the preview `run` as the first reflection of `conversation`, so that no batch repeats it.

    Do nothing if messages arrived after `run` started.
    """
    unchanged_conversation = Conversation.objects.filter(pk=conversation.pk, received_at__lte=run.started_at)
    unchanged_conversation.update(
        reflected_count=conversation.message_count, reflected_at=timezone.now(), last_run=run, due_at=None
    )
