"""Adds two partial indexes and lowers the autovacuum thresholds."""

from django.db import migrations, models

# Lists and analytics rely on index-only scans, which need vacuumed pages. By default autovacuum starts after
# 20% of a table has changed, which a cleanup of a large table never reaches.
TABLES = ("memory", "evidence", "conversation", "run", "searchentry")
SETTINGS = ("autovacuum_vacuum_scale_factor", "autovacuum_vacuum_insert_scale_factor")


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("details__has_any_keys", ["actions", "unresolved"])),
                fields=["bot", "-occurred_at", "-id"],
                name="memory_open_items",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("edited", True)), fields=["bot", "user"], name="memory_edited"
            ),
        ),
        *(
            migrations.RunSQL(
                f"ALTER TABLE memories_{table} SET ({setting} = 0.01)",
                f"ALTER TABLE memories_{table} RESET ({setting})",
            )
            for table in TABLES
            for setting in SETTINGS
        ),
    ]
