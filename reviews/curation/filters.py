"""Memory filters shared by pages, the admin API and bulk actions, and the list page's search state."""

from datetime import date, datetime, time
from typing import Any, NamedTuple

import django_filters as filters
from django import forms
from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memories import limits
from memories.models import Bot, Flag, IssueType, Kind, Memory, MemoryQuerySet, Origin, Status
from memories.models.memories import AWAITING_REVIEW
from memories.search.service import filter_by_keywords
from reviews.common.fields import MAX_ID
from reviews.common.filters import find_unknown_filters
from reviews.common.pagination import CURSOR_PARAMETERS

SEARCH_MODE_PARAMETER, SEMANTIC_SEARCH_MODE = "mode", "meaning"


class IdFilter(filters.Filter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        """Restrict the filter's value to integers from 1 to `MAX_ID`."""
        super().__init__(*args, min_value=1, max_value=MAX_ID, **options)


class ConfidenceFilter(filters.Filter):
    field_class = forms.FloatField

    def __init__(self, lookup: str, **options: Any) -> None:
        """Compare `confidence` by `lookup` with a number from 0 to 1."""
        widget = forms.NumberInput({"step": "any", "placeholder": "0–1"})
        super().__init__("confidence", lookup, min_value=0, max_value=1, widget=widget, **options)


class OccurredDateFilter(filters.DateFilter):
    """Compares `occurred_at` with the start of a day for the lookup "gte", and otherwise with its end."""

    def __init__(self, lookup: str, **options: Any) -> None:
        """Compare `occurred_at` by `lookup` with the value of a date input."""
        super().__init__("occurred_at", lookup, widget=forms.DateInput({"type": "date"}), **options)

    def filter(self, memories: QuerySet[Memory], day: date | None) -> QuerySet[Memory]:
        """Filter `memories` from the start (`gte`) or up to the end of `day`, in the active time zone."""
        time_of_day = time.min if self.lookup_expr == "gte" else time.max
        return super().filter(memories, day and timezone.make_aware(datetime.combine(day, time_of_day)))


def _validate_timestamp(timestamp: datetime) -> None:
    """Raise ValidationError unless `timestamp` is between 1970 and 2200, in a valid time zone."""
    if not limits.is_valid_timestamp(timestamp):
        raise forms.ValidationError(_("Expected a timestamp between 1970 and 2200, in a valid time zone."))


class CreatedAtFilter(filters.DateTimeFilter):
    def __init__(self, lookup: str, **options: Any) -> None:
        """Compare `created_at` by `lookup` with a timestamp between 1970 and 2200."""
        widget = forms.DateTimeInput({"type": "datetime-local"})
        super().__init__("created_at", lookup, widget=widget, validators=[_validate_timestamp], **options)


class ConditionFilter(filters.TypedChoiceFilter):
    """Filters by `condition` or its negation. Unlike BooleanFilter, it rejects an invalid value."""

    def __init__(self, condition: Q, **options: Any) -> None:
        """Offer the choices Any, Yes and No for whether a memory matches `condition`."""
        self.condition = condition
        super().__init__(choices=[("", _("Any")), ("true", _("Yes")), ("false", _("No"))], **options)

    def filter(self, memories: QuerySet[Memory], value: str) -> QuerySet[Memory]:
        """Return the `memories` that match `condition` for "true", the others for "false", and all if blank."""
        return memories.filter(self.condition if value == "true" else ~self.condition) if value else memories


class MemoryFilterSet(filters.FilterSet):
    """Filters a queryset of one bot's memories. Dates are interpreted in the active time zone."""

    q = filters.CharFilter(method="filter_keywords", max_length=500, label=_("Search"))
    kind = filters.MultipleChoiceFilter(choices=Kind.choices, distinct=False, label=_("Kind"))
    status = filters.MultipleChoiceFilter(choices=Status.choices, distinct=False, label=_("Status"))
    flag = filters.MultipleChoiceFilter(choices=Flag.choices, method="filter_any_flag", label=_("Flag"))
    issue_type = filters.MultipleChoiceFilter(
        choices=IssueType.choices, distinct=False, label=_("Issue type")
    )
    origin = filters.MultipleChoiceFilter(choices=Origin.choices, distinct=False, label=_("Origin"))
    min_confidence = ConfidenceFilter("gte", label=_("Confidence from"))
    max_confidence = ConfidenceFilter("lte", label=_("Confidence up to"))
    since = OccurredDateFilter("gte", label=_("Said from"))
    until = OccurredDateFilter("lte", label=_("Said until"))
    created_since = CreatedAtFilter("gte", label=_("Stored from"))
    created_until = CreatedAtFilter("lte", label=_("Stored until"))
    user_id = filters.CharFilter("user__external_id", strip=False, label=_("User id"))
    tag = filters.CharFilter(method="filter_tag", label=_("Tag"))
    model = filters.CharFilter("run__model", label=_("Model"))
    prompt_version = filters.CharFilter("run__prompt_version", label=_("Prompt version"))
    run = IdFilter(label=_("Run number"))
    imported_by = IdFilter(label=_("Import number"))
    conversation = IdFilter(label=_("Conversation number"))
    reviewed = ConditionFilter(Q(reviewed_at__isnull=False), label=_("Reviewed"))
    awaiting_review = ConditionFilter(AWAITING_REVIEW, label=_("To review"))

    def filter_keywords(self, memories: QuerySet[Memory], name: str, text: str) -> QuerySet[Memory]:
        """Return the `memories` that contain every lexeme of `text`, or the substring if it has no lexemes."""
        return filter_by_keywords(memories, text)

    def filter_any_flag(self, memories: MemoryQuerySet, name: str, flags: list[str]) -> QuerySet[Memory]:
        return memories.flagged(*flags)

    def filter_tag(self, memories: MemoryQuerySet, name: str, tag: str) -> QuerySet[Memory]:
        return memories.tagged(tag)


class FilterChip(NamedTuple):
    label: str
    value: str
    removal_query_string: str  # the query string with this one filter removed


class MemoryListQuery:
    """The parsed query string of the memory list: its filters, search text and search mode."""

    def __init__(self, bot: Bot, parameters: QueryDict) -> None:
        """Validate the query `parameters` as filters on the memories of `bot`, dropping cursors and blanks."""
        self.bot = bot
        # Sorted, and without empty values or cursors, so that equal searches have the same query string.
        self.query = QueryDict(mutable=True)
        for name in sorted(parameters.keys() - set(CURSOR_PARAMETERS)):
            if values := [value for value in parameters.getlist(name) if value]:
                self.query.setlist(name, values)
        self._filter_set = MemoryFilterSet(self.query, bot.memories.reviewable())
        self.form = self._filter_set.form
        self.form.is_valid()
        self.text: str = self.form.cleaned_data.get("q", "")
        self.is_semantic_requested = self.query.get(SEARCH_MODE_PARAMETER) == SEMANTIC_SEARCH_MODE
        self.is_semantic = self.is_semantic_requested and bool(self.text)

    def get_errors(self) -> list[str]:
        """Return a message for each unknown filter and each invalid value."""
        unknown_names = find_unknown_filters(self.query.keys(), [SEARCH_MODE_PARAMETER, *self.form.fields])
        return [
            gettext("There is no filter called “%(name)s”.") % {"name": name} for name in unknown_names
        ] + [f"{field.label}: {error}" for field in self.form for error in field.errors]

    def get_memories(self) -> QuerySet[Memory]:
        """Return the matching memories, or none if there are errors, so a typo never selects all.

        A semantic search uses `q` for ranking, so it is not applied as a filter.
        """
        if self.get_errors():
            return Memory.objects.none()
        if not self.is_semantic:
            return self._filter_set.qs
        query = self.query.copy()
        del query["q"]
        return MemoryFilterSet(query, self.bot.memories.reviewable()).qs

    def get_filter_chips(self) -> list[FilterChip]:
        """Return the label and values of each active filter except `q`, with the query string that removes it."""
        chips = []
        for field in self.form:
            if field.name != "q" and field.name in self.query:
                choice_labels = dict(getattr(field.field, "choices", ()))
                remaining_query = self.query.copy()
                values = ", ".join(
                    str(choice_labels.get(value, value)) for value in remaining_query.pop(field.name)
                )
                chips.append(FilterChip(field.label, values, remaining_query.urlencode()))
        return chips
