"""Rejects unknown filter names, and documents filter forms in the OpenAPI schema."""

from collections.abc import Collection, Iterable, Mapping

from django import forms
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter

from memories.exceptions import DomainError

MAX_QUOTED_NAME_CHARACTERS = 50


def find_unknown_filters(names: Iterable[str], known_names: Iterable[str]) -> list[str]:
    """Return the `names` that are not in `known_names`, sorted."""
    return sorted(set(names).difference(known_names))


def reject_unknown_filters(names: Iterable[str], known_names: Collection[str]) -> None:
    """Raise DomainError, listing `known_names`, if one of `names` is not among them.

    Ignoring a mistyped filter would select every row.
    """
    if unknown_names := find_unknown_filters(names, known_names):
        raise DomainError(
            _("There is no filter “%(name)s”. The filters are %(known)s.")
            % {"name": unknown_names[0][:MAX_QUOTED_NAME_CHARACTERS], "known": ", ".join(known_names)}
        )


def build_openapi_parameters(fields: Mapping[str, forms.Field]) -> list[OpenApiParameter]:
    """Return one OpenAPI query parameter, with its choices, for each of a filter form's `fields`."""
    return [
        OpenApiParameter(
            name,
            enum=[str(value) for value, _label in getattr(field, "choices", ()) if value] or None,
            many=isinstance(field, forms.MultipleChoiceField),
        )
        for name, field in fields.items()
    ]
