"""Garbage collector tuning for long-running processes."""

import gc


def freeze_startup_objects() -> None:
    """Exclude all existing objects from garbage collection. Call it after the imports.

    A full collection would otherwise traverse them, and pause every thread for 60 ms.
    """
    gc.freeze()
    gc.set_threshold(20_000)
