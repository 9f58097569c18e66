"""The sidebar: its links, counts and service notices. A feature adds one line to `SIDEBAR_LINKS`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memories.embeddings import registry as embedding_registry
from memories.models.memories import MemoryQuerySet
from reviews.common.access import BotRequest, require_viewer
from reviews.common.counts import BoundedCount, count_up_to_limit
from reviews.models import OperatorRole

TOP_GROUP, REVIEW_GROUP, MEMORY_GROUP, INSIGHT_GROUP, SETUP_GROUP = (
    "",
    _("Review"),
    _("Memory"),
    _("Insight"),
    _("Set-up"),
)

MAX_BADGE_COUNT = 999
MIN_EMBEDDING_BACKLOG_SHOWN = 200


@dataclass(frozen=True)
class SidebarLink:
    group: str | Promise
    label: str | Promise
    url_name: str  # takes the bot's slug; the link is current on every page below its path
    icon: str  # a Heroicons name
    key: str = ""  # the keyboard shortcut, pressed after G
    role: OperatorRole = OperatorRole.VIEWER
    get_badge_queryset: Callable[[MemoryQuerySet], MemoryQuerySet] | None = None  # counted beside the label


# In display order. The links of a group must be adjacent.
SIDEBAR_LINKS = [
    SidebarLink(TOP_GROUP, _("Overview"), "overview", "home", "o"),
    SidebarLink(
        REVIEW_GROUP,
        _("Review queue"),
        "queue:review",
        "inbox",
        "q",
        get_badge_queryset=MemoryQuerySet.pending_review,
    ),
    SidebarLink(
        REVIEW_GROUP,
        _("Conflicts"),
        "conflicts:list",
        "arrows-right-left",
        "c",
        get_badge_queryset=MemoryQuerySet.conflicting_or_duplicate,
    ),
    SidebarLink(REVIEW_GROUP, _("Cleanup"), "cleanup:home", "sparkles", "l"),
    SidebarLink(REVIEW_GROUP, _("Releases"), "releases:next", "rocket-launch", "r"),
    SidebarLink(MEMORY_GROUP, _("Users"), "users:list", "users", "u"),
    SidebarLink(MEMORY_GROUP, _("Experience cards"), "cards:list", "light-bulb", "e"),
    SidebarLink(MEMORY_GROUP, _("Conversations"), "conversations:list", "chat-bubble-left-right", "v"),
    SidebarLink(MEMORY_GROUP, _("All memories"), "memories:list", "circle-stack", "m"),
    SidebarLink(MEMORY_GROUP, _("History"), "history:list", "clock", "h"),
    SidebarLink(MEMORY_GROUP, _("Topics"), "topics:timeline", "tag", "t"),
    SidebarLink(MEMORY_GROUP, _("Ask"), "topics:ask", "chat-bubble-left-ellipsis", "k"),
    SidebarLink(INSIGHT_GROUP, _("Analytics"), "analytics:issues", "chart-bar", "a"),
    SidebarLink(INSIGHT_GROUP, _("Replay"), "replay:list", "play", "p"),
    SidebarLink(INSIGHT_GROUP, _("Weekly digest"), "analytics:digest", "newspaper", "w"),
    SidebarLink(INSIGHT_GROUP, _("Alerts"), "alerts:page", "bell", role=OperatorRole.ADMIN),
    SidebarLink(SETUP_GROUP, _("Connect"), "connect:page", "link", "d"),
    SidebarLink(SETUP_GROUP, _("Import and export"), "imports:list", "arrows-up-down", "i"),
    SidebarLink(SETUP_GROUP, _("Settings"), "settings:general", "cog-6-tooth", "s", OperatorRole.ADMIN),
]


@dataclass
class ResolvedSidebarLink:
    link: SidebarLink
    url: str
    count: BoundedCount | None
    is_current: bool = False


def build_sidebar_links(request: BotRequest) -> list[ResolvedSidebarLink]:
    """Return the links that `request.role` may open, marking the longest URL prefix match as current."""
    links = [
        ResolvedSidebarLink(
            link,
            reverse(link.url_name, args=[request.bot.slug]),
            count_up_to_limit(link.get_badge_queryset(request.bot.memories.all()), limit=MAX_BADGE_COUNT)
            if link.get_badge_queryset
            else None,
        )
        for link in SIDEBAR_LINKS
        if request.role >= link.role
    ]
    if matching_links := [link for link in links if request.path.startswith(link.url)]:
        max(matching_links, key=lambda link: len(link.url)).is_current = True
    return links


@require_viewer
def show_sidebar_counts(request: BotRequest) -> HttpResponse:
    """Render the sidebar's count badges as out-of-band swaps."""
    return render(request, "common/sidebar.html#counts", {"links": build_sidebar_links(request)})


class ServiceNotice(NamedTuple):
    title: str
    text: str


def get_service_notices() -> list[ServiceNotice]:
    """Return warnings about a missing chat model, an unavailable embedder or an embedding backlog."""
    notices = []
    if not settings.CHAT_MODEL:
        notices.append(
            ServiceNotice(
                gettext("No chat model"), gettext("New conversations wait until HINDSIGHT_MODEL is set.")
            )
        )
    embedder = embedding_registry.get_embedder_status()
    if embedder.state == "embedding":
        # A few new memories always lack vectors, so only a backlog is reported.
        if embedder.total_count - embedder.embedded_count >= MIN_EMBEDDING_BACKLOG_SHOWN:
            progress = gettext(
                "%(done)s of %(total)s memories can be found by meaning in any language so far."
            )
            counts = {"done": f"{embedder.embedded_count:,}", "total": f"{embedder.total_count:,}"}
            notices.append(ServiceNotice(gettext("Indexing memories"), progress % counts))
    elif embedder.state != "ready":
        explanations = {
            "off": gettext("Embeddings are turned off."),
            "downloading": gettext("The embedding model is still downloading."),
            "failed": gettext("The embedding model is unavailable. Vectors are filled in once it is back."),
        }
        notices.append(ServiceNotice(gettext("Keyword search only"), explanations[embedder.state]))
    return notices
