"""The client for an OpenAI-compatible chat model, with structured output and token accounting."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from pydantic import BaseModel, ValidationError

from memories.db.connections import release_connection
from memories.exceptions import DomainError
from memories.llm.budget import record_token_usage
from memories.llm.dialects import RequestDialect
from memories.llm.json_extraction import extract_json_objects, strip_thinking_tags
from memories.models import Bot, Run
from memories.text.normalization import strip_invalid_characters
from memories.text.secrets import mask_secrets
from memories.text.tokens import count_tokens

if TYPE_CHECKING:
    import openai

Prompt = list[dict[str, str]]

MAX_PARSE_RETRIES = 2  # retries after a reply that fails parsing or validation
MAX_TRACE_CHARACTERS = 20_000
HINT_BY_HTTP_STATUS = {
    401: "Check OPENAI_API_KEY.",
    403: "Check OPENAI_API_KEY.",
    404: "Check HINDSIGHT_MODEL and OPENAI_BASE_URL.",
}

# The dialect of the last successful request, by base URL and model name.
_dialect_cache: dict[tuple[str | None, str], RequestDialect] = {}


class ChatModelError(Exception):
    """A failed model call. `detail` never quotes the response, which may contain a customer's text."""

    def __init__(self, reason: Run.Reason, detail: str = "") -> None:
        """Store `reason` and `detail`, and build the message from the reason's label and `detail`."""
        super().__init__(f"{reason.label} {detail}".strip())
        self.reason, self.detail = reason, detail


@cache
def _get_openai_client(base_url: str | None, api_key: str | None) -> openai.OpenAI:
    import openai  # takes almost a second, which start-up and most commands avoid

    return openai.OpenAI(base_url=base_url, api_key=api_key or "none")  # local servers need no key


