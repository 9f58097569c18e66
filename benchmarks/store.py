"""Generates a store with one large bot, "big": python -m benchmarks.store DIRECTORY [--memories N].

Rows are written in SQL, because the application code would take an hour. Lexemes and vectors are
computed as in production. Facts repeat between users, from a pool of 6,400; cards are distinct.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from django.db import connection, transaction

from benchmarks import phrases
from benchmarks.django_setup import open_data_directory

HEAVY_USER_MEMORY_COUNT = 5000
MEMORIES_PER_USER, MEMORIES_PER_CONVERSATION, MEMORIES_PER_CARD = 20, 5, 50
OPERATOR_CREDENTIALS = ("bench", "bench-password")


def insert_from_select(model: Any, source: str, /, **columns: str) -> None:
    """Run INSERT … SELECT FROM `source` into the table of `model`, and rebuild its indexes.

    `columns` maps column names to SQL expressions; other columns get the model's defaults.
    """
    default_instance = model()
    default_fields = [
        field
        for field in model._meta.concrete_fields
        if field.column not in columns and not field.db_returning
    ]
    names = ", ".join(f'"{name}"' for name in [*columns, *(field.column for field in default_fields)])
    values = [
        *(value.replace("%", "%%") for value in columns.values()),
        *(f"%s::{field.db_type(connection)}" for field in default_fields),
    ]
    with connection.cursor() as cursor:
        # Rebuilding an index is several times faster than updating it row by row.
        cursor.execute(
            "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index "
            "WHERE indrelid = %s::regclass AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)",
            [model._meta.db_table],
        )
        indexes = cursor.fetchall()
        for name, _ in indexes:
            cursor.execute(f"DROP INDEX {name}")
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({names}) SELECT {', '.join(values)} "
            f"FROM {source.replace('%', '%%')}",
            [
                field.get_db_prep_save(getattr(default_instance, field.attname), connection)
                for field in default_fields
            ],
        )
        for _, definition in indexes:
            cursor.execute(definition)
        cursor.execute(f"ANALYZE {model._meta.db_table}")


def embed_texts(embedder: Any, texts: list[str]) -> dict[str, str]:
    """Return the pgvector literal of each text's embedding, by text."""
    return dict(zip(texts, map(str, embedder.embed(texts).round(5).tolist()), strict=True))


def create_text_pool(bot: Any, card_count: int) -> str:
    """Create the temporary table `pool` of distinct texts, and return the embedding model's name.

    Facts are numbered from 0 and cards from 10,000.
    """
    from memories.embeddings import registry as embedding_registry
    from memories.text import lexemes
    from memories.text.normalization import make_comparison_key

    embedding_registry.prepare_embedder_and_backfill()
    embedder = embedding_registry.get_embedder()
    assert embedder and embedder.is_available, "the local embedding model is needed"
    rows = [
        *enumerate(phrases.generate_facts()),
        *enumerate((("experience", text, "") for text in phrases.generate_cards(card_count)), 10_000),
    ]
    texts = [text for _, (_, text, _) in rows]
    vectors = embed_texts(embedder, texts)
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE TEMP TABLE pool (p int PRIMARY KEY, kind text, text text, tag text, key bigint, "
            "lexemes text[], vector halfvec)"
        )
        with cursor.copy("COPY pool FROM STDIN") as copy:
            for number, (kind, text, tag) in rows:
                key = bot.compute_digest("text", make_comparison_key(text))
                copy.write_row([number, kind, text, tag, key, lexemes.extract_lexemes(text), vectors[text]])
        cursor.execute("ANALYZE pool")
    return embedder.name


