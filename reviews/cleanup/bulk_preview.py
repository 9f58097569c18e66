"""Bulk action previews, which store the ids and versions of the memories that the action may change."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField, Count, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from memories import changes
from memories.changes import validation
from memories.changes.card_screening import find_personal_fields
from memories.exceptions import DomainError
from memories.models import BLOCKING_FLAGS, Bot, Kind, Memory, MemoryQuerySet, Status
from reviews.cleanup import rules
from reviews.cleanup.visibility import exclude_hidden_memories, get_visible_memories
from reviews.models import BulkAction, BulkBatch, BulkVerb, ScanRule

PREVIEW_SAMPLE_SIZE = 12
BULK_BATCH_SIZE = 2500
SLOW_VERB_BATCH_SIZE = 250  # for the verbs that need more than one SQL statement
MAX_INSPECTED_MEMORIES = 2500  # for the preview's counts of copies and of cards with personal data
SLOW_VERBS = (BulkVerb.PURGE, BulkVerb.MERGE, BulkVerb.RERUN)

TargetRow = tuple[Any, ...]  # a group key, followed by one item of `BulkBatch.rows`


@transaction.atomic
def preview_bulk_action(
    bot: Bot, selected: MemoryQuerySet, verb: str, *, actor: str, options: dict[str, Any], **origin: Any
) -> BulkAction:
    """Store and return a BulkAction that lists which `selected` memories `verb` would change. Change none.

    `verb` is a BulkVerb, such as reject or purge, and `options` are its arguments. The memories of users who
    withdrew consent are ignored. `origin` sets the action's `rule` or `cleanup`. Raise DomainError for an
    invalid `verb` or `options`.
    """
    selected = selected.filter(bot=bot).reviewable().order_by()
    options = validate_bulk_options(verb, options)
    if verb == BulkVerb.RERUN:
        options["batch"] = str(uuid.uuid4())
    targets: QuerySet[Memory]
    if verb == BulkVerb.MERGE:
        rows = _get_merge_target_rows(bot, selected)
        targets = Memory.objects.filter(pk__in=[row[1] for row in rows])
    else:
        targets = _filter_affected_memories(filter_eligible_memories(bot, selected, verb), verb, options)
        rows = get_grouped_target_rows(targets, verb, "version")
    summary = _summarize_targets(targets, rows)
    summary["unaffected"] = max(0, selected.count() - len(rows))
    if rows and verb == BulkVerb.PURGE:
        summary |= _count_purged_copies(bot, rows, **options)
    elif summary["cards"] and verb == BulkVerb.APPROVE:
        cards = targets.filter(kind=Kind.EXPERIENCE).order_by("pk")[:MAX_INSPECTED_MEMORIES]
        summary["personal_data"] = len(find_personal_fields(bot, cards))
    action = BulkAction(bot=bot, verb=verb, options=options, actor=actor, summary=summary, **origin)
    return save_action_with_batches(action, rows)


def filter_eligible_memories(bot: Bot, memories: MemoryQuerySet, verb: str) -> MemoryQuerySet:
    """Return the `memories` to which the bulk action `verb` may be applied.

    Those of users who withdrew consent are excluded. Unless `verb` is a purge, so are forgotten memories and
    the review cards that rely on one.
    """
    return memories.reviewable() if verb == BulkVerb.PURGE else exclude_hidden_memories(bot, memories)


def _count_purged_copies(bot: Bot, rows: list[TargetRow], *, blank_quotes: bool) -> dict[str, Any]:
    """Count what purging the first `MAX_INSPECTED_MEMORIES` of `rows` would remove, and what it would leave.

    With `blank_quotes`, the purge includes redacting the memories' quotes in transcripts.
    """
    ids = [row[1] for row in rows[:MAX_INSPECTED_MEMORIES]]
    plan = changes.plan_purge(bot, Memory.objects.filter(pk__in=ids), blank_quotes=blank_quotes)
    # Unary plus drops the zero counts.
    return {
        "removes": +Counter(plan.counts),
        "leaves": +Counter(plan.remaining_counts),
        "removes_covers": len(ids),
    }


def validate_bulk_options(verb: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return the `options` that `verb` uses. Raise DomainError for an invalid `issue_type`."""
    if verb == BulkVerb.RETYPE:
        validation.check_issue_type(options.get("issue_type", ""))
        return {"issue_type": options["issue_type"]}
    if verb == BulkVerb.PURGE:
        return {"blank_quotes": bool(options.get("blank_quotes", True))}
    return {}


