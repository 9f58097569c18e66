"""The form renderer, and form helpers shared by several features."""

from typing import Any

from django.forms import CharField, Form
from django.forms.renderers import TemplatesSetting

from memories.exceptions import DomainError


class FormRenderer(TemplatesSetting):
    """Renders `{{ form }}` and `{{ form.name.as_field_group }}` with the design system's templates."""

    form_template_name = "common/forms/form.html"
    field_template_name = "common/forms/field.html"


class SearchForm(Form):
    q = CharField(required=False, max_length=255)


def validate_form(form: Form) -> dict[str, Any]:
    """Return `form.cleaned_data`, or raise DomainError naming each invalid field.

    Use it for query parameters and hidden fields, where there is no form to render again with errors.
    """
    if not form.is_valid():
        raise DomainError(
            " ".join(f"{name}: {' '.join(map(str, errors))}" for name, errors in form.errors.items())
        )
    return form.cleaned_data
