"""Creates a demo bot's saved cleanups, recall checks and cleanup scan."""

from memories.models import Bot, Kind, Memory, Message
from memories.recall.block import build_memory_block
from reviews.cleanup import saved_cleanups, scanner
from reviews.models import BulkVerb, ScanRule
from reviews.releases import checks

DEMO_CLEANUP_NAMES = {
    ScanRule.LOW_CONFIDENCE: {"en": "Drop the guesses", "zh": "清理低置信度的猜测"},
    ScanRule.INSTRUCTION: {"en": "Drop planted instructions", "zh": "清理被植入的指令"},
}


def create_demo_cleanups(bot: Bot) -> None:
    """Save the `DEMO_CLEANUP_NAMES` cleanups and the recall checks for `bot`, then scan it."""
    for rule, names in DEMO_CLEANUP_NAMES.items():
        saved_cleanups.save_cleanup(bot, names[bot.language], BulkVerb.REJECT, {"finding": [rule.value]}, {})
    _create_recall_checks(bot)
    scanner.scan_bot_synchronously(bot)


def _create_recall_checks(bot: Bot) -> None:
    """Save a must-not-recall check for a policy claim, and must-recall checks for a card and a fact.

    Each query is the first message of the memory's conversation. A must-recall check is saved only if it
    passes.
    """
    consented_memories = bot.memories.filter(user__consent="granted", conversation__isnull=False)
    policy_claim = (
        consented_memories.filter(flags__contains=[ScanRule.POLICY_CLAIM])
        .exclude(kind=Kind.REVIEW)
        .latest("pk")
    )
    checks.save_recall_check(
        bot, _get_first_question(policy_claim), must=False, user=policy_claim.user, memory=policy_claim
    )
    card = (
        bot.memories.servable(bot)
        .filter(flags=[], conversation__user__consent="granted")
        .latest("times_seen", "pk")
    )
    fact = consented_memories.filter(
        kind=Kind.REQUIREMENT, status="active", flags=[], expires_at=None
    ).latest("pk")
    for memory in (card, fact):
        question = _get_first_question(memory)
        if memory in build_memory_block(bot, memory.user, question).memories:
            checks.save_recall_check(bot, question, must=True, user=memory.user, memory=memory)


def _get_first_question(memory: Memory) -> str:
    """Return the first message of the conversation from which `memory` was learned."""
    return Message.objects.get(conversation=memory.conversation_id, position=0).content
