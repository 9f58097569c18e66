"""Combines concurrent calls into batches, for work where a batch costs little more than one call."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future


class RequestBatcher[ItemT, ResultT]:
    """Passes the items of concurrent calls to `handle_batch`, which returns one result per item.

    A call runs immediately, in its own thread, if fewer than `concurrency` batches are running. Otherwise it
    waits for at most `timeout_seconds`, and the first waiting thread to proceed processes all the pending
    items.

    `handle_batch` must be atomic, because the items of a failed batch are retried individually.
    """

    def __init__(
        self,
        handle_batch: Callable[[Sequence[ItemT]], Sequence[ResultT]],
        *,
        concurrency: int,
        timeout_seconds: float,
    ) -> None:
        """Configure batching with up to `concurrency` simultaneous calls of `handle_batch`."""
        self._handle_batch, self._concurrency, self._timeout_seconds = (
            handle_batch,
            concurrency,
            timeout_seconds,
        )
        self._pending_items: dict[Future[ResultT], ItemT] = {}
        self._running_count = 0
        self._condition = threading.Condition()

    def __call__(self, item: ItemT) -> ResultT:
        """Block until `item` is processed. Return its result, or raise the handler's exception for it."""
        future: Future[ResultT] = Future()
        if batch := self._claim_batch(future, item):
            self._process_batch(batch)
        if future.exception() and len(batch) != 1:
            return self._handle_batch([item])[0]
        return future.result()

    def _claim_batch(self, future: Future[ResultT], item: ItemT) -> dict[Future[ResultT], ItemT]:
        """Enqueue `item`, wait for a concurrency slot or the timeout, then dequeue and return all items.

        The caller must process them. Return {} if another thread has dequeued `item` meanwhile.
        """
        with self._condition:
            self._pending_items[future] = item
            self._condition.wait_for(
                lambda: future not in self._pending_items or self._running_count < self._concurrency,
                self._timeout_seconds,
            )
            if future not in self._pending_items:
                return {}
            batch, self._pending_items = self._pending_items, {}
            self._running_count += 1
            self._condition.notify_all()
            return batch

    def _process_batch(self, batch: dict[Future[ResultT], ItemT]) -> None:
        """Run the handler on `batch`, resolve its futures, and release the concurrency slot."""
        try:
            results = list(zip(batch, self._handle_batch(list(batch.values())), strict=True))
        except BaseException as error:
            for future in batch:
                future.set_exception(error)
        else:
            for future, result in results:
                future.set_result(result)
        finally:
            with self._condition:
                self._running_count -= 1
                self._condition.notify()
