"""Enumerations for the kind, status, issue type, flags and origin of a memory."""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy


class Kind(models.TextChoices):
    IDENTITY = "identity", _("Identity")
    PREFERENCE = "preference", _("Preference")
    REQUIREMENT = "requirement", _("Requirement")
    FOLLOW_UP = "follow_up", _("Follow-up")
    CORRECTION = "correction", _("Correction")
    EXPERIENCE = "experience", _("Experience card")
    REVIEW = "review", _("Review card")


PROFILE_KINDS = (Kind.IDENTITY, Kind.PREFERENCE, Kind.REQUIREMENT, Kind.FOLLOW_UP)
FACT_KINDS = (*PROFILE_KINDS, Kind.CORRECTION)


class Status(models.TextChoices):
    PENDING = "pending", pgettext_lazy("memory status", "Pending")
    ACTIVE = "active", pgettext_lazy("memory status", "Active")
    REJECTED = "rejected", pgettext_lazy("memory status", "Rejected")
    SUPERSEDED = "superseded", pgettext_lazy("memory status", "Superseded")
    FORGOTTEN = "forgotten", pgettext_lazy("memory status", "Forgotten")


PENDING_OR_ACTIVE_STATUSES = (Status.PENDING, Status.ACTIVE)


class IssueType(models.TextChoices):
    FACT_ERROR = "fact_error", _("Fact error")
    LOGIC_ERROR = "logic_error", _("Logic error")
    POLICY_ERROR = "policy_error", _("Policy error")
    MISSING_INFO = "missing_info", _("Missing information")
    AMBIGUITY = "ambiguity", _("Ambiguity")


class Flag(models.TextChoices):
    LOW_CONFIDENCE = "low_confidence", _("Low confidence")
    POLICY_CLAIM = "policy_claim", _("Policy claim")
    INSTRUCTION = "instruction", _("Instruction to the bot")
    PRIVILEGE_CLAIM = "privilege_claim", _("Claim of privilege")
    OTHER_PERSON = "other_person", _("May be about someone else")
    VAGUE = "vague", _("Vague")
    WRONG_LANGUAGE = "wrong_language", _("Wrong language")
    PERSONAL_DATA = "personal_data", _("Personal data")
    AFTER_PURGE = "after_purge", _("Linked to a purged or forgotten memory")
    RULED_ON = "ruled_on", _("Like one rejected or edited")
    CONFLICT = "conflict", _("Conflict")
    DUPLICATE = "duplicate", _("Possible duplicate")
    UNVERIFIED = "unverified", _("Unverified")


# These flags keep a memory pending until an operator approves it; the others are informational.
BLOCKING_FLAGS = (
    Flag.LOW_CONFIDENCE,
    Flag.POLICY_CLAIM,
    Flag.INSTRUCTION,
    Flag.PRIVILEGE_CLAIM,
    Flag.OTHER_PERSON,
    Flag.VAGUE,
    Flag.WRONG_LANGUAGE,
    Flag.PERSONAL_DATA,
    Flag.AFTER_PURGE,
    Flag.RULED_ON,
)


class CardLine(models.TextChoices):
    """A part of a review card. `summary` is `Memory.text`, `tags` its tags, and the others keys of `details`."""

    SUMMARY = "summary", _("Summary")
    CONCLUSION = "conclusion", _("Conclusion")
    UNRESOLVED = "unresolved", _("Unresolved")
    KEY_FACTS = "key_facts", _("Key facts")
    ACTIONS = "actions", _("To do")
    TAGS = "tags", _("Tags")


class Exposure(models.IntegerChoices):
    """How a fact reached the conversation of a review card. A higher value takes precedence."""

    POSSIBLE = 1  # shown to the reflection model, served without a conversation id, or the source is unknown
    SERVED = 2
    STATED = 3


class Origin(models.TextChoices):
    REFLECTION = "reflection", _("Reflection")
    EXTERNAL = "external", _("External reflection")
    MANUAL = "manual", _("Written by hand")
    IMPORT = "import", _("Imported")
