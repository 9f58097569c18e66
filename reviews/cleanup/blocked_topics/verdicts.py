"""Selects the memories that need a verdict, obtains the verdicts, and stores them with their findings."""

from collections.abc import Iterator, Mapping, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from memories.llm.budget import count_tokens_used_today
from memories.llm.client import ChatModelError
from memories.models import Bot, Memory, MemoryQuerySet, Run
from reviews.cleanup import rules
from reviews.cleanup.blocked_topics import classifiers
from reviews.cleanup.blocked_topics.classifiers import TopicMatch
from reviews.cleanup.blocked_topics.keys import get_reportable_keys, get_topics_by_key
from reviews.cleanup.visibility import get_visible_memories
from reviews.models import Finding, ScanRule, TopicVerdict

MAX_MEMORIES_PER_CALL = 25
MAX_CHARACTERS_PER_CALL = 8_000  # a single longer memory is sent alone, untruncated


class BudgetExceededError(Exception):
    """The next model call would exceed the bot's daily token budget."""


def get_unclassified_memories(bot: Bot, *, by_model: bool) -> MemoryQuerySet:
    """Return the visible memories whose current content is not yet classified against every blocked topic.

    With `by_model`, a classification by similarity does not count; only one by the chat model does.
    """
    valid_verdicts = TopicVerdict.objects.filter(
        Q(matched_key=None) | Q(matched_key__in=get_reportable_keys(bot)),
        Q(by_model=True) if by_model else Q(),
        memory=OuterRef("pk"),
        content_hash=OuterRef("current_hash"),
        topic_keys__contains=list(get_topics_by_key(bot)),
    )
    return get_visible_memories(bot).alias(current_hash=rules.CONTENT_HASH).filter(~Exists(valid_verdicts))


def store_similarity_verdicts(bot: Bot, memory_ids: Sequence[int]) -> None:
    """Store which blocked topic, if any, each of `memory_ids` matches by embedding or lexeme similarity.

    Memories whose current content the chat model has already classified are skipped.
    """
    topics, memories = get_topics_by_key(bot), _load_unclassified_memories(bot, memory_ids)
    _store_verdicts(bot, memories, classifiers.classify_by_similarity(topics, memories), by_model=False)


def store_model_verdicts(bot: Bot, memory_ids: Sequence[int]) -> None:
    """Classify `memory_ids` against the blocked topics with the chat model, storing the results of each call.

    If the model fails on a batch but classifies a test text, the batch is bisected. A single memory on which
    it fails is reported to the operator as a finding. Raise `BudgetExceededError`, or `ChatModelError` if the
    model fails regardless of the content.
    """
    topics, pending_batches = get_topics_by_key(bot), [list(memory_ids)]
    while pending_batches:
        # Loaded before each call, because consent can be withdrawn during the previous one.
        memories = _load_unclassified_memories(bot, pending_batches.pop())
        if not memories:
            continue
        is_affordable = _is_within_budget(bot, classifiers.estimate_call_tokens(topics, memories))
        if len(memories) == 1 and not is_affordable:
            raise BudgetExceededError
        is_too_long = len(memories) > 1 and (
            len(memories) > MAX_MEMORIES_PER_CALL
            or sum(len(memory.full_text) for memory in memories) > MAX_CHARACTERS_PER_CALL
        )
        matches = _try_classify(bot, topics, memories) if is_affordable and not is_too_long else None
        if matches is None:
            pending_batches += _bisect_ids(memories)
        else:
            _store_verdicts(bot, memories, matches, by_model=True)


def _try_classify(
    bot: Bot, topics: Mapping[int, str], memories: Sequence[Memory]
) -> dict[int, TopicMatch] | None:
    """Return {memory id: matched topic} from the chat model, or None if the caller should bisect `memories`.

    None means that the model fails on their content; a single such memory matches `UNCLASSIFIED_KEY` instead.
    Raise `ChatModelError` if the model also fails on a test text, and `BudgetExceededError` if that test
    would exceed the budget.
    """
    try:
        return classifiers.classify_with_model(bot, topics, memories)
    except ChatModelError as error:
        if error.reason == Run.Reason.UNAVAILABLE:
            raise
    if not _is_within_budget(bot, classifiers.estimate_call_tokens(topics, [])):
        raise BudgetExceededError
    classifiers.probe_model(bot, topics)
    return {memories[0].pk: TopicMatch(TopicVerdict.UNCLASSIFIED_KEY)} if len(memories) == 1 else None


