"""Views of the Connect page's tabs and downloads. None of them exposes a secret."""

import json
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header, urlencode

from reviews.common.access import BotRequest, require_viewer
from reviews.common.forms import validate_form
from reviews.connect import chatflow
from reviews.connect.address import get_reachability_warnings
from reviews.connect.forms import ServerUrlForm
from reviews.connect.status import get_api_call_statuses
from reviews.connect.tools import build_tool_schema

EXAMPLES_DIRECTORY = Path(__file__).parents[1] / "examples"


def _get_server_url(request: BotRequest) -> str:
    """Return the scheme and host of `request`, without a trailing slash."""
    return request.build_absolute_uri("/").rstrip("/")


def _make_server_url_form(request: BotRequest) -> ServerUrlForm:
    """Return a form bound to the `address` query parameter, which defaults to the request's own origin."""
    return ServerUrlForm({"address": request.GET.get("address") or _get_server_url(request)})


def _render_connect_tab(request: BotRequest, tab: str, **context: Any) -> HttpResponse:
    """Render `connect/<tab>.html` with `context`, the server URL form and the API call statuses."""
    form = _make_server_url_form(request)
    server_url = form.cleaned_data["address"] if form.is_valid() else _get_server_url(request)
    context |= {
        "tab": tab,
        "form": form,
        "server_url": server_url,
        "tab_query_string": f"?{urlencode({'address': server_url})}"
        if server_url != _get_server_url(request)
        else "",
        "reachability_warnings": get_reachability_warnings(server_url)
        if form.is_valid() and tab != "code"
        else [],
        "statuses": get_api_call_statuses(request.bot),
    }
    return render(request, f"connect/{tab}.html", context)


@require_viewer
def show_chatflow_tab(request: BotRequest) -> HttpResponse:
    """Render the Connect tab for calling this server from the HTTP request nodes of a Dify chatflow."""
    return _render_connect_tab(request, "chatflow", http_nodes=chatflow.build_http_request_nodes())


@require_viewer
def show_knowledge_tab(request: BotRequest) -> HttpResponse:
    """Render the Connect tab for using this server as a Dify external knowledge base."""
    return _render_connect_tab(request, "knowledge")


@require_viewer
def show_tools_tab(request: BotRequest) -> HttpResponse:
    """Render the Connect tab for calling this server as a Dify custom tool."""
    operations = [item["post"] for item in build_tool_schema("")["paths"].values()]
    return _render_connect_tab(
        request, "tools", operation_ids=[operation["operationId"] for operation in operations]
    )


@require_viewer
def show_code_tab(request: BotRequest) -> HttpResponse:
    """Render the Connect tab with the shell and Python examples."""
    shell_example, python_example = (
        (EXAMPLES_DIRECTORY / filename).read_text(encoding="utf-8").strip()
        for filename in ("chat.sh", "bot.py")
    )
    return _render_connect_tab(request, "code", shell_example=shell_example, python_example=python_example)


@require_viewer
def show_last_calls(request: BotRequest) -> HttpResponse:
    """Render the polled HTML fragment with the latest success and failure of each bot-facing API call."""
    return render(request, "connect/last_calls.html", {"statuses": get_api_call_statuses(request.bot)})


def _make_attachment_response(filename: str, content_type: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=filename)}
    return HttpResponse(text, f"{content_type}; charset=utf-8", headers=headers)


@require_viewer
def download_chatflow(request: BotRequest) -> HttpResponse:
    """Return the chatflow DSL as an attachment. Raise DomainError if `address` is invalid."""
    dsl = chatflow.build_chatflow_dsl(request.bot, validate_form(_make_server_url_form(request))["address"])
    return _make_attachment_response(f"{request.bot.slug}-chatflow.yml", "application/yaml", dsl)


@require_viewer
def download_tool_schema(request: BotRequest) -> HttpResponse:
    """Return the custom tool's schema as an attachment. Raise DomainError if `address` is invalid."""
    schema = build_tool_schema(validate_form(_make_server_url_form(request))["address"])
    return _make_attachment_response(
        f"{request.bot.slug}-tools.json", "application/json", json.dumps(schema, indent=2)
    )
