"""Masks secrets in memories that are already stored, and in their history."""

from django.db.models import F, QuerySet

from memories.changes.writer import CONTENT_COLUMNS, begin_change, finish_change, to_queryset, update_memories
from memories.models import Action, Change, Memory, Revision
from memories.search.indexer import index_memories
from memories.text.secrets.spans import SecretMask


def mask_memories(targets: QuerySet[Memory], change: Change, secret_mask: SecretMask) -> int:
    """Apply `secret_mask` to `targets`, their revisions and their search entries, inside the caller's transaction.

    Return the number of memories changed; `change` is saved only if there are any. `text_key` is kept, so that
    a repost of the unmasked text is recognised instead of being stored again.
    """
    memories = targets.filter(bot=change.bot).order_by("pk").select_for_update(of=("self",), no_key=True)
    masked_memories = []
    for memory in memories:
        content = {column: getattr(memory, column) for column in CONTENT_COLUMNS}
        if (masked_content := secret_mask.mask_json(content)) != content:
            begin_change(change, Action.REFLECT)
            # Masking is not a decision, so it must not outdate an operator's approval.
            update_memories(to_queryset([memory]), change, decided_at=F("decided_at"), **masked_content)
            masked_memories.append(memory)
    for revision in Revision.objects.filter(memory__in=targets, after__has_any_keys=CONTENT_COLUMNS):
        before, after = (
            state
            and state | secret_mask.mask_json({key: state[key] for key in CONTENT_COLUMNS if key in state})
            for state in (revision.before, revision.after)
        )
        if (before, after) != (revision.before, revision.after):
            Revision.objects.filter(pk=revision.pk).update(
                after=after, **({"before": before} if before else {})
            )
    if not masked_memories:
        return 0
    index_memories(list(to_queryset(masked_memories)))
    return finish_change(change, len(masked_memories))
