"""Clusters experience cards by similarity to find recurring scenarios and knowledge gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from django.db import models
from django.db.models import Exists, Max, OuterRef
from django.utils.translation import gettext as _

from memories.embeddings import registry as embedding_registry
from memories.models import Bot, Evidence, IssueType, Memory
from memories.search import ranking
from memories.search.corpus import load_queryset_corpus
from memories.search.query import SearchQuery
from reviews.analytics.measures import LinkedCount
from reviews.analytics.metrics import CARD_CONVERSATIONS_METRIC, CARDS_METRIC, OCCURRENCES_METRIC
from reviews.analytics.periods import Period

KNOWLEDGE_GAP_ISSUE_TYPES = [
    IssueType.POLICY_ERROR.value,
    IssueType.FACT_ERROR.value,
    IssueType.MISSING_INFO.value,
]
MAX_CLUSTERED_CARDS = 300
# Similarity to a cluster's leader: cosine if both cards have a vector, otherwise lexeme overlap.
MIN_COSINE_SIMILARITY, MIN_LEXICAL_SIMILARITY = 0.6, 0.35


@dataclass(frozen=True)
class Scenario:
    """A cluster of similar experience cards, with its totals for a period."""

    members: list[Memory]  # in descending order of occurrences
    cards: LinkedCount
    occurrences: LinkedCount
    conversations: LinkedCount
    last_seen_at: datetime

    @property
    def title(self) -> str:
        """Return the first card's `applicable_scenario`, or else its text."""
        return self.members[0].details.get("applicable_scenario") or self.members[0].text

    @property
    def issue_types(self) -> list[IssueType]:
        """Return the distinct issue types of the cards in this cluster, in order of first appearance."""
        return [IssueType(name) for name in dict.fromkeys(card.issue_type for card in self.members)]

    @property
    def approaches(self) -> list[str]:
        """Return the distinct, non-empty `correct_approach` texts of the members."""
        return list(
            filter(None, dict.fromkeys(card.details.get("correct_approach") for card in self.members))
        )

    @property
    def suggested_action(self) -> str:
        """Return "Write a document" if every card's issue type is `missing_info`, else "Check the document"."""
        is_missing_info = self.issue_types == [IssueType.MISSING_INFO]
        return _("Write a document") if is_missing_info else _("Check the document")

    def as_json(self) -> dict[str, Any]:
        """Return this card cluster's title, issue types, card ids, counts, last occurrence and approaches."""
        return {
            "scenario": self.title,
            "issue_types": [issue_type.value for issue_type in self.issue_types],
            "card_ids": [card.pk for card in self.members],
            "occurrences": self.occurrences.value,
            "conversations": self.conversations.value,
            "last_seen_at": self.last_seen_at,
            "correct_approaches": self.approaches,
        }


def find_recurring_scenarios(bot: Bot, period: Period, issue_types: list[str]) -> list[Scenario]:
    """Return clusters of similar experience cards of `issue_types`, by descending mistake count in `period`.

    Only the `MAX_CLUSTERED_CARDS` cards with the most mistakes are clustered.
    """
    last_seen_by_card_id = _get_last_seen_of_top_cards(bot, period, issue_types)
    if not (cards := bot.memories.in_bulk(last_seen_by_card_id)):
        return []
    card_ids, span = list(cards), period.span
    card_counts = CARDS_METRIC.count_rows(bot, (), "card", card=card_ids)
    occurrence_counts = OCCURRENCES_METRIC.count_rows(bot, span, "card", card=card_ids)
    # A conversation can match several cards of a cluster, so per-card counts cannot be summed.
    conversation_ids_by_card_id: dict[int, set[int]] = {pk: set() for pk in card_ids}
    for pk, conversation_id in CARD_CONVERSATIONS_METRIC.select_rows(bot, span, card=card_ids).values_list(
        "memory", "conversation"
    ):
        conversation_ids_by_card_id[pk].add(conversation_id)

    scenarios = []
    for members in cluster_cards_by_similarity([cards[pk] for pk in last_seen_by_card_id if pk in cards]):
        member_ids = [card.pk for card in members]
        conversations = LinkedCount(
            len(set().union(*(conversation_ids_by_card_id[pk] for pk in member_ids))),
            CARD_CONVERSATIONS_METRIC.build_drill_down_url(bot, span, card=member_ids),
        )
        last_seen_at = max(last_seen_by_card_id[pk] for pk in member_ids)
        scenarios.append(
            Scenario(
                members,
                card_counts.get_total(card=member_ids),
                occurrence_counts.get_total(span, card=member_ids),
                conversations,
                last_seen_at,
            )
        )
    return sorted(
        scenarios, key=lambda scenario: (scenario.occurrences.value, scenario.last_seen_at), reverse=True
    )


