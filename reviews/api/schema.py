"""Customises how drf-spectacular describes each API operation."""

import re
from typing import Any

from drf_spectacular.openapi import AutoSchema

from memories.api.permissions import HasAdminKey


class ApiOperationSchema(AutoSchema):
    """Tags each operation with the key that it requires, and declares its error response."""

    def get_operation_id(self) -> str:
        """Return the method and the path's words, such as `post_memories_id_approve`."""
        path_words = re.findall(r"[a-z]+", self.path.removeprefix("/api/v1"))
        return "_".join([self.method.lower(), *path_words])

    def get_tags(self) -> list[str]:
        """Return the tag "Bot key", or "Admin key: <first path segment>" if the view requires an admin key."""
        if HasAdminKey not in self.view.permission_classes:
            return ["Bot key"]
        return [f"Admin key: {self.path.removeprefix('/api/v1/').split('/')[0]}"]

    def get_summary(self) -> str:
        """Return the first line of the handler's docstring."""
        return self.get_description().partition("\n")[0].removesuffix(".")

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        """Return the operation, with the view's `error_serializer_class` as its default response."""
        operation = super().get_operation(*args, **kwargs)
        if operation:
            view: Any = self.view
            error_schema = self.resolve_serializer(view.error_serializer_class(), "response").ref
            operation["responses"]["default"] = {
                "description": "An error",
                "content": {"application/json": {"schema": error_schema}},
            }
        return operation
