"""Browser tests of the Connect pages."""

from playwright.sync_api import expect

from memories.models import Conversation
from tests.support.dify.tables import APP_ID, PASSWORD
from tests.support.jobs import run_queued_jobs


def test_chatflow_uses_the_entered_url_and_call_status_updates_without_reload(tab, api):
    page = tab.visit("connect:page")
    page.get_by_label("This server's address").fill("https://memory.example.com/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the chatflow").click()
    assert "value: https://memory.example.com\n" in download.value.path().read_text(encoding="utf-8")

    recall_status = page.locator(".last-call").first
    expect(recall_status).to_contain_text("No call yet")
    api.post("recall.txt", user_id="ann", query="Hello")
    expect(recall_status).to_contain_text("Received")
    page.get_by_text("Or add two nodes").click()
    tab.assert_accessible()
    for name in ("knowledge", "tools", "code", "pull"):
        tab.visit(f"connect:{name}")
        tab.assert_accessible()


def test_admin_links_a_database_and_sees_the_first_pull_finish(tab, dify):
    dify.add_turn(dify.add_conversation(), "I keep bees")
    tab.expected_statuses.add(422)
    page = tab.visit("connect:pull")
    page.get_by_role("button", name="Link the database").click()
    field_values = {
        "Host": "127.0.0.1",
        "Port": str(dify.server.port),
        "Database name": "postgres",
        "App id": APP_ID,
    }
    for label, value in (field_values | {"Password": "mistyped"}).items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("button", name="Test and save").click()
    expect(page.get_by_role("alert")).to_contain_text("Dify refused the password")
    tab.assert_accessible()

    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Test and save").click()
    expect(page.locator(".pulls")).to_contain_text("Pulling")
    run_queued_jobs()
    expect(page.locator(".pulls")).to_contain_text("Done")
    assert Conversation.objects.get().message_count == 2
    tab.assert_accessible()
