"""A test client for the JSON API."""

from urllib.parse import quote

from rest_framework.test import APIClient


class ApiClient:
    """Calls the API with one key. Paths are under /api/v1 unless they start with a slash."""

    def __init__(self, key):
        self.client = APIClient(HTTP_AUTHORIZATION=f"Bearer {key}")

    def call(self, method, path, body=None, **options):
        url = path if path.startswith("/") else f"/api/v1/{path}"
        if method != "get" and "content_type" not in options:
            options.setdefault("format", "json")
        return getattr(self.client, method)(url, body, **options)

    def get(self, path, **query):
        return self.call("get", path, query or None)

    def post(self, path, **body):
        return self.call("post", path, body)

    def put(self, path, **body):
        return self.call("put", path, body)

    def patch(self, path, **body):
        return self.call("patch", path, body)

    def delete(self, path):
        return self.call("delete", path)


def quote_path_segment(external_id):
    return quote(external_id, safe="")
