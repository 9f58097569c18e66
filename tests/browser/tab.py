"""The page wrapper of the browser tests."""

import re

from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.urls import reverse
from playwright.sync_api import expect

from tests.support.operators import make_logged_in_client


class BrowserTab:
    """A Playwright `page` with navigation helpers, assertions and a list of console `errors`."""

    def __init__(self, context, bot, operator):
        self.bot, self.operator, self.errors = bot, operator, []
        self.expected_statuses = set()  # the browser logs every 4xx; add the statuses that a test expects
        self.page = context.new_page()
        self.page.on("console", self._record_console_error)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        if operator:
            session = make_logged_in_client(operator).cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": session.key, "value": session.value, "url": "http://localhost"}])

    def _record_console_error(self, message):
        # htmx logs these two when a newer request replaces one in flight. A real failure logs another.
        if message.text.startswith(("htmx:afterRequest", "htmx:sendAbort")):
            return
        status = re.search(r"(?:status of|Error Code) (\d{3})", message.text)
        if message.type == "error" and not (status and int(status[1]) in self.expected_statuses):
            self.errors.append(message.text)

    def visit(self, url_name, *args, **query):
        self.page.goto(reverse(url_name, args=[self.bot.slug, *args], query=query))
        return self.page

    def get_memory_row(self, memory):
        return self.page.locator(f"#memory-{memory.pk}")

    def press_keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def expect_toast(self, text):
        expect(self.page.locator("#toasts")).to_contain_text(text)

    def wait_for_htmx(self):
        """Wait until no htmx request, swap or settle is in progress."""
        expect(self.page.locator(".htmx-request, .htmx-swapping, .htmx-settling")).to_have_count(0)

    def assert_accessible(self):
        """Assert that axe reports no serious or critical violation on the current page."""
        self.wait_for_htmx()
        violations = Axe().run(self.page).response["violations"]
        serious_violations = [
            violation for violation in violations if violation["impact"] in ("serious", "critical")
        ]
        assert [
            (violation["id"], [node["html"] for node in violation["nodes"]])
            for violation in serious_violations
        ] == []

    def close(self):
        # A request that is still running would hold locks while the tables are truncated.
        self.wait_for_htmx()
        self.page.context.close()
