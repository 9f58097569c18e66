"""Browser tests of the Topics and Ask pages."""

from playwright.sync_api import expect

from memories.models import Conversation, Kind
from tests.support.factories import make_fact


def test_action_is_marked_done_and_answer_links_to_its_conversation(tab, chat_model, bot, user):
    timestamps = {"started_at": user.created_at, "last_message_at": user.created_at}
    conversation = Conversation.objects.create(bot=bot, user=user, external_id="c1", digest=1, **timestamps)
    details = {"conclusion": "The refund goes to her card", "actions": [{"todo": "Chase the courier"}]}
    card = make_fact(
        user, "Late parcel", Kind.REVIEW, tags=["refund"], details=details, conversation=conversation
    )
    supported_claim = {"record": 1, "quote": "goes to her card", "text": "It goes back to her card."}
    chat_model.queue_replies(
        "other", {"claims": [supported_claim, supported_claim | {"quote": "paid in cash"}]}
    )

    page = tab.visit("topics:timeline", tag="refund")
    tab.assert_accessible()
    page.get_by_role("button", name="Mark done").click()
    expect(tab.get_memory_row(card)).not_to_contain_text("Chase the courier")
    page.get_by_role("button", name="Undo").click()
    expect(tab.get_memory_row(card)).to_contain_text("Chase the courier")
    tab.wait_for_htmx()

    page.get_by_role("link", name="Ask about this").click()
    expect(page.get_by_label("Topic")).to_have_value("refund")
    page.get_by_label("Question").fill("Where does the refund go?")
    tab.press_keys("Enter")
    expect(page.locator("#answer")).to_contain_text(supported_claim["text"])
    expect(page.locator("#answer")).to_contain_text("One claim was dropped")
    tab.assert_accessible()
    page.locator("#answer").get_by_title("Open the conversation").click()
    page.wait_for_url(f"**/conversations/{conversation.pk}/")
