"""Adds the tables and columns for provenance, forgetting and blocked topics."""

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0010_provenance"),
        ("reviews", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="TopicScan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "topic_keys",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list
                    ),
                ),
                ("uses_model", models.BooleanField(default=False)),
                ("cursor", models.BigIntegerField(default=0)),
                ("screened_revision", models.BigIntegerField(default=0)),
                ("screened_consent_event", models.BigIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                (
                    "pause_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            (
                                "budget",
                                "The daily token budget is spent. The scan resumes tomorrow, or when it is raised.",
                            ),
                            ("model", "The chat model gave no usable answer. The scan will be retried."),
                        ],
                        max_length=10,
                    ),
                ),
                ("retry_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="TopicVerdict",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="topic_verdict",
                        serialize=False,
                        to="memories.memory",
                    ),
                ),
                ("content_hash", models.BigIntegerField()),
                (
                    "topic_keys",
                    django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField()),
                ),
                ("matched_key", models.BigIntegerField(null=True)),
                ("by_model", models.BooleanField()),
                ("percent", models.PositiveSmallIntegerField(null=True)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="recallcheck",
            name="check_has_one_subject",
        ),
        migrations.AddField(
            model_name="recallcheck",
            name="phrase_digest",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="recallcheck",
            name="phrase_length",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="bulkaction",
            name="rule",
            field=models.CharField(
                blank=True,
                choices=[
                    ("secret", "Secrets"),
                    ("instruction", "Instructions to the bot"),
                    ("policy_claim", "Claims about your policy"),
                    ("privilege_claim", "Claims of privilege"),
                    ("personal_data", "Personal details in a shared card"),
                    ("blocked_topic", "Blocked topics"),
                    ("conflict", "Open conflicts"),
                    ("other_person", "May be about someone else"),
                    ("disliked", "Cards behind disliked replies"),
                    ("duplicate", "Near-duplicates"),
                    ("vague", "Vague filler"),
                    ("low_confidence", "Low confidence"),
                    ("unverified", "Unverified"),
                    ("stale", "Stale"),
                    ("never_served", "Never served"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="finding",
            name="rule",
            field=models.CharField(
                choices=[
                    ("secret", "Secrets"),
                    ("instruction", "Instructions to the bot"),
                    ("policy_claim", "Claims about your policy"),
                    ("privilege_claim", "Claims of privilege"),
                    ("personal_data", "Personal details in a shared card"),
                    ("blocked_topic", "Blocked topics"),
                    ("conflict", "Open conflicts"),
                    ("other_person", "May be about someone else"),
                    ("disliked", "Cards behind disliked replies"),
                    ("duplicate", "Near-duplicates"),
                    ("vague", "Vague filler"),
                    ("low_confidence", "Low confidence"),
                    ("unverified", "Unverified"),
                    ("stale", "Stale"),
                    ("never_served", "Never served"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="incident",
            name="kind",
            field=models.CharField(
                choices=[
                    ("failures", "Three reflections failed in a row"),
                    ("budget", "The daily token budget is reached"),
                    ("backlog", "The review backlog is too old"),
                    ("transcript", "A transcript whose reflection failed will be dropped"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="recallcheck",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("memory__isnull", False), ("phrase", "")),
                    models.Q(("memory", None), models.Q(("phrase", ""), _negated=True)),
                    models.Q(("memory", None), ("phrase_digest__isnull", False)),
                    _connector="OR",
                ),
                name="check_has_one_subject",
            ),
        ),
        migrations.AddField(
            model_name="topicscan",
            name="bot",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="topic_scan", to="memories.bot"
            ),
        ),
    ]