def _get_last_seen_of_top_cards(bot: Bot, period: Period, issue_types: list[str]) -> dict[int, datetime]:
    """Return {card id: last occurrence} for at most `MAX_CLUSTERED_CARDS` cards, the most frequent first.

    Cards created in `period` that have no evidence, such as manual ones, come last, with their creation time.
    """
    occurrences = OCCURRENCES_METRIC.select_rows(bot, period.span, type=issue_types).values("memory")
    ranked = occurrences.annotate(
        occurrence_count=models.Count("*"), last_seen_at=Max("occurred_at")
    ).order_by("-occurrence_count", "-last_seen_at", "memory")
    last_seen_by_card_id = dict(ranked.values_list("memory", "last_seen_at")[:MAX_CLUSTERED_CARDS])
    if remaining_count := MAX_CLUSTERED_CARDS - len(last_seen_by_card_id):
        has_no_evidence = ~Exists(Evidence.objects.filter(memory=OuterRef("pk")))
        manual_cards = (
            CARDS_METRIC.select_rows(bot, period.span, type=issue_types)
            .filter(has_no_evidence)
            .order_by("-pk")
        )
        last_seen_by_card_id |= manual_cards.values_list("pk", "created_at")[:remaining_count]
    return last_seen_by_card_id


def cluster_cards_by_similarity(cards: Sequence[Memory]) -> Iterator[list[Memory]]:
    """Yield clusters of `cards`: in order, each unassigned card followed by the unassigned cards similar to it.

    The threshold is `MIN_COSINE_SIMILARITY` if both cards have an embedding, and otherwise
    `MIN_LEXICAL_SIMILARITY`. Membership is not transitive.
    """
    rows = Memory.objects.filter(pk__in=[card.pk for card in cards])
    corpus = load_queryset_corpus(rows, SearchQuery("", None), is_timeline=False)
    vectors = dict(zip(corpus.ids[corpus.vectors.has_vector].tolist(), corpus.vectors.matrix, strict=True))
    unassigned_cards, baseline_cosine = (
        {card.pk: card for card in cards},
        embedding_registry.get_baseline_cosine(),
    )
    for leader in cards:
        if unassigned_cards.pop(leader.pk, None):
            query = SearchQuery(leader.search_text, vectors.get(leader.pk), baseline_cosine)
            thresholds = np.where(
                corpus.vectors.has_vector & (leader.pk in vectors),
                MIN_COSINE_SIMILARITY,
                MIN_LEXICAL_SIMILARITY,
            )
            similar_ids = set(corpus.ids[ranking.compute_similarity(corpus, query) >= thresholds].tolist())
            yield [leader, *(unassigned_cards.pop(pk) for pk in list(unassigned_cards) if pk in similar_ids)]


def build_knowledge_gap_table(gaps: Sequence[Scenario]) -> Iterator[list[Any]]:
    """Yield a CSV header and a row for each of `gaps`, clusters of mistakes due to a missing or wrong document."""
    yield [
        *(_("To do"), _("Scenario"), _("Issue type"), _("What went wrong"), _("What it should say")),
        *(_("Occurrences"), _("Conversations"), _("Last occurrence")),
    ]
    for gap in gaps:
        yield [
            *(
                gap.suggested_action,
                gap.title,
                ", ".join(str(issue_type.label) for issue_type in gap.issue_types),
            ),
            *("\n".join(card.text for card in gap.members), "\n".join(gap.approaches)),
            *(gap.occurrences.value, gap.conversations.value, gap.last_seen_at),
        ]
