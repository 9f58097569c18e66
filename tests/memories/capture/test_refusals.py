"""A turn that was refused for lack of consent stays out when it is sent again."""

import pytest

from memories.models import EndUser, RefusedTurn
from tests.support.chats import find_tables_containing, make_messages, post_conversation
from tests.support.transcripts import get_stored_texts

PRIVATE_TURN = ["我在治疗抑郁症", "Noted"]
PUBLIC_TURN = ["I keep bees", "Noted"]


def post_turn(api, query, answer, **fields):
    return api.post("turns", user_id="ann", conversation_id="c1", query=query, answer=answer, **fields).json()


def set_consent(api, allow_review):
    api.put("users/ann/consent", allow_review=allow_review)


@pytest.mark.parametrize("cause", ["undecided", "excluded", "withdrawn", "erased"])
@pytest.mark.parametrize("is_turn", [True, False])
def test_refused_turn_stays_out_of_a_reposted_chat(api, cause, is_turn):
    if cause != "undecided":
        set_consent(api, cause != "withdrawn")
    if cause == "erased":
        api.delete("users/ann")
    allow_review = False if cause == "excluded" else None
    for _attempt in range(2):
        if is_turn:
            post_turn(api, *PRIVATE_TURN, allow_review=allow_review)
        else:
            post_conversation(api, *PRIVATE_TURN, id="c1", allow_review=allow_review)
    assert RefusedTurn.objects.count() == 1
    assert EndUser.objects.exists() is (cause in ("excluded", "withdrawn"))
    set_consent(api, True)

    post_conversation(api, *PRIVATE_TURN, *PUBLIC_TURN, id="c1")
    post_conversation(api, *PRIVATE_TURN, *PUBLIC_TURN, "I sail", "Noted", id="c1")

    assert get_stored_texts("c1") == [*PUBLIC_TURN, "I sail", "Noted"]
    assert find_tables_containing("抑郁") == []


def test_turns_from_before_and_during_a_withdrawal_stay_out(api):
    post_conversation(api, "I keep bees", "Good", id="c1")
    set_consent(api, False)
    post_turn(api, *PRIVATE_TURN)
    set_consent(api, True)

    post_conversation(api, "I keep bees", "A regenerated answer", id="c1")
    post_conversation(api, "I keep bees", "Good", *PRIVATE_TURN, "I sail", "Fine", id="c1")
    post_turn(api, "I keep bees", "Good")

    assert get_stored_texts("c1") == ["", "", "A regenerated answer", "I sail", "Fine"]


def test_replies_and_tool_results_of_a_refused_question_stay_out(api):
    post_conversation(api, "I take lithium", id="c1", allow_review=None)
    question, answer = make_messages("I take  lithium\n", "Lithium is in stock")
    messages = [question, {"role": "tool", "content": "lithium: 4"}, answer, *make_messages(*PUBLIC_TURN)]
    post_conversation(api, id="c1", messages=messages)
    assert get_stored_texts("c1") == PUBLIC_TURN


def test_reply_refused_without_its_question_stays_out(api):
    post_conversation(api, "What did I order?", id="c1")
    question, answer = make_messages("What did I order?", "Lithium")
    set_consent(api, False)
    post_conversation(api, id="c1", messages=[answer])
    set_consent(api, True)
    post_conversation(api, id="c1", messages=[question, answer, *make_messages(*PUBLIC_TURN)])
    assert get_stored_texts("c1") == ["", *PUBLIC_TURN]


@pytest.mark.parametrize("turn_id", [None, "t1"])
def test_retry_of_a_refused_turn_is_reported_as_refused_and_counted_once(api, bot, turn_id):
    post_turn(api, *PRIVATE_TURN, turn_id=turn_id)
    result = post_turn(api, *PRIVATE_TURN, turn_id=turn_id, allow_review=True)
    assert result == {"stored": False, "reason": "no_consent", "added": 0}
    assert bot.dropped_turns.get().count == 1


def test_statement_repeated_with_consent_is_stored(api):
    post_turn(api, "Remember that I am vegan", "May I?", turn_id="t1")
    post_conversation(api, "Remember that I am vegan", "May I?", "Remember that I am vegan", "Done", id="c1")
    post_turn(api, "Remember that I am vegan", "May I?", turn_id="t3")
    post_conversation(api, "Remember that I am vegan", "May I?", id="c2")
    assert get_stored_texts("c1")[1::2] == ["Done", "May I?"] and len(get_stored_texts("c2")) == 2
