"""Template tags and filters that render memories. Fragments repeated in every row are cached by language."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from django import template
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from memories.models import Action, Consent, EndUser, Evidence, Flag, Kind, Memory, Message, Status
from memories.recall.block import format_memory
from memories.text.language import detect_language
from reviews.curation.diffs import render_diff_html
from reviews.curation.flags import FLAG_DESCRIPTIONS
from reviews.curation.history_entries import get_revision_differences
from reviews.templatetags.ui import icon

register = template.Library()
register.filter("revision_differences", get_revision_differences)

PLACEHOLDER_ID = "9" * 100  # longer than any slug, so it matches only the id segment of a URL
KIND_ICONS: dict[str, str] = {
    Kind.IDENTITY: "identification",
    Kind.PREFERENCE: "heart",
    Kind.REQUIREMENT: "clipboard-document-check",
    Kind.FOLLOW_UP: "flag",
    Kind.CORRECTION: "wrench",
    Kind.EXPERIENCE: "light-bulb",
    Kind.REVIEW: "document-text",
}
MEMORY_STATUS_TONES: dict[str, str] = {
    Status.PENDING: "warn",
    Status.ACTIVE: "good",
    Status.REJECTED: "bad",
    Status.FORGOTTEN: "bad",
}
ACTION_TONES: dict[str, str] = {
    Action.APPROVE: "good",
    Action.REJECT: "bad",
    Action.FORGET: "bad",
    Action.RESTORE: "good",
    Action.PURGE: "bad",
    Action.REFLECT: "neutral",
    Action.UNDO: "warn",
    Action.REVERT: "warn",
}
CONSENT_TONES: dict[str, str] = {Consent.GRANTED: "good", Consent.WITHDRAWN: "bad"}


def _render_dot_badge(label: Any, tone: str | None) -> SafeString:
    """Render `label` as a badge with the CSS class `tone-<tone>`, which is neutral if `tone` is None."""
    return format_html('<span class="badge dot tone-{}">{}</span>', tone or "neutral", label)


@register.filter
def is_overdue(memory: Memory) -> bool:
    """Return whether `memory` is active and its `due_on` is before today in the active time zone."""
    return (
        memory.status == Status.ACTIVE and memory.due_on is not None and memory.due_on < timezone.localdate()
    )


@register.filter
def kind_icon(kind: str) -> str:
    """Return the name of the icon for the memory kind `kind`."""
    return KIND_ICONS[kind]


@register.simple_tag
def kind_label(kind: str) -> SafeString:
    """Render the icon and label of a memory kind."""
    return _render_kind_label(kind, get_language())


@cache
def _render_kind_label(kind: str, language: str) -> SafeString:
    """Render the icon and label of the memory kind `kind`. `language` is only part of the cache key."""
    return format_html("{} {}", icon(KIND_ICONS[kind]), Kind(kind).label)


@register.simple_tag
def status_badge(memory: Memory) -> SafeString:
    """Render the status of `memory`, distinguishing merged, expired and withheld memories."""
    if memory.merged_into_id and memory.status == Status.SUPERSEDED:
        return _render_dot_badge(pgettext("memory status", "Merged"), None)
    if memory.status == Status.ACTIVE and memory.is_expired:
        is_follow_up = memory.kind == Kind.FOLLOW_UP
        return _render_dot_badge(
            pgettext("memory status", "Closed") if is_follow_up else pgettext("memory status", "Expired"),
            None,
        )
    if memory.status == Status.ACTIVE and getattr(memory, "is_withheld", False):
        return _render_dot_badge(_("Withheld: relies on a changed fact"), "warn")
    return _render_plain_status_badge(memory.status, get_language())


@cache
def _render_plain_status_badge(status: str, language: str) -> SafeString:
    """Render the badge of the memory status `status`. `language` is only part of the cache key."""
    return _render_dot_badge(Status(status).label, MEMORY_STATUS_TONES.get(status))


@register.simple_tag
def flag_badges(flags: Iterable[str], exclude: str = "") -> SafeString:
    """Render a badge for each of `flags`, except those in the space-separated list `exclude`."""
    visible_flags = [flag for flag in flags if flag not in exclude.split()]
    badges = (
        (FLAG_DESCRIPTIONS[flag].tone, FLAG_DESCRIPTIONS[flag].text, Flag(flag).label)
        for flag in visible_flags
    )
    return format_html_join(" ", '<span class="badge tone-{}" title="{}">{}</span>', badges)


@register.simple_tag
def consent_badge(user: EndUser) -> SafeString:
    return _render_dot_badge(user.get_consent_display(), CONSENT_TONES.get(user.consent))


@register.simple_tag(takes_context=True)
def confidence_meter(context: template.RequestContext, confidence: float) -> SafeString:
    """Render `confidence` as a meter: green at or above the bot's `serve_threshold`, amber below it."""
    is_strong = confidence >= context["request"].bot.serve_threshold
    return _render_confidence_meter(round(confidence * 100), is_strong, get_language())


