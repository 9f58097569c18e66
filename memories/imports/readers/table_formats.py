"""Column aliases and row parsing for the two table formats: chat log and experience cards."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from memories.capture.inputs import MessageInput
from memories.changes.validation import validate_example_queries
from memories.exceptions import DomainError
from memories.imports.readers.example_cells import parse_example_cell
from memories.imports.readers.tables import match_columns, normalize_heading
from memories.imports.readers.values import (
    ValueParser,
    is_explicit_false,
    normalize_keyword,
    parse_feedback,
    parse_identifier,
)
from memories.imports.records import (
    AmbiguousFileError,
    ConversationFragment,
    ImportedConversation,
    ImportedMemory,
    InvalidValueError,
    RecordLocation,
)
from memories.models import Import, IssueType, Kind, Role, Status

Format = Import.Format

# Ambiguous headings: the user id, or the question if the table has an answer column but no question column.
USER_HEADINGS = "user customer visitor human 用户 用戶 客户 访客 买家".split()
COLUMN_ALIASES_BY_FORMAT: dict[str, dict[str, list[str]]] = {
    Format.LOG: {
        "conversation_id": "session_id chat_id dialog_id dialogue_id thread_id conv_id ticket_id conversation session "
        "会话ID 对话ID 会话编号 对话编号 会话号 會話ID 工单号 会话 对话".split(),
        "user_id": "customer_id visitor_id end_user_id uid openid 用户ID 用戶ID 客户ID 访客ID 买家ID 用户编号 客户编号 "
        "user_name 用户名".split()
        + USER_HEADINGS,
        "role": "speaker sender_type sender from author 角色 发送方 发送者 发送人 发言人 说话人 消息来源".split(),
        "content": "message text message_text body utterance "
        "内容 內容 消息内容 聊天内容 对话内容 消息 文本".split(),
        "question": "query prompt user_message user_query input "
        "问题 用户问题 提问 用户提问 用户消息 用户输入 問題".split(),
        "answer": "reply response bot_reply ai_response output assistant bot agent 回答 回复 答案 机器人回复 "
        "机器人回答 客服回复 AI回复 助手 机器人 客服".split(),
        "time": "created_at timestamp datetime sent_at started_at "
        "时间 发送时间 消息时间 创建时间 日期时间 時間".split(),
        "date": ["day", "日期"],
        "feedback": "rating 反馈 用户反馈 评价".split(),
        "feedback_comment": "反馈内容 评价内容".split(),
        "allow_review": "consent 授权 是否授权".split(),
    },
    Format.CARDS: {
        "issue_type": "type category 问题类型 错误类型 类型 分类".split(),
        "issue_description": "issue description problem mistake text 问题描述 错误描述 问题 描述".split(),
        "correct_approach": "approach solution fix 正确做法 正确处理方式 正确方式 解决方案 处理方式".split(),
        "applicable_scenario": "scenario 适用场景 场景".split(),
        "example_queries": "example_questions examples example_query example_question sample_questions "
        "示例问题 问题示例 示例问法 常见问法 相似问法 相似问题 问法 示例".split(),
        "always_include": "always_serve always_included 始终提供 始终包含 总是包含".split(),
        # Columns of the memory export, used to reject other kinds and inactive cards.
        "kind": [],
        "status": [],
    },
}
ISSUE_TYPE_BY_ALIAS = {
    normalize_heading(name): issue_type
    for issue_type, names in {
        IssueType.FACT_ERROR: "factual_error 事实错误 事实性错误",
        IssueType.LOGIC_ERROR: "logical_error 逻辑错误",
        IssueType.POLICY_ERROR: "政策错误 规则错误 策略错误",
        IssueType.MISSING_INFO: "missing_information 信息缺失 信息遗漏 缺少信息",
        IssueType.AMBIGUITY: "ambiguous 歧义 表述歧义 表述不清 表述模糊 表达含糊",
    }.items()
    for name in [issue_type.value, *names.split()]
}
_TRUE_KEYWORDS = "true yes y 1 1.0 on x 是 真".split()


def get_template_headings(table_format: str) -> list[str]:
    """Return the headings of the blank template for `table_format`, in the active language."""
    if table_format == Format.LOG:
        english, chinese = "conversation_id user_id time role content", "会话ID 用户ID 时间 角色 内容"
    else:
        english, chinese = (
            "issue_type issue_description correct_approach applicable_scenario example_queries",
            "问题类型 问题描述 正确做法 适用场景 示例问题",
        )
    return (chinese if get_language() == "zh-hans" else english).split()


def detect_table_format(headings: list[str]) -> Format:
    """Return `CARDS` if `headings` match two or more card columns and lack a required chat log column.

    Otherwise return `LOG`.
    """
    log_columns, card_columns = (
        match_columns(headings, COLUMN_ALIASES_BY_FORMAT[table_format])
        for table_format in (Format.LOG, Format.CARDS)
    )
    is_log = not get_missing_columns(Format.LOG, resolve_ambiguous_columns(Format.LOG, headings, log_columns))
    return Format.CARDS if len(card_columns) > 1 and not is_log else Format.LOG


def resolve_ambiguous_columns(
    table_format: str, headings: list[str], matched_columns: dict[str, int]
) -> dict[str, int]:
    """Return a copy of `matched_columns` (name to index) with ambiguous chat log columns resolved.

    Role and content columns take precedence over question and answer columns. If there is an answer column
    but no question column, the content column or the first of `USER_HEADINGS` becomes the question.
    """
    mapping = dict(matched_columns)
    if table_format == Format.LOG and {"role", "content"} <= mapping.keys():
        return {name: index for name, index in mapping.items() if name not in ("question", "answer")}
    if table_format == Format.LOG and "answer" in mapping and "question" not in mapping:
        if "content" in mapping:
            mapping["question"] = mapping.pop("content")
        elif user_column_indexes := [
            index for index, heading in enumerate(headings) if normalize_heading(heading) in USER_HEADINGS
        ]:
            mapping = {name: index for name, index in mapping.items() if index != user_column_indexes[0]}
            mapping["question"] = user_column_indexes[0]
    return mapping


def get_missing_columns(table_format: str, column_names: Collection[str]) -> list[str]:
    """Return the columns that `table_format` requires and `column_names` lacks."""
    if table_format == Format.CARDS:
        required_columns = ["issue_type", "issue_description"]
    else:
        required_columns = (
            ["question", "answer"] if _has_question_answer_columns(column_names) else ["role", "content"]
        )
    return [name for name in required_columns if name not in column_names]


def _has_question_answer_columns(column_names: Collection[str]) -> bool:
    """Return True if `column_names` describe one turn per row rather than one message per row."""
    return not ("role" in column_names and "content" in column_names) and (
        "question" in column_names or "answer" in column_names
    )


def parse_table_row(
    table_format: str, location: RecordLocation, row: dict[str, str], value_parser: ValueParser
) -> ImportedConversation | ImportedMemory:
    """Parse `row`, which maps each column of the table to its cell. Raise `DomainError` if it is invalid."""
    return (
        _parse_card_row(location, row)
        if table_format == Format.CARDS
        else _parse_log_row(location, row, value_parser)
    )


def _parse_log_row(
    location: RecordLocation, row: dict[str, str], value_parser: ValueParser
) -> ImportedConversation:
    """Parse `row` as a fragment keyed by conversation id, or else by user id and local date.

    Without either id, a question-and-answer row is a complete conversation and a message row raises
    `AmbiguousFileError`.
    """
    created_at = _parse_row_timestamp(row, value_parser)
    if _has_question_answer_columns(row):
        role_text_pairs = [(Role.USER, row["question"]), (Role.ASSISTANT, row["answer"])]
    else:
        role = value_parser.parse_role(row["role"]) if row["role"] or row["content"] else None
        role_text_pairs = [(role, row["content"])] if role else []
    feedback, comment = parse_feedback(row.get("feedback")), row.get("feedback_comment", "")
    name = "" if _has_question_answer_columns(row) else value_parser.get_personal_name(row["role"])
    messages = [
        MessageInput(role, text, created_at, name=name)
        if role == Role.USER
        else MessageInput(role, text, created_at, None, feedback, comment)
        for role, text in role_text_pairs
    ]
    is_excluded = is_explicit_false(row.get("allow_review"))
    if "conversation_id" in row:
        if not row["conversation_id"]:
            raise DomainError(_("The row has no conversation id. If cells are merged, fill in each row."))
        conversation_id, user_id = (
            parse_identifier(row["conversation_id"]),
            parse_identifier(row.get("user_id") or None),
        )
        return ConversationFragment(
            location, messages, user_id, conversation_id, is_excluded, key=conversation_id
        )
    user_id = parse_identifier(row.get("user_id"))
    if user_id or value_parser.options.user_id:
        local_date = created_at.astimezone(value_parser.zone).date() if created_at else ""
        return ConversationFragment(
            location, messages, user_id, "", is_excluded, key=f"{local_date} {user_id}"
        )
    if not _has_question_answer_columns(row):
        cause = _("The row has no conversation id or user id. Choose a column for one, or specify a user id.")
        raise AmbiguousFileError(cause, "")
    return ImportedConversation(location, messages, is_excluded=is_excluded)


def _parse_row_timestamp(row: dict[str, str], value_parser: ValueParser) -> datetime | None:
    """Return the timestamp in the `time` or `date` cell, combining them if `time` has no date."""
    date_text, time_text = row.get("date", ""), row.get("time", "")
    if date_text and re.fullmatch(r"\D{0,3}\d\d?:[\d:.]+\D{0,3}", time_text):
        return value_parser.parse_timestamp(f"{date_text.removesuffix(' 00:00:00')} {time_text}")
    return value_parser.parse_timestamp(time_text or date_text)


def _parse_card_row(location: RecordLocation, row: dict[str, str]) -> ImportedMemory:
    """Parse `row` as an experience card.

    Raise `DomainError` for another kind, a rejected or superseded status, or an invalid value.
    """
    if row.get("kind") in Kind.values and row["kind"] != Kind.EXPERIENCE:
        raise DomainError(
            _("Only experience cards can be imported from a table. To move a bot, use its archive.")
        )
    if row.get("status") in (Status.REJECTED, Status.SUPERSEDED):
        raise DomainError(_("A card with status rejected or superseded cannot be imported."))
    issue_type = ISSUE_TYPE_BY_ALIAS.get(normalize_heading(row["issue_type"]))
    if issue_type is None:
        types = ", ".join(IssueType.values)
        raise InvalidValueError(
            _("issue_type must be one of %(types)s.") % {"types": types}, row["issue_type"]
        )
    details: dict[str, Any] = {
        name: row.get(name, "") for name in ("correct_approach", "applicable_scenario")
    }
    if queries := validate_example_queries(parse_example_cell(row.get("example_queries", ""))):
        details["example_queries"] = queries
    if _parse_always_include(row.get("always_include", "")):
        details["always_include"] = True
    return ImportedMemory(
        location, Kind.EXPERIENCE, row["issue_description"], issue_type=issue_type, details=details
    )


def _parse_always_include(cell: str) -> bool:
    """Parse `cell` as a boolean; blank is False. Raise `InvalidValueError` for an unrecognized value."""
    if cell in ("✓", "✔", "√") or normalize_keyword(cell) in _TRUE_KEYWORDS:
        return True
    if cell in ("", "-", "—") or is_explicit_false(cell) or normalize_keyword(cell) in ("n", "0.0", "假"):
        return False
    raise InvalidValueError(_("always_include must be true or false."), cell)
