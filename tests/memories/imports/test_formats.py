"""Tests of format detection and record parsing."""

import gzip
import json
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memories.exceptions import DomainError
from memories.imports.readers import json_stream
from memories.imports.readers.values import ValueParser
from memories.imports.records import ImportOptions
from tests.support import import_samples
from tests.support.import_samples import (
    EXPECTED_MESSAGES,
    SAMPLE_FILES,
    encode_csv,
    encode_jsonl,
    get_messages,
    get_record_errors,
    read_records,
)

SHANGHAI = ZoneInfo("Asia/Shanghai")


@pytest.mark.parametrize("name", SAMPLE_FILES)
def test_every_format_yields_the_same_conversations(name):
    expected_messages = EXPECTED_MESSAGES
    if name == "openai":  # that sample has a tool result after the first question
        expected_messages = [[messages[0], ("tool", "{}"), *messages[1:]] for messages in EXPECTED_MESSAGES]
    assert get_messages(read_records(SAMPLE_FILES[name])) == expected_messages


@pytest.mark.parametrize(("encoding", "ascii_row_count"), [("utf-8", 10_000), ("gbk", 500)])
def test_chinese_after_a_long_ascii_prefix_is_decoded(encoding, ascii_row_count):
    rows = [
        ["question", "answer"],
        *[["Where is my order?", "On its way"]] * ascii_row_count,
        ["我要退货", "好的"],
    ]
    assert read_records(encode_csv(rows, encoding))[-1].messages[0].content == "我要退货"


def test_cp1252_requires_an_explicit_encoding():
    content = encode_csv([["question", "answer"], ["I’m at the café", "Yes"]], "cp1252")
    assert "Choose the encoding" in get_record_errors(read_records(content))[0]
    assert read_records(content, encoding="cp1252")[0].messages[0].content == "I’m at the café"


def read_timestamp(text, **options):
    """Return the timestamp parsed from a CSV cell containing `text`, or the record error as a string."""
    [conversation] = read_records(
        encode_csv([["session", "time", "role", "text"], ["c", text, "user", "hi"]]), SHANGHAI, **options
    )
    return conversation.messages[0].created_at if hasattr(conversation, "messages") else str(conversation)


@pytest.mark.parametrize(
    "text",
    [
        *[
            "2025-03-14 15:30",
            "2025-03-14T07:30:00Z",
            "2025/3/14 15:30",
            "2025年3月14日 下午3:30",
            "14.03.2025 15:30",
        ],
        *[
            "3/14/25 3:30 PM",
            "14 Mar 2025 15:30 GMT+8",
            "1741937400",
            "1741937400000",
            "45730.6458333",
            "20250314153000",
        ],
    ],
)
def test_timestamp_formats_parse_to_the_same_value(text):
    assert read_timestamp(text) == datetime(2025, 3, 14, 15, 30, tzinfo=SHANGHAI)


@pytest.mark.parametrize("text", ["15:30", "yesterday", "March 14", "2025-03-14 15:30 CST", "7"])
def test_invalid_timestamp_is_reported_with_its_line_number(text):
    assert read_timestamp(text).startswith("line 2: Invalid timestamp")


def test_ambiguous_date_requires_date_order():
    with pytest.raises(DomainError, match=r"line 2: .*date order.*01/02/2025"):
        read_timestamp("01/02/2025")
    assert (
        read_timestamp("01/02/2025", date_order="dmy").month,
        read_timestamp("01/02/2025", date_order="mdy").month,
    ) == (
        2,
        1,
    )


