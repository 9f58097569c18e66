"""Access control decorators for dashboard views. Every view under /b/<slug>/ uses `require_bot_role`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django_htmx.middleware import HtmxDetails

from memories.models import Bot
from reviews.models import Operator, OperatorRole

ViewFunction = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    """A request from a logged-in operator."""

    user: Operator
    htmx: HtmxDetails


class BotRequest(PageRequest):
    """A request that `require_bot_role` has authorized."""

    bot: Bot
    role: OperatorRole
    can_curate: bool
    can_administer: bool
    actor: str  # the operator's username, stored in `Change.actor`


def require_bot_role(role: OperatorRole) -> Callable[[ViewFunction], ViewFunction]:
    """Return a view decorator that resolves the URL's slug to `request.bot` and requires at least `role`.

    An inaccessible bot gives 404, so that its existence is not disclosed; a lower role gives 403. The view
    runs in the bot's time zone, and exposes `role` as its `required_role` attribute.
    """

    def decorate_view(view: ViewFunction) -> ViewFunction:
        @wraps(view)
        def check_access(request: BotRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            """Set the bot, role and permissions on `request`, and call the view if the operator has `role`."""
            bot = get_object_or_404(request.user.get_accessible_bots(), slug=slug)
            operator_role = request.user.get_role(bot)
            if operator_role is None:  # the membership was deleted between the two queries
                raise PermissionDenied
            request.bot, request.role, request.actor = bot, operator_role, request.user.get_username()
            request.can_curate = operator_role >= OperatorRole.CURATOR
            request.can_administer = operator_role >= OperatorRole.ADMIN
            if operator_role < role:
                raise PermissionDenied
            with timezone.override(bot.zone):
                return view(request, **arguments)

        check_access.required_role = role  # type: ignore[attr-defined]
        return check_access

    return decorate_view


require_viewer = require_bot_role(OperatorRole.VIEWER)
require_curator = require_bot_role(OperatorRole.CURATOR)
require_admin = require_bot_role(OperatorRole.ADMIN)


def require_superuser(view: ViewFunction) -> ViewFunction:
    """Restrict `view` to superusers (otherwise 403), and set its `requires_superuser` attribute."""

    @wraps(view)
    def check_access(request: PageRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request, **arguments)

    check_access.requires_superuser = True  # type: ignore[attr-defined]
    return check_access
