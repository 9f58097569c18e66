"""Signals by which other packages take part in an erasure or a purge.

`pre_erase` and `pre_purge` are sent inside the transaction before any deletion, so an exception in a receiver
rolls it back. Receivers of the other signals write nothing.
"""

from collections import Counter
from typing import Any

from django.dispatch import Signal

# Argument: `plan`, an `ErasurePlan`. A receiver returns the number of rows that the erasure affects, by type.
erasure_planned = Signal()

# Argument: `plan`, an `ErasurePlan`.
pre_erase = Signal()

# Argument: `plan`, the user's `ErasurePlan`. A receiver returns sections to add to the user's data export.
user_exported = Signal()

# Arguments: `bot`, and `memories`, a QuerySet of the memories to delete; optionally `blank_quotes`.
# A receiver returns the number of rows that the purge affects, by type.
purge_planned = Signal()

# Arguments: those of `purge_planned`.
pre_purge = Signal()

# Arguments: `bot`, and `memories`, a QuerySet of the memories about to be forgotten.
pre_forget = Signal()

# Sent while reported secrets are masked. Arguments: `conversations` and `memories`, the QuerySets whose text
# may have been copied, and `secret_mask`, a `SecretMask`.
secrets_masked = Signal()


def collect_counts(signal: Signal, **arguments: Any) -> dict[str, int]:
    """Send `signal` with `arguments`, and return the sums of its receivers' counts, without zeros."""
    counts: Counter[str] = Counter()
    for _receiver, receiver_counts in signal.send(None, **arguments):
        counts.update(receiver_counts)
    return dict(+counts)
