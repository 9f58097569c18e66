"""Browser tests of conflicts, users, cards, filters and history."""

import re

from playwright.sync_api import expect

from memories import changes
from memories.models import EndUser, Flag, Kind, Status
from tests.support.factories import (
    get_servable_texts,
    make_card,
    make_change,
    make_fact,
    reload_row,
    to_queryset,
)


def test_conflict_and_duplicate_pairs_are_resolved_by_keyboard(tab, bot, user):
    original = make_fact(user, "养了两只猫")
    make_fact(user, "家里养了两只猫", similar_to=original, flags=[Flag.DUPLICATE])
    make_fact(user, "穿M码", topic=1)
    make_fact(user, "穿L码", topic=1, status=Status.PENDING, flags=[Flag.CONFLICT])
    page = tab.visit("conflicts:list")
    tab.assert_accessible()
    expect(page.locator(".pair:focus ins")).to_have_text("L")

    tab.press_keys("2")
    expect(page.locator(".pair:focus ins")).to_have_text("家里")
    tab.press_keys("m")
    page.get_by_label("Fact", exact=True).fill("有两只猫")
    tab.assert_accessible()
    tab.press_keys("Control+Enter")

    expect(page.get_by_text("Nothing to settle here")).to_be_visible()
    assert get_servable_texts(bot, user) == {"穿L码", "有两只猫"}


def test_user_search_fact_creation_and_block_preview(tab, bot, user):
    EndUser.objects.create(bot=bot, external_id="bob")
    follow_up = make_fact(user, "Call back about the tent", Kind.FOLLOW_UP)
    make_card(bot, "Said refunds take 30 days", details={"applicable_scenario": "refund questions"})
    page = tab.visit("users:list")
    tab.press_keys("/")
    page.keyboard.type("an")
    expect(page.get_by_role("link", name="bob")).to_have_count(0)
    tab.assert_accessible()
    page.get_by_role("link", name="ann").click()

    page.get_by_role("button", name="Add a fact").click()
    page.get_by_label("Fact", exact=True).fill("不吃香菜")
    page.get_by_role("button", name="Add fact").click()
    tab.expect_toast("Added.")
    tab.get_memory_row(follow_up).get_by_role("button", name="Mark done").click()
    expect(tab.get_memory_row(follow_up)).to_contain_text("Closed")

    page.get_by_role("link", name="Memory block").click()
    page.get_by_role("searchbox").fill("How long does a refund take?")
    expect(page.locator("pre")).to_contain_text("refunds take 30 days")
    expect(page.locator("pre")).to_contain_text("不吃香菜")
    expect(page.get_by_role("listitem").filter(has_text="Call back")).to_contain_text("Past its expiry date")
    tab.assert_accessible()


def test_card_is_created_retyped_and_merged(tab, bot):
    first_card = make_card(bot, "Gave the wrong return window")
    page = tab.visit("cards:list")
    page.get_by_role("button", name="Write a card").click()
    page.get_by_label("What went wrong").fill("Misquoted the return window")
    page.get_by_role("button", name="Add card").click()
    tab.expect_toast("Added.")

    tab.get_memory_row(first_card).get_by_role("button", name="Edit").click()
    tab.get_memory_row(first_card).get_by_label("Issue type").select_option("Ambiguity")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("link", name="Ambiguity").locator(".stat-value")).to_have_text("1")

    tab.get_memory_row(first_card).get_by_label("More actions").click()
    page.get_by_role("button", name="Merge with…").click()
    page.get_by_role("button", name="Choose").click()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(tab.get_memory_row(first_card)).to_contain_text("Seen 2 times")
    assert get_servable_texts(bot) == {"Gave the wrong return window"}


def test_filters_are_stored_in_the_query_string_and_can_be_saved(tab, user):
    expected = make_fact(user, "需要发票", status=Status.PENDING)
    make_fact(user, "发票抬头是公司")
    make_fact(user, "不吃香菜", status=Status.PENDING)
    page = tab.visit("memories:list")
    page.get_by_role("searchbox").fill("发票")
    page.locator("summary", has_text="Status").click()
    page.get_by_role("checkbox", name="Pending").check()
    expect(page).to_have_url(re.compile(r"\?q=%E5%8F%91%E7%A5%A8&status=pending$"))
    tab.assert_accessible()
    tab.press_keys("Escape")

    page.get_by_role("button", name="Save filter").click()
    page.get_by_label("Name", exact=True).fill("Invoices")
    tab.press_keys("Enter")
    tab.expect_toast("Filter saved.")
    page.get_by_role("link", name="Clear filters").click()
    expect(page.locator(".memory")).to_have_count(3)
    page.get_by_text("Saved filters").click()
    page.get_by_role("link", name="Invoices").click()
    expect(page.locator(".memory-text")).to_have_text([expected.text])


def test_history_undoes_a_change_and_reverts_a_memory(tab, bot, user):
    fact = make_fact(user, "Budget is 500")
    changes.edit_memories(to_queryset(fact), make_change(bot), text="Budget is 800")
    changes.reject_memories(to_queryset(fact), make_change(bot))
    page = tab.visit("history:list")
    tab.assert_accessible()
    page.locator(".change").first.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Since undone")).to_be_visible()
    assert get_servable_texts(bot, user) == {"Budget is 800"}

    page.get_by_role("link", name="Budget is 800").first.click()
    page.locator(".change", has_text="Edited").get_by_role("button", name="Revert").click()
    expect(page.locator(".memory-text")).to_have_text("Budget is 500")
    tab.assert_accessible()
    assert reload_row(fact).status == Status.ACTIVE
