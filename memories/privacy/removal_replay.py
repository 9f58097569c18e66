"""Applies to a restored backup the removals that another installation made after the backup was written."""

from collections import Counter

from django.db import connection, transaction
from django.db.models import Max

from memories import changes, consent
from memories.capture.exclusion import remove_conversation_content
from memories.changes.redaction import redact_refetched_texts
from memories.models import (
    Action,
    Bot,
    Change,
    Consent,
    ConsentEvent,
    DropReason,
    EndUser,
    Erasure,
    ExcludedConversation,
    RefusedTurn,
    Status,
    Tombstone,
)
from memories.privacy.erasure import erase_user
from memories.privacy.removal_records import BotRemovals, MemoryRecord, RefusalRecord

RESTORE_ACTOR = "restore"


@transaction.atomic
def replay_removals(bot: Bot, removals: BotRemovals) -> Counter[str]:
    """Apply to `bot`, restored from a backup, the `removals` that the backup lacks; return counts by type.

    `removals` are erasures, purged or forgotten memories, consent withdrawals and excluded conversations. The
    function is idempotent.
    """
    _reserve_memory_ids(removals)
    return Counter(
        {
            "erasures": _replay_erasures(bot, removals),
            "purged or forgotten memories": _replay_memory_removals(bot, removals),
            "withdrawals": _replay_withdrawals(bot, removals),
            "excluded conversations": _replay_exclusions(bot, removals),
        }
    )


def _reserve_memory_ids(removals: BotRemovals) -> None:
    """Advance the memory id sequence past `removals`, because `Tombstone.memory_id` is unique."""
    if removals.memories:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT setval(name, greatest(%s, nextval(name))) "
                "FROM pg_get_serial_sequence('memories_memory', 'id') AS name",
                [max(record.memory_id for record in removals.memories)],
            )


def _replay_erasures(bot: Bot, removals: BotRemovals) -> int:
    """Repeat the erasures in `removals` that `bot` has no receipt for, and return their count.

    Each receipt is stored with its original time, even if the user is not in the backup.
    """
    applied = set(bot.erasures.values_list("digest", "created_at"))
    missing = [record for record in removals.erasures if (record.digest, record.created_at) not in applied]
    if not missing:
        return 0
    digests = {record.digest for record in missing}
    user_ids = {
        digest: user_id
        for user_id in bot.users.values_list("external_id", flat=True).iterator()
        if (digest := bot.compute_digest("user", user_id)) in digests
    }
    for record in missing:
        if (user_id := user_ids.pop(record.digest, None)) is not None:
            receipt = erase_user(bot, user_id, actor=record.actor)
            bot.erasures.filter(pk=receipt.pk).update(created_at=record.created_at)
        else:
            Erasure.objects.create(bot=bot, **record._asdict())
    return len(missing)


def _replay_withdrawals(bot: Bot, removals: BotRemovals) -> int:
    """Repeat the consent withdrawals that the backup predates, and return their count.

    Consent that was granted again is restored, so that only the transcripts and servings are dropped.
    """
    events = ConsentEvent.objects.filter(user__bot=bot, consent=Consent.WITHDRAWN)
    latest_times = dict(events.values_list("user__external_id").annotate(Max("created_at")))
    missing = [
        record
        for record in removals.withdrawals
        if record.user_id not in latest_times or latest_times[record.user_id] < record.created_at
    ]
    for record in missing:
        consent.set_consent(bot, record.user_id, allow_review=False, actor=record.actor)
        if record.is_regranted:
            consent.set_consent(bot, record.user_id, allow_review=True, actor=RESTORE_ACTOR)
    return len(missing)


def _replay_exclusions(bot: Bot, removals: BotRemovals) -> int:
    """Store the refused turns and conversation exclusions in `removals` that `bot` lacks.

    Drop the transcripts of newly excluded conversations, and purge the memories that only they support.
    Return the number of exclusions stored, not counting those caused by an erasure.
    """
    refusals = set(RefusedTurn.objects.filter(bot=bot).values_list(*RefusalRecord._fields))
    RefusedTurn.objects.bulk_create(
        (RefusedTurn(bot=bot, **record._asdict()) for record in removals.refusals if record not in refusals),
        batch_size=1000,
    )
    reasons = dict(ExcludedConversation.objects.filter(bot=bot).values_list("digest", "reason"))
    missing = [
        record
        for record in removals.exclusions
        if reasons.get(record.digest) not in (record.reason, DropReason.ERASED)
    ]
    ExcludedConversation.objects.bulk_create(
        (ExcludedConversation(bot=bot, **record._asdict()) for record in missing),
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["bot", "digest"],
        update_fields=["reason"],
    )
    # An earlier exclusion has already been applied, and its conversation may have been reopened since.
    new_digests = [record.digest for record in missing if record.reason == DropReason.NO_CONSENT]
    new_digests += (record.digest for record in missing if record.digest not in reasons)
    for conversation in bot.conversations.filter(digest__in=new_digests):
        remove_conversation_content(conversation, actor=RESTORE_ACTOR)
    return sum(record.reason != DropReason.ERASED for record in missing)


