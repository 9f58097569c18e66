"""Removes from a message what is not part of the conversation: a model's reasoning and embedded files."""

import re
from dataclasses import replace

from memories import limits
from memories.capture.inputs import MessageInput
from memories.models import Feedback, Role
from memories.text.normalization import strip_invalid_characters

IMAGE_PLACEHOLDER = "[image]"
FILE_PLACEHOLDER = "[file]"
MAX_TOOL_RESULT_CHARACTERS = 4_000
# A tool result is masked before its final truncation, so that the limit cannot split a secret.
MAX_UNMASKED_TOOL_RESULT_CHARACTERS = 3 * MAX_TOOL_RESULT_CHARACTERS

# Standard and URL-safe alphabets, with the escapes that JSON and percent-encoding add.
_BASE64_CHARACTER_REGEX = r"(?:[a-z0-9+/_-]|\\/|%2[bf])"
_LINE_BREAK_REGEX = r"(?:\r?\n|(?:\\r)?\\n)"
_DATA_URL_PATTERN = re.compile(
    rf"""
    data:(?:(?P<image>image)|[a-z]{{1,20}})\\?/[a-z0-9.+-]{{1,100}}(?:;(?!base64,)[^;,\s]{{1,200}}){{0,5}}
    (?:
        ;base64,\ ?{_BASE64_CHARACTER_REGEX}*+
        (?:  # MIME line wrapping: full lines, then a last line that ends the URL
            (?:{_LINE_BREAK_REGEX}{_BASE64_CHARACTER_REGEX}{{60,}}+)++
            (?:{_LINE_BREAK_REGEX}{_BASE64_CHARACTER_REGEX}++(?=[=)"'\r\n]|\Z))?
        )?
        (?:=|%3d){{0,2}}
      | (?(image),(?:<(?:\?xml|svg)(?:(?!data:).)*?</svg>|(?:(?![")])[!-~])++)|(?!))  # SVG is often not base64
    )
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL | re.ASCII,
)
_REASONING_TOKEN_PATTERN = re.compile(
    r"""
    (?P<code>```.*?```|`[^`\n]{1,200}`)
  | <(?P<opening>think(?:ing)?)(?:\s[^<>]{0,200})?>
  | (?P<closing></think(?:ing)?\s{0,9}>)
  | (?P<details>  # as Dify's server, Dify's web app and Open WebUI write reasoning
        <details(?:\s[^<>]{0,300})?>\s{0,200}<summary>\s{0,200}(?:thinking|(?:深度)?思考中)[\s.…]{0,200}</summary>
      | <details\s[^<>]{0,300}?(?:data-think|type=["']reasoning)[^<>]{0,300}>
    )
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_DETAILS_TAG_PATTERN = re.compile(r"<(?P<slash>/?)details(?:\s[^<>]{0,300})?>", re.IGNORECASE)
_MID_SENTENCE_PATTERN = re.compile(r"""[\w"'“‘「] ?\Z""")


def clean_message(message: MessageInput) -> MessageInput:
    """Return `message` with its content passed through `clean_text`, which may leave it blank.

    A tool result is also truncated, and its turn id and feedback are cleared. For other roles, if cleaning
    changes a storable text, `original_content` holds the text as received. The function is idempotent.
    """
    original_text = strip_invalid_characters(message.content)
    text = clean_text(message.role, original_text)
    if message.role == Role.TOOL:
        text = text[:MAX_UNMASKED_TOOL_RESULT_CHARACTERS]
        return replace(message, content=text, turn_id=None, feedback=Feedback.NONE, comment="")
    if text == message.content:
        return message
    was_storable = original_text.strip() and len(message.content) <= limits.MAX_MESSAGE_CHARACTERS
    return replace(message, content=text, original_content=message.content if was_storable else "")


def clean_text(role: Role, text: str) -> str:
    """Return `text` with placeholders for `data:` URLs and, if `role` is the assistant, without reasoning."""
    text = _DATA_URL_PATTERN.sub(
        lambda match: IMAGE_PLACEHOLDER if match["image"] else FILE_PLACEHOLDER, text
    )
    return _strip_reasoning(text) if role == Role.ASSISTANT and "<" in text else text


def truncate_tool_result(text: str) -> str:
    """Truncate `text` to `MAX_TOOL_RESULT_CHARACTERS`, ending it with an ellipsis if it was longer.

    The caller must have masked its secrets.
    """
    return text if len(text) <= MAX_TOOL_RESULT_CHARACTERS else f"{text[: MAX_TOOL_RESULT_CHARACTERS - 1]}…"


def _strip_reasoning(text: str) -> str:
    """Return `text` without its reasoning sections. An unclosed section extends to the end of `text`.

    A tag in Markdown code, or an unclosed tag in the middle of a sentence, is kept as a mention.
    """
    kept_parts: list[str] = []
    kept_from = search_from = 0
    unclosed_tags: set[str] = set()
    while token := _REASONING_TOKEN_PATTERN.search(text, search_from):
        search_from = token.end()
        if token["details"]:
            section_end = _find_details_end(text, token.end())
        elif tag := (token["opening"] or "").lower():
            closing_pattern = re.compile(rf"</{tag}\s{{0,9}}>", re.IGNORECASE)
            closing = None if tag in unclosed_tags else closing_pattern.search(text, token.end())
            if closing is None and _MID_SENTENCE_PATTERN.search(
                text, max(0, token.start() - 2), token.start()
            ):
                unclosed_tags.add(tag)
                continue
            section_end = closing.end() if closing else len(text)
        else:
            if token["closing"]:  # some chat templates put the opening tag in the prompt
                kept_from = token.end()
            continue
        kept_parts.append(text[kept_from : token.start()])
        kept_from = search_from = section_end
    return "".join([*kept_parts, text[kept_from:]]).strip() if kept_from else text


def _find_details_end(text: str, start: int) -> int:
    """Return the end offset of the `<details>` element that is open at `start`, or the length of `text`."""
    depth = 1
    for tag in _DETAILS_TAG_PATTERN.finditer(text, start):
        depth += -1 if tag["slash"] else 1
        if not depth:
            return tag.end()
    return len(text)
