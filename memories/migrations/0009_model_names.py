"""Renames three models. Their tables keep their names, so the database does not change."""

from django.db import migrations

NEW_NAMES = {"KeptOut": "ExcludedConversation", "Repeat": "CardFactLink", "Usage": "ServingTotal"}


class Migration(migrations.Migration):
    dependencies = [("memories", "0008_named_periodic_tasks")]

    operations = [
        operation
        for old_name, new_name in NEW_NAMES.items()
        for operation in (
            migrations.AlterModelTable(old_name, f"memories_{old_name.lower()}"),
            migrations.RenameModel(old_name, new_name),
        )
    ]
