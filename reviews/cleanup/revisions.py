"""The watermark from which scans find changed memories."""

from django.db.models import Max

from memories.models import Revision


def get_latest_revision_id() -> int:
    """Return the highest committed `Revision.pk` of any bot, or 0."""
    return Revision.objects.aggregate(latest=Max("pk", default=0))["latest"]
