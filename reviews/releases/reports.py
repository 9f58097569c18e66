"""Serializes checklists and releases for the command and the API, without any personal memory."""

from dataclasses import asdict
from typing import Any

from memories.models import Bot
from reviews.models import Release, ReleasedCard
from reviews.releases import services
from reviews.releases.checklist import ReleaseChecklist
from reviews.releases.serializers import ReleaseSerializer


def serialize_checklist(bot: Bot, checklist: ReleaseChecklist) -> dict[str, Any]:
    """Return `checklist` as JSON data. Recall checks appear by id, to keep users' questions out of CI logs."""
    return {
        "bot": bot.slug,
        "ready": checklist.is_ready,
        "blockers": [asdict(item) | {"label": item.label} for item in checklist.blockers],
        "counts": {item.name: item.count for item in checklist.items},
        "recall_checks": [{"id": result.check.pk, "passed": result.passed} for result in checklist.results],
    }


def serialize_release_report(release: Release) -> dict[str, Any]:
    """Return `release` as JSON data, with the card changes and decisions since the previous release."""
    diff = services.compute_release_diff(release)
    return {
        **ReleaseSerializer(release).data,
        "bot": release.bot.slug,
        "previous": diff.previous_release and diff.previous_release.name,
        "cards": {
            "added": [_serialize_released_card(card) for card in diff.added],
            "changed": [
                {"before": _serialize_released_card(before), "after": _serialize_released_card(after)}
                for before, after in diff.changed
            ],
            "removed": [_serialize_released_card(card) for card in diff.removed],
            "purged": diff.purged_count,
        },
        "decisions": {action.value: count for action, count in diff.decisions},
    }


def _serialize_released_card(card: ReleasedCard) -> dict[str, Any]:
    return {"id": card.memory_id, "issue_type": card.issue_type, "text": card.text, **card.details}
