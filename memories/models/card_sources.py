"""The provenance of experience cards, and the text-free results of checking them for personal data."""

from django.db import models
from django.db.models import Q

from memories.models.conversations import Conversation
from memories.models.memories import Memory
from memories.models.users import EndUser, Erasure


class CardSource(models.Model):
    """Links the wordings of an experience card, former and released ones included, to their source."""

    card = models.ForeignKey(Memory, models.CASCADE, related_name="sources")
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="card_sources")
    # Null if the wording has no stored conversation, or if that has been deleted.
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    # False if the transcript was dropped before the card could be compared with it.
    is_checked = models.BooleanField(default=True)


class PersonalTerm(models.Model):
    """The keyed hash of a user's name or contact detail, or of words of theirs that a card repeated."""

    class Category(models.TextChoices):
        NAME = "name"
        FULL_NAME = "full_name"  # specific enough to be recognized in a card that has no link to the user
        POSSIBLE_NAME = "possible_name"
        CONTACT = "contact"
        QUOTE = "quote"

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="personal_terms", db_index=False)
    category = models.CharField(max_length=13, choices=Category)
    digest = models.BigIntegerField()  # bot.compute_digest("personal", Term.key)
    token_count = models.PositiveSmallIntegerField()  # 0 for an email address or a number

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "digest", "category"], name="personal_term_once")
        ]
        indexes = [models.Index(fields=["digest"], condition=Q(category="full_name"), name="full_names")]


class IdentifierReport(models.Model):
    """Records that a model listed the user's identifiers in a conversation, so names need not be guessed."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="+")


class KeptCard(models.Model):
    """An experience card that came from an erased user's conversations and was not deleted."""

    erasure = models.ForeignKey(Erasure, models.CASCADE, related_name="kept_cards")
    card = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    is_withheld = models.BooleanField(default=False)  # set to pending, because it may identify the user
