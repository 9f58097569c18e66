"""Browser tests of the analytics charts."""

from django.utils import timezone
from playwright.sync_api import expect

from tests.support.analytics import make_conversation
from tests.support.factories import make_card


def test_chart_has_a_tooltip_a_table_and_a_drill_down_link(bot, user, tab):
    card = make_card(bot, "Promised a refund")
    for _ in range(3):
        make_conversation(user, timezone.now(), mistakes=[card])
    page = tab.visit("analytics:issues")
    figure = page.locator("#figure-occurrences")
    tab.assert_accessible()

    figure.locator(".mark").hover()
    expect(page.locator(".chart-tip")).to_contain_text("Policy error 3")
    figure.get_by_role("button", name="Table").click()
    expect(figure.get_by_role("link", name="3", exact=True)).to_be_visible()
    figure.get_by_role("button", name="Table").click()
    figure.locator(".mark").click()

    expect(page.get_by_role("link", name="Promised a refund")).to_have_count(3)
