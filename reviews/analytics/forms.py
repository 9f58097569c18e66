"""Forms that validate the query parameters of the analytics pages and API."""

from datetime import date

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

MAX_PERIOD_DAYS = 366
DATE_RANGE_VALIDATORS = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 12, 31))]


class PeriodForm(forms.Form):
    days = forms.IntegerField(required=False, min_value=1, max_value=MAX_PERIOD_DAYS)
    first = forms.DateField(required=False, validators=DATE_RANGE_VALIDATORS)
    last = forms.DateField(required=False, validators=DATE_RANGE_VALIDATORS)


class WeekForm(forms.Form):
    week = forms.DateField(required=False, validators=DATE_RANGE_VALIDATORS)


class TimeSpanForm(forms.Form):
    start = forms.DateTimeField(required=False)
    end = forms.DateTimeField(required=False)
