"""The `run_cleanup` command."""

import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.exceptions import DomainError
from memories.management.arguments import get_bot_by_slug
from memories.text.normalization import collapse_whitespace
from reviews.cleanup import bulk_apply, bulk_preview, descriptions, saved_cleanups, scanner
from reviews.cleanup import filters as cleanup_filters
from reviews.cleanup.serializers import BulkActionSerializer
from reviews.curation.purge_report import list_removed_counts
from reviews.models import BulkAction, BulkVerb

ACTOR = "run_cleanup"


class Command(BaseCommand):
    help = "Run a saved cleanup. Without --apply it only shows what would change."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="name of the saved cleanup")
        parser.add_argument("--bot", required=True)
        parser.add_argument("--apply", action="store_true")
        parser.add_argument("--count", type=int, help="expected number of memories; required for a purge")
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *, name: str, apply: bool, count: int | None, format: str, **options: Any) -> None:
        """Preview the saved cleanup `name`, apply it if `apply` is set, and print the result in `format`.

        To apply a purge, `count` must equal the number of memories selected.
        """
        bot = get_bot_by_slug(options["bot"])
        cleanup = bot.saved_cleanups.filter(name=name).first()
        if cleanup is None:
            saved_names = (
                ", ".join(repr(saved_cleanup.name) for saved_cleanup in bot.saved_cleanups.order_by("name"))
                or "none"
            )
            raise CommandError(f"{bot.slug} has no saved cleanup named {name!r}. It has: {saved_names}.")
        if cleanup_filters.get_finding_rule(cleanup.filter):
            scanner.scan_bot_synchronously(bot)
        try:
            action = saved_cleanups.preview_saved_cleanup(cleanup, actor=ACTOR)
            if apply and action.total:
                action = bulk_apply.apply_bulk_action(
                    action, actor=ACTOR, reason=name, count=count, wait=True
                )
        except DomainError as error:
            raise CommandError(error) from None
        self.stdout.write(
            json.dumps(BulkActionSerializer(action).data) if format == "json" else _format_bulk_action(action)
        )
        if action.state in (BulkAction.State.FAILED, BulkAction.State.CANCELLED):
            raise CommandError(f"The cleanup stopped early ({action.state}).")


def _format_bulk_action(action: BulkAction) -> str:
    """Return the outcome of `action` as text, or its description and sample memories if it is a preview."""
    if not action.total:
        return "Nothing to change."
    if action.state != BulkAction.State.PREVIEWED:
        refused_count = action.summary.get("skipped_personal_data", 0)
        skipped_suffix = "".join(
            f" Skipped {count:,} {cause}."
            for count, cause in [
                (action.skipped - refused_count, "that changed meanwhile"),
                (refused_count, "with a customer's personal data"),
            ]
            if count
        )
        return descriptions.format_bulk_outcome(action) + skipped_suffix
    sample_lines = [
        f"  {memory.pk}  {collapse_whitespace(memory.text)[:100]!r}"
        for memory, _merge_target in bulk_preview.get_preview_sample(action)
    ]
    count_option = f" --count {action.total}" if action.verb == BulkVerb.PURGE else ""
    return "\n".join(
        [
            descriptions.format_bulk_confirmation(action),
            *sample_lines,
            *(
                f"{label}: {count:,}"
                for label, count in list_removed_counts(action.summary.get("removes", {}))
            ),
            f"Dry run: nothing changed. Add --apply{count_option} to do it.",
        ]
    )
