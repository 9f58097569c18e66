"""Secret masking, comparison keys and transcript alignment."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.capture.alignment import align_messages
from memories.models import Message
from memories.text.normalization import make_comparison_key
from memories.text.secrets import mask_conversation_secrets, mask_secrets
from tests.support.chats import find_tables_containing, make_messages


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("我的登录密码是 Fake-Pw-000，帮我看看", "Fake-Pw-000"),
        ("密码：hunter，谢谢", "hunter"),
        ("支付密码123456忘了", "123456"),
        ("my password is hunter2.", "hunter2"),
        ("my password is sw0rdfish, can you log in?", "sw0rdfish"),
        ("the password for my shop account is Tr0ub4dor&3", "Tr0ub4dor&3"),
        ('{"api_key": "abc123def"}', "abc123def"),
        ("PIN 4821", "4821"),
        ("use sk-fake0000fake0000fake0000", "sk-fake0000fake0000fake0000"),
        ("postgres://app:not-real@db/x", "not-real"),
        ("pay with 4111 1111 1111 1111 please", "4111 1111 1111 1111"),
        ("卡号6200000000000000001", "6200000000000000001"),
        ("我是11010519491231002X", "11010519491231002X"),
        ("SSN 000-12-3456", "000-12-3456"),
        ("护照号 E00000000", "E00000000"),
    ],
)
def test_a_secret_is_masked_and_the_surrounding_text_is_preserved(text, secret):
    assert mask_secrets(text) == text.replace(secret, "[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password",
        "my password is not working",
        "It says the password is incorrect.",
        "Reset your password: open Settings first",
        "password reset link https://example.com/r/1",
        "密码忘了怎么办",
        "密码是多少",
        "订单号 4111111111111111",
        "order id 2025030112345678",
        "call 13800000000",
        "a shipping pin badge, 3 for 2",
    ],
)
def test_secret_labels_without_values_and_order_numbers_are_not_masked(text):
    assert mask_secrets(text) == text


@given(
    st.lists(
        st.sampled_from(["password", " is ", "密码", ":", " ", "x9", "Abc", "[masked]", "4111 ", "."])
    ).map("".join)
)
def test_masking_is_idempotent(text):
    assert mask_secrets(mask_secrets(text)) == mask_secrets(text)


def test_the_comparison_key_ignores_formatting_and_preserves_numbers_and_symbols():
    assert make_comparison_key("Likes  TEA.") == make_comparison_key("likes tea")
    assert make_comparison_key("穿Ｌ码。") == make_comparison_key("穿 L 码")
    assert len({make_comparison_key(text) for text in ("1.5 m", "15 m", "-15 m", "1 5 m", "C++", "C#")}) == 6


def append_unmatched_messages(stored, posted):
    return stored + [
        message
        for message, index in zip(posted, align_messages(stored, posted), strict=True)
        if index is None
    ]


@given(st.lists(st.integers(0, 3), max_size=12), st.lists(st.integers(0, 12)))
def test_full_reposts_in_any_order_rebuild_the_transcript(transcript, lengths):
    stored = []
    for length in [*lengths, len(transcript)]:
        stored = append_unmatched_messages(stored, transcript[:length])
    assert stored == transcript


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 3)), max_size=8))
def test_overlapping_windows_rebuild_the_transcript(steps):
    stored, end = [], 0
    for overlap_count, new_count in steps:
        stored = append_unmatched_messages(stored, list(range(max(0, end - overlap_count), end + new_count)))
        end += new_count
    assert stored == list(range(end))


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("**Password:** Xy77abc", "Xy77abc"),
        ("the password's Xy77abc", "Xy77abc"),
        ("密码我改成了Xy77abc", "Xy77abc"),
        ("密码为【芝麻开门】", "芝麻开门"),
        ('my password is "correct horse battery"', "correct horse battery"),
        ("Xy77abc is my password", "Xy77abc"),
        ("884210是我的验证码", "884210"),
        ("验证码是８８４２１０", "８８４２１０"),
        ("my PIN is 8 8 4 2.", "8 8 4 2"),
        ("For my order I paid with 4111 1111 1111 1111", "4111 1111 1111 1111"),
        ("我是 110105 19491231 002X", "110105 19491231 002X"),
        ("driver's license number D0000001", "D0000001"),
    ],
)
def test_a_secret_is_masked_in_each_label_and_separator_format(text, secret):
    assert mask_secrets(text) == text.replace(secret, "[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "The enamel pin is $12.99",
        "this pin is 25mm wide",
        "Password is 8-20 characters",
        "验证码120秒后过期",
        "I tried my password 100 times",
        "My password is expiring.",
        "send the verification code to 13800000000",
        "send the password to ann@example.com",
        "Transaction ID 2025030112345678",
        "API key is optional.",
        "忘记密码，13800000000",
        "I forgot my password, 2nd time this week",
    ],
)
def test_prices_measurements_and_addresses_next_to_a_secret_label_are_not_masked(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is your password? I won't keep it.", "[masked]"),
        ("I reset your password. Which order?", "A12345"),
    ],
)
def test_an_unlabeled_reply_is_masked_only_after_a_request_for_a_secret(question, expected):
    assert mask_conversation_secrets([question, "A12345"]) == [question, expected]


def test_a_code_is_not_masked_inside_a_longer_number():
    assert mask_conversation_secrets(["OTP 123456", "order 9912345678"]) == [
        "OTP [masked]",
        "order 9912345678",
    ]


@pytest.mark.parametrize("endpoint", ["turns", "conversations"])
def test_a_retried_request_does_not_store_a_password_masked_in_the_first_attempt(api, endpoint):
    for query, answer in [("I can't log in", "Your password?"), *[("Xy77abc", "Xy77abc works now.")] * 2]:
        fields = (
            {"query": query, "answer": answer}
            if endpoint == "turns"
            else {"messages": make_messages(query, answer)}
        )
        api.post(endpoint, user_id="ann", conversation_id="c1", allow_review=True, **fields)
    assert (find_tables_containing("Xy77abc"), Message.objects.count()) == ([], 4)