@cache
def _render_confidence_meter(percent: int, is_strong: bool, language: str) -> SafeString:
    """Render a meter at `percent`, green if `is_strong`. `language` is only part of the cache key."""
    return format_html(
        '<span class="confidence {0}" title="{1}"><progress max="100" value="{2}" '
        'aria-hidden="true"></progress>'
        '<span class="visually-hidden">{1}</span> {2}%</span>',
        "strong" if is_strong else "weak",
        _("Confidence"),
        percent,
    )


class _MemoryActionState(NamedTuple):
    """The attributes of a memory that curation/memories/actions.html reads. Used as a cache key."""

    status: str
    kind: str
    is_withheld: bool
    is_expired: bool
    has_flags: bool
    is_reviewed: bool
    is_merged: bool
    is_user_withdrawn: bool
    version: int
    pk: str = PLACEHOLDER_ID


@register.simple_tag(takes_context=True)
def memory_actions(context: template.RequestContext, memory: Memory) -> SafeString:
    """Render the action buttons of `memory`."""
    state = _MemoryActionState(
        memory.status,
        memory.kind,
        getattr(memory, "is_withheld", False),
        memory.is_expired,
        bool(memory.flags),
        memory.reviewed,
        bool(memory.merged_into_id),
        memory.user is not None and memory.user.consent == Consent.WITHDRAWN,
        memory.version,
    )
    fragments = _render_action_fragments(state, context["request"].bot.slug, get_language())
    return mark_safe(f"/{memory.pk}/".join(fragments))


@lru_cache(maxsize=2000)
def _render_action_fragments(state: _MemoryActionState, slug: str, language: str) -> list[str]:
    """Render the action buttons for `state`, and split the HTML at each occurrence of the memory id.

    Cached because most rows have the same buttons, and rendering them per row doubles the time of a list.
    """
    html = render_to_string("curation/memories/actions.html", {"memory": state, "slug": slug})
    return html.split(f"/{PLACEHOLDER_ID}/")


@register.simple_tag(takes_context=True)
def block_line(context: template.RequestContext, memory: Memory) -> str:
    """Return the line that a memory block contains for `memory`."""
    bot = context["request"].bot
    language = bot.language or detect_language(memory.text)
    return format_memory(memory, bot, "zh" if language == "zh" else "en")


@register.filter
def highlight_quotes(message: Message, evidence: Iterable[Evidence] | None) -> SafeString:
    """Return the escaped content of `message`, with the spans that `evidence` quotes in <mark> elements."""
    text, offset, parts = message.content, 0, []
    message_key = (message.conversation_id, message.position)
    spans = [
        (quote.start, quote.end)
        for quote in evidence or ()
        if (quote.conversation_id, quote.position) == message_key
    ]
    for start, end in sorted(spans):
        if end > offset:
            start = max(start, offset)
            parts += [escape(text[offset:start]), format_html("<mark>{}</mark>", text[start:end])]
            offset = end
    return mark_safe("".join([*parts, escape(text[offset:])]))


@register.filter
def action_tone(action: str) -> str:
    """Return the suffix of the `tone-*` CSS class that colours the badge of a `Change.action`."""
    return ACTION_TONES.get(action, "info")


@register.simple_tag
def diff_side(memory: Memory, older: Memory, newer: Memory) -> SafeString:
    """Render the text of `memory`, which is `older` or `newer`, with its differences from the other marked."""
    return render_diff_html(older.text, newer.text, removals=memory == older, additions=memory == newer)
