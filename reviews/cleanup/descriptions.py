"""Translated descriptions of bulk actions and their filters."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memories.models import IssueType, Memory
from reviews.cleanup import filters
from reviews.curation.filters import MemoryFilterSet
from reviews.models import BulkAction, BulkVerb, ScanRule


def format_bulk_confirmation(action: BulkAction) -> str:
    """Return the question that confirms a previewed `action`, such as “Reject 3 memories?”."""
    count = action.summary["conversations"] if action.verb == BulkVerb.RERUN else action.total
    questions: dict[str, str] = {
        BulkVerb.APPROVE: ngettext("Approve %(count)s memory?", "Approve %(count)s memories?", count),
        BulkVerb.REJECT: ngettext("Reject %(count)s memory?", "Reject %(count)s memories?", count),
        BulkVerb.EXPIRE: ngettext("Expire %(count)s memory?", "Expire %(count)s memories?", count),
        BulkVerb.RETYPE: ngettext(
            "File %(count)s card under “%(type)s”?", "File %(count)s cards under “%(type)s”?", count
        ),
        BulkVerb.MERGE: ngettext("Merge %(count)s duplicate?", "Merge %(count)s duplicates?", count),
        BulkVerb.RERUN: ngettext("Re-run %(count)s conversation?", "Re-run %(count)s conversations?", count),
        BulkVerb.PURGE: ngettext(
            "Purge %(count)s memory for good?", "Purge %(count)s memories for good?", count
        ),
    }
    issue_type = action.options.get("issue_type")
    return questions[action.verb] % {
        "count": f"{count:,}",
        "type": issue_type and IssueType(issue_type).label,
    }


def format_bulk_outcome(action: BulkAction) -> str:
    """Return what `action` has applied so far, such as “Rejected 3 memories.”."""
    count = action.applied
    outcomes: dict[str, str] = {
        BulkVerb.APPROVE: ngettext("Approved %(count)s memory.", "Approved %(count)s memories.", count),
        BulkVerb.REJECT: ngettext("Rejected %(count)s memory.", "Rejected %(count)s memories.", count),
        BulkVerb.EXPIRE: ngettext("Expired %(count)s memory.", "Expired %(count)s memories.", count),
        BulkVerb.RETYPE: ngettext("Retyped %(count)s card.", "Retyped %(count)s cards.", count),
        BulkVerb.MERGE: ngettext("Merged %(count)s duplicate.", "Merged %(count)s duplicates.", count),
        BulkVerb.RERUN: ngettext(
            "Queued a re-run for %(count)s memory.", "Queued re-runs for %(count)s memories.", count
        ),
        BulkVerb.PURGE: ngettext("Purged %(count)s memory.", "Purged %(count)s memories.", count),
        BulkVerb.UNDO: ngettext("Put back %(count)s memory.", "Put back %(count)s memories.", count),
    }
    return outcomes[action.verb] % {"count": f"{count:,}"}


def format_filter_chips(bulk_filter: filters.BulkFilter) -> list[str]:
    """Return one “label: values” string for each filter in `bulk_filter`."""
    fields = MemoryFilterSet(queryset=Memory.objects.none()).form.fields
    chips = []
    for name, values in bulk_filter.items():
        if name == filters.FINDING_FILTER_NAME:
            label, value_labels = _("Finding"), dict(ScanRule.choices)
        else:
            label = str(fields[name].label) if name in fields else name
            value_labels = dict(getattr(fields.get(name), "choices", []))
        chips.append(f"{label}: {', '.join(str(value_labels.get(value, value)) for value in values)}")
    return chips
