"""Limits the request rate of each API key."""

import time
from collections import Counter
from typing import Any

from django.conf import settings
from rest_framework import exceptions, throttling
from rest_framework.request import Request


class ApiKeyThrottle(throttling.BaseThrottle):
    """Counts requests per clock minute in each web process, so that the limit costs no query."""

    current_minute = 0
    request_counts: Counter[int] = Counter()

    def allow_request(self, request: Request, view: Any) -> bool:
        """Count the request. Raise Throttled if the key exceeds `REQUESTS_PER_MINUTE`."""
        minute, second = divmod(int(time.time()), 60)
        if minute != ApiKeyThrottle.current_minute:
            ApiKeyThrottle.current_minute, ApiKeyThrottle.request_counts = minute, Counter()
        self.request_counts[view.key.pk] += 1
        if self.request_counts[view.key.pk] > settings.REQUESTS_PER_MINUTE:
            message = f"The rate limit is {settings.REQUESTS_PER_MINUTE:,} requests a minute for each key."
            raise exceptions.Throttled(wait=60 - second, detail=message)
        return True
