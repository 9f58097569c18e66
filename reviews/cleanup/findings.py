"""Read-only access to a bot's open findings, including those on memories changed since the last scan."""

from collections import defaultdict
from dataclasses import dataclass, field

from memories.models import Bot, Memory, MemoryQuerySet
from reviews.cleanup import rules, scanner
from reviews.cleanup.revisions import get_latest_revision_id
from reviews.cleanup.visibility import exclude_hidden_memories
from reviews.models import Scan


@dataclass
class OpenFindings:
    """The stored findings of `bot`, corrected in memory for the changes that no scan has stored yet."""

    bot: Bot
    scan: Scan | None  # the latest finished full scan
    is_current: bool = False  # False if a full scan is needed; only stored findings are then reported
    # Memory ids by rule.
    added_ids: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    outdated_ids: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def get_memories(self, rule: str) -> MemoryQuerySet:
        """Return the visible memories that match the cleanup rule `rule`, except those an operator dismissed."""
        memories = rules.get_memories_with_finding(self.bot, rule)
        if outdated_ids := self.outdated_ids[rule]:
            memories = memories.exclude(pk__in=outdated_ids)
        if not self.added_ids[rule]:
            return memories
        # A union, because an OR of the two conditions would read every memory of the bot.
        added = exclude_hidden_memories(self.bot, Memory.objects.filter(pk__in=self.added_ids[rule])).values(
            "pk"
        )
        return rules.get_scannable_memories(self.bot).filter(
            pk__in=memories.values("pk").union(added, all=True)
        )


def load_findings(bot: Bot) -> OpenFindings:
    """Return the undismissed findings of `bot`: the memories that match each cleanup rule. Writes nothing.

    The stored findings of the last scan are corrected for the memories changed since. `is_current` is False
    if no scan has finished or too many memories have changed.
    """
    scan = scanner.get_latest_finished_scan(bot)
    if scan is None:
        return OpenFindings(bot, scan)
    memory_ids = scanner.find_changed_memory_ids(bot, scan, get_latest_revision_id())
    open_findings = OpenFindings(bot, scan, is_current=memory_ids is not None)
    for diff in scanner.diff_rule_findings(bot, memory_ids or []):
        for finding in diff.added:
            open_findings.added_ids[finding.rule].append(finding.memory_id)
        for finding in diff.outdated:
            open_findings.outdated_ids[finding.rule].append(finding.memory_id)
    return open_findings
