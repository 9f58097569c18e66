"""Limits concurrent chat model calls, and the web threads that may block on them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

INITIAL_CONCURRENCY = 8

_wait_slots = threading.BoundedSemaphore(max(1, settings.WEB_THREADS // 2))


class AdaptiveConcurrencyLimiter:
    """Limits concurrent calls by additive increase and multiplicative decrease.

    `limit` rises by one when a call ends with all slots in use, and falls by one after a slow call.
    """

    def __init__(self) -> None:
        self.limit, self.running_count = INITIAL_CONCURRENCY, 0
        self._condition = threading.Condition()

    @contextmanager
    def acquire_slot(self, *, urgent: bool) -> Iterator[None]:
        """Block until fewer than `limit` calls are running, then hold a slot.

        An `urgent` call, whose result a user is waiting for, starts immediately.
        """
        with self._condition:
            self._condition.wait_for(lambda: urgent or self.running_count < self.limit)
            self.running_count += 1
        started_at, initial_limit = time.monotonic(), self.limit
        try:
            yield
        finally:
            with self._condition:
                if time.monotonic() - started_at > settings.CHAT_TIMEOUT_SECONDS / 2:
                    self.limit = max(1, self.limit - 1)
                elif self.running_count >= self.limit >= initial_limit:
                    self.limit += 1
                self.running_count -= 1
                self._condition.notify(2)

    def back_off(self) -> None:
        """Halve `limit`, to a minimum of 1. Call this after a timeout or HTTP 429."""
        with self._condition:
            self.limit = max(1, self.limit // 2)


concurrency_limiter = AdaptiveConcurrencyLimiter()


@contextmanager
def acquire_wait_slot() -> Iterator[bool]:
    """Yield True if one of the `WEB_THREADS // 2` slots for blocking on the chat model is free.

    Never blocks. The limit keeps web threads available for recall.
    """
    is_acquired = _wait_slots.acquire(blocking=False)
    try:
        yield is_acquired
    finally:
        if is_acquired:
            _wait_slots.release()
