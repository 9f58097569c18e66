"""Selects similar memories as candidates for each draft, and has the model classify their relation."""

from collections.abc import Callable, Collection, Sequence
from itertools import batched

from django.db.models import Q, QuerySet

from memories import scheduling
from memories.changes.conflicts import get_statement_time
from memories.embeddings import registry as embedding_registry
from memories.llm import concurrency
from memories.llm.client import ChatClient, ChatModelError
from memories.models import FACT_KINDS, Bot, Evidence, Flag, Kind, Memory, Status
from memories.reflection import prompts
from memories.reflection.drafts import MemoryDraft
from memories.reflection.removals import filter_resembling_forgotten
from memories.reflection.schemas import Comparison, Verdict
from memories.search.similarity import find_similar_memories
from memories.text import statements
from memories.text.language import detect_language
from memories.text.normalization import collapse_whitespace, is_equal_text

DUPLICATE_THRESHOLD = 0.85  # the similarity at which a draft that no model compared is flagged
# Conflicting statements may have a low similarity, so candidates have no minimum score.
MAX_FACT_CANDIDATES = 8
MAX_CARD_CANDIDATES = 4
# The similarity at which a fact that the extraction prompt did not show needs a comparison call.
MIN_UNSHOWN_SIMILARITY = 0.45
MIN_REJECTED_SIMILARITY = 0.3
COMPARISON_BATCH_SIZE = 12
MAX_EARLIER_DRAFTS = 40
SHORT_TIMEOUT_SECONDS = 10

# Takes known and new statements, numbered consecutively from 1, and returns a verdict for each new one.
Comparator = Callable[[list[str], list[str]], Comparison]


def make_model_comparator(client: ChatClient) -> Comparator:
    """Return a function that asks `client` whether new statements repeat or replace known ones.

    The function raises `ChatModelError` if the request fails.
    """

    def compare(known_statements: list[str], new_statements: list[str]) -> Comparison:
        return client.complete_structured(
            prompts.build_comparison_prompt(
                detect_language(" ".join(new_statements)) or "en", known_statements, new_statements
            ),
            Comparison,
        )

    return compare


def make_short_timeout_client(bot: Bot) -> ChatClient | None:
    """Return a client for use during a request, with no retries; None if there is no model or token budget."""
    return (
        None
        if scheduling.get_wait_reason(bot)
        else ChatClient(bot, timeout_seconds=SHORT_TIMEOUT_SECONDS, max_retries=0)
    )


def make_short_timeout_comparator(client: ChatClient) -> Comparator:
    """Return a comparator for use during a request, which never raises `ChatModelError`.

    It returns no verdicts after `client` has failed once or while no wait slot is free, so that rules decide.
    """
    model_comparator, has_failed = make_model_comparator(client), False

    def compare(known_statements: list[str], new_statements: list[str]) -> Comparison:
        nonlocal has_failed
        with concurrency.acquire_wait_slot() as has_slot:
            try:
                if has_slot and not has_failed:
                    return model_comparator(known_statements, new_statements)
            except ChatModelError:
                has_failed = True
        return Comparison(verdicts=[])

    return compare


def get_comparable_memories(bot: Bot, user_id: int, kind: str) -> QuerySet[Memory]:
    """Return the bot's experience cards if `kind` is EXPERIENCE, otherwise the facts of `user_id`.

    Rejected memories are included, so that a draft which repeats one is detected. Forgotten facts and their
    suspected copies are not, because their text must reach no prompt.
    """
    if kind == Kind.EXPERIENCE:
        return bot.memories.cards()
    facts = bot.memories.filter(user=user_id, kind__in=FACT_KINDS).unforgotten()
    return facts.exclude(flags__contains=[Flag.AFTER_PURGE])


