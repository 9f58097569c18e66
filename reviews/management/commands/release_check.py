"""The `release_check` command."""

import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.embeddings import registry as embedding_registry
from memories.exceptions import DomainError
from memories.management.arguments import get_bot_by_slug
from memories.models import Bot
from reviews.cleanup import scanner
from reviews.releases import checklist, reports
from reviews.releases import services as release_services


class Command(BaseCommand):
    help = "Scan a bot's memory and list what blocks a release. Exits 1 while anything does."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bot", required=True)
        parser.add_argument("--format", choices=["text", "json"], default="text")
        parser.add_argument("--json", dest="format", action="store_const", const="json", help="--format json")
        parser.add_argument(
            "--quick", action="store_true", help="screen only what changed since the last scan"
        )
        parser.add_argument("--release", metavar="NAME", help="create this release if there are no blockers")

    def handle(self, *, format: str, quick: bool, release: str | None, **options: Any) -> None:
        """Scan the bot, print its release checklist in `format`, and exit with status 1 if it has blockers.

        Without blockers, create a release named `release` if that is given. `quick` scans only the memories
        changed since the last scan, where possible.
        """
        bot = get_bot_by_slug(options["bot"])
        if release is not None and not 0 < len(release.strip()) <= 100:
            raise CommandError("--release must have 1 to 100 characters.", returncode=2)
        if not (quick and scanner.scan_changed_memories(bot)):
            scanner.scan_bot_synchronously(bot)
        if bot.recall_checks.exists():
            # Without the embedder, recall checks would build different memory blocks from those served.
            embedding_registry.prepare_embedder_and_backfill()
        release_checklist = checklist.build_checklist(bot)
        report = reports.serialize_checklist(bot, release_checklist)
        if release and release_checklist.is_ready:
            try:
                report["release"] = release_services.create_release(
                    bot, release.strip(), release_checklist, actor="release_check"
                ).name
            except DomainError as error:
                raise CommandError(error, returncode=2) from None
        self.stdout.write(
            json.dumps(report)
            if format == "json"
            else _format_checklist(bot, release_checklist, report.get("release"))
        )
        if not release_checklist.is_ready:
            raise SystemExit(1)


def _format_checklist(
    bot: Bot, release_checklist: checklist.ReleaseChecklist, release_name: str | None
) -> str:
    """Return one line per checklist item and a verdict. `release_name` is that of the release created, if any."""
    lines = [f"ok       {item.label}: 0" for item in release_checklist.passed_items]
    lines += [f"BLOCKED  {item.label}: {item.count:,}  {item.fix}" for item in release_checklist.blockers]
    verdict = "is ready to release" if release_checklist.is_ready else "is not ready to release"
    return "\n".join(
        [*lines, "", f"{bot.slug} {f'is released as {release_name}' if release_name else verdict}."]
    )
