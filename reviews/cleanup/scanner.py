"""Full and incremental scans, which apply the scan rules to a bot's memories and store the findings."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import timedelta
from itertools import batched
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from memories.changes.card_screening import find_personal_fields
from memories.db.planner import override_planner_settings
from memories.jobs import TaskName, defer_job
from memories.models import Bot, Feedback, Memory, MemoryQuerySet, Message, Revision, Serving, Status
from memories.models.memories import as_boolean
from reviews.cleanup import duplicates, rules
from reviews.cleanup.blocked_topics import scan as topic_scan
from reviews.cleanup.revisions import get_latest_revision_id
from reviews.cleanup.visibility import exclude_hidden_memories
from reviews.models import Finding, Scan, ScanRule

SCAN_BATCH_SIZE = 2000
USER_BATCH_SIZE = 200
MAX_INCREMENTAL_SCAN_MEMORIES = 5000  # more would take too long within a request, and need a full scan
MIN_DISLIKE_COUNT = 3
MIN_DISLIKE_PERCENT = 30
# `Message.created_at` comes from the client's clock, `Serving.first_served_at` from the server's.
MAX_CLIENT_CLOCK_SKEW = timedelta(minutes=1)


class FindingDiff(NamedTuple):
    """The stored findings to delete and the unsaved findings to insert."""

    outdated: list[Finding]
    added: list[Finding]


@transaction.atomic
def start_scan(bot: Bot, *, in_background: bool = True) -> Scan:
    """Return the unfinished scan of all memories of `bot` against the cleanup rules, creating it if needed.

    `in_background` queues its job, and starts the blocked-topic scan.
    """
    scan, _is_new = bot.scans.get_or_create(
        finished_at=None,
        defaults={
            "total": rules.get_scannable_memories(bot).count(),
            "screened_revision": get_latest_revision_id(),
        },
    )
    if in_background:
        # Also for an existing scan, which has no job if it belongs to an interrupted command.
        defer_job(TaskName.SCAN, {"scan_id": scan.pk}, lock=f"scan:{bot.pk}")
        topic_scan.start_topic_scan(bot)
    return scan


def scan_bot_synchronously(bot: Bot) -> None:
    """Run a full scan of `bot` in this process, then an incremental scan. Waits for the blocked-topic scan."""
    topic_scan.scan_topics_synchronously(bot)
    # The first iteration may resume an old, interrupted scan that is outdated as soon as it finishes.
    for _ in range(2):
        run_scan(start_scan(bot, in_background=False).pk)
        if scan_changed_memories(bot):
            return


def run_scan(scan_id: int) -> None:
    """Check the scan's remaining memories against the cleanup rules, committing the matches of each batch."""
    while scan_next_batch(scan_id):
        pass


def get_latest_finished_scan(bot: Bot) -> Scan | None:
    return bot.scans.exclude(finished_at=None).order_by("pk").last()


def scan_changed_memories(bot: Bot, last_revision_id: int | None = None) -> bool:
    """Store the findings of the memories revised since the last scan, up to `last_revision_id` if given.

    Return False and store nothing if `bot` needs a full scan: none has finished, or more than
    `MAX_INCREMENTAL_SCAN_MEMORIES` memories changed. `findings.load_findings` is the read-only equivalent.
    """
    scan = get_latest_finished_scan(bot)
    if scan is None:
        return False
    if last_revision_id is None:
        last_revision_id = get_latest_revision_id()
    memory_ids = find_changed_memory_ids(bot, scan, last_revision_id)
    if memory_ids is None:
        return False
    if last_revision_id > scan.screened_revision:
        with transaction.atomic():
            Scan.objects.filter(pk=scan.pk).update(screened_revision=last_revision_id)
            _store_rule_findings(bot, memory_ids)
    return True


def find_changed_memory_ids(bot: Bot, scan: Scan, last_revision_id: int) -> list[int] | None:
    """Return the ids of the scannable memories with a revision after `scan`, up to `last_revision_id`.

    Return None if there are more than `MAX_INCREMENTAL_SCAN_MEMORIES`.
    """
    revisions = Revision.objects.filter(pk__gt=scan.screened_revision, pk__lte=last_revision_id)
    # Avoids one look-up for each memory of a bulk rejection. A restored memory has a later revision.
    revised_ids = revisions.exclude(after__contains={"status": Status.REJECTED}).values("memory")
    with override_planner_settings("enable_mergejoin = off"):
        memory_ids = list(
            rules.get_scannable_memories(bot)
            .filter(pk__in=revised_ids)
            .values_list("pk", flat=True)[: MAX_INCREMENTAL_SCAN_MEMORIES + 1]
        )
    return memory_ids if len(memory_ids) <= MAX_INCREMENTAL_SCAN_MEMORIES else None


