"""Browser tests of memory decisions, inline editing, consent and preferences."""

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from memories import changes
from memories.models import Consent, Memory, Status
from tests.support.factories import (
    get_servable_texts,
    make_card,
    make_change,
    make_fact,
    reload_row,
    to_queryset,
)
from tests.support.operators import PASSWORD


def test_rejected_fact_is_excluded_from_the_next_block(tab, api, user):
    fact = make_fact(user, "Owns a kayak")
    make_fact(user, "Prefers email")

    def get_block():
        return api.post("recall", user_id="ann", query="kayak").json()["block"]

    assert "Owns a kayak" in get_block()
    tab.visit("users:profile", user.pk)
    tab.assert_accessible()

    tab.get_memory_row(fact).get_by_role("button", name="Reject").click()

    expect(tab.get_memory_row(fact)).to_contain_text("Rejected")
    assert "Owns a kayak" not in get_block()
    assert "Prefers email" in get_block()

    tab.page.get_by_role("button", name="Undo").click()
    expect(tab.get_memory_row(fact)).to_contain_text("Active")
    assert "Owns a kayak" in get_block()


def test_card_is_edited_approved_and_purged_inline(tab, bot):
    card = make_card(bot, "Quoted 15 days", status=Status.PENDING)
    page = tab.visit("cards:list")

    tab.get_memory_row(card).get_by_role("button", name="Edit").click()
    page.get_by_label("Do instead").fill("Say 7 days")
    tab.assert_accessible()
    page.get_by_role("button", name="Save and approve").click()
    expect(tab.get_memory_row(card).locator(".meta")).to_contain_text("Active")
    expect(tab.get_memory_row(card)).to_contain_text("Say 7 days")

    tab.get_memory_row(card).get_by_label("More actions").click()
    page.get_by_role("button", name="Purge…").click()
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    tab.assert_accessible()
    page.get_by_role("button", name="Purge", exact=True).click()
    expect(tab.get_memory_row(card)).to_have_count(0)
    assert not Memory.objects.exists()


def test_stale_edit_shows_the_concurrent_change_and_keeps_the_input(tab, bot, user):
    fact = make_fact(user, "Wears size M")
    tab.expected_statuses = {409}
    page = tab.visit("users:profile", user.pk)
    tab.press_keys("j", "e")
    page.get_by_label("Fact").fill("穿 L 码")
    changes.edit_memories(to_queryset(fact), make_change(bot), text="Wears size XL")

    tab.press_keys("Control+Enter")

    expect(page.get_by_role("alert")).to_contain_text("Wears size XL")
    expect(page.get_by_label("Fact")).to_have_value("穿 L 码")
    assert reload_row(fact).text == "Wears size XL"


def test_unsaved_edit_is_restored_after_session_expiry(tab, user):
    fact = make_fact(user, "Wears size M")
    tab.expected_statuses = {401}
    page = tab.visit("users:profile", user.pk)
    tab.get_memory_row(fact).get_by_role("button", name="Edit").click()
    page.get_by_label("Fact").fill("现在穿 L 码")
    Session.objects.all().delete()

    page.get_by_role("button", name="Save").click()
    page.get_by_label("Username").fill("mei")
    page.get_by_label("Password").fill(PASSWORD)
    tab.assert_accessible()
    tab.press_keys("Enter")

    expect(page.get_by_label("Fact")).to_have_value("现在穿 L 码")
    page.get_by_role("button", name="Save").click()
    expect(tab.get_memory_row(fact).locator(".memory-text")).to_have_text("现在穿 L 码")


def test_consent_withdrawal_requires_confirmation(tab, bot, user):
    make_fact(user, "Prefers email")
    page = tab.visit("users:profile", user.pk)

    page.get_by_role("switch").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 memory is hidden")
    assert reload_row(user).consent == Consent.GRANTED
    page.get_by_role("button", name="Withdraw consent").click()

    expect(page.get_by_role("switch")).not_to_be_checked()
    assert get_servable_texts(bot, user) == set()
    page.get_by_role("switch").click()
    expect(page.get_by_role("switch")).to_be_checked()
    assert get_servable_texts(bot, user) == {"Prefers email"}


def test_language_and_theme_persist(tab, user):
    page = tab.visit("users:list")
    page.get_by_title("Account and preferences").click()
    page.get_by_role("button", name="Dark").click()
    page.get_by_role("button", name="简体中文").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("用户")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    tab.assert_accessible()
