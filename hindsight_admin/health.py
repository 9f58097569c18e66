"""Liveness and readiness endpoints. They need no key and expose no bot's data."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from memories.jobs import count_live_workers


@login_not_required
@require_safe
def check_liveness(request: HttpRequest) -> JsonResponse:
    """Respond 200 if this process can query the database, and 503 otherwise."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return _make_unavailable_response("no_database", "The database does not answer.")
    return JsonResponse({"status": "ok"})


@login_not_required
@require_safe
def check_readiness(request: HttpRequest) -> JsonResponse:
    """Respond 200 if the database is reachable and a job worker is running, and 503 otherwise."""
    response = check_liveness(request)
    if response.status_code == 200 and not count_live_workers():
        return _make_unavailable_response("no_worker", "No job worker is running.")
    return response


def _make_unavailable_response(code: str, message: str) -> JsonResponse:
    """Return a 503 response whose JSON body has `code` and `message`."""
    return JsonResponse({"code": code, "message": message}, status=503)