def test_invalid_lines_are_reported_and_adjacent_lines_are_parsed():
    first_line, last_line = (encode_jsonl([record]) for record in import_samples.make_native_records())
    invalid_lines = [
        b'{"messages": [\t',
        b"oops",
        b"7",
        b'{"messages": [{"role": "manager", "content": "x"}]}',
        b'{"user_id": "DEFAULT-USER", "messages": []}',
        b'{"messages": ' + b"[" * 5000 + b"]" * 5000 + b"}",
        encode_jsonl([{"messages": [{"role": "user", "content": "x" * 100_001}]}]).strip(),
        b'{"messages": [{"role": "user", "content": "\xff"}]}',
    ]
    records = read_records(first_line + b"\n".join(invalid_lines) + b"\n" + last_line, encoding="utf-8")
    expected_causes = [
        "Invalid JSON",
        "Invalid JSON",
        "JSON object",
        "[manager]",
        "DEFAULT-USER",
        "50 levels",
        "100,000",
        "utf-8",
    ]
    for line, (record_error, cause) in enumerate(
        zip(get_record_errors(records), expected_causes, strict=True), 2
    ):
        assert record_error.startswith(f"line {line}:")
        assert cause in record_error
    assert get_messages([records[0], records[-1]]) == EXPECTED_MESSAGES


def test_indented_array_resumes_after_an_invalid_item_and_reports_truncation():
    text = json.dumps([{"messages": "BROKEN"}, *import_samples.make_native_records()], indent=2).replace(
        '"BROKEN"', "nope"
    )
    item_error, *conversations, truncation_error = read_records(text[:-1].encode())
    assert str(item_error).startswith("line 2, item 1: Invalid JSON")
    assert get_messages(conversations) == EXPECTED_MESSAGES
    assert "Unexpected end of file" in str(truncation_error)


@pytest.mark.parametrize("name", ["own", "own as an indented array", "sharegpt"])
def test_json_parsing_is_independent_of_chunk_size(name, monkeypatch):
    for chunk_size in range(1, 40):
        monkeypatch.setattr(json_stream, "CHUNK_CHARACTERS", chunk_size)
        assert get_messages(read_records(SAMPLE_FILES[name])) == EXPECTED_MESSAGES


def test_unknown_headings_and_roles_require_a_mapping():
    content = encode_csv(
        import_samples.make_log_rows(["单子", "谁的", "几点", "哪边", "说了啥"], ["买方", "小蜜"])
    )
    with pytest.raises(DomainError, match=r"No column is headed role.*哪边"):
        read_records(content)
    columns = {"conversation_id": "单子", "role": "哪边", "content": "说了啥"}
    assert len(get_record_errors(read_records(content, columns=columns))) == 6
    assert (
        get_messages(read_records(content, columns=columns, roles={"买方": "user", "小蜜": "assistant"}))
        == EXPECTED_MESSAGES
    )


def test_rows_without_ids_are_not_merged():
    content = encode_csv([["role", "content"], ["user", "I am Ann"], ["user", "I am Bob"]])
    with pytest.raises(DomainError, match="no conversation id or user id"):
        read_records(content)
    assert len(read_records(content, user_id="ann")) == 1
    assert len(read_records(encode_csv([["问题", "回答"], ["a", "b"], ["c", "d"]]))) == 2


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["c", "ann", "user", "a"], ["c", "bob", "user", "b"]], "more than one user"),
        ([["c", "1.38E+10", "user", "a"]], "id was rounded"),
        ([["", "ann", "user", "a"]], "has no conversation id"),
    ],
)
def test_conflicting_rounded_or_missing_ids_are_rejected(rows, cause):
    [record_error] = read_records(encode_csv([["会话ID", "用户ID", "角色", "内容"], *rows]))
    assert cause in str(record_error)


def test_transcript_may_be_on_one_line_or_have_labels_inside_an_answer():
    assert get_messages(read_records("用户: 包邮吗 助手: 包邮".encode())) == [
        [("user", "包邮吗"), ("assistant", "包邮")]
    ]
    [conversation] = read_records(b"User: Price?\nBot: Here:\nPrice: 20\n---\nMore later\nUser: ok")
    assert conversation.messages[1].content == "Here:\nPrice: 20\n---\nMore later"


@pytest.mark.parametrize(("name", "language"), [("own", "json"), ("sharegpt", ""), ("csv", "csv")])
def test_markdown_fence_around_a_file_is_ignored(name, language):
    assert (
        get_messages(read_records(f"```{language}\n".encode() + SAMPLE_FILES[name] + b"\n```\n"))
        == EXPECTED_MESSAGES
    )


def test_unknown_speaker_is_not_attributed_to_the_user():
    [record_error] = read_records(b"User: hello\nManager: I am vegan\nAssistant: noted")
    assert str(record_error).startswith("line 2: Unknown speaker")


