"""Template tags and filters of the design system, documented in docs/design-system.md."""

from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from django import template
from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html, json_script
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from heroicons.templatetags.heroicons import heroicon_micro, heroicon_outline

from reviews.common.pagination import CURSOR_PARAMETERS
from reviews.common.responses import pop_pending_toasts
from reviews.navigation import build_sidebar_links, get_service_notices

register = template.Library()

NOTICE_ICONS = {"good": "check-circle", "warn": "exclamation-triangle", "bad": "exclamation-circle"}


@register.simple_tag
@cache
def icon(name: str, size: int = 16) -> str:
    """Render the decorative Heroicon `name`: solid up to a `size` of 16 pixels, outlined above."""
    render_icon = heroicon_micro if size <= 16 else heroicon_outline
    return render_icon(name, size=size, aria_hidden="true")


@register.simple_tag(takes_context=True)
def bot_url(context: template.RequestContext, name: str, *arguments: Any) -> str:
    """Reverse the URL `name` with the current bot's slug followed by `arguments`."""
    return reverse(name, args=[context["request"].bot.slug, *arguments])


@register.simple_block_tag
def notice(content: str, tone: str = "info") -> SafeString:
    """Render `content` in a notice box with the icon and colour of `tone`."""
    icon_html = icon(NOTICE_ICONS.get(tone, "information-circle"))
    return format_html(
        '<div class="notice tone-{}">{}<div class="grow">{}</div></div>', tone, icon_html, content
    )


@register.simple_block_tag
def empty_state(content: str, icon_name: str, title: str, text: str = "", tone: str = "neutral") -> str:
    """Render the placeholder for an empty list, with `content` as its action buttons."""
    context = {"icon_name": icon_name, "title": title, "text": text, "tone": tone, "actions": content}
    return render_to_string("common/empty.html", context)


@register.inclusion_tag("common/pager.html")
def pager(page: Any) -> dict[str, Any]:
    """Render the links to the pages before and after `page`."""
    return {"page": page}


@register.inclusion_tag("common/copy.html")
def copyable_text(text: str) -> dict[str, Any]:
    """Render `text` with a button that copies it."""
    return {"text": text}


@register.inclusion_tag("common/search.html")
def search_box(value: str | None, label: str, name: str = "q") -> dict[str, Any]:
    """Render a search input for the query parameter `name`, labelled `label` and filled with `value`."""
    return {"value": value or "", "label": label, "name": name}


@register.simple_tag
def aria_current(value: Any, expected: Any = True) -> str:
    """Return `aria-current="page"` if `value` equals `expected`: `{% aria_current tab "profile" %}`."""
    return SafeString('aria-current="page"') if value == expected else ""


@register.filter
def truncate_text(text: object, max_length: int) -> str:
    """Truncate `text` like `truncatechars`, but skip that slow filter if it fits in `max_length`."""
    text = str(text)
    return text if len(text) <= max_length else Truncator(text).chars(max_length)


@register.filter
def relative_time(timestamp: datetime | None) -> str:
    """Render a <time> element with the age of `timestamp` if under 7 days, and otherwise its date."""
    if not timestamp:
        return "–"
    local_time = timezone.localtime(timestamp)
    exact_time = local_time.strftime("%Y-%m-%d %H:%M %Z")
    # Safe without escaping: no part is user input.
    return SafeString(
        f'<time datetime="{local_time.isoformat()}" title="{exact_time}">{_format_relative_time(local_time)}</time>'
    )


@lru_cache(maxsize=2000)
def _format_date(day: date, language: str) -> str:
    """Format `day` for display in the active language. `language` is only part of the cache key."""
    return formats.date_format(day, _("M j, Y"))


def _format_relative_time(timestamp: datetime) -> str:
    """Return the age of `timestamp`, such as "3 h ago", or its date if it is in the future or 7 days old."""
    age = timezone.now() - timestamp
    if not timedelta(0) <= age < timedelta(days=7):
        return _format_date(timestamp.date(), get_language())
    minutes = age // timedelta(minutes=1)
    if age.days:
        return _("%(count)d d ago") % {"count": age.days}
    if minutes >= 60:
        return _("%(count)d h ago") % {"count": minutes // 60}
    return _("%(count)d min ago") % {"count": minutes} if minutes else _("just now")


@register.inclusion_tag("common/sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext) -> dict[str, Any]:
    """Render the sidebar with the navigation links, the operator's bots and the service notices."""
    request = context["request"]
    return {
        "request": request,
        "links": build_sidebar_links(request) if hasattr(request, "role") else [],
        "bots": request.user.get_accessible_bots(),
        "notices": get_service_notices(),
    }


@register.simple_tag(takes_context=True)
def initial_toasts(context: template.RequestContext) -> str:
    """Consume the queued messages and embed them as JSON, to be shown when the page loads."""
    # htmx does not display an error page, so the messages must stay queued for the HX-Trigger header.
    request = context.get("request")
    is_full_page = request and not request.headers.get("HX-Request")
    return json_script(pop_pending_toasts(request) if request and is_full_page else [], "first-toasts")


@register.simple_tag
def csrf_cookie_name() -> str:
    return settings.CSRF_COOKIE_NAME


@register.simple_tag(takes_context=True)
def auto_reload_attributes(
    context: template.RequestContext, element_id: str, event: str = "memories-changed"
) -> SafeString:
    """Return htmx attributes that reload the element `element_id` from the current URL on `event`."""
    return format_html(
        'id="{0}" hx-get="{1}" hx-select="#{0}" hx-swap="outerHTML" '
        'hx-trigger="{2} from:body" hx-sync="this:replace"',
        element_id,
        context["request"].get_full_path(),
        event,
    )


@register.simple_tag(takes_context=True)
def filter_form_attributes(context: template.RequestContext) -> SafeString:
    """Return htmx attributes that make a GET form update #results and the browser's URL on input."""
    return format_html(
        'role="search" hx-get="{}" hx-trigger="input delay:200ms, submit" hx-sync="this:replace" '
        'hx-target="#results" hx-select="#results" hx-swap="outerHTML" hx-replace-url="true" '
        'hx-indicator="#results"',
        context["request"].path,
    )


@register.simple_tag(takes_context=True)
def filtered_list_url(context: template.RequestContext, **changes: Any) -> str:
    """Return the URL of this list's first page with `changes` to its query. An empty value removes a key."""
    request = context["request"]
    query = request.GET.copy()
    for name, value in (dict.fromkeys(CURSOR_PARAMETERS) | changes).items():
        query.setlist(name, [str(value)] if value else [])
    return f"{request.path}?{query.urlencode()}".removesuffix("?")