def select_candidates(
    bot: Bot, user_id: int, drafts: Sequence[MemoryDraft], conversation_id: int | None = None
) -> list[MemoryDraft]:
    """Set `candidates`, the stored memories to compare with, on the fact and experience card `drafts`.

    Refused drafts are skipped. Rejected or edited facts with an overlapping quote in `conversation_id` are
    also candidates. Return the drafts that gained a candidate, or a version of one, that the model has not
    seen.
    """
    _mark_removed_repeats(bot, user_id, _filter_fact_drafts(drafts))
    changed_drafts = []
    for group, limit in (
        (_filter_fact_drafts(drafts), MAX_FACT_CANDIDATES),
        (_filter_card_drafts(drafts), MAX_CARD_CANDIDATES),
    ):
        if not group:
            continue
        comparable_memories = get_comparable_memories(bot, user_id, group[0].kind)
        if stored_ids := [draft.handle for draft in group if draft.handle > 0]:
            comparable_memories = comparable_memories.exclude(pk__in=stored_ids)
        scores_by_draft = _score_nearest_memories(bot, comparable_memories, group, limit)
        decided_evidence = _load_decided_evidence(comparable_memories, conversation_id, group[0].kind)
        memory_by_id = comparable_memories.in_bulk(
            {pk for score_by_id in scores_by_draft for pk in score_by_id}
            | {pk for draft in group for pk in draft.compared_versions}
            | {evidence.memory_id for evidence in decided_evidence}
        )
        for draft, score_by_id in zip(group, scores_by_draft, strict=True):
            same_source_ids = [
                row.memory_id
                for row in decided_evidence
                if draft.has_source_at(row.position, row.start, row.end)
            ]
            if _update_comparison_candidates(draft, score_by_id, same_source_ids, memory_by_id):
                changed_drafts.append(draft)
    return changed_drafts


def _mark_removed_repeats(bot: Bot, user_id: int, drafts: Sequence[MemoryDraft]) -> None:
    """Set `may_repeat_removed` on the fact `drafts` that resemble a forgotten fact or refer to a removed one."""
    if not drafts:
        return
    resembling_handles = {draft.handle for draft in filter_resembling_forgotten(bot, user_id, drafts)}
    referenced_ids = {pk for draft in drafts for pk in (draft.same_as or 0, *draft.replaces) if pk > 0}
    remaining_memories = bot.memories.unforgotten().filter(pk__in=referenced_ids)
    removed_ids = referenced_ids - set(remaining_memories.values_list("pk", flat=True))
    for draft in drafts:
        draft.may_repeat_removed = draft.handle in resembling_handles or not removed_ids.isdisjoint(
            [draft.same_as, *draft.replaces]
        )


def _score_nearest_memories(
    bot: Bot, memories: QuerySet[Memory], drafts: Sequence[MemoryDraft], limit: int
) -> list[dict[int, float]]:
    """Return, for each of `drafts`, {memory id: similarity} for the `limit` most similar `memories`.

    The latest memories are added with similarity 0: until there are `limit` in total or, if the draft's
    prompt listed the profile, up to `limit` more.
    """
    latest_ids = list(memories.order_by("-pk").values_list("pk", flat=True)[:limit])
    if not latest_ids:
        return [{} for _draft in drafts]
    texts = [draft.to_memory(bot).search_text for draft in drafts]
    card_owner = bot if drafts[0].kind == Kind.EXPERIENCE else None
    scores_by_draft = []
    for draft, matches in zip(drafts, find_similar_memories(memories, texts, limit, card_owner), strict=True):
        score_by_id = dict(matches)
        # "Lives in Suzhou" and "moved to Xiamen" share no keyword, so the latest memories are added. For a
        # draft whose prompt showed the profile, `_needs_comparison_with` then drops most of them.
        unmatched_ids = [pk for pk in latest_ids if pk not in score_by_id]
        added_count = limit - len(score_by_id) if draft.last_fact_id is None else limit
        scores_by_draft.append(score_by_id | dict.fromkeys(unmatched_ids[:added_count], 0.0))
    return scores_by_draft


def _load_decided_evidence(
    memories: QuerySet[Memory], conversation_id: int | None, kind: str
) -> list[Evidence]:
    """Return the evidence in `conversation_id` of the rejected or edited facts among `memories`."""
    if conversation_id is None or kind == Kind.EXPERIENCE:
        return []
    decided_memories = memories.filter(Q(status=Status.REJECTED) | Q(edited=True))
    return list(Evidence.objects.filter(conversation=conversation_id, memory__in=decided_memories))


