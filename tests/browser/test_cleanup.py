"""Browser tests of scans, bulk actions and releases."""

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from memories.models import Bot
from reviews.cleanup import bulk_apply, bulk_preview
from reviews.demo import loader
from reviews.models import OperatorRole
from tests.support.cleanup import make_facts
from tests.support.factories import get_servable_texts
from tests.support.jobs import run_queued_jobs
from tests.support.operators import make_operator


def confirm_dialog(page, button_name):
    page.locator("#dialog").get_by_role("button", name=button_name, exact=True).click()


def test_demo_bot_passes_release_check_after_cleanup(open_tab):
    loader.load_demo_bot(loader.SAMPLES_DIRECTORY / "trailhead")
    bot = Bot.objects.get(slug="trailhead")
    tab = open_tab(make_operator(bot, OperatorRole.CURATOR))
    tab.bot = bot
    with pytest.raises(SystemExit, match="1"):
        call_command("release_check", "--bot", bot.slug)

    page = tab.visit("cleanup:home")
    tab.assert_accessible()
    page.get_by_role("listitem").filter(has_text="Personal details").get_by_role(
        "button", name="Purge"
    ).click()
    page.get_by_label("Type 1 to confirm").fill("1")
    tab.assert_accessible()
    confirm_dialog(page, "Purge")
    tab.expect_toast("Purged 1 memory.")

    page.get_by_role("link", name="Saved cleanups").click()
    page.get_by_role("listitem").filter(has_text="planted").get_by_role(
        "button", name="Preview and run"
    ).click()
    confirm_dialog(page, "Reject")
    tab.expect_toast("Rejected")

    for blocker, button_name in (
        ("Claims about your policy", "Reject"),
        ("Pending experience cards", "Approve"),
    ):
        tab.visit("releases:next").get_by_role("link", name=blocker).click()
        page.get_by_label("that match").check()
        page.locator("#bulk").get_by_role("button", name=button_name).click()
        confirm_dialog(page, button_name)
        tab.expect_toast(button_name)
    tab.visit("cleanup:findings", "conflict").get_by_role("checkbox", name="Select this page").check()
    tab.assert_accessible()
    page.locator("#bulk").get_by_role("button", name="Approve").click()
    confirm_dialog(page, "Approve")
    tab.expect_toast("Approved")

    tab.visit("releases:next").get_by_role("link", name="Failed reflections").click()
    page.get_by_role("button", name="Retry all").click()
    with page.expect_navigation():
        page.locator("#dialog .dialog-footer button").last.click()
    run_queued_jobs()

    expect(tab.visit("releases:next").get_by_role("heading", name="Ready to release")).to_be_visible()
    tab.assert_accessible()
    call_command("release_check", "--bot", bot.slug)
    page.get_by_role("button", name="Make a release").click()
    page.get_by_label("Name").fill("v2.0")
    confirm_dialog(page, "Release")
    expect(page.get_by_role("heading", name="v2.0", exact=True)).to_be_visible()
    assert bot.releases.get(name="v2.0").blockers == {}


def test_selected_rows_are_rejected_and_restored_by_the_undo_shortcut(tab, bot, user):
    facts = make_facts(user, 4)
    page = tab.visit("memories:list")
    expect(page.locator("#bulk").get_by_role("button", name="Reject")).to_be_disabled()
    tab.get_memory_row(facts[3]).get_by_role("checkbox").click()
    tab.get_memory_row(facts[1]).get_by_role("checkbox").click(modifiers=["Shift"])
    expect(page.locator("#bulk")).to_contain_text("3 selected")
    page.locator("#bulk").get_by_role("button", name="Reject").click()
    confirm_dialog(page, "Reject")
    tab.expect_toast("Rejected 3 memories.")
    assert get_servable_texts(bot, user) == {"Owns item 0"}
    tab.press_keys("z")
    tab.expect_toast("Put back 3 memories.")
    assert len(get_servable_texts(bot, user)) == 4


def test_scan_and_background_bulk_action_show_progress(tab, bot, user, monkeypatch):
    monkeypatch.setattr(bulk_apply, "MAX_SYNCHRONOUS_MEMORIES", 0)
    monkeypatch.setattr(bulk_preview, "BULK_BATCH_SIZE", 2)
    make_facts(user, 6, status="pending", confidence=0.3)
    page = tab.visit("cleanup:home")
    page.get_by_role("button", name="Scan now").click()
    expect(page.get_by_text("Scanning…")).to_be_visible()
    run_queued_jobs()
    page.get_by_role("link", name="Low confidence").click()
    page.get_by_role("checkbox", name="Select", exact=True).first.check()
    page.locator("#bulk").get_by_role("button", name="Dismiss").click()
    tab.expect_toast("Dismissed 1 finding.")

    page.get_by_label("All 5 that match").check()
    page.locator("#bulk").get_by_role("button", name="Approve").click()
    confirm_dialog(page, "Approve")
    expect(page.get_by_text("0 of 5 memories")).to_be_visible()
    bulk_apply.apply_next_batch(bot.bulk_actions.get().pk)
    expect(page.get_by_text("2 of 5 memories")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("It was stopped.")).to_be_visible()
    run_queued_jobs()
    assert len(get_servable_texts(bot, user)) == 2


def test_block_preview_saves_a_recall_check(tab, bot, user):
    (memory,) = make_facts(user, 1)
    tab.visit("users:block", user.pk, q="What do I own?").get_by_role("button", name="Must not").click()
    tab.expect_toast("Check saved.")
    assert bot.recall_checks.values_list("question", "user", "memory", "must").get() == (
        "What do I own?",
        user.pk,
        memory.pk,
        False,
    )
    expect(tab.visit("releases:checks").get_by_text("Fails")).to_be_visible()
    tab.assert_accessible()
