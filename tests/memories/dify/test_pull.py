"""Pull behaviour that the database and Service API sources share."""

from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories import consent
from memories.dify.types import DifyTurn, get_final_branch
from memories.models import ConsentEvent, Conversation, PulledRating, Run, Trigger
from memories.privacy.erasure import erase_user
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, post_and_reflect, post_conversation
from tests.support.dify.pulls import get_stored_messages, pull_and_reflect, push_turn
from tests.support.dify.tables import OTHER_APP_ID, get_past_timestamp


def test_first_pull_stores_whole_conversations_active_in_the_last_week(source, dify):
    recent, old, other_app = (
        dify.add_conversation(),
        dify.add_conversation(),
        dify.add_conversation(app_id=OTHER_APP_ID),
    )
    first_turn = dify.add_turn(recent, "我穿L码", "记下了", at=get_past_timestamp(days=20))
    dify.add_turn(recent, 'the 27" screen\nis dead', "Sorry!", at=get_past_timestamp(days=6, hours=23))
    dify.add_turn(old, "Too long ago", at=get_past_timestamp(days=7, hours=1))
    dify.add_turn(other_app, "Another app")

    pull = pull_and_reflect(source)

    assert (pull.problem, pull.conversations, pull.turns) == ("", 1, 2)
    assert get_stored_messages(recent) == ["我穿L码", "记下了", 'the 27" screen\nis dead', "Sorry!"]
    stored_conversation = Conversation.objects.get()
    assert stored_conversation.started_at == first_turn["created_at"].replace(tzinfo=UTC)
    assert stored_conversation.due_at and not stored_conversation.on_hold, (
        "a pulled conversation must be scheduled for reflection"
    )


def test_incremental_pull_reads_only_new_rows_including_late_commits(source, dify):
    inactive, active = dify.add_conversation(), dify.add_conversation()
    dify.add_turn(inactive, "Yesterday", at=get_past_timestamp(days=1))
    dify.add_turn(active, "One", at=get_past_timestamp(hours=2))
    pull_and_reflect(source)
    dify.add_turn(active, "Two", at=get_past_timestamp(minutes=2))
    pull = pull_and_reflect(source)
    assert (pull.conversations, pull.turns, pull_and_reflect(source).turns) == (1, 1, 0)
    assert get_stored_messages(active)[::2] == ["One", "Two"]


def test_rows_with_equal_timestamps_are_all_read(source, dify, monkeypatch):
    monkeypatch.setattr("memories.dify.api_reader.PAGE_SIZE", 5)
    monkeypatch.setattr("memories.dify.pull.CONVERSATION_BATCH_SIZE", 4)
    timestamps = [get_past_timestamp(hours=hours) for hours in (12, 6, 3, 2) for _ in range(3)]
    long_conversation, parent = dify.add_conversation(), None
    for number, timestamp in enumerate(timestamps):
        dify.add_turn(dify.add_conversation(), "Hello", at=timestamp)
        parent = dify.add_turn(long_conversation, f"Question {number}", at=timestamp, parent=parent)["id"]
    assert pull_and_reflect(source).conversations == 13
    assert get_stored_messages(long_conversation)[::2] == [f"Question {number}" for number in range(12)]


def test_turn_awaiting_its_answer_is_stored_by_a_later_pull(source, dify):
    conversation = dify.add_conversation()
    turn = dify.add_turn(conversation, "Where is my parcel?", "", at=get_past_timestamp(minutes=40))
    pull_and_reflect(source)
    pull_and_reflect(source)
    assert get_stored_messages(conversation) == []
    dify.execute_sql("UPDATE messages SET answer = 'In Leeds.' WHERE id = %s", turn["id"])
    pull_and_reflect(source)
    assert get_stored_messages(conversation) == ["Where is my parcel?", "In Leeds."]


def test_unanswered_question_is_stored(source, dify):
    conversation = dify.add_conversation()
    dify.add_turn(conversation, "Abandoned", "", at=get_past_timestamp(hours=2))
    dify.add_turn(conversation, "Failed", "", status="error")
    pull_and_reflect(source)
    pull_and_reflect(source)
    assert get_stored_messages(conversation) == ["Abandoned", "Failed"]


