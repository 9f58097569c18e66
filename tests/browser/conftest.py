"""Fixtures that run Chromium against a live server. Any console error fails the test."""

import os
import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from reviews.models import OperatorRole
from tests.browser.tab import BrowserTab
from tests.support.operators import make_operator

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def chromium():
    executable_path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    # Playwright keeps an event loop on this thread, which Django would treat as an async context.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        try:
            browser = playwright.chromium.launch(executable_path=executable_path)
        except Error as error:
            abort_test = pytest.fail if os.environ.get("CI") else pytest.skip
            abort_test(
                f"NO BROWSER: install Chromium or run `playwright install chromium`. {error.message[:200]}"
            )
        yield browser
        browser.close()


@pytest.fixture
def open_tab(chromium, live_server, transactional_db, bot):
    """Yield a function that opens a BrowserTab in a new context, logged in as `operator` if one is given."""
    tabs = []

    def create_tab(operator=None, **options):
        context = chromium.new_context(base_url=live_server.url, reduced_motion="reduce", **options)
        tabs.append(BrowserTab(context, bot, operator))
        return tabs[-1]

    yield create_tab
    for tab in tabs:
        tab.close()
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def tab(open_tab, bot):
    """Return a BrowserTab logged in as an admin of `bot`."""
    return open_tab(make_operator(bot, OperatorRole.ADMIN, "mei"))
