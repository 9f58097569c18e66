"""Drops the English model's vectors and adds the card serving columns. A job backfills missing vectors."""

import django.contrib.postgres.fields
import pgvector.django.halfvec
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0005_english_vectors"),
        ("procrastinate", "0047_post_drop_id_lock_index"),
    ]

    operations = [
        migrations.RemoveField(model_name="embedderstate", name="read_up_to"),
        migrations.RemoveField(model_name="searchentry", name="english_vector"),
        migrations.AddField(
            model_name="searchentry",
            name="example_lexemes",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), null=True),
        ),
        migrations.AddField(
            model_name="searchentry", name="example_vectors", field=models.BinaryField(null=True)
        ),
        migrations.AddField(
            model_name="searchentry",
            name="serving_vector",
            field=pgvector.django.halfvec.HalfVectorField(null=True),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="always_include",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(
                condition=models.Q(("always_include", True)), fields=["card_of"], name="entry_always_include"
            ),
        ),
        migrations.AddField(
            model_name="embedderstate", name="background", field=models.BinaryField(null=True)
        ),
        migrations.AddField(
            model_name="bot",
            name="card_sensitivity",
            field=models.CharField(
                choices=[
                    ("low", "Low: only close matches"),
                    ("normal", "Normal"),
                    ("high", "High: loose matches too"),
                ],
                default="normal",
                max_length=6,
                verbose_name="card sensitivity",
            ),
        ),
        migrations.RunSQL(
            [
                "DELETE FROM memories_embedderstate WHERE model = 'sentence-transformers/all-MiniLM-L6-v2' AND probe = '{}'",
                "DELETE FROM procrastinate_jobs WHERE task_name = 'memories.recall.tasks.install_optional_models'",
            ],
            migrations.RunSQL.noop,
        ),
    ]