@transaction.atomic
def scan_next_batch(scan_id: int) -> bool:
    """Scan one batch and commit its findings with the new cursor. Return False if the scan had finished."""
    scan = Scan.objects.select_for_update().filter(pk=scan_id, finished_at=None).first()
    if scan is None:
        return False
    cursor = SCAN_STEPS[scan.step](scan)
    scan.step, scan.cursor = (scan.step, cursor) if cursor else (scan.step + 1, 0)
    if scan.step == len(SCAN_STEPS):
        scan.finished_at = timezone.now()
        scan.bot.scans.exclude(pk=scan.pk).delete()
    scan.save()
    return True


def _scan_user_batch(scan: Scan) -> int | None:
    """Store the cleanup rule matches and duplicates for the next `USER_BATCH_SIZE` users after `scan.cursor`.

    Add their memory count to `scan.done`. Return the last user id, or None if no user is left.
    """
    users = scan.bot.users.filter(pk__gt=scan.cursor).order_by("pk")
    user_ids = list(users.values_list("pk", flat=True)[:USER_BATCH_SIZE])
    user_memories = rules.get_scannable_memories(scan.bot).filter(user__in=user_ids)
    _store_duplicate_findings(scan.bot, user_memories)
    memory_ids = list(user_memories.values_list("pk", flat=True))
    _store_rule_findings(scan.bot, memory_ids)
    scan.done += len(memory_ids)
    return user_ids[-1] if user_ids else None


def _scan_card_batch(scan: Scan) -> int | None:
    """Store the cleanup rule matches for the next `SCAN_BATCH_SIZE` experience cards after `scan.cursor`.

    Add their count to `scan.done`. Return the last card id, or None if no card is left.
    """
    cards = rules.get_scannable_memories(scan.bot).cards().filter(pk__gt=scan.cursor).order_by("pk")
    card_ids = list(cards.values_list("pk", flat=True)[:SCAN_BATCH_SIZE])
    _store_rule_findings(scan.bot, card_ids)
    _store_dislike_findings(scan.bot, card_ids)
    scan.done += len(card_ids)
    return card_ids[-1] if card_ids else None


def _scan_card_duplicates(scan: Scan) -> None:
    """Store the `duplicate` findings among all the bot's experience cards, in one batch."""
    _store_duplicate_findings(scan.bot, rules.get_scannable_memories(scan.bot).cards())


# Indexed by `Scan.step`. A step returns its next cursor, or None when it is complete.
SCAN_STEPS: list[Callable[[Scan], int | None]] = [_scan_user_batch, _scan_card_batch, _scan_card_duplicates]


def diff_rule_findings(bot: Bot, memory_ids: list[int]) -> Iterator[FindingDiff]:
    """Yield, for each batch of `memory_ids`, the findings to add and to delete. Writes nothing.

    It evaluates the rules that examine one memory at a time: `TEXT_RULES` and `get_column_rules`.
    """
    conditions = rules.get_column_rules(bot)
    for batch_ids in batched(memory_ids, SCAN_BATCH_SIZE, strict=False):
        memories = Memory.objects.filter(pk__in=batch_ids)
        annotated_memories = memories.only(
            "kind", "text", "details", "tags", "flags", "reviewed_at", "bot"
        ).annotate(
            content_hash=rules.CONTENT_HASH,
            **{f"is_{rule}": as_boolean(condition) for rule, condition in conditions.items()},
        )
        # Names and quotes are recognised by a card's links. A pending card is checked when it is approved.
        active_cards = memories.cards().filter(status=Status.ACTIVE).select_related("conversation", "run")
        personal_fields = find_personal_fields(bot, active_cards)
        findings = []
        for memory in annotated_memories:
            memory.bot = bot
            matched_rules = rules.match_text_rules(memory) | {
                rule for rule in conditions if getattr(memory, f"is_{rule}")
            }
            if memory.pk in personal_fields:
                matched_rules.add(ScanRule.PERSONAL_DATA)
            findings += [
                Finding(bot=bot, memory_id=memory.pk, rule=rule, wording=memory.content_hash)
                for rule in matched_rules
            ]
        yield _diff_findings(memories, [*rules.TEXT_RULES, *conditions], findings)


def _store_rule_findings(bot: Bot, memory_ids: list[int]) -> None:
    """Replace the stored findings of the text and column rules on `memory_ids`."""
    for diff in diff_rule_findings(bot, memory_ids):
        _apply_finding_diff(diff)


