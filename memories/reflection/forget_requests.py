"""Finds the memories that a forget request covers but the notes prompt did not show."""

from collections.abc import Sequence
from itertools import batched

from django.db.models import Q, QuerySet

from memories.llm.client import ChatClient
from memories.models import FACT_KINDS, Kind, Memory, Run, Status
from memories.reflection import prompts
from memories.reflection.drafts import MemoryDraft
from memories.reflection.prompt_profile import PromptProfile
from memories.reflection.schemas import ForgetTargets
from memories.reflection.transcript import TranscriptPart
from memories.search.similarity import find_similar_memories

RECORD_BATCH_SIZE = 60
MAX_RECORDS = 600
MAX_RECORD_CHARACTERS = 500


def _get_forgettable_memories(run: Run) -> QuerySet[Memory]:
    """Return the memories of the user of `run` that are not already forgotten."""
    return Memory.objects.filter(bot=run.bot_id, user=run.user_id).exclude(status=Status.FORGOTTEN)


def has_unshown_facts(run: Run, profile: PromptProfile) -> bool:
    """Return whether the user of `run` has an unforgotten fact that the prompt's `profile` omits.

    A fact in the conflict group of a listed one does not count.
    """
    facts = _get_forgettable_memories(run).filter(kind__in=FACT_KINDS)
    shown_ids = [entry.id for entry in profile.entries]
    shown_topics = facts.filter(pk__in=shown_ids, topic__isnull=False).values("topic")
    return facts.exclude(Q(pk__in=shown_ids) | Q(topic__isnull=False, topic__in=shown_topics)).exists()


def find_forget_targets(
    run: Run,
    client: ChatClient,
    part: TranscriptPart,
    request: MemoryDraft,
    drafts: Sequence[MemoryDraft],
) -> dict[int, Memory]:
    """Ask the model which memories and `drafts` the forget `request` covers; return them by id or handle.

    `request` quotes a line of `part`. A draft is returned as an unsaved memory. If the user has more than
    `MAX_RECORDS` memories, the prompt lists those most similar to the request and then the latest. Raise
    `ChatModelError` if a call fails.
    """
    memories = _get_forgettable_memories(run)
    records = {memory.pk: memory for memory in memories.order_by("-pk")[: MAX_RECORDS + 1]}
    if len(records) > MAX_RECORDS:
        matches = find_similar_memories(memories, [request.source.quote], MAX_RECORDS // 2)[0]
        records = memories.in_bulk([match.memory_id for match in matches]) | records
    records = dict(sorted(list(records.items())[:MAX_RECORDS])) | {
        draft.handle: draft.to_memory(run.bot)
        for draft in drafts
        if draft.text and not draft.refused and draft.kind != Kind.EXPERIENCE and draft.same_as is None
    }
    targets: dict[int, Memory] = {}
    for batch in batched(records, RECORD_BATCH_SIZE, strict=False):
        texts = [records[reference].search_text[:MAX_RECORD_CHARACTERS] for reference in batch]
        prompt = prompts.build_forget_prompt(part.language, part.render(), request.source.quote, texts)
        numbers = client.complete_structured(prompt, ForgetTargets).forget
        targets |= {
            batch[number - 1]: records[batch[number - 1]] for number in numbers if 0 < number <= len(batch)
        }
    return targets
