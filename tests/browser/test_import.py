"""Browser tests of file import and export."""

from playwright.sync_api import expect

from memories.models import Conversation
from tests.support import import_samples
from tests.support.jobs import run_queued_jobs


def test_csv_with_custom_headers_is_mapped_imported_and_exported(tab):
    content = import_samples.encode_csv(
        import_samples.make_log_rows(["会话ID", "用户ID", "时间", "哪边", "内容"], ["客户", "小蜜"]), "gbk"
    )
    page = tab.visit("imports:list")
    tab.assert_accessible()
    page.locator("#file").set_input_files({"name": "三月.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.locator("#results")).to_contain_text("No column is headed")

    page.get_by_label("Speaker", exact=True).select_option("哪边")
    expect(page.locator("#results")).to_contain_text("Unknown role")
    page.get_by_label("Other names for the bot").fill("小蜜")
    page.get_by_label("Everyone in this file agreed").check()
    expect(page.locator("#results")).to_contain_text("Yes, in 3 days")
    tab.assert_accessible()
    page.get_by_role("button", name="Start import").click()

    expect(page.locator("#report")).to_contain_text("Queued")
    run_queued_jobs()
    expect(page.get_by_role("button", name="Start reflection")).to_be_visible()
    tab.assert_accessible()
    assert Conversation.objects.filter(on_hold=True).count() == 2

    page = tab.visit("imports:list")
    export_item = page.locator("aside li", has_text="Conversations")
    export_item.get_by_text("Export").click()
    with page.expect_download() as download:
        export_item.get_by_text("CSV").click()
    assert (
        import_samples.get_messages(import_samples.read_records(download.value.path().read_bytes()))
        == import_samples.EXPECTED_MESSAGES
    )
