"""Deletes the jobs and schedule entries stored under the old names of periodic tasks."""

from django.db import migrations

# Up to 0.1.2 periodic tasks were stored under their dotted paths, which no worker resolves any more.
# Each task is deferred again under its explicit name.
OLD_TASK_NAMES = [
    "memories.capture.dify.tasks.pull_on_schedule",
    "memories.capture.files.tasks.drop_abandoned_uploads",
    "memories.recall.tasks.fill_vectors",
    "memories.recall.tasks.index_large_card_sets",
    "memories.recall.tasks.install_optional_models",
    "memories.recall.tasks.prune_servings",
    "memories.tasks.hourly",
    "memories.tasks.sweep",
    "reviews.alerts.tasks.watch",
    "reviews.cleanup.tasks.upkeep",
    "reviews.replay.tasks.drop_withdrawn_questions",
]


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0007_example_generation"),
        ("procrastinate", "0041_post_retry_failed_job"),
    ]

    operations = [
        migrations.RunSQL(
            [
                ("DELETE FROM procrastinate_periodic_defers WHERE task_name = ANY(%s)", [OLD_TASK_NAMES]),
                (
                    "DELETE FROM procrastinate_jobs WHERE task_name = ANY(%s) AND status IN ('todo', 'doing')",
                    [OLD_TASK_NAMES],
                ),
            ],
            migrations.RunSQL.noop,
        ),
    ]