def test_answer_completed_after_the_next_turn_is_stored_once(source, dify):
    conversation = dify.add_conversation()
    slow = dify.add_turn(conversation, "Slow", "")
    dify.add_turn(conversation, "Quick", "Done.")
    pull_and_reflect(source)
    dify.execute_sql("UPDATE messages SET answer = 'At last.' WHERE id = %s", slow["id"])
    pull_and_reflect(source)
    pull_and_reflect(source)
    assert get_stored_messages(conversation) == ["Slow", "Quick", "Done.", "Slow", "At last."]


def test_only_the_final_branch_and_disliked_answers_are_stored(source, dify):
    conversation = dify.add_conversation()
    root = dify.add_turn(conversation, "Hi", "Hello", parent=None)["id"]
    abandoned_turn = dify.add_turn(conversation, "Can I return it?", "Maybe.", parent=root)
    dify.add_turn(conversation, "Maybe?", "Who knows.", parent=abandoned_turn["id"])
    dify.add_rating(dify.add_turn(conversation, "Can I return it?", "Never.", parent=root), "dislike")
    final = dify.add_turn(conversation, "Can I return it?", "Within 30 days.", parent=root)
    dify.add_turn(conversation, "Thanks", "Welcome", parent=final["id"])
    pull_and_reflect(source)
    assert get_stored_messages(conversation)[1::2] == ["Hello", "Never.", "Within 30 days.", "Welcome"]
    assert get_stored_messages(conversation, "feedback")[1::2] == ["none", "bad", "none", "none"]


@given(st.lists(st.none() | st.integers(0, 8), max_size=8))
def test_final_branch_is_an_acyclic_chain_for_any_parent_links(parents):
    turns = [
        DifyTurn(str(index), None if parent is None else str(parent), "", "", get_past_timestamp(days=1))
        for index, parent in enumerate(parents)
    ]
    branch = get_final_branch(turns)
    assert len({turn.id for turn in branch}) == len(branch)
    assert [turn.parent_id for turn in branch[1:]] == [turn.id for turn in branch[:-1]]


def test_deleted_conversations_and_previews_are_skipped(source, dify):
    dify.add_turn(dify.add_conversation(is_deleted=True), "Deleted")
    dify.add_turn(
        dify.add_conversation(invoke_from="debugger", from_source="console", from_end_user_id=None), "Preview"
    )
    dify.add_turn(dify.add_conversation(invoke_from="debugger"), "Preview")
    deleted_conversation = dify.add_conversation()
    dify.add_rating(dify.add_turn(deleted_conversation, "Half removed"), "dislike")
    dify.execute_sql("DELETE FROM conversations WHERE id = %s", deleted_conversation["id"])
    assert (pull_and_reflect(source).problem, Conversation.objects.count()) == ("", 0)


@pytest.mark.parametrize("turn_id", [{}, {"turn_id": None}], ids=["run id", "no id"])
def test_pushed_turns_are_not_duplicated_and_a_missing_turn_is_added(source, dify, api, turn_id):
    conversation = dify.add_conversation()
    text_pairs = [
        ("我的登录密码是 Fake-Pw-000", "收到"),
        ("Is Fake-Pw-000 safe?", "No."),
        ("yes", "A"),
        ("yes", "B"),
    ]
    turns = [dify.add_turn(conversation, *pair) for pair in text_pairs]
    for turn in turns[:2] + turns[3:]:
        push_turn(api, turn, **turn_id)
    assert (pull_and_reflect(source).turns, pull_and_reflect(source).turns) == (1, 0)
    assert get_stored_messages(conversation)[1::2] == ["收到", "No.", "B", "A"]


def test_turn_is_matched_when_dify_has_a_longer_answer_than_was_pushed(source, dify, api):
    turn = dify.add_turn(dify.add_conversation(), "Do you ship to Oslo?", "Yes.\n\n[Rate us]")
    push_turn(api, turn, answer="Yes.")
    assert pull_and_reflect(source).turns == 0


def test_secrets_are_masked_across_turns(source, dify):
    conversation = dify.add_conversation()
    dify.add_turn(conversation, "I cannot log in", "What is your password?")
    dify.add_turn(conversation, "Fake-Pw-000", "Thanks")
    dify.add_rating(
        dify.add_turn(conversation, "Did you get it?", "Yes: Fake-Pw-000"),
        "like",
        "my password is Fake-Pw-000",
    )
    assert pull_and_reflect(source).turns == 3
    assert find_tables_containing("Fake-Pw-000") == []


