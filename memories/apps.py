"""Django application configuration for `memories`."""

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        """Register the erasure receivers for uploads, and the `post_migrate` receivers."""
        # These modules import models, which are not loaded until `ready` is called.
        from memories.capture.exclusion import remove_excluded_turns_after_migration
        from memories.imports import upload_erasure  # noqa: F401 - registers signal receivers
        from memories.search.backfill import backfill_vectors_after_migration

        post_migrate.connect(remove_excluded_turns_after_migration, sender=self)
        post_migrate.connect(backfill_vectors_after_migration, sender=self)
