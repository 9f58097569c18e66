"""Storage of imported memories, subject to screening, consent and earlier operator decisions."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from django.db import transaction
from django.utils import timezone

from memories import changes, consent
from memories.imports.records import ImportedMemory, RecordError
from memories.models import Change, DropReason, EndUser, Flag, Import, Kind, Run, RunItem, Status
from memories.reflection import comparison, merge, validation
from memories.reflection.drafts import MemoryDraft
from memories.reflection.matcher import MemoryMatcher
from memories.text import statements

IMPORTED_CONFIDENCE = 0.7  # same as the default for an external reflection


def store_imported_memories(
    job: Import, records: list[ImportedMemory], change: Change, *, grant_consent: bool
) -> Iterator[str | RecordError]:
    """Store `records` in one transaction per user and yield a result for each, not in input order.

    A result is "memories" (stored), "known" (a duplicate), "ruled_out" (rejected, edited or removed before),
    a `DropReason` or a `RecordError`. `grant_consent` grants consent for users who have not withdrawn it and
    were not erased.
    """
    for user_id, user_records in groupby(sorted(records, key=attrgetter("user_id")), attrgetter("user_id")):
        with transaction.atomic():
            user = consent.resolve_consent(job.bot, {user_id: grant_consent})[user_id] if user_id else None
            if isinstance(user, DropReason):
                outcomes: list[str | RecordError] = [user for _record in user_records]
            else:
                outcomes = list(_store_user_memories(job, user, list(user_records), change))
        yield from outcomes


def _store_user_memories(
    job: Import, user: EndUser | None, user_records: list[ImportedMemory], change: Change
) -> Iterator[str | RecordError]:
    """Validate, deduplicate and store `user_records`, yielding a result for each. `user` is None for cards.

    A result is "memories" (stored), "known" (a duplicate), "ruled_out" (rejected, edited or removed before),
    `DropReason.ERASED` or a `RecordError`.
    """
    drafts: list[MemoryDraft] = []
    for record in user_records:
        draft = validation.screen_draft(job.bot, _make_draft(record, handle=-1 - len(drafts)))
        if consent.is_older_than_erasure(user, record.occurred_at, is_imported=True):
            yield DropReason.ERASED
        elif draft.refused:
            yield RecordError(record.location, str(RunItem.Reason(draft.refused).label))
        else:
            drafts.append(draft)
    run = Run(bot=job.bot, user=user)  # never saved; scopes the matcher to this bot and user
    comparison.select_candidates(job.bot, run.user_id, drafts)
    matcher = MemoryMatcher(run, drafts)
    for draft in drafts:
        if equivalent_memory := matcher.find_equivalent_memory(draft):
            yield "ruled_out" if equivalent_memory.status == Status.REJECTED else "known"
        elif matcher.find_blocking_decision(draft):
            yield "ruled_out"
        else:
            _create_memory(job, draft, matcher, change)
            yield "memories"


def _make_draft(record: ImportedMemory, handle: int) -> MemoryDraft:
    """Return an unverified draft for `record`, without schema validation. `handle` is its temporary id."""
    now = timezone.now()
    return MemoryDraft.model_construct(
        kind=record.kind,
        text=record.text,
        issue_type=record.issue_type,
        details=record.details,
        confidence=IMPORTED_CONFIDENCE,
        flags=[Flag.UNVERIFIED],
        occurred_at=min(record.occurred_at or now, now),
        is_undated_import=record.occurred_at is None,
        expires_at=record.expires_at,
        handle=handle,
    )


def _create_memory(job: Import, draft: MemoryDraft, matcher: MemoryMatcher, change: Change) -> None:
    """Store `draft` as a memory imported by `job` and resolve its conflicts with existing memories."""
    conflicting_memories = matcher.find_conflicting_memories(draft)[0]
    if draft.kind == Kind.IDENTITY:
        # A reflection produces one identity per user, but a file may list several compatible ones.
        conflicting_memories = [
            existing
            for existing in conflicting_memories
            if statements.is_value_change(existing.text, draft.text)
        ]
    memory = merge.store_draft(
        draft, matcher, change, has_conflicts=bool(conflicting_memories), imported_by=job
    )
    if conflicting_memories:
        changes.resolve_conflict(memory, conflicting_memories, change, is_rule_based=True)
