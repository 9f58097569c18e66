"""Chooses the languages of a card's example queries, and filters those that a model wrote."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, zip_longest

from django.db.models.functions import Left

from memories.changes import validation
from memories.models import Bot, Message, Role
from memories.text import screening
from memories.text.language import detect_language, detect_script
from memories.text.normalization import make_comparison_key
from memories.text.secrets import MASK

LANGUAGE_SAMPLE_SIZE = 100
MAX_SAMPLED_POSITION = 6
MAX_SAMPLED_CHARACTERS = 200
MIN_LANGUAGE_SHARE = 0.05
MAX_CANDIDATE_COUNT = 100
MIN_IDENTIFYING_SENTENCE_BYTES = 24
_IDENTIFIER_PATTERN = re.compile(r"\d{6,}")


def get_customer_languages(bot: Bot) -> list[str]:
    """Return `bot.language` and the languages of its recent conversations, or else of its recent memories."""
    conversation_ids = bot.conversations.order_by("-last_message_at").values_list("pk", flat=True)
    messages = Message.objects.filter(
        conversation__in=list(conversation_ids[:LANGUAGE_SAMPLE_SIZE]),
        role=Role.USER,
        position__lt=MAX_SAMPLED_POSITION,
    ).exclude(content="")
    text_by_conversation: defaultdict[int, str] = defaultdict(str)
    for conversation_id, text in messages.values_list(
        "conversation", Left("content", MAX_SAMPLED_CHARACTERS)
    ):
        text_by_conversation[conversation_id] += f" {text}"
    memory_texts = bot.memories.order_by("-pk").values_list(Left("text", MAX_SAMPLED_CHARACTERS), flat=True)
    counts = Counter(
        filter(
            None, map(detect_language, text_by_conversation.values() or memory_texts[:LANGUAGE_SAMPLE_SIZE])
        )
    )
    frequent_languages = {
        language for language, count in counts.items() if count >= MIN_LANGUAGE_SHARE * counts.total()
    }
    return sorted((frequent_languages | {bot.language}) - {""})


def is_safe_example(query: str) -> bool:
    """Return whether `query` is free of personal data, secrets and instructions to the bot."""
    return not (
        MASK in query
        or _IDENTIFIER_PATTERN.search(query)
        or screening.has_personal_data(query)
        or screening.has_bot_instruction(query)
    )


def filter_examples(queries: list[str], message_texts: Iterable[str] = ()) -> list[str]:
    """Return at most `MAX_EXAMPLE_QUERIES` of `queries` that are safe and not copied from `message_texts`."""
    transcript = "\n".join(message_texts)
    parts = [*screening.split_sentences(transcript), *transcript.splitlines()]
    sentences = set(filter(None, map(make_comparison_key, parts)))
    accepted_queries = [
        query
        for query in validation.normalize_example_queries(queries[:MAX_CANDIDATE_COUNT])
        if len(query) <= validation.MAX_EXAMPLE_QUERY_CHARACTERS
        and is_safe_example(query)
        and not _is_copied_sentence(make_comparison_key(query), sentences)
    ]
    # Truncate each language evenly: a model lists all of one language first.
    queries_by_language = defaultdict(list)
    for query in accepted_queries:
        queries_by_language[detect_script(query)].append(query)
    interleaved = list(filter(None, chain.from_iterable(zip_longest(*queries_by_language.values()))))
    return [query for query in accepted_queries if query in interleaved[: validation.MAX_EXAMPLE_QUERIES]]


def _is_copied_sentence(query: str, sentences: set[str]) -> bool:
    """Return whether `query` equals, contains or is contained in one of `sentences`.

    The contained text must have at least `MIN_IDENTIFYING_SENTENCE_BYTES`.
    """
    return query in sentences or any(
        len(part.encode()) >= MIN_IDENTIFYING_SENTENCE_BYTES and part in whole
        for sentence in sentences
        for part, whole in ((sentence, query), (query, sentence))
    )