def test_late_dislike_rates_its_reply_and_is_audited_once(source, dify, api, chat_model):
    conversation = dify.add_conversation()
    turns = [
        dify.add_turn(
            conversation,
            f"Question {index}",
            f"Answer {index}",
            at=get_past_timestamp(days=30, seconds=-index),
        )
        for index in range(3)
    ]
    for turn in turns:
        push_turn(api, turn)
    pull_and_reflect(source)
    dify.add_rating(turns[1], "dislike", "That is wrong")
    dify.add_rating(turns[2], "dislike", source="admin")

    assert (pull_and_reflect(source).ratings, pull_and_reflect(source).ratings) == (1, 0)
    assert get_stored_messages(conversation, "feedback")[1::2] == ["none", "bad", "none"]
    assert Run.objects.get().trigger == Trigger.DISLIKE
    assert "disliked this reply: That is wrong): Answer 1" in chat_model.get_prompts("audit")[0]


def test_changed_or_withdrawn_rating_is_synced_and_an_api_rating_is_kept(source, dify, api):
    conversation = dify.add_conversation()
    rated, other = (
        dify.add_turn(conversation, text, at=get_past_timestamp(days=2, seconds=-index))
        for index, text in enumerate("AB")
    )
    push_turn(api, rated)
    push_turn(api, other, feedback="good")
    dify.add_rating(rated, "like", at=get_past_timestamp(days=1))
    pull_and_reflect(source)
    assert get_stored_messages(conversation, "feedback")[1::2] == ["good", "good"]
    dify.execute_sql(
        "UPDATE message_feedbacks SET rating = 'dislike', updated_at = %s", get_past_timestamp(seconds=1)
    )
    pull_and_reflect(source)
    assert get_stored_messages(conversation, "feedback")[1::2] == ["bad", "good"]
    dify.execute_sql("DELETE FROM message_feedbacks")
    pull_and_reflect(source)
    assert get_stored_messages(conversation, "feedback")[1::2] == ["none", "good"]


def test_allow_review_false_excludes_a_conversation_despite_an_earlier_true(source, dify, api):
    declined, later_declined = (
        dify.add_conversation(allow_review=False),
        dify.add_conversation(allow_review="true"),
    )
    dify.add_turn(declined, "Private one")
    push_turn(api, dify.add_turn(later_declined, "Private two"), allow_review=False)
    assert pull_and_reflect(source).without_consent == 2
    assert find_tables_containing("Private") == []


@pytest.mark.parametrize("first_input", ["true", "false", None])
def test_excluded_turns_are_not_pulled_after_the_user_consents(source, dify, api, user, first_input):
    conversation = dify.add_conversation(allow_review=first_input)
    push_turn(
        api, dify.add_turn(conversation, "Private", at=get_past_timestamp(minutes=3)), allow_review=False
    )
    push_turn(
        api, dify.add_turn(conversation, "Keep this", at=get_past_timestamp(minutes=2)), allow_review=True
    )
    push_turn(
        api, dify.add_turn(conversation, "And this", at=get_past_timestamp(minutes=1)), allow_review=None
    )
    pull_and_reflect(source)
    assert get_stored_messages(conversation)[::2] == ["Keep this", "And this"]

    push_turn(api, dify.add_turn(conversation, "Private again"), allow_review=False)
    assert find_tables_containing("Private") == find_tables_containing("Keep this") == []


def test_pull_restores_neither_withdrawn_consent_nor_turns_from_the_withdrawal(source, dify, bot):
    conversation = dify.add_conversation()
    dify.add_turn(conversation, "While withdrawn", at=get_past_timestamp(minutes=3))
    consent.set_consent(bot, "ann", allow_review=False, actor="ann")
    pull_and_reflect(source)
    assert not consent.find_user(bot, "ann").allow_review

    consent.set_consent(bot, "ann", allow_review=True, actor="ann")
    ConsentEvent.objects.update(created_at=get_past_timestamp(minutes=2).replace(tzinfo=UTC))
    dify.add_turn(conversation, "Afterwards")
    pull_and_reflect(source)
    assert get_stored_messages(conversation) == ["Afterwards", "Noted."]


