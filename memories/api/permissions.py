"""Permission classes for bot keys and admin keys."""

from typing import Any

from rest_framework import exceptions, permissions
from rest_framework.request import Request

from memories.models import ApiKey


class HasApiKey(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        """Return True if `request` has an API key. Raise NotAuthenticated otherwise."""
        if request.auth is None:
            raise exceptions.NotAuthenticated("Send a key in the header Authorization: Bearer KEY.")
        return True


class HasAdminKey(permissions.BasePermission):
    message = "This endpoint requires the bot's admin key."

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, ApiKey) and request.auth.scope == ApiKey.Scope.ADMIN