def _filter_affected_memories(selected: MemoryQuerySet, verb: str, options: dict[str, Any]) -> MemoryQuerySet:
    """Return the memories in `selected` that `verb` would change. Raise DomainError for an unsupported verb."""
    match verb:
        case BulkVerb.APPROVE:
            return selected.approvable()
        case BulkVerb.REJECT:
            return selected.rejectable()
        case BulkVerb.EXPIRE:
            return selected.unexpired()
        case BulkVerb.RETYPE:
            return selected.retypable(options["issue_type"])
        case BulkVerb.RERUN:
            return selected.rerunnable()
        case BulkVerb.PURGE:
            return selected
    raise DomainError(_("“%(verb)s” is not a bulk action.") % {"verb": verb})


def get_grouped_target_rows(targets: QuerySet[Memory], verb: str, *columns: str) -> list[TargetRow]:
    """Return sorted (group key, id, *columns) rows for `targets`.

    The key is the user for a purge or merge, and otherwise the conflict group. Changing one memory can change
    others with its key, so a group is never split between batches.
    """
    is_grouped_by_user = verb in (BulkVerb.PURGE, BulkVerb.MERGE)
    group_key = Coalesce(
        *(("user", 0) if is_grouped_by_user else ("topic", "pk")), output_field=BigIntegerField()
    )
    return sorted(targets.order_by().values_list(group_key, "pk", *columns))


def _get_merge_target_rows(bot: Bot, selected: QuerySet[Memory]) -> list[TargetRow]:
    """Return sorted (user id or 0, id, version, target id, target version) rows for the `selected` duplicates."""
    findings = bot.findings.filter(
        rule=ScanRule.DUPLICATE,
        memory__in=rules.get_memories_with_finding(bot, ScanRule.DUPLICATE).filter(
            pk__in=selected.values("pk")
        ),
    ).exclude(memory__status=Status.ACTIVE, keeper__status=Status.PENDING)
    rows = findings.filter(keeper__in=rules.get_scannable_memories(bot)).values_list(
        "memory__user", "memory", "memory__version", "keeper", "keeper__version"
    )
    return sorted((user_id or 0, *columns) for user_id, *columns in rows)


def _summarize_targets(targets: QuerySet[Memory], rows: list[TargetRow]) -> dict[str, Any]:
    """Return `BulkAction.summary`: counts over `targets`, and the ids of a sample of `rows`."""
    counts = targets.aggregate(
        users=Count("user", distinct=True),
        conversations=Count("conversation", distinct=True),
        cards=Count("pk", filter=Q(kind=Kind.EXPERIENCE)),
        active=Count("pk", filter=Q(status=Status.ACTIVE)),
        reviewed=Count("pk", filter=Q(reviewed_at__isnull=False)),
        held=Count("pk", filter=Q(flags__overlap=BLOCKING_FLAGS)),
        contested=Count("pk", filter=Q(topic__isnull=False)),
    )
    # Evenly spaced, because the first rows would all belong to one user.
    sample_rows = rows[:: max(1, len(rows) // PREVIEW_SAMPLE_SIZE)][:PREVIEW_SAMPLE_SIZE]
    return counts | {"sample": [[row[1], *row[3:4]] for row in sample_rows]}


def save_action_with_batches(action: BulkAction, rows: list[TargetRow]) -> BulkAction:
    """Save and return `action`, with its `total` set and `rows` stored as `BulkBatch` rows."""
    action.total = len(rows)
    action.save()
    batch_size = SLOW_VERB_BATCH_SIZE if action.verb in SLOW_VERBS else BULK_BATCH_SIZE
    BulkBatch.objects.bulk_create(
        (BulkBatch(action=action, rows=batch) for batch in _split_into_batches(rows, batch_size)),
        batch_size=20,
    )
    return action


def _split_into_batches(rows: Iterable[TargetRow], batch_size: int) -> Iterator[list[TargetRow]]:
    """Yield batches of about `batch_size` sorted `rows`, without their group key and never splitting a group."""
    batch: list[TargetRow] = []
    for _group_key, group_rows in groupby(rows, key=lambda row: row[0]):
        batch += (row[1:] for row in group_rows)
        if len(batch) >= batch_size:
            yield batch
            batch = []
    if batch:
        yield batch


def get_preview_sample(action: BulkAction) -> list[tuple[Memory, Memory | None]]:
    """Return (memory, merge target or None) for the sampled memories of `action` that are still visible."""
    sample_ids = action.summary.get("sample", [])
    memories = (
        get_visible_memories(action.bot)
        .select_related("user")
        .in_bulk([pk for ids in sample_ids for pk in ids])
    )
    return [
        (memories[pk], memories.get(target_ids[0]) if target_ids else None)
        for pk, *target_ids in sample_ids
        if pk in memories
    ]
