"""Secret detection by format and label, offset shifting, and the validation of reported secrets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.secrets.cases import DEFAULT_CASES_PATH, load_cases
from memories.text.secrets import mask_conversation_secrets, mask_secrets
from memories.text.secrets.reports import select_reported_secrets
from memories.text.secrets.spans import SecretMask, mask_spans, shift_span

SEED_PHRASE = "abandon ability able about above absent absorb abstract absurd abuse access accident"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("refund my order to {}", "5555 5555 5555 4444"),
        ("order 1001 {}", "4242424242424242"),
        ("Put the booking on {}", "3782 822463 10005"),
        ("订单退款退到{}", "6200-0000-0000-0005"),
        ("pay {} today", "de89370400440532013000"),
        ("转到{}吧", "FR14 2004 1010 0505 0001 3M02 606"),
        ("实名：王某 {}", "110105 19491231 002x"),
        ("user: ann pass: {}", "madeup77x"),
        ("I forgot my password, I think it was {}", "dummy4ever"),
        ("?user=ann&password={}&next=home", "sham1010"),
        ('{{\\"old_password\\": \\"{}\\"}}', "fake pw"),
        ("密码我记得好像是{}来着", "fake0101"),
        ("The code they sent is {}", "482-920"),
        ("验证码刚收到了{}", "583925"),
        ("my pin is {} and it fails", "4821"),
        ("my card pin is {}", "4821"),
        ("the client secret is {}", "fake0fake0"),
        ("postgres://app:{}@db.example/shop", "fake@00:1"),
        ("curl -u ann:{} https://api.example", "fakecurl1"),
        ("用{}推送", "ghp_" + "fake" * 9),
        ("bot {} is down", "000000000:" + "fakes" * 7),
        ("a vendor that no rule lists: {}", "acme_live_Fa1kE2fA3Ke4Fa5kE6fA7Ke8Fa9kE0"),
        ("{}\nis cut off", "-----BEGIN PRIVATE KEY-----\nRmFrZUZha2VGYWtlRmFrZUZha2U="),
    ],
)
def test_only_the_secret_is_masked(template, secret):
    assert mask_secrets(template.format(secret)) == template.format("[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "用银行卡买 9787020002207",
        "gift card for ISBN 978-0-306-40615-7",
        "my order number is 4111 1111 1111 1111",
        "The zip code is 941031 and the error code is 500123",
        "boarding pass: ABC123",
        "I forgot my password and my username is ann1990",
        "I had to reset my password to continue.",
        "密码忘了，账号是ann1990",
        "密码是手机号后6位吗",
        "payment pi_3FakeFa1kE2fA3Ke4Fa5kE6f",
        "see https://shop.example/item-Fa1kE2fA3Ke4Fa5kE6fA7Ke8Fa9kE0",
        "GB29 NWBK 6016 1331 9268 18 has a wrong checksum",
        "The password is unavailable.",
        "My password is old.",
        "My password is useless, I cannot log in",
        "My password is WRONG!",
        "The verification code is WRONG",
        "Forgot password: help",
        "show_password=false",
        "Is the enamel pin 1500 yen?",
        "The code is 20270301 on the box, is that the batch?",
        "I'd like Victoria's Secret: Bombshell100ml",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    ("question", "is_masked"),
    [
        ("I sent you a verification code. What is it?", True),
        ("验证码已发送，请输入", True),
        ("Please enter the 6-digit code we sent to your phone.", True),
        ("Could you give me your **passport number**, please?", True),
        ("Password:", True),
        ("请问您的验证码是多少？", True),
        ("请输入您收到的6位验证码", True),
        ("How many pin badges do you need?", False),
        ("Which Game Pass do you want?", False),
        ("What year does your passport expire?", False),
        ("What is your passport expiry year?", False),
        ("How much should I transfer to your bank account?", False),
        ("What is the balance of your bank account?", False),
        ("I can refund the fee to your bank account. How much is it?", False),
        ("Your password has been reset.", False),
        ("请问您的身份证是哪一年办的？", False),
        ("要转多少到您的银行账户？", False),
        ("I have reset your password, how many do you want?", False),
        ("密码已重置，请问要几件？", False),
        ("To reset your password I need your order number.", False),
    ],
)
def test_a_bare_number_is_masked_only_if_the_last_request_is_for_a_secret(question, is_masked):
    assert mask_conversation_secrets([question, "120000"])[1] == ("[masked]" if is_masked else "120000")


@given(
    st.lists(st.sampled_from(["a ", "bb ", "fake1 ", "x "]), min_size=1).map("".join),
    st.integers(0, 30),
    st.integers(1, 30),
)
def test_a_shifted_span_selects_the_masked_form_of_its_text(text, start, length):
    start = min(start, len(text) - 1)
    end = min(start + length, len(text))
    spans = SecretMask(["fake1"]).find_spans(text)
    quote_spans = [
        (max(first - start, 0), last - start) for first, last in spans if first < end and start < last
    ]
    new_start, new_end = shift_span((start, end), spans)
    assert mask_spans(text, spans)[new_start:new_end] == mask_spans(text[start:end], quote_spans)


def test_a_mask_matches_json_escapes_but_not_longer_words_or_existing_masks():
    secret_mask = SecretMask(['fa"ke', "旺财", "sun", "masked"])
    assert secret_mask.mask_text(r"fa\"ke \u65fa\u8d22 \nSun sunday [masked]") == (
        r"[masked] [masked] \n[masked] sunday [masked]"
    )


@pytest.mark.parametrize(
    ("texts", "report", "expected"),
    [
        (["I use tulipfake to sign in"], '"tulipfake"', ["tulipfake"]),
        (["my password is fake horse staple"], "my password is fake horse staple", ["fake horse staple"]),
        (["I set the passphrase my cat is fake today"], "my cat is fake", ["my cat is fake"]),
        (["Your passphrase?", "my cat is fake"], "my cat is fake", ["my cat is fake"]),
        ([f"My seed is {SEED_PHRASE}"], SEED_PHRASE, [SEED_PHRASE]),
        (["密码就是床前明月光这五个字"], "床前明月光", ["床前明月光"]),
        (["宠物的名字？", "旺财"], "旺财", ["旺财"]),
        (["I use tulipfake"], "invented99", []),
        (["I use tulipfake"], "tulip", []),
        (["Where is the parcel?"], "the", []),
        (["I lost my password"], "password", []),
        (["我的包裹呢"], "的", []),
        (["parcel"] * 9, "parcel", []),
        (["Hello. I need to change my address."], "I need to change my address.", []),
        (["你好，我想修改收货地址。"], "我想修改收货地址", []),
        (["Necesito cambiar mi dirección hoy"], "Necesito cambiar mi dirección hoy", []),
        (["It is [masked]"], "[masked]", []),
    ],
)
def test_a_reported_secret_must_occur_and_be_neither_a_common_word_nor_a_sentence(texts, report, expected):
    assert select_reported_secrets([report], texts) == expected


def test_every_benchmark_secret_is_masked_on_arrival_or_accepted_when_reported():
    cases = load_cases(DEFAULT_CASES_PATH)
    assert len(cases) >= 120
    for case in cases:
        texts = mask_conversation_secrets(text for _role, text in case.messages)
        secret_mask = SecretMask(select_reported_secrets(case.secrets, texts))
        assert not [
            secret for secret in case.secrets for text in texts if secret in secret_mask.mask_text(text)
        ]
