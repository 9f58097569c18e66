"""A stub of Dify's Service API on loopback.

It reads DifyTables and reproduces Dify's pagination behaviour.
"""

import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.dify.tables import APP_ID

API_KEY = "app-loopback-only"
NOT_FOUND_RESPONSE = 404, {"code": "not_found"}
_USER_CONVERSATIONS_SQL = """SELECT c.* FROM conversations c JOIN end_users u ON u.id = c.from_end_user_id
    WHERE c.app_id = %s AND u.session_id = %s AND NOT c.is_deleted AND c.invoke_from = 'service-api'"""


class DifyApiServer:
    def __init__(self, tables):
        self.execute_sql = tables.execute_sql
        self.requested_user_ids = set()
        self.queued_responses = []  # (status, body) pairs returned before any computed response
        self.transform_body = lambda body: body  # applied to each response body
        self.http = HTTPServer(("127.0.0.1", 0), self._make_handler_class())
        self.url = f"http://127.0.0.1:{self.http.server_port}/v1"
        threading.Thread(target=self.http.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()

    def list_conversations(self, user, limit, sort_by, last_id=None):
        assert sort_by == "-updated_at"
        rows = self.execute_sql(f"{_USER_CONVERSATIONS_SQL} ORDER BY c.updated_at DESC", APP_ID, user)
        return 200, _paginate_rows(rows, "updated_at", last_id, limit)

    def list_messages(self, user, conversation_id, limit, first_id=None):
        conversations = self.execute_sql(
            f"{_USER_CONVERSATIONS_SQL} AND c.id::text = %s", APP_ID, user, conversation_id
        )
        if not conversations:
            return NOT_FOUND_RESPONSE
        rows = self.execute_sql(
            """SELECT m.id, parent_message_id, query, answer, status, m.created_at,
                CASE WHEN rating IS NOT NULL THEN json_build_object('rating', rating) END AS feedback
            FROM messages m LEFT JOIN message_feedbacks f ON f.message_id = m.id AND f.from_source = 'user'
            WHERE m.conversation_id = %s ORDER BY m.created_at DESC, m.updated_at DESC""",
            conversation_id,
        )
        page = _paginate_rows(
            [row | {"inputs": conversations[0]["inputs"]} for row in rows], "created_at", first_id, limit
        )
        return 200, page | {"data": page["data"][::-1]}

    def list_feedbacks(self, page, limit):
        query = "SELECT * FROM message_feedbacks WHERE app_id = %s ORDER BY created_at DESC, id LIMIT %s OFFSET %s"
        return 200, {"data": self.execute_sql(query, APP_ID, limit, (int(page) - 1) * int(limit))}

    def _make_response(self, url, authorization):
        path, query = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
        self.requested_user_ids |= {query["user"]} if "user" in query else set()
        if self.queued_responses:
            return self.queued_responses.pop(0)
        if authorization != f"Bearer {API_KEY}":
            return 401, {"code": "unauthorized"}
        if path.startswith("/v1/end-users/"):
            return 200, self.execute_sql("SELECT * FROM end_users WHERE id = %s", path.split("/")[-1])[0]
        handlers = {
            "conversations": self.list_conversations,
            "messages": self.list_messages,
            "app/feedbacks": self.list_feedbacks,
        }
        handler = handlers.get(path.removeprefix("/v1/"))
        return handler(**query) if handler else NOT_FOUND_RESPONSE

    def _make_handler_class(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = server._make_response(self.path, self.headers["Authorization"])
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(server.transform_body(body), default=str).encode())

            def log_message(self, *arguments):
                pass

        return Handler


def _paginate_rows(newest_first, column, cursor, limit):
    """Return the page after row `cursor`.

    As in Dify, the cursor has no tie-break and times are Unix seconds.
    """
    if cursor:
        cursor_value = next(row[column] for row in newest_first if str(row["id"]) == cursor)
        newest_first = [row for row in newest_first if row[column] < cursor_value]
    data = [
        {name: _to_json_value(value) for name, value in row.items()} for row in newest_first[: int(limit)]
    ]
    return {"data": data, "has_more": len(newest_first) > int(limit)}


def _to_json_value(value):
    return int(value.replace(tzinfo=UTC).timestamp()) if isinstance(value, datetime) else value
