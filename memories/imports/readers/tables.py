"""CSV and XLSX reader that identifies columns by their English or Chinese headings."""

import csv
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError

from django.utils.translation import gettext as _

from memories.exceptions import DomainError
from memories.imports.readers import streams
from memories.text.normalization import strip_invalid_characters

# Column name -> alternative headings, in order of precedence.
ColumnAliases = Mapping[str, Collection[str]]

CSV_DELIMITERS = ",\t;|，"
MAX_HEADING_SEARCH_ROWS = 30  # a title and notes may precede the heading row
MAX_WORKBOOK_BYTES = 2**30  # decompressed size; openpyxl loads the shared strings into memory
ZIP_SIGNATURE, XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

csv.field_size_limit(streams.MAX_LINE_CHARACTERS)
_FORMULA_ESCAPE_PATTERN = re.compile(r"^'(?='*\s*[=+\-@＝＋－＠])")  # added by CSV exports


class _RawRow(NamedTuple):
    line_number: int
    cells: list[str]
    error: str = ""


@dataclass(frozen=True)
class ImportTableRow:
    """Data row. Indexing by column name returns the cell, or "" if the column is absent."""

    line_number: int
    values: dict[str, str]
    error: str = ""  # error message if the row is invalid

    def __getitem__(self, column: str) -> str:
        """Return the cell of `column`, or "" if the row has none."""
        return self.values.get(column, "")


@dataclass
class ImportTable:
    """Headings, column mapping and unread data rows of a table. `encoding` is empty for a workbook."""

    headings: list[str]
    mapping: dict[str, int]  # column name -> index; callers may replace it before `read_rows`
    columns: ColumnAliases
    encoding: str = ""
    _data_rows: Iterator[_RawRow] = field(default=iter(()), repr=False)

    def require_columns(self, *names: str) -> None:
        """Raise `DomainError` for the first of `names` that is not in `mapping`."""
        if missing_name := next((name for name in names if name not in self.mapping), None):
            raise self._make_missing_column_error(missing_name, *self.columns[missing_name])

    def get_column_index(self, heading: str) -> int:
        """Return the index of `heading`, ignoring case. Raise `DomainError` if it is absent."""
        for index, table_heading in enumerate(self.headings):
            if table_heading.casefold() == heading.strip().casefold():
                return index
        raise self._make_missing_column_error(heading)

    def _make_missing_column_error(self, *expected_headings: str) -> DomainError:
        actual_headings = ", ".join(heading[:30] for heading in self.headings[:20] if heading)
        return DomainError(
            _("No column is headed %(expected)s. The headings are: %(actual)s.")
            % {
                "expected": " / ".join(expected_headings[:6]),
                "actual": strip_invalid_characters(actual_headings) or "–",
            }
        )

    def read_rows(self) -> Iterator[ImportTableRow]:
        """Consume and yield the data rows, skipping empty rows, repeated headings and Markdown fences."""
        for line, cells, error in self._data_rows:
            if cells[: len(self.headings)] == self.headings or cells == ["```"]:
                continue
            if self.encoding and any(cells[len(self.headings) :]):
                error = _("The row has more cells than there are headings. Put its text in double quotes.")
            values = {name: cells[index] for name, index in self.mapping.items() if index < len(cells)}
            yield ImportTableRow(line, values, error)


