"""Parses and validates bulk action filters. An empty or invalid filter raises; it never selects everything."""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.models import Bot, MemoryQuerySet
from memories.text.normalization import strip_invalid_characters
from reviews.cleanup import findings
from reviews.common.filters import reject_unknown_filters
from reviews.curation.filters import MemoryFilterSet
from reviews.models import ScanRule

FINDING_FILTER_NAME = "finding"

BulkFilter = dict[str, list[str]]  # values by filter name


def parse_filter_query_string(query: str) -> BulkFilter:
    """Parse a list page's `query` string, dropping the blank values that unused form fields send."""
    params = {name: [value for value in values if value.strip()] for name, values in QueryDict(query).lists()}
    return {name: values for name, values in params.items() if values}


def parse_filter_json(data: Mapping[str, Any]) -> BulkFilter:
    """Convert the API's `filter` object to lists of strings.

    Blank and null values are kept for `validate_filter` to reject: they are probably unset variables.
    """
    value_lists = {name: value if isinstance(value, list) else [value] for name, value in data.items()}
    return {
        name: ["" if value is None else strip_invalid_characters(str(value)) for value in values]
        for name, values in value_lists.items()
    }


def convert_filter_to_query_dict(bulk_filter: BulkFilter) -> QueryDict:
    query = QueryDict(mutable=True)
    for name, values in bulk_filter.items():
        query.setlist(name, values)
    return query


def get_finding_rule(bulk_filter: BulkFilter) -> str:
    """Return the value of the `finding` filter, or "" if there is none."""
    return bulk_filter.get(FINDING_FILTER_NAME, [""])[0]


def select_matching_memories(bot: Bot, bulk_filter: BulkFilter) -> MemoryQuerySet:
    """Return the memories of `bot` that match `bulk_filter`, with dates in the bot's time zone.

    Those of withdrawn users are excluded. Raise DomainError as `validate_filter` does. Writes nothing.
    """
    validate_filter(bot, bulk_filter)
    rule = get_finding_rule(bulk_filter)
    memories = findings.load_findings(bot).get_memories(rule) if rule else bot.memories.reviewable()
    with timezone.override(bot.zone):
        return MemoryFilterSet(convert_filter_to_query_dict(bulk_filter), memories).qs


def validate_filter(bot: Bot, bulk_filter: BulkFilter) -> None:
    """Raise DomainError if `bulk_filter` is empty, or has an unknown, blank, invalid or ineffective filter."""
    if not bulk_filter:
        raise DomainError(_("The filter is empty. Set at least one filter, or select memories."))
    reject_unknown_filters(bulk_filter, [*MemoryFilterSet.base_filters, FINDING_FILTER_NAME])
    for name, values in bulk_filter.items():
        _validate_filter_values(bot, name, values)


def _validate_filter_values(bot: Bot, name: str, values: list[str]) -> None:
    """Raise DomainError unless `values` are valid for the filter `name` and add a condition to the query."""
    params = {"name": name, "rules": ", ".join(ScanRule.values)}
    if not values or not all(value.strip() for value in values):
        raise DomainError(_("The filter “%(name)s” is blank. Give it a value or leave it out.") % params)
    if name == FINDING_FILTER_NAME:
        if len(values) > 1 or values[0] not in ScanRule.values:
            raise DomainError(_("finding must be one of %(rules)s.") % params)
        return
    all_memories = bot.memories.all()
    filter_set = MemoryFilterSet(convert_filter_to_query_dict({name: values}), all_memories)
    if not filter_set.is_valid():
        raise DomainError(f"{name}: {' '.join(map(str, filter_set.errors.get(name, [])))}")
    if len(values) > 1 and not isinstance(filter_set.form.cleaned_data[name], list):
        raise DomainError(_("The filter “%(name)s” takes one value.") % params)
    # Some form fields clean an unrecognised value to None, which disables the filter.
    if filter_set.qs.query.where == all_memories.query.where:
        raise DomainError(
            _("The value of the filter “%(name)s” is not recognised or matches everything.") % params
        )
