"""The `restore` command."""

from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from hindsight_admin.runtime import backup, replaced_installation
from memories.models import Bot
from memories.privacy.removal_records import BotRemovals
from memories.privacy.removal_replay import replay_removals

OPTIONS_HINT = (
    "Pass --replaces with the data directory or database URL of the installation that this one replaces, to "
    "repeat its later erasures and purges, or --without-later-removals to serve everything in the backup again."
)


class Command(BaseCommand):
    help = "Load a backup into a new data directory or an empty database, and repeat the removals made since."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replaces",
            metavar="DIRECTORY_OR_URL",
            help="the installation whose later erasures, purges, forget requests and withdrawals are repeated "
            "(default: the default data directory)",
        )
        parser.add_argument(
            "--without-later-removals",
            action="store_true",
            help="restore the bots that are not in --replaces, or all bots without it, exactly as in the backup",
        )

    def handle(
        self, *, file: Path, replaces: str | None, without_later_removals: bool, **options: Any
    ) -> None:
        """Restore the backup `file`, then repeat the erasures, purges and other removals made since the backup.

        The removals are read from `replaces`, the data directory or database URL of the previous
        installation. Raise CommandError if it lacks a bot of the backup, unless `without_later_removals` is
        set.
        """
        try:
            backup.check_backup_restorable(file)
        except OSError as error:
            raise CommandError(f"Cannot read {file} ({error.strerror}).") from None
        slugs = backup.read_bot_slugs(file)
        removals = self._read_removals(replaces, use_default=bool(slugs) and not without_later_removals)
        unmatched_slugs = ", ".join(sorted(slugs[hash_key] for hash_key in slugs.keys() - removals.keys()))
        if unmatched_slugs and not without_later_removals:
            raise CommandError(
                f"Nothing was restored: no replaced installation was found for {unmatched_slugs}. {OPTIONS_HINT}"
            )
        counts: Counter[str] = Counter()
        with backup.restore_backup(file):
            for bot in Bot.objects.filter(hash_key__in=removals):
                counts.update(replay_removals(bot, removals[bot.hash_key]))
        self.stdout.write(f"Restored {file}.")
        if counts:
            summary = ", ".join(f"{name}: {count:,}" for name, count in counts.items())
            self.stdout.write(f"Repeated the removals made since the backup ({summary}).")
        if unmatched_slugs:
            self.stdout.write(
                f"Repeat any erasure, purge, forget request or withdrawal made since the backup for {unmatched_slugs}."
            )

    def _read_removals(self, replaces: str | None, *, use_default: bool) -> dict[str, BotRemovals]:
        """Return the erasures, purges and other removals in the installation `replaces`, by bot `hash_key`.

        Without `replaces`, read the default installation if `use_default` is set and it exists.
        """
        if replaces:
            return replaced_installation.read_removals(replaces)
        if use_default and (directory := replaced_installation.find_default_installation()):
            self.stdout.write(f"Reading later removals from {directory}.")
            return replaced_installation.read_removals(directory)
        return {}
