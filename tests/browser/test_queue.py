"""Browser tests of the review queue."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from memories import changes
from memories.models import Flag, Memory, Status
from tests.support.factories import make_change, make_fact, reload_row, to_queryset
from tests.support.operators import PASSWORD


@pytest.fixture
def pending_facts(tab, user):
    return [
        make_fact(user, f"Fact {number}", status=Status.PENDING, confidence=0.5, flags=[Flag.LOW_CONFIDENCE])
        for number in range(20)
    ]


def expect_current_item(tab, text):
    expect(tab.page.locator(".current .memory-text")).to_have_text(text)


def get_statuses(memories):
    return [reload_row(memory).status for memory in memories]


def test_queue_is_emptied_by_keyboard(tab, pending_facts):
    page = tab.visit("users:list")
    tab.press_keys("g", "q")
    expect_current_item(tab, "Fact 0")
    tab.assert_accessible()

    tab.press_keys("a", "r", "s", "e")
    expect(page.get_by_label("Fact", exact=True)).to_be_focused()
    tab.wait_for_htmx()
    page.keyboard.type(", as corrected")  # contains A, E, R and S, which must not trigger shortcuts
    tab.press_keys("Control+Enter")
    expect_current_item(tab, "Fact 4")
    assert get_statuses(pending_facts[:5]) == ["active", "rejected", "pending", "active", "pending"]
    assert reload_row(pending_facts[3]).text == "Fact 3, as corrected"

    for text in ("Fact 3", "Fact 2", "Fact 1"):
        tab.press_keys("z")
        expect_current_item(tab, text)
    assert get_statuses(pending_facts[:4]) == ["active", "pending", "pending", "pending"]

    tab.press_keys("?")
    expect(page.get_by_role("dialog")).to_contain_text("Skip")
    tab.assert_accessible()
    tab.press_keys("Escape")
    for memory in pending_facts[1:]:
        expect_current_item(tab, memory.text)
        tab.press_keys("a")

    expect(page.get_by_text("All clear")).to_be_visible()
    expect(page.locator(".queue-progress")).to_contain_text("20 / 20")
    expect(page.get_by_role("link", name="Review queue").locator(".count")).to_be_hidden()
    assert set(get_statuses(pending_facts)) == {"active"}


def test_queue_advances_optimistically_and_requeues_a_failed_decision(tab, pending_facts):
    page, intercepted_routes = tab.visit("queue:review"), []
    expect_current_item(tab, "Fact 0")
    tab.expected_statuses = {503}
    page.route("**/approve/", lambda route: intercepted_routes.append(route))

    with page.expect_request("**/approve/"):
        tab.press_keys("a")
    expect_current_item(tab, "Fact 1")
    intercepted_routes[0].fulfill(status=503)

    tab.expect_toast("Something went wrong")
    expect_current_item(tab, "Fact 1")
    tab.press_keys("s")
    expect_current_item(tab, "Fact 0")


def test_stale_decisions_do_not_overwrite_concurrent_changes(tab, bot, pending_facts):
    tab.expected_statuses = {409}
    tab.visit("queue:review")
    expect_current_item(tab, "Fact 0")
    changes.reject_memories(to_queryset(pending_facts[0]), make_change(bot, "colleague"))
    changes.edit_memories(
        to_queryset(pending_facts[1]), make_change(bot, "colleague"), text="Reworded by a colleague"
    )

    tab.press_keys("a", "a")
    tab.expect_toast("changed after you opened it")
    expect(tab.page.locator(".upcoming").first).to_contain_text("Reworded by a colleague")
    expect_current_item(tab, "Fact 2")
    assert not Memory.objects.filter(status=Status.ACTIVE).exists()


def test_edit_of_a_later_item_is_restored_after_session_expiry(tab, pending_facts):
    tab.expected_statuses = {401}
    page = tab.visit("queue:review")
    tab.press_keys("s", "e")
    page.get_by_label("Fact", exact=True).fill("Typed before the login expired")
    tab.wait_for_htmx()
    Session.objects.all().delete()

    tab.press_keys("Control+Enter")
    page.get_by_label("Username").fill("mei")
    page.get_by_label("Password").fill(PASSWORD)
    tab.press_keys("Enter")

    expect(page.get_by_role("dialog").get_by_label("Fact", exact=True)).to_have_value(
        "Typed before the login expired"
    )
    page.get_by_role("button", name="Save and approve").click()
    tab.expect_toast("Saved and approved.")
    assert (
        Memory.objects.get(status=Status.ACTIVE, pk=pending_facts[1].pk).text
        == "Typed before the login expired"
    )
