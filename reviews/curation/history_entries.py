"""Formats changes and their revisions for the history pages."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext

from memories.models import Change, Consent, EndUser, Flag, IssueType, Kind, Revision, Status
from reviews.curation.diffs import render_diff_html

MAX_REVISIONS_SHOWN = 3

TEXT_FIELD_LABELS: dict[str, str | Promise] = {
    "text": _("Text"),
    "correct_approach": _("Do instead"),
    "applicable_scenario": _("Applies when"),
    "example_queries": _("Example questions"),
    "conclusion": _("Conclusion"),
    "unresolved": _("Unresolved"),
    "key_facts": _("Key facts"),
    "actions": _("To do"),
    "tags": _("Tags"),
}
VALUE_FIELD_FORMATS: dict[str, tuple[str | Promise, Any]] = {
    "status": (_("Status"), lambda status: Status(status).label),
    "kind": (_("Kind"), lambda kind: Kind(kind).label),
    "issue_type": (_("Issue type"), lambda issue_type: IssueType(issue_type).label),
    "flags": (
        _("Flags"),
        lambda flags: pgettext("between list items", ", ").join(str(Flag(flag).label) for flag in flags),
    ),
    "confidence": (_("Confidence"), "{:.0%}".format),
    "expires_at": (
        _("Stop serving on"),
        lambda timestamp: timezone.localdate(datetime.fromisoformat(timestamp)),
    ),
    "always_include": (_("Always include"), lambda _value: _("Yes")),
    "times_seen": (_("Times seen"), str),
}


class FieldDifference(NamedTuple):
    label: str | Promise
    before: Any = ""
    after: Any = ""
    diff: str = ""  # for a text field, an HTML diff instead of `before` and `after`


def get_revision_differences(revision: Revision) -> Iterator[FieldDifference]:
    """Yield a labelled difference for each displayed field that `revision` changed."""
    before, after = _flatten_details(revision.before or {}), _flatten_details(revision.after)
    for name, label in TEXT_FIELD_LABELS.items():
        if (old := _format_field_text(before.get(name))) != (new := _format_field_text(after.get(name))):
            yield FieldDifference(label, diff=render_diff_html(old, new))
    for name, (label, format_value) in VALUE_FIELD_FORMATS.items():
        old_value, new_value = before.get(name) or None, after.get(name) or None
        if old_value != new_value:
            yield FieldDifference(
                label,
                format_value(old_value) if old_value else "",
                format_value(new_value) if new_value else "",
            )


def _flatten_details(columns: dict[str, Any]) -> dict[str, Any]:
    """Return `columns` with the keys of its `details` value added at the top level."""
    return columns | columns.get("details", {})


def _format_field_text(value: Any) -> str:
    """Return a text field as one string, joining a list and reducing an action to its `todo`."""
    if isinstance(value, list):
        return " · ".join(map(_format_field_text, value))
    return value["todo"] if isinstance(value, dict) else value or ""


def exclude_withdrawn_revisions(revisions: QuerySet[Revision]) -> QuerySet[Revision]:
    """Exclude the `revisions` of memories whose user has withdrawn consent."""
    return revisions.exclude(memory__user__in=EndUser.objects.filter(consent=Consent.WITHDRAWN))


def annotate_change_history(changes: QuerySet[Change]) -> QuerySet[Change]:
    """Annotate `changes` with `is_undone` and `revision_ids`, for `build_history_entries`.

    `revision_ids` has at most MAX_REVISIONS_SHOWN + 1 ids; the extra one shows that the list is truncated.
    """
    revisions = Revision.objects.filter(change=OuterRef("pk")).order_by("memory")
    # The null test is redundant, but keeps PostgreSQL from hashing the whole history.
    undo_changes = Change.objects.filter(undoes=OuterRef("pk"), undoes__isnull=False, undone_by=None)
    return changes.annotate(
        is_undone=Exists(undo_changes),
        revision_ids=ArraySubquery(revisions.values("pk")[: MAX_REVISIONS_SHOWN + 1]),
    )


class HistoryEntry(NamedTuple):
    change: Change
    revisions: list[Revision]
    has_more: bool


def build_history_entries(changes: Sequence[Change]) -> list[HistoryEntry]:
    """Return a HistoryEntry for each of `changes`, with its first MAX_REVISIONS_SHOWN revisions.

    `changes` must come from `annotate_change_history`. Revisions of withdrawn users' memories are omitted.
    """
    ids_by_change = {change: vars(change)["revision_ids"] for change in changes}
    revisions = Revision.objects.select_related("change", "memory__user")
    revisions_by_id = exclude_withdrawn_revisions(revisions).in_bulk(
        [pk for ids in ids_by_change.values() for pk in ids]
    )
    return [
        HistoryEntry(
            change,
            [revisions_by_id[pk] for pk in ids[:MAX_REVISIONS_SHOWN] if pk in revisions_by_id],
            len(ids) > MAX_REVISIONS_SHOWN,
        )
        for change, ids in ids_by_change.items()
    ]
