"""Keeps a "must not" recall check working after its text is purged, by replacing the text with a keyed hash."""

from django.db.models import QuerySet

from memories.models import Bot, Memory
from memories.text.normalization import make_comparison_key
from reviews.models import RecallCheck

DIGEST_PURPOSE = "phrase"
MIN_COPIED_TEXT_BYTES = 8  # in UTF-8; a shorter text is part of other phrases by chance


def find_affected_checks(bot: Bot, memories: QuerySet[Memory]) -> tuple[list[RecallCheck], list[RecallCheck]]:
    """Return (checks to delete, checks to update) for the recall checks affected by purging `memories`.

    A check is affected if it references one of `memories`, or its phrase copies the text of one that it could
    recall. The checks to update are must-not-recall checks, returned unsaved with a hash in place of the
    text.
    """
    checks = list(bot.recall_checks.filter(phrase_digest=None).select_related("memory"))
    if not checks:
        return [], []
    rows = list(memories.values_list("pk", "user", "text"))
    purged_ids = {pk for pk, _user_id, _text in rows}
    purged_keys = [(user_id, make_comparison_key(text)) for _pk, user_id, text in rows]
    deleted_checks, hashed_checks = [], []
    for check in checks:
        memory = check.memory
        key = make_comparison_key(memory.details.get("conclusion") or memory.text if memory else check.phrase)
        if not (
            memory.pk in purged_ids if memory else any(_is_copy(check, key, *row) for row in purged_keys)
        ):
            continue
        if check.must or not key:
            deleted_checks.append(check)
        else:
            check.memory, check.phrase = None, ""
            check.phrase_digest, check.phrase_length = bot.compute_digest(DIGEST_PURPOSE, key), len(key)
            hashed_checks.append(check)
    return deleted_checks, hashed_checks


def _is_copy(check: RecallCheck, phrase_key: str, owner_id: int | None, text_key: str) -> bool:
    """Return whether the normalised phrase `phrase_key` of `check` copies the normalised memory text `text_key`.

    A must-recall check needs equal keys and the memory's user, `owner_id` (None for an experience card). A
    must-not-recall check that could recall the memory also matches if the phrase contains a text of at least
    `MIN_COPIED_TEXT_BYTES`, or if the check is the owner's and the text contains the phrase.
    """
    is_owner = owner_id is not None and check.user_id == owner_id
    if check.must:
        return is_owner and phrase_key == text_key
    if check.user_id is not None and owner_id is not None and not is_owner:
        return False
    has_whole_text = len(text_key.encode()) >= MIN_COPIED_TEXT_BYTES and text_key in phrase_key
    return phrase_key == text_key or has_whole_text or (is_owner and phrase_key in text_key)


def remove_purged_text(bot: Bot, memories: QuerySet[Memory]) -> None:
    """Remove the text of the purged `memories` from the bot's recall checks.

    Must-recall checks on them are deleted. Must-not-recall checks keep only a hash of the text.
    """
    deleted_checks, hashed_checks = find_affected_checks(bot, memories)
    bot.recall_checks.filter(pk__in=[check.pk for check in deleted_checks]).delete()
    RecallCheck.objects.bulk_update(hashed_checks, ["memory", "phrase", "phrase_digest", "phrase_length"])


def has_hashed_phrase(bot: Bot, check: RecallCheck, text: str) -> bool:
    """Return whether `text` contains the phrase whose hash `check` stores, ignoring case, spaces and punctuation."""
    key, length = make_comparison_key(text), check.phrase_length
    return any(
        bot.compute_digest(DIGEST_PURPOSE, key[start : start + length]) == check.phrase_digest
        for start in range(len(key) - length + 1)
    )
