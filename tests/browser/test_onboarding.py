"""Browser tests of the onboarding steps."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from memories import scheduling
from reviews.models import Operator
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.jobs import run_queued_jobs

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="The commands need curl.")


def run_step_command(page, step_number):
    """Run the shell command shown in onboarding step `step_number` (from 1), and return its output."""
    command = page.locator(".step").nth(step_number - 1).locator("pre").first.text_content()
    return subprocess.run(["sh", "-c", command], capture_output=True, text=True, check=True).stdout


def test_onboarding_recalls_a_memory_without_a_chat_model(open_tab):
    tab = open_tab(Operator.objects.create_superuser("root"), locale="zh-CN")
    page = tab.page
    page.goto("/bots/new/")
    page.locator("[name=name]").fill("小店")
    page.locator("[name=slug]").fill("xiaodian")
    tab.press_keys("Enter")
    expect(page.locator(".step")).to_have_count(3)
    tab.assert_accessible()

    assert '"stored":true' in run_step_command(page, 1)
    run_step_command(page, 2)
    assert "对羊毛过敏" in run_step_command(page, 3)
    expect(page.locator(".step-mark.done")).to_have_count(3)


def test_onboarding_inserts_a_new_key_and_reflects_with_the_chat_model(tab, chat_model, monkeypatch):
    monkeypatch.setattr(scheduling, "WAIT_TIMEOUT_SECONDS", 0)  # no worker runs; the test runs the jobs
    chat_model.queue_replies(
        "notes", make_notes_reply(make_fact_payload("Is allergic to wool", "I am allergic to wool"))
    )
    page = tab.visit("overview")
    page.get_by_role("button", name="Fill in a new key").click()
    expect(page.locator(".step").first).to_contain_text("hs_bot_")

    run_step_command(page, 1)
    expect(page.locator(".step-mark.done")).to_have_count(1)
    run_step_command(page, 2)
    run_queued_jobs()
    assert "Is allergic to wool" in run_step_command(page, 3)

    page.reload()
    expect(page.get_by_role("heading", name="Latest memories")).to_be_visible()
    tab.assert_accessible()
