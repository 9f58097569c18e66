"""Labels for the skip reasons in an import report."""

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from memories.models import DropReason, Import

# Labels for the keys of `Import.counts` that count valid but skipped records.
SKIP_REASON_LABELS: dict[str, str | Promise] = {
    "known": _("Already exists"),
    DropReason.NO_CONSENT: _("No consent"),
    DropReason.WITHDRAWN: _("Consent withdrawn"),
    DropReason.ERASED: _("User erased"),
    "ruled_out": _("Rejected, edited or purged before"),
    "empty": _("No messages"),
}


def get_skipped_counts(job: Import) -> list[tuple[str, int]]:
    """Return (translated label, record count) for each skip reason that occurred in `job`."""
    return [(str(label), job.counts[key]) for key, label in SKIP_REASON_LABELS.items() if job.counts.get(key)]