def _update_comparison_candidates(
    draft: MemoryDraft,
    score_by_id: dict[int, float],
    overlapping_ids: Collection[int],
    memory_by_id: dict[int, Memory],
) -> bool:
    """Store in `draft.candidates` the memories that the model must compare `draft` with.

    They are the similar enough memories of `score_by_id`, and all `overlapping_ids`: rejected or edited facts
    whose quote overlaps the draft's. Only ids in `memory_by_id` are used. Return whether a candidate is new or
    has changed since the last comparison, in which case another model call is needed.
    """
    previous_versions = draft.candidate_versions
    confirmed_memory = memory_by_id.get(draft.same_as or 0)
    if confirmed_memory and draft.compared_versions.get(confirmed_memory.pk) == confirmed_memory.version:
        candidate_ids = [confirmed_memory.pk]  # a confirmation of an unchanged memory stores no new text
    else:
        candidate_ids = [
            pk
            for pk in [*score_by_id, *draft.compared_versions, *overlapping_ids]
            if pk in memory_by_id
            and (
                pk in overlapping_ids
                or _needs_comparison_with(draft, memory_by_id[pk], score_by_id.get(pk, 0))
            )
        ]
    draft.candidates = {pk: score_by_id.get(pk, 0.0) for pk in candidate_ids}
    draft.candidate_versions = {pk: memory_by_id[pk].version for pk in candidate_ids}
    if uncompared_ids := draft.uncompared_ids:
        draft.judged = False
    return any(previous_versions.get(pk) != draft.candidate_versions[pk] for pk in uncompared_ids)


def _needs_comparison_with(draft: MemoryDraft, memory: Memory, score: float) -> bool:
    """Return whether `draft` must be compared with `memory`, whose similarity to it is `score`.

    The result is False only if the draft's prompt listed the profile without `memory`, and `memory` was
    already stored then, was not stated or closed after `draft`, and has a low `score`.
    """
    if draft.last_fact_id is None or memory.pk in draft.compared_versions or memory.pk > draft.last_fact_id:
        return True
    if get_statement_time(memory) > draft.statement_time:
        return True
    if memory.status == Status.REJECTED:  # without an embedder, a paraphrase may score zero
        return score >= MIN_REJECTED_SIMILARITY or embedding_registry.get_embedder() is None
    return score >= MIN_UNSHOWN_SIMILARITY


def compare_drafts(bot: Bot, drafts: Sequence[MemoryDraft], comparator: Comparator) -> None:
    """Ask `comparator` whether each of `drafts` repeats or replaces a candidate memory or an earlier draft.

    The verdicts are stored in the draft's `judged`, `same_as` and `replaces`. A draft is not sent if it
    equals a candidate, has nothing left to be compared with, or may repeat a purged or forgotten fact.
    """
    for group in (_filter_fact_drafts(drafts), _filter_card_drafts(drafts)):
        memory_by_id = bot.memories.unforgotten().in_bulk({pk for draft in group for pk in draft.candidates})
        statement_by_id = {
            pk: _format_statement(memory.text, memory.details) for pk, memory in memory_by_id.items()
        }
        new_drafts = [
            draft
            for draft in group
            if not (draft.may_repeat_removed or _has_equal_candidate(draft, statement_by_id))
        ]
        unseen_drafts_by_handle = {
            draft.handle: _filter_unseen_drafts(draft, new_drafts[:index])
            for index, draft in enumerate(new_drafts)
        }
        open_drafts = []
        for draft in new_drafts:
            draft.judged = not (draft.uncompared_ids or unseen_drafts_by_handle[draft.handle])
            if not draft.judged:
                open_drafts.append(draft)
        for batch in batched(open_drafts, COMPARISON_BATCH_SIZE, strict=False):
            known_statements = {
                pk: statement_by_id[pk]
                for draft in batch
                for pk in draft.uncompared_ids
                if pk in statement_by_id
            }
            known_statements |= {
                other.handle: _format_statement(other.text, other.details)
                for draft in batch
                for other in unseen_drafts_by_handle[draft.handle]
                if other not in batch
            }
            _compare_batch(comparator, dict(sorted(known_statements.items())), batch)