def test_dify_export_preserves_feedback_and_allow_review_false():
    conversations = read_records(
        encode_jsonl(
            import_samples.make_dify_records(
                feedback=[{"rating": "dislike", "content": "错了"}], inputs={"allow_review": False}
            )
        )
    )
    assert {
        (conversation.messages[1].feedback, conversation.messages[1].comment, conversation.is_excluded)
        for conversation in conversations
    } == {("bad", "错了", True)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no records"),
        (b"Dear diary\nnothing happened", "Unknown file format"),
        (b"\xd0\xcf\x11\xe0rest", "Save it as .xlsx"),
        (SAMPLE_FILES["dify"][:-30], "corrupt"),
        (SAMPLE_FILES["xlsx"][:-30], "corrupt"),
        (import_samples.encode_zip(**{"a.csv": "", "b.csv": ""}), "exactly one file"),
        (import_samples.encode_zip(**{"conversations.json": " " * 30_000_000}), "decompressed size exceeds"),
        (gzip.compress(SAMPLE_FILES["own"] + b"\n" * 30_000_000), "decompressed size exceeds"),
    ],
    ids=range(8),
)
def test_unreadable_file_raises_an_error_with_the_cause(content, cause):
    with pytest.raises(DomainError, match=cause):
        read_records(content)


JSON_KEYS = (
    "messages mapping current_node message parent author role content parts memory user_id query answer "
)
JSON_KEYS += "conversation_id message_id feedback inputs results created_at categories type text"
ANY_JSON = st.recursive(
    st.sampled_from([None, True, 0, 1.5, 1e300, "", "user", "text", "message", "\x00\ud83d"]),
    lambda children: (
        st.lists(children, max_size=3)
        | st.dictionaries(st.sampled_from(JSON_KEYS.split()), children, max_size=6)
    ),
)


@settings(max_examples=300)
@given(ANY_JSON)
def test_arbitrary_json_line_does_not_affect_other_records(value):
    with suppress(DomainError):  # raised only for a file-level error
        records = read_records(SAMPLE_FILES["own"] + json.dumps(value).encode())
        assert get_messages(records[:2]) == EXPECTED_MESSAGES


TRANSCRIPT_TOKENS = [
    "User: ",
    "用户：",
    "**Assistant:** ",
    "客服 (",
    ")：",
    "Order: 1",
    "[",
    "] ",
    "\n",
    "\n---\n",
    " ",
    "\0",
    "好",
]
TIMESTAMP_TOKENS = [
    "2025-03-01",
    "2025年3月1日",
    "01/02/",
    "99",
    " 14:30",
    "T00:00",
    "下午",
    "+23:59",
    " GMT+8",
    "²",
    ".",
    "e9",
    "0",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(TRANSCRIPT_TOKENS + TIMESTAMP_TOKENS), max_size=20))
def test_arbitrary_transcript_parses_or_raises_domain_error(tokens):
    with suppress(DomainError):
        assert isinstance(read_records(("User: Hello\n" + "".join(tokens)).encode()), list)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(TIMESTAMP_TOKENS), min_size=1, max_size=5))
@example(["2025-03-01", "T00:00", "+23:59"])
def test_arbitrary_timestamp_is_rejected_or_round_trips_through_the_database(db, tokens):
    with suppress(DomainError):
        timestamp = ValueParser(SHANGHAI, ImportOptions()).parse_timestamp("".join(tokens))
        with connection.cursor() as cursor:
            cursor.execute("SELECT %s", [timestamp])
            assert cursor.fetchone() == (timestamp,)


@settings(max_examples=300)
@given(st.sampled_from(list(SAMPLE_FILES)), st.floats(0, 1), st.binary(max_size=3))
def test_corrupt_file_parses_or_raises_domain_error(name, offset_fraction, replacement):
    offset = int(len(SAMPLE_FILES[name]) * offset_fraction)
    with suppress(DomainError):
        assert isinstance(
            read_records(SAMPLE_FILES[name][:offset] + replacement + SAMPLE_FILES[name][offset + 2 :]), list
        )
