"""Schemas of the model's responses. Unambiguous deviations are coerced; any other fails validation."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError, model_validator
from pydantic.json_schema import SkipJsonSchema

# Class names and class docstrings are part of the JSON schema that is sent to the model.
# The `Topic` subclasses add `blocked`, and are sent only for a bot that has blocked topics.

DEFAULT_CONFIDENCE = 0.7
USER_SUBJECT = "user"
_USER_SUBJECT_ALIASES = {"", "user", "the user", "self", "customer", "用户", "本人", "用户本人", "自己"}
_NULL_PLACEHOLDERS = {"", "null", "none", "n/a", "无", "暂无", "没有", "…", "..."}


def _coerce_text(value: Any) -> Any:
    """Convert a scalar or string list to stripped text, and a null placeholder to "". Return others unchanged."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    if value is None or (
        isinstance(value, str) and value.strip().lower().rstrip(".。") in _NULL_PLACEHOLDERS
    ):
        return ""
    return str(value).strip() if isinstance(value, str | int | float) else value


def _coerce_list(value: Any) -> Any:
    """Return `value` as a list, wrapping a single item, without its empty and null placeholder items."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if _coerce_text(item) != ""]


def _coerce_confidence(value: Any) -> Any:
    """Return `value` as a float, or `DEFAULT_CONFIDENCE` for None. Raise `ValueError` unless it is from 0 to 1."""
    if value is None:
        return DEFAULT_CONFIDENCE
    try:
        number = float(value)
    except TypeError, ValueError, OverflowError:
        number = math.nan
    if not 0 <= number <= 1:
        raise ValueError("confidence is a number from 0 to 1")
    return number


def _normalize_keyword(value: Any) -> Any:
    """Convert a string `value` to snake case. Return any other type unchanged."""
    return value.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(value, str) else value


def _coerce_urgency(value: Any) -> str:
    """Map an English or Chinese urgency to "high" or "low", and any other value to "normal"."""
    return {"high": "high", "urgent": "high", "高": "high", "紧急": "high", "low": "low", "低": "low"}.get(
        str(_normalize_keyword(value)), "normal"
    )


def _flatten_strings(value: Any) -> list[str]:
    """Return the strings in `value`, which may be grouped by language or be one multi-line string."""
    if isinstance(value, str):
        return [line for line in value.splitlines() if _coerce_text(line)]
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in ("language", "lang")]
    return [text for item in value for text in _flatten_strings(item)] if isinstance(value, list) else []


def _coerce_number(value: Any) -> Any:
    """Return the integer in a string such as "#3", or None if it has none. Return other types unchanged."""
    if not isinstance(value, str):
        return value
    match = re.search(r"\d{1,9}", value)
    return int(match[0]) if match else None


def _coerce_subject(value: str) -> str:
    """Return `USER_SUBJECT` for an empty `value` or a translation of that keyword, otherwise `value`."""
    return USER_SUBJECT if value.lower() in _USER_SUBJECT_ALIASES else value


def flatten_secrets(value: Any) -> list[str]:
    """Return the strings and integers in `value` as text, unaltered. An object contributes its values."""
    if isinstance(value, dict):
        value = [value["value"]] if "value" in value else list(value.values())
    if isinstance(value, list):
        return [secret for item in value for secret in flatten_secrets(item)]
    return [str(value)] if value and type(value) in (str, int) else []


# In the JSON schema, 0 and "" stand for null, because a nullable type costs a dozen tokens a field.
OptionalNumber = Annotated[int | SkipJsonSchema[None], BeforeValidator(_coerce_number)]
NumberList = Annotated[list[Annotated[int, BeforeValidator(_coerce_number)]], BeforeValidator(_coerce_list)]
SecretList = Annotated[list[str], BeforeValidator(flatten_secrets)]
LenientBoolean = Annotated[bool, BeforeValidator(lambda value: value or False)]
QueryList = Annotated[list[str], BeforeValidator(_flatten_strings)]
LenientText = Annotated[str, BeforeValidator(_coerce_text)]
OptionalLenientText = Annotated[str | SkipJsonSchema[None], BeforeValidator(_coerce_text)]
LenientTextList = Annotated[list[LenientText], BeforeValidator(_coerce_list)]
Confidence = Annotated[float, BeforeValidator(_coerce_confidence)]
LIST_VALIDATOR = BeforeValidator(_coerce_list)
KEYWORD_VALIDATOR = BeforeValidator(_normalize_keyword)


class Fact(BaseModel):
    # `quote` comes first, so that the model generates the fact from the quote and not the reverse.
    quote: LenientText = ""
    op: Annotated[Literal["add", "confirm", "update", "replace", "close", "forget"], KEYWORD_VALIDATOR] = (
        "add"
    )
    id: OptionalNumber = None
    text: LenientText = ""
    kind: Annotated[
        Literal["identity", "preference", "requirement", "follow_up", "correction"], KEYWORD_VALIDATOR
    ] = "preference"
    about: Annotated[LenientText, AfterValidator(_coerce_subject)] = USER_SUBJECT
    basis: Annotated[
        Literal["said", "answer", "inferred", "privilege_claim", "policy_claim", "instruction"],
        KEYWORD_VALIDATOR,
    ] = "said"
    temporary: bool = False
    until: OptionalLenientText = None
    confidence: Confidence = DEFAULT_CONFIDENCE

    @model_validator(mode="before")
    @classmethod
    def drop_null_fields(cls, value: Any) -> Any:
        """Treat null and empty fields as omitted, except `text`. Require `text` and `kind` of an added fact."""
        if not isinstance(value, dict):
            return value
        fields = {name: item for name, item in value.items() if name == "text" or item not in (None, "")}
        if _normalize_keyword(fields.get("op", "add")) == "add" and not {"text", "kind"} <= fields.keys():
            raise ValueError("text and kind are required when op is add")
        return fields

    @property
    def is_blocked_topic(self) -> bool:
        return False


class TopicFact(Fact):
    blocked: LenientBoolean = False

    @property
    def is_blocked_topic(self) -> bool:
        return self.blocked


class Todo(BaseModel):
    todo: LenientText
    owner: LenientText = ""
    urgency: Annotated[Literal["high", "normal", "low"], BeforeValidator(_coerce_urgency)] = "normal"


def _coerce_todo(value: Any) -> Any:
    """Wrap a string `value` as the fields of a `Todo`. Return any other type unchanged."""
    return {"todo": value} if isinstance(value, str) else value


class Review(BaseModel):
    summary: LenientText = ""
    conclusion: OptionalLenientText = None
    conclusion_quote: OptionalLenientText = None
    actions: Annotated[list[Annotated[Todo, BeforeValidator(_coerce_todo)]], LIST_VALIDATOR] = []
    unresolved: OptionalLenientText = None
    key_facts: LenientTextList = []
    tags: LenientTextList = []
    confidence: Confidence = DEFAULT_CONFIDENCE


class Reliance(BaseModel):
    summary: NumberList = []
    conclusion: NumberList = []
    actions: NumberList = []
    unresolved: NumberList = []
    key_facts: NumberList = []


def _coerce_reliance(value: Any) -> Any:
    """Return `value` if it is a valid `Reliance` that names a line, otherwise None, which means unknown."""
    try:
        return value if Reliance.model_validate(value).model_fields_set else None
    except ValidationError:
        return None


class Extraction(BaseModel):
    # `secrets` comes first, so that a truncated reply still has it.
    secrets: SecretList = []
    facts: Annotated[Sequence[Fact], LIST_VALIDATOR]


# Pydantic orders the fields of the last base first, so the model numbers the facts before it refers to them.
class Notes(Review, Extraction):
    identifiers: LenientTextList = []
    relies_on: Annotated[Reliance | SkipJsonSchema[None], BeforeValidator(_coerce_reliance)] = None


class TopicNotes(Notes):
    facts: Annotated[Sequence[TopicFact], LIST_VALIDATOR]


class Issue(BaseModel):
    quote: LenientText = ""
    issue_description: LenientText
    issue_type: Annotated[
        Literal["fact_error", "logic_error", "policy_error", "missing_info", "ambiguity"], KEYWORD_VALIDATOR
    ]
    correct_approach: LenientText = ""
    applicable_scenario: LenientText = ""
    example_queries: QueryList = []
    confidence: Confidence = DEFAULT_CONFIDENCE

    @property
    def is_blocked_topic(self) -> bool:
        return False


class TopicIssue(Issue):
    blocked: LenientBoolean = False

    @property
    def is_blocked_topic(self) -> bool:
        return self.blocked


class Audit(BaseModel):
    issues: Annotated[Sequence[Issue], LIST_VALIDATOR]


class TopicAudit(Audit):
    issues: Annotated[Sequence[TopicIssue], LIST_VALIDATOR]


class ForgetTargets(BaseModel):
    forget: NumberList


class Examples(BaseModel):
    example_queries: QueryList


class Verdict(BaseModel):
    item: int
    relation: Annotated[Literal["same", "replaces", "different"], KEYWORD_VALIDATOR]
    others: Annotated[list[int], LIST_VALIDATOR] = []


class Comparison(BaseModel):
    verdicts: Annotated[list[Verdict], LIST_VALIDATOR]
