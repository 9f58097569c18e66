"""The adaptive limit on concurrent chat model calls."""

import threading
from contextlib import ExitStack

from memories.llm.concurrency import INITIAL_CONCURRENCY, AdaptiveConcurrencyLimiter


def test_the_limit_increases_only_when_all_slots_are_in_use():
    limiter = AdaptiveConcurrencyLimiter()
    with limiter.acquire_slot(urgent=False):
        pass
    assert limiter.limit == INITIAL_CONCURRENCY
    with ExitStack() as stack:
        for _ in range(INITIAL_CONCURRENCY):
            stack.enter_context(limiter.acquire_slot(urgent=False))
    assert limiter.limit == INITIAL_CONCURRENCY + 1


def test_after_back_off_a_normal_call_blocks_and_an_urgent_call_does_not():
    limiter, order = AdaptiveConcurrencyLimiter(), []
    for _ in range(10):
        limiter.back_off()

    def run_call(name):
        with limiter.acquire_slot(urgent=False):
            order.append(name)

    with limiter.acquire_slot(urgent=False):
        (thread := threading.Thread(target=run_call, args=["ordinary"])).start()
        thread.join(0.05)
        order.append("first")
        with limiter.acquire_slot(urgent=True):
            assert limiter.running_count >= 2
    thread.join()
    assert order == ["first", "ordinary"]