def test_pull_does_not_restore_an_erased_user(source, dify, bot):
    consent.set_consent(bot, "zhou-7", allow_review=True, actor="test")
    dify.add_rating(dify.add_turn(dify.add_conversation("zhou-7"), "I keep bees"), "like")
    pull_and_reflect(source)
    assert PulledRating.objects.exists()
    erase_user(bot, "zhou-7", actor="test")
    dify.add_turn(dify.add_conversation("zhou-7"), "More about bees")
    pull_and_reflect(source)
    assert find_tables_containing("bees") == find_tables_containing("zhou-7") == []

    consent.set_consent(bot, "zhou-7", allow_review=True, actor="test")
    pull_and_reflect(source)
    assert find_tables_containing("bees") == []


def test_invalid_turn_is_counted_and_the_others_are_stored(source, dify, api):
    conversation, other_user_conversation = dify.add_conversation(), dify.add_conversation()
    dify.add_turn(conversation, "x " * 50_001)
    dify.add_turn(conversation, "Short")
    push_turn(api, dify.add_turn(other_user_conversation, "Mine"), user="bob")
    dify.add_turn(other_user_conversation, "Also mine")
    pull = pull_and_reflect(source)
    assert (pull.problem, pull.turns, pull.unusable) == ("", 1, 2)
    assert get_stored_messages(other_user_conversation) == ["Mine", "Noted."]


def test_pulled_turn_has_no_reasoning_or_embedded_image(source, dify):
    conversation = dify.add_conversation()
    query = "Is it torn? data:image/png;base64," + "A" * 120_000
    dify.add_turn(conversation, query, "<think>It looks torn.</think>Yes", at=get_past_timestamp(minutes=3))
    dify.add_turn(conversation, "And now?", "<think>The user", at=get_past_timestamp(minutes=2))
    assert (pull_and_reflect(source).turns, pull_and_reflect(source).turns) == (2, 0)
    assert get_stored_messages(conversation) == ["Is it torn? [image]", "Yes", "And now?"]


@pytest.mark.parametrize("is_cleaned", [True, False])
def test_pull_recognises_a_posted_turn_with_reasoning_and_a_tool_result(
    source, dify, api, monkeypatch, is_cleaned
):
    conversation, answer = dify.add_conversation(), "<think>Hmm</think>In Leeds"
    dify.add_turn(conversation, "Where?", answer, at=get_past_timestamp(minutes=2))
    texts = {"user": "Where?", "tool": "Leeds", "assistant": answer}
    with monkeypatch.context() as patch:
        if not is_cleaned:
            patch.setattr("memories.capture.content.clean_text", lambda role, text: text)
        post_conversation(
            api,
            id=str(conversation["id"]),
            messages=[{"role": role, "content": text} for role, text in texts.items()],
        )
    pull = pull_and_reflect(source)
    assert (pull.conversations, pull.turns, pull.unusable, len(get_stored_messages(conversation))) == (
        1,
        0,
        0,
        3,
    )


def test_pull_keeps_out_a_turn_that_was_refused_when_pushed(source, dify, api):
    conversation = dify.add_conversation()
    dify.add_turn(conversation, "I am diabetic", "Noted. Anything else?", at=get_past_timestamp(minutes=3))
    dify.add_turn(conversation, "I sail", "Fine", at=get_past_timestamp(minutes=2))
    source.bot.users.update(consent="undecided")
    api.post(
        "turns",
        user_id="ann",
        conversation_id=str(conversation["id"]),
        query="I am diabetic",
        answer="Noted.",
    )
    consent.set_consent(source.bot, "ann", allow_review=True, actor="tester")
    assert (pull_and_reflect(source).without_consent, pull_and_reflect(source).without_consent) == (1, 0)
    assert get_stored_messages(conversation) == ["I sail", "Fine"]


def test_pulled_exclusion_removes_what_the_conversation_said(source, dify, api, chat_model):
    conversation = dify.add_conversation(allow_review="false")
    dify.add_turn(conversation, "I am diabetic", at=get_past_timestamp(minutes=2))
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload("Is diabetic", "I am diabetic")))
    assert post_and_reflect(api, "I am diabetic", id=str(conversation["id"])).memories.exists()
    pull_and_reflect(source)
    assert find_tables_containing("diabetic") == []
