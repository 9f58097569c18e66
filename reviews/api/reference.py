"""Serves the OpenAPI document and its viewer. They contain no bot data, so they require no key."""

from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer


@cache
def _render_openapi_document() -> bytes:
    """Generate the document as JSON, once per process and always in English."""
    with translation.override("en"):
        return OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True), renderer_context={})


@login_not_required
@require_safe
def serve_openapi_document(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_render_openapi_document(), content_type="application/json")


@login_not_required
@require_safe
def show_api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")
