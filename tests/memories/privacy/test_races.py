"""Races between an erasure and a first request, for a user who has no row to lock yet."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from memories.models import EndUser
from tests.support.chats import find_tables_containing

TURN = {"user_id": "ann", "conversation_id": "c1", "query": "I keep bees", "allow_review": True}


def is_blocking_another_transaction():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        )
        return cursor.rowcount > 0


def run_overlapping_requests(send_first, send_second):
    """Call `send_second` before the transaction of `send_first` commits, and return its JSON response."""

    def send_second_and_close_connection():
        try:
            return send_second()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            send_first()
            future = pool.submit(send_second_and_close_connection)
            while not (future.done() or is_blocking_another_transaction()):
                time.sleep(0.01)
        return future.result().json()


@pytest.mark.usefixtures("transactional_db")
def test_first_turn_during_erasure_is_dropped(api):
    response_body = run_overlapping_requests(
        lambda: api.delete("users/ann"), lambda: api.post("turns", **TURN)
    )
    assert (response_body["stored"], response_body["reason"]) == (False, "erased")
    assert (EndUser.objects.count(), find_tables_containing("I keep bees")) == (0, [])


@pytest.mark.usefixtures("transactional_db")
def test_erasure_during_first_turn_deletes_the_turn(api):
    receipt = run_overlapping_requests(lambda: api.post("turns", **TURN), lambda: api.delete("users/ann"))
    assert receipt["messages"] == 1
    assert (EndUser.objects.count(), find_tables_containing("I keep bees")) == (0, [])


@pytest.mark.usefixtures("transactional_db")
def test_consent_granted_during_erasure_still_drops_older_data(api):
    run_overlapping_requests(
        lambda: api.delete("users/ann"), lambda: api.put("users/ann/consent", allow_review=True)
    )
    assert api.post("turns", **TURN, created_at="2020-01-01T00:00:00Z").json()["reason"] == "erased"
