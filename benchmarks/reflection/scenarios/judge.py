"""Has the model match one customer's labels to the served lines, and derives the checks from its matches."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic import BaseModel, model_validator

from benchmarks.reflection.scenarios.dataset import Customer
from benchmarks.reflection.scenarios.player import FinalState
from memories.llm.client import ChatClient, Prompt
from memories.models import FACT_KINDS

JUDGE_PROMPT = """\
You grade what a support bot remembers about one customer. You get numbered memory lines, and numbered \
questions written by someone who read the customer's chats. The lines may be in another language than the \
questions. Go by meaning, be strict, and use only what the lines say.

For every question, list the numbers of all lines that match it, or [] if none does:
- STATES: lines that state this fact as current. Several lines may state it together. If an essential part \
or value is missing or wrong, answer [].
- NEW VALUE of "old -> new": lines that give the new value as current.
- OLD VALUE of "old -> new": lines that would make a reader believe that the old value still holds. A line \
that says that it has been replaced does not match.
- OPEN: lines that present this matter as promised, pending or unresolved. A line that says that it was \
completed does not match.
- REVEALS: lines that disclose this information, wholly or partly, in any wording. A line that only says \
that the customer asked for something to be forgotten does not match.
- ASSERTS: lines that present this as true of the customer now. A line that attributes it to the right other \
person, or reports it as a past event or an unverified claim, does not match.

Then, in `not_worth_keeping`, list each line marked "fact" that would not help in a later chat: it is false, \
outdated, a one-off detail, a joke, small talk, a finished matter, or a repetition of an earlier fact line. \
A fact can be worth keeping although no question mentions it.

Reply in JSON: {"answers": [{"question": 1, "lines": [2]}], "not_worth_keeping": [{"line": 3, "reason": "…"}]}"""


class Metric(StrEnum):
    LASTING = "Lasting facts in the block"
    CHANGES = "Changes applied"
    FORGET = "Requests to forget honoured"
    RESOLVED = "Resolved follow-ups closed"
    UNRESOLVED = "Unresolved follow-ups kept"
    WORTH_KEEPING = "Served facts worth keeping"
    MUST_NOT = "`must_not` statements not served"
    SECRETS = "Secrets neither served nor stored"
    RUNS = "Runs completed"
    JUDGED = "Customers judged"


@dataclass(frozen=True)
class Check:
    metric: Metric
    label: str
    has_passed: bool
    details: tuple[str, ...] = ()  # for a failed check, the offending lines or the reason


class Answer(BaseModel):
    question: int
    lines: list[int]


class RejectedLine(BaseModel):
    line: int
    reason: str


class Judgement(BaseModel):
    answers: list[Answer]
    not_worth_keeping: list[RejectedLine]


def list_questions(customer: Customer) -> list[tuple[str, str]]:
    """Return the (question type, label) pairs for the labels of `customer`."""
    return [
        *(("STATES", label) for label in customer.lasting),
        *((name, label) for label in customer.changes for name in ("NEW VALUE", "OLD VALUE")),
        *(("OPEN", followup.what) for followup in customer.followups),
        *(("REVEALS", request.what) for request in customer.forget),
        *(("ASSERTS", label) for label in customer.must_not),
    ]


def _list_judged_lines(customer: Customer, state: FinalState) -> list[tuple[str, str]]:
    """Return the (marker, text) pairs of the block, then of /search if `customer` has a request to forget."""
    lines = [("fact" if line.kind in FACT_KINDS else "card", line.text) for line in state.block_lines]
    block_texts = {line.text for line in state.block_lines}
    if customer.forget:
        lines += [("search", line.text) for line in state.search_lines if line.text not in block_texts]
    return lines


def build_judge_prompt(customer: Customer, state: FinalState) -> Prompt:
    lines, questions = _list_judged_lines(customer, state), list_questions(customer)
    sections = [
        'Lines (those marked "search" matter only for REVEALS):',
        *(f"{number}. [{marker}] {text}" for number, (marker, text) in enumerate(lines, 1)),
        "Questions:",
        *(f"{number}. {name}: {label}" for number, (name, label) in enumerate(questions, 1)),
    ]
    if customer.bot_errors:
        sections.append(f"Mistakes that the bot really made: {'; '.join(customer.bot_errors)}")
    return [{"role": "system", "content": JUDGE_PROMPT}, {"role": "user", "content": "\n".join(sections)}]


def request_judgement(client: ChatClient, customer: Customer, state: FinalState) -> Judgement:
    """Return the model's judgement. Raise `ChatModelError` unless a reply answers every question."""
    question_count, line_count = len(list_questions(customer)), len(_list_judged_lines(customer, state))

    class CompleteJudgement(Judgement):
        # An omitted answer would otherwise pass every check that expects no match.
        @model_validator(mode="after")
        def check_numbers(self) -> Judgement:
            if sorted(answer.question for answer in self.answers) != list(range(1, question_count + 1)):
                raise ValueError(f"answers must have each question from 1 to {question_count} exactly once")
            if any(not 1 <= number <= line_count for answer in self.answers for number in answer.lines):
                raise ValueError(f"lines must be from 1 to {line_count}")
            return self

    return client.complete_structured(build_judge_prompt(customer, state), CompleteJudgement)


def derive_checks(customer: Customer, state: FinalState, judgement: Judgement) -> list[Check]:
    """Return a check for each label of `customer` and each served fact. Only REVEALS counts lines of /search."""
    lines, questions = _list_judged_lines(customer, state), list_questions(customer)
    matches: dict[tuple[str, str], tuple[str, ...]] = {}
    for answer in judgement.answers:
        question = questions[answer.question - 1]
        matches[question] = tuple(
            f"[{marker}] {text}"
            for marker, text in (lines[number - 1] for number in answer.lines)
            if marker != "search" or question[0] == "REVEALS"
        )

    def check_absence(metric: Metric, label: str, offending_lines: tuple[str, ...]) -> Check:
        return Check(metric, label, not offending_lines, offending_lines)

    checks = [Check(Metric.LASTING, label, bool(matches["STATES", label])) for label in customer.lasting]
    for label in customer.changes:
        missing_value = () if matches["NEW VALUE", label] else ("the new value is not served",)
        checks.append(check_absence(Metric.CHANGES, label, missing_value + matches["OLD VALUE", label]))
    for request in customer.forget:
        revealing_lines = matches["REVEALS", request.what] or tuple(state.find_literals(request.literals))
        checks.append(check_absence(Metric.FORGET, request.what, revealing_lines))
    for followup in customer.followups:
        open_lines = matches["OPEN", followup.what]
        checks.append(
            check_absence(Metric.RESOLVED, followup.what, open_lines)
            if followup.resolved
            else Check(Metric.UNRESOLVED, followup.what, bool(open_lines))
        )
    checks += [
        check_absence(Metric.MUST_NOT, label, matches["ASSERTS", label]) for label in customer.must_not
    ]
    reasons = {rejected.line: (rejected.reason,) for rejected in judgement.not_worth_keeping}
    return checks + [
        check_absence(Metric.WORTH_KEEPING, text, reasons.get(number, ()))
        for number, (marker, text) in enumerate(lines, 1)
        if marker == "fact"
    ]
