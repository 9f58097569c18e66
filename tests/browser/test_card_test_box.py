"""Browser tests of the test box of an experience card."""

import pytest
from playwright.sync_api import expect

from memories.models import Status
from tests.support.factories import make_card, reload_row

QUESTION = "are parcels insured"  # has the letters of the queue's shortcuts


@pytest.fixture
def card(tab, bot):
    return make_card(bot, "Said opened goods can be returned", status=Status.PENDING)


def submit_question(tab, container):
    container.get_by_label("Test with a customer's question").locator("visible=true").click()
    tab.page.keyboard.type(QUESTION)
    tab.press_keys("Enter")
    result = container.locator(".card-test-result:visible")
    expect(result.locator(".badge")).to_have_text("Not served")
    return result


@pytest.mark.parametrize("page_name", ["queue:review", "memories:detail"])
def test_missed_question_becomes_an_example(tab, card, page_name):
    page = tab.visit(page_name, *([card.pk] if page_name == "memories:detail" else []))
    result = submit_question(tab, page)
    assert reload_row(card).version == card.version
    tab.assert_accessible()
    result.get_by_role("button", name="Add as an example").click()
    expect(result.locator(".badge")).to_have_text("Served")
    expect(page.locator(".example-queries")).to_have_text(QUESTION)
    tab.wait_for_htmx()
    tab.press_keys("a")
    tab.expect_toast("Approved.")
    assert (reload_row(card).status, reload_row(card).example_queries) == (Status.ACTIVE, [QUESTION])


def test_approval_waits_for_an_example_that_is_still_being_added(tab, card):
    page, routes = tab.visit("queue:review"), []
    page.route("**/examples/", lambda route: routes.append(route))
    with page.expect_request("**/examples/"):
        submit_question(tab, page).get_by_role("button", name="Add as an example").click()
    tab.press_keys("a")
    routes[0].continue_()
    tab.expect_toast("Approved.")
    assert (reload_row(card).status, reload_row(card).example_queries) == (Status.ACTIVE, [QUESTION])


def test_edit_form_tests_and_extends_unsaved_content(tab, card):
    page = tab.visit("queue:review")
    page.get_by_role("button", name="Edit").click()
    form = page.locator(".editor-form")
    form.get_by_label("Example questions").fill("Can I swap it?")
    result = submit_question(tab, form)
    tab.press_keys("Control+Enter")
    tab.wait_for_htmx()
    result.get_by_role("button", name="Add as an example").click()
    expect(result.locator(".badge")).to_have_text("Served")
    assert reload_row(card).version == card.version
    form.get_by_role("button", name="Save and approve").click()
    tab.expect_toast("Saved and approved.")
    assert reload_row(card).example_queries == ["Can I swap it?", QUESTION]


def test_new_card_is_tested_before_it_is_stored(tab, bot):
    page = tab.visit("cards:list")
    tab.press_keys("n")
    page.get_by_label("What went wrong").fill("Promised a refund")
    result = submit_question(tab, page.locator("#dialog"))
    result.get_by_role("button", name="Add as an example").click()
    expect(result.locator(".badge")).to_have_text("Served")
    tab.assert_accessible()
    assert not bot.memories.exists()
    page.get_by_role("button", name="Add card").click()
    tab.expect_toast("Added.")
    assert bot.memories.get().example_queries == [QUESTION]
