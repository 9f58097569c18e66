"""Template tags and filters that render runs and their items."""

import json

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from memories.models import Outcome, Run, RunItem, RunStatus
from reviews.curation.diffs import render_diff_html

register = template.Library()

RUN_STATUS_TONES: dict[str, str] = {
    RunStatus.DONE: "good",
    RunStatus.FAILED: "bad",
    RunStatus.WAITING: "warn",
    RunStatus.SKIPPED: "neutral",
}
OUTCOME_TONES: dict[str, str] = {
    Outcome.ADDED: "good",
    Outcome.CONFLICT: "warn",
    Outcome.KNOWN: "neutral",
    Outcome.OUTDATED: "neutral",
    Outcome.REFUSED: "bad",
    Outcome.UNSUPPORTED: "bad",
}


@register.simple_tag
def run_badge(run: Run) -> SafeString:
    """Render the status of `run` as a badge, with its explanation as the tooltip."""
    tone, label = RUN_STATUS_TONES.get(run.status, "info"), run.get_status_display()
    return format_html('<span class="badge dot tone-{}" title="{}">{}</span>', tone, run.explanation, label)


@register.simple_tag
def outcome_badge(item: RunItem) -> SafeString:
    """Render a badge for what reflection did with the extracted memory `item`, such as added or refused."""
    tone = OUTCOME_TONES.get(item.outcome, "info")
    return format_html('<span class="badge tone-{}">{}</span>', tone, item.get_outcome_display())


@register.filter
def duration_seconds(run: Run) -> str:
    """Format the duration of `run` in seconds, or return "" if it has not both started and finished."""
    return (
        f"{(run.finished_at - run.started_at).total_seconds():.1f}"
        if run.started_at and run.finished_at
        else ""
    )


@register.filter
def run_item_diff(item: RunItem) -> str:
    """Return the text of `item`, as an HTML diff against the memory that it replaces or rewords, if any."""
    text = item.text or (item.memory.text if item.memory else "")
    replaced_memory = {Outcome.REPLACED.value: item.rival, Outcome.REWORDED.value: item.memory}.get(
        item.outcome
    )
    return render_diff_html(replaced_memory.text, text) if replaced_memory and text else text


@register.filter
def pretty_json(reply: str) -> str:
    """Indent `reply` if it is valid JSON; otherwise return it unchanged."""
    try:
        return json.dumps(json.loads(reply), ensure_ascii=False, indent=2)
    except ValueError, RecursionError:
        return reply
