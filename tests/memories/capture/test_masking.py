"""Masking on arrival, across requests, and the recognition of reposts whose mask differs."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.models import Conversation, Message
from memories.retention import drop_transcripts
from tests.support.chats import find_tables_containing, post_conversation

ENCRYPTED_KEY = (
    "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0000\n\n"
    "RmFrZUZha2VGYWtlRmFrZUZha2U=\n-----END RSA PRIVATE KEY-----"
)
# Each message as it was posted, and as release 0.1.2 stored it.
LEGACY_MESSAGES = [
    (
        "my password is Fake-Pw-000, refund my order to 4111 1111 1111 1111",
        "my password is [masked], refund my order to 4111 1111 1111 1111",
    ),
    (
        "I have reset your password. How many do you want?",
        "I have reset your password. How many do you want?",
    ),
    ("120", "[masked]"),
    ("Anything else?", "Anything else?"),
    ("我的密码是小明1990，用卡买 9787020002207", "我的密码是小明1990，用卡买 [masked]"),
    ("好的", "好的"),
]


def post_turn(api, query, answer="Noted.", user_id="ann", conversation_id="c1"):
    response = api.post(
        "turns",
        user_id=user_id,
        conversation_id=conversation_id,
        query=query,
        answer=answer,
        allow_review=True,
    )
    assert response.status_code == 200, response.content


def get_user_texts():
    return list(Message.objects.filter(role="user").order_by("pk").values_list("content", flat=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("refund my order to 4111 1111 1111 1111", "refund my order to [masked]"),
        ("refund my order to 4111 1111 1111 1111 123", "refund my order to [masked]"),
        ("use 4111 1111 1111 1111 12/29 123 thanks", "use [masked] 12/29 [masked] thanks"),
        ("refund my order to 4111\u00a01111\u00a01111\u00a01111", "refund my order to [masked]"),
        ("GB29 NWBK 6016 1331 9268 19", "[masked]"),
        ("I changed my password to sunshine7", "I changed my password to [masked]"),
        ("pass: Tr0ub4dor&3", "pass: [masked]"),
        ('{"newPassword": "fake value"}', '{"newPassword": "[masked]"}'),
        ("PGPASSWORD=notreal psql", "PGPASSWORD=[masked] psql"),
        ("我的密码是小明1990", "我的密码是[masked]"),
        ("密码将是“tulip987”", "密码将是“[masked]”"),
        ("the code is 482913", "the code is [masked]"),
        ("Authorization: Basic ZmFrZTpmYWtl", "Authorization: Basic [masked]"),
        ("try hf_" + "Fake" * 8, "try [masked]"),
        ("try glpat-" + "fake" * 5, "try [masked]"),
        ("redis://:pw@host", "redis://:[masked]@host"),
        (f"{ENCRYPTED_KEY} fails", "[masked] fails"),
        ("用会员卡买 9787020002207", "用会员卡买 9787020002207"),
    ],
)
def test_a_message_is_stored_with_its_secrets_masked(api, text, expected):
    post_turn(api, text)
    assert get_user_texts()[0].replace("[masked] [masked]", "[masked]") == expected


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Please enter the 6-digit code", "482913", "[masked]"),
        ("I have reset your password. How many do you want?", "120", "120"),
    ],
)
def test_a_bare_reply_is_masked_only_after_a_request_for_a_secret(api, question, reply, expected):
    post_turn(api, "I cannot sign in", question)
    post_turn(api, reply)
    assert get_user_texts()[1] == expected


@pytest.mark.parametrize("password", ["Fake-Pw-000", "sunshine", "小明1990"])
def test_a_masked_password_is_masked_in_later_turns_and_feedback(api, password):
    post_turn(api, f"密码：{password}")
    post_turn(api, f"我输入{password.upper()}还是不行", f"Try {password} again")
    api.post(
        "feedback", user_id="ann", conversation_id="c1", feedback="bad", comment=f"You echoed {password}"
    )
    assert get_user_texts()[1] == "我输入[masked]还是不行"
    assert Message.objects.last().feedback_comment == "You echoed [masked]"
    assert find_tables_containing(password) == []


def test_a_word_after_a_label_is_not_masked_in_later_turns(api):
    texts = ["The password is unavailable.", "Is size M unavailable too?"]
    for text in texts:
        post_turn(api, text)
    assert get_user_texts() == texts


def test_only_a_distinctive_secret_is_masked_in_the_same_users_other_conversations(api):
    post_turn(api, "password: Fake-Pw-000 and PIN 4821")
    post_turn(api, "Fake-Pw-000 for 4821 items", conversation_id="c2")
    post_turn(api, "Fake-Pw-000 for 4821 items", user_id="bob", conversation_id="c3")
    assert get_user_texts()[1:] == ["[masked] for 4821 items", "Fake-Pw-000 for 4821 items"]


def test_known_secrets_add_no_query_to_a_turn(api):
    query_counts = []
    for user_id, first_query in [("ann", "Hello"), ("bob", "Hello"), ("eve", "password: Fake-Pw-000")]:
        post_turn(api, first_query, user_id=user_id, conversation_id=user_id)
        with CaptureQueriesContext(connection) as queries:
            post_turn(api, "Where is my parcel?", user_id=user_id, conversation_id=user_id)
        query_counts.append(len(queries))
    assert query_counts[1] == query_counts[2]


@pytest.mark.parametrize("is_expired", [False, True])
def test_a_repost_of_a_conversation_stored_by_0_1_2_adds_nothing(api, bot, is_expired):
    conversation = post_conversation(
        api, *(f"placeholder {index}" for index in range(6)), id="c1", ended=False
    )
    for message, (_posted, stored) in zip(conversation.messages.all(), LEGACY_MESSAGES, strict=True):
        message.content, message.digest = stored, bot.compute_digest(message.role, stored)
        message.save()
    if is_expired:
        drop_transcripts(Conversation.objects.all())
    expected = list(Message.objects.values_list("content", flat=True))
    posted = [text for text, _stored in LEGACY_MESSAGES]

    post_turn(api, *posted[-2:])
    for _attempt in range(2):
        post_conversation(api, *posted, id="c1", ended=False)
    post_conversation(api, *posted, "Fake-Pw-000 still fails", id="c1", ended=False)

    assert list(Message.objects.values_list("content", flat=True)) == [*expected, "[masked] still fails"]


def test_a_repost_is_recognised_when_a_later_turn_reveals_that_a_value_is_secret(api):
    texts = ["PIN 4821 and Fake-Pw-000", "Which is which?", "Fake-Pw-000 is my password", "Noted."]
    post_turn(api, *texts[:2])
    post_turn(api, *texts[2:])
    assert post_conversation(api, *texts, id="c1").message_count == 4


def test_a_repost_is_recognised_after_the_secret_key_changes(api, settings):
    texts = ["my password is Fake-Pw-000", "Noted.", "pass: Tr0ub4dor&3", "Thanks."]
    post_conversation(api, *texts, id="c1")
    settings.SECRET_KEY = "another-made-up-key"
    assert post_conversation(api, *texts, id="c1").message_count == 4
