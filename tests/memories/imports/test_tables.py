"""Tests of the CSV and XLSX table reader."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.exceptions import DomainError
from memories.imports.readers.tables import open_table
from reviews.common.downloads import make_csv_response
from tests.support.import_samples import encode_workbook

COLUMNS = {"question": ["问题"], "answer": ["回答"]}
ROWS = [["问题", "回答"], ["能开发票吗, 专票", "可以，请提供税号"], ["包邮吗", "满 99 元包邮"]]
EXPECTED_ROWS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS[1:]]


def read_rows(content):
    with open_table(io.BytesIO(content), COLUMNS) as table:
        table.require_columns("question")
        return [row.error or row.values for row in table.read_rows()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_encoding_and_delimiter_are_detected(encoding, delimiter):
    lines = ["三月记录", "", *(delimiter.join(f'"{cell}"' for cell in row) for row in ROWS), delimiter]
    assert read_rows("\r\n".join(lines).encode(encoding)) == EXPECTED_ROWS


def test_sheet_with_matching_columns_is_selected():
    assert read_rows(encode_workbook(notes=[["Read me"]], log=[["March"], [], *ROWS])) == EXPECTED_ROWS


def test_two_sheets_with_the_same_columns_are_rejected():
    with pytest.raises(DomainError, match="march, april"):
        read_rows(encode_workbook(march=ROWS, april=ROWS))


def test_missing_column_error_lists_expected_and_actual_headings():
    with pytest.raises(DomainError, match=r"question / 问题.*colour, size"):
        read_rows(b"colour,size\nred,M\n")


def test_row_with_extra_cells_is_reported_and_later_rows_are_parsed():
    error, valid_row = read_rows(b"question,answer\nhello, there,hi\nbye,see you\n")
    assert "more cells" in error
    assert valid_row == {"question": "bye", "answer": "see you"}


def test_csv_response_has_a_byte_order_mark_and_escapes_formulas():
    content = make_csv_response("x", ["问题", "n"], [["=1+1", -2], [" @SUM(A1)", None]]).getvalue()
    assert content.decode() == '\ufeff"问题","n"\r\n"\'=1+1",-2\r\n"\' @SUM(A1)",""\r\n'


@settings(max_examples=60)
@given(st.text("=+-@'\",;\n a好", min_size=1).map(str.strip).filter(bool))
def test_arbitrary_text_round_trips_through_csv(text):
    content = make_csv_response("x", ["question", "answer"], [[text, "ok"]]).getvalue()
    assert read_rows(content) == [{"question": text, "answer": "ok"}]