def fill_conversations(bot_id: int, memory_count: int) -> None:
    """Insert the users, conversations, runs, messages and changes of a store of `memory_count` memories."""
    from memories import models

    user_count, conversation_count = (
        memory_count // MEMORIES_PER_USER,
        memory_count // MEMORIES_PER_CONVERSATION,
    )
    heavy_user_conversation_count = HEAVY_USER_MEMORY_COUNT // MEMORIES_PER_CONVERSATION
    # Conversations span 180 days in id order, with user 1's at regular intervals. Each user has one language.
    source = f"""(SELECT c, now() - interval '180 days' * (1 - c / {conversation_count}.0) AS at,
        CASE WHEN c % {conversation_count // heavy_user_conversation_count} = 0 THEN 1
            ELSE 2 + c % {user_count - 1} END AS u
        FROM generate_series(1, {conversation_count}) c) AS chat"""
    insert_from_select(
        models.EndUser,
        f"generate_series(1, {user_count}) u",
        id="u",
        bot_id=str(bot_id),
        external_id="'user-' || u",
        consent="CASE WHEN u % 100 = 99 THEN 'withdrawn' ELSE 'granted' END",
        created_at="now() - interval '181 days'",
        last_seen_at="now() - u * interval '1 minute'",
    )
    insert_from_select(
        models.ConsentEvent, "memories_enduser", user_id="id", consent="consent", created_at="created_at"
    )
    timestamp_columns = dict.fromkeys(["started_at", "last_message_at", "received_at", "reflected_at"], "at")
    owner_columns = {"id": "c", "bot_id": str(bot_id), "user_id": "u"}
    insert_from_select(
        models.Conversation,
        source,
        external_id="'chat-' || c",
        digest="hashint8extended(c, 0)",
        message_count="4",
        reflected_count="CASE WHEN c % 500 = 0 THEN 0 ELSE 4 END",
        last_run_id="c",
        **owner_columns,
        **timestamp_columns,
    )
    insert_from_select(
        models.Run,
        source,
        conversation_id="c",
        trigger="'idle'",
        status="CASE WHEN c % 500 = 0 THEN 'failed' ELSE 'done' END",
        reason="CASE WHEN c % 500 = 0 THEN 'unreadable' ELSE '' END",
        model="'model-' || c % 3",
        prompt_version=f"'v' || c * 4 / {conversation_count}",
        audited="c % 5 = 0",
        sampled="c % 5 = 0",
        prompt_tokens="900",
        completion_tokens="250",
        **owner_columns,
        **dict.fromkeys(["created_at", "started_at", "finished_at"], "at"),
    )
    insert_from_select(
        models.TokenUse,
        "memories_run GROUP BY finished_at::date, model",
        bot_id=str(bot_id),
        day="finished_at::date",
        model="model",
        prompt_tokens="sum(prompt_tokens)",
        completion_tokens="sum(completion_tokens)",
    )
    insert_from_select(
        models.Message,
        f"{source} CROSS JOIN generate_series(0, 3) n "
        "JOIN pool ON p = u % 2 * 3200 + (c * 5 + n) * 7 % 3200 ORDER BY c, n",
        conversation_id="c",
        position="n",
        role="CASE WHEN n % 2 = 0 THEN 'user' ELSE 'assistant' END",
        content="text",
        digest="key",
        created_at="at",
        feedback="CASE WHEN n = 3 AND c % 25 = 0 THEN 'bad' WHEN n = 3 AND c % 9 = 0 THEN 'good' ELSE 'none' END",
    )
    change_columns = {"action": "'reflect'", "actor": "'reflection'", "count": str(MEMORIES_PER_CONVERSATION)}
    insert_from_select(
        models.Change, source, id="c", bot_id=str(bot_id), run_id="c", created_at="at", **change_columns
    )


