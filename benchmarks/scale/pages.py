"""Crawls and times the dashboard, so that a new page is measured without being listed here."""

import html
import re
from collections import defaultdict, deque
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, quote, urlsplit

from benchmarks.client import BenchmarkClient, compute_p95

BOT_ROOT_PATH = "/b/big/"
# Searches, filters and other pages that the crawl does not reach.
UNLINKED_PAGES = {
    "users/1/ (5,000 memories)": "users/1/",
    "users/1/timeline/ (5,000 memories)": "users/1/timeline/",
    "users/?q": "users/?q=user-431",
    "memories/?q, a common word": "memories/?q=refund",
    "memories/?q, three words": "memories/?q=kayak+invoice+Dundee",
    "memories/?q, no match": "memories/?q=zeppelin",
    "memories/?q, Chinese": f"memories/?q={quote('增值税发票')}",
    "memories/?q, one character": f"memories/?q={quote('票')}",
    "memories/?flag, no match": "memories/?flag=vague",
    "memories/?kind&status": "memories/?kind=experience&status=rejected",
    "memories/?tag": "memories/?tag=tent",
    "memories/?model&prompt_version": "memories/?model=model-1&prompt_version=v0",
    "memories/?max_confidence": "memories/?max_confidence=0.31",
    "memories/?until, long ago": f"memories/?until={datetime.now(UTC) - timedelta(days=150):%F}",
}
_LINK_PATTERN = re.compile(r'(href|hx-get)="([^"#]+)"')
_DOWNLOAD_PATTERN = re.compile(r"/exports?/|/report/|[.?&](?:csv|md|yml|json)\b|format=")
EXAMPLES_PER_PAGE_TYPE = 3
PAGINATION_DEPTH = 20  # pages followed through each list


def _get_page_type(url: str) -> str:
    """Return `url` without ids, issue types, query values and cursors, as a key for grouping pages."""
    parts = urlsplit(url)
    names = sorted({name for name, _ in parse_qsl(parts.query)} - {"after", "before"})
    path = re.sub(
        r"\d+|(?:fact|logic|policy)_error|missing_info|ambiguity", "…", parts.path.removeprefix(BOT_ROOT_PATH)
    )
    return (path or "overview") + ("?" + "&".join(names) if names else "")


def find_pages(client: BenchmarkClient) -> dict[str, list[tuple[str, bool]]]:
    """Crawl the dashboard and return example (url, is_fragment) pairs by page type.

    A paginated list also gets an example up to PAGINATION_DEPTH pages deep.
    """
    examples_by_type: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    queue, seen_urls = deque([(BOT_ROOT_PATH, False)]), {BOT_ROOT_PATH}
    while queue:
        url, is_fragment = queue.popleft()
        if len(examples_by_type[_get_page_type(url)]) < EXAMPLES_PER_PAGE_TYPE:
            examples_by_type[_get_page_type(url)].append((url, is_fragment))
            for link, is_htmx_link in _extract_links(client, url, is_fragment):
                if link not in seen_urls and "after=" not in link and "before=" not in link:
                    seen_urls.add(link)
                    queue.append((link, is_htmx_link))
    for examples in examples_by_type.values():
        url = first_url = examples[0][0]
        for _ in range(PAGINATION_DEPTH):
            next_links = (link for link, _ in _extract_links(client, url, examples[0][1]) if "after=" in link)
            if not (
                next_url := next(
                    (link for link in next_links if _get_page_type(link) == _get_page_type(first_url)), None
                )
            ):
                break
            url = next_url
        if url != first_url:
            examples.append((url, examples[0][1]))
    return examples_by_type | {name: [(BOT_ROOT_PATH + path, False)] for name, path in UNLINKED_PAGES.items()}


def _get_page(client: BenchmarkClient, url: str, is_fragment: bool) -> None:
    client.send("GET", url, **({"HX_Request": "true"} if is_fragment else {}))


def _extract_links(client: BenchmarkClient, url: str, is_fragment: bool) -> list[tuple[str, bool]]:
    """Fetch `url` and return its links within the bot, except downloads, as (url, is_fragment) pairs."""
    _get_page(client, url, is_fragment)
    links = [
        (html.unescape(link), attribute == "hx-get") for attribute, link in _LINK_PATTERN.findall(client.text)
    ]
    links = [
        (urlsplit(url).path + link if link[0] == "?" else link, is_htmx_link) for link, is_htmx_link in links
    ]
    return [
        (link, is_htmx_link)
        for link, is_htmx_link in links
        if link.startswith(BOT_ROOT_PATH) and not _DOWNLOAD_PATTERN.search(link)
    ]


def time_pages(
    client: BenchmarkClient, pages: dict[str, list[tuple[str, bool]]], request_count: int
) -> dict[str, float]:
    """Return the p95 latency in milliseconds of each page type in `pages`."""
    measurements = {}
    for name, examples in sorted(pages.items()):
        latencies = []
        for number in range(request_count):
            _get_page(client, *examples[number % len(examples)])
            latencies.append(client.milliseconds)
        measurements[f"page {name}"] = compute_p95(latencies)
    return measurements


def time_decisions(client: BenchmarkClient, request_count: int) -> dict[str, float]:
    """Alternately approve and reject pending memories, and return the p95 latency in milliseconds."""
    latencies = []
    pending_memories = client.call("GET", f"memories?status=pending&limit={request_count}")["results"]
    for number, memory in enumerate(pending_memories):
        client.submit_form(
            f"{BOT_ROOT_PATH}memories/{memory['id']}/{('approve', 'reject')[number % 2]}/",
            version=memory["version"],
        )
        latencies.append(client.milliseconds)
    return {"a review decision": compute_p95(latencies)}
