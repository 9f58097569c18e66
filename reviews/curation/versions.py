"""Applies changes to memories under the version checks that API clients request."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from memories.exceptions import StaleVersionError
from memories.models import Bot, Change, Memory


@contextmanager
def describe_stale_versions(bot: Bot, expected_versions: Mapping[int, int]) -> Iterator[None]:
    """Replace a StaleVersionError from the block with one that names the expected and the actual version.

    `expected_versions` maps memory ids to versions. The actual versions are read only after an error,
    which propagates unchanged if they all match.
    """
    try:
        yield
    except StaleVersionError:
        actual_versions = dict(bot.memories.filter(pk__in=expected_versions).values_list("pk", "version"))
        for memory_id, expected in expected_versions.items():
            if (actual := actual_versions.get(memory_id)) != expected:
                outcome = "found no such memory" if actual is None else f"found version {actual}"
                raise StaleVersionError(
                    f"Expected version {expected} of memory {memory_id}, {outcome}."
                ) from None
        raise


def change_memory[ResultT](
    memory: Memory, operation: Callable[..., ResultT], change: Change, version: int | None, **arguments: Any
) -> ResultT:
    """Return the result of `operation`, a function of `memories.changes`, on `memory`, `change` and `arguments`.

    Raise StaleVersionError if `version` is not None and differs from the stored version.
    """
    target = Memory.objects.filter(pk=memory.pk)
    if version is None:
        return operation(target, change, **arguments)
    with describe_stale_versions(change.bot, {memory.pk: version}):
        return operation(target.filter(version=version), change, **arguments)
