"""Masking of the secrets that reflection reports, in everything that was stored before."""

import pytest

from memories import changes
from memories.models import Conversation, Evidence, Memory, Message, RedactedSpan, Tombstone
from memories.retention import drop_transcripts
from reviews.models import ReplayQuestion
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, get_memory_block, post_and_reflect, post_conversation
from tests.support.factories import make_change

PASSPHRASE = "correct horse battery staple"
CHAT = [f"my password is {PASSPHRASE} and I keep bees", "I cannot use passwords here."]


def get_texts(conversation):
    return list(conversation.messages.values_list("content", flat=True))


def assert_quotes_match_their_offsets():
    evidence_rows = Evidence.objects.exclude(quote="")
    assert evidence_rows
    for evidence in evidence_rows:
        message = evidence.conversation.messages.get(position=evidence.position)
        assert message.content[evidence.start : evidence.end] == evidence.quote


@pytest.mark.parametrize(
    ("text", "secret", "fact", "quote"),
    [
        (CHAT[0], PASSPHRASE, "Keeps bees", "I keep bees"),
        ("I changed my password to sunshine. I keep bees", "sunshine", "Keeps bees", "I keep bees"),
        ("我的密码就是床前明月光这五个字，我对羊毛过敏", "床前明月光", "对羊毛过敏", "我对羊毛过敏"),
    ],
)
def test_a_reported_secret_is_in_no_table_and_the_facts_are_kept(api, chat_model, text, secret, fact, quote):
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload(fact, quote), secrets=[secret]))
    run = post_and_reflect(api, text, f"OK, {secret}")
    assert get_texts(run.conversation) == [text.replace(secret, "[masked]"), "OK, [masked]"]
    assert find_tables_containing(secret) == []
    assert fact in get_memory_block(api, fact)
    assert_quotes_match_their_offsets()


def test_a_secret_reported_by_a_later_run_is_masked_in_everything_stored_before(api, bot, chat_model):
    texts = ["I sign in with tulipfake and I keep bees", "Noted, tulipfake."]
    facts = [
        make_fact_payload("Signs in with tulipfake", "I sign in with tulipfake"),
        make_fact_payload("Keeps bees", "I keep bees"),
    ]
    chat_model.queue_replies("notes", make_notes_reply(*facts, summary="Discussed tulipfake"))
    conversation = post_and_reflect(api, *texts, id="c1").conversation
    memory = Memory.objects.get(text="Signs in with tulipfake")
    changes.edit_memories(changes.to_queryset([memory]), make_change(bot), text="Logs in with tulipfake")
    reply = conversation.messages.last()
    Message.objects.filter(pk=reply.pk).update(feedback_comment="Never repeat tulipfake")
    ReplayQuestion.objects.create(bot=bot, question=texts[0], expected="Do not echo", source=reply)
    assert len(find_tables_containing("tulipfak")) >= 8

    chat_model.queue_replies("notes", make_notes_reply(secrets=["tulipfake"]))
    post_and_reflect(api, *texts, "That word was private, do not keep it anywhere", "Sorry.", id="c1")

    assert find_tables_containing("tulipfak") == []  # the prefix also finds the stemmed lexeme
    assert Memory.objects.get(pk=memory.pk).text == "Logs in with [masked]"
    assert_quotes_match_their_offsets()


def test_the_offsets_of_a_purged_quote_follow_the_mask(api, bot, chat_model):
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload("Keeps bees", "I keep bees")))
    post_and_reflect(api, *CHAT, id="c1")
    changes.purge_memories(Memory.objects.filter(text="Keeps bees"), make_change(bot))
    chat_model.queue_replies("notes", make_notes_reply(secrets=[PASSPHRASE]))
    post_and_reflect(api, *CHAT, "I still cannot sign in to the shop", "Sorry.", id="c1")

    content = Message.objects.get(position=0).content
    [[_conversation_id, _position, start, end]] = Tombstone.objects.get(kind="preference").sources
    assert (content[:start], content[start:end]) == ("my password is [masked] and ", "█" * 11)
    assert RedactedSpan.objects.filter(start=start, end=end).exists()


@pytest.mark.parametrize("is_expired", [False, True])
def test_a_repost_after_reflection_adds_nothing_and_a_repeat_is_masked(api, chat_model, is_expired):
    texts = [f"PIN 4821, {CHAT[0]}", CHAT[1], PASSPHRASE, "Please stop."]
    chat_model.queue_replies("notes", make_notes_reply(secrets=[PASSPHRASE]))
    post_and_reflect(api, *texts, id="c1")
    if is_expired:
        drop_transcripts(Conversation.objects.all())

    assert post_conversation(api, *texts, id="c1").message_count == 4
    conversation = post_conversation(api, *texts, f"Again: {PASSPHRASE}", id="c1")

    assert get_texts(conversation)[4:] == ["Again: [masked]"]
    assert find_tables_containing(PASSPHRASE) == []


def test_a_distinctive_secret_is_masked_in_the_same_users_other_conversations_only(api, chat_model):
    text = "I tried Placeh0lder and tulip"
    own, foreign = (post_conversation(api, text, "Sorry.", user=user, ended=False) for user in ("ann", "bob"))
    chat_model.queue_replies("notes", make_notes_reply(secrets=["Placeh0lder", "tulip"]))
    post_and_reflect(api, text, "Sorry.")
    assert (get_texts(own)[0], get_texts(foreign)[0]) == ("I tried [masked] and tulip", text)


def test_implausible_reports_leave_the_transcript_unchanged(api, chat_model):
    texts = ["I need to change the address on the order.", "What is the new address?"]
    chat_model.queue_replies("notes", make_notes_reply(secrets=["the", "e", "", texts[0], "invented99"]))
    run = post_and_reflect(api, *texts)
    assert (run.status, get_texts(run.conversation)) == ("done", texts)
