"""Derives the access rule of each URL in the URLconf.

A page's rule comes from its decorator in `reviews.common.access`, and an API view's from its base class.
Any other URL must be listed here, or `test_every_url_has_an_access_rule` fails.
"""

import re
from dataclasses import dataclass
from itertools import product

from django.urls import URLResolver, get_resolver

from memories.api.base import BotApiView
from reviews.common.api import AdminApiView

PUBLIC_ROUTES = {
    "healthz",
    "readyz",
    "metrics",  # checks its own token
    "login/",
    "logout/",
    "language/",
    "setup/<str:token>/",
    "join/<str:token>/",
    "reset/<str:token>/",
    "api/v1/openapi.json",
    "api/v1/docs",
    "api/v1/<text:rest>",
}
ANY_OPERATOR_ROUTES = {"", "password/"}
# API views defined in `reviews` require an admin key, except for these.
BOT_KEY_ROUTES = {"api/v1/ask", "api/v1/dify/retrieval"}

# Values for the path arguments other than row ids, the bot's slug and external ids.
SAMPLE_ARGUMENTS = {
    "rule": "vague",
    "issue_type": "fact_error",
    "metric_name": "occurrences",
    "service": "webhook",
    "token": "guessed",
    "rest": "nothing",
}

ROUTE_ARGUMENT_PATTERN = re.compile(r"<(?:(\w+):)?(\w+)>")


@dataclass(frozen=True)
class Endpoint:
    route: str
    view: object

    @property
    def api_view(self):
        view_class = getattr(self.view, "cls", None)
        return view_class if view_class and issubclass(view_class, BotApiView) else None

    @property
    def role(self):
        return getattr(self.view, "required_role", None)

    @property
    def rule(self):
        if self.api_view:
            return "admin key" if issubclass(self.api_view, AdminApiView) else "bot key"
        if self.role and self.route.startswith("b/<slug:slug>/"):
            return "role"
        if getattr(self.view, "requires_superuser", False):
            return "superuser"
        if self.route in PUBLIC_ROUTES:
            return "public"
        return "operator" if self.route in ANY_OPERATOR_ROUTES else None

    @property
    def methods(self):
        if not self.api_view:
            return ["get", "post"]
        # A viewset has no `get` or `post` attribute; its router maps the methods to actions.
        handler_names = getattr(self.view, "actions", None) or dir(self.api_view)
        methods = [name for name in ("get", "post", "put", "patch", "delete") if name in handler_names]
        assert methods, self.route
        return methods

    @property
    def id_count(self):
        return sum(converter == "int" for converter, _ in ROUTE_ARGUMENT_PATTERN.findall(self.route))

    def build_path(self, seed_data, ids=None, slug=None):
        """Return the path for the rows with `ids`, by default the first rows of `seed_data`."""
        ids = iter(ids or [seed_data.ids[0]] * self.id_count)
        arguments = SAMPLE_ARGUMENTS | seed_data.external_ids | {"slug": slug or seed_data.bot.slug}

        def get_argument(match):
            converter, name = match.groups()
            assert converter == "int" or name in arguments, (
                f"Add a value for <{name}> of {self.route} to SAMPLE_ARGUMENTS."
            )
            return str(next(ids) if converter == "int" else arguments[name])

        return "/" + ROUTE_ARGUMENT_PATTERN.sub(get_argument, self.route)

    def get_id_combinations(self, ids):
        return list(product(ids, repeat=self.id_count))


def _iterate_endpoints(patterns, prefix=""):
    for entry in patterns:
        route = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from _iterate_endpoints(entry.url_patterns, route)
        else:
            yield Endpoint(route, entry.callback)


def list_endpoints(*rules):
    """Return the endpoints that have one of `rules`, or all endpoints if none is given."""
    all_endpoints = _iterate_endpoints(get_resolver().url_patterns)
    endpoints = [endpoint for endpoint in all_endpoints if not rules or endpoint.rule in rules]
    assert endpoints
    return endpoints
