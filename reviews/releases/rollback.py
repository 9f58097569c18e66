"""Restores the experience cards of a release, except purged ones and wordings with personal data."""

import hashlib
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import changes
from memories.changes.card_screening import find_personal_fields
from memories.changes.card_sources import get_wording
from memories.changes.validation import DETAIL_KEYS_BY_KIND
from memories.changes.writer import lock_memories
from memories.exceptions import DomainError, PersonalDataError, StaleVersionError
from memories.models import Action, Change, Flag, Kind, Memory
from memories.models.examples import exclude_generated_examples
from reviews.models import Release, ReleasedCard
from reviews.releases.services import get_card_content, get_released_cards


@dataclass
class RollbackPlan:
    """The cards that a rollback changes. The tuples pair a card with its copy in the release."""

    restored: list[tuple[Memory, ReleasedCard]]  # in the release, and not servable now
    reworded: list[tuple[Memory, ReleasedCard]]  # servable, but edited since the release
    retired: list[Memory]  # servable, and not in the release
    skipped: list[Memory]  # would be restored or reworded, but the copy holds personal data
    purged_count: int

    @property
    def memories(self) -> list[Memory]:
        """Return every card that the rollback restores, rewords or rejects."""
        return [*(memory for memory, _copy in self.restored + self.reworded), *self.retired]

    @property
    def fingerprint(self) -> str:
        """Return a hash of the planned ids and versions, which detects changes made after a preview."""
        versions = sorted((memory.pk, memory.version) for memory in self.memories)
        return hashlib.sha256(str(versions).encode()).hexdigest()[:16]


def plan_rollback(release: Release) -> RollbackPlan:
    """Return the changes that would make the servable cards equal those of `release`. Writes nothing."""
    copies, now = get_released_cards(release), timezone.now()
    purged_count = max(0, release.totals.get(Kind.EXPERIENCE, 0) - len(copies))
    servable_cards = Memory.objects.servable(release.bot).order_by("pk").in_bulk()
    # A copy whose `expires_at` has passed is not restored.
    expected_cards = {
        pk: copy for pk, copy in copies.items() if not (copy.expires_at and copy.expires_at <= now)
    }
    missing_cards = release.bot.memories.filter(
        pk__in=expected_cards.keys() - servable_cards.keys()
    ).order_by("pk")
    _copy_generated_examples(release, expected_cards)
    reworded_cards = [
        memory
        for pk, memory in servable_cards.items()
        if pk in expected_cards and get_card_content(memory) != get_card_content(expected_cards[pk])
    ]
    changed_cards = [*missing_cards, *reworded_cards]
    wordings = {memory.pk: get_wording(expected_cards[memory.pk]) for memory in changed_cards}
    skipped_ids = find_personal_fields(release.bot, changed_cards, wordings).keys() | {
        memory.pk
        for memory in missing_cards
        if Flag.PERSONAL_DATA in memory.flags  # awaits its own review
    }
    return RollbackPlan(
        restored=[(card, expected_cards[card.pk]) for card in missing_cards if card.pk not in skipped_ids],
        reworded=[(card, expected_cards[card.pk]) for card in reworded_cards if card.pk not in skipped_ids],
        skipped=[card for card in changed_cards if card.pk in skipped_ids],
        retired=[memory for pk, memory in servable_cards.items() if pk not in expected_cards],
        purged_count=purged_count,
    )


def _copy_generated_examples(release: Release, copies: dict[int, ReleasedCard]) -> None:
    """Add each card's generated example queries to its entry in `copies`, so that a rollback keeps them.

    `copies` maps memory ids to unsaved cards of `release`. An entry that has example queries is unchanged.
    """
    cards = release.bot.memories.filter(released_as__release=release, details__has_key="example_queries")
    for pk, details, authored_details in cards.values_list("pk", "details", exclude_generated_examples()):
        if pk in copies and "example_queries" not in authored_details:
            copies[pk].details.setdefault("example_queries", details["example_queries"])


@transaction.atomic
def roll_back_to_release(release: Release, change: Change, fingerprint: str) -> RollbackPlan:
    """Apply the rollback plan as the one undoable `change`, and return it.

    Other pending cards and personal memories are unaffected. Raise StaleVersionError if `fingerprint` is not
    the current plan's, and DomainError if the plan is empty.
    """
    list(lock_memories(release.bot.memories.cards(), change).values_list("pk"))
    plan = plan_rollback(release)
    if plan.fingerprint != fingerprint:
        raise StaleVersionError(
            _("The fingerprint is outdated: the cards changed after the preview. Preview the rollback again.")
        )
    if plan.skipped and not plan.memories:
        raise DomainError(
            _("Nothing was rolled back: the only cards that differ hold personal data in this release."),
            code=PersonalDataError.code,
        )
    if not plan.memories:
        raise DomainError(_("Nothing to roll back: the active cards already match this release."))
    change.action = Action.REVERT
    for memory, copy in plan.restored + plan.reworded:
        if get_card_content(memory) != get_card_content(copy):
            fields = get_card_content(copy) | {
                "details": dict.fromkeys(DETAIL_KEYS_BY_KIND[Kind.EXPERIENCE], "") | copy.details
            }
            changes.edit_memories(Memory.objects.filter(pk=memory.pk), change, **fields)
    if plan.restored:
        changes.approve_memories(
            Memory.objects.filter(pk__in=[memory.pk for memory, _copy in plan.restored]), change
        )
    # Rejecting a card reactivates the one that it superseded, which may not be in the release either.
    while retired := plan_rollback(release).retired:
        changes.reject_memories(Memory.objects.filter(pk__in=[memory.pk for memory in retired]), change)
    change.count = len(plan.memories)
    change.save(update_fields=["count"])
    return plan
