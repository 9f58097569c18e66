"""Creates releases and computes the differences between them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import Count, F, Func, QuerySet, Sum, TextField
from django.utils import timezone
from django.utils.translation import gettext as _

from memories.exceptions import ConflictError
from memories.models import Action, Bot, Kind, Memory, Status
from memories.models.examples import exclude_generated_examples
from reviews.models import Release, ReleasedCard
from reviews.releases.checklist import ReleaseChecklist

RELEASED_CARD_FIELDS = ("text", "details", "tags", "issue_type", "expires_at")
# Generated example queries are not an operator's change, so they are left out of comparisons.
COMPARED_DETAILS = exclude_generated_examples("memory_id")
CARD_CONTENT_HASH = Func(
    *(COMPARED_DETAILS if name == "details" else name for name in RELEASED_CARD_FIELDS),
    template="md5(ROW(%(expressions)s)::text)",
    output_field=TextField(),
)

CardsByMemoryId = dict[int, ReleasedCard]


def create_release(
    bot: Bot, name: str, checklist: ReleaseChecklist, *, actor: str, despite_blockers: bool = False
) -> Release:
    """Create the release `name`, with a copy of every servable experience card.

    Raise ConflictError if `name` is taken, or (`blocked`) if `checklist` has blockers and `despite_blockers`
    is False.
    """
    if not (checklist.is_ready or despite_blockers):
        labels = ", ".join(item.label for item in checklist.blockers)
        raise ConflictError(
            _("This release is blocked: %(blockers)s.") % {"blockers": labels}, code="blocked"
        )
    blockers = {item.name: item.count for item in checklist.blockers}
    with transaction.atomic():
        try:
            release = bot.releases.create(
                name=name, actor=actor, blockers=blockers, totals=count_active_memories_by_kind(bot)
            )
        except IntegrityError:
            raise ConflictError(
                _("name must be unique: this bot already has a release with this name.")
            ) from None
        # Locked, so that a concurrent purge cannot delete a card before its copy is committed.
        cards = _snapshot_cards(_get_servable_cards(bot).select_for_update(no_key=True)).values()
        for card in cards:
            card.release = release
        ReleasedCard.objects.bulk_create(cards, batch_size=2000)
    return release


def count_active_memories_by_kind(bot: Bot) -> dict[str, int]:
    active_memories = bot.memories.filter(status=Status.ACTIVE).unexpired()
    return dict(active_memories.values_list("kind").annotate(Count("pk")))


def _get_servable_cards(bot: Bot) -> QuerySet[Any]:
    """Return the servable experience cards, annotated with `memory_id` to match `ReleasedCard` rows."""
    return Memory.objects.servable(bot).annotate(memory_id=F("pk"))


def _snapshot_cards(cards: QuerySet[Any]) -> CardsByMemoryId:
    """Return unsaved copies of `cards`, a queryset of `ReleasedCard` or from `_get_servable_cards`."""
    rows = cards.order_by("memory_id").values("memory_id", *RELEASED_CARD_FIELDS)
    return {row["memory_id"]: ReleasedCard(**row) for row in rows}


def get_released_cards(release: Release) -> CardsByMemoryId:
    """Return unsaved copies of the cards of `release`, by memory id."""
    return _snapshot_cards(release.cards.all())


def get_card_content(card: ReleasedCard | Memory) -> dict[str, Any]:
    """Return the `RELEASED_CARD_FIELDS` of `card`, by name."""
    return {name: getattr(card, name) for name in RELEASED_CARD_FIELDS}


class KindCountChange(NamedTuple):
    """The number of active memories of one kind, before and after."""

    kind: Kind
    before: int
    after: int

    @property
    def difference(self) -> int:
        """Return `after` minus `before`: the change in the number of active memories of this kind."""
        return self.after - self.before


@dataclass
class ReleaseDiff:
    """The changes since `previous_release`. The card lists may be truncated; `counts` is always exact."""

    previous_release: Release | None
    added: list[ReleasedCard]
    changed: list[tuple[ReleasedCard, ReleasedCard]]
    removed: list[ReleasedCard]
    counts: dict[str, int]  # keys: "added", "changed", "removed"
    purged_count: int  # cards of `previous_release` that have been purged since
    totals: list[KindCountChange]
    decisions: list[tuple[Action, int]]

    @property
    def has_card_changes(self) -> bool:
        """Return whether an experience card was added, changed, removed or purged since the previous release."""
        return bool(any(self.counts.values()) or self.purged_count)

    @property
    def is_truncated(self) -> bool:
        """Return whether `added`, `changed` and `removed` list fewer cards than `counts` reports."""
        return sum(self.counts.values()) > len(self.added) + len(self.changed) + len(self.removed)


def compute_release_diff(release: Release, max_cards: int | None = None) -> ReleaseDiff:
    """Return the diff from the previous release to `release`, with at most `max_cards` cards in each list."""
    return _compute_diff(
        release.bot,
        release.get_previous_release(),
        release.cards.all(),
        release.totals,
        release.created_at,
        max_cards,
    )


def compute_unreleased_diff(bot: Bot, max_cards: int | None = None) -> ReleaseDiff:
    """Return the diff from the latest release to the present, with at most `max_cards` cards in each list."""
    return _compute_diff(
        bot,
        bot.releases.order_by("pk").last(),
        _get_servable_cards(bot),
        count_active_memories_by_kind(bot),
        timezone.now(),
        max_cards,
    )


def _compute_diff(
    bot: Bot,
    previous_release: Release | None,
    new_cards: QuerySet[Any],
    new_totals: dict[str, int],
    until: datetime,
    max_cards: int | None,
) -> ReleaseDiff:
    """Return the experience cards added, changed and removed between `previous_release` and `new_cards`.

    Each list has at most `max_cards` cards. The diff also compares `new_totals`, the active memories by kind,
    and counts the decisions made from the previous release up to `until`.
    """
    old_cards = previous_release.cards.all() if previous_release else ReleasedCard.objects.none()
    old_totals = previous_release.totals if previous_release else {}
    old_hashes, new_hashes = (
        dict(cards.order_by("memory_id").values_list("memory_id", CARD_CONTENT_HASH))
        for cards in (old_cards, new_cards)
    )
    ids_by_difference = {
        "added": [pk for pk in new_hashes if pk not in old_hashes],
        "changed": [pk for pk in new_hashes if pk in old_hashes and old_hashes[pk] != new_hashes[pk]],
        "removed": [pk for pk in old_hashes if pk not in new_hashes],
    }
    added_ids, changed_ids, removed_ids = (ids[:max_cards] for ids in ids_by_difference.values())
    before = _snapshot_cards(old_cards.filter(memory_id__in=changed_ids + removed_ids))
    after = _snapshot_cards(new_cards.filter(memory_id__in=added_ids + changed_ids))
    authored_details = dict(
        new_cards.filter(memory_id__in=changed_ids).values_list("memory_id", COMPARED_DETAILS)
    )
    for pk in authored_details.keys() & before.keys() & after.keys():
        if "example_queries" not in before[pk].details:
            after[pk].details = authored_details[pk]
    decisions = bot.changes.filter(created_at__lte=until, count__gt=0).exclude(action=Action.REFLECT)
    if previous_release:
        decisions = decisions.filter(created_at__gt=previous_release.created_at)
    return ReleaseDiff(
        previous_release,
        # A card may have been purged since it was counted.
        added=[after[pk] for pk in added_ids if pk in after],
        changed=[(before[pk], after[pk]) for pk in changed_ids if pk in before and pk in after],
        removed=[before[pk] for pk in removed_ids if pk in before],
        counts={name: len(ids) for name, ids in ids_by_difference.items()},
        purged_count=max(0, old_totals.get(Kind.EXPERIENCE, 0) - len(old_hashes)),
        totals=[KindCountChange(kind, old_totals.get(kind, 0), new_totals.get(kind, 0)) for kind in Kind],
        decisions=[
            (Action(action), count)
            for action, count in decisions.values_list("action").annotate(sum=Sum("count")).order_by("-sum")
        ],
    )
