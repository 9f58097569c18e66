"""The models of the memory service."""

from memories.models.bots import ApiKey, Bot
from memories.models.card_sources import CardSource, IdentifierReport, KeptCard, PersonalTerm
from memories.models.choices import (
    BLOCKING_FLAGS,
    FACT_KINDS,
    PENDING_OR_ACTIVE_STATUSES,
    PROFILE_KINDS,
    CardLine,
    Exposure,
    Flag,
    IssueType,
    Kind,
    Origin,
    Status,
)
from memories.models.conversations import Conversation, Feedback, Message, RefusedTurn, Role
from memories.models.dify import DifySource, LastCall, Pull, PulledRating
from memories.models.examples import ExampleGeneration
from memories.models.history import Action, Change, RedactedSpan, Revision, Tombstone
from memories.models.imports import Import, ImportStatus, UploadChunk
from memories.models.links import CardFactLink, FactDerivation
from memories.models.memories import Evidence, Memory, MemoryQuerySet
from memories.models.runs import Outcome, Run, RunItem, RunStatus, TokenUse, Trigger
from memories.models.search import EmbedderState, SearchEntry
from memories.models.servings import Serving, ServingTotal
from memories.models.users import (
    Consent,
    ConsentEvent,
    DroppedTurns,
    DropReason,
    EndUser,
    Erasure,
    ExcludedConversation,
)

__all__ = [
    "BLOCKING_FLAGS",
    "FACT_KINDS",
    "PENDING_OR_ACTIVE_STATUSES",
    "PROFILE_KINDS",
    "Action",
    "ApiKey",
    "Bot",
    "CardFactLink",
    "CardLine",
    "CardSource",
    "Change",
    "Consent",
    "ConsentEvent",
    "Conversation",
    "DifySource",
    "DropReason",
    "DroppedTurns",
    "EmbedderState",
    "EndUser",
    "Erasure",
    "Evidence",
    "ExampleGeneration",
    "ExcludedConversation",
    "Exposure",
    "FactDerivation",
    "Feedback",
    "Flag",
    "IdentifierReport",
    "Import",
    "ImportStatus",
    "IssueType",
    "KeptCard",
    "Kind",
    "LastCall",
    "Memory",
    "MemoryQuerySet",
    "Message",
    "Origin",
    "Outcome",
    "PersonalTerm",
    "Pull",
    "PulledRating",
    "RedactedSpan",
    "RefusedTurn",
    "Revision",
    "Role",
    "Run",
    "RunItem",
    "RunStatus",
    "SearchEntry",
    "Serving",
    "ServingTotal",
    "Status",
    "TokenUse",
    "Tombstone",
    "Trigger",
    "UploadChunk",
]
