"""Saved cleanups: a named filter and bulk verb that can be previewed and applied repeatedly."""

from typing import Any

from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.models import Bot
from memories.text.secrets import mask_secrets
from reviews.cleanup import bulk_preview, filters, scanner
from reviews.models import BulkAction, BulkVerb, SavedCleanup


def save_cleanup(
    bot: Bot, name: str, verb: str, bulk_filter: filters.BulkFilter, options: dict[str, Any]
) -> SavedCleanup:
    """Create or replace the cleanup `name`, a reusable bulk action `verb` on the memories matching `bulk_filter`.

    Raise DomainError for a merge, invalid `options`, or a `bulk_filter` that is invalid or contains a secret.
    """
    if verb == BulkVerb.MERGE:
        raise DomainError(
            _("The action “merge” cannot be saved: an operator must review each pair of duplicates.")
        )
    if any(mask_secrets(value) != value for value in bulk_filter.get("q", [])):
        raise DomainError(_("The filter “q” contains a secret, so it cannot be saved."))
    filters.validate_filter(bot, bulk_filter)
    fields = {
        "verb": verb,
        "filter": bulk_filter,
        "options": bulk_preview.validate_bulk_options(verb, options),
    }
    return bot.saved_cleanups.update_or_create(name=name, defaults=fields)[0]


def preview_saved_cleanup(cleanup: SavedCleanup, *, actor: str) -> BulkAction:
    """Store and return an unapplied BulkAction that lists the memories that `cleanup` would change.

    Raise DomainError (`scan_needed`) if it filters by a cleanup rule and the bot needs a full scan first.
    """
    bot, rule = cleanup.bot, filters.get_finding_rule(cleanup.filter)
    if rule and not scanner.scan_changed_memories(bot):
        raise DomainError(
            _("This cleanup filters by finding, which requires a current scan. Run a scan first."),
            code="scan_needed",
        )
    selected = filters.select_matching_memories(bot, cleanup.filter)
    return bulk_preview.preview_bulk_action(
        bot, selected, cleanup.verb, actor=actor, options=cleanup.options, rule=rule, cleanup=cleanup
    )