@lru_cache(maxsize=2000)
def normalize_heading(heading: str) -> str:
    """Return a comparison key for `heading`, equal for "User ID", "user_id" and "userId (required)"."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", unicodedata.normalize("NFKC", heading[:200]).casefold())


def match_columns(headings: list[str], columns: ColumnAliases) -> dict[str, int]:
    """Map each name in `columns` to the index of the first unused heading that matches it or an alias."""
    keys = [normalize_heading(heading) for heading in headings]
    mapping: dict[str, int] = {}
    for name, aliases in columns.items():
        candidate_indexes = (
            keys.index(key) for key in map(normalize_heading, [name, *aliases]) if key in keys
        )
        if (
            index := next(
                (candidate for candidate in candidate_indexes if candidate not in mapping.values()), None
            )
        ) is not None:
            mapping[name] = index
    return mapping


def is_workbook(file: IO[bytes]) -> bool:
    """Return True if `file` is an Office Open XML package. Raise `DomainError` for a corrupt ZIP file."""
    if not streams.has_file_signature(file, ZIP_SIGNATURE):
        return False
    with streams.open_zip(file) as zip_file:
        return "[Content_Types].xml" in zip_file.namelist()


@contextmanager
def open_table(file: IO[bytes], columns: ColumnAliases, encoding: str = "") -> Iterator[ImportTable]:
    """Yield the table in the seekable CSV or XLSX `file`, with `columns` matched to its headings.

    The delimiter, the heading row and, if empty, `encoding` are detected. Raise `DomainError`, on opening or
    while reading rows, if `file` is not a readable table.
    """
    if streams.has_file_signature(file, XLS_SIGNATURE):
        raise DomainError(
            _("Legacy .xls and password-protected workbooks are not supported. Save it as .xlsx or CSV.")
        )
    if is_workbook(file):
        with _open_workbook(file) as sheets:
            yield _select_sheet(sheets, columns)
        return
    with streams.open_text_stream(file, encoding) as text_stream:
        lines = streams.read_lines(text_stream)
        sample_lines = list(islice(lines, MAX_HEADING_SEARCH_ROWS * 4))
        delimiter = max(
            CSV_DELIMITERS,
            key=lambda candidate: _score_heading_row(
                _build_table(_read_csv_rows(iter(sample_lines), candidate, text_stream.encoding), columns)
            ),
        )
        table = _build_table(
            _read_csv_rows(chain(sample_lines, lines), delimiter, text_stream.encoding), columns
        )
        table.encoding = text_stream.encoding
        yield table


def _build_table(rows: Iterator[_RawRow], columns: ColumnAliases) -> ImportTable:
    """Return a table headed by the best-scoring of the first `MAX_HEADING_SEARCH_ROWS` non-empty `rows`."""
    non_empty_rows = (row for row in rows if row.error or any(row.cells))
    leading_rows = list(islice(non_empty_rows, MAX_HEADING_SEARCH_ROWS))
    candidates = [ImportTable(row.cells, match_columns(row.cells, columns), columns) for row in leading_rows]
    if not candidates:
        return ImportTable([], {}, columns)
    heading_index = max(range(len(candidates)), key=lambda index: _score_heading_row(candidates[index]))
    candidates[heading_index]._data_rows = chain(leading_rows[heading_index + 1 :], non_empty_rows)
    return candidates[heading_index]


def _score_heading_row(table: ImportTable) -> tuple[int, int]:
    """Return a sort key for `table.headings` as the heading row: matched columns, then non-empty cells."""
    match_count, cell_count = len(table.mapping), sum(map(bool, table.headings))
    # A single match in a row of more than two cells is ignored: "user" is both a heading and a role value.
    return (match_count if match_count > 1 or cell_count <= 2 else 0), min(cell_count, 3)


def _read_csv_rows(lines: Iterator[str], delimiter: str, encoding: str) -> Iterator[_RawRow]:
    """Yield the CSV rows in `lines`. A row with a quoting or decoding error has `error` set and no cells."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
            streams.check_text_decoded("".join(cells), encoding)
        except StopIteration:
            return
        except csv.Error:
            message = _("Unclosed or unescaped double quote between this line and line %(line)s.")
            yield _RawRow(line, [], message % {"line": reader.line_num})
        except streams.TextDecodingError as error:
            yield _RawRow(line, [], str(error))
        else:
            yield _RawRow(line, [_FORMULA_ESCAPE_PATTERN.sub("", cell).strip() for cell in cells])


@contextmanager
def _open_workbook(file: IO[bytes]) -> Iterator[dict[str, Iterator[_RawRow]]]:
    """Yield a lazy row iterator for each visible sheet of `file`, keyed by sheet title."""
    import openpyxl  # deferred: the import takes 0.1 s and most processes never read a workbook

    with ExitStack() as stack:
        with _translate_workbook_errors(KeyError, OSError, TypeError, ValueError):
            streams.check_zip_members(
                stack.enter_context(zipfile.ZipFile(file)).infolist(), MAX_WORKBOOK_BYTES
            )
            workbook = stack.enter_context(
                closing(openpyxl.load_workbook(file, read_only=True, data_only=True))
            )
        yield {
            sheet.title: _read_sheet_rows(sheet)
            for sheet in workbook.worksheets
            if sheet.sheet_state == "visible"
        }


@contextmanager
def _translate_workbook_errors(*extra_error_types: type[Exception]) -> Iterator[None]:
    """Re-raise decompression errors, XML errors and `extra_error_types` as `DomainError`."""
    error_types: tuple[type[Exception], ...] = (*streams.DECOMPRESSION_ERRORS, ParseError, *extra_error_types)
    try:
        yield
    except error_types:
        raise DomainError(_("The file is not an Excel workbook, or it is corrupt.")) from None


def _read_sheet_rows(sheet: Any) -> Iterator[_RawRow]:
    """Yield each row of the worksheet as text cells, numbered from 1. Raise `DomainError` if it is corrupt."""
    sheet.reset_dimensions()  # some writers declare incorrect dimensions
    with _translate_workbook_errors(IndexError, ValueError):
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield _RawRow(line, [_format_cell(value) for value in values])


def _format_cell(value: Any) -> str:
    """Return the worksheet cell `value` as text, with integral floats formatted as integers."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r\n", "\n").strip()


def _select_sheet(sheets: dict[str, Iterator[_RawRow]], columns: ColumnAliases) -> ImportTable:
    """Return the table of the sheet whose headings match the most `columns`, then has the most headings.

    Raise `DomainError` if another sheet matches the same columns.
    """
    tables = {name: _build_table(rows, columns) for name, rows in sheets.items()}
    best_table = max(tables.values(), key=_score_heading_row, default=ImportTable([], {}, columns))
    matching_sheet_names = [
        name
        for name, table in tables.items()
        if best_table.mapping and table.mapping.keys() == best_table.mapping.keys()
    ]
    if len(matching_sheet_names) > 1:
        raise DomainError(
            _("Several sheets have the same columns: %(sheets)s. Save each as a separate file.")
            % {"sheets": ", ".join(matching_sheet_names)}
        )
    return best_table
