"""Adds the retry state of example query generation."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0006_one_embedder")]

    operations = [
        migrations.CreateModel(
            name="ExampleGeneration",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="example_generation",
                        serialize=False,
                        to="memories.memory",
                    ),
                ),
                ("content_hash", models.BigIntegerField()),
                ("attempt_count", models.PositiveSmallIntegerField()),
                ("retry_at", models.DateTimeField(null=True)),
            ],
        ),
    ]
