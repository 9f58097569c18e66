"""Recall checks: saved assertions about the memory block that a question produces."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from memories.consent import find_user
from memories.exceptions import DomainError
from memories.models import Bot, EndUser, Memory
from memories.recall.block import MemoryBlock, build_memory_block
from memories.text.normalization import make_comparison_key, strip_invalid_characters
from memories.text.secrets import mask_secrets
from reviews.models import RecallCheck
from reviews.releases.guards import has_hashed_phrase

MAX_RECALL_CHECKS = 200
MAX_CHECK_QUESTION_CHARACTERS = 2000


class RecallCheckResult(NamedTuple):
    check: RecallCheck
    passed: bool


def save_recall_check(
    bot: Bot,
    question: str,
    *,
    must: bool,
    user: EndUser | None = None,
    memory: Memory | None = None,
    phrase: str = "",
) -> RecallCheck:
    """Save a check that `question` must (or must not) recall `memory`, or else `phrase`, for `user`.

    Updates `must` on an otherwise identical check. Raise DomainError if there is neither a memory nor a
    phrase, if a required memory belongs to another user, or if the bot has `MAX_RECALL_CHECKS` checks.
    """
    phrase = "" if memory else mask_secrets(strip_invalid_characters(phrase)).strip()
    if not (memory or make_comparison_key(phrase)):
        raise DomainError(_("A recall check requires a memory, or a phrase that contains a letter or digit."))
    if memory and must and memory.user_id not in (None, user and user.pk):
        raise DomainError(
            _("The memory belongs to another user, so it can never be recalled for this check's user.")
        )
    if bot.recall_checks.count() >= MAX_RECALL_CHECKS:
        raise DomainError(_("A bot has at most %(limit)s recall checks.") % {"limit": MAX_RECALL_CHECKS})
    question = mask_secrets(strip_invalid_characters(question)).strip()
    return bot.recall_checks.update_or_create(
        user=user, question=question, memory=memory, phrase=phrase, defaults={"must": must}
    )[0]


def resolve_optional_user(bot: Bot, user_id: str) -> EndUser | None:
    """Return the user with the external `user_id`, or None if it is blank. Raise DomainError if it is unknown."""
    user = find_user(bot, user_id) if user_id else None
    if user_id and user is None:
        raise DomainError(_("user_id matches no user of this bot."))
    return user


def run_recall_checks(bot: Bot) -> list[RecallCheckResult]:
    """Run the bot's saved assertions that a question must, or must not, recall a given memory or phrase.

    Return the results, failures first. Does not write to the serving log.
    """
    blocks: dict[tuple[int | None, str], MemoryBlock] = {}
    results = []
    for check in bot.recall_checks.select_related("user", "memory").order_by("pk"):
        cache_key = (check.user_id, check.question)
        if cache_key not in blocks:
            blocks[cache_key] = build_memory_block(bot, check.user, check.question)
        results.append(
            RecallCheckResult(check, _is_check_target_in_block(blocks[cache_key], check) == check.must)
        )
    return sorted(results, key=lambda result: result.passed)


def _is_check_target_in_block(block: MemoryBlock, check: RecallCheck) -> bool:
    """Return whether the recalled `block` contains the check's phrase, or else its memory.

    A phrase matches as a substring, ignoring case, whitespace and punctuation. A merged memory is represented
    by its final merge target.
    """
    if check.phrase_digest is not None:
        return has_hashed_phrase(check.bot, check, block.text)
    memory = check.memory
    if memory is None:
        return make_comparison_key(check.phrase) in make_comparison_key(block.text)
    while memory.merged_into:
        memory = memory.merged_into
    return memory in block.memories
