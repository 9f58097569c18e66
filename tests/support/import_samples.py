"""Sample files with the same two conversations in every import format, and helpers to import them."""

import csv
import gzip
import io
import json
import zipfile
from datetime import UTC

import openpyxl
from django.core.management import CommandError, call_command

from memories.imports.readers.file_reader import FileReader
from memories.imports.records import ImportedConversation, ImportOptions, RecordError

CONVERSATIONS = {
    "c1": ["我穿L码，能开发票吗", "可以，请提供税号", '税号是 "91-77", 谢谢', "好的\n已经登记"],
    "c2": ["Do you ship to Leeds?", "Yes, in 3 days"],
}
USERS = {"c1": "ann", "c2": "bob"}
ROLES = ("user", "assistant")
EXPECTED_MESSAGES = sorted(
    [(ROLES[index % 2], text) for index, text in enumerate(texts)] for texts in CONVERSATIONS.values()
)


def make_sample_messages(conversation_id, role="role", content="content", roles=ROLES):
    return [
        {role: roles[index % 2], content: text} for index, text in enumerate(CONVERSATIONS[conversation_id])
    ]


def make_native_records():
    return [
        {
            "conversation_id": conversation_id,
            "user_id": USERS[conversation_id],
            "messages": make_sample_messages(conversation_id),
        }
        for conversation_id in CONVERSATIONS
    ]


def encode_jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def encode_zip(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zip_file:
        for name, content in members.items():
            zip_file.writestr(name, content)
    return file.getvalue()


def encode_csv(rows, encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(encoding)


def encode_workbook(**sheets):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()


def make_log_rows(headings=("conversation_id", "user_id", "time", "role", "content"), roles=ROLES):
    """Return a heading row and one row per message, sorted by time so that the conversations interleave."""
    rows = [
        [conversation_id, USERS[conversation_id], f"2025-03-01 10:0{index}:00", roles[index % 2], text]
        for conversation_id, texts in CONVERSATIONS.items()
        for index, text in enumerate(texts)
    ]
    return [list(headings), *sorted(rows, key=lambda row: row[2])]


def make_turns():
    """Return (conversation id, query, answer) for each turn, with the conversations interleaved."""
    indexed_turns = [
        (index, conversation_id, *texts[index : index + 2])
        for conversation_id, texts in CONVERSATIONS.items()
        for index in range(0, len(texts), 2)
    ]
    return [turn[1:] for turn in sorted(indexed_turns)]


def make_dify_records(**extra_fields):
    return [
        {
            "conversation_id": conversation_id,
            "message_id": f"m{index}",
            "query": query,
            "answer": answer,
            "inputs": {},
            **extra_fields,
        }
        for index, (conversation_id, query, answer) in enumerate(make_turns())
    ]


def make_openai_record(conversation_id):
    first_message, *other_messages = make_sample_messages(conversation_id)
    return {
        "messages": [
            {"role": "system", "content": "You are a shop's helper."},
            first_message
            | {
                "content": [
                    {"type": "image_url", "image_url": {}},
                    {"type": "text", "text": first_message["content"]},
                ]
            },
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "tool", "content": "{}"},
            *other_messages,
        ]
    }


def make_chatgpt_record(conversation_id):
    def make_node(parent, role, text, content_type="text", **extra_fields):
        content = {"content_type": content_type, "parts": [{"asset_pointer": "x"}, text]}
        return {"parent": parent, "message": {"author": {"role": role}, "content": content, **extra_fields}}

    mapping = {
        "root": {"parent": None, "message": None},
        "hidden": make_node(
            "root", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}
        ),
        "thought": make_node("hidden", "assistant", "Hmm", "thoughts"),
        "-1": make_node("thought", "assistant", "search()", recipient="web"),
        "regenerated": make_node("0", "assistant", "A first try"),
    }
    for index, text in enumerate(CONVERSATIONS[conversation_id]):
        mapping[str(index)] = make_node(
            str(index - 1), ROLES[index % 2], text, recipient="all", create_time=None
        )
    return {
        "id": conversation_id,
        "create_time": 1740823200.5,
        "current_node": str(index),
        "mapping": mapping,
    }


def make_pasted_transcript(labels=("用户：", "助手: ")):
    transcripts = (
        "\n".join(labels[index % 2] + text for index, text in enumerate(texts))
        for texts in CONVERSATIONS.values()
    )
    return "\n\n---\n".join(transcripts).encode()


CHINESE_LOG = make_log_rows(["会话ID", "用户ID", "发送时间", "角色", "内容"], ["客户", "客服"])
SAMPLE_FILES = {
    "own": encode_jsonl(make_native_records()),
    "own as an indented array": json.dumps(make_native_records(), indent=2).encode(),
    "own in a wrapper": json.dumps({"conversations": make_native_records()}).encode(),
    "own in UTF-16": encode_jsonl(make_native_records()).decode().encode("utf-16"),
    "openai": encode_jsonl(map(make_openai_record, CONVERSATIONS)),
    "bare lists of messages": encode_jsonl(map(make_sample_messages, CONVERSATIONS)),
    "sharegpt": json.dumps(
        [
            {"conversations": make_sample_messages(name, "from", "value", ["human", "gpt"])}
            for name in CONVERSATIONS
        ]
    ).encode(),
    "chatgpt": encode_zip(
        **{
            f"conversations-00{index}.json": json.dumps([make_chatgpt_record(name)])
            for index, name in enumerate(CONVERSATIONS)
        },
        **{"user.json": "{}"},
    ),
    "dify": gzip.compress(encode_jsonl(make_dify_records())),
    "csv": encode_csv(make_log_rows()),
    "csv, newest first": encode_csv([make_log_rows()[0], *reversed(make_log_rows()[1:])]),
    "csv in GBK": encode_csv(CHINESE_LOG, "gbk"),
    "csv in a zip": encode_zip(**{"log.csv": encode_csv(make_log_rows()), "__MACOSX/._log.csv": "x"}),
    "csv of turns": encode_csv([["Session ID", "User", "Assistant"], *make_turns()]),
    "rows as JSON": encode_jsonl(
        dict(zip(make_log_rows()[0], row, strict=True)) for row in make_log_rows()[1:]
    ),
    "xlsx": encode_workbook(log=[["三月"], *CHINESE_LOG]),
    "pasted": make_pasted_transcript(),
    "pasted in Markdown": make_pasted_transcript(["**User:** ", "**Assistant**: "]),
}


def read_records(content, zone=UTC, **options):
    return list(FileReader(io.BytesIO(content), zone, ImportOptions(**options)))


def get_messages(records):
    """Assert that all `records` are conversations and return their sorted (role, content) lists."""
    assert all(isinstance(record, ImportedConversation) for record in records), records
    return sorted(
        [(message.role, message.content) for message in conversation.messages] for conversation in records
    )


def get_record_errors(records):
    return [str(record) for record in records if isinstance(record, RecordError)]


def run_import(directory, content, *options, consent=True):
    """Run `import_conversations` on `content` for the bot "shop" and return (exit code, combined output)."""
    (directory / "file").write_bytes(content)
    output = io.StringIO()
    arguments = [
        directory / "file",
        "--bot",
        "shop",
        *options,
        *(["--consent", "granted"] if consent else []),
    ]
    try:
        call_command("import_conversations", *arguments, stdout=output, stderr=output)
    except CommandError as error:
        return error.returncode, f"{output.getvalue()}{error}"
    return 0, output.getvalue()
