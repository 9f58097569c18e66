"""Exports all data stored about one user, for a data access request."""

from collections import defaultdict
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from memories import signals
from memories.changes.card_sources import get_wording
from memories.models import EndUser, Evidence, Message, Revision, RunItem
from memories.models.serialization import serialize_memory
from memories.privacy.erasure_plan import ErasurePlan, get_former_wordings, plan_erasure

EXPORTED_MEMORY_FIELDS = (
    "id kind text details tags status confidence flags expires_at occurred_at created_at origin".split()
)


def export_user(user: EndUser) -> dict[str, Any]:
    """Return everything that erasing `user` would delete, as a dictionary.

    Operator names and other users' evidence on shared cards are omitted.
    """
    quotes = Evidence.objects.filter(conversation__user=user)
    quote_annotations = {"conversation_name": F("conversation__external_id")}
    evidence = _group_rows_by(
        "memory", quotes.values("memory", "position", "role", "quote", "occurred_at", **quote_annotations)
    )
    history = _group_rows_by(
        "memory",
        Revision.objects.filter(memory__user=user)
        .order_by("pk")
        .values(
            "memory",
            "before",
            "after",
            action=F("change__action"),
            reason=F("change__reason"),
            at=F("change__created_at"),
        ),
    )
    messages = _group_rows_by(
        "conversation",
        Message.objects.filter(conversation__user=user).values(
            "conversation", "role", "content", "created_at", "feedback", "feedback_comment"
        ),
    )
    items = _group_rows_by(
        "run", RunItem.objects.filter(run__user=user).values("run", "kind", "outcome", "text", "quote")
    )
    conversations = list(user.conversations.order_by("started_at"))
    external_ids_by_digest = {conversation.digest: conversation.external_id for conversation in conversations}
    cards = user.bot.memories.cards().filter(pk__in=quotes.values("memory")).order_by("pk")
    runs = user.runs.order_by("pk").values("id", "status", "model", "created_at", "trace")
    plan = plan_erasure(user.bot, user.external_id, user)
    user_data = {
        "bot": user.bot.slug,
        "user_id": user.external_id,
        "exported_at": timezone.now(),
        "first_seen_at": user.created_at,
        "last_seen_at": user.last_seen_at,
        "consent": user.consent,
        "consent_log": list(user.consent_events.order_by("pk").values("consent", "created_at")),
        "memories": [
            serialize_memory(memory, EXPORTED_MEMORY_FIELDS)
            | {"evidence": evidence[memory.pk], "history": history[memory.pk]}
            for memory in user.memories.order_by("pk")
        ],
        "quotes_on_shared_cards": [
            {"card_id": pk, "evidence": evidence[pk]} for pk in cards.values_list("pk", flat=True)
        ],
        "conversations": [
            {
                "conversation_id": conversation.external_id,
                "started_at": conversation.started_at,
                "transcript_dropped_at": conversation.transcript_dropped_at,
                "messages": messages[conversation.pk],
            }
            for conversation in conversations
        ],
        "reflections": [run | {"items": items[run["id"]]} for run in runs],
        "served": [
            {
                "memory_id": serving.memory_id,
                "conversation_id": external_ids_by_digest.get(serving.conversation_digest or 0),
                "times": serving.times,
                "last_served_at": serving.last_served_at,
            }
            for serving in user.servings.order_by("pk")
        ],
        "shared_cards": _export_shared_cards(plan),
    }
    for _receiver, sections in signals.user_exported.send(EndUser, plan=plan):
        assert isinstance(sections, dict)
        user_data |= sections
    return user_data


def _export_shared_cards(plan: ErasurePlan) -> list[dict[str, Any]]:
    """Return the wordings of experience cards that `plan` deletes, by card."""
    card_ids = plan.purged_card_ids | plan.redacted_card_ids | plan.removed_examples.keys()
    cards = plan.bot.memories.filter(pk__in=card_ids).order_by("pk")
    former_wordings, rows = get_former_wordings(cards), []
    for card in cards:
        is_purged = card.pk in plan.purged_card_ids
        wordings = former_wordings[card.pk] if is_purged or card.pk in plan.redacted_card_ids else []
        if is_purged:
            wordings.append(get_wording(card))
        elif queries := plan.removed_examples.get(card.pk):
            wordings.append({"details": {"example_queries": queries}})
        rows.append({"card_id": card.pk, "wordings": wordings})
    return rows


def _group_rows_by(key: str, rows: QuerySet[Any, Any]) -> defaultdict[int, list[dict[str, Any]]]:
    """Group the dictionaries in `rows` by their value for `key`, which is removed from each."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.pop(key)].append(row)
    return grouped
