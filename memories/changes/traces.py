"""Clears the model output that runs keep about removed memories: traces, run items and proposals."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from memories.changes.copies import FactsByUserId, RemovedFact
from memories.models import Bot, Evidence, Kind, Memory, Run, RunItem

MAX_CARDS_TO_SEARCH = 20  # above this, clearing every audit's trace is faster than searching them

_JSON_ESCAPE_PATTERN = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")


@dataclass
class TraceRemoval:
    run_ids: set[int] = field(default_factory=set)  # whose trace is cleared
    item_ids: set[int] = field(default_factory=set)  # whose text, quote and proposal are cleared
    quote_item_ids: set[int] = field(default_factory=set)  # whose quote is cleared


def plan_trace_removal(
    bot: Bot,
    memories: QuerySet[Memory],
    facts_by_user_id: FactsByUserId,
    card_ids: Collection[int] = (),
) -> TraceRemoval:
    """Return the traces and run items of `bot` that may contain the text of `memories`.

    That includes all runs on their source conversations, which may have paraphrased them without a link, and
    the runs that wrote `card_ids`, the review cards derived from them. `facts_by_user_id` are the facts among
    `memories`, which the prompts of their user's other runs may have listed.
    """
    conversation_ids = Evidence.objects.filter(memory__in=memories).values("conversation")
    source_run_ids = {
        *Run.objects.filter(conversation__in=conversation_ids).values_list("pk", flat=True),
        *RunItem.objects.filter(memory__in=memories).values_list("run", flat=True),
        *RunItem.objects.filter(rival__in=memories).values_list("run", flat=True),
        *_find_run_ids_quoting_cards(bot, memories.filter(kind=Kind.EXPERIENCE)),
    }
    may_contain_copy = Q(memory=None) | Q(kind=Kind.REVIEW) | Q(proposal__isnull=False)
    source_items = RunItem.objects.filter(may_contain_copy, run__in=source_run_ids)
    card_items = dict(RunItem.objects.filter(memory__in=card_ids).values_list("pk", "run"))
    traced_runs = Run.objects.filter(pk__in={*source_run_ids, *card_items.values()}).exclude(trace=[])
    plan = TraceRemoval(
        run_ids=set(traced_runs.values_list("pk", flat=True)),
        item_ids={*source_items.values_list("pk", flat=True), *card_items},
    )
    user_runs = Run.objects.filter(user__in=facts_by_user_id)
    other_runs = user_runs.exclude(pk__in=plan.run_ids).exclude(trace=[])
    for pk, user_id, conversation_id, trace in other_runs.values_list("pk", "user", "conversation", "trace"):
        if _is_derived(facts_by_user_id[user_id], conversation_id, _format_json_text(trace)):
            plan.run_ids.add(pk)
    items = RunItem.objects.filter(run__in=user_runs).exclude(text="", quote="", proposal__isnull=True)
    for item in items.select_related("run").defer("run__trace"):
        facts, source_id = facts_by_user_id[item.run.user_id], item.run.conversation_id
        # The text of any other item is that of a stored memory that remains.
        is_unstored = item.memory_id is None or item.kind == Kind.REVIEW or item.proposal
        text = f"{item.text}\n{_format_json_text(item.proposal or '')}"
        if is_unstored and _is_derived(facts, source_id, text):
            plan.item_ids.add(item.pk)
        elif _is_derived(facts, source_id, item.quote):
            plan.quote_item_ids.add(item.pk)
    return plan


def apply_trace_removal(plan: TraceRemoval) -> None:
    """Clear the run traces, and the run items' texts, quotes and proposals, that `plan` lists."""
    Run.objects.filter(pk__in=plan.run_ids).update(trace=[])
    RunItem.objects.filter(pk__in=plan.item_ids).update(text="", quote="", proposal=None)
    RunItem.objects.filter(pk__in=plan.quote_item_ids).update(quote="")


def clear_run_traces(bot: Bot, memories: QuerySet[Memory]) -> None:
    """Clear the stored model output (traces and run item texts) that may contain the text of `memories`.

    `plan_trace_removal` selects the runs of `bot` that are affected.
    """
    apply_trace_removal(plan_trace_removal(bot, memories, {}))


def _is_derived(facts: Sequence[RemovedFact], conversation_id: int | None, text: str) -> bool:
    """Return whether `text`, model output for conversation `conversation_id`, may repeat one of `facts`.

    One shared term suffices if the fact was stated or may have been served in that conversation. Otherwise
    `text` must restate the fact.
    """
    return any(
        fact.text.has_term_in(text) if fact.get_exposure(conversation_id) else fact.text.is_restated_in(text)
        for fact in facts
    )


def _format_json_text(value: object) -> str:
    """Return `value` as JSON text with escapes decoded, including those of JSON nested in its strings."""
    return _JSON_ESCAPE_PATTERN.sub(
        lambda match: chr(code) if match[1] and (code := int(match[1], 16)) < 0xD800 else " ",
        json.dumps(value, ensure_ascii=False),
    )


def _find_run_ids_quoting_cards(bot: Bot, cards: QuerySet[Memory]) -> Iterable[int]:
    """Return the ids of the runs whose traces may contain the text of `cards`.

    A shared card appears in the prompts of other users' runs, and the model's response may repeat it.
    """
    texts = list(cards.values_list("text", flat=True)[: MAX_CARDS_TO_SEARCH + 1])
    if not texts:
        return []
    runs = bot.runs.exclude(trace=[])
    if len(texts) > MAX_CARDS_TO_SEARCH:
        return runs.filter(audited=True).values_list("pk", flat=True)
    # A trace is JSON, so search for the longest substring that JSON does not escape.
    substrings = [max(re.split(r'["\\\x00-\x1f]', text), key=len) for text in texts]
    contains_card_text = Q(*(Q(trace__icontains=substring) for substring in substrings), _connector=Q.OR)
    return runs.filter(contains_card_text).values_list("pk", flat=True)