def _replay_memory_removals(bot: Bot, removals: BotRemovals) -> int:
    """Purge or forget the memories in `removals` unless that is already done, and return their count.

    A memory that is not in the backup gets only a tombstone.
    """
    purged_ids = set(bot.tombstones.values_list("memory_id", flat=True))
    records = [record for record in removals.memories if record.memory_id not in purged_ids]
    memories = bot.memories.select_related("user").in_bulk([record.memory_id for record in records])
    purge_records, forget_records, later_records = [], [], []
    for record in records:
        memory = memories.get(record.memory_id)
        if memory is None:
            later_records.append(record)
        elif (memory.kind, memory.user and memory.user.external_id) != (record.kind, record.user_id):
            continue  # the installations diverged after an earlier restore, and reused the id
        elif record.is_purged:
            purge_records.append(record)
        elif memory.status != Status.FORGOTTEN:
            forget_records.append(record)
    for record in forget_records:
        # An earlier iteration may have forgotten it as a copy.
        if (target := bot.memories.filter(pk=record.memory_id).unforgotten()).exists():
            changes.forget_memories(
                target, Change(bot=bot, actor=RESTORE_ACTOR), requested_at=record.forgotten_at
            )
    if purge_ids := [record.memory_id for record in purge_records]:
        changes.purge_memories(bot.memories.filter(pk__in=purge_ids), Change(bot=bot, actor=RESTORE_ACTOR))
        _complete_tombstones(bot, purge_records)
    if later_records:
        _store_later_tombstones(bot, later_records, removals.conversation_digests)
    return len(purge_ids) + len(forget_records) + len(later_records)


def _complete_tombstones(bot: Bot, records: list[MemoryRecord]) -> None:
    """Copy the text hashes and `forgotten_at` of each of `records` to its existing tombstone.

    The memory may have been reworded or forgotten after the backup was made.
    """
    tombstones = bot.tombstones.in_bulk([record.memory_id for record in records], field_name="memory_id")
    for record in records:
        tombstone = tombstones[record.memory_id]
        tombstone.text_keys = list(dict.fromkeys([*tombstone.text_keys, *record.text_keys]))
        tombstone.forgotten_at = record.forgotten_at
    Tombstone.objects.bulk_update(tombstones.values(), ["text_keys", "forgotten_at"], batch_size=1000)


def _store_later_tombstones(bot: Bot, records: list[MemoryRecord], digests: dict[int, int]) -> None:
    """Store tombstones for `records`, the removed memories that were created after the backup.

    Also redact their quotes, which the backup may hold in unreflected messages. `digests` maps the
    conversation ids in `records` to conversation digests, which a restore does not change.
    """
    user_ids = {record.user_id for record in records if record.user_id is not None}
    user_pks = dict(bot.users.filter(external_id__in=user_ids).values_list("external_id", "pk"))
    # A user whom the backup predates is created without consent, so that an import cannot relearn the memory.
    for user_id in user_ids - user_pks.keys():
        erasures = bot.erasures.filter(digest=bot.compute_digest("user", user_id))
        if erasures.exists():  # only the consent call can have recreated this user in the other installation
            user = consent.set_consent(bot, user_id, allow_review=False, actor=RESTORE_ACTOR)
        else:
            user = EndUser.objects.create(bot=bot, external_id=user_id)
        user_pks[user_id] = user.pk
    conversations = {row.digest: row for row in bot.conversations.filter(digest__in=digests.values())}
    change = Change.objects.create(bot=bot, action=Action.PURGE, actor=RESTORE_ACTOR, count=len(records))
    tombstones = Tombstone.objects.bulk_create(
        Tombstone(
            change=change,
            bot=bot,
            user_id=user_pks.get(record.user_id or ""),
            memory_id=record.memory_id,
            kind=record.kind,
            text_keys=record.text_keys,
            sources=[
                [conversations[digests[conversation_id]].pk, *location]
                for conversation_id, *location in record.sources
                if digests.get(conversation_id) in conversations
            ],
            forgotten_at=record.forgotten_at,
        )
        for record in records
    )
    source_ids = {source[0] for tombstone in tombstones for source in tombstone.sources}
    for conversation in conversations.values():
        if conversation.pk in source_ids:
            texts = dict(conversation.messages.values_list("position", "content"))
            for position, text in redact_refetched_texts(conversation, texts).items():
                conversation.messages.filter(position=position).exclude(content="").update(content=text)
