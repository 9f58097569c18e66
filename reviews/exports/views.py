"""Download views. A list export accepts its list page's query string plus `as=csv` or `as=jsonl`."""

from collections.abc import Callable, Iterator
from typing import cast

from django.http import QueryDict, StreamingHttpResponse
from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.models import MemoryQuerySet
from reviews.cleanup.visibility import exclude_hidden_memories
from reviews.common.access import BotRequest, require_admin, require_curator
from reviews.common.downloads import make_csv_response, make_download_response, make_jsonl_response
from reviews.common.forms import validate_form
from reviews.conversations.filters import ConversationFilterForm
from reviews.curation.filters import MemoryListQuery
from reviews.exports import lists
from reviews.exports.archive.writer import stream_archive
from reviews.users.forms import UserSearchForm
from reviews.users.queries import search_users

ExportRecords = Iterator[lists.ExportRecord]


@require_curator
def export_memories(request: BotRequest) -> StreamingHttpResponse:
    """Stream the visible memories that match the query. Raise `DomainError` for an invalid or semantic one."""
    list_query = MemoryListQuery(request.bot, _get_filter_params(request))
    if errors := list_query.get_errors():
        raise DomainError(errors[0])
    if list_query.is_semantic:
        raise DomainError(
            _("A search by meaning ranks memories and leaves none out. Search by keywords to export.")
        )
    records = lists.serialize_memories(
        exclude_hidden_memories(request.bot, cast(MemoryQuerySet, list_query.get_memories()))
    )
    return _make_export_response(
        request, "memories", records, lists.MEMORY_COLUMNS, lists.flatten_memory_records
    )


@require_curator
def export_conversations(request: BotRequest) -> StreamingHttpResponse:
    """Stream the conversations that match the query's filters, with their messages, as CSV or JSON Lines."""
    records = lists.serialize_conversations(
        ConversationFilterForm(request.GET).get_conversations(request.bot)
    )
    return _make_export_response(
        request, "conversations", records, lists.MESSAGE_COLUMNS, lists.flatten_conversation_records
    )


@require_curator
def export_users(request: BotRequest) -> StreamingHttpResponse:
    """Stream the users that match `?q=` and `?consent=` as CSV or JSON Lines."""
    filters = validate_form(UserSearchForm(request.GET))
    records = lists.serialize_users(search_users(request.bot, filters["q"], filters["consent"]))
    return _make_export_response(request, "users", records, lists.USER_COLUMNS)


@require_admin
def export_archive(request: BotRequest) -> StreamingHttpResponse:
    """Stream the bot's archive, a ZIP file from which `import_bot` can recreate it."""
    return make_download_response(
        f"{_build_file_name(request, 'archive')}.zip", "application/zip", stream_archive(request.bot)
    )


def _get_filter_params(request: BotRequest) -> QueryDict:
    """Return a copy of the query parameters without `as`, which selects the export format."""
    params = request.GET.copy()
    params.pop("as", None)
    return params


def _build_file_name(request: BotRequest, export_name: str) -> str:
    """Return "<bot slug>-<export_name>-<local date>", without an extension."""
    return f"{request.bot.slug}-{export_name}-{request.bot.get_local_date()}"


def _make_export_response(
    request: BotRequest,
    export_name: str,
    records: ExportRecords,
    columns: list[str],
    flatten_records: Callable[[ExportRecords], ExportRecords] = iter,
) -> StreamingHttpResponse:
    """Stream `records` in the format given by the `as` parameter. Raise `DomainError` if it is unknown.

    For CSV, the default, `flatten_records` converts the records to rows and `columns` selects their values.
    """
    file_name = _build_file_name(request, export_name)
    match request.GET.get("as", "csv"):
        case "csv":
            return make_csv_response(
                file_name,
                columns,
                ([row.get(column) for column in columns] for row in flatten_records(records)),
            )
        case "jsonl":
            return make_jsonl_response(file_name, records)
    raise DomainError(_("An export is either as=csv or as=jsonl."))
