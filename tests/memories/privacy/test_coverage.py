"""Every column that can refer to a user is either cleaned by an erasure or listed here as impersonal."""

import pytest
from django.apps import apps
from django.db import connection, models
from django.test.utils import isolate_apps

from memories.models import Conversation, EndUser, Memory, Message

FREE_TEXT_FIELD_TYPES = (
    models.CharField,
    models.TextField,
    models.JSONField,
    models.BinaryField,
    models.FileField,
)
PERSONAL_MODELS = (EndUser, Conversation, Message)

# Free-text columns in tables whose rows can survive an erasure. Add a new one to one of these two mappings.
# Cleaned by `memories.privacy.erasure` or a `pre_erase` receiver; test_erasure.py seeds each with user data.
ERASED_COLUMNS = {
    "memories.Change": "reason",
    "memories.Evidence": "quote",
    "memories.Import": "name options problems error",
    "memories.Memory": "text details tags",
    "memories.Revision": "before after",
    "memories.SearchEntry": "lexemes example_lexemes example_vectors",
    "memories.UploadChunk": "content",
    "reviews.RecallCheck": "question phrase",
    "reviews.ReleasedCard": "text details tags",
    "reviews.ReplayQuestion": "question expected",
    "reviews.SavedCleanup": "name filter",
    "reviews.SavedFilter": "name query",
    "reviews.Trial": "question expected",
    "reviews.TrialAnswer": "text reason",
}
# Settings, operator and model names, ids and counts: never a user's id or text.
IMPERSONAL_COLUMNS = {
    "memories.ApiKey": "name hint digest",
    "memories.Bot": "slug name time_zone hash_key policy_text guidance blocked_topics allowed_contacts",
    "memories.Change": "actor",
    "memories.DifySource": "address secret",
    "memories.EmbedderState": "model error background",
    "memories.Erasure": "actor counts",
    "memories.Import": "actor counts",
    "memories.LastCall": "problem",
    "memories.Pull": "actor",
    "memories.SearchEntry": "model",
    "memories.TokenUse": "model",
    "memories.Tombstone": "sources",
    "reviews.BulkAction": "options actor summary",
    "reviews.BulkBatch": "rows",
    "reviews.Delivery": "error",
    "reviews.Destination": "name address secret recipients",
    "reviews.OneTimeLink": "digest note",
    "reviews.Operator": "password username first_name last_name email",
    "reviews.Release": "name actor blockers totals",
    "reviews.Replay": "actor model problem instructions",
    "reviews.Rerun": "actor model guidance",
    "reviews.SavedCleanup": "options",
    "reviews.TrialAnswer": "ruled_by",
}
# SET_NULL foreign keys, in rows whose text is cleaned separately.
NULLED_FOREIGN_KEYS = {"memories.Memory.conversation"}


def get_project_models():
    return [model for app in ("memories", "reviews") for model in apps.get_app_config(app).get_models()]


def is_cascading_key(field):
    return field.is_relation and field.remote_field.on_delete is models.CASCADE


def is_deleted_with_user(model):
    foreign_keys = [
        field for field in model._meta.concrete_fields if is_cascading_key(field) and not field.null
    ]
    return model is EndUser or any(
        is_deleted_with_user(foreign_key.related_model) for foreign_key in foreign_keys
    )


def is_free_text(field):
    field = getattr(field, "base_field", field)
    return isinstance(field, FREE_TEXT_FIELD_TYPES) and not field.choices


def get_columns_surviving_erasure(model):
    """Return the qualified columns of `model` that could still refer to a user after the user is deleted."""
    if is_deleted_with_user(model):
        return set()
    return {
        f"{model._meta.label}.{field.name}"
        for field in model._meta.concrete_fields
        if is_free_text(field) or (field.related_model in PERSONAL_MODELS and not is_cascading_key(field))
    }


def get_qualified_columns(columns_by_model):
    return {f"{model}.{column}" for model, columns in columns_by_model.items() for column in columns.split()}


def test_every_column_that_could_refer_to_a_user_is_covered():
    actual_columns = {
        column for model in get_project_models() for column in get_columns_surviving_erasure(model)
    }
    assert (
        actual_columns
        == get_qualified_columns(ERASED_COLUMNS)
        | get_qualified_columns(IMPERSONAL_COLUMNS)
        | NULLED_FOREIGN_KEYS
    )


@pytest.mark.parametrize(
    "make_field",
    [
        lambda: models.CharField(max_length=255),
        lambda: models.JSONField(),
        lambda: models.ForeignKey(EndUser, models.SET_NULL, null=True, related_name="+"),
    ],
)
@isolate_apps("reviews")
def test_new_column_that_could_refer_to_a_user_is_detected(make_field):
    class Note(models.Model):
        about = make_field()

        class Meta:
            app_label = "reviews"

    assert get_columns_surviving_erasure(Note) == {"reviews.Note.about"}


def test_no_foreign_key_blocks_deleting_a_user_or_memory():
    for model in (*PERSONAL_MODELS, Memory):
        for relation in model._meta.get_fields(include_hidden=True):
            if relation.auto_created and not relation.concrete:
                assert relation.on_delete in (models.CASCADE, models.SET_NULL), relation


def test_every_table_has_a_model(db):
    model_tables = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    assert set(connection.introspection.table_names()) - model_tables == {"django_migrations"}