@dataclass
class ChatClient:
    """Calls the chat model for one task, accumulating its token counts and a trace of its replies.

    The constructor raises `ChatModelError` if no model is named or configured.
    """

    bot: Bot
    name: str = ""  # the model name; defaults to HINDSIGHT_MODEL
    timeout_seconds: float | None = None
    max_retries: int = 2  # retries by the SDK on HTTP 429, 5xx and timeouts
    prompt_tokens: int = 0
    completion_tokens: int = 0
    trace: list[dict[str, str]] = field(default_factory=list)
    # The unmasked reply of each call, from which reported secrets are read. Never stored.
    raw_replies: list[str] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        """Default `name` to `CHAT_MODEL`. Raise `ChatModelError` if neither is set."""
        self.name = self.name or settings.CHAT_MODEL or ""
        if not self.name:
            raise ChatModelError(Run.Reason.NO_MODEL)

    def complete_text(self, prompt: Prompt) -> str:
        """Return the model's reply to `prompt` without thinking tags. Raise `ChatModelError` on failure."""
        return strip_thinking_tags(
            self._request_completion(prompt, None, settings.CHAT_OUTPUT_TOKENS)[0]
        ).strip()

    def complete_structured[SchemaT: BaseModel](self, prompt: Prompt, schema: type[SchemaT]) -> SchemaT:
        """Return the model's reply to `prompt` as an instance of `schema`.

        `prompt` must describe the schema and contain the word JSON. An invalid reply is retried up to
        `MAX_PARSE_RETRIES` times. Raise `ChatModelError` if a request fails or no reply is valid.
        """
        max_tokens, retry_messages = settings.CHAT_OUTPUT_TOKENS, Prompt()
        for _attempt in range(1 + MAX_PARSE_RETRIES):
            reply, is_truncated = self._request_completion(prompt + retry_messages, schema, max_tokens)
            try:
                return _parse_reply(reply, schema)
            except ValueError as error:
                error_message = "The answer was cut off at the output limit." if is_truncated else str(error)
            if is_truncated:
                # A reasoning model may have used the whole limit on reasoning tokens.
                max_tokens = 2 * settings.CHAT_OUTPUT_TOKENS
            retry_messages = [
                {"role": "assistant", "content": strip_thinking_tags(reply)[:1500].strip() or "(empty)"},
                {
                    "role": "user",
                    "content": f"{error_message} Answer again, briefly, with the JSON object alone.",
                },
            ]
        raise ChatModelError(Run.Reason.UNREADABLE, error_message)

    def _request_completion(
        self, prompt: Prompt, schema: type[BaseModel] | None, max_tokens: int
    ) -> tuple[str, bool]:
        """Request and record one completion. Return its text and whether `max_tokens` truncated it."""
        response = self._send_request(prompt, schema, max_tokens)
        choices = getattr(response, "choices", None)
        message = getattr(choices[0], "message", None) if choices and isinstance(choices, list) else None
        if message is None:
            raise ChatModelError(
                Run.Reason.UNAVAILABLE, "The reply is not a chat completion. Check OPENAI_BASE_URL."
            )
        content = getattr(message, "content", None)
        reply = strip_invalid_characters(content) if isinstance(content, str) else ""
        self.record_completion(prompt, reply, schema, getattr(response, "usage", None))
        finish_reason = response.choices[0].finish_reason
        if getattr(message, "refusal", None) or finish_reason == "content_filter":
            raise ChatModelError(Run.Reason.REFUSED)
        return reply, finish_reason == "length"

    def _send_request(self, prompt: Any, schema: type[BaseModel] | None, max_tokens: int) -> Any:
        """Send `prompt` to the chat model and return the SDK's response. Raise `ChatModelError` on failure.

        After HTTP 400 or 422, retry with the fallback request parameters of `RequestDialect`, if any. The
        database connection is released before the request.
        """
        import openai

        timeout = openai.Timeout(self.timeout_seconds or settings.CHAT_TIMEOUT_SECONDS, connect=5)
        sdk = _get_openai_client(settings.CHAT_BASE_URL, settings.CHAT_API_KEY).with_options(
            timeout=timeout, max_retries=self.max_retries
        )
        cache_key = (settings.CHAT_BASE_URL, self.name)
        dialect = _dialect_cache.get(cache_key, RequestDialect())
        release_connection()
        while True:
            try:
                response = sdk.chat.completions.create(
                    model=self.name, messages=prompt, **dialect.build_request_options(schema, max_tokens)
                )
            except openai.APIStatusError as error:
                status_code = error.status_code
                if status_code in (400, 422) and (fallback := dialect.get_fallback(error.message.lower())):
                    dialect = fallback
                    continue
                is_transient = status_code in (408, 409, 429) or status_code >= 500
                reason = Run.Reason.UNAVAILABLE if is_transient else Run.Reason.REJECTED
                hint = HINT_BY_HTTP_STATUS.get(status_code, "")
                detail = f"HTTP {status_code}. {_format_error_code(error.code)}{hint}".strip()
                raise ChatModelError(reason, detail) from None
            except openai.APITimeoutError:
                raise ChatModelError(
                    Run.Reason.UNAVAILABLE, f"No answer within {timeout.read:g} s."
                ) from None
            except openai.APIError, ValueError:
                raise ChatModelError(Run.Reason.UNAVAILABLE, "Check OPENAI_BASE_URL.") from None
            _dialect_cache[cache_key] = dialect
            return response

    def record_completion(
        self, prompt: Prompt, reply: str, schema: type[BaseModel] | None, usage: Any = None
    ) -> None:
        """Append `reply` to the trace, with secrets masked, and record the token usage for the bot.

        The counts come from the server's `usage` or, if that is missing or invalid, from the o200k tokenizer.
        """
        self.raw_replies.append(reply)
        self.trace.append(
            {"step": schema.__name__ if schema else "", "reply": mask_secrets(reply[:MAX_TRACE_CHARACTERS])}
        )
        input_count, output_count = (
            getattr(usage, "prompt_tokens", None),
            getattr(usage, "completion_tokens", None),
        )
        if not (
            isinstance(input_count, int)
            and isinstance(output_count, int)
            and input_count > 0
            and output_count >= 0
        ):
            *message_token_counts, output_count = count_tokens(
                *(message["content"] for message in prompt), reply
            )
            input_count = sum(message_token_counts)
        self.prompt_tokens += input_count
        self.completion_tokens += output_count
        record_token_usage(self.bot, self.name, input_count, output_count)


def _format_error_code(code: object) -> str:
    """Return "(code) " if `code` is a short ASCII identifier, and so safe to show; otherwise ""."""
    return (
        f"({code}) "
        if isinstance(code, str) and code.isidentifier() and code.isascii() and len(code) < 60
        else ""
    )


def _parse_reply[SchemaT: BaseModel](reply: str, schema: type[SchemaT]) -> SchemaT:
    """Return the last JSON object in `reply` that is valid for `schema`.

    Raise `ValueError`, with a message for the retry prompt, if there is none.
    """
    error_message = "No complete JSON object was found." if reply.strip() else "The answer was empty."
    try:
        objects = extract_json_objects(reply)
    except DomainError:
        objects = []
    for candidate in reversed(objects):  # a later object may correct an earlier one
        try:
            return schema.model_validate(candidate)
        except ValidationError as error:
            error_message = " ".join(
                f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}." for detail in error.errors()[:3]
            )
    raise ValueError(error_message)