def _has_equal_candidate(draft: MemoryDraft, statement_by_id: dict[int, str]) -> bool:
    """Return whether a memory in `draft.candidates` has the text of `draft`, ignoring case and punctuation.

    `statement_by_id` has the candidates' texts. A card's text includes its `correct_approach`.
    """
    statement = _format_statement(draft.text, draft.details)
    return any(is_equal_text(statement, statement_by_id.get(pk, "")) for pk in draft.candidates)


def _filter_unseen_drafts(draft: MemoryDraft, earlier_drafts: Sequence[MemoryDraft]) -> list[MemoryDraft]:
    """Return the `earlier_drafts` that the model has not seen with `draft`.

    Drafts from a single model call are already deduplicated.
    """
    return [
        other
        for other in earlier_drafts[-MAX_EARLIER_DRAFTS:]
        if other.part != draft.part and other.handle not in draft.compared_versions
    ]


def _compare_batch(
    comparator: Comparator, known_statements: dict[int, str], batch: Sequence[MemoryDraft]
) -> None:
    """Compare the drafts in `batch` with `known_statements` and each other, and set the verdicts on them.

    It makes one `comparator` call. `known_statements` has texts by memory id, or by another draft's `handle`.
    """
    new_statements = {draft.handle: _format_statement(draft.text, draft.details) for draft in batch}
    numbered_statements = list((known_statements | new_statements).items())
    for verdict in comparator(list(known_statements.values()), list(new_statements.values())).verdicts:
        if len(known_statements) < verdict.item <= len(numbered_statements):
            draft = batch[verdict.item - len(known_statements) - 1]
            if not draft.judged:
                _mark_compared(draft, [handle for handle, _text in numbered_statements[: verdict.item - 1]])
            _apply_verdict(verdict, draft, numbered_statements)


def _mark_compared(draft: MemoryDraft, handles: Sequence[int]) -> None:
    """Mark `draft` as compared with its current candidates, and with the drafts among `handles`.

    `draft.same_as` is cleared if that memory has changed since the model last saw it.
    """
    draft_handles = [handle for handle in handles if handle < 0]
    if draft.same_as in draft.uncompared_ids:
        draft.same_as = None
    draft.compared_versions = (
        dict.fromkeys(draft_handles, 0) | draft.compared_versions | draft.candidate_versions
    )
    draft.judged = True


def _apply_verdict(verdict: Verdict, draft: MemoryDraft, numbered_statements: list[tuple[int, str]]) -> None:
    """Set `draft.same_as` or extend `draft.replaces` with the statements that `verdict` refers to.

    The numbers in `verdict` are 1-based indexes into `numbered_statements`, which are (memory id or draft
    handle, text) pairs. A "same" verdict counts as "replaces" if a value changed, and is ignored if
    identifiers differ.
    """
    statement = numbered_statements[verdict.item - 1][1]
    for handle, text in (
        numbered_statements[other_number - 1]
        for other_number in verdict.others
        if 0 < other_number < verdict.item
    ):
        # A model may judge "budget 500" and "budget 800" the same; the value rule overrides it.
        if verdict.relation == "replaces" or (
            verdict.relation == "same" and statements.is_value_change(text, statement)
        ):
            draft.replaces = list(dict.fromkeys([*draft.replaces, handle]))
        elif verdict.relation == "same" and not statements.has_different_identifiers(text, statement):
            draft.same_as = draft.same_as or handle


def _format_statement(text: str, details: dict[str, str]) -> str:
    """Return `text`, followed by a card's `correct_approach`, as one line for the comparison prompt."""
    return collapse_whitespace(" → ".join(filter(None, [text, details.get("correct_approach")])))


def _filter_fact_drafts(drafts: Sequence[MemoryDraft]) -> list[MemoryDraft]:
    """Return the `drafts` that state a fact and are not refused."""
    return [
        draft
        for draft in drafts
        if draft.kind in FACT_KINDS and draft.operation == "add" and not draft.refused
    ]


def _filter_card_drafts(drafts: Sequence[MemoryDraft]) -> list[MemoryDraft]:
    """Return the experience cards in `drafts` that are not refused."""
    return [draft for draft in drafts if draft.kind == Kind.EXPERIENCE and not draft.refused]
