"""Template tags and filters for bulk actions and release blockers."""

from django import template

from memories.models import IssueType
from reviews.cleanup import descriptions
from reviews.curation.purge_report import list_removed_counts
from reviews.models import TopicVerdict
from reviews.releases.checklist import get_blocker_label

register = template.Library()
register.filter("outcome", descriptions.format_bulk_outcome)
register.filter("label_purge_counts", list_removed_counts)
register.filter("blocker_label", get_blocker_label)


@register.filter
def get_matched_topic(verdict: TopicVerdict, topics_by_key: dict[int | None, str]) -> str:
    """Return the blocked topic that `verdict` matched, or "" if the model did not classify the memory."""
    return topics_by_key.get(verdict.matched_key, "")


@register.simple_tag
def issue_types() -> list[IssueType]:
    return list(IssueType)
