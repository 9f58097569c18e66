"""Browser tests of conversations, runs and re-runs."""

from playwright.sync_api import expect

from tests.support.chat_server import RawResponse, make_fact_payload, make_notes_reply
from tests.support.chats import post_and_reflect
from tests.support.factories import get_servable_texts
from tests.support.jobs import run_queued_jobs


def test_rerun_shows_progress_and_applies_only_selected_items(tab, api, bot, user, chat_model):
    bees_fact, wool_fact = (
        make_fact_payload("Keeps bees", "I keep bees"),
        make_fact_payload("Allergic to wool", "I am allergic to wool"),
    )
    chat_model.queue_replies(
        "notes",
        make_notes_reply(bees_fact),
        make_notes_reply(bees_fact, wool_fact, make_fact_payload("Sails", "I sail")),
    )
    run = post_and_reflect(api, "I keep bees. I sail. I am allergic to wool.")
    page = tab.visit("conversations:detail", run.conversation_id)
    expect(page.locator("mark")).to_have_text("I keep bees")

    page.get_by_role("button", name="Re-run reflection").click()
    expect(page.get_by_text("Queued")).to_be_visible()
    run_queued_jobs()
    page.get_by_role("checkbox", name="Sails").uncheck()
    tab.assert_accessible()
    assert get_servable_texts(bot, user) == {"Keeps bees"}
    page.get_by_role("button", name="Apply selected changes").click()

    tab.expect_toast("Applied 1 change.")
    assert get_servable_texts(bot, user) == {"Keeps bees", "Allergic to wool"}


def test_failed_runs_are_linked_from_the_overview_and_retried_in_bulk(tab, api, bot, user, chat_model):
    chat_model.queue_replies(
        "notes",
        RawResponse({}, 401),
        RawResponse({}, 401),
        make_notes_reply(make_fact_payload("Keeps bees", "I keep bees")),
    )
    post_and_reflect(api, "I keep bees.")
    run_to_cancel = post_and_reflect(api, "I sail.")
    page = tab.visit("conversations:detail", run_to_cancel.conversation_id)
    page.get_by_role("button", name="Cancel run").click()
    tab.expect_toast("Cancelled.")

    tab.visit("overview").get_by_role("link", name="Reflections failed").click()
    expect(page.get_by_role("row", name="I keep bees.")).to_contain_text("Check OPENAI_API_KEY")
    tab.assert_accessible()
    page.get_by_role("button", name="Retry all").click()
    page.get_by_role("button", name="Start").click()
    tab.expect_toast("Queued 1 reflection.")
    run_queued_jobs()
    assert get_servable_texts(bot, user) == {"Keeps bees"}


def test_filtered_conversations_are_rerun_with_new_guidance_and_applied(tab, api, bot, user, chat_model):
    chat_model.queue_replies(
        "notes",
        make_notes_reply(make_fact_payload("Keeps bees", "I keep bees")),
        make_notes_reply(),
        make_notes_reply(make_fact_payload("Sails", "I sail")),
    )
    post_and_reflect(api, "I keep bees. I sail.")
    post_and_reflect(api, "I row.", user="bob")
    page = tab.visit("conversations:list")
    page.get_by_role("searchbox").fill("ann")
    expect(page.get_by_role("heading", name="1 conversation")).to_be_visible()
    assert page.url.endswith("?q=ann")
    page.get_by_role("button", name="Re-run these").click()
    page.get_by_label("Guidance").fill("Mind boats.")
    page.get_by_role("button", name="Start the re-run").click()

    expect(page.get_by_text("0 of 1 finished")).to_be_visible()
    run_queued_jobs()
    page.get_by_role("button", name="Apply all 2").click()
    tab.assert_accessible()
    page.locator("#dialog").get_by_role("button", name="Apply").click()
    tab.expect_toast("Done.")
    assert get_servable_texts(bot, user) == {"Sails"} and "Mind boats." in chat_model.get_prompts("notes")[-1]

    page.get_by_title("Open the conversation").first.click()
    page.get_by_role("link", name="Details").first.click()
    expect(page.locator("#trace")).to_contain_text("I sail")
    tab.assert_accessible()