def _store_duplicate_findings(bot: Bot, memories: QuerySet[Memory]) -> None:
    """Replace the stored `duplicate` findings on `memories`, which are compared only with each other."""
    pairs = {pair.duplicate_id: pair for pair in duplicates.find_duplicate_pairs(memories)}
    findings = [
        Finding(
            bot=bot,
            memory_id=pk,
            rule=ScanRule.DUPLICATE,
            wording=content_hash,
            keeper_id=pairs[pk].merge_target_id,
            percent=pairs[pk].percent,
        )
        for pk, content_hash in _get_content_hashes(pairs)
    ]
    _apply_finding_diff(_diff_findings(memories, [ScanRule.DUPLICATE], findings))


def make_later_dislike_condition(bot: Bot) -> Exists:
    """Return a condition on `Serving`: its conversation has a disliked reply after `first_served_at`."""
    return Exists(
        Message.objects.filter(
            conversation__bot=bot,
            conversation__digest=OuterRef("conversation_digest"),
            feedback=Feedback.BAD,
            created_at__gte=OuterRef("first_served_at") - MAX_CLIENT_CLOCK_SKEW,
        )
    )


def _store_dislike_findings(bot: Bot, card_ids: list[int]) -> None:
    """Recompute the `disliked` findings of `card_ids`, which flag cards often followed by a disliked reply.

    The thresholds are `MIN_DISLIKE_COUNT` and `MIN_DISLIKE_PERCENT` of the conversations served the card.
    """
    servings = Serving.objects.filter(memory__in=card_ids, conversation_digest__isnull=False)
    dislike_rows = (
        servings.filter(make_later_dislike_condition(bot)).values_list("memory").annotate(count=Count("pk"))
    )
    dislike_counts = dict(dislike_rows.filter(count__gte=MIN_DISLIKE_COUNT))
    serving_counts = servings.filter(memory__in=dislike_counts).values_list("memory").annotate(Count("pk"))
    percents = {pk: 100 * dislike_counts[pk] // serving_count for pk, serving_count in serving_counts}
    findings = [
        Finding(bot=bot, memory_id=pk, rule=ScanRule.DISLIKED, wording=content_hash, percent=percents[pk])
        for pk, content_hash in _get_content_hashes(percents)
        if percents[pk] >= MIN_DISLIKE_PERCENT
    ]
    _apply_finding_diff(_diff_findings(Memory.objects.filter(pk__in=card_ids), [ScanRule.DISLIKED], findings))


def _get_content_hashes(memory_ids: Iterable[int]) -> Iterable[tuple[int, int]]:
    """Return an (id, `CONTENT_HASH`) pair for each memory."""
    return Memory.objects.filter(pk__in=list(memory_ids)).values_list("pk", rules.CONTENT_HASH)


def _diff_findings(
    memories: QuerySet[Memory], rule_names: Collection[str], findings: list[Finding]
) -> FindingDiff:
    """Return the diff that makes `findings` the stored findings of `rule_names` on `memories`.

    A dismissed finding is kept unless its rule matches again with a different content hash.
    """
    added = {(finding.memory_id, finding.rule): finding for finding in findings}
    outdated = []
    for stored in Finding.objects.filter(memory__in=memories.values("pk"), rule__in=rule_names):
        detected = added.get((stored.memory_id, stored.rule))
        if detected is None:
            outdated += [] if stored.dismissed_at else [stored]
        elif detected.wording == stored.wording and (
            stored.dismissed_at
            or (stored.keeper_id, stored.percent) == (detected.keeper_id, detected.percent)
        ):
            del added[stored.memory_id, stored.rule]
        else:
            outdated.append(stored)
    return FindingDiff(outdated, list(added.values()))


def _apply_finding_diff(diff: FindingDiff) -> None:
    """Delete the outdated findings of `diff`, and insert the added ones."""
    Finding.objects.filter(pk__in=[finding.pk for finding in diff.outdated]).delete()
    Finding.objects.bulk_create(diff.added, batch_size=SCAN_BATCH_SIZE, ignore_conflicts=True)


def dismiss_findings(bot: Bot, rule: str, memories: MemoryQuerySet, *, restore: bool = False) -> int:
    """Mark the stored matches of the cleanup rule `rule` on `memories` as dismissed, or reopen them if `restore`.

    Return the number changed.
    """
    if not restore:
        scan_changed_memories(bot)  # lists also show findings that are not stored yet
    visible_ids = exclude_hidden_memories(bot, memories).values("pk")
    findings = bot.findings.filter(dismissed_at__isnull=not restore, rule=rule, memory__in=visible_ids)
    return findings.update(dismissed_at=None if restore else timezone.now())
