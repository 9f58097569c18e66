"""Batching of concurrent calls."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memories.db.request_batcher import RequestBatcher
from tests.support.product import wait_until


class RecordingBatchHandler:
    """Records each batch. Blocks on the item "slow" until `unblocked` is set, and raises on "bad"."""

    def __init__(self, timeout_seconds):
        self.batches, self.unblocked = [], threading.Event()
        self.batcher = RequestBatcher(self.handle_batch, concurrency=1, timeout_seconds=timeout_seconds)

    def handle_batch(self, items):
        self.batches.append(sorted(items))
        if "slow" in items:
            self.unblocked.wait(30)
        if "bad" in items:
            raise ValueError("bad")
        return [item.upper() for item in items]


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as pool:
        yield pool


def submit_during_blocked_batch(pool, items):
    """Queue `items` while a batch is blocked, then unblock it. Return the handler and the items' futures."""
    handler = RecordingBatchHandler(timeout_seconds=30)
    pool.submit(handler.batcher, "slow")
    wait_until(lambda: handler.batches)
    futures = [pool.submit(handler.batcher, item) for item in items]
    wait_until(lambda: len(handler.batcher._pending_items) == len(items))
    handler.unblocked.set()
    return handler, futures


def test_pending_calls_form_one_batch_and_each_receives_its_own_result(pool):
    handler, futures = submit_during_blocked_batch(pool, ["a", "b", "c"])
    assert [future.result() for future in futures] == ["A", "B", "C"]
    assert handler.batches == [["slow"], ["a", "b", "c"]]


def test_a_failing_item_does_not_fail_the_rest_of_its_batch(pool):
    _, (good_future, bad_future) = submit_during_blocked_batch(pool, ["good", "bad"])
    assert (good_future.result(), str(bad_future.exception())) == ("GOOD", "bad")


def test_a_failed_single_item_batch_is_not_retried():
    handler = RecordingBatchHandler(timeout_seconds=30)
    with pytest.raises(ValueError, match="bad"):
        handler.batcher("bad")
    assert handler.batches == [["bad"]]


def test_a_blocked_batch_delays_other_calls_only_until_the_timeout(pool):
    handler = RecordingBatchHandler(timeout_seconds=0.01)
    blocked_future = pool.submit(handler.batcher, "slow")
    wait_until(lambda: handler.batches)
    assert (handler.batcher("a"), blocked_future.done()) == ("A", False)
    handler.unblocked.set()
