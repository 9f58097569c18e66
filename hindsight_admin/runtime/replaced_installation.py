"""Reads the erasures, purges, forget requests and withdrawals of the installation that a restore replaces.

It uses plain SQL in a read-only transaction, because that installation may be running, or of an earlier release.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psycopg
from django.core.management.base import CommandError
from psycopg.rows import class_row

from hindsight_admin import cli
from hindsight_admin.runtime import data_directory
from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres
from memories.privacy.removal_records import (
    BotRemovals,
    ErasureRecord,
    ExclusionRecord,
    MemoryRecord,
    RefusalRecord,
    WithdrawalRecord,
)

CONNECT_TIMEOUT_SECONDS = 10

ERASURES_SQL = """
SELECT digest, actor, counts, created_at FROM memories_erasure WHERE bot_id = %(bot)s ORDER BY id
"""
WITHDRAWALS_SQL = """
SELECT DISTINCT ON (owner.id) external_id AS user_id, actor, event.created_at, owner.consent = 'granted' AS is_regranted
FROM memories_consentevent event JOIN memories_enduser owner ON owner.id = event.user_id
WHERE bot_id = %(bot)s AND event.consent = 'withdrawn' ORDER BY owner.id, event.id DESC
"""
EXCLUSIONS_SQL = "SELECT digest, reason FROM memories_keptout WHERE bot_id = %(bot)s"
REFUSALS_SQL = """
SELECT conversation_digest, question_digest, answer_digest, turn_key FROM memories_refusedturn WHERE bot_id = %(bot)s
"""
# `to_jsonb` reads `forgotten_at` as null from a release that has no such column.
MEMORIES_SQL = """
SELECT memory_id, kind, external_id AS user_id, text_keys, sources, true AS is_purged,
       change.created_at AS removed_at, (to_jsonb(tombstone) ->> 'forgotten_at')::timestamptz AS forgotten_at
FROM memories_tombstone tombstone JOIN memories_change change ON change.id = change_id
LEFT JOIN memories_enduser owner ON owner.id = user_id
WHERE tombstone.bot_id = %(bot)s
UNION ALL
SELECT memory.id, kind, external_id, ARRAY[text_key],
       (SELECT coalesce(jsonb_agg(jsonb_build_array(conversation_id, position, start, "end")), '[]')
        FROM memories_evidence WHERE memory_id = memory.id AND conversation_id IS NOT NULL),
       false, decided_at, (to_jsonb(memory) ->> 'forgotten_at')::timestamptz
FROM memories_memory memory JOIN memories_enduser owner ON owner.id = user_id
WHERE memory.bot_id = %(bot)s AND status = 'forgotten'
"""


def find_default_installation() -> Path | None:
    """Return the data directory of the installation that a restore replaces, or None if none is found.

    That is the configured or else the default directory, if it has a database other than the restore's
    target.
    """
    target = cli.embedded_postgres.data_directory.resolve() if cli.embedded_postgres else None
    for directory in (data_directory.get_data_directory(), data_directory.get_default_data_directory()):
        if directory.resolve() != target and _has_cluster(directory):
            return directory
    return None


def read_removals(location: str | Path) -> dict[str, BotRemovals]:
    """Return the erasures, purges and other data removals in `location`, by each bot's `hash_key`.

    `location` is a data directory or a PostgreSQL URL. Raise CommandError if it cannot be read.
    """
    try:
        with _connect(location) as server:
            bots = server.execute("SELECT id, hash_key FROM memories_bot").fetchall()
            return {hash_key: _read_bot_removals(server, bot_id) for bot_id, hash_key in bots}
    except psycopg.errors.UndefinedTable:
        raise CommandError("The database in --replaces is not a Hindsight Admin installation.") from None
    except psycopg.ProgrammingError:  # its message may quote the URL's password
        raise CommandError(
            "The URL in --replaces is malformed, or its user may not read the tables."
        ) from None
    except (psycopg.Error, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise CommandError(f"Cannot read the replaced installation ({cause}).") from None


def _has_cluster(directory: Path) -> bool:
    """Return whether the data directory `directory` has a `postgres` subdirectory (an embedded database)."""
    return (directory / "postgres").is_dir()


@contextmanager
def _connect(location: str | Path) -> Iterator[psycopg.Connection]:
    """Yield a read-only snapshot of `location`, whose embedded server is started if it is not running."""
    with ExitStack() as stack:
        url = str(location)
        if "://" not in url:
            directory = Path(location).expanduser().resolve()
            if not _has_cluster(directory):
                raise CommandError(f"{directory} is not a data directory with an embedded database.")
            url = stack.enter_context(EmbeddedPostgres(directory)).url
        server = stack.enter_context(psycopg.connect(url, connect_timeout=CONNECT_TIMEOUT_SECONDS))
        server.read_only, server.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
        yield server


def _read_bot_removals(server: psycopg.Connection, bot_id: int) -> BotRemovals:
    """Return the erasures, withdrawals, exclusions, refused turns and removed memories of bot `bot_id`."""

    def fetch_records(record_class: type, statement: str) -> list[Any]:
        return (
            server.cursor(row_factory=class_row(record_class)).execute(statement, {"bot": bot_id}).fetchall()
        )

    has_refusals = server.execute("SELECT WHERE to_regclass('memories_refusedturn') IS NOT NULL").rowcount
    memories = fetch_records(MemoryRecord, MEMORIES_SQL)
    conversation_ids = list({source[0] for memory in memories for source in memory.sources})
    conversations = server.execute(
        "SELECT id, digest FROM memories_conversation WHERE id = ANY(%s)", [conversation_ids]
    )
    return BotRemovals(
        erasures=fetch_records(ErasureRecord, ERASURES_SQL),
        withdrawals=fetch_records(WithdrawalRecord, WITHDRAWALS_SQL),
        exclusions=fetch_records(ExclusionRecord, EXCLUSIONS_SQL),
        refusals=fetch_records(RefusalRecord, REFUSALS_SQL) if has_refusals else [],
        memories=memories,
        conversation_digests=dict(conversations.fetchall()),
    )
