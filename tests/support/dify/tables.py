"""A PostgreSQL server on loopback with Dify's schema, and helpers that insert rows as Dify does."""

import uuid
from datetime import UTC, timedelta

import psycopg
from django.utils import timezone
from psycopg.rows import dict_row
from psycopg.types.json import Json

from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres
from memories.dify.types import IMPLICIT_PARENT_ID
from reviews.connect.views.pull import CREATE_READER_ROLE_SQL
from tests.support.product import find_free_port

APP_ID, OTHER_APP_ID = str(uuid.UUID(int=1)), str(uuid.UUID(int=2))
PASSWORD = "reader's-pass word"
_TIMESTAMP_COLUMNS_SQL = "created_at timestamp NOT NULL, updated_at timestamp NOT NULL"
SCHEMA_SQL = f"""
CREATE TABLE apps (id uuid PRIMARY KEY, name varchar);
CREATE TABLE end_users (id uuid PRIMARY KEY, app_id uuid, type varchar, session_id varchar, {_TIMESTAMP_COLUMNS_SQL});
CREATE INDEX ON end_users (session_id, type);
CREATE TABLE conversations (
    id uuid PRIMARY KEY, app_id uuid NOT NULL, invoke_from varchar, from_source varchar NOT NULL,
    from_end_user_id uuid, inputs json, is_deleted bool NOT NULL DEFAULT false, {_TIMESTAMP_COLUMNS_SQL});
CREATE INDEX ON conversations (app_id, from_source, from_end_user_id);
CREATE TABLE messages (
    id uuid PRIMARY KEY, app_id uuid NOT NULL, conversation_id uuid NOT NULL, parent_message_id uuid,
    workflow_run_id uuid, query text NOT NULL, answer text NOT NULL, status varchar NOT NULL, {_TIMESTAMP_COLUMNS_SQL});
CREATE INDEX ON messages (app_id, created_at);
CREATE INDEX ON messages (conversation_id);
CREATE TABLE message_feedbacks (
    id uuid PRIMARY KEY, app_id uuid NOT NULL, conversation_id uuid NOT NULL, message_id uuid NOT NULL,
    from_end_user_id uuid, rating varchar NOT NULL, from_source varchar NOT NULL, content text,
    {_TIMESTAMP_COLUMNS_SQL});
CREATE INDEX ON message_feedbacks (app_id);
CREATE INDEX ON message_feedbacks (message_id, from_source);
INSERT INTO apps VALUES ('{APP_ID}', 'Shop'), ('{OTHER_APP_ID}', 'Another');
"""


def get_past_timestamp(**duration):
    """Return the current time minus `duration` in Dify's format: naive UTC, in whole seconds."""
    return (timezone.now() - timedelta(**duration)).astimezone(UTC).replace(tzinfo=None, microsecond=0)


class DifyPostgres(EmbeddedPostgres):
    def __init__(self, data_directory):
        self.port = find_free_port()
        # A zone other than UTC, so that tests detect a timestamp misread as local time.
        settings = {"listen_addresses": "127.0.0.1", "port": str(self.port), "timezone": "<+08>-8"}
        super().__init__(data_directory, fsync="off", **settings)

    @property
    def url(self):
        return f"{super().url}?port={self.port}"


class DifyTables:
    def __init__(self, server):
        self.server = server
        self.connection = psycopg.connect(server.url, autocommit=True, row_factory=dict_row)
        self.address = {"host": "127.0.0.1", "port": server.port, "dbname": "postgres"}
        self.address |= {"user": "hindsight_reader", "sslmode": "prefer", "app_id": APP_ID}
        (server.cluster_directory / "pg_hba.conf").write_text(
            "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256"
        )
        grants = CREATE_READER_ROLE_SQL.replace(r"\password", "ALTER ROLE") + f" PASSWORD $${PASSWORD}$$;"
        self.connection.execute(f"{SCHEMA_SQL} {grants} SELECT pg_reload_conf()")

    def execute_sql(self, query, *values):
        cursor = self.connection.execute(query, values)
        return cursor.fetchall() if cursor.description else None

    def truncate_tables(self):
        self.execute_sql("TRUNCATE end_users, conversations, messages, message_feedbacks")

    def _insert_row(self, table, at, **row):
        at = at or get_past_timestamp(minutes=1)
        row = {"id": str(uuid.uuid4()), "app_id": APP_ID, "created_at": at, "updated_at": at} | row
        self.execute_sql(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(['%s'] * len(row))})", *row.values()
        )
        return row

    def add_conversation(self, user="ann", allow_review="true", user_type="service-api", **row):
        end_user = self._insert_row("end_users", None, type=user_type, session_id=user)
        row = {"invoke_from": "service-api", "from_source": "api", "from_end_user_id": end_user["id"]} | row
        return self._insert_row(
            "conversations", get_past_timestamp(days=400), inputs=Json({"allow_review": allow_review}), **row
        )

    def add_turn(self, conversation, query, answer="Noted.", at=None, parent=IMPLICIT_PARENT_ID, **row):
        """Insert and return a message row. Without `at`, consecutive turns are one second apart."""
        count_row = self.execute_sql(
            "SELECT count(*) FROM messages WHERE conversation_id = %s", conversation["id"]
        )[0]
        at = at or get_past_timestamp(seconds=60 - count_row["count"])
        row = {
            "workflow_run_id": str(uuid.uuid4()),
            "status": "normal",
            "app_id": conversation["app_id"],
        } | row
        row |= {"conversation_id": conversation["id"], "parent_message_id": parent}
        self.execute_sql(
            "UPDATE conversations SET updated_at = greatest(updated_at, %s) WHERE id = %s",
            at,
            conversation["id"],
        )
        return self._insert_row("messages", at, query=query, answer=answer, **row) | {
            "conversation": conversation
        }

    def add_rating(self, turn, rating, content=None, at=None, source="user"):
        row = {"conversation_id": turn["conversation_id"], "message_id": turn["id"], "from_source": source}
        row |= {
            "from_end_user_id": turn["conversation"]["from_end_user_id"],
            "rating": rating,
            "content": content,
        }
        return self._insert_row("message_feedbacks", at or get_past_timestamp(seconds=2), **row)
