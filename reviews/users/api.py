"""The admin API view that exports one user's data."""

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.consent import find_user
from memories.privacy.export import export_user
from reviews.common.api import AdminApiView
from reviews.users.serializers import UserExportSerializer


class UserExportView(AdminApiView):
    @extend_schema(responses=UserExportSerializer)
    def get(self, request: Request, user_id: str) -> Response:
        """Export all stored data about a user."""
        user = find_user(self.bot, limits.check_external_id(user_id))
        if user is None:
            raise Http404
        return Response(export_user(user))