def fill_memories(bot_id: int, memory_count: int, model: str) -> None:
    """Insert `memory_count` memories with their search entries, evidence, revisions and servings."""
    from memories import models

    # One memory in fifty is a card. `r` selects the status: 8% pending, 3% rejected, 10% approved.
    source = f"""(SELECT m, chat.id AS c, user_id, last_message_at AS at, abs(hashint4(m + 1)) % 100 AS r,
            CASE WHEN m % {MEMORIES_PER_CARD} = 22 THEN 10000 + m / {MEMORIES_PER_CARD}
                ELSE user_id % 2 * 3200 + (m + 5) * 7 % 3200 END AS p
        FROM generate_series(0, {memory_count - 1}) m
        JOIN memories_conversation chat ON chat.id = m / {MEMORIES_PER_CONVERSATION} + 1
        ) AS planned JOIN pool USING (p) ORDER BY m"""
    is_card, is_conflicting = "kind = 'experience'", "m % 200 IN (100, 101) AND r >= 11"
    issue_types = ", ".join(f"'{name}'" for name in models.IssueType.values)
    insert_from_select(
        models.Memory,
        source,
        id="m + 1",
        bot_id=str(bot_id),
        user_id=f"CASE WHEN {is_card} THEN NULL ELSE user_id END",
        kind="kind",
        text="text",
        text_key="key",
        issue_type=f"CASE WHEN {is_card} THEN (ARRAY[{issue_types}])[1 + r % 5] ELSE '' END",
        details="CASE kind WHEN 'review' THEN jsonb_build_object('conclusion', text) ELSE '{}' END",
        tags="CASE kind WHEN 'review' THEN ARRAY[tag] ELSE '{}' END",
        status=f"""CASE WHEN r < 8 THEN 'pending' WHEN r < 11 THEN 'rejected'
            WHEN {is_conflicting} AND m % 2 = 0 THEN 'superseded' ELSE 'active' END""",
        confidence="CASE WHEN r < 8 THEN 0.3 + r / 25.0 ELSE 0.7 + r % 30 / 100.0 END",
        flags=f"CASE WHEN r < 8 THEN '{{low_confidence}}' "
        f"WHEN {is_conflicting} AND m % 2 = 1 THEN '{{conflict}}' ELSE '{{}}' END::text[]",
        topic=f"CASE WHEN {is_conflicting} THEN m - m % 2 END",
        reviewed_at=f"CASE WHEN r >= 90 OR ({is_card} AND r >= 11) THEN at END",
        origin="'reflection'",
        conversation_id="c",
        run_id="c",
        **dict.fromkeys(["occurred_at", "created_at", "decided_at"], "at"),
    )
    insert_from_select(
        models.SearchEntry,
        "memories_memory memory JOIN pool ON key = text_key ORDER BY id",
        memory_id="id",
        stamp="abs(hashint8extended(id, 1) / 2)",
        card_of=f"CASE WHEN memory.{is_card} THEN bot_id END",
        model=f"'{model}'",
        lexemes="lexemes",
        vector="vector",
    )
    memory_table, quote_columns = "memories_memory", {"memory_id": "id", "quote": "text"}
    location_columns = {
        "conversation_id": "conversation_id",
        "position": "(id - 1) % 5 % 4",
        "end": "length(text)",
    }
    insert_from_select(
        models.Evidence,
        memory_table,
        role="'user'",
        occurred_at="occurred_at",
        **quote_columns,
        **location_columns,
    )
    insert_from_select(
        models.RunItem,
        memory_table,
        run_id="run_id",
        kind="kind",
        outcome="'added'",
        text="text",
        **quote_columns,
    )
    initial_state = "jsonb_build_object('status', status, 'flags', flags, 'decided_at', decided_at)"
    insert_from_select(models.Revision, memory_table, change_id="run_id", memory_id="id", after=initial_state)
    # Each recent conversation was served a card and a few of its user's facts.
    insert_from_select(
        models.Serving,
        f"""memories_conversation chat, LATERAL (
            (SELECT id FROM {memory_table} WHERE user_id = chat.user_id AND status = 'active' LIMIT 4)
            UNION SELECT chat.id::bigint * chat.id % {memory_count // MEMORIES_PER_CARD // 10}
                * {MEMORIES_PER_CARD} + 23
        ) AS given
        WHERE received_at > now() - interval '89 days'""",
        memory_id="given.id",
        user_id="user_id",
        conversation_digest="digest",
        occasion="digest",
        **dict.fromkeys(["first_served_at", "last_served_at"], "received_at"),
    )
    totals = {"times_served": "count(*)", "last_served_at": "max(last_served_at)"}
    insert_from_select(
        models.ServingTotal, "memories_serving GROUP BY memory_id", memory_id="memory_id", **totals
    )


def generate_store(memory_count: int) -> dict[str, str]:
    """Create the bot and operator, insert `memory_count` memories, and return the bot's slug and API keys."""
    from django.apps import apps
    from django.core.management.color import no_style

    from memories.bots import create_bot
    from memories.search import hnsw
    from reviews.models import Operator

    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # skips millions of foreign key checks
        created_bot = create_bot("big", transcript_days=3650)
        Operator.objects.create_superuser(OPERATOR_CREDENTIALS[0], password=OPERATOR_CREDENTIALS[1])
        model = create_text_pool(created_bot.bot, memory_count // MEMORIES_PER_CARD)
        fill_conversations(created_bot.bot.pk, memory_count)
        fill_memories(created_bot.bot.pk, memory_count, model)
        for statement in connection.ops.sequence_reset_sql(
            no_style(), list(apps.get_app_config("memories").get_models())
        ):
            cursor.execute(statement)
    hnsw.sync_hnsw_indexes(model)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    return {"bot": "big", "bot_key": created_bot.bot_key, "admin_key": created_bot.admin_key}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--memories", type=int, default=1_000_000)
    options = parser.parse_args()
    if (options.directory / "postgres").exists():
        parser.error("the directory already contains a database")
    started = time.monotonic()
    with open_data_directory(options.directory, fsync="off", wal_level="minimal", max_wal_senders="0"):
        (options.directory / "keys.json").write_text(json.dumps(generate_store(options.memories)))
    print(f"{options.memories:,} memories in {time.monotonic() - started:.0f} s; keys are in keys.json")


if __name__ == "__main__":
    main()
