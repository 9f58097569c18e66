"""Adds the tables and columns for provenance, forgetting and blocked topics."""

import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0009_model_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="CardSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_checked", models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name="FactDerivation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IdentifierReport",
            fields=[
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="memories.conversation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KeptCard",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_withheld", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="PersonalTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("name", "Name"),
                            ("full_name", "Full Name"),
                            ("possible_name", "Possible Name"),
                            ("contact", "Contact"),
                            ("quote", "Quote"),
                        ],
                        max_length=13,
                    ),
                ),
                ("digest", models.BigIntegerField()),
                ("token_count", models.PositiveSmallIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="RedactedSpan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="RefusedTurn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation_digest", models.BigIntegerField()),
                ("question_digest", models.BigIntegerField(null=True)),
                ("answer_digest", models.BigIntegerField(null=True)),
                ("turn_key", models.BigIntegerField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="bot",
            name="allowed_contacts",
            field=models.TextField(
                blank=True,
                validators=[django.core.validators.MaxLengthValidator(2000)],
                verbose_name="allowed contact details",
            ),
        ),
        migrations.AddField(
            model_name="bot",
            name="blocked_topics",
            field=models.TextField(
                blank=True,
                validators=[django.core.validators.MaxLengthValidator(1000)],
                verbose_name="blocked topics",
            ),
        ),
        migrations.AddField(
            model_name="cardfactlink",
            name="exposure",
            field=models.SmallIntegerField(
                choices=[(1, "Possible"), (2, "Served"), (3, "Stated")], default=1
            ),
        ),
        migrations.AddField(
            model_name="cardfactlink",
            name="fact_text_key",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="cardfactlink",
            name="is_declared",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="cardfactlink",
            name="lines",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(
                    choices=[
                        ("summary", "Summary"),
                        ("conclusion", "Conclusion"),
                        ("unresolved", "Unresolved"),
                        ("key_facts", "Key facts"),
                        ("actions", "To do"),
                        ("tags", "Tags"),
                    ]
                ),
                default=list,
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="excluded_positions",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), null=True),
        ),
        migrations.AddField(
            model_name="conversation",
            name="expiry_announced_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="conversation",
            name="has_excerpts",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="conversation",
            name="may_hold_excluded_turns",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="conversation",
            name="secret_digests",
            field=models.JSONField(db_default={}, default=dict),
        ),
        migrations.AddField(
            model_name="conversation",
            name="speaker_digest",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="enduser",
            name="secret_digests",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="memory",
            name="due_on",
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="memory",
            name="forgotten_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="memory",
            name="is_dated",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="memory",
            name="needs_comparison",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="runitem",
            name="unmatched_forget_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="tombstone",
            name="forgotten_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="change",
            name="action",
            field=models.CharField(
                choices=[
                    ("create", "Added"),
                    ("reflect", "Learned"),
                    ("approve", "Approved"),
                    ("reject", "Rejected"),
                    ("edit", "Edited"),
                    ("retype", "Retyped"),
                    ("expire", "Expired"),
                    ("keep_both", "Kept both"),
                    ("merge", "Merged"),
                    ("undo", "Undone"),
                    ("revert", "Reverted"),
                    ("forget", "Forgotten"),
                    ("restore", "Restored"),
                    ("purge", "Purged"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="evidence",
            name="role",
            field=models.CharField(
                blank=True, choices=[("user", "User"), ("assistant", "Bot"), ("tool", "Tool")], max_length=10
            ),
        ),
        migrations.AlterField(
            model_name="memory",
            name="flags",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(
                    choices=[
                        ("low_confidence", "Low confidence"),
                        ("policy_claim", "Policy claim"),
                        ("instruction", "Instruction to the bot"),
                        ("privilege_claim", "Claim of privilege"),
                        ("other_person", "May be about someone else"),
                        ("vague", "Vague"),
                        ("wrong_language", "Wrong language"),
                        ("personal_data", "Personal data"),
                        ("after_purge", "Linked to a purged or forgotten memory"),
                        ("ruled_on", "Like one rejected or edited"),
                        ("conflict", "Conflict"),
                        ("duplicate", "Possible duplicate"),
                        ("unverified", "Unverified"),
                    ]
                ),
                blank=True,
                default=list,
            ),
        ),
        migrations.AlterField(
            model_name="memory",
            name="status",
            field=models.CharField(
                choices=[
                    ("pending", "Pending"),
                    ("active", "Active"),
                    ("rejected", "Rejected"),
                    ("superseded", "Superseded"),
                    ("forgotten", "Forgotten"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="message",
            name="role",
            field=models.CharField(
                choices=[("user", "User"), ("assistant", "Bot"), ("tool", "Tool")], max_length=10
            ),
        ),
        migrations.AlterField(
            model_name="runitem",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("added", "Added"),
                    ("merged", "Seen again"),
                    ("known", "Already known"),
                    ("replaced", "Changed"),
                    ("conflict", "Pending in conflict"),
                    ("outdated", "Already out of date"),
                    ("closed", "Closed"),
                    ("forgotten", "Forgotten"),
                    ("refused", "Refused"),
                    ("reworded", "Reworded"),
                    ("unsupported", "No longer supported"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="runitem",
            name="reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("no_evidence", "Its quote is not in the conversation."),
                    ("wrong_speaker", "Its quote comes from the wrong speaker."),
                    ("unrelated_quote", "Its quote does not say this."),
                    ("echo", "Its quote only repeats what the memory block said."),
                    ("secret", "It is about a password or another secret."),
                    ("blocked_topic", "It is about a blocked topic."),
                    ("forgotten", "The user asked for this to be forgotten."),
                    ("empty", "It says nothing."),
                    ("too_long", "It is too long for a memory."),
                    ("rejected", "An operator rejected this before."),
                    ("edited", "An operator has edited this."),
                    ("purged", "An operator purged this."),
                ],
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("has_excerpts", True)), fields=["bot", "id"], name="conversation_excerpts"
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("expiry_announced_at__isnull", False)),
                fields=["bot", "id"],
                name="conversation_announced",
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("excluded_positions__isnull", False)),
                fields=["bot", "id"],
                name="conversation_excluded",
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("may_hold_excluded_turns", True)),
                fields=["bot", "id"],
                name="conversation_suspected",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("status", "forgotten")),
                fields=["bot", "decided_at"],
                name="memory_forgotten",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("needs_comparison", True)),
                fields=["bot", "user"],
                name="memory_needs_comparison",
            ),
        ),
        migrations.AddIndex(
            model_name="runitem",
            index=models.Index(
                condition=models.Q(("reason", "blocked_topic")), fields=["run"], name="runitem_blocked_topic"
            ),
        ),
        migrations.AddField(
            model_name="cardsource",
            name="card",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="memories.memory"
            ),
        ),
        migrations.AddField(
            model_name="cardsource",
            name="conversation",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="memories.conversation",
            ),
        ),
        migrations.AddField(
            model_name="cardsource",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="card_sources",
                to="memories.enduser",
            ),
        ),
        migrations.AddField(
            model_name="factderivation",
            name="fact",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.memory",
            ),
        ),
        migrations.AddField(
            model_name="factderivation",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
            ),
        ),
        migrations.AddField(
            model_name="keptcard",
            name="card",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
            ),
        ),
        migrations.AddField(
            model_name="keptcard",
            name="erasure",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="kept_cards", to="memories.erasure"
            ),
        ),
        migrations.AddField(
            model_name="personalterm",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="personal_terms",
                to="memories.enduser",
            ),
        ),
        migrations.AddField(
            model_name="redactedspan",
            name="message",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="redacted_spans",
                to="memories.message",
            ),
        ),
        migrations.AddField(
            model_name="refusedturn",
            name="bot",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.bot",
            ),
        ),
        migrations.AddConstraint(
            model_name="factderivation",
            constraint=models.UniqueConstraint(fields=("fact", "source"), name="derivation_once"),
        ),
        migrations.AddIndex(
            model_name="personalterm",
            index=models.Index(
                condition=models.Q(("category", "full_name")), fields=["digest"], name="full_names"
            ),
        ),
        migrations.AddConstraint(
            model_name="personalterm",
            constraint=models.UniqueConstraint(
                fields=("user", "digest", "category"), name="personal_term_once"
            ),
        ),
        migrations.AddIndex(
            model_name="refusedturn",
            index=models.Index(fields=["bot", "conversation_digest"], name="refused_turn_by_conversation"),
        ),
    ]