def _bisect_ids(memories: Sequence[Memory]) -> Iterator[list[int]]:
    """Yield the ids of the second half of `memories` and then of the first, for pushing onto a stack."""
    middle = len(memories) // 2
    for half in (memories[middle:], memories[:middle]):
        yield [memory.pk for memory in half]


def _is_within_budget(bot: Bot, token_count: int) -> bool:
    """Return whether `bot` can spend `token_count` more tokens today."""
    budget = bot.daily_token_budget
    return budget is None or count_tokens_used_today(bot) + token_count <= budget


def _load_unclassified_memories(bot: Bot, memory_ids: Sequence[int]) -> list[Memory]:
    """Return those of `memory_ids` that the chat model has yet to classify, annotated with `content_hash`."""
    memories = get_unclassified_memories(bot, by_model=True).filter(pk__in=memory_ids)
    return list(memories.annotate(content_hash=rules.CONTENT_HASH).order_by("pk"))


@transaction.atomic
def _store_verdicts(
    bot: Bot, memories: Sequence[Memory], matches: Mapping[int, TopicMatch], *, by_model: bool
) -> None:
    """Store the classification of each of `memories` that still exists, and a Finding for those in `matches`.

    `by_model` records whether the chat model or similarity classified them.
    """
    topic_keys = list(get_topics_by_key(bot))
    content_hashes = {memory.pk: vars(memory)["content_hash"] for memory in memories}
    # Locked, so that no hash of a memory's text is written after a concurrent purge or erasure.
    stored = Memory.objects.filter(pk__in=content_hashes).order_by("pk").select_for_update(no_key=True)
    verdicts = [
        TopicVerdict(
            memory_id=pk,
            content_hash=content_hashes[pk],
            topic_keys=topic_keys,
            by_model=by_model,
            matched_key=matches[pk].key if pk in matches else None,
            percent=matches[pk].percent if pk in matches else None,
        )
        for pk in stored.values_list("pk", flat=True)
    ]
    _replace_findings(bot, verdicts)
    TopicVerdict.objects.bulk_create(
        verdicts,
        update_conflicts=True,
        unique_fields=["memory"],
        update_fields=["content_hash", "topic_keys", "by_model", "matched_key", "percent"],
    )


def _replace_findings(bot: Bot, verdicts: Sequence[TopicVerdict]) -> None:
    """Update the blocked-topic findings of the memories in the unsaved `verdicts` to one for each match.

    A finding that an operator dismissed is kept unless the memory's content or matched topic has changed.
    """
    matched = {verdict.memory_id: verdict for verdict in verdicts if verdict.matched_key is not None}
    findings = bot.findings.filter(
        rule=ScanRule.BLOCKED_TOPIC, memory__in=[verdict.memory_id for verdict in verdicts]
    )
    dismissals = findings.filter(dismissed_at__isnull=False, memory__in=matched).values_list(
        "memory", "wording", "memory__topic_verdict__matched_key"
    )
    # The previous key is None after a restore from an archive, which has findings but no verdicts.
    dismissed_ids = {
        pk
        for pk, content_hash, previous_key in dismissals
        if content_hash == matched[pk].content_hash and previous_key in (None, matched[pk].matched_key)
    }
    findings.exclude(memory__in=dismissed_ids).delete()
    Finding.objects.bulk_create(
        (
            Finding(bot=bot, rule=ScanRule.BLOCKED_TOPIC, memory_id=pk, wording=verdict.content_hash)
            for pk, verdict in matched.items()
            if pk not in dismissed_ids
        ),
        ignore_conflicts=True,
    )
