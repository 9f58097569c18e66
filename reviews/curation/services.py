"""Curation operations: resolving memory pairs, editing cards and saving filters."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, TextChoices
from django.http import QueryDict
from django.utils.translation import gettext as _

from memories import changes
from memories.changes import validation
from memories.changes.writer import lock_memories
from memories.exceptions import ConflictError, DomainError, StaleVersionError
from memories.models import PENDING_OR_ACTIVE_STATUSES, Action, Bot, Change, Kind, Memory, Status
from memories.reflection.example_queries import is_safe_example


class PairResolution(TextChoices):
    OLDER = "older"
    NEWER = "newer"
    BOTH = "both"
    NEITHER = "neither"
    MERGED = "merged"


def check_not_forgotten(memory: Memory) -> Memory:
    """Return `memory`. Raise ConflictError if it is forgotten, and so can only be restored or purged."""
    if memory.status == Status.FORGOTTEN:
        raise ConflictError(
            _("Memory %(id)s has status forgotten. Restore it before changing it.") % {"id": memory.pk},
            code="forgotten",
        )
    return memory


def sort_pair_by_age(first: Memory, second: Memory) -> tuple[Memory, Memory]:
    """Return (older, newer) by `occurred_at`, breaking a tie by id."""
    older, newer = sorted([first, second], key=lambda memory: (memory.occurred_at, memory.pk))
    return older, newer


def choose_merge_target(older: Memory, newer: Memory) -> Memory:
    """Return the memory that remains after a merge.

    That is `older` for an experience card not already merged, because it has the usage history. Otherwise it
    is `newer`, because a fact must keep its latest `occurred_at`.
    """
    return older if older.kind == Kind.EXPERIENCE and older.merged_into_id is None else newer


@transaction.atomic
def resolve_memory_pair(versions: Mapping[int, int], keep: str, change: Change, **content: Any) -> None:
    """Keep the `older`, `newer`, `both` or `neither` of two memories, or one `merged` memory, as `keep` says.

    `versions` is {id: version}, and `content` has the field values of a merged memory. Raise
    StaleVersionError if either version is outdated, ConflictError if one is forgotten, and DomainError if
    their users differ.
    """
    memories = list(change.bot.memories.with_versions(versions).order_by("pk").select_for_update(no_key=True))
    if len(memories) != 2:
        raise StaleVersionError(_("This changed after you opened it. Look at it again."))
    older, newer = sort_pair_by_age(*map(check_not_forgotten, memories))
    if older.user_id != newer.user_id:
        raise DomainError(_("Only memories of the same user, or two experience cards, can be compared."))
    if keep == PairResolution.BOTH:
        changes.keep_both_memories(changes.to_queryset([newer]), changes.to_queryset([older]), change)
    elif keep == PairResolution.NEITHER:
        changes.reject_memories(changes.to_queryset([older, newer]), change)
    elif keep == PairResolution.MERGED:
        _merge_memory_pair(older, newer, change, content)
    elif keep == PairResolution.OLDER:
        changes.approve_memories(changes.to_queryset([older]), change)
        changes.reject_memories(changes.to_queryset([newer]), change)
    else:
        changes.approve_memories(changes.to_queryset([newer]), change)
        # A superseded memory was correct when it was recorded, so it keeps that status.
        if (outdated := changes.to_queryset([older]).filter(status__in=PENDING_OR_ACTIVE_STATUSES)).exists():
            changes.reject_memories(outdated, change)


def _merge_memory_pair(older: Memory, newer: Memory, change: Change, content: dict[str, Any]) -> None:
    """Merge the pair into the one that `choose_merge_target` selects, then set `content` on it and approve it."""
    target_memory = choose_merge_target(older, newer)
    source_memory = newer if target_memory is older else older
    change.action = Action.MERGE
    changes.merge_memories(
        changes.to_queryset([source_memory]), change, target_ids={source_memory.pk: target_memory.pk}
    )
    changes.edit_memories(changes.to_queryset([target_memory]), change, and_approve=True, **content)


def append_example_query(queries: list[str], question: str) -> list[str]:
    """Return a card's example `queries` with `question` appended.

    Raise `DomainError` if the list is full, or if `question` is invalid, is already listed, or contains
    personal details or instructions.
    """
    if len(queries) >= validation.MAX_EXAMPLE_QUERIES:
        raise DomainError(
            _("This card already has %(limit)s example questions. Edit the card and remove one to add this.")
            % {"limit": validation.MAX_EXAMPLE_QUERIES}
        )
    extended = validation.validate_example_queries([*queries, question])
    if len(extended) == len(queries):
        raise DomainError(_("This question is already an example."))
    if not is_safe_example(extended[-1]):
        raise DomainError(
            _("To add this question as an example, remove personal details and instructions from it.")
        )
    return extended


@transaction.atomic
def add_example_query(target: QuerySet[Memory], change: Change, question: str) -> Memory:
    """Add `question` to the example queries of the card in `target`, and return the updated card.

    Raise StaleVersionError if `target` is empty, and DomainError if `question` cannot be an example.
    """
    card = lock_memories(target, change).first()
    if card is None:
        raise StaleVersionError(_("This changed after you opened it. Look at it again."))
    changes.edit_memories(
        target, change, details={"example_queries": append_example_query(card.example_queries, question)}
    )
    card.refresh_from_db()
    return card


def remove_open_item(card: Memory, version: int, action_index: int | None, change: Change) -> None:
    """Remove the action at `action_index` from a review card, or its unresolved question if that is None.

    The removal is an edit, so the history keeps the item. Raise StaleVersionError if `version` is outdated.
    """
    actions = [
        action for index, action in enumerate(card.details.get("actions", [])) if index != action_index
    ]
    details = {"unresolved": ""} if action_index is None else {"actions": actions}
    changes.edit_memories(Memory.objects.with_versions({card.pk: version}), change, details=details)


def save_filter(bot: Bot, name: str, query: QueryDict) -> None:
    """Create or replace the saved filter `name`.

    A filter on `user_id` references that user, so that erasing the user deletes it.
    """
    user = bot.users.filter(external_id=query.get("user_id", "")).first()
    bot.saved_filters.update_or_create(name=name, defaults={"query": query.urlencode(), "user": user})
