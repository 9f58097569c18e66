"""Generates example queries for the cards that have none."""

import logging
from datetime import timedelta

from django.db import IntegrityError
from django.db.models import BigIntegerField, F, Func, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from memories import changes, scheduling
from memories.exceptions import DomainError
from memories.llm.client import ChatClient, ChatModelError
from memories.llm.concurrency import concurrency_limiter
from memories.models import PENDING_OR_ACTIVE_STATUSES, Bot, ExampleGeneration, Memory, Run
from memories.reflection import prompts
from memories.reflection.example_queries import filter_examples, get_customer_languages
from memories.reflection.schemas import Examples
from memories.text.language import detect_language

logger = logging.getLogger(__name__)

EXAMPLE_BATCH_SIZE = 10
# The delays total more than a week, so that an outage does not exhaust a card's attempts.
RETRY_DELAYS = (timedelta(minutes=10), timedelta(hours=2), timedelta(days=1), timedelta(days=7))
# A batch ends after this many consecutive server or account errors, and the next periodic job continues.
MAX_SERVER_FAILURES = 3
MAX_FIELD_CHARACTERS = 600
CONTENT_HASH = Func(
    Concat("text", Cast("details", TextField()), output_field=TextField()),
    Value(0),
    function="hashtextextended",
    output_field=BigIntegerField(),
)


def get_cards_due_for_examples(bot: Bot) -> QuerySet[Memory]:
    """Return the unexpired pending and active cards of `bot` for which to generate example queries now.

    They have none, and were never attempted, have reached their retry time, or changed since the last
    attempt.
    """
    cards = bot.memories.cards().filter(status__in=PENDING_OR_ACTIVE_STATUSES).unexpired()
    return (
        cards.exclude(details__has_key="example_queries")
        .annotate(content_hash=CONTENT_HASH)
        .filter(
            Q(example_generation=None)
            | Q(example_generation__retry_at__lte=timezone.now())
            | ~Q(example_generation__content_hash=F("content_hash"))
        )
    )


def generate_example_batch(bot: Bot) -> bool:
    """Generate examples for up to `EXAMPLE_BATCH_SIZE` cards, newest first. Return whether to run another batch."""
    card_ids = list(
        get_cards_due_for_examples(bot).order_by("-pk").values_list("pk", flat=True)[:EXAMPLE_BATCH_SIZE]
    )
    languages = get_customer_languages(bot) if card_ids else []
    failure_count = 0
    for card_id in card_ids:
        if scheduling.get_wait_reason(bot) or failure_count >= MAX_SERVER_FAILURES:
            return False
        card = get_cards_due_for_examples(bot).filter(pk=card_id).first()
        if card is None or not _record_attempt(card):
            continue
        try:
            _generate_card_examples(card, languages)
            failure_count = 0
        except ChatModelError as error:
            logger.warning("Generating example queries for card %s failed: %s", card.pk, error.reason)
            if error.reason == Run.Reason.UNAVAILABLE:
                concurrency_limiter.back_off()
            if error.reason in (Run.Reason.UNAVAILABLE, Run.Reason.REJECTED):
                failure_count += 1
        except DomainError:
            logger.warning("Card %s would exceed MAX_MEMORY_CHARACTERS with example queries", card.pk)
    return len(card_ids) == EXAMPLE_BATCH_SIZE and failure_count < MAX_SERVER_FAILURES


def _record_attempt(card: Memory) -> bool:
    """Count an attempt to generate example queries for `card`, and set the time of the next retry.

    Call it before the attempt, so that a crash counts too. Return False if `card` was purged.
    """
    content_hash = vars(card)["content_hash"]
    previous = ExampleGeneration.objects.filter(memory=card, content_hash=content_hash).first()
    previous_count = previous.attempt_count if previous else 0
    retry_at = timezone.now() + RETRY_DELAYS[previous_count] if previous_count < len(RETRY_DELAYS) else None
    values = {"content_hash": content_hash, "attempt_count": previous_count + 1, "retry_at": retry_at}
    try:
        ExampleGeneration.objects.update_or_create(memory_id=card.pk, defaults=values)
    except IntegrityError:
        return False
    return True


def _generate_card_examples(card: Memory, languages: list[str]) -> None:
    """Request example queries for `card` in `languages`, and store the safe ones if the card is unchanged.

    Raise `ChatModelError` if the request fails, and `DomainError` if the card would become too long.
    """
    fields = {
        name: value[:MAX_FIELD_CHARACTERS]
        for name in ("applicable_scenario", "issue_description", "correct_approach")
        if (value := card.card_fields[name])
    }
    prompt = prompts.build_examples_prompt(detect_language(card.search_text) or "en", fields, languages)
    with concurrency_limiter.acquire_slot(urgent=False):
        response = ChatClient(card.bot).complete_structured(prompt, Examples)
    # The prompt contains no conversation, but the card may quote them.
    queries = filter_examples(response.example_queries, card.evidence.values_list("quote", flat=True)[:20])
    if queries and changes.store_generated_examples(card, queries):
        ExampleGeneration.objects.filter(memory=card).update(retry_at=None)
