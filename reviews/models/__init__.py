"""The models of the operator dashboard."""

from reviews.models.alerts import AlertRules, Delivery, Destination, DestinationService, Incident
from reviews.models.cleanup import (
    BulkAction,
    BulkBatch,
    BulkVerb,
    Finding,
    SavedCleanup,
    Scan,
    ScanRule,
    TopicScan,
    TopicVerdict,
)
from reviews.models.links import OneTimeLink
from reviews.models.operators import Membership, Operator, OperatorRole
from reviews.models.releases import RecallCheck, Release, ReleasedCard
from reviews.models.replays import Replay, ReplayQuestion, Trial, TrialAnswer, TrialMemory
from reviews.models.reruns import Rerun
from reviews.models.saved_filters import SavedFilter

__all__ = [
    "AlertRules",
    "BulkAction",
    "BulkBatch",
    "BulkVerb",
    "Delivery",
    "Destination",
    "DestinationService",
    "Finding",
    "Incident",
    "Membership",
    "OneTimeLink",
    "Operator",
    "OperatorRole",
    "RecallCheck",
    "Release",
    "ReleasedCard",
    "Replay",
    "ReplayQuestion",
    "Rerun",
    "SavedCleanup",
    "SavedFilter",
    "Scan",
    "ScanRule",
    "TopicScan",
    "TopicVerdict",
    "Trial",
    "TrialAnswer",
    "TrialMemory",
]
