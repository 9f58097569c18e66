"""Helpers for scans and bulk actions."""

from memories import changes
from memories.models import Memory, Status
from reviews.cleanup import bulk_apply, bulk_preview, rules, scanner
from reviews.models import ScanRule
from tests.support.factories import make_change, make_fact


def scan_for_findings(bot):
    """Scan `bot`, and return the texts of the memories that each rule matched."""
    scanner.scan_bot_synchronously(bot)
    texts_by_rule = {
        rule.value: set(rules.get_memories_with_finding(bot, rule).values_list("text", flat=True))
        for rule in ScanRule
    }
    return {rule: texts for rule, texts in texts_by_rule.items() if texts}


def preview_bulk_action(bot, verb, selected=None, **options):
    selected = bot.memories.all() if selected is None else selected
    return bulk_preview.preview_bulk_action(bot, selected, verb, actor="tester", options=options)


def preview_and_apply(bot, verb, selected=None, **options):
    action = preview_bulk_action(bot, verb, selected, **options)
    return bulk_apply.apply_bulk_action(action, actor="tester", count=action.total, wait=True)


def make_facts(user, count, **fields):
    facts = [Memory(user=user, kind="preference", text=f"Owns item {n}", **fields) for n in range(count)]
    changes.create_memories(facts, make_change(user.bot))
    return facts


def make_conflicting_facts(user, old, new, topic):
    """Store two facts in one conflict group, of which `new` supersedes `old`."""
    return (
        make_fact(user, old, status=Status.SUPERSEDED, topic=topic),
        make_fact(user, new, status=Status.ACTIVE, topic=topic),
    )
