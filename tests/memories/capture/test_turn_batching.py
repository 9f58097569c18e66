"""Concurrent turns share a transaction, and each has the same result as it would have alone."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection, transaction

from memories import consent
from memories.bots import create_bot
from memories.capture import turn_batcher
from memories.db.request_batcher import RequestBatcher
from memories.models import EndUser, Message
from tests.support.api_client import ApiClient
from tests.support.product import wait_until

pytestmark = pytest.mark.usefixtures("transactional_db")


def post_turn(api_key, user_id, conversation_id, allow_review=True):
    body = {"user_id": user_id, "conversation_id": conversation_id, "query": f"from {user_id}"}
    try:
        return ApiClient(api_key).post("turns", **body, allow_review=allow_review)
    finally:
        connection.close()


@pytest.fixture
def post_batch(monkeypatch):
    """Return a function that posts turns as one batch and returns the futures of their responses."""
    batch_sizes = []

    def handle_batch(turns):
        batch_sizes.append(len(turns))
        return turn_batcher._ingest_turn_batch(turns)

    # With no concurrency slot, every call waits until the first timeout, which batches all of them.
    batcher = RequestBatcher(handle_batch, concurrency=0, timeout_seconds=0.5)

    def post_turns(*argument_sets):
        barrier = Barrier(len(argument_sets), timeout=30)

        def submit_turn(turn):
            barrier.wait()
            return batcher(turn)

        monkeypatch.setattr(turn_batcher, "_turn_batcher", submit_turn)
        futures = [pool.submit(post_turn, *arguments) for arguments in argument_sets]
        wait_until(lambda: batch_sizes)
        assert batch_sizes[0] == len(argument_sets)
        return futures

    with ThreadPoolExecutor(4) as pool:
        yield post_turns


def get_stored_messages():
    return set(Message.objects.values_list("conversation__bot__slug", "content"))


def test_batched_turns_use_their_own_bot_and_consent(bot_with_keys, post_batch):
    other_bot = create_bot("other")
    futures = post_batch(
        (bot_with_keys.bot_key, "ann", "c1"),
        (other_bot.bot_key, "bob", "c1"),
        (other_bot.bot_key, "ann", "c2", None),
    )
    assert [future.result().json()["reason"] for future in futures] == [None, None, "no_consent"]
    assert get_stored_messages() == {("shop", "from ann"), ("other", "from bob")}


def test_rejected_turn_is_rolled_back_and_other_turns_are_stored(bot_with_keys, post_batch):
    post_turn(bot_with_keys.bot_key, "ann", "c1")
    futures = post_batch((bot_with_keys.bot_key, "intruder", "c1"), (bot_with_keys.bot_key, "bob", "c2"))
    assert [future.result().status_code for future in futures] == [409, 200]
    assert set(EndUser.objects.values_list("external_id", flat=True)) == {"ann", "bob"}
    assert get_stored_messages() == {("shop", "from ann"), ("shop", "from bob")}


def test_user_lock_blocks_only_that_users_turn(bot_with_keys, user, post_batch):
    with transaction.atomic():
        consent.lock_consenting_users(bot_with_keys.bot, [user.pk])
        locked_future, unlocked_future = post_batch(
            (bot_with_keys.bot_key, "ann", "c1"), (bot_with_keys.bot_key, "bob", "c2")
        )
        assert (unlocked_future.result(30).json()["stored"], locked_future.done()) == (True, False)
    assert locked_future.result().json()["stored"]
