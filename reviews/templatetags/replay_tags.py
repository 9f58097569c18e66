"""Template filters for replays."""

from django import template

from reviews.models import Release
from reviews.replay.results import ReplayResult, compute_replay_results

register = template.Library()


@register.filter
def replay_results(release: Release) -> list[ReplayResult]:
    """Return the results of the replays of `release`, newest first."""
    return compute_replay_results(list(release.replays.select_related("bot", "release").order_by("-pk")))
