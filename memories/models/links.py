"""The provenance links between memories, and the rule by which they withhold a review card."""

from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Exists, F, OuterRef, Q, Subquery
from django.db.models.lookups import IsNull
from django.utils import timezone

from memories.models.choices import CardLine, Exposure, Status


class CardFactLink(models.Model):
    """Records that a review card was written with access to a fact, and which of its lines rely on the fact."""

    card = models.ForeignKey("memories.Memory", models.CASCADE, related_name="repeats", db_index=False)
    fact = models.ForeignKey("memories.Memory", models.CASCADE, related_name="repeated_in")
    exposure = models.SmallIntegerField(choices=Exposure, default=Exposure.POSSIBLE)
    lines = ArrayField(models.TextField(choices=CardLine), default=list)
    # Whether the card's author declared `lines`. If not, any other line may also rely on the fact.
    is_declared = models.BooleanField(default=False)
    # The `text_key` of the wording that the card relies on. Null for a wording from before an edit.
    fact_text_key = models.BigIntegerField(null=True)

    class Meta:
        db_table = "memories_repeat"
        constraints = [models.UniqueConstraint(fields=["card", "fact"], name="repeat_once")]


class FactDerivation(models.Model):
    """Records that the wording of `fact` carries forward content of the earlier fact `source`."""

    fact = models.ForeignKey("memories.Memory", models.CASCADE, related_name="+", db_index=False)
    source = models.ForeignKey("memories.Memory", models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["fact", "source"], name="derivation_once")]


def build_withholding_link_filter() -> Q:
    """Return a filter for the `CardFactLink` rows that prevent their review card from being served.

    It is evaluated at query time, so undoing the change to the fact restores the card. Approving the card
    after that change overrides it, unless the fact is forgotten.
    """
    has_lines = ~Q(lines=[])
    may_rely = has_lines | Q(is_declared=False)
    has_served_line = Q(lines__overlap=[CardLine.CONCLUSION.value, CardLine.UNRESOLVED.value]) | (
        Q(lines__contains=[CardLine.SUMMARY.value]) & ~Q(card__details__has_key=CardLine.CONCLUSION.value)
    )
    is_reworded = Q(fact__edited=True) & (
        Q(fact_text_key=None)
        | Q(fact_text_key__lt=F("fact__text_key"))
        | Q(fact_text_key__gt=F("fact__text_key"))
    )
    # A merged duplicate still holds, and its merge target inherits its links. A card that was written after a
    # fact of another conversation was superseded describes that change.
    is_superseded = Q(fact__status=Status.SUPERSEDED, fact__merged_into=None) & (
        Q(exposure=Exposure.STATED) | Q(card__created_at__lt=F("fact__decided_at"))
    )
    # A card that was written at or after the expiry, as in the chat that closes a follow-up, describes it.
    has_expired_since = Q(fact__expires_at__lte=timezone.now()) & (
        Q(card__occurred_at__lt=F("fact__expires_at")) | Q(lines__contains=[CardLine.UNRESOLVED.value])
    )
    is_withdrawn = (
        ((Q(fact__status=Status.REJECTED) | is_reworded) & may_rely)
        | (Q(fact__status=Status.PENDING) & has_lines)
        | ((is_superseded | has_expired_since) & has_served_line)
    )
    is_undecided = (
        Q(card__reviewed_at=None)
        | Q(card__reviewed_at__lt=F("fact__decided_at"))
        | Q(_build_undone_since_approval_condition())
    )
    is_forgotten = Q(fact__status=Status.FORGOTTEN) & (may_rely | Q(exposure=Exposure.STATED))
    return is_forgotten | (is_withdrawn & is_undecided)


def _build_undone_since_approval_condition() -> Exists:
    """Return a `CardFactLink` condition: an undo or revert changed the fact after the card was approved.

    Only deactivating or rewording the fact counts. Both actions restore the fact's earlier `decided_at`, so
    that column alone cannot show that they followed the approval.
    """
    revisions = apps.get_model("memories", "Revision").objects  # importing it would be circular
    is_inactive = Q(after__has_key="status") & ~Q(after__status=Status.ACTIVE.value)
    return Exists(
        revisions.filter(
            is_inactive | Q(after__has_key="text_key"),
            memory=OuterRef("fact"),
            change__action__in=["undo", "revert"],
            change__created_at__gt=OuterRef("card__reviewed_at"),
        )
    )


def build_withholding_links_subquery() -> models.QuerySet[CardFactLink]:
    """Return the links that prevent the outer query's review card from being served."""
    return CardFactLink.objects.filter(build_withholding_link_filter(), card=OuterRef("pk"))


def build_withdrawn_fact_condition() -> Q:
    """Return a condition for review cards withheld because a linked fact was removed, changed or expired."""
    # A scalar subquery, because PostgreSQL may evaluate an EXISTS under OR or CASE by hashing every link.
    return Q(IsNull(Subquery(build_withholding_links_subquery().values("pk")[:1]), False))
